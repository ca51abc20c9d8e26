package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// followImports points each import that the patch took out of a unit at its successor.
func (n *names) followImports(u *Unit) {
	if len(u.imports) == 0 {
		return
	}
	still := source.Set{}
	for _, f := range n.homes {
		for _, i := range f.Units[0].imports {
			still[i.Loads] = true
		}
	}
	for _, i := range cmp.Or(n.pairs[u], &Unit{}).imports {
		still[i.Loads] = true
	}
	for _, i := range u.imports {
		if !still[i.Loads] && (n.successor(i.Loads) != "" || n.change.IsBroken(i.Loads)) {
			n.followImport(i, n.successor(i.Loads))
			n.accept(u, "import")
		}
	}
}

func (n *names) followImport(i *project.Import, successor string) {
	// Left in, a name that is gone would fail the tests that never use it.
	n.dropped[i.Node] = true
	if i.Path != i.Loads && n.change.New.Resolve(i.Path).Exists() {
		n.insert(i, "import "+i.Local)
	}
	switch {
	case successor == "":
	case i.Path != i.Loads:
		n.insert(i, "__import__("+pyast.Quote(successor)+")")
	case i.Local == "*":
		n.insert(i, "from "+successor+" import *")
	// The local name stays, so that it cannot clash with another.
	case n.moduleOf(successor) == project.Parent(successor):
		n.insert(i, fmt.Sprintf("from %s import %s as %s", project.Parent(successor), project.Last(successor), i.Local))
		n.rebound[i] = successor
	default:
		n.insert(i, i.Local+" = "+pyast.Format(n.reference(successor, i)))
		n.rebound[i] = successor
	}
}

// successor is the name by which the patch's tests reach what a name stood for, if that went or only forwards.
func (n *names) successor(old string) string {
	found, known := n.successors[old]
	if !known {
		found = n.findSuccessor(old)
		n.successors[old] = found
	}
	return found
}

func (n *names) findSuccessor(old string) string {
	c := n.change
	was, broken := c.Old.Resolve(old), c.IsBroken(old)
	if !broken && c.Old.At(was.Def) == nil {
		return ""
	}
	candidates := source.Filter(n.offered, func(name string) bool {
		is := c.New.Resolve(name)
		return name != old && c.Becomes(was, is) && (broken || !is.Is(was)) && !n.isDisguised(name)
	})
	if broken {
		// A package must still export the successor, even if the tests now take it from elsewhere.
		for _, name := range candidates {
			last := project.Last(name)
			candidates = append(candidates, project.Join(project.Parent(old), last),
				project.Join(project.Parent(old), project.Join(project.Last(project.Parent(name)), last)))
		}
	}
	rank := func(name string) int {
		const offered, sameParent = 2 << 16, 1 << 16
		points := -strings.Count(name, ".")
		if _, isOffered := slices.BinarySearch(n.offered, name); isOffered {
			points += offered
		}
		if project.Parent(name) == project.Parent(old) {
			points += sameParent
		}
		return points
	}
	candidates = source.Filter(candidates, func(name string) bool { return c.Follows(old, name) })
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return rank(a) - rank(b) })
}

// isDisguised reports whether the tests import one new definition under the name of another.
func (n *names) isDisguised(name string) bool {
	isTopLevel := func(d *project.Def) bool { return d.Qual == source.Name(d) }
	return slices.ContainsFunc(n.homes, func(f *File) bool {
		return slices.ContainsFunc(f.Imports, func(i *project.Import) bool {
			return i.Loads == name && i.Local != project.Last(name) &&
				slices.ContainsFunc(n.change.Added(i.Local), isTopLevel)
		})
	})
}

// markStale makes a test fail where the patch changed an import but left a use of the old name.
func (n *names) markStale(u *Unit) {
	unbound := source.Set{}
	if now := n.pairs[u]; now != nil {
		unbound = source.Mentions(source.Filter(now.nodes, now.File.IsFree))
	}
	for _, use := range u.nodes {
		if use.Kind != pyast.Name || n.replaced[use] != nil {
			continue
		}
		switch i := n.file.Source(use); {
		case n.rebound[i] == "":
		case unbound[i.Local]:
			n.replaced[use], n.stale[use] = node(pyast.Name, i.Local+"_was_not_updated"), true
		default:
			n.uses[use] = n.rebound[i]
			n.spellings[use] = [][2]string{{project.Last(i.Loads), project.Last(n.rebound[i])}}
		}
	}
}

func (r *Rewrite) insert(after *project.Import, statement string) {
	if !slices.Contains(r.inserted[after.Statement], statement) {
		r.inserted[after.Statement] = append(r.inserted[after.Statement], statement)
	}
}

// moduleOf returns the part of a name of the patched source that is the module to import.
func (r *Rewrite) moduleOf(name string) string {
	module := r.change.New.ModulePart(name)
	if module == name && !r.change.New.Resolve(name).IsKind(project.Module) {
		return cmp.Or(project.Parent(name), name)
	}
	return module
}

// reference returns an expression for a name of the patched source.
// Its module is imported beside another import, if there is one, under a name of its own.
func (r *Rewrite) reference(name string, beside *project.Import) *pyast.Node {
	module := r.moduleOf(name)
	importlib := call(node(pyast.Name, "__import__"), node(pyast.String, "importlib"))
	n := call(node(pyast.Attribute, "import_module", importlib), node(pyast.String, module))
	if beside != nil {
		r.aliases[module] = cmp.Or(r.aliases[module],
			fmt.Sprintf("_followed%d_%s", len(r.aliases), project.Last(module)))
		r.insert(beside, "import "+module+" as "+r.aliases[module])
		n = node(pyast.Name, r.aliases[module])
	}
	r.file.Assume(n, module)
	for _, attribute := range strings.Split(name[len(module):], ".")[1:] {
		n = node(pyast.Attribute, attribute, n)
	}
	return n
}
