package lang

import (
	"cmp"
	"slices"
)

// matchRest pairs the symbols that have no profile: variables, code that cannot
// run, and what could not be parsed. It then lists what is left as removed or added.
func (m *matcher) matchRest(files []FileChange) {
	profiled := map[*Symbol]bool{}
	for _, p := range slices.Concat(m.old, m.fresh) {
		profiled[p.Symbol] = true
	}
	old, fresh := symbolsOf(m.old), symbolsOf(m.fresh)
	isProfiled := func(s *Symbol) bool { return profiled[s] }
	for _, f := range files {
		old = append(old, slices.DeleteFunc(slices.Clone(f.Before.Symbols()), isProfiled)...)
		fresh = append(fresh, slices.DeleteFunc(slices.Clone(f.After.Symbols()), isProfiled)...)
		if f.Before != nil && f.After != nil && !profiled[f.Before.Symbols()[0]] {
			m.pair(f.Before.Symbols()[0], f.After.Symbols()[0], "")
		}
	}
	// The list grows, so that the members of members are reached too.
	for i := 0; i < len(m.Pairs); i++ { //nolint:intrange // see above
		m.pairByName(m.Pairs[i], profiled)
	}
	m.matchVariables(old, fresh)
	for _, s := range old {
		if m.next[s] == nil {
			m.Pairs = append(m.Pairs, Pair{Before: s})
		}
	}
	for _, s := range fresh {
		if m.previous[s] == nil {
			m.Pairs = append(m.Pairs, Pair{After: s})
		}
	}
	for i, p := range m.Pairs {
		s := cmp.Or(p.Before, p.After)
		m.Pairs[i].ByNameOnly = !profiled[s] && s.Kind != Variable
	}
}

func symbolsOf(profiles []*Profile) []*Symbol {
	symbols := make([]*Symbol, len(profiles))
	for i, p := range profiles {
		symbols[i] = p.Symbol
	}
	return symbols
}

func (m *matcher) pairByName(owners Pair, profiled map[*Symbol]bool) {
	type key struct {
		kind Kind
		name string
	}
	free := map[key][]*Symbol{}
	for _, s := range owners.After.Members {
		if !profiled[s] && m.previous[s] == nil {
			free[key{s.Kind, s.Name}] = append(free[key{s.Kind, s.Name}], s)
		}
	}
	for _, s := range owners.Before.Members {
		if same := free[key{s.Kind, s.Name}]; len(same) > 0 && !profiled[s] {
			free[key{s.Kind, s.Name}] = same[1:]
			m.pair(s, same[0], "")
		}
	}
}

// matchVariables pairs a removed variable with an added one if they alone have the
// same name, or else the same place and declaration, or else the same distinctive declaration.
func (m *matcher) matchVariables(old, fresh []*Symbol) {
	type key struct {
		scope *Symbol
		text  string
	}
	for _, keyOf := range []func(s, scope *Symbol) key{
		func(s, _ *Symbol) key { return key{text: s.Name} },
		func(s, scope *Symbol) key { return key{scope, spell(declaration(s))} },
		func(s, _ *Symbol) key {
			if bagOf(declaration(s)).Size() < MinDistinctive {
				return key{scope: s}
			}
			return key{text: spell(declaration(s))}
		},
	} {
		gone, added := map[key][]*Symbol{}, map[key][]*Symbol{}
		var keys []key
		for _, s := range old {
			if s.Kind == Variable && m.next[s] == nil {
				k := keyOf(s, m.next[s.Parent])
				gone[k], keys = append(gone[k], s), append(keys, k)
			}
		}
		for _, s := range fresh {
			if s.Kind == Variable && m.previous[s] == nil && len(keys) > 0 {
				k := keyOf(s, s.Parent)
				added[k] = append(added[k], s)
			}
		}
		for _, k := range keys {
			if len(gone[k]) == 1 && len(added[k]) == 1 && sameLanguage(gone[k][0], added[k][0]) {
				a, b := gone[k][0], added[k][0]
				moved := m.next[a.Parent] != b.Parent
				m.pair(a, b, choose(a.Name != b.Name, moved, RenameAttribute, MoveAttribute, MoveAndRenameAttribute))
			}
		}
	}
}

// declaration is a variable's code without its name.
func declaration(variable *Symbol) []Token {
	return slices.DeleteFunc(variable.Tokens(), func(t Token) bool { return t.Text == variable.Name })
}
