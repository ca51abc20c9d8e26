import { useState } from "react";
import { api, body, refusedFields, type Schemas } from "../api/client";
import { cache, useAction, useSettings } from "../api/queries";
import { Field } from "../ui/Form";
import { Card, Loaded } from "../ui/Page";
import { Save } from "./Save";

const FIELDS = {
  timeoutSeconds: { label: "Timeout per trial, in minutes", unit: 60 },
  repeats: { label: "Repeats", unit: 1 },
  retentionBytes: { label: "Most evidence to keep, in GiB", unit: 2 ** 30 },
};
type Name = keyof typeof FIELDS;
const NAMES = Object.keys(FIELDS) as Name[];

export function Defaults() {
  const [edits, setEdits] = useState<Partial<Record<Name, string>>>({});
  const save = useAction(
    (overrides: Schemas["PreferencesRequest"]) => body(api.PUT("/api/settings", { body: overrides })),
    (saved) => {
      cache.setQueryData(["settings"], saved);
      setEdits({});
    },
  );
  return (
    <Loaded query={useSettings()}>
      {({ defaults, overrides }) => {
        const shown = (name: Name, value?: number) => (value === undefined ? "" : String(+(value / FIELDS[name].unit).toPrecision(4)));
        const stored = (name: Name, text = edits[name]) =>
          text === undefined ? overrides[name] : text === "" ? undefined : Math.round(Number(text) * FIELDS[name].unit);
        const field = (name: Name) => (
          <Field
            label={FIELDS[name].label}
            hint={`Left empty, it is ${shown(name, defaults[name])}.`}
            error={refusedFields(save.error)[name]}
          >
            {(control) => (
              <input
                {...control}
                type="number"
                step={FIELDS[name].unit === 1 ? 1 : "any"}
                placeholder={shown(name, defaults[name])}
                value={edits[name] ?? shown(name, overrides[name])}
                onChange={(e) => setEdits({ ...edits, [name]: e.target.value })}
              />
            )}
          </Field>
        );
        return (
          <form
            className="stack form"
            onSubmit={(e) => {
              e.preventDefault();
              save.mutate(Object.fromEntries(NAMES.map((name) => [name, stored(name)])));
            }}
          >
            <Card title="Run defaults">
              <div className="pad fields">
                {field("timeoutSeconds")}
                {field("repeats")}
              </div>
            </Card>
            <Card title="Retention">
              <div className="pad stack">
                <p className="muted">
                  Past this cap the oldest evidence is deleted for good. Results and imported runs stay. 0 keeps everything.
                </p>
                <div className="fields">{field("retentionBytes")}</div>
              </div>
            </Card>
            <Save
              save={save}
              fields={NAMES}
              changed={Object.keys(edits).length > 0}
              onReset={Object.keys(overrides).length > 0 ? () => save.mutate({}) : undefined}
            />
          </form>
        );
      }}
    </Loaded>
  );
}
