package lang

import (
	"slices"
)

// matchRest pairs the symbols that have no profile: variables, code that cannot
// run, and what could not be parsed. It then lists what is left as removed or added.
func (m *matcher) matchRest() {
	for _, f := range m.files {
		if f.Before != nil && f.After != nil && !m.profiled[f.Before.Symbols()[0]] {
			m.pair(f.Before.Symbols()[0], f.After.Symbols()[0], "")
		}
	}
	// The list grows, so that the members of members are reached too.
	for i := 0; i < len(m.pairs); i++ {
		m.pairByName(m.pairs[i])
	}
	m.matchVariables()
	for _, s := range m.oldSymbols {
		if m.next[s] == nil {
			m.pairs = append(m.pairs, Pair{Before: s})
		}
	}
	for _, s := range m.freshSymbols {
		if m.previous[s] == nil {
			m.pairs = append(m.pairs, Pair{After: s})
		}
	}
}

func (m *matcher) pairByName(owners Pair) {
	type key struct {
		kind Kind
		name string
	}
	free := map[key][]*Symbol{}
	for _, s := range owners.After.Members {
		if !m.profiled[s] && m.previous[s] == nil {
			free[key{s.Kind, s.Name}] = append(free[key{s.Kind, s.Name}], s)
		}
	}
	for _, s := range owners.Before.Members {
		if same := free[key{s.Kind, s.Name}]; len(same) > 0 && !m.profiled[s] {
			free[key{s.Kind, s.Name}] = same[1:]
			m.pair(s, same[0], "")
		}
	}
}

// matchVariables pairs a removed variable with an added one if they alone have the
// same name, or else the same place and declaration, or else the same distinctive declaration.
func (m *matcher) matchVariables() {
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
		for _, s := range m.oldSymbols {
			if s.Kind == Variable && m.next[s] == nil {
				k := keyOf(s, m.next[s.Parent])
				gone[k], keys = append(gone[k], s), append(keys, k)
			}
		}
		for _, s := range m.freshSymbols {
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
