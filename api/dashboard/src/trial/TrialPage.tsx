import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Run, Trial } from "../api/client";
import { cache, runQuery, trialQuery } from "../api/queries";
import { checksItself, retrieves } from "../lib/format";
import { runTitle } from "../runs/describe";
import { trialsQuery, useRunEvents } from "../runs/live";
import { SkipTrial } from "../runs/Skip";
import { Empty, Heading, Loaded, Tabs } from "../ui/Page";
import { Changes } from "./Changes";
import { Checks } from "./Checks";
import { Details } from "./Details";
import { Files } from "./Files";
import { Prompt } from "./Prompt";
import { Retrieval } from "./Retrieval";
import { SelfChecks } from "./SelfChecks";
import { Sidebar } from "./Sidebar";
import { Steps } from "./Steps";
import { Verdict } from "./Verdict";

/**
 * xterm.js is half of the dashboard's code. With `lazy`, it would be asked for after the trial, and Suspense would add
 * up to 300 ms.
 */
const useTerminalCode = (enabled: boolean) =>
  useQuery({
    queryKey: ["terminal code"],
    enabled,
    staleTime: "static",
    gcTime: Infinity,
    throwOnError: true,
    queryFn: () => import("./terminal/Terminal"),
  }).data;

function Terminal({ trial }: { trial: Trial }) {
  const code = useTerminalCode(true);
  return code ? <code.Terminal trial={trial} /> : <Empty>Loading…</Empty>;
}

const VIEWS = [
  { id: "terminal", label: "Terminal", View: Terminal },
  { id: "steps", label: "Steps", View: Steps },
  { id: "diff", label: "Diff", View: Changes },
  { id: "files", label: "Files", View: Files },
  { id: "checks", label: "Checks", View: Checks },
  { id: "prompt", label: "Prompt", View: Prompt },
  { id: "retrieval", label: "Retrieval", View: Retrieval, when: (t: Trial) => retrieves(t.setup) },
  { id: "self-checks", label: "Self-checks", View: SelfChecks, when: (t: Trial) => checksItself(t.setup) },
  { id: "details", label: "Details", View: Details },
];

export function TrialPage({ id, tab }: { id: string; tab?: string }) {
  const query = useQuery(trialQuery(id));
  const run = useQuery(runQuery(query.data?.runId)).data;
  const progress = useRunEvents(
    run,
    async (ids) => ids.includes(id) && cache.invalidateQueries({ queryKey: ["trial", id] }),
  );
  const current = tab ?? (run?.origin === "score" ? "diff" : "terminal");
  useTerminalCode(current === "terminal");
  const View = VIEWS.find((view) => view.id === current)?.View;
  return (
    <Loaded query={query}>
      {(trial) => (
        <>
          <Heading
            title={trial.taskKey + (trial.repeat > 1 || (run?.repeats ?? 1) > 1 ? ` #${trial.repeat}` : "")}
            crumbs={[
              ["Runs", "/"],
              [`${runTitle(trial)} on ${trial.benchmark}, ${trial.setup}`, `/runs/${trial.runId}`],
            ]}
          >
            <SkipTrial trial={trial} run={run} />
            {run && run.counts.planned > 1 && <Neighbours run={run} id={id} tab={tab} />}
          </Heading>
          <Verdict trial={trial} progress={progress?.trialId === id ? progress.message : undefined} />
          <div className="trial">
            <div className="card pane">
              <Tabs
                label="Views of the trial"
                current={current}
                tabs={VIEWS.filter((view) => view.when?.(trial) ?? true).map((view) => ({
                  ...view,
                  href: `/trials/${id}/${view.id}`,
                }))}
              />

              {View ? <View key={trial.try} trial={trial} /> : <Empty>There is no such view.</Empty>}
            </div>
            <Sidebar trial={trial} />
          </div>
        </>
      )}
    </Loaded>
  );
}

/** Past this, reading a run's list is too much to pay for two links. */
const MOST_TO_LIST = 5000;

function Neighbours({ run, id, tab }: { run: Run; id: string; tab?: string }) {
  const rows = useQuery({ ...trialsQuery(run), staleTime: Infinity, enabled: run.counts.planned <= MOST_TO_LIST }).data;
  if (!rows) return null;
  const at = rows.findIndex((row) => row.id === id);
  const link = (label: string, key: string, to?: { id: string }) =>
    to ? (
      <Link className="button" aria-keyshortcuts={key} href={`/trials/${to.id}${tab ? `/${tab}` : ""}`}>
        {label}
      </Link>
    ) : (
      <button disabled>{label}</button>
    );
  return (
    <>
      <span className="muted">
        {at + 1} of {rows.length}
      </span>
      {link("Previous", "[", rows[at - 1])}
      {link("Next", "]", rows[at + 1])}
    </>
  );
}
