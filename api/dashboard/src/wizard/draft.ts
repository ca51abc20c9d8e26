import { useMemo } from "react";
import type { RunRequest } from "../api/client";
import { usePlugins, useSettings, useTasks } from "../api/queries";
import { checksItself, retrieves } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { chosenKeys, globsFor, selectableKeys } from "./tasks";

/** Leaves out what is unset, and is undefined if that is everything. */
function given<T extends object>(fields: T) {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined);
  return set.length > 0 ? (Object.fromEntries(set) as T) : undefined;
}

/** The run that is being set up. All of it is in the URL, under the names of the request's fields. */
export function useDraft(step: string) {
  const query = useQueryString();
  const plugins = usePlugins();
  const defaults = useSettings().data?.effective;
  const benchmark = plugins.data?.find((p) => p.kind === "benchmarks" && p.id === query.get("benchmark"));
  // Passing over a benchmark in the list must not download it.
  const tasks = useTasks(step === "benchmark" && benchmark?.needsData !== false ? "" : query.get("benchmark"));
  const agent = plugins.data?.find((p) => p.kind === "agents" && p.id === query.get("agent"));
  const { keys, globs } = useMemo(() => {
    const all = tasks.data ?? [];
    const keys = chosenKeys(all, query.params);
    return { keys, globs: globsFor(keys, selectableKeys(all)) };
  }, [tasks.data, query.params]);

  const text = (name: string) => query.get(name).trim() || undefined;
  const number = (name: string) => (text(name) === undefined ? undefined : Number(text(name)));
  const provider = agent?.model === "none" ? undefined : text("provider");
  const setup = text("setup") ?? "s1";
  const minutes = number("timeoutMinutes");
  const request: RunRequest = {
    benchmark: query.get("benchmark"),
    tasks: globs.length > 0 ? globs : undefined,
    agent: query.get("agent"),
    provider,
    model: provider && text("model"),
    setup,
    repeats: number("repeats"),
    timeoutSeconds: minutes && Math.round(minutes * 60),
    stages: text("stages")?.match(/[^\s,]+/g) ?? undefined,
    command: agent?.takesCommand ? query.get("command") : undefined,
  };
  if (provider) {
    request.skipPreflight = text("skipPreflight") ? true : undefined;
    request.budget = given({
      trialTokens: number("budget.trialTokens"),
      trialUsd: number("budget.trialUsd"),
      runTokens: number("budget.runTokens"),
      runUsd: number("budget.runUsd"),
    });
    request.sampling = given({
      temperature: number("sampling.temperature"),
      topP: number("sampling.topP"),
      maxOutputTokens: number("sampling.maxOutputTokens"),
      contextTokens: number("sampling.contextTokens"),
      reasoningEffort: text("sampling.reasoningEffort"),
      host: text("sampling.host"),
      quantization: text("sampling.quantization"),
    });
  }
  if (checksItself(setup)) {
    request.selfCheck = given({
      attempts: number("selfCheck.attempts"),
      grader: text("selfCheck.grader") ? true : undefined,
    });
  }

  if (retrieves(setup)) {
    request.retrieval = given({
      profile: text("retrieval.profile"),
      navigation: text("retrieval.navigation") ? true : undefined,
    });
  }

  /** What each step still needs. The server judges the whole, at the review. */
  const lacks: Record<string, string | false | undefined> = {
    benchmark: !request.benchmark && "Choose a benchmark.",
    tasks: !tasks.data ? "The tasks are not listed yet." : keys.length === 0 && "No task is chosen.",
    agent:
      (!agent && "Choose an agent.") ||
      (agent?.takesCommand && !request.command?.trim() && "Enter a command.") ||
      (agent?.model === "required" && !provider && "Choose a provider.") ||
      (provider && !request.model && "Enter a model."),
    setup: agent && !agent.setups?.includes(setup) && `Choose a setup that ${agent.id} can run.`,
  };
  return { query, plugins, defaults, tasks, keys, agent, request, lacks };
}

export type Draft = ReturnType<typeof useDraft>;
