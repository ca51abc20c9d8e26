// Package worker does a trial's phases, each as a River job: baseline, index, agent, evaluate. It renews the trial's
// lease while it works, and may change the trial only while it holds that.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/evidence"
	"assay/jobs/library"
	"assay/jobs/lifecycle"
	"assay/jobs/providers"
	"assay/jobs/scheduler"
	"assay/jobs/store"
	"assay/jobs/viewer"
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

// job is one phase of one trial, in the worker that claimed it.
type job struct {
	*Worker
	run   *domain.Run
	trial *domain.Trial
	// record is the trial's record, which the phase fills in.
	record *result.Trial
	// outDir takes the artifacts that the phase leaves.
	outDir string
	log    *slog.Logger
	// spent is what the agent has used, and booked what the run is known to have been told.
	spent, booked domain.Spend
	// parking is true while the phase's files go to the database.
	parking atomic.Bool
	// checkpointed is true once the database may hold checkpoints of them.
	checkpointed bool
	// uploaded is true once the phase's files are stored, and so take the place of the checkpoints.
	uploaded bool
	// allowances are the budgets, as they stood when an agent's job began.
	allowances []domain.Allowance
	view       agentrun.View
	reports    reports
	warnings   rate.Sometimes
	started    time.Time
	// retried is true if the trial waited between its agent and this phase.
	retried bool
}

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

func (w *Worker) claim(ctx context.Context, args scheduler.PhaseArgs) (*job, error) {
	j := &job{Worker: w, started: time.Now(), warnings: rate.Sometimes{Interval: time.Minute}}
	err := w.Store.Update(ctx, args.RunID, func(tx *store.Tx) (err error) {
		if j.trial, err = tx.Trial(ctx, args.TrialID); err != nil {
			return err
		}
		j.run, j.record = tx.Run, &j.trial.Record
		if j.trial.Phase == domain.PhaseAgent {
			if j.allowances, err = tx.Allowances(ctx); err != nil {
				return err
			}
		}
		return w.Scheduler.Apply(ctx, tx, j.trial, lifecycle.Claim{Epoch: args.Epoch})
	})
	if err != nil {
		return nil, err
	}
	j.log = w.Log.With("run", j.run.ID, "trial", j.trial.ID, "task", j.record.TaskKey,
		"phase", j.trial.Phase, "traceId", j.record.TraceID)
	return j, nil
}

// runPhase runs the phase and stores what it left, whether or not it failed.
func (j *job) runPhase(held, wanted, working context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			j.log.ErrorContext(held, "panic", "value", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in Assay: %v", p)
		}
	}()
	if j.outDir, err = j.Library.Runtime.TempDir("out"); err != nil {
		return err
	}
	defer sandbox.RemoveAll(j.outDir) //nolint:errcheck // the runtime sweeps what is left
	stopServing := viewer.Source{Store: j.Store, TrialID: j.trial.ID, OutDir: j.outDir, View: &j.view}.Serve(held)
	defer stopServing()
	// This phase may need the files of those before it.
	unpark := func() error { return j.Evidence.Unpark(working, j.record.ArtifactPrefix) }
	if err := retrySave(working, working, j.progress(working), unpark); err != nil {
		return err
	}
	err = j.watchingDisk(working, phases[j.trial.Phase])
	uploadErr := j.upload(held, wanted)
	j.uploaded = uploadErr == nil
	return errors.Join(err, uploadErr)
}
