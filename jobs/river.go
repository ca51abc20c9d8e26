package jobs

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"assay/jobs/domain"
	"assay/jobs/exchange"
	"assay/jobs/index"
	"assay/jobs/scheduler"
	"assay/jobs/store"
)

func newRiver(o Options, process domain.Process, workers *river.Workers) (*river.Client[pgx.Tx], error) {
	config := &river.Config{
		Logger: slog.New(warningsOnly{o.Log.Handler()}),
		// Leases and the scheduler do the retrying, so River's limits only clear its own rows.
		MaxAttempts:          1,
		JobTimeout:           72 * time.Hour,
		RescueStuckJobsAfter: 73 * time.Hour,
		FetchCooldown:        river.FetchCooldownMin,
		Workers:              workers,
		Queues:               queuesOf(process),
	}
	// A pooler in transaction mode passes no notifications on.
	if o.Store.Pooled {
		config.PollOnly, config.FetchPollInterval = true, store.PooledPoll
	}
	return river.NewClient(riverpgxv5.New(o.Store.Pool), config)
}

// queuesOf lists the queues that a process takes jobs from.
func queuesOf(p domain.Process) map[string]river.QueueConfig {
	queues := map[string]river.QueueConfig{}
	if p.Has(domain.RoleAgent) || p.Has(domain.RoleEvaluator) {
		// The scheduler sets the limit. The rest is for jobs whose lease is gone but which have not yet returned.
		queues[scheduler.WorkerQueue(p.ID)] = river.QueueConfig{MaxWorkers: 2 * MaxConcurrency}
	}
	if p.Has(domain.RoleAgent) {
		queues[index.Queue(p)] = river.QueueConfig{MaxWorkers: 2}
	}
	if p.Has(domain.RoleScheduler) {
		queues[exchange.Queue(p)] = river.QueueConfig{MaxWorkers: 2}
	}
	return queues
}

// warningsOnly keeps River's chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
