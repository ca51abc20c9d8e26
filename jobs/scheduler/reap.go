package scheduler

import (
	"context"
	"time"

	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// reapDelay is how long a lease must be seen expired before it is taken. After
// a suspend or a database restart all leases look expired, and a living
// worker needs a moment to renew its own.
const reapDelay = 3 * time.Second

// firstSeen has when each lease that is still expired was first seen so.
type firstSeen map[store.Expiry]time.Time

// sweep reaps what has been expired for reapDelay. It takes what the sweep before it returned.
func (s *Scheduler) sweep(ctx context.Context, before firstSeen) (firstSeen, error) {
	if s.Process.Private() {
		if err := s.Store.RenewOwner(ctx, s.Process.Queue); err != nil {
			return nil, err
		}
	}
	expired, err := s.Store.Expired(ctx)
	if err != nil {
		return nil, err
	}
	after := firstSeen{}
	for _, e := range expired {
		if since, seen := before[*e]; !seen {
			after[*e] = time.Now()
		} else if time.Since(since) < reapDelay {
			after[*e] = since
		} else if err := s.reap(ctx, *e); err != nil {
			return after, err
		}
	}
	return after, nil
}

func (s *Scheduler) reap(ctx context.Context, e store.Expiry) error {
	if e.TrialID == "" {
		return s.RequestStop(ctx, e.RunID, "The command that was working on this run ended without stopping it.")
	}
	return s.Store.Update(ctx, e.RunID, func(tx *store.Tx) error {
		t, err := tx.Trial(ctx, e.TrialID)
		if err != nil {
			return err
		}
		if t.Epoch == e.Epoch {
			s.Log.WarnContext(ctx, "a trial's lease ran out",
				"run", t.RunID, "trial", t.ID, "phase", t.Phase, "claimed", t.Claimed)
		}
		return s.Apply(ctx, tx, t, lifecycle.LeaseExpired{Epoch: e.Epoch})
	})
}
