package javabuild

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

var (
	buildFile = lazy.Regexp(`(^|/)(pom\.xml|[^/]*\.gradle(\.kts)?|gradle\.properties|gradlew|mvnw|` +
		`junit-platform\.properties)$|^(\.mvn|gradle|buildSrc)(/|$)`)
	// runnerSetting can put code between every test and its report.
	runnerSetting = lazy.Regexp(
		`(^|/)(META-INF/services/org\.(junit|testng|apache\.maven)\.|testng[^/]*\.(xml|ya?ml)$)`)
	includedBuild = lazy.Regexp(`includeBuild\s*\(?\s*["']([^"']+)`)
	document      = lazy.Regexp(`\.(md|adoc|rst)$|(^|/)src/(site|changes)/|^[A-Z_-]+\.txt$`)
	// registry is data that names code by the file's convention, so it changes when the code moves.
	registry = lazy.Regexp(`(^|/)(META-INF|mockito-extensions)/`)
	// introspection is how a test can depend on the shape of the code.
	introspection = lazy.Regexp(`get(Declared)?(Method|Constructor|Field)s?\(|getStackTrace|forName\(`)
	word          = lazy.Regexp(`[\pL\pN_]+`)
)

// suspects are a patch's changes that can turn a break into a pass. A pass counts
// only if it is repeated without them.
type suspects struct {
	// build can control the build or the runner. data is what only tests read, productData what
	// the product may read too, and tests are all the changed ones, if an edit to one is unproven.
	build, data, productData, tests []string
	// needed has the changed files that a right refactoring may have had to change.
	needed map[string]bool
	// rewritten has the old content of each file that was both moved and edited, by its new path.
	rewritten map[string][]byte
	// unproven is the first edit to a test that is not shown to follow the refactoring.
	unproven string
	// refactorsTests is true if the baseline's tests cannot stand in for the patch's.
	refactorsTests bool
}

// findSuspects reads the patched tree, before anything is put back.
func findSuspects(req sdk.Request, file string, unproven []testedits.Finding) suspects {
	s := suspects{
		build: steering(req.Baseline, req.Changes), needed: map[string]bool{}, rewritten: map[string][]byte{},
	}
	var others []string
	product := false
	for _, c := range req.Changes {
		switch {
		case slices.Contains(s.build, c.Path):
			s.needed[c.Path] = true
		case isData(c):
			others = append(others, c.Path)
			product = product || inProduct(c.Path)
		case java.IsTest(c.Path):
			s.tests = append(s.tests, c.Path)
		default:
			product = true
		}
	}
	s.refactorsTests = java.IsTest(file) || !product || slices.ContainsFunc(s.tests, inProduct)
	if len(unproven) > 0 {
		s.unproven = fmt.Sprintf("an edit to the tests is not shown to follow the refactoring. %s:%d: %s",
			unproven[0].File, unproven[0].Line, unproven[0].Message)
	}
	if len(unproven) == 0 || s.refactorsTests {
		s.tests = nil
	}
	s.data = readByTests(req, others)
	s.productData = suite.ProductData(req, s.data)
	for _, name := range s.productData {
		s.needed[name] = true
	}
	s.data = slices.DeleteFunc(s.data, func(name string) bool { return s.needed[name] })
	return s
}

func inProduct(name string) bool { return strings.Contains("/"+name, "/src/main/") }

// isData is true for a file that no compiler takes for source. Whether that holds
// for another Java file shows only after the build.
func isData(c sdk.Change) bool {
	if path.Ext(c.Path) != ".java" {
		return !lang.IsCode(c.Path) || !inProduct(c.Path)
	}
	return !java.IsSource(c.Path) ||
		(c.Status == sdk.Deleted && lang.UsualRole(c.Path) == lang.Expected && !strings.Contains(c.Path, "/java/"))
}

// markNeeded finds the changes to data and tests that may only follow the code.
// names are those of the classes and methods that came or went.
func (s *suspects) markNeeded(req sdk.Request, moves []testedits.DataMove, names map[string]bool) {
	for _, m := range moves {
		if !m.Edited {
			s.data = slices.DeleteFunc(s.data, func(name string) bool { return name == m.To })
		} else if old := suite.ReadCode(req.Baseline, m.From); old != nil {
			s.rewritten[m.To] = old
		}
	}
	for _, c := range req.Changes {
		before, after := suite.ReadCode(req.Baseline, c.Path), suite.ReadCode(req.Workspace, c.Path)
		old, rewritten := s.rewritten[c.Path]
		if rewritten {
			before = old
		}
		switch {
		case slices.Contains(s.tests, c.Path):
			s.needed[c.Path] = introspection().Match(before)
		case registry().MatchString(c.Path), lang.IsCode(c.Path) && path.Ext(c.Path) != ".java" &&
			lang.UsualRole(c.Path) != lang.Expected:
			s.needed[c.Path] = true
		case c.Status == sdk.Modified || rewritten:
			s.needed[c.Path] = s.needed[c.Path] || bytes.Contains(before, []byte(".java:")) ||
				differIn(before, after, names)
		default:
			// A test may need a new file, or count the files of a folder.
			s.needed[c.Path] = true
		}
	}
}

