package explain

import (
	"slices"
	"strings"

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
	for _, u := range slices.Concat(c.now.units(c.read), c.old.units(c.changed)) {
		if len(c.partners[u]) == 0 {
			c.judgeAlone(u)
		}
	}
	for _, name := range c.changed {
		old, now := c.old.module(name), c.now.module(name)
		c.checkExports(old, now)
		c.checkLoading(old, now)
		c.checkOrder(now.top())
		for _, u := range now.units {
			c.checkBoundFirst(u)
			if u.body != nil {
				c.checkOrder(u.body)
			}
		}
	}
}

// narrow binds the parameters that only one tree has to their defaults, unless the body does the same with any value.
func (c *comparison) narrow(p pair) {
	old, now := c.code(p.old, false), c.code(p.now, false)
	if len(c.defaults(p.old, old.Parameters))+len(c.defaults(p.now, now.Parameters)) > 0 && !flow.Equal(old, now).Equal {
		c.narrowed[p.old], c.narrowed[p.now] = true, true
	}
}

func (c *comparison) judgePair(p pair) {
	old, now := p.old, p.now
	inPlace := old.module().path == now.module().path && (old.symbol == nil || old.symbol.key() == now.symbol.key())
	isSameText := old.node == now.node || pyast.Equal(old.node, now.node)
	if now.kind == class && old.kind == class {
		c.checkLookups(p)
		if isSameText = sameHeader(old.node, now.node); !pyast.Equal(old.node, now.node) {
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
	if !inPlace {
		c.checkMove(p)
	}
	c.checkInside(p)
	switch {
	case old.kind != now.kind:
		c.leave(p, "it is another kind of thing now")
	case now.name() == allName && now.module().exports() != nil && old.module().exports() != nil:
		c.note(now, sdk.Refactoring, "it exports what it did")
	case isSameText && slices.Equal(c.fingerprint(old, !inPlace), c.fingerprint(now, !inPlace)):
		if !inPlace {
			c.note(now, sdk.Refactoring, "moved")
		}
	case now.kind == class:
		c.judgeClass(p)
	default:
		c.judgeCode(p)
	}
}

func sameHeader(a, b *pyast.Node) bool {
	return a.Text == b.Text && pyast.Equal(a.Kids[0], b.Kids[0]) && pyast.Equal(a.Kids[2], b.Kids[2])
}

func (c *comparison) judgeCode(p pair) {
	result := flow.Equal(c.code(p.old, false), c.code(p.now, false))
	if !result.Equal {
		c.retryWidely(p, &result)
	}
	f := c.finding(p.now)
	_, wasLeft := f.results[p.old]
	f.results[p.old] = result
	switch {
	case !result.Equal || wasLeft:
		c.leave(p, "%s", result.Why)
	case p.old.node.Hash() == p.now.node.Hash() && p.old.symbol != nil && p.old.symbol.key() == p.now.symbol.key():
		c.note(p.now, sdk.Inert, "annotations or layout")
	case c.logFlag(p) != "":
		c.note(p.now, sdk.Refactoring, "it logs only if asked to, in its own words")
	default:
		c.note(p.now, sdk.Refactoring, "it does what it did")
	}
	if p.now.kind != function {
		return
	}
	f.provisional = f.provisional || c.narrowed[p.now]
	c.checkSignature(p)
	c.checkDecorators(p)
	if p.old.node.Async != p.now.node.Async {
		c.leave(p, "only one of the two is async")
	}
	if (p.now.registers() || p.now.module().mentions("fastapi", "pydantic", "typer", "get_type_hints", "__annotations__")) &&
		hints(p.old.node.Kids[0], p.old.node.Kids[3:]...) != hints(p.now.node.Kids[0], p.now.node.Kids[3:]...) {
		c.doubt(p.now, "its annotations changed, and may act")
	}
}

// retryWidely compares a caller that gives a value to a parameter which only one tree has, by reading the callee in place.
func (c *comparison) retryWidely(p pair, result *flow.Result) {
	isRetried := false
	for _, callee := range c.pairs {
		if c.narrowed[callee.now] && callee != p && (p.now.passesNew(c, callee.now) || p.old.passesNew(c, callee.old)) {
			c.finding(callee.now).users, isRetried = append(c.finding(callee.now).users, p.now), true
		}
	}
	if isRetried {
		*result = flow.Equal(c.code(p.old, true), c.code(p.now, true))
	}
}

// passesNew reports whether a unit may give a value to a parameter that a function has in one tree only.
func (u *unit) passesNew(c *comparison, f *unit) bool {
	shared := c.parameterNames(f)
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool {
		if called, _ := u.callee(n.node); called != f && n.node.Text != f.name() {
			return false
		}
		if n.call() == nil || spreads(n.call()) {
			return true
		}
		taken, _ := f.signature().bind(n.call())
		return slices.ContainsFunc(taken, func(name string) bool { return shared[name] == "" })
	})
}

func (c *comparison) equalExpressions(p pair, old, now *pyast.Node) bool {
	if now.Kind == pyast.Keyword && old.Is(pyast.Keyword, now.Text) {
		old, now = old.Kids[0], now.Kids[0]
	}
	if old.LastName() != "" && now.LastName() != "" && p.now.denote(now).known() {
		return c.id(p.old.denote(old)) == c.id(p.now.denote(now))
	}
	return flow.Equal(flow.Code{Node: old, Scope: names{c, p.old, false}}, flow.Code{Node: now, Scope: names{c, p.now, false}}).Equal
}

func (c *comparison) checkDecorators(p pair) {
	acting := func(u *unit) []*pyast.Node {
		return slices.DeleteFunc(slices.Clone(u.node.Decorators()), func(d *pyast.Node) bool {
			name := d.LastName()
			// How a function is bound shows in the calls, which are compared, unless it uses what it is bound to.
			isBinding := (name == "staticmethod" || name == "classmethod") && (c.movedOut[u.symbol] ||
				!p.old.usesReceiver() && !p.now.usesReceiver() && p.now.signature().accepts(p.old.signature()) &&
					len(p.now.signature()) == len(p.old.signature()) && hasClassBinding(p.now))
			return name == "override" || name == "final" || isBinding
		})
	}
	if !slices.EqualFunc(acting(p.old), acting(p.now), func(a, b *pyast.Node) bool { return c.equalExpressions(p, a, b) }) {
		if c.leave(p, "its decorators changed"); p.old.registers() || p.now.registers() || hasDecorator(p.old.node, "abstractmethod") {
			c.doubt(p.now, "its decorators changed")
		}
	}
}

func hasClassBinding(u *unit) bool {
	return hasDecorator(u.node, "staticmethod") || hasDecorator(u.node, "classmethod")
}

func hints(n *pyast.Node, more ...*pyast.Node) string {
	var text strings.Builder
	for _, part := range pyast.Nodes(nil, append([]*pyast.Node{n}, more...)...) {
		if part.Kind == pyast.Hint {
			text.WriteString(pyast.Format(part.Kids[0]) + "\n")
		}
	}
	return text.String()
}

// checkInside requires a definition to be under the same statement as it was.
func (c *comparison) checkInside(p pair) {
	if (p.old.inside == nil) != (p.now.inside == nil) || p.now.inside != nil && !slices.Contains(c.partners[p.now.inside], p.old.inside) {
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
	case old.symbol == nil || old.in.class != nil || isKept:
	case old.module().isLoaded() && old.symbol.isPublic() || isDunder(old.name()) && from.exists():
		c.doubt(now, "%s is looked up by name in its module", old.name())
	case isRenamed:
		c.checkPrefix(now, old.name())
	}
}

func (c *comparison) judgeClass(p pair) {
	c.note(p.now, sdk.Refactoring, "its bases and members are as they were")
	c.checkDecorators(p)
	old, now := c.bases(p.old), c.bases(p.now)
	if !slices.EqualFunc(old, now, func(a, b base) bool { return c.equalExpressions(pair{a.in, b.in}, a.node, b.node) }) {
		c.doubt(p.now, "its bases changed")
	}
}

type base struct {
	in   *unit
	node *pyast.Node
}

// bases lists those of a class, with a plain one that only this tree has replaced by its own.
func (c *comparison) bases(of *unit) (found []base) {
	for _, n := range of.node.Kids[0].Kids {
		m := of.denote(unsubscripted(n))
		more := []base{{of, n}}
		if m.foreign == "builtins.object" || m.foreign == "typing.Generic" {
			continue
		} else if b := m.symbol.as(class); b != nil && c.isAlone(b.symbol) && len(b.node.Decorators()) == 0 && !b.inherits(of) {
			more = c.bases(b)
		} else if b != nil && b.member("__class_getitem__") == nil {
			more[0].node = unsubscripted(n)
		}
		for _, b := range more {
			found = append(slices.DeleteFunc(found, func(a base) bool {
				return a.in.denote(a.node).known() && a.in.denote(a.node) == b.in.denote(b.node)
			}), b)
		}
	}
	return found
}

// checkFields compares the annotations of a class that makes fields of them.
func (c *comparison) checkFields(p pair) {
	if old, now := p.old.annotatedFields(), p.now.annotatedFields(); !slices.Equal(old, now) {
		c.doubt(p.now, "its annotated fields changed")
	}
}

func (u *unit) annotatedFields() (fields []string) {
	isDataclass, reads := hasDecorator(u.node, "dataclass"), !u.hasPlainDecorators()
	for _, name := range u.outsideBases() {
		isDataclass = isDataclass || strings.HasSuffix(name, "NamedTuple")
		reads = reads || readsHints().MatchString(name)
	}
	for _, member := range u.body.units {
		if hint := member.node.Kids; (isDataclass || reads) && member.kind != function && len(hint) > 0 && hint[len(hint)-1].Kind == pyast.Hint {
			text := hints(hint[len(hint)-1])
			if !reads && !u.module().mentions("pydantic") {
				text = strings.Join(fieldMarks().FindAllString(text, -1), " ")
			}
			fields = append(fields, hint[0].Text+": "+text)
		}
	}
	return fields
}

// judgeAlone settles a unit that only one tree has, as far as its users are.
func (c *comparison) judgeAlone(u *unit) {
	isChanged, s := slices.Contains(c.changed, u.module().path), u.symbol
	if c.isNew(u) && (isChanged && !c.isKeptImport(u) || c.touches(u)) {
		c.checkBreaks(u)
	}
	if !isChanged {
		return
	}
	verb := map[bool]string{true: "new", false: "gone"}[c.isNew(u)]
	inNewClass := u.in.class != nil && len(c.partners[u.in.class]) == 0
	f := c.finding(u)
	_, isSwitch := switches[u.name()]
	switch {
	case isSwitch && c.isNew(u) && (u.kind != imported || u.node.Aliased):
		c.doubt(u, "%s may not mean what it usually does", u.name())
	case u.kind == imported && (s == nil || s.only() != nil) && u.in.class == nil:
		c.judgeImport(u)
	case u.kind == declared:
		if u.in.class != nil && (inNewClass || len(u.in.class.annotatedFields()) > 0) {
			f.users = []*unit{u.in.class}
		}
	case u.hasEffects() && (!inNewClass || u.kind == statement || u.node.IsDefinition() && u.registers()):
		c.doubt(u, "it is %s, and loading it may have effects", verb)
	case s == nil:
		eachBinding(u.node, func(name string, _ *pyast.Node) { f.users = append(f.users, c.usersOf(u.in.symbols[name])...) })
	case c.wrappers[u] != nil || s.isAlias():
		c.note(u, sdk.Refactoring, "another name for the same thing")
	case u.name() == allName && u.module().exports() != nil:
	case len(c.partners[s.first()]) > 0 || len(s.definitions()) < len(s.units):
		c.doubt(u, "%s is bound more or less often than it was", s.name)
	case u.in.class == nil && isDunder(s.name) && (u.kind != variable || !c.isNew(u) || s.name == "__path__" || u.module().isLoaded()):
		c.doubt(u, "%s is %s, and is looked up by name", s.name, verb)
	default:
		c.judgeHelper(u, inNewClass)
	}
}

func (c *comparison) judgeHelper(u *unit, inNewClass bool) {
	f, s := c.finding(u), u.symbol
	f.users = c.usersOf(s)
	if inNewClass && (u.kind != function || isDunder(s.name) || len(u.in.class.outsideBases()) > 0 || u.in.class.isExtension(c)) {
		f.users = append(f.users, u.in.class)
	}
	if u.inside != nil {
		f.users = append(f.users, u.inside)
	}
	isLogger := u.loggerName() != ""
	isUsed := slices.ContainsFunc(c.reach(u), func(user *unit) bool { return c.isNew(user) && len(c.partners[user]) > 0 })
	if u.in.class == nil && u.kind == function {
		c.checkPrefix(u, s.name)
	}
	if len(f.users) == 0 && !inNewClass && !u.hasPlainDecorators() {
		c.doubt(u, "its decorator may keep it for later")
	}
	switch {
	case isLogger:
		f.users = nil
		c.note(u, sdk.Refactoring, "a logger")
	case !c.isNew(u) && s.isPublic() && u.in.class == nil && u.module().isLoaded():
		c.doubt(u, "%s is gone from a module that is loaded by name", s.name)
	case len(f.users) > 0 && c.isNew(u):
		c.note(u, sdk.Refactoring, "extracted").provisional = !isUsed
	case len(f.users) > 0:
		c.note(u, sdk.Refactoring, "inlined")
	case c.isNew(u):
		c.note(u, sdk.Inert, "nothing reaches it").provisional = true
	case s.isInterface():
		c.doubt(u, "%s is gone, and code outside the project may use it", s.name)
	default:
		c.note(u, sdk.Inert, "nothing reached it")
	}
}

// isExtension reports whether a class that only one tree has derives from one that both have, whose callers may reach its members.
func (u *unit) isExtension(c *comparison) bool {
	return slices.ContainsFunc(u.ancestors()[1:], func(a *unit) bool { return !c.isAlone(a.symbol) })
}
