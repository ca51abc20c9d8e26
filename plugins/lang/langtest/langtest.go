// Package langtest is the suite that every [lang.Language] passes.
package langtest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

// Sample is a small repository, and what its language must say of it.
type Sample struct {
	// Files may include some of no language, such as a build's.
	Files map[string]string
	// Main is a file with a documented function, a class, a method and a variable.
	Main string
	// Definitions are those of Main, as [Describe] gives them.
	Definitions []string
	// Imports has, for each file that imports others of Files, those in order of their paths.
	Imports map[string][]string
	// Tests lists the files that are tests, in order of their paths.
	Tests []string
	// SyntaxError is a last line that breaks Main.
	SyntaxError string

	// Uses has, for some definitions of Main by full name, the names in their own code, in order.
	Uses map[string][]string
	// Means has, for a file and a name in it, the definitions that it leads to.
	Means map[[2]string][]string

	// Parts are for making changes.
	Parts Parts
	// Shop is for selecting tests.
	Shop Shop
}

// Describe gives each definition's kind, full name, lead and span, as in "function Cart.total 4 5-7".
func Describe(o lang.Outline) (list []string) {
	for _, d := range o.Definitions {
		list = append(list, fmt.Sprintf("%s %s %d %d-%d", d.Kind, d.FullName(), d.Lead, d.Start, d.End))
	}
	return list
}

// Run checks a language against its sample, and against what holds for any text.
func Run(t *testing.T, l lang.Language, sample Sample) {
	s := suite{l, sample}
	t.Run("is listed", s.isListed)
	t.Run("outlines", s.outlines)
	t.Run("reads files as people save them", s.readsSavedFiles)
	t.Run("outlines what precedes an error", s.outlinesBrokenFiles)
	t.Run("outlines any text", s.outlinesAnyText)
	t.Run("resolves imports", s.resolvesImports)
	t.Run("splits any text into tokens", s.splitsAnyText)
	t.Run("finds references", s.findsReferences)
	t.Run("resolves references", s.resolvesReferences)
	t.Run("reads a text once", s.readsOnce)
	t.Run("matches definitions", s.matches)
	t.Run("matches any text", s.matchesAnyText)
	t.Run("knows tests and modules", s.knowsPaths)
	t.Run("selects tests", s.selectsTests)
}

type suite struct {
	language lang.Language
	Sample
}

func (s suite) outline(t require.TestingT, data string) lang.Outline {
	text, err := s.language.Decode([]byte(data))
	require.NoError(t, err)
	return s.language.Outline(text)
}

func (s suite) sources() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), func(file string) bool {
		return path.Ext(file) != s.language.Extension()
	})
}

func (s suite) isListed(t *testing.T) {
	require.Equal(t, s.language, languages.Of(s.Main))
	require.Contains(t, languages.Names("and"), s.language.Name())
	require.Positive(t, s.language.Version(), "or an index made without it would be reused")
}

func (s suite) outlines(t *testing.T) {
	o := s.outline(t, s.Files[s.Main])
	require.False(t, o.Broken)
	require.Equal(t, s.Definitions, Describe(o))
	for what, is := range map[string]func(lang.Definition) bool{
		"class":               func(d lang.Definition) bool { return d.Kind == lang.Class },
		"variable":            func(d lang.Definition) bool { return d.Kind == lang.Variable },
		"method":              func(d lang.Definition) bool { return d.Kind == lang.Function && d.Owner != "" },
		"documented function": func(d lang.Definition) bool { return d.Kind == lang.Function && d.Lead < d.Start },
	} {
		require.True(t, slices.ContainsFunc(o.Definitions, is), "the sample has no %s", what)
	}
	require.Empty(t, s.outline(t, "").Definitions)
}

func (s suite) readsSavedFiles(t *testing.T) {
	clean := s.Files[s.Main]
	for name, saved := range map[string]string{
		"a byte order mark": "\ufeff" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last line end":  strings.TrimSuffix(clean, "\n"),
	} {
		require.Equal(t, s.outline(t, clean), s.outline(t, saved), name)
	}
}

func (s suite) outlinesBrokenFiles(t *testing.T) {
	o := s.outline(t, s.Files[s.Main]+s.SyntaxError+"\n")
	require.True(t, o.Broken)
	require.Subset(t, Describe(o), s.Definitions)
}

// damage copies pieces of a text over other pieces.
func damage(t *rapid.T, text string) string {
	runes := []rune(text)
	piece := func() (from, to int) {
		from = rapid.IntRange(0, len(runes)).Draw(t, "from")
		return from, rapid.IntRange(from, len(runes)).Draw(t, "to")
	}
	for range rapid.IntRange(1, 4).Draw(t, "edits") {
		from, to := piece()
		start, end := piece()
		runes = slices.Concat(runes[:from], runes[start:end], runes[to:])
	}
	return string(runes)
}

func repository(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for file, text := range files {
		tree[file] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func (s suite) outlinesAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := damage(t, s.Files[s.Main])
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		start := 1
		for _, d := range s.outline(t, text).Definitions {
			require.True(t, 1 <= d.Lead && d.Lead <= d.Start && d.Start <= d.End && d.End <= len(lines), "%+v", d)
			require.GreaterOrEqual(t, d.Start, start, "%+v is out of order", d)
			require.NotEmpty(t, d.Name)
			require.Contains(t, strings.Join(lines[d.Start-1:d.End], "\n"), d.Name)
			start = d.Start
		}
	})
}

func (s suite) resolvesImports(t *testing.T) {
	require.NotEmpty(t, s.Imports, "the sample has no imports")
	resolve, got := s.language.Resolver(repository(s.Files), s.sources()), map[string][]string{}
	for _, file := range s.sources() {
		for _, imported := range s.outline(t, s.Files[file]).Imports {
			if found := resolve(file, imported); len(found) > 0 {
				got[file] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(got[file], found))))
			}
		}
	}
	require.Equal(t, s.Imports, got)
	require.Empty(t, resolve(s.Main, "elsewhere"))
}

func (s suite) knowsPaths(t *testing.T) {
	require.NotEmpty(t, s.Tests, "the sample has no tests")
	var tests []string
	for _, file := range s.sources() {
		if s.language.Role(file) == lang.Test {
			tests = append(tests, file)
		}
		module := s.language.Module(file)
		require.True(t, module != "" && module != file && strings.HasPrefix(file, module), "%s is in %q", file, module)
	}
	require.Equal(t, s.Tests, tests)
}
