package explain

import (
	"cmp"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// A pairing is only a guess. A wrong one leaves code unsettled, and never settles any.

// minLikeness is how much code two definitions of different names must share to be taken for one.
const minLikeness = 0.55

// maxCandidates bounds the search for renames, which takes the square of their number.
const maxCandidates = 400

// root returns the key that stands for all those paired with one.
func (c *comparison) root(key string) string {
	for c.same[key] != "" {
		key = c.same[key]
	}
	return key
}

func (c *comparison) unite(old, now string) {
	if old, now = c.root(old), c.root(now); old != now {
		c.same[now] = old
	}
}

func (c *comparison) join(old, now *unit) {
	if slices.Contains(c.partners[now], old) {
		return
	}
	c.pairs = append(c.pairs, pair{old, now})
	c.partners[old], c.partners[now] = append(c.partners[old], now), append(c.partners[now], old)
	if old.body != nil && now.body != nil {
		c.pairScopes(old.body, now.body)
	}
}

// definitions lists the units that bind a symbol and are compared as code.
func (s *symbol) definitions() []*unit {
	if s == nil || s.as(imported) != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.units), func(u *unit) bool { return u.kind == statement })
}

func (c *comparison) link(old, now *symbol) {
	if c.apart[old] || c.apart[now] {
		return
	}
	c.unite(old.key(), now.key())
	if old.dotted() != now.dotted() {
		c.renamed[now.dotted()] = old.dotted()
	}
	was, is := old.definitions(), now.definitions()
	for i := range min(len(was), len(is)) {
		c.join(was[i], is[i])
	}
}

// pairScopes pairs what kept its name, and the statements in order.
func (c *comparison) pairScopes(old, now *scope) {
	for _, name := range now.names {
		was, is := old.symbols[name], now.symbols[name]
		if was == nil || was.as(imported) != nil || is.as(imported) != nil ||
			was.isAlias() != is.isAlias() && was.only() != nil &&
				is.only() != nil && was.only().kind != is.only().kind {
			continue
		}
		c.link(was, is)
	}
	c.pairStatements(old.units, now.units, func(a, b *unit) bool { return a.node.Hash() == b.node.Hash() })
	c.pairStatements(old.units, now.units, func(a, b *unit) bool {
		return a.node.Kind == b.node.Kind && (!a.isOptionalImport() || !b.isOptionalImport()) &&
			likeness(a, b) >= minLikeness
	})
}

func (c *comparison) pairStatements(old, now []*unit, alike func(a, b *unit) bool) {
	isFree := func(u *unit) bool { return u.kind == statement && len(c.partners[u]) == 0 }
	old = slices.DeleteFunc(slices.Clone(old), func(u *unit) bool { return !isFree(u) })
	for _, is := range now {
		if !isFree(is) {
			continue
		}
		if i := slices.IndexFunc(old[:min(len(old), maxCandidates)],
			func(was *unit) bool { return alike(was, is) }); i >= 0 {
			c.join(old[i], is)
			old = slices.Delete(old, i, i+1)
		}
	}
}

// isAlias reports whether a symbol is only another name for something.
func (s *symbol) isAlias() bool {
	return s.as(variable) != nil && s.only().value().LastName() != "" && s.meaning().symbol != s
}

// isAlone reports whether a symbol is a definition that only one tree has.
func (c *comparison) isAlone(s *symbol) bool {
	units := s.definitions()
	return len(units) > 0 && len(c.partners[units[0]]) == 0 && slices.Contains(c.read, s.in.module.path) && !s.isAlias()
}

// alone lists the symbols of the changed files that are still without a partner, classes first.
func (c *comparison) alone(t *tree) (found []*symbol) {
	for _, u := range t.units(c.changed) {
		if u.symbol != nil && c.isAlone(u.symbol) && !c.apart[u.symbol] && c.wrappers[u] == nil &&
			u == u.symbol.definitions()[0] {
			found = append(found, u.symbol)
		}
	}
	slices.SortStableFunc(found, func(a, b *symbol) int { return cmp.Compare(a.depth(), b.depth()) })
	return found
}

// first is a symbol's first definition, or else the import or the statement that binds it.
func (s *symbol) first() *unit { return append(s.definitions(), s.units...)[0] }

func (s *symbol) depth() int {
	if s.first().kind == class {
		return 0
	}
	return 1
}

// pairMoved pairs what was moved or renamed, from the surest sign to the weakest.
func (c *comparison) pairMoved() {
	c.pairForwarded()
	c.pairByLookup()
	c.pairByLikeness(func(old, now *symbol, _ float64) bool { return old.name == now.name })
	c.pairByLookup()
	c.pairByLikeness(func(old, now *symbol, score float64) bool {
		return score >= minLikeness && (old.first().kind != variable || score == 1 && old.first().in.class == nil ||
			old.in.class != nil && c.corresponds(old, now))
	})
	c.pairByLookup()
	c.pairCopies()
	c.pairStatements(c.old.units(c.changed), c.now.units(c.changed), func(a, b *unit) bool {
		return a.in.class == nil && b.in.class == nil && a.node.Hash() == b.node.Hash()
	})
	for _, p := range c.pairs {
		if p.now.kind == statement && p.old.module().path != p.now.module().path {
			eachBinding(p.now.node, func(name string, _ *pyast.Node) {
				if was, is := p.old.in.symbols[name], p.now.in.symbols[name]; was != nil && is != nil {
					c.link(was, is)
				}
			})
		}
	}
	c.pairModules()
}

