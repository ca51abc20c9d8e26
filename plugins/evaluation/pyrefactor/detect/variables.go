package detect

import (
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// minEdited is how alike a variable's value and the expression that it replaced must be, if they are not the same.
const minEdited = 0.7

// maxEditedTries bounds the inexact comparisons in one function.
const maxEditedTries = 100

// extractedVariables finds new variables that are read where their value used to be written out.
func extractedVariables(a, b *locals, taken map[string]bool) []Local {
	byShape, byHeadline := vanished(a.def, b.def)
	was, is := slots(a.def, (*pyast.Node).Shape), slots(b.def, (*pyast.Node).Hash)
	var out []Local
	var tries int
	eachStore(b.def, func(name string, value *pyast.Node) {
		if taken[name] || b.reads[name] == 0 || value.Local {
			return
		}
		replaced, best := byShape[value.Shape()], minEdited
		exact := replaced != nil
		for _, old := range byHeadline[headline(value)] {
			tries++
			if exact || tries > maxEditedTries {
				break
			}
			if score := project.BagOf(old).Dice(project.BagOf(value)); score >= best {
				replaced, best = old, score
			}
		}
		read := is[(&pyast.Node{Kind: pyast.Name, Text: name}).Hash()]
		inPlace := func(old *pyast.Node) bool { return was[old.Shape()].Common(read) > 0 }
		l := Local{Type: lang.ExtractVariable, NewName: name, Value: value, Replaced: replaced}
		if replaced != nil {
			l.Misplaced = !inPlace(replaced)
		} else {
			l.Wrapped, l.Replaced = true, firstPart(value, inPlace)
		}
		if l.Replaced != nil {
			taken[name] = true
			out = append(out, l)
		}
	})
	return out
}

// firstPart returns the outermost expression in value, other than a variable or a constant, that suits.
func firstPart(value *pyast.Node, suits func(*pyast.Node) bool) *pyast.Node {
	var found *pyast.Node
	value.Walk(func(n *pyast.Node) bool {
		if found == nil && len(n.Kids) > 0 && suits(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// slots gives, by the key of each expression in def, the kinds of place where it is read.
func slots(def *project.Def, key func(*pyast.Node) uint64) map[uint64]lang.Bag {
	out := map[uint64]lang.Bag{}
	def.Body.Walk(func(n *pyast.Node) bool {
		slot := headline(n)
		if n.Kind == pyast.Assign {
			slot = n.Kind + nonLocalText(n.Kids[0])
		}
		for _, k := range n.Kids {
			if k.Store && k.Kind == pyast.Name || n.Kind == pyast.Block {
				continue
			}
			if out[key(k)] == nil {
				out[key(k)] = lang.Bag{}
			}
			out[key(k)][slot]++
		}
		return true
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
