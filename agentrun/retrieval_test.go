package agentrun

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARetrievalToolThatTheModelNeverHad(t *testing.T) {
	for offered, want := range map[string]bool{"bash": true, "retrieval-search_code": false, "tool_search": false} {
		seen := &transcript{offered: map[string]bool{offered: true}, steps: []*step{{}}}
		require.Equal(t, want, seen.neverOffered("search_code"), offered)
	}
	require.False(t, (&transcript{}).neverOffered("search_code"), "an agent without a model shows nothing")
}
