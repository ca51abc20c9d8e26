import { useQuery } from "@tanstack/react-query";
import type { InputHTMLAttributes, ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, body, refusedFields, type RunRequest } from "../api/client";
import { useAction } from "../api/queries";
import { checksItself, plural } from "../lib/format";
import { useSettled } from "../lib/hooks";
import { assayLine, curlLine } from "../lib/shell";
import { Command } from "../ui/Form";
import { Block, Card, Facts, Failure } from "../ui/Page";
import type { Draft } from "./draft";
import { Input, Tick } from "./Input";

export function Review({ draft }: { draft: Draft }) {
  const { request, keys } = draft;
  const written = JSON.stringify(request);
  const settled = useSettled(written, 300);
  const check = useQuery({
    queryKey: ["check", settled],
    retry: false,
    gcTime: 0,
    queryFn: () => body(api.POST("/api/runs/check", { body: JSON.parse(settled) as RunRequest })),
    // A setup is refused while its models are being downloaded.
    refetchInterval: ({ state }) => !!refusedFields(state.error).setup && 3000,
  });
  const start = useAction(
    (run: RunRequest) => body(api.POST("/api/runs", { body: run })),
    (run) => navigate(`/runs/${run.id}`),
  );
  const error =
    (JSON.stringify(start.variables) === written ? start.error : null) ?? (settled === written ? check.error : null);

  // Each cause is taken from here by the field that it is about. What is left is shown at the end.
  const causes = new Map(Object.entries(refusedFields(error)));
  const explained = causes.size > 0;
  const take = (name: string) => {
    const cause = causes.get(name);
    causes.delete(name);
    return cause;
  };
  const refusal = (name: string) => {
    const cause = take(name);
    return (
      cause && (
        <p className="small bad" role="alert">
          {cause}
        </p>
      )
    );
  };
  const chosen = (field: string, step: string, value: ReactNode) => (
    <>
      <Link href={`/new/${step}${location.search}`}>{value}</Link>
      {refusal(field)}
    </>
  );
  const number = (name: string, label: string, more: InputHTMLAttributes<HTMLInputElement> = {}, field = name) => (
    <Input name={name} label={label} type="number" step="any" error={take(field)} {...more} />
  );
  const timeout = draft.defaults?.timeoutSeconds;
  return (
    <form
      className="halves spaced"
      onSubmit={(e) => {
        e.preventDefault();
        start.mutate(request);
      }}
    >
      <div className="stack">
        <Card title="The run">
          <div className="pad">
            <Facts
              of={[
                ["Benchmark", chosen("benchmark", "benchmark", request.benchmark)],
                ["Tasks", chosen("tasks", "tasks", plural(keys.length, "task"))],
                ["Agent", chosen("agent", "agent", request.agent)],
                [
                  "Command",
                  request.command !== undefined && (
                    <>
                      <Block>{request.command}</Block>
                      {refusal("command")}
                    </>
                  ),
                ],
                ["Provider", request.provider && chosen("provider", "agent", request.provider)],
                ["Model", request.model && chosen("model", "agent", request.model)],
                ["Setup", chosen("setup", "setup", request.setup)],
              ]}
            />
          </div>
        </Card>
        <Card title="Limits">
          <div className="pad stack">
            <div className="fields">
              {number(
                "timeoutMinutes",
                "Timeout per trial, in minutes",
                { placeholder: timeout ? String(+(timeout / 60).toFixed(2)) : "" },
                "timeoutSeconds",
              )}
              {number("repeats", "Repeats", { step: 1, placeholder: String(draft.defaults?.repeats ?? 1) })}
              {checksItself(request.setup) &&
                number("selfCheck.attempts", "Self-checks", { step: 1, placeholder: "3" })}
            </div>
            {checksItself(request.setup) && (
              <Tick name="selfCheck.grader" label="Self-checks also say whether the benchmark’s own rule passes" />
            )}
            {request.provider && (
              <fieldset>
                <legend>Budget</legend>
                <div className="fields">
                  {number("budget.trialTokens", "Tokens per trial", { step: 1, placeholder: "no limit" })}
                  {number("budget.trialUsd", "Dollars per trial", { placeholder: "no limit" })}
                  {number("budget.runTokens", "Tokens for the run", { step: 1, placeholder: "no limit" })}
                  {number("budget.runUsd", "Dollars for the run", { placeholder: "no limit" })}
                </div>
                {refusal("budget")}
              </fieldset>
            )}
            {request.provider && (
              <Tick name="skipPreflight" label="Skip the preflight check, a short exchange with the model" />
            )}
            <details open={!!(request.sampling ?? request.stages) || undefined}>
              <summary>{request.provider ? "Stages and sampling" : "Stages"}</summary>
              <div className="fields pad">
                <Input
                  name="stages"
                  label="Only these stages"
                  placeholder="default"
                  hint="Separated by commas. The word all runs every stage in full."
                  error={take("stages")}
                />
                {request.provider && (
                  <>
                    {number("sampling.temperature", "Temperature")}
                    {number("sampling.topP", "Top p")}
                    {number("sampling.maxOutputTokens", "Most tokens in an answer", { step: 1 })}
                    {number("sampling.contextTokens", "Context window", { step: 1, placeholder: "up to 128000" })}
                    <Input
                      name="sampling.reasoningEffort"
                      label="Reasoning effort"
                      placeholder="such as low or high"
                      error={take("sampling.reasoningEffort")}
                    />
                    <Input
                      name="sampling.host"
                      label="Host"
                      placeholder="any"
                      hint="On OpenRouter."
                      error={take("sampling.host")}
                    />
                    <Input
                      name="sampling.quantization"
                      label="Quantization"
                      placeholder="any"
                      error={take("sampling.quantization")}
                    />
                  </>
                )}
              </div>
              {refusal("sampling")}
            </details>
          </div>
        </Card>
        {!error && settled === written && check.data?.warnings && (
          <ul className="notice warn warnings" aria-label="Warnings">
            {check.data.warnings.map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        )}
        <Failure error={!explained || causes.size > 0 ? error : null} />
        <div className="row end onward">
          <span className="muted grow" role="status">
            {start.isPending && request.provider && !request.skipPreflight
              ? "Trying the model. A slow one may take minutes…"
              : error
                ? "The server refuses this request."
                : check.isSuccess && settled === written
                  ? `Ready: ${plural(check.data.trials, "trial")}.`
                  : "Checking…"}
          </span>
          <Link className="button" href={`/new/setup${location.search}`}>
            Back
          </Link>
          <button className="primary" disabled={start.isPending}>
            Start the run
          </button>
        </div>
      </div>
      <div className="card pad stack">
        <h2>The same request, from a shell</h2>
        <Command label="assay" text={assayLine(request)} />
        <Command label="curl" text={curlLine(request, location.origin)} />
      </div>
    </form>
  );
}
