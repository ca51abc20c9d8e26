package javabuild

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/process"
	"assay/plugins/sdk"
)

// planted is a test that must fail. It joins the build as a class file, which no
// check of licences or style reads. The zero value plants nothing.
type planted struct {
	// class has a random name, which sorts last: code that silences the runner has run by then.
	class string
	// modules are Maven's, and tested those that have tests. One without may have no runner.
	modules, tested []string
}

var testFile = lazy.Regexp(`^(?:(?:(.*)/)?src/\w*[tT]est\w*/java|(?:([^/]+)/)?test)/.*(Test|Tests|TestCase)\.java$`)

// newPlanted names the test as most of the project's are, since a build may run only those.
func newPlanted(root *os.Root) (p planted) {
	endings, tested, stops := map[string]int{}, map[string]bool{}, false
	//nolint:errcheck // the function returns none
	fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, _ error) error {
		if m := testFile().FindStringSubmatch(name); m != nil && m[2] != "src" {
			endings[m[3]]++
			tested[path.Clean(m[1]+m[2])] = true
		} else if path.Base(name) == "pom.xml" && d.Type().IsRegular() && !strings.Contains("/"+name, "/src/") &&
			!inOutput(name) {
			text, _ := root.ReadFile(name) // then Maven says so
			stops = stops || bytes.Contains(text, []byte("skipAfterFailureCount"))
			p.modules = append(p.modules, path.Dir(name))
		}
		return nil
	})
	// In such a build a failure would keep real tests from running.
	if len(tested) == 0 || stops {
		return planted{}
	}
	p.tested = slices.DeleteFunc(slices.Clone(p.modules), func(module string) bool { return !tested[module] })
	ending := slices.MaxFunc([]string{"Test", "Tests", "TestCase"}, func(a, b string) int {
		return endings[a] - endings[b]
	})
	word := strings.ToLower(rand.Text())
	p.class = "zz" + word[:6] + ".TestZ" + word[6:16] + ending
	return p
}

func (p planted) name() string { return p.class[strings.IndexByte(p.class, '.')+1:] }

func (p planted) file() (name string, content []byte) {
	internal := strings.ReplaceAll(p.class, ".", "/")
	return internal + ".class", failingClass(internal)
}

// intoMaven does the work of the goal clean, which would remove the test, and plants it.
func (p planted) intoMaven(root *os.Root, c Command) (err error) {
	for _, module := range p.modules {
		if slices.Contains(c.Words, "clean") {
			err = errors.Join(err, root.RemoveAll(path.Join(module, "target")))
		}
	}
	name, content := p.file()
	for _, module := range p.tested {
		err = errors.Join(err, process.Place(root, path.Join(module, "target/test-classes", name), content, 0o644))
	}
	return err
}

func (p planted) remove(root *os.Root) (err error) {
	name, _ := p.file()
	for _, module := range p.tested {
		err = errors.Join(err, root.RemoveAll(path.Join(module, "target/test-classes", path.Dir(name))))
	}
	return err
}

// runnerState is what is known of whether the runner reports failures.
type runnerState int

const (
	runnerUnknown runnerState = iota
	runnerReports
	// runnerSelective reports some failures and not others.
	runnerSelective
	runnerSilenced
)

// take removes the planted test from a report's cases, and says how it ended.
func (p planted) take(all []test) (rest []test, state runnerState) {
	rest = slices.DeleteFunc(all, func(t test) bool {
		if p.class == "" || !strings.Contains(t.Class+t.Name, p.name()) {
			return false
		}
		state = max(state,
			map[sdk.Outcome]runnerState{sdk.TestFailed: runnerReports, sdk.TestPassed: runnerSilenced}[t.Outcome])
		return true
	})
	return rest, state
}
