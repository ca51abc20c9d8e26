import { useCallback, useState } from "react";
import type { Trial } from "../../api/client";
import { bytes } from "../../lib/format";
import { Empty } from "../../ui/Page";
import { ended } from "../../ui/Status";
import { Live } from "./Live";
import { earlierRecordings, ownRecording, type Recording } from "./recordings";
import { Replay } from "./Replay";
import { Screen } from "./screen";

const LATEST = "latest";

export function Terminal({ trial }: { trial: Trial }) {
  const [own, earlier] = [ownRecording(trial), earlierRecordings(trial)];
  const hasLatest = own !== undefined || !ended(trial);
  const [picked, setPicked] = useState<string>();
  const shown = picked ?? (hasLatest ? LATEST : earlier.at(-1)?.try);
  const log = earlier.find((recording) => recording.try === shown) ?? own;
  return (
    <>
      {earlier.length > 0 && (
        <div className="bar">
          <select className="small" aria-label="Try" value={shown} onChange={(e) => setPicked(e.target.value)}>
            {earlier.map((recording) => (
              <option key={recording.try} value={recording.try}>
                Try {recording.try}, which did not count
              </option>
            ))}
            {hasLatest && <option value={LATEST}>The latest try</option>}
          </select>
        </div>
      )}
      {log?.partial && <div className="bar muted small">Its worker was lost, so the end may be missing.</div>}
      <Session key={shown} trial={trial} log={log} />
    </>
  );
}

/** One screen serves the live stream and then the replay, which goes on from the byte that the stream had reached. */
function Session({ trial, log }: { trial: Trial; log?: Recording }) {
  const [screen, setScreen] = useState<Screen>();
  const [from, setFrom] = useState(0);
  const [whole, setWhole] = useState(false);
  const attach = useCallback((box: HTMLDivElement) => {
    const made = new Screen(box, setFrom);
    setScreen(made);
    return () => made.dispose();
  }, []);

  if (!log && ended(trial)) return <Empty>This trial has no recording of a terminal.</Empty>;
  if (log?.size === 0) return <Empty>The agent printed nothing.</Empty>;
  return (
    <>
      {screen &&
        (log ? (
          <Replay trial={trial} log={log} screen={screen} whole={whole} />
        ) : (
          <Live trial={trial} screen={screen} />
        ))}
      {from > 0 && (
        <div className="bar muted small">
          <span className="grow">
            The first {bytes(from)} are not drawn{log ? "." : " while the agent runs."}
          </span>
          {log && (
            <button className="small" onClick={() => setWhole(true)}>
              Draw from the first byte
            </button>
          )}
        </div>
      )}
      <div ref={attach} className="screen" role="group" aria-label="Terminal" />
    </>
  );
}
