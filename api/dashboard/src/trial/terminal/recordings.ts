import { artifactUrl } from "../../api/artifacts";
import { address, type Trial } from "../../api/client";

const WHOLE = "terminal.log";
const PARTIAL = "partial/terminal.log";

/** A stored terminal. Only the whole one of the trial's latest try is `timed`, and so can be played. */
export interface Recording {
  url: string;
  size: number;
  partial: boolean;
  timed: boolean;
}

const logOf = (files: Trial["artifacts"]) =>
  files.find((a) => a.name === WHOLE) ?? files.find((a) => a.name === PARTIAL);

export function ownRecording(trial: Trial): Recording | undefined {
  const log = logOf(trial.artifacts);
  return (
    log && {
      url: artifactUrl(trial.id, log.name),
      size: log.size,
      partial: log.name === PARTIAL,
      timed: log.name === WHOLE,
    }
  );
}

/** Those of the tries that did not count, oldest first. */
export function earlierRecordings(trial: Trial) {
  return (trial.earlierTries ?? []).flatMap((earlier) => {
    const log = logOf(earlier.artifacts);
    if (!log) return [];
    const url = address("/api/trials/{id}/tries/{try}/artifacts/{name}", {
      id: trial.id,
      try: String(earlier.try),
      name: log.name,
    });
    return [{ try: String(earlier.try), url, size: log.size, partial: log.name === PARTIAL, timed: false }];
  });
}
