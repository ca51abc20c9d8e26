package e2e

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/local"
)

// lateDoor leads to a service, but hangs up on the first callers.
func lateDoor(t *testing.T, service string, hangUps int32) string {
	door, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { door.Close() })
	var callers atomic.Int32
	go func() {
		for near, err := door.Accept(); err == nil; near, err = door.Accept() {
			go func() {
				defer near.Close()
				if callers.Add(1) <= hangUps {
					return
				}
				if far, err := net.Dial("tcp", service); err == nil {
					go func() { _, _ = io.Copy(far, near); far.Close() }()
					_, _ = io.Copy(near, far)
				}
			}()
		}
	}()
	return door.Addr().String()
}

func TestARoleWaitsAtItsStartForServicesThatAreAwayButNotForOnesThatRefuseIt(t *testing.T) {
	c := newCluster(t)
	postgres := parse[local.Endpoint](t, c.read("services/postgres/endpoint.json"))
	h := c.host("")
	h.env = append(h.env,
		"ASSAY_DATABASE_URL="+
			strings.Replace(postgres.DatabaseURL(), postgres.Address(), lateDoor(t, postgres.Address(), 3), 1),
		// Its client makes ten attempts of its own.
		"ASSAY_S3_ENDPOINT=http://"+lateDoor(t, c.minio.Address(), 10))
	s := h.serve()
	require.Contains(t, s.logs(), "waiting for the database")
	require.Contains(t, s.logs(), "waiting for the object store")
	s.expect(http.StatusOK, "GET", "/readyz", "")

	wrong, err := url.Parse(postgres.DatabaseURL())
	require.NoError(t, err)
	wrong.User = url.UserPassword(postgres.User, "wrong")
	for setting, want := range map[string]string{
		"ASSAY_DATABASE_URL=" + wrong.String(): "password authentication failed",
		"ASSAY_S3_SECRET_KEY=wrong":            "open bucket",
	} {
		h := c.host("")
		h.env = append(h.env, setting)
		h.refused(want, "serve", "--role", "scheduler")
	}
	_, err = c.database().Pool.Exec(t.Context(),
		"INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	require.NoError(t, err)
	c.host("").refused("from a newer Assay", "serve", "--role", "scheduler")
}
