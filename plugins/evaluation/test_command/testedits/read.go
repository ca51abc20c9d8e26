package testedits

import (
	"context"
	"maps"
	"slices"
	"testing/fstest"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

// File is a changed file before and after the patch. An absent one is empty.
type File struct{ Path, Old, New string }

// code is one version of a file. That of an absent file is empty.
type code struct {
	path, text string
	file       *lang.File
	tokens     []token
}

// languageOf is plain for a file that no language of Assay's can read.
func languageOf(f File) lang.Language {
	l := languages.Of(f.Path)
	if l == nil || max(len(f.Old), len(f.New)) > lang.MaxBytes {
		return plainFor(f)
	}
	// Nothing here needs the whole syntax tree, and an outline alone is faster.
	if _, keepsTree := l.(lang.FileOutliner); keepsTree {
		return struct{ lang.Language }{l}
	}
	return l
}

// readChange returns the change that some files make, and the old and the new code of each.
func readChange(files []File, languageOf func(File) lang.Language) (change *lang.Change, versions [][2]code) {
	trees, byPath := [2]fstest.MapFS{{}, {}}, map[string]lang.Language{}
	for _, f := range files {
		byPath[f.Path] = languageOf(f)
		for side, text := range []string{f.Old, f.New} {
			if text != "" {
				trees[side][f.Path] = &fstest.MapFile{Data: []byte(text)}
			}
		}
	}
	change = lang.Compare(context.Background(), trees[0], trees[1], slices.Sorted(maps.Keys(byPath)),
		func(name string) lang.Language { return byPath[name] })
	for _, f := range files {
		versions = append(versions, [2]code{
			{f.Path, f.Old, change.Before.File(f.Path), lex(byPath[f.Path], f.Old)},
			{f.Path, f.New, change.After.File(f.Path), lex(byPath[f.Path], f.New)},
		})
	}
	return change, versions
}

// importRanges returns the tokens on the lines of each import, as positions with exclusive ends, in order.
func (c code) importRanges() (ranges [][2]int) {
	done := 0
	for _, b := range c.file.Outline().Bindings {
		from, to := fromLine(c.tokens, b.Start), fromLine(c.tokens, b.End+1)
		// One statement may bind several names, and a package clause binds those of the file's neighbours.
		if done <= from && from < to && c.tokens[from].text != "package" {
			ranges, done = append(ranges, [2]int{from, to}), to
		}
	}
	return ranges
}

// joinImports makes one token of each import that has its lines to itself.
// Any other code there would be followed along with the import.
func (c code) joinImports() (joined []token) {
	done := 0
	for _, r := range c.importRanges() {
		if statement := c.tokens[r[0]:r[1]]; isOneStatement(statement) {
			t := statement[0]
			t.kind, t.end = imports, statement[len(statement)-1].end
			t.text = c.text[t.start:t.end]
			joined, done = append(append(joined, c.tokens[done:r[0]]...), t), r[1]
		}
	}
	return append(joined, c.tokens[done:]...)
}

func isOneStatement(tokens []token) bool {
	for i := 0; i < len(tokens)-1; i = closing(tokens, i) + 1 {
		if among(tokens[i].text, ";", ":") {
			return false
		}
	}
	return true
}

// Imported lists the words in a file's imports, such as the names of modules.
func Imported(file, text string) (words []string) {
	_, versions := readChange([]File{{Path: file, Old: text}}, languageOf)
	c := versions[0][0]
	for _, r := range c.importRanges() {
		words = append(words, word().FindAllString(spell(c.tokens[r[0]:r[1]]), -1)...)
	}
	return words
}
