import { createParser } from "eventsource-parser";
import { send, transient } from "./client";

export interface Message<T> {
  id?: string;
  data: T;
}

/**
 * Reads one answer of server-sent events, in batches. It reads on only when the caller does, so nothing piles up here.
 */
export async function* readEvents<T>(request: Request): AsyncGenerator<Message<T>[]> {
  const reader = (await send(request)).body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  const batch: Message<T>[] = [];
  const parser = createParser({ onEvent: ({ id, data }) => batch.push({ id, data: JSON.parse(data) as T }) });
  try {
    yield [];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      parser.feed(part.value);
      if (batch.length > 0) yield batch.splice(0);
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

interface Follower<T> {
  signal: AbortSignal;
  after?: string;
  /** Returns true when there is no more to come. */
  onEvents: (events: Message<T>[]) => boolean | Promise<boolean>;
  onConnection?: (lost: boolean) => void;
}

/**
 * Follows a stream across dropped connections, resuming after the last whole event. A hidden tab hangs up, because a
 * browser gives all its tabs six connections to a server between them.
 */
export async function follow<T>(url: string, { signal, after, onEvents, onConnection }: Follower<T>) {
  for (let wait = 250; !signal.aborted;) {
    const connection = new AbortController();
    const either = AbortSignal.any([signal, connection.signal]);
    const changed = new Promise<void>((resolve) => {
      either.addEventListener("abort", () => resolve());
      document.addEventListener("visibilitychange", () => connection.abort(), { signal: either });
    });
    if (document.hidden) {
      await changed;
      continue;
    }
    try {
      for await (const events of readEvents<T>(
        new Request(url, { signal: either, headers: after ? { "Last-Event-ID": after } : {} }),
      )) {
        if (either.aborted) break;
        onConnection?.(false);
        if (events.length > 0) wait = 250;
        after = events.findLast((e) => e.id)?.id ?? after;
        if (await onEvents(events)) return;
      }
    } catch (error) {
      if (!transient(error)) throw error;
      if (!either.aborted) onConnection?.(true);
    } finally {
      connection.abort();
    }
    await sleep(wait);
    wait = Math.min(wait * 2, 4000);
  }
}
