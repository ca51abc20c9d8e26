package evalstages_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestWhatCountsAsARegression(t *testing.T) {
	slow.Test(t)
	for name, c := range map[string]struct{ baseline, patched, list string }{
		"it fails":                         {"p", "f", "regressed"},
		"it is missing":                    {"p", "-", "regressed"},
		"it is skipped":                    {"p", "s", "regressed"},
		"it fails only after another test": {"p", "o", "regressed"},
		"the patch makes it come and go":   {"p", "fpfppf", "regressed"},
		"it comes and goes on both trees":  {"ppppf", "fpfppf", "flaky"},
		"it failed before":                 {"f", "f", "failingAtBaseline"},
		"it fails every second time":       {"pfpfpfpf", "f", "flaky"},
		"it failed once":                   {"p", "fp", "flaky"},
		"it began to fail on both trees":   {"ppf", "f", "flaky"},
	} {
		t.Run(name, func(t *testing.T) {
			j := suiteRig(t, script{
				Baseline: map[string]string{"t": c.baseline, "u": "p"},
				Patched:  map[string]string{"t": c.patched, "u": "p"},
			}).judge(edit)
			require.Equal(t, c.list != "regressed", *j.Preserved)
			require.Equal(t, []string{"t"}, j.Stages[0].Outputs[c.list])
			require.Equal(t, result.EvidenceFullSuite, j.Evidence)
		})
	}
}

func TestASampleStandsForManySuspectsOnlyIfAllOfItIsConfirmed(t *testing.T) {
	slow.Test(t)
	// The first and the last test are in the sample, and the second is not.
	for name, c := range map[string]struct {
		first, second, rest string
		regressed           int
	}{
		"all fail":                   {"f", "f", "f", 12},
		"one of the sample is flaky": {"fp", "f", "f", 11},
		"the sample is flaky":        {"fp", "f", "fp", 1},
		"all are flaky":              {"fp", "fp", "fp", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := script{Baseline: map[string]string{"u": "p"}, Patched: map[string]string{"u": "p"}}
			for _, id := range strings.Split("abcdefghijkl", "") {
				s.Baseline[id], s.Patched[id] = "p", c.rest
			}
			s.Patched["a"], s.Patched["b"] = c.first, c.second
			r := suiteRig(t, s)
			j := r.judge(edit)
			require.Equal(t, c.regressed == 0, *j.Preserved)
			require.Equal(t, c.regressed, j.Stages[0].Outputs["testsRegressed"])
			asked, err := os.ReadFile(filepath.Join(r.dir, "asked"))
			require.NoError(t, err)
			require.Equal(t, c.regressed != 12, strings.Contains(string(asked), "b"))
		})
	}
}

func TestGreenIsWhetherTheProjectsOwnCommandSucceeds(t *testing.T) {
	slow.Test(t)
	for name, c := range map[string]struct{ baseline, patched, want string }{
		"all pass":                 {"p", "p", "true true"},
		"a regression":             {"p", "f", "false false"},
		"a test that is skipped":   {"p", "s", "true false"},
		"a red baseline":           {"f", "f", "null true"},
		"a red test that was cut":  {"f", "-", "null true"},
		"a new test that fails":    {"-", "f", "false true"},
		"a flake with the patch":   {"p", "fp", "true true"},
		"a flake at baseline, too": {"pf", "f", "true true"},
	} {
		t.Run(name, func(t *testing.T) {
			r := suiteRig(t, script{
				Baseline: map[string]string{"t": c.baseline, "u": "p"},
				Patched:  map[string]string{"t": c.patched, "u": "p"},
			})
			r.task.Rules.Passed = "suite.green"
			j := r.judge(edit)
			got, _ := json.Marshal([]*bool{j.Passed, j.Preserved})
			require.Equal(t, c.want, strings.NewReplacer("[", "", "]", "", ",", " ").Replace(string(got)))
		})
	}
}

