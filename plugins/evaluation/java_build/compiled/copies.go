package compiled

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// repack puts a unit's new classes wherever the build copied the old ones: into jars, and into other folders.
func (t *Tree) repack(u *unit) error {
	if len(t.built[u]) == 0 {
		return nil
	}
	output, _ := t.relative(u.Output)
	base := u.module.Classes
	if u.Test {
		base = u.module.TestClasses
	}
	// A jar for several releases has a unit's output in a folder of its own.
	if base, _ = t.relative(base); !strings.HasPrefix(output+"/", base+"/") {
		base = output
	}
	_, whole := t.built[u][""]
	old, fresh := map[string]uint32{}, map[string]string{}
	for source, classes := range t.built[u] {
		for _, c := range u.classes[source] {
			old[strings.TrimPrefix(c.file, base+"/")] = c.sum
		}
		for _, c := range classes {
			fresh[strings.TrimPrefix(c.file, base+"/")] = filepath.Join(t.out, c.file)
		}
	}
	for _, m := range t.Modules {
		if err := t.replaceCopies(m, old, fresh); err != nil {
			return err
		}
		for _, a := range append([]Artifact{m.Artifact}, m.Attached...) {
			name, _ := t.relative(a.File)
			if t.outputs[name] == nil || path.Ext(name) != ".jar" {
				continue
			}
			own := m == u.module && (a.Classifier == "" && !u.Test || a.Classifier == "tests" && u.Test)
			if own && slices.ContainsFunc(u.Wrote, isResource(output)) && whole {
				t.doubtf("%s holds what an annotation processor made", name)
			}
			if own || t.runsWith(m, u) && t.packs(name, old) {
				if err := errors.Join(t.Restore(m), t.replaceEntries(name, old, fresh)); err != nil {
					return err
				}
			} else if m.ran(packer()) != "" && t.runsWith(m, u) {
				t.doubtShaded(name, old)
			}
		}
	}
	return nil
}

// replaceCopies is for a module that copies or unpacks classes, as some do for a report of coverage.
func (t *Tree) replaceCopies(m *Module, old map[string]uint32, fresh map[string]string) (err error) {
	byName, folders := map[string][]string{}, map[string]bool{}
	for class := range old {
		byName[path.Base(class)] = append(byName[path.Base(class)], class)
	}
	for _, f := range m.outputs {
		for _, class := range byName[path.Base(f.Name)] {
			folder, copied := strings.CutSuffix(f.Name, "/"+class)
			if !copied || slices.ContainsFunc(t.Compilations, func(u *unit) bool {
				return u.module == m && slices.Contains(u.Wrote, f.Name)
			}) {
				continue
			} else if t.outputs[f.Name].CRC32 != old[class] {
				t.doubtf("the build makes %s, which is not as the compiler made it", f.Name)
			}
			folders[folder] = true
		}
	}
	for folder := range folders {
		if err := t.Restore(m); err != nil {
			return err
		}
		for class := range old {
			err = errors.Join(err, os.RemoveAll(filepath.Join(t.out, folder, class)))
		}
		for class, from := range fresh {
			data, unread := os.ReadFile(from)
			file := filepath.Join(t.out, folder, class)
			err = errors.Join(err, unread, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644))
		}
	}
	return err
}

// packs reports whether a jar of the baseline's holds one of some classes.
func (t *Tree) packs(name string, classes map[string]uint32) bool {
	data, _ := t.output(name) // then it holds none
	jar, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return err == nil && slices.ContainsFunc(jar.File, func(f *zip.File) bool {
		_, has := classes[f.Name]
		return has
	})
}

// Stale names a changed class that a class path gives as it was at baseline, from a file of the tree's. It is "" if
// there is none. It checks that nothing unforeseen in the record hides the change.
func (t *Tree) Stale(classPath []string) string {
	old := map[string]uint32{}
	for u, built := range t.built {
		for source, classes := range built {
			for _, c := range u.classes[source] {
				if !slices.ContainsFunc(classes, func(now *class) bool { return now.sum == c.sum }) {
					old[c.name+".class"] = c.sum
				}
			}
		}
	}
	for _, entry := range classPath {
		if !strings.HasPrefix(entry, t.out+"/") {
			continue
		}
		files := os.DirFS(entry)
		if jar, err := zip.OpenReader(entry); err == nil {
			defer jar.Close()
			files = jar
		}
		for class, sum := range old {
			data, err := fs.ReadFile(files, class)
			if err != nil {
				continue
			} else if crc32.ChecksumIEEE(data) == sum {
				return fmt.Sprintf("%s has the baseline's %s", strings.TrimPrefix(entry, t.out+"/"), class)
			}
			delete(old, class)
		}
	}
	return ""
}

func isResource(output string) func(string) bool {
	return func(name string) bool { return strings.HasPrefix(name, output+"/") && path.Ext(name) != ".class" }
}

func (t *Tree) replaceEntries(name string, old map[string]uint32, fresh map[string]string) error {
	file := filepath.Join(t.out, name)
	jar, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer jar.Close()
	var packed bytes.Buffer
	w, had := zip.NewWriter(&packed), 0
	for _, f := range jar.File {
		sum, replaced := old[f.Name]
		if replaced && sum == f.CRC32 {
			had++
		}
		if !replaced && fresh[f.Name] == "" {
			err = errors.Join(err, w.Copy(f))
		}
	}
	if had != len(old) {
		t.doubtf("%s does not hold the classes as the compiler made them", name)
	}
	for _, entry := range slices.Sorted(maps.Keys(fresh)) {
		data, unread := os.ReadFile(fresh[entry])
		into, failed := w.Create(entry)
		if failed == nil {
			_, failed = into.Write(data)
		}
		err = errors.Join(err, unread, failed)
	}
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	return os.WriteFile(file, packed.Bytes(), 0o644)
}

// doubtShaded looks for some classes in a jar that is not made anew. Shading changes their packages.
func (t *Tree) doubtShaded(name string, classes map[string]uint32) {
	data, _ := t.output(name) // it is known to be there
	for class := range classes {
		if bytes.Contains(data, []byte("/"+path.Base(class))) {
			t.doubtf("%s holds a copy of %s", name, path.Base(class))
		}
	}
}
