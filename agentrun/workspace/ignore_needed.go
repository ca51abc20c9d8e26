package workspace

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// An ignore rule can hide source, as build/ does a new package of that name.
// This file finds the ignored files that the rest of a change cannot do without.

const (
	// An ignored folder with more entries than this, beyond what moves explain, is a tool's.
	maxSourceEntries = 500
	maxSourceBytes   = 1 << 20
	// maxSearchedBytes limits what is read of the change, and again of the ignored files.
	maxSearchedBytes = 8 << 20
	// Shorter lines, such as a closing brace, are in every file.
	minDistinctiveLine = 8
)

var (
	word = lazy.Regexp(`[\pL\pN_]+`)
	// An import statement, or a line of Go's import block.
	importLine = lazy.Regexp(`^(import|from|export .*from|use|mod|#include)\b|\brequire\b|^([\w.]+ )?"[^" ]+"$`)
	// The name that a line defines, in most languages. In Go a receiver may come before it.
	definition = lazy.Regexp(`^(?:\w+ )*?(?:func|def|fn|function|class|type|interface|enum|struct|` +
		`record|const|var) (?:\([^)]*\) )?([\pL\pN_]+)`)
	// toolMarkers are names by which a folder says that a tool wrote it.
	toolMarkers = []string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "site-packages", "node_modules"}

	errToolFolder = errors.New("a tool wrote the folder")
)

// lines is a set of lines, without the white space around them.
type lines map[string]bool

// source is an ignored file that somebody may have written by hand.
type source struct {
	file
	lines lines
	// folders are the words in those of its folders' names that are new and ignored.
	folders []string
	// defines has the names that it defines, if it has no such folder.
	defines []string
	// moved is true if it holds what left a tracked file.
	moved bool
}

// ignoredSearch holds what a change has taken out of the repository and put into it.
type ignoredSearch struct {
	*comparison
	// budget is the bytes that may still be read.
	budget int64
	// touched has the tracked files that were changed or deleted.
	touched map[string]bool
	// kinds counts the files of the repository and of the patch by extension.
	kinds map[string]int
	// byBaseName has the tracked files by their last name.
	byBaseName map[string][]string
	// lost has, by extension, the lines that are now in no file of the patch, and the file that each left.
	lost map[string]map[string]string
	// defined has the names that the patch's files define.
	defined map[string]bool
	// added has the new lines by each of their words.
	added map[string][]*addedLine
}

type addedLine struct {
	text, ext string
	words     []string
}

// keepNeeded moves to the patch the ignored files that hold code which left a
// tracked file, or that a new line refers to.
func (c *comparison) keepNeeded(ctx context.Context, deleted []string) error {
	if len(c.leftOut) == 0 {
		return nil
	}
	s := newIgnoredSearch(c, deleted)
	var waiting []source
	for _, root := range c.leftOut {
		waiting = append(waiting, s.sources(root, maxSourceEntries+2*len(deleted))...)
	}
	// What is kept may refer to further files.
	for kept := -1; kept < len(c.KeptThoughIgnored) && ctx.Err() == nil; {
		kept = len(c.KeptThoughIgnored)
		needed := map[string]bool{}
		for _, src := range waiting {
			if src.moved || s.referredTo(src) || s.used(src) {
				needed[src.group()] = true
			}
		}
		waiting = slices.DeleteFunc(waiting, func(src source) bool {
			if needed[src.group()] {
				c.changed, c.KeptThoughIgnored = append(c.changed, src.file), append(c.KeptThoughIgnored, src.path)
				s.add(src.path, src.lines, nil)
			}
			return needed[src.group()]
		})
	}
	return ctx.Err()
}

