package testedits

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
)

func TestTheAnalysisIsLimitedByItsWorkAndNotByTheClock(t *testing.T) {
	const seconds = 2
	bin, tree := t.TempDir(), t.TempDir()
	python := filepath.Join(tooltest.Get(t, tooltest.Python).Dir, "bin", "python")
	keptWaiting := fmt.Sprintf("#!/bin/sh\nsleep %d\nexec %q \"$@\"\n", seconds+1, python)
	require.NoError(t, os.WriteFile(filepath.Join(bin, "python"), []byte(keptWaiting), 0o755))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	require.NoError(t, os.WriteFile(filepath.Join(tree, "test_0.py"), []byte("def test_it(): pass\n"), 0o644))
	j := job{
		Baseline: tree, Workspace: tree, Theirs: tree, Output: t.TempDir(), Sources: []string{}, Tests: []testFile{
			{Path: "test_0.py", Status: sdk.Modified},
		},
	}

	_, err := runScript(t.Context(), t.TempDir(), j, seconds, t.Output())
	require.NoError(t, err)

	long := "def test_it():\n" + strings.Repeat("    assert f(1)\n", 20_000)
	for i := 1; i <= 100; i++ {
		name := fmt.Sprintf("test_%d.py", i)
		require.NoError(t, os.WriteFile(filepath.Join(tree, name), []byte(long), 0o644))
		j.Tests = append(j.Tests, testFile{Path: name, Status: sdk.Modified})
	}
	_, err = runScript(t.Context(), t.TempDir(), j, seconds, t.Output())
	require.ErrorIs(t, err, errDefeated)
}
