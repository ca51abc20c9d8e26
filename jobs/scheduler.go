package jobs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"assay/jobs/store"
)

// reapDelay is how long a lease must be seen expired before it is taken. After
// a suspend or a database restart all leases look expired, and a living
// worker needs a moment to renew its own.
const reapDelay = 3 * time.Second

// schedule admits and reaps until ctx ends. Any number of processes may do so.
func (s *Service) schedule(ctx context.Context) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	var tidying sync.WaitGroup
	defer tidying.Wait()
	tidying.Go(func() { s.tidy(ctx) })
	var lastSweep time.Time
	suspects := map[store.Expiry]time.Time{}
	for {
		var err error
		if time.Since(lastSweep) >= time.Second {
			lastSweep = time.Now()
			suspects, err = s.sweep(ctx, suspects)
		}
		for admitted := true; admitted && err == nil; {
			admitted, err = s.Store.Admit(ctx, s.queue, slots, func(tx *store.Tx, t *store.Trial) error { return s.admit(ctx, tx, t) })
		}
		if err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "scheduling failed, and will be tried again", "error", err)
		}
		if !watcher.Wait(ctx) {
			return
		}
	}
}

// tidy prunes old evidence once a minute, until ctx ends.
func (s *Service) tidy(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.prune(ctx); err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "pruning failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

// sweep reaps what has been expired for reapDelay, and returns since when the rest has.
func (s *Service) sweep(ctx context.Context, before map[store.Expiry]time.Time) (map[store.Expiry]time.Time, error) {
	if s.Private {
		if err := s.Store.RenewOwner(ctx, s.queue); err != nil {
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

func (s *Service) reap(ctx context.Context, e store.Expiry) error {
	if e.TrialID == "" {
		return s.requestStop(ctx, e.RunID, "The command that was working on this run ended without stopping it.")
	}
	return s.Store.Update(ctx, e.RunID, func(tx *store.Tx) error {
		t, err := tx.Trial(ctx, e.TrialID)
		if err != nil || t.Epoch != e.Epoch {
			return err
		}
		s.Log.WarnContext(ctx, "a trial's lease ran out", "run", t.RunID, "trial", t.ID, "phase", t.Phase, "claimed", t.Claimed)
		if t.Claimed {
			t.WorkersLost++
		} else {
			t.Record.Try-- // nobody worked on this one, so it is still to come
			tx.Emit(store.Event{
				Type: store.EventProgress, TrialID: t.ID, TaskKey: t.Record.TaskKey,
				Message: fmt.Sprintf("waiting for a process with the role %s", phases[t.Phase].role),
			})
		}
		return requeue(ctx, tx, t)
	})
}
