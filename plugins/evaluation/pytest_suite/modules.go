package pytestsuite

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python"
)

// module is one whose import the patch can break.
type module struct {
	Name string
	// Before and After say which trees have it.
	Before, After bool
	// Changed is false for a module that only imports a changed one.
	Changed bool
	// Exposed is true if it changed, or mentions a name or a module that is gone.
	Exposed bool
}

// moduleIndex knows the project's modules by their dotted names.
type moduleIndex struct {
	*project
	files    []*lang.File
	baseline map[string]*lang.File
}

func (p *project) indexModules() *moduleIndex {
	x := &moduleIndex{project: p, baseline: map[string]*lang.File{}}
	for _, name := range p.change.Before.PathsIn(python.Language{}) {
		if f := p.change.Before.File(name); f != nil {
			x.files, x.baseline[p.ModuleOf(f)] = append(x.files, f), f
		}
	}
	delete(x.baseline, "")
	return x
}

// baselineImports reports whether any file of the baseline imports a module, or from it.
func (x *moduleIndex) baselineImports(module string) bool {
	return slices.ContainsFunc(x.files, func(f *lang.File) bool { return x.imports(f, module) })
}

func (x *moduleIndex) imports(f *lang.File, module string) bool {
	// Only from inside it can a module be imported without its name.
	if !isPython(f) || !f.Mentions(module[strings.LastIndex(module, ".")+1:]) && !isWithin(x.ModuleOf(f), module) {
		return false
	}
	return slices.ContainsFunc(f.Outline().Imports, func(name string) bool {
		if strings.HasPrefix(name, ".") {
			for _, file := range f.Tree.Resolve(f, name) {
				if target := f.Tree.File(file); target != nil {
					name = x.ModuleOf(target)
				}
			}
		}
		return isWithin(name, module)
	})
}

// affected lists the changed modules and then those that import them, each sorted.
// Tests are left out, and so are scripts, which do their work when imported.
func (x *moduleIndex) affected() []module {
	found := map[string]module{}
	changed := slices.DeleteFunc(slices.Clone(x.change.Files), func(c lang.FileChange) bool {
		return !x.isLibrary(cmp.Or(c.Before, c.After))
	})
	for _, c := range changed {
		name := x.ModuleOf(cmp.Or(c.Before, c.After))
		// A module that became a package is two changes with one name.
		after := found[name].After || c.After != nil
		found[name] = module{Name: name, Before: x.baseline[name] != nil, After: after, Changed: true, Exposed: true}
	}
	add := func(importers []*lang.File, exposed bool) {
		for _, f := range importers {
			if name := x.ModuleOf(f); x.isLibrary(f) && !found[name].Changed {
				found[name] = module{Name: name, Before: true, After: true, Exposed: found[name].Exposed || exposed}
			}
		}
	}
	for _, c := range changed {
		if f := x.baseline[x.ModuleOf(cmp.Or(c.Before, c.After))]; f != nil {
			add(x.Importers(f.Path), c.After == nil)
		}
		add(x.UsersOfRemoved(c.Path), true)
	}
	rank := func(m module) int { return slices.Index([]bool{m.Changed, m.Exposed, true}, true) }
	return slices.SortedFunc(maps.Values(found), func(a, b module) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
}

// isLibrary is true inside a package, and for a lone module that something imports.
func (x *moduleIndex) isLibrary(f *lang.File) bool {
	if !isPython(f) {
		return false
	}
	name := x.ModuleOf(f)
	if name == "" || x.IsTest(f.Path) || strings.HasSuffix("."+name, ".__main__") || strings.Contains(name, "-") {
		return false
	}
	isTop := func(f *lang.File) bool {
		return f != nil && path.Base(f.Path) == "__init__.py" && x.ModuleOf(f) == top(name)
	}
	return isTop(x.baseline[top(name)]) || x.baselineImports(name) ||
		slices.ContainsFunc(x.change.Files, func(c lang.FileChange) bool {
			return isTop(c.After) || x.imports(c.After, name)
		})
}

// owns reports whether a dotted name starts in one of the baseline's own packages.
func (x *moduleIndex) owns(name string) bool { return x.baseline[top(name)] != nil }

// packages lists the baseline's top-level packages and modules.
func (x *moduleIndex) packages() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(x.baseline)), func(name string) bool { return name != top(name) })
}

func isPython(f *lang.File) bool { return f != nil && f.Language == python.Language{} }

func isWithin(name, module string) bool { return strings.HasPrefix(name+".", module+".") }

func top(dotted string) string {
	name, _, _ := strings.Cut(dotted, ".")
	return name
}