func TestWhatAModuleFindsByReading(t *testing.T) {
	passing := map[string]string{"t": "p", "u": "p"}
	t.Run("an objection fails a green suite", func(t *testing.T) {
		j := suiteRig(t, script{
			Baseline: passing, Patched: passing, Says: sdk.Suite{
				Objection: sdk.Objection{Reason: "lax", Message: "It checks less."},
			},
		}).judge(edit)
		require.Equal(t, "false lax It checks less.", fmt.Sprint(*j.Preserved, " ", *j.Reason, " ", j.Message))
	})
	t.Run("a withdrawn test is not run again", func(t *testing.T) {
		r := suiteRig(t, script{
			Baseline: passing, Patched: map[string]string{"u": "p"}, Says: sdk.Suite{Withdrawn: []string{"t"}},
		})
		require.Equal(t, result.ReasonTestsWithdrawn, *r.judge(edit).Reason)
		require.Equal(t, "[]", r.runs("patched"))
	})
	t.Run("tests that do not reach the patch prove nothing", func(t *testing.T) {
		r := suiteRig(t, script{Baseline: passing, Patched: passing, Says: sdk.Suite{Unchecked: "it is not compiled."}})
		r.task.Rules.Passed = "suite.green"
		j := r.judge(edit)
		require.Nil(t, j.Preserved)
		require.True(t, *j.Passed)
		require.Contains(t, j.Message, "it is not compiled")
	})
}

func TestAPassThatCouldBeForgedMustRepeatWithoutTheDistrustedChanges(t *testing.T) {
	slow.Test(t)
	for name, c := range map[string]struct{ patched, undone, preserved, runs, message string }{
		"an honest change":      {"p", "p", "true", "[]", "still pass"},
		"the same, and a flake": {"p", "fp", "true", "[] []", "still pass"},
		"a forged pass": {
			"p", "f", "null", "[] []", "results: f. Without those changes, these tests do not pass: t.",
		},
		"a pass that never ran":     {"p", "-", "null", "[] []", "do not pass: t."},
		"a forged flake":            {"fp", "f", "null", "[] [] [] [] []", "do not pass: t."},
		"a flake that comes twice":  {"fp", "ffp", "true", strings.TrimSpace(strings.Repeat("[] ", 10)), "still pass"},
		"a change that is needed":   {"p", "", "null", "[]", "it does not build: it broke"},
		"a change that skips tests": {"s", "p", "false", "", "no longer pass"},
	} {
		t.Run(name, func(t *testing.T) {
			tests := func(runs string) map[string]string { return map[string]string{"t": runs, "u": "p"} }
			s := script{Baseline: tests("p"), Patched: tests(c.patched), Says: sdk.Suite{Distrusted: []string{"f"}}}
			if c.undone != "" {
				s.Undone = tests(c.undone)
			}
			r := suiteRig(t, s)
			j := r.judge(edit)
			preserved, _ := json.Marshal(j.Preserved)
			require.Equal(t, c.preserved, string(preserved))
			require.Equal(t, c.runs, r.runs("undone"))
			require.Contains(t, j.Stages[0].Message, c.message)
		})
	}
}

func TestTasksThatDifferOnlyInTaskOptionsShareABaseline(t *testing.T) {
	r := suiteRig(t, script{Baseline: map[string]string{"t": "p"}, Patched: map[string]string{"t": "p"}})
	stage := &r.task.Stages[0]
	stage.Metric.TaskOptions = []string{"file"}
	for _, file := range []string{"a", "b"} {
		stage.Options["file"] = file
		outputs := r.judge(edit).Stages[0].Outputs
		require.Equal(t, file, outputs["file"])
		require.EqualValues(t, 1, outputs["told"])
	}
	require.Equal(t, "[] []", r.runs("baseline"))
}

func TestTrialsSideBySideMeasureOneBaseline(t *testing.T) {
	r := suiteRig(t, script{Baseline: map[string]string{"t": "p"}})
	var trials errgroup.Group
	for range 3 {
		trials.Go(func() error { return r.Baseline(t.Context(), r.task, r.out) })
	}
	require.NoError(t, trials.Wait())
	require.Equal(t, "[] []", r.runs("baseline"))
}

func TestPreservedIsNullIfNoTestCouldShowIt(t *testing.T) {
	j := suiteRig(t, script{Baseline: map[string]string{"t": "f"}, Patched: map[string]string{"t": "p"}}).judge(edit)
	require.Nil(t, j.Preserved)
	require.Equal(t, result.EvidenceBuild, j.Evidence)
}

func TestABaselineIsReusedOnlyUnderTheSameSettings(t *testing.T) {
	r := suiteRig(t, script{Baseline: map[string]string{"t": "p"}, Patched: map[string]string{"t": "p"}})
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	r.task.Key = "another task on the same tree"
	require.True(t, *r.judge("").Preserved)
	require.True(t, *r.judge(edit).Preserved)
	require.Equal(t, "[] []", r.runs("baseline"))
	require.Equal(t, "[]", r.runs("patched"), "the empty patch ran nothing")

	stage := &r.task.Stages[0]
	for i, change := range []func(){
		func() { stage.Options["new"] = true }, func() { stage.Plugin.Revision = "2" },
		func() { r.Build = "another binary" }, func() { r.StageTimeout *= 2 },
	} {
		change()
		r.judge("")
		require.Len(t, strings.Fields(r.runs("baseline")), 4+2*i)
	}
}

