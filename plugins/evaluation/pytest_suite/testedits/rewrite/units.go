package rewrite

import (
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// File is a test module, cut into units.
type File struct {
	*project.Uses
	// Units are in source order, after the module's own.
	Units []*Unit

	byName map[string]*Unit
}

// Unit is a function or a method, or the rest of a class or of a module.
type Unit struct {
	File *File
	// FullName is empty for the module, and else as in a test's id.
	// Each further definition of a name has one more ' after it.
	FullName, Name string

	parent *Unit
	node   *pyast.Node
	// nodes has the unit's own code, without imports and docstrings.
	nodes   []*pyast.Node
	imports []*project.Import
}

// NewFile cuts up a module.
func NewFile(module *project.Def) *File {
	f := &File{Uses: module.Uses(), byName: map[string]*Unit{}}
	top := &Unit{File: f, node: module.Node}
	top.parent = top
	f.add(top)
	owners := map[*pyast.Node]*Unit{}
	for _, u := range f.Units {
		owners[u.node] = u
	}
	for _, u := range f.Units {
		u.nodes = pyast.Nodes(func(n *pyast.Node) bool {
			if n.Kind == pyast.Imports {
				owners[n] = u
			}
			return owners[n] != nil || n.IsProse()
		}, u.node)
	}
	for _, i := range f.Imports {
		owners[i.Statement].imports = append(owners[i.Statement].imports, i)
	}
	return f
}

func (f *File) add(u *Unit) {
	f.Units, f.byName[u.FullName] = append(f.Units, u), u
	if u.node.Kind == pyast.Func {
		return
	}
	repeats := map[string]int{}
	for _, n := range source.Filter(u.node.Body(), (*pyast.Node).IsDefinition) {
		name := n.Text + strings.Repeat("'", min(repeats[n.Text], maxRepeats))
		repeats[n.Text]++
		f.add(&Unit{File: f, FullName: strings.TrimPrefix(u.FullName+"::"+name, "::"), Name: name, parent: u, node: n})
	}
}

// maxRepeats bounds the marks after a name, whose total would grow with the square of the definitions.
const maxRepeats = 200

// Name is the file's path.
func (f *File) Name() string { return f.Module.Path }

// ID is that of the test, the class or the file.
func (u *Unit) ID() string { return strings.TrimSuffix(u.File.Name()+"::"+u.FullName, "::") }

// IsModule reports whether u is the code outside all others.
func (u *Unit) IsModule() bool { return u.FullName == "" }

func (u *Unit) bag() lang.Bag {
	if u.node.Kind == pyast.Class { // A class is known by its methods.
		return source.BagOf(source.Code(u.node))
	}
	return source.BagOf(u.nodes)
}
