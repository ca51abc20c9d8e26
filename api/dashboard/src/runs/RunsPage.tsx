import { useState } from "react";
import { Link } from "wouter";
import { address } from "../api/client";
import { usePlugins } from "../api/queries";
import { useQueryString, useSettled } from "../lib/hooks";
import { Filter, Search } from "../ui/Form";
import { Empty, Heading, Loaded, More } from "../ui/Page";
import { Import } from "./Archives";
import { useRuns } from "./list";
import { RunTable } from "./RunTable";
import { Welcome } from "./Welcome";

const STATUSES = ["queued", "running", "paused", "completed", "stopped"] as const;

export function RunsPage() {
  const query = useQueryString();
  const [chosen, setChosen] = useState<string[]>([]);
  const plugins = usePlugins().data ?? [];
  const filter = {
    q: useSettled(query.get("q")),
    status: STATUSES.find((status) => status === query.get("status")),
    benchmark: query.get("benchmark"),
    agent: query.get("agent"),
  };
  const runs = useRuns(filter);
  const none = runs.data?.length === 0 && !runs.stale && !Object.values(filter).some(Boolean);
  const choice = (name: string, options: readonly string[]) => (
    <Filter name={name} value={query.get(name)} options={options} onChange={(value) => query.set({ [name]: value })} />
  );
  const ids = (kind: string, used: "benchmark" | "agent") => [
    ...plugins.filter((p) => p.kind === kind).map((p) => p.id),
    ...(runs.data ?? []).map((run) => run[used]),
  ];
  return (
    <>
      <Heading title="Runs">
        {chosen.length > 0 && (
          <Link className="button primary" href={`/compare?runs=${chosen.join()}`}>
            Compare {chosen.length}
          </Link>
        )}
        <Import />
        {!none && (
          <a className="button" href={address("/api/runs.csv", {}, { runs: chosen.join() })} download>
            CSV of {chosen.length || "all"}
          </a>
        )}
      </Heading>
      {none ? (
        <Welcome />
      ) : (
        <div className="card">
          <div className="bar">
            <Search label="Search runs" value={query.get("q")} onChange={(q) => query.set({ q })} />
            {choice("status", STATUSES)}
            {choice("benchmark", ids("benchmarks", "benchmark"))}
            {choice("agent", ids("agents", "agent"))}
          </div>
          <Loaded query={runs}>
            {(runs) =>
              runs.length > 0 ? (
                <RunTable runs={runs} chosen={chosen} onChoose={setChosen} />
              ) : (
                <Empty>No run matches.</Empty>
              )
            }
          </Loaded>
          <More onClick={runs.more} />
        </div>
      )}
    </>
  );
}
