package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/glob"
)

// Limits of a patch, besides its size.
const (
	MaxChangedFiles = 20_000
	MaxPathBytes    = 1024

	maxListed = 50
)

// DefaultIgnore is what running a Python project's tests and linters leaves
// behind, whether or not the repository ignores it.
func DefaultIgnore() []string {
	return []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
}

// CaptureOptions configure [Snapshot.Capture].
type CaptureOptions struct {
	// Ignore has patterns for new files and folders to leave out. They outrank
	// the repository's own rules, and so do the exceptions among them.
	Ignore []string
	// Disregard has patterns for files whose changes are left out even if the snapshot has them.
	Disregard []string
	// MaxBytes limits the changed files together, and the patch.
	MaxBytes int64
	// Scratch is an empty folder to work in.
	Scratch string
	// Live says that the agent is still at work. The folder is then left as it
	// is, and a file that changes meanwhile may make the capture fail.
	Live bool
	// Rewrite, if set, is applied to the changed files, but not to those in the folder.
	Rewrite Rewriter
}

// Captured says what a patch lacks.
type Captured struct {
	// TooLarge, if set, says which limit the change is over. The patch then
	// holds only the part that fitted.
	TooLarge string
	// Unstorable names entries that a patch cannot hold, such as a FIFO or a
	// nested .git.
	Unstorable []string
	// Ignored names the new files and folders that the repository's rules left
	// out, and KeptThoughIgnored the files among them that the change needs.
	Ignored, KeptThoughIgnored []string
}

// Capture writes to the file patch the exact difference between the snapshot
// and dir.
func (s *Snapshot) Capture(ctx context.Context, dir, patch string, opts CaptureOptions) (Captured, error) {
	return s.capture(ctx, dir, []string{"."}, patch, opts)
}

// capture looks only at and below roots.
func (s *Snapshot) capture(
	ctx context.Context, dir string, roots []string, patch string, opts CaptureOptions,
) (Captured, error) {
	if !opts.Live && slices.Contains(roots, ".") {
		if err := os.Chmod(dir, 0o755); err != nil {
			return Captured{}, err
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Captured{}, err
	}
	defer root.Close()
	c := &comparison{
		snapshot: s, folder: folder{root: root, repair: !opts.Live}, ignore: opts.Ignore, present: map[string]bool{},
		ignored: map[string]bool{},
	}
	c.rules = &ignoreRules{snapshot: s, dir: filepath.Join(opts.Scratch, "rules"), covered: map[string]bool{}}
	defer c.rules.close() //nolint:errcheck // every answer has come
	var deleted []string
	for _, name := range roots {
		if within(name, ".git") {
			continue
		}
		if err := c.compare(ctx, name); err != nil {
			return Captured{}, fmt.Errorf("read the workspace: %w", err)
		}
		for _, name := range s.under(name) {
			if !c.present[name] {
				deleted = append(deleted, name)
			}
		}
	}
	deleted = slices.DeleteFunc(deleted, func(name string) bool { return matchesAbove(opts.Disregard, name) })
	c.changed = slices.DeleteFunc(c.changed, func(f file) bool { return matchesAbove(opts.Disregard, f.path) })
	if err := cmp.Or(c.keepNeeded(ctx, deleted), c.recordIgnored()); err != nil {
		return Captured{}, err
	}
	if len(c.changed) > MaxChangedFiles {
		c.over("more than %d files changed", MaxChangedFiles)
	}
	c.fit(opts.MaxBytes)
	if opts.Rewrite != nil {
		copies, err := c.rewrite(opts.Rewrite, opts.Scratch, opts.MaxBytes)
		if err != nil {
			return Captured{}, err
		}
		defer copies.Close()
	}

	out, err := os.Create(patch)
	if err != nil {
		return Captured{}, err
	}
	defer out.Close()
	if len(deleted)+len(c.changed) == 0 {
		return c.Captured, nil
	}
	git, err := initRepo(filepath.Join(opts.Scratch, "git"), s.git)
	if err != nil {
		return Captured{}, err
	}
	if err := c.commit(ctx, git, s.commit, deleted, c.changed); err != nil {
		return Captured{}, err
	}
	limited := &limitWriter{w: out, left: opts.MaxBytes}
	err = git.diff(ctx, limited, s.commit, "main")
	if limited.left < 0 {
		c.over("the patch is over the limit of %d bytes", opts.MaxBytes)
		err = nil
	}
	return c.Captured, errors.Join(err, out.Close())
}

// comparison collects how a folder differs from the snapshot.
type comparison struct {
	Captured
	folder
	snapshot *Snapshot
	ignore   []string
	rules    *ignoreRules
	changed  []file
	// leftOut has the outermost new paths that the rules ignore.
	leftOut []string
	// present has the snapshot's files that still exist.
	present map[string]bool
	// ignored has the snapshot's folders that match an ignore pattern.
	ignored map[string]bool
}

func (c *comparison) over(format string, args ...any) {
	if c.TooLarge == "" {
		c.TooLarge = fmt.Sprintf(format, args...)
	}
}

// matchesAbove reports whether a path, or a folder that it is in, matches.
func matchesAbove(patterns []string, name string) bool {
	return name != "." && (glob.MatchFile(patterns, name) || matchesAbove(patterns, path.Dir(name)))
}

// excepted reports whether an ignore pattern that starts with "!" names a path, or a folder that it is in.
func (c *comparison) excepted(name string) bool {
	return slices.ContainsFunc(c.ignore, func(pattern string) bool {
		pattern, exception := strings.CutPrefix(pattern, "!")
		return exception && matchesAbove([]string{pattern}, name)
	})
}

func (c *comparison) compare(ctx context.Context, root string) error {
	c.ignored[path.Dir(root)] = matchesAbove(c.ignore, path.Dir(root))
	if root != "." {
		info, err := c.root.Lstat(root)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if enter, err := c.visit(ctx, root, info); !enter || err != nil {
			return err
		}
	}
	return c.walk(root, func(name string, info fs.FileInfo) (bool, error) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		return c.visit(ctx, name, info)
	})
}

