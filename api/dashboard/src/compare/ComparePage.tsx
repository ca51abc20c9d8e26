import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { address, api, body } from "../api/client";
import { useQueryString } from "../lib/hooks";
import { Heading, Loaded } from "../ui/Page";
import { Conditions } from "./Conditions";
import { Differences } from "./Differences";
import { Picker } from "./Picker";
import { Breakdown, Funnel, partOf, Rates, Repeats, VERDICTS } from "./Scores";
import { TaskGrid } from "./TaskGrid";

export function ComparePage() {
  const query = useQueryString();
  const runs = query.get("runs").split(",").filter(Boolean);
  // Unless one is asked for, the server chooses one that all runs have.
  const asked = VERDICTS.find((v) => v === query.get("verdict"));
  const [by, split] = [query.get("by"), query.get("split")];
  const picking = runs.length === 0 || !!query.get("pick");
  const comparison = useQuery({
    queryKey: ["compare", runs, asked, by, split],
    enabled: runs.length > 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => state.data?.runs.some((run) => run.reported.trials.unfinished > 0) && 5000,
    queryFn: () =>
      body(
        api.GET("/api/compare", {
          params: { query: { runs, verdict: asked, by: by ? [by] : undefined, split: split || undefined } },
          querySerializer: { array: { style: "form", explode: false } },
        }),
      ),
  });
  const verdict = asked ?? VERDICTS.find((v) => v === comparison.data?.verdict) ?? "verified";
  // A campaign's id stands for its runs.
  const compared = comparison.isPlaceholderData ? undefined : comparison.data?.runs.map((run) => partOf(run).run);
  const chosen = [...new Set(compared ?? runs)];
  return (
    <>
      <Heading title="Compare">
        <button aria-pressed={picking} onClick={() => query.set({ pick: picking ? "" : "1" })}>
          Choose runs
        </button>
        {runs.length > 0 && (
          <>
            <a
              className="button"
              href={address("/api/report.html", {}, { runs: runs.join(), verdict, by, split })}
              download
            >
              Report
            </a>
            <a className="button" href={address("/api/runs.csv", {}, { runs: runs.join() })} download>
              CSV
            </a>
          </>
        )}
      </Heading>
      {picking && <Picker chosen={chosen} onChoose={(ids) => query.set({ runs: ids.join(), pick: "1" })} />}
      {runs.length > 0 && (
        <Loaded query={comparison}>
          {(c) => (
            <>
              {c.warnings.length > 0 && (
                <ul className="notice warn warnings" aria-label="Warnings">
                  {c.warnings.map((w, i) => (
                    <li key={i}>{w.message}</li>
                  ))}
                </ul>
              )}
              <Rates runs={c.runs} over="reported" />
              <Rates runs={c.runs} over="reported" sound />
              <Rates runs={c.runs} over="matched" />
              <Rates runs={c.runs} over="matched" sound />
              <Conditions comparison={c} />
              <Funnel runs={c.runs} />
              <div className="row">
                <label className="row tight">
                  What follows is about
                  <select value={verdict} onChange={(e) => query.set({ verdict: e.target.value })}>
                    {VERDICTS.map((v) => (
                      <option key={v}>{v}</option>
                    ))}
                  </select>
                </label>
                <FacetChoice label="Break down by" facets={c.facets} value={by} onChange={(by) => query.set({ by })} />
                <FacetChoice
                  label="Split runs by"
                  facets={c.facets}
                  value={split}
                  onChange={(split) => query.set({ split })}
                />
              </div>
              <Differences comparison={c} />
              <Breakdown runs={c.runs} facet={by} />
              <Repeats runs={c.runs} />
              <TaskGrid compared={c.runs} verdict={verdict} />
            </>
          )}
        </Loaded>
      )}
    </>
  );
}

function FacetChoice(props: { label: string; facets: string[]; value: string; onChange: (facet: string) => void }) {
  return (
    props.facets.length > 0 && (
      <label className="row tight">
        {props.label}
        <select value={props.value} onChange={(e) => props.onChange(e.target.value)}>
          <option value="">nothing</option>
          {props.facets.map((facet) => (
            <option key={facet}>{facet}</option>
          ))}
        </select>
      </label>
    )
  );
}
