package worker

import (
	"context"
	"errors"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// outcome makes the event that ends a job. The record is complete only within the commit's transaction.
type outcome func(lifecycle.Job) lifecycle.Event

func phaseDone(j lifecycle.Job) lifecycle.Event { return lifecycle.PhaseDone{Job: j} }
func shutdown(j lifecycle.Job) lifecycle.Event  { return lifecycle.Shutdown{Job: j} }

func failed(reason, message string) outcome {
	return func(j lifecycle.Job) lifecycle.Event {
		return lifecycle.Failed{Job: j, Reason: reason, Message: message}
	}
}

// commitOutcome tells the scheduler how the phase ended.
func (j *job) commitOutcome(held, working context.Context, phaseErr error) error {
	if held.Err() != nil {
		return store.ErrLeaseLost
	}
	var byUser cancelled
	switch cause := context.Cause(working); {
	case phaseErr == nil:
	case errors.As(cause, &byUser):
		lifecycle.MarkCancelled(j.record, result.Status(byUser), time.Now())
	case errors.Is(cause, errLeaseOverdue):
		return j.commit(held, failed(result.ReasonWorkerLost, "Its worker could not reach the database."))
	case cause != nil:
		j.log.InfoContext(held, "shutting down, so the trial goes back to wait")
		return j.commit(held, shutdown)
	default:
		reason, transient := classify(phaseErr, time.Since(j.started))
		if transient {
			j.log.WarnContext(held, "the try failed", "error", phaseErr)
			return j.commit(held, failed(reason, phaseErr.Error()))
		}
		lifecycle.MarkError(j.record, reason, phaseErr.Error(), time.Now())
	}

	if j.record.Status.Final() {
		if !j.retried {
			measureOverhead(j.record, j.run.Settings.Origin)
		}
		// The database has the record too, so a verdict outlives a failed upload, and a stop need not wait for one.
		retrying := held
		if byUser != "" {
			retrying = working
		}
		if err := defaultRetry.Do(retrying, func() error { return j.storeResult(held) }); err != nil {
			j.log.ErrorContext(held, "result.json was not stored", "error", err)
		}
		j.log.InfoContext(held, "trial ended", "status", j.record.Status, "message", j.record.Message)
	}
	return j.commit(held, phaseDone)
}

// commit ends the job, and waits for a database that is away.
func (j *job) commit(held context.Context, end outcome) error {
	j.reports.wait()
	return commitRetry.Do(held, func() error {
		err := j.tryCommit(held, end)
		if retryable(err) {
			j.warnOfDatabase(held, err)
		}
		return err
	})
}

func (j *job) tryCommit(held context.Context, end outcome) error {
	if err := j.book(held, j.spent); err != nil {
		return err
	}
	// The commit gives the lease away, which ends held, so it must not run under it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(held), domain.LeaseTime)
	defer cancel()
	return j.Store.Update(ctx, j.run.ID, func(tx *store.Tx) error {
		stored, err := tx.Trial(ctx, j.trial.ID)
		if err != nil {
			return err
		}
		// If the lease is another's by now, Apply fails, and this is rolled back.
		own := *j.trial
		if err := j.resolveCheckpoints(ctx, tx, &own); err != nil {
			return err
		}
		return j.Scheduler.Apply(ctx, tx, stored, end(lifecycle.Job{Epoch: own.Epoch, Record: own.Record}))
	})
}

// resolveCheckpoints keeps the checkpoints as the try's evidence only if it could store no other.
func (j *job) resolveCheckpoints(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	switch {
	case !j.checkpointed:
		return nil
	case j.uploaded:
		return tx.DropCheckpoints(ctx, t)
	}
	return tx.SealCheckpoints(ctx, t)
}
