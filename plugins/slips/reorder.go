package slips

import (
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// The methods that change their object. Two that append to it do so in order.
var (
	appending = lazy.Regexp(`(?i)^(append|extend|push|write\w*|print(ln|f)?)$`)
	mutating  = lazy.Regexp(`(?i)^(add|addall|insert|put|update|remove|pop|clear|sort|reverse|close|reset)$`)
)

// reorderEffects exchanges two statements of which one depends on the other.
func reorderEffects(s *source, block *syntax.Node) []mistake {
	if !s.blocks[block.Kind] || s.function(block) == nil {
		return nil
	}
	var found []mistake
	statements := parts(block)
	for i := 1; i < len(statements); i++ {
		a, b := statements[i-1], statements[i]
		if s.canMove(a) && s.canMove(b) && s.code(a) != s.code(b) &&
			(s.conflict(a, b) || s.guards(a, b) || s.guards(b, a)) && !s.provides(a, b) {
			found = append(found, mistake{ReorderedEffects, s.swap(a, b)})
		}
	}
	return found
}

// canMove rules out what runs at another time than where it stands, such as a closure.
func (s *source) canMove(statement *syntax.Node) bool {
	later := func(n *syntax.Node) bool {
		return s.functions[n.Kind] || strings.HasPrefix(n.Kind, "lambda") || n.Kind == "func_literal" ||
			n.Kind == "defer_statement" || n.Kind == "generator_expression"
	}
	return !s.isInert(statement) && !s.exits[statement.Kind] && !s.imports[statement.Kind] &&
		!contains(statement, later)
}

// provides reports whether a gives its first value to a variable that b reads. Nobody puts b first by mistake.
func (s *source) provides(a, b *syntax.Node) bool {
	isRead := func(name *syntax.Node) bool { return s.reads(b, s.code(name), 0) }
	return contains(a, func(n *syntax.Node) bool { return slices.ContainsFunc(s.introduced(n, a), isRead) })
}

// guards reports whether a check may leave the function, and another statement changes the function's object.
// Their order then decides whether that change is made. An object whose constructor fails is lost anyway.
func (s *source) guards(check, change *syntax.Node) bool {
	if check.Kind != "if_statement" || check.Child("alternative") != nil {
		return false
	}
	body, function := parts(check.Child("consequence")), s.function(check)
	isConstructor := function.Kind == "constructor_declaration" || s.code(function.Child("name")) == "__init__"
	target, _ := s.changes(action(change))
	return len(body) > 0 && s.exits[body[len(body)-1].Kind] && !isConstructor &&
		(strings.HasPrefix(target, "self.") || strings.HasPrefix(target, "this."))
}

func (s *source) conflict(a, b *syntax.Node) bool {
	first, firstAppends := s.changes(action(a))
	second, secondAppends := s.changes(action(b))
	if first == second {
		// Two changes of one thing may commute, as with a set or a sum.
		return firstAppends && secondAppends
	}
	return first != "" && s.reads(b, first, 0) && !s.onlyAliases(b, first, a) ||
		second != "" && s.reads(a, second, 0) && !s.onlyAliases(a, second, b)
}

// onlyAliases reports whether a reader may just keep the object that a call changes, and so sees the change either way.
func (s *source) onlyAliases(reader *syntax.Node, target string, writer *syntax.Node) bool {
	return s.calls[action(writer).Kind] && !contains(reader, func(n *syntax.Node) bool {
		return n.Field == "condition" && s.reads(n, target, 0) ||
			s.calls[n.Kind] && strings.HasPrefix(s.callee(n), target+".")
	})
}

// changes returns what a statement changes, if that is plain to see, and whether it appends to it.
func (s *source) changes(n *syntax.Node) (target string, appends bool) {
	switch {
	case s.assignments[n.Kind]:
		return s.code(n.Child("left")), false
	case n.Kind == "yield":
		return n.Kind, true
	case s.calls[n.Kind]:
		callee := s.callee(n)
		method := lastName(callee)
		appends = appending().MatchString(method)
		if object, ok := strings.CutSuffix(callee, "."+method); ok && (appends || mutating().MatchString(method)) {
			return object, appends
		}
	}
	return "", false
}
