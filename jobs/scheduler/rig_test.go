package scheduler

import (
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/deploy/local/localtest"
	"assay/jobs/domain"
	"assay/jobs/lifecycle"
	"assay/jobs/store/storetest"
)

func TestMain(m *testing.M) { localtest.Main(m) }

// rig is a scheduler on a database of its own, with one run. The test plays the worker.
type rig struct {
	*Scheduler
	t     *testing.T
	runID string
	ids   []string
}

func newRig(t *testing.T, trials int, changes ...func(*domain.Run)) *rig {
	t.Parallel()
	db := storetest.New(t)
	jobs, err := river.NewClient(riverpgxv5.New(db.Pool), &river.Config{})
	require.NoError(t, err)
	r := &rig{t: t, Scheduler: &Scheduler{
		Store: db, Jobs: jobs, Process: domain.Process{ID: "s", Queue: domain.SharedQueue},
		Concurrency: 1, Log: slog.New(slog.DiscardHandler),
	}}
	run, all := storetest.Run(trials)
	for _, change := range changes {
		change(run)
	}
	require.NoError(t, db.Create(t.Context(), run, all))
	r.runID = run.ID
	for _, trial := range all {
		r.ids = append(r.ids, trial.ID)
	}
	return r
}

func (r *rig) exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.Store.Pool.Exec(r.t.Context(), sql, args...)
	require.NoError(r.t, err)
}

func (r *rig) column(sql string) []string {
	r.t.Helper()
	rows, _ := r.Store.Pool.Query(r.t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(r.t, err)
	return values
}

// addWorker announces one that stays alive however slow the test is.
func (r *rig) addWorker() {
	require.NoError(r.t, r.Store.Announce(r.t.Context(), storetest.Worker("w", r.run()), false))
	r.exec("UPDATE workers SET seen_at = now() + interval '1 day'")
}

func (r *rig) run() *domain.Run {
	r.t.Helper()
	run, err := r.Store.Run(r.t.Context(), r.runID)
	require.NoError(r.t, err)
	return run
}

func (r *rig) trial(i int) *domain.Trial {
	r.t.Helper()
	t, err := r.Store.Trial(r.t.Context(), r.ids[i])
	require.NoError(r.t, err)
	return t
}

// log has the run's events, each as its type and its status or else its message.
func (r *rig) log() []string {
	return r.column(`SELECT concat_ws(' ', data ->> 'type', coalesce(data ->> 'status', data ->> 'message'))
		FROM events ORDER BY id`)
}

func (r *rig) send(i int, event lifecycle.Event) {
	r.t.Helper()
	require.NoError(r.t, r.Send(r.t.Context(), r.runID, r.ids[i], event))
}

func (r *rig) claim(i int) lifecycle.Job {
	r.t.Helper()
	t := r.trial(i)
	r.send(i, lifecycle.Claim{Epoch: t.Epoch})
	return lifecycle.Job{Epoch: t.Epoch, Record: t.Record}
}

// reach has a waiting trial admitted, and returns its claimed job in a phase.
func (r *rig) reach(i int, phase domain.Phase) lifecycle.Job {
	r.t.Helper()
	r.addWorker()
	require.NoError(r.t, r.admit(r.t.Context()))
	for r.trial(i).Phase != phase {
		r.send(i, lifecycle.PhaseDone{Job: r.claim(i)})
	}
	return r.claim(i)
}

func (r *rig) end(i int, job lifecycle.Job, status result.Status) {
	r.t.Helper()
	lifecycle.MarkEnded(&job.Record, status, time.Now())
	r.send(i, lifecycle.PhaseDone{Job: job})
}

// await returns once a change to the run has made something true.
func (r *rig) await(done func() bool) {
	watcher := r.Store.Watch(r.runID)
	defer watcher.Close()
	for !done() {
		require.True(r.t, watcher.Wait(r.t.Context()))
	}
}

// reapExpired sweeps as if reapDelay had passed since a first sweep.
func (r *rig) reapExpired() {
	r.t.Helper()
	seen, err := r.sweep(r.t.Context(), nil)
	require.NoError(r.t, err)
	for e, since := range seen {
		seen[e] = since.Add(-reapDelay)
	}
	_, err = r.sweep(r.t.Context(), seen)
	require.NoError(r.t, err)
}

func (r *rig) expireLeases() {
	r.exec("UPDATE trials SET lease_expires_at = now() - interval '1 second' WHERE lease_expires_at IS NOT NULL")
}
