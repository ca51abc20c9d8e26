package scheduler

import (
	"context"
	"time"

	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// awaitLimit is how long Stop and Skip wait for a worker to save its evidence.
const awaitLimit = 40 * time.Second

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
	return s.Send(ctx, id, "", lifecycle.Stop{Message: message})
}

// Resume goes on with a run in this server, and redoes only its trials that
// were stopped or are in error. An agent that had finished is not run again.
func (s *Scheduler) Resume(ctx context.Context, id string) (*domain.Run, error) {
	var resumed *domain.Run
	err := s.Store.Update(ctx, id, func(tx *store.Tx) error {
		spent, err := spentBudget(ctx, tx)
		if err != nil {
			return err
		}
		resumed = tx.Run
		return s.Apply(ctx, tx, nil, lifecycle.Resume{Queue: s.Process.Queue, SpentBudget: spent})
	})
	if err != nil {
		return nil, err
	}
	return resumed, nil
}

// Await reads until done, or awaitLimit has passed, and returns the last value.
func Await[T any](ctx context.Context, s *Scheduler, read func() (value T, done bool, err error)) (T, error) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(ctx, awaitLimit)
	defer cancel()
	var expired firstSeen
	for {
		value, done, err := read()
		if done || err != nil || !watcher.Wait(ctx) {
			return value, err
		}
		// Its worker may be dead, with no scheduler left to notice.
		expired, _ = s.sweep(ctx, expired) // the next read reports a database that is down
	}
}
