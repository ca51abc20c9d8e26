// Package java is the language Java, and the richer view of it that the Java
// metrics share: a [Project] of classes and methods, and a [Patch] between two.
package java

import (
	"cmp"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// Language is a [lang.Language].
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "Java" }

// Extension implements [lang.Language].
func (Language) Extension() string { return ".java" }

// Version implements [lang.Language].
func (Language) Version() int { return 1 }

// Decode is [Decode], and never fails.
func (Language) Decode(data []byte) ([]byte, error) { return Decode(data), nil }

// Module leaves out the extension.
func (Language) Module(file string) string { return strings.TrimSuffix(file, ".java") }

var (
	// Linters and parsers keep Java samples there, which no build compiles.
	resourceFolder = lazy.Regexp(`(^|/)src/[^/]+/resources[^/]*/`)
	testFolder     = lazy.Regexp(`(^|[-_./])(tests?|testing|testlib|testFixtures|tck|integrationtest)[-_./]|` +
		`[a-z]Tests?/|(^|/)src/(it|\w*tests?)/`)
	testName = lazy.Regexp(`(Tests?|TestCase|IT)\.java$`)
)

// Role goes by the folders, as Maven and Gradle do, and outside src/main by the name too.
func (Language) Role(file string) lang.Role {
	ofTests := testFolder().MatchString(path.Dir(file)+"/") ||
		testName().MatchString(file) && !strings.Contains(file, "src/main/")
	switch isResource := resourceFolder().MatchString(file); {
	case isResource && ofTests:
		return lang.Expected
	case isResource:
		return lang.Other
	case ofTests:
		return lang.Test
	}
	return lang.Source
}

var lexer = lang.Lexer{
	LineComment: "//", BlockComments: true,
	// The compiler reads such escapes first, so one can end the comment.
	IsDirective: func(comment string) bool { return strings.Contains(comment, `\u`) },
}

// Tokens implements [lang.Language].
func (Language) Tokens(text string) iter.Seq[lang.Token] { return lexer.Tokens(text) }

// Syntax returns a file's syntax tree, which may have broken nodes. It must not be changed.
var Syntax = lang.PerText(func(f *lang.File) (*syntax.Node, error) {
	return syntax.Parse(f.Tree.Context(), syntax.Java(), f.Text)
})

// unnamedPackage is the target that stands for the package of a file that declares none.
const unnamedPackage = ".*"

// Resolver takes any folder for one that may be a root of sources. A package's
// name with ".*" means its files, under every root. The unnamed one is a file's own folder, and those named java.
func (l Language) Resolver(_ fs.FS, files []string, _ ...string) lang.Resolver {
	classes, packages := map[string]string{}, map[string][]string{}
	for _, file := range files {
		for class, more := l.Module(file), true; more; _, class, more = strings.Cut(class, "/") {
			// Of two with one name, the shorter path wins.
			if other, taken := classes[class]; !taken || len(file) < len(other) {
				classes[class] = file
			}
			if folder := path.Dir(class); folder != "." {
				packages[folder] = append(packages[folder], file)
			}
		}
	}
	return func(from, imported string) []string {
		if imported == unnamedPackage {
			return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
				return path.Dir(file) != path.Dir(from) && path.Base(path.Dir(file)) != "java"
			})
		}
		module, whole := strings.CutSuffix(strings.ReplaceAll(imported, ".", "/"), "/*")
		if whole && packages[module] != nil {
			return packages[module]
		}
		// A static member or a nested class is in the file of the name before it.
		if file := cmp.Or(classes[module], classes[path.Dir(module)]); file != "" {
			return []string{file}
		}
		return nil
	}
}
