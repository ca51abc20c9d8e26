import { useState } from "react";
import type { Schemas } from "../api/client";
import { useAction } from "../api/queries";
import { readEvents } from "../api/stream";
import { Failure } from "../ui/Page";

/** Starts a download on the server, and follows its progress. `done` words the last event. */
export function useProvision(url: string, done: (event: Schemas["ProvisionEvent"]) => string) {
  const [log, setLog] = useState<string[]>([]);
  const action = useAction(async (asked: object) => {
    setLog([]);
    const request = new Request(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(asked),
    });
    for await (const events of readEvents<Schemas["ProvisionEvent"]>(request)) {
      for (const { data } of events) {
        if (data.type === "error") throw new Error(data.message);
        setLog((log) => [...log, data.type === "done" ? done(data) : (data.message ?? "")]);
        if (data.type === "done") return;
      }
    }
    throw new Error("The connection ended early. What was finished is kept, so try again.");
  });
  const progress = (
    <>
      {log.length > 0 && (
        <div className="block newest" role="log" tabIndex={0}>
          <pre>{log.join("\n")}</pre>
        </div>
      )}
      <Failure error={action.error} />
    </>
  );
  return { start: action.mutate, busy: action.isPending, progress };
}