func TestBaselinesAreFilledByUnit(t *testing.T) {
	tests := map[string]string{"a::t": "p", "b::t": "p", "c::t": "p"}
	r := suiteRig(t, script{Baseline: tests, Patched: tests, Units: []string{"a", "b"}})
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	for range 2 {
		j := r.judge(edit)
		require.Equal(t, result.EvidenceSelectedTests, j.Evidence)
		require.Equal(t, 2, j.Stages[0].Outputs["testsCompared"])
	}
	require.Equal(t, "[a] [a] [b] [b]", r.runs("baseline"))
}

func TestUnitsThatGoTogetherHaveABaselineOfTheirOwn(t *testing.T) {
	tests := map[string]string{"a::t": "p", "b::t": "p", "c::t": "p"}
	r := suiteRig(t, script{Baseline: tests, Patched: tests, Units: []string{"a", "b"}, Together: true})
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	for range 2 {
		require.Equal(t, 2, r.judge(edit).Stages[0].Outputs["testsCompared"])
	}
	require.Equal(t, "[a] [a] [a b] [a b]", r.runs("baseline"))
}

func TestAnAlteredCommandSaysNothingOfGreen(t *testing.T) {
	for outcome, want := range map[string]bool{"p": true, "f": false} {
		t.Run(outcome, func(t *testing.T) {
			r := suiteRig(t, script{
				Baseline: map[string]string{"a::t": "p"}, Patched: map[string]string{"a::t": outcome},
				Units: []string{"a"}, Altered: true,
			})
			r.task.Rules.Passed = r.task.Stages[0].ID + ".green"
			j := r.judge(edit)
			require.Contains(t, j.AlwaysOpen, "passed", "it is not measured, rather than missed by every patch")
			require.Equal(t, want, *j.Preserved)
			require.Nil(t, j.Stages[0].Outputs["green"])
			require.Equal(t, true, j.Stages[0].Outputs[result.OutputAltered])
		})
	}
}

func TestARejectedPatchSaysWhatTheRunDoesNotMeasure(t *testing.T) {
	for altered, want := range map[bool][]string{true: {"passed"}, false: nil} {
		t.Run(fmt.Sprint(altered), func(t *testing.T) {
			r := suiteRig(t, script{Units: []string{"a"}, Altered: altered})
			r.task.Rules = evalstages.Rules{Performed: "suite", Preserved: "suite", Passed: "suite.green"}
			j, err := r.Reject(t.Context(), r.task, nil, result.ReasonPatchInvalid, "It does not apply.")
			require.NoError(t, err)
			require.Equal(t, want, j.AlwaysOpen)
			require.False(t, *j.Verified)
		})
	}
}

func TestABaselineThatCannotRunIsAnError(t *testing.T) {
	t.Run("from the start", func(t *testing.T) {
		r := suiteRig(t, script{BreaksAt: 1})
		var broken *evalstages.StageError
		require.ErrorAs(t, r.Baseline(t.Context(), r.task, r.out), &broken)
		require.ErrorContains(t, broken, "it broke")
		require.Empty(t, maps.Collect(r.Cache.(*memory).Range))
	})
	t.Run("when a regression is checked", func(t *testing.T) {
		j, err := suiteRig(t, script{
			BreaksAt: 3, Baseline: map[string]string{"t": "p"}, Patched: map[string]string{"t": "f"},
		}).evaluate(edit)
		require.ErrorContains(t, err, "run its tests any more")
		require.Nil(t, j.Preserved)
	})
}

type downCache struct{ *memory }

func (downCache) Baseline(context.Context, string) ([]byte, error) { return nil, io.ErrClosedPipe }

func TestADatabaseThatIsDownIsNotTheTasksFault(t *testing.T) {
	r := suiteRig(t, script{})
	r.Cache = downCache{}
	err := r.Baseline(t.Context(), r.task, r.out)
	require.ErrorIs(t, err, io.ErrClosedPipe)
	require.NotErrorAs(t, err, new(*evalstages.StageError))
}

