package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Module is one whose import the patch can break.
type Module struct {
	Name string
	// Before and After say which trees have it.
	Before, After bool
	// Changed is false for a module that only imports a changed one.
	Changed bool
	// Exposed is true if it changed, or mentions a name or a module that is gone.
	Exposed bool
}

// Modules lists the changed modules and then those that import them, each sorted.
// Tests are left out, and so are scripts, which do their work when imported.
func (p *Project) Modules() []Module {
	found := map[string]*Module{}
	add := func(f *file) *Module {
		if found[f.module] == nil {
			found[f.module] = &Module{Name: f.module}
		}
		return found[f.module]
	}
	for _, c := range p.changes {
		if f := c.file(); p.isLibrary(f) {
			m := add(f)
			// A module that became a package is two changes with one name.
			m.Before, m.After, m.Changed, m.Exposed = p.byModule[f.module] != nil, m.After || c.after != nil, true, true
		}
	}
	importer := func(f *file, exposed bool) {
		if p.isLibrary(f) {
			if m := add(f); !m.Changed {
				m.Before, m.After, m.Exposed = true, true, m.Exposed || exposed
			}
		}
	}
	for _, c := range p.changes {
		if !p.isLibrary(c.file()) {
			continue
		}
		for _, f := range p.byRef[c.file().module] {
			importer(f, c.after == nil)
		}
		for key := range c.before.defs() {
			if key.class == "" && c.after.defs()[key] == nil {
				// It may have come through a package, or a star.
				for _, f := range p.byWord[key.name] {
					if p.nearby(f, c.before) {
						importer(f, true)
					}
				}
			}
		}
	}
	rank := func(m Module) int {
		return slices.Index([]bool{m.Changed, m.Exposed, true}, true)
	}
	var modules []Module
	for _, name := range slices.Sorted(maps.Keys(found)) {
		modules = append(modules, *found[name])
	}
	slices.SortStableFunc(modules, func(a, b Module) int { return cmp.Compare(rank(a), rank(b)) })
	return modules
}

// nearby reports whether f refers to a module, or to a package that does.
func (p *Project) nearby(f, module *file) bool {
	for name := module.module; name != ""; name = parent(name) {
		if holder := p.byModule[name]; f.refs[name] && (holder == module || holder.refs[module.module]) {
			return true
		}
	}
	return false
}

// isLibrary is true inside a package, and for a lone module that something imports.
func (p *Project) isLibrary(f *file) bool {
	if f.module == "" || p.IsTest(f.path) || f.stem() == "__main__" || strings.Contains(f.module, "-") {
		return false
	}
	isPackage := func(f *file) bool { return f != nil && path.Base(f.path) == "__init__.py" }
	if isPackage(p.byModule[top(f.module)]) || p.imported[f.module] {
		return true
	}
	return slices.ContainsFunc(p.changes, func(c change) bool {
		if c.after == nil {
			return false
		}
		for name := range c.after.imported {
			if name == f.module || parent(name) == f.module {
				return true
			}
		}
		return isPackage(c.after) && c.after.module == top(f.module)
	})
}