// recordIgnored lists what stays out. Of too many, it takes those most like the repository's own files.
func (c *comparison) recordIgnored() error {
	kept := map[string]bool{}
	for _, name := range c.KeptThoughIgnored {
		for ; name != "."; name = path.Dir(name) {
			kept[name] = true
		}
	}
	// A folder of which a part was kept is listed by its other parts.
	visit := func(name string, _ fs.FileInfo) (bool, error) {
		if !kept[name] && !matchesAbove(c.ignore, name) {
			c.Ignored = append(c.Ignored, name)
		}
		return kept[name], nil
	}
	slices.Sort(c.KeptThoughIgnored)
	for _, root := range c.leftOut {
		_, isFile := slices.BinarySearch(c.KeptThoughIgnored, root)
		if !kept[root] {
			c.Ignored = append(c.Ignored, root)
		} else if !isFile {
			if err := c.walk(root, visit); err != nil {
				return err
			}
		}
	}
	slices.Sort(c.Ignored)
	if len(c.Ignored) > maxListed {
		kinds := c.snapshot.Extensions()
		slices.SortStableFunc(c.Ignored, func(a, b string) int { return kinds[path.Ext(b)] - kinds[path.Ext(a)] })
		c.Ignored = c.Ignored[:maxListed]
	}
	c.KeptThoughIgnored = c.KeptThoughIgnored[:min(len(c.KeptThoughIgnored), maxListed)]
	return nil
}

// group is the same for files that are kept together. A new folder is a package,
// which needs its other files of that kind too, such as __init__.py.
func (src source) group() string {
	if len(src.folders) == 0 || path.Ext(src.path) == "" {
		return src.path
	}
	return path.Dir(src.path) + "//" + path.Ext(src.path)
}

// sources reads the files at and below an ignored path, unless a tool wrote
// them. What cannot be read stays out too.
func (s *ignoredSearch) sources(root string, maxEntries int) (found []source) {
	var files []file
	visit := func(name string, info fs.FileInfo) (bool, error) {
		maxEntries--
		if maxEntries < 0 || slices.Contains(toolMarkers, info.Name()) {
			return false, errToolFolder
		}
		if !storable(name, info) || strings.HasPrefix(info.Name(), ".") || len(name) > MaxPathBytes ||
			matchesAbove(s.ignore, name) {
			return false, nil
		} else if info.IsDir() {
			return true, nil
		}
		f, err := s.describe(name, info)
		files = append(files, f)
		return false, err
	}
	if info, err := s.root.Lstat(root); err != nil {
		return nil
	} else if enter, err := visit(root, info); err != nil || (enter && s.walk(root, visit) != nil) {
		return nil
	}
	// A copy of an untouched file marks the folder as build output. Its copies of changed files are then stale builds,
	// not moved code.
	built := slices.ContainsFunc(files, func(f file) bool {
		return f.size > 0 && s.copyOf(f, func(name string) bool { return !s.touched[name] })
	})
	for _, f := range files {
		src := source{file: f, folders: ignoredFolders(f.path, root)}
		ext := path.Ext(f.path)
		known := ext != "" && s.kinds[ext] > 0
		if known {
			src.lines = s.read(f)
		}
		for line := range src.lines {
			if m := definition().FindStringSubmatch(line); m != nil && len(src.folders) == 0 {
				src.defines = append(src.defines, m[1])
			}
		}
		if len(src.lines) > 0 {
			src.moved = !built && s.hasMovedCode(src)
		} else {
			src.moved = !built && s.copyOf(f, func(name string) bool { return s.touched[name] && !s.present[name] })
		}
		if known || src.moved {
			found = append(found, src)
		}
	}
	return found
}

// copyOf reports whether f has the base name and the original content of a tracked file for which among is true.
func (s *ignoredSearch) copyOf(f file, among func(name string) bool) bool {
	return slices.ContainsFunc(s.byBaseName[path.Base(f.path)], func(name string) bool {
		if !among(name) {
			return false
		}
		same, err := s.same(f, s.snapshot.blobs[name])
		return same && err == nil
	})
}

func ignoredFolders(name, root string) (words []string) {
	for dir := path.Dir(name); within(dir, root); dir = path.Dir(dir) {
		words = append(words, word().FindAllString(path.Base(dir), -1)...)
	}
	return words
}

func (s *ignoredSearch) read(f file) lines {
	return s.readLines(f.size, func(w io.Writer) error { return s.copy(w, f) })
}

// readOld is for a file as the snapshot has it.
func (s *ignoredSearch) readOld(name string) lines {
	old, tracked := s.snapshot.blobs[name]
	if !tracked || old.mode == modeSymlink {
		return nil
	}
	return s.readLines(old.size, func(w io.Writer) error {
		f, err := openNoAtime(filepath.Join(s.snapshot.Files(), name))
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(w, f)
		return err
	})
}

