package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/jobs/domain"
)

const (
	selectTrials = `SELECT id, run_id, position, task, record, phase, claimed, lease_expires_at IS NOT NULL AS leased,
		epoch, workers_lost AS faults, cancel, worker FROM trials `
	// isOpen is written as in the index that serves it.
	isOpen = "status IN ('queued', 'running', 'evaluating')"
)

// ErrLeaseLost means that a trial is no longer its worker's to change.
var ErrLeaseLost = errors.New("the trial's lease was lost")

// Trial returns one trial.
func (s *Store) Trial(ctx context.Context, id string) (*domain.Trial, error) {
	return byID[domain.Trial](ctx, s.Pool, "trial", selectTrials+"WHERE id = $1", id)
}

// Trials returns a run's trials whose Position is above after, in order.
func (s *Store) Trials(ctx context.Context, runID string, after int64, limit int) ([]*domain.Trial, error) {
	return all[domain.Trial](ctx, s.Pool,
		selectTrials+"WHERE run_id = $1 AND position > $2::bigint ORDER BY position LIMIT $3", runID, after, limit)
}

// Trial returns one of the run's trials, locked against a lease's renewal.
func (tx *Tx) Trial(ctx context.Context, id string) (*domain.Trial, error) {
	return byID[domain.Trial](ctx, tx, "trial", selectTrials+"WHERE id = $1 FOR NO KEY UPDATE", id)
}

// Leased returns the run's trials that hold a slot.
func (tx *Tx) Leased(ctx context.Context) ([]*domain.Trial, error) {
	return all[domain.Trial](ctx,
		tx, selectTrials+"WHERE run_id = $1 AND lease_expires_at IS NOT NULL ORDER BY position",
		tx.Run.ID)
}

// FirstOpen returns the run's first unfinished trial, or nil.
func (tx *Tx) FirstOpen(ctx context.Context) (*domain.Trial, error) {
	found, err := all[domain.Trial](ctx, tx, selectTrials+"WHERE run_id = $1 AND "+isOpen+" ORDER BY position LIMIT 1",
		tx.Run.ID)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// Save writes a trial. If it is leased, the lease starts anew.
func (tx *Tx) Save(ctx context.Context, t *domain.Trial) error {
	_, err := tx.Exec(ctx, `
		UPDATE trials SET record = $2, phase = $3, claimed = $4, epoch = $5, workers_lost = $6, cancel = $7, worker = $10,
			lease_expires_at = CASE WHEN $8 THEN clock_timestamp() + $9 END
		WHERE id = $1`, t.ID, jsonb{t.Record}, t.Phase, t.Claimed, t.Epoch, t.Faults, t.Cancel, t.Leased,
		domain.LeaseTime,
		t.Worker)
	if err == nil && t.Cancel != "" {
		_, err = tx.Exec(ctx, "SELECT pg_notify($1, $2)", channel, cancelKey(t.ID))
	}
	return err
}

func cancelKey(trialID string) string { return asidePrefix + trialID + "/cancel" }

// WatchCancel wakes when a user may have asked a trial to end.
func (s *Store) WatchCancel(trialID string) *Watcher { return s.Watch(cancelKey(trialID)) }

// Renew extends a lease, and returns the status that a user asked the trial to
// end in, if any.
func (s *Store) Renew(ctx context.Context, trialID string, epoch int) (cancel result.Status, err error) {
	err = s.Pool.QueryRow(ctx, `UPDATE trials SET lease_expires_at = clock_timestamp() + $3
		WHERE id = $1 AND epoch = $2 AND lease_expires_at IS NOT NULL RETURNING cancel`, trialID, epoch,
		domain.LeaseTime).
		Scan(&cancel)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrLeaseLost
	}
	return cancel, err
}

// RenewOwner keeps the runs on a private queue alive.
func (s *Store) RenewOwner(ctx context.Context, queue string) error {
	_, err := s.Pool.Exec(ctx,
		"UPDATE runs SET owner_expires_at = now() + $2 WHERE queue = $1 AND status IN ('queued', 'running')", queue,
		domain.LeaseTime)
	return err
}

