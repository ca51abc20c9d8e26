import { useEffect, useRef } from "react";
import { Link, Redirect } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { capital, plural } from "../lib/format";
import { Heading, Loaded } from "../ui/Page";
import { useDraft } from "./draft";
import { Review } from "./Review";
import { AgentStep, BenchmarkStep, SetupStep, TasksStep } from "./steps";

const STEPS = [
  { id: "benchmark", View: BenchmarkStep },
  { id: "tasks", View: TasksStep },
  { id: "agent", View: AgentStep },
  { id: "setup", View: SetupStep },
  { id: "review", View: Review },
];

export function Wizard({ step = "benchmark" }: { step?: string }) {
  const draft = useDraft(step);
  const href = (id: string) => `/new/${id}${location.search}`;
  const at = STEPS.findIndex((s) => s.id === step);
  const [before, current, next] = [STEPS[at - 1], STEPS[at], STEPS[at + 1]];
  const firstOpen = STEPS.findIndex((s) => draft.lacks[s.id]);
  const reachable = (i: number) => firstOpen < 0 || i <= firstOpen;
  const { request, keys, tasks, plugins } = draft;
  const chosen: Record<string, string | undefined> = {
    benchmark: request.benchmark,
    tasks: tasks.data && plural(keys.length, "task"),
    agent: request.agent,
    setup: request.agent && request.setup,
  };

  // The keyboard goes on at the top of each new step.
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => top.current?.focus({ preventScroll: true }), [step]);

  if (!current) return <Redirect href={href("benchmark")} replace />;
  if (plugins.data && !tasks.isLoading && !reachable(at))
    return <Redirect href={href(STEPS[firstOpen]?.id ?? "")} replace />;
  const waiting = step === "review" ? tasks : plugins;
  return (
    <>
      <Heading title="New run" />
      <nav aria-label="Steps">
        <ol className="plain wizard">
          {STEPS.map(({ id }, i) => {
            const label = (
              <>
                <strong>
                  {i + 1}. {capital(id)}
                </strong>
                <span className="small muted clip wide">{chosen[id] || "\u00a0"}</span>
              </>
            );
            return (
              <li key={id}>
                {reachable(i) ? (
                  <Link href={href(id)} aria-current={id === step ? "step" : undefined}>
                    {label}
                  </Link>
                ) : (
                  <span className="muted">{label}</span>
                )}
              </li>
            );
          })}
        </ol>
      </nav>
      <div ref={top} tabIndex={-1} className="step-top" />
      <Loaded<unknown> query={plugins.data ? waiting : plugins}>
        {() =>
          next ? (
            <form
              className="stack"
              onSubmit={(e) => {
                e.preventDefault();
                navigate(href(next.id));
              }}
            >
              <current.View draft={draft} />
              <div className="row end onward">
                <span className="muted grow" role="status">
                  {draft.lacks[step]}
                </span>
                {before && (
                  <Link className="button" href={href(before.id)}>
                    Back
                  </Link>
                )}
                <button className="primary" disabled={!!draft.lacks[step]}>
                  Next
                </button>
              </div>
            </form>
          ) : (
            <current.View draft={draft} />
          )
        }
      </Loaded>
    </>
  );
}
