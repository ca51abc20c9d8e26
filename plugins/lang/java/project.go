package java

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// IsSource reports whether a build may compile a file as Java.
func IsSource(file string) bool {
	return path.Ext(file) == ".java" && !resourceFolder().MatchString(file)
}

// IsTest reports whether a file is the Java source of a test or of its helpers.
func IsTest(file string) bool { return path.Ext(file) == ".java" && Language{}.Role(file) == lang.Test }

// Project is the classes of one tree. A file is parsed when something in it is first asked for.
type Project struct {
	Tree *lang.Tree

	// patch is nil unless the project is a side of one.
	patch *Patch
	files map[string]*File
	// byStem lists the source files by their name without ".java".
	byStem map[string][]string
}

// NewProject reads nothing yet.
func NewProject(tree *lang.Tree) *Project { return &Project{Tree: tree, files: map[string]*File{}} }

// Text returns a file of a tree, decoded. The error wraps [lang.ErrLimit] for one that is too large to parse, and
// [fs.ErrNotExist] for what is absent, is no plain file, or is a link that leads out of the tree.
func Text(tree *lang.Tree, name string) ([]byte, error) {
	switch f := tree.File(name); {
	case f != nil && f.Err == nil:
		return f.Text, nil
	case f != nil && errors.Is(f.Err, lang.ErrLimit):
		return nil, fmt.Errorf("%s is %w", name, f.Err)
	case f != nil && errors.Is(f.Err, fs.ErrPermission):
		return nil, f.Err
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// Parse returns a file, with or without syntax errors. Its errors are those of [Text] and [Syntax].
func (p *Project) Parse(name string) (*File, error) {
	text, err := Text(p.Tree, name)
	if err != nil {
		return nil, err
	}
	root, err := Syntax(p.Tree.File(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return newFile(p, name, text, root), nil
}

// File returns the file in which names are resolved, or nil if it is absent or cannot be read. See [Patch.Unread].
func (p *Project) File(name string) *File {
	f, known := p.files[name]
	if !known {
		var err error
		f, err = p.Parse(name)
		if p.patch != nil && (err != nil && !errors.Is(err, fs.ErrNotExist) || p.patch.breaks(f)) {
			f, p.patch.Unread[name] = nil, true
		}
		p.files[name] = f
	}
	return f
}

// Classes lists [File.Classes] of some files.
func (p *Project) Classes(files []string) (all []*Class) {
	for _, name := range files {
		if f := p.File(name); f != nil {
			all = append(all, f.Classes...)
		}
	}
	return all
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), ".java") }

// filesNamed lists the source files that are named after a class.
func (p *Project) filesNamed(class string) []string {
	if p.byStem == nil {
		p.byStem = map[string][]string{}
		for _, file := range p.Tree.PathsIn(Language{}) {
			if IsSource(file) {
				p.byStem[stem(file)] = append(p.byStem[stem(file)], file)
			}
		}
	}
	return p.byStem[class]
}

// Class finds a class by its qualified name, or returns nil. If several
// modules have one, it takes that whose path starts most like the file near.
func (p *Project) Class(qualified, near string) (best *Class) {
	parts := strings.Split(qualified, ".")
	// Any part may be the top-level class, with the package before it and nested classes after it.
	for i, part := range parts {
		for _, name := range p.filesNamed(part) {
			if !p.mayBeInPackage(name, parts[:i], near) {
				continue
			}
			f := p.File(name)
			if f == nil || f.Package != strings.Join(parts[:i], ".") {
				continue
			}
			c := f.TopLevel(part)
			for _, inner := range parts[i+1:] {
				c = c.Nested(inner)
			}
			if c != nil && (best == nil || slices.Compare(f.nearness(near), best.File.nearness(near)) > 0) {
				best = c
			}
		}
	}
	return best
}

// nearness ranks the files that declare one class. A copy that tests read as a sample
// may lie nearer than the real one, but not in a folder of sources such as src/main/java.
func (f *File) nearness(near string) []int {
	root := strings.TrimSuffix(path.Dir(f.Path), strings.ReplaceAll(f.Package, ".", "/"))
	isBuilt := 0
	if path.Base(root) == "java" || strings.HasPrefix(near, root) {
		isBuilt = 1
	}
	return []int{isBuilt, commonPrefix(f.Path, near)}
}

// mayBeInPackage saves parsing every file of a name. A file is nearly always in
// its package's folder, but a patch may put one elsewhere.
func (p *Project) mayBeInPackage(file string, pkg []string, near string) bool {
	if len(pkg) == 0 {
		return path.Dir(file) == path.Dir(near)
	}
	return strings.HasSuffix("/"+path.Dir(file), "/"+strings.Join(pkg, "/")) || p.patch != nil && p.patch.Changed[file]
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
