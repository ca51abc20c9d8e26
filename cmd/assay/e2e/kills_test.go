package e2e

import (
	"net/http"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

// expireLeases spares a test the wait for a killed worker to be missed. The others announce themselves again.
func (c *cluster) expireLeases() {
	_, err := c.database().Pool.Exec(c.t.Context(),
		"DELETE FROM workers; UPDATE trials SET lease_expires_at = now() WHERE lease_expires_at IS NOT NULL")
	require.NoError(c.t, err)
}

// killAtFirstUpload runs a script on a worker whose object store hangs, and kills the worker at its first upload.
func (c *cluster) killAtFirstUpload(script string) (run string) {
	arrived, killed := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	worker := c.hostBehind(func(r *http.Request) bool {
		if r.Method != http.MethodPut {
			return true
		}
		arrive()
		<-killed
		return false
	}).serve("--role", "agent")
	run = c.api.submit(script, 1, quick)
	<-arrived
	worker.signal(syscall.SIGKILL)
	close(killed)
	c.expireLeases()
	return run
}

func TestAnAgentIsNotRunAgainIfItsWorkerIsKilledBeforeTheCommit(t *testing.T) {
	c := newCluster(t)
	c.host("").serve("--role", "scheduler,evaluator")
	run := c.killAtFirstUpload("echo new > file; echo done; exit 3")
	c.host("").serve("--role", "agent")
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status, trial.Message)
	require.EqualValues(t, 1, trial.Try)
	require.EqualValues(t, 3, *trial.AgentExitCode)
	require.Contains(t, c.artifact(trial, "diff.patch"), "+new\n")
	require.Equal(t, "done\r\n", c.artifact(trial, "terminal.log"))
	require.Contains(t, c.artifact(trial, "events.jsonl"), "patch.captured")
	require.NotContains(t, marshal(trial.Artifacts), "partial/")

	// A try that commits leaves nothing behind either.
	c.api.finish(c.api.submit("true", 1, quick))
	c.awaitRow("SELECT NOT EXISTS (SELECT FROM parked) AND NOT EXISTS (SELECT FROM finished_work)")
}

func TestAPatchThatIsTooLargeKeepsItsVerdictThroughAKill(t *testing.T) {
	c := newCluster(t)
	c.host("").serve("--role", "scheduler,evaluator")
	run := c.killAtFirstUpload("truncate -s 65M large")
	c.host("").serve("--role", "agent")
	trial := c.api.finish(run)[0]
	require.Equal(t, "judged false false null false patch_too_large", verdicts(trial))
	require.EqualValues(t, 1, trial.Try)
}

func TestAKilledTrysTerminalIsWhereUsersLookForIt(t *testing.T) {
	c := newCluster(t)
	const want = "partial\r\n"
	killWhileItHangs := func() client.Trial {
		worker := c.host("").serve("--role", "scheduler,agent,evaluator")
		run := c.api.submit(hang, 1, quick)
		c.awaitRow("SELECT count(*) > 0 FROM parked WHERE checkpoint AND name = 'partial/terminal.log'")
		worker.signal(syscall.SIGKILL)
		c.expireLeases()
		return c.api.trials(run)[0]
	}
	followed := func(trial client.Trial, query, until string) string {
		text, _ := c.api.terminal(trial.ID, query, "0", until)
		return text
	}

	// No scheduler is left to notice.
	stopped := killWhileItHangs()
	require.Equal(t, want, c.artifact(stopped, "terminal.log"))
	require.Equal(t, "al\r\n", followed(stopped, "?tail=4", "\n"))

	c.api.expect(http.StatusOK, "POST", "/api/runs/"+stopped.RunID+"/stop", "")
	c.expireLeases()
	scheduler := c.host("").serve("--role", "scheduler")
	c.api.finish(stopped.RunID)
	scheduler.signal(syscall.SIGINT)
	require.Equal(t, want, c.artifact(stopped, "terminal.log"))
	require.Equal(t, want, followed(stopped, "", ""))

	// This one is queued again, and is stopped before its agent starts anew.
	requeued := killWhileItHangs()
	c.host("").serve("--role", "scheduler")
	c.api.until(requeued.RunID, "try 1 does not count")
	c.api.ok("runs", "stop", requeued.RunID)
	require.Contains(t, c.ok("artifact", requeued.ID), "--try 1")
	c.refused("--try 1", "artifact", requeued.ID, "terminal.log")
	c.refused("no try 7", "artifact", requeued.ID, "terminal.log", "--try", "7")
	require.Equal(t, want, c.ok("artifact", requeued.ID, "terminal.log", "--try", "1"))
	require.Equal(t, want, followed(requeued, "", ""))

	require.Contains(t, c.api.get("/"), `<div id="root">`, "the dashboard is not built: run make dashboard")
	t.Log(c.api.playwright([]string{"ASSAY_TEST_KILLED_TRIALS=" + stopped.ID + " " + requeued.ID}, "--config",
		"tests/killed.config.ts", "--output", t.TempDir()))
}
