package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoCoverIsMountedThroughALinkOutOfAWritableFolder(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	for _, dir := range []string{home, outside} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "lib.jar"), nil, 0o644))
	}
	require.NoError(t, os.Symlink(outside, filepath.Join(home, "folder")))
	require.NoError(t, os.Symlink(filepath.Join(outside, "absent"), filepath.Join(home, "file")))
	b := &Box{mounts: []mount{{host: home, target: homeTarget, writable: true}}}
	for _, name := range []string{"lib.jar", "folder/lib.jar", "file"} {
		b.Cover([]Cover{{Host: "stand-in", Target: homeTarget + "/" + name}})
	}
	require.Equal(t, []Cover{{Host: "stand-in", Target: homeTarget + "/lib.jar"}}, b.mountableCovers())
}
