package slips

import (
	"slices"

	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

func dropStatement(s *source, n *syntax.Node) []mistake {
	function := s.function(n)
	if function == nil || !s.blocks[s.parents[n].Kind] || !s.isMissed(n, function) {
		return nil
	}
	// Nobody leaves a function empty by mistake.
	isOther := func(other *syntax.Node) bool { return other != n && !s.isInert(other) }
	if !slices.ContainsFunc(parts(function.Child("body")), isOther) {
		return nil
	}
	return []mistake{{DroppedStatement, s.remove(n)}}
}

// isMissed reports whether a function would act differently without a simple statement.
func (s *source) isMissed(statement, function *syntax.Node) bool {
	n := action(statement)
	switch {
	case s.calls[n.Kind]:
		return n != statement
	case s.effects[n.Kind]:
		return true
	case s.exits[n.Kind]:
		// A bare exit may be the last thing that would run anyway, and a compiler asks for the others.
		return !s.typed && len(parts(n)) > 0 && !isZero(s.code(parts(n)[0]))
	case !s.assignments[n.Kind] || n.Child("right") == nil:
		return false
	}
	target := s.code(n.Child("left"))
	isLocal := slices.Contains(s.locals(function), target) || s.isParameter(function, target)
	switch {
	case isLocal && !s.reads(function, target, n.End):
		return false
	case s.updates(n):
		return true
	case len(s.introduced(n, statement)) > 0:
		return false // Its next use would only raise an error, which any linter foresees.
	case isZero(s.code(n.Child("right"))):
		return false // It may have that value already, or get another before it is read.
	case isLocal && s.isParameter(function, target):
		// One that always runs tends to be a conversion, which most arguments do not need.
		return s.parents[statement] != function.Child("body")
	}
	// A compiler notices a local variable or a final field that gets no value.
	return !s.typed || !isLocal && s.parents[statement].Kind != "constructor_body"
}

var zeros = words(`None null nil False false 0 0L 0.0 "" '' [] {} ()`)

func isZero(code string) bool { return zeros[code] }

func dropBranch(s *source, n *syntax.Node) []mistake {
	parent := s.parents[n]
	if s.function(n) == nil {
		return nil
	}
	switch {
	case n.Kind == "if_statement" && s.blocks[parent.Kind] && n.Child("alternative") == nil:
		if s.acts(n.Child("consequence")) && !s.isShortcut(n) {
			return []mistake{{DroppedBranch, s.remove(n)}}
		}
	case n.Field == "alternative" && parent.Kind == "if_statement" || s.cases[n.Kind]:
		returns := contains(n, func(n *syntax.Node) bool { return s.exits[n.Kind] && len(parts(n)) > 0 })
		if s.typed && returns || !s.acts(n) {
			return nil
		}
		if before := parent.Children[max(0, slices.Index(parent.Children, n)-1)]; before.Kind == "else" {
			return []mistake{{DroppedBranch, edit{before.Start, n.End, ""}}}
		}
		return []mistake{{DroppedBranch, s.remove(n)}}
	}
	return nil
}

// acts reports whether there is code under n that does something.
func (s *source) acts(n *syntax.Node) (found bool) {
	s.walkLive(n, func(n *syntax.Node) bool {
		found = found || s.calls[n.Kind] || s.assignments[n.Kind] || s.exits[n.Kind] || s.effects[n.Kind]
		return !found
	})
	return found
}

// isShortcut reports whether an if statement returns early for an empty or a trivial input.
// The code after it tends to come to the same result, only slower.
func (s *source) isShortcut(statement *syntax.Node) bool {
	body := parts(statement.Child("consequence"))
	return len(body) == 1 && body[0].Kind == "return_statement" &&
		trivialInput().MatchString(s.code(statement.Child("condition")))
}

var trivialInput = lazy.Regexp(`^not [\w.]+$|== [01]\)?$|isEmpty\(\)|this == |== this\b|^self is \w+$`)

func dropDecorator(s *source, n *syntax.Node) []mistake {
	if !s.decorators[n.Kind] {
		return nil
	}
	return []mistake{{DroppedDecorator, s.remove(n)}}
}

func dropAwait(s *source, n *syntax.Node) []mistake {
	if !s.awaits[n.Kind] {
		return nil
	}
	return []mistake{{DroppedAwait, replace(n, s.code(parts(n)[0]))}}
}
