package evalstages

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
)

func show(v *bool) string {
	if v == nil {
		return "null"
	}
	return fmt.Sprint(*v)
}

func decide(t *testing.T, r Rules) result.Judgement {
	j := result.Judgement{Stages: []result.Stage{
		{
			ID: "yes", Gate: true, Status: result.StagePassed, Outputs: map[string]any{
				"lines": 12.0, "kind": "a-b", "green": nil,
			},
		},
		{ID: "no", Gate: true, Status: result.StageFailed, Reason: new("its_reason")},
		{ID: "my-check", Gate: true, Status: result.StagePassed},
		{
			ID: "empty", Gate: true, Status: result.StagePassed, Inconclusive: true,
			Outputs: map[string]any{"green": true},
		},
	}}
	require.NoError(t, r.Check([]string{"yes", "no", "my-check", "empty", "unrun"}))
	var findings []finding
	for _, s := range j.Stages {
		findings = append(findings, finding{Stage: s, outputs: s.Outputs})
	}
	findings[3].neverKnown = []string{""}
	require.NoError(t, r.decide(&j, findings))
	return j
}

func TestExpressionsHaveThreeValues(t *testing.T) {
	for text, want := range map[string]string{
		"yes": "true", "no": "false", "unrun": "null", "empty": "null", "my_check": "true",
		"yes && unrun": "null", "unrun and no": "false", "unrun || yes": "true", "no or unrun": "null",
		"!unrun": "null", "not no": "true",
		"yes.lines < 20 && yes.kind == 'a-b'": "true", "yes.lines - 2 > 10": "false", "unrun.lines < 20": "null",
		"yes != no": "true",
		"yes.green": "null", "no && yes.green": "false", "empty.green": "true", "empty.green == empty": "null",
		"yes.absent == 1": "null", "yes.absent != 1": "null",
	} {
		require.Equal(t, want, show(decide(t, Rules{Passed: text}).Passed), text)
	}
}

func TestVerified(t *testing.T) {
	for _, c := range [][3]string{
		{"yes", "yes", "true"}, {"yes", "no", "false"}, {"no", "yes", "false"}, {"no", "unrun", "false"},
		{"unrun", "no", "false"}, {"yes", "empty", "null"}, {"", "yes", "null"},
	} {
		j := decide(t, Rules{Performed: c[0], Preserved: c[1]})
		require.Equal(t, c[2], show(j.Verified), c)
		require.Equal(t, c[2], show(j.Passed), "passed is verified, where there is no rule")
	}
	j := decide(t, Rules{Performed: "yes", Preserved: "no", Passed: "performed"})
	require.Equal(t, "true false its_reason", fmt.Sprint(*j.Passed, " ", *j.Verified, " ", *j.Reason))
}

func TestCheckNamesTheCause(t *testing.T) {
	for rules, want := range map[Rules]string{
		{Passed: "a &&"}:        "the expression for passed",
		{Preserved: "b"}:        `names "b", which is not a gate; valid: a`,
		{Performed: "verified"}: `names "verified"`,
		{Passed: "true"}:        "names no gate",
	} {
		require.ErrorContains(t, rules.Check([]string{"a"}), want)
	}
}

func TestVerdictsThatNoPatchCanMakeTrue(t *testing.T) {
	for rules, want := range map[Rules][]string{
		{Performed: "yes", Preserved: "no"}:                               {},
		{Performed: "yes", Preserved: "yes || empty"}:                     {},
		{Performed: "yes", Preserved: "!(no && empty)"}:                   {},
		{Performed: "yes", Preserved: "no && empty"}:                      {"passed", "preserved", "verified"},
		{Performed: "yes", Preserved: "empty", Passed: "empty.green"}:     {"preserved", "verified"},
		{Performed: "unrun.n > 1", Preserved: "yes", Passed: "preserved"}: {"performed", "verified"},
		{Performed: "yes", Passed: "yes"}:                                 {"preserved", "verified"},
	} {
		require.Equal(t, want, decide(t, rules).AlwaysOpen, rules)
	}
}

func TestAMisspeltOutputIsRefused(t *testing.T) {
	r := Rules{Passed: "my_suite.green && my_suite['lines'] < 5 && other.anything"}
	require.NoError(t, r.CheckOutputs("my-suite", true, []string{"lines"}))
	require.ErrorContains(t, r.CheckOutputs("my-suite", false, []string{"lines"}),
		`names "green", which is not an output of my-suite; valid: lines`)
	require.ErrorContains(t, r.CheckOutputs("my-suite", true, []string{"line"}), `names "lines"`)
}
