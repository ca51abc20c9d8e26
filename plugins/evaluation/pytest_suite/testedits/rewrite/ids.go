package rewrite

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/pyast"
)

// CaseRename is a name that changed among the cases of a test. With no Test it
// comes from a fixture or a hook, which any test in its reach may use.
type CaseRename struct{ Test, Old, New string }

// CaseRenames lists the names that an accepted edit may have changed in the ids of parametrized tests.
func (r *Rewrite) CaseRenames() (renames []CaseRename) {
	if len(r.spellings) == 0 {
		return nil
	}
	values := r.file.valuesByName()
	for _, u := range source.Filter(r.file.Units, func(u *Unit) bool { return u.node.Kind == pyast.Func }) {
		roots, test := u.caseDecorators(), ""
		if strings.HasPrefix(u.Name, "test") {
			roots, test = append(roots, values["pytestmark"]...), u.Name
		} else if u.Name == "pytest_generate_tests" {
			roots = []*pyast.Node{u.node}
		}
		// A word that the baseline's cases hold anyway cannot be told from a renamed one.
		var changed [][2]string
		taken := source.Set{}
		for _, n := range reach(roots, values) {
			changed = append(changed, r.spellings[n]...)
			if r.spellings[n] == nil && (n.Kind == pyast.String || n.LastName() != "") {
				taken[n.Text] = true
			}
		}
		seen := map[[2]string]bool{}
		for _, names := range changed {
			if names[0] != names[1] && !taken[names[1]] && !seen[names] {
				renames, seen[names] = append(renames, CaseRename{test, names[0], names[1]}), true
			}
		}
	}
	return renames
}

// valuesByName returns the functions, and the values of the variables outside them.
func (f *File) valuesByName() map[string][]*pyast.Node {
	values := map[string][]*pyast.Node{}
	for _, u := range f.Units {
		if u.node.Kind == pyast.Func {
			values[u.Name] = append(values[u.Name], u.node)
			continue
		}
		for _, n := range source.Filter(u.nodes, func(n *pyast.Node) bool { return n.Kind == pyast.Assign }) {
			values[n.Kids[0].LastName()] = append(values[n.Kids[0].LastName()], n.Kids[1])
		}
	}
	return values
}

// caseDecorators lists those of a function and of its classes, but for the calls that cannot give it cases.
func (u *Unit) caseDecorators() []*pyast.Node {
	if u.IsModule() {
		return nil
	}
	return append(u.parent.caseDecorators(), source.Filter(u.node.Decorators(), func(d *pyast.Node) bool {
		return d.Kind != pyast.Call || d.Callee() == "parametrize" ||
			slices.ContainsFunc(d.Kids, func(n *pyast.Node) bool { return n.Is(pyast.Keyword, "params") })
	})...)
}

// reach lists the nodes under roots, and under the variables and functions that those name.
func reach(roots []*pyast.Node, values map[string][]*pyast.Node) (found []*pyast.Node) {
	for seen := (source.Set{}); len(roots) > 0; {
		named := source.Set{}
		for _, n := range pyast.Nodes(nil, roots...) {
			found = append(found, n)
			if n.Kind == pyast.Name && !seen[n.Text] {
				named[n.Text], seen[n.Text] = true, true
			}
		}
		roots = nil
		for _, name := range slices.Sorted(maps.Keys(named)) {
			roots = append(roots, values[name]...)
		}
	}
	return found
}
