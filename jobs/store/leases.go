package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// ErrLeaseLost means that a trial is no longer its worker's to change.
var ErrLeaseLost = errors.New("the trial's lease was lost")

// Admit calls start with the next waiting trial on a queue, if fewer than
// slots trials hold a lease across all queues. It reports whether there was one.
// Runs go oldest first, and those of a campaign take turns.
// By the time start has the run's lock, the trial may have been ended, or the run paused.
func (s *Store) Admit(
	ctx context.Context, queue string, slots int, start func(*Tx, *domain.Trial) error,
) (admitted bool, err error) {
	// Most calls find no slot, and need not wait for the lock to learn that.
	if free, err := s.q.HasFreeSlot(ctx, slots); err != nil || !free {
		return false, err
	}
	err = s.transact(ctx, func(t *transaction) error {
		if err := t.q.LockAdmission(ctx, admissionLock); err != nil {
			return err
		}
		next, err := t.q.NextTrial(ctx, db.NextTrialParams{Queue: queue, Slots: slots})
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		admitted = true
		return t.update(ctx, next.RunID, func(tx *Tx) error {
			trial, err := tx.Trial(ctx, next.TrialID)
			if err != nil {
				return err
			}
			return start(tx, trial)
		})
	})
	return admitted, err
}

// Delay keeps a waiting trial, and those behind it in its run, from being admitted for a while.
func (tx *Tx) Delay(ctx context.Context, t *domain.Trial, wait time.Duration) error {
	return tx.q.DelayTrial(ctx, db.DelayTrialParams{ID: t.ID, Wait: wait})
}

// Unserved lists the shared runs whose next trial no worker can take.
func (s *Store) Unserved(ctx context.Context) ([]*domain.Run, error) {
	return each(toRun)(s.q.UnservedRuns(ctx))
}

// Renew extends a lease, and returns the status that a user asked the trial to end in, if any.
func (s *Store) Renew(ctx context.Context, trialID string, epoch int) (result.Status, error) {
	cancel, err := s.q.RenewLease(ctx, db.RenewLeaseParams{ID: trialID, Epoch: epoch, Lease: domain.LeaseTime})
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrLeaseLost
	}
	return result.Status(cancel), err
}

// RenewOwner keeps the runs on a private queue alive.
func (s *Store) RenewOwner(ctx context.Context, queue string) error {
	return s.q.RenewOwner(ctx, db.RenewOwnerParams{Queue: queue, Lease: domain.LeaseTime})
}

// Expiry is a trial whose lease has run out, or whose worker died before it claimed the job.
// Without a TrialID it is a private run whose command has gone.
type Expiry struct {
	RunID, TrialID string
	Epoch          int
}

// Expired lists the trials and runs that no process is looking after.
func (s *Store) Expired(ctx context.Context) ([]*Expiry, error) {
	return each(func(row db.ExpiredRow) (*Expiry, error) { return new(Expiry(row)), nil })(s.q.Expired(ctx))
}

// Busy reports whether one of a run's trials holds a slot.
func (s *Store) Busy(ctx context.Context, runID string) (bool, error) {
	return s.q.RunHoldsSlot(ctx, runID)
}

// Depth counts the trials of active runs that wait, and those that hold a slot.
func (s *Store) Depth(ctx context.Context) (waiting, active int64, err error) {
	depth, err := s.q.QueueDepth(ctx)
	return depth.Waiting, depth.Active, err
}
