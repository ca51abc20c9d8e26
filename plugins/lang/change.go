package lang

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Change is how two trees differ. It is not safe for concurrent use.
type Change struct {
	Before, After *Tree
	// Files are the changed ones, in any language or none.
	Files []FileChange

	matching *Matching
}

// FileChange is one path on both trees. Before is nil for an added file, and After for a deleted one.
type FileChange struct {
	Path          string
	Before, After *File

	// hunks are the patch's, if they were given.
	hunks []Hunk
}

// Compare reads the files at paths, which are those that differ. The rest is read on demand,
// and a text that is in both trees is parsed once. The other arguments are as for [NewTree].
func Compare(ctx context.Context, before, after fs.FS, paths []string, languageOf func(string) Language) *Change {
	c := &Change{Before: NewTree(ctx, before, languageOf), After: NewTree(ctx, after, languageOf)}
	c.After.readings = c.Before.readings
	for _, name := range paths {
		f := FileChange{Path: name, Before: c.Before.File(name), After: c.After.File(name)}
		if f.Before != nil || f.After != nil {
			c.Files = append(c.Files, f)
		}
	}
	return c
}

// Reread returns the change as it is after some of its files were put back. No text is parsed again.
func (c *Change) Reread() *Change {
	next := &Change{Before: c.Before, After: NewTree(c.After.ctx, c.After.FS, c.After.languageOf)}
	next.After.readings, next.After.Roots = c.After.readings, c.After.Roots
	for _, f := range c.Files {
		f.After, f.hunks = next.After.File(f.Path), nil
		if f.Before != nil || f.After != nil {
			next.Files = append(next.Files, f)
		}
	}
	return next
}

// In lists the changed files of one language.
func (c *Change) In(l Language) []FileChange {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f FileChange) bool {
		return path.Ext(f.Path) != l.Extension()
	})
}

// Language is nil for a file in none that Assay reads.
func (f FileChange) Language() Language {
	if f.Before != nil {
		return f.Before.Language
	}
	return f.After.Language
}

// Hunk is a run of changed lines. A side that has none ends on the line before its start.
type Hunk struct{ Before, After Span }

// Hunks lists the changed lines in order. Where there are hundreds of edits, they may take in some unchanged ones.
func (f FileChange) Hunks() []Hunk {
	if f.hunks != nil {
		return f.hunks
	}
	var hunks []Hunk
	for _, d := range lcs.DiffLines(f.Before.lines(), f.After.lines()) {
		hunks = append(hunks, Hunk{Span{d.Start + 1, d.End}, Span{d.ReplStart + 1, d.ReplEnd}})
	}
	return hunks
}

func (f *File) lines() []string {
	if f == nil {
		return nil
	}
	return slices.Collect(strings.Lines(string(f.Text)))
}
