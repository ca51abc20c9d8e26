package testcommand

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"assay/plugins/evaluation/test_command/testedits"
	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

var frameworks = []string{
	"testing", "testify", "pytest", "unittest", "junit", "jest", "vitest", "mocha", "chai", "rspec", "minitest",
	"gtest",
}

func (p *project) usesFramework(name string) bool {
	return slices.ContainsFunc(testedits.Imported(name, p.read(name)), func(w string) bool {
		return slices.Contains(frameworks, w)
	})
}

func isShell(name string) bool { return slices.Contains([]string{".sh", ".bash"}, path.Ext(name)) }

// ambiguous reports whether code may be the product's as well as the tests': source that the
// command runs or that uses a test framework, or what looks like a test's and the source uses.
func (p *project) ambiguous(c sdk.Change) bool {
	switch role := p.role(c.Path); {
	case role == lang.Source:
		return p.scripts()[c.Path] || p.usesFramework(c.Path)
	case role == lang.Runner || !lang.IsCode(c.Path) || strings.HasSuffix(c.Path, "_test.go"):
		return false
	}
	// In Go and Java, a package's files use each other with no import.
	inPackage := path.Ext(c.Path) == ".go" || strings.Contains("/"+c.Path, "/src/main/")
	return slices.ContainsFunc(p.files(), func(other string) bool {
		if p.role(other) != lang.Source {
			return false
		} else if inPackage && path.Dir(other) == path.Dir(c.Path) && path.Ext(other) == path.Ext(c.Path) {
			return true
		}
		return c.Status != sdk.Added && imports(other, p.read(other), c.Path)
	}) || c.Status == sdk.Added && slices.ContainsFunc(p.req.Changes, func(other sdk.Change) bool {
		return p.role(other.Path) == lang.Source && !imports(other.Path, p.read(other.Path), c.Path) &&
			imports(other.Path, string(suite.ReadCode(p.req.Workspace, other.Path)), c.Path)
	})
}

func (p *project) testsImport(name string) bool {
	return slices.ContainsFunc(p.files(), func(test string) bool {
		return p.role(test) == lang.Test && slices.Contains(testedits.Imported(test, p.read(test)), moduleName(name))
	})
}

// sourceReads reports whether source names both a file of a tests' folder, and that folder.
func (p *project) sourceReads(name string) bool {
	return slices.ContainsFunc(p.files(), func(other string) bool {
		if p.role(other) != lang.Source {
			return false
		}
		text := p.read(other)
		return strings.Contains(text, path.Base(name)) && strings.Contains(text, path.Base(path.Dir(name)))
	})
}

// imports reports whether source imports a file that looks like a test's. It must spell
// what makes it look so: "./shop" leads to neither shop.test.js nor test/shop.js.
func imports(source, text, name string) bool {
	if !strings.Contains(text, moduleName(name)) {
		return false
	}
	mark := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if path.Ext(name) == ".go" {
		mark = ""
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if lang.UsualRole(dir+"/a.py") != lang.Source {
			mark = path.Base(dir)
		}
	}
	needed := strings.FieldsFunc(mark, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	words := testedits.Imported(source, text)
	return !slices.ContainsFunc(append(needed, moduleName(name)), func(w string) bool {
		return !slices.Contains(words, w)
	})
}
