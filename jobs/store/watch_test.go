package store

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/deploy/local/localtest"
)

func TestMain(m *testing.M) { localtest.Main(m) }

func TestPollingWakesWatchersAsNotificationsWould(t *testing.T) {
	s, err := Open(t.Context(), localtest.Empty.Copy(t).URL(t))
	require.NoError(t, err)
	defer s.Close()
	s.notifier.stop()
	s.notifier = startNotifier(s.Pool, true)

	run, trial := uuid.NewString(), uuid.NewString()
	wakes := func(key, change string) {
		t.Helper()
		w := s.Watch(key)
		defer w.Close()
		_, err := s.Pool.Exec(t.Context(), change, pgx.NamedArgs{"run": run, "trial": trial})
		require.NoError(t, err)
		// Not Wait, which also returns when a second has passed.
		select {
		case <-w.changed:
		case <-time.After(2 * time.Minute):
			t.Fatalf("nothing woke %s after %s", key, change)
		}
	}
	wakes(run, `INSERT INTO runs (id, status, queue, settings, traceparent) VALUES (@run, 'running', '', '{}', '')`)
	wakes(run, "UPDATE runs SET message = 'news'")
	wakes(questionTopic(trial), "INSERT INTO questions (id, trial_id, question) VALUES (@run, @trial, '{}')")
	wakes(answerTopic(trial), "UPDATE questions SET taken = true, answer = ''")
	wakes(cancelTopic(trial), `INSERT INTO trials (id, run_id, position, task, record, phase, lease_expires_at, cancel)
		VALUES (@trial, @run, 1, '{}', '{"status": "running"}', 'agent', now(), 'skipped')`)
	wakes("", "UPDATE runs SET status = 'completed'")
}
