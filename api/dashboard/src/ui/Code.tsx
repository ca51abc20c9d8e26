import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import type { Change } from "../api/client";
import { markDiff } from "../lib/accounts";
import { type Line, parseDiff } from "../lib/diff";
import { count, plural } from "../lib/format";
import { Empty } from "./Page";

/** As in the style of `.line`. */
const LINE_HEIGHT = 20;
/** Up to here all lines are in the page, where the browser's own search finds them. */
const DRAWN_WHOLE = 600;
/** Browsers limit an element's height. */
const MAX_LINES = 500_000;
const MAX_COLUMNS = 2000;

/** Makes characters visible that would hide or reorder code. */
function shown(text: string) {
  const cut = text.length > MAX_COLUMNS ? ` … ${count(text.length - MAX_COLUMNS)} more characters` : "";
  return (
    text
      .slice(0, MAX_COLUMNS)
      .replace(/(?!\t)[\p{Cc}\p{Bidi_Control}]/gu, (c) =>
        c < " " ? String.fromCharCode(0x2400 + c.charCodeAt(0)) : `<U+${c.charCodeAt(0).toString(16).toUpperCase()}>`,
      ) + cut
  );
}

function Lines<T>(props: {
  label: string;
  lines: T[];
  length: (line: T) => number;
  at?: number;
  draw: (line: T, index: number) => ReactNode;
}) {
  const { lines, length, at } = props;
  const total = Math.min(lines.length, MAX_LINES);
  const box = useRef<HTMLDivElement>(null);
  const columns = useMemo(() => lines.reduce((most, line) => Math.max(most, length(line)), 0), [lines, length]);
  const virtual = useVirtualizer({
    count: total,
    getScrollElement: () => box.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: total <= DRAWN_WHOLE ? total : 30,
    useFlushSync: false,
  });
  useEffect(() => {
    if (at !== undefined) box.current?.scrollTo({ top: at * LINE_HEIGHT });
  }, [at]);
  const items = virtual.getVirtualItems();
  return (
    <>
      {lines.length > total && <p className="notice">Only the first {count(total)} lines are shown.</p>}
      <div ref={box} className="scroll tall lines" role="group" aria-label={props.label} tabIndex={0}>
        <div
          style={{
            height: total * LINE_HEIGHT,
            width: `${Math.min(columns, MAX_COLUMNS + 30) + 19}ch`,
            paddingTop: items[0]?.start,
          }}
        >
          {items.map(({ index }) => props.draw(lines[index] as T, index))}
        </div>
      </div>
    </>
  );
}

const textLength = (line: string) => line.length;
const diffLength = (line: Line) => line.text.length + (line.account ? line.account.length + 3 : 0);

/** Numbered lines. `mark` is a range of line numbers to show first. */
export function Text({ label, text, mark }: { label: string; text: string; mark?: [number, number] }) {
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  if (text === "") return <Empty>This file is empty.</Empty>;
  return (
    <Lines
      label={label}
      lines={lines}
      length={textLength}
      at={mark && Math.max(0, mark[0] - 4)}
      draw={(line, i) => (
        <div key={i} className={mark && i + 1 >= mark[0] && i < mark[1] ? "line marked" : "line"}>
          <i>{i + 1}</i>
          {shown(line)}
        </div>
      )}
    />
  );
}

function drawDiffLine({ kind, text, before, after, account }: Line, index: number) {
  return (
    <div key={index} className={`line ${kind}`}>
      {kind !== "file" && (
        <>
          <i>{before}</i>
          <i>{after}</i>
          <b>{kind === "added" ? "+" : kind === "removed" ? "−" : ""}</b>
        </>
      )}
      {account && <strong className={account}>{account}</strong>}
      {shown(text)}
    </div>
  );
}

export function Diff(props: {
  label: string;
  patch: string;
  changes?: Change[] | null;
  file: string;
  onFile: (path: string) => void;
  children?: ReactNode;
}) {
  const { lines, files } = useMemo(() => {
    const diff = parseDiff(props.patch);
    return props.changes ? markDiff(diff, props.changes) : diff;
  }, [props.patch, props.changes]);
  const sum = (kind: "added" | "removed") => count(files.reduce((n, file) => n + file[kind], 0));
  return (
    <>
      <div className="bar">
        <span className="nowrap">
          {plural(files.length, "file")} <span className="good">+{sum("added")}</span>{" "}
          <span className="bad">−{sum("removed")}</span>
        </span>
        {files.length > 1 && (
          <select
            aria-label={`Go to a file in ${props.label}`}
            value={props.file}
            onChange={(e) => props.onFile(e.target.value)}
          >
            <option value="">Go to file…</option>
            {files.map((file) => (
              <option key={file.at} value={file.path}>
                {file.path} +{file.added} −{file.removed}
              </option>
            ))}
          </select>
        )}
        <span className="grow" />
        {props.children}
      </div>
      {lines.length === 0 ? (
        <Empty>No change.</Empty>
      ) : (
        <Lines
          label={props.label}
          lines={lines}
          length={diffLength}
          at={files.find((file) => file.path === props.file)?.at}
          draw={drawDiffLine}
        />
      )}
    </>
  );
}
