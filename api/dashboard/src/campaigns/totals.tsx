import type { Run, Schemas } from "../api/client";
import { short, usd } from "../lib/format";

export type Campaign = Schemas["Campaign"];

export function countsOf({ runs }: Campaign) {
  const names = Object.keys(runs[0]?.counts ?? {}) as (keyof Run["counts"])[];
  return (
    runs[0] && (Object.fromEntries(names.map((name) => [name, runs.reduce((sum, run) => sum + run.counts[name], 0)])) as Run["counts"])
  );
}

export function Spent({ campaign: c }: { campaign: Campaign }) {
  const part = (spent: number, budget: number | null, format: (n: number) => string, unit = "") =>
    budget !== null ? `${format(spent)} of ${format(budget)}${unit}` : spent > 0 && format(spent) + unit;
  return (
    [part(c.spentTokens, c.budgetTokens, short, " tokens"), part(c.spentUsd, c.budgetUsd, usd)].filter(Boolean).join(" · ") || (
      <span className="muted">no use reported</span>
    )
  );
}
