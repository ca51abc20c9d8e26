import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Run } from "../api/client";
import { runQuery } from "../api/queries";
import { count, duration, moment, NOT_REPORTED, plural, shortId } from "../lib/format";
import { Ago, Block, Elapsed, Facts, Heading, Loaded } from "../ui/Page";
import { Progress, stateOf, Status } from "../ui/Status";
import { Value } from "../ui/Value";
import { costOf, runTitle, Share, Tags, tokensOf } from "./describe";
import { useLiveTrials } from "./live";
import { RunActions } from "./RunActions";
import { RunConditions } from "./RunConditions";
import { SoundRates } from "./SoundRates";
import { TrialList } from "./TrialList";

export function RunPage({ id }: { id: string }) {
  return (
    <Loaded query={useQuery(runQuery(id))}>
      {(run) => (
        <>
          <Heading
            title={runTitle(run)}
            crumbs={[
              ["Runs", "/"],
              [run.benchmark, `/?benchmark=${encodeURIComponent(run.benchmark)}`],
            ]}
            about={
              <>
                <Status {...stateOf(run.status)} />
                <span className="tag">{run.setup}</span>
                <Tags run={run} />
                <span>
                  {plural(run.counts.planned, "trial")} · <Ago time={run.createdAt} /> ·{" "}
                  <span className="mono">{shortId(run.id)}</span>
                </span>
              </>
            }
          >
            <RunActions run={run} />
          </Heading>
          {run.message && <p className={run.status === "paused" ? "notice warn" : "notice"}>{run.message}</p>}
          {run.prunedAt && (
            <p className="notice">
              Some or all of its evidence is not here: retention pruned it, or its archive left it out. The results are
              whole.
            </p>
          )}
          <Trials run={run} />
          <RunConditions run={run} />
          <Settings run={run} />
        </>
      )}
    </Loaded>
  );
}

function Trials({ run }: { run: Run }) {
  const trials = useLiveTrials(run);
  return (
    <>
      <Totals run={run} />
      {run.soundRates && <SoundRates of={run.soundRates} />}
      <TrialList run={run} trials={trials} />
    </>
  );
}

function Totals({ run }: { run: Run }) {
  const c = run.counts;
  const broken = run.rates.preserved.of - run.rates.preserved.yes - run.rates.preserved.open;
  const none = <span className="muted small">{NOT_REPORTED}</span>;
  return (
    <section className="card" aria-label="Totals">
      <dl className="totals">
        {(["verified", "performed", "preserved", "passed"] as const).map((verdict) => (
          <div key={verdict} title={`True in ${count(c[verdict])} of ${count(c.planned)} planned trials`}>
            <dt>{verdict}</dt>
            <dd>
              <Share share={run.rates[verdict]} />
              {verdict === "preserved" && broken > 0 && <div className="bad small">{count(broken)} not preserved</div>}
            </dd>
          </div>
        ))}
        <div>
          <dt>tokens</dt>
          <dd>{tokensOf(run) || none}</dd>
        </div>
        <div>
          <dt>cost</dt>
          <dd>{costOf(run) || none}</dd>
        </div>
        <div>
          <dt>time</dt>
          <dd>{run.startedAt ? <Elapsed of={run} /> : <span className="muted">–</span>}</dd>
        </div>
      </dl>
      <Progress counts={c} />
    </section>
  );
}

function Settings({ run }: { run: Run }) {
  const link = (id: string | null) => id !== null && <Link href={`/runs/${id}`}>{id}</Link>;
  const given = (options: object | null | undefined) => Object.keys(options ?? {}).length > 0 && <Value of={options} />;
  return (
    <details className="card">
      <summary className="pad">Settings, as frozen at submission</summary>
      <div className="pad">
        <Facts
          of={[
            ["Run", <code>{run.id}</code>],
            ["Created", moment(run.createdAt)],
            ["Tasks", run.tasks.length > 0 ? <Value of={run.tasks} /> : "all"],
            ["Provider", run.provider ?? false],
            ["Repeats", run.repeats],
            ["Timeout", duration(run.timeoutSeconds)],
            ["Stages", run.stages.join(", ")],
            ["Command", run.command !== null && <Block>{run.command}</Block>],
            ["Sampling", given(run.sampling)],
            ["Budget", given(run.budget)],
            ["Preflight check", given(run.preflight)],
            ["Self-check", given(run.selfCheck)],
            ["Retrieval", given(run.retrieval)],
            ["Re-score of", link(run.rescoreOf)],
            ["Restart of", link(run.restartOf)],
            ["Trials retried", count(run.counts.retried)],
            ["Trace", <code>{run.traceId}</code>],
          ]}
        />
      </div>
    </details>
  );
}
