import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { address, api, body, type Run, type Schemas, type Trial } from "../api/client";
import { cache, trialQuery } from "../api/queries";
import { follow, sleep } from "../api/stream";
import { live } from "../ui/Status";

/**
 * Follows a run while it is live. It has the run read again after each change, tells which trials changed, and returns
 * the last message of progress, while that is news.
 */
export function useRunEvents(run: Run | undefined, onTrials: (ids: string[]) => Promise<unknown>) {
  const [progress, setProgress] = useState<Schemas["Event"]>();
  // From the one before, which may say what the run is waiting for.
  const start = useEffectEvent(() => String(Math.max(0, (run?.lastEventId ?? 0) - 1)));
  const changed = useEffectEvent(onTrials);
  const id = run && live(run) ? run.id : undefined;
  useEffect(() => {
    if (!id) return;
    const stop = new AbortController();
    const reread = () => cache.invalidateQueries({ queryKey: ["run", id] });
    follow<Schemas["Event"]>(address("/api/runs/{id}/events", { id }), {
      signal: stop.signal,
      after: start(),
      async onEvents(messages) {
        const last = messages.at(-1)?.data;
        if (last) setProgress(last.type === "progress" ? last : undefined);
        const changes = messages.map((m) => m.data).filter((e) => e.type !== "progress" && e.type !== "agent");
        if (changes.length > 0) {
          // The pause gathers a busy run's next events into one batch.
          await Promise.allSettled([
            reread(),
            changed([...new Set(changes.flatMap((e) => e.trialId ?? []))]),
            sleep(100),
          ]);
        }
        return false;
      },
    }).catch(reread);
    return () => stop.abort();
  }, [id]);
  return id ? progress : undefined;
}

/** What lists need of a trial. A run may have 100,000. */
function rowOf(t: Trial) {
  const {
    id,
    taskKey,
    pairKey,
    repeat,
    facets,
    status,
    performed,
    preserved,
    verified,
    passed,
    reason,
    message,
    timedOut,
    overBudget,
  } = t;
  const tokens =
    t.tokensInput === null && t.tokensOutput === null ? null : (t.tokensInput ?? 0) + (t.tokensOutput ?? 0);
  const stage = t.stages.find((s) => s.status === "running")?.id;
  // An error that the agent or its patch may have caused is in the rates, as open.
  const worked = t.agentSeconds !== null || t.evaluateSeconds !== null;
  const rated =
    status === "judged" ||
    reason === "stage_error" ||
    (worked && (reason === "disk_full" || reason === "platform_error"));
  const rest = {
    tokens,
    stage,
    rated,
    costUsd: t.costUsd,
    agentSeconds: t.agentSeconds,
    setupCompliance: t.setupCompliance,
  };
  return {
    id,
    taskKey,
    pairKey,
    repeat,
    facets,
    status,
    performed,
    preserved,
    verified,
    passed,
    reason,
    message,
    timedOut,
    overBudget,
    ...rest,
  };
}

export type TrialRow = ReturnType<typeof rowOf>;

const FIRST_ROWS = 60;
const page = (id: string, limit: number, signal: AbortSignal, cursor?: string) =>
  body(api.GET("/api/runs/{id}/trials", { params: { path: { id }, query: { limit, cursor } }, signal }));

/** Stopping and resuming change trials without an event for each. */
const era = (run: Run) => (live(run) ? "live" : String(run.lastEventId));

export const trialsQuery = (run: Run) =>
  queryOptions({
    queryKey: ["trials", run.id, era(run)],
    staleTime: live(run) ? 0 : Infinity,
    structuralSharing: false,
    refetchOnWindowFocus: false,
    async queryFn({ signal }) {
      // Or a resumed run would first show its trials as they were before it stopped.
      if (!live(run)) cache.removeQueries({ queryKey: ["trials", run.id, "live"] });
      const rows: TrialRow[] = [];
      for (let cursor: string | undefined; ;) {
        const { items, next } = await page(run.id, 1000, signal, cursor);
        rows.push(...items.map(rowOf));
        if (!next) return rows;
        cursor = next;
      }
    },
  });

/** More changed trials than this are read as a list. */
const READ_ONE_BY_ONE = 20;

/** A run's trials, kept up to date. A screenful comes first. */
export function useLiveTrials(run: Run) {
  const all = useQuery({ ...trialsQuery(run), placeholderData: keepPreviousData });
  const first = useQuery({
    queryKey: ["first trials", run.id],
    enabled: !all.data && run.counts.planned > 2 * FIRST_ROWS,
    gcTime: 0,
    queryFn: async ({ signal }) => (await page(run.id, FIRST_ROWS, signal)).items.map(rowOf),
  });
  const [newer, setNewer] = useState(new Map<string, TrialRow>());
  // What events told holds until the ended run's list is here, or the run is resumed before that.
  const [wasLive, setWasLive] = useState(live(run));
  if (wasLive !== live(run)) setWasLive(live(run));
  if (newer.size > 0 && (live(run) ? !wasLive : !all.isPlaceholderData)) setNewer(new Map());

  const progress = useRunEvents(run, async (ids) => {
    if (ids.length > READ_ONE_BY_ONE) {
      await all.refetch();
      setNewer(new Map());
    } else {
      const read = await Promise.all(ids.map((id) => cache.query({ ...trialQuery(id), gcTime: 10_000 })));
      setNewer((known) => new Map([...known, ...read.map((t) => [t.id, rowOf(t)] as const)]));
    }
  });
  const listed = all.data ?? first.data;
  const data = useMemo(() => listed?.map((row) => newer.get(row.id) ?? row), [listed, newer]);
  return { data, error: all.error, whole: !!all.data, progress };
}
