package explain

import (
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// constant returns the value of a constant that is read in place of its name, and that nothing sets again.
func (s names) constant(sym *symbol) *flow.Code {
	u := sym.as(variable)
	// A class's public variable is a setting, which code outside the project may already override.
	isOpened := u != nil && s.opened[sym.name] && (u.in.class == nil || !sym.isPublic())
	if u == nil || !s.isAlone(sym) && !isOpened || u.in.readsBody() ||
		!u.isFrozen(u.value(), 0) && (!s.isAlone(sym) || !s.isTable(u)) ||
		sym.in.module.tree.count("."+sym.name+" =", "."+sym.name+" +=") > 0 ||
		u.in.class != nil && sym.in.module.tree.count(sym.name+" =", sym.name+":") > 1 {
		return nil
	}
	return &flow.Code{Node: u.value(), Scope: names{s.comparison, u, s.inlining}}
}

// isConstant reports whether a variable's value is made of literals, and cannot change.
func (u *unit) isConstant() bool {
	return u != nil && u.kind == variable && isImmutable(u.value())
}

func isImmutable(value *pyast.Node) bool {
	return !slices.ContainsFunc(pyast.Nodes(nil, value), func(n *pyast.Node) bool {
		return !n.IsLiteral() && n.Kind != pyast.Tuple && n.Kind != pyast.Unary && n.Kind != pyast.Binary
	})
}

// isFrozen reports whether an expression gives an equal value whenever it is evaluated, and one that cannot change.
func (u *unit) isFrozen(n *pyast.Node, depth int) bool {
	parts := n.Kids
	switch n.Kind {
	case pyast.Tuple:
		return u.holdsFrozen(n, depth)
	case pyast.Name, pyast.Attribute:
		m := u.denote(n)
		v := m.symbol.as(variable)
		return strings.HasPrefix(m.foreign, "re.") || v != nil && v.in.class == nil && depth < maxDepth &&
			v.isFrozen(v.value(), depth+1) && !m.symbol.isSetAgain()
	case pyast.Call:
		callee := u.denote(n.Kids[0]).foreign
		if parts = parts[1:]; callee != "re.compile" {
			return callee == "builtins.frozenset" && len(parts) == 1 && u.holdsFrozen(parts[0], depth)
		}
	case pyast.Unary, pyast.Binary, pyast.Keyword, pyast.FString, pyast.Field:
	default:
		return n.IsLiteral()
	}
	return !slices.ContainsFunc(parts, func(k *pyast.Node) bool { return !u.isFrozen(k, depth) })
}

// holdsFrozen reports whether n is a display of frozen values, classes and functions.
func (u *unit) holdsFrozen(n *pyast.Node, depth int) bool {
	return displays[n.Kind] && !slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool {
		m := u.denote(k)
		isFixed := m.symbol.as(class) != nil || m.symbol.as(function) != nil ||
			m.foreign != "" && u.isFixedForeign(k, m)
		return !isFixed && !u.isFrozen(k, depth) && (k.Kind != "pair" || !u.holdsFrozen(k, depth))
	})
}

var (
	displays     = words("tuple list set dictionary pair")
	tableReaders = words("get items keys values index count")
	tableTakers  = words("len sorted list tuple set frozenset")
)

// isTable reports whether a module's variable is a list, a set or a dictionary that its users only look into.
func (c *comparison) isTable(u *unit) bool {
	return u.in.class == nil && u.holdsFrozen(u.value(), 0) &&
		!slices.ContainsFunc(u.module().tree.units(c.read), func(user *unit) bool {
			return user.usage().words[u.name()] && slices.ContainsFunc(user.usage().uses, func(n *use) bool {
				if n.node.Kind == pyast.Import {
					return n.node.Aliased && user.denote(n.node).symbol == u.symbol
				}
				return n.node.Text == u.name() && !n.local && !user.looksInto(n)
			})
		})
}

// looksInto reports whether a use of a container neither changes it nor keeps it.
func (u *unit) looksInto(n *use) bool {
	switch in := n.parent; {
	case in == nil:
		return false
	case in.Kind == pyast.Subscript:
		return in.Kids[0] == n.node && !slices.ContainsFunc(pyast.Nodes(nil, u.node), func(k *pyast.Node) bool {
			return slices.Contains(targetsOf(k), in)
		})
	case in.Kind == pyast.Attribute:
		return tableReaders[in.Text]
	case in.Kind == pyast.Call:
		m := u.denote(in.Kids[0])
		return tableTakers[strings.TrimPrefix(m.foreign, "builtins.")] ||
			in.Callee() == "join" && in.Kids[0].Kind == pyast.Attribute && in.Kids[0].Kids[0].Kind == pyast.String
	case in.Kind == pyast.Compare && (in.Text == "in" || in.Text == "not in" || in.Text == "not,in"),
		in.Kind == pyast.For, in.Kind == pyast.ForIn:
		return in.Kids[1] == n.node
	}
	return false
}
