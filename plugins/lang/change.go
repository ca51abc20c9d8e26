package lang

import (
	"context"
	"io/fs"
	"path"
	"slices"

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
}

// Compare reads the files at paths, which are those that differ. The rest is read on demand,
// and a text that is in both trees is parsed once. The other arguments are as for [NewTree].
func Compare(ctx context.Context, before, after fs.FS, paths []string, languageOf func(string) Language) *Change {
	c := &Change{Before: NewTree(ctx, before, languageOf), After: NewTree(ctx, after, languageOf)}
	c.After.readings = c.Before.readings
	for _, name := range paths {
		if f := (FileChange{name, c.Before.File(name), c.After.File(name)}); f.Before != nil || f.After != nil {
			c.Files = append(c.Files, f)
		}
	}
	return c
}

// In lists the changed files of one language.
func (c *Change) In(l Language) []FileChange {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f FileChange) bool { return path.Ext(f.Path) != l.Extension() })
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
	var hunks []Hunk
	for _, d := range lcs.DiffLines(f.Before.lines(), f.After.lines()) {
		hunks = append(hunks, Hunk{Span{d.Start + 1, d.End}, Span{d.ReplStart + 1, d.ReplEnd}})
	}
	return hunks
}

// Pair is one symbol on both trees. Before is nil for an added one, and After for a removed one.
type Pair struct {
	Before, After *Symbol
	// Refactoring is the type of the rename or move that leads from one to the other.
	// It is empty for a member that only went along with what holds it.
	Refactoring string
	// ByNameOnly is true if the code was not compared with other code: a side of the
	// file could not be parsed, or the definition cannot run. It may then have moved unseen.
	ByNameOnly bool
}

// Edited reports whether the symbol came or went, or its own code differs in more than comments and layout.
func (p Pair) Edited() bool {
	return p.Before == nil || p.After == nil || spell(p.Before.Tokens()) != spell(p.After.Tokens())
}

// Changed reports whether the symbol was edited, or has another name or file.
func (p Pair) Changed() bool {
	return p.Edited() || p.Before.File.Path != p.After.File.Path || p.Before.FullName() != p.After.FullName()
}

// Matching pairs each symbol of the changed files with its old self.
type Matching struct {
	// Pairs has every such symbol once, changed or not.
	Pairs []Pair
	// Unread says, for each file that could not be parsed in whole or in part, why.
	// What was not parsed is paired only by name.
	Unread map[string]error
	// Truncated is true if the change was too large to search in full for renames and moves.
	Truncated bool

	next, previous map[*Symbol]*Symbol
}

// Match computes the matching when it is first asked for.
func (c *Change) Match() *Matching {
	if c.matching == nil {
		c.matching = match(c.Files)
	}
	return c.matching
}

// Next returns what a symbol of a changed file became, or nil.
func (m *Matching) Next(old *Symbol) *Symbol { return m.next[old] }

// Previous returns what a symbol of a changed file was, or nil.
func (m *Matching) Previous(now *Symbol) *Symbol { return m.previous[now] }

// Changed lists the pairs that are [Pair.Changed].
func (m *Matching) Changed() []Pair {
	return slices.DeleteFunc(slices.Clone(m.Pairs), func(p Pair) bool { return !p.Changed() })
}

// Refactorings lists the renames and moves.
func (m *Matching) Refactorings() []Refactoring {
	var found []Refactoring
	for _, p := range m.Pairs {
		if p.Refactoring != "" {
			found = append(found, Refactoring{Type: p.Refactoring, From: p.Before.Place(), To: p.After.Place()})
		}
	}
	return found
}
