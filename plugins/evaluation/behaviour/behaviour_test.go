package behaviour

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestAFileThatCannotBeFoundIsUnaccounted(t *testing.T) {
	patch := filepath.Join(t.TempDir(), "patch")
	require.NoError(t, os.WriteFile(patch, nil, 0o644))
	resp, err := Run(t.Context(), sdk.Request{
		Baseline: t.TempDir(), Workspace: t.TempDir(), PatchFile: patch,
		Changes: []sdk.Change{{Path: "caf\ufffd.json", Status: sdk.Modified}},
	}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, "change_unaccounted", resp.Verdict.Reason)
}
