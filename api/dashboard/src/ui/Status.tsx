import type { Run, Stage, Trial } from "../api/client";
import { count } from "../lib/format";

const RING = "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13";

// Each has a shape of its own, so that colour is never the only sign.
const LOOKS = {
  yes: ["good", `${RING}M5.2 8.2l2 2 3.6-4.2`],
  no: ["bad", `${RING}M5.8 5.8l4.4 4.4m0-4.4l-4.4 4.4`],
  unknown: ["muted", `${RING}M5.5 8h5`],
  error: ["warn", "M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.1"],
  running: ["busy", "M8 1.5a6.5 6.5 0 1 1-6.5 6.5"],
  waiting: ["muted", `${RING}M8 4.8V8l2 1.5`],
  paused: ["warn", `${RING}M6.5 5.8v4.4m3-4.4v4.4`],
  stopped: ["muted", `${RING}M6.2 6.2h3.6v3.6H6.2z`],
  skipped: ["muted", `${RING}M3.5 12.5l9-9`],
  // A run that completed may have failed every task, so it is not green.
  done: ["muted", `${RING}M5.2 8.2l2 2 3.6-4.2`],
} as const;

export interface State {
  look: keyof typeof LOOKS;
  label: string;
}

export const toneOf = ({ look }: State) => LOOKS[look][0];

export function Status({ look, label, bare = false }: State & { bare?: boolean }) {
  const [tone, path] = LOOKS[look];
  return (
    <span className="status" title={bare ? label : undefined}>
      <svg className={`icon ${tone}`} viewBox="0 0 16 16" aria-hidden>
        <path d={path} />
      </svg>
      <span className={bare ? "unseen" : undefined}>{label}</span>
    </span>
  );
}

export const verdictState = (value: boolean | null): State =>
  value === null
    ? { look: "unknown", label: "not measured" }
    : value
      ? { look: "yes", label: "yes" }
      : { look: "no", label: "no" };

const BY_STATUS: Record<string, State["look"] | undefined> = {
  queued: "waiting",
  pending: "waiting",
  running: "running",
  evaluating: "running",
  paused: "paused",
  completed: "done",
  stopped: "stopped",
  skipped: "skipped",
  error: "error",
  passed: "yes",
  failed: "no",
};

export const stateOf = (status: string): State => ({ look: BY_STATUS[status] ?? "unknown", label: status });

export function trialState({ status, verified }: Pick<Trial, "status" | "verified">): State {
  if (status !== "judged") return stateOf(status);
  return {
    look: verdictState(verified).look,
    label: verified === null ? "not measured" : verified ? "verified" : "not verified",
  };
}

export function stageState(stage: Stage, trial: Trial): State {
  if (ended(trial) && (stage.status === "pending" || stage.status === "running"))
    return { look: "skipped", label: "did not finish" };
  if (stage.inconclusive) return { look: "unknown", label: "inconclusive" };
  return !stage.gate && stage.status === "passed" ? { look: "done", label: "recorded" } : stateOf(stage.status);
}

export const active = ({ status }: { status: string }) => status === "running" || status === "evaluating";
export const live = (it: { status: string }) => it.status === "queued" || active(it);
export const ended = (it: { status: string }) => !live(it) && it.status !== "paused";

/** A run's trials by outcome. The labels are those of `trialState`. */
export const outcomes = (c: Run["counts"]): (State & { n: number })[] => [
  { look: "yes", label: "verified", n: c.verified },
  { look: "no", label: "not verified", n: c.judged - c.verified - c.unmeasured },
  { look: "unknown", label: "not measured", n: c.unmeasured },
  { look: "error", label: "error", n: c.error },
  { look: "skipped", label: "skipped", n: c.skipped },
  { look: "stopped", label: "stopped", n: c.stopped },
  { look: "running", label: "running", n: c.active },
  { look: "waiting", label: "queued", n: c.queued },
];

export function Progress({ counts }: { counts: Run["counts"] }) {
  const parts = outcomes(counts).filter((part) => part.n > 0);
  const label = parts.map((part) => `${count(part.n)} ${part.label}`).join(", ") || "no trials";
  return (
    <div className="progress" role="img" aria-label={label} title={label}>
      {parts.map((part) => (
        <span
          key={part.label}
          className={toneOf(part)}
          style={{ flex: part.n, opacity: part.look === "waiting" ? 0 : 0.85 }}
        />
      ))}
    </div>
  );
}
