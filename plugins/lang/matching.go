package lang

import (
	"cmp"
	"slices"

	"assay/plugins/lang/parsecache"
)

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
	if p.Before == nil || p.After == nil {
		return true
	}
	was, is := p.Before.Tokens(), p.After.Tokens()
	// Its depth counts, since a definition that leaves an if block is no longer under that condition.
	return spell(was) != spell(is) || len(was) > 0 && was[0].Depth != is[0].Depth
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

// Match computes the matching when it is first asked for in a verdict.
func (c *Change) Match() *Matching {
	if c.matching == nil {
		c.matching = c.match()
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

// outcome is what a search found, in a form that another process can take up.
type outcome struct {
	Pairs     []numberedPair
	Truncated bool
}

// numberedPair has the positions of its symbols, counted from 1, or 0 for none.
type numberedPair struct {
	Before, After int
	Refactoring   string
}

func (c *Change) match() *Matching {
	in := readCandidates(c.Files)
	// The outcome is there even if it could not be kept.
	found, _ := parsecache.Once(c.Before.ctx, "matching", in.fingerprint(), func() (outcome, error) {
		return newMatcher(in).search(), nil
	})
	m := &Matching{
		Unread: in.unread, Truncated: found.Truncated, next: map[*Symbol]*Symbol{}, previous: map[*Symbol]*Symbol{},
	}
	symbols := slices.Concat([]*Symbol{nil}, in.oldSymbols, in.freshSymbols)
	for _, numbered := range found.Pairs {
		p := Pair{Before: symbols[numbered.Before], After: symbols[numbered.After], Refactoring: numbered.Refactoring}
		s := cmp.Or(p.Before, p.After)
		p.ByNameOnly = !in.profiled[s] && s.Kind != Variable
		if p.Before != nil && p.After != nil {
			m.next[p.Before], m.previous[p.After] = p.After, p.Before
		}
		m.Pairs = append(m.Pairs, p)
	}
	return m
}
