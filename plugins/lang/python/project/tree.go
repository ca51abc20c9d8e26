package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// The most that one [Tree] parses, which bounds its time and memory.
const (
	MaxParsedBytes = 24 << 20
	MaxNodes       = 3_000_000
)

// Tree is a folder of Python files, parsed on demand. It reads nothing outside
// the folder, and is not safe for concurrent use.
type Tree struct {
	//nolint:containedctx // Any name lookup may parse a file; a Tree lives for one request.
	ctx           context.Context
	root          *os.Root
	modules       map[string]loaded
	imports       map[[2]string]*Def
	parsed, nodes int
	spent         bool
}

type loaded struct {
	module *Def
	err    error
}

// Open opens the tree at dir. The context bounds all later parsing.
func Open(ctx context.Context, dir string) (*Tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open tree: %w", err)
	}
	return &Tree{ctx: ctx, root: root, modules: map[string]loaded{}, imports: map[[2]string]*Def{}}, nil
}

// Close releases the folder.
func (t *Tree) Close() { _ = t.root.Close() } // Nothing was written, so nothing can be lost.

// Spent reports whether a file was refused for [MaxParsedBytes] or [MaxNodes].
// From then on a name that leads nowhere may only seem to.
func (t *Tree) Spent() bool { return t.spent }

// Module parses the file at a slash-separated path. The error is
// [fs.ErrNotExist], one of [pyast.Parse], or says why the file is unreadable.
func (t *Tree) Module(name string) (*Def, error) {
	l, ok := t.modules[name]
	if !ok {
		l.module, l.err = t.load(name)
		t.modules[name] = l
	}
	return l.module, l.err
}

func (t *Tree) load(name string) (*Def, error) {
	data, err := t.read(name)
	if err != nil {
		return nil, err
	}
	return t.parse(name, data)
}

func (t *Tree) parse(name string, data []byte) (*Def, error) {
	if t.parsed+len(data) > MaxParsedBytes || t.nodes > MaxNodes {
		t.spent = true
		return nil, fmt.Errorf("%w: more than %d bytes or %d nodes of Python to compare", lang.ErrLimit,
			MaxParsedBytes, MaxNodes)
	}
	t.parsed += len(data)
	body, err := pyast.Parse(t.ctx, data)
	if err != nil {
		return nil, err
	}
	body.Walk(func(*pyast.Node) bool {
		t.nodes++
		return true
	})
	return newModule(t, name, body), nil
}

func (t *Tree) read(name string) ([]byte, error) {
	info, err := t.root.Stat(name)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > lang.MaxBytes:
		return nil, fmt.Errorf("%w: larger than %d bytes", lang.ErrLimit, lang.MaxBytes)
	}
	return t.root.ReadFile(name)
}

// Mentioning lists the Python files that hold word, or that cannot be read to
// find out. It passes over links, hidden folders and virtual environments.
func (t *Tree) Mentioning(word string) []string {
	var found []string
	// The callback fails only when the context ends, which the caller checks.
	_ = fs.WalkDir(t.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			if _, err := t.root.Lstat(path.Join(name, "pyvenv.cfg")); name != "." &&
				(err == nil || entry.Name()[0] == '.') {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && strings.HasSuffix(name, ".py"):
			if data, err := t.read(name); err != nil || hasWord(data, word) {
				found = append(found, name)
			}
		}
		return t.ctx.Err()
	})
	return found
}

func hasWord(data []byte, word string) bool {
	inWord := func(i int) bool {
		if i < 0 || i >= len(data) {
			return false
		}
		c := data[i]
		return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	for from := 0; from < len(data); from++ {
		i := bytes.Index(data[from:], []byte(word))
		if i < 0 {
			break
		}
		from += i
		if !inWord(from-1) && !inWord(from+len(word)) {
			return true
		}
	}
	return false
}

// imported returns the module that dotted names when it is imported by the
// file from, or nil if the tree does not have it.
func (t *Tree) imported(from, dotted string) *Def {
	key := [2]string{path.Dir(from), dotted}
	m, ok := t.imports[key]
	if ok {
		return m
	}
	name := strings.TrimLeft(dotted, ".")
	var roots []string
	if dots := len(dotted) - len(name); dots > 0 {
		roots = []string{path.Join(key[0], strings.Repeat("../", dots-1))}
	} else {
		// Any folder above the file that is not a package may be on sys.path.
		for dir := key[0]; dir != "." && dir != "/"; dir = path.Dir(dir) {
			if _, err := t.root.Stat(path.Join(dir, "__init__.py")); err != nil {
				roots = append(roots, dir)
			}
		}
		roots = append(roots, ".", "src", "lib")
	}
	// As in Python, a folder without __init__.py counts only if no root has a module of its name.
	for _, find := range []func(string) *Def{t.moduleAt, t.folderAt} {
		for _, root := range roots {
			if m == nil {
				m = find(path.Join(root, strings.ReplaceAll(name, ".", "/")))
			}
		}
	}
	t.imports[key] = m
	return m
}

func (t *Tree) moduleAt(stem string) *Def {
	for _, name := range []string{path.Join(stem, "__init__.py"), stem + ".py"} {
		if m, err := t.Module(name); err == nil {
			return m
		}
	}
	return nil
}

// folderAt returns a package that holds only its files.
func (t *Tree) folderAt(stem string) *Def {
	if info, err := t.root.Stat(stem); err != nil || !info.IsDir() {
		return nil
	}
	body := &pyast.Node{Kind: pyast.Block}
	return newModule(t, path.Join(stem, "__init__.py"), body)
}
