import { Link } from "wouter";
import { address, type Trial } from "../api/client";
import { bytes, moment, words } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Facts, maybe, Scroll } from "../ui/Page";
import { Value } from "../ui/Value";
import { Conditions } from "./Conditions";
import { Download, StoredText } from "./Stored";

const CONDITIONS = ["sent", "dropped", "served", "contextTold", "contextAvailable"];

export function Details({ trial: t }: { trial: Trial }) {
  const query = useQueryString();
  if (query.get("artifact"))
    return <StoredText trial={t} name={query.get("artifact")} missing="The trial has no such artifact." />;
  return (
    <>
      <div className="pad stack ruled">
        <h2>Record</h2>
        <Facts
          of={[
            ["Trial", <code>{t.id}</code>],
            ["Try", t.try],
            ["Facets", <Value of={t.facets} keys="data" />],
            ["Started", maybe(t.startedAt, moment)],
            ["Finished", maybe(t.finishedAt, moment)],
            ["Agent’s exit code", t.agentExitCode],
            ["Setup", maybe(t.setupCompliance, words)],
            ["CodeBLEU", maybe(t.codebleu, (score) => score.toFixed(3))],
            ["Trace", <code>{t.traceId}</code>],
            ["Objects", <code>{t.artifactPrefix}</code>],
          ]}
        />
      </div>
      <Conditions of={t.provenance} />
      <div className="pad stack ruled">
        <h2>Provenance</h2>
        <Value of={Object.fromEntries(Object.entries(t.provenance).filter(([name]) => !CONDITIONS.includes(name)))} />
      </div>
      {t.earlierTries?.map((earlier) => (
        <div key={earlier.try} className="pad stack tight ruled">
          <h2>
            Try {earlier.try}: {words(earlier.reason)}
          </h2>
          <p>{earlier.message}</p>
          <div className="row">
            {earlier.artifacts.map(({ name }) => (
              <a
                key={name}
                className="button small"
                download
                href={address("/api/trials/{id}/tries/{try}/artifacts/{name}", {
                  id: t.id,
                  try: String(earlier.try),
                  name,
                })}
              >
                {name}
              </a>
            ))}
          </div>
        </div>
      ))}
      {t.artifacts.length > 0 && (
        <Scroll label="Artifacts">
          <table>
            <thead>
              <tr>
                <th>Artifact</th>
                <th className="number">Size</th>
                <th className="wide">SHA-256</th>
                <th>
                  <span className="unseen">Download</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {t.artifacts.map((a) => (
                <tr key={a.name}>
                  <td className="mono">
                    <Link href={query.href({ artifact: a.name })}>{a.name}</Link>
                  </td>
                  <td className="number">{bytes(a.size)}</td>
                  <td className="mono muted wide" title={a.sha256}>
                    {a.sha256.slice(0, 16)}
                  </td>
                  <td className="number">
                    <Download trial={t} name={a.name} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      )}
    </>
  );
}
