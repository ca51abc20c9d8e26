package jobs

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
)

// Each process has a queue of its own, and a trial's job goes to the one that
// is chosen for it. A shared queue could neither spread trials evenly nor keep
// one from a worker that lacks its plugin or its key.
func workerQueue(id string) string { return "trials-" + id }

// offers lists what this process can run right now.
func (s *Service) offers() []string {
	offers := []string{}
	for _, role := range s.Roles {
		offers = append(offers, string(role))
	}
	for _, p := range s.Library.Catalog.All() {
		if p.Err == nil && (p.Agent == nil || s.AgentMissing(p) == nil) {
			offers = append(offers, p.Name())
		}
		if p.Err == nil && p.Benchmark != nil {
			offers = append(offers, s.credentials(p)...)
		}
	}
	for _, name := range s.Providers.Names() {
		if s.Providers[name].Missing == "" {
			offers = append(offers, domain.ProviderOffer(name))
		}
	}
	return offers
}

// credential names the token that a repository needs, or is "". Only a
// manifest's count, since a worker would have to run a module to learn of the others.
func credential(r library.Repository) string {
	if r.Source.TokenEnv == "" || r.Benchmark.HasModule() {
		return ""
	}
	return fmt.Sprintf("%s for %s/%s", r.Source.TokenEnv, r.Benchmark.ID, r.Name)
}

// credentials lists the tokens that this process has, or no longer needs.
func (s *Service) credentials(benchmark *plugins.Plugin) (offers []string) {
	for name, repository := range benchmark.Benchmark.Repositories {
		r := library.Repository{Benchmark: benchmark, Name: name, Repository: repository}
		if offer := credential(r); offer != "" {
			if _, provisioned := s.Library.Stored(r); provisioned || s.Library.Env[r.Source.TokenEnv] != "" {
				offers = append(offers, offer)
			}
		}
	}
	slices.Sort(offers)
	return offers
}

// AgentMissing says what this process lacks to run an agent: a local program or a secret.
func (s *Service) AgentMissing(agent *plugins.Plugin) error {
	for _, tool := range agent.Tools {
		if _, err := s.Library.LocalPath(tool); err != nil && len(tool.Conda)+len(tool.Maven) == 0 {
			return err
		}
	}
	_, err := s.secrets(*agent.Agent)
	return err
}

func (s *Service) announce(ctx context.Context, news bool) error {
	host, _ := os.Hostname() // only for people to read
	about := domain.WorkerAbout{
		Host: host, PID: os.Getpid(), Version: s.Version, Isolation: string(s.Library.Runtime.Isolation()),
	}
	for _, role := range s.Roles {
		about.Roles = append(about.Roles, string(role))
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return s.Store.Announce(ctx, domain.Worker{
		ID: s.id, Queue: s.queue, Offers: s.offers(), About: about, Draining: s.draining.Load(),
	}, news)
}

// stayPresent announces the process every second until ctx ends.
func (s *Service) stayPresent(ctx context.Context) {
	for news := true; ; {
		news = s.announce(ctx, news) != nil // the scheduler logs a database that is down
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
	ids, _ := s.Store.Retire(ctx, s.id) // then it is seen to be silent, and a later one clears up
	for _, id := range ids {
		//nolint:errcheck // nothing reads them
		s.river.JobDeleteMany(ctx, river.NewJobDeleteManyParams().Queues(workerQueue(id)).First(10_000))
	}
}

// Drain makes the process take no more jobs, and waits until those that it has
// are done, [Options.Drain] has passed, or ctx ends.
func (s *Service) Drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, s.Options.Drain)
	defer cancel()
	s.draining.Store(true)
	watcher := s.Store.Watch("")
	defer watcher.Close()
	s.announce(ctx, true) //nolint:errcheck // it is said again every second
	for told := false; s.busy.Load() > 0; told = true {
		if !told {
			s.Log.InfoContext(ctx, "finishing the jobs under way; a second signal ends them now", "limit",
				s.Options.Drain.String())
		}
		if !watcher.Wait(ctx) {
			return
		}
	}
}
