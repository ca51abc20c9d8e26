package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"assay/jobs/domain"
	"assay/jobs/evidence"
)

// Start begins to take jobs, and must be followed by [Service.Run]. It is the
// last step that fails if the database is away.
func (s *Service) Start(ctx context.Context) error {
	if !s.takesJobs() {
		return nil
	}
	// River may leave a queue unserved, and say nothing, if it loses its connection while it starts.
	// A connection that is held meanwhile shows whether the database restarted.
	err := s.opts.Store.Pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return cmp.Or(s.river.Start(context.WithoutCancel(ctx)), conn.Ping(ctx))
	})
	if err != nil {
		return errors.Join(fmt.Errorf("start the workers: %w", err), s.stopJobs(ctx))
	}
	return nil
}

// Run plays the process's roles until ctx ends. A trial that is under way
// then goes back to wait for another worker.
func (s *Service) Run(ctx context.Context) error {
	after := context.WithoutCancel(ctx)
	defer s.retire(after)
	var loops sync.WaitGroup
	loops.Go(func() { s.keepAnnouncing(ctx) })
	if s.process.Has(domain.RoleScheduler) {
		loops.Go(func() { s.Scheduler.Run(ctx) })
		loops.Go(func() { s.tidy(ctx) })
	}
	loops.Wait()
	s.draining.Store(true)
	s.announce(after, false) //nolint:errcheck // if this fails, its heartbeat runs out instead
	err := s.stopJobs(ctx)
	if s.process.Private() {
		s.unparkAtExit(after)
	}
	return err
}

func (s *Service) takesJobs() bool { return len(queuesOf(s.process)) > 0 }

func (s *Service) stopJobs(ctx context.Context) error {
	if !s.takesJobs() {
		return nil
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	return s.river.StopAndCancel(stopping)
}

// tidy uploads parked evidence and prunes old evidence once a minute, until ctx ends.
func (s *Service) tidy(ctx context.Context) {
	for ctx.Err() == nil {
		if err := errors.Join(s.Evidence.Unpark(ctx, ""), s.prune(ctx)); err != nil && ctx.Err() == nil {
			s.opts.Log.WarnContext(ctx, "tidying failed, and will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

func (s *Service) prune(ctx context.Context) error {
	preferences, err := s.Settings.Preferences(ctx)
	if err != nil || preferences.RetentionBytes == 0 {
		return err
	}
	return s.Evidence.Prune(ctx, preferences.RetentionBytes)
}

// unparkAtExit is a command's last attempt, since no scheduler may run after it.
func (s *Service) unparkAtExit(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, evidence.ParkAfter)
	defer cancel()
	if err := s.Evidence.Unpark(ctx, ""); err != nil {
		s.opts.Log.WarnContext(ctx, "some evidence may wait in the database for the next scheduler", "error", err)
	}
}
