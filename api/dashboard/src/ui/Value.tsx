import type { ReactNode } from "react";
import { asText, capital, count, isRecord, NOT_REPORTED, words } from "../lib/format";
import { Facts } from "./Page";

const MAX_ITEMS = 200;
const MAX_DEPTH = 4;

/**
 * Any JSON value, as text. `keys` says whether an object's keys are field names, which read better as words, or data.
 */
export function Value({
  of,
  keys = "fields",
  depth = 0,
}: {
  of: unknown;
  keys?: "fields" | "data";
  depth?: number;
}): ReactNode {
  if (of == null) return <span className="muted">{NOT_REPORTED}</span>;
  if (typeof of === "boolean") return of ? "yes" : "no";
  if (typeof of !== "object" || depth > MAX_DEPTH) return asText(of);
  if (Object.keys(of).length === 0) return <span className="muted">none</span>;
  if (isRecord(of)) {
    const name = (key: string) => (keys === "fields" ? capital(words(key)) : key);
    const entries = Object.entries(of).slice(0, MAX_ITEMS);
    return (
      <Facts of={entries.map(([key, value]) => [name(key), <Value of={value} keys="data" depth={depth + 1} />])} />
    );
  }
  const items = of as unknown[];
  return (
    <ul className="plain">
      {items.slice(0, MAX_ITEMS).map((item, i) => (
        <li key={i} className="mono">
          {isRecord(item)
            ? Object.entries(item)
                .map(([key, value]) => `${key}: ${asText(value)}`)
                .join(", ")
            : asText(item)}
        </li>
      ))}
      {items.length > MAX_ITEMS && <li className="muted">and {count(items.length - MAX_ITEMS)} more</li>}
    </ul>
  );
}
