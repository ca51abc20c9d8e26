package pyast

import (
	"slices"
	"strings"
)

// Nodes lists roots and what is under them, in source order. Below the
// roots it leaves out each node for which skip, if given, is true, with its kids.
func Nodes(skip func(*Node) bool, roots ...*Node) []*Node {
	var found []*Node
	for _, root := range roots {
		root.Walk(func(n *Node) bool {
			if n != root && skip != nil && skip(n) {
				return false
			}
			found = append(found, n)
			return true
		})
	}
	return found
}

// Equal reports whether two trees are the same code, annotations included.
func Equal(a, b *Node) bool {
	return a.Kind == b.Kind && a.Text == b.Text && a.Async == b.Async && slices.EqualFunc(a.Kids, b.Kids, Equal)
}

// IsDefinition reports whether n defines a function or a class.
func (n *Node) IsDefinition() bool { return n.Kind == Func || n.Kind == Class }

// IsProse reports whether n is a statement that is only a string, as a docstring is.
func (n *Node) IsProse() bool { return n.Kind == Expression && n.Kids[0].Kind == String }

// IsLiteral reports whether n is a single string, number or constant.
func (n *Node) IsLiteral() bool {
	return n.Kind == String || n.Kind == Bytes || n.Kind == Number || n.Kind == Constant
}

// LastName is the c of a.b.c, or "" for anything but a Name or an Attribute.
func (n *Node) LastName() string {
	if n.Kind == Name || n.Kind == Attribute {
		return n.Text
	}
	return ""
}

// Callee is the [Node.LastName] of what n calls, or "" if n is no Call.
func (n *Node) Callee() string {
	if n.Kind != Call {
		return ""
	}
	return n.Kids[0].LastName()
}

// Chain splits x.a.b into x and ".a.b".
func (n *Node) Chain() (root *Node, attributes string) {
	var names []string
	for ; n.Kind == Attribute; n = n.Kids[0] {
		names = append(names, n.Text, ".")
	}
	slices.Reverse(names)
	return n, strings.Join(names, "")
}

// Arguments splits those of a Call. A DictSplat counts among the keywords.
func (n *Node) Arguments() (positional, keywords []*Node) {
	for _, k := range n.Kids[1:] {
		if k.Kind == Keyword || k.Kind == DictSplat {
			keywords = append(keywords, k)
		} else {
			positional = append(positional, k)
		}
	}
	return positional, keywords
}

// Decorators is nil for anything but a definition.
func (n *Node) Decorators() []*Node {
	if !n.IsDefinition() {
		return nil
	}
	return n.Kids[2].Kids
}

// Body lists the statements of a definition or a Block, or the value of a Lambda.
func (n *Node) Body() []*Node {
	switch n.Kind {
	case Func, Class:
		return n.Kids[1].Kids
	case Lambda:
		return n.Kids[1:]
	case Block:
		return n.Kids
	}
	return nil
}

// Default is the default value of a Param, or nil.
func (n *Node) Default() *Node {
	if len(n.Kids) == 0 || n.Kids[0].Kind == Hint {
		return nil
	}
	return n.Kids[0]
}