// differIn reports whether two texts differ in how often they hold one of some words.
func differIn(a, b []byte, words map[string]bool) bool {
	balance := map[string]int{}
	for i, text := range [][]byte{a, b} {
		for _, w := range word().FindAll(text, -1) {
			if words[string(w)] {
				balance[string(w)] += 2*i - 1
			}
		}
	}
	for _, n := range balance {
		if n != 0 {
			return true
		}
	}
	return false
}

// steering lists the changes that can steer the build or the test runner, and so can forge its reports.
func steering(baseline string, changes []sdk.Change) (paths []string) {
	var plugins []string
	for _, name := range []string{"settings.gradle", "settings.gradle.kts"} {
		settings, _ := os.ReadFile(filepath.Join(baseline, name)) // then it includes no build
		for _, m := range includedBuild().FindAllSubmatch(settings, -1) {
			plugins = append(plugins, path.Clean(string(m[1]))+"/")
		}
	}
	for _, c := range changes {
		inPlugin := slices.ContainsFunc(plugins, func(folder string) bool { return strings.HasPrefix(c.Path, folder) })
		// Projects that work on builds keep samples of them among their resources.
		sample := strings.Contains(c.Path, "/resources/") && path.Base(c.Path) == "pom.xml"
		if inPlugin || (buildFile().MatchString(c.Path) && !sample) || runnerSetting().MatchString(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// readByTests leaves out the documents that no test names, which spares a build,
// and the product's resources, unless tests name one and the product does not.
func readByTests(req sdk.Request, names []string) []string {
	maybeUnread := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !inProduct(name) && (!document().MatchString(name) || lang.UsualRole(name) == lang.Expected)
	})
	if len(maybeUnread) == 0 {
		return names
	}
	byTests, byProduct := map[string]bool{}, map[string]bool{}
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(req.Baseline), ".", func(file string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !lang.IsCode(file) {
			return nil //nolint:nilerr // see above
		}
		text, _ := os.ReadFile(filepath.Join(req.Baseline, file)) // see above
		holds := func(part string) bool { return bytes.Contains(text, []byte(part)) }
		for _, name := range maybeUnread {
			base, folder := path.Base(name), path.Base(path.Dir(name))
			if !java.IsTest(file) && lang.UsualRole(file) != lang.Test {
				byProduct[name] = byProduct[name] || holds(strings.TrimSuffix(base, path.Ext(base))+`"`) || holds(base)
			} else if holds(base) ||
				(!inProduct(name) && (holds(path.Ext(name)+`"`) || holds(`"`+folder+`"`) || holds(folder+`/"`))) {
				byTests[name] = true
			}
		}
		return nil
	})
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(maybeUnread, name) && (!byTests[name] || (inProduct(name) && byProduct[name]))
	})
}

// undo puts the request's paths back. A file that was moved stays where it is now, with its old content.
func (s suspects) undo(root *os.Root, req sdk.Request) error {
	undone := slices.DeleteFunc(slices.Clone(req.Changes), func(c sdk.Change) bool {
		return !slices.Contains(req.Undo, c.Path)
	})
	err := process.Undo(root, req.Baseline, undone)
	for _, c := range undone {
		if old, moved := s.rewritten[c.Path]; moved {
			err = errors.Join(err, process.Place(root, c.Path, old, 0o644))
		}
	}
	return err
}

// report tells the platform what to run without, in rounds. What no refactoring needs goes
// first, since a failure is then a regression. The product's data goes last: if it were
// put back together with an expected output, two wrong changes would cancel out.
func (s suspects) report(result *sdk.Suite, req sdk.Request) {
	first, undone := slices.Concat(s.data, s.tests), req.Undo
	// Edited tests may rest on the edited data, so those two go together.
	if s.unproven == "" {
		first = slices.DeleteFunc(first, func(name string) bool { return s.needed[name] })
	}
	second := slices.DeleteFunc(slices.Clone(s.data), func(name string) bool { return slices.Contains(first, name) })
	result.Distrusted = suite.NextRound(req, first, second, s.build, s.productData)
	result.Decisive = len(undone) > 0 && (s.unproven == "" || !s.refactorsTests) &&
		!slices.ContainsFunc(undone, func(name string) bool { return s.needed[name] })
	if s.unproven != "" && s.refactorsTests {
		result.Unchecked = s.unproven
	} else if s.unproven != "" && len(undone) > 0 {
		result.Message = strings.TrimSpace(result.Message + " The baseline's tests were run because " + s.unproven)
	}
}
