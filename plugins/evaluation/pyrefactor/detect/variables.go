package detect

import (
	"assay/plugins/evaluation/pyrefactor/project"
	"assay/plugins/evaluation/pyrefactor/pyast"
)

// minEdited is how alike a variable's value and the expression that it replaced must be, if they are not the same.
const minEdited = 0.7

// maxEditedTries bounds the inexact comparisons in one function.
const maxEditedTries = 100

// extractedVariables finds new variables that are read where their value used to be written out.
func extractedVariables(a, b *locals, taken map[string]bool) []Local {
	byShape, byHeadline := vanished(a.def, b.def)
	var out []Local
	var tries int
	eachStore(b.def, func(name string, value *pyast.Node) {
		if taken[name] || b.reads[name] == 0 || value.Local {
			return
		}
		replaced, best := byShape[value.Shape()], minEdited
		exact := replaced != nil
		for _, old := range byHeadline[headline(value)] {
			if tries++; exact || tries > maxEditedTries {
				break
			}
			if score := dice(BagOf(old), BagOf(value)); score >= best {
				replaced, best = old, score
			}
		}
		if replaced != nil {
			taken[name] = true
			out = append(out, Local{Type: ExtractVariable, NewName: name, Value: value, Replaced: replaced})
		}
	})
	return out
}

// vanished indexes the expressions that before uses directly, rather than
// through a variable, more often than after does.
func vanished(before, after *project.Def) (map[uint64]*pyast.Node, map[string][]*pyast.Node) {
	was, is := Count((*pyast.Node).Shape, before.Body), Count((*pyast.Node).Shape, after.Body)
	eachStore(before, func(_ string, value *pyast.Node) { was[value.Shape()]-- })
	eachStore(after, func(_ string, value *pyast.Node) { is[value.Shape()]-- })
	byShape, byHeadline := map[uint64]*pyast.Node{}, map[string][]*pyast.Node{}
	before.Body.Walk(func(n *pyast.Node) bool {
		if shape := n.Shape(); was[shape] > is[shape] && byShape[shape] == nil {
			byShape[shape] = n
			byHeadline[headline(n)] = append(byHeadline[headline(n)], n)
		}
		return n.Kind != pyast.Func && n.Kind != pyast.Class
	})
	return byShape, byHeadline
}

func eachStore(def *project.Def, visit func(name string, value *pyast.Node)) {
	def.Body.Walk(func(n *pyast.Node) bool {
		if (n.Kind == pyast.Assign || n.Kind == "named_expression") && n.Kids[0].Local {
			visit(n.Kids[0].Text, n.Kids[1])
		}
		return n.Kind != pyast.Func && n.Kind != pyast.Class
	})
}
