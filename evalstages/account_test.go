package evalstages_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/plugins/sdk"
)

// accountRig has a gate that accounts for lines, and one that stands for the detector.
func accountRig(t *testing.T, script string) *rig {
	r := newRig(t, sandbox.None)
	r.addShell("done", true, sdk.Metric{}, "answer true")
	r.addShell("lines", true, sdk.Metric{Accounts: true, RunsCode: true}, script)
	r.task.Rules = evalstages.Rules{Performed: "done", Preserved: "lines"}
	return r
}

func answering(t *testing.T, v sdk.Verdict) *rig {
	data, _ := json.Marshal(sdk.Response{Protocol: sdk.Version, Verdict: &v})
	file := filepath.Join(t.TempDir(), "answer")
	require.NoError(t, os.WriteFile(file, data, 0o644))
	return accountRig(t, "cat "+file)
}

func line(n int, account sdk.Account) sdk.Range {
	return sdk.Range{Path: "f", StartLine: n, EndLine: n, Account: account}
}

func TestAnInconclusiveVerdictGivesTheTrialItsReason(t *testing.T) {
	j := answering(t, sdk.Verdict{
		Passed: true, Inconclusive: true, Reason: "unread", Message: "Line 1 is open.",
		Changes: []sdk.Range{line(1, sdk.Unaccounted)},
	}).judge(edit)
	require.Nil(t, j.Preserved)
	require.Equal(t, "unread Line 1 is open.", *j.Reason+" "+j.Message)
	require.Empty(t, j.AlwaysOpen, "it counts against the rate")
	require.Equal(t, []result.Change{{Path: "f", StartLine: 1, EndLine: 1, Account: "unaccounted"}}, j.Changes)
}

func TestManyRangesKeepTheirVerdictInASmallRecord(t *testing.T) {
	const many = 50_000
	v := sdk.Verdict{Reason: "differs", Counterexample: &sdk.Counterexample{Extension: "sh", Script: "cat f"}}
	for n := range many {
		v.Changes = append(v.Changes, line(n+1, sdk.Inert))
	}
	v.Changes[many-1].Account = sdk.Different
	r := answering(t, v)
	j := r.judge(edit)
	require.False(t, *j.Preserved)
	require.Len(t, j.Changes, result.MaxChanges)
	require.Equal(t, many-result.MaxChanges, j.ChangesLeftOut)
	require.Equal(t, "different", j.Changes[result.MaxChanges-1].Account)
	require.Equal(t, many-1, j.Stages[1].Outputs["linesInert"])

	var all result.AllChanges
	data, _ := os.ReadFile(filepath.Join(r.out, result.ChangesFile))
	require.NoError(t, json.Unmarshal(data, &all))
	require.Len(t, all.Changes, many)
	script, _ := os.ReadFile(filepath.Join(r.out, "eval/counterexample.sh"))
	require.Equal(t, "cat f", string(script))
}

func TestAMalformedVerdictIsAnError(t *testing.T) {
	ranges := func(r sdk.Range) []sdk.Range { return []sdk.Range{r} }
	for want, v := range map[string]sdk.Verdict{
		"is different, so":        {Passed: true, Changes: ranges(line(1, sdk.Different))},
		"is unaccounted, so":      {Passed: true, Changes: ranges(line(1, sdk.Unaccounted))},
		`the account "fine"`:      {Changes: ranges(line(1, "fine"))},
		"the lines -1 to -1":      {Changes: ranges(line(-1, sdk.Inert))},
		`the path "../f"`:         {Changes: ranges(sdk.Range{Path: "../f", Account: sdk.Inert})},
		"needs passed to be true": {Inconclusive: true},
		`extension is "a/b"`:      {Counterexample: &sdk.Counterexample{Extension: "a/b", Script: "x"}},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := answering(t, v).evaluate(edit)
			require.ErrorAs(t, err, new(*evalstages.StageError))
			require.ErrorContains(t, err, want)
		})
	}
}

func TestAPatchThatEndsTheStageLeavesItsLinesUnaccounted(t *testing.T) {
	for _, script := range []string{"kill -9 $$", "exit 2", "echo flood", "sleep 600"} {
		t.Run(script, func(t *testing.T) {
			r := accountRig(t, script)
			if script == "sleep 600" {
				r.task.Stages, r.StageTimeout = r.task.Stages[1:], time.Second
			}
			j := r.judge("diff --git a/f b/f\n" + edit)
			require.Nil(t, j.Preserved)
			require.Equal(t, result.ReasonUnaccounted, *j.Reason)
			require.Len(t, j.Changes, 1)
			require.Equal(t, "unaccounted, line 1: the stage did not reach its end", j.Changes[0].Label())
		})
	}
}

func TestAnErrorInAccountingLeavesAFalseVerdictStanding(t *testing.T) {
	for _, suite := range []string{"true", "false"} {
		t.Run(suite, func(t *testing.T) {
			r := newRig(t, sandbox.None)
			r.addShell("tests", true, sdk.Metric{}, "answer "+suite)
			r.addShell("lines", true, sdk.Metric{Accounts: true}, `echo '{"protocol": 1, "error": "lost"}'`)
			r.task.Rules = evalstages.Rules{Preserved: "tests && lines", Passed: "lines"}
			j, err := r.evaluate(edit)
			require.Equal(t, result.StageError, j.Stages[1].Status)
			if suite == "true" {
				require.ErrorAs(t, err, new(*evalstages.StageError))
				return
			}
			require.NoError(t, err)
			require.False(t, *j.Preserved)
			require.Nil(t, j.Passed)
		})
	}
}

func TestAnEmptyPatchNeedsNoAccount(t *testing.T) {
	j := accountRig(t, "exit 1").judge("")
	require.True(t, *j.Preserved)
	require.Equal(t, []result.Change{}, j.Changes)
}

func TestATrialSaysThatTheSuiteAloneDecided(t *testing.T) {
	r := suiteRig(t, script{Baseline: map[string]string{"t": "p"}, Patched: map[string]string{"t": "p"}})
	r.task.Rules.Performed = "suite"
	j := r.judge(edit)
	require.Nil(t, j.Changes)
	require.Contains(t, j.Message, result.SuiteAlone)

	r.addShell("lines", true, sdk.Metric{Accounts: true}, `grep -q '"suites":{"s":{"a":1}}' && answer true`)
	r.task.Stages[1].Suites = map[string]sdk.Options{"s": {"a": 1}}
	j = r.judge(edit)
	require.Equal(t, "true false", fmt.Sprint(*j.Verified, j.Stages[1].Inconclusive))
	require.NotContains(t, j.Message, result.SuiteAlone)
}
