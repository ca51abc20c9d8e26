package worker

import (
	"context"
	"errors"
	"time"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/scheduler"
	"assay/jobs/store"
)

// errOutOfTouch ends the work of a job that cannot renew its lease.
var errOutOfTouch = errors.New("its worker could not reach the database")

// keepLease renews until ctx ends or the lease is another's, and passes on a
// user's stop or skip.
func (j *job) keepLease(ctx context.Context, end, interrupt context.CancelCauseFunc) error {
	// Ending the work before the lease ends keeps a trial from running twice at
	// once. What is finished can still be stored, if nobody takes the lease first.
	overdue := time.AfterFunc(sandbox.SilenceLimit-time.Since(j.started), func() { interrupt(errOutOfTouch) })
	defer overdue.Stop()
	watcher := j.Store.WatchCancel(j.trial.ID)
	defer watcher.Close()
	for watcher.Wait(ctx) {
		attempt, cancel := context.WithTimeout(ctx, sandbox.SilenceLimit/2)
		started := time.Now()
		status, err := j.Store.Renew(attempt, j.trial.ID, j.trial.Epoch)
		cancel()
		if errors.Is(err, store.ErrLeaseLost) {
			return err
		} else if err == nil {
			overdue.Reset(sandbox.SilenceLimit - time.Since(started))
		} else if ctx.Err() == nil {
			j.warnOfDatabase(ctx, err)
		}
		if status != "" {
			end(cancelled(status))
		}
	}
	return nil
}

// underLease changes the trial, with a record in it, if the lease is still ours.
func (j *job) underLease(ctx context.Context, record result.Trial, change scheduler.Transition) error {
	return j.Store.Update(ctx, j.run.ID, func(tx *store.Tx) error {
		t, err := tx.Trial(ctx, j.trial.ID)
		if err != nil {
			return err
		} else if t.Epoch != j.trial.Epoch {
			return store.ErrLeaseLost
		}
		t.Record = record
		return change(ctx, tx, t)
	})
}

// commit is [job.underLease] for a change that must not be lost. It gives the lease
// away, which ends ctx, so it does not run under it.
func (j *job) commit(ctx context.Context, change scheduler.Transition) error {
	j.reports.wait()
	return commitRetry.Do(ctx, func() error {
		err := j.tryCommit(ctx, change)
		if retryable(err) {
			j.warnOfDatabase(ctx, err)
		}
		return err
	})
}

func (j *job) tryCommit(ctx context.Context, change scheduler.Transition) error {
	if err := j.book(ctx, j.spent); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), domain.LeaseTime)
	defer cancel()
	return j.underLease(ctx, *j.record, func(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
		if err := j.settleCheckpoints(ctx, tx, t); err != nil {
			return err
		}
		return change(ctx, tx, t)
	})
}

// warnOfDatabase says why the job is held up, which the run's events cannot.
// An embedded database on a full disk may only refuse connections.
func (j *job) warnOfDatabase(ctx context.Context, err error) {
	j.warnings.Do(func() {
		j.log.WarnContext(ctx, "the database takes no writes, and will be tried again", "error",
			errors.Join(err, j.Library.Runtime.CheckSpace()))
	})
}
