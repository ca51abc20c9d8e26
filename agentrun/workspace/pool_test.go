package workspace_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/plugins/slow"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
)

func pool(t *testing.T) *workspace.Pool {
	dir := t.TempDir()
	p := &workspace.Pool{
		NewDir: func(name string) (string, error) { return os.MkdirTemp(dir, name) },
		Remove: sandbox.RemoveAll, Chown: func(string) error { return nil },
	}
	t.Cleanup(p.Close)
	return p
}

// traces is all that tells one inode from a copy of it, but for the access and change times.
func traces(t require.TestingT, path string) string {
	s := statx(t, path)
	attributes := make([]byte, 1000)
	n, _ := unix.Llistxattr(path, attributes)
	var order []string
	if s.Mode&unix.S_IFMT == unix.S_IFDIR {
		dir, err := os.Open(path)
		require.NoError(t, err)
		defer dir.Close()
		order, err = dir.Readdirnames(0)
		require.NoError(t, err)
	}
	return fmt.Sprint(s.Ino, s.Btime, s.Mtime, s.Size, s.Blocks, s.Nlink, order, string(attributes[:max(n, 0)]))
}

func statx(t require.TestingT, path string) (s unix.Statx_t) {
	require.NoError(t, unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_ALL, &s))
	return s
}

// listing describes every entry, those of .git and empty folders too.
func listing(t require.TestingT, dir string, times bool) map[string]string {
	entries := map[string]string{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		text := info.Mode().String()
		if target, err := os.Readlink(path); err == nil {
			text += " " + target
		} else if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			text += fmt.Sprintf(" %q", data)
		}
		if times {
			text += " " + traces(t, path)
		}
		entries[strings.TrimPrefix(path, dir)] = text
		return nil
	}))
	return entries
}

const project = `mkdir -p a/b c/__pycache__; echo 1 > a/b/f; echo 2 > a/g; echo 3 > c/h; echo 4 > f; ` +
	`echo 5 > c/__pycache__/kept; chmod +x a/g; ln -s a/b l; echo new/ > a/.gitignore`

// mischief draws a script of changes. One that fails is as good as any.
func mischief(rt *rapid.T) string {
	paths := rapid.SampledFrom([]string{
		"a", "a/b", "a/b/f", "a/g", "c", "c/h", "f", "l", "l/f", "new", "a/new", "new/f", "c/__pycache__/x",
		"a/__pycache__", ".git", ".git/config",
	})
	changes := rapid.SampledFrom([]string{
		`echo more >> $1`, `rm -rf $1`, `mv $1 $2`, `mv $1 tmp; mv tmp $1`, `mkdir -p $1; echo x > $1/f`,
		`chmod +x $1`, `chmod 0 $1`, `chmod -x $1`,
		`rm -rf $1; ln -s "$PWD/$2" $1`, `rm -rf $1; mkfifo -m 0 $1.pipe`, `rm -rf $1; echo file > $1`,
		`cp -r $1 $2`, `ln $1 $2`, `touch -c -d 2001-01-01 $1`, `touch .`,
		`sed -i s/1/2/ $1`, `touch -c -m $1`, `fallocate -n -l 1M $1`,
		`cp -p $1 stamp && echo 9 > $1 && touch -r stamp $1; rm -f stamp`,
		`mkdir hide; ln $1 hide/x && echo 8 > hide/x; rm -r hide`,
		`git add -A; git commit -m x`, `git status`, `rm -rf .git; git init`,
	})
	var script strings.Builder
	for range rapid.IntRange(0, 5).Draw(rt, "changes") {
		fmt.Fprintf(&script, "set %s %s; %s\n", paths.Draw(rt, "path"), paths.Draw(rt, "other"),
			changes.Draw(rt, "change"))
	}
	return script.String()
}

func misbehave(dir, script string) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	_ = cmd.Run()
}

func TestAReusedCheckoutGivesTheExactDiffAndIsThenAsNew(t *testing.T) {
	slow.Test(t)
	s, p, ctx := snapshot(t, project), pool(t), t.Context()
	untouched, err := s.Apply(ctx, os.DevNull, t.TempDir(), limit)
	require.NoError(t, err)
	reused := 0
	rapid.Check(t, func(rt *rapid.T) {
		c, err := p.ForAgent(ctx, s, nil)
		require.NoError(rt, err)
		fresh := listing(rt, c.Dir, true)
		misbehave(c.Dir, mischief(rt))

		dir := t.TempDir()
		capture := func(name string, f func(string, workspace.CaptureOptions) (workspace.Captured, error)) string {
			captured, err := f(filepath.Join(dir, name), workspace.CaptureOptions{
				Ignore: workspace.DefaultIgnore(), MaxBytes: limit, Scratch: t.TempDir(),
			})
			require.NoError(rt, err)
			patch, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(rt, err)
			return fmt.Sprint(len(captured.Unstorable), string(patch))
		}
		followed := capture("followed", func(patch string, o workspace.CaptureOptions) (workspace.Captured, error) {
			return c.Capture(ctx, patch, o)
		})
		require.Equal(rt, capture("full", func(patch string, o workspace.CaptureOptions) (workspace.Captured, error) {
			o.Live = true // or it would itself touch the checkout
			return s.Capture(ctx, c.Dir, patch, o)
		}), followed)

		// What git itself makes of the patch is the measure for the stages' trees.
		want := filepath.Join(dir, "want")
		require.NoError(rt, untouched.Write(ctx, want))
		sh(rt, want, "git apply --allow-empty ../full")
		patched, err := s.Apply(ctx, filepath.Join(dir, "full"), t.TempDir(), limit)
		require.NoError(rt, err)
		reading, err := p.ForReading(ctx, patched)
		require.NoError(rt, err)
		stage, err := p.ForStage(ctx, patched)
		require.NoError(rt, err)
		require.Equal(rt, listing(rt, want, false), listing(rt, reading.Dir, false))
		require.Equal(rt, listing(rt, want, false), listing(rt, stage.Dir, false))
		misbehave(stage.Dir, mischief(rt))
		reading.Release()
		stage.Release()

		c.Release()
		next, err := p.ForAgent(ctx, s, nil)
		require.NoError(rt, err)
		defer next.Release()
		if next.Dir == c.Dir {
			reused++
			require.Equal(rt, fresh, listing(rt, next.Dir, true))
		}
		require.Empty(rt, sh(rt, next.Dir, "git diff-files --name-only"))
		require.Equal(rt, tree(rt, s.Files()), tree(rt, next.Dir))
	})
	require.NotZero(t, reused)
}

