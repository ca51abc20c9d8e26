package reach

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/lang"
)

// graph is the code of one tree, and which file refers to which. That is worked out on demand.
type graph struct {
	Layout
	files            []*file
	byPath, byModule map[string]*file
	// packages has the file that stands for a folder.
	packages map[string]*file
	// loaded has the files that a loader offers, by their stem.
	loaded map[string][]*file
	// inPaths has the names of all files and folders. No other word can be part of a module's name.
	inPaths map[string]bool
	// byWord has the answers of [graph.mayMention].
	byWord map[string][]*file
	// unlinked has each file whose refs are not known yet.
	unlinked []*file
}

func newGraph(tree *lang.Tree, layout Layout) *graph {
	g := &graph{
		Layout: layout, byPath: map[string]*file{}, byModule: map[string]*file{}, packages: map[string]*file{},
		loaded: map[string][]*file{}, inPaths: map[string]bool{}, byWord: map[string][]*file{},
	}
	for _, l := range layout.Languages {
		for _, name := range tree.PathsIn(l) {
			if f := layout.newFile(tree.File(name)); f != nil {
				g.add(f)
			}
		}
	}
	g.unlinked = slices.Clone(g.files)
	return g
}

func (g *graph) add(f *file) {
	g.files, g.byPath[f.Path] = append(g.files, f), f
	if f.module != "" {
		g.byModule[f.module] = f
	}
	if f.isPackage {
		g.packages[f.location] = f
	}
	for part := range strings.SplitSeq(f.location, "/") {
		g.inPaths[part] = true
	}
	if glob.MatchFile(g.Loaders, f.Path) {
		g.loaded[f.stem] = append(g.loaded[f.stem], f)
	}
}

// mayMention lists the files for which [file.mayMention] is true. The list must not be changed.
func (g *graph) mayMention(word string) []*file {
	files, known := g.byWord[word]
	if !known {
		for _, f := range g.files {
			if f.mayMention(word) {
				files = append(files, f)
			}
		}
		g.byWord[word] = files
	}
	return files
}

// mayRefer rules out most files that do not refer to a target, which saves outlining them. A file
// must spell the target's name, and that of each package around it, but for those that it is in.
func (g *graph) mayRefer(f, target *file) bool {
	if !target.Conventions().ImportsNameFiles || target.isPackage && f.isUnder(target.location) {
		return true
	}
	if !f.mayMention(target.stem) {
		return false
	}
	if !slices.Contains(g.loaded[target.stem], target) {
		for dir := path.Dir(target.location); g.packages[dir] != nil && !f.isUnder(dir); dir = path.Dir(dir) {
			if slices.Contains(g.Roots, dir) {
				break
			} else if !f.mayMention(path.Base(dir)) {
				return false
			}
		}
	}
	return f.mentions(target.stem)
}

// refers reports whether f imports a target, or names its module.
func (g *graph) refers(f, target *file) bool {
	if f.refs == nil && g.mayRefer(f, target) {
		g.link(f)
	}
	return f.refs[target]
}

// usersOf lists the files that refer to a target, in no order.
func (g *graph) usersOf(target *file) []*file {
	g.unlinked = slices.DeleteFunc(g.unlinked, func(f *file) bool { return f.refs != nil })
	candidates := g.unlinked
	if target.Conventions().ImportsNameFiles && !target.isPackage {
		candidates = g.mayMention(target.stem)
	}
	for _, f := range candidates {
		g.refers(f, target)
	}
	return target.users
}

// link finds all that a file refers to.
func (g *graph) link(f *file) {
	var targets []*file
	for name := range f.lex().dotted {
		targets = append(append(targets, g.loaded[parent(name)]...), g.named(f, name)...)
	}
	for _, b := range f.Outline().Bindings {
		targets = append(targets, g.imported(f, b)...)
	}
	f.refs = map[*file]bool{}
	for _, target := range targets {
		if target != nil && !f.refs[target] {
			f.refs[target], target.users = true, append(target.users, f)
		}
	}
}

// named returns the files of the longest prefix of a dotted name that is a module.
func (g *graph) named(f *file, name string) (files []*file) {
	end := -1
	for word := range strings.SplitSeq(name, ".") {
		if !g.inPaths[word] {
			break
		}
		end += 1 + len(word)
	}
	for prefix := name[:max(0, end)]; prefix != "" && files == nil; prefix = parent(prefix) {
		for _, found := range f.Tree.Resolve(f.File, prefix) {
			files = append(files, g.byPath[found])
		}
	}
	return files
}

// imported returns the files that one of f's imports leads to. A wildcard over
// several files loads none of them, so it leads only to those whose definitions f names.
func (g *graph) imported(f *file, b lang.Binding) (files []*file) {
	targets, _ := f.Targets(b)
	wildcard := len(targets) > 1 && strings.HasSuffix(b.Target, lang.Everything)
	isNamed := func(d lang.Definition) bool { return d.Owner == "" && f.mentions(d.Name) }
	for _, target := range targets {
		if !wildcard || slices.ContainsFunc(target.Outline().Definitions, isNamed) {
			files = append(files, g.byPath[target.Path])
		}
	}
	return files
}

// nearby reports whether f refers to a module, or to a package above it that does.
func (g *graph) nearby(f, module *file) bool {
	for name := parent(module.module); name != ""; name = parent(name) {
		if holder := g.byModule[name]; holder != nil && g.refers(holder, module) && g.refers(f, holder) {
			return true
		}
	}
	return g.refers(f, module)
}

func parent(dotted string) string { return dotted[:max(0, strings.LastIndex(dotted, "."))] }
