import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef, useState } from "react";
import type { Trial } from "../api/client";
import { asText, count, duration, isRecord, matches, usd } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Filter, Search } from "../ui/Form";
import { Block, Empty, Loaded } from "../ui/Page";
import { ended } from "../ui/Status";
import { type AgentEvent, useAgentEvents } from "./events";
import { Download } from "./Stored";

export interface Step {
  key: number;
  seconds?: number;
  kind: string;
  title: string;
  summary: string;
  parts: [name: string, text: string][];
  subagent: boolean;
  failed: boolean;
}

/** A tool's arguments, with their strings unescaped. */
export function argumentsOf(text: string): [string, string][] {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return Object.entries(value).map(([name, v]) => [name, asText(v)]);
  } catch {
    // Models also send what is not JSON.
  }
  return [["arguments", text]];
}

function describe({ type, data }: AgentEvent): Pick<Step, "kind" | "title" | "parts"> & Partial<Step> {
  const number = (name: string, format: (n: number) => string) =>
    typeof data[name] === "number" ? [format(data[name])] : [];
  const all: Step["parts"] = [["data", JSON.stringify(data, null, 2)]];
  switch (type) {
    case "message":
      return {
        kind: "message",
        title: "Message",
        parts: [
          ["text", asText(data.text)],
          ["reasoning", asText(data.reasoning)],
        ],
      };
    case "tool_call":
      return { kind: "tool call", title: asText(data.name), parts: argumentsOf(asText(data.arguments)) };
    case "model.call": {
      const figures = [
        ...number("tokensInput", (n) => `${count(n)} in`),
        ...number("tokensOutput", (n) => `${count(n)} out`),
        ...number("costUsd", usd),
        ...number("seconds", duration),
      ];
      return {
        kind: "model call",
        title: "Model call",
        summary: asText(data.error) || figures.join(" · "),
        parts: all,
        failed: !!data.error,
      };
    }
    case "compaction":
      return { kind: "compaction", title: "Compaction", parts: [["summary", asText(data.text)]] };
    case "selfcheck":
      return {
        kind: "self-check",
        title: "Self-check",
        parts: [["report", asText(data.report)]],
        failed: data.passed === false,
      };
    default: {
      const said = Object.entries(data).filter(([, value]) => value !== null && value !== "");
      return {
        kind: "other",
        title: type,
        summary: said.map(([name, value]) => `${name}: ${asText(value)}`).join(", "),
        parts: all,
      };
    }
  }
}

/** Events as steps, each tool's result with its call. */
function stepsOf(events: AgentEvent[]) {
  const start = Date.parse(events[0]?.time ?? "");
  const steps: Step[] = [];
  const calls = new Map<unknown, Step>();
  events.forEach((event, key) => {
    const call = event.type === "tool_result" && calls.get(event.data.id);
    if (call) {
      call.parts.push(["result", asText(event.data.content) || " "]);
      return;
    }
    const about = describe(event);
    const parts = about.parts.filter(([, text]) => text !== "");
    const seconds = (Date.parse(event.time) - start) / 1000 || 0;
    const step = {
      key,
      seconds,
      summary: parts.map(([, text]) => text.slice(0, 200)).join(" · "),
      subagent: event.data.subagent === true,
      failed: false,
      ...about,
      parts,
    };
    steps.push(step);
    if (event.type === "tool_call") calls.set(event.data.id, step);
  });
  return steps;
}

export function Steps({ trial }: { trial: Trial }) {
  const events = useAgentEvents(trial);
  const query = useQueryString();
  const [search, kind] = [query.get("q"), query.get("kind")];
  const all = useMemo(() => events.data && stepsOf(events.data), [events.data]);
  const steps = useMemo(
    () => all?.filter((s) => (!kind || s.kind === kind) && matches(search, s.title, ...s.parts.flat())),
    [all, search, kind],
  );
  return (
    <>
      <div className="bar">
        <Search label="Search steps" value={search} onChange={(q) => query.set({ q })} />
        <Filter
          name="kind"
          value={kind}
          options={all?.map((s) => s.kind) ?? []}
          onChange={(kind) => query.set({ kind })}
        />
        <span className="grow" />
        <Download trial={trial} name="trajectory.json" label="Trajectory" />
      </div>
      <Loaded query={{ data: steps, error: events.error }}>
        {(steps) =>
          steps.length > 0 ? (
            <StepList steps={steps} following={!ended(trial)} />
          ) : (
            <Empty>
              {all?.length ? "No step matches." : ended(trial) ? "This trial has no steps." : "No step yet."}
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

/** While `following`, it keeps to its end, unless the reader has scrolled away from there. */
export function StepList({ steps, following = false }: { steps: Step[]; following?: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [open, setOpen] = useState(new Set<number>());
  const virtual = useVirtualizer({
    count: steps.length,
    getScrollElement: () => box.current,
    getItemKey: (i) => steps[i]?.key ?? i,
    estimateSize: () => 33,
    overscan: 10,
    useFlushSync: false,
  });
  useEffect(() => {
    if (following && atEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [following, steps.length]);
  const toggle = (key: number) => setOpen(new Set(open.has(key) ? [...open].filter((k) => k !== key) : [...open, key]));
  const items = virtual.getVirtualItems();
  return (
    <div
      ref={box}
      className="scroll tall"
      onScroll={({ currentTarget: e }) => (atEnd.current = e.scrollHeight - e.scrollTop - e.clientHeight < 40)}
    >
      <ol className="plain" aria-label="Steps" style={{ height: virtual.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index }) => {
          const step = steps[index];
          return (
            step && (
              <li key={step.key} ref={virtual.measureElement} data-index={index} data-kind={step.kind} className="step">
                <button aria-expanded={open.has(step.key)} onClick={() => toggle(step.key)}>
                  <span className="when muted small number">
                    {step.seconds === undefined ? index + 1 : duration(step.seconds)}
                  </span>
                  <strong className={step.failed ? "clip bad" : "clip"}>{step.title}</strong>
                  {step.subagent && <span className="tag accent">sub-agent</span>}
                  <span className="summary grow clip">{step.summary}</span>
                </button>
                {open.has(step.key) && (
                  <div className="stack tight">
                    {step.parts.map(([name, text], i) => (
                      <div key={i}>
                        <div className="muted small">{name}</div>
                        <Block>{text}</Block>
                      </div>
                    ))}
                  </div>
                )}
              </li>
            )
          );
        })}
      </ol>
    </div>
  );
}
