package workspacechanged

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestOnlyAnEmptyPatchFails(t *testing.T) {
	for n, want := range []sdk.Verdict{
		{Reason: "no_change", Message: "The agent changed nothing."},
		{Passed: true, Message: "1 file changed."},
		{Passed: true, Message: "2 files changed."},
	} {
		resp, err := Run(t.Context(), sdk.Request{Changes: make([]sdk.Change, n)}, io.Discard)
		require.NoError(t, err)
		want.Outputs = map[string]any{"filesChanged": n}
		require.Equal(t, &want, resp.Verdict)
	}
}
