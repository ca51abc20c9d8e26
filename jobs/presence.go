package jobs

import (
	"context"
	"os"
	"time"

	"github.com/riverqueue/river"

	"assay/jobs/domain"
	"assay/jobs/scheduler"
)

// offers lists what this process can run right now.
func (s *Service) offers() []string {
	offers := []string{}
	for _, role := range s.opts.Roles {
		offers = append(offers, string(role))
	}
	for _, p := range s.opts.Library.Catalog.All() {
		if p.Err == nil && (p.Agent == nil || s.opts.Library.AgentMissing(p, s.opts.Secrets) == nil) {
			offers = append(offers, p.Name())
		}
		if p.Err == nil && p.Benchmark != nil {
			offers = append(offers, s.opts.Library.Credentials(p)...)
		}
	}
	for _, name := range s.opts.Providers.Names() {
		if s.opts.Providers[name].Missing == "" {
			offers = append(offers, domain.ProviderOffer(name))
		}
	}
	return offers
}

// announce is the heartbeat. If changed is true, it also wakes the schedulers.
func (s *Service) announce(ctx context.Context, changed bool) error {
	host, _ := os.Hostname() // only for people to read
	about := domain.WorkerAbout{
		Host: host, PID: os.Getpid(), Version: s.opts.Version, Isolation: string(s.opts.Library.Runtime.Isolation()),
	}
	for _, role := range s.opts.Roles {
		about.Roles = append(about.Roles, string(role))
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return s.opts.Store.Announce(ctx, domain.Worker{
		ID: s.process.ID, Queue: s.process.Queue, Offers: s.offers(), About: about, Draining: s.draining.Load(),
	}, changed)
}

// keepAnnouncing announces the process every second until ctx ends.
func (s *Service) keepAnnouncing(ctx context.Context) {
	for changed := true; ; {
		// After a failure the schedulers may take it for dead. They log a database that is down.
		changed = s.announce(ctx, changed) != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// retire takes the process off the list, with the jobs that it and long-dead ones never took.
func (s *Service) retire(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	ids, _ := s.opts.Store.Retire(ctx, s.process.ID) // if this fails, a process that ends later removes it
	for _, id := range ids {
		//nolint:errcheck // a job that is left is never taken
		s.river.JobDeleteMany(ctx, river.NewJobDeleteManyParams().Queues(scheduler.WorkerQueue(id)).First(10_000))
	}
}

// Drain makes the process take no more jobs, and waits until those that it has
// are done, [Options.Drain] has passed, or ctx ends.
func (s *Service) Drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Drain)
	defer cancel()
	s.draining.Store(true)
	watcher := s.opts.Store.Watch("")
	defer watcher.Close()
	s.announce(ctx, true) //nolint:errcheck // it is said again every second
	for told := false; s.worker.Busy(); told = true {
		if !told {
			s.opts.Log.InfoContext(ctx, "finishing the jobs under way; a second signal ends them now",
				"limit", s.opts.Drain.String())
		}
		if !watcher.Wait(ctx) {
			return
		}
	}
}
