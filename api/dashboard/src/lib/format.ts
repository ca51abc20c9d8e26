export const NOT_REPORTED = "not reported";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

export const count = (n: number) => whole.format(n);
export const short = (n: number) => compact.format(n);
export const plural = (n: number, noun: string, many = `${noun}s`) => `${count(n)} ${n === 1 ? noun : many}`;
export const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
export const usd = (n: number) => (n > 0 && n < 0.0001 ? "<$0.0001" : `$${n.toFixed(n > 0 && n < 1 ? 4 : 2)}`);
export const moment = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** The end of an id: its start is a time, which neighbours share. */
export const shortId = (id: string) => id.slice(-8);

export function duration(seconds: number) {
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const s = Math.round(seconds);
  if (s < 60) return `${s}s`;
  return s < 3600 ? `${Math.floor(s / 60)}m ${s % 60}s` : `${Math.floor(s / 3600)}h ${Math.floor((s % 3600) / 60)}m`;
}

export function bytes(n: number) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(n, 1)) / 3));
  return `${(n / 1000 ** power).toFixed(power && 1)} ${["B", "kB", "MB", "GB", "TB"][power] ?? ""}`;
}

export function ago(time: string, now: number) {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  return minutes < 1440
    ? relative.format(-Math.floor(minutes / 60), "hour")
    : relative.format(-Math.floor(minutes / 1440), "day");
}

/** testsRegressed and tests_regressed both become "tests regressed". */
export const words = (name: string) =>
  name.replaceAll("_", " ").replace(/(?<=[a-z])[A-Z]/g, (c) => ` ${c.toLowerCase()}`);
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Whether the texts, together, hold every word of a search. */
export function matches(search: string, ...texts: (string | null | undefined)[]) {
  if (!search) return true;
  const all = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

export const retrieves = (setup = "") => setup.startsWith("s2");
export const checksItself = (setup = "") => setup === "s1_eval";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Any value as text. Plugins and archives choose the shapes of outputs and events. */
export const asText = (value: unknown) =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
