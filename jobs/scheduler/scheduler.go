// Package scheduler gives trials their slots and leases, takes back those that have run out, and stops, skips and
// resumes at a user's word.
package scheduler

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// Scheduler makes every change to the state of a run or a trial, by the rules in [lifecycle].
type Scheduler struct {
	Store   *store.Store
	Jobs    *river.Client[pgx.Tx]
	Process domain.Process
	// Concurrency is how many trials may run at once, across all processes.
	Concurrency int
	Log         *slog.Logger
}

// Run admits and reaps until ctx ends. Any number of processes may do so.
func (s *Scheduler) Run(ctx context.Context) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	defer s.observeQueue()()
	var lastSweep time.Time
	var expired firstSeen
	for {
		var err error
		if time.Since(lastSweep) >= time.Second {
			lastSweep = time.Now()
			expired, err = s.sweep(ctx, expired)
			if err == nil && !s.Process.Private() {
				err = s.explainWaits(ctx)
			}
		}
		if err == nil {
			err = s.admit(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "scheduling failed, and will be tried again", "error", err)
		}
		if !watcher.Wait(ctx) {
			return
		}
	}
}

// admit fills the free slots.
func (s *Scheduler) admit(ctx context.Context) error {
	for {
		admitted, err := s.Store.Admit(ctx, s.Process.Queue, s.Concurrency, func(tx *store.Tx, t *domain.Trial) error {
			spent, err := spentBudget(ctx, tx)
			if err != nil {
				return err
			}
			return s.Apply(ctx, tx, t, lifecycle.Admit{Concurrency: s.Concurrency, SpentBudget: spent})
		})
		if err != nil || !admitted {
			return err
		}
	}
}
