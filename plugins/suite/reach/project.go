// Package reach finds the tests that a patch can affect, in any language that
// package lang reads. It only reads source text.
//
// A file refers to another if it imports it, or names its module in code or in a
// string. [Project.Dependents] follows that to its end. [Project.Choose] fits a
// budget, so it goes by definitions: one uses another if it mentions its name,
// surely so if its file refers to the other's, and otherwise as likely as the name is rare.
package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// Layout says how a project is arranged.
type Layout struct {
	// Languages are those to read. Any other file counts as data.
	Languages []lang.Language
	// Roots are the folders that modules are imported from, if the runner's settings tell.
	Roots []string
	// Loaders are patterns for modules that a loader offers as "stem" or "stem.function".
	Loaders []string
	// IsTest reports whether a path belongs to the tests.
	IsTest func(path string) bool
}

// ModuleOf is a file's dotted name, from the innermost root that holds it. It is "" if there is none.
func (l Layout) ModuleOf(f *lang.File) string {
	module, best := f.Language.Module(f.Path), ""
	for _, root := range l.Roots {
		rest, under := strings.CutPrefix(module, path.Clean(root)+"/")
		if (under || path.Clean(root) == ".") && (best == "" || len(rest) < len(best)) {
			best = rest
		}
	}
	if strings.ContainsAny(best, ". ") {
		return ""
	}
	return strings.ReplaceAll(best, "/", ".")
}

// Project is the baseline's code, and the patch's changes to it.
type Project struct {
	*graph
	patched *lang.Tree
	changes []change
	// data are the changed paths that are not code in one of the languages.
	data []string
}

// change is one file of code on both trees. Either side may be nil.
type change struct{ before, after *file }

func (c change) file() *file { return cmp.Or(c.before, c.after) }

// Load reads all the baseline's code. The trees must stay open while the project is used.
func Load(patch *lang.Change, layout Layout) (*Project, error) {
	patch.Before.Roots, patch.After.Roots = layout.Roots, layout.Roots
	p := &Project{graph: newGraph(patch.Before, layout), patched: patch.After}
	for _, c := range patch.Files {
		if pair := (change{p.byPath[c.Path], layout.newFile(c.After)}); pair.file() != nil {
			p.changes = append(p.changes, pair)
		} else {
			p.data = append(p.data, c.Path)
		}
	}
	return p, patch.Before.Err()
}

// keys lists the definitions that were added, removed or edited. They are paired by name, since
// that is how tests use them: a renamed one is a change for the users of both names.
func (c change) keys() []defKey {
	before, after := c.before.code(), c.after.code()
	keys := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.SortFunc(keys, defKey.compare)
	return slices.DeleteFunc(slices.Compact(keys), func(key defKey) bool { return before[key] == after[key] })
}

// Importers lists the baseline's files that refer to one.
func (p *Project) Importers(name string) (importers []*lang.File) {
	if f := p.byPath[name]; f != nil {
		for _, user := range p.usersOf(f) {
			importers = append(importers, user.File)
		}
	}
	return importers
}

// UsersOfRemoved lists the baseline's files that may use a name that the patch took from a file.
func (p *Project) UsersOfRemoved(name string) (users []*lang.File) {
	i := slices.IndexFunc(p.changes, func(c change) bool { return c.file().Path == name })
	if i < 0 {
		return nil
	}
	c := p.changes[i]
	kept := c.after.code()
	for key := range c.before.code() {
		if key.class != "" || kept[key] != "" {
			continue
		}
		// It may have come through a package, or a star.
		for _, f := range p.mayMention(key.name) {
			if p.nearby(f, c.before) && f.mentions(key.name) {
				users = append(users, f.File)
			}
		}
	}
	return users
}

// TestsUnder lists the files with tests in a folder.
func (p *Project) TestsUnder(dir string) []string {
	var names []string
	for _, f := range p.files {
		if f.isUnder(dir) && p.IsTest(f.Path) && f.tests() > 0 {
			names = append(names, f.Path)
		}
	}
	return names
}
