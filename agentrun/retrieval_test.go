package agentrun

import (
	"context"
	"net/http"
	"testing"

	"assay/agentrun/setup"
	"assay/artifacts/result"

	"github.com/stretchr/testify/require"
)

func TestARetrievalToolThatTheModelNeverHad(t *testing.T) {
	for offered, want := range map[string]bool{"bash": true, "retrieval-search_code": false, "tool_search": false} {
		seen := &transcript{offered: map[string]bool{offered: true}, steps: []*step{{}}}
		require.Equal(t, want, seen.neverOffered("search_code"), offered)
	}
	require.False(t, (&transcript{}).neverOffered("search_code"), "an agent without a model shows nothing")
}

func TestRetrievalCallsAreRecordedAndDecideCompliance(t *testing.T) {
	t.Parallel()
	for want, call := range map[string]RetrievalCall{
		result.Conformant:        {},
		result.SetupNotExercised: {Failed: true},
		result.SetupUnavailable:  {Failed: true, Broken: true},
	} {
		r := newRig(t, `send "$ASSAY_MCP_URL" 'POST /mcp'; send "$ASSAY_MCP_URL" "POST /${ASSAY_MCP_URL#http://*/}"`)
		r.Setup, r.Secrets = setup.DefaultRetrieval, map[string]string{"TOKEN": secret}
		call.Tool, call.Evidence = "search_code", map[string]string{"query": secret}
		r.Retrieval = &Retrieval{Serve: func(_ context.Context, record func(RetrievalCall)) http.Handler {
			return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { record(call) })
		}}
		out := r.run()
		require.Equal(t, want, *out.Setup.SetupCompliance)
		require.Equal(t, 1, *out.RetrievalCalls, "only the random path leads to the tools")
		require.Equal(t, `{"query":"`+redacted+`"}`+"\n", r.artifact(result.RetrievalCallsFile))
	}
}
