package replay

import (
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

var loops = []string{"for_statement", "enhanced_for_statement", "while_statement", "do_statement"}

// returnsIn lists the return statements that leave some code, and not just a lambda or a class in it.
func returnsIn(code *syntax.Node) (found []*syntax.Node) {
	code.Walk(func(n *syntax.Node) bool {
		if n.Kind == "return_statement" {
			found = append(found, n)
		}
		return n.Kind != "lambda_expression" && n.Kind != "class_body"
	})
	return found
}

// jumpsOut reports whether some code has a break, a continue or a yield whose target is outside it.
func (s *source) jumpsOut(code *syntax.Node) bool {
	return find(code, func(n *syntax.Node) bool {
		targets := loops
		switch {
		case n.Kind == "yield_statement":
			targets = []string{"switch_expression"}
		case n.Kind != "break_statement" && n.Kind != "continue_statement":
			return false
		case java.First(n) != nil:
			target := s.around(n, "labeled_statement")
			return !holds(code, target) || s.Code(java.First(target)) != s.Code(java.First(n))
		case n.Kind == "break_statement":
			targets = append([]string{"switch_expression"}, loops...)
		}
		return !holds(code, s.around(n, targets...))
	}) != nil
}

// onAllPaths reports whether each way through a statement either leaves the method, or has a statement that fits.
func onAllPaths(n *syntax.Node, fits func(*syntax.Node) bool) bool {
	if n == nil {
		return false
	}
	all := func(part *syntax.Node) bool { return onAllPaths(part, fits) }
	switch n.Kind {
	case "return_statement", "throw_statement":
		return true
	case "", "block", "constructor_body", "synchronized_statement", "catch_clause":
		return slices.ContainsFunc(n.Children, all)
	case "if_statement":
		return all(n.Child("consequence")) && all(n.Child("alternative"))
	case "try_statement", "try_with_resources_statement":
		return all(n.Child("body")) && !slices.ContainsFunc(n.Children, func(part *syntax.Node) bool {
			return part.Kind == "catch_clause" && !all(part)
		})
	}
	return fits(n)
}

func neverEnds(code *syntax.Node) bool {
	return onAllPaths(code, func(*syntax.Node) bool { return false })
}

// assigns reports whether a variable has a value after some statements.
func (s *source) assigns(code *syntax.Node, v variable) bool {
	return onAllPaths(code, func(n *syntax.Node) bool {
		e := java.First(n)
		return n.Kind == "expression_statement" && e != nil && e.Kind == "assignment_expression" &&
			s.Code(e.Child("left")) == s.Code(v.name)
	})
}

// hasValueAt reports whether a variable is sure to have a value when a node is reached.
func (s *source) hasValueAt(v variable, at *syntax.Node) bool {
	for ; v.blank && at != v.scope; at = s.parent[at] {
		if slices.ContainsFunc(statementsIn(s.parent[at]), func(earlier *syntax.Node) bool {
			return v.name.End <= earlier.Start && earlier.End <= at.Start && s.assigns(earlier, v)
		}) {
			return true
		}
	}
	return !v.blank
}
