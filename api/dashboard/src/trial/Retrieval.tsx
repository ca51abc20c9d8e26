import { useMemo } from "react";
import { Link } from "wouter";
import { findArtifact, useArtifact } from "../api/artifacts";
import type { Trial } from "../api/client";
import { asText, isRecord, plural } from "../lib/format";
import { Block, Empty, Facts, Loaded, Scroll } from "../ui/Page";
import { ended } from "../ui/Status";
import { fileUrl } from "./Files";
import { parseEntries, useEntries } from "./live";
import { argumentsOf, type Step, StepList } from "./Steps";
import { Download } from "./Stored";

const HITS = "retrieval/hits.json";
const CALLS = "retrieval/calls.jsonl";
const SCORES = { bm25: "BM25", dense: "Dense", rerank: "Rerank", final: "Final" };

function itemsOf(text: string) {
  const items = parseEntries(text.replaceAll("\n", " "))[0]?.items;
  return Array.isArray(items) ? items.filter(isRecord) : [];
}

export function Retrieval({ trial }: { trial: Trial }) {
  const hits = useArtifact(trial, HITS);
  const queries = useArtifact(trial, "retrieval/queries.json");
  const context = useArtifact(trial, "retrieval/context.md");
  const calls = useEntries(trial, CALLS);
  const steps = useMemo(
    () =>
      calls.data?.map((call, key): Step => {
        const parts = argumentsOf(asText(call.arguments));
        const summary = parts.map(([, text]) => text).join(" · ");
        return {
          key,
          kind: "tool call",
          title: asText(call.tool),
          summary,
          parts: [...parts, ["answer", asText(call.answer)]],
          subagent: false,
          failed: call.failed === true,
        };
      }),
    [calls.data],
  );
  if (!findArtifact(trial, HITS))
    return (
      <Empty>{ended(trial) ? "No retrieved code is stored." : "Code is retrieved before the agent starts."}</Empty>
    );
  return (
    <>
      <div className="bar">
        <h2 className="grow">Put into the prompt</h2>
        <Download trial={trial} name="retrieval/provenance.json" label="Provenance" />
      </div>
      <Loaded query={hits}>
        {({ text }) => (
          <Scroll label="Retrieved code" className="ruled">
            <table>
              <thead>
                <tr>
                  <th>Place</th>
                  <th className="wide">Why</th>
                  {Object.values(SCORES).map((name) => (
                    <th key={name} className="number wide">
                      {name}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {itemsOf(text).map((hit, i) => {
                  const lines = `${asText(hit.startLine)}-${asText(hit.endLine)}`;
                  const scores = isRecord(hit.scores) ? hit.scores : {};
                  return (
                    <tr key={i}>
                      <td className="mono">
                        <Link className="marked" href={fileUrl(trial, asText(hit.path), lines)}>
                          {asText(hit.path)}:{lines}
                        </Link>{" "}
                        {asText(hit.symbol)}
                      </td>
                      <td className="muted wide">{asText(hit.reason)}</td>
                      {Object.keys(SCORES).map((name) => (
                        <td key={name} className="number wide">
                          {typeof scores[name] === "number" && scores[name].toFixed(2)}
                        </td>
                      ))}
                    </tr>
                  );
                })}
              </tbody>
            </table>
          </Scroll>
        )}
      </Loaded>
      <div className="pad stack tight ruled">
        <details>
          <summary>The text that was added</summary>
          <Loaded query={context}>{({ text }) => <Block>{text}</Block>}</Loaded>
        </details>
        <details>
          <summary>The queries</summary>
          <Loaded query={queries}>
            {({ text }) => <Facts of={itemsOf(text).map((query) => [asText(query.kind), asText(query.text)])} />}
          </Loaded>
        </details>
      </div>
      <div className="bar">
        <h2 className="grow">{plural(steps?.length ?? 0, "call")} of the retrieval tools</h2>
        <Download trial={trial} name={CALLS} />
      </div>
      <Loaded query={{ data: steps, error: calls.error }}>
        {(steps) => steps.length > 0 && <StepList steps={steps} />}
      </Loaded>
    </>
  );
}