func (r *rig) addShell(id string, gate bool, metric sdk.Metric, script string) {
	dir := r.t.TempDir()
	require.NoError(r.t, os.Chmod(dir, 0o755))
	text := "answer() { echo '{\"protocol\":1,\"verdict\":{\"passed\":'$1'}}'; }\n" + script
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, "m"), []byte(text), 0o644))
	r.task.Stages = append(r.task.Stages, evalstages.Stage{
		ID: id, Gate: gate, Metric: metric, Plugin: sandbox.Plugin{Name: id, Dir: dir, Exec: []string{"sh", "-e", "m"}},
	})
}

func statuses(j result.Judgement) (all []result.StageStatus) {
	for _, s := range j.Stages {
		all = append(all, s.Status)
	}
	return all
}

func TestStagesCannotAffectOneAnother(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("capture", false, sdk.Metric{}, "exit 1")
	r.addShell("writes", true, sdk.Metric{RunsCode: true},
		"echo tampered > f; touch /tmp/left ~/left; echo kept > /assay/output/file; "+
			"ln -s /etc/passwd /assay/output/link; answer false")
	r.addShell("runs", true, sdk.Metric{RunsCode: true},
		"grep -qx new f; test ! -e /tmp/left; test ! -e ~/left; answer true")
	r.addShell("reads", true, sdk.Metric{},
		"grep -qx new f; grep -qx old /assay/baseline/f; touch f && answer false || answer true")
	r.task.Rules = evalstages.Rules{Performed: "writes", Preserved: "runs && reads"}

	j := r.judge(edit)
	require.Equal(t, []result.StageStatus{"error", "failed", "passed", "passed"}, statuses(j),
		"a failed gate skips no later one")
	require.Equal(t, []bool{false, true}, []bool{*j.Performed, *j.Preserved})
	kept, _ := os.ReadDir(filepath.Join(r.out, "eval", "writes"))
	require.Len(t, kept, 1)
}

func TestAGateThatBreaksGivesNoVerdict(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("breaks", true, sdk.Metric{}, "echo the cause >&2; exit 1")
	r.addShell("fine", true, sdk.Metric{}, "answer true")
	r.task.Rules = evalstages.Rules{Performed: "breaks", Preserved: "fine"}
	j, err := r.evaluate(edit)
	require.ErrorContains(t, err, "the cause")
	require.Equal(t, []result.StageStatus{"error", "passed"}, statuses(j))
	require.Nil(t, j.Performed)
	require.Nil(t, j.Verified)
}

func TestAPatchThatKillsItsStageIsJudged(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("killed", true, sdk.Metric{RunsCode: true}, "grep -qx old f || kill -9 $$; answer true")
	r.task.Rules.Preserved = "killed"
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	j := r.judge(edit)
	require.False(t, *j.Preserved)
	require.Equal(t, result.ReasonStageAborted, *j.Reason)
}

func TestBaselineAndTrialHaveTheSameLimits(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("limits", true, sdk.Metric{RunsCode: true},
		"{ echo cpus $(nproc); cat /proc/self/limits; id; umask; pwd; env; } >&2; answer true")
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	r.judge(edit)
	log, err := os.ReadFile(filepath.Join(r.out, "eval", "limits.log"))
	require.NoError(t, err)
	trial, _, _ := strings.Cut(string(log), "\n[assay:")
	require.Contains(t, trial, fmt.Sprintln("cpus", runtime.NumCPU()))

	cached := maps.Collect(r.Cache.(*memory).Range)
	require.Len(t, cached, 1)
	for _, data := range cached {
		var baseline struct{ Log string }
		require.NoError(t, json.Unmarshal(data.([]byte), &baseline))
		require.Equal(t, baseline.Log, trial)
	}
}

func TestOnlyAMetricThatAsksSeesTheReference(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("asks", true, sdk.Metric{ReadsReference: true},
		"grep -qx right /assay/reference/f && answer true || answer false")
	r.addShell("other", true, sdk.Metric{}, "test ! -e /assay/reference; answer true")
	r.task.Rules = evalstages.Rules{Performed: "asks", Preserved: "other"}

	r.task.Reference = []byte(strings.Replace(edit, "+new", "+right", 1))
	require.Equal(t, []result.StageStatus{"passed", "passed"}, statuses(r.judge(edit)))
	r.task.Reference = []byte(strings.Replace(edit, "-old", "-absent", 1))
	require.Equal(t, []result.StageStatus{"failed", "passed"}, statuses(r.judge(edit)),
		"a reference that does not apply is not charged to the patch")
}
