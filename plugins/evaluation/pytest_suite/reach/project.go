// Package reach finds the modules and the tests that a patch to a Python
// project can affect. It only reads source text.
//
// A file refers to a module if it imports it, or names it in code or in a
// string. A definition uses a symbol if it mentions its name: surely so if its
// file refers to the symbol's module, and otherwise as likely as the name is rare.
package reach

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/sdk"
)

// maxFileBytes is far above any source that a person wrote.
const maxFileBytes = 8 << 20

// Layout says how a project is arranged.
type Layout struct {
	// Roots are the folders that modules are imported from.
	Roots []string
	// Loaders are patterns for modules that a loader offers as "stem" or "stem.function".
	Loaders []string
	// IsTest reports whether a path belongs to the tests.
	IsTest func(path string) bool
}

// Project is the baseline's Python files, and the patch's changes to them.
type Project struct {
	Layout
	files    []*file
	byPath   map[string]*file
	byModule map[string]*file
	// byWord and byRef give the files that mention a word, or refer to a module.
	byWord, byRef map[string][]*file
	// imported has every name that is imported, and each prefix of it.
	imported set
	changes  []change
	// others are the changed paths that are not Python.
	others []string
}

// change is one Python file on both trees. Either side may be nil.
type change struct{ before, after *file }

func (c change) file() *file { return cmp.Or(c.before, c.after) }

// keys lists the definitions that were added, removed or edited.
func (c change) keys() []defKey {
	before, after := c.before.defs(), c.after.defs()
	var keys []defKey
	for key, d := range before {
		if after[key] == nil || after[key].code.String() != d.code.String() {
			keys = append(keys, key)
		}
	}
	for key := range after {
		if before[key] == nil {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b defKey) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.name, b.name))
	})
	return keys
}

// Load reads the request's baseline, and the changed files of its workspace.
func Load(req sdk.Request, layout Layout) (*Project, error) {
	p := &Project{
		Layout: layout, byPath: map[string]*file{}, byModule: map[string]*file{},
		byWord: map[string][]*file{}, byRef: map[string][]*file{}, imported: set{},
	}
	baseline := os.DirFS(req.Baseline)
	err := fs.WalkDir(baseline, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.HasSuffix(name, ".py") {
			if f := p.read(baseline, name); f != nil {
				p.files, p.byPath[name] = append(p.files, f), f
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	p.index()

	workspace, err := os.OpenRoot(req.Workspace)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	for _, c := range req.Changes {
		if !strings.HasSuffix(c.Path, ".py") {
			p.others = append(p.others, c.Path)
		} else if pair := (change{p.byPath[c.Path], p.read(workspace.FS(), c.Path)}); pair.file() != nil {
			p.changes = append(p.changes, pair)
		}
	}
	return p, nil
}

// read gives nil where there is no file, and an empty one where it cannot be read.
func (p *Project) read(tree fs.FS, name string) *file {
	if info, err := fs.Lstat(tree, name); err != nil || info.IsDir() {
		return nil
	}
	var source []byte
	if info, err := fs.Stat(tree, name); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
		source, _ = fs.ReadFile(tree, name)
	}
	return newFile(name, p.moduleOf(name), string(source))
}

// moduleOf names a file by the innermost root that holds it.
func (p *Project) moduleOf(name string) string {
	best := ""
	for _, root := range p.Roots {
		rest, under := strings.CutPrefix(name, path.Clean(root)+"/")
		if (under || path.Clean(root) == ".") && (best == "" || len(rest) < len(best)) {
			best = rest
		}
	}
	best = strings.TrimSuffix(strings.TrimSuffix(best, ".py"), "/__init__")
	if strings.ContainsAny(best, ". ") || best == "__init__" {
		return ""
	}
	return strings.ReplaceAll(best, "/", ".")
}

func (p *Project) index() {
	loaded := map[string][]string{}
	for _, f := range p.files {
		if f.module == "" {
			continue
		}
		p.byModule[f.module] = f
		if glob.MatchFile(p.Loaders, f.path) {
			loaded[f.stem()] = append(loaded[f.stem()], f.module)
		}
	}
	for _, f := range p.files {
		f.refs = set{}
		for name := range f.imported {
			f.refs[p.resolve(name)] = true
			for ; name != ""; name = parent(name) {
				p.imported[name] = true
			}
		}
		for name := range f.dotted {
			f.refs[p.resolve(name)] = true
			for _, module := range loaded[parent(name)] {
				f.refs[module] = true
			}
		}
		delete(f.refs, "")
		for module := range f.refs {
			p.byRef[module] = append(p.byRef[module], f)
		}
		for word := range f.words {
			p.byWord[word] = append(p.byWord[word], f)
		}
	}
}

// resolve returns the longest prefix of a dotted name that is a module.
func (p *Project) resolve(name string) string {
	for name != "" && p.byModule[name] == nil {
		name = parent(name)
	}
	return name
}

func parent(dotted string) string { return dotted[:max(0, strings.LastIndex(dotted, "."))] }

func top(dotted string) string {
	name, _, _ := strings.Cut(dotted, ".")
	return name
}

// Owns reports whether a dotted name starts in one of the baseline's own packages.
func (p *Project) Owns(name string) bool { return p.byModule[top(name)] != nil }

// Imports reports whether any file of the baseline imports a module, or from it.
func (p *Project) Imports(module string) bool { return p.imported[module] }

// Packages lists the baseline's top-level packages and modules.
func (p *Project) Packages() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.byModule)), func(name string) bool { return name != top(name) })
}
