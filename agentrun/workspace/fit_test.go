package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/workspace"
)

// letters has a line for each letter.
func letters(text string) string { return strings.Join(strings.Split(text, ""), "\n") + "\n" }

// hunkAt writes a hunk whose lines are given with bars between them.
func hunkAt(line int, body string) string {
	lines := strings.Count(body, "|") + 1
	return fmt.Sprintf("@@ -%d,%d +%[1]d,%[3]d @@\n%s\n", line, lines-strings.Count(body, "+"),
		lines-strings.Count(body, "-"), strings.ReplaceAll(body, "|", "\n"))
}

const toF = "--- a/f\n+++ b/f\n"

func TestAnInexactHunkAppliesAndSaysHow(t *testing.T) {
	s := snapshot(t, "printf '"+letters("abcdefgxyzhxyzi")+"' > f")
	for _, c := range []struct{ hunks, want, how, note string }{
		{hunkAt(2, " b|-c|+C| d"), "abCdefgxyzhxyzi", "exact", ""},
		{
			hunkAt(9, " b|-c|+C| d"), "abCdefgxyzhxyzi", "offset",
			`Hunk 1 of "f" applied at line 3, with an offset of -7.`,
		},
		{hunkAt(1, " ?| b|-c|+C| d| e"), "abCdefgxyzhxyzi", "fuzz", "line 3, with fuzz 1."},
		{hunkAt(40, " a| ?|-c|+C| d| e"), "abCdefgxyzhxyzi", "fuzz", "an offset of -39 and fuzz 2."},
		{hunkAt(1, " a| b|-c|+C"), "abCdefgxyzhxyzi", "fuzz", "no trailing context"},
		{"@@ -1,5 +1,5 @@\n a\n b\n-c\n+C", "abCdefgxyzhxyzi", "fuzz", "fuzz 2"},
		{"@@ -2,0 +3 @@\n+N\n", "abNcdefgxyzhxyzi", "fuzz", "no trailing context"},
		{hunkAt(1, " a| ?|+N| c| d"), "abNcdefgxyzhxyzi", "fuzz", "fuzz 2"},
		// Of two like places: the one on its line, on its line as the hunk before was, or with more of its context.
		{hunkAt(12, " x|-y|+Y| z"), "abcdefgxyzhxYzi", "exact", ""},
		{hunkAt(11, " ?| x|-y|+Y| z| ?"), "abcdefgxyzhxYzi", "fuzz", "line 13"},
		{hunkAt(12, " b|-c|+C| d") + hunkAt(18, " x|-y|+Y| z"), "abCdefgxYzhxyzi", "offset", "Hunk 2"},
		{hunkAt(13, " ?| x|-y|+Y| z| i"), "abcdefgxyzhxYzi", "fuzz", "line 13"},
		{hunkAt(5, " e|-f|+F| g") + hunkAt(2, " b|-c| d"), "abdeFgxyzhxyzi", "exact", ""},
		{hunkAt(2, " b|-c|+C| d") + toF + hunkAt(7, " C|-d|+D| e"), "abCDefgxyzhxyzi", "offset", "line 4"},
	} {
		got, applied, err := apply(t, s, toF+c.hunks)
		require.NoError(t, err, c.hunks)
		require.Equal(t, map[string]string{"/f": fmt.Sprintf("false %q", letters(c.want))}, got, c.hunks)
		require.Equal(t, c.how, applied.How, c.hunks)
		require.Contains(t, strings.Join(applied.Notes, " "), c.note, c.hunks)
	}
	for hunks, want := range map[string]string{
		hunkAt(9, " x|-y|+Y| z"):                              "ambiguous: it fits at line 9 and at line 13",
		hunkAt(2, " b|-c|+C| d") + "@@ ... @@\n-f\n+F\n":      "has no line numbers",
		hunkAt(2, " ?|-y|+Y| ?"):                              "ambiguous",
		hunkAt(7, " ?| x|-y|+Y| z| i"):                        "ambiguous",
		hunkAt(3, " ?|+N| ?"):                                 "ambiguous",
		hunkAt(2, " b|+c| d"):                                 "in the file already",
		hunkAt(2, " b|-c|+C| d") + hunkAt(2, " b|-c|+K| d"):   "change the same lines",
		hunkAt(2, " b|-c|+C| d") + hunkAt(5, " e|-?|+F| g"):   `hunk 2 of "f" matches nowhere`,
		hunkAt(1, " a| b| c| d| e| ?|-g|+G| x"):               "matches nowhere",
		hunkAt(2, " b|-c|+C| d") + "@@ -5,3 +5,3 @@\n e\n?\n": "lacks the lines",
	} {
		_, _, err := apply(t, s, toF+hunks)
		require.ErrorIs(t, err, workspace.ErrBadPatch, hunks)
		require.ErrorContains(t, err, want, hunks)
	}
}

func TestAnInexactHunkLeavesTheRestOfAPatchAsItIs(t *testing.T) {
	s := snapshot(t, `seq 30 > f; seq 100 130 > 'an old näme'; seq 200 230 > same; printf '\0' > bin; `+
		`echo gone > gone; printf 'caf\351\r\n' > latin; ln -s f link`)
	var asGit, asDiff string
	r := roundTrip(t, s, func(dir string) {
		asGit = sh(t, dir, `sed -i s/^15/x/ f; chmod +x f; sed s/115/x/ an* > 'new "name"'; rm an* gone; mv same moved
			printf '\1' >> bin; printf 'th\351' >> latin; ln -sf bin link; : > empty
			git add -A; git diff --cached --binary -M`)
	})
	got, applied, err := apply(t, s, strings.ReplaceAll(asGit, "@@ -12,7 +12,7 @@", "@@ -2,7 +2,7 @@"))
	require.NoError(t, err)
	require.Equal(t, "offset", applied.How)
	require.Equal(t, tree(t, r.agent), got)

	r = roundTrip(t, s, func(dir string) {
		asDiff = sh(t, dir, `sed -i s/^15/x/ f; rm gone; echo new > new; cd ..; ln -s agent b; ln -s '`+s.Files()+
			`' a; diff -ruN -x .git -x link a/ b/ || true`)
	})
	got, _, err = apply(t, s, strings.Replace(asDiff, "\n 12\n", "\n stale\n", 1))
	require.NoError(t, err)
	require.Equal(t, tree(t, r.agent), got)

	got, applied, err = apply(t, s, "diff --git a/new b/new\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n")
	require.NoError(t, err)
	require.Equal(t, []string{"repaired", `false "x\n"`}, []string{applied.How, got["/new"]})
}
