// Package selection finds the tests that a change to Java sources can reach.
//
// It goes by the names in the sources, and not by class files. Those would need a
// build first, and lack what the compiler inlines or drops. A class file can refer
// only to classes that its source names, or that those name in turn.
package selection

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lazy"
)

// ownList is how a build file says by itself which tests run, so that none can be left out.
var ownList = lazy.Regexp(`<(test|suiteXmlFile|excludesFile|surefire\.excludesFile)>`)

// Project is a baseline's sources.
type Project struct{ g *graph }

// Read reads a baseline.
func Read(baseline fs.FS) (Project, error) {
	g, err := readGraph(baseline)
	return Project{g}, err
}

// TestClasses gives, by the simple name of each test or helper, the names of its member classes.
func (p Project) TestClasses() map[string][]string {
	classes := map[string][]string{}
	for _, f := range p.g.files {
		if java.IsTest(f.path) {
			classes[f.stem()] = append(classes[f.stem()], f.members...)
		}
	}
	return classes
}

// Reach is what a change can affect.
type Reach struct {
	// Tests are those of [Project.TestClasses] that must run, sorted.
	Tests []string
	// Product has the product's classes that are affected, as class files name them.
	Product []string
	// Files are the paths of the tests, with those that the patch adds.
	Files []string
	// Cut is true if tests that may reach the change are left out. Product is then empty.
	Cut bool
}

// Reach follows some changed sources to the tests. An error says why all tests must run.
func (p Project) Reach(patched fs.FS, changed []string) (Reach, error) {
	return p.Within(patched, changed, Budget{})
}

// patch returns the graph with the patch's files beside the baseline's, and both forms of the changed ones.
func (p Project) patch(patched fs.FS, changed []string) (*graph, []*file, error) {
	g := *p.g
	g.files = slices.Clone(g.files)
	for _, name := range slices.Sorted(maps.Keys(g.poms)) {
		if ownList().Match(g.poms[name]) {
			return nil, nil, fmt.Errorf("%s has its own list of tests", name)
		}
	}
	seeds, err := g.add(patched, changed)
	if err != nil {
		return nil, nil, err
	}
	g.link()
	return &g, seeds, nil
}

func (p Project) reach(g *graph, seeds []*file) (Reach, error) {
	for _, f := range seeds {
		if !slices.ContainsFunc(closure([]*file{f}, g.usersOf), (*file).isCase) {
			return Reach{}, fmt.Errorf("no test names %s, directly or not", f.path)
		}
	}
	// What uses a supertype may be handed the changed class by a library.
	seeds = slices.Concat(seeds, closure(slices.DeleteFunc(slices.Clone(seeds), (*file).isCase), g.supertypesOf))
	inProduct := slices.ContainsFunc(closure(seeds, g.usersOf), (*file).isProduct)
	for _, f := range g.files {
		// The product loads a test's class only if it is given the name, by a test or a resource.
		if f.scans || f.readsProduct && inProduct || f.loads && (inProduct || java.IsTest(f.path)) {
			seeds = append(seeds, f)
		}
	}
	reached := closure(seeds, g.usersOf)
	if naming(g.serialized, reached) != "" {
		reached = closure(slices.Concat(reached, g.deserializers()), g.usersOf)
	}
	if found := cmp.Or(naming(g.resources, reached), naming(g.poms, reached)); found != "" {
		return Reach{}, errors.New(found + ", which may use the changed code")
	}

	if i := slices.IndexFunc(reached, (*file).isService); i >= 0 {
		return Reach{}, fmt.Errorf("%s is registered as a service, and may use the changed code", reached[i].path)
	}

	var r Reach
	var tests []*file
	for _, f := range reached {
		if java.IsTest(f.path) {
			tests = append(tests, f)
		}
		if inProduct && f.isProduct() {
			for _, name := range f.names {
				r.Product = append(r.Product, path.Join(strings.ReplaceAll(f.pkg, ".", "/"), name))
			}
		}
	}
	// Surefire would filter out a test that one of these inherits or lists, if its own class were left out.
	kept := map[string]bool{}
	for _, f := range closure(tests, g.testsRunBy) {
		for _, name := range f.names {
			kept[name] = true
		}
	}
	r.Files = paths(slices.DeleteFunc(slices.Clone(g.files), func(f *file) bool {
		return !java.IsTest(f.path) || !kept[f.stem()]
	}))
	cases, keptCases := 0, 0
	for _, f := range p.g.files {
		if java.IsTest(f.path) && kept[f.stem()] {
			r.Tests = append(r.Tests, f.stem())
		}
		if f.isCase() {
			cases++
			if kept[f.stem()] {
				keptCases++
			}
		}
	}
	// Past that, little is saved, and the whole suite's baseline serves every other patch too.
	if keptCases == 0 || 4*keptCases > 3*cases {
		return Reach{}, fmt.Errorf("%d of the %d test classes reach the change", keptCases, cases)
	}
	r.Tests = slices.Compact(slices.Sorted(slices.Values(r.Tests)))
	r.Product = slices.Compact(slices.Sorted(slices.Values(r.Product)))
	return r, nil
}

// add puts the patch's form of some files beside the baseline's, and returns both.
func (g *graph) add(patched fs.FS, changed []string) (forms []*file, err error) {
	packages := map[string]bool{}
	for _, f := range g.files {
		packages[f.pkg] = true
		if slices.Contains(changed, f.path) {
			forms = append(forms, f)
		}
	}
	for _, name := range changed {
		if !java.IsSource(name) || strings.HasSuffix(name, "-info.java") {
			return nil, fmt.Errorf("what reads %s is not known", name)
		}
		if info, err := fs.Lstat(patched, name); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil || !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file", name)
		}
		text, err := fs.ReadFile(patched, name)
		if err != nil {
			return nil, err
		}
		f := readFile(name, string(text))
		if !packages[f.pkg] {
			return nil, fmt.Errorf("%s is in a new package, and may take the place of a library's class", name)
		}
		forms, g.files = append(forms, f), append(g.files, f)
	}
	return forms, nil
}
