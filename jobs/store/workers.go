package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// Announce is a process's heartbeat. If what it offers has changed, the schedulers are woken.
func (s *Store) Announce(ctx context.Context, w domain.Worker, changed bool) error {
	err := s.q.SaveWorker(ctx, db.SaveWorkerParams{
		ID: w.ID, Queue: w.Queue, Offers: w.Offers, About: database.JSONOf(w.About), Draining: w.Draining,
	})
	if err != nil || !changed {
		return err
	}
	return s.q.Notify(ctx, w.ID)
}

// Retire removes a process that has ended, and any that has been silent for an hour. It returns their ids.
func (s *Store) Retire(ctx context.Context, id string) ([]string, error) {
	return s.q.DeleteWorkers(ctx, id)
}

// Workers lists the processes that are alive.
func (s *Store) Workers(ctx context.Context) ([]*domain.Worker, error) {
	return each(toWorker)(s.q.Workers(ctx))
}

// PickWorker returns the least busy worker that can play a role for a trial, or "".
func (tx *Tx) PickWorker(ctx context.Context, t *domain.Trial, role string) (string, error) {
	id, err := tx.q.PickWorker(ctx, db.PickWorkerParams{
		RunID: tx.Run.ID, Needs: tx.Run.Settings.Needs(role), TrialID: t.ID, LastWorker: t.Worker,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}
