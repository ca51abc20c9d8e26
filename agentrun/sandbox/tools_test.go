package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/workspace"
	"assay/deploy/toolchain"
)

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o755))
	}
	return dir
}

func toolWith(t *testing.T, name string, files map[string]string) toolchain.Tool {
	return toolchain.Tool{Name: name, Dir: folderWith(t, files), Target: toolchain.MountRoot + "/" + name}
}

func TestTheFirstToolWinsOnPathAndInVariables(t *testing.T) {
	bothWays(t, func(t *testing.T, box *sandbox.Box) {
		for _, name := range []string{"first", "second"} {
			tool := toolWith(t, name, map[string]string{"bin/which-one": "#!/bin/sh\necho " + name, "id": name})
			tool.Env = map[string]string{"ID_FILE": "${PREFIX}/id"}
			box.UseTools([]toolchain.Tool{tool})
		}
		require.Equal(t, "first\nfirst", run(t, box, `which-one; cat "$ID_FILE"`))
	})
}

func TestTheDependenciesHomeIsACopyThatMayBeWritten(t *testing.T) {
	bothWays(t, func(t *testing.T, box *sandbox.Box) {
		tool := toolWith(t, "dependencies", map[string]string{"home/.m2/settings": "set\n", "jars/a": "jar\n"})
		require.NoError(t, os.Symlink("../../jars", filepath.Join(tool.Dir, "home/.m2/repository")))
		box.UseTools([]toolchain.Tool{tool})
		require.Equal(t, "set\nmore\njar\n", run(t, box, `cd ~/.m2; echo more >> settings; cat settings repository/a`))
		original, err := os.ReadFile(filepath.Join(tool.Dir, "home/.m2/settings"))
		require.NoError(t, err)
		require.Equal(t, "set\n", string(original))
	})
}

func TestACoverHidesAFileInAToolAndItsCopyInHome(t *testing.T) {
	box, standIn := newBox(t, sandbox.Bubblewrap), filepath.Join(folderWith(t, map[string]string{"f": "own\n"}), "f")
	tool := toolWith(t, "dependencies", map[string]string{"home/shop.jar": "release\n"})
	box.UseTools([]toolchain.Tool{tool})
	box.Cover([]sandbox.Cover{
		{Host: standIn, Target: tool.Target + "/home/shop.jar"}, {Host: standIn, Target: "/opt/assay/absent/shop.jar"},
	})
	require.Equal(t, "own\nown\n", run(t, box, "cat ~/shop.jar "+tool.Target+"/home/shop.jar"))
}

func TestARedirectedToolReachesTheWorkspace(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, workspace.Import(t.Context(), folderWith(t, map[string]string{"shop/cart": "old\n"}), dir))
	snapshot, err := workspace.Open(t.Context(), dir)
	require.NoError(t, err)
	tool := toolWith(t, "env", map[string]string{
		toolchain.BuiltFolder + "/shop/version": "1.0\n", toolchain.BuiltFolder + "/gone/x": "", "lib/other": "other\n",
	})
	require.NoError(t, os.Symlink("/workspace/shop", filepath.Join(tool.Dir, "lib/shop")))
	tool.Env = map[string]string{"LIB": "${PREFIX}/lib"}
	tool.Built, tool.Links = []string{"shop/version", "gone/x"}, map[string]string{"lib/shop": "shop"}

	for _, isolation := range []sandbox.Isolation{sandbox.Bubblewrap, sandbox.None} {
		for _, toolFirst := range []bool{true, false} {
			runtime := sandboxtest.Runtime(t, isolation)
			tree, err := runtime.Workspaces.ForAgent(t.Context(), snapshot, nil)
			require.NoError(t, err)
			box, err := runtime.NewBox()
			require.NoError(t, err)
			if toolFirst {
				box.UseTools([]toolchain.Tool{tool})
			}
			box.MountCheckout(tree, "/workspace")
			if !toolFirst {
				box.UseTools([]toolchain.Tool{tool})
			}
			require.Equal(t, "new\n1.0\nother\nshop\n", run(t, box, `cd "$ASSAY_WORKSPACE"; echo new > shop/cart
				cat "$LIB"/shop/{cart,version} "$LIB"/other; echo rebuilt > shop/version; ls`), isolation)
			require.NoError(t, box.Close())
			tree.Release()
		}
	}
}
