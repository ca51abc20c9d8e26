package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
		snapshot: s, folder: folder{root: root, fixModes: !opts.Live}, ignore: opts.Ignore, present: map[string]bool{},
		ignored: map[string]bool{},
	}
	c.rules = &ignoreRules{snapshot: s, dir: filepath.Join(opts.Scratch, "rules"), hasRules: map[string]bool{}}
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
		c.markTooLarge("more than %d files changed", MaxChangedFiles)
	}
	c.dropLargest(opts.MaxBytes)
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
		c.markTooLarge("the patch is over the limit of %d bytes", opts.MaxBytes)
		err = nil
	}
	return c.Captured, errors.Join(err, out.Close())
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
