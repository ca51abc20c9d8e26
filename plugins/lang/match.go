package lang

import (
	"cmp"
	"slices"
)

// maxWork bounds the features that are compared, since matching is quadratic by nature.
const maxWork = 30_000_000

// matcher pairs files, then classes, then functions, each first by name and then by code.
type matcher struct {
	*candidates
	pairs          []Pair
	next, previous map[*Symbol]*Symbol
	// linked has both sides of the first of pairs, which are those with profiles.
	linked   [][2]*Profile
	partner  map[*Profile]*Profile
	replaced map[[2]string]bool
	// renamed has the new key in a [Bag] for each old one.
	renamed map[string]string
	// whole has the code of an unpaired function together with that of the unpaired ones that it calls.
	whole map[*Profile]Bag
	work  int
}

func newMatcher(c *candidates) *matcher {
	return &matcher{
		candidates: c, next: map[*Symbol]*Symbol{}, previous: map[*Symbol]*Symbol{},
		partner: map[*Profile]*Profile{}, replaced: map[[2]string]bool{}, whole: map[*Profile]Bag{},
		renamed: map[string]string{},
	}
}

func (m *matcher) search() outcome {
	m.matchFiles()
	m.matchClasses()
	m.matchFunctions()
	m.nameClassChanges()
	m.matchRest()
	numbers := map[*Symbol]int{}
	for i, s := range slices.Concat(m.oldSymbols, m.freshSymbols) {
		numbers[s] = i + 1
	}
	found := outcome{Truncated: m.work > maxWork}
	for _, p := range m.pairs {
		found.Pairs = append(found.Pairs, numberedPair{numbers[p.Before], numbers[p.After], p.Refactoring})
	}
	return found
}

// afford takes n units from the budget, and reports whether they were there.
func (m *matcher) afford(n int) bool {
	m.work += n + 1
	return m.work <= maxWork
}

func (m *matcher) matchFiles() {
	for _, p := range m.kept {
		if !m.inRenameChain(p[0], p[1], m.gone, m.added) {
			m.link(p[0], p[1], "")
		}
	}
	// The functions of a renamed file stay together, so the module moves, not they.
	m.linkBest(Module, m.fileScore, func(a, b *Profile) string {
		if a.Namespace != b.Namespace && slices.ContainsFunc(a.Inner, isFunction) {
			return MoveClass
		}
		return ""
	})
}

func sameLanguage(a, b *Symbol) bool { return a.File.Language.Name() == b.File.Language.Name() }

func isConstructor(p *Profile) bool { return p.outer.Kind == Class && p.Name == p.outer.Name }

func isFunction(p *Profile) bool { return p.Kind == Function }

func (m *matcher) matchClasses() {
	m.linkBest(Class, m.classScore, func(_, _ *Profile) string { return "" })
}

// nameClassChanges names what became of each class. That waits for the functions, since a class may be in one.
func (m *matcher) nameClassChanges() {
	// A class counts as moved with its file too, since its qualified name changes.
	for i, p := range m.linked {
		a, b := p[0], p[1]
		if a.Kind != Class {
			continue
		}
		moved := !m.stayed(a, b)
		if a.outer.Kind == Module && b.outer.Kind == Module {
			moved = a.outer.Namespace != b.outer.Namespace || moved && a.File.Path == b.File.Path
		}
		m.pairs[i].Refactoring = choose(a.Name != b.Name, moved, RenameClass, MoveClass, MoveAndRenameClass)
	}
}

func choose(renamed, moved bool, rename, move, both string) string {
	switch {
	case renamed && moved:
		return both
	case renamed:
		return rename
	case moved:
		return move
	}
	return ""
}

