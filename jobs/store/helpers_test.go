package store_test

import (
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/store"
	"assay/jobs/store/storetest"
)

// fixture is a test's own database.
type fixture struct {
	*store.Store
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	return fixture{storetest.New(t), t}
}

// must fails the test, by a panic, unless a call succeeded.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

// create stores a run of n trials, as changed by edits.
func (f fixture) create(n int, edits ...func(*domain.Run)) (*domain.Run, []*domain.Trial) {
	run, trials := storetest.Run(n)
	for _, edit := range edits {
		edit(run)
	}
	require.NoError(f.t, f.Create(f.t.Context(), run, trials))
	return run, trials
}

// createCampaign stores c with two runs of n trials.
func (f fixture) createCampaign(c *domain.Campaign, n int) ([]*domain.Run, [][]*domain.Trial) {
	c.ID, c.Request = newID(), []byte(`{}`)
	runs, trials := make([]*domain.Run, 2), make([][]*domain.Trial, 2)
	for i := range runs {
		runs[i], trials[i] = storetest.Run(n)
	}
	require.NoError(f.t, f.CreateCampaign(f.t.Context(), c, runs, trials))
	return runs, trials
}

func (f fixture) update(runID string, change func(*store.Tx) error) {
	f.t.Helper()
	require.NoError(f.t, f.Update(f.t.Context(), runID, change))
}

func (f fixture) setStatus(run *domain.Run, status domain.RunStatus) {
	f.update(run.ID, func(tx *store.Tx) error {
		tx.Run.Status = status
		if status.Final() {
			tx.Run.FinishedAt = new(time.Now())
		}
		tx.Emit(domain.Event{Type: domain.EventRun, Status: string(status)})
		return nil
	})
}

func (f fixture) save(trials ...*domain.Trial) {
	for _, t := range trials {
		f.update(t.RunID, func(tx *store.Tx) error { return tx.Save(f.t.Context(), t) })
	}
}

func (f fixture) statuses(run *domain.Run) (statuses []result.Status) {
	for _, t := range must(f.Trials(f.t.Context(), run.ID, 0, math.MaxInt32)) {
		statuses = append(statuses, t.Record.Status)
	}
	return statuses
}

// exec is for moving a stored time, so that no test has to wait.
func (f fixture) exec(sql string, args ...any) {
	f.t.Helper()
	_, err := f.Pool.Exec(f.t.Context(), sql, args...)
	require.NoError(f.t, err)
}

// announce adds a worker that stays alive however slow the machine is.
func (f fixture) announce(w domain.Worker) {
	require.NoError(f.t, f.Announce(f.t.Context(), w, true))
	f.exec("UPDATE workers SET seen_at = now() + interval '1 day' WHERE id = $1", w.ID)
}

func (f fixture) silence(worker, interval string) {
	f.exec("UPDATE workers SET seen_at = now() - $2::text::interval WHERE id = $1", worker, interval)
}

func runIDs(runs []*domain.Run) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}
