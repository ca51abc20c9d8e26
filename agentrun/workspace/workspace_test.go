package workspace_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/plugins/sdk"
)

const limit = 1 << 20

func sh(t require.TestingT, dir, script string) string {
	cmd := exec.Command("sh", "-euc", script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@a", "GIT_COMMITTER_NAME=a",
		"GIT_COMMITTER_EMAIL=a@a",
	}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// tree describes every file under dir, but for those in a .git.
func tree(t require.TestingT, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir)
		switch {
		case err != nil:
			return err
		case d.IsDir() && d.Name() == ".git":
			return fs.SkipDir
		case d.Type()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(path)
			files[name] = "link " + target
		case d.Type().IsRegular():
			data, _ := os.ReadFile(path)
			info, _ := d.Info()
			files[name] = fmt.Sprintf("%v %q", info.Mode()&0o100 != 0, data)
		}
		return nil
	}))
	return files
}

func snapshotOf(t *testing.T, source string) *workspace.Snapshot {
	dir := filepath.Join(t.TempDir(), "a snapshot")
	require.NoError(t, workspace.Import(t.Context(), source, dir))
	s, err := workspace.Open(t.Context(), dir)
	require.NoError(t, err)
	return s
}

func snapshot(t *testing.T, script string) *workspace.Snapshot {
	source := t.TempDir()
	sh(t, source, script)
	return snapshotOf(t, source)
}

type trip struct {
	workspace.Captured
	agent, evaluator, patch string
	changes                 []sdk.Change
}

// roundTrip lets edit play the agent, and rebuilds its tree from the patch.
func roundTrip(t *testing.T, s *workspace.Snapshot, edit func(dir string)) trip {
	dir := t.TempDir()
	t.Cleanup(func() { _ = sandbox.RemoveAll(dir) })
	r := trip{
		agent: filepath.Join(dir, "agent"), evaluator: filepath.Join(dir, "evaluator"),
		patch: filepath.Join(dir, "diff.patch"),
	}
	require.NoError(t, s.Checkout(t.Context(), r.agent, nil))
	edit(r.agent)
	var err error
	r.Captured, err = s.Capture(t.Context(), r.agent, r.patch, workspace.CaptureOptions{
		Ignore: workspace.DefaultIgnore(), MaxBytes: limit, Scratch: t.TempDir(),
	})
	require.NoError(t, err)
	patched, err := s.Apply(t.Context(), r.patch, t.TempDir(), limit)
	require.NoError(t, err)
	require.NoError(t, patched.Write(t.Context(), r.evaluator))
	r.changes = patched.Changes
	return r
}

const awkward = `
printf '* text=auto eol=lf ident\n*.u16 working-tree-encoding=UTF-16\n*.txt -diff\n' > .gitattributes
printf 'ignored*\n' > .gitignore
printf 'one\r\ntwo\r\n$Id$\r\n' > crlf.txt; printf 'caf\351\n' > latin1.txt; printf 'no newline' > bare.txt
printf '\0\1\2' > binary; printf 'x\n' > mode.sh; printf 'odd' > a.u16; printf 'tracked\n' > ignored.old
ln -s crlf.txt link; mkdir folder; printf 'x\n' > folder/file
`

func TestTheEvaluatorGetsIdenticalBytes(t *testing.T) {
	source := t.TempDir()
	sh(t, source, awkward)
	s := snapshotOf(t, source)
	require.Equal(t, tree(t, source), tree(t, s.Files()))

	r := roundTrip(t, s, func(dir string) {
		require.Equal(t, tree(t, source), tree(t, dir))
		require.Empty(t, sh(t, dir, "git status --porcelain"))
		sh(t, dir, `
			printf 'one\r\n2 \r\nmixed\n$Id$\r\n' > crlf.txt; printf 'th\351\n' >> latin1.txt
			printf ', still' >> bare.txt; printf '\0\377' >> binary; chmod +x mode.sh
			ln -sf /etc/passwd link; printf 'new\n' > ignored.old; : > empty
			rm -r folder; ln -s .. folder; printf 'x' > "$(printf 'sp ace"\n\\\351')"; printf '++ /etc/x\n' > plus`)
	})
	require.Equal(t, tree(t, r.agent), tree(t, r.evaluator))
	require.Contains(t, r.changes, sdk.Change{Path: "crlf.txt", Status: sdk.Modified, LinesAdded: 2, LinesRemoved: 1})
	require.Contains(t, r.changes, sdk.Change{Path: "binary", Status: sdk.Modified, Binary: true})
	require.Contains(t, r.changes, sdk.Change{Path: "folder/file", Status: sdk.Deleted, LinesRemoved: 1})
	require.Contains(t, r.changes, sdk.Change{
		Path: "ignored.old", Status: sdk.Modified, LinesAdded: 1, LinesRemoved: 1,
	})
}

