package explain

import (
	"slices"

	"assay/plugins/lang/python/pyast"
)

// logFlag returns a parameter that both the patch and the reference solution add, that is off
// by default, and that does nothing but turn on logging. A task that asks for one leaves the wording free.
func (c *comparison) logFlag(p pair) string {
	if !c.isWithReference() || p.old.kind != function || p.now.kind != function {
		return ""
	}
	for _, is := range signatureOf(p.now.node) {
		was := signatureOf(p.old.node).find(is.name)
		if was == nil || !p.old.isLogFlag(*was) || !p.now.isLogFlag(is) {
			continue
		}
		if first := c.baseline.named(p.old.symbol.dotted()).symbol.as(function); first != nil &&
			signatureOf(first.node).find(is.name) == nil {
			return is.name
		}
	}
	return ""
}

func (u *unit) isLogFlag(p parameter) bool {
	return p.value != nil && p.value.Is(pyast.Constant, "False") && !slices.ContainsFunc(
		pyast.Nodes(func(n *pyast.Node) bool { return u.onlyLogs(n, p.name) }, u.node.Kids[1]),
		func(n *pyast.Node) bool { return n.Is(pyast.Name, p.name) })
}

// onlyLogs reports whether n is an "if flag:" that holds nothing but a logger and calls of it.
func (u *unit) onlyLogs(n *pyast.Node, flag string) bool {
	return n.Kind == pyast.If && len(n.Kids) == 2 && n.Kids[0].Is(pyast.Name, flag) && u.logs(n.Kids[1], n)
}

func (u *unit) logs(n, whole *pyast.Node) bool {
	switch n.Kind {
	case pyast.Block, pyast.Else:
		return !slices.ContainsFunc(n.Kids, func(kid *pyast.Node) bool { return !u.logs(kid, whole) })
	case pyast.If, pyast.Elif:
		return u.onlyReads(n.Kids[0], whole) && u.logs(&pyast.Node{Kind: pyast.Block, Kids: n.Kids[1:]}, whole)
	case pyast.Imports:
		return len(n.Kids) == 1 && importLoads(n.Kids[0]) == "logging" && !n.Kids[0].Aliased
	case pyast.Assign:
		return n.Kids[0].Kind == pyast.Name && u.isLocalLogger(n.Kids[0], whole)
	case pyast.Expression:
		call := n.Kids[0]
		if call.Kind != pyast.Call || call.Kids[0].Kind != pyast.Attribute || !logLevels[call.Callee()] {
			return false
		}
		return u.isLogger(call.Kids[0].Kids[0], whole) && u.onlyPassesOn(call, whole)
	}
	return false
}

func (u *unit) isLogger(n, before *pyast.Node) bool {
	switch m := u.denote(n); {
	case n.Kind == pyast.Call:
		return u.isOneOf(loggerMakers, n) && u.denote(n.Kids[0]).known() && u.onlyPassesOn(n, before)
	case n.Is(pyast.Attribute, "logger"):
		return u.onlyReads(n, before) || u.denote(n.Kids[0]).known()
	case n.Kind == pyast.Name && u.usage().of[n].local:
		return u.isLocalLogger(n, before)
	default:
		return m.symbol.only().loggerName() != "" || m.foreign == "logging"
	}
}

// isLocalLogger reports whether a variable is set once, to a logger, and is used only after that in one "if flag:".
func (u *unit) isLocalLogger(name, whole *pyast.Node) bool {
	at := u.usage().of[name]
	if !at.local || len(at.frame.bound[name.Text]) != 1 {
		return false
	}
	set := at.frame.bound[name.Text][0]
	return set.Kind == pyast.Assign && slices.Contains(whole.Kids[1].Kids, set) && set.Kids[1].Kind == pyast.Call &&
		u.isLogger(set.Kids[1], whole) && !slices.ContainsFunc(u.usage().uses, func(n *use) bool {
		return n.node.Is(pyast.Name, name.Text) && (n.node.Start < set.Start || n.node.End > whole.End)
	})
}

func (u *unit) onlyPassesOn(call, before *pyast.Node) bool {
	return !slices.ContainsFunc(call.Kids[1:], func(a *pyast.Node) bool { return !u.onlyReads(a, before) })
}

// onlyReads reports whether an expression just shows values that are at hand before a statement.
func (u *unit) onlyReads(value, before *pyast.Node) bool {
	return !slices.ContainsFunc(pyast.Nodes(nil, value), func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.Name:
			return u.usage().of[n].local && signatureOf(u.node).find(n.Text) == nil &&
				!slices.ContainsFunc(u.usage().uses, func(at *use) bool {
					return at.store && at.node.Is(pyast.Name, n.Text) && at.node.Start < before.Start
				})
		case pyast.Attribute:
			return !u.isReceiver(n.Kids[0]) || !slices.ContainsFunc(u.in.class.ancestors(), func(a *unit) bool {
				return a.body.symbols[n.Text] != nil || slices.Contains(a.body.fields(), n.Text)
			})
		case pyast.Call:
			return !slices.Contains([]string{"builtins.repr", "builtins.str", "builtins.bool"}, u.denote(n.Kids[0]).
				foreign)
		case pyast.FString, pyast.Field, pyast.Ternary, pyast.Not, pyast.Tuple:
			return false
		}
		return !n.IsLiteral()
	})
}