func (m *matcher) matchFunctions() {
	m.findReplacedCalls()
	m.joinHelpers(m.unpaired(m.old, Function))
	m.joinHelpers(m.unpaired(m.fresh, Function))
	renamed := func(a, b *Profile) string {
		if isConstructor(a) && isConstructor(b) {
			return "" // It is the class that was renamed.
		}
		return RenameMethod
	}
	m.linkBest(Function, m.renameScore, renamed)
	m.linkBest(Function, m.moveScore, func(a, b *Profile) string {
		// A nested function goes along with the code around it, or is a part of a new function.
		if isFunction(b.outer) && (isFunction(a.outer) || m.partner[b.outer] == nil) {
			return ""
		}
		return choose(a.Name != b.Name, true, "", MoveMethod, MoveAndRenameMethod)
	})
	// Linking a function pairs the scopes of the functions nested in it, and shows what its callers became.
	m.linkBest(Function, m.renameScore, renamed)
}

func (m *matcher) stayed(a, b *Profile) bool { return m.partner[a.outer] == b.outer }

func (m *matcher) pair(a, b *Symbol, refactoring string) {
	m.next[a], m.previous[b] = b, a
	m.pairs = append(m.pairs, Pair{Before: a, After: b, Refactoring: refactoring})
}

// link pairs a with b, and their members by name.
func (m *matcher) link(a, b *Profile, refactoring string) {
	m.partner[a], m.partner[b] = b, a
	m.linked = append(m.linked, [2]*Profile{a, b})
	m.pair(a.Symbol, b.Symbol, refactoring)
	m.noteRenames(a, b)
	// Overloads that kept their parameters go first, so that no other takes their partner.
	m.linkMembers(a, b, func(p *Profile) string { return p.Signature })
	if slices.ContainsFunc(a.Inner, func(p *Profile) bool { return p.Signature != "" }) {
		m.linkMembers(a, b, func(*Profile) string { return "" })
	}
}

func (m *matcher) linkMembers(a, b *Profile, signature func(*Profile) string) {
	type key struct {
		kind                      Kind
		name, accessor, signature string
	}
	keyOf := func(p *Profile) key { return key{p.Kind, p.Name, p.Accessor, signature(p)} }
	free := map[key][]*Profile{}
	for _, member := range b.Inner {
		if m.partner[member] == nil {
			free[keyOf(member)] = append(free[keyOf(member)], member)
		}
	}
	gone, added := functionsOnlyIn(a, b), functionsOnlyIn(b, a)
	m.linkShifted(a, b, added)
	for _, member := range a.Inner {
		same := free[keyOf(member)]
		for len(same) > 0 && m.partner[same[0]] != nil {
			same = same[1:]
		}
		if len(same) == 0 || m.partner[member] != nil {
			continue
		}
		if !isFunction(member) ||
			!m.displaced(member, same[0], added) && !m.inRenameChain(member, same[0], gone, added) {
			free[keyOf(member)] = same[1:]
			m.link(member, same[0], "")
		}
	}
}

func functionsOnlyIn(scope, other *Profile) []*Profile {
	names := map[string]bool{}
	for _, member := range other.Inner {
		names[member.Name] = names[member.Name] || member.Accessor == ""
	}
	return slices.DeleteFunc(slices.Clone(scope.Inner), func(p *Profile) bool {
		return !isFunction(p) || names[p.Name]
	})
}

func (m *matcher) unpaired(all []*Profile, kind Kind) []*Profile {
	return slices.DeleteFunc(slices.Clone(all), func(p *Profile) bool { return p.Kind != kind || m.partner[p] != nil })
}

// linkBest links what is unpaired, the best score first. A score of 0 rules a pair out.
func (m *matcher) linkBest(kind Kind, score func(a, b *Profile) float64, refactoring func(a, b *Profile) string) {
	type candidate struct {
		a, b  *Profile
		score float64
	}
	var candidates []candidate
	fresh := m.unpaired(m.fresh, kind)
	for _, a := range m.unpaired(m.old, kind) {
		for _, b := range fresh {
			if !m.afford(0) {
				break
			}
			if !sameLanguage(a.Symbol, b.Symbol) {
				continue
			}
			if s := score(a, b); s > 0 && m.afford(100) {
				candidates = append(candidates, candidate{a, b, s})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	for _, c := range candidates {
		if m.partner[c.a] == nil && m.partner[c.b] == nil {
			m.link(c.a, c.b, refactoring(c.a, c.b))
		}
	}
}
