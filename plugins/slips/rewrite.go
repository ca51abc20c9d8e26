package slips

import (
	"slices"

	"assay/plugins/lang/syntax"
)

// forgettable are the details that get lost or wrong when a body is written from memory.
var forgettable = map[Kind]bool{DroppedBranch: true, ChangedBoundary: true, ChangedConstant: true}

var plainNames = []string{"result", "value", "item", "current", "found", "entry", "data", "part"}

// rewrite writes a function as from memory: it loses a detail and its comments, and its variables get other names.
// So most of its lines differ, and only one difference matters. It returns nil for a function with no variable.
func (s *source) rewrite(lost edit) []byte {
	next := parse(s.With(apply(s.Text, lost)))
	if next == nil {
		return nil
	}
	old := find(s.root, func(n *syntax.Node) bool {
		return s.functions[n.Kind] && n.Start < lost.start && lost.start < n.End
	})
	function := find(next.root, func(n *syntax.Node) bool {
		return old != nil && n.Kind == old.Kind && n.Start == old.Start
	})
	if function == nil {
		return nil
	}
	names := next.otherNames(function)
	if len(names) == 0 {
		return nil
	}
	var edits []edit
	function.Walk(func(n *syntax.Node) bool {
		if isComment(n) {
			edits = append(edits, next.remove(n))
		} else if next.isVariable(n) && names[next.code(n)] != "" {
			edits = append(edits, replace(n, names[next.code(n)]))
		}
		return true
	})
	return apply(next.Text, edits...)
}

// otherNames gives a function's first variables names that it does not use.
func (s *source) otherNames(function *syntax.Node) map[string]string {
	free := slices.DeleteFunc(slices.Clone(plainNames), s.With([]byte(s.code(function))).Mentions)
	names := map[string]string{}
	for _, name := range s.locals(function) {
		// Such a name may also stand for something outside the function, whose renaming would be a second slip.
		shared := contains(function, func(n *syntax.Node) bool {
			isKey := n.Kind == "keyed_element" && s.code(n.Children[0]) == name
			return isKey || n.Kind == "global_statement" || n.Kind == "nonlocal_statement" ||
				n.Kind == "class_definition" || n.Kind == "class_body" ||
				n.Field == "name" && n.Kind == "identifier" && s.code(n) == name && !s.isVariable(n) &&
					s.parents[n].Kind != "keyword_argument"
		})
		if !shared && len(free) > 0 {
			names[name], free = free[0], free[1:]
		}
	}
	return names
}
