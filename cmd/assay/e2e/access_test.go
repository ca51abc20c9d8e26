package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/deploy/local"
)

func TestAHomeIsClosedToThoseWithoutItsToken(t *testing.T) {
	h := newHome(t)
	// As a copy of a home, or a user's own mkdir, leaves them.
	for _, name := range []string{"services/x", "data/x", "work/x", ".env"} {
		h.write(name, "")
	}
	h.write("../.env", "")
	s := h.serve()
	require.Equal(t, 1, strings.Count(s.logs(), "other users may read the keys"),
		"the working directory's is not Assay's to change")
	trial := s.shell("echo evidence", "--stages", quick)
	stranger := s.stranger()
	stranger.expect(http.StatusUnauthorized, "POST", "/api/runs",
		`{"benchmark": "toy", "agent": "command", "command": "true"}`)
	stranger.expect(http.StatusUnauthorized, "GET", "/api/trials/"+trial.ID+"/artifacts/terminal.log", "")
	stranger.expect(http.StatusUnauthorized, "POST", "/mcp", "{}")
	for path, methods := range parse[struct{ Paths map[string]map[string]any }](t, s.get("/openapi.json")).Paths {
		for method := range methods {
			if path != "/api/session" && path != "/healthz" && path != "/readyz" {
				stranger.expect(http.StatusUnauthorized, strings.ToUpper(method), path, "")
			}
		}
	}

	_, code, _ := strings.Cut(s.link, "/#code=")
	stranger.expect(http.StatusUnauthorized, "GET", "/api/runs", "", "Authorization", "Bearer "+code)
	stranger.expect(http.StatusOK, "POST", "/api/session", marshal(map[string]string{"token": code}))
	stranger.expect(http.StatusUnauthorized, "POST", "/api/session", marshal(map[string]string{"token": code}))
	require.NotContains(t, s.logs()+s.link, s.token)
	require.NotContains(t, s.logs(), code)

	postgres := parse[local.Endpoint](t, s.read("services/postgres/endpoint.json"))
	postgres.Password = "wrong"
	_, err := pgconn.Connect(t.Context(), postgres.DatabaseURL())
	require.ErrorContains(t, err, "password authentication failed")
	minio := parse[local.Endpoint](t, s.read("services/minio/endpoint.json"))
	for _, path := range []string{
		"/assay/" + trial.ArtifactPrefix + "terminal.log", "/assay/", "/minio/v2/metrics/cluster",
	} {
		resp, err := http.Get("http://" + minio.Address() + path)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		require.Equal(t, http.StatusForbidden, resp.StatusCode, path)
	}

	for _, path := range h.glob("*") {
		info, err := os.Stat(path)
		require.NoError(t, err)
		if name := filepath.Base(path); name != "plugins" && name != "toolchains" {
			assert.Zero(t, info.Mode()&0o077, name)
		}
	}
}

func TestTheHomesTokenGoesToItsOwnServerOnly(t *testing.T) {
	h := newHome(t)
	s := h.serve("--role", "api")
	at := func(url string, env ...string) *home {
		other := *h
		other.env = append(append([]string{"ASSAY_URL=" + url}, env...), h.env...)
		return &other
	}
	at(s.url + "/").ok("runs")
	at(strings.Replace(s.url, "127.0.0.1", "localhost", 1)).ok("runs")
	require.Equal(t, "Authorization: Bearer "+s.token+"\n", at(s.url).ok("token", "--header"))

	sent := make(chan string, 10)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer elsewhere.Close()
	at(elsewhere.URL).refused("401", "runs")
	require.Empty(t, <-sent)
	at(elsewhere.URL).refused("not this home's server", "token", "--header")
	at(elsewhere.URL, "ASSAY_TOKEN=theirs").refused("401", "runs")
	require.Equal(t, "Bearer theirs", <-sent)
}

func TestTheTokenIsMadeOnceAndKeptPrivate(t *testing.T) {
	t.Parallel()
	h := emptyHome(t, "home")
	require.NoError(t, os.RemoveAll(h.dir))
	tokens := make([]output, 6)
	var first sync.WaitGroup
	for i := range tokens {
		first.Go(func() { tokens[i] = h.assay("token") })
	}
	first.Wait()
	for _, out := range tokens {
		require.Equal(t, output{stdout: h.read("token")}, out)
	}
	require.Len(t, h.glob("*"), 1)
	token := strings.TrimSpace(h.read("token"))
	require.GreaterOrEqual(t, len(token), 26)
	require.Equal(t, token, parse[struct{ Token string }](t, h.ok("token", "--json")).Token)

	h.write("token", "\ufeffmine\r\n")
	require.Equal(t, "mine\n", h.ok("token"))
	h.write("token", "\n")
	h.refused("must hold one word", "serve", "--listen", "127.0.0.1:0")
	require.NoError(t, os.Chmod(filepath.Join(h.dir, "token"), 0o644))
	h.refused("open to other users", "token")
	h.write(".env", "ASSAY_TOKEN=chosen")
	require.Equal(t, "chosen\n", h.ok("token"))
}

func TestALogThatOthersCanReadGetsNoSignInCode(t *testing.T) {
	h := newHome(t)
	log, err := os.OpenFile(filepath.Join(h.dir, "serve.log"), os.O_WRONLY|os.O_CREATE, 0o644)
	require.NoError(t, err)
	defer log.Close()
	cmd := h.command("serve", "--role", "api", "--listen", "127.0.0.1:0")
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Signal(syscall.SIGINT), cmd.Wait() }()
	require.Eventually(t, func() bool { return strings.Contains(h.read("serve.log"), `"ready"`) }, waitLimit,
		50*time.Millisecond)
	require.Regexp(t, `Dashboard: http://[\d.:]+/ \(sign in`, h.read("serve.log"))
	require.NotContains(t, h.read("serve.log"), strings.TrimSpace(h.ok("token")))
}
