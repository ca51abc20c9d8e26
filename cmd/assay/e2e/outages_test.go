package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

// hostBehind is a host whose requests reach the object store only if admit says so.
func (c *cluster) hostBehind(admit func(*http.Request) bool) *home {
	minio := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.minio.Address()})
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if admit(r) {
			minio.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden) // which the client does not try again
		}
	}))
	c.t.Cleanup(gate.Close)
	h := c.host("")
	h.env = append(h.env, "ASSAY_S3_ENDPOINT="+gate.URL)
	return h
}

// refuseWrites makes the database refuse some writes, as in "INSERT ON events FOR EACH ROW", until allow is called.
func (c *cluster) refuseWrites(writes string) (allow func()) {
	db := c.database()
	run := func(sql string) {
		_, err := db.Pool.Exec(c.t.Context(), sql)
		require.NoError(c.t, err)
	}
	const function = "CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
	run(function +
		"RAISE disk_full USING MESSAGE = 'No space left on device'; END $$; CREATE TRIGGER refuse BEFORE " + writes +
		" EXECUTE FUNCTION refuse()")
	return func() { run(function + "RETURN NEW; END $$") }
}

func (c *cluster) objectsOf(run string) string {
	return c.ok("storage", "mc", "ls", "--recursive", "assay/assay/runs/"+run)
}

func TestAnEvaluationWaitsForAnObjectStoreThatCannotBeRead(t *testing.T) {
	c := newCluster(t)
	var away atomic.Bool
	var probes atomic.Int32
	c.hostBehind(func(r *http.Request) bool {
		if away.Load() && r.URL.Query().Get("prefix") == "runs/ping/" {
			probes.Add(1)
		}
		return !away.Load()
	}).serve("--role", "evaluator")
	agent := c.host("").serve("--role", "scheduler,agent")
	run := c.api.submit(waitForGo+"; echo new > file", 1, quick)
	agent.awaitFile("started")
	away.Store(true)
	agent.letGo()
	c.api.until(run, "the evidence cannot be read yet")
	require.Eventually(t, func() bool { return probes.Load() > 3 }, waitLimit, 50*time.Millisecond)
	away.Store(false)
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status)
	require.EqualValues(t, 1, trial.Try)
}

func TestADeleteThatFailsKeepsParkedFiles(t *testing.T) {
	c, run := parkedRun(t)
	var away atomic.Bool
	api := c.hostBehind(func(*http.Request) bool { return !away.Load() }).serve("--role", "api")
	away.Store(true)
	api.expect(http.StatusInternalServerError, "DELETE", "/api/runs/"+run, "")
	require.Contains(t, c.artifact(c.api.trials(run)[0], "diff.patch"), "+new\n")
}

func TestADeleteLeavesNoParkedFileEvenIfOneIsOnItsWay(t *testing.T) {
	c, run := parkedRun(t)
	arrived, deleted := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(arrived); <-deleted })
	scheduler := c.hostBehind(func(r *http.Request) bool {
		if r.Method != http.MethodPut {
			return true
		} else if !strings.HasSuffix(r.URL.Path, "/diff.patch") {
			return false
		}
		// With its whole body sent, the upload no longer depends on the database.
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		hold()
		return err == nil
	}).serve("--role", "scheduler")
	<-arrived
	status, text := c.api.request("DELETE", "/api/runs/"+run, "")
	close(deleted)
	require.Equal(t, http.StatusNoContent, status, text)
	scheduler.awaitLog("a deleted run's file")
	require.Empty(t, c.objectsOf(run))
	c.awaitRow("SELECT count(*) = 0 FROM parked")
}

func TestACommandUploadsWhatItParkedBeforeItExits(t *testing.T) {
	c := newCluster(t)
	var refused atomic.Bool
	h := c.hostBehind(func(r *http.Request) bool {
		return !strings.HasSuffix(r.URL.Path, "/result.json") || refused.Swap(true)
	})
	trial := h.shell("true", "--stages", quick)
	require.True(t, refused.Load())
	require.Contains(t, c.objectsOf(trial.RunID), "result.json")
}

func TestATryThatCanStoreNothingKeepsItsCheckpoints(t *testing.T) {
	c := newCluster(t)
	worker := c.host("").serve("--role", "scheduler,agent,evaluator")
	run := c.api.submit(hang, 1, quick)
	c.awaitRow("SELECT count(*) > 0 FROM parked WHERE name = 'partial/terminal.log'")
	restore := c.removeBucket()
	c.refuseWrites("INSERT ON parked FOR EACH ROW")
	c.api.expect(http.StatusOK, "POST", "/api/runs/"+run+"/stop", "")
	worker.awaitLog("the evidence cannot be stored yet")
	trial := c.api.finish(run)[0]
	restore()
	require.Equal(t, client.TrialStatusStopped, trial.Status)
	require.Equal(t, "partial\r\n", c.artifact(trial, "partial/terminal.log"))
}

func TestAWorkerThatLosesItsLeaseWhileItCannotWriteStillBooksItsCalls(t *testing.T) {
	c := newCluster(t)
	h := c.host("")
	h.ownAgent("")
	h.useProvider(calls("sh", "true"))
	worker := h.serve()
	allow := c.refuseWrites("INSERT ON spending FOR EACH ROW")
	body := marshal(map[string]any{
		"benchmark": "toy", "agent": "own", "provider": "openrouter", "model": "m", "stages": []string{quick},
	})
	run := parse[client.Run](t, worker.expect(http.StatusCreated, "POST", "/api/runs", body)).ID
	worker.awaitLog("the database takes no writes")
	// As a scheduler does to a worker that is cut off, but with no next try.
	_, err := c.database().Pool.Exec(t.Context(),
		"UPDATE trials SET epoch = epoch + 1, lease_expires_at = now() + '1 day'")
	require.NoError(t, err)
	worker.awaitLog("the lease was lost")
	allow()
	c.awaitRow("SELECT spent_tokens = $1 FROM runs WHERE id = $2", 2*(scripted.TokensInput+scripted.TokensOutput), run)
}

func TestATrialIsCountedOnceThoughItsCommitIsTriedAgain(t *testing.T) {
	c := newCluster(t)
	h := c.host("")
	metrics := h.useProvider(calls("sh"))
	worker := h.serve()
	allow := c.refuseWrites("UPDATE ON runs FOR EACH ROW WHEN (NEW.status = 'completed')")
	run := c.api.submit("true", 1, quick)
	worker.awaitLog("the database takes no writes")
	allow()
	c.api.finish(run)
	worker.signal(syscall.SIGTERM)
	metrics.await(t, map[string]int64{"assay.trials toy no_change judged": 1})
}
