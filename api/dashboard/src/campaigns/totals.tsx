import type { Run, Schemas } from "../api/client";
import { short, usd } from "../lib/format";
import { atLeast } from "../runs/describe";

export type Campaign = Schemas["Campaign"];

export function countsOf({ runs }: Campaign) {
  const names = Object.keys(runs[0]?.counts ?? {}) as (keyof Run["counts"])[];
  return (
    runs[0] &&
    (Object.fromEntries(
      names.map((name) => [name, runs.reduce((sum, run) => sum + run.counts[name], 0)]),
    ) as Run["counts"])
  );
}

export function Spent({ campaign: c }: { campaign: Campaign }) {
  const part = (
    kind: "tokens" | "cost",
    spent: number,
    budget: number | null,
    format: (n: number) => string,
    unit = "",
  ) => {
    const sum = atLeast(c.runs.some((run) => run.unknownUsage[kind] > 0)) + format(spent);
    return budget !== null ? `${sum} of ${format(budget)}${unit}` : spent > 0 && sum + unit;
  };
  return (
    [part("tokens", c.spentTokens, c.budgetTokens, short, " tokens"), part("cost", c.spentUsd, c.budgetUsd, usd)]
      .filter(Boolean)
      .join(" · ") || <span className="muted">no use reported</span>
  );
}
