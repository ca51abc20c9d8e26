// Package localtest gives tests the embedded services. Each starts when a test
// first asks for it, and is shared by all tests of that binary.
package localtest

import (
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/deploy/local"
	"assay/deploy/toolchain/tooltest"
)

var (
	dir     string
	mu      sync.Mutex
	started = map[local.Service]*local.Handle{}
)

// Main runs the tests, and then stops the services. TestMain must call it before anything else.
func Main(m *testing.M) {
	local.MaybeKeep()
	var err error
	if dir, err = os.MkdirTemp("", "assay-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
	for _, service := range started {
		service.Close()
	}
}

// Service returns where a service listens.
func Service(t testing.TB, service local.Service) local.Endpoint {
	t.Helper()
	require.NotEmpty(t, dir, "the package's TestMain must call localtest.Main")
	mu.Lock()
	defer mu.Unlock()
	if started[service] == nil {
		options := local.Options{Dir: dir, Tools: tooltest.Store(), Progress: func(text string) { t.Log(text) }}
		handle, err := local.Acquire(t.Context(), service, options)
		require.NoError(t, err)
		started[service] = handle
		if service == local.Postgres {
			// Stopping would otherwise take seconds, to sync hundreds of files for each test's database.
			exec(t, handle.Endpoint, "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
		}
	}
	return started[service].Endpoint
}

func exec(t testing.TB, postgres local.Endpoint, statements ...string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), postgres.DatabaseURL())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	for _, statement := range statements {
		_, err = conn.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
}

// Database is the name of a database on the shared Postgres.
type Database string

// Empty is the database that Postgres itself copies for a new one.
const Empty Database = "template1"

// Copy creates a database with d's content. Nothing may be connected to d.
func (d Database) Copy(t testing.TB) Database {
	t.Helper()
	name := "t" + strings.ToLower(rand.Text())
	// With fsync off, copying the files is quicker than the default, which writes each page to the log.
	exec(t, Service(t, local.Postgres), "CREATE DATABASE "+name+" STRATEGY file_copy TEMPLATE "+string(d))
	return Database(name)
}

// URL is the connection string for d.
func (d Database) URL(t testing.TB) string {
	t.Helper()
	u, err := url.Parse(Service(t, local.Postgres).DatabaseURL())
	require.NoError(t, err)
	u.Path = string(d)
	return u.String()
}
