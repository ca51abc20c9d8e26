package workspace

import (
	"bufio"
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
	"strconv"
	"strings"
	"syscall"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// The ways in which [Snapshot.Apply] refuses a patch.
var (
	ErrBadPatch = errors.New("it does not apply")
	ErrTooLarge = errors.New("it is too large")
)

// Patched is a snapshot plus a patch. It is not safe for concurrent use.
type Patched struct {
	// Changes is sorted by path.
	Changes []sdk.Change

	snapshot *Snapshot
	// git has the changed files in its index.
	git repo
	// before and after are trees that differ by the change.
	before, after string
}

func tooLarge(maxBytes int64) error {
	return fmt.Errorf("%w: the limit is %d bytes in %d files", ErrTooLarge, maxBytes, MaxChangedFiles)
}

// Apply applies the file patch, which may be empty, in an index under the
// empty folder scratch. No file is written yet, so no path in the patch can
// reach anything. maxBytes limits the patch, and the files that it changes.
func (s *Snapshot) Apply(ctx context.Context, patch, scratch string, maxBytes int64) (*Patched, error) {
	git, err := initRepo(filepath.Join(scratch, "git"), s.git)
	if err != nil {
		return nil, err
	}
	p := &Patched{snapshot: s, git: git}
	in, err := os.Open(patch)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	overLimit := tooLarge(maxBytes)
	if info, err := in.Stat(); err != nil || info.Size() == 0 {
		return p, err
	} else if info.Size() > maxBytes {
		return nil, overLimit
	}
	if err := checkPaths(in); err != nil {
		return nil, err
	}

	// A few bytes of a binary patch can ask for any amount of memory.
	git.maxAlloc = 4*maxBytes + 64<<20
	tree, ok := p.applyToPart(ctx, git, in)
	if !ok {
		if err := git.run(ctx, nil, nil, "read-tree", s.Tree); err != nil {
			return nil, err
		}
		tree, err = p.applyToIndex(ctx, git, in, s.Tree)
	}
	switch gitErr, isGitErr := errors.AsType[*gitError](err); {
	case isGitErr && strings.Contains(gitErr.stderr, "over limit"):
		return nil, overLimit
	case isGitErr && !machineFault().MatchString(gitErr.stderr):
		return nil, fmt.Errorf("%w: %s", ErrBadPatch, gitErr.stderr)
	case err != nil:
		return nil, err
	}

	blobs, err := git.list(ctx, tree)
	written := 0
	for _, c := range p.Changes {
		maxBytes -= blobs[c.Path].size
		if c.Status != sdk.Deleted {
			written++
		}
		if maxBytes < 0 || written > MaxChangedFiles || (c.Status == sdk.Added && len(c.Path) > MaxPathBytes) {
			return nil, overLimit
		}
		if c.Status == sdk.Added && slices.ContainsFunc(strings.Split(c.Path, "/"),
			func(name string) bool { return len(name) > maxNameBytes }) {
			return nil, fmt.Errorf("%w: no file system takes a name as long as %.60q", ErrBadPatch, c.Path)
		}
		if b := blobs[c.Path]; b.mode == modeSymlink && (b.size == 0 || b.size > maxLinkBytes) {
			return nil, fmt.Errorf("%w: the link %.200q has an empty or overlong target", ErrBadPatch, c.Path)
		}
	}
	return p, err
}

// applyToIndex applies a patch to the index, which holds the tree base, and fills in the changes.
func (p *Patched) applyToIndex(ctx context.Context, git repo, patch *os.File, base string) (tree string, err error) {
	if _, err := patch.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	if err := git.run(ctx, patch, nil, "apply", "--cached", "--whitespace=nowarn"); err != nil {
		return "", err
	}
	if tree, err = git.output(ctx, "write-tree"); err != nil {
		return "", err
	}
	out, err := git.output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", base, tree)
	p.Changes, p.before, p.after = parseChanges(out), base, tree
	return tree, err
}

// applyToPart applies the patch to an index of only the files that its headers name, so that the cost does not grow
// with the repository. If the patch fails or changes another path, ok is false and the caller must use the whole index.
func (p *Patched) applyToPart(ctx context.Context, git repo, patch *os.File) (tree string, ok bool) {
	named := map[string]bool{}
	var entries strings.Builder
	for lines := bufio.NewScanner(patch); lines.Scan(); {
		paths, isHeader := strings.CutPrefix(lines.Text(), "diff --git a/")
		if !isHeader {
			continue
		}
		name := paths[:max(0, len(paths)-len(" b/"))/2]
		if paths != name+" b/"+name || !fs.ValidPath(name) || p.snapshot.dirs[name] {
			return "", false
		}
		named[name] = true
		// Parents are included: if one is a file, git must see it to refuse a new path below it.
		for ; name != "."; name = path.Dir(name) {
			if b, ok := p.snapshot.blobs[name]; ok {
				fmt.Fprintf(&entries, "%s %s\t%s\x00", b.mode, b.id, name)
			}
		}
	}
	if len(named) == 0 ||
		git.run(ctx, strings.NewReader(entries.String()), nil, "update-index", "-z", "--index-info") != nil {
		return "", false
	}
	base, err := git.output(ctx, "write-tree")
	if err == nil {
		tree, err = p.applyToIndex(ctx, git, patch, base)
	}
	return tree, err == nil && !slices.ContainsFunc(p.Changes, func(c sdk.Change) bool { return !named[c.Path] })
}

// Linux's own limits.
const (
	maxNameBytes = 255
	maxLinkBytes = 4095
)

// machineFault is a failure that must not be charged to the patch.
var machineFault = lazy.Regexp(`(?m)^fatal: Out of memory|^(fatal: |error: (unable to|file write)).*(: No ` +
	`space left on device|: Disk quota exceeded|: Input/output error|\. Out of diskspace)$`)

// checkPaths reads the patch through, and rewinds it.
func checkPaths(patch *os.File) error {
	var scan patchScan
	lines := bufio.NewReader(patch)
	for continued := false; ; {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 && !continued {
			scan.line(line)
		}
		continued = errors.Is(err, bufio.ErrBufferFull)
		if errors.Is(err, io.EOF) {
			_, err = patch.Seek(0, io.SeekStart)
			return cmp.Or(scan.err(), err)
		} else if err != nil && !continued {
			return err
		}
	}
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
		c.Binary = counts[0] == "-"
		if !c.Binary {
			c.LinesAdded, _ = strconv.Atoi(counts[0])
			c.LinesRemoved, _ = strconv.Atoi(counts[1])
		}
		changes[i] = c
	}
	return changes
}

