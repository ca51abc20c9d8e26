import { refusedFields } from "../api/client";
import { Failure } from "../ui/Page";

interface Props {
  save: { error: Error | null; isPending: boolean; isSuccess: boolean };
  /** The fields that show their own refusals. */
  fields: string[];
  changed: boolean;
  /** Undefined while nothing is overridden. */
  onReset?: () => void;
}

/** The end of a form of overrides. */
export function Save({ save, fields, changed, onReset }: Props) {
  const refused = Object.keys(refusedFields(save.error));
  const shown = refused.length > 0 && refused.every((name) => fields.includes(name));
  return (
    <>
      {!shown && <Failure error={save.error} />}
      <div className="row end onward">
        <span className="muted grow" role="status">
          {save.error ? "Nothing was saved." : changed ? "Not saved yet." : save.isSuccess && "Saved. It holds for runs from now on."}
        </span>
        <button type="button" disabled={!onReset || save.isPending} onClick={onReset}>
          Reset
        </button>
        <button className="primary" disabled={!changed || save.isPending}>
          Save
        </button>
      </div>
    </>
  );
}
