import { Link } from "wouter";
import type { Trial } from "../api/client";
import { count, duration, usd, words } from "../lib/format";
import { Card, Elapsed, Facts, maybe } from "../ui/Page";
import { ended, stageState, Status } from "../ui/Status";
import { useAgentEvents } from "./events";
import { checkUrl } from "./Verdict";

export function Sidebar({ trial: t }: { trial: Trial }) {
  const some = (seconds: number | null) => !!seconds && duration(seconds);
  return (
    <div className="stack side">
      <Card title="Checks">
        <ul className="plain menu">
          {t.stages.map((stage) => (
            <li key={stage.id}>
              <Link href={checkUrl(t, stage)}>
                <Status {...stageState(stage, t)} bare />
                <span className="grow clip">{stage.id}</span>
                <span className="muted small">{maybe(stage.seconds, duration)}</span>
              </Link>
            </li>
          ))}
        </ul>
        {t.status === "judged" && <p className="bar foot muted small">Evidence of behaviour: {words(t.evidence)}</p>}
      </Card>
      <Card title="Usage">
        <div className="pad">
          {t.status === "running" ? (
            <UsageSoFar trial={t} />
          ) : (
            <Facts
              figures
              of={[
                ["Input tokens", maybe(t.tokensInput, count)],
                ["Read from cache", maybe(t.tokensCacheRead, count)],
                ["Written to cache", maybe(t.tokensCacheWrite, count)],
                ["Output tokens", maybe(t.tokensOutput, count)],
                ["Reasoning", maybe(t.tokensReasoning, count)],
                ["Largest context", maybe(t.contextTokens, count)],
                ["Compactions", maybe(t.compactionCount, count)],
                ["Model calls", maybe(t.modelCalls, count)],
                ["Calls not counted", !!t.uncountedCalls && count(t.uncountedCalls)],
                ["Cost", maybe(t.costUsd, usd)],
              ]}
            />
          )}
        </div>
      </Card>
      {t.startedAt && (
        <Card title="Time">
          <div className="pad">
            <Facts
              figures
              of={[
                [ended(t) ? "In all" : "So far", <Elapsed of={t} />],
                ["Baseline", some(t.baselineSeconds)],
                ["Agent", some(t.agentSeconds)],
                ["Waiting for the provider", some(t.providerWaitSeconds)],
                ["Self-checks", some(t.selfCheckSeconds)],
                ["Evaluation", some(t.evaluateSeconds)],
                ["Overhead", some(t.overheadSeconds)],
              ]}
            />
          </div>
        </Card>
      )}
    </div>
  );
}

/** The record gets its totals when the agent ends. Until then they are added up from its events. */
function UsageSoFar({ trial }: { trial: Trial }) {
  const events = useAgentEvents(trial).data ?? [];
  const calls = events.filter((e) => e.type === "model.call");
  const all = (name: string, combine = (a: number, b: number) => a + b) => {
    const reported = calls.map((call) => call.data[name]).filter((value) => typeof value === "number");
    return reported.length > 0 ? reported.reduce((a, b) => combine(a, b)) : null;
  };
  if (calls.length === 0) return <p className="muted">No call of a model so far.</p>;
  return (
    <Facts
      figures
      of={[
        ["Input tokens", maybe(all("tokensInput"), count)],
        ["Output tokens", maybe(all("tokensOutput"), count)],
        ["Largest context", maybe(all("tokensInput", Math.max), count)],
        ["Model calls", count(calls.length)],
        ["Cost so far", maybe(all("costUsd"), usd)],
      ]}
    />
  );
}
