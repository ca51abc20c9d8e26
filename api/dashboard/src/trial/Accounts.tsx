import { useMemo } from "react";
import { useArtifact } from "../api/artifacts";
import type { Change, Stage, Trial } from "../api/client";
import { plural } from "../lib/format";
import { Loaded } from "../ui/Page";
import { Download } from "./Stored";

/** A verdict's answer has at most this much, and so have its ranges. */
const MAX_RANGES_BYTES = 64 << 20;

export const SUITE_ALONE = "The suite alone decided on behaviour: no stage accounted for the changed lines.";

const accounts = (stage: Stage) => typeof stage.outputs?.linesDifferent === "number";

export const counterexample = (trial: Trial) =>
  trial.artifacts.find((a) => /^eval\/counterexample\.[^/]+$/.test(a.name))?.name;

/** All of a trial's ranges. Until those that its record leaves out are read, it has the record's. */
export function useChanges(trial: Trial) {
  const all = useArtifact(trial, "eval/changes.json", { limit: MAX_RANGES_BYTES }).data;
  return useMemo(() => (all?.cut === 0 ? parseChanges(all.text) : undefined) ?? trial.changes, [all, trial.changes]);
}

/** An imported archive may hold anything under that name. */
function parseChanges(text: string): Change[] | undefined {
  try {
    const { changes } = JSON.parse(text) as { changes: (Partial<Change> | null)[] };
    const sound = changes.every(
      (c) => typeof c?.path === "string" && typeof c.account === "string" && typeof (c.why ?? "") === "string",
    );
    return sound ? (changes as Change[]) : undefined;
  } catch {
    return undefined;
  }
}

/** What the accounts come to, and the script that shows a difference. */
export function Accounts({ trial, shown }: { trial: Trial; shown: number }) {
  const [stage, script] = [trial.stages.find(accounts), counterexample(trial)];
  const unmarked = (trial.changes?.length ?? 0) + (trial.changesLeftOut ?? 0) - shown;
  if (!stage && !script) return trial.preserved !== null && <p className="notice">{SUITE_ALONE}</p>;
  return (
    <section className="pad stack tight ruled" aria-label="Behaviour">
      {stage && <p className="finding">{stage.message}</p>}
      {script && <Counterexample trial={trial} name={script} />}
      {unmarked > 0 && <p className="muted">Not marked here: {plural(unmarked, "more range")}.</p>}
    </section>
  );
}

function Counterexample({ trial, name }: { trial: Trial; name: string }) {
  return (
    <>
      <div className="row">
        <h3 className="grow">Counterexample</h3>
        <Download trial={trial} name={name} label="Download the script" />
      </div>
      <Loaded query={useArtifact(trial, name)}>
        {({ text }) => (
          <div className="block short" role="group" aria-label="Counterexample" tabIndex={0}>
            <pre>{text}</pre>
          </div>
        )}
      </Loaded>
    </>
  );
}
