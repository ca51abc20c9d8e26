package store

import (
	"context"
	"errors"

	"assay/jobs/domain"

	"github.com/jackc/pgx/v5"
)

// alive is true of a worker w that has been heard from lately. It announces itself every second.
const alive = "w.seen_at > clock_timestamp() - interval '10 seconds'"

// Announce says that a process is alive, and wakes the schedulers if that is news.
func (s *Store) Announce(ctx context.Context, w domain.Worker, news bool) error {
	_, err := s.Pool.Exec(ctx, `
		INSERT INTO workers (id, queue, offers, about, draining) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET offers = excluded.offers, draining = workers.draining OR excluded.draining, seen_at = now()`,
		w.ID, w.Queue, w.Offers, jsonb{w.About}, w.Draining)
	if err == nil && news {
		err = s.notify(ctx, w.ID)
	}
	return err
}

// Retire removes a process that has ended, and any that has been silent for an hour. It returns their ids.
func (s *Store) Retire(ctx context.Context, id string) ([]string, error) {
	rows, _ := s.Pool.Query(ctx,
		"DELETE FROM workers WHERE id = $1 OR seen_at < now() - interval '1 hour' RETURNING id", id)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

const load = "(SELECT count(*) FROM trials WHERE worker = w.id AND lease_expires_at IS NOT NULL)"

// Workers lists the processes that are alive.
func (s *Store) Workers(ctx context.Context) ([]*domain.Worker, error) {
	return all[domain.Worker](ctx, s.Pool, "SELECT id, queue, offers, about, draining, seen_at, "+load+
		" AS trials FROM workers w WHERE "+alive+" ORDER BY id")
}

// serves is true of a worker w that can take a job of the run r. A private
// run has one worker, which says itself what it lacks.
func serves(needs string) string {
	return "w.queue = r.queue AND NOT w.draining AND " + alive + " AND (r.queue <> '" + domain.SharedQueue +
		"' OR w.offers @> " + needs + ")"
}

// canStart is true of the run r's trial t if there are workers for all that it has still to do.
var canStart = "EXISTS (SELECT FROM workers w WHERE " + serves("r.evaluator_needs") + ") AND " +
	"(t.phase = 'evaluate' OR EXISTS (SELECT FROM workers w WHERE " + serves("r.agent_needs") + "))"

// PickWorker returns the least busy worker that can play a role for a trial, or "".
func (tx *Tx) PickWorker(ctx context.Context, t *domain.Trial, role string) (id string, err error) {
	// The last key keeps a run on the worker that has its files.
	err = tx.QueryRow(ctx, `SELECT w.id FROM workers w, runs r WHERE r.id = $1 AND `+serves("$2")+`
		ORDER BY w.seen_at < clock_timestamp() - interval '3 seconds',
			(SELECT count(*) FROM trials WHERE worker = w.id AND lease_expires_at IS NOT NULL AND id <> $3), w.id <> $4, w.id
		LIMIT 1`, tx.Run.ID, tx.Run.Settings.Needs(role), t.ID, t.Worker).Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// Unserved lists the shared runs whose next trial no worker can take.
func (s *Store) Unserved(ctx context.Context) ([]*domain.Run, error) {
	return all[domain.Run](ctx, s.Pool, "SELECT "+runColumns+` FROM runs WHERE id IN (SELECT r.id FROM runs r, `+
		nextTrial+`
		WHERE r.queue = $1 AND r.status IN ('queued', 'running') AND NOT (`+canStart+`))`, domain.SharedQueue)
}