func TestAnyTwoTreesRoundTrip(t *testing.T) {
	slow.Test(t)
	names := rapid.SampledFrom([]string{"a", "b", "a b", "ü\xff", "-x", "git~1", ".gitattributes"})
	lines := rapid.SampledFrom([]string{
		"a\n", "b\r\n", " \n", "\n", "\r", "\\ x\n", "\x00", "\xe9", "-- /a\n", "* text\n",
	})
	fill := func(rt *rapid.T, dir string) {
		for range rapid.IntRange(1, 5).Draw(rt, "files") {
			path := dir
			for _, name := range rapid.SliceOfN(names, 1, 2).Draw(rt, "path") {
				if info, err := os.Lstat(path); err != nil || !info.IsDir() {
					require.NoError(rt, os.RemoveAll(path))
					require.NoError(rt, os.Mkdir(path, 0o755))
				}
				path = filepath.Join(path, name)
			}
			require.NoError(rt, os.RemoveAll(path))
			switch mode := rapid.SampledFrom([]os.FileMode{0o644, 0o755, os.ModeSymlink}).Draw(rt, "mode"); mode {
			case os.ModeSymlink:
				require.NoError(rt, os.Symlink(names.Draw(rt, "target"), path))
			default:
				require.NoError(rt,
					os.WriteFile(path, []byte(strings.Join(rapid.SliceOfN(lines, 0, 6).Draw(rt, "lines"), "")), mode))
			}
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		source := t.TempDir()
		fill(rt, source)
		s := snapshotOf(t, source)
		r := roundTrip(t, s, func(dir string) { fill(rt, dir) })
		require.Equal(rt, tree(rt, r.agent), tree(rt, r.evaluator))

		patch, err := os.ReadFile(r.patch)
		require.NoError(rt, err)
		fitted, applied, err := s.Fit(t.Context(), patch, t.TempDir(), limit)
		require.NoError(rt, err)
		require.Equal(rt, []string{"exact", string(patch)}, []string{applied.How, string(fitted)},
			"as a prediction it is taken as it is")
	})
}

func TestTheWorkspacesGitChangesNothingAndRunsNothing(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	r := roundTrip(t, snapshot(t, "echo old > f; echo same > g"), func(dir string) {
		sh(t, dir, `
			cp -p f stamp; echo new > f; touch -r stamp f; rm stamp
			git commit -qam hidden; git update-index --assume-unchanged f
			echo hidden > h; echo h > .git/info/exclude
			mkdir nested; (cd nested; git init -q; echo inner > file); mkfifo pipe
			mkdir __pycache__ locked; echo x > __pycache__/f.pyc; echo x > locked/file; chmod 0 locked/file locked
			echo '* filter=evil diff=evil' > .git/info/attributes
			for key in filter.evil.clean diff.evil.command core.fsmonitor; do git config $key "touch `+ran+`"; done`)
	})
	var paths []string
	for _, c := range r.changes {
		paths = append(paths, c.Path)
	}
	require.Equal(t, []string{"f", "h", "locked/file", "nested/file"}, paths)
	require.ElementsMatch(t, []string{"nested/.git", "pipe"}, r.Unstorable)
	require.NoFileExists(t, ran)
}

func TestAHugeFileIsANamedOutcomeAndTheRestIsKept(t *testing.T) {
	r := roundTrip(t, snapshot(t, "echo old > f"), func(dir string) {
		sh(t, dir, "echo new > f; truncate -s 500G huge")
	})
	require.Contains(t, r.TooLarge, `the largest is "huge"`)
	require.Equal(t, []sdk.Change{{Path: "f", Status: sdk.Modified, LinesAdded: 1, LinesRemoved: 1}}, r.changes)
}

