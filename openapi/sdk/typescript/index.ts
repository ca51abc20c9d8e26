import { EventSourceParserStream } from "eventsource-parser/stream";
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./schema.js";

export type { components, operations, paths } from "./schema.js";
export type Schemas = components["schemas"];

/** Returns a typed client, with a method for each HTTP verb. The token is what `assay token` prints on the server. */
export function connect(baseUrl: string, token?: string): Client<paths> {
  return createClient<paths>({ baseUrl, headers: token ? { Authorization: `Bearer ${token}` } : {} });
}

/** Yields a run's events, from the first or after a given one, until the run has ended or paused, or the server hangs up. */
export async function* follow(client: Client<paths>, id: string, after = 0): AsyncGenerator<Schemas["Event"]> {
  const { data, error } = await client.GET("/api/runs/{id}/events", {
    params: { path: { id }, header: { "Last-Event-ID": after } },
    parseAs: "stream",
  });
  if (!data) throw new Error(error?.detail ?? "the server sent no events");
  const events = data.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  try {
    for (let next = await events.read(); !next.done; next = await events.read()) {
      yield JSON.parse(next.value.data) as Schemas["Event"];
    }
  } finally {
    await events.cancel();
  }
}
