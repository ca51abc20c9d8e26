package source

import (
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Set is a set of names.
type Set map[string]bool

// Minus returns the names that other lacks.
func (s Set) Minus(other Set) Set {
	rest := Set{}
	for name := range s {
		if !other[name] {
			rest[name] = true
		}
	}
	return rest
}

// Code lists the nodes under roots, without docstrings.
func Code(roots ...*pyast.Node) []*pyast.Node { return pyast.Nodes((*pyast.Node).IsProse, roots...) }

// Mentions returns the names that some code reads, imports or spells as a string.
func Mentions(nodes []*pyast.Node) Set {
	found := Set{}
	for _, n := range nodes {
		if n.Kind == pyast.Import {
			found[n.Kids[len(n.Kids)-1].Text] = true
		} else if n.Kind == pyast.String || n.LastName() != "" && !n.Store {
			found[n.Text] = true
		}
	}
	delete(found, "")
	return found
}

// Operators lists those of a node. A chain such as "a or b or c" has one.
func Operators(n *pyast.Node) []string {
	switch n.Kind {
	case pyast.Boolean:
		if left := n.Kids[0]; left.Is(n.Kind, n.Text) && !left.Parenthesized {
			return nil
		}
		return []string{n.Text}
	case pyast.Binary, pyast.Augment, pyast.Compare, "union_type":
		return strings.Split(n.Text, ",")
	case pyast.Unary, pyast.Not:
		return []string{n.Kind + n.Text}
	}
	return nil
}

// scaffolding only holds other nodes, and says nothing of what code does.
var scaffolding = []string{
	pyast.Func, pyast.Class, pyast.Block, pyast.Group, pyast.Hint, pyast.Word, pyast.Else, "finally_clause", "pair",
	"if_clause", "with_clause", "as_pattern", "as_pattern_target", "type_parameter", "dotted_name",
}

// BagOf counts what code is made of. Unlike [project.Def.Code] it counts local names and
// whole literals too, which are all that tells one test from the next.
func BagOf(nodes []*pyast.Node) lang.Bag {
	bag := lang.Bag{}
	for i, n := range nodes {
		switch {
		case n.IsLiteral():
			bag[n.Kind+" "+n.Text]++
		case n.LastName() != "" || n.Kind == pyast.Param:
			bag[lang.NameKey(strings.Trim(n.Text, "*/"))]++
		case n.Kind == pyast.Elif:
			bag[pyast.If]++
		case !slices.Contains(scaffolding, n.Kind), i == 0 && n.Kind == pyast.Block:
			bag[n.Kind]++
		}
		for _, operator := range Operators(n) {
			bag[operator]++
		}
	}
	delete(bag, lang.NameKey(""))
	return bag
}

// Likeness is from 0 to 1. What now adds costs less than what it lacks, as in a merge.
func (c *Change) Likeness(was, now lang.Bag) float64 {
	c.Checkpoint()
	if len(was)+len(now) == 0 {
		return 1
	}
	return (was.ShareIn(now) + was.Dice(now)) / 2
}

// Bag is [BagOf] a definition.
func (c *Change) Bag(d *project.Def) lang.Bag {
	if c.bags[d] == nil {
		c.bags[d] = BagOf(Code(d.Node))
	}
	return c.bags[d]
}

func (c *Change) mentionsOf(d *project.Def) Set {
	if c.mentions[d] == nil {
		c.mentions[d] = Mentions(Code(d.Node))
	}
	return c.mentions[d]
}

// Strings lists the value of each string and bytes literal among some nodes.
func Strings(nodes []*pyast.Node) (values []string) {
	for _, n := range nodes {
		if n.Kind == pyast.String || n.Kind == pyast.Bytes {
			values = append(values, n.Text)
		}
	}
	return values
}

// dataStrings lists the strings in modules, but for docstrings and those that Python reads as names.
func dataStrings(modules []*project.Def) (values []string) {
	isNoData := func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.Call:
			return slices.Contains([]string{"getattr", "hasattr", "setattr", "delattr", "TypeVar", "cast"}, n.Callee())
		case pyast.Assign:
			return len(n.Kids) == 2 && slices.Contains([]string{"__all__", "__slots__"}, n.Kids[0].LastName())
		}
		return n.Kind == pyast.Hint || n.IsProse()
	}
	for _, m := range modules {
		values = append(values, Strings(pyast.Nodes(isNoData, m.Node))...)
	}
	return values
}

// Count returns how often each item is there.
func Count(items []string) lang.Bag {
	bag := lang.Bag{}
	for _, item := range items {
		bag[item]++
	}
	return bag
}
