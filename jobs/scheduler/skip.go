package scheduler

import (
	"context"
	"fmt"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// Current returns a run's first trial that is under way, or else its next one.
func (s *Scheduler) Current(ctx context.Context, runID string) (result.Trial, error) {
	var id string
	err := s.Store.Update(ctx, runID, func(tx *store.Tx) error {
		t, err := current(ctx, tx)
		if err == nil {
			id = t.ID
		}
		return err
	})
	if err != nil {
		return result.Trial{}, err
	}
	return s.record(ctx, id)
}

func current(ctx context.Context, tx *store.Tx) (*domain.Trial, error) {
	// A trial that waits for another try may be ahead of the one under way.
	if leased, err := tx.Leased(ctx); err != nil {
		return nil, err
	} else if len(leased) > 0 {
		return leased[0], nil
	}
	t, err := tx.FirstOpen(ctx)
	if err == nil && t == nil {
		err = domain.Conflict(fmt.Sprintf("the run is %s, and has no trial left to skip", tx.Run.Status))
	}
	return t, err
}

// SkipCurrent skips the trial that is [Scheduler.Current] at this moment.
func (s *Scheduler) SkipCurrent(ctx context.Context, runID string) (result.Trial, error) {
	return s.skip(ctx, runID, func(tx *store.Tx) (*domain.Trial, error) { return current(ctx, tx) })
}

// Skip ends one trial without a verdict. Its run goes on. [Scheduler.Unskip] undoes it.
func (s *Scheduler) Skip(ctx context.Context, trialID string) (result.Trial, error) {
	t, err := s.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Trial{}, err
	}
	return s.skip(ctx, t.RunID, func(tx *store.Tx) (*domain.Trial, error) { return tx.Trial(ctx, trialID) })
}

func (s *Scheduler) skip(
	ctx context.Context, runID string, choose func(*store.Tx) (*domain.Trial, error),
) (result.Trial, error) {
	var id string
	err := s.Store.Update(ctx, runID, func(tx *store.Tx) error {
		t, err := choose(tx)
		if err != nil {
			return err
		}
		id = t.ID
		return s.Apply(ctx, tx, t, lifecycle.Skip{})
	})
	if err != nil {
		return result.Trial{}, err
	}
	return Await(ctx, s, func() (result.Trial, bool, error) {
		t, err := s.record(ctx, id)
		return t, t.Status.Final(), err
	})
}

// Unskip brings a skipped trial back. It waits for a slot again, and a completed run
// goes on for it. In a stopped run it is stopped like the others, until that is resumed.
// An agent that had finished is not run again.
func (s *Scheduler) Unskip(ctx context.Context, trialID string) (result.Trial, error) {
	t, err := s.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Trial{}, err
	}
	if err := s.Send(ctx, t.RunID, trialID, lifecycle.Unskip{Queue: s.Process.Queue}); err != nil {
		return result.Trial{}, err
	}
	return s.record(ctx, trialID)
}

func (s *Scheduler) record(ctx context.Context, trialID string) (result.Trial, error) {
	t, err := s.Store.Trial(ctx, trialID)
	if err != nil {
		return result.Trial{}, err
	}
	return t.Record, nil
}
