package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// settleLimit is how long Stop and Skip wait for a worker to save its evidence.
const settleLimit = 40 * time.Second

// ErrConflict means that a run or a trial is not in a state that allows the request.
var ErrConflict = errors.New("conflict")

type conflict string

func (c conflict) Error() string        { return string(c) }
func (c conflict) Is(target error) bool { return target == ErrConflict }

// Conflict is an [ErrConflict] that one field of the request can settle.
type Conflict struct{ Field, Message string }

func (c *Conflict) Error() string { return c.Message }

// Is makes it an [ErrConflict].
func (c *Conflict) Is(target error) bool { return target == ErrConflict }

// An archive's request may hold a command, which nobody here chose to run.
const errImported conflict = "an imported run cannot be resumed or restarted; rescore it, or submit its request anew"

// Stop ends a run. Judged trials stay, and the one under way keeps its
// evidence. Stopping a run that has ended changes nothing.
func (s *Service) Stop(ctx context.Context, id string) (Run, error) {
	if err := s.requestStop(ctx, id, ""); err != nil {
		return Run{}, err
	}
	return await(ctx, s, func() (Run, bool, error) {
		run, err := s.Get(ctx, id)
		return run, run.Status.Final(), err
	})
}

func (s *Service) requestStop(ctx context.Context, id, message string) error {
	return s.Store.Update(ctx, id, func(tx *store.Tx) error { return stopRun(ctx, tx, message) })
}

// Resume goes on with a run in this server, and redoes only its trials that
// were stopped or are in error. An agent that had finished is not run again.
func (s *Service) Resume(ctx context.Context, id string) (Run, error) {
	var resumed *domain.Run
	err := s.Store.Update(ctx, id, func(tx *store.Tx) error {
		run := tx.Run
		if err := resumable(run); err != nil {
			return err
		}
		// Work that was paid for is still judged.
		allowances, err := tx.Allowances(ctx)
		if err != nil {
			return err
		}
		spent := spentBudget(allowances)
		nothingLeft := conflict("the " + cmp.Or(spent, "run has no trial left to do"))
		trials, err := tx.Reopen(ctx, !run.Settings.Origin.Given() && spent == "")
		if err != nil {
			return err
		}
		for _, t := range trials {
			t.Faults = 0
			keepTry(&t.Record, cmp.Or(result.OrZero(t.Record.Reason), string(t.Record.Status)), t.Record.Message)
			if err := requeue(ctx, tx, t); err != nil {
				return err
			}
		}
		if open, err := tx.FirstOpen(ctx); err != nil || open == nil {
			return cmp.Or[error](err, nothingLeft)
		}
		resumed = run
		s.reopen(tx)
		return nil
	})
	if err != nil {
		return Run{}, err
	}
	return s.counted(ctx, resumed)
}

// resumable says why a run cannot take up a trial again, if it cannot.
func resumable(run *domain.Run) error {
	switch {
	case run.Imported:
		return errImported
	case run.PrunedAt != nil:
		return conflict("the run's evidence was pruned; restart it instead")
	case run.StopRequested && !run.Status.Final():
		return conflict("the run is stopping; try again when it has")
	}
	return nil
}

// reopen has this server go on with a run.
func (s *Service) reopen(tx *store.Tx) {
	run := tx.Run
	run.Queue, run.StopRequested, run.Message, run.FinishedAt = s.queue, false, "", nil
	if run.Status != domain.RunRunning {
		tx.SetStatus(domain.RunQueued)
	}
}

// await reads until done, or settleLimit has passed, and returns the last value.
func await[T any](ctx context.Context, s *Service, read func() (value T, done bool, err error)) (T, error) {
	watcher := s.Store.Watch("")
	defer watcher.Close()
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	var suspects map[store.Expiry]time.Time
	for {
		value, done, err := read()
		if done || err != nil || !watcher.Wait(ctx) {
			return value, err
		}
		// Its worker may be dead, with no scheduler left to notice.
		suspects, _ = s.sweep(ctx, suspects) // the next read reports a database that is down
	}
}

// Restart submits an ended run's request again, as a new run. The old one stays.
func (s *Service) Restart(ctx context.Context, id string) (Run, error) {
	run, err := s.ended(ctx, id)
	if err != nil {
		return Run{}, err
	}
	if run.Imported {
		return Run{}, errImported
	} else if run.Settings.Origin.Given() {
		return s.Rescore(ctx, id, nil)
	}
	req := run.Settings.Request
	if run.CampaignID != nil && req.Provider != "" {
		// The new run is outside the campaign, and must not be without a limit for that.
		c, err := s.Store.Campaign(ctx, *run.CampaignID)
		if err != nil {
			return Run{}, err
		}
		budget := result.OrZero(req.Budget)
		budget.RunTokens, budget.RunUSD, req.Budget = c.BudgetTokens, c.BudgetUSD, &budget
	}
	return s.submit(ctx, req, &run.ID)
}

// Delete removes an ended run and its evidence.
func (s *Service) Delete(ctx context.Context, id string) error {
	run, err := s.ended(ctx, id)
	if err != nil {
		return err
	}
	if err := s.forgetArchives(ctx, run); err != nil {
		return err
	}
	// Objects first: if that fails, the run is still there, with its parked files, to delete again.
	if err := s.Objects.DeletePrefix(ctx, artifacts.RunPrefix(run.ID)); err != nil {
		return err
	}
	err = s.Store.Update(ctx, id, func(tx *store.Tx) error {
		tx.Delete()
		return tx.LeaveCampaign(ctx)
	})
	if err != nil {
		return err
	}
	// A parked file may have been uploaded meanwhile. One that lands later is removed by its uploader.
	if err := s.Objects.DeletePrefix(ctx, artifacts.RunPrefix(run.ID)); err != nil {
		s.Log.WarnContext(ctx, "a file of a deleted run may be left in the object store", "run", run.ID, "error", err)
	}
	if run.CampaignID == nil {
		return nil
	}
	return s.Store.DeleteEmptyCampaign(ctx, *run.CampaignID)
}

func (s *Service) ended(ctx context.Context, id string) (*domain.Run, error) {
	run, err := s.Store.Run(ctx, id)
	if err == nil && !run.Status.Final() {
		err = conflict(fmt.Sprintf("the run is %s; stop it first", run.Status))
	}
	return run, err
}
