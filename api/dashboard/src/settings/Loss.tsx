import type { Schemas } from "../api/client";
import { bytes, count, moment, plural, shortId } from "../lib/format";
import { Dialog } from "../ui/Form";

const MOST_LISTED = 8;

/** Asks before a lower cap deletes evidence. */
export function Loss(props: { loss: Schemas["EvidenceLoss"]; onConfirm: () => void; onClose: () => void }) {
  const { runs } = props.loss;
  return (
    <Dialog
      title={`Delete the evidence of ${plural(runs.length, "run")}?`}
      action="Save and delete"
      danger
      onSubmit={props.onConfirm}
      onClose={props.onClose}
    >
      <p>
        Under this cap, {bytes(props.loss.bytes)} of patches and logs are deleted for good. The results stay, but these
        runs can no longer be re-scored or resumed. To keep one whole, export it first.
      </p>
      <ul className="plain stack tight small">
        {runs.slice(0, MOST_LISTED).map((run) => (
          <li key={run.id}>
            <span className="mono">{shortId(run.id)}</span> {run.agent} on {run.benchmark}{" "}
            <span className="muted">
              · {moment(run.finishedAt)} · {bytes(run.bytes)}
              {run.later && " · once another run has ended"}
            </span>
          </li>
        ))}
        {runs.length > MOST_LISTED && (
          <li>
            and {count(runs.length - MOST_LISTED)} more, up to the one that ended{" "}
            {moment(runs.at(-1)?.finishedAt ?? "")}
          </li>
        )}
      </ul>
    </Dialog>
  );
}
