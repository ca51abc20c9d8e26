package replay

import (
	"cmp"
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// fragment is some statements in a row, or an expression, of the source method.
type fragment struct {
	// code spans them, and has them as its children.
	code    *syntax.Node
	isValue bool
	// likeness to the commit's extracted method is between 0 and 1.
	likeness float64
}

// minLikeness keeps a few common words from passing for the extracted code.
const minLikeness = 0.25

// noWords come and go when code is extracted.
var noWords = []string{"return", "final", "this", "(", ")", "{", "}", ";", ",", "."}

// words counts the names, literals and keywords of some code.
func (s *source) words(n *syntax.Node, into map[string]int) (total int) {
	n.Walk(func(n *syntax.Node) bool {
		whole := len(n.Children) == 0 || n.Kind == "string_literal"
		if text := s.Code(n); whole && !java.IsComment(n) && !slices.Contains(noWords, text) {
			into[text]++
			total++
		}
		return !whole
	})
	return total
}

// fragments lists the code that the commit's method may have been made of, the most alike first.
// At least half of a fragment's words are in that method, or are what the commit passes to it.
func (w *work) fragments() (all []fragment) {
	made, wanted := w.source(w.Made.Class.File), map[string]int{}
	size := made.words(w.Made.Body(), wanted)
	for _, argument := range w.passed() {
		w.source(w.Edited.Class.File).words(argument, wanted)
	}
	consider := func(nodes []*syntax.Node, isValue bool, counts map[string]int, total int) {
		shared := 0
		for word, n := range counts {
			shared += min(n, wanted[word])
		}
		if likeness := 2 * float64(
			min(shared, size),
		) / float64(
			total+size,
		); 2*shared >= total &&
			likeness >= minLikeness {
			all = append(all, fragment{span(nodes), isValue, likeness})
		}
	}
	w.Source.Body().Walk(func(n *syntax.Node) bool {
		if isValue(n) && w.from.parent[n].Kind != "expression_statement" && !w.from.isAssigned(n) {
			counts := map[string]int{}
			consider([]*syntax.Node{n}, true, counts, w.from.words(n, counts))
		}
		statements := statementsIn(n)
		if rest := n.Child("alternative"); n.Kind == "if_statement" && rest != nil && rest.Kind != "block" {
			statements = []*syntax.Node{rest}
		}
		for start := range statements {
			counts, total := map[string]int{}, 0
			for end := start; end < len(statements) && total <= 2*size; end++ {
				total += w.from.words(statements[end], counts)
				consider(statements[start:end+1], false, counts, total)
			}
		}
		return n.Kind != "class_body" && n.Kind != "switch_label" && n.Kind != "modifiers"
	})
	slices.SortStableFunc(all, func(a, b fragment) int { return cmp.Compare(b.likeness, a.likeness) })
	return all
}

// passed lists the arguments of the commit's first call of its method.
func (w *work) passed() []*syntax.Node {
	if w.Edited != nil {
		if calls := java.CallsNamed(w.Made, w.Edited); calls != nil {
			return arguments(calls[0])
		}
	}
	return nil
}

func isValue(n *syntax.Node) bool {
	return slices.Contains([]string{
		"method_invocation", "object_creation_expression", "binary_expression", "ternary_expression",
		"cast_expression", "instanceof_expression", "unary_expression", "array_creation_expression", "array_access",
		"lambda_expression",
	}, n.Kind)
}

func statementsIn(n *syntax.Node) []*syntax.Node {
	if n.Kind != "block" && n.Kind != "constructor_body" && n.Kind != "switch_block_statement_group" {
		return nil
	}
	return slices.DeleteFunc(java.Parts(n), func(part *syntax.Node) bool {
		return part.Kind == "switch_label" || part.Kind == "explicit_constructor_invocation"
	})
}
