package behaviour

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

func TestARangeGetsTheWorstOutcomeOfItsTargets(t *testing.T) {
	example := &account.Counterexample{Summary: "f(0) was 1, and is 2.", Script: []byte("print(f(0))")}
	outcomes := []account.Outcome{
		{Account: sdk.Compared},
		{Account: sdk.Unaccounted, Why: "line 4 never ran"},
		{Account: sdk.Different, Counterexample: example},
	}
	for name, c := range map[string]struct {
		read    sdk.Account
		targets []int
		want    sdk.Account
		reason  string
		message string
	}{
		"explained":      {sdk.Refactoring, nil, sdk.Refactoring, "", "Every changed line"},
		"compared":       {sdk.Unaccounted, []int{0}, sdk.Compared, "", "Every changed line"},
		"nothing to run": {sdk.Unaccounted, nil, sdk.Unaccounted, "change_unaccounted", ": a.py:3-4."},
		"one was not run": {
			sdk.Unaccounted, []int{0, 1}, sdk.Unaccounted, "change_unaccounted", "(line 4 never ran).",
		},
		"one differs":      {sdk.Unaccounted, []int{0, 2, 1}, sdk.Different, "behaviour_differs", example.Summary},
		"a name is broken": {sdk.Different, []int{0}, sdk.Different, "behaviour_differs", "differs at a.py:3-4."},
	} {
		t.Run(name, func(t *testing.T) {
			v := decide(account.Explanation{
				Targets: make([]account.Target, len(c.targets)),
				Ranges: []account.Range{
					{Range: sdk.Range{Path: "a.py", StartLine: 3, EndLine: 4, Account: c.read}, Targets: c.targets},
				},
			}, outcomes[:len(c.targets)], "py")
			require.NoError(t, v.Check())
			require.Len(t, v.Changes, 1)
			require.Equal(t, c.want, v.Changes[0].Account)
			require.Equal(t, c.reason, v.Reason)
			require.Contains(t, v.Message, c.message)
			require.Equal(t, c.message == example.Summary, v.Counterexample != nil)
		})
	}
}

func TestAMessageNamesEachCauseOnceInWholeWords(t *testing.T) {
	long := strings.Repeat("several words ", 20)
	var explanation account.Explanation
	for _, r := range []sdk.Range{
		{Path: "a.py", StartLine: 3, EndLine: 4, Why: "no call ran"},
		{Path: "b.json", Why: long},
		{Path: "a.py", StartLine: 5, EndLine: 5, Why: "no call ran"},
		{Path: "a.py", StartLine: 9, EndLine: 9, Why: "no call ran"},
		{Path: "a.py", StartLine: 1, EndLine: 2, Deleted: true, Why: "no call ran"},
	} {
		r.Account = sdk.Unaccounted
		explanation.Ranges = append(explanation.Ranges, account.Range{Range: r})
	}
	_, named, _ := strings.Cut(decide(explanation, nil, "py").Message, ": ")
	require.Equal(t, "a.py:1-2 at baseline, a.py:3-5,9 (no call ran); b.json ("+long[:14*14]+"...).", named)
}

func TestADifferenceThatNoRangeLeadsToStillFails(t *testing.T) {
	v := decide(account.Explanation{Targets: []account.Target{{New: account.Version{Path: "a.py", Line: 7}}}},
		[]account.Outcome{{Account: sdk.Different}}, "py")
	require.False(t, v.Passed)
	require.Equal(t, []sdk.Range{{Path: "a.py", StartLine: 7, EndLine: 7, Account: sdk.Different}}, v.Changes)
}
