package library

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/workspace"
	"assay/plugins"
	"assay/plugins/sdk"
)

func quiet(string) {}

func newLibrary(t *testing.T) *Library {
	l := &Library{Runtime: sandboxtest.Runtime(t, sandbox.None), dir: t.TempDir()}
	t.Cleanup(func() { require.NoError(t, sandbox.RemoveAll(l.dir)) })
	return l
}

func shopFrom(source sdk.Source) Repository {
	benchmark := &plugins.Plugin{ID: "toy", Manifest: sdk.Manifest{Benchmark: &sdk.Benchmark{}}}
	return Repository{Benchmark: benchmark, Name: "shop", Repository: sdk.Repository{Source: source}}
}

// provisioned returns the text of a.py, as a trial would get it.
func provisioned(t *testing.T, l *Library, r Repository) string {
	data, err := l.Data(t.Context(), r, quiet)
	require.NoError(t, err)
	snapshot, err := l.Snapshot(t.Context(), r, data.Tree, quiet)
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(snapshot.Files(), "a.py"))
	require.NoError(t, err)
	return string(text)
}

// solvedClone has a commit that changes a.py from "before" to "after".
func solvedClone(t *testing.T) (dir, commit string) {
	cmd := exec.Command("sh", "-ec", `commit() { git -c user.name=a -c user.email=a@example.org commit -qam "$1"; }
		git init -q; echo before > a.py; git add a.py; commit one; echo after > a.py; commit two; git rev-parse HEAD`)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	require.NoError(t, err)
	return cmd.Dir, strings.TrimSpace(string(out))
}

func TestACloneGivesThePinnedCommitAndKeepsItsSolutionApart(t *testing.T) {
	clone, commit := solvedClone(t)
	l, r := newLibrary(t), shopFrom(sdk.Source{Git: filepath.Join(t.TempDir(), "gone.git"), Ref: commit + "^"})
	data, err := l.DataFrom(t.Context(), r, clone, true, quiet)
	require.NoError(t, err)
	require.True(t, *data.MatchesPin)
	require.Equal(t, "before\n", provisioned(t, l, r))
	solution, err := l.Solution(t.Context(), r, nil, sdk.Task{Solution: sdk.SolutionCommit}, quiet)
	require.NoError(t, err)
	require.Contains(t, string(solution.Patch), "-before\n+after\n")
}

func TestAMissingCommitIsOnRecordAndNotWorthAnotherTry(t *testing.T) {
	clone, _ := solvedClone(t)
	l, r := newLibrary(t), shopFrom(sdk.Source{Git: clone, Ref: strings.Repeat("1", 40)})
	require.Empty(t, l.Missing(r))
	_, err := l.Data(t.Context(), r, quiet)
	require.ErrorIs(t, err, workspace.ErrNoCommit)
	require.NotErrorIs(t, err, ErrTryAgain)
	require.NotEmpty(t, l.Missing(r))
}

func TestAnEditedFolderIsProvisionedAgain(t *testing.T) {
	dir := files{"a.py": "one"}.write(t, t.TempDir())
	l, r := newLibrary(t), shopFrom(sdk.Source{Path: dir})
	require.Equal(t, "one", provisioned(t, l, r))
	files{"a.py": "edited"}.write(t, dir)
	require.Equal(t, "edited", provisioned(t, l, r))
}

func TestFilesThatDifferFromTheirPinAreOnRecord(t *testing.T) {
	l, r := newLibrary(t), shopFrom(sdk.Source{Path: files{"a.py": "one"}.write(t, t.TempDir())})
	r.Tree = strings.Repeat("1", 40)
	var said string
	data, err := l.Data(t.Context(), r, func(text string) { said += text })
	require.NoError(t, err)
	require.False(t, *data.MatchesPin)
	require.Contains(t, said, "these files differ from shop")

	// A trial that began elsewhere, on the pinned files, must not go on with these.
	_, err = l.Snapshot(t.Context(), r, r.Tree, quiet)
	require.ErrorContains(t, err, "provision every worker from the same files")
}

func TestARepositoryIsFoundInAFolderByItsName(t *testing.T) {
	r := Repository{Name: "my-shop"}
	for _, c := range []struct {
		files      files
		only       bool
		found, err string
	}{
		{files: files{"My_Shop-1.0.tar.gz": "", "my-shop-docs/a": ""}, found: "My_Shop-1.0.tar.gz"},
		{files: files{"my_shop/__init__.py": ""}, only: true, found: "."},
		{files: files{"my-shop/a": "", "my-shop.zip": ""}, err: "several entries for my-shop"},
		{files: files{"other/a": ""}, err: "no entry named after my-shop"},
	} {
		dir := c.files.write(t, t.TempDir())
		path, err := locate(r, dir, c.only)
		if c.err != "" {
			require.ErrorContains(t, err, c.err)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, filepath.Join(dir, c.found), path)
	}
}
