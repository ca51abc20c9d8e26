package pyast

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// MaxName bounds an identifier, which is repeated in the dotted name of all that it contains.
const MaxName = 255

// place is what surrounds a node, as far as it decides which statements are allowed.
type place struct{ function, loop, async, fragment bool }

var reserved = strings.Fields(
	`False None True and as assert async await break class continue def del elif else except finally
	for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// check refuses what tree-sitter's grammar allows and CPython does not.
func (s *source) check(n *syntax.Node, at place) error {
	if n.Kind == Name && n.End-n.Start > MaxName {
		return fmt.Errorf("%w: a name longer than %d bytes", lang.ErrLimit, MaxName)
	}
	problem := misplaced(n, at)
	if problem == "" {
		problem = s.malformed(n)
	}
	if problem != "" {
		return s.errorAt(n.Start, problem)
	}
	for i, c := range n.Children {
		if i > 0 && breaksLine(n, n.Children[i-1], c) {
			return s.errorAt(n.Children[i-1].End-1, "the line ends in the middle of a statement")
		}
		inner := at
		switch {
		case n.Kind == "generator_expression":
			inner.async = true
		case c.Field != "body":
		case n.Kind == Func || n.Kind == Lambda:
			inner = place{function: true, async: n.Children[0].Kind == "async"}
		case n.Kind == Class:
			inner = place{}
		case n.Kind == For || n.Kind == While:
			inner.loop = true
		}
		if c.Named {
			if err := s.check(c, inner); err != nil {
				return err
			}
		}
	}
	return nil
}

// breaksLine reports a line break that tree-sitter skipped as white space.
// The source is flattened, so only a statement or a clause may start a line.
func breaksLine(parent, prev, next *syntax.Node) bool {
	if prev.EndLine >= next.StartLine || parent.Kind == "module" || parent.Kind == Block ||
		strings.HasPrefix(parent.Kind, "string") {
		return false
	}
	return next.Kind != Block && !strings.HasSuffix(next.Kind, "_clause") && prev.Kind != "decorator" &&
		parent.Kind != "format_specifier"
}

func misplaced(n *syntax.Node, at place) string {
	switch n.Kind {
	case Return, "yield", "wildcard_import":
		if at.function == (n.Kind == "wildcard_import") && !at.fragment {
			return "this statement is not allowed in this scope"
		}
	case "break_statement", "continue_statement":
		if !at.loop {
			return "break or continue outside a loop"
		}
	case "await":
		if !at.async {
			return "await outside an async function"
		}
	}
	return ""
}

func (s *source) malformed(n *syntax.Node) string {
	switch n.Kind {
	case Name:
		if name := n.Text(s.text); slices.Contains(reserved, name) {
			return name + " is a keyword"
		}
	case "module", Block:
		return s.badStatements(n)
	case "parameters", "lambda_parameters":
		return s.badParameters(n)
	case "argument_list":
		return s.badArguments(n)
	case "try_statement":
		if !hasChild(n, "except_clause", "except_group_clause") &&
			(hasChild(n, Else) || !hasChild(n, "finally_clause")) {
			return "try without except or finally"
		}
	case Augment:
		if left := n.Child("left"); left.Kind == "pattern_list" || left.Kind == "list_pattern" {
			return "illegal target of an augmented assignment"
		}
	case "expression_statement", Return, Assign:
		if hasChild(n, "named_expression", "as_pattern") || hasChild(n, Splat) && !hasChild(n, ",") {
			return "invalid syntax"
		}
	default:
		if s.isPython2(n) {
			return "Python 2 syntax"
		}
	}
	return ""
}

func (s *source) isPython2(n *syntax.Node) bool {
	switch n.Kind {
	case "print_statement":
		return !hasChild(n, "chevron") // print >> f, x is an expression too.
	case "exec_statement":
		return true
	case Compare:
		return hasChild(n, "<>")
	case "except_clause":
		return hasChild(n, ",")
	case "raise_statement":
		return hasChild(n, "expression_list")
	case "string_start":
		text := strings.ToLower(n.Text(s.text))
		return strings.HasSuffix(text, "`") || strings.HasPrefix(text, "ur")
	case "integer":
		text := strings.ToLower(n.Text(s.text))
		octal := text[0] == '0' && strings.Trim(text, "0_") != "" && strings.Trim(text, "0123456789_") == ""
		return octal || strings.HasSuffix(text, "l")
	}
	return false
}

// badStatements finds two statements with nothing between them.
func (s *source) badStatements(n *syntax.Node) string {
	for i := 1; i < len(n.Children); i++ {
		prev, next := n.Children[i-1], n.Children[i]
		if prev.Named && next.Named && prev.EndLine == next.StartLine {
			return "statements run together"
		}
	}
	return ""
}

func (s *source) badParameters(n *syntax.Node) string {
	seen := map[string]bool{}
	var last string
	var defaults, starred, closed bool
	for _, c := range named(n) {
		if c.Kind == "tuple_pattern" {
			return "Python 2 syntax"
		}
		text := s.parameterName(c)
		name := strings.TrimLeft(text, "*")
		switch {
		case seen[name]:
			return "duplicate parameter " + text
		case closed, starred && (text == "/" || text == "*"+name):
			return "parameters are out of order"
		case name != text:
			starred, closed = true, strings.HasPrefix(text, "**")
		case c.Child("value") != nil:
			defaults = true
		case defaults && !starred && text != "/":
			return "a parameter without a default follows one with a default"
		}
		seen[name], last = true, text
	}
	if last == "*" {
		return "named parameters must follow a bare *"
	}
	return ""
}

func (s *source) badArguments(n *syntax.Node) string {
	seen := map[string]bool{}
	var byName, unpacked bool
	for _, c := range named(n) {
		switch {
		case c.Kind == Keyword:
			name := c.Child("name").Text(s.text)
			if seen[name] {
				return "repeated keyword argument " + name
			}
			seen[name], byName = true, true
		case c.Kind == DictSplat:
			unpacked = true
		case unpacked, byName && s.text[c.Start] != '*':
			return "a positional argument follows a keyword argument"
		}
	}
	return ""
}

func hasChild(n *syntax.Node, kinds ...string) bool {
	return slices.ContainsFunc(n.Children, func(c *syntax.Node) bool { return slices.Contains(kinds, c.Kind) })
}

func named(n *syntax.Node) []*syntax.Node {
	var out []*syntax.Node
	for _, c := range n.Children {
		if c.Named {
			out = append(out, c)
		}
	}
	return out
}
