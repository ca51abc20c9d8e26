package explain

import (
	"maps"
	"slices"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// inlining says what is read in place of its uses, besides the helpers that only one tree has.
type inlining struct {
	// widely is true for the functions with a parameter that only one tree has.
	widely bool
	// opened has the names of functions and constants that both trees have.
	opened map[string]bool
}

// retry compares a pair again with more of what it uses read in place.
func (c *comparison) retry(p pair, result *flow.Result) {
	var with inlining
	for _, callee := range c.pairs {
		if c.narrowed[callee.now] && callee != p && (p.now.passesNew(c, callee.now) || p.old.passesNew(c, callee.old)) {
			c.finding(callee.now).users, with.widely = append(c.finding(callee.now).users, p.now), true
		}
	}
	if with.widely {
		*result = flow.Equal(c.code(p.old, with), c.code(p.now, with))
	}
	with.opened = map[string]bool{}
	for range maxDepth {
		if result.Equal || !c.openUneven(p, with.opened) {
			return
		}
		if again := flow.Equal(c.code(p.old, with), c.code(p.now, with)); again.Equal {
			*result, c.finding(p.now).leans = again, true
		}
	}
}

// openUneven adds the definitions that one side uses more often than the other, and reports whether there are any.
func (c *comparison) openUneven(p pair, opened map[string]bool) bool {
	more, isOptional, before := map[string]int{}, map[string]bool{}, maps.Clone(opened)
	for i, first := range []*unit{p.old, p.now} {
		for todo, at := []*unit{first}, 0; at < len(todo); at++ {
			for _, s := range todo[at].definitionsUsed() {
				if isOpen := c.isAlone(s) || before[s.name]; !isOpen {
					more[s.name] += 2*i - 1
					// Others may override a public method or set a public variable, so no use of one may be lost.
					isOptional[s.name] = !s.isPublic() || s.in.class == nil && s.only().kind == function
				} else if !slices.Contains(todo, s.only()) {
					todo = append(todo, s.only())
				}
			}
		}
	}
	for name, surplus := range more {
		if surplus > 0 || surplus < 0 && isOptional[name] {
			opened[name] = true
		}
	}
	return len(opened) > len(before)
}

// definitionsUsed has a function or a frozen variable of the tree for each time that a unit names it.
func (u *unit) definitionsUsed() (used []*symbol) {
	for _, n := range u.usage().uses {
		s := u.denote(n.node).symbol
		if s == nil && n.node.Kind == pyast.Attribute {
			s = new(resolver).inherited(u.receivers(n.node), n.node.Text)
		}
		if v := s.as(variable); !n.hint && (s.as(function) != nil || v != nil && v.isFrozen(v.value(), 0)) {
			used = append(used, s)
		}
	}
	return used
}

// opens reports whether a function that both trees have is read in place: nothing in its tree may replace it.
func (s names) opens(f *unit) bool {
	t, name := f.module().tree, f.name()
	return s.opened[name] && t.count("."+name+" =") == 0 &&
		(f.in.class == nil || t.count("def "+name, name+" =") == 1)
}
