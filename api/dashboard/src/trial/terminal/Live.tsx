import { useEffect, useState } from "react";
import { address, type Schemas, type Trial } from "../../api/client";
import { follow } from "../../api/stream";
import { Failure } from "../../ui/Page";
import { type State, Status } from "../../ui/Status";
import { type Screen, WINDOW_BYTES } from "./screen";

const WAITING: State = { look: "waiting", label: "Waiting for the agent’s output" };
const LIVE: State = { look: "running", label: "Live" };
const LOST: State = { look: "error", label: "The connection is lost. It will go on from the same byte." };
const ENDED: State = { look: "done", label: "The agent has ended" };

function decode(base64: string) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** Draws an agent's output as it comes. */
export function Live({ trial, screen }: { trial: Trial; screen: Screen }) {
  const [state, setState] = useState(WAITING);
  const [error, setError] = useState<Error>();
  // After a fault the agent starts again, with a new log.
  const [starts, setStarts] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    let session = "";
    follow<Schemas["TerminalChunk"]>(
      address("/api/trials/{id}/terminal", { id: trial.id }, { tail: String(WINDOW_BYTES) }),
      {
        signal: stop.signal,
        onConnection: (lost) => setState(lost ? LOST : screen.to > 0 ? LIVE : WAITING),
        async onEvents(events) {
          for (const { data: chunk } of events) {
            if (stop.signal.aborted) return true;
            if (session && chunk.session !== session) {
              await screen.restart(0);
              setStarts(starts + 1);
              return true;
            }
            session = chunk.session;
            if (chunk.data) await screen.draw(chunk.offset, decode(chunk.data));
            setState(chunk.ended ? ENDED : screen.to > 0 ? LIVE : WAITING);
            if (chunk.ended) return true;
          }
          return false;
        },
      },
    ).catch(setError);
    return () => stop.abort();
  }, [trial.id, screen, starts]);
  return (
    <>
      <div className="bar" role="status">
        <Status {...state} />
      </div>
      <Failure error={error} />
    </>
  );
}
