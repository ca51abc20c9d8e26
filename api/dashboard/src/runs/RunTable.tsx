import { Link } from "wouter";
import type { Run } from "../api/client";
import { shortId } from "../lib/format";
import { toggled } from "../lib/hooks";
import { Ago, Elapsed, Scroll } from "../ui/Page";
import { stateOf, Status } from "../ui/Status";
import { costOf, Judged, runName, runTitle, Share, SoundShare, Tags, taskEnding, tokensOf } from "./describe";

/** With `onChoose`, each row has a box to tick. */
export function RunTable({
  runs,
  chosen = [],
  onChoose,
}: {
  runs: Run[];
  chosen?: string[];
  onChoose?: (ids: string[]) => void;
}) {
  return (
    <Scroll label="Runs">
      <table className="runs">
        <thead>
          <tr>
            {onChoose && (
              <th className="tick">
                <span className="unseen">Choose</span>
              </th>
            )}
            <th>Run</th>
            <th className="wide">Status</th>
            <th className="wide">Trials</th>
            <th className="number">Verified</th>
            <th className="number wide">Tokens</th>
            <th className="number wide">Cost</th>
            <th className="number wide">Took</th>
            <th className="number wide">Created</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => {
            const c = run.counts;
            return (
              <tr key={run.id}>
                {onChoose && (
                  <td className="tick">
                    <input
                      type="checkbox"
                      aria-label={`Choose ${runName(run)}`}
                      checked={chosen.includes(run.id)}
                      onChange={() => onChoose(toggled(chosen, run.id))}
                    />
                  </td>
                )}
                <td className="name">
                  <div className="row tight">
                    <span className="narrow">
                      <Status {...stateOf(run.status)} bare />
                    </span>
                    <Link className="title clip" href={`/runs/${run.id}`}>
                      {runTitle(run)}
                    </Link>
                    <Tags run={run} />
                  </div>
                  <div className="muted small clip">
                    {run.benchmark} · {run.setup}
                    {taskEnding(run)} · <span className="mono">{shortId(run.id)}</span>
                  </div>
                </td>
                <td className="wide">
                  <Status {...stateOf(run.status)} />
                </td>
                <td className="wide trials">
                  <Judged counts={c} />
                </td>
                <td className="number">
                  <Share share={run.rates.verified} />
                  {run.soundRates && <SoundShare of={run.soundRates} />}
                </td>
                <td className="number wide">{tokensOf(run) || <span className="muted">–</span>}</td>
                <td className="number wide">{costOf(run) || <span className="muted">–</span>}</td>
                <td className="number wide">
                  <Elapsed of={run} />
                </td>
                <td className="number wide muted">
                  <Ago time={run.createdAt} />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Scroll>
  );
}
