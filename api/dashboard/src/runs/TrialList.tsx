import { useMemo } from "react";
import { Link } from "wouter";
import type { Run } from "../api/client";
import { capital, count, duration, matches, short, usd, words } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Filter, Search } from "../ui/Form";
import { type Column, LongTable } from "../ui/LongTable";
import { Empty, Loaded } from "../ui/Page";
import { active, outcomes, Status, trialState, verdictState } from "../ui/Status";
import type { TrialRow, useLiveTrials } from "./live";

const outcome = (t: TrialRow) => (active(t) ? "running" : trialState(t).label);
const dash = (
  <span className="muted" title="not reported">
    –
  </span>
);

const columns = (run: Run): Column<TrialRow>[] => [
  {
    name: "Task",
    cell: (t) => (
      <Link className="title" href={`/trials/${t.id}`} title={t.taskKey}>
        {t.taskKey}
        {t.repeat > 1 || run.repeats > 1 ? <span className="muted"> #{t.repeat}</span> : null}
      </Link>
    ),
  },
  { name: "Outcome", width: 136, cell: (t) => <Status {...trialState(t)} /> },
  ...(["performed", "preserved", "passed"] as const).map((verdict) => ({
    name: capital(verdict),
    width: 84,
    className: "wide",
    cell: (t: TrialRow) => t.status === "judged" && <Status {...verdictState(t[verdict])} bare />,
  })),
  {
    name: "Reason",
    width: 250,
    className: "wide",
    cell: (t) => (
      <span className="muted" title={t.message}>
        {t.timedOut && <span className="tag warn">timed out</span>}{" "}
        {t.overBudget && <span className="tag warn">over budget</span>}{" "}
        {t.setupCompliance && t.setupCompliance !== "conformant" && (
          <span className="tag warn">{words(t.setupCompliance)}</span>
        )}{" "}
        {active(t) ? t.stage : t.reason !== "verified" && words(t.reason ?? "")}
      </span>
    ),
  },
  {
    name: "Agent",
    width: 84,
    className: "number wide",
    cell: (t) => (t.agentSeconds === null ? dash : duration(t.agentSeconds)),
  },
  { name: "Tokens", width: 78, className: "number wide", cell: (t) => (t.tokens === null ? dash : short(t.tokens)) },
  { name: "Cost", width: 88, className: "number wide", cell: (t) => (t.costUsd === null ? dash : usd(t.costUsd)) },
];

export function TrialList({ run, trials }: { run: Run; trials: ReturnType<typeof useLiveTrials> }) {
  const query = useQueryString();
  const [search, only, reason] = [query.get("q"), query.get("outcome"), query.get("reason")];
  const rows = useMemo(
    () =>
      trials.data?.filter(
        (t) =>
          (!only || outcome(t) === only) &&
          (!reason || t.reason === reason) &&
          matches(search, t.taskKey, t.message, ...Object.values(t.facets)),
      ),
    [trials.data, search, only, reason],
  );
  const reasons = useMemo(() => [...new Set(trials.data?.flatMap((t) => t.reason ?? []))].sort(), [trials.data]);
  const current = trials.data?.find(active);
  return (
    <section className="card trial-list" aria-label="Trials" aria-busy={!trials.whole}>
      {(current ?? trials.progress) && (
        <div className="bar now">
          <Status look="running" label={current?.status ?? "preparing"} />
          <span className="grow clip">
            {current?.taskKey} <span className="muted">{trials.progress?.message}</span>
          </span>
          {current && (
            <Link className="button small" href={`/trials/${current.id}`}>
              Watch
            </Link>
          )}
        </div>
      )}
      <div className="bar">
        <Search label="Search trials" value={search} onChange={(q) => query.set({ q })} />
        <Filter name="reason" value={reason} options={reasons} onChange={(reason) => query.set({ reason })} />
        {outcomes(run.counts).map(
          (o) =>
            (o.n > 0 || only === o.label) && (
              <button
                key={o.label}
                className="small"
                aria-pressed={only === o.label}
                onClick={() => query.set({ outcome: only === o.label ? "" : o.label })}
              >
                <Status look={o.look} label={`${count(o.n)} ${o.label}`} />
              </button>
            ),
        )}
      </div>
      <Loaded query={{ data: rows, error: trials.error }}>
        {(rows) =>
          rows.length > 0 ? (
            <LongTable label="The run’s trials" rows={rows} columns={columns(run)} rowKey={(t) => t.id} />
          ) : (
            <Empty>{trials.whole ? "No trial matches." : "Loading…"}</Empty>
          )
        }
      </Loaded>
    </section>
  );
}
