package lang

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"syscall"

	"assay/plugins/textfile"
)

// ErrNotRegular is the error of a [File] that is a folder, a pipe or the like.
var ErrNotRegular = errors.New("not a regular file")

// Tree is a repository's files, each read when it is first asked for. It is not safe for concurrent use.
type Tree struct {
	FS fs.FS
	// Roots are the folders that the project's settings add to those that imports start at.
	// Set them before the first import is resolved.
	Roots []string

	//nolint:containedctx // Any lookup may parse a file, and a Tree lives for one request.
	ctx        context.Context
	languageOf func(file string) Language
	files      map[string]*File
	// readings are shared by the two trees of a [Change].
	readings  map[readingKey]*reading
	resolvers map[string]Resolver
	memo      memo
	paths     []string
	walkErr   error
}

// readingKey has the extension, since that decides the language.
type readingKey struct {
	extension string
	digest    [sha256.Size]byte
}

// NewTree reads a repository. languageOf may return nil. The context bounds all later parsing.
func NewTree(ctx context.Context, repository fs.FS, languageOf func(file string) Language) *Tree {
	return &Tree{
		FS: repository, ctx: ctx, languageOf: languageOf, files: map[string]*File{},
		readings: map[readingKey]*reading{}, resolvers: map[string]Resolver{}, memo: memo{},
	}
}

// Beside reads other files as this tree would. A text that both have is parsed once.
func (t *Tree) Beside(repository fs.FS) *Tree {
	other := NewTree(t.ctx, repository, t.languageOf)
	other.readings = t.readings
	return other
}

// Context is the one that the tree was made with.
func (t *Tree) Context() context.Context { return t.ctx }

// Err says why the tree's answers so far may be incomplete: a folder could not be listed, or the context ended.
func (t *Tree) Err() error { return cmp.Or(context.Cause(t.ctx), t.walkErr) }

// Paths lists all but the folders, in the order of [fs.WalkDir].
func (t *Tree) Paths() []string {
	if t.paths == nil {
		t.paths = []string{}
		// The walk fails only when the context ends, which Err reports.
		_ = fs.WalkDir(t.FS, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				t.paths = append(t.paths, name)
			}
			t.walkErr = cmp.Or(t.walkErr, err)
			return t.ctx.Err()
		})
	}
	return t.paths
}

// PathsIn lists the files of one language.
func (t *Tree) PathsIn(l Language) []string {
	var paths []string
	for _, name := range t.Paths() {
		if path.Ext(name) == l.Extension() {
			paths = append(paths, name)
		}
	}
	return paths
}

// File returns the file at a path, or nil if nothing is there.
func (t *Tree) File(name string) *File {
	name = path.Clean(name)
	f, known := t.files[name]
	if !known {
		f = t.load(name)
		t.files[name] = f
	}
	return f
}

func (t *Tree) load(name string) *File {
	f := &File{Tree: t, Path: name, Language: t.languageOf(name)}
	data, err := t.read(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	} else if err != nil {
		f.reading = &reading{Err: err, memo: memo{}}
		return f
	}
	key := readingKey{path.Ext(name), sha256.Sum256(data)}
	if t.readings[key] == nil {
		t.readings[key] = decode(f.Language, data)
	}
	f.reading = t.readings[key]
	return f
}

func (t *Tree) read(name string) ([]byte, error) {
	info, err := fs.Stat(t.FS, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > textfile.MaxBytes:
		return nil, errTooLarge
	}
	return fs.ReadFile(t.FS, name)
}

var errTooLarge = fmt.Errorf("%w: larger than %d bytes", ErrLimit, MaxBytes)

// Resolve is the [Resolver] of a file's language, over this tree.
func (t *Tree) Resolve(from *File, imported string) []string {
	l := from.Language
	if t.resolvers[l.Name()] == nil {
		t.resolvers[l.Name()] = l.Resolver(t.FS, t.PathsIn(l), t.Roots...)
	}
	return t.resolvers[l.Name()](from.Path, imported)
}
