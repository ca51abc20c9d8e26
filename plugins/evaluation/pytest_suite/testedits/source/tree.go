package source

import (
	"path"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// Tree is one side of a [Change].
type Tree struct {
	*project.Tree
	// Modules are the changed ones that can be read.
	Modules []*project.Def

	change *Change
	other  *Tree
	files  *lang.Tree
	// defs has Modules and all that they declare.
	defs     []*project.Def
	byPlace  map[Place]*project.Def
	named    map[string][]*project.Def
	resolved map[string]Target
}

func newTree(c *Change, files *lang.Tree, paths []string, tests map[string]bool) *Tree {
	t := &Tree{
		Tree: project.AsWritten(files, tests), change: c, files: files, byPlace: map[Place]*project.Def{},
		named: map[string][]*project.Def{}, resolved: map[string]Target{},
	}
	for _, file := range paths {
		if module := t.Read(file); module != nil {
			t.Modules = append(t.Modules, module)
			t.defs = append(append(t.defs, module), Descendants(module)...)
		}
	}
	for _, d := range t.defs {
		t.byPlace[PlaceOf(d)], t.named[Name(d)] = d, append(t.named[Name(d)], d)
	}
	return t
}

// Descendants lists what a module or a class declares, at any depth.
func Descendants(d *project.Def) (all []*project.Def) {
	for _, member := range d.Declarations() {
		all = append(append(all, member), Descendants(member)...)
	}
	return all
}

// Read returns the module in a file, or nil. A package outlives its __init__.py.
func (t *Tree) Read(file string) *project.Def {
	module, err := t.Module(file)
	if err != nil && strings.HasSuffix(file, "/__init__.py") {
		return t.Folder(path.Dir(file))
	}
	return module
}

// At returns this tree's definition in the place of d, if that is in a changed file.
func (t *Tree) At(d *project.Def) *project.Def { return t.byPlace[PlaceOf(d)] }

// Get is [Tree.At] for a place.
func (t *Tree) Get(p Place) *project.Def { return t.byPlace[p] }

// FileOf returns the file of the module with a dotted name, or "".
func (t *Tree) FileOf(module string) string { return PlaceOf(t.ModuleNamed(module)).File }

// Target is a definition of the project's, or else the dotted name of something outside it.
// It is zero for a name that the project lacks, as far as its text shows.
type Target struct {
	Def     *project.Def
	Outside string
}

// Exists reports whether the name leads anywhere.
func (t Target) Exists() bool { return t != Target{} }

// Is reports whether two targets are in the same place, on whichever tree.
func (t Target) Is(other Target) bool {
	return t.Outside == other.Outside && PlaceOf(t.Def) == PlaceOf(other.Def)
}

// IsKind reports whether t is a definition of this kind.
func (t Target) IsKind(kind project.Kind) bool { return t.Def != nil && t.Def.Kind == kind }

// Resolve returns what an absolute dotted name stands for.
func (t *Tree) Resolve(name string) Target {
	t.change.Checkpoint()
	target, known := t.resolved[name]
	if !known {
		m := t.Find(name)
		if m.Status == project.Found || m.Status == project.Foreign && !t.lacksPackage(topOf(m.Name)) {
			target = Target{m.Def, m.Name}
		}
		t.resolved[name] = target
	}
	return target
}

// lacksPackage tells a package that only the other tree has from one outside the project.
func (t *Tree) lacksPackage(top string) bool {
	file := t.other.FileOf(top)
	return file != "" && t.FileOf(top) == "" && t.other.files.File(file) != nil
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, ".")
	return top
}
