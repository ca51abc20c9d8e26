import { useCallback, useState } from "react";
import { findArtifact } from "../../api/artifacts";
import type { Trial } from "../../api/client";
import { bytes } from "../../lib/format";
import { Empty } from "../../ui/Page";
import { ended } from "../../ui/Status";
import { Live } from "./Live";
import { Replay } from "./Replay";
import { Screen } from "./screen";

/** One screen serves the live stream and then the replay, which goes on from the byte that the stream had reached. */
export function Terminal({ trial }: { trial: Trial }) {
  const [screen, setScreen] = useState<Screen>();
  const [from, setFrom] = useState(0);
  const [whole, setWhole] = useState(false);
  const attach = useCallback((box: HTMLDivElement) => {
    const made = new Screen(box, setFrom);
    setScreen(made);
    return () => made.dispose();
  }, []);

  const log = findArtifact(trial, "terminal.log");
  if (!log && ended(trial)) return <Empty>This trial has no recording of a terminal.</Empty>;
  if (log?.size === 0) return <Empty>The agent printed nothing.</Empty>;
  return (
    <>
      {screen && (log ? <Replay trial={trial} size={log.size} screen={screen} whole={whole} /> : <Live trial={trial} screen={screen} />)}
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
