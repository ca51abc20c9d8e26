package workspace_test

import (
	"archive/tar"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"

	"assay/agentrun/workspace"
	"assay/artifacts/result"
)

func apply(t *testing.T, s *workspace.Snapshot, patch string) (map[string]string, result.Applied, error) {
	file, dir := filepath.Join(t.TempDir(), "p"), t.TempDir()
	exact, applied, err := s.Fit(t.Context(), []byte(patch), t.TempDir(), limit)
	if err != nil {
		return nil, applied, err
	}
	require.NoError(t, os.WriteFile(file, exact, 0o644))
	patched, err := s.Apply(t.Context(), file, t.TempDir(), limit)
	if err != nil {
		return nil, applied, err
	}
	require.NoError(t, patched.Write(t.Context(), dir))
	return tree(t, dir), applied, nil
}

func TestAPatchAppliesHoweverItWasSaved(t *testing.T) {
	slow.Test(t)
	s := snapshot(t, `printf 'a\nb\nc\n\n\nd\n' > f; printf 'a\r\nb\r\n' > crlf; printf '\0' > bin`)
	for _, edit := range []string{
		`sed -i s/b/B/ f`, `sed -i s/d/D/ f`, `printf 'x\r\n' >> crlf`, `printf '\1' >> bin`, `printf x >> f`,
	} {
		r := roundTrip(t, s, func(dir string) { sh(t, dir, edit) })
		data, err := os.ReadFile(r.patch)
		require.NoError(t, err)
		clean := string(data)
		require.Equal(t, clean, string(workspace.Repair(data)), "a sound patch is left alone")
		for _, saved := range []string{
			strings.TrimSuffix(clean, "\n"), strings.TrimRight(clean, " \n"), "\ufeff" + clean, clean + "\n\n",
			strings.ReplaceAll(clean, "\n", "\r\n"), "Subject: a mail\n\n" + clean + "-- \n2.39\n",
		} {
			got, _, err := apply(t, s, saved)
			require.NoError(t, err, "%q", saved)
			require.Equal(t, tree(t, r.agent), got, "%q", saved)
		}
	}
}

func TestABadPatchIsRefusedWithItsCause(t *testing.T) {
	outside := t.TempDir()
	s := snapshot(t, "printf 'a\nb\nc\n' > f; ln -s "+outside+" out")
	create := func(path string) string { return "--- /dev/null\n+++ " + path + "\n@@ -0,0 +1 @@\n+x\n" }
	for patch, want := range map[string]string{
		"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-z\n+B\n c\n":                 `hunk 1 of "f" matches nowhere`,
		"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-a\n":                             "lacks the lines that its header counts",
		create("b/new") + "+uncounted\n":                                      "more lines than its header counts",
		"diff --git a/l b/l\nnew file mode 120000\nindex 0000000..e69de29\n":  "empty or overlong target",
		"--- a/unable to write\n+++ b/unable to write\n@@ -1 +1 @@\n-a\n+b\n": "does not exist",
		"I could not do it.":                    "No valid patches",
		create("b/../x"):                        "invalid path '../x'",
		create("../x"):                          "outside the workspace",
		create(outside + "/x"):                  "outside the workspace",
		create("b/.git/hooks/x"):                "invalid path",
		create("b/out/x"):                       "beyond a symbolic link",
		create("b/" + strings.Repeat("n", 300)): "no file system takes",
	} {
		_, _, err := apply(t, s, patch)
		require.ErrorIs(t, err, workspace.ErrBadPatch, patch)
		require.ErrorContains(t, err, want)
	}
	require.Empty(t, tree(t, outside))
}

func TestASmallPatchCannotUnpackPastTheLimit(t *testing.T) {
	s := snapshot(t, "echo x > f")
	dir := t.TempDir()
	require.NoError(t, s.Checkout(t.Context(), dir, nil))
	bomb := sh(t, dir, "truncate -s 3M zeros; git add zeros; git diff --cached --binary")
	require.Less(t, len(bomb), limit/10)
	for _, patch := range []string{
		bomb, strings.Replace(bomb, "literal 3145728", "literal 99000000000", 1), strings.Repeat("x", limit+1),
	} {
		_, _, err := apply(t, s, patch)
		require.ErrorIs(t, err, workspace.ErrTooLarge)
	}
}

func TestUnpack(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "mkdir -p p-1/d; echo x > p-1/d/f; chmod +x p-1/d/f; ln -s d/f p-1/link; tar czf a.tgz p-1; "+
		"tar cf a.tar p-1; (cd p-1; git init -q; git add .; git archive -o ../a.zip $(git write-tree))")
	for _, name := range []string{"a.tgz", "a.tar", "a.zip"} {
		root, err := workspace.Unpack(filepath.Join(dir, name), t.TempDir())
		require.NoError(t, err)
		require.Equal(t, tree(t, filepath.Join(dir, "p-1")), tree(t, root), name)
	}

	outside := t.TempDir()
	for _, headers := range [][]tar.Header{
		{{Name: "../x", Typeflag: tar.TypeReg}},
		{{Name: "l", Typeflag: tar.TypeSymlink, Linkname: outside}, {Name: "l/x", Typeflag: tar.TypeReg}},
	} {
		f, err := os.Create(filepath.Join(dir, "bad.tar"))
		require.NoError(t, err)
		w := tar.NewWriter(f)
		for _, h := range headers {
			require.NoError(t, w.WriteHeader(&h))
		}
		require.NoError(t, w.Close())
		require.NoError(t, f.Close())
		_, err = workspace.Unpack(f.Name(), filepath.Join(outside, "in"))
		require.Error(t, err)
		require.NoFileExists(t, filepath.Join(outside, "x"))
	}
}
