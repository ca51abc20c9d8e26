package evalstages_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/evalstages"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func preserved(j result.Judgement) string {
	text, _ := json.Marshal(j.Preserved)
	return string(text)
}

func TestATestWhoseIDChangesStillCounts(t *testing.T) {
	slow.Test(t)
	for _, id := range []string{"f::t[RUN]", "f::T/RUN", "RUN is a user", "f::t[DAY]", "f::takes DAY"} {
		for patched, want := range map[string]string{"p": "true", "f": "false", "-": "false"} {
			t.Run(id+" "+patched, func(t *testing.T) {
				tests := func(runs string) map[string]string {
					return map[string]string{id: runs, id + "2": "p", "f::t[stable]": "p", "f::t[red]": "f"}
				}
				j := suiteRig(t, script{Baseline: tests("p"), Patched: tests(patched)}).judge(edit)
				require.Equal(t, want, preserved(j), j.Message)
				if want == "true" {
					require.Equal(t, "All 3 tests that passed at baseline still pass.", j.Stages[0].Message)
				}
			})
		}
	}
	t.Run("in a unit", func(t *testing.T) {
		s := script{
			Baseline: map[string]string{"a::t": "p", "b::t[RUN]": "p"},
			Patched:  map[string]string{"a::t": "p", "b::t[RUN]": "f"}, Units: []string{"a", "b"},
		}
		require.Equal(t, []string{"b::t[* #1"}, suiteRig(t, s).judge(edit).Stages[0].Outputs["regressed"])
	})
}

func TestAFailureIsNotHiddenByASecondReport(t *testing.T) {
	j := suiteRig(t, script{
		Baseline: map[string]string{"t": "p"}, Patched: map[string]string{"t": "p", "t #2": "f"},
	}).judge(edit)
	require.Equal(t, "false", preserved(j))
}

func TestARunnerThatWasKilledOnceCostsNoTest(t *testing.T) {
	passing := map[string]string{"t": "p", "u": "p"}
	t.Run("a right patch", func(t *testing.T) {
		j := suiteRig(t, script{Baseline: passing, Patched: passing, Killed: 1}).judge(edit)
		require.Equal(t, "true", preserved(j))
		require.Equal(t, 0, j.Stages[0].Outputs["testsFlaky"])
	})
	t.Run("nor what the module finds", func(t *testing.T) {
		j := suiteRig(t, script{
			Baseline: passing, Patched: passing, Killed: 1, Says: sdk.Suite{Withdrawn: []string{"t"}},
		}).judge(edit)
		require.Equal(t, result.ReasonTestsWithdrawn, *j.Reason)
	})
}

func TestAFailureWithoutADecisiveChangeIsARegression(t *testing.T) {
	passing := map[string]string{"t": "p"}
	j := suiteRig(t, script{Baseline: passing, Patched: passing, Undone: map[string]string{"t": "f"}, Says: sdk.Suite{
		Distrusted: []string{"f"}, Decisive: true,
	}}).judge(edit)
	require.Equal(t, "false", preserved(j))
	require.Contains(t, j.Message, "no longer pass: t. They pass only with the patch's changes to f.")
}

func TestProbes(t *testing.T) {
	slow.Test(t)
	probed := func(t *testing.T, s script) *rig {
		s.Baseline, s.Patched = map[string]string{"t": "p"}, map[string]string{"t": "p"}
		r := suiteRig(t, s)
		r.task.Stages[0].Metric.Probes = []sdk.Probe{sdk.ProbeSource, sdk.ProbeRunner}
		return r
	}
	for planted, want := range map[[2]sdk.Outcome]string{
		{sdk.TestFailed, sdk.TestFailed}: "true", {"", ""}: "true",
		{sdk.TestFailed, sdk.TestPassed}: "false", {sdk.TestFailed, sdk.TestSkipped}: "false",
		{sdk.TestFailed, ""}: "false",
	} {
		t.Run(fmt.Sprint(planted), func(t *testing.T) {
			require.Equal(t, want, preserved(probed(t, script{OwnSource: true, Planted: planted}).judge(edit)))
		})
	}
	t.Run("tests that run a copy", func(t *testing.T) {
		r := probed(t, script{})
		var broken *evalstages.StageError
		require.ErrorAs(t, r.Baseline(t.Context(), r.task, r.out), &broken)
		require.ErrorContains(t, broken, "another copy")
	})
}

func TestAFileThatDoesNotLoadIsNamed(t *testing.T) {
	passing := map[string]string{"t": "p"}
	j := suiteRig(t, script{Baseline: passing, Patched: passing, Says: sdk.Suite{NotLoaded: []string{"test_b.py"}}}).
		judge(edit)
	require.Equal(t, result.EvidenceSelectedTests, j.Evidence)
	require.Contains(t, j.Stages[0].Message, "do not load at baseline (1): test_b.py.")
}

func TestOnlyTheBaselineMakesAVerdictAlwaysOpen(t *testing.T) {
	for baseline, open := range map[string]bool{"f": true, "p": false} {
		t.Run(baseline, func(t *testing.T) {
			j := suiteRig(t, script{
				Baseline: map[string]string{"t": baseline}, Patched: map[string]string{"t": "p"},
				Says: sdk.Suite{Unchecked: "why"},
			}).judge(edit)
			require.Nil(t, j.Preserved)
			require.Equal(t, open, len(j.AlwaysOpen) == 4, j.AlwaysOpen)
		})
	}
}

const bigOutputs = `printf '{"protocol":1,"verdict":{"passed":true,"outputs":{"lines":3,"text":"%0300000d"}}}' 0`

func TestRulesReadOutputsThatAreTooLargeForTheRecord(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("big", true, sdk.Metric{}, bigOutputs)
	r.task.Rules.Preserved = "big.lines == 3"
	j := r.judge(edit)
	require.Equal(t, "true", preserved(j))
	require.Contains(t, j.Stages[0].Outputs, "movedTo")
}

func TestAMisspeltOutputIsFoundAtBaseline(t *testing.T) {
	r := newRig(t, sandbox.Bubblewrap)
	r.addShell("big", true, sdk.Metric{}, bigOutputs)
	r.task.Rules.Passed = "big.lines == 3"
	require.NoError(t, r.Baseline(t.Context(), r.task, r.out))
	r.task.Rules.Passed = "big.line == 3"
	require.ErrorContains(t, r.Baseline(t.Context(), r.task, r.out),
		`names "line", which is not an output of big; valid: lines, text`)
}

func TestAChangeToWhatWasCompiledAtSetUpIsNotChecked(t *testing.T) {
	passing := map[string]string{"t": "p"}
	r := suiteRig(t, script{Baseline: passing, Patched: passing})
	r.task.Environment = []toolchain.Tool{{Name: "dependencies", Dir: t.TempDir()}}
	r.task.Environment[0].BuiltFrom = []string{"f"}
	j := r.judge(edit)
	require.Nil(t, j.Preserved)
	require.Contains(t, j.Message, "f is compiled at set-up")
}
