package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
)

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

func (c *comparison) markTooLarge(format string, args ...any) {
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
		c.markTooLarge("a path is over the limit of %d bytes: %.100q", MaxPathBytes, name)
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
		c.markTooLarge("more than %d files changed", MaxChangedFiles)
		if !tracked {
			return false, nil
		}
	}
	c.changed = append(c.changed, f)
	return false, nil
}

// dropLargest drops the largest files until the rest are within limit.
func (c *comparison) dropLargest(limit int64) {
	slices.SortFunc(c.changed, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.path, b.path))
	})
	left := limit
	for i, f := range c.changed {
		left -= f.size
		if left < 0 {
			largest := c.changed[len(c.changed)-1]
			c.markTooLarge("the changed files are over the limit of %d bytes; the largest is %q, with %d", limit,
				largest.path, largest.size)
			c.changed = c.changed[:i]
			return
		}
	}
}