func TestLaterHistoryIsNotInTheWorkspace(t *testing.T) {
	upstream := t.TempDir()
	ids := strings.Fields(sh(t, upstream, `
		git init -q; echo older > f; git add f; git commit -qm older
		echo task > f; git commit -qam task; git rev-parse HEAD
		echo solution > f; git commit -qam fix; git tag fixed; git rev-parse HEAD HEAD:f HEAD~2`))
	for name, get := range map[string]func(dir string) error{
		"fetched": func(dir string) error {
			return workspace.Fetch(t.Context(), workspace.Remote{Address: "file://" + upstream}, ids[0],
				dir, t.TempDir())
		},
		"a local clone": func(dir string) error {
			_, err := workspace.ReadClone(t.Context(), upstream, ids[0], dir, t.TempDir())
			return err
		},
	} {
		files, dir := t.TempDir(), t.TempDir()
		require.NoError(t, get(files), name)
		require.NoError(t, snapshotOf(t, files).Checkout(t.Context(), dir, nil))
		require.Equal(t, "task\n1\nrefs/heads/main\n", sh(t, dir,
			"cat f; git rev-list --all --reflog --count; git for-each-ref --format='%(refname)'; git remote"), name)
		objects := sh(t, dir, "git cat-file --batch-all-objects --batch-check")
		require.Equal(t, 3, strings.Count(objects, "\n"), name)
		for _, id := range ids[1:] {
			require.NotContains(t, objects, id, name)
		}
	}
}

func TestAPartialCloneGivesWhatItHas(t *testing.T) {
	clone, files := t.TempDir(), t.TempDir()
	sh(t, clone, `git init -q; echo a > a; echo b > b; git add .; git commit -qm one; `+
		`rm -f .git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|')`)
	missing, err := workspace.ReadClone(t.Context(), clone, "HEAD", files, t.TempDir())
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, missing)
	require.Equal(t, map[string]string{"/b": `false "b\n"`}, tree(t, files))

	_, err = workspace.ReadClone(t.Context(), clone, strings.Repeat("1", 40), t.TempDir(), t.TempDir())
	require.ErrorIs(t, err, workspace.ErrNoCommit)
}

func TestALanguageServersOwnFilesStayOutEvenIfCommitted(t *testing.T) {
	s, dir := snapshot(t, "mkdir .settings; echo old | tee f .project .settings/a .settings/b"), t.TempDir()
	require.NoError(t, s.Checkout(t.Context(), dir, nil))
	sh(t, dir, "echo new | tee f .project .settings/a; rm .settings/b")
	patch := filepath.Join(t.TempDir(), "patch")
	_, err := s.Capture(t.Context(), dir, patch, workspace.CaptureOptions{
		Disregard: []string{".project", ".settings"}, MaxBytes: limit, Scratch: t.TempDir(),
	})
	require.NoError(t, err)
	require.Equal(t, "1\t1\tf\n", sh(t, t.TempDir(), "git apply --numstat "+patch))
}

func TestWhateverNamesAnAgentLeavesThePatchApplies(t *testing.T) {
	slow.Test(t)
	names := []string{
		" lead", "trail ", "tab\t", "cr\r", "new\nline", `"q"`, `back\slash`, `x\.git`, "x b", "dev", "null", "...",
		".git ", ".git.", ".GIT", ".g\u200cit", "GIT~1", "GITMOD~1",
		".gitmodules", ".GitModules", ".gitattributes", ".gitignore", "f 1970-01-01 00:00:00 +0000", ":(top)", "*",
		strings.Repeat("n", 255),
	}
	s := snapshot(t, "echo none > .gitignore")
	for kind, write := range map[string]func(path string) error{
		"text":  func(path string) error { return os.WriteFile(path, []byte("x\n"), 0o644) },
		"empty": func(path string) error { return os.WriteFile(path, nil, 0o755) },
		"link":  func(path string) error { return os.Symlink("x", path) },
	} {
		r := roundTrip(t, s, func(dir string) {
			require.NoError(t, os.Remove(filepath.Join(dir, ".gitignore")))
			for _, folder := range names {
				require.NoError(t, os.Mkdir(filepath.Join(dir, folder), 0o755))
				for _, name := range names {
					require.NoError(t, write(filepath.Join(dir, folder, name)))
				}
			}
		})
		require.Greater(t, len(r.changes), (len(names)-4)*(len(names)-4), kind)
	}
}
