package flow

import (
	"slices"

	"assay/plugins/lang/python/pyast"
)

var (
	// scalars are the builtins whose objects are no tuples, and scalarResults the functions that give one.
	scalars       = set("builtins.bool builtins.bytes builtins.float builtins.int builtins.str")
	scalarResults = set("bool bytes float int len repr str type os.path.basename os.path.dirname os.path.join")
)

// isScalar reports whether an expression is known not to give a tuple, which % would take for several values.
func (b *builder) isScalar(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Attribute:
		return n.Text == "__name__" || n.Text == "__qualname__"
	case pyast.Call:
		return scalarResults[b.calls(n)] || b.method(n) == "join" && b.isText(n.Kids[0].Kids[0])
	case pyast.Name:
		v, f := b.frame.find(n.Text)
		return v != nil && !v.global && f.holdsScalar(n.Text)
	}
	return false
}

// holdsScalar reports whether a variable is only ever an exception, or a parameter that is declared to be a scalar.
func (f *frame) holdsScalar(name string) bool {
	var caught []*pyast.Node
	own(f.node, func(n *pyast.Node) {
		if n.Kind == "except_clause" && n.Kids[0].Kind == "as_pattern" {
			caught = append(caught, pyast.Nodes(nil, n.Kids[0].Kids[1])...)
		}
	})
	bindings, _ := bindingsOf(f.node)
	return !slices.ContainsFunc(bindings[name], func(by binding) bool {
		if by.node.Kind != pyast.Param {
			return !slices.Contains(caught, by.node)
		}
		last := len(by.node.Kids) - 1
		return by.node.Text != name || last < 0 || by.node.Kids[last].Kind != pyast.Hint ||
			!f.isScalarType(by.node.Kids[last].Kids[0])
	})
}

func (f *frame) isScalarType(n *pyast.Node) bool {
	if n.Is(pyast.Binary, "|") {
		return f.isScalarType(n.Kids[0]) && f.isScalarType(n.Kids[1])
	}
	return n.Is(pyast.Constant, "None") || n.Kind == pyast.Name && scalars[f.scope.Global(n).ID]
}
