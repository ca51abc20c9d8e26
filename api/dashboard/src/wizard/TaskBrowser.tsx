import { useMemo, useState } from "react";
import type { Task } from "../api/client";
import { count, plural, words } from "../lib/format";
import { toggled, useQueryString } from "../lib/hooks";
import { Filter, Search } from "../ui/Form";
import { type Column, LongTable } from "../ui/LongTable";
import { Empty, Scroll } from "../ui/Page";
import { FACET, facetsOf, filterTasks } from "./tasks";

/** A facet with more values than this is an identifier, and no filter. */
const MOST_VALUES = 60;

/** A benchmark's tasks, with their facets and instructions. Its filters and ticks are in the URL. */
export function TaskBrowser({ tasks, ticks = false }: { tasks: Task[]; ticks?: boolean }) {
  const query = useQueryString();
  const [reading, setReading] = useState<Task>();
  const shown = useMemo(() => filterTasks(tasks, query.params), [tasks, query.params]);
  const facets = useMemo(() => {
    const all = tasks.map(facetsOf);
    return [...new Set(all.flatMap(Object.keys))]
      .map((name) => ({ name, values: [...new Set(all.flatMap((f) => f[name] ?? []))].sort() }))
      .filter(({ values }) => values.length > 1 && values.length <= MOST_VALUES);
  }, [tasks]);
  const ticked = query.params.getAll("task");
  const task = reading && shown.includes(reading) ? reading : shown[0];

  const tick: Column<Task> = {
    name: "Choose",
    head: <span className="unseen">Choose</span>,
    className: "tick",
    cell: (t) => (
      <input
        type="checkbox"
        aria-label={`Choose ${t.taskKey}`}
        disabled={!!t.unavailable}
        checked={ticked.includes(t.taskKey)}
        onChange={() => {
          setReading(t);
          query.set({ task: toggled(ticked, t.taskKey) });
        }}
      />
    ),
  };
  const key: Column<Task> = {
    name:
      shown.length < tasks.length
        ? `${count(shown.length)} of ${plural(tasks.length, "task")}`
        : plural(tasks.length, "task"),
    cell: (t) => (
      <button
        type="button"
        className="link clip"
        title={t.taskKey}
        aria-current={t === task}
        onClick={() => setReading(t)}
      >
        {t.unavailable && (
          <>
            <span className="tag warn">unavailable</span>{" "}
          </>
        )}
        {t.taskKey}
      </button>
    ),
  };
  return (
    <div className="card">
      <div className="bar">
        <Search label="Search keys and instructions" value={query.get("q")} onChange={(q) => query.set({ q })} />
        {facets.map(({ name, values }) => (
          <Filter
            key={name}
            name={words(name)}
            value={query.get(FACET + name)}
            options={values}
            onChange={(value) => query.set({ [FACET + name]: value })}
          />
        ))}
        {ticks && ticked.length > 0 && (
          <button type="button" onClick={() => query.set({ task: [] })}>
            Untick {count(ticked.length)}
          </button>
        )}
      </div>
      {task ? (
        <div className="halves tasks">
          <LongTable
            label="Tasks"
            rows={shown}
            columns={ticks ? [tick, key] : [key]}
            rowKey={(t) => t.taskKey}
            minWidth={0}
          />
          <Scroll label="Instruction" className="tall pad stack tight">
            <p>
              <strong>{task.taskKey}</strong>
            </p>
            <div className="row">
              {Object.entries(facetsOf(task)).map(([name, value]) => (
                <span key={name} className="tag clip">
                  {words(name)}: {value}
                </span>
              ))}
              {task.hasSolution && <span className="tag accent">has a reference solution</span>}
            </div>
            {task.unavailable && <p className="notice warn">It cannot run: {task.unavailable}</p>}
            {task.repairs?.map((repair) => (
              <p key={repair} className="small muted">
                Mended: {repair}
              </p>
            ))}
            <pre>{task.instruction}</pre>
          </Scroll>
        </div>
      ) : (
        <Empty>No task matches.</Empty>
      )}
    </div>
  );
}
