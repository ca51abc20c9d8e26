package compiled

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// repack puts a unit's new classes into the jars of its module, which are what other modules use.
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
		for _, a := range append([]Artifact{m.Artifact}, m.Attached...) {
			name, _ := t.relative(a.File)
			if t.outputs[name] == nil || path.Ext(name) != ".jar" {
				continue
			}
			if m == u.module && (a.Classifier == "" && !u.Test || a.Classifier == "tests" && u.Test) {
				if err := t.replaceEntries(name, old, fresh); err != nil {
					return err
				}
				if slices.ContainsFunc(u.Wrote, isResource(output)) && t.built[u][""] != nil {
					t.doubtf("%s holds what an annotation processor made", name)
				}
			} else if m == u.module || m.ran(packer()) != "" && t.runsWith(m, u) {
				t.doubtCopies(name, old)
			}
		}
	}
	return nil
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

// doubtCopies looks for some classes in a jar that is not made anew. Shading changes their packages.
func (t *Tree) doubtCopies(name string, classes map[string]uint32) {
	data, _ := t.output(name) // it is known to be there
	for class := range classes {
		if bytes.Contains(data, []byte("/"+path.Base(class))) {
			t.doubtf("%s holds a copy of %s", name, path.Base(class))
		}
	}
}
