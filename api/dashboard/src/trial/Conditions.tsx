import type { Schemas } from "../api/client";
import { NOT_SENT } from "../compare/Conditions";
import { count } from "../lib/format";
import { Facts, maybe } from "../ui/Page";

type Sent = Schemas["Sent"];
type Served = Schemas["Served"];

const distinct = (values: (string | number | null)[]) =>
  [...new Set(values.filter((v) => v !== null))].join(", ") || null;

export function Conditions({ of: p }: { of: Schemas["Provenance"] }) {
  if (!p.sent) return null;
  const sent = (field: keyof Sent) => distinct((p.sent ?? []).map((s) => s[field] ?? NOT_SENT));
  const served = (field: keyof Served) => distinct((p.served ?? []).map((s) => s[field]));
  return (
    <div className="pad stack ruled">
      <h2>What was sent and served</h2>
      <Facts
        of={[
          ["Wire format", sent("wire")],
          ["Reasoning effort", sent("reasoningEffort")],
          ["Thinking", sent("thinking")],
          ["Temperature", sent("temperature")],
          ["Top-p", sent("topP")],
          ["Top-k", sent("topK")],
          ["Seed", sent("seed")],
          ["Output limit", sent("maxOutputTokens")],
          ["Dropped", p.dropped?.join(", ") ?? "nothing"],
          ["Host", served("host")],
          ["Quantization", served("quantization")],
          ["Weights", served("digest") ?? false],
          ["Context told", maybe(p.contextTold ?? null, count)],
          ["Context available", maybe(p.contextAvailable ?? null, count)],
        ]}
      />
    </div>
  );
}
