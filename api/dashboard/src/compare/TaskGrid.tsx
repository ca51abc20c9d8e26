import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { Link } from "wouter";
import { runQuery } from "../api/queries";
import { count, matches, plural } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { type TrialRow, trialsQuery } from "../runs/live";
import { Search } from "../ui/Form";
import { type Column, LongTable } from "../ui/LongTable";
import { Card, Empty, Loaded } from "../ui/Page";
import { live, stateOf, Status, verdictState } from "../ui/Status";
import { type Compared, Key, partOf, type Verdict } from "./Scores";

/** More repeats than this are shown as a count. */
const MOST_MARKS = 5;

const together = <T,>(results: UseQueryResult<T>[]) => ({
  data: results.every((r) => r.data) ? results.map((r) => r.data as T) : undefined,
  error: results.find((r) => r.error)?.error ?? null,
});

interface Row {
  key: string;
  cells: TrialRow[][];
}

function rowsOf(compared: Compared[], trials: (run: string) => TrialRow[]) {
  const parts = compared.map((c) => {
    const { run, facet, value } = partOf(c);
    return trials(run).filter((t) => facet === undefined || (t.facets[facet] ?? "") === value);
  });
  // Prompt modes of one task share a row, unless one run holds several of them.
  const byPair = parts.every(
    (part) => new Set(part.map((t) => t.pairKey)).size === new Set(part.map((t) => t.taskKey)).size,
  );
  const rows = new Map<string, Row>();
  parts.forEach((part, column) => {
    for (const trial of part) {
      const key = byPair ? trial.pairKey : trial.taskKey;
      const row = rows.get(key) ?? { key, cells: parts.map(() => []) };
      row.cells[column]?.push(trial);
      rows.set(key, row);
    }
  });
  return [...rows.values()];
}

function tally(trials: TrialRow[], verdict: Verdict) {
  const rated = trials.filter((t) => t.rated);
  return {
    yes: rated.filter((t) => t[verdict]).length,
    of: rated.length,
    open: rated.filter((t) => t[verdict] === null).length,
  };
}

function inWords(trials: TrialRow[], verdict: Verdict) {
  const { yes, of, open } = tally(trials, verdict);
  const parts = [
    `${count(yes)} of ${count(of)}`,
    open > 0 && `${count(open)} open`,
    of < trials.length && `${count(trials.length)} planned`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** An open verdict is a failure here too, unless its run does not measure that verdict at all. */
function differs({ cells }: Row, compared: Compared[], verdict: Verdict) {
  const tallies = cells.filter((_, i) => compared[i]?.reported[verdict].of).map((cell) => tally(cell, verdict));
  return new Set(tallies.flatMap(({ yes, of }) => (of > 0 ? yes / of : []))).size > 1;
}

/** The two trials whose diffs are worth seeing: two that disagree, if there are such. */
function pair({ cells }: Row, verdict: Verdict) {
  const [first, ...others] = cells.flat().filter((t) => t.status === "judged");
  const second = others.find((t) => t[verdict] !== first?.[verdict]) ?? others.at(-1);
  return first && second && `/compare/diffs?a=${first.id}&b=${second.id}`;
}

export function TaskGrid({ compared, verdict }: { compared: Compared[]; verdict: Verdict }) {
  const query = useQueryString();
  const [search, differing] = [query.get("q"), !!query.get("differing")];
  const runs = useQueries({
    queries: [...new Set(compared.map((c) => partOf(c).run))].map((id) => runQuery(id)),
    combine: together,
  });
  const trials = useQueries({
    queries: (runs.data ?? []).map((run) => ({ ...trialsQuery(run), refetchInterval: live(run) && 15_000 })),
    combine: together,
  });
  const all = useMemo(
    () =>
      runs.data &&
      trials.data &&
      rowsOf(compared, (id) => trials.data?.[runs.data?.findIndex((run) => run.id === id) ?? -1] ?? []),
    [compared, runs.data, trials.data],
  );
  const rows = useMemo(
    () => all?.filter((row) => matches(search, row.key) && (!differing || differs(row, compared, verdict))),
    [all, compared, search, differing, verdict],
  );

  const mark = (run: Compared, t: TrialRow) => {
    const state = t.status === "judged" ? verdictState(t[verdict]) : stateOf(t.status);
    return (
      <Link key={t.id} className="mark" href={`/trials/${t.id}`}>
        <Status look={state.look} label={`${run.key}: ${state.label}`} bare />
      </Link>
    );
  };
  const widths = compared.map(
    (_, i) =>
      28 +
      24 *
        Math.min(
          MOST_MARKS,
          (all ?? []).reduce((most, row) => Math.max(most, row.cells[i]?.length ?? 0), 1),
        ),
  );
  const columns: Column<Row>[] = [
    { name: plural(rows?.length ?? 0, "task"), cell: (row) => <span title={row.key}>{row.key}</span> },
    ...compared.map((run, i) => ({
      name: run.key,
      head: <Key run={run} />,
      width: widths[i],
      cell: ({ key, cells: { [i]: cell = [] } }: Row) =>
        cell.length <= MOST_MARKS ? (
          cell.map((t) => mark(run, t))
        ) : (
          <Link href={`/runs/${partOf(run).run}?q=${encodeURIComponent(key)}`}>{inWords(cell, verdict)}</Link>
        ),
    })),
    {
      name: "Side by side",
      width: 100,
      className: "number",
      cell: (row) => {
        const href = pair(row, verdict);
        return (
          href && (
            <Link href={href} aria-label={`Diffs of ${row.key}`}>
              Diffs
            </Link>
          )
        );
      },
    },
  ];
  return (
    <Card title="Tasks by run">
      <div className="bar">
        <Search label="Search tasks" value={search} onChange={(q) => query.set({ q })} />
        <button aria-pressed={differing} onClick={() => query.set({ differing: differing ? "" : "1" })}>
          Only where runs differ
        </button>
      </div>
      <Loaded query={{ data: rows, error: runs.error ?? trials.error }}>
        {(rows) =>
          rows.length > 0 ? (
            <LongTable
              label="Grid of tasks"
              rows={rows}
              columns={columns}
              rowKey={(row) => row.key}
              minWidth={widths.reduce((a, b) => a + b, 250)}
            />
          ) : (
            <Empty>No task matches.</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
