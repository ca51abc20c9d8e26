import type { Change } from "../api/client";
import type { ChangedFile, Line } from "./diff";

function mark({ account, startLine, endLine, deleted, why }: Change): Line {
  const lines = startLine === endLine ? `line ${startLine}` : `lines ${startLine}–${endLine}`;
  const place = startLine === 0 ? "" : deleted ? `old ${lines}` : lines;
  return { kind: "account", account, text: [place, why].filter(Boolean).join(": ") };
}

/** Cuts lines before each one of a kind. The first part is what comes before any, and may be empty. */
function split(lines: Line[], kind: Line["kind"]) {
  const parts: Line[][] = [[]];
  for (const line of lines) {
    if (line.kind === kind) parts.push([]);
    parts.at(-1)?.push(line);
  }
  return parts;
}

function overlapping(hunk: Line[], changes: Change[]) {
  const span = (side: "before" | "after") => {
    const numbers = hunk.flatMap((line) => line[side] ?? []);
    return { first: numbers[0] ?? Infinity, last: numbers.at(-1) ?? 0 };
  };
  const [before, after] = [span("before"), span("after")];
  return changes.filter((change) => {
    const { first, last } = change.deleted ? before : after;
    return change.startLine <= last && change.endLine >= first;
  });
}

const under = (part: Line[], changes: Change[]) => [...part.slice(0, 1), ...changes.map(mark), ...part.slice(1)];

/**
 * Puts the accounts of each hunk under its header. Those that lie in no hunk, such as a caller that the change broke,
 * go under their file's name.
 */
export function markDiff(diff: { lines: Line[]; files: ChangedFile[] }, changes: Change[]) {
  const byPath = Map.groupBy(changes, (change) => change.path);
  let lines = split(diff.lines, "file").flatMap((file) => {
    const own = (file[0]?.kind === "file" && byPath.get(file[0].text)) || [];
    const [header = [], ...hunks] = split(file, "hunk");
    const inHunks = hunks.map((hunk) => overlapping(hunk, own));
    const placed = new Set(inHunks.flat());
    const outside = own.filter((change) => !placed.has(change));
    return [...under(header, outside), ...hunks.flatMap((hunk, i) => under(hunk, inHunks[i] ?? []))];
  });
  const starts = lines.flatMap((line, at) => (line.kind === "file" ? at : []));
  for (const { path } of diff.files) byPath.delete(path);
  for (const [path, own] of byPath) lines = lines.concat(under([{ kind: "file", text: `${path} (unchanged)` }], own));
  return { lines, files: diff.files.map((file, i) => ({ ...file, at: starts[i] ?? 0 })) };
}
