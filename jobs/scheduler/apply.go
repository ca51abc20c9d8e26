package scheduler

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store"
)

// Apply takes tx's run and t through an event, and through the answers to the questions that follow from it.
// t must have been read in tx, and is nil for an event about the whole run.
// An event that the state does not allow gives a [domain.Conflict] or [store.ErrLeaseLost].
func (s *Scheduler) Apply(ctx context.Context, tx *store.Tx, t *domain.Trial, event lifecycle.Event) error {
	if t == nil {
		t = &domain.Trial{}
	}
	for event != nil {
		state, effects := lifecycle.Step(lifecycle.State{Run: *tx.Run, Trial: *t, Now: time.Now().UTC()}, event)
		*tx.Run, *t, event = state.Run, state.Trial, nil
		for _, effect := range effects {
			var err error
			if event, err = s.execute(ctx, tx, state, effect); err != nil {
				return err
			}
		}
	}
	return nil
}

// execute carries out one effect, and returns the answer if it is a question.
func (s *Scheduler) execute(
	ctx context.Context, tx *store.Tx, state lifecycle.State, effect lifecycle.Effect,
) (answer lifecycle.Event, err error) {
	t := state.Trial
	switch e := effect.(type) {
	case lifecycle.Save:
		err = tx.Save(ctx, &e.Trial)
	case lifecycle.Emit:
		tx.Emit(e.Event)
	case lifecycle.Enqueue:
		args := PhaseArgs{RunID: e.Trial.RunID, TrialID: e.Trial.ID, Epoch: e.Trial.Epoch}
		_, err = s.Jobs.InsertTx(ctx, tx.Tx, args, &river.InsertOpts{Queue: WorkerQueue(e.Trial.Worker)})
	case lifecycle.Delay:
		err = tx.Delay(ctx, &t, e.Wait)
	case lifecycle.SaveAudit:
		err = tx.SaveAudit(ctx, e.Benchmark, e.Audit)
	case lifecycle.CountTrial:
		tx.AfterCommit(func() { countTrial(ctx, &e.Record) })
	case lifecycle.CountFault:
		tx.AfterCommit(func() { countFault(ctx, e.Reason) })
	case lifecycle.StopWaiting:
		err = tx.StopWaiting(ctx, state.Now)
	case lifecycle.StopUnpaid:
		err = tx.StopUnpaid(ctx, state.Now)
	case lifecycle.Refuse:
		err = e.Why
	case lifecycle.LeaseLost:
		err = store.ErrLeaseLost
	default:
		return ask(ctx, tx, t, effect)
	}
	return nil, err
}

func ask(ctx context.Context, tx *store.Tx, t domain.Trial, question lifecycle.Effect) (lifecycle.Event, error) {
	switch q := question.(type) {
	case lifecycle.PickWorker:
		worker, err := tx.PickWorker(ctx, &t, q.Role)
		return lifecycle.WorkerPicked{Worker: worker}, err
	case lifecycle.RecoverWork:
		finished, err := tx.TakeFinished(ctx, &t)
		if err == nil {
			err = tx.SealCheckpoints(ctx, &t)
		}
		return lifecycle.WorkRecovered{Record: t.Record, Finished: finished}, err
	case lifecycle.ReadBudget:
		spent, err := spentBudget(ctx, tx)
		return lifecycle.BudgetRead{SpentBudget: spent}, err
	case lifecycle.CheckOpen:
		open, err := tx.FirstOpen(ctx)
		return lifecycle.OpenChecked{AnyOpen: open != nil}, err
	case lifecycle.ListLeased:
		trials, err := tx.Leased(ctx)
		return lifecycle.LeasedListed{Trials: trials}, err
	case lifecycle.ListLatest:
		trials, err := tx.LatestEnded(ctx, q.Limit)
		return lifecycle.LatestListed{Trials: trials}, err
	case lifecycle.Reopen:
		begun, err := tx.Reopen(ctx, q.Agents)
		if err != nil {
			return nil, err
		}
		open, err := tx.FirstOpen(ctx)
		return lifecycle.Reopened{Resume: q.Resume, Begun: begun, AnyOpen: open != nil}, err
	}
	return nil, fmt.Errorf("unknown effect %T", question)
}

func spentBudget(ctx context.Context, tx *store.Tx) (string, error) {
	allowances, err := tx.Allowances(ctx)
	return domain.SpentBudget(allowances), err
}

// Send applies an event in a transaction of its own. trialID is empty for an event about the whole run.
func (s *Scheduler) Send(ctx context.Context, runID, trialID string, event lifecycle.Event) error {
	return s.Store.Update(ctx, runID, func(tx *store.Tx) (err error) {
		var t *domain.Trial
		if trialID != "" {
			if t, err = tx.Trial(ctx, trialID); err != nil {
				return err
			}
		}
		return s.Apply(ctx, tx, t, event)
	})
}
