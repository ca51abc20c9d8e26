package lang_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

func TestAChangeTakesThePatchsHunksWhereTheyFit(t *testing.T) {
	const moved = "@@ -1,4 +1,4 @@\n+d\n a\n-b\n-c\n-d\n+b\n+c\n"
	file := filepath.Join(t.TempDir(), "patch")
	require.NoError(t, os.WriteFile(file, []byte("diff --git a/m.py b/m.py\n--- a/m.py\n+++ b/m.py\n"+moved+
		"diff --git a/cr.py b/cr.py\n--- a/cr.py\n+++ b/cr.py\n@@ -1 +1 @@\n-a\rb\n+a\rc\n"+
		"diff --git a/new.py b/new.py\nnew file mode 100644\n--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+n\n"), 0o644))
	hunks, err := lang.ReadHunks(file)
	require.NoError(t, err)
	hunk := func(a, b, c, d int) lang.Hunk {
		return lang.Hunk{Before: lang.Span{Start: a, End: b}, After: lang.Span{Start: c, End: d}}
	}
	require.Equal(t, []lang.Hunk{hunk(1, 0, 1, 1)}, hunks["new.py"])

	change := lang.Compare(t.Context(),
		fstest.MapFS{"m.py": {Data: []byte("a\nb\nc\nd\n")}, "cr.py": {Data: []byte("a\rb\n")}},
		fstest.MapFS{"m.py": {Data: []byte("d\na\nb\nc\n")}, "cr.py": {Data: []byte("a\rc\n")}},
		[]string{"m.py", "cr.py"}, languages.Of)
	change.UseHunks(hunks)
	require.Equal(t, []lang.Hunk{hunk(1, 0, 1, 1), hunk(2, 4, 3, 4)}, change.Files[0].Hunks())
	require.Equal(t, []lang.Hunk{hunk(2, 2, 2, 2)}, change.Files[1].Hunks())
}