// Expiry is a trial whose lease has run out or whose worker never came; or, without a TrialID, a private
// run whose command has gone.
type Expiry struct {
	RunID, TrialID string
	Epoch          int
}

// Expired lists what nobody looks after any more.
func (s *Store) Expired(ctx context.Context) ([]*Expiry, error) {
	return all[Expiry](ctx, s.Pool, `
		SELECT run_id, id::text AS trial_id, epoch FROM trials t WHERE lease_expires_at < now()
			OR (lease_expires_at IS NOT NULL AND NOT claimed AND NOT EXISTS (SELECT FROM workers w WHERE w.id = t.worker AND `+alive+`))
		UNION ALL
		SELECT id, '', 0 FROM runs WHERE status IN ('queued', 'running') AND owner_expires_at < now()
			-- Stopping it again would renew the lease that has to run out.
			AND NOT (stop_requested AND EXISTS (SELECT FROM trials WHERE run_id = runs.id AND lease_expires_at IS NOT NULL))`)
}

// nextTrial joins each run r to its first waiting trial t.
const nextTrial = `LATERAL (
	SELECT id, position, phase, not_before FROM trials WHERE run_id = r.id AND ` + isOpen +
	` AND lease_expires_at IS NULL ORDER BY position LIMIT 1
) t`

// Admit calls start with the next waiting trial on a queue, if fewer than
// slots trials hold a lease across all queues. It reports whether there was one.
// Runs go oldest first, and those of a campaign take turns.
func (s *Store) Admit(ctx context.Context, queue string, slots int, start func(
	*Tx, *domain.Trial,
) error) (admitted bool, err error) {
	// A trial under way has recorded a limit, which a process with other settings must keep too.
	const free = `SELECT count(*) < least($1, min((record #>> '{provenance,concurrency}')::integer)) FROM trials ` +
		`WHERE lease_expires_at IS NOT NULL`
	var room bool
	if err := s.Pool.QueryRow(ctx, free, slots).Scan(&room); err != nil || !room {
		return false, err
	}
	err = s.transact(ctx, func(inner *transaction) error {
		if _, err := inner.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", admissionLock); err != nil {
			return err
		}
		var runID, trialID string
		err := inner.QueryRow(ctx, `
			SELECT r.id, t.id FROM runs r, `+nextTrial+`
			WHERE (`+free+`) AND r.queue = $2 AND r.status IN ('queued', 'running') AND `+canStart+`
				AND (t.not_before IS NULL OR t.not_before < now())
			ORDER BY min(r.seq) OVER (PARTITION BY coalesce(r.campaign_id, r.id)), t.position, r.seq LIMIT 1`, slots,
			queue).Scan(&runID, &trialID)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		admitted = true
		return update(ctx, inner, runID, func(tx *Tx) error {
			t, err := tx.Trial(ctx, trialID)
			if err != nil || t.Record.Status.Final() || tx.Run.Status == domain.RunPaused {
				return err // that happened before we had the run's lock
			}
			return start(tx, t)
		})
	})
	return admitted, err
}

// Delay keeps a waiting trial, and those behind it in its run, from being admitted for a while.
func (tx *Tx) Delay(ctx context.Context, t *domain.Trial, wait time.Duration) error {
	_, err := tx.Exec(ctx, "UPDATE trials SET not_before = now() + $2 WHERE id = $1", t.ID, wait)
	return err
}

// Busy reports whether one of a run's trials holds a slot.
func (s *Store) Busy(ctx context.Context, runID string) (busy bool, err error) {
	err = s.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM trials WHERE run_id = $1 AND lease_expires_at > now())",
		runID).Scan(&busy)
	return busy, err
}

// Depth counts the trials of active runs that wait, and those that hold a slot.
func (s *Store) Depth(ctx context.Context) (waiting, active int64, err error) {
	err = s.Pool.QueryRow(ctx, `SELECT count(*) FILTER (WHERE lease_expires_at IS NULL), count(lease_expires_at)
		FROM trials WHERE `+isOpen+` AND run_id IN (SELECT id FROM runs WHERE status IN ('queued', 'running'))`).
		Scan(&waiting, &active)
	return waiting, active, err
}
