package replay

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// source is a file in which one can go from a node to those around it.
type source struct {
	*java.File
	parent map[*syntax.Node]*syntax.Node
}

func newSource(f *java.File) *source {
	s := &source{f, map[*syntax.Node]*syntax.Node{}}
	f.Root.Walk(func(n *syntax.Node) bool {
		for _, child := range n.Children {
			s.parent[child] = n
		}
		return true
	})
	return s
}

// around returns the nearest node of some kinds that holds n, or nil.
func (s *source) around(n *syntax.Node, kinds ...string) *syntax.Node {
	for n = s.parent[n]; n != nil && !slices.Contains(kinds, n.Kind); {
		n = s.parent[n]
	}
	return n
}

// classAt returns the innermost class that holds a node and is not declared in code, or nil.
func (s *source) classAt(n *syntax.Node) (found *java.Class) {
	for _, c := range s.Classes {
		if holds(c.Node, n) {
			found = c
		}
	}
	return found
}

// localBodies lists the bodies of the anonymous and local classes around a node.
func (s *source) localBodies(n *syntax.Node) (bodies []*syntax.Node) {
	c := s.classAt(n)
	for n = s.around(n, "class_body"); n != nil && n.Start > c.Node.Child("body").Start; n = s.around(n, "class_body") {
		bodies = append(bodies, n)
	}
	return bodies
}

// indentOf is the white space at the start of a node's first line.
func (s *source) indentOf(n *syntax.Node) string {
	line := s.Text[bytes.LastIndexByte(s.Text[:n.Start], '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// step is the file's unit of indentation.
func (s *source) step() string {
	for _, c := range s.Classes {
		if first := java.First(c.Node.Child("body")); first != nil && s.indentOf(first) != "" {
			return s.indentOf(first)
		}
	}
	return "    "
}

// isName reports whether a node is a name by itself, which means a variable or a class.
func (s *source) isName(n *syntax.Node) bool {
	if n.Kind != "identifier" {
		return false
	}
	switch p := s.parent[n]; p.Kind {
	case "annotation", "marker_annotation":
		return true
	case "method_reference":
		return n == p.Children[0]
	case "inferred_parameters", "labeled_statement", "break_statement", "continue_statement", "scoped_identifier":
		return false
	}
	return !slices.Contains([]string{"name", "field", "key", "parameters"}, n.Field)
}

// isAssigned reports whether an expression is the target of an assignment, or of ++ or --.
func (s *source) isAssigned(n *syntax.Node) bool {
	p := s.parent[n]
	return p.Kind == "update_expression" || p.Kind == "assignment_expression" && n.Field == "left"
}

func holds(outer, inner *syntax.Node) bool {
	return outer != nil && inner != nil && outer.Start <= inner.Start && inner.End <= outer.End
}

// span stands for the text from one node to another.
func span(nodes []*syntax.Node) *syntax.Node {
	return &syntax.Node{Start: nodes[0].Start, End: nodes[len(nodes)-1].End, Children: nodes}
}

// find lists the nodes in n, which may be nil, that fit.
func find(n *syntax.Node, fits func(*syntax.Node) bool) (found []*syntax.Node) {
	if n != nil {
		n.Walk(func(n *syntax.Node) bool {
			if fits(n) {
				found = append(found, n)
			}
			return true
		})
	}
	return found
}

// has reports whether some node in n has a text.
func (s *source) has(n *syntax.Node, word string) bool {
	return find(n, func(n *syntax.Node) bool { return len(n.Children) == 0 && s.Code(n) == word }) != nil
}

func isCapitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

func capitalise(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}

func uncapitalise(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

// reindent shifts the lines after the first.
func reindent(text, from, to string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if rest, ok := strings.CutPrefix(line, from); ok && line != "" {
			lines[i+1] = to + rest
		}
	}
	return strings.Join(lines, "\n")
}

func isStatic(m *java.Method) bool { return java.HasModifier(m.Node, "static") }

func isVoid(m *java.Method) bool {
	return m.Name == java.Constructor || m.Node.Child("type").Kind == "void_type"
}

func arguments(call *syntax.Node) []*syntax.Node { return java.Parts(call.Child("arguments")) }

func takes(m *java.Method, count int) bool {
	n := len(m.Parameters)
	return count == n || n > 0 && m.Parameters[n-1].Varargs && count >= n-1
}
