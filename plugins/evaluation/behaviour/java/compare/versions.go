package compare

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
)

// maxSearched is how many files are searched for callers and constants.
const maxSearched = 40

// version is one of the project's trees.
type version int

const (
	old version = iota
	patched
	reference
)

func (v version) of(t account.Target) account.Version {
	if v == patched {
		return t.New
	} else if v == reference && t.Reference != nil {
		return *t.Reference
	}
	return t.Old
}

// newDriver describes a version to its driver, which is not yet started.
func (c *comparison) newDriver(v version) (*driver, error) {
	d, classes, names := &driver{machine: c.machine, name: "old"}, c.Baseline, c.explanation.Renamed
	switch v {
	case patched:
		d.name, classes, names = "patched", c.Patched, nil
	case reference:
		var err error
		if classes, err = c.Reference(); err != nil {
			return nil, err
		}
		d.name, names = "reference's", c.explanation.RenamedFromReference
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		d.opening = append(d.opening, row{"name", name, names[name]})
	}
	var watched []string
	for _, i := range c.targets {
		t, id := v.of(c.explanation.Targets[i]), strconv.Itoa(i)
		watched = append(watched, t.Path)
		d.opening = append(d.opening, row{"member", id, t.Module + "#" + t.Name})
		for source, lines := range t.Lines {
			watched = append(watched, source)
			for _, line := range lines {
				d.opening = append(d.opening, row{"line", id, source + ":" + strconv.Itoa(line)})
			}
		}
	}
	// Both versions watch the same files, so that they show the same static fields.
	for _, i := range c.targets {
		for _, other := range []version{old, patched, reference} {
			t := other.of(c.explanation.Targets[i])
			watched = slices.AppendSeq(append(watched, t.Path), maps.Keys(t.Lines))
		}
	}
	for _, source := range watched {
		for _, entry := range classes.ClassPath(source) {
			if !slices.Contains(d.classPath, entry) {
				d.classPath, d.opening = append(d.classPath, entry), append(d.opening, row{"path", entry})
			}
		}
	}
	d.opening = append(d.opening, c.classRows(classes, slices.Compact(slices.Sorted(slices.Values(watched))))...)
	return d, nil
}

// classRows lists the class files of the watched sources, and those of the files that may call them.
func (c *comparison) classRows(classes Classes, watched []string) (rows []row) {
	if c.users == nil {
		c.users = users(c.Sources, watched)
	}
	recompiled := classes.Recompiled()
	listed := map[string]bool{}
	for i, source := range slices.Concat(watched, c.users, recompiled[:min(len(recompiled), maxSearched)]) {
		role := "caller"
		switch {
		case listed[source]:
			continue
		case i < len(watched):
			role = "watched"
		case c.IsTest(source):
			role = "test"
		}
		listed[source] = true
		for _, file := range classes.ClassFiles(source) {
			rows = append(rows, row{role, source, file})
		}
	}
	return rows
}

// users finds the files of the same module that name one of some sources, the nearest first.
func users(tree fs.FS, sources []string) []string {
	distance := map[string]int{}
	for _, source := range sources {
		module, _, _ := strings.Cut("./"+source, "/src/")
		if path.Ext(module) == ".java" {
			module = "."
		}
		stem := strings.TrimSuffix(path.Base(source), ".java")
		//nolint:errcheck // what cannot be read gives no entries
		fs.WalkDir(tree, path.Clean(module), func(name string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() || path.Ext(name) != ".java" {
				return nil //nolint:nilerr // see above
			}
			if text, _ := fs.ReadFile(tree, name); bytes.Contains(text, []byte(stem)) {
				samePackage := path.Base(path.Dir(name)) == path.Base(path.Dir(source))
				rank := slices.Index([]bool{strings.Contains(d.Name(), stem), samePackage, true}, true)
				distance[name] = min(cmp.Or(distance[name], rank+1), rank+1)
			}
			return nil
		})
	}
	found := slices.SortedFunc(maps.Keys(distance), func(a, b string) int {
		return cmp.Or(distance[a]-distance[b], cmp.Compare(a, b))
	})
	return found[:min(len(found), maxSearched)]
}
