package reach

import (
	"maps"
	"path"
	"slices"
)

// Dependents returns those of some test files that may run changed code: they refer to a changed
// file, directly or not, before the patch or after it. A test that refers to none of the product's
// code, or cannot be read, is among them too, since it may start the product as a program.
//
// Unreached are the changed files that no test refers to, and that something unseen may thus use.
func (p *Project) Dependents(tests []string) (dependents, unreached []string, err error) {
	graphs := []*graph{p.graph, newGraph(p.patched, p.Layout)}
	reaching := func(names ...string) map[string]bool {
		found := map[string]bool{}
		for _, g := range graphs {
			maps.Copy(found, g.dependents(names))
		}
		return found
	}

	unreached = slices.Clone(p.data)
	var changed, product []string
	for _, c := range p.changes {
		changed = append(changed, c.file().Path)
		found := reaching(c.file().Path)
		if !slices.ContainsFunc(tests, func(test string) bool { return found[test] }) {
			unreached = append(unreached, c.file().Path)
		}
	}
	for _, f := range p.files {
		if f.Err != nil {
			// Its imports are not known, so it may use the changed code.
			changed = append(changed, f.Path)
		}
		if !p.IsTest(f.Path) {
			product = append(product, f.Path)
		}
	}
	usesChange, usesProduct := reaching(changed...), reaching(product...)
	dependents = slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		return !usesChange[test] && usesProduct[test]
	})
	return dependents, unreached, p.patched.Err()
}

// dependents returns some files, and all that refer to them, directly or not.
func (g *graph) dependents(names []string) map[string]bool {
	var queue []*file
	found := map[string]bool{}
	add := func(f *file) {
		if f != nil && !found[f.Path] {
			found[f.Path], queue = true, append(queue, f)
		}
	}
	for _, name := range names {
		add(g.byPath[name])
	}
	for ; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		for _, user := range g.usersOf(f) {
			add(user)
		}
		if !f.isPackage && !f.isFixtures() {
			continue
		}
		// These are loaded before any file below them.
		dir := path.Dir(f.Path)
		for _, below := range g.files {
			if below.isUnder(dir) {
				add(below)
			}
		}
	}
	return found
}
