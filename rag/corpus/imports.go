package corpus

import (
	"path"
	"slices"
	"strings"
)

// Module is a file's path as an import would spell it, with slashes: without its extension or __init__.
func Module(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
}

// resolveImports finds the file that each imported name means. The roots of
// imports are not known, so any folder that is no Python package may be one.
func (c *Corpus) resolveImports(imports [][]string) {
	packages := map[string]bool{}
	for _, f := range c.Files {
		if path.Base(f.Path) == "__init__.py" {
			packages[path.Dir(f.Path)] = true
		}
	}
	modules := map[string][]int{}
	for i, f := range c.Files {
		module := Module(f.Path)
		modules[module] = append(modules[module], i)
		for at, b := range []byte(module) {
			if b == '/' && !packages[module[:at]] {
				modules[module[at+1:]] = append(modules[module[at+1:]], i)
			}
		}
	}
	for i, names := range imports {
		f := &c.Files[i]
		for _, name := range names {
			rest := strings.TrimLeft(name, ".")
			module := strings.ReplaceAll(rest, ".", "/")
			if dots := len(name) - len(rest); dots > 0 {
				module = path.Join(f.Path, strings.Repeat("../", dots), module)
			}
			found := modules[module]
			if len(found) == 0 && path.Ext(f.Path) == ".java" {
				found = modules[path.Dir(module)] // a static member, or a nested class
			}
			if len(found) > 0 {
				f.Imports = append(f.Imports, slices.MinFunc(found, func(a, b int) int { return len(c.Files[a].Path) - len(c.Files[b].Path) }))
			}
		}
		slices.Sort(f.Imports)
		f.Imports = slices.Compact(f.Imports)
	}
}
