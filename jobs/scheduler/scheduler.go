// Package scheduler gives trials their slots and leases, takes back those that have run out, and stops, skips and
// resumes at a user's word.
package scheduler

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// Scheduler makes every change to the state of a run or a trial.
type Scheduler struct {
	Store   *store.Store
	Jobs    *river.Client[pgx.Tx]
	Process domain.Process
	// Concurrency is how many trials may run at once, across all processes.
	Concurrency int
	Log         *slog.Logger
}

// reapDelay is how long a lease must be seen expired before it is taken. After
// a suspend or a database restart all leases look expired, and a living
// worker needs a moment to renew its own.
const reapDelay = 3 * time.Second

// Run admits and reaps until ctx ends. Any number of processes may do so.
func (s *Scheduler) Run(ctx context.Context) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	defer s.observeQueue()()
	var lastSweep time.Time
	suspects := map[store.Expiry]time.Time{}
	for {
		var err error
		if time.Since(lastSweep) >= time.Second {
			lastSweep = time.Now()
			if suspects, err = s.sweep(ctx, suspects); err == nil && !s.Process.Private() {
				err = s.explainWaits(ctx)
			}
		}
		for admitted := true; admitted && err == nil; {
			admitted, err = s.Store.Admit(ctx, s.Process.Queue, s.Concurrency,
				func(tx *store.Tx, t *domain.Trial) error {
					return s.admit(ctx, tx, t)
				})
		}
		if err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "scheduling failed, and will be tried again", "error", err)
		}
		if !watcher.Wait(ctx) {
			return
		}
	}
}

// sweep reaps what has been expired for reapDelay, and returns since when the rest has.
func (s *Scheduler) sweep(ctx context.Context, before map[store.Expiry]time.Time) (map[store.Expiry]time.Time, error) {
	if s.Process.Private() {
		if err := s.Store.RenewOwner(ctx, s.Process.Queue); err != nil {
			return nil, err
		}
	}
	expired, err := s.Store.Expired(ctx)
	if err != nil {
		return nil, err
	}
	now := map[store.Expiry]time.Time{}
	for _, e := range expired {
		if since, seen := before[*e]; !seen {
			now[*e] = time.Now()
		} else if time.Since(since) < reapDelay {
			now[*e] = since
		} else if err := s.reap(ctx, *e); err != nil {
			return now, err
		}
	}
	return now, nil
}

func (s *Scheduler) reap(ctx context.Context, e store.Expiry) error {
	if e.TrialID == "" {
		return s.RequestStop(ctx, e.RunID, "The command that was working on this run ended without stopping it.")
	}
	return s.Store.Update(ctx, e.RunID, func(tx *store.Tx) error {
		t, err := tx.Trial(ctx, e.TrialID)
		if err != nil || t.Epoch != e.Epoch {
			return err
		}
		s.Log.WarnContext(ctx, "a trial's lease ran out", "run", t.RunID, "trial", t.ID, "phase", t.Phase, "claimed",
			t.Claimed)
		if !t.Claimed {
			return unassign(ctx, tx, t)
		}
		finished, err := tx.TakeFinished(ctx, t)
		if err == nil {
			err = tx.SealCheckpoints(ctx, t)
		}
		switch {
		case err != nil:
			return err
		case !finished:
			return Fault(result.ReasonWorkerLost, "Its worker was lost.")(ctx, tx, t)
		case t.Record.Status.Final():
			return Finish(ctx, tx, t)
		}
		return s.Advance(ctx, tx, t)
	})
}
