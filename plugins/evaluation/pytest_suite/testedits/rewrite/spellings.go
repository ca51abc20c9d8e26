package rewrite

import (
	"slices"

	"assay/plugins/lang/python/pyast"
)

// role is how a test spells a name.
type role int

const (
	// A reference starts at an import, and a mockTarget is one that is set or patched. Both are absolute.
	reference role = iota
	mockTarget
	attribute
	global
	keyword
	text
)

// spelling is something in a test that may be a name of the source.
type spelling struct {
	role  role
	value string
}

// occurrences has the spellings in a unit, and the node of each.
type occurrences struct {
	spellings []spelling
	nodes     []*pyast.Node
}

func (o *occurrences) add(role role, value string, n *pyast.Node) {
	o.spellings, o.nodes = append(o.spellings, spelling{role, value}), append(o.nodes, n)
}

// byName are the calls that take an object and the name of one of its attributes.
var byName = []string{"object", "setattr", "delattr", "getattr", "hasattr", "spy", "patch_object", "patch"}

// nameArgument returns the name that is passed to one of byName, or nil.
func nameArgument(n *pyast.Node) *pyast.Node {
	if slices.Contains(byName, n.Callee()) {
		if arguments, _ := n.Arguments(); len(arguments) > 1 {
			return arguments[1]
		}
	}
	return nil
}

func occurrencesIn(u *Unit) (o occurrences) {
	// inner has the objects of attributes, and the strings that name one.
	inner, members := map[*pyast.Node]bool{}, membersOf(u)
	for _, n := range u.nodes {
		if name := nameArgument(n); name != nil && name.Kind == pyast.String && name.Text != "" {
			inner[name] = true
			if owner := u.File.Path(n.Kids[1]); owner != "" {
				o.add(mockTarget, owner+"."+name.Text, n)
			}
		}
		switch n.Kind {
		case pyast.Attribute:
			inner[n.Kids[0]] = !n.Kids[0].IsLiteral() // "text".format() is a string like any other.
			o.add(attribute, n.Text, n)
		case pyast.Keyword:
			o.add(keyword, n.Text, n)
		case pyast.String, pyast.Bytes:
			o.add(choose(inner[n], attribute, text), n.Text, n)
		}
		if n.LastName() != "" && !inner[n] && u.File.Path(n) != "" {
			o.add(choose(n.Store, mockTarget, reference), u.File.Path(n), n)
		}
		if members[n] {
			isGlobal := n.Kind == pyast.Name && u.IsModule() || n == u.node && u.parent.IsModule()
			o.add(choose(isGlobal, global, attribute), n.Text, n)
		}
	}
	return o
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// membersOf returns the nodes that give a class or the module a name.
func membersOf(u *Unit) map[*pyast.Node]bool {
	found := map[*pyast.Node]bool{u.node: !u.IsModule()}
	for _, owner := range u.nodes {
		if owner.Kind != pyast.Class && owner != u.File.Module.Node {
			continue
		}
		for _, n := range owner.Body() {
			found[n] = n.IsDefinition()
			for ; n.Kind == pyast.Assign || n.Kind == pyast.Declaration; n = n.Kids[1] {
				found[n.Kids[0]] = n.Kids[0].Kind == pyast.Name
			}
		}
	}
	return found
}

// surplus lists, once each, the spellings that are more often in some than in others.
func surplus(some, others []spelling) (found []spelling) {
	counts := map[spelling]int{}
	for _, s := range some {
		counts[s]++
	}
	for _, s := range others {
		counts[s]--
	}
	for _, s := range some {
		if counts[s] > 0 {
			found, counts[s] = append(found, s), 0
		}
	}
	return found
}
