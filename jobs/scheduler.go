package jobs

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/artifacts/result"
	"assay/jobs/domain"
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
			if suspects, err = s.sweep(ctx, suspects); err == nil && !s.Private {
				err = s.explainWaits(ctx)
			}
		}
		for admitted := true; admitted && err == nil; {
			admitted, err = s.Store.Admit(ctx, s.queue, s.Concurrency, func(tx *store.Tx, t *domain.Trial) error {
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

// tidy uploads parked evidence and prunes old evidence once a minute, until ctx ends.
func (s *Service) tidy(ctx context.Context) {
	for ctx.Err() == nil {
		if err := errors.Join(s.unpark(ctx, ""), s.prune(ctx)); err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "tidying failed, and will be tried again", "error", err)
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
			return fault(result.ReasonWorkerLost, "Its worker was lost.")(ctx, tx, t)
		case t.Record.Status.Final():
			return finish(ctx, tx, t)
		}
		return s.advance(ctx, tx, t)
	})
}

const waitingFor = "Waiting for a worker with "

// explainWaits tells the runs that no worker can take what is missing.
func (s *Service) explainWaits(ctx context.Context) error {
	runs, err := s.Store.Unserved(ctx)
	if err != nil || len(runs) == 0 {
		return err
	}
	workers, err := s.Store.Workers(ctx)
	if err != nil {
		return err
	}
	for _, run := range runs {
		lacks := lacking(workers, run.Settings.Needs(domain.OfferEvaluator))
		if lacks == nil {
			lacks = lacking(workers, run.Settings.Needs(domain.OfferAgent))
		}
		message := waitingFor + "the role " + strings.Join(lacks, " and ") + "."
		if lacks == nil || message == run.Message || run.StopRequested {
			continue
		}
		err := s.Store.Update(ctx, run.ID, func(tx *store.Tx) error {
			if tx.Run.LastEvent == run.LastEvent {
				tx.Run.Message = message
				tx.Emit(domain.Event{Type: domain.EventProgress, Message: message})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lacking gives the role that needs start with, and what the closest worker
// with that role lacks. It gives nil if one lacks nothing.
func lacking(workers []*domain.Worker, needs []string) []string {
	var fewest []string
	for _, w := range workers {
		if w.Queue != domain.SharedQueue || w.Draining || !slices.Contains(w.Offers, needs[0]) {
			continue
		}
		lacks := slices.DeleteFunc(slices.Clone(needs), func(need string) bool {
			return slices.Contains(w.Offers, need)
		})
		if len(lacks) == 0 {
			return nil
		} else if fewest == nil || len(lacks) < len(fewest) {
			fewest = lacks
		}
	}
	return append([]string{needs[0]}, fewest...)
}
