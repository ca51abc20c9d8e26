package javabuild

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/evaluation/java_build/selection"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// maxListBytes keeps Maven's command line, which its script copies into one variable, under Linux's limit.
const maxListBytes = 96 << 10

// usualTest is what Surefire takes for a test by default. The plural is guava's name for tests that it leaves out.
var usualTest = lazy.Regexp(`^Test|(Test|TestCase)$`)

func isSkip(word string) bool { return word == "-DskipTests" || word == "-DskipTests=true" }

func (c Command) skipsTests() bool { return !c.Gradle && slices.ContainsFunc(c.Words, isSkip) }

// canNarrow says why tests cannot be left out of the command, if they cannot.
func (c Command) canNarrow() error {
	if c.Gradle {
		return errors.New("tests are selected only under Maven")
	}
	for i, word := range c.Words {
		if list, ok := strings.CutPrefix(word, "-Dtest="); ok && !slices.ContainsFunc(strings.Split(list, ","),
			func(name string) bool { return !strings.HasPrefix(name, "!") }) {
			continue
		}
		if strings.HasPrefix(word, "-Dtest=") || strings.Contains(word, "excludesFile") ||
			i > 0 && strings.HasPrefix(word, "test=") {
			return errors.New("the command has its own list of tests")
		}
	}
	return nil
}

// narrowed is the command that runs a plan. It may need a file in the folder scratch.
//
// It names the classes to leave out, and not those to run. So the project's own
// includes and excludes hold, a new test runs, and a runner that ignores the list runs more.
func (c Command) narrowed(req sdk.Request, scratch string) (Command, error) {
	skipped := c.skipsTests()
	if skipped {
		c.Words = slices.DeleteFunc(slices.Clone(c.Words), isSkip)
	}
	if !req.Plan.Selected {
		return c, nil
	}
	project, err := selection.Read(os.DirFS(req.Baseline))
	if err != nil {
		return c, err
	}
	classes := project.TestClasses()
	if skipped && c.testList() < 0 {
		return c.forFewTests().withTestsNamed(req, classes)
	}
	return c.leavingOut(req, classes, scratch)
}

// testList is the place of the word that lists tests, or -1.
func (c Command) testList() int {
	for i, word := range slices.Backward(c.Words) {
		if strings.HasPrefix(word, "-Dtest=") {
			return i
		}
	}
	return -1
}

func (c Command) forFewTests() Command {
	// A module may be left with no test. Coverage slows each JVM, and a share of the tests cannot meet its threshold.
	c.Words = append(slices.Clone(c.Words), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false",
		"-Djacoco.skip=true")
	return c
}

// leavingOut excludes those of some classes that are not in the plan.
func (c Command) leavingOut(req sdk.Request, classes map[string][]string, scratch string) (Command, error) {
	// Surefire reads no file of excludes beside -Dtest.
	c, list := c.forFewTests(), c.testList()
	var excludes strings.Builder
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		if slices.Contains(req.Plan.Units, name) || !className().MatchString(name) {
			continue
		}
		excludes.WriteString("**/" + name + ".java\n**/" + name + "$*\n")
		if list >= 0 && len(c.Words[list]) < maxListBytes {
			c.Words[list] += ",!" + name
			if len(classes[name]) > 0 {
				c.Words[list] += ",!" + name + "$*"
			}
		}
	}
	if list >= 0 {
		return c, nil
	}
	file := filepath.Join(scratch, "excludes")
	c.Words = append(c.Words, "-Dsurefire.excludesFile="+file)
	return c, os.WriteFile(file, []byte(excludes.String()), 0o644)
}

// withTestsNamed is for a command that runs no test of its own accord. It names
// those to run, which is all that the Surefire of guava's older commits understands.
func (c Command) withTestsNamed(req sdk.Request, classes map[string][]string) (Command, error) {
	names := slices.Clone(req.Plan.Units)
	if len(req.Changes) > 0 {
		patched, err := selection.Read(os.DirFS(req.Workspace))
		if err != nil {
			return c, err
		}
		for name, members := range patched.TestClasses() {
			if _, old := classes[name]; !old {
				names = append(names, name)
			}
			classes[name] = append(classes[name], members...)
		}
	}
	var list []string
	for _, name := range names {
		if usualTest().MatchString(name) {
			list = append(append(list, name), classes[name]...)
		}
	}
	// A tester runs only inside the suite that builds it.
	list = slices.DeleteFunc(list, func(name string) bool {
		return strings.HasSuffix(name, "Tester") || !className().MatchString(name)
	})
	word := "-Dtest=" + strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), ",")
	if len(list) > 0 && len(word) < maxListBytes {
		c.Words = append(c.Words, word)
	}
	return c, nil
}
