import type { RunRequest } from "../api/client";

/** One word for a POSIX shell. */
const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export function curlLine(request: RunRequest, origin: string) {
  // With ASSAY_URL, the token of the reader's home is not printed for another home's server.
  const header = `ASSAY_URL=${quote(origin)} assay token --header`;
  const url = quote(`${origin}/api/runs`);
  return `${header} | curl ${url} -H @- -H 'Content-Type: application/json' -d ${quote(JSON.stringify(request))}`;
}

export function assayLine(r: RunRequest) {
  const flags: [string, string | number | boolean | null | undefined][] = [
    ["benchmark", r.benchmark],
    ...(r.tasks ?? []).map((task): [string, string] => ["task", task]),
    ["agent", r.agent],
    ["provider", r.provider],
    ["model", r.model],
    ["setup", r.setup],
    ["repeats", r.repeats],
    ["timeout", r.timeoutSeconds === undefined ? undefined : `${r.timeoutSeconds}s`],
    ["stages", r.stages?.join(",")],
    ["temperature", r.sampling?.temperature],
    ["top-p", r.sampling?.topP],
    ["max-output-tokens", r.sampling?.maxOutputTokens],
    ["context-tokens", r.sampling?.contextTokens],
    ["reasoning-effort", r.sampling?.reasoningEffort],
    ["host", r.sampling?.host],
    ["quantization", r.sampling?.quantization],
    ["trial-tokens", r.budget?.trialTokens],
    ["trial-usd", r.budget?.trialUsd],
    ["run-tokens", r.budget?.runTokens],
    ["run-usd", r.budget?.runUsd],
    ["self-checks", r.selfCheck?.attempts],
    ["self-check-grader", r.selfCheck?.grader],
    ["profile", r.retrieval?.profile],
    ["navigation", r.retrieval?.navigation],
    ["skip-preflight", r.skipPreflight],
    ["command", r.command],
  ];
  const written = flags.map(([name, value]) =>
    value === true ? ` --${name}` : value || value === 0 ? ` --${name} ${quote(String(value))}` : "",
  );
  return `assay run${written.join("")}`;
}
