package local

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/slow"
)

func TestMain(m *testing.M) {
	MaybeKeep()
	m.Run()
}

func acquire(t *testing.T, service Service, dir string) *Handle {
	h, err := Acquire(t.Context(), service, Options{Dir: dir, Tools: tooltest.Store(), Progress: func(string) {}})
	require.NoError(t, err)
	return h
}

func execute(t *testing.T, h *Handle, sql string) error {
	conn, err := pgx.Connect(t.Context(), h.DatabaseURL())
	if err == nil {
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), sql)
	}
	return err
}

func listens(h *Handle) bool {
	conn, err := net.Dial("tcp", h.Address())
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// postgresAndKeeper returns the processes of the test's own server, or zeros while it has none.
func postgresAndKeeper(h *Handle) (postgres, keeper int) {
	pidFile, _ := os.ReadFile(filepath.Join(h.dir, "data", cluster, "postmaster.pid"))
	_, _ = fmt.Fscan(bytes.NewReader(pidFile), &postgres)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", postgres))
	_, parent, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(parent, &keeper)
	return postgres, keeper
}

func TestPostgresKeepsItsDataAndItsAddressThroughStopsAndCrashes(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my home")
	first := acquire(t, Postgres, dir)
	require.NoError(t, execute(t, first, "CREATE EXTENSION vector; CREATE TABLE kept ()"))
	require.NoError(t, first.Close())

	h := acquire(t, Postgres, dir)
	defer func() { require.NoError(t, h.Close()) }()
	require.Equal(t, first.Endpoint, h.Endpoint)
	for _, victim := range []string{"the server", "the keeper"} {
		before, keeper := postgresAndKeeper(h)
		require.Greater(t, min(before, keeper), 1)
		if victim == "the server" {
			require.NoError(t, syscall.Kill(before, syscall.SIGQUIT)) // an exit without a checkpoint
		} else {
			require.NoError(t, syscall.Kill(keeper, syscall.SIGKILL))
		}
		require.Eventually(t, func() bool {
			now, _ := postgresAndKeeper(h)
			return now != 0 && now != before && execute(t, h, "TABLE kept") == nil
		}, 5*time.Minute, 50*time.Millisecond, "after the end of %s", victim)
	}
}

func TestAServiceRunsUntilItsLastUserLeaves(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	dir := t.TempDir()
	first, second := acquire(t, MinIO, dir), acquire(t, MinIO, dir)
	require.Equal(t, []bool{false, true}, []bool{first.Shared, second.Shared})
	require.Equal(t, first.Endpoint, second.Endpoint)
	require.NoError(t, first.Close())
	require.NoError(t, probeMinIO(t.Context(), second.Endpoint))
	require.NoError(t, second.Close())
	require.False(t, listens(second))
}

func TestAServiceThatCannotStartQuotesItsLog(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "postgres", "data", cluster), 0o755))
	_, err := Acquire(t.Context(), Postgres, Options{Dir: dir, Tools: tooltest.Store(), Progress: func(string) {}})
	require.ErrorContains(t, err, "start the embedded postgres: it exited")
	require.ErrorContains(t, err, "postgresql.conf")
}
