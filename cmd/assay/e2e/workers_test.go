package e2e

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"assay/agentrun/gateway/scripted"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

func TestConcurrencySpreadsTrialsOverWorkers(t *testing.T) {
	c := newCluster(t)
	workers := []*server{
		c.host("concurrency: 2").serve("--role", "scheduler,agent"), c.host("").serve("--role", "agent,evaluator"),
	}
	require.Eventually(t, func() bool {
		return len(parse[client.Services](t, c.api.get("/api/services")).Workers) == 3
	}, waitLimit, 50*time.Millisecond)
	run := c.api.submit(waitForGo, 3, quick)
	for _, w := range workers {
		w.awaitFile("started")
	}
	require.Equal(t, "running running queued", statuses(c.api.trials(run)))
	require.Eventually(t, func() bool {
		workers[0].letGo()
		workers[1].letGo()
		return statuses(c.api.trials(run)) == "judged judged judged"
	}, waitLimit, 200*time.Millisecond)
	for _, trial := range c.api.trials(run) {
		require.EqualValues(t, 2, trial.Provenance.Concurrency)
	}
}

func TestAWorkerTakesOnlyWhatItCanRun(t *testing.T) {
	c := newCluster(t)
	const manifest = `{apiVersion: 1, version: 1, agent: {command: [touch, made]}}`
	special := c.host("")
	special.write("plugins/agents/special/plugin.yaml", manifest)
	api := special.serve("--role", "api")
	c.host("").serve("--role", "scheduler,agent,evaluator")

	waiting := parse[client.Run](t, api.expect(http.StatusCreated, "POST", "/api/runs",
		`{"benchmark": "toy", "agent": "special", "stages": ["workspace_changed"]}`)).ID
	require.Equal(t, "judged", statuses(api.finish(api.submit("true", 1, quick))), "a run that waits holds up no other")
	api.until(waiting, "Waiting for a worker with the role agent and agents/special")
	special.serve("--role", "agent")
	trial := api.finish(waiting)[0]
	require.Contains(t, api.artifact(trial, "diff.patch"), "made")
	require.EqualValues(t, 1, trial.Try)
	require.Empty(t, parse[client.Run](t, api.get("/api/runs/"+waiting)).Message)
}

// A process that ended after saying so would leave a run waiting for it.
func TestARoleIsReadyOnlyOnceItTakesJobs(t *testing.T) {
	c := newCluster(t)
	_, err := c.database().Pool.Exec(t.Context(),
		"ALTER TABLE river_queue ADD CONSTRAINT refused CHECK (false) NOT VALID")
	require.NoError(t, err)
	for _, role := range []string{"scheduler", "agent"} {
		out := c.host("").assay("serve", "--role", role)
		require.Equal(t, 1, out.code)
		require.Contains(t, out.stderr, "start the workers")
		require.NotContains(t, out.stderr, `"ready"`)
	}
}

func TestSIGTERMLetsTheAgentFinishAndASecondSignalDoesNot(t *testing.T) {
	c := newCluster(t)
	h := c.host("")
	for _, impatient := range []bool{false, true} {
		worker := h.serve("--role", "scheduler,agent,evaluator")
		run := c.api.submit("echo once; "+waitForGo, 1, quick)
		h.awaitFile("started")
		require.NoError(t, worker.cmd.Process.Signal(syscall.SIGTERM))
		worker.awaitLog("finishing the jobs")
		if impatient {
			worker.signal(syscall.SIGTERM)
			trial := c.api.trials(run)[0]
			require.Equal(t, client.TrialStatusQueued, trial.Status)
			require.Equal(t, "shutdown", (*trial.EarlierTries)[0].Reason)
			require.Equal(t, "once\r\n", c.api.get("/api/trials/"+trial.ID+"/tries/1/artifacts/terminal.log"))
			return
		}
		h.letGo()
		<-worker.done
		require.Zero(t, worker.cmd.ProcessState.ExitCode())
		require.Equal(t, "evaluating", statuses(c.api.trials(run)))
		evaluator := h.serve("--role", "scheduler,evaluator")
		trial := c.api.finish(run)[0]
		require.Equal(t, client.TrialStatusJudged, trial.Status)
		require.EqualValues(t, 1, trial.Try)
		evaluator.signal(syscall.SIGTERM)
	}
}

func TestAFaultOfThePlatformIsTriedAgainABoundedNumberOfTimes(t *testing.T) {
	c := newCluster(t)
	worker := c.host("").serve("--role", "scheduler,agent")
	evaluator := c.host("")
	first := evaluator.serve("--role", "evaluator")
	run := c.api.submit("date +%N; echo x > f; "+waitForGo, 1, quick)
	worker.awaitFile("started")
	first.signal(syscall.SIGINT)
	worker.letGo()
	c.api.until(run, `"status":"evaluating"`)
	before := c.api.trials(run)[0]
	patch := c.artifact(before, "diff.patch")
	store := func(try, content string) {
		c.write("patch", content)
		c.ok("storage", "mc", "cp", filepath.Join(c.dir, "patch"),
			"assay/assay/"+strings.Replace(before.ArtifactPrefix, "try-1", try, 1)+"diff.patch")
	}
	store("try-1", "damaged")

	metrics := evaluator.useProvider(calls("sh"))
	evaluator.env = append(evaluator.env, "OTEL_METRIC_EXPORT_INTERVAL=200")
	evaluator.serve("--role", "evaluator")
	trial := c.api.finish(run)[0]
	require.Equal(t, "error null null null null platform_error", verdicts(trial))
	require.Contains(t, trial.Message, "was altered in the object store")
	require.Len(t, *trial.EarlierTries, 3)
	metrics.await(t, map[string]int64{"assay.tries.lost platform_error": 4, "assay.trials toy platform_error error": 1})

	store("try-4", patch)
	trial = parse[document](t, c.ok("resume", run, "--json")).Trials[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status)
	require.Len(t, *trial.EarlierTries, 4)
	require.Equal(t, c.artifact(before, "terminal.log"), c.artifact(trial, "terminal.log"))
}

