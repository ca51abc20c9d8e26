package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"assay/deploy/database"
	"assay/jobs/domain"
	"assay/jobs/store/db"
)

// ErrNoAnswer means that the trial left its worker, or its lease ran out, before that answered.
var ErrNoAnswer = errors.New("the trial's worker did not answer")

// Question is something that a viewer wants of the worker that holds a trial.
type Question struct {
	ID       string
	Question json.RawMessage
}

// Ask puts a question to a trial's present worker, and waits for the answer.
func (s *Store) Ask(ctx context.Context, t *domain.Trial, question any) ([]byte, error) {
	id := uuid.NewString()
	watcher := s.Watch(answerTopic(t.ID))
	defer watcher.Close()
	defer func() {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		s.q.DeleteQuestion(cleanup, id) //nolint:errcheck // a later question's cleanup removes it
	}()
	err := s.q.Ask(ctx, db.AskParams{
		ID: id, TrialID: t.ID, Question: database.JSONOf(question), Topic: questionTopic(t.ID),
	})
	if err != nil {
		return nil, err
	}
	for watcher.Wait(ctx) {
		row, err := s.q.Answer(ctx, db.AnswerParams{ID: id, Epoch: t.Epoch})
		switch {
		case errors.Is(err, pgx.ErrNoRows): // the run was deleted, or the database restarted
			return nil, ErrNoAnswer
		case err != nil || row.Answer != nil:
			return row.Answer, err
		case !row.Leased:
			return nil, ErrNoAnswer
		}
	}
	return nil, ctx.Err()
}

// TakeQuestions returns a trial's questions that nobody has taken.
func (s *Store) TakeQuestions(ctx context.Context, trialID string) ([]*Question, error) {
	convert := func(row db.TakeQuestionsRow) (*Question, error) { return &Question{row.ID, row.Question.Text}, nil }
	return each(convert)(s.q.TakeQuestions(ctx, trialID))
}

// Answer stores the answer to a question.
func (s *Store) Answer(ctx context.Context, trialID, id string, answer []byte) error {
	return s.q.SaveAnswer(ctx, db.SaveAnswerParams{ID: id, Answer: answer, Topic: answerTopic(trialID)})
}
