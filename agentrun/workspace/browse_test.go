package workspace_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/workspace"
)

func TestBrowse(t *testing.T) {
	parent := t.TempDir()
	sh(t, parent, `echo private > outside; mkdir -p tree/.git tree/src; cd tree
		echo text > a; printf '\0' > binary; seq 300000 > large; mkfifo pipe; ln -s .. up`)
	dir := filepath.Join(parent, "tree")
	browse := func(path string) workspace.Node {
		node, err := workspace.Browse(dir, path)
		require.NoError(t, err)
		return node
	}

	var listing []string
	for _, e := range browse(".").Entries {
		listing = append(listing, e.Type+" "+e.Name)
	}
	require.Equal(t, []string{"folder src", "file a", "file binary", "file large", "other pipe", "link up"}, listing)
	require.Equal(t, "text\n", browse("a").Content)
	require.Equal(t, "..", browse("up").Content)
	require.Empty(t, browse("pipe").Content)
	require.True(t, browse("binary").Binary)
	large := browse("large")
	require.True(t, large.Truncated)
	require.Len(t, large.Content, workspace.MaxShownBytes)
	for _, path := range []string{"absent", "../outside", "up/outside", filepath.Join(parent, "outside")} {
		_, err := workspace.Browse(dir, path)
		require.ErrorIs(t, err, fs.ErrNotExist, path)
	}
}
