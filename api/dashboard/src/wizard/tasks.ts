import type { Task } from "../api/client";
import { matches } from "../lib/format";

/** A facet's value is in the URL as f.NAME=VALUE. */
export const FACET = "f.";

export const facetsOf = (task: Task): Record<string, string | undefined> => ({
  repository: task.repository,
  ...task.facets,
});

export function filterTasks(tasks: Task[], params: URLSearchParams) {
  const wanted = [...params].filter(([name]) => name.startsWith(FACET));
  return tasks.filter(
    (task) =>
      wanted.every(([name, value]) => facetsOf(task)[name.slice(FACET.length)] === value) &&
      matches(params.get("q") ?? "", task.taskKey, task.instruction),
  );
}

/** The keys of the tasks that are ticked or, if none is, of all that the filters leave. */
export function chosenKeys(tasks: Task[], params: URLSearchParams) {
  const ticked = params.getAll("task");
  return ticked.length > 0
    ? ticked
    : filterTasks(tasks, params).flatMap((task) => (task.unavailable ? [] : task.taskKey));
}

/**
 * The keys that a glob could select. The server passes over an unavailable task, but not over a repository that it
 * lacks.
 */
export function selectableKeys(tasks: Task[]) {
  const present = new Set(tasks.flatMap((task) => (task.unavailable ? [] : task.repository)));
  return tasks.flatMap((task) => (task.unavailable && present.has(task.repository) ? [] : task.taskKey));
}

const literal = (text: string) => text.replace(/[\\*?[]/g, "\\$&");

/** Few globs that match the chosen keys and no other: a whole folder, or a whole last part, where that is exact. */
export function globsFor(chosen: string[], all: string[]) {
  const wanted = new Set(chosen);
  const others = all.filter((key) => !wanted.has(key));
  if (others.length === 0 && wanted.size === all.length) return [];
  const patterns = (key: string) => {
    const cuts = [...key.matchAll(/\//g)].map((slash) => slash.index);
    return [
      ...cuts.map((at) => `${literal(key.slice(0, at + 1))}*`),
      ...cuts.map((at) => `*${literal(key.slice(at))}`),
    ];
  };
  const inexact = new Set(others.flatMap(patterns));
  const sizes = new Map<string, number>();
  for (const pattern of all.flatMap(patterns)) sizes.set(pattern, (sizes.get(pattern) ?? 0) + 1);
  const best = (key: string) =>
    patterns(key)
      .filter((p) => !inexact.has(p) && (sizes.get(p) ?? 0) > 1)
      .sort((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0))[0];
  const known = new Set(all);
  return [...new Set(chosen.map((key) => (known.has(key) ? best(key) : undefined) ?? literal(key)))];
}
