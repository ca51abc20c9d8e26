package explain

import (
	"slices"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// judge gives a finding to each unit that was read, and is not just as it was.
func (c *comparison) judge() {
	// Calls are compared by the parameters that matter to the callee, so those are settled first.
	for _, p := range c.pairs {
		if p.old.kind == function && p.now.kind == function && p.old.spelling() != p.now.spelling() {
			c.narrow(p)
		}
	}
	for _, p := range c.pairs {
		c.judgePair(p)
	}
	var helpers []*unit
	for _, u := range slices.Concat(c.now.units(c.read), c.old.units(c.changed)) {
		if len(c.partners[u]) == 0 && c.judgeAlone(u) {
			helpers = append(helpers, u)
		}
	}
	for _, u := range helpers {
		c.judgeHelper(u)
	}
	for _, name := range c.read {
		c.checkExports(c.old.module(name), c.now.module(name))
	}
	for _, name := range c.changed {
		old, now := c.old.module(name), c.now.module(name)
		c.checkLoading(old, now)
		c.checkOrder(now.top())
		c.checkImportOrder(old, now)
		evaluatesHints := old.defersHints() && !now.defersHints()
		for _, u := range now.units {
			if evaluatesHints {
				c.checkBreaks(u)
			}
			c.checkBoundFirst(u)
			if u.body != nil {
				c.checkOrder(u.body)
			}
		}
	}
	c.checkVersions()
	c.checkChoices()
}

func (c *comparison) judgePair(p pair) {
	old, now := p.old, p.now
	inPlace := old.module().path == now.module().path && (old.symbol == nil || old.symbol.key() == now.symbol.key())
	isSameText := old.node == now.node || pyast.Equal(old.node, now.node)
	if now.kind == class && old.kind == class {
		c.checkLookups(p)
		isSameText = sameHeader(old.node, now.node)
		if !pyast.Equal(old.node, now.node) {
			c.checkFields(p)
		}
	}
	if len(c.resigned) > 0 {
		c.checkCalls(p)
	}
	if inPlace && isSameText && !c.touches(now) {
		return
	}
	c.checkBreaks(now)
	c.checkHints(now)
	if !inPlace {
		c.checkMove(p)
	}
	c.checkInside(p)
	switch {
	case old.kind != now.kind && c.isRespelt(p):
		c.note(now, sdk.Refactoring, "the same thing in another form")
	case old.kind != now.kind:
		c.leave(p, "it is another kind of thing now")
	case now.name() == allName && now.module().exports() != nil && old.module().exports() != nil:
		c.note(now, sdk.Refactoring, "it exports what it did")
	case isSameText && slices.Equal(c.fingerprint(old, !inPlace), c.fingerprint(now, !inPlace)):
		if !inPlace {
			c.note(now, sdk.Refactoring, "moved")
		}
	case old.isTypeAlias(0) && now.isTypeAlias(0):
		c.note(now, sdk.Inert, "a type that only annotations use")
	case c.isSameType(p):
		c.note(now, sdk.Refactoring, "the same type in another spelling")
	case now.kind == class:
		c.judgeClass(p)
	default:
		c.judgeCode(p)
	}
}

func (c *comparison) judgeCode(p pair) {
	result := flow.Equal(c.code(p.old, inlining{}), c.code(p.now, inlining{}))
	if !result.Equal && c.isSameCode(p) {
		result = flow.Result{Equal: true}
	} else if !result.Equal {
		c.retry(p, &result)
	}
	f := c.finding(p.now)
	_, wasLeft := f.results[p.old]
	f.results[p.old] = result
	switch {
	case !result.Equal && p.now.kind == variable && (p.old.dependsOnMachine(0) || p.now.dependsOnMachine(0)):
		c.suspect(p, onlyHere)
	case !result.Equal || wasLeft:
		c.leave(p, "%s", result.Why)
	case withoutProse(p.old.node).Hash() == withoutProse(p.now.node).Hash() && p.old.symbol != nil &&
		p.old.symbol.key() == p.now.symbol.key():
		c.note(p.now, sdk.Inert, "comments, documentation, annotations or layout")
	case c.logFlag(p) != "":
		c.note(p.now, sdk.Refactoring, "it logs only if asked to, in its own words")
	default:
		c.note(p.now, sdk.Refactoring, "it does what it did")
	}
	if p.now.kind != function {
		return
	}
	f.provisional = f.provisional || c.narrowed[p.now]
	c.checkReadTimes(p)
	c.checkSignature(p)
	c.checkDecorators(p)
	if p.old.node.Async != p.now.node.Async {
		c.suspect(p, "only one of the two is async")
	}
	c.checkSignatureHints(p)
}

// isSameCode is for code that flow gives up on, of which only docstrings and annotations changed.
func (c *comparison) isSameCode(p pair) bool {
	isSame := p.now.kind == function && pyast.Equal(bareCode(p.old.node), bareCode(p.now.node)) ||
		p.now.kind == variable && pyast.Equal(p.old.value(), p.now.value())
	return isSame && p.old.symbol.key() == p.now.symbol.key() &&
		slices.Equal(c.fingerprint(p.old, true), c.fingerprint(p.now, true))
}

func (c *comparison) equalExpressions(p pair, old, now *pyast.Node) bool {
	if now.Kind == pyast.Keyword && old.Is(pyast.Keyword, now.Text) {
		old, now = old.Kids[0], now.Kids[0]
	}
	if old.LastName() != "" && now.LastName() != "" && p.now.denote(now).known() {
		return c.id(p.old.denote(old)) == c.id(p.now.denote(now))
	}
	return flow.Equal(flow.Code{Node: asValue(old), Scope: names{c, p.old, inlining{}}}, flow.Code{
		Node: asValue(now), Scope: names{c, p.now, inlining{}},
	}).Equal
}

func (c *comparison) checkDecorators(p pair) {
	acting := func(u *unit) []*pyast.Node {
		return slices.DeleteFunc(slices.Clone(u.node.Decorators()), func(d *pyast.Node) bool {
			name := d.LastName()
			// How a function is bound shows in the calls, which are compared, unless it uses what it is bound to.
			isBinding := (name == "staticmethod" || name == "classmethod") && (c.movedOut[u.symbol] ||
				!p.old.usesReceiver() && !p.now.usesReceiver() && p.now.signature().accepts(p.old.signature()) &&
					len(p.now.signature()) == len(p.old.signature()) && hasClassBinding(p.now))
			return (name == "override" || name == "final") && u.isOneOf(plainDecorators, d) || isBinding
		})
	}
	if !slices.EqualFunc(acting(p.old), acting(p.now), func(a, b *pyast.Node) bool {
		return p.old.cacheSize(a) != "" && p.old.cacheSize(a) == p.now.cacheSize(b) || c.equalExpressions(p, a, b)
	}) {
		c.leave(p, "its decorators changed")
		if p.old.registers() || p.now.registers() || hasDecorator(p.old.node, "abstractmethod") ||
			hasDecorator(p.now.node, "abstractmethod") {
			c.doubt(p.now, "its decorators changed")
		}
	}
}

func hasClassBinding(u *unit) bool {
	return hasDecorator(u.node, "staticmethod") || hasDecorator(u.node, "classmethod")
}

// checkInside requires a definition to be under the same statement as it was.
func (c *comparison) checkInside(p pair) {
	if (p.old.inside == nil) != (p.now.inside == nil) ||
		p.now.inside != nil && !slices.Contains(c.partners[p.now.inside], p.old.inside) {
		c.doubt(p.now, "it is defined under another condition")
	}
}

// checkMove looks for what depends on a unit's name or place.
func (c *comparison) checkMove(p pair) {
	old, now := p.old, p.now
	from, isRenamed := c.now.module(old.module().path), old.name() != now.name()
	isKept := old.symbol != nil && old.in.class == nil && from.lookup(old.name()).missing == ""
	switch {
	case now.node.IsDefinition() && (now.registers() || isRenamed && now.kind == class && now.isTracked()) &&
		(isRenamed || old.module().name != now.module().name):
		c.doubt(now, "a decorator or a base class may go by its name or its module")
	case now.kind == statement && from.exists() && !from.loadsModule(now.module().name) && now.hasEffects():
		c.doubt(now, "it now runs when another module is loaded")
	case isKept && now.kind == variable && from.isSetFromOutside(old.name()):
		c.doubt(now, "%s is still set in its old place", old.name())
	case old.symbol == nil || old.in.class != nil || isKept:
	case old.module().isLoaded() && old.symbol.isPublic() || isDunder(old.name()) && from.exists():
		c.doubt(now, "%s is looked up by name in its module", old.name())
	case isRenamed:
		c.checkPrefix(now, old.name())
	}
}
