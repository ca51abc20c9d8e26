package project

import (
	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// construct gives the feature of each kind that has one. Kinds that are
// spellings of one idea share a feature.
var construct = map[string]string{
	pyast.If: "if", pyast.Elif: "if", pyast.Ternary: "if", "if_clause": "if", "case_clause": "if",
	pyast.For: "loop", pyast.ForIn: "loop", pyast.While: "loop", pyast.Boolean: "logic",
	pyast.Subscript: "index", "slice": "slice", pyast.Splat: "splat", pyast.DictSplat: "splat",
	pyast.List: "list", "list_comprehension": "list", "set": "set", "set_comprehension": "set",
	"dictionary": "dict", "dictionary_comprehension": "dict", "unary_operator": "sign",
	"except_clause": "except", "finally_clause": "finally", "with_item": "with", "raise_statement": "raise",
	"assert_statement": "assert", "delete_statement": "del", "yield": "yield", pyast.Lambda: "lambda",
}

// BagOf returns the bag of some code, without the definitions in it. Local variables,
// assignments and returns weigh nothing, because refactorings add, drop and rename them freely.
func BagOf(nodes ...*pyast.Node) lang.Bag {
	b := lang.Bag{}
	for _, n := range nodes {
		n.Walk(func(n *pyast.Node) bool { return addFeature(b, n) })
	}
	return b
}

// Code returns the bag of d and of the definitions inside it, but for those
// that cannot run and those for which skip, if given, is true.
func (d *Def) Code(skip func(*Def) bool) lang.Bag {
	b := lang.Bag{}
	d.WalkLive(skip, func(inner *Def) {
		inner.Body.Walk(func(n *pyast.Node) bool { return addFeature(b, n) })
		if inner != d && inner.Parent.Kind != Function {
			b[lang.NameKey(inner.Name)] += lang.NameWeight
		}
	})
	return b
}

// WalkLive visits the definitions that [Def.Code] counts.
func (d *Def) WalkLive(skip func(*Def) bool, visit func(*Def)) {
	d.Walk(func(inner *Def) bool {
		if inner != d && (inner.Unused() || skip != nil && skip(inner)) {
			return false
		}
		visit(inner)
		return true
	})
}

func addFeature(b lang.Bag, n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Func, pyast.Class, pyast.Hint, pyast.Import, "global_statement", "nonlocal_statement":
		return false
	case pyast.Name, pyast.Attribute:
		if !n.Local {
			b[lang.NameKey(n.Text)] += lang.NameWeight
		}
	case pyast.Call:
		b["call"] += lang.LightWeight
	case pyast.Binary, pyast.Augment:
		b["arithmetic"] += lang.PlainWeight
		b["operator "+n.Text] += lang.LightWeight
	case pyast.Compare:
		// The direction is left out: a flipped comparison is a slip, for the tests to find.
		b["compare"] += lang.PlainWeight
	case pyast.Constant, pyast.Number:
		b["constant "+n.Text] += lang.LightWeight
	case pyast.String:
		b.AddString(n.Text)
	default:
		if feature, ok := construct[n.Kind]; ok {
			b[feature] += lang.PlainWeight
		}
	}
	return true
}

// Likeness says from 0 to 1 how much two definitions are the same code,
// allowing for uses of the definition's own name.
func Likeness(before, after *Def) float64 {
	if before.Body.Shape() == after.Body.Shape() {
		return 1
	}
	return before.Code(nil).DiceRenamed(after.Code(nil), before.Name, after.Name)
}
