// Package worker does a trial's phases, each as a River job: baseline, index, agent, evaluate. It renews the trial's
// lease while it works, and may change the trial only while it holds that.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/providers"
	"assay/jobs/scheduler"
	"assay/jobs/store"
	"assay/rag"
)

// Worker takes the jobs that the scheduler gives this process.
type Worker struct {
	Store     *store.Store
	Objects   *artifacts.Store
	Evidence  *evidence.Keeper
	Scheduler *scheduler.Scheduler
	Library   *library.Library
	Providers providers.Providers
	Local     *providers.Local
	Engine    *rag.Engine
	Secrets   library.Secrets
	// Version is recorded with each trial. Build tells one binary from another.
	Version, Build string
	Log            *slog.Logger

	busy atomic.Int64
}

// Busy reports whether a job is under way.
func (w *Worker) Busy() bool { return w.busy.Load() > 0 }

// Work is the River job that does one phase of a trial.
func (w *Worker) Work(ctx context.Context, riverJob *river.Job[scheduler.PhaseArgs]) error {
	w.busy.Add(1)
	defer w.busy.Add(-1)
	j, err := w.claim(ctx, riverJob.Args)
	if errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrNotFound) {
		return nil // stopped, skipped, deleted or reaped while the job waited
	} else if err != nil {
		return err
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": j.run.Traceparent})
	ctx, span := tracer.Start(ctx, "job "+string(j.trial.Phase), trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(
			attribute.String("assay.run.id", j.run.ID), attribute.String("assay.trial.id", j.trial.ID),
			attribute.String("assay.task.key", j.record.TaskKey), attribute.Int("assay.try", j.record.Try),
		))
	defer span.End()

	// held lasts as long as the lease, so evidence is saved even at shutdown.
	// wanted ends at shutdown, and when a user stops or skips the trial.
	// working ends with either of them, and also when the lease cannot be renewed.
	held, lose := context.WithCancelCause(context.WithoutCancel(ctx))
	wanted, end := context.WithCancelCause(ctx)
	defer end(nil)
	working, interrupt := context.WithCancelCause(wanted)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		err := j.keepLease(held, end, interrupt)
		lose(err)
		interrupt(err)
	}()
	defer func() { lose(nil); <-renewing }()

	err = j.commitOutcome(held, working, j.runPhase(held, wanted, working))
	countJob(ctx, j)
	if j.record.Status == result.Error {
		span.SetStatus(codes.Error, j.record.Message)
	}
	if err == nil {
		return nil
	}
	// If the lease is lost while a commit is retried, err is that of the last attempt.
	if errors.Is(err, store.ErrLeaseLost) || held.Err() != nil {
		j.log.WarnContext(ctx, "the lease was lost, so this try does not count")
		err = nil
	}
	return errors.Join(err, defaultRetry.Do(ctx, func() error { return j.book(ctx, j.spent) }))
}
