package e2e

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/openapi/client"
)

const appendLine = "echo line >> README.txt"

var (
	inspectAI = toolchain.Spec{
		Name: "inspect", Conda: []string{"python=3.12.15", "pip=26.2.1"}, PyPI: []string{"inspect-ai==0.3.298"},
	}
	scaleCount = flag.Int("scale", 10_000, "the trials of BenchmarkEightWorkers")
)

// repositoryOf unpacks a source distribution, as many times as asked.
func repositoryOf(b *testing.B, pin, sha256 string, copies int) string {
	archive, err := tooltest.Store().DownloadSdist(b.Context(), pin, sha256, b.TempDir(), func(string) {})
	require.NoError(b, err)
	dir := b.TempDir()
	for i := range copies {
		target := dir
		if i > 0 {
			target = filepath.Join(dir, strconv.Itoa(i))
		}
		shell(b, dir, `mkdir -p "$2"; tar xzf "$1" --strip-components 1 -C "$2"; echo > README.txt`, archive, target)
	}
	return dir
}

func shell(t testing.TB, dir, script string, args ...string) string {
	cmd := exec.Command("sh", append([]string{"-euc", script, "sh"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// perTrial is the wall time from the first trial's end to the last one's, over
// the trials between. So it has all that comes between two results.
func perTrial(trials []client.Trial) float64 {
	return trials[len(trials)-1].FinishedAt.Sub(*trials[0].FinishedAt).Seconds() / float64(len(trials)-1)
}

func report(b *testing.B, value float64, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(value, unit)
}

// BenchmarkOverhead times a trial whose agent appends one line. The baselines
// make a workspace by copy and commit and do nothing else, and put the same
// task through Inspect AI's local sandbox.
func BenchmarkOverhead(b *testing.B) {
	for _, c := range []struct {
		name, pin, sha256 string
		copies            int
	}{
		{"flask", "flask==3.0.3", "ceb27b0af3823ea2737928a4d99d125a06175b8512c445cbd9a9ce200ef76842", 1},
		{"django", "django==5.1.1", "021ffb7fdab3d2d388bc8c7c2434eb9c1f6f4d09e6119010bbb1694dda286bc2", 1},
		{"django-x10", "django==5.1.1", "021ffb7fdab3d2d388bc8c7c2434eb9c1f6f4d09e6119010bbb1694dda286bc2", 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			repo := repositoryOf(b, c.pin, c.sha256, c.copies)
			b.Run("assay", func(b *testing.B) {
				h := newHome(b)
				shell(b, repo, `git init -q "$1"; git --git-dir "$1/.git" add -Af; cd "$1"; `+
					`git -c user.name=a -c user.email=a@a commit -qm a; git tag pin`, filepath.Join(h.cwd, "clone"))
				h.write("plugins/benchmarks/toy/plugin.yaml",
					fmt.Sprintf(
						`{apiVersion: 1, version: 1, benchmark: {stages: [{metric: workspace_changed}],
			passed: workspace_changed,
					repositories: {r: {source: {git: %q, ref: pin}}},
			tasks: [{key: k, repository: r, instruction: i}]}}`, filepath.Join(h.cwd, "clone")))
				s := h.serve()
				s.ok("provision", "toy")
				var each float64
				var first []float64
				for b.Loop() {
					trials := s.finish(s.submit(appendLine, 11))
					require.True(b, *trials[10].Passed)
					each, first = each+perTrial(trials), append(first,
						trials[0].FinishedAt.Sub(*trials[0].StartedAt).Seconds())
				}
				report(b, each/float64(b.N), "s/trial")
				report(b, first[0], "s/first-trial")
			})
			b.Run("baseline-copy-and-commit", func(b *testing.B) {
				for b.Loop() {
					shell(b, b.TempDir(), `cp -a "$1" w; cd w; git init -q; git add -A; git -c user.name=a `+
						`-c user.email=a@a -c gc.auto=0 commit -qm a; `+appendLine+`; git diff; cd ..; rm -rf w`, repo)
				}
				report(b, b.Elapsed().Seconds()/float64(b.N), "s/trial")
			})
			if c.copies > 1 {
				return
			}
			b.Run("baseline-inspect-ai", func(b *testing.B) {
				script, err := filepath.Abs("testdata/inspect/overhead.py")
				require.NoError(b, err)
				python := tooltest.Get(b, inspectAI).Bin("python")
				out := strings.Fields(shell(b, b.TempDir(), `HOME="$PWD" "$1" "$2" "$3" 6`, python, script, repo))
				seconds, err := strconv.ParseFloat(out[len(out)-1], 64)
				require.NoError(b, err)
				for b.Loop() { //nolint:revive // the script has repeated it
				}
				report(b, seconds, "s/trial")
			})
		})
	}
}

// BenchmarkQueueLength times 50 trials at the head of a queue. The baseline is the short one.
func BenchmarkQueueLength(b *testing.B) {
	for _, queued := range []int{100, 10_000} {
		b.Run(strconv.Itoa(queued), func(b *testing.B) {
			s := newHome(b).serve()
			var each float64
			for b.Loop() {
				run := s.submit(appendLine, queued, quick)
				s.until(run, fmt.Sprintf(`"trialId":%q`, s.trials(run)[50].ID))
				s.ok("runs", "stop", run)
				each += perTrial(s.trials(run)[:50])
			}
			report(b, each/float64(b.N), "s/trial")
		})
	}
}

// BenchmarkEightWorkers prints the resident memory of each role, and the time
// per trial, after each tenth of a long run. The baseline is the first.
func BenchmarkEightWorkers(b *testing.B) {
	c := newCluster(b)
	scheduler := c.host("concurrency: 8").serve("--role", "scheduler")
	var workers []*server
	for range 8 {
		workers = append(workers, c.host("").serve("--role", "agent,evaluator"))
	}
	for b.Loop() {
		run, since, counts := c.api.submit(appendLine, *scaleCount, quick), time.Now(), client.Counts{}
		for tenth := 1; tenth <= 10; tenth++ {
			before := counts.Judged
			for counts.Judged < int64(*scaleCount*tenth/10) {
				time.Sleep(time.Second)
				counts = parse[client.Run](b, c.api.get("/api/runs/"+run)).Counts
				require.Zero(b, counts.Error)
			}
			var total float64
			for _, w := range workers {
				total += w.memoryMB("RssAnon")
			}
			fmt.Printf("%6d trials, %d retried: a worker %.1f MB, the scheduler %.1f MB, the API %.1f MB,"+
				" %.3f s/trial\n", counts.Judged, counts.Retried,
				total/float64(len(workers)), scheduler.memoryMB("RssAnon"), c.api.memoryMB("RssAnon"),
				time.Since(since).Seconds()/float64(counts.Judged-before))
			since = time.Now()
		}
	}
}
