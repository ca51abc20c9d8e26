package worker

import (
	"context"
	"errors"
	"time"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// errLeaseOverdue ends the work of a job that cannot renew its lease.
var errLeaseOverdue = errors.New("its worker could not reach the database")

// cancelled is the cause of a job's end when a user stopped or skipped it.
type cancelled result.Status

func (c cancelled) Error() string { return "the trial was " + string(c) }

// keepLease renews until ctx ends or the lease is another's, and passes on a
// user's stop or skip.
func (j *job) keepLease(ctx context.Context, end, interrupt context.CancelCauseFunc) error {
	// Ending the work before the lease ends keeps a trial from running twice at
	// once. What is finished can still be stored, if nobody takes the lease first.
	overdue := time.AfterFunc(sandbox.SilenceLimit-time.Since(j.started), func() { interrupt(errLeaseOverdue) })
	defer overdue.Stop()
	watcher := j.Store.WatchCancel(j.trial.ID)
	defer watcher.Close()
	for watcher.Wait(ctx) {
		attempt, cancel := context.WithTimeout(ctx, sandbox.SilenceLimit/2)
		started := time.Now()
		status, err := j.Store.Renew(attempt, j.trial.ID, j.trial.Epoch)
		cancel()
		switch {
		case errors.Is(err, store.ErrLeaseLost):
			return err
		case err == nil:
			overdue.Reset(sandbox.SilenceLimit - time.Since(started))
		case ctx.Err() == nil:
			j.warnOfDatabase(ctx, err)
		}
		if status != "" {
			end(cancelled(status))
		}
	}
	return nil
}

// warnOfDatabase says why the job is held up, which the run's events cannot.
// An embedded database on a full disk may only refuse connections.
func (j *job) warnOfDatabase(ctx context.Context, err error) {
	j.warnings.Do(func() {
		j.log.WarnContext(ctx, "the database takes no writes, and will be tried again",
			"error", errors.Join(err, j.Library.Runtime.CheckSpace()))
	})
}
