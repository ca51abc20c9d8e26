package e2e

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/plugins/sdk"
)

// retrieval searches for what the prompt's hits do not start with, and then edits.
func (b agentBench) retrieval(setup string) {
	trial, model := b.onToy(setup, []scripted.Answer{
		callTool(b.searchTool, arguments{"query": "test_discount"}), b.edit("shop.py", toyRename, false),
	})
	require.True(b.t, *trial.RetrievalPreInjected)
	require.EqualValues(b.t, 1, *trial.RetrievalInvocations)
	injected := strings.TrimSpace(b.artifact(trial, "retrieval/context.md"))
	require.Contains(b.t, injected, "def _total(prices):")
	require.Contains(b.t, heard(model, "user"), injected)
	require.Contains(b.t, heard(model, "tool"), "def test_discount")
	require.False(b.t, slices.ContainsFunc(model.Requests()[0].ToolNames(), func(name string) bool {
		return strings.HasSuffix(name, "find_references")
	}))
}

func (b agentBench) retrievalByWindows() { b.retrieval(sdk.SetupRAGNaive) }

func (b agentBench) retrievalByDefinitions() { b.retrieval(sdk.SetupRAGAST) }
