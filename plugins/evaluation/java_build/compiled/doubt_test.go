package compiled

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAStepForTheProductCannotRunItsTests(t *testing.T) {
	const exec = "org.codehaus.mojo:exec-maven-plugin"
	m := &Module{Steps: []Step{{Plugin: exec, Phase: "process-classes"}}}
	require.Equal(t, 0, m.stepThatRuns(false))
	require.Equal(t, -1, m.stepThatRuns(true))

	m.Steps = append(m.Steps, Step{Plugin: exec, Phase: "process-test-classes"})
	require.Equal(t, 1, m.stepThatRuns(true))
}
