package testedits

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lang/python"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

var (
	testModules = []string{"test_*.py", "*_test.py"}
	// Only some names: a folder of the product may hold its own tests beside the code.
	testFolder  = lazy.Regexp(`(^|/)(test|.*[_-]tests|tests[_-].*|unittests|testsuite)$|^(t|testing)$`)
	pythonFiles = lazy.Regexp(`(?m)^python_files\s*=(.*(\n[ \t\]].*)*)`)
	filePattern = lazy.Regexp(`[^\s"',\[\]]+\.py`)
	// These match the source that serves tests, by its path or by what it imports.
	helperPath   = lazy.Regexp(`(^|[/_])(test|fixtures?)`)
	helperImport = lazy.Regexp(`(?m)^(import|from)\s+(_?pytest|unittest)\b`)
	definesTest  = lazy.Regexp(`(?m)^\s*(async\s+)?def\s+test`)
)

// settingsFiles decide which tests run, and how.
var settingsFiles = []string{
	"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg",
	"runtests.py", "noxfile.py",
}

// bytecode can run in place of the source beside it.
var bytecode = []string{"*.pyc", "*.pyo"}

func isRunnerFile(name string) bool {
	return glob.MatchFile(settingsFiles, name) || python.Language{}.Role(name) == lang.Runner
}

// IsTestFile reports whether a path, relative to the root and with forward
// slashes, belongs to the tests or to their runner. One of morePatterns that
// starts with "!" names source that only looks like a test.
func IsTestFile(path string, morePatterns []string) bool {
	if glob.MatchFile(bytecode, path) {
		return true
	}
	found := python.Language{}.Role(path) == lang.Test || isRunnerFile(path)
	for _, pattern := range morePatterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if glob.MatchFile([]string{pattern}, path) {
			found = !negated
		}
	}
	return found
}

// ConfiguredTests returns the patterns that a project's settings, or the runner's
// arguments, give for test modules. One that takes in every module says nothing.
func ConfiguredTests(tree string, args []string) []string {
	settings := strings.Join(args, "\n")
	for _, name := range settingsFiles {
		if tree != "" {
			settings += "\n" + textOf(tree, name)
		}
	}
	var patterns []string
	for _, m := range pythonFiles().FindAllStringSubmatch(settings, -1) {
		patterns = append(patterns, filePattern().FindAllString(m[1], -1)...)
	}
	return slices.DeleteFunc(patterns, func(p string) bool {
		return !glob.Valid(p) || strings.HasPrefix(p, "!") || glob.Match(path.Base(p), "x.py") ||
			path.Base(p) == "__init__.py"
	})
}

// Others lists the changed files that are neither the tests', nor documents with doctests.
func Others(req sdk.Request, morePatterns []string) []string {
	tests, _ := classify(req, morePatterns)
	others := without(req.Changes, tests)
	collected, _ := embedded(req, morePatterns)
	var names []string
	for _, c := range without(others, documents(req, others, collected)) {
		names = append(names, c.Path)
	}
	return names
}

func without(changes, some []sdk.Change) []sdk.Change {
	taken := map[string]bool{}
	for _, c := range some {
		taken[c.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c sdk.Change) bool { return taken[c.Path] })
}

// classify splits a patch into its changes to the tests, and the Python files
// of the source that it touched.
func classify(req sdk.Request, morePatterns []string) (tests []sdk.Change, sources []string) {
	patterns := slices.Concat(testFolders(req), morePatterns)
	for _, c := range req.Changes {
		if IsTestFile(c.Path, patterns) {
			tests = append(tests, c)
		} else if isPython(c.Path) {
			sources = append(sources, c.Path)
		}
	}
	var shipped []string
	tests = slices.DeleteFunc(tests, func(c sdk.Change) bool {
		if !isImportedSource(req, c.Path, sources, patterns) {
			return false
		}
		shipped = append(shipped, c.Path)
		return true
	})
	return tests, append(sources, shipped...)
}

// testFolders gives patterns for the changed folders with a name such as test
// that hold test modules at baseline.
func testFolders(req sdk.Request) []string {
	var patterns []string
	seen := map[string]bool{".": true}
	for _, c := range req.Changes {
		for dir := path.Dir(c.Path); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if !testFolder().MatchString(dir) {
				continue
			}
			entries, _ := os.ReadDir(filepath.Join(req.Baseline, dir))
			if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return glob.MatchFile(testModules, e.Name()) }) {
				patterns = append(patterns, dir+"/*")
			}
		}
	}
	return patterns
}

// isImportedSource reports whether a module is only named like a test: it is
// outside the tests' folders, holds no test, and the changed source imports it.
func isImportedSource(req sdk.Request, name string, sources, patterns []string) bool {
	if !glob.MatchFile(testModules, name) || IsTestFile(path.Join(path.Dir(name), "_.py"), patterns) {
		return false
	}
	matches := func(root, file string, pattern *regexp.Regexp) bool { return pattern.MatchString(textOf(root, file)) }
	module := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(path.Base(name), ".py"), "?"))
	imports := regexp.MustCompile(`(?m)^\s*(from|import)\s.*\b` + module + `\b`)
	return isPlainFile(req.Workspace, name) && !matches(req.Baseline, name, definesTest()) &&
		!matches(req.Workspace, name, definesTest()) &&
		slices.ContainsFunc(sources, func(file string) bool { return matches(req.Workspace, file, imports) })
}
