import { Link } from "wouter";
import type { Stage, Trial } from "../api/client";
import { capital, plural, words } from "../lib/format";
import { Status, toneOf, trialState, verdictState } from "../ui/Status";
import { counterexample, SUITE_ALONE } from "./Accounts";

export function listed(stage: Stage, name: string): unknown[] {
  const value = stage.outputs?.[name];
  return Array.isArray(value) ? value : [];
}

/** A stage names only so many of the tests, and counts them all. */
export function regressed(stage: Stage) {
  const names = listed(stage, "regressed");
  return names.length > 0 && typeof stage.outputs?.testsRegressed === "number"
    ? stage.outputs.testsRegressed
    : names.length;
}

export const checkUrl = (trial: Trial, stage: Stage) =>
  `/trials/${trial.id}/checks?stage=${encodeURIComponent(stage.id)}`;

const SO_FAR: Record<string, string | undefined> = {
  queued: "It waits for its turn.",
  evaluating: "The patch is being judged.",
  skipped: "It was skipped, and has no verdict.",
  stopped: "It was stopped, and has no verdict.",
};

/** The one sentence that says why, and the way to what it rests on. */
export function Verdict({ trial, progress }: { trial: Trial; progress?: string }) {
  const state = trialState(trial);
  const soFar =
    trial.baselineSeconds === null ? "The repository and its baseline are being prepared." : "The agent is at work.";
  return (
    <section className={`verdict ${toneOf(state)}`} aria-label="Verdict">
      <div className="row" role="status">
        <strong>
          <Status look={state.look} label={capital(state.label)} />
        </strong>
        <p className="sentence">
          {progress ?? (trial.message || (trial.status === "running" ? soFar : SO_FAR[trial.status]))}
        </p>
      </div>
      {trial.status === "judged" && (
        <div className="row grounds">
          {(["performed", "preserved", "passed"] as const).map((verdict) => {
            const { look, label } = verdictState(trial[verdict]);
            return <Status key={verdict} look={look} label={`${capital(verdict)}: ${label}`} />;
          })}
          {trial.stages.map((stage) => {
            const [tests, detections] = [regressed(stage), listed(stage, "detections").length];
            const label =
              tests > 0
                ? plural(tests, "regressed test")
                : detections > 0 && plural(detections, "detected refactoring");
            return (
              label && (
                <Link key={stage.id} href={checkUrl(trial, stage)}>
                  {label}
                </Link>
              )
            );
          })}
          {counterexample(trial) && <Link href={`/trials/${trial.id}/diff`}>counterexample</Link>}
          {trial.reason === "change_unaccounted" && <Link href={`/trials/${trial.id}/diff`}>unaccounted lines</Link>}
          {trial.preserved && !trial.changes && (
            <span className="tag" title={SUITE_ALONE}>
              by the suite alone
            </span>
          )}
          {trial.timedOut && <span className="tag warn">the agent timed out</span>}
          {trial.overBudget && <span className="tag warn">a budget ended the agent</span>}
          {trial.setupCompliance && trial.setupCompliance !== "conformant" && (
            <span className="tag warn">{words(trial.setupCompliance)}</span>
          )}
          {trial.provenance.isolation === "none" && <span className="tag warn">no sandbox</span>}
          {trial.provenance.dataMatchesPin === false && <span className="tag warn">the data differs from its pin</span>}
        </div>
      )}
    </section>
  );
}
