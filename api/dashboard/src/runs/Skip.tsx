import { useMutation } from "@tanstack/react-query";
import { api, body, byId, type Run, type Trial } from "../api/client";
import { useAction } from "../api/queries";
import { Confirm } from "../ui/Confirm";
import { Dialog } from "../ui/Form";
import { ended, live } from "../ui/Status";

const SKIPPED = "It ends without a verdict, and the run goes on. Its page can bring it back.";

const useSkip = (id: string) => useAction(() => api.POST("/api/trials/{id}/skip", byId(id)));

/** Names the run's current trial, and skips that one or none, however long the question stays open. */
export function SkipCurrent({ run }: { run: Run }) {
  const find = useMutation({ mutationFn: () => body(api.GET("/api/runs/{id}/current", byId(run.id))) });
  const trial = find.data;
  const skip = useSkip(trial?.id ?? "");
  const close = () => {
    find.reset();
    skip.reset();
  };
  return (
    <>
      {live(run) && (
        <button type="button" onClick={() => find.mutate()}>
          Skip
        </button>
      )}
      {(trial ?? find.error) && (
        <Dialog
          title={trial ? `Skip ${trial.taskKey}${run.repeats > 1 ? ` #${trial.repeat}` : ""}?` : "Nothing was skipped"}
          action={trial && !skip.error ? "Skip" : undefined}
          busy={skip.isPending}
          error={find.error ?? skip.error}
          onClose={close}
          onSubmit={() => skip.mutate(undefined, { onSuccess: close })}
        >
          {trial && <p>{skip.error ? "Nothing was skipped." : SKIPPED}</p>}
        </Dialog>
      )}
    </>
  );
}

/** Skips a trial, or brings it back. */
export function SkipTrial({ trial, run }: { trial: Trial; run?: Run }) {
  const skip = useSkip(trial.id);
  const unskip = useAction(() => api.POST("/api/trials/{id}/unskip", byId(trial.id)));
  const waits = run?.status === "stopped" || run?.status === "paused";
  return (
    <>
      {!ended(trial) && (
        <Confirm label="Skip" title="Skip this trial?" action={skip}>
          <p>{SKIPPED}</p>
        </Confirm>
      )}
      {trial.status === "skipped" && (
        <Confirm label="Bring back" title="Bring this trial back?" action={unskip}>
          <p>
            {waits ? "It is done when its run is resumed." : "It is queued again."} An agent that had finished is not
            run again.
          </p>
        </Confirm>
      )}
    </>
  );
}
