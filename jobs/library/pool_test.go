package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFoldersShareTheirLargeFiles(t *testing.T) {
	pool := filepath.Join(t.TempDir(), "pool")
	pooled := func(content string) (string, os.FileInfo) {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "jar"), []byte(strings.Repeat(content, 20_000)), 0o644))
		// The record of a build differs each time.
		require.NoError(t, os.Mkdir(filepath.Join(dir, "build"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "build/record.json"), []byte(dir), 0o644))
		digest, err := digestAndLink(t.Context(), dir, pool)
		require.NoError(t, err)
		info, err := os.Stat(filepath.Join(dir, "jar"))
		require.NoError(t, err)
		return digest, info
	}
	digest, file := pooled("a")
	sameDigest, sameFile := pooled("a")
	otherDigest, otherFile := pooled("b")
	require.True(t, digest == sameDigest && os.SameFile(file, sameFile))
	require.False(t, digest == otherDigest || os.SameFile(file, otherFile))
}
