import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Trial } from "../api/client";
import { useQueryString } from "../lib/hooks";
import { Diff } from "../ui/Code";
import { Empty, Loaded } from "../ui/Page";
import { ended, Status } from "../ui/Status";
import { Accounts, useChanges } from "./Accounts";
import { readDiff, stateKey } from "./live";
import { Download } from "./Stored";

export function Changes({ trial }: { trial: Trial }) {
  const query = useQueryString();
  const running = trial.status === "running";
  const changes = useChanges(trial);
  const diff = useQuery({
    queryKey: ["diff", ...stateKey(trial)],
    staleTime: running ? 0 : Infinity,
    gcTime: 30_000,
    refetchInterval: running && 2000,
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => readDiff(trial, signal),
  });
  return (
    <Loaded query={diff}>
      {({ available, live, truncated, patch }) =>
        available ? (
          <>
            <Accounts trial={trial} shown={changes?.length ?? 0} />
            {truncated && <p className="notice warn">The change is too large to show whole.</p>}
            <Diff
              label="the diff"
              patch={patch}
              changes={changes}
              file={query.get("file")}
              onFile={(file) => query.set({ file })}
            >
              {live && <Status look="running" label="Live" />}
              <Download trial={trial} name="diff.patch" />
            </Diff>
          </>
        ) : (
          <Empty>{ended(trial) ? "This trial has no patch." : "The diff appears when the agent starts."}</Empty>
        )
      }
    </Loaded>
  );
}
