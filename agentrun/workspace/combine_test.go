package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCombine(t *testing.T) {
	s := snapshot(t, "printf 'a\\n' > f; printf 'b\\n' > run; chmod +x run")
	edit := func(name, from, to string) string {
		return "diff --git a/" + name + " b/" + name + "\n--- a/" + name + "\n+++ b/" + name + "\n@@ -1 +1 @@\n-" +
			from + "\n+" + to + "\n"
	}
	const move = "diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g\n"
	for _, c := range []struct{ first, second, path, want string }{
		{edit("run", "b", "c"), edit("run", "c", "Z"), "/run", `true "Z\n"`},
		{move, edit("g", "a", "Z"), "/g", `false "Z\n"`},
		{"--- /dev/null\n+++ b/a b\n@@ -0,0 +1 @@\n+n\n", edit("a b", "n", "Z"), "/a b", `false "Z\n"`},
	} {
		patch, err := s.Combine(t.Context(), []byte(c.first), []byte(c.second), t.TempDir(), 1<<20)
		require.NoError(t, err, c.path)
		require.Equal(t, 1, strings.Count(string(patch), "+++ b"+c.path), "one section for the file")
		got, _, err := apply(t, s, string(patch))
		require.NoError(t, err)
		require.Equal(t, c.want, got[c.path])
	}
}
