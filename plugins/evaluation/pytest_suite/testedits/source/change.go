// Package source says what a patch did to a project's Python source, as far as its tests
// may follow: what took the place of each definition, and how it is called now.
// Nothing that the patch did to the tests has a say here.
package source

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// Place identifies a definition on both trees. Name is dotted, and empty for a module.
type Place struct{ File, Name string }

// PlaceOf is the zero Place for nil.
func PlaceOf(d *project.Def) Place {
	if d == nil {
		return Place{}
	}
	return Place{d.Path, d.Qual}
}

// Module is the last part of the dotted name of the place's module.
func (p Place) Module() string {
	return path.Base(strings.TrimSuffix(strings.TrimSuffix(p.File, ".py"), "/__init__"))
}

// Name is the last part of a definition's or a module's dotted name.
func Name(d *project.Def) string {
	if d.Kind == project.Module {
		return PlaceOf(d).Module()
	}
	return d.Name
}

// Change is a [lang.Change] to the source.
type Change struct {
	Old, New *Tree

	files *lang.Change
	// touched has the new definitions, and the old ones that changed.
	touched    []*project.Def
	successors map[[2]Place][]*project.Def
	moves      map[string][]Move
	signatures map[string][]NewSignature
	bags       map[*project.Def]lang.Bag
	mentions   map[*project.Def]Set

	// These are computed when first asked for.
	replacements func() map[string][]Set
	newPaths     func() map[string][]string
	lostData     func() lang.Bag
	reshaped     func() []NewSignature
}

// Read looks at the changed files at paths. The changed tests are not looked into.
func Read(files *lang.Change, paths []string, tests map[string]bool) *Change {
	files.Before.Roots = importRoots(files, paths)
	files.After.Roots = files.Before.Roots
	c := &Change{
		files: files, successors: map[[2]Place][]*project.Def{}, moves: map[string][]Move{},
		signatures: map[string][]NewSignature{}, bags: map[*project.Def]lang.Bag{}, mentions: map[*project.Def]Set{},
	}
	c.Old, c.New = newTree(c, files.Before, paths, tests), newTree(c, files.After, paths, tests)
	c.Old.other, c.New.other = c.New, c.Old
	c.replacements, c.newPaths = sync.OnceValue(c.findReplacements), sync.OnceValue(c.findNewPaths)
	c.lostData, c.reshaped = sync.OnceValue(c.findLostData), sync.OnceValue(c.findNewSignatures)
	for _, d := range c.New.defs {
		if was := c.Old.At(d); d.Kind != project.Module && (was == nil || !maps.Equal(c.Bag(was), c.Bag(d))) {
			c.touched = append(c.touched, d)
		}
	}
	return c
}

// importRoots lists the folders that the project's packages are imported from.
func importRoots(files *lang.Change, changed []string) []string {
	isPackage := func(dir string) bool {
		return files.Before.File(dir+"/__init__.py") != nil || files.After.File(dir+"/__init__.py") != nil
	}
	roots := append(slices.DeleteFunc([]string{"src", "lib"}, isPackage), ".")
	for _, file := range slices.Sorted(slices.Values(changed)) {
		root := "."
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if isPackage(dir) {
				root = path.Dir(dir)
			}
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// Checkpoint panics once the change's context has ended. Every search that is more than linear
// calls it, so that no patch can keep the analysis busy, and a search that was cut short decides nothing.
func (c *Change) Checkpoint() {
	if err := c.files.Before.Context().Err(); err != nil {
		panic(err)
	}
}

// IsAdded reports whether only the patch has a definition in this place.
func (c *Change) IsAdded(d *project.Def) bool { return c.New.At(d) != nil && c.Old.At(d) == nil }

// IsGone reports whether only the baseline has a definition in this place.
func (c *Change) IsGone(d *project.Def) bool { return c.Old.At(d) != nil && c.New.At(d) == nil }

// AnyGone reports whether something of this name is gone from its place.
func (c *Change) AnyGone(name string) bool { return slices.ContainsFunc(c.Old.named[name], c.IsGone) }

// Added lists what only the patch has under a name.
func (c *Change) Added(name string) []*project.Def { return Filter(c.New.named[name], c.IsAdded) }

// IsBroken reports whether a dotted name no longer leads anywhere.
func (c *Change) IsBroken(name string) bool {
	return c.Old.Resolve(name).Exists() && !c.New.Resolve(name).Exists()
}

// IsReshaped reports whether callers must use something in another way now, or can use it no longer.
func (c *Change) IsReshaped() bool {
	return slices.ContainsFunc(c.Old.defs, c.IsGone) || len(c.NewSignatures()) > 0
}

// Filter returns a new list of the items to keep.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
