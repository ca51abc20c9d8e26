// Package golang is the language Go, read with the standard library's parser.
package golang

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/modfile"

	"assay/plugins/lang"
	"assay/plugins/textfile"
)

// Language is a [lang.Language].
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "Go" }

// Extension implements [lang.Language].
func (Language) Extension() string { return ".go" }

// Version implements [lang.Language].
func (Language) Version() int { return 1 }

// Decode refuses what is not UTF-8, as the compiler does.
func (Language) Decode(data []byte) ([]byte, error) {
	text, _ := lang.UnixText(data)
	if !utf8.Valid(text) {
		return nil, errors.New("not UTF-8")
	}
	return text, nil
}

// Module leaves out the extension. The package is the folder before the last name.
func (Language) Module(file string) string { return strings.TrimSuffix(file, ".go") }

// Role goes by the go command's rules: the suffix _test, and folders named testdata.
func (Language) Role(file string) lang.Role {
	switch {
	case strings.Contains("/"+file, "/testdata/"):
		return lang.Expected
	case strings.HasSuffix(file, "_test.go"):
		return lang.Test
	}
	return lang.Source
}

var lexer = lang.Lexer{
	LineComment: "//", BlockComments: true, RawQuote: '`',
	IsDirective: func(comment string) bool { return strings.HasPrefix(comment, "//go:") },
}

// Tokens keeps the comments that are orders to the compiler.
func (Language) Tokens(text string) iter.Seq[lang.Token] { return lexer.Tokens(text) }

// ownPackage is the target that stands for the files beside one. Only a test sees the tests.
const ownPackage = "."

// Resolver gives all of a package's files but its tests, whatever their build constraints.
// A package's import path comes from the nearest go.mod above it.
func (Language) Resolver(repository fs.FS, files []string, _ ...string) lang.Resolver {
	paths, packages := importPaths{repository, map[string]string{}}, map[string][]string{}
	folders, withTests := map[string][]string{}, map[string][]string{}
	for _, file := range files {
		folder := path.Dir(file)
		withTests[folder] = append(withTests[folder], file)
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		folders[folder] = append(folders[folder], file)
		if importPath := paths.of(folder); importPath != "" {
			packages[importPath] = append(packages[importPath], file)
		}
	}
	return func(from, imported string) []string {
		switch {
		case imported != ownPackage:
			return packages[imported]
		case strings.HasSuffix(from, "_test.go"):
			return withTests[path.Dir(from)]
		}
		return folders[path.Dir(from)]
	}
}

type importPaths struct {
	repository fs.FS
	byFolder   map[string]string
}

// of returns a folder's import path, or "" if it is in no module.
func (p importPaths) of(folder string) string {
	importPath, known := p.byFolder[folder]
	if known {
		return importPath
	}
	goMod, err := textfile.ReadFS(p.repository, path.Join(folder, "go.mod"))
	switch {
	case err == nil:
		importPath = modfile.ModulePath(goMod)
	case folder != "." && p.of(path.Dir(folder)) != "":
		importPath = p.of(path.Dir(folder)) + "/" + path.Base(folder)
	}
	p.byFolder[folder] = importPath
	return importPath
}
