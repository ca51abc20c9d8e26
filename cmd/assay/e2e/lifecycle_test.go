package e2e

import (
	"bytes"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

const (
	hang  = "echo partial; touch started; sleep infinity"
	quick = "workspace_changed"
)

func statuses(trials []client.Trial) string {
	var all []string
	for _, t := range trials {
		all = append(all, string(t.Status))
	}
	return strings.Join(all, " ")
}

func TestSkipStopRestartDelete(t *testing.T) {
	s := newHome(t).serve()
	run := s.submit(hang, 4, quick)
	path := "/api/runs/" + run
	s.awaitFile("started")
	require.Contains(t, s.expect(http.StatusConflict, "DELETE", path, ""), "stop it first")
	s.expect(http.StatusConflict, "POST", path+"/restart", "")

	s.expect(http.StatusOK, "POST", "/api/trials/"+s.trials(run)[2].ID+"/skip", "")
	skipped := parse[client.Trial](t, s.expect(http.StatusOK, "POST", path+"/skip", ""))
	require.Equal(t, "skipped null null null null", verdicts(skipped))
	require.Equal(t, "partial\r\n", s.artifact(skipped, "terminal.log"))
	s.awaitFile("started")
	stopped := parse[client.Run](t, s.ok("runs", "stop", run, "--json"))
	require.Equal(t, client.RunStatusStopped, stopped.Status)
	trials := s.trials(run)
	require.Equal(t, "skipped stopped skipped stopped", statuses(trials))
	require.Contains(t, s.artifact(trials[1], "diff.patch"), "started")
	s.expect(http.StatusConflict, "POST", path+"/skip", "")

	again := parse[client.Run](t, s.expect(http.StatusCreated, "POST", path+"/restart", ""))
	require.Equal(t, run, *again.RestartOf)
	require.Equal(t, hang, *again.Command)
	s.awaitFile("started")
	s.ok("runs", "stop", again.ID)

	s.ok("runs", "delete", run)
	s.expect(http.StatusNotFound, "GET", path, "")
	objects := s.ok("storage", "mc", "ls", "--recursive", "assay/assay/runs/")
	require.NotContains(t, objects, run)
	require.Contains(t, objects, again.ID+"/shop/rename/1/try-1/terminal.log")
}

func TestPagesEventsAndDownloads(t *testing.T) {
	s := newHome(t).serve()
	first, run := s.submit("true", 1, quick), s.submit("echo x > f", 3, quick)
	path := "/api/runs/" + run
	stream := s.get(path + "/events")
	var kinds []string
	var id int64
	for line := range strings.Lines(stream) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			e := parse[client.Event](t, data)
			id++
			require.Equal(t, id, e.ID)
			if e.Status != nil {
				kinds = append(kinds, e.Type+":"+*e.Status)
			}
		}
	}
	require.Equal(t, "run:queued run:running "+
		strings.Repeat("trial:running trial:evaluating stage:running stage:passed trial:judged ", 3)+"run:completed",
		strings.Join(kinds, " "))
	resumed := s.expect(http.StatusOK, "GET", path+"/events", "", "Last-Event-ID", marshal(id-1))
	require.Equal(t, 1, strings.Count(resumed, "data: "))

	page := parse[client.TrialPage](t, s.get(path+"/trials?limit=2"))
	last := parse[client.TrialPage](t, s.get(path+"/trials?limit=2&cursor="+*page.Next))
	require.Equal(t, s.trials(run), append(page.Items, last.Items...))
	require.Nil(t, last.Next)
	runs := parse[client.RunPage](t, s.get("/api/runs?limit=1"))
	require.Equal(t, run, runs.Items[0].ID)
	require.Equal(t, first, parse[client.RunPage](t, s.get("/api/runs?cursor="+*runs.Next)).Items[0].ID)

	trial := last.Items[0]
	files := "/api/trials/" + trial.ID + "/artifacts/"
	require.Contains(t, s.get(files+"eval/workspace_changed.log"), "1 file changed")
	require.Contains(t, s.expect(http.StatusNotFound, "GET", files+"..%2F..%2Fx", ""), "diff.patch")
	stored := parse[client.Trial](t, s.get(files+"result.json"))
	trial.Artifacts = slices.DeleteFunc(trial.Artifacts, func(a client.Artifact) bool {
		return a.Name == "result.json"
	})
	require.Equal(t, trial, stored)
}

