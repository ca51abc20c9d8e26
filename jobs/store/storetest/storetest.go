// Package storetest gives a test its own store on real Postgres, and its own bucket on real MinIO.
//
// The test's package needs:
//
//	func TestMain(m *testing.M) { localtest.Main(m) }
package storetest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"assay/artifacts"
	"assay/artifacts/result"
	"assay/deploy/local"
	"assay/deploy/local/localtest"
	"assay/jobs/domain"
	"assay/jobs/store"
)

// template is migrated once, since a copy of it takes far less time than the migrations.
var template struct {
	sync.Mutex
	database localtest.Database
}

// New returns a store on a new database.
func New(t testing.TB) *store.Store { return Open(t, URL(t)) }

// URL creates a migrated database, for a test that opens it more than once.
func URL(t testing.TB) string {
	t.Helper()
	template.Lock()
	defer template.Unlock()
	if template.database == "" {
		database := localtest.Empty.Copy(t)
		s, err := store.Open(t.Context(), database.URL(t))
		require.NoError(t, err)
		s.Close()
		template.database = database
	}
	return template.database.Copy(t).URL(t)
}

// Open returns a store that is closed with the test.
func Open(t testing.TB, url string) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

// Objects returns a new, empty bucket.
func Objects(t testing.TB) *artifacts.Store {
	t.Helper()
	minio := localtest.Service(t, local.MinIO)
	objects, err := artifacts.Open(t.Context(), artifacts.Options{
		Endpoint:  "http://" + minio.Address(),
		Bucket:    "t" + strings.ToLower(rand.Text()),
		AccessKey: minio.User,
		SecretKey: minio.Password,
	})
	require.NoError(t, err)
	return objects
}

// Run returns a queued run on the shared queue, with n waiting trials, for [store.Store.Create].
func Run(n int) (*domain.Run, []*domain.Trial) {
	run := &domain.Run{
		ID:     uuid.Must(uuid.NewV7()).String(),
		Status: domain.RunQueued,
		Queue:  domain.SharedQueue,
		Settings: domain.Settings{
			FormatVersion: domain.SettingsVersion,
			Origin:        domain.OriginAgent,
			Request:       domain.RunRequest{Benchmark: "toy", Agent: "noop"},
		},
	}
	trials := make([]*domain.Trial, n)
	for i := range trials {
		id := uuid.Must(uuid.NewV7()).String()
		trials[i] = &domain.Trial{ID: id, RunID: run.ID, Position: i + 1, Phase: domain.PhaseBaseline}
		record := &trials[i].Record
		record.ID, record.RunID, record.TaskKey, record.Status = id, run.ID, fmt.Sprint("task-", i+1), result.Queued
	}
	return run, trials
}

// Worker returns a process on the shared queue that offers all that a run needs, for [store.Store.Announce].
func Worker(id string, run *domain.Run) domain.Worker {
	offers := append(run.Settings.Needs(domain.OfferAgent), run.Settings.Needs(domain.OfferEvaluator)...)
	return domain.Worker{ID: id, Queue: domain.SharedQueue, Offers: offers}
}
