package reach

import (
	"errors"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
)

// file is one file of code. Only its filter is made for every file: to lex and
// outline all of a large project would take most of the time of a plan.
type file struct {
	*lang.File
	// module is empty if the file is under no root.
	module string
	// location is its path without the extension, or its folder if it isPackage. stem is the last part of that.
	location, stem string
	isPackage      bool
	filter         wordFilter

	// words are the identifiers in its code, and dotted the names that have a dot. See [file.lex].
	words, dotted map[string]bool
	// refs are the files that it imports or names, and users those known so far to do so with it. See [graph.link].
	refs  map[*file]bool
	users []*file
	// These have the answers of [file.defs] and [file.code].
	definitions map[defKey]*definition
	spelling    map[defKey]string
}

// newFile returns nil for what is no code in the layout's languages.
func (l Layout) newFile(source *lang.File) *file {
	if source == nil || errors.Is(source.Err, lang.ErrNotRegular) || !slices.Contains(l.Languages, source.Language) {
		return nil
	}
	location := source.Language.Module(source.Path)
	return &file{
		File: source, module: l.ModuleOf(source), location: location, stem: path.Base(location),
		isPackage: location == path.Dir(source.Path), filter: newWordFilter(source.Text),
	}
}

// isFixtures reports whether the files in and below its folder use it with no import.
func (f *file) isFixtures() bool { return path.Base(f.Path) == f.Conventions().Fixtures }

func (f *file) isUnder(dir string) bool {
	rest, starts := strings.CutPrefix(f.Path, dir)
	return dir == "." || starts && strings.HasPrefix(rest, "/")
}

// tests counts the functions that are named like tests.
func (f *file) tests() (n int) {
	for _, d := range f.Outline().Definitions {
		if d.Kind == lang.Function && (strings.HasPrefix(d.Name, "test") || strings.HasPrefix(d.Name, "Test")) {
			n++
		}
	}
	return n
}

// mayMention is true for every word of the file's code, and for some in its comments. It needs no lexer.
func (f *file) mayMention(word string) bool {
	switch {
	case !f.filter.mayHave(word):
		return false
	case f.words != nil:
		return f.words[word]
	}
	return f.Mentions(word)
}

// mentions reports whether the file's code has a word.
func (f *file) mentions(word string) bool { return f.mayMention(word) && f.lex().words[word] }

// lex fills in words and dotted.
func (f *file) lex() *file {
	if f.words != nil {
		return f
	}
	// Sized for typical code, so that they seldom grow.
	f.words, f.dotted = make(map[string]bool, len(f.Text)/100), make(map[string]bool, len(f.Text)/300)
	for r := range f.References() {
		if strings.Contains(r.Name, ".") {
			f.dotted[r.Name] = true
		} else {
			f.words[r.Name] = true
		}
	}
	for name := range f.dotted {
		for word := range strings.SplitSeq(name, ".") {
			f.words[word] = true
		}
	}
	return f
}
