package explain

import (
	"cmp"
	"slices"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// checkOrder finds the units of a scope that changed places, where that may matter.
func (c *comparison) checkOrder(s *scope) {
	var seen []pair
	for _, now := range s.units {
		if len(c.partners[now]) != 1 {
			continue
		}
		old := c.partners[now][0]
		for _, earlier := range seen {
			if earlier.old.in == old.in && earlier.old.node.Start > old.node.Start && interfere(earlier.now, now) {
				c.doubt(now, "it changed places with the code at line %d", earlier.now.Start)
				break
			}
		}
		seen = append(seen, pair{old, now})
	}
}

// checkBoundFirst finds a name that loading a module reads before it is bound.
func (c *comparison) checkBoundFirst(u *unit) {
	m := u.module()
	for _, n := range u.usage().uses {
		name := n.node.Text
		s := m.top().symbols[name]
		if n.node.Kind != pyast.Name || n.deferred || n.local || n.store || n.hint && m.defersHints() || s == nil ||
			len(s.units) == 0 || builtins[name] || len(m.stars) > 0 || u.in.class != nil && u.in.symbols[name] != nil {
			continue
		}
		first := s.units[0]
		isLater := first.node.Start > n.node.Start || first.kind == class && first.node.End > n.node.Start
		if isLater && first != u && !n.guarded {
			c.doubt(u, "%s is used before it is defined", name)
		}
	}
}

// checkImportOrder finds an import that now runs too early: before a statement that prepared for it, or in a cycle.
func (c *comparison) checkImportOrder(old, now *module) {
	for _, u := range now.top().units {
		if u.kind != imported {
			continue
		}
		if from := u.importedModule(); from != nil && from != now && from.exists() && from.loadsModule(now.name) &&
			failInCycle(now, from) && !failInCycle(old, c.old.module(from.path)) {
			c.doubt(u, "it and %s import each other", from.name)
		}
		was := slices.IndexFunc(old.top().units, func(o *unit) bool { return pyast.Equal(o.node, u.node) })
		for _, earlier := range old.top().units[:max(was, 0)] {
			if c.preparesFor(earlier, u) && slices.ContainsFunc(now.top().units, func(is *unit) bool {
				return is.Start > u.Start && pyast.Equal(is.node, earlier.node)
			}) {
				c.doubt(u, "it now comes before %s, which is imported for its effects", earlier.node.Text)
			}
			for _, is := range c.partners[earlier] {
				if is.kind == statement && is.in == u.in && is.Start > u.Start && is.hasEffects() {
					c.doubt(u, "it changed places with the code at line %d", is.Start)
				}
			}
		}
	}
}

// preparesFor reports whether a library is imported for effects on which a later import may depend.
func (c *comparison) preparesFor(earlier, later *unit) bool {
	return earlier.kind == imported && earlier.importedModule() == nil && !isQuiet(importLoads(later.node)) &&
		earlier.node.Kids[0].Text != later.node.Kids[0].Text &&
		c.isForEffects(earlier, earlier.node.Kids[0].Text, later.module())
}

// importedModule is the module of the tree that an import loads, or nil.
func (u *unit) importedModule() *module {
	m := u.module()
	return cmp.Or(m.tree.find(m.path, importLoads(u.node)), m.tree.find(m.path, u.node.Kids[0].Text))
}

func failInCycle(a, b *module) bool { return a.failsIfFirst(b) || b.failsIfFirst(a) }

// failsIfFirst reports whether a module imports another, which takes a name from it that is not bound by then.
func (m *module) failsIfFirst(other *module) bool {
	units := m.top().units
	at := slices.IndexFunc(units, func(u *unit) bool { return u.kind == imported && u.importedModule() == other })
	if at < 0 || project.Within(m.name, other.name) { // A package is always loaded before its modules.
		return false
	}
	return slices.ContainsFunc(other.top().units, func(back *unit) bool {
		if back.kind != imported || len(back.node.Kids) < 2 || back.importedModule() != m {
			return false
		}
		s := m.top().symbols[back.node.Kids[1].Text]
		return s != nil && len(s.units) > 0 && s.units[0].Start > units[at].Start
	})
}

func interfere(a, b *unit) bool {
	acts := func(u *unit) bool {
		if u.kind == function || u.kind == class {
			return u.registers()
		}
		return u.hasEffects()
	}
	if a.kind == variable && b.kind == variable && a.in.readsBody() && !isDunder(a.name()) && !isDunder(b.name()) {
		return true
	}
	for _, p := range [][2]*unit{{a, b}, {b, a}} {
		isShared := func(name string) bool { return slices.Contains(p[1].rebinds(), name) || p[1].loads(name) }
		if acts(p[0]) && (acts(p[1]) || p[1].readsState()) || slices.ContainsFunc(p[0].rebinds(), isShared) {
			return true
		}
	}
	return false
}

// rebinds lists the names that a unit binds, and that may have had another value before.
func (u *unit) rebinds() (names []string) {
	if u.kind == statement {
		eachBinding(u.node, func(name string, _ *pyast.Node) { names = append(names, name) })
	} else if u.symbol != nil && u.symbol.only() == nil {
		names = []string{u.name()}
	}
	return names
}

// readsState reports whether loading a unit reads or sets a variable that something else may change.
func (u *unit) readsState() bool {
	if len(u.rebinds()) > 0 || u.kind == variable && u.in.readsBody() && !isDunder(u.name()) {
		return true
	}
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool {
		if n.deferred || n.hint || n.node.Kind == pyast.Import {
			return false
		}
		m := u.denote(n.node)
		s := m.symbol
		return processState[m.foreign] || n.node.Kind == pyast.Attribute && !m.known() && n.call() == nil ||
			s != nil && (s.only() == nil || s.only().kind == variable && !s.only().isConstant() || n.call() != nil)
	})
}

// loads reports whether loading a unit reads a name.
func (u *unit) loads(name string) bool {
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool { return !n.deferred && n.node.Is(pyast.Name, name) })
}
