package toolchain_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"assay/deploy/toolchain"
)

var jq = toolchain.Spec{Name: "jq", Conda: []string{"jq=1"}}

func quiet(string) {}

// useInstaller puts a script in micromamba's place, since the real one cannot be made to fail halfway.
// It gets the new prefix as $4. The returned file has a line for each call.
func useInstaller(t *testing.T, script string) (calls string) {
	dir := t.TempDir()
	calls = filepath.Join(dir, "calls")
	text := "#!/bin/sh\nPATH=/usr/bin:/bin\necho \"$*\" >> '" + calls + "'\nmkdir -p \"$4/conda-meta\"\n" + script
	require.NoError(t, os.WriteFile(filepath.Join(dir, "micromamba"), []byte(text), 0o755))
	t.Setenv("PATH", dir)
	return calls
}

func TestAToolIsInstalledOnceForItsPathInTheSandbox(t *testing.T) {
	calls, store := useInstaller(t, ""), toolchain.Store{Dir: t.TempDir()}
	var all errgroup.Group
	for range 3 {
		all.Go(func() error { _, err := store.Ensure(t.Context(), jq, quiet); return err })
	}
	require.NoError(t, all.Wait())
	tool, err := store.Ensure(t.Context(), jq, func(text string) { t.Error("nothing to wait for:", text) })
	require.NoError(t, err)
	log, err := os.ReadFile(calls)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(log), "\n"))
	require.Contains(t, string(log), "--override-channels --channel conda-forge --relocate-prefix "+tool.Target+" jq=1")
}

func TestAFailedInstallSaysWhyAndLeavesNothingToTheNext(t *testing.T) {
	store := toolchain.Store{Dir: t.TempDir()}
	useInstaller(t, `touch "$4/half"; echo nothing provides jq; exit 1`)
	_, err := store.Ensure(t.Context(), jq, quiet)
	require.ErrorContains(t, err, "nothing provides jq")
	_, err = store.Lookup(jq)
	require.ErrorIs(t, err, fs.ErrNotExist)

	useInstaller(t, "")
	tool, err := store.Ensure(t.Context(), jq, quiet)
	require.NoError(t, err)
	require.NoFileExists(t, filepath.Join(tool.Dir, "half"))
}

func TestAToolsVersionShowsWhatItsPinsResolvedTo(t *testing.T) {
	versions := map[string]bool{}
	for _, dependency := range []string{"lib-1", "lib-2", "lib-1"} {
		useInstaller(t, `touch "$4/conda-meta/`+dependency+`.json"`)
		tool, err := toolchain.Store{Dir: t.TempDir()}.Ensure(t.Context(), jq, quiet)
		require.NoError(t, err)
		versions[tool.Version] = true
	}
	require.Len(t, versions, 2)
}

func TestAMachineWithoutAnInstallerIsToldWhatToGet(t *testing.T) {
	for _, name := range []string{"PATH", "MAMBA_EXE", "CONDA_EXE"} {
		t.Setenv(name, "")
	}
	_, err := toolchain.Store{Dir: t.TempDir()}.Ensure(t.Context(), jq, quiet)
	require.ErrorIs(t, err, toolchain.ErrNoInstaller)
}

func TestALocalToolIsCopiedUnderItsHashWithoutKeysOrHistory(t *testing.T) {
	store, source := toolchain.Store{Dir: t.TempDir()}, t.TempDir()
	adopt := func(path string) toolchain.Tool {
		tool, err := store.Adopt(t.Context(), "own", path)
		require.NoError(t, err)
		return tool
	}
	for _, name := range []string{"lib/main", ".env", ".git/HEAD"} {
		write(t, filepath.Join(source, name), "first")
	}
	require.NoError(t, os.Symlink("lib", filepath.Join(source, "bin")))
	first := adopt(source)
	require.NoFileExists(t, filepath.Join(first.Dir, ".env"))
	require.NoDirExists(t, filepath.Join(first.Dir, ".git"))
	write(t, filepath.Join(source, ".env"), "other")
	require.Equal(t, first, adopt(source))

	write(t, filepath.Join(source, "lib/main"), "other")
	require.NotEqual(t, first.Version, adopt(source).Version)
	kept, err := os.ReadFile(first.Bin("main"))
	require.NoError(t, err)
	require.Equal(t, "first", string(kept))

	program, err := os.Stat(adopt(filepath.Join(source, "lib/main")).Bin("own"))
	require.NoError(t, err)
	require.NotZero(t, program.Mode()&0o100, "a single file becomes the tool's program")
}
