// What a trial's worker answers while the agent is at work, and the object store afterwards.
import { useQuery } from "@tanstack/react-query";
import { artifactUrl, findArtifact, MAX_TEXT_BYTES, readRange } from "../api/artifacts";
import { api, body, byId, type Trial } from "../api/client";
import { cache } from "../api/queries";
import { isRecord } from "../lib/format";

/** Changes whenever what the server has of a trial's workspace is replaced. */
export const stateKey = (trial: Trial) => [
  trial.id,
  trial.startedAt,
  findArtifact(trial, "diff.patch")?.sha256,
  trial.status,
];

export const readDiff = (trial: Trial, signal: AbortSignal) =>
  body(api.GET("/api/trials/{id}/diff", { ...byId(trial.id), signal }));

/** Whether the agent has a workspace now. A trial is also `running` while its baseline is. */
function useAtWork(trial: Trial) {
  const running = trial.status === "running";
  const probe = useQuery({
    queryKey: ["at work", ...stateKey(trial)],
    enabled: running,
    staleTime: ({ state }) => (state.data ? Infinity : 0),
    refetchInterval: ({ state }) => !state.data && 1000,
    queryFn: async ({ signal }) => (await readDiff(trial, signal)).live,
  });
  return running && !!probe.data;
}

/** A file that is whole before the agent starts, such as its prompt. Null if there is none yet. */
export function useEarlyFile(trial: Trial, name: string) {
  const there = useAtWork(trial) || !!findArtifact(trial, name);
  const query = useQuery({
    queryKey: ["artifact", trial.id, name, trial.startedAt],
    enabled: there,
    staleTime: Infinity,
    queryFn: async ({ signal }) =>
      new TextDecoder().decode(await readRange(artifactUrl(trial.id, name), 0, MAX_TEXT_BYTES, signal)),
  });
  return { error: query.error, data: there ? query.data : null };
}

/** A line of a JSON Lines file: an object. A line that is anything else is shown as it is. */
export type Entry = Record<string, unknown>;

export function parseEntries(text: string) {
  return text.split("\n").flatMap((line): Entry[] => {
    try {
      const value: unknown = JSON.parse(line);
      if (isRecord(value)) return [value];
    } catch {
      if (line.trim() === "") return [];
    }
    return [{ type: "unreadable", data: { line } }];
  });
}

interface Read {
  entries: Entry[];
  offset: number;
  whole: boolean;
}

/** A JSON Lines file that grows while the agent works. Each read takes only what is new. */
export function useEntries(trial: Trial, name: string) {
  const stored = findArtifact(trial, name);
  const there = useAtWork(trial) || !!stored;
  const queryKey = ["entries", trial.id, name, trial.startedAt];
  const query = useQuery<Read>({
    queryKey,
    enabled: there,
    structuralSharing: false,
    staleTime: ({ state }) => (state.data?.whole ? Infinity : 0),
    refetchInterval: ({ state }) => !state.data?.whole && !(stored && state.error) && 700,
    async queryFn({ signal }): Promise<Read> {
      let { entries, offset } = cache.getQueryData<Read>(queryKey) ?? { entries: NONE, offset: 0 };
      for (;;) {
        // From the byte before, since a range past the end is an error.
        const known = Math.min(offset, 1);
        const bytes = (
          await readRange(artifactUrl(trial.id, name), offset - known, offset + MAX_TEXT_BYTES, signal)
        ).subarray(known);
        const more = bytes.length === MAX_TEXT_BYTES;
        const end = stored && !more ? bytes.length : bytes.lastIndexOf(10) + 1 || (more ? bytes.length : 0);
        if (end > 0) entries = entries.concat(parseEntries(new TextDecoder().decode(bytes.subarray(0, end))));
        offset += end;
        if (!more) return { entries, offset, whole: !!stored };
      }
    },
  });
  return { error: query.error, data: query.data?.entries ?? (there ? undefined : NONE) };
}

const NONE: Entry[] = [];
