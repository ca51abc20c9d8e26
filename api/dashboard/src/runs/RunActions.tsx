import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, body, byId, type Run } from "../api/client";
import { useAction } from "../api/queries";
import { plural } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { ended } from "../ui/Status";
import { Actions } from "./Actions";
import { SkipCurrent } from "./Skip";

const open = (run: Run) => navigate(`/runs/${run.id}`);

export function RunActions({ run }: { run: Run }) {
  const { id, counts } = run;
  const [allStages, setAllStages] = useState(false);
  const restart = useAction(() => body(api.POST("/api/runs/{id}/restart", byId(id))), open);
  const rescore = useAction(
    () => body(api.POST("/api/runs/{id}/rescore", { ...byId(id), body: allStages ? { stages: ["all"] } : {} })),
    open,
  );
  return (
    <>
      <SkipCurrent run={run} />
      <Actions kind="run" of={run} counts={counts} resume={() => api.POST("/api/runs/{id}/resume", byId(id))}>
        {ended(run) && (
          <>
            <Confirm label="Restart" title="Run this again?" action={restart}>
              <p>The same request is submitted as a new run of {plural(counts.planned, "trial")}. This run stays.</p>
            </Confirm>
            <Confirm label="Re-score" title="Judge the patches again?" action={rescore}>
              <p>
                A new run judges the stored patches, with the benchmark as it is today. No agent runs, and no model is
                called.
              </p>
              <label className="row tight">
                <input type="checkbox" checked={allStages} onChange={(e) => setAllStages(e.target.checked)} />
                Use every stage of the benchmark in full, not only this run’s
              </label>
            </Confirm>
          </>
        )}
      </Actions>
    </>
  );
}
