import { refusedFields } from "../api/client";
import { Failure } from "../ui/Page";
import type { Edits } from "./edits";

interface Props {
  save: { error: Error | null; isPending: boolean; isSuccess: boolean; reset: () => void };
  /** The fields that show their own refusals. */
  fields: string[];
  edits: Edits;
  /** What to say once it is saved. */
  saved: string;
  /** Undefined while nothing is overridden. */
  onReset?: () => void;
}

/** The end of a form of overrides. */
export function Save({ save, fields, edits, saved, onReset }: Props) {
  const refused = Object.keys(refusedFields(save.error));
  const stale = refused.includes("revision");
  const shown = refused.length > 0 && refused.every((name) => fields.includes(name));
  const choice = (label: string, choose: () => void) => (
    <button
      type="button"
      onClick={() => {
        choose();
        save.reset();
      }}
    >
      {label}
    </button>
  );
  return (
    <>
      {stale ? (
        <div className="notice warn row" role="alert">
          <span className="grow">
            These settings were changed elsewhere. The fields that you have not edited now show what is stored.
          </span>
          {edits.changed && choice("Keep my edits", edits.rebase)}
          {edits.changed && choice("Drop my edits", edits.clear)}
        </div>
      ) : (
        !shown && <Failure error={save.error} />
      )}
      <div className="row end onward">
        <span className="muted grow" role="status">
          {save.error ? "Nothing was saved." : edits.changed ? "Not saved yet." : save.isSuccess && saved}
        </span>
        <button type="button" disabled={!onReset || save.isPending} onClick={onReset}>
          Reset
        </button>
        <button className="primary" disabled={!edits.changed || save.isPending}>
          Save
        </button>
      </div>
    </>
  );
}
