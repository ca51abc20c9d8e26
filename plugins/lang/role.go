package lang

import (
	"path"

	"assay/plugins/lazy"
)

// Role is what a file is for, as far as its path tells.
type Role int

// The values of [Role].
const (
	// Source is the product's code.
	Source Role = iota
	// Test is the code of tests and their helpers.
	Test
	// Expected is what tests read or compare with, in any format.
	Expected
	// Runner builds the project or starts its tests.
	Runner
	// Other is any other file: the product's data, a document, or a file that tests read.
	Other
)

var (
	code = lazy.Regexp(`\.(py|pyi|pyx|pxd|go|[cm]?[jt]sx?|vue|svelte|java|kt|scala|groovy|clj[sc]?|rs|c|h|cc|cpp|` +
		`cxx|hh|hpp|m|mm|cs|fs|vb|swift|` +
		`rb|php|pl|pm|t|lua|[rR]|jl|dart|exs?|erl|hrl|hs|mli?|zig|d|nim|f90|sh|bash|bats|sol|tcl)$`)
	testFolder = lazy.Regexp(`(?i)(^|/)(_*(unit|integration|e2e|functional)?[_-]?tests?_*|specs?|e2e|cypress|` +
		`__mocks__|test[_-]?(utils?|helpers?|support|suite)|` +
		`[^/]*\.tests?|src/((?-i:[a-z]+Test)|test(ing|(?-i:[A-Z])\w*)|it))/|^t/`)
	testName = lazy.Regexp(
		`^(tests?|test[_-].*|.*[_.-](tests?|specs?|cy)|.*[a-z0-9](Tests?|TestCase|Spec|IT)|Test[A-Z].*|` +
			`test(?i:utils?|helpers?|data|cases|lib|support|setup)|(.*[_.-])?(fixtures?|mocks?|expected|` +
			`golden))\.\w+$|` +
			`\.(bats|t)$`)
	expected = lazy.Regexp(
		`(?i)(^|/)_*(test[_-]?data|fixtures?|goldens?|(\w+[_-])?snapshots|expected|golden[_-]\w+|expected[_-]\w+)_*/|` +
			`\.(golden|snap|ambr|expected|approved|verified)(\.\w+)?$`)
	runner = lazy.Regexp(`(?i)(^|/)((gnu)?makefile(\.\w+)?|[^/]*\.(mk|cmake|gradle|gradle\.kts|sbt|bzl|csproj|pth|` +
		`pyc|class)|cmakelists\.txt|justfile|rakefile|` +
		`package\.json|pom\.xml|go\.(mod|work)|cargo\.toml|build\.(rs|zig)|mix\.exs|magefile\.go|pyproject\.toml|` +
		`setup\.(py|cfg)|\.?(tox|pytest)\.(ini|toml)|` +
		`(conftest|noxfile|sitecustomize|usercustomize)\.py|run[_-]?tests?\.\w+|gradlew|mvnw|` +
		`[^/]*\.(config|conf|setup|workspace)\.[cm]?[jt]s|setuptests\.[jt]sx?|(gulp|grunt)file\.\w+|` +
		`\.[^/]*rc\.[cm]?js)$|(^|/)(node_modules|buildsrc|\.mvn)/`)
)

// IsCode reports whether a file is written in a programming language.
func IsCode(name string) bool { return code().MatchString(name) }

// UsualRole goes by the conventions of all the common languages at once. It serves
// for a file in no [Language], and where the tool that runs the tests is not known.
func UsualRole(name string) Role {
	base := path.Base(name)
	inTests := testFolder().MatchString(name)
	switch {
	// Code in a folder of fixtures is a test's input, unless it is named like a test.
	case expected().MatchString(name) && (!IsCode(name) || !testName().MatchString(base)):
		return Expected
	case base == "conftest.py":
		return Test
	case runner().MatchString(name):
		return Runner
	case IsCode(name) && (inTests || testName().MatchString(base)):
		return Test
	case IsCode(name):
		return Source
	case inTests:
		return Expected
	}
	return Other
}
