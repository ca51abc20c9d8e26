import { expect, test } from "@playwright/test";
import { markDiff } from "../src/lib/accounts";
import { parseDiff } from "../src/lib/diff";
import { bytesBy, parseTiming } from "../src/lib/timing";
import { globsFor } from "../src/wizard/tasks";

/** The same numbers below `n` in every run. */
function seeded(state: number) {
  return (n: number) => (state = (state * 48271) % 0x7fffffff) % n;
}

function* mutations(seed: string) {
  const random = seeded(7);
  for (let i = 0; i < 2000; i++) {
    const at = () => random(seed.length);
    yield seed.slice(0, at()) + seed.slice(at(), at()) + seed.slice(at());
  }
}

const PATCH = `diff --git "a/\\303\\251 \\"x\\".sql" "b/\\303\\251 \\"x\\".sql"
index 1..2 100644
--- "a/\\303\\251 \\"x\\".sql"
+++ "b/\\303\\251 \\"x\\".sql"
@@ -7,2 +7,2 @@ select
--- a comment
+++ not a header
 same
\\ No newline at end of file
diff --git a/my logo.png b/my logo.png
new file mode 100644
GIT binary patch
literal 3
KcmZQzWC8#H2LJ>B

diff --git a/gone.py b/gone.py
deleted file mode 100644
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-x
--- plain.py\t2020-01-01
+++ plain.py\t2020-01-02
@@ -0,0 +1 @@
+y
`;

test("a diff's lines are told from its headers", () => {
  const { files, lines } = parseDiff(PATCH);
  expect(files.map((f) => `${f.path} +${f.added} -${f.removed}`)).toEqual([
    'é "x".sql +1 -1',
    "my logo.png +0 -0",
    "gone.py +0 -1",
    "plain.py +1 -0",
  ]);
  expect(lines.slice(2, 5)).toEqual([
    { kind: "removed", text: "-- a comment", before: 7 },
    { kind: "added", text: "++ not a header", after: 7 },
    { kind: "same", text: "same", before: 8, after: 8 },
  ]);
  expect(lines.filter((line) => line.text.includes("KcmZ"))).toEqual([]);
});

test("a damaged diff or timing file is read as far as it goes", () => {
  const lost = [...mutations(PATCH)].filter((patch) => {
    const { files, lines } = parseDiff(patch);
    return files.some((file) => lines[file.at]?.text !== file.path);
  });
  expect(lost).toEqual([]);

  const seed = "assay-timing 1 120x40\n5 0\n100 10\n2500 4000\n2600 4100\n";
  expect([0, 5, 99, 100, 2600].map((ms) => bytesBy(parseTiming(seed), ms, 5000))).toEqual([0, 10, 10, 4000, 5000]);
  const backwards = [...mutations(seed)].filter((text) => {
    const drawn = [0, 50, 3000, 1e9].map((ms) => bytesBy(parseTiming(text), ms, 5000));
    return drawn.some((n, i) => !(n >= (drawn[i - 1] ?? 0) && n <= 5000));
  });
  expect(backwards).toEqual([]);
});

test("the globs for a choice of tasks match those tasks and no other", () => {
  const all = ["a", "ab", "a*", "b[1]"].flatMap((repository) =>
    ["x/lazy", "x/base", "y/lazy"].map((rest) => `${repository}/${rest}`),
  );
  const matcher = (glob: string) =>
    new RegExp(`^${glob.replace(/\\.|[*\]]/g, (part) => ({ "*": ".*", "]": "\\]" })[part] ?? part)}$`);
  const random = seeded(11);
  for (let i = 0; i < 300; i++) {
    const chosen = all.filter((_, at) => at === i % all.length || (at !== (i + 1) % all.length && random(4) > 0));
    const globs = globsFor(chosen, all).map(matcher);
    expect(all.filter((key) => globs.some((glob) => glob.test(key)))).toEqual(chosen);
  }
  expect(
    globsFor(
      all.filter((key) => key.endsWith("base")),
      all,
    ),
  ).toEqual(["*/x/base"]);
  expect(globsFor(all, all)).toEqual([]);
});

test("every range is marked, under its hunk or else under its file", () => {
  const range = (path: string, line: number, deleted = false) =>
    ({ path, startLine: line, endLine: line, deleted, account: "inert" }) as const;
  const { lines, files } = markDiff(parseDiff(PATCH), [
    range("my logo.png", 0),
    range("gone.py", 1, true),
    range("plain.py", 9),
    range("other.py", 2),
  ]);
  expect(lines.flatMap((line, i) => (line.account ? `${lines[i - 1]?.text ?? ""} > ${line.text}` : []))).toEqual([
    "my logo.png > ",
    "@@ -1 +0,0 @@ > old line 1",
    "plain.py > line 9",
    "other.py (unchanged) > line 2",
  ]);
  expect(files.map((file) => lines[file.at]?.text)).toEqual(files.map((file) => file.path));
});
