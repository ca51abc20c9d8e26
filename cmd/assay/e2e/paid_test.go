package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/jobs/store"
	"assay/openapi/client"
)

// parkedRun is stopped, and its one agent had finished while the object store refused its files.
func parkedRun(t *testing.T) (c *cluster, run string) {
	c = newCluster(t)
	c.host("").serve("--role", "evaluator")
	agent := c.host("").serve("--role", "scheduler,agent")
	// The terminal is longer than one of the database's parts.
	run = c.api.submit(waitForGo+"; echo new > file; seq 300000", 1, quick)
	agent.awaitFile("started")
	restore := c.removeBucket()
	agent.letGo()
	c.api.until(run, "the evidence cannot be stored yet")
	agent.signal(syscall.SIGKILL)
	c.api.ok("runs", "stop", run)
	c.api.finish(run)
	restore()
	return c, run
}

func TestASchedulerUploadsParkedFilesUnasked(t *testing.T) {
	c, run := parkedRun(t)
	require.NoError(t, c.database().SaveEvidenceSize(t.Context(), &store.EvidenceSize{RunID: run, Bytes: new(int64)}))
	c.host("").serve("--role", "scheduler")
	c.awaitRow("SELECT count(*) = 0 FROM parked")
	c.awaitRow("SELECT count(*) = 0 FROM evidence_sizes")
	trial := c.api.trials(run)[0]
	require.Equal(t, client.TrialStatusStopped, trial.Status)
	require.Contains(t, c.ok("storage", "mc", "cat", "assay/assay/"+trial.ArtifactPrefix+"diff.patch"), "+new\n")
}

func TestARescoreDoesNotWaitForASchedulerToUploadParkedFiles(t *testing.T) {
	c, run := parkedRun(t)
	again := parse[client.Run](t, c.api.expect(http.StatusCreated, "POST", "/api/runs/"+run+"/rescore", "{}"))
	require.Contains(t, c.artifact(c.api.trials(again.ID)[0], "diff.patch"), "+new\n")
}

func TestASkippedAgentKeepsItsEvidenceWhileTheObjectStoreHangs(t *testing.T) {
	c := newCluster(t)
	worker := c.host("").serve("--role", "scheduler,agent,evaluator")
	run := c.api.submit(hang, 1, quick)
	worker.awaitFile("started")
	minio := c.minioPID()
	require.Positive(t, minio)
	require.NoError(t, syscall.Kill(minio, syscall.SIGSTOP))
	thaw := sync.OnceFunc(func() { require.NoError(t, syscall.Kill(minio, syscall.SIGCONT)) })
	defer thaw()
	c.api.expect(http.StatusOK, "POST", "/api/trials/"+c.api.trials(run)[0].ID+"/skip", "")
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusSkipped, trial.Status)
	thaw()

	archive := filepath.Join(c.dir, "run.zip")
	c.ok("export", run, "--zip", archive)
	require.Contains(t, c.read("run.zip"), trial.ArtifactPrefix+"terminal.log")
	require.Equal(t, "partial\r\n", c.artifact(trial, "terminal.log"))
	require.Equal(t, client.TrialStatusSkipped, parse[client.Trial](t, c.artifact(trial, "result.json")).Status)
}

func TestAKilledWorkersTryKeepsWhatItsAgentHadWritten(t *testing.T) {
	c := newCluster(t)
	c.host("").serve("--role", "scheduler,evaluator")
	first := c.host("").serve("--role", "agent")
	run := c.api.submit("echo early; "+waitForGo+"; seq 300000; sleep infinity", 1, quick)
	first.awaitFile("started")
	const checkpointed = "SELECT coalesce(sum(length(data)), 0) = $1 FROM parked WHERE name = 'partial/terminal.log'"
	want := "early\r\n"
	c.awaitRow(checkpointed, len(want))
	first.letGo()
	want += strings.ReplaceAll(shell(t, c.dir, "seq 300000"), "\n", "\r\n")
	c.awaitRow(checkpointed, len(want))
	first.signal(syscall.SIGKILL)

	second := c.host("").serve("--role", "agent")
	second.awaitFile("started")
	c.awaitRow("SELECT count(*) > 0 FROM parked WHERE checkpoint")
	c.api.ok("runs", "stop", run)
	trial := c.api.finish(run)[0]
	lost, files := (*trial.EarlierTries)[0], map[string]string{}
	for _, a := range lost.Artifacts {
		files[a.Name] = c.api.get("/api/trials/" + trial.ID + "/tries/1/artifacts/" + a.Name)
		require.Equal(t, a.Sha256, fmt.Sprintf("%x", sha256.Sum256([]byte(files[a.Name]))), a.Name)
		require.Len(t, files[a.Name], int(a.Size))
	}
	require.Equal(t, "worker_lost", lost.Reason)
	require.True(t, files["partial/terminal.log"] == want, "%.200q", files["partial/terminal.log"])
	require.Contains(t, files["partial/events.jsonl"], `"type":"agent.started"`)
	require.Equal(t, c.artifact(trial, "prompt.md"), files["partial/prompt.md"])

	// The second try left whole files, so its checkpoints are gone.
	require.NotContains(t, marshal(trial.Artifacts), "partial/")
	c.awaitRow("SELECT count(*) = 0 FROM parked")
}

func TestFinishedWorkOutlivesItsWorkerWhileTheObjectStoreRefusesIt(t *testing.T) {
	c, run := parkedRun(t)
	c.api.expect(http.StatusOK, "POST", "/api/runs/"+run+"/resume", "")
	c.host("").serve("--role", "scheduler")

	// No worker is left that could run the agent again.
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status, trial.Message)
	require.Contains(t, c.artifact(trial, "diff.patch"), "+new\n")
	terminal := c.artifact(trial, "terminal.log")
	require.True(t, strings.HasSuffix(terminal, strings.ReplaceAll(shell(t, c.dir, "seq 300000"), "\n", "\r\n")),
		"%d bytes, from %.200q", len(terminal), terminal)
}

func TestWhatAKilledWorkerHadSpentIsCounted(t *testing.T) {
	const perCall = scripted.TokensInput + scripted.TokensOutput
	h := newHome(t)
	h.ownAgent("")
	h.useProvider(calls("sh", "true", waitForGo))
	api := h.serve()
	body := marshal(map[string]any{
		"benchmark": "toy", "agent": "own", "provider": "openrouter", "model": "m", "stages": []string{quick},
	})
	run := parse[client.Run](t, api.expect(http.StatusCreated, "POST", "/api/runs", body)).ID
	spent := func() int64 { return parse[client.Run](t, api.get("/api/runs/"+run)).SpentTokens }
	require.Eventually(t, func() bool { return spent() >= 2*perCall }, waitLimit, 50*time.Millisecond)
	api.signal(syscall.SIGKILL)

	api = h.serve("--role", "api")
	require.EqualValues(t, 2*perCall, spent())
}

func TestFinishedWorkWaitsAloudForADatabaseThatRefusesIt(t *testing.T) {
	c := newCluster(t)
	allow := c.refuseWrites("UPDATE ON trials FOR EACH ROW WHEN (NEW.phase = 'evaluate')")
	worker := c.host("").serve("--role", "scheduler,agent,evaluator")
	run := c.api.submit("true", 1, quick)
	said := regexp.MustCompile("the database takes no writes.*No space left")
	require.Eventually(t, func() bool { return said.MatchString(worker.logs()) }, waitLimit, 50*time.Millisecond)
	allow()
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status)
	require.EqualValues(t, 1, trial.Try)
}
