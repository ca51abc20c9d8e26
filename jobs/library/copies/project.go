// Package copies finds the copies of a project in the programs around it.
//
// A copy that tests would run in place of the workspace's code is taken out by
// [Project.Redirect]. Any other may be a later release, with a task's answer in
// it, so [Project.Hide] makes a stand-in for it from the task's own code.
package copies

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// Project is a repository's files, indexed by the names by which a copy of them is recognised.
type Project struct {
	name  string
	files fs.FS
	// paths lists the files, and tracked has the folders too.
	paths   []string
	tracked map[string]bool
	// python has the importable packages and modules, by their last name.
	python    map[string][]string
	manifests []manifest
	// classes has the source files of each top-level JVM class, such as org/shop/Cart.
	classes map[string][]string
	// bySuffix has those classes by the last two parts of their names, which shading keeps.
	bySuffix map[string][]string
}

// notProduct matches folders whose code the project does not release as its own.
var notProduct = lazy.Regexp(
	`(^|/)(tests?|t|docs?|examples?|fixtures|testdata|_?vendor|third_party|node_modules|\.[^/]+)(/|$)`)

// Read indexes the files in dir, of the project that has the given name.
func Read(name, dir string) (*Project, error) {
	p := &Project{
		name: name, files: os.DirFS(dir), tracked: map[string]bool{}, python: map[string][]string{},
		classes: map[string][]string{}, bySuffix: map[string][]string{},
	}
	err := fs.WalkDir(p.files, ".", func(name string, d fs.DirEntry, err error) error {
		p.tracked[name] = true
		if err == nil && d.Type().IsRegular() {
			p.paths = append(p.paths, name)
		}
		return err
	})
	for _, name := range p.paths {
		p.indexClass(name)
		if notProduct().MatchString(path.Dir(name)) {
			continue
		}
		if m, ok := readManifest(p.files, name); ok {
			p.manifests = append(p.manifests, m)
		}
		p.indexPython(name)
	}
	return p, err
}

// contents returns the files at or below a path, by their names from there.
func (p *Project) contents(source string) map[string]file {
	files := map[string]file{}
	for _, name := range p.paths {
		if rest, ok := below(name, source); ok {
			info, err := fs.Stat(p.files, name)
			files[rest] = file{read(p.files, name), err == nil && info.Mode()&0o100 != 0}
		}
	}
	return files
}

type file struct {
	data       []byte
	executable bool
}

// below returns the rest of a path that is at or below dir.
func below(name, dir string) (string, bool) {
	switch dir {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// read returns nothing for what is not a plain file that can be read.
func read(fsys fs.FS, name string) []byte {
	if info, err := fs.Lstat(fsys, name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := fs.ReadFile(fsys, name)
	return data
}

func has(fsys fs.FS, name string) bool {
	_, err := fs.Lstat(fsys, name)
	return err == nil
}

// eachFile visits the plain files at or below a path, with their names from there.
func eachFile(fsys fs.FS, root string, visit func(name, rest string)) {
	//nolint:errcheck // what cannot be read is left out
	fs.WalkDir(fsys, root, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			rest, _ := below(name, root)
			visit(name, rest)
		}
		return nil
	})
}

var commonLine = lazy.Regexp(`^(#|//|/?\*|import |from |if __name__|['"]use strict)`)

// resembles reports whether the code at a path is a version of the project's at
// source. The name alone would take any "utils" for the project's.
func (p *Project) resembles(fsys fs.FS, name, source string, extensions ...string) bool {
	lines := func(fsys fs.FS, root string) map[string]bool {
		set := map[string]bool{}
		eachFile(fsys, root, func(name, rest string) {
			if !slices.Contains(extensions, path.Ext(name)) || notProduct().MatchString(path.Dir(rest)) {
				return
			}
			for line := range bytes.Lines(read(fsys, name)) {
				if line = bytes.TrimSpace(line); len(line) >= 10 && !commonLine().Match(line) {
					set[rest+"\n"+string(line)] = true
				}
			}
		})
		return set
	}
	theirs, shared := lines(fsys, name), 0
	if len(theirs) == 0 {
		return false
	}
	ours := lines(p.files, source)
	for line := range theirs {
		if ours[line] {
			shared++
		}
	}
	fewer, more := min(len(ours), len(theirs)), max(len(ours), len(theirs))
	return 2*shared >= more || (shared >= 2 && 4*shared >= fewer && 10*shared >= more)
}