func TestACheckoutShowsNothingOfItsLastUse(t *testing.T) {
	slow.Test(t)
	s, ctx := snapshot(t, project), t.Context()
	untouched, err := s.Apply(ctx, os.DevNull, t.TempDir(), limit)
	require.NoError(t, err)
	run := func(script string) func(string) { return func(dir string) { sh(t, dir, script) } }
	for name, use := range map[string]func(dir string){
		"reading":            run(`cat a/g; ls a/b; readlink l`),
		"an edit in place":   run(`echo more >> a/g; echo new > f; chmod 0 c/h`),
		"a replaced file":    run(`sed -i s/2/3/ a/g; rm f l; mv c/h a/h; touch x y z`),
		"a folder's time":    run(`touch -m -d 2001-01-01 a/b`),
		"a moved folder":     run(`mv a/b c/b`),
		"a folder made anew": run(`rm -r a/b; mkdir a/b; echo 1 > a/b/f`),
		"a folder that grew": run(`cd a; seq -f 'a-long-name-%g' 400 | xargs touch; rm a-long*`),
		"a note in an attribute": func(dir string) {
			_ = unix.Setxattr(filepath.Join(dir, "f"), "user.note", []byte("here"), 0)
		},
	} {
		p := pool(t)
		for kind, lend := range map[string]func() (*workspace.Checkout, error){
			"agent": func() (*workspace.Checkout, error) { return p.ForAgent(ctx, s, nil) },
			"stage": func() (*workspace.Checkout, error) { return p.ForStage(ctx, untouched) },
		} {
			c, err := lend()
			require.NoError(t, err)
			before := listing(t, c.Dir, true)
			use(c.Dir)
			ended := filepath.Join(t.TempDir(), "ended")
			require.NoError(t, os.WriteFile(ended, nil, 0o644))
			c.Release()

			next, err := lend()
			require.NoError(t, err)
			if name == "reading" || name == "an edit in place" {
				require.Equal(t, c.Dir, next.Dir, "%s: %s", kind, name)
			}
			if next.Dir == c.Dir {
				// Every change time is after the last use, and follows the names alone.
				last := statx(t, ended).Ctime
				for _, path := range slices.Sorted(maps.Keys(before)) {
					now := statx(t, next.Dir+path)
					require.False(t, time.Unix(now.Ctime.Sec, int64(now.Ctime.Nsec)).
						Before(time.Unix(last.Sec, int64(last.Nsec))), "%s: %s: %s", kind, name, path)
					require.Equal(t, now.Mtime, now.Atime, "%s: %s: %s", kind, name, path)
					last = now.Ctime
				}
				require.Equal(t, before, listing(t, next.Dir, true), "%s: %s", kind, name)
			}
			require.Equal(t, tree(t, s.Files()), tree(t, next.Dir))
			next.Release()
		}
	}
}

func TestChangesThatTheKernelReportsLateOrNotAtAll(t *testing.T) {
	slow.Test(t)
	for name, edit := range map[string]func(dir string){
		"a mapping": func(dir string) {
			f, err := os.OpenFile(filepath.Join(dir, "f"), os.O_RDWR, 0)
			require.NoError(t, err)
			data, err := syscall.Mmap(int(f.Fd()), 0, 1, syscall.PROT_WRITE, syscall.MAP_SHARED)
			require.NoError(t, err)
			require.NoError(t, f.Close())
			data[0] = '7'
			require.NoError(t, syscall.Munmap(data))
		},
		"after the queue has overflowed": func(dir string) {
			var queued int
			_, err := fmt.Sscan(sh(t, dir, "cat /proc/sys/fs/inotify/max_queued_events"), &queued)
			require.NoError(t, err)
			for range queued/4 + 1 {
				require.NoError(t, os.Rename(filepath.Join(dir, "c/h"), filepath.Join(dir, "c/i")))
				require.NoError(t, os.Rename(filepath.Join(dir, "c/i"), filepath.Join(dir, "c/h")))
			}
			sh(t, dir, "echo 7 > f")
		},
	} {
		s, p, patch := snapshot(t, project), pool(t), filepath.Join(t.TempDir(), "patch")
		c, err := p.ForAgent(t.Context(), s, nil)
		require.NoError(t, err)
		edit(c.Dir)
		_, err = c.Capture(t.Context(), patch, workspace.CaptureOptions{MaxBytes: limit, Scratch: t.TempDir()})
		require.NoError(t, err)
		require.Equal(t, "1\t1\tf\n", sh(t, t.TempDir(), "git apply --numstat "+patch), name)
		c.Release()
		c, err = p.ForAgent(t.Context(), s, nil)
		require.NoError(t, err)
		require.Equal(t, tree(t, s.Files()), tree(t, c.Dir), name)
		c.Release()
	}
}
