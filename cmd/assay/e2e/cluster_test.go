package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/deploy/local"
	"assay/deploy/toolchain/tooltest"
	"assay/jobs/store"
)

// cluster is Postgres and MinIO, and homes that share nothing else.
type cluster struct {
	*home
	// api also keeps the two services running.
	api   *server
	minio local.Endpoint
	// shared are the variables that lead to them.
	shared []string
}

func newCluster(t testing.TB) *cluster {
	c := &cluster{home: newHome(t)}
	c.api = c.serve("--role", "api")
	postgres := parse[local.Endpoint](t, c.read("services/postgres/endpoint.json"))
	c.minio = parse[local.Endpoint](t, c.read("services/minio/endpoint.json"))
	c.shared = []string{
		"ASSAY_DATABASE_URL=" + postgres.DatabaseURL(), "ASSAY_S3_ENDPOINT=http://" + c.minio.Address(),
		"ASSAY_S3_ACCESS_KEY=" + c.minio.User, "ASSAY_S3_SECRET_KEY=" + c.minio.Password,
	}
	return c
}

// host is another machine's home.
func (c *cluster) host(config string) *home {
	h := emptyHome(c.t, "home")
	require.NoError(c.t, os.Symlink(tooltest.Store().Dir, filepath.Join(h.dir, "toolchains")))
	h.env = append(h.env, c.shared...)
	h.write("config.yaml", config)
	return h
}

// database opens the cluster's, for what no route shows.
func (c *cluster) database() *store.Store {
	db, err := store.Open(c.t.Context(),
		parse[local.Endpoint](c.t, c.read("services/postgres/endpoint.json")).DatabaseURL())
	require.NoError(c.t, err)
	c.t.Cleanup(db.Close)
	return db
}

// awaitRow waits until a query gives true.
func (c *cluster) awaitRow(query string, args ...any) {
	db := c.database()
	for deadline, holds := time.Now().Add(waitLimit), false; !holds; time.Sleep(50 * time.Millisecond) {
		require.NoError(c.t, db.Pool.QueryRow(c.t.Context(), query, args...).Scan(&holds))
		require.True(c.t, holds || time.Now().Before(deadline), query)
	}
}

// removeBucket makes the object store refuse every file, until restore is called.
func (c *cluster) removeBucket() (restore func()) {
	c.ok("storage", "mc", "rb", "--force", "assay/assay")
	return func() { c.ok("storage", "mc", "mb", "--ignore-existing", "assay/assay") }
}

func (c *cluster) postgresPID() int {
	data, _ := os.ReadFile(filepath.Join(c.dir, "services/postgres/data/18/postmaster.pid"))
	first, _, _ := strings.Cut(string(data), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

func (c *cluster) minioPID() int {
	return append(processesWith("--address\x00"+c.minio.Address()+"\x00"), 0)[0]
}

// processesWith lists those whose command line holds a text.
func processesWith(text string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil {
			if line, _ := os.ReadFile("/proc/" + e.Name() + "/cmdline"); bytes.Contains(line, []byte(text)) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// memoryMB reads a field of the server's status, such as VmHWM.
func (s *server) memoryMB(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	require.NoError(s.t, err)
	kB, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)[1]), 64)
	require.NoError(s.t, err)
	return kB * 1024 / 1e6
}
