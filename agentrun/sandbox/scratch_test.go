package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewRuntimeRemovesOnlyWhatDeadProcessesLeft(t *testing.T) {
	opts := Options{Isolation: None, Dir: t.TempDir()}
	living, err := NewRuntime(opts)
	require.NoError(t, err)
	inUse, err := living.TempDir("agent")
	require.NoError(t, err)
	dead := filepath.Join(opts.Dir, "p1")
	require.NoError(t, os.MkdirAll(filepath.Join(dead, "closed", "inner"), 0o755))
	require.NoError(t, os.Chmod(filepath.Join(dead, "closed"), 0))

	next, err := NewRuntime(opts)
	require.NoError(t, err)
	require.NoError(t, next.Close())
	require.NoDirExists(t, dead)
	require.DirExists(t, inUse)
	require.NoError(t, living.Close())
	require.NoDirExists(t, inUse)
}
