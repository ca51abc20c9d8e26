package e2e

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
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
	c.ok("storage", "mc", "rb", "--force", "assay/assay")
	agent.letGo()
	c.api.until(run, "the evidence cannot be stored yet")
	agent.signal(syscall.SIGKILL)
	c.api.ok("runs", "stop", run)
	c.ok("storage", "mc", "mb", "--ignore-existing", "assay/assay")
	return c, run
}

func TestAStoppedTrialGetsItsFilesWhenTheObjectStoreIsBack(t *testing.T) {
	c, run := parkedRun(t)
	c.host("").serve("--role", "scheduler")
	for deadline := time.Now().Add(patience); len(c.api.trials(run)[0].Artifacts) == 0; time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline))
	}
	trial := c.api.trials(run)[0]
	require.Equal(t, client.TrialStatusStopped, trial.Status)
	require.Contains(t, c.artifact(trial, "diff.patch"), "+new\n")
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
	require.True(t, strings.HasSuffix(terminal, strings.ReplaceAll(shell(t, c.dir, "seq 300000"), "\n", "\r\n")), "%d bytes, from %.200q", len(terminal), terminal)
}

func TestWhatAKilledWorkerHadSpentIsCounted(t *testing.T) {
	const perCall = scripted.TokensInput + scripted.TokensOutput
	h := newHome(t)
	h.ownAgent("")
	h.useProvider(calls("sh", "true", waitForGo))
	api := h.serve()
	body := marshal(map[string]any{"benchmark": "toy", "agent": "own", "provider": "openrouter", "model": "m", "stages": []string{quick}})
	run := parse[client.Run](t, api.expect(http.StatusCreated, "POST", "/api/runs", body)).ID
	spent := func() int64 { return parse[client.Run](t, api.get("/api/runs/"+run)).SpentTokens }
	for deadline := time.Now().Add(patience); spent() < 2*perCall; time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline))
	}
	api.signal(syscall.SIGKILL)

	api = h.serve("--role", "api")
	require.EqualValues(t, 2*perCall, spent())
}
