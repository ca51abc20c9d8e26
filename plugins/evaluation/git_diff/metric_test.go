package gitdiff

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestTheTotalsAndTheLogCoverTheFilesThatTheRecordLeavesOut(t *testing.T) {
	change := sdk.Change{Path: "two\nlines", Status: sdk.Modified, LinesAdded: 3, LinesRemoved: 2}
	changes := slices.Repeat([]sdk.Change{change}, 250)
	var log strings.Builder
	resp, err := Run(t.Context(), sdk.Request{Changes: changes}, &log)
	require.NoError(t, err)
	require.True(t, resp.Verdict.Passed)
	require.Equal(t, map[string]any{
		"filesChanged": 250, "linesAdded": 750, "linesRemoved": 500, "files": changes[:200],
	},
		resp.Verdict.Outputs)
	require.Equal(t, 250, strings.Count(log.String(), "\n"))
}
