package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// Trial returns one trial.
func (s *Store) Trial(ctx context.Context, id string) (*domain.Trial, error) {
	return byID(ctx, "trial", id, s.q.Trial, toTrial)
}

// Trials returns a run's trials whose Position is above after, in order.
func (s *Store) Trials(ctx context.Context, runID string, after int64, limit int) ([]*domain.Trial, error) {
	return each(toTrial)(s.q.Trials(ctx, db.TrialsParams{RunID: runID, After: after, MaxRows: int64(limit)}))
}

// Trial returns one of the run's trials, locked against a lease's renewal.
func (tx *Tx) Trial(ctx context.Context, id string) (*domain.Trial, error) {
	return byID(ctx, "trial", id, tx.q.LockTrial, toTrial)
}

// Leased returns the run's trials that hold a slot.
func (tx *Tx) Leased(ctx context.Context) ([]*domain.Trial, error) {
	return each(toTrial)(tx.q.LeasedTrials(ctx, tx.Run.ID))
}

// FirstOpen returns the run's first unfinished trial, or nil.
func (tx *Tx) FirstOpen(ctx context.Context) (*domain.Trial, error) {
	row, err := tx.q.FirstOpenTrial(ctx, tx.Run.ID)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return toTrial(row)
}

// LatestEnded returns the run's last trials to get a verdict or an error.
func (tx *Tx) LatestEnded(ctx context.Context, limit int) ([]*domain.Trial, error) {
	return each(toTrial)(tx.q.LatestEndedTrials(ctx, db.LatestEndedTrialsParams{
		RunID: tx.Run.ID, MaxRows: int64(limit),
	}))
}

// Save writes a trial. If it is leased, the lease starts anew.
func (tx *Tx) Save(ctx context.Context, t *domain.Trial) error {
	err := tx.q.SaveTrial(ctx, db.SaveTrialParams{
		ID:      t.ID,
		Record:  database.JSONOf(&t.Record),
		Phase:   string(t.Phase),
		Claimed: t.Claimed,
		Epoch:   t.Epoch,
		Faults:  t.Faults,
		Cancel:  string(t.Cancel),
		Worker:  t.Worker,
		Leased:  t.Leased,
		Lease:   domain.LeaseTime,
	})
	if err != nil || t.Cancel == "" {
		return err
	}
	return tx.q.Notify(ctx, cancelTopic(t.ID))
}

// Reopen queues the stopped trials that never began, and returns the other
// trials that were stopped or are in error. If no agent may run, it leaves out
// those that need one.
func (tx *Tx) Reopen(ctx context.Context, agents bool) ([]*domain.Trial, error) {
	waiting := database.JSONOf(map[string]any{"status": result.Queued, "message": "", "finishedAt": nil})
	err := tx.q.ReopenUntriedTrials(ctx, db.ReopenUntriedTrialsParams{
		RunID: tx.Run.ID, Agents: agents, Fields: waiting,
	})
	if err != nil {
		return nil, err
	}
	return each(toTrial)(tx.q.UnjudgedTrials(ctx, db.UnjudgedTrialsParams{RunID: tx.Run.ID, Agents: agents}))
}

// StopWaiting ends every trial that no worker has claimed.
func (tx *Tx) StopWaiting(ctx context.Context, now time.Time) error {
	return tx.q.StopUnclaimedTrials(ctx, db.StopUnclaimedTrialsParams{RunID: tx.Run.ID, Fields: stopped(now)})
}

// StopUnpaid ends every trial that waits for its agent.
func (tx *Tx) StopUnpaid(ctx context.Context, now time.Time) error {
	return tx.q.StopUnstartedTrials(ctx, db.StopUnstartedTrialsParams{RunID: tx.Run.ID, Fields: stopped(now)})
}

// stopped is the fields of a record that a stop sets.
func stopped(now time.Time) database.JSON {
	fields := map[string]any{"status": result.Stopped, "message": domain.StoppedMessage, "finishedAt": now}
	return database.JSONOf(fields)
}
