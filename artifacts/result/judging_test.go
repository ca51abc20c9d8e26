package result

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBothIsFalseBeforeItIsOpen(t *testing.T) {
	yes, no := new(true), new(false)
	for _, c := range [][3]*bool{
		{yes, yes, yes}, {yes, nil, nil}, {nil, nil, nil}, {yes, no, no}, {no, nil, no}, {no, no, no},
	} {
		require.Equal(t, c[2], Both(c[0], c[1]))
		require.Equal(t, c[2], Both(c[1], c[0]))
	}
}

func TestThePromptsOverrideHasNoPartInAVerdict(t *testing.T) {
	p := Provenance{Overrides: []string{"prompt (a1)", "stages (b2)"}}
	require.Equal(t, []string{"stages (b2)", "prompt (a1)"}, []string{p.JudgingOverrides(), p.PromptOverride()})
}

func TestWhyAnOlderRecordsVerdictIsOpen(t *testing.T) {
	passed, capture := Stage{Gate: true, Status: StagePassed}, Stage{Status: StageError}
	failed, broken := Stage{Gate: true, Status: StageFailed}, Stage{Gate: true, Status: StageError}
	emptySuite := func(scope string) Stage {
		outputs := map[string]any{"scope": scope, "testsCompared": 0.0, "testsFlaky": 0.0}
		return Stage{Gate: true, Status: StagePassed, Inconclusive: true, Outputs: outputs}
	}
	for name, c := range map[string]struct {
		stages            []Stage
		answered, noTests bool
	}{
		"no gate":                   {[]Stage{capture}, false, false},
		"every gate answered":       {[]Stage{passed, failed, capture}, true, false},
		"a gate broke":              {[]Stage{passed, broken}, false, false},
		"the project has no test":   {[]Stage{passed, emptySuite("whole")}, false, true},
		"the patch selected none":   {[]Stage{passed, emptySuite("selected")}, false, false},
		"no test, and a gate broke": {[]Stage{broken, emptySuite("whole")}, false, false},
	} {
		j := Judgement{Stages: c.stages}
		require.Equal(t, []bool{c.answered, c.noTests}, []bool{j.GatesAnswered(), j.NoTests()}, name)
	}
}
