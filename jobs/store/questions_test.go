package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/jobs/store"
)

func TestAQuestionIsAnsweredOnlyWhileItsTrialIsLeased(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	_, trials := f.create(1)
	trial := trials[0]
	f.exec("UPDATE trials SET lease_expires_at = now() + interval '1 day'")
	watcher := f.WatchQuestions(trial.ID)
	defer watcher.Close()
	answerOne := func(reply func(*store.Question) error) ([]byte, error) {
		var worker errgroup.Group
		worker.Go(func() error {
			for watcher.Wait(ctx) {
				if taken := must(f.TakeQuestions(ctx, trial.ID)); len(taken) > 0 {
					return reply(taken[0])
				}
			}
			return ctx.Err()
		})
		defer func() { require.NoError(t, worker.Wait()) }()
		return f.Ask(ctx, trial, "why?")
	}

	answer, err := answerOne(func(q *store.Question) error { return f.Answer(ctx, trial.ID, q.ID, q.Question) })
	require.NoError(t, err)
	require.Equal(t, `"why?"`, string(answer))

	_, err = answerOne(func(*store.Question) error {
		_, err := f.Pool.Exec(ctx, "UPDATE trials SET epoch = epoch + 1")
		return err
	})
	require.ErrorIs(t, err, store.ErrNoAnswer)
}
