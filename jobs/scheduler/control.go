package scheduler

import (
	"cmp"
	"context"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// settleLimit is how long Stop and Skip wait for a worker to save its evidence.
const settleLimit = 40 * time.Second

// Stop ends a run. Judged trials stay, and the one under way keeps its
// evidence. Stopping a run that has ended changes nothing.
func (s *Scheduler) Stop(ctx context.Context, id string) (*domain.Run, error) {
	if err := s.RequestStop(ctx, id, ""); err != nil {
		return nil, err
	}
	return Await(ctx, s, func() (*domain.Run, bool, error) {
		run, err := s.Store.Run(ctx, id)
		return run, err == nil && run.Status.Final(), err
	})
}

// RequestStop is [Scheduler.Stop] without the wait.
func (s *Scheduler) RequestStop(ctx context.Context, id, message string) error {
	return s.Store.Update(ctx, id, func(tx *store.Tx) error { return stopRun(ctx, tx, message) })
}

// Resume goes on with a run in this server, and redoes only its trials that
// were stopped or are in error. An agent that had finished is not run again.
func (s *Scheduler) Resume(ctx context.Context, id string) (*domain.Run, error) {
	var resumed *domain.Run
	err := s.Store.Update(ctx, id, func(tx *store.Tx) error {
		run := tx.Run
		if err := resumable(run); err != nil {
			return err
		}
		// Work that was paid for is still judged.
		allowances, err := tx.Allowances(ctx)
		if err != nil {
			return err
		}
		spent := domain.SpentBudget(allowances)
		nothingLeft := domain.Conflict("the " + cmp.Or(spent, "run has no trial left to do"))
		trials, err := tx.Reopen(ctx, !run.Settings.Origin.Given() && spent == "")
		if err != nil {
			return err
		}
		for _, t := range trials {
			t.Faults = 0
			keepTry(&t.Record, cmp.Or(result.OrZero(t.Record.Reason), string(t.Record.Status)), t.Record.Message)
			if err := requeue(ctx, tx, t); err != nil {
				return err
			}
		}
		if open, err := tx.FirstOpen(ctx); err != nil || open == nil {
			return cmp.Or[error](err, nothingLeft)
		}
		resumed = run
		s.reopen(tx)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return resumed, nil
}

// resumable says why a run cannot take up a trial again, if it cannot.
func resumable(run *domain.Run) error {
	switch {
	case run.Imported:
		return domain.ErrImported
	case run.PrunedAt != nil:
		return domain.Conflict("the run's evidence was pruned; restart it instead")
	case run.StopRequested && !run.Status.Final():
		return domain.Conflict("the run is stopping; try again when it has")
	}
	return nil
}

// reopen has this server go on with a run.
func (s *Scheduler) reopen(tx *store.Tx) {
	run := tx.Run
	run.Queue, run.StopRequested, run.Message, run.FinishedAt = s.Process.Queue, false, "", nil
	if run.Status != domain.RunRunning {
		tx.SetStatus(domain.RunQueued)
	}
}

// Await reads until done, or settleLimit has passed, and returns the last value.
func Await[T any](ctx context.Context, s *Scheduler, read func() (value T, done bool, err error)) (T, error) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	var suspects map[store.Expiry]time.Time
	for {
		value, done, err := read()
		if done || err != nil || !watcher.Wait(ctx) {
			return value, err
		}
		// Its worker may be dead, with no scheduler left to notice.
		suspects, _ = s.sweep(ctx, suspects) // the next read reports a database that is down
	}
}
