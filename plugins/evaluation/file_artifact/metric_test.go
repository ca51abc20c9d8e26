package fileartifact_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	fileartifact "assay/plugins/evaluation/file_artifact"
	"assay/plugins/sdk"
)

func TestRun(t *testing.T) {
	tree, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(outside, []byte("secret"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(tree, "plan.md"), []byte("the plan"), 0o644))
	require.NoError(t, os.Symlink(outside, filepath.Join(tree, "link")))

	for _, c := range []struct {
		path, matches, reason string
		kept                  int
	}{
		{"plan.md", "plan$", "", 1},
		{"plan.md", "^plan", "content_mismatch", 1},
		{"absent", "", "file_missing", 0},
		{"link", "", "file_missing", 0},
	} {
		out := t.TempDir()
		resp, err := fileartifact.Run(t.Context(), sdk.Request{
			Workspace: tree, OutputDir: out, Options: sdk.Options{"paths": []string{c.path}, "matches": c.matches},
		}, io.Discard)
		require.NoError(t, err)
		require.Equal(t, c.reason, resp.Verdict.Reason)
		require.Equal(t, c.reason == "", resp.Verdict.Passed)
		kept, _ := os.ReadDir(out)
		require.Len(t, kept, c.kept)
	}
}

// Found only by Run, these would fail every trial after its agent had been paid for.
func TestOptionsThatCannotWorkAreRefusedBeforeTheRun(t *testing.T) {
	for want, options := range map[string]sdk.Options{
		"option paths is empty": {},
		`"../plan" is outside`:  {"paths": []string{"plan", "../plan"}},
		`"/plan" is outside`:    {"paths": []string{"/plan"}},
		"option matches":        {"paths": []string{"plan"}, "matches": "("},
	} {
		require.ErrorContains(t, fileartifact.CheckOptions(options), want)
	}
	require.NoError(t, fileartifact.CheckOptions(sdk.Options{"paths": []string{"docs/plan"}}))
}
