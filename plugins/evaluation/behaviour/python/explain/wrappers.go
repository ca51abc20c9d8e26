package explain

import (
	"slices"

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
