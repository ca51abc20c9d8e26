import { skipToken, useQuery } from "@tanstack/react-query";
import { address, send, type Trial } from "./client";

/** The most of one file that a page holds. The rest is a download away. */
export const MAX_TEXT_BYTES = 8 << 20;

export const artifactUrl = (id: string, name: string) => address("/api/trials/{id}/artifacts/{name}", { id, name });

export const findArtifact = (trial: Trial, name: string) => trial.artifacts.find((a) => a.name === name);

/** Bytes from `start` up to, and not including, `end`. */
export async function readRange(url: string, start: number, end: number, signal: AbortSignal) {
  if (end <= start) return new Uint8Array();
  const response = await send(new Request(url, { signal, headers: { Range: `bytes=${start}-${end - 1}` } }));
  const bytes = new Uint8Array(await response.arrayBuffer());
  // A proxy may drop the header.
  return response.status === 206 ? bytes : bytes.subarray(start, end);
}

/** A stored file as text: its first bytes or, for a log, its last. `cut` counts the others. */
export function useArtifact(trial: Trial, name: string, { keep = "start", limit = MAX_TEXT_BYTES } = {}) {
  const artifact = findArtifact(trial, name);
  return useQuery({
    queryKey: ["artifact", trial.id, name, artifact?.sha256, keep, limit],
    staleTime: Infinity,
    gcTime: 30_000,
    queryFn: artifact
      ? async ({ signal }) => {
          const cut = Math.max(0, artifact.size - limit);
          const start = keep === "end" ? cut : 0;
          const bytes = await readRange(artifactUrl(trial.id, name), start, start + artifact.size - cut, signal);
          return { text: new TextDecoder().decode(bytes), cut };
        }
      : skipToken,
  });
}
