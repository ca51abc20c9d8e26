package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// Transition changes a trial's state, with its run locked.
type Transition func(context.Context, *store.Tx, *domain.Trial) error

func save(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	tx.Emit(domain.Event{
		Type: domain.EventTrial, Status: string(t.Record.Status), TrialID: t.ID, TaskKey: t.Record.TaskKey,
		Message: t.Record.Message,
	})
	return tx.Save(ctx, t)
}

// admit gives a waiting trial a slot and a new try.
func (s *Scheduler) admit(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	if t.Phase == domain.PhaseBaseline {
		allowances, err := tx.Allowances(ctx)
		if err != nil {
			return err
		} else if spent := domain.SpentBudget(allowances); spent != "" {
			return outOfBudget(ctx, tx, spent)
		}
		t.Record.Provenance.Concurrency = s.Concurrency
	} else {
		// Its agent may have run under another limit. The record has the larger.
		t.Record.Provenance.Concurrency = max(t.Record.Provenance.Concurrency, s.Concurrency)
	}
	if strings.HasPrefix(tx.Run.Message, waitingFor) {
		tx.Run.Message = ""
	}
	if tx.Run.Status == domain.RunQueued {
		tx.SetStatus(domain.RunRunning)
	}
	r := &t.Record
	r.Try++
	if t.Phase == domain.PhaseBaseline {
		r.Status, r.StartedAt, r.ArtifactPrefix = result.Running, new(time.Now().UTC()), domain.TryPrefix(r)
	} else if r.Status = result.Evaluating; r.StartedAt == nil {
		r.StartedAt = new(time.Now().UTC())
	}
	t.Leased = true
	return s.handOver(ctx, tx, t)
}

// Advance moves a trial to its next phase, unless a user has ended it meanwhile.
func (s *Scheduler) Advance(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	t.Phase, t.Claimed = phases[t.Phase].next, false
	if t.Phase == domain.PhaseIndex && tx.Run.Settings.Retrieval == nil {
		t.Phase = domain.PhaseAgent
	}
	if t.Cancel != "" {
		return cancelTrial(ctx, tx, t, t.Cancel)
	}
	if t.Phase == domain.PhaseEvaluate {
		t.Record.Status = result.Evaluating
	}
	return s.handOver(ctx, tx, t)
}

// handOver passes the lease to a worker that can do the trial's phase.
func (s *Scheduler) handOver(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	worker, err := tx.PickWorker(ctx, t, string(phases[t.Phase].role))
	if err != nil {
		return err
	} else if worker == "" {
		return unassign(ctx, tx, t)
	}
	t.Epoch, t.Worker = t.Epoch+1, worker
	_, err = s.Jobs.InsertTx(ctx, tx.Tx, PhaseArgs{RunID: t.RunID, TrialID: t.ID, Epoch: t.Epoch},
		&river.InsertOpts{Queue: WorkerQueue(worker)})
	if err != nil {
		return err
	}
	if t.Phase == domain.PhaseIndex || t.Phase == domain.PhaseAgent {
		return tx.Save(ctx, t) // still running: no news
	}
	return save(ctx, tx, t)
}

func release(t *domain.Trial) {
	t.Leased, t.Claimed, t.Cancel = false, false, ""
	t.Epoch++
}

// Finish stores a trial whose record is final, and frees its slot.
func Finish(ctx context.Context, tx *store.Tx, t *domain.Trial) error {
	release(t)
	if err := save(ctx, tx, t); err != nil {
		return err
	}
	if err := noteAudit(ctx, tx, t); err != nil {
		return err
	}
	tx.AfterCommit(func() { countTrial(ctx, &t.Record) })
	if t.Record.Status == result.Stopped && !tx.Run.StopRequested {
		allowances, err := tx.Allowances(ctx)
		if err != nil {
			return err
		}
		return outOfBudget(ctx, tx, cmp.Or(domain.SpentBudget(allowances), "budget was spent"))
	}
	if err := pauseIfHopeless(ctx, tx, t); err != nil {
		return err
	}
	return settleRun(ctx, tx)
}

// outOfBudget ends the trials that have not begun. Those under way were paid for, and go on.
func outOfBudget(ctx context.Context, tx *store.Tx, spent string) error {
	tx.Run.StopRequested, tx.Run.Message = true, "The "+spent+"."
	if err := tx.StopUnpaid(ctx, time.Now().UTC()); err != nil {
		return err
	}
	return settleRun(ctx, tx)
}

func stopRun(ctx context.Context, tx *store.Tx, message string) error {
	if tx.Run.Status.Final() {
		return nil
	}
	tx.Run.StopRequested, tx.Run.Message = true, message
	if err := tx.StopWaiting(ctx, time.Now().UTC()); err != nil {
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
		tx.SetStatus(domain.RunStopped)
	} else if tx.Run.Status != domain.RunPaused {
		tx.SetStatus(domain.RunCompleted)
	}
	return nil
}

// cancelTrial ends a trial at once, or asks its worker to.
func cancelTrial(ctx context.Context, tx *store.Tx, t *domain.Trial, status result.Status) error {
	if t.Claimed {
		t.Cancel = status
		return tx.Save(ctx, t)
	}
	MarkCancelled(&t.Record, status)
	return Finish(ctx, tx, t)
}

func MarkCancelled(r *result.Trial, status result.Status) {
	markUnjudged(r, status, nil, domain.StoppedMessage)
	if status == result.Skipped {
		r.Message = "The trial was skipped."
	}
}

func MarkError(r *result.Trial, reason, message string) {
	markUnjudged(r, result.Error, &reason, fmt.Sprintf("%.4000s", message))
}

func markUnjudged(r *result.Trial, status result.Status, reason *string, message string) {
	for i := range r.Stages {
		if r.Stages[i].Status == result.StageRunning {
			r.Stages[i].Status = result.StagePending
		}
	}
	r.Judgement = result.Judgement{Evidence: result.EvidenceNone, Reason: reason, Message: message, Stages: r.Stages}
	MarkEnded(r, status)
}

func MarkEnded(r *result.Trial, status result.Status) {
	r.Status, r.FinishedAt = status, new(time.Now().UTC())
}

// phases has who does each phase, and which follows. The baseline runs where the
// evaluation will, so that both have the same limits.
var phases = map[domain.Phase]struct {
	role domain.Role
	next domain.Phase
}{
	domain.PhaseBaseline: {domain.RoleEvaluator, domain.PhaseIndex},
	domain.PhaseIndex:    {domain.RoleAgent, domain.PhaseAgent},
	domain.PhaseAgent:    {domain.RoleAgent, domain.PhaseEvaluate},
	domain.PhaseEvaluate: {domain.RoleEvaluator, ""},
}
