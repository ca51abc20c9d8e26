package flow

import (
	"cmp"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// maxInlined bounds how deep helpers and constants are inlined in one another.
const maxInlined = 12

// introspective has what sees the variables or the callers of the code that uses it.
var introspective = set(`builtins.locals builtins.globals builtins.eval builtins.exec builtins.breakpoint
	sys._getframe inspect.currentframe inspect.stack`)

// meaning asks about a Name or a chain of attributes, unless it starts at a variable.
func (b *builder) meaning(n *pyast.Node) Meaning {
	root, _ := n.Chain()
	if root.Kind != pyast.Name {
		return Meaning{}
	}
	v, _ := b.frame.find(root.Text)
	switch {
	case v == nil:
	case v.global: // This very code may set it.
		m := b.frame.scope.Global(n)
		m.Fixed, m.Inline, m.Value = false, false, nil
		return m
	case !v.imported:
		return Meaning{}
	case b.depth == 0:
		b.emit(opLoad, "", v.register) // The import must come first.
	}
	return b.frame.scope.Global(n)
}

func (b *builder) canOpen(n *pyast.Node) bool {
	return len(b.open) <= maxInlined && !slices.Contains(b.open, n)
}

// global gives the value of what a name stands for.
func (b *builder) global(n *pyast.Node, m Meaning) register {
	switch {
	case m.Value != nil && b.canOpen(m.Value.Node):
		outer := b.place
		defer func() { b.place = outer }()
		b.frame, b.open = &frame{scope: m.Value.Scope}, append(slices.Clip(b.open), m.Value.Node)
		return b.expression(m.Value.Node)
	case m.ID == "" || introspective[m.ID]:
		return b.unknown(n.Text)
	case m.Computed:
		return b.emit(opCall, m.ID)
	case m.Fixed:
		return b.constant(b.of(opFixed, m.ID))
	}
	return b.emit(opRead, m.ID)
}

func (b *builder) attributeName(n *pyast.Node) string {
	return cmp.Or(b.frame.scope.Attribute(n).Name, n.Text)
}

// attribute reads one of an object.
func (b *builder) attribute(n *pyast.Node, m Meaning, object register) register {
	name := cmp.Or(m.Name, n.Text)
	switch {
	case m.ID != "" && m.Method:
		return b.emit(opPure, "method "+m.ID, object)
	case m.ID != "" || m.Value != nil:
		return b.global(n, m)
	case m.Computed && m.Inline && b.canOpen(m.Function.Node) && resumedBy(m.Function.Node) == "" &&
		len(parameters(m.Function.Node)) == 1:
		return b.inline(*m.Function, nil, []register{object})
	case m.Computed:
		return b.emit(opCall, "."+name, object)
	case m.Fixed && (m.Function != nil || !b.constructs):
		return b.emit(opMember, name, object)
	}
	return b.emit(opAttribute, name, object)
}

var literals = map[string]op{
	pyast.Constant: opSingleton, pyast.Number: opNumber, pyast.String: opString, pyast.Bytes: opBytes,
}

// literal is nil for anything but a string, a number or a constant.
func (b *builder) literal(n *pyast.Node) *value {
	switch {
	case n.IsLiteral():
		return b.of(literals[n.Kind], n.Text)
	case n.Is(pyast.Unary, "-") && n.Kids[0].Kind == pyast.Number:
		return b.of(opNumber, "-"+n.Kids[0].Text)
	}
	return nil
}

// known returns the value of an expression, such as a default, that is the same whenever it is evaluated, or nil.
func (b *builder) known(code Code) *value {
	b.spend(1000) // Constants may be defined by each other.
	n := code.Node
	if n.Kind == pyast.Tuple {
		items := make([]*value, len(n.Kids))
		for i, k := range n.Kids {
			items[i] = b.known(Code{Node: k, Scope: code.Scope})
			if items[i] == nil {
				return nil
			}
		}
		return b.of(opTuple, "", items...)
	}
	if root, _ := n.Chain(); root.Kind == pyast.Name {
		if m := code.Scope.Global(n); m.Value != nil {
			return b.known(*m.Value)
		} else if m.Fixed && m.ID != "" {
			return b.of(opFixed, m.ID)
		}
	}
	return b.literal(n)
}
