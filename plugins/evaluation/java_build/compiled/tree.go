package compiled

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Tree is the output of a build, in a folder with the project's layout. A module is unpacked when it is first needed.
type Tree struct {
	*Project
	out string
	// changed has the text of each changed file, and nil for a deleted one.
	changed  map[string][]byte
	restored map[*Module]bool
	// built has the classes of each source that was compiled again or deleted, by unit.
	built               map[*unit]map[string][]*class
	doubt, productDoubt string
}

func (p *Project) newTree(dir string, changes []sdk.Change, out string) (t *Tree, err error) {
	t = &Tree{
		Project: p, changed: map[string][]byte{}, restored: map[*Module]bool{}, built: map[*unit]map[string][]*class{},
	}
	if t.out, err = filepath.Abs(out); err != nil {
		return nil, err
	}
	for _, c := range changes {
		t.changed[c.Path] = nil
		if !p.Compiles(c.Path) || path.Base(c.Path) == "module-info.java" {
			continue
		}
		if c.Status != sdk.Deleted {
			if t.changed[c.Path], err = os.ReadFile(filepath.Join(dir, c.Path)); err != nil {
				return nil, err
			}
		}
	}
	return t, os.MkdirAll(t.out, 0o755)
}

// Recompiled lists the sources that were compiled again.
func (t *Tree) Recompiled() (sources []string) {
	for _, built := range t.built {
		sources = slices.AppendSeq(sources, maps.Keys(built))
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(sources))), func(source string) bool {
		return source == "" || t.deleted(source)
	})
}

func (t *Tree) deleted(source string) bool {
	text, changed := t.changed[source]
	return changed && text == nil
}

// unitOf returns the unit whose classes of a source are those that run, or nil.
func (t *Tree) unitOf(source string) (found *unit) {
	for _, u := range t.Compilations {
		if t.takes(u, source) && (found == nil || u.Output == found.Output) {
			found = u
		}
	}
	return found
}

// ClassFiles returns the class files of any source, changed or not. There are none if the build does not compile it.
func (t *Tree) ClassFiles(source string) (files []string) {
	u := t.unitOf(source)
	if u == nil || t.Restore(u.module) != nil {
		return nil
	}
	classes, again := t.built[u][source]
	if !again {
		all, _ := t.classesOf(u) // then it has none
		classes = all[source]
	}
	for _, c := range classes {
		files = append(files, filepath.Join(t.out, c.file))
	}
	slices.Sort(files)
	return files
}