// readLines returns nil for what is too large, unreadable or not text.
func (s *ignoredSearch) readLines(size int64, write func(io.Writer) error) lines {
	var data bytes.Buffer
	if size > min(maxSourceBytes, s.budget) || write(&data) != nil || bytes.IndexByte(data.Bytes(), 0) >= 0 {
		return nil
	}
	s.budget -= size
	set := lines{}
	for line := range strings.Lines(data.String()) {
		set[strings.TrimSpace(line)] = true
	}
	return set
}

func newIgnoredSearch(c *comparison, deleted []string) *ignoredSearch {
	s := &ignoredSearch{
		comparison: c, budget: maxSearchedBytes, kinds: c.snapshot.Extensions(), touched: map[string]bool{},
		byBaseName: map[string][]string{}, lost: map[string]map[string]string{}, added: map[string][]*addedLine{},
		defined: map[string]bool{},
	}
	for _, name := range c.snapshot.names {
		s.byBaseName[path.Base(name)] = append(s.byBaseName[path.Base(name)], name)
	}
	before, after := map[string]lines{}, map[string]lines{}
	for _, name := range deleted {
		before[name] = s.readOld(name)
	}
	for _, f := range s.changed {
		s.kinds[path.Ext(f.path)]++
		before[f.path] = s.readOld(f.path)
		// A new line in a .gitignore names a file in order to leave it out, so it is no reference to it.
		if path.Base(f.path) != ignoreFile {
			after[f.path] = s.read(f)
		}
	}
	for name, old := range before {
		ext := path.Ext(name)
		s.touched[name] = true
		if s.lost[ext] == nil {
			s.lost[ext] = map[string]string{}
		}
		for line := range old {
			if len(line) >= minDistinctiveLine || len(old) == 1 {
				s.lost[ext][line] = max(name, s.lost[ext][line])
			}
		}
	}
	for name, now := range after {
		s.add(name, now, before[name])
	}
	s.budget = maxSearchedBytes
	return s
}

// add counts a file as part of the patch.
func (s *ignoredSearch) add(name string, now, old lines) {
	ext := path.Ext(name)
	for line := range now {
		if m := definition().FindStringSubmatch(line); m != nil {
			s.defined[m[1]] = true
		}
		delete(s.lost[ext], line)
		if !old[line] {
			added := &addedLine{line, ext, slices.Compact(slices.Sorted(slices.Values(word().FindAllString(line, -1))))}
			for _, w := range added.words {
				s.added[w] = append(s.added[w], added)
			}
		}
	}
}

// hasMovedCode reports whether code moved to src. A build's copy of a file, made
// before the edit, has the lost lines too. But it has the file's name, and that file is still there.
func (s *ignoredSearch) hasMovedCode(src source) bool {
	moved, distinctive := 0, 0
	for line := range src.lines {
		from, lost := s.lost[path.Ext(src.path)][line]
		if lost && (!s.present[from] || path.Base(from) != path.Base(src.path)) {
			moved++
		}
		if lost || len(line) >= minDistinctiveLine {
			distinctive++
		}
	}
	// A few lines may be alike by chance.
	return moved > 0 && 4*moved >= distinctive
}

// referredTo reports whether a new line names src and its new folders. A line in
// src's own language need not have the extension, and an import needs only the folders.
func (s *ignoredSearch) referredTo(src source) bool {
	base, ext := path.Base(src.path), path.Ext(src.path)
	stem := word().FindAllString(strings.TrimSuffix(base, ext), -1)
	words := slices.Concat(src.folders, stem)
	return len(words) > 0 && slices.ContainsFunc(s.added[words[0]], func(line *addedLine) bool {
		if line.has(words) && (line.ext == ext || strings.Contains(line.text, base)) {
			return true
		}
		return len(src.folders) > 0 && line.has(src.folders) && line.ext == ext && importLine().MatchString(line.text)
	})
}

// used reports whether a new line has a name that src defines and the patch does
// not. The files of a Go package need one another without naming one another.
func (s *ignoredSearch) used(src source) bool {
	return slices.ContainsFunc(src.defines, func(name string) bool {
		return !s.defined[name] && slices.ContainsFunc(s.added[name], func(line *addedLine) bool {
			return line.ext == path.Ext(src.path)
		})
	})
}

func (l *addedLine) has(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool {
		_, found := slices.BinarySearch(l.words, w)
		return !found
	})
}
