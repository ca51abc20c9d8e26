package project

import (
	"maps"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// Import is one name of an import statement.
type Import struct {
	// Node is nil for a name that a star brings in.
	Statement, Node *pyast.Node
	Local           string
	// "import a.b" Loads a.b, but its local name stands for the Path a. Both are absolute.
	Loads, Path string
}

func (d *Def) newImport(statement, n *pyast.Node) *Import {
	loads := d.absolute(n.Kids[0].Text)
	if len(n.Kids) == 2 && n.Text != "*" {
		loads = Join(loads, n.Kids[1].Text)
	}
	if len(n.Kids) == 1 && !n.Aliased {
		return &Import{statement, n, n.Text, loads, n.Text}
	}
	return &Import{statement, n, n.Text, loads, loads}
}

// Uses ties each use of a name in a module from [AsWritten] to the import that it comes from.
type Uses struct {
	Module  *Def
	Imports []*Import

	byNode map[*pyast.Node]*Import
	// starred has the names that stars bring in, as far as they are used.
	starred map[string]*Import
	// sources has the imports that each use may come from, the likeliest first.
	sources map[*pyast.Node][]*Import
	free    map[*pyast.Node]bool
	// assumed has what [Uses.Assume] was told.
	assumed map[*pyast.Node]string
}

// Uses reads the module that d is.
func (d *Def) Uses() *Uses {
	u := &Uses{
		Module: d, byNode: map[*pyast.Node]*Import{}, starred: map[string]*Import{},
		sources: map[*pyast.Node][]*Import{}, free: map[*pyast.Node]bool{}, assumed: map[*pyast.Node]string{},
	}
	var stars []*Import
	for _, statement := range pyast.Nodes(nil, d.Node) {
		if statement.Kind != pyast.Imports {
			continue
		}
		for _, n := range statement.Kids {
			u.byNode[n] = d.newImport(statement, n)
			u.Imports = append(u.Imports, u.byNode[n])
			if n.Text == "*" {
				stars = append(stars, u.byNode[n])
			}
		}
	}
	d.Walk(func(scope *Def) bool {
		for _, ref := range scope.Refs {
			if ref.Node.Kind == pyast.Name {
				u.add(ref, stars)
			}
		}
		return true
	})
	return u
}

func (u *Uses) add(ref *Ref, stars []*Import) {
	scope := ref.In.scopeOf(ref.Name)
	// In a class, "x = wrap(x)" reads the x of the scope around it.
	for scope.Kind == Class && len(u.importsIn(scope, ref.Name)) == 0 {
		scope = scope.Parent.scopeOf(ref.Name)
	}
	if scope.Kind == Module && !u.Binds(ref.Name) {
		for _, star := range stars {
			if name := Join(star.Path, ref.Name); scope.tree.Find(name).Status == Found {
				u.starred[ref.Name] = &Import{star.Statement, nil, ref.Name, name, name}
				u.Imports = append(u.Imports, u.starred[ref.Name])
			}
		}
		u.free[ref.Node] = !u.Binds(ref.Name)
	}
	found := u.importsIn(scope, ref.Name)
	earlier := slices.DeleteFunc(slices.Clone(found), func(i *Import) bool { return i.Statement.Line > ref.Node.Line })
	if len(earlier) > 0 {
		slices.Reverse(earlier)
		found = earlier
	}
	u.sources[ref.Node] = found
}

func (u *Uses) importsIn(scope *Def, name string) (found []*Import) {
	if scope.Kind == Module && u.starred[name] != nil {
		return []*Import{u.starred[name]}
	}
	for _, b := range scope.bindings[name] {
		if b.imported != nil {
			found = append(found, u.byNode[b.imported])
		}
	}
	return found
}

// Binds reports whether the module itself defines or imports a name.
func (u *Uses) Binds(name string) bool { return u.Module.Binds(name) || u.starred[name] != nil }

// IsImported reports whether the module itself imports a name.
func (u *Uses) IsImported(name string) bool { return len(u.importsIn(u.Module, name)) > 0 }

// IsFree reports whether n uses a name that the file neither defines nor imports.
func (u *Uses) IsFree(n *pyast.Node) bool { return u.free[n] }

// Assume says what a node stands for, such as one that an edit adds.
func (u *Uses) Assume(n *pyast.Node, name string) { u.assumed[n] = name }

// Path is the absolute dotted name of a reference that starts at an import, and else "".
func (u *Uses) Path(n *pyast.Node) string {
	root, attributes := n.Chain()
	if name := u.assumed[root]; name != "" {
		return name + attributes
	}
	if found := u.sources[root]; len(found) > 0 {
		return found[0].Path + attributes
	}
	return ""
}

// Source is the import that loads the most of a reference, or nil.
func (u *Uses) Source(n *pyast.Node) *Import {
	root, _ := n.Chain()
	if len(u.sources[root]) == 0 {
		return nil
	}
	name := u.Path(n)
	loaded := func(i *Import) int {
		if Within(name, i.Loads) {
			return len(i.Loads)
		}
		return 0
	}
	return slices.MaxFunc(u.sources[root], func(a, b *Import) int { return loaded(a) - loaded(b) })
}

// Paths lists, sorted, each dotted name that the module imports or refers to, and each start of one.
func (u *Uses) Paths() []string {
	found := map[string]bool{}
	add := func(name string) {
		for ; name != "" && !found[name]; name = Parent(name) {
			found[name] = true
		}
	}
	for _, i := range u.Imports {
		add(i.Loads)
	}
	for _, n := range pyast.Nodes(nil, u.Module.Node) {
		add(u.Path(n))
	}
	return slices.Sorted(maps.Keys(found))
}