func TestOneTrialAtATimeAcrossProcesses(t *testing.T) {
	h := newHome(t)
	outputs := make(chan output)
	for range 3 {
		go func() {
			outputs <- h.assay(toy("--agent", "command", "--command", "sleep 0.5", "--repeats", "2", "--stages",
				quick)...)
		}()
	}
	var trials []client.Trial
	for _, out := range []output{<-outputs, <-outputs, <-outputs} {
		require.Zero(t, out.code, out.stderr)
		trials = append(trials, parse[document](t, out.stdout).Trials...)
	}
	require.False(t, h.servicesRunning(), "the last command stops the services before it exits")
	require.Len(t, trials, 6)
	slices.SortFunc(trials, func(a, b client.Trial) int { return a.StartedAt.Compare(*b.StartedAt) })
	for i, trial := range trials[1:] {
		require.False(t, trial.StartedAt.Before(*trials[i].FinishedAt))
	}
}

func TestRolesAsSeparateProcesses(t *testing.T) {
	h := newHome(t)
	api := h.serve("--role", "api")
	run := api.submit(rename, 1)
	for _, role := range []string{"scheduler", "agent", "evaluator"} {
		h.serve("--role", role)
	}
	require.Equal(t, verified, verdicts(api.finish(run)[0]))
}

func TestAPrivateServerLeavesOtherRunsAlone(t *testing.T) {
	h := newHome(t)
	api := h.serve("--role", "api")
	waiting := api.submit("true", 1, quick)
	api.signal(syscall.SIGTERM)
	h.shell("true", "--stages", quick)
	require.Equal(t, "queued", statuses(parse[document](t, h.ok("runs", "show", waiting, "--json")).Trials))
}

func TestARunSurvivesItsServer(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			h := newHome(t)
			s := h.serve()
			run := s.submit(waitForGo, 1, quick)
			s.awaitFile("started")
			s.signal(signal)

			s = h.serve()
			s.awaitFile("started")
			s.letGo()
			trial := s.finish(run)[0]
			require.Equal(t, client.TrialStatusJudged, trial.Status)
			require.EqualValues(t, 2, trial.Try)
		})
	}
}

func TestAFinishedAgentIsNotRunAgainWhenItsEvaluatorDies(t *testing.T) {
	h := newHome(t)
	mend := h.fragileStage("sleep infinity")
	s := h.serve()
	run := s.submit(rename+"; date +%N", 1)
	s.until(run, `"stage":"fragile"`)
	before := s.artifact(s.trials(run)[0], "terminal.log")
	s.signal(syscall.SIGKILL)

	mend()
	s = h.serve()
	trial := s.finish(run)[0]
	require.Equal(t, verified, verdicts(trial))
	require.Contains(t, trial.ArtifactPrefix, "try-2")
	require.Equal(t, before, s.artifact(trial, "terminal.log"))
}

func TestInterruptingACommandStopsItsRun(t *testing.T) {
	h := newHome(t)
	var stdout bytes.Buffer
	cmd := h.command(toy("--agent", "command", "--command", hang, "--repeats", "2", "--stages", quick)...)
	cmd.Stdout = &stdout
	require.NoError(t, cmd.Start())
	h.awaitFile("started")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	doc := parse[document](t, stdout.String())
	require.Equal(t, "stopped stopped", statuses(doc.Trials))
	require.Equal(t, "partial\r\n", h.artifact(doc.Trials[0], "terminal.log"))
}

func TestARunWhoseCommandWasKilledCanBeStopped(t *testing.T) {
	h := newHome(t)
	h.killMidRun()
	run := parse[client.RunPage](t, h.ok("runs", "--json")).Items[0].ID
	require.Equal(t, client.RunStatusStopped, parse[client.Run](t, h.ok("runs", "stop", run, "--json")).Status)
}

func (h *home) killMidRun() {
	cmd := h.command(toy("--agent", "command", "--command", hang, "--stages", quick)...)
	require.NoError(h.t, cmd.Start())
	h.awaitFile("started")
	require.NoError(h.t, cmd.Process.Kill())
	require.Error(h.t, cmd.Wait())
}

func TestAKilledCommandFreesItsSlot(t *testing.T) {
	h := newHome(t)
	h.killMidRun()
	s := h.serve()
	require.Equal(t, client.TrialStatusJudged, s.shell("true", "--stages", quick).Status)
	require.Eventually(t, func() bool {
		return parse[client.RunPage](t, s.get("/api/runs")).Items[1].Status == client.RunStatusStopped
	}, waitLimit, 100*time.Millisecond)
}
