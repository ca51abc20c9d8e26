package pyast

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"assay/plugins/lang/syntax"
)

// sameKind merges the kinds that the grammar tells apart only by position or brackets.
var sameKind = map[string]string{
	"expression_list": Tuple, "pattern_list": Tuple, "tuple_pattern": Tuple,
	"list_pattern": List, "list_splat_pattern": Splat, "argument_list": Group,
	"generic_type": Subscript, "splat_type": Splat,
}

func (s *source) node(n *syntax.Node, kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Kids: kids, Line: s.line(n.Start), Start: n.Start, End: n.End}
}

// name applies the normalisation by which Python compares identifiers.
func (s *source) name(n *syntax.Node) string { return norm.NFKC.String(n.Text(s.text)) }

func (s *source) all(nodes []*syntax.Node) []*Node {
	out := make([]*Node, len(nodes))
	for i, n := range nodes {
		out[i] = s.lower(n)
	}
	return out
}

func (s *source) lower(n *syntax.Node) *Node {
	switch n.Kind {
	case Block:
		return s.block(n)
	case Name:
		return s.node(n, Name, s.name(n))
	case "true", "false", "none", "ellipsis":
		return s.node(n, Constant, n.Text(s.text))
	case "integer", "float":
		return s.node(n, Number, numberValue(n.Text(s.text)))
	case String, "concatenated_string":
		return s.stringLiteral(n)
	case Keyword:
		return s.node(n, Keyword, s.name(n.Child("name")), s.lower(n.Child("value")))
	case Assign:
		return s.assignment(n)
	case Lambda:
		return s.node(n, Lambda, "", s.parameters(n), s.lower(n.Child("body")))
	case Func, Class, "decorated_definition":
		return s.definition(n)
	case Imports, "import_from_statement", "future_import_statement":
		return s.imports(n)
	case "parenthesized_expression", Expression, "decorator", "tuple_pattern":
		return s.wrapper(n)
	}
	return liftStar(s.operation(n))
}

// operation lowers a node that is made of its named children.
func (s *source) operation(n *syntax.Node) *Node {
	switch n.Kind {
	case Attribute:
		return s.node(n, Attribute, s.name(n.Child("attribute")), s.lower(n.Child("object")))
	case Call:
		return s.call(n)
	case "dotted_name":
		if parts := named(n); len(parts) > 1 {
			return s.dottedName(parts)
		}
	}
	out := s.node(n, cmp.Or(sameKind[n.Kind], n.Kind), "", s.all(named(n))...)
	switch n.Kind {
	case Augment:
		out.Text = strings.TrimSuffix(operators(n), "=")
	case Binary, Boolean, Compare, Unary, "union_type":
		out.Text = operators(n)
	case Yield:
		out.Text = strings.TrimPrefix(operators(n)[len(Yield):], ",")
	case Slice:
		for _, c := range n.Children {
			if c.Named {
				out.Text += "_"
			} else {
				out.Text += ":"
			}
		}
	case Subscript:
		if hasChild(n, ",") {
			index := s.node(named(n)[1], Tuple, "", out.Kids[1:]...)
			index.End, out.Kids = out.Kids[len(out.Kids)-1].End, []*Node{out.Kids[0], index}
		}
	case For, ForIn, "with_statement":
		out.Async = hasChild(n, "async")
	}
	return out
}

// dottedName lowers the a.b of "case a.b:" like any other attribute. A lone name there may be a capture.
func (s *source) dottedName(parts []*syntax.Node) *Node {
	out := s.lower(parts[0])
	for _, part := range parts[1:] {
		out = s.node(part, Attribute, s.name(part), out)
		out.Start = parts[0].Start
	}
	return out
}

// liftStar mends *a.b and *a(), which the grammar may read as if the star were part of a.
func liftStar(n *Node) *Node {
	if n.Kind != Attribute && n.Kind != Call && n.Kind != Subscript && n.Kind != Binary || n.Kids[0].Kind != Splat {
		return n
	}
	star := n.Kids[0]
	n.Kids[0] = star.Kids[0]
	n.Start, star.End, star.Kids[0] = n.Kids[0].Start, n.End, n
	return star
}

