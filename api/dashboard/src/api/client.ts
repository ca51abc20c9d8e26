import createClient from "openapi-fetch";
import { browserKey } from "./browser";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];
export type Run = Schemas["Run"];
export type Trial = Schemas["Trial"];
export type Stage = Schemas["Stage"];
export type Change = Schemas["Change"];
export type Plugin = Schemas["Plugin"];
export type Task = Schemas["Task"];
export type RunRequest = Schemas["RunRequest"];

/** An answer that the server gave, and that is not a success. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    private readonly body: Schemas["ErrorModel"],
  ) {
    super(body.detail ?? `The server answered ${status}.`);
  }

  /** The causes, by the field of the request that each is about, such as `budget.runUsd`. */
  get fields(): Record<string, string> {
    const about = (this.body.errors ?? []).map((e) => [
      (e.location ?? "").replace(/^(body|query)\.?|\[\d+\]/g, ""),
      e.message ?? "",
    ]);
    return Object.fromEntries(about) as Record<string, string>;
  }
}

export const unauthorized = new EventTarget();

/** fetch, but whatever is not a success is thrown. */
export async function send(request: Request): Promise<Response> {
  request.headers.set("Assay-Browser", browserKey());
  const response = await fetch(request).catch((cause: unknown) => {
    throw request.signal.aborted ? cause : new Error("The server does not answer.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) unauthorized.dispatchEvent(new Event("change"));
  throw new Problem(response.status, (await response.json().catch(() => ({}))) as Schemas["ErrorModel"]);
}

export const api = createClient<paths>({ fetch: send });

/** The body of an answer. `send` has already thrown for a failure. */
export const body = async <T>(call: Promise<{ data?: T }>) => (await call).data as T;

export const byId = (id: string) => ({ params: { path: { id } } });

/** The address of a route, for streams and downloads, which the generated client would read whole. */
export function address(route: keyof paths, parts: Record<string, string> = {}, query: Record<string, string> = {}) {
  // A download cannot have the key in a header.
  const search = new URLSearchParams(
    Object.entries({ ...query, browser: browserKey() }).filter(([, value]) => value !== ""),
  ).toString();
  return route.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(parts[name] ?? "")) + `?${search}`;
}

export const refusedFields = (error: unknown) => (error instanceof Problem ? error.fields : {});

/** Whether asking again could help. */
export const transient = (error: unknown) => !(error instanceof Problem) || error.status >= 500;
