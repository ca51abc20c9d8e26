package project

import (
	"maps"
	"slices"
	"sort"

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

	// bound has the imports of each name in each scope. The module's include what stars bring in, if it is used.
	bound map[question][]*Import
	// sources has the imports that each use may come from, the likeliest last.
	sources map[*pyast.Node][]*Import
	free    map[*pyast.Node]bool
	// assumed has what [Uses.Assume] was told.
	assumed map[*pyast.Node]string
}

// Uses reads the module that d is.
func (d *Def) Uses() *Uses {
	u := &Uses{
		Module: d, bound: map[question][]*Import{}, sources: map[*pyast.Node][]*Import{},
		free: map[*pyast.Node]bool{}, assumed: map[*pyast.Node]string{},
	}
	var refs []*Ref
	d.Walk(func(scope *Def) bool {
		refs = append(refs, scope.Refs...)
		for _, statement := range pyast.Nodes((*pyast.Node).IsDefinition, scope.Body) {
			if statement.Kind == pyast.Imports {
				u.addImports(scope, statement)
			}
		}
		return true
	})
	for _, ref := range refs {
		if ref.Node.Kind == pyast.Name && d.tree.source.Context().Err() == nil {
			u.addUse(ref)
		}
	}
	return u
}

func (u *Uses) addImports(scope *Def, statement *pyast.Node) {
	for _, n := range statement.Kids {
		u.bind(scope, u.Module.newImport(statement, n))
	}
}

func (u *Uses) bind(scope *Def, i *Import) {
	if scope.outer[i.Local] {
		scope = u.Module
	}
	q := question{scope, i.Local}
	u.Imports, u.bound[q] = append(u.Imports, i), append(u.bound[q], i)
}

func (u *Uses) addUse(ref *Ref) {
	scope := ref.In.scopeOf(ref.Name)
	// In a class, "x = wrap(x)" reads the x of the scope around it.
	for scope.Kind == Class && u.bound[question{scope, ref.Name}] == nil {
		scope = scope.Parent.scopeOf(ref.Name)
	}
	if scope.Kind == Module && !u.Binds(ref.Name) {
		for _, star := range slices.Backward(u.bound[question{scope, "*"}]) {
			if name := Join(star.Path, ref.Name); scope.tree.Find(name).Status == Found {
				u.bind(scope, &Import{star.Statement, nil, ref.Name, name, name})
				break
			}
		}
		u.free[ref.Node] = !u.Binds(ref.Name)
	}
	// Those above the use count, or else the first below it.
	found := u.bound[question{scope, ref.Name}]
	above := sort.Search(len(found), func(i int) bool { return found[i].Statement.Line > ref.Node.Line })
	u.sources[ref.Node] = found[:min(max(above, 1), len(found))]
}

// Binds reports whether the module itself defines or imports a name.
func (u *Uses) Binds(name string) bool { return u.Module.Binds(name) || u.IsImported(name) }

// IsImported reports whether the module itself imports a name.
func (u *Uses) IsImported(name string) bool { return u.bound[question{u.Module, name}] != nil }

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
		return found[len(found)-1].Path + attributes
	}
	return ""
}

// Source is the import that loads the most of a reference, or nil.
func (u *Uses) Source(n *pyast.Node) (source *Import) {
	root, _ := n.Chain()
	name, most := u.Path(n), 0
	for _, i := range u.sources[root] {
		loaded := 0
		if Within(name, i.Loads) {
			loaded = len(i.Loads)
		}
		if loaded >= most {
			source, most = i, loaded
		}
	}
	return source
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
	u.Module.Node.Walk(func(n *pyast.Node) bool {
		name := u.Path(n)
		add(name)
		return name == ""
	})
	return slices.Sorted(maps.Keys(found))
}