func (c *comparison) visit(ctx context.Context, name string, info fs.FileInfo) (enter bool, err error) {
	old, tracked := c.snapshot.blobs[name]
	if info.IsDir() {
		tracked = c.snapshot.dirs[name]
	}
	ignored := c.ignored[path.Dir(name)] || glob.MatchFile(c.ignore, name)
	if name == ".git" || (ignored && !tracked) {
		return false, nil
	}
	if !tracked && len(name) <= MaxPathBytes && !c.excepted(name) {
		if out, err := c.rules.match(ctx, name, info.IsDir()); out || err != nil {
			if len(c.leftOut) < MaxChangedFiles {
				c.leftOut = append(c.leftOut, name)
			}
			return false, err
		}
	}
	switch {
	case !storable(name, info):
		if len(c.Unstorable) < maxListed {
			c.Unstorable = append(c.Unstorable, name)
		}
		return false, nil
	case len(name) > MaxPathBytes && !tracked:
		c.over("a path is over the limit of %d bytes: %.100q", MaxPathBytes, name)
		return false, nil
	case info.IsDir():
		if ignored {
			c.ignored[name] = true
		}
		return true, nil
	}

	f, err := c.describe(name, info)
	if err != nil {
		return false, err
	}
	if tracked {
		c.present[name] = true
		if same, err := c.same(f, old); same || err != nil {
			return false, err
		}
	}
	if len(c.changed) >= MaxChangedFiles {
		c.over("more than %d files changed", MaxChangedFiles)
		if !tracked {
			return false, nil
		}
	}
	c.changed = append(c.changed, f)
	return false, nil
}

// fit drops the largest files until the rest are within limit.
func (c *comparison) fit(limit int64) {
	slices.SortFunc(c.changed, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.path, b.path))
	})
	left := limit
	for i, f := range c.changed {
		left -= f.size
		if left < 0 {
			largest := c.changed[len(c.changed)-1]
			c.over("the changed files are over the limit of %d bytes; the largest is %q, with %d", limit,
				largest.path, largest.size)
			c.changed = c.changed[:i]
			return
		}
	}
}

type limitWriter struct {
	w    io.Writer
	left int64
}

func (l *limitWriter) Write(p []byte) (int, error) {
	l.left -= int64(len(p))
	if l.left < 0 {
		return 0, io.ErrShortWrite
	}
	return l.w.Write(p)
}
