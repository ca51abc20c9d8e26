package explain

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// callee returns the function that a call of n surely reaches, and whether the call leaves out its first parameter.
func (u *unit) callee(n *pyast.Node) (f *unit, bound bool) {
	s := u.denote(n).symbol
	if u.isOwnClass(n) {
		s = u.in.class.symbol
	}
	switch {
	case s.as(class) != nil:
		c := s.only()
		if f = c.member("__init__").as(function); f == nil || c.member("__new__") != nil ||
			slices.ContainsFunc(c.ancestors()[:slices.Index(c.ancestors(), f.in.class)], func(a *unit) bool {
				return len(a.node.Decorators()) > 0 || len(a.node.Kids[0].Kids) > 1 && len(a.outsideBases()) > 0
			}) {
			return nil, false
		}
		return f, true
	case s.as(function) != nil:
		return s.only(), hasDecorator(s.only().node, "classmethod")
	case n.Kind == pyast.Attribute:
		if f = new(resolver).inherited(u.receivers(n), n.Text).as(function); f != nil {
			return f, f.isMethod() && (!u.isOwnClass(n.Kids[0]) || hasDecorator(f.node, "classmethod"))
		}
	}
	return nil, false
}

// checkCalls finds the uses of a function with other parameters that comparing bodies would take for unchanged.
func (c *comparison) checkCalls(p pair) {
	u := p.now
	for _, n := range u.usage().uses {
		if n.hint || n.local && !n.receiver || n.node.Kind == pyast.Import ||
			!c.touched[n.node.Text] && !u.isOwnClass(n.node) {
			continue
		}
		f, _ := u.callee(n.node)
		for _, changed := range c.resigned {
			isOurs := changed.now == f
			mayBeOurs := f == nil && n.node.Is(pyast.Attribute, changed.now.name()) && changed.now.in.class != nil &&
				u.receivers(n.node) == nil && !u.denote(n.node).known() ||
				f != nil && f != changed.now && f.name() == changed.now.name() && f.name() != "__init__" &&
					f.in.class != nil && changed.now.in.class != nil && changed.now.in.class.inherits(f.in.class)
			switch call := n.call(); {
			case !isOurs && !mayBeOurs, isOurs && call == nil && onlyNames(n):
			case call == nil || spreads(call):
				c.leave(p, "it passes on %s, or arguments to it, whose parameters changed", changed.now.name())
			case (!isOurs || !f.isBare()) && c.soleMethod(u, n.node.Text) == nil && !bindsAlike(changed, call):
				c.leave(p, "it may call %s, whose parameters changed", changed.now.name())
			}
		}
	}
}

// onlyNames reports whether a use cannot lead to a call of what it names, as that of a base class cannot.
func onlyNames(n *use) bool {
	return n.parent == nil || n.parent.Kind == pyast.Group || n.parent.Kind == pyast.Attribute ||
		n.parent.Kind == exceptClause || n.parent.Kind == "as_pattern" ||
		slices.Contains([]string{"isinstance", "issubclass", "super"}, n.parent.Callee())
}

func bindsAlike(p pair, call *pyast.Node) bool {
	was, oldProblem := p.old.signature().bind(call)
	is, problem := p.now.signature().bind(call)
	names := matchParameters(p)
	return (oldProblem == "") == (problem == "") &&
		slices.EqualFunc(was, is, func(a, b string) bool { return a == cmp.Or(names[b], "?") })
}

// narrow binds the parameters that only one tree has to their defaults, unless the body does the same with any value.
func (c *comparison) narrow(p pair) {
	old, now := c.code(p.old, inlining{}), c.code(p.now, inlining{})
	if len(c.defaults(p.old, old.Parameters))+len(c.defaults(p.now, now.Parameters)) > 0 &&
		!flow.Equal(old, now).Equal {
		c.narrowed[p.old], c.narrowed[p.now] = true, true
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
