import { Link } from "wouter";
import type { Run, Schemas } from "../api/client";
import { count, percent, plural, short, shortId, usd } from "../lib/format";
import { Progress } from "../ui/Status";

export const runTitle = (run: Pick<Run, "agent" | "model">) => (run.model ? `${run.agent} · ${run.model}` : run.agent);

export const runName = (run: Run) => `${runTitle(run)} · ${run.setup} · ${shortId(run.id)}`;

/** A verdict's rate, as in a comparison. */
export function Share({ share }: { share: Schemas["Share"] }) {
  const { yes, of, leftOut } = share;
  if (of === 0)
    return leftOut === 0 ? <span className="muted">–</span> : <span className="muted small">not measured</span>;
  return (
    <>
      {percent(yes / of)} <span className="muted small">{`${count(yes)}/${count(of)}`}</span>
      <Unsettled share={share} />
    </>
  );
}

/** The rate of verified on sound tasks, in brief. */
export const SoundShare = ({ of: { verified: r, unsoundTasks } }: { of: Schemas["SoundRates"] }) => (
  <div className="muted small">
    <div>sound: {r.rate === null ? "not measured" : `${percent(r.rate)} ${count(r.yes)}/${count(r.of)}`}</div>
    <div>{r.low !== null && r.high !== null && `${percent(r.low)} to ${percent(r.high)}`}</div>
    <div>{count(unsoundTasks)} unsound left out</div>
  </div>
);

export const Unsettled = ({ share: { open, tasksLeftOut } }: { share: Schemas["Share"] }) => (
  <>
    {open > 0 && (
      <div className="warn small" title="The verdict is null. That counts against the rate.">
        {count(open)} open
      </div>
    )}
    {tasksLeftOut > 0 && (
      <div className="muted small" title="No patch can make the verdict true there.">
        {plural(tasksLeftOut, "task")} left out
      </div>
    )}
  </>
);

/** A sum that lacks some trials is only a lower bound. */
export const atLeast = (lacking: boolean) => (lacking ? "at least " : "");
export const tokensOf = (run: Run) =>
  run.spentTokens > 0 && atLeast(run.unknownUsage.tokens > 0) + short(run.spentTokens);
export const costOf = (run: Run) => run.spentUsd > 0 && atLeast(run.unknownUsage.cost > 0) + usd(run.spentUsd);

export const Judged = ({ counts: c }: { counts: Run["counts"] }) => (
  <>
    <Progress counts={c} />
    <div className="muted small nowrap">
      {count(c.judged)} of {count(c.planned)} judged
      {c.error > 0 && <span className="warn">, {count(c.error)} in error</span>}
    </div>
  </>
);

export const Tags = ({ run }: { run: Run }) => (
  <>
    {run.origin !== "agent" && <span className="tag">{run.origin}</span>}
    {[run.sampling.host, run.sampling.quantization, run.sampling.reasoningEffort].map(
      (pin, i) =>
        pin && (
          <span key={i} className="tag">
            {pin}
          </span>
        ),
    )}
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
