package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"assay/plugins/sdk"
)

// ErrBadPatch marks a patch that does not apply to its snapshot.
var ErrBadPatch = errors.New("the patch does not apply")

// Patched is a snapshot plus a patch. It is not safe for concurrent use.
type Patched struct {
	// Changes is sorted by path.
	Changes []sdk.Change

	git  repo
	tree string
}

// Apply applies the file patch, which may be empty, in an index under the
// empty folder scratch. No file is written yet, so no path in the patch can
// reach anything.
func (s *Snapshot) Apply(ctx context.Context, patch, scratch string) (*Patched, error) {
	git, err := initRepo(filepath.Join(scratch, "git"), s.git)
	if err != nil {
		return nil, err
	}
	p := &Patched{git: git, tree: s.Tree}
	in, err := os.Open(patch)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if info, err := in.Stat(); err != nil || info.Size() == 0 {
		return p, err
	}

	if err := git.run(ctx, nil, nil, "read-tree", s.Tree); err != nil {
		return nil, err
	}
	if err := git.run(ctx, in, nil, "apply", "--cached", "--whitespace=nowarn"); err != nil {
		if refusal, ok := errors.AsType[*gitError](err); ok {
			return nil, fmt.Errorf("%w: %s", ErrBadPatch, refusal.stderr)
		}
		return nil, err
	}
	if p.tree, err = git.output(ctx, "write-tree"); err != nil {
		return nil, err
	}
	out, err := git.output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", s.Tree, p.tree)
	p.Changes = parseChanges(out)
	return p, err
}

// parseChanges reads ":modes ids status NUL path NUL" for each file, and then
// "added TAB removed TAB path NUL" for each.
func parseChanges(out string) []sdk.Change {
	fields := strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
	n := len(fields) / 3
	changes := make([]sdk.Change, n)
	for i := range changes {
		c := sdk.Change{Path: fields[2*i+1], Status: sdk.Modified}
		if strings.HasSuffix(fields[2*i], "A") {
			c.Status = sdk.Added
		} else if strings.HasSuffix(fields[2*i], "D") {
			c.Status = sdk.Deleted
		}
		counts := strings.SplitN(fields[2*n+i], "\t", 3)
		if c.Binary = counts[0] == "-"; !c.Binary {
			c.LinesAdded, _ = strconv.Atoi(counts[0])
			c.LinesRemoved, _ = strconv.Atoi(counts[1])
		}
		changes[i] = c
	}
	return changes
}

// Write puts the patched files into the new folder dir, without a .git.
func (p *Patched) Write(ctx context.Context, dir string) error {
	return p.git.checkout(ctx, p.tree, dir)
}

// Write puts the untouched files into the new folder dir, without a .git. It
// is [Patched.Write] for an empty patch, so that both trees are made alike.
func (s *Snapshot) Write(ctx context.Context, dir, scratch string) error {
	p, err := s.Apply(ctx, os.DevNull, scratch)
	if err != nil {
		return err
	}
	return p.Write(ctx, dir)
}