// overlay turns the untouched files in dir into the patched ones. It returns
// the paths at and below which it wrote or removed.
func (p *Patched) overlay(ctx context.Context, dir string) (touched []string, err error) {
	for _, c := range p.Changes {
		top := c.Path
		if c.Status != sdk.Added {
			if err := os.Remove(filepath.Join(dir, top)); err != nil {
				return nil, err
			}
		}
		// Up past the folders that this leaves empty, or that it is the first to need.
		for up := path.Dir(top); up != "."; top, up = up, path.Dir(up) {
			if p.snapshot.dirs[up] && (c.Status != sdk.Deleted || syscall.Rmdir(filepath.Join(dir, up)) != nil) {
				break
			}
		}
		touched = append(touched, top)
	}
	// A path below another may now lie behind a link, so only the outermost are safe to use.
	return outermost(touched), p.WriteChanged(ctx, dir)
}

// WriteChanged writes the files that the patch adds or modifies under dir, which must exist.
func (p *Patched) WriteChanged(ctx context.Context, dir string) error {
	var written strings.Builder
	for _, c := range p.Changes {
		if c.Status != sdk.Deleted {
			written.WriteString(c.Path + "\x00")
		}
	}
	if written.Len() == 0 {
		return nil
	}
	git := p.git
	git.workTree = dir
	return git.run(ctx, strings.NewReader(written.String()), nil, "checkout-index", "--force", "-z", "--stdin")
}
