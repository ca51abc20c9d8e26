package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// pairForwarded finds a function that was renamed, and left a wrapper under its old name.
func (c *comparison) pairForwarded() {
	for i, p := range slices.Clone(c.pairs) {
		to := p.now.forwardsTo()
		if to == nil || !c.isAlone(to.symbol) || c.apart[to.symbol] || p.old.forwardsTo() != nil ||
			len(c.usersOf(to.symbol)) < 2 {
			continue
		}
		c.pairs[i], c.partners[p.old], c.partners[p.now] = pair{p.old, to}, []*unit{to}, nil
		c.partners[to], c.wrappers[p.now] = []*unit{p.old}, to
		c.link(p.old.symbol, to.symbol)
	}
}

// forwardsTo returns the function with the same parameters to which this one only passes them on, or nil.
func (u *unit) forwardsTo() *unit {
	body := slices.DeleteFunc(slices.Clone(u.node.Body()), (*pyast.Node).IsProse)
	if u.kind != function || len(body) != 1 || body[0].Kind != pyast.Return || len(body[0].Kids) == 0 ||
		body[0].Kids[0].Kind != pyast.Call || u.node.Async || len(u.node.Decorators()) > 0 {
		return nil
	}
	call := body[0].Kids[0]
	to, bound := u.callee(call.Kids[0])
	if to == nil || to == u || to.name() != call.Callee() || bound != u.isMethod() ||
		to.spelling() != u.spelling() || spreads(call) ||
		bound && !u.isReceiver(call.Kids[0].Kids[0]) || to.in != u.in {
		return nil
	}
	taken, problem := to.signature().bind(call)
	for i, name := range taken {
		argument := call.Kids[i+1]
		if argument.Kind == pyast.Keyword {
			argument = argument.Kids[0]
		}
		if !argument.Is(pyast.Name, name) {
			return nil
		}
	}
	if problem != "" || len(taken) != len(to.signature()) {
		return nil
	}
	return to
}

// onlyCallsSuper reports whether a method passes its arguments to the one that it overrides, and does nothing else.
func (s *scope) onlyCallsSuper(n *pyast.Node) bool {
	if n.Kind != pyast.Func || s.class == nil || n.Async || len(n.Decorators())+len(s.class.node.Decorators()) > 0 ||
		isDunder(n.Text) && n.Text != "__init__" || strings.HasPrefix(n.Text, "__") && !isDunder(n.Text) ||
		s.symbols[n.Text] != nil {
		return false
	}
	body, parameters := withoutProse(n).Body(), signatureOf(n)
	if len(body) != 1 || len(parameters) == 0 || len(body[0].Kids) != 1 ||
		body[0].Kind != pyast.Return && (body[0].Kind != pyast.Expression || n.Text != "__init__") {
		return false
	}
	var passed []string
	for _, p := range parameters[1:] {
		if p.keywordOnly && p.stars == 0 {
			return false
		}
		passed = append(passed, p.node.Text)
	}
	call, arguments := pyast.Format(body[0].Kids[0]), ")."+n.Text+"("+strings.Join(passed, ", ")+")"
	if call != "super("+arguments && call != "super("+s.class.name()+", "+parameters[0].name+arguments {
		return false
	}
	// With another base in between, or other parameters, some call would end differently.
	inherited := s.class.member(n.Text).as(function)
	return inherited != nil && len(inherited.node.Decorators()) == 0 && !inherited.node.Async &&
		len(s.class.node.Kids[0].Kids) == 1 && len(s.class.outsideBases()) == 0 &&
		(len(passed) == 2 && parameters[1].stars == 1 && parameters[2].stars == 2 ||
			slices.EqualFunc(n.Kids[0].Kids, inherited.node.Kids[0].Kids,
				func(a, b *pyast.Node) bool { return a.Text == b.Text && a.Default() == nil && b.Default() == nil }))
}
