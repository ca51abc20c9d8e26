export interface Line {
  kind: "file" | "hunk" | "added" | "removed" | "same" | "note" | "account";
  text: string;
  account?: string;
  before?: number;
  after?: number;
}

export interface ChangedFile {
  path: string;
  /** The index of its first line. */
  at: number;
  added: number;
  removed: number;
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Undoes git's quoting of a path, and drops its a/ or b/. */
function pathOf(name: string) {
  if (name.startsWith('"')) {
    name = name
      .slice(1, name.lastIndexOf('"'))
      .replace(/(?:\\[0-7]{3})+|\\(.)/g, (octal, one?: string) =>
        one
          ? (ESCAPES[one] ?? one)
          : new TextDecoder().decode(Uint8Array.from(octal.slice(1).split("\\"), (digits) => parseInt(digits, 8))),
      );
  } else {
    name = name.split("\t")[0] ?? "";
  }
  return name.replace(/^[ab]\//, "");
}

/** The second name of "a/x b/x". Names may hold spaces, but the two are alike unless a "+++" or "rename to" follows. */
const secondName = (names: string) => pathOf(names.slice(Math.ceil(names.length / 2)));

/**
 * Turns a unified diff into lines to show. It never fails: a patch may be cut short, or be a prediction that does not
 * apply, and what is not understood becomes a note.
 */
export function parseDiff(patch: string) {
  const lines: Line[] = [];
  const files: ChangedFile[] = [];
  let [before, after, leftBefore, leftAfter] = [0, 0, 0, 0];
  let [inHeader, binary] = [false, false];
  const open = (path: string) => {
    files.push({ path, at: lines.length, added: 0, removed: 0 });
    lines.push({ kind: "file", text: path });
    [inHeader, binary, leftBefore, leftAfter] = [true, false, 0, 0];
  };
  for (const raw of patch === "" ? [] : patch.replace(/\n$/, "").split("\n")) {
    const file = files.at(-1);
    const [sign, text] = [raw.charAt(0), raw.slice(1)];
    const hunk = sign === "@" && /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(raw);
    if (sign === "+" && leftAfter > 0) {
      lines.push({ kind: "added", text, after: after++ });
      leftAfter--;
      if (file) file.added++;
    } else if (sign === "-" && leftBefore > 0) {
      lines.push({ kind: "removed", text, before: before++ });
      leftBefore--;
      if (file) file.removed++;
    } else if ((sign === " " || sign === "") && leftBefore > 0 && leftAfter > 0) {
      lines.push({ kind: "same", text, before: before++, after: after++ });
      leftBefore--;
      leftAfter--;
    } else if (raw.startsWith("diff --git ")) {
      open(secondName(raw.slice(11)));
    } else if (hunk) {
      [before, leftBefore, after, leftAfter] = [
        Number(hunk[1]),
        Number(hunk[2] ?? 1),
        Number(hunk[3]),
        Number(hunk[4] ?? 1),
      ];
      inHeader = false;
      lines.push({ kind: "hunk", text: raw });
    } else if (raw.startsWith("--- ")) {
      if (!inHeader) open(pathOf(raw.slice(4)));
    } else if (file && inHeader && /^(\+\+\+|rename to) /.test(raw)) {
      const path = pathOf(raw.replace(/^(\+\+\+|rename to) /, ""));
      if (path !== "/dev/null") lines[file.at] = { kind: "file", text: (file.path = path) };
    } else if (raw === "GIT binary patch") {
      binary = true;
      lines.push({ kind: "note", text: "binary file" });
    } else if (!binary && !(inHeader && raw.startsWith("index "))) {
      lines.push({ kind: "note", text: raw });
    }
  }
  return { lines, files };
}
