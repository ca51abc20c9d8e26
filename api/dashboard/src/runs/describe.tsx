import { Link } from "wouter";
import type { Run } from "../api/client";
import { count, percent, shortId } from "../lib/format";
import { Progress } from "../ui/Status";

export const runTitle = (run: Pick<Run, "agent" | "model">) => (run.model ? `${run.agent} · ${run.model}` : run.agent);

export const runName = (run: Run) => `${runTitle(run)} · ${run.setup} · ${shortId(run.id)}`;

/** A verdict's rate, over the trials for which it was measured, as in a comparison. */
export function Share({ yes, judged, unmeasured }: { yes: number; judged: number; unmeasured: number }) {
  const of = judged - unmeasured;
  if (of === 0) return judged === 0 ? <span className="muted">–</span> : <span className="muted small">not measured</span>;
  return (
    <>
      {percent(yes / of)} <span className="muted small">{`${count(yes)}/${count(of)}`}</span>
      {unmeasured > 0 && <div className="warn small">{count(unmeasured)} not measured</div>}
    </>
  );
}

export const Judged = ({ counts: c }: { counts: Run["counts"] }) => (
  <>
    <Progress counts={c} />
    <div className="muted small nowrap">
      {count(c.judged)} of {count(c.planned)} judged{c.error > 0 && <span className="warn">, {count(c.error)} in error</span>}
    </div>
  </>
);

export const Tags = ({ run }: { run: Run }) => (
  <>
    {run.origin !== "agent" && <span className="tag">{run.origin}</span>}
    {run.imported && <span className="tag">imported</span>}
    {run.campaignId && (
      <Link className="tag accent" href={`/campaigns/${run.campaignId}`}>
        campaign
      </Link>
    )}
  </>
);

/** The last part of its tasks' keys, if they all share one. That tells apart a campaign's runs for each prompt mode. */
export function taskEnding({ tasks }: Run) {
  const endings = new Set(tasks.map((task) => /\/[^/*]+$/.exec(task)?.[0]));
  const [ending] = endings;
  return endings.size === 1 && ending && ` · …${ending}`;
}