// pairByLookup pairs a definition with what its name leads to in the other tree: an import, an alias or a base's
// member.
func (c *comparison) pairByLookup() {
	for _, old := range c.alone(c.old) {
		for _, now := range c.lookUp(old, c.now) {
			if c.isAlone(now) || c.isAlone(old) && c.canShare(old) {
				c.link(old, now)
			}
		}
	}
	for _, now := range c.alone(c.now) {
		for _, old := range c.lookUp(now, c.old) {
			if c.isAlone(now) && c.canShare(now) {
				c.link(old, now)
			}
		}
	}
}

// canShare reports whether two of a symbol in one tree may be one in the other: nothing depends on its identity.
func (c *comparison) canShare(s *symbol) bool {
	return s.first().kind == function && (s.first().isBare() || s.in.class != nil) || s.only().isConstant()
}

func (c *comparison) lookUp(s *symbol, other *tree) (found []*symbol) {
	candidates := []*symbol{}
	if s.in.class == nil {
		if m := other.module(s.in.module.path); m.top().symbols[s.name] != nil || len(m.stars) > 0 {
			candidates = append(candidates, m.lookup(s.name).symbol)
		}
	} else {
		for _, owner := range c.partners[s.in.class] {
			if owner.kind == class {
				candidates = append(candidates, owner.member(s.name))
			}
		}
	}
	return slices.DeleteFunc(candidates, func(to *symbol) bool {
		return len(to.definitions()) == 0 || to.first().kind != s.first().kind
	})
}

func (c *comparison) pairByLikeness(accepts func(old, now *symbol, score float64) bool) {
	type candidate struct {
		old, now *symbol
		score    float64
	}
	olds, nows := c.alone(c.old), c.alone(c.now)
	var candidates []candidate
	for _, old := range olds {
		for _, now := range nows {
			isSmall := len(olds)*len(nows) <= maxCandidates*maxCandidates
			if old.first().kind != now.first().kind ||
				old.name != now.name && (!isSmall || isDunder(old.name) || isDunder(now.name)) {
				continue
			}
			candidates = append(candidates, candidate{old, now, likeness(old.first(), now.first())})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.old.depth(), b.old.depth()), cmp.Compare(b.score, a.score))
	})
	for _, k := range candidates {
		if c.isAlone(k.old) && c.isAlone(k.now) && accepts(k.old, k.now, k.score) && c.canMove(k.old, k.now) {
			c.link(k.old, k.now)
		}
	}
}

// canMove reports whether a member's self would mean the same in its new place.
func (c *comparison) canMove(old, now *symbol) bool {
	was, is := old.first(), now.first()
	switch {
	case c.corresponds(old, now), was.kind == class:
		return true
	case was.kind == variable:
		return old.in.class == nil && now.in.class == nil
	}
	return !isDunder(old.name) && !is.usesReceiver() &&
		(!was.usesReceiver() || now.in.class == nil && len(signatureOf(is.node)) >= len(signatureOf(was.node)))
}

// corresponds reports whether the class that had one member now has the other.
func (c *comparison) corresponds(old, now *symbol) bool {
	return old.in.class != nil && now.in.class != nil &&
		slices.ContainsFunc(c.partners[old.in.class], func(owner *unit) bool {
			return owner.kind == class && owner.inherits(now.in.class)
		})
}

// pairCopies pairs a function or a constant with an equal one of its name, where the other tree has one for both.
func (c *comparison) pairCopies() {
	for _, trees := range [][2]*tree{{c.old, c.now}, {c.now, c.old}} {
		others := trees[1].units(c.changed)
		for _, s := range c.alone(trees[0]) {
			i := slices.IndexFunc(others, func(u *unit) bool {
				return u.name() == s.name && u.in.class == nil && u.kind == s.first().kind &&
					likeness(u, s.first()) == 1
			})
			if i >= 0 && s.in.class == nil && c.canShare(s) {
				p := c.pairOf(s.first(), others[i])
				c.link(p.old.symbol, p.now.symbol)
			}
		}
	}
}

// pairModules pairs a deleted module with the added one that has all its definitions.
func (c *comparison) pairModules() {
	for _, name := range c.changed {
		var homes []*module
		for _, u := range c.old.module(name).allUnits() {
			for _, now := range c.partners[u] {
				homes = append(homes, now.module())
			}
		}
		if homes = slices.Compact(homes); !c.now.present[name] && len(homes) == 1 && !c.old.present[homes[0].path] {
			c.unite(name, homes[0].path)
			c.renamed[homes[0].name] = c.old.module(name).name
		}
	}
}

// likeness is the share of their nodes that two units have in common, but for their own names.
func likeness(a, b *unit) float64 {
	shared, total := 0, 0
	for key, n := range a.bag() {
		shared, total = shared+min(n, b.bag()[key]), total+n
	}
	for _, n := range b.bag() {
		total += n
	}
	return 2 * float64(shared) / float64(max(1, total))
}

func (u *unit) bag() map[[2]string]int {
	if u.nodes != nil {
		return u.nodes
	}
	u.nodes = map[[2]string]int{}
	u.node.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Hint || n.IsProse() {
			return false
		}
		text := n.Text
		if at := u.usage().of[n]; text == u.name() || at != nil && at.local {
			text = ""
		}
		u.nodes[[2]string{n.Kind, text}]++
		return true
	})
	return u.nodes
}
