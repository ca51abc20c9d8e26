package codex

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/adapter"
)

func TestAnUnknownModelIsDescribedLikeOneThatCallsTools(t *testing.T) {
	bundled := catalog{[]adapter.Object{
		{"slug": "gpt-9"},
		{"slug": templateModel, "base_instructions": "An agent based on GPT-5.", "apply_patch_tool_type": "freeform"},
	}}
	id, own, err := bundled.describe(adapter.Trial{Model: "openai/gpt-9-2027-01-01"})
	require.NoError(t, err)
	require.Equal(t, "gpt-9-2027-01-01", id)
	require.Nil(t, own)

	id, own, err = bundled.describe(adapter.Trial{Model: "qwen/coder"})
	require.NoError(t, err)
	require.Equal(t, "qwen/coder", id)
	require.Len(t, own.Models, 1)
	require.Subset(t, own.Models[0],
		adapter.Object{"slug": "qwen/coder", "base_instructions": "An agent.", "apply_patch_tool_type": "freeform"})

	_, _, err = catalog{}.describe(adapter.Trial{Model: "qwen/coder"})
	require.ErrorContains(t, err, "has no "+templateModel)
}

func TestCodexHasOnlyWhatItsSetupGives(t *testing.T) {
	require.Contains(t, configuration(adapter.Trial{}), "[agents]\nenabled = false")
	require.Contains(t, configuration(adapter.Trial{Subagents: true}), "[agents]\nenabled = true")
	require.Empty(t, retrieval(adapter.Trial{}))
	require.Contains(t, retrieval(adapter.Trial{MCPURL: "http://127.0.0.1:8"}), `url = "http://127.0.0.1:8"`)
}

func TestAPathStaysOneStringInTheSettings(t *testing.T) {
	settings := configuration(adapter.Trial{Workspace: "/a\"]\n\a"})
	require.Contains(t, settings, `[projects."/a\"]\n\u0007"]`+"\n"+`trust_level = "untrusted"`)
}