func TestAFinishedAgentWaitsForAnObjectStoreThatRefusesIt(t *testing.T) {
	c := newCluster(t)
	worker := c.host("").serve("--role", "scheduler,agent,evaluator")
	run := c.api.submit(waitForGo, 1, quick)
	worker.awaitFile("started")
	restore := c.removeBucket()
	worker.letGo()
	c.api.until(run, "the evidence cannot be stored yet")
	restore()
	trial := c.api.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status)
	require.EqualValues(t, 1, trial.Try)
}

func TestAFullDiskPausesTheRunAndLosesNothing(t *testing.T) {
	c := newCluster(t)
	h := c.host("")
	h.ok("provision", "toy")
	c.host("").serve("--role", "scheduler,evaluator")
	h.wrapper = []string{
		tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap"), "--dev-bind", "/", "/", "--die-with-parent", "--size",
		"64000000", "--tmpfs", filepath.Join(h.dir, "work"),
	}
	cramped := h.serve("--role", "agent")
	kept := c.api.finish(c.api.submit("echo kept", 1, quick))[0]
	run := c.api.submit("echo x > f; head -c 100000000 /dev/zero > __pycache__", 2, quick)
	trials := c.api.finish(run)
	require.Equal(t, "error queued", statuses(trials), trials[0].Message)
	require.Equal(t, "disk_full", *trials[0].Reason)
	require.Contains(t, strings.ToLower(parse[client.Run](t, c.api.get("/api/runs/"+run)).Message), "no space left")
	require.Equal(t, "kept\r\n", c.artifact(kept, "terminal.log"))

	cramped.signal(syscall.SIGKILL)
	h.wrapper = nil
	h.serve("--role", "agent")
	require.Equal(t, "judged judged", statuses(parse[document](t, c.ok("resume", run, "--json")).Trials))
}

func TestLimitsOnProcessesMemoryAndDisk(t *testing.T) {
	h := newHome(t)
	h.write("config.yaml", "limits: {processes: 2000, memory: 100MiB, disk: 20MiB}")
	s := h.serve()
	require.Regexp(t, `ok +process limit +2000, by the kernel`, h.assay("doctor").stdout)
	for script, want := range map[string]string{
		`python -c "import time; held = b'x' * 300_000_000; time.sleep(100)"; echo survived`: "memory limit of 100 " +
			"MiB, so the largest process is killed]\r\nKilled\r\nsurvived",
		"while head -c 30000000 /dev/zero >> /tmp/dump; do sleep 1; done": "over the disk limit " +
			"of 20 MiB",
	} {
		trial := s.shell(rename+"; "+script, "--stages", quick, "--timeout", "90s")
		require.Contains(t, s.artifact(trial, "terminal.log"), want)
		require.False(t, trial.TimedOut)
		require.Equal(t, client.StageStatusPassed, trial.Stages[0].Status, "its work is still judged")
	}
}

func (r *receiver) takeMetrics(w http.ResponseWriter, req *http.Request) {
	var export collector.ExportMetricsServiceRequest
	if data, err := io.ReadAll(req.Body); err != nil || proto.Unmarshal(data, &export) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.metrics == nil {
		r.metrics = map[string]int64{}
	}
	for _, resource := range export.ResourceMetrics {
		for _, scope := range resource.ScopeMetrics {
			for _, m := range scope.Metrics {
				for _, point := range append(m.GetSum().GetDataPoints(), m.GetGauge().GetDataPoints()...) {
					name := m.Name
					for _, a := range point.Attributes {
						name += " " + a.Value.GetStringValue()
					}
					r.metrics[name] = point.GetAsInt()
				}
				r.metrics[m.Name] = int64(len(m.GetHistogram().GetDataPoints()))
			}
		}
	}
}

func (r *receiver) await(t *testing.T, metrics map[string]int64) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		r.mu.Lock()
		defer r.mu.Unlock()
		assert.Subset(t, r.metrics, metrics)
	}, waitLimit, 100*time.Millisecond)
}

func TestMetricsAreExported(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	r := h.useProvider(calls("sh", rename))
	h.env = append(h.env, "OTEL_METRIC_EXPORT_INTERVAL=200")
	s := h.serve()
	s.ok(own("--stages", quick)...)
	s.submit(hang, 3, quick)
	r.await(t, map[string]int64{
		"assay.queue.depth waiting": 2, "assay.queue.depth active": 1, "assay.job.duration": 3,
		"assay.tokens own m output": 2 * scripted.TokensOutput, "assay.trials toy not_measured judged": 1,
	})
}
