package scheduler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// retryAfter has the wait before each further try of a trial that the platform
// failed. Its length bounds them.
var retryAfter = []time.Duration{time.Second, 5 * time.Second, 15 * time.Second}

// ReasonShutdown is for an earlier try whose process was told to end.
const ReasonShutdown = "shutdown"

// Fault ends a try that the platform lost, and queues another unless there were too many.
func Fault(reason, message string) Transition {
	return func(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
		tx.AfterCommit(func() { countFault(ctx, reason) })
		t.Faults++
		if t.Faults > len(retryAfter) && t.Cancel == "" {
			MarkError(&t.Record, reason, fmt.Sprintf("The last of %d tries failed too. %s", t.Faults, message))
			return Finish(ctx, tx, t)
		}
		if t.Cancel == "" && reason != result.ReasonWorkerLost {
			if err := tx.Delay(ctx, t, retryAfter[t.Faults-1]); err != nil {
				return err
			}
		}
		return Again(reason, message)(ctx, tx, t)
	}
}

// Again ends a try, keeps what it left, and queues another.
func Again(reason, message string) Transition {
	return func(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
		if t.Cancel == "" {
			keepTry(&t.Record, reason, message)
			tx.Emit(domain.Event{
				Type: domain.EventProgress, TrialID: t.ID, TaskKey: t.Record.TaskKey,
				Message: fmt.Sprintf("try %d does not count: %.500s", t.Record.Try, message),
			})
		}
		return requeue(ctx, tx, t)
	}
}

func keepTry(r *result.Trial, reason, message string) {
	if n := len(r.EarlierTries); r.Try == 0 || (n > 0 && r.EarlierTries[n-1].Try >= r.Try) {
		return // it was waiting
	}
	r.EarlierTries = append(slices.Clone(r.EarlierTries), result.EarlierTry{
		Try: r.Try, Reason: reason, Message: fmt.Sprintf("%.1000s", message), ArtifactPrefix: r.ArtifactPrefix,
		Artifacts: slices.Clone(r.Artifacts),
	})
}

// unassign frees the slot of a trial whose job no worker has taken. That is no fault,
// and the try's number is used again, unless a file would then be written twice.
func unassign(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	if t.Phase != domain.PhaseEvaluate && len(t.Record.Artifacts) > 0 {
		return Again(result.ReasonWorkerLost, "No worker took its next job.")(ctx, tx, t)
	}
	t.Record.Try--
	return requeue(ctx, tx, t)
}

// requeue frees a trial's slot, and lets it wait for another. An agent that has
// finished is not run again: only its evaluation is.
func requeue(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	r := &t.Record
	switch {
	case t.Cancel != "":
		MarkCancelled(r, t.Cancel)
		return Finish(ctx, tx, t)
	case t.Phase == domain.PhaseEvaluate:
		r.Status, r.Judgement, r.FinishedAt, r.CodeBLEU = result.Evaluating, domain.Unjudged(tx.Run.Settings), nil, nil
	default:
		t.Phase, t.Record = domain.PhaseBaseline, domain.Unstarted(t.Record, tx.Run.Settings)
	}
	release(t)
	return save(ctx, tx, t)
}
