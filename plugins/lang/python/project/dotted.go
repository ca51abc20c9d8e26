package project

import (
	"path"
	"slices"
	"strings"
)

// maxFindSteps is more than maxSteps because a package may take its names from many stars.
const maxFindSteps = 10_000

// Find returns where an absolute dotted name is declared, in a tree from [AsWritten]. Unlike
// [Ref.Resolve] it follows no assignment, so an alias is a [Variable] of its own.
func (t *Tree) Find(name string) Meaning {
	l := lookup{steps: maxFindSteps, open: map[question]bool{}}
	return l.find(t, name)
}

// FindAttribute is [Tree.Find] for an attribute of d.
func (d *Def) FindAttribute(name string) Meaning {
	l := lookup{steps: maxFindSteps, open: map[question]bool{}}
	return l.member(d, name)
}

func (l *lookup) find(t *Tree, name string) Meaning {
	if l.spent() || slices.Contains(strings.Split(name, "."), "") || strings.Contains(name, "/") {
		return Meaning{Status: Missing}
	}
	prefix := t.ModulePart(name)
	module := t.ModuleNamed(prefix)
	if module == nil || t.opaque[module.Path] {
		return Meaning{Status: Foreign, Name: name}
	}
	if prefix == name && Parent(name) != "" {
		// A package may hide a module behind a function of the same name.
		for _, source := range t.ModuleNamed(Parent(name)).Imported(Last(name)) {
			if Parent(source) == name {
				return l.find(t, source)
			}
		}
	}
	m := Meaning{Status: Found, Def: module}
	for _, part := range strings.Split(name[len(prefix):], ".")[1:] {
		if m.Def != nil {
			m = l.member(m.Def, part)
		} else if m.Status == Foreign {
			m.Name += "." + part
		}
	}
	return m
}

func (l *lookup) declaration(scope *Def, name string) Meaning {
	if scope.Kind == Module && scope.tree.opaque[scope.Path] {
		return Meaning{Status: Foreign, Name: Join(scope.tree.ModuleName(scope.Path), name)}
	}
	if d := scope.declarations().defs[name]; d != nil {
		return Meaning{Status: Found, Def: d}
	}
	for _, source := range scope.Imported(name) {
		if m := l.find(scope.tree, source); m.Status == Found || m.Status == Foreign {
			return m
		}
	}
	return Meaning{Status: Missing}
}

// ModuleNamed returns the module of an absolute dotted name, or nil.
func (t *Tree) ModuleNamed(name string) *Def {
	if name == "" || name[0] == '.' {
		return nil
	}
	return t.imported("", name)
}

// ModulePart returns the longest start of an absolute dotted name that names a module, or else its first part.
func (t *Tree) ModulePart(name string) string {
	parts := strings.Split(name, ".")
	module := parts[0]
	for _, part := range parts[1:] {
		if t.ModuleNamed(module) == nil || part == "" || t.ModuleNamed(module+"."+part) == nil {
			break
		}
		module += "." + part
	}
	return module
}

// ModuleName is the absolute dotted name of a file, from the innermost of the tree's roots that holds it.
func (t *Tree) ModuleName(file string) string {
	name := file
	for _, root := range t.source.Roots {
		if rest, inside := strings.CutPrefix(file, root+"/"); inside && len(rest) < len(name) {
			name = rest
		}
	}
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__"), "/", ".")
}

// absolute gives the name of a module that d's file imports, which may start with dots.
func (d *Def) absolute(module string) string {
	name, base := strings.TrimLeft(module, "."), ""
	if name != module {
		base = d.tree.ModuleName(path.Join(path.Dir(d.Path), "_.py"))
	}
	for range len(module) - len(name) {
		base = Parent(base)
	}
	return Join(base, name)
}

// Join makes one dotted name of two, either of which may be empty.
func Join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "." + b
}

// Parent is the a.b of a.b.c, and "" for a name without a dot.
func Parent(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }

// Last is the c of a.b.c.
func Last(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Within reports whether a dotted name is outer, or starts with it.
func Within(name, outer string) bool { return strings.HasPrefix(name+".", outer+".") }