// ClassPath returns all that the code of a source's module, and its tests, needs to run. It is nil if
// the build does not compile the source, or the files cannot be unpacked.
func (t *Tree) ClassPath(source string) (entries []string) {
	u := t.unitOf(source)
	if u == nil {
		return nil
	}
	recorded := []string{u.module.TestClasses, u.module.Classes, u.Output}
	for _, run := range u.module.TestRuns {
		for _, library := range run.Libraries {
			recorded = append(recorded, library.File)
		}
	}
	for _, other := range t.Compilations {
		if other.module == u.module {
			recorded = append(recorded, other.paths()...)
		}
	}
	for _, entry := range recorded {
		entry, err := t.Locate(entry)
		if err != nil {
			return nil
		} else if _, absent := os.Stat(entry); absent == nil && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Locate returns where a recorded path is now, and unpacks its module.
func (t *Tree) Locate(recorded string) (string, error) {
	m := t.owner(recorded)
	if m == nil {
		return t.Relocate(recorded), nil
	}
	name, _ := t.relative(recorded)
	// A project may keep a library among its sources.
	if _, absent := os.Stat(filepath.Join(t.baseline, name)); absent == nil && t.outputs[name+"/"] == nil {
		return filepath.Join(t.baseline, name), nil
	}
	return filepath.Join(t.out, name), t.Restore(m)
}

// Relocate puts today's folders in place of the setup's, in any text. They differ where there is no sandbox.
func (t *Tree) Relocate(text string) string { return t.relocate(text, t.out) }

func (t *Tree) relocate(text, root string) string {
	now := map[string]string{t.Home: os.Getenv("HOME"), t.Dependencies: t.dependencies, t.Root: root}
	return t.recorded.ReplaceAllStringFunc(text, func(found string) string {
		m := t.recorded.FindStringSubmatch(found)
		return m[1] + now[m[2]] + m[3]
	})
}

// Clean removes a module's output from a tree's folder.
func (p *Project) Clean(m *Module, out string) error {
	if target, inside := p.relative(m.Target); inside && p.ModuleOf(target) == m {
		return os.RemoveAll(filepath.Join(out, target))
	}
	return nil
}

// Restore unpacks what the baseline's build made of a module, in place of any earlier output. It does so once.
func (t *Tree) Restore(m *Module) error {
	if t.restored[m] {
		return nil
	}
	if err := t.Clean(m, t.out); err != nil {
		return err
	}
	folders := map[string]bool{}
	for _, f := range m.outputs {
		file, mode := filepath.Join(t.out, f.Name), os.FileMode(0o644)
		if folder := path.Dir(f.Name); !folders[folder] {
			folders[folder] = true
			if err := os.MkdirAll(filepath.Join(t.out, folder), 0o755); err != nil {
				return err
			}
		}
		if _, changed := t.changed[f.Name]; changed || strings.HasSuffix(f.Name, "/") {
			continue
		} else if f.Comment == "executable" {
			mode = 0o755
		}
		data, err := t.output(f.Name)
		// A filtered resource may hold the project's path.
		if t.out != t.Root && bytes.Contains(data, []byte(t.Root)) && bytes.IndexByte(data, 0) < 0 {
			data = []byte(t.Relocate(string(data)))
		}
		if err := errors.Join(err, os.WriteFile(file, data, mode)); err != nil {
			return err
		}
	}
	t.restored[m] = true
	return nil
}

// sources lists those of a unit, with the changes.
func (t *Tree) sources(u *unit) []string {
	all := slices.Concat(u.Sources, t.changesTo(u))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(all))), func(source string) bool {
		return t.deleted(source) || path.Base(source) == "module-info.java"
	})
}

func (t *Tree) changesTo(u *unit) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.changed)), func(source string) bool {
		return !t.takes(u, source) || path.Base(source) == "module-info.java"
	})
}

// read returns a source as the compiler gets it: changed, generated, or as at baseline.
func (t *Tree) read(source string) ([]byte, error) {
	if text := t.changed[source]; text != nil {
		return text, nil
	} else if t.outputs[source] != nil {
		return t.output(source)
	}
	return os.ReadFile(filepath.Join(t.baseline, source))
}

// classesOf returns the classes that a unit made at baseline, by their source.
func (t *Tree) classesOf(u *unit) (map[string][]*class, error) {
	if u.classes != nil {
		return u.classes, nil
	}
	var all []*class
	for _, name := range u.Wrote {
		if path.Ext(name) == ".class" && t.outputs[name] != nil {
			data, err := t.output(name)
			c, unparsed := parseClass(name, data)
			if err := errors.Join(err, unparsed); err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	u.classes = bySource(all, u.Sources, (&Tree{Project: t.Project}).read)
	return u.classes, nil
}

// bySource finds the source of each class. Those with none, which a processor made, are under "".
func bySource(classes []*class, sources []string, read func(string) ([]byte, error)) map[string][]*class {
	byName, found := map[string][]string{}, map[string][]*class{}
	for _, source := range sources {
		byName[path.Base(source)] = append(byName[path.Base(source)], source)
	}
	for _, c := range classes {
		name := c.source
		if name == "" {
			name, _, _ = strings.Cut(path.Base(c.name), "$")
			name += ".java"
		}
		// A file need not lie in its package's folder.
		source, candidates := "", byName[name]
		for _, candidate := range candidates {
			if len(candidates) == 1 {
				source = candidate
			} else if text, _ := read(candidate); packageOf(text) == path.Dir(c.name) {
				source = candidate
			}
		}
		found[source] = append(found[source], c)
	}
	return found
}
