package agentrun

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPromptReachesTheAgentAsItIs(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.Prompt = "Keep ${ASSAY_TASK_KEY}, $(id) and 'quotes'."
	r.Agent.Command = []string{"sh", "-c", `echo "$1"; echo "$TASK $PWD"`, "sh", "${ASSAY_PROMPT}"}
	r.Agent.Env = map[string]string{"TASK": "task:${ASSAY_TASK_KEY}"}
	r.run()
	require.Equal(t, r.Prompt+"\ntask:shop/rename /workspace\n", r.printed())
}

func TestOnlyAnAgentThatAsksSeesTheSolution(t *testing.T) {
	t.Parallel()
	for asks, want := range map[bool]string{true: "the answer", false: ""} {
		r := newRig(t, "cat /assay/*.patch 2> /dev/null")
		r.Solution, r.Agent.SeesSolution = []byte("the answer"), asks
		r.run()
		require.Equal(t, want, r.printed())
	}
}

func TestAModuleMaySayHowTheAgentStarts(t *testing.T) {
	t.Parallel()
	r := newRig(t, "echo from the manifest")
	r.Plugin.Exec, r.Plugin.Dir = []string{"sh", "launch"}, folderWith(t, map[string]string{
		"launch": `echo '{"protocol":1,"launch":{"command":["printenv","FROM"],"env":{"FROM":"the module"}}}'`,
	})
	r.run()
	require.Equal(t, "the module\n", r.printed())

	r.Plugin.Dir = folderWith(t, map[string]string{"launch": "echo no licence >&2; exit 1"})
	out, err := r.try(t.Context())
	require.ErrorContains(t, err, "no licence")
	require.False(t, out.Ran)
}
