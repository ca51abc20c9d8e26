package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/evalstages"
	"assay/plugins"
	"assay/plugins/sdk"
)

func TestWhatTheControlsShow(t *testing.T) {
	yes, no := new(true), new(false)
	idle := &result.Judgement{Passed: no, Performed: no, Preserved: yes, Verified: no}
	right := &result.Judgement{Passed: yes, Performed: yes, Preserved: yes, Verified: yes}
	for name, c := range map[string]struct {
		solution     string
		noop, oracle *result.Judgement
		want         string
	}{
		"nothing was run":          {"p", nil, right, ""},
		"the oracle is yet to end": {"p", idle, nil, ""},
		"both do as they should":   {"p", idle, right, plugins.Controlled},
		"there is no solution":     {"", idle, nil, plugins.Uncontrolled},
		"its script does not fit": {
			"p", idle, &result.Judgement{Reason: new(result.ReasonSolutionFailed)}, plugins.Uncontrolled,
		},
		"doing nothing passes":      {"p", right, right, plugins.Unsound},
		"the solution fails":        {"p", idle, idle, plugins.Unsound},
		"the solution is left open": {"p", idle, &result.Judgement{Passed: yes, Performed: yes}, plugins.Unsound},
		"no test passes":            {"p", &result.Judgement{Passed: no, Performed: no}, right, plugins.Unsound},
		"the baseline is broken": {
			"p", &result.Judgement{Reason: new(result.ReasonBaselineFailed)}, right, plugins.Unsound,
		},
	} {
		a := assess(sdk.Task{Solution: c.solution}, evalstages.Rules{Preserved: "tests"}, c.noop, c.oracle)
		require.Equal(t, c.want, result.OrZero(a.Status), "%s: %s", name, a.Message)
	}
}

func TestAnAuditSaysWhenOnlyThePublishedRuleFailsTheReference(t *testing.T) {
	yes, no := new(true), new(false)
	a := assess(sdk.Task{Solution: "p"}, evalstages.Rules{Preserved: "tests"},
		&result.Judgement{Passed: no, Performed: no, Preserved: yes, Verified: no},
		&result.Judgement{Passed: no, Performed: yes, Preserved: yes, Verified: yes})
	require.Equal(t, plugins.Unsound, *a.Status)
	require.Equal(t, "The reference solution is verified, but the published rule fails it.", a.Message)
}