// wrapper lowers a node that holds one expression, or else a tuple.
func (s *source) wrapper(n *syntax.Node) *Node {
	out := s.node(n, Tuple, "", s.all(named(n))...)
	if len(out.Kids) == 1 && !hasChild(n, ",") {
		out = out.Kids[0]
	}
	if n.Kind == Expression && out.Kind != Assign && out.Kind != Augment && out.Kind != Declaration {
		return s.node(n, Expression, "", out)
	}
	out.Parenthesized = out.Parenthesized || n.Kind == "parenthesized_expression"
	return out
}

func operators(n *syntax.Node) string {
	var words []string
	for _, c := range n.Children {
		if !c.Named {
			words = append(words, c.Kind)
		}
	}
	return strings.Join(words, ",")
}

func (s *source) block(n *syntax.Node) *Node { return s.node(n, Block, "", s.all(named(n))...) }

func (s *source) call(n *syntax.Node) *Node {
	out := s.node(n, Call, "", s.lower(n.Child("function")))
	if args := s.lower(n.Child("arguments")); args.Kind == Group {
		out.Kids = append(out.Kids, args.Kids...)
	} else {
		out.Kids = append(out.Kids, args)
	}
	return out
}

func (s *source) assignment(n *syntax.Node) *Node {
	right, hint := n.Child("right"), n.Child("type")
	if right == nil {
		return s.node(n, Declaration, "", s.lower(n.Child("left")), s.lower(hint))
	}
	out := s.node(n, Assign, "", s.lower(n.Child("left")), s.lower(right))
	if hint != nil {
		out.Kids = append(out.Kids, s.lower(hint))
	}
	return out
}

func (s *source) definition(n *syntax.Node) *Node {
	decorators := s.node(n, Group, "")
	if inner := n.Child("definition"); inner != nil {
		parts := named(n)
		decorators.Kids, n = s.all(parts[:len(parts)-1]), inner
	}
	head := s.parameters(n)
	if bases := n.Child("superclasses"); bases != nil {
		head = s.lower(bases)
	}
	out := s.node(n, n.Kind, s.name(n.Child("name")), head, s.block(n.Child("body")), decorators)
	out.Async = hasChild(n, "async")
	if hint := n.Child("return_type"); hint != nil {
		out.Kids = append(out.Kids, s.lower(hint))
	}
	return out
}

func (s *source) parameters(owner *syntax.Node) *Node {
	out := s.node(owner, Group, "")
	list := owner.Child("parameters")
	if list == nil {
		return out
	}
	out.Start, out.End = list.Start, list.End
	for _, c := range named(list) {
		param := s.node(c, Param, s.parameterName(c))
		for _, field := range []string{"value", "type"} {
			if part := c.Child(field); part != nil {
				param.Kids = append(param.Kids, s.lower(part))
			}
		}
		out.Kids = append(out.Kids, param)
	}
	return out
}

func (s *source) parameterName(n *syntax.Node) string {
	if strings.HasSuffix(n.Kind, "_parameter") {
		n = n.Children[0]
	}
	return s.unspaced(n)
}

func (s *source) unspaced(n *syntax.Node) string { return strings.Join(strings.Fields(s.name(n)), "") }

func (s *source) imports(n *syntax.Node) *Node {
	out, from := s.node(n, Imports, ""), n.Child("module_name")
	if from != nil {
		out.Text = s.unspaced(from)
	} else if n.Kind != Imports {
		out.Text = future
	}
	for _, c := range named(n) {
		if c == from {
			continue
		}
		what := s.unspaced(cmp.Or(c.Child("name"), c))
		// "import a.b" binds a.
		bound, _, _ := strings.Cut(what, ".")
		name := s.node(c, Import, bound)
		if alias := c.Child("alias"); alias != nil {
			name.Text, name.Aliased = s.name(alias), true
		}
		if out.Text != "" {
			name.Kids = append(name.Kids, s.node(c, Word, out.Text))
		}
		name.Kids = append(name.Kids, s.node(c, Word, what))
		out.Kids = append(out.Kids, name)
	}
	return out
}

// future is the module whose imports only instruct the compiler.
const future = "__future__"
