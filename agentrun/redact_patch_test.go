package agentrun

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPatchKeepsOnlyTheValuesThatTheRepositoryHolds(t *testing.T) {
	dir := t.TempDir()
	// The value lies across the end of the first piece that is read.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "large"), []byte(strings.Repeat("x", 1<<20+3)+"in-a-file"),
		0o644))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "in-a-name"), 0o755))
	require.NoError(t, os.Symlink("in-a-link", filepath.Join(dir, "link")))
	secrets := NewRedactor(map[string]string{"A": "in-a-file", "B": "in-a-name", "C": "in-a-link", "D": "nowhere&else"})
	const text = "in-a-file in-a-name in-a-link nowhere&else nowhere%26else"
	require.Equal(t, "in-a-file in-a-name in-a-link [redacted] [redacted]", secrets.forPatch(dir).Replace(text))
	require.Equal(t, strings.Repeat(" "+redacted, 5)[1:], secrets.Replace(text))
}
