import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { address, api, body, byId, type Run } from "../api/client";
import { useAction } from "../api/queries";
import { plural } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { ended, live } from "../ui/Status";
import { Export } from "./Archives";

const open = (run: Run) => navigate(`/runs/${run.id}`);

export function RunActions({ run }: { run: Run }) {
  const { id, counts } = run;
  const [allStages, setAllStages] = useState(false);
  const stop = useAction(() => api.POST("/api/runs/{id}/stop", byId(id)));
  const skip = useAction(() => api.POST("/api/runs/{id}/skip", byId(id)));
  const resume = useAction(() => api.POST("/api/runs/{id}/resume", byId(id)));
  const restart = useAction(() => body(api.POST("/api/runs/{id}/restart", byId(id))), open);
  const rescore = useAction(
    () => body(api.POST("/api/runs/{id}/rescore", { ...byId(id), body: allStages ? { stages: ["all"] } : {} })),
    open,
  );
  const remove = useAction(
    () => api.DELETE("/api/runs/{id}", byId(id)),
    () => navigate("/"),
  );
  const left = counts.error + counts.stopped + counts.queued;
  return (
    <>
      {live(run) && (
        <Confirm label="Skip" title="Skip the trial under way?" action={skip}>
          <p>It ends without a verdict, and the run goes on. If none is under way, the next is skipped.</p>
        </Confirm>
      )}
      {!live(run) && left > 0 && (
        <Confirm label="Resume" title="Resume this run?" action={resume}>
          <p>
            It goes on with {plural(left, "trial")}: those that were stopped, are in error or have not begun. An agent that had finished is
            not run again.
          </p>
        </Confirm>
      )}
      {!ended(run) && (
        <Confirm label="Stop" title="Stop this run?" action={stop} danger>
          <p>Its results and evidence stay, and it can be resumed.</p>
        </Confirm>
      )}
      {ended(run) && (
        <>
          <Confirm label="Restart" title="Run this again?" action={restart}>
            <p>The same request is submitted as a new run of {plural(counts.planned, "trial")}. This run stays.</p>
          </Confirm>
          <Confirm label="Re-score" title="Judge the patches again?" action={rescore}>
            <p>A new run judges the stored patches, with the benchmark as it is today. No agent runs, and no model is called.</p>
            <label className="row tight">
              <input type="checkbox" checked={allStages} onChange={(e) => setAllStages(e.target.checked)} />
              Use every stage of the benchmark, not only this run’s
            </label>
          </Confirm>
        </>
      )}
      <Link className="button" href={`/compare?runs=${id}&pick=1`}>
        Compare
      </Link>
      <a className="button" href={address("/api/runs/{id}/trials.csv", { id })} download>
        CSV
      </a>
      {ended(run) && (
        <>
          <Export id={id} />
          <Confirm label="Delete" title="Delete this run?" action={remove} danger>
            <p>The results and evidence of its {plural(counts.planned, "trial")} are removed for good.</p>
          </Confirm>
        </>
      )}
    </>
  );
}
