import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { capital, count, NOT_REPORTED, percent, plural, short, usd, words } from "../lib/format";
import { Unsettled } from "../runs/describe";
import { Card, Scroll } from "../ui/Page";

export type Compared = Schemas["ComparedRun"];

export const VERDICTS = ["verified", "performed", "preserved", "passed"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** A run that was split by a facet has the id RUN:FACET=VALUE. */
export function partOf({ id }: Compared) {
  const [, run = id, facet, value] = /^([^:]+):([^=]+)=(.*)$/s.exec(id) ?? [];
  return { run, facet, value };
}

export const Key = ({ run }: { run: Compared }) => (
  <span className="key" title={run.label}>
    {run.key}
  </span>
);

export const Name = ({ run }: { run: Compared }) => (
  <div className="row tight">
    <Key run={run} />
    <Link className="title" href={`/runs/${partOf(run).run}`}>
      {run.label}
    </Link>
  </div>
);

/** A point and its interval, on a scale of 0 to 1. */
export function Interval({ low, at, high, zero }: { low: number; at: number; high: number; zero?: boolean }) {
  return (
    <div className={zero ? "interval zero" : "interval"} aria-hidden>
      <span style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }} />
      <b style={{ left: `${at * 100}%` }} />
    </div>
  );
}

export function Rate({ of: r }: { of: Schemas["Rate"] }) {
  if (r.rate === null) return <span className="muted">not measured</span>;
  const known = r.low !== null && r.high !== null;
  const title =
    `${percent(r.ofPlanned ?? 0)} of all planned trials. ` +
    `The interval rests on ${count(r.clusters)} independent units (${r.unit}).`;
  return (
    <div className="rate" title={title}>
      <strong>{percent(r.rate)}</strong>{" "}
      <span className="muted small">
        {count(r.yes)}/{count(r.of)}
      </span>
      <Interval low={r.low ?? r.rate} at={r.rate} high={r.high ?? r.rate} />
      <div className="muted small">{known && `${percent(r.low ?? 0)} to ${percent(r.high ?? 1)}`}</div>
      <Unsettled share={r} />
    </div>
  );
}

const SET_ASIDE = [
  "error",
  "skipped",
  "stopped",
  "unfinished",
  "timedOut",
  "overBudget",
  "retried",
  "nonConformant",
] as const;

const TITLES = {
  all: { reported: "Rates", matched: "Rates on the tasks that the runs share" },
  sound: { reported: "Rates on sound tasks", matched: "Rates on the sound tasks that the runs share" },
};

/** Shows nothing if no run has these scores. */
export function Rates({ runs, over, sound }: { runs: Compared[]; over: "reported" | "matched"; sound?: boolean }) {
  const title = TITLES[sound ? "sound" : "all"][over];
  const scoresOf = (run: Compared) => (sound ? run.sound : run)?.[over];
  if (!runs.some(scoresOf)) return null;
  return (
    <Card title={title} tools={<span className="muted small">with 95% intervals</span>}>
      <Scroll label={title}>
        <table className="scores">
          <thead>
            <tr>
              <th>Run</th>
              {VERDICTS.map((v) => (
                <th key={v}>{capital(v)}</th>
              ))}
              <th className="number">Per verified task</th>
            </tr>
          </thead>
          <tbody>
            {runs.map((run) => {
              const s = scoresOf(run);
              if (!s) return null;
              const { usdPerVerified: cost, tokensPerVerified: tokens } = s.cost;
              return (
                <tr key={run.id}>
                  <th scope="row">
                    <Name run={run} />
                    <div className="row small muted">
                      {run.benchmark} · {count(s.trials.judged)} of {count(s.trials.planned)} judged
                      {sound && run.sound && ` · ${plural(run.sound.unsoundTasks, "unsound task")} left out`}
                      {SET_ASIDE.map(
                        (kind) =>
                          s.trials[kind] > 0 && (
                            <span key={kind} className="tag warn">
                              {count(s.trials[kind])} {words(kind)}
                            </span>
                          ),
                      )}
                    </div>
                  </th>
                  {VERDICTS.map((v) => (
                    <td key={v}>
                      <Rate of={s[v]} />
                    </td>
                  ))}
                  <td className="number">
                    {cost !== null && <div>{usd(cost)}</div>}
                    {tokens !== null && <div>{short(tokens)} tokens</div>}
                    {cost === null && tokens === null && (
                      <span className="muted">{s.verified.yes > 0 ? NOT_REPORTED : "none verified"}</span>
                    )}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </Scroll>
    </Card>
  );
}

export function Funnel({ runs }: { runs: Compared[] }) {
  return (
    <Card title="Funnel" tools={<span className="muted small">how far the judged trials got</span>}>
      <div className="funnels pad">
        {runs.map((run) => {
          const all = run.reported.trials.judged;
          return (
            <div key={run.id} className="stack tight">
              <Name run={run} />
              <dl className="funnel">
                {run.reported.funnel.map(({ step, reached, unknown }) => (
                  <div key={step}>
                    <dt className="muted">{step}</dt>
                    <dd className="progress" aria-hidden>
                      <span
                        className={step === "verified" ? "good" : "busy"}
                        style={{ width: `${(100 * reached) / (all || 1)}%` }}
                      />
                      <span className="muted" style={{ width: `${(100 * unknown) / (all || 1)}%`, opacity: 0.4 }} />
                    </dd>
                    <dd className="nowrap">
                      {count(reached)}
                      {unknown > 0 && <span className="muted small"> +{count(unknown)} unknown</span>}
                    </dd>
                  </div>
                ))}
              </dl>
            </div>
          );
        })}
      </div>
    </Card>
  );
}

export function Breakdown({ runs, facet }: { runs: Compared[]; facet: string }) {
  const all = runs.flatMap((run) => run.breakdowns).filter((b) => b.facet === facet);
  return (
    all.length > 0 && (
      <Card title={`By ${words(facet)}`}>
        <Scroll label="Breakdown" className="tall">
          <table className="scores">
            <thead>
              <tr>
                <th>{capital(words(facet))}</th>
                {runs.map((run) => (
                  <th key={run.id}>
                    <Key run={run} />
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {[...new Set(all.map((b) => b.value))].map((value) => (
                <tr key={value}>
                  <th scope="row">{value || "(none)"}</th>
                  {runs.map((run) => {
                    const rate = run.breakdowns.find((b) => b.facet === facet && b.value === value)?.rate;
                    return (
                      <td key={run.id}>{rate ? <Rate of={rate} /> : <span className="muted">no such task</span>}</td>
                    );
                  })}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      </Card>
    )
  );
}

export function Repeats({ runs }: { runs: Compared[] }) {
  return (
    runs.some((run) => run.passAtK.length > 0) && (
      <Card title="Repeats">
        <Scroll label="Repeats" className="short">
          <table>
            <thead>
              <tr>
                <th>Run</th>
                {["k", "Tasks", "Open trials", "One of k (pass@k)", "All k"].map((name) => (
                  <th key={name} className="number">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {runs.flatMap((run) =>
                run.passAtK.map((p) => (
                  <tr key={`${run.id} ${p.k}`}>
                    <th scope="row">
                      <Key run={run} />
                    </th>
                    {[count(p.k), count(p.tasks), count(p.open), percent(p.any), percent(p.all)].map((text, i) => (
                      <td key={i} className="number">
                        {text}
                      </td>
                    ))}
                  </tr>
                )),
              )}
            </tbody>
          </table>
        </Scroll>
      </Card>
    )
  );
}
