package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"assay/agentrun"
	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/scheduler"
	"assay/jobs/store"
	"assay/jobs/viewer"
)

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

// phases fill in the job's record, and end the trial by giving it a final status.
var phases = map[domain.Phase]func(*job, context.Context) error{
	domain.PhaseBaseline: (*job).baseline,
	domain.PhaseIndex:    (*job).index,
	domain.PhaseAgent:    (*job).agent,
	domain.PhaseEvaluate: (*job).evaluate,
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
