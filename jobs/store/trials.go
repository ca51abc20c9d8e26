package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
)

// LeaseTime is how long a trial keeps its slot without a word from its worker.
const LeaseTime = 20 * time.Second

// StoppedMessage is the message of a trial whose run was stopped.
const StoppedMessage = "The run was stopped."

const (
	selectTrials = `SELECT id, run_id, position, task, record, phase, claimed, lease_expires_at IS NOT NULL AS leased,
		epoch, workers_lost, cancel FROM trials `
	// isOpen is written as in the index that serves it.
	isOpen = "status IN ('queued', 'running', 'evaluating')"
)

// ErrLeaseLost means that a trial is no longer its worker's to change.
var ErrLeaseLost = errors.New("the trial's lease was lost")

// Trial returns one trial.
func (s *Store) Trial(ctx context.Context, id string) (*Trial, error) {
	return byID[Trial](ctx, s.Pool, "trial", selectTrials+"WHERE id = $1", id)
}

// Trials returns a run's trials whose Position is above after, in order.
func (s *Store) Trials(ctx context.Context, runID string, after int64, limit int) ([]*Trial, error) {
	return all[Trial](ctx, s.Pool, selectTrials+"WHERE run_id = $1 AND position > $2::bigint ORDER BY position LIMIT $3", runID, after, limit)
}

// Trial returns one of the run's trials, locked against a lease's renewal.
func (tx *Tx) Trial(ctx context.Context, id string) (*Trial, error) {
	return byID[Trial](ctx, tx, "trial", selectTrials+"WHERE id = $1 FOR NO KEY UPDATE", id)
}

// Leased returns the run's trials that hold a slot.
func (tx *Tx) Leased(ctx context.Context) ([]*Trial, error) {
	return all[Trial](ctx, tx, selectTrials+"WHERE run_id = $1 AND lease_expires_at IS NOT NULL ORDER BY position", tx.Run.ID)
}

// FirstOpen returns the run's first unfinished trial, or nil.
func (tx *Tx) FirstOpen(ctx context.Context) (*Trial, error) {
	found, err := all[Trial](ctx, tx, selectTrials+"WHERE run_id = $1 AND "+isOpen+" ORDER BY position LIMIT 1", tx.Run.ID)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// Save writes a trial. If it is leased, the lease starts anew.
func (tx *Tx) Save(ctx context.Context, t *Trial) error {
	_, err := tx.Exec(ctx, `
		UPDATE trials SET record = $2, phase = $3, claimed = $4, epoch = $5, workers_lost = $6, cancel = $7,
			lease_expires_at = CASE WHEN $8 THEN clock_timestamp() + $9 END
		WHERE id = $1`, t.ID, jsonb{t.Record}, t.Phase, t.Claimed, t.Epoch, t.WorkersLost, t.Cancel, t.Leased, LeaseTime)
	return err
}

// Renew extends a lease, and returns the status that a user asked the trial to
// end in, if any.
func (s *Store) Renew(ctx context.Context, trialID string, epoch int) (cancel result.Status, err error) {
	err = s.Pool.QueryRow(ctx, `UPDATE trials SET lease_expires_at = clock_timestamp() + $3
		WHERE id = $1 AND epoch = $2 AND lease_expires_at IS NOT NULL RETURNING cancel`, trialID, epoch, LeaseTime).Scan(&cancel)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrLeaseLost
	}
	return cancel, err
}

// RenewOwner keeps the runs on a private queue alive.
func (s *Store) RenewOwner(ctx context.Context, queue string) error {
	_, err := s.Pool.Exec(ctx, "UPDATE runs SET owner_expires_at = now() + $2 WHERE queue = $1 AND status IN ('queued', 'running')", queue, LeaseTime)
	return err
}

// Expiry is a trial whose lease has run out or, without a TrialID, a private
// run whose command has gone.
type Expiry struct {
	RunID, TrialID string
	Epoch          int
}

// Expired lists what nobody looks after any more.
func (s *Store) Expired(ctx context.Context) ([]*Expiry, error) {
	return all[Expiry](ctx, s.Pool, `
		SELECT run_id, id::text AS trial_id, epoch FROM trials WHERE lease_expires_at < now()
		UNION ALL
		SELECT id, '', 0 FROM runs WHERE status IN ('queued', 'running') AND NOT stop_requested AND owner_expires_at < now()`)
}

// Admit calls start with the next waiting trial on a queue, if fewer than
// slots trials hold a lease across all queues. It reports whether there was one.
func (s *Store) Admit(ctx context.Context, queue string, slots int, start func(*Tx, *Trial) error) (admitted bool, err error) {
	err = pgx.BeginFunc(ctx, s.Pool, func(inner pgx.Tx) error {
		if _, err := inner.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", admissionLock); err != nil {
			return err
		}
		var runID, trialID string
		err := inner.QueryRow(ctx, `
			SELECT r.id, t.id FROM runs r, LATERAL (
				SELECT id FROM trials WHERE run_id = r.id AND `+isOpen+` AND lease_expires_at IS NULL ORDER BY position LIMIT 1
			) t
			WHERE r.queue = $1 AND r.status IN ('queued', 'running')
				AND (SELECT count(*) FROM trials WHERE lease_expires_at IS NOT NULL) < $2
			ORDER BY r.seq LIMIT 1`, queue, slots).Scan(&runID, &trialID)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		admitted = true
		return update(ctx, inner, runID, func(tx *Tx) error {
			t, err := tx.Trial(ctx, trialID)
			if err != nil || t.Record.Status.Final() {
				return err // it was stopped or skipped before we had the run's lock
			}
			return start(tx, t)
		})
	})
	return admitted, err
}
