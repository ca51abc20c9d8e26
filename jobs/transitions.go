package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/store"
)

// maxWorkersLost bounds the tries of a trial that takes its workers down with it.
const maxWorkersLost = 3

// transition changes a trial's state, with its run locked.
type transition func(context.Context, *store.Tx, *store.Trial) error

func save(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	tx.Emit(store.Event{Type: store.EventTrial, Status: string(t.Record.Status), TrialID: t.ID, TaskKey: t.Record.TaskKey, Message: t.Record.Message})
	return tx.Save(ctx, t)
}

// admit gives a waiting trial a slot and a new try.
func (s *Service) admit(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	if t.Phase == store.PhaseBaseline && budgetSpent(tx.Run) {
		return stopRun(ctx, tx, "The run's budget is spent.")
	}
	if tx.Run.Status == store.RunQueued {
		tx.SetStatus(store.RunRunning)
	}
	r := &t.Record
	r.Try++
	if t.Phase == store.PhaseBaseline {
		r.Status, r.StartedAt, r.ArtifactPrefix = result.Running, new(time.Now().UTC()), tryPrefix(r)
	} else if r.Status = result.Evaluating; r.StartedAt == nil {
		r.StartedAt = new(time.Now().UTC())
	}
	t.Leased = true
	return s.handOver(ctx, tx, t)
}

// advance moves a trial to its next phase, unless a user has ended it meanwhile.
func (s *Service) advance(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	t.Phase, t.Claimed = phases[t.Phase].next, false
	if t.Phase == store.PhaseIndex && tx.Run.Settings.Retrieval == nil {
		t.Phase = store.PhaseAgent
	}
	if t.Cancel != "" {
		return cancelTrial(ctx, tx, t, t.Cancel)
	}
	if t.Phase == store.PhaseEvaluate {
		t.Record.Status = result.Evaluating
	}
	return s.handOver(ctx, tx, t)
}

func tryPrefix(r *result.Trial) string {
	return artifacts.TryPrefix(r.RunID, r.TaskKey, r.Repeat, r.Try)
}

// handOver passes the lease to whichever worker takes the phase's job.
func (s *Service) handOver(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	t.Epoch++
	_, err := s.river.InsertTx(ctx, tx.Tx, phaseArgs{RunID: t.RunID, TrialID: t.ID, Epoch: t.Epoch},
		&river.InsertOpts{Queue: queueName(t.Phase, tx.Run.Queue)})
	if err != nil {
		return err
	}
	if t.Phase == store.PhaseIndex || t.Phase == store.PhaseAgent {
		return tx.Save(ctx, t) // still running: no news
	}
	return save(ctx, tx, t)
}

func release(t *store.Trial) {
	t.Leased, t.Claimed, t.Cancel = false, false, ""
	t.Epoch++
}

// finish stores a trial whose record is final, and frees its slot.
func finish(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	release(t)
	if err := save(ctx, tx, t); err != nil {
		return err
	}
	if err := noteAudit(ctx, tx, t); err != nil {
		return err
	}
	// The next trials would only fail the same way.
	if hasReason(t.Record.Judgement, result.ReasonProviderFailed) && !tx.Run.StopRequested {
		tx.Run.Message = fmt.Sprintf("To go on, run assay resume %s. It paused because %s", tx.Run.ID, t.Record.Message)
		tx.SetStatus(store.RunPaused)
	}
	return settleRun(ctx, tx)
}

func stopRun(ctx context.Context, tx *store.Tx, message string) error {
	if tx.Run.Status.Final() {
		return nil
	}
	tx.Run.StopRequested, tx.Run.Message = true, message
	if err := tx.StopWaiting(ctx); err != nil {
		return err
	}
	leased, err := tx.Leased(ctx)
	if err != nil {
		return err
	}
	for _, t := range leased {
		if err := cancelTrial(ctx, tx, t, result.Stopped); err != nil {
			return err
		}
	}
	return settleRun(ctx, tx)
}

// settleRun ends the run if no trial is left.
func settleRun(ctx context.Context, tx *store.Tx) error {
	if open, err := tx.FirstOpen(ctx); err != nil || open != nil || tx.Run.Status.Final() {
		return err
	}
	if tx.Run.StopRequested {
		tx.SetStatus(store.RunStopped)
	} else if tx.Run.Status != store.RunPaused {
		tx.SetStatus(store.RunCompleted)
	}
	return nil
}

// cancelTrial ends a trial at once, or asks its worker to.
func cancelTrial(ctx context.Context, tx *store.Tx, t *store.Trial, status result.Status) error {
	if t.Claimed {
		t.Cancel = status
		return tx.Save(ctx, t)
	}
	markCancelled(&t.Record, status)
	return finish(ctx, tx, t)
}

// requeue frees the slot of a trial whose worker has gone. An agent that has
// finished is not run again: only its evaluation is.
func requeue(ctx context.Context, tx *store.Tx, t *store.Trial) error {
	r := &t.Record
	switch {
	case t.Cancel != "":
		markCancelled(r, t.Cancel)
		return finish(ctx, tx, t)
	case t.WorkersLost >= maxWorkersLost:
		markError(r, result.ReasonWorkerLost, fmt.Sprintf("Its worker was lost %d times.", t.WorkersLost))
		return finish(ctx, tx, t)
	case t.Phase == store.PhaseEvaluate:
		r.Status, r.Judgement, r.FinishedAt = result.Evaluating, unjudged(tx.Run.Settings), nil
	default:
		t.Phase, t.Record = store.PhaseBaseline, unstarted(t.Record, tx.Run.Settings)
	}
	release(t)
	return save(ctx, tx, t)
}

func markCancelled(r *result.Trial, status result.Status) {
	markUnjudged(r, status, nil, store.StoppedMessage)
	if status == result.Skipped {
		r.Message = "The trial was skipped."
	}
}

func markError(r *result.Trial, reason, message string) {
	markUnjudged(r, result.Error, &reason, fmt.Sprintf("%.4000s", message))
}

func markUnjudged(r *result.Trial, status result.Status, reason *string, message string) {
	for i := range r.Stages {
		if r.Stages[i].Status == result.StageRunning {
			r.Stages[i].Status = result.StagePending
		}
	}
	r.Judgement = result.Judgement{Evidence: result.EvidenceNone, Reason: reason, Message: message, Stages: r.Stages}
	markEnded(r, status)
}

func markEnded(r *result.Trial, status result.Status) {
	r.Status, r.FinishedAt = status, new(time.Now().UTC())
}

// measureOverhead sets what the platform itself has cost a trial that has ended.
func measureOverhead(r *result.Trial, origin store.Origin) {
	spent := []*float64{r.BaselineSeconds, r.EvaluateSeconds}
	if !origin.Given() {
		spent = append(spent, r.AgentSeconds, r.ProviderWaitSeconds, r.SelfCheckSeconds)
	}
	overhead := r.FinishedAt.Sub(*r.StartedAt)
	for _, seconds := range spent {
		if seconds != nil {
			overhead -= time.Duration(*seconds * float64(time.Second))
		}
	}
	r.OverheadSeconds = result.Seconds(max(0, overhead))
}
