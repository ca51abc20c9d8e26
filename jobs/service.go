// Package jobs is the life cycle of runs.
//
// [Service.Submit] refuses what cannot work and freezes the rest. The
// scheduler admits a trial when a slot is free, by giving it a lease. River
// jobs then pass the lease along: baseline, index, agent, evaluate. A worker
// renews the lease while it works, and may change the trial only while it
// holds it. The scheduler takes back a lease that has run out.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"go.opentelemetry.io/otel"

	"assay/artifacts"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/store"
)

// MaxConcurrency bounds [Options.Concurrency].
const MaxConcurrency = 256

var tracer = otel.Tracer("assay/jobs")

// Role is one of the things that a process can do.
type Role string

// The values of [Role].
const (
	RoleAPI       Role = "api"
	RoleScheduler Role = "scheduler"
	RoleAgent     Role = "agent"
	RoleEvaluator Role = "evaluator"
)

// Roles lists every role.
func Roles() []Role { return []Role{RoleAPI, RoleScheduler, RoleAgent, RoleEvaluator} }

// Options configure a [Service].
type Options struct {
	Store     *store.Store
	Objects   *artifacts.Store
	Library   *library.Library
	Providers Providers
	// Secrets are the variables that an agent may name.
	Secrets map[string]string
	Limits  domain.Limits
	// Timeout is an agent's time, for a run that names none.
	Timeout time.Duration
	// RetentionBytes caps the stored evidence, unless it is 0.
	RetentionBytes int64
	// Concurrency is how many trials may run at once, across all processes.
	Concurrency int
	// Drain is how long a trial's job may go on once the process is told to end.
	Drain     time.Duration
	Retrieval Retrieval
	Ollama    *Ollama
	Roles     []Role
	// Private makes this process work only on the runs submitted to it, and no
	// other process work on those.
	Private bool
	// Version is recorded with each trial. Build tells one binary from another.
	Version, Build string
	Log            *slog.Logger
	// Progress tells of a download that a submission has to wait for.
	Progress library.Progress
}

// Service runs runs.
type Service struct {
	Options
	// id names this process among the workers.
	id       string
	queue    string
	draining atomic.Bool
	// busy counts the trials' jobs under way here.
	busy  atomic.Int64
	river *river.Client[pgx.Tx]
	// works is true if the process has a role that takes jobs.
	works bool
}

// New returns a service that accepts runs. [Service.Start] and [Service.Run] work on them.
func New(opts Options) (*Service, error) {
	s := &Service{Options: opts, id: strings.ReplaceAll(newID(), "-", ""), queue: domain.SharedQueue}
	s.Concurrency = max(1, s.Concurrency)
	if opts.Private {
		s.queue = s.id
	}
	config := &river.Config{
		Logger: slog.New(warningsOnly{opts.Log.Handler()}),
		// Leases and the scheduler do the retrying, so River's limits only clear its own rows.
		MaxAttempts:          1,
		JobTimeout:           72 * time.Hour,
		RescueStuckJobsAfter: 73 * time.Hour,
		FetchCooldown:        river.FetchCooldownMin,
		Workers:              river.NewWorkers(),
		Queues:               map[string]river.QueueConfig{},
	}
	// A pooler in transaction mode passes no notifications on.
	if opts.Store.Pooled {
		config.PollOnly, config.FetchPollInterval = true, store.PooledPoll
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[phaseArgs]) error {
		return s.work(ctx, job.Args)
	}))
	if slices.Contains(opts.Roles, RoleAgent) || slices.Contains(opts.Roles, RoleEvaluator) {
		// The scheduler sets the limit. The rest is for jobs whose lease is gone but which have not yet returned.
		config.Queues[workerQueue(s.id)] = river.QueueConfig{MaxWorkers: 2 * MaxConcurrency}
	}
	s.addIndexJobs(config)
	s.addArchiveJobs(config)
	s.works = len(config.Queues) > 0
	var err error
	if s.river, err = river.NewClient(riverpgxv5.New(opts.Store.Pool), config); err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return s, nil
}

// Start begins to take jobs, and must be followed by [Service.Run]. It is the
// last step that fails if the database is away.
func (s *Service) Start(ctx context.Context) error {
	if !s.works {
		return nil
	}
	// River may leave a queue unserved, and say nothing, if it loses its connection while it starts.
	err := s.Store.Pool.AcquireFunc(ctx, func(witness *pgxpool.Conn) error {
		return cmp.Or(s.river.Start(context.WithoutCancel(ctx)), witness.Ping(ctx))
	})
	if err != nil {
		return errors.Join(fmt.Errorf("start the workers: %w", err), s.stopJobs(ctx))
	}
	return nil
}

// Run plays the process's roles until ctx ends. A trial that is under way
// then goes back to wait for another worker.
func (s *Service) Run(ctx context.Context) error {
	defer s.retire(context.WithoutCancel(ctx))
	var present sync.WaitGroup
	present.Go(func() { s.stayPresent(ctx) })
	if slices.Contains(s.Roles, RoleScheduler) {
		defer s.observeQueue()()
		s.schedule(ctx)
	}
	present.Wait()
	s.draining.Store(true)
	//nolint:errcheck // then its trials wait until it is seen to be silent
	s.announce(context.WithoutCancel(ctx), false)
	err := s.stopJobs(ctx)
	if s.Private {
		s.unparkAtExit(ctx)
	}
	return err
}

func (s *Service) stopJobs(ctx context.Context) error {
	if !s.works {
		return nil
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	return s.river.StopAndCancel(stopping)
}

// warningsOnly keeps River's chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
