package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"assay/jobs/domain"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// ErrNoAnswer means that the trial left its worker, or its lease ran out, before that answered.
var ErrNoAnswer = errors.New("the trial's worker did not answer")

// Question is something that a viewer wants of the worker that holds a trial.
type Question struct {
	ID       string
	Question json.RawMessage
}

// Ask puts a question to a trial's present worker, and waits for the answer.
func (s *Store) Ask(ctx context.Context, t *domain.Trial, question any) (answer []byte, err error) {
	id := uuid.NewString()
	watcher := s.Watch(asidePrefix + t.ID + "/answer")
	defer watcher.Close()
	defer func() {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		// Also what askers that were killed have left.
		//nolint:errcheck // the next one clears it
		s.Pool.Exec(cleanup, "DELETE FROM questions WHERE id = $1 OR asked_at < now() - interval '10 minutes'", id)
	}()
	_, err = s.Pool.Exec(ctx,
		`WITH q AS (INSERT INTO questions (id, trial_id, question) VALUES ($1, $2, $3)) SELECT pg_notify($4, $5)`,
		id, t.ID, jsonb{question}, channel, asidePrefix+t.ID)
	for held := true; err == nil && answer == nil; {
		if !held {
			return nil, ErrNoAnswer
		} else if !watcher.Wait(ctx) {
			return nil, ctx.Err()
		}
		err = s.Pool.QueryRow(ctx, `SELECT answer, t.epoch = $2 AND coalesce(t.lease_expires_at > now(), false)
			FROM questions q JOIN trials t ON t.id = trial_id WHERE q.id = $1`, id, t.Epoch).Scan(&answer, &held)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNoAnswer // the run was deleted, or the database restarted
	}
	return answer, err
}

// WatchQuestions wakes when a trial may have new ones.
func (s *Store) WatchQuestions(trialID string) *Watcher { return s.Watch(asidePrefix + trialID) }

// TakeQuestions returns a trial's questions that nobody has taken.
func (s *Store) TakeQuestions(ctx context.Context, trialID string) ([]*Question, error) {
	return all[Question](ctx, s.Pool,
		"UPDATE questions SET taken = true WHERE trial_id = $1 AND NOT taken RETURNING id, question", trialID)
}

// Answer stores the answer to a question.
func (s *Store) Answer(ctx context.Context, trialID, id string, answer []byte) error {
	_, err := s.Pool.Exec(ctx, "WITH q AS (UPDATE questions SET answer = $2 WHERE id = $1) SELECT pg_notify($3, $4)",
		id, answer, channel, asidePrefix+trialID+"/answer")
	return err
}
