package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// The most that one [Tree] parses, which bounds its time and memory.
const (
	MaxParsedBytes = 24 << 20
	MaxNodes       = 3_000_000
)

// Tree is the Python files of a [lang.Tree], parsed on demand.
type Tree struct {
	source        *lang.Tree
	modules       map[string]loaded
	imports       map[[2]string]*Def
	defs          map[*lang.Symbol]*Def
	parsed, nodes int
	spent         bool
	// asWritten and opaque are set by [AsWritten].
	asWritten bool
	opaque    map[string]bool
}

type loaded struct {
	module *Def
	err    error
}

// Of returns the one view of a tree that all callers share.
var Of = lang.PerTree(New)

// New returns a view of a tree that has a budget of its own.
func New(source *lang.Tree) *Tree {
	return &Tree{
		source: source, modules: map[string]loaded{}, imports: map[[2]string]*Def{}, defs: map[*lang.Symbol]*Def{},
	}
}

// AsWritten returns a view whose modules are not pruned, for those who edit them.
// An import does not lead into the opaque files: what it takes from them is [Foreign].
func AsWritten(source *lang.Tree, opaque map[string]bool) *Tree {
	t := New(source)
	t.asWritten, t.opaque = true, opaque
	return t
}

// Spent reports whether a file was refused for [MaxParsedBytes] or [MaxNodes].
// From then on a name that leads nowhere may only seem to.
func (t *Tree) Spent() bool { return t.spent }

// Module parses the file at a slash-separated path. The error is
// [fs.ErrNotExist], one of [pyast.Parse], or says why the file is unreadable.
func (t *Tree) Module(name string) (*Def, error) {
	l, ok := t.modules[name]
	if !ok {
		l.module, l.err = t.load(name, t.source.File(name))
		t.modules[name] = l
	}
	return l.module, l.err
}

// parsed is shared by the trees that have the text, so binding works on a copy.
var parsed = lang.PerText(func(f *lang.File) (*pyast.Node, error) {
	return pyast.ParseText(f.Tree.Context(), f.Text)
})

func (t *Tree) load(name string, f *lang.File) (*Def, error) {
	switch {
	case f == nil:
		return nil, fs.ErrNotExist
	case f.Err != nil && f.Text != nil && !errors.Is(f.Err, lang.ErrLimit):
		return nil, &pyast.SyntaxError{Line: 1, Problem: f.Err.Error()} // It could not be decoded.
	case f.Err != nil:
		return nil, f.Err
	case t.parsed+len(f.Text) > MaxParsedBytes || t.nodes > MaxNodes:
		t.spent = true
		return nil, fmt.Errorf("%w: more than %d bytes or %d nodes of Python to compare", lang.ErrLimit,
			MaxParsedBytes, MaxNodes)
	}
	t.parsed += len(f.Text)
	body, err := parsed(f)
	if err != nil {
		return nil, err
	}
	body = t.copyOf(body)
	if !t.asWritten {
		body = pyast.Prune(body)
	}
	return newModule(t, name, body), nil
}

func (t *Tree) copyOf(n *pyast.Node) *pyast.Node {
	t.nodes++
	c := *n
	c.Kids = make([]*pyast.Node, len(n.Kids))
	for i, kid := range n.Kids {
		c.Kids[i] = t.copyOf(kid)
	}
	return &c
}

// Mentioning lists the Python files that hold word, or that cannot be read to
// find out. It passes over links, hidden folders and virtual environments.
func (t *Tree) Mentioning(word string) []string {
	var found []string
	// The callback fails only when the context ends, which the caller checks.
	_ = fs.WalkDir(t.source.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_, err := fs.Lstat(t.source.FS, path.Join(name, "pyvenv.cfg"))
			if name != "." && (err == nil || entry.Name()[0] == '.') {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && strings.HasSuffix(name, ".py"):
			f := t.source.File(name)
			if f != nil && (f.Err != nil && f.Text == nil || errors.Is(f.Err, lang.ErrLimit) || f.Mentions(word)) {
				found = append(found, name)
			}
		}
		return t.source.Context().Err()
	})
	return found
}
