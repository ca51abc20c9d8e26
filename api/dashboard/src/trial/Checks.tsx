import { Link } from "wouter";
import type { Stage, Trial } from "../api/client";
import { asText, count, isRecord } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Empty, Scroll } from "../ui/Page";
import { ended, stageState, Status } from "../ui/Status";
import { Value } from "../ui/Value";
import { fileUrl } from "./Files";
import { LiveLog, StoredText } from "./Stored";
import { checkUrl, listed, regressed } from "./Verdict";

export function Checks({ trial }: { trial: Trial }) {
  const asked = useQueryString().get("stage");
  const stage =
    trial.stages.find((s) => s.id === asked) ??
    trial.stages.find((s) => s.gate && s.status !== "passed") ??
    trial.stages.at(-1);
  if (!stage) return <Empty>This trial has no checks.</Empty>;
  const log = `eval/${stage.id}.log`;
  const others = Object.entries({ ...stage.outputs }).filter(([name]) => name !== "regressed" && name !== "detections");
  return (
    <div className="checks">
      <nav className="bar" aria-label="Stages">
        {trial.stages.map((s) => (
          <Link
            key={s.id}
            className="button small"
            href={checkUrl(trial, s)}
            aria-current={s === stage ? "page" : undefined}
          >
            <Status {...stageState(s, trial)} bare /> {s.id}
          </Link>
        ))}
      </nav>
      <div className="pad stack ruled">
        <div className="stack tight">
          <div className="row">
            <h2>{stage.id}</h2>
            <Status {...stageState(stage, trial)} />
            {stage.reason && <span className="tag">{stage.reason}</span>}
            {!stage.gate && <span className="tag">no verdict rests on it</span>}
          </div>
          {stage.message && <p>{stage.message}</p>}
        </div>
        <Regressed stage={stage} />
        <Detections trial={trial} stage={stage} />
        {others.length > 0 && (
          <details>
            <summary>Outputs</summary>
            <div className="pad">
              <Value of={Object.fromEntries(others)} />
            </div>
          </details>
        )}
      </div>
      {trial.status === "evaluating" && stage.status !== "pending" ? (
        <LiveLog trial={trial} name={log} />
      ) : (
        <StoredText
          trial={trial}
          name={log}
          missing={ended(trial) ? "This stage has no log." : "This stage has not begun."}
        />
      )}
    </div>
  );
}

function Regressed({ stage }: { stage: Stage }) {
  const names = listed(stage, "regressed");
  const more = regressed(stage) - names.length;
  return (
    names.length > 0 && (
      <div className="stack tight">
        <h3>Regressed tests</h3>
        <ul className="plain block mono" aria-label="Regressed tests" tabIndex={0}>
          {names.map((name, i) => (
            <li key={i}>{asText(name)}</li>
          ))}
          {more > 0 && <li className="muted">and {count(more)} more</li>}
        </ul>
      </div>
    )
  );
}

function Detections({ trial, stage }: { trial: Trial; stage: Stage }) {
  const found = listed(stage, "detections").map((d) => (isRecord(d) ? d : { description: d }));
  return (
    found.length > 0 && (
      <div className="stack tight">
        <h3>Detected refactorings</h3>
        <Scroll label="Detected refactorings" className="card short">
          <table>
            <tbody>
              {found.map((d, i) => (
                <tr key={i}>
                  <th scope="row" className="nowrap">
                    {asText(d.type)}
                  </th>
                  <td className="mono">
                    {asText(d.description) || (
                      <>
                        <Place of={d.from} name={d.oldName} /> → <Place of={d.to} name={d.newName} trial={trial} />
                      </>
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      </div>
    )
  );
}

/** With a trial, it links to the file as the patch leaves it. */
function Place({ of, name, trial }: { of: unknown; name: unknown; trial?: Trial }) {
  if (!isRecord(of)) return asText(of);
  const [file, line] = [asText(of.file), asText(of.line)];
  const where = `${file}:${line}`;
  return (
    <>
      {asText(of.name)} {asText(name)}{" "}
      {trial ? (
        <Link className="marked" href={fileUrl(trial, file, line)}>
          {where}
        </Link>
      ) : (
        <span className="muted">{where}</span>
      )}
    </>
  );
}
