import { findArtifact, useArtifact } from "../api/artifacts";
import type { Trial } from "../api/client";
import { Block, Loaded } from "../ui/Page";
import { ended } from "../ui/Status";
import { useEarlyFile } from "./live";
import { Download } from "./Stored";

export function Prompt({ trial }: { trial: Trial }) {
  const prompt = useEarlyFile(trial, "prompt.md");
  const response = useArtifact(trial, "response.md");
  const parts = [
    {
      title: "Prompt",
      name: "prompt.md",
      query: prompt,
      missing: ended(trial) ? "No prompt is stored." : "It appears when the agent starts.",
    },
    {
      title: "Response",
      name: "response.md",
      query: { error: response.error, data: findArtifact(trial, "response.md") ? response.data?.text : null },
      missing: ended(trial) ? "No last message of a model is stored." : "It appears when the agent ends.",
    },
  ];
  return parts.map(({ title, name, query, missing }) => (
    <section key={name} className="pad stack tight ruled" aria-label={title}>
      <div className="row">
        <h2 className="grow">{title}</h2>
        <Download trial={trial} name={name} />
      </div>
      <Loaded query={query}>
        {(text) => (text === null ? <p className="muted">{missing}</p> : <Block>{text}</Block>)}
      </Loaded>
    </section>
  ));
}
