import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Trial } from "../api/client";
import { trialQuery } from "../api/queries";
import { shortId } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { runTitle } from "../runs/describe";
import { Changes } from "../trial/Changes";
import { Empty, Heading, Loaded } from "../ui/Page";
import { Status, trialState } from "../ui/Status";

export function DiffsPage() {
  const query = useQueryString();
  const [a, b] = [useQuery(trialQuery(query.get("a"))), useQuery(trialQuery(query.get("b")))];
  const runs = [...new Set([a.data?.runId, b.data?.runId])].filter(Boolean).join();
  return (
    <>
      <Heading
        title={a.data && a.data.pairKey === b.data?.pairKey ? a.data.pairKey : "Two diffs"}
        crumbs={[["Compare", `/compare?runs=${runs}`]]}
      />
      {query.get("a") && query.get("b") ? (
        <div className="halves spaced diffs">
          {[a, b].map((trial, i) => (
            <section key={i} className="card" aria-label={i === 0 ? "First trial" : "Second trial"}>
              <Loaded query={trial}>{(trial) => <Side trial={trial} />}</Loaded>
            </section>
          ))}
        </div>
      ) : (
        <Empty>Choose a task in a comparison’s grid.</Empty>
      )}
    </>
  );
}

function Side({ trial }: { trial: Trial }) {
  return (
    <>
      <div className="pad stack tight ruled">
        <div className="row tight">
          <h2 className="grow clip">
            <Link className="title" href={`/trials/${trial.id}`}>
              {runTitle(trial)}{" "}
              <span className="muted small">
                {trial.setup} · {shortId(trial.runId)} · {trial.taskKey} #{trial.repeat}
              </span>
            </Link>
          </h2>
          <Status {...trialState(trial)} />
        </div>
        <p className="muted clip" title={trial.message}>
          {trial.message || "\u00a0"}
        </p>
      </div>
      <Changes trial={trial} />
    </>
  );
}
