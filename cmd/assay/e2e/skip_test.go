package e2e

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

func TestASkippedTrialIsBroughtBack(t *testing.T) {
	s := newHome(t).serve()
	run := s.submit("echo working; "+waitForGo+"; "+rename, 3, quick)
	trials := s.trials(run)
	act := func(status, trial int, verb string) string {
		return s.expect(status, "POST", "/api/trials/"+trials[trial].ID+"/"+verb, "")
	}
	s.awaitFile("started")
	act(http.StatusOK, 1, "skip")
	act(http.StatusOK, 1, "unskip")
	require.Equal(t, "running queued queued", statuses(s.trials(run)))
	require.Contains(t, act(http.StatusConflict, 0, "unskip"), "running, not skipped")
	require.Equal(t, trials[0].ID, parse[client.Trial](t, s.get("/api/runs/"+run+"/current")).ID)

	// Bringing one back does not start a run that was stopped.
	require.Contains(t, s.ok("runs", "skip", trials[2].ID), "assay runs unskip "+trials[2].ID)
	act(http.StatusOK, 1, "skip")
	s.ok("runs", "stop", run)
	require.Contains(t, s.ok("runs", "unskip", trials[1].ID), "assay resume "+run)
	require.Equal(t, "stopped stopped skipped", statuses(s.trials(run)))
	act(http.StatusOK, 2, "unskip")

	s.expect(http.StatusOK, "POST", "/api/runs/"+run+"/resume", "")
	act(http.StatusOK, 1, "skip")
	act(http.StatusOK, 2, "skip")
	s.awaitFile("started")
	s.ok("runs", "skip", run)
	require.Equal(t, "skipped skipped skipped", statuses(s.finish(run)))

	// A rescoring has no agent to run.
	rescored := parse[client.Run](t,
		s.expect(http.StatusCreated, "POST", "/api/runs/"+s.submitAndSkip()+"/rescore", "{}"))
	s.expect(http.StatusConflict, "POST", "/api/trials/"+s.finish(rescored.ID)[1].ID+"/unskip", "")

	// With no server, the command does the work.
	s.signal(syscall.SIGINT)
	done := make(chan output)
	go func() { done <- s.assay("runs", "unskip", trials[0].ID, "--json") }()
	s.awaitFile("started")
	s.letGo()
	out := <-done
	require.Zero(t, out.code, out.stderr)
	doc := parse[document](t, out.stdout)
	require.Equal(t, "judged skipped skipped", statuses(doc.Trials))
	earlier := *doc.Trials[0].EarlierTries
	require.Equal(t, "skipped", earlier[len(earlier)-1].Reason)
	require.Contains(t, s.artifact(doc.Trials[0], "diff.patch"), "+def _sum_of")
}

// submitAndSkip returns an ended run with a judged trial and a skipped one.
func (s *server) submitAndSkip() string {
	run := s.submit(waitForGo, 2, quick)
	s.expect(http.StatusOK, "POST", "/api/trials/"+s.trials(run)[1].ID+"/skip", "")
	s.awaitFile("started")
	s.letGo()
	s.finish(run)
	return run
}
