package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// SearchPath finds what an import means, as Python would along a sys.path that is not known.
type SearchPath struct {
	// Has reports whether the repository has a file.
	Has func(file string) bool
	// Roots are folders that are known to be on it.
	Roots []string
}

// Find returns the file of the module that dotted names in the file from, or "".
func (p SearchPath) Find(from, dotted string) string {
	for _, stem := range p.stems(from, dotted) {
		for _, file := range []string{path.Join(stem, "__init__.py"), stem + ".py"} {
			if p.Has(file) {
				return file
			}
		}
	}
	return ""
}

// stems lists where a module may be, without the extension, the likeliest first.
func (p SearchPath) stems(from, dotted string) []string {
	name := strings.TrimLeft(dotted, ".")
	var roots []string
	if dots := len(dotted) - len(name); dots > 0 {
		roots = []string{path.Join(from, strings.Repeat("../", dots))}
	} else {
		// Any folder above the file that is not a package may be on sys.path.
		for dir := path.Dir(from); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if !p.Has(path.Join(dir, "__init__.py")) {
				roots = append(roots, dir)
			}
		}
		roots = slices.Concat(roots, p.Roots, []string{".", "src", "lib"})
	}
	name = strings.ReplaceAll(name, ".", "/")
	for i, root := range roots {
		roots[i] = path.Join(root, name)
	}
	return roots
}

// imported returns the module that dotted names when it is imported by the
// file from, or nil if the tree does not have it.
func (t *Tree) imported(from, dotted string) *Def {
	key := [2]string{path.Dir(from), dotted}
	m, known := t.imports[key]
	if !known {
		m = t.findModule(from, dotted)
		t.imports[key] = m
	}
	return m
}

func (t *Tree) findModule(from, dotted string) *Def {
	has := func(file string) bool { return t.opaque[file] || t.source.File(file) != nil }
	search := SearchPath{Has: has, Roots: t.source.Roots}
	file := search.Find(from, dotted)
	if t.opaque[file] {
		return newModule(t, file, &pyast.Node{Kind: pyast.Block})
	}
	if file != "" {
		if m, err := t.Module(file); err == nil {
			return m
		}
	}
	// As in Python, a folder without __init__.py counts only if no root has a module of its name.
	for _, stem := range search.stems(from, dotted) {
		if m := t.Folder(stem); m != nil {
			return m
		}
	}
	return nil
}

// Folder returns a package that holds nothing but its files. It is nil for a
// folder without Python files, such as a moved package may leave behind.
func (t *Tree) Folder(dir string) (module *Def) {
	// A folder that cannot be read holds nothing.
	_ = fs.WalkDir(t.source.FS, dir, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && name != dir && strings.HasSuffix(name, ".py") {
			module = newModule(t, path.Join(dir, "__init__.py"), &pyast.Node{Kind: pyast.Block})
			return fs.SkipAll
		}
		return nil
	})
	return module
}
