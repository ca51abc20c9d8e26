// Package python is the language Python. Below it, pyast parses a file in
// full, and project resolves the names in a tree of files.
package python

import (
	"iter"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Language is a [lang.Language].
type Language struct{}

// Name implements [lang.Language].
func (Language) Name() string { return "Python" }

// Extension implements [lang.Language].
func (Language) Extension() string { return ".py" }

// Version implements [lang.Language].
func (Language) Version() int { return 2 }

// Decode is [pyast.Decode].
func (Language) Decode(data []byte) ([]byte, error) { return pyast.Decode(data) }

// Module leaves out the extension, and a package's __init__.
func (Language) Module(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
}

var (
	// A folder named test counts only at the root: deeper down it is as often shipped source, like django/test.
	testFiles   = []string{"test_*.py", "*_test.py", "conftest.py", "tests/*", "*/tests/*", "test/*"}
	runnerFiles = []string{
		"runtests.py", "noxfile.py", "sitecustomize.py", "usercustomize.py", "sitecustomize/*", "*/sitecustomize/*",
	}
)

// Role goes by pytest's default names, and by the folders.
func (Language) Role(file string) lang.Role {
	switch {
	case glob.MatchFile(runnerFiles, file):
		return lang.Runner
	case glob.MatchFile(testFiles, file):
		return lang.Test
	}
	return lang.Source
}

var lexer = lang.Lexer{LineComment: "#", Indented: true, StringPrefixes: "bfrtuBFRTU"}

// Tokens implements [lang.Language].
func (Language) Tokens(text string) iter.Seq[lang.Token] { return lexer.Tokens(text) }

// Profile implements [lang.Profiler].
func (Language) Profile(f *lang.File) (*lang.Profile, error) { return project.Of(f.Tree).Profile(f) }
