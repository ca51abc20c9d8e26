import { useMemo } from "react";
import type { Trial } from "../api/client";
import { asText, isRecord } from "../lib/format";
import { useEntries } from "./live";

/** A line of events.jsonl. */
export interface AgentEvent {
  time: string;
  type: string;
  data: Record<string, unknown>;
}

export function useAgentEvents(trial: Trial) {
  const { data: entries, error } = useEntries(trial, "events.jsonl");
  const data = useMemo(
    () =>
      entries?.map((e): AgentEvent => ({
        time: asText(e.time),
        type: asText(e.type),
        data: isRecord(e.data) ? e.data : {},
      })),
    [entries],
  );
  return { data, error };
}
