package process_test

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/process"
	"assay/plugins/sdk"
)

func TestUndoRestoresLinksAndModes(t *testing.T) {
	before, after := t.TempDir(), t.TempDir()
	sh := func(dir, script string) {
		exit, err := process.NewShell(sdk.Request{Workspace: dir}).Run(t.Context(), io.Discard, script)
		require.NoError(t, err)
		require.Zero(t, exit.Code, script)
	}
	sh(before, "mkdir real; echo kept > real/a; ln -s real link; ln -s nowhere dangling; echo old > run; chmod 755 run")
	sh(after, "mkdir real link; echo kept > real/a; echo new > link/a; echo new > dangling; ln -s real/a run")
	root, err := os.OpenRoot(after)
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, process.Undo(root, before, []sdk.Change{
		{Path: "dangling", Status: sdk.Modified}, {Path: "link", Status: sdk.Deleted},
		{Path: "link/a", Status: sdk.Added}, {Path: "run", Status: sdk.Modified},
	}))
	sh(after, `test "$(readlink link dangling; cat real/a run)" = "$(printf 'real\nnowhere\nkept\nold')"; test -x run`)
}
