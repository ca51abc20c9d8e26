import { api, body, refusedFields, type Schemas } from "../api/client";
import { cache, useAction, useSettings } from "../api/queries";
import { plural } from "../lib/format";
import { Field } from "../ui/Form";
import { Card, Loaded } from "../ui/Page";
import { useEdits } from "./edits";
import { Loss } from "./Loss";
import { Save } from "./Save";

const FIELDS = {
  timeoutSeconds: { label: "Timeout per trial, in minutes", unit: 60 },
  repeats: { label: "Repeats", unit: 1 },
  retentionBytes: { label: "Most evidence to keep, in GiB", unit: 2 ** 30 },
};
type Request = Schemas["PreferencesRequest"];
type Name = keyof typeof FIELDS;
const NAMES = Object.keys(FIELDS) as Name[];

export function Defaults() {
  const settings = useSettings();
  const edits = useEdits(settings.data?.revision);
  const save = useAction(async (overrides: Request) => {
    const request = { revision: edits.revision, ...overrides };
    const loss = await body(api.POST("/api/settings/check", { body: request }));
    // Asked again if the loss has grown while the question was open.
    const agreed = loss.runs.every((run) => request.discard?.includes(run.id));
    if (agreed) {
      cache.setQueryData(["settings"], await body(api.PUT("/api/settings", { body: request })));
      edits.clear();
    }
    return { request, loss, agreed };
  });
  const asked = save.data?.agreed === false ? save.data : undefined;
  const lost = save.data?.loss.runs.length ?? 0;
  return (
    <Loaded query={settings}>
      {({ defaults, overrides }) => {
        const shown = (name: Name, value?: number) =>
          value === undefined ? "" : String(+(value / FIELDS[name].unit).toPrecision(4));
        const stored = (name: Name, text = edits.texts[name]) =>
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
                value={edits.texts[name] ?? shown(name, overrides[name])}
                onChange={(e) => edits.set(name, e.target.value)}
              />
            )}
          </Field>
        );
        return (
          <>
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
                    Past this cap the oldest runs lose their evidence for good, also runs that exist. You are asked
                    first if a lower cap would cost any. Results and imported runs stay. 0 keeps everything.
                  </p>
                  <div className="fields">{field("retentionBytes")}</div>
                </div>
              </Card>
              <Save
                save={save}
                fields={NAMES}
                edits={edits}
                saved={
                  asked ? "" : lost > 0 ? `Saved. The evidence of ${plural(lost, "run")} will be deleted.` : "Saved."
                }
                onReset={Object.keys(overrides).length > 0 ? () => save.mutate({}) : undefined}
              />
            </form>
            {asked && (
              <Loss
                loss={asked.loss}
                onConfirm={() => save.mutate({ ...asked.request, discard: asked.loss.runs.map((run) => run.id) })}
                onClose={save.reset}
              />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
