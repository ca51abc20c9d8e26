package slips

import (
	"bytes"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// source is a parsed file.
type source struct {
	*lang.File
	*grammar
	root    *syntax.Node
	parents map[*syntax.Node]*syntax.Node
	// starts has the offset of each line, and then the text's length.
	starts   []int
	localsOf map[*syntax.Node][]string
}

// parse returns nil for a file that is absent or does not parse.
func parse(f *lang.File) *source {
	if f == nil || f.Err != nil {
		return nil
	}
	s := &source{File: f, grammar: grammars[f.Language.Name()], parents: map[*syntax.Node]*syntax.Node{}}
	root, err := syntax.Parse(f.Tree.Context(), s.parser(), f.Text)
	if err != nil || root.FirstBroken() != nil {
		return nil
	}
	s.root, s.starts, s.localsOf = root, lineStarts(f.Text), map[*syntax.Node][]string{}
	root.Walk(func(n *syntax.Node) bool {
		for _, child := range n.Children {
			s.parents[child] = n
		}
		return true
	})
	return s
}

// accepts reports whether a text may stand in for the file's.
func (s *source) accepts(text []byte) bool {
	next := parse(s.With(text))
	return next != nil && !bytes.Equal(text, s.Text) && (s.parses == nil || s.parses(next.File)) &&
		(!s.refusesUnused || next.unused() <= s.unused())
}

// mistake is an edit that makes the code wrong.
type mistake struct {
	kind Kind
	edit
}

// mistakes lists those that need no knowledge of what the file was before.
func (s *source) mistakes() []mistake {
	rules := []func(*source, *syntax.Node) []mistake{
		dropStatement, dropBranch, dropDecorator, dropAwait,
		swapArguments, changeOperator, changeConstant, changeBoundary, reorderEffects,
	}
	if s.more != nil {
		rules = append(rules, s.more)
	}
	var found []mistake
	s.walkLive(s.root, func(n *syntax.Node) bool {
		for _, rule := range rules {
			found = append(found, rule(s, n)...)
		}
		return !s.imports[n.Kind]
	})
	return found
}

// walkLive is like [syntax.Node.Walk], but passes over inert code.
func (s *source) walkLive(n *syntax.Node, visit func(*syntax.Node) bool) {
	n.Walk(func(n *syntax.Node) bool { return !s.isInert(n) && visit(n) })
}

// logging is left alone, since few would call a lost line of a log a change of behaviour.
var logging = lazy.Regexp(`(?i)^(\w+\.)*_?(log|logger|logging|slog|\w+_log|display|warnings)\.\w+\(`)

func (s *source) isInert(n *syntax.Node) bool {
	if !n.Named || s.inert[n.Kind] || isComment(n) {
		return true
	}
	if n.Kind == "expression_statement" && strings.Contains(action(n).Kind, "string") {
		return true // A docstring.
	}
	start := s.Text[n.Start:min(n.End, n.Start+200)]
	switch kind := n.Kind[strings.LastIndexByte(n.Kind, '_')+1:]; {
	case s.decorators[n.Kind]:
		return s.inertDecorator().Match(start)
	case s.calls[n.Kind] || kind == "statement" || kind == "declaration" || kind == "definition":
		return s.inertText().Match(start) || logging().Match(start)
	}
	return false
}

func isComment(n *syntax.Node) bool { return strings.HasSuffix(n.Kind, "comment") }

// parts returns the children that are neither punctuation nor comments.
func parts(n *syntax.Node) []*syntax.Node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Children), func(c *syntax.Node) bool { return !c.Named || isComment(c) })
}

// find returns the first of n and the nodes under it that matches, or nil.
func find(n *syntax.Node, matches func(*syntax.Node) bool) (found *syntax.Node) {
	n.Walk(func(n *syntax.Node) bool {
		if found == nil && matches(n) {
			found = n
		}
		return found == nil
	})
	return found
}

func contains(n *syntax.Node, matches func(*syntax.Node) bool) bool { return find(n, matches) != nil }

func (s *source) code(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return n.Text(s.Text)
}

func (s *source) spells(n *syntax.Node, code string) bool {
	return string(s.Text[n.Start:n.End]) == code
}

// function returns the innermost one around n, or nil.
func (s *source) function(n *syntax.Node) *syntax.Node {
	for n = s.parents[n]; n != nil && !s.functions[n.Kind]; {
		n = s.parents[n]
	}
	return n
}

// callee is all of a call before its arguments.
func (s *source) callee(call *syntax.Node) string {
	if args := call.Child("arguments"); args != nil {
		return string(s.Text[call.Start:args.Start])
	}
	return ""
}

func lastName(dotted string) string { return dotted[strings.LastIndexAny(dotted, ". ")+1:] }

// action is the expression that a statement consists of, or else the statement.
func action(statement *syntax.Node) *syntax.Node {
	if statement.Kind == "expression_statement" {
		return parts(statement)[0]
	}
	return statement
}

func (s *source) lineAt(offset int) int {
	line, _ := slices.BinarySearch(s.starts, offset+1)
	return min(line, len(s.starts)-1)
}

// lines returns the offsets at which a span starts and ends.
func (s *source) lines(span lang.Span) (start, end int) {
	return s.starts[span.Start-1], s.starts[span.End]
}

func lineStarts(text []byte) []int {
	starts := []int{0}
	for line := range bytes.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}
