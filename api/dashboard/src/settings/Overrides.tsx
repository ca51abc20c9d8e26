import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byId, refusedFields, type Schemas } from "../api/client";
import { cache, useAction } from "../api/queries";
import { isRecord } from "../lib/format";
import { Field } from "../ui/Form";
import { Card, Facts, Loaded } from "../ui/Page";
import { useEdits } from "./edits";
import { Save } from "./Save";

type Settings = Schemas["BenchmarkSettings"];
type Request = Schemas["OverrideRequest"];

const DEFAULT_PROMPT = "{{.Instruction}}";

/** Throws if the text is neither empty nor a JSON object. */
function parseOptions(text: string) {
  const value: unknown = JSON.parse(text.trim() || "{}");
  if (!isRecord(value)) throw new Error('It must be an object, such as {"timeoutSeconds": 60}.');
  return value;
}

export function Overrides({ id }: { id: string }) {
  const queryKey = ["benchmark settings", id];
  const settings = useQuery({ queryKey, queryFn: () => body(api.GET("/api/benchmarks/{id}/settings", byId(id))) });
  /** By "prompt", "passed", or "options." and a metric. */
  const edits = useEdits(settings.data?.revision);
  const [malformed, setMalformed] = useState<Record<string, string>>({});
  const save = useAction(
    (overrides: Request) =>
      body(api.PUT("/api/benchmarks/{id}/settings", { ...byId(id), body: { ...overrides, revision: edits.revision } })),
    (saved) => {
      cache.setQueryData(queryKey, saved);
      edits.clear();
    },
  );
  const errors = { ...refusedFields(save.error), ...malformed };

  const form = (s: Settings) => {
    const shipped = { prompt: s.prompt || DEFAULT_PROMPT, passed: s.passed };
    const text = (name: "prompt" | "passed") => edits.texts[name] ?? s.overrides[name] ?? shipped[name];
    const options = (metric: string) =>
      edits.texts[`options.${metric}`] ??
      (s.overrides.options?.[metric] ? JSON.stringify(s.overrides.options[metric], null, 2) : "");
    const area = (
      name: string,
      label: string,
      value: string,
      rows: number,
      more: { hint?: string; placeholder?: string },
    ) => (
      <Field label={label} hint={more.hint} error={errors[name]}>
        {(control) => (
          <textarea
            {...control}
            rows={Math.min(18, Math.max(rows, value.split("\n").length))}
            spellCheck={false}
            placeholder={more.placeholder}
            value={value}
            onChange={(e) => edits.set(name, e.target.value)}
          />
        )}
      </Field>
    );
    const submit = () => {
      const request: Request = { options: {} };
      const faults: Record<string, string> = {};
      for (const name of ["prompt", "passed"] as const) if (text(name) !== shipped[name]) request[name] = text(name);
      for (const { metric } of s.stages) {
        try {
          request.options = { ...request.options, [metric]: parseOptions(options(metric)) };
        } catch (error) {
          faults[`options.${metric}`] = (error as Error).message;
        }
      }
      setMalformed(faults);
      if (Object.keys(faults).length === 0) save.mutate(request);
    };
    const tag = (overridden: unknown) => overridden !== undefined && <span className="tag accent">overridden</span>;
    return (
      <form
        className="stack"
        onSubmit={(e) => {
          e.preventDefault();
          submit();
        }}
      >
        <p className="muted">
          Changes are stored as overrides. A run freezes them when it is submitted, so runs that exist stay as they are.
        </p>
        <Card title="Prompt" tools={tag(s.overrides.prompt)}>
          <div className="pad">
            {area("prompt", "Prompt template", text("prompt"), 3, {
              hint: `A Go template over the task. ${DEFAULT_PROMPT} is its instruction.`,
            })}
          </div>
        </Card>
        <Card title="Verdicts" tools={tag(s.overrides.passed)}>
          <div className="pad stack">
            <Facts
              of={[
                ["Performed", <code>{s.performed || "not measured"}</code>],
                ["Preserved", <code>{s.preserved || "not measured"}</code>],
              ]}
            />
            {area("passed", "Pass expression", text("passed"), 1, {
              hint: `Over the gates ${s.stages
                .filter((stage) => stage.gate)
                .map((stage) => stage.metric)
                .join(", ")}. Left empty, passed is the same as verified.`,
            })}
          </div>
        </Card>
        <Card title="Stages" tools={tag(s.overrides.options)}>
          {errors.options && (
            <p className="notice bad" role="alert">
              {errors.options}
            </p>
          )}
          {s.stages.map((stage) => (
            <div key={stage.metric} className="pad stack tight ruled">
              <div className="row">
                <h3>{stage.metric}</h3>
                <span className="tag">{stage.gate ? "gate" : "capture"}</span>
                <span className="muted">{stage.description}</span>
              </div>
              {Object.keys(stage.known).length > 0 && (
                <>
                  {area(`options.${stage.metric}`, `Overrides for ${stage.metric}, as JSON`, options(stage.metric), 1, {
                    placeholder: "{}",
                  })}
                  <details>
                    <summary className="small">The options that it takes, with the benchmark’s values</summary>
                    <div className="pad small">
                      <Facts
                        of={Object.entries(stage.known).map(([name, about]) => [
                          name,
                          <>
                            {about}{" "}
                            {name in stage.options && (
                              <code className="busy">{JSON.stringify(stage.options[name])}</code>
                            )}
                          </>,
                        ])}
                      />
                    </div>
                  </details>
                </>
              )}
            </div>
          ))}
        </Card>
        <Save
          save={save}
          fields={["prompt", "passed", "options", ...s.stages.map((stage) => `options.${stage.metric}`)]}
          edits={edits}
          saved="Saved. It holds for runs from now on."
          onReset={
            Object.keys(s.overrides).length > 0
              ? () => {
                  setMalformed({});
                  save.mutate({});
                }
              : undefined
          }
        />
      </form>
    );
  };
  return <Loaded query={settings}>{form}</Loaded>;
}
