package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

func TestAnAgentThatChangedNothingIsToldApartByHowItEnded(t *testing.T) {
	h := newHome(t)
	s := h.serve()
	reason := func(trial client.Trial) string { return string(trial.Status) + " " + *trial.Reason }
	require.Equal(t, "judged no_change", reason(s.shell("true", "--stages", quick)))
	require.Equal(t, "judged agent_timed_out", reason(s.shell("sleep infinity", "--stages", quick, "--timeout", "1s")))
	require.Equal(t, "judged not_measured", reason(s.shell(rename+"; exit 3", "--stages", quick)),
		"a change is judged as it is")
	require.Contains(t, s.shell("no-such-program", "--stages", quick).Message, "code 127")

	crashed := s.shell("exit 3", "--stages", quick+",pyrefactor")
	require.Equal(t, "judged false false null false agent_crashed", verdicts(crashed))
	require.Contains(t, crashed.Message, "code 3")
	again := parse[document](t, s.ok("rescore", crashed.RunID, "--json")).Trials[0]
	require.Equal(t, verdicts(crashed)+crashed.Message, verdicts(again)+again.Message)

	archive := filepath.Join(h.dir, "run.zip")
	s.ok("export", crashed.RunID, "--zip", archive)
	require.Contains(t, s.ok("verify", archive), "1 reproduced")
	started := s.expect(http.StatusCreated, "POST", "/api/rejudge", h.read("run.zip"), "Content-Type",
		"application/zip")
	require.Equal(t, verdicts(crashed), verdicts(s.finish(parse[client.RejudgingList](t, started).Items[0].Run.ID)[0]))
}

func TestAnErrorsWordsNeitherPauseARunNorRepeatATry(t *testing.T) {
	h := newHome(t)
	h.fragileStage(`{ echo 'No space left on device'; exit; }`)
	run := parse[document](t,
		h.assay(toy("--agent", "command", "--command", rename, "--repeats", "2", "--stages", "fragile")...).stdout)
	require.Contains(t, run.Trials[0].Message, "No space left on device")
	require.Equal(t, "error null null null null stage_error", verdicts(run.Trials[0]))
	require.Equal(t, client.RunStatusCompleted, run.Status)

	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "source: {path: repo}",
		"source: {path: repo}\n      setup: {command: 'echo test_timeout failed; exit 1'}", 1))
	trial := parse[document](t, h.assay(toy("--agent", "noop")...).stdout).Trials[0]
	require.Contains(t, trial.Message, "test_timeout failed")
	require.EqualValues(t, 1, trial.Try)
}

func TestADownloadThatFailsIsTriedAgainWhateverItsWords(t *testing.T) {
	h := newHome(t)
	h.sh("tar -cf shop.tar -C plugins/benchmarks/toy repo")
	archive := h.read("shop.tar")
	var mended atomic.Bool
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, archive)
	}))
	defer source.Close()
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "{path: repo}",
		fmt.Sprintf("{url: '%s/shop.tar', sha256: '%x'}", source.URL, sha256.Sum256([]byte(archive))), 1))
	s := h.serve()
	run := s.submit("true", 1, quick)
	s.until(run, "try 1 does not count")
	mended.Store(true)
	require.Equal(t, "judged", statuses(s.finish(run)))
}

func TestAFullDiskGivesNoVerdictAndRaisesNoRate(t *testing.T) {
	c := newCluster(t)
	h := c.host("")
	// Like a test runner, it goes on with other tests, and clears up after itself.
	h.fragileStage(`{ head -c 100000000 /dev/zero > /tmp/dump 2>/dev/null; sleep 20; rm /tmp/dump; ` +
		`echo '{"protocol": 1, "verdict": {"passed": false}}'; exit; }`)
	h.ok("provision", "toy")
	h.wrapper = []string{
		tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap"), "--dev-bind", "/", "/", "--die-with-parent", "--size",
		"64000000", "--tmpfs", filepath.Join(h.dir, "work"),
	}
	s := h.serve()
	// First the patch's tests fill it, and then the agent does.
	for _, agent := range []string{rename, rename + "; head -c 100000000 /dev/zero > /tmp/dump"} {
		run := s.submit(agent, 2, "fragile")
		trials := s.finish(run)
		require.Equal(t, "error queued", statuses(trials), trials[0].Message)
		require.Equal(t, "disk_full", *trials[0].Reason)
		rates := parse[client.Run](t, s.get("/api/runs/"+run)).Rates
		require.Equal(t, client.Share{Of: 1, Open: 1}, rates.Verified)
		require.Equal(t, rates, sharesOf(parse[client.Comparison](t, s.get("/api/compare?runs="+run)).Runs[0].Reported))
	}
}

func TestARetryWaitsForAnObjectStoreThatAnswersButIsFull(t *testing.T) {
	c := newCluster(t)
	var copies atomic.Int32
	var room atomic.Bool
	h := c.hostBehind(func(r *http.Request) bool {
		return r.Header.Get("X-Amz-Copy-Source") == "" || room.Load() || copies.Add(1) == 0
	})
	mend := h.fragileStage("exit 1")
	s := h.serve()
	run := s.submit(rename, 1, "fragile")
	require.Equal(t, "error", statuses(s.finish(run)))
	s.signal(syscall.SIGINT)

	mend()
	s = h.serve()
	s.expect(http.StatusOK, "POST", "/api/runs/"+run+"/resume", "")
	require.Eventually(t, func() bool { return copies.Load() > 2 }, waitLimit, 50*time.Millisecond)
	room.Store(true)
	trial := s.finish(run)[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status, trial.Message)
	require.EqualValues(t, 2, trial.Try)
}
