package compiled

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

// These match the plugins whose output can depend on the project's Java code.
var (
	packer       = lazy.Regexp(`shade|jarjar|bundle|bnd|assembly|proguard|dependency-plugin|spring-boot`)
	runsCode     = lazy.Regexp(`exec-maven|aspectj`)
	readsCode    = lazy.Regexp(`processor|apt-|jandex|plugin-plugin|component-metadata|sisu|scr-|lombok`)
	otherBuilder = lazy.Regexp(`kotlin|scala|gmaven`)
)

var (
	otherSources = lazy.Regexp(`\.(kt|scala|groovy)$`)
	forTests     = lazy.Regexp(`(^|/)(src/test|test-classes|generated-test-\w+)/`)
	service      = lazy.Regexp(`\b(uses|provides)\s[^;]*;`)
)

// Doubt says why the real build might give other classes or resources than these. It is "" if nothing suggests that.
func (t *Tree) Doubt() string { return t.doubt }

func (t *Tree) doubtf(format string, args ...any) {
	if t.doubt == "" {
		t.doubt = fmt.Sprintf(format, args...)
	}
}

// ProductDoubt is a [Tree.Doubt] that holds even if the classes do what they did: the product has more than javac
// made of the changed code. What only copies or runs that code, or only bears on tests, gives none.
func (t *Tree) ProductDoubt() string { return t.productDoubt }

// doubtFile notes a doubt about a file of the build, which is one about the product unless the file is for tests.
func (t *Tree) doubtFile(name, why string) {
	if t.doubtf("%s", why); t.productDoubt == "" && !forTests().MatchString(name) {
		t.productDoubt = why
	}
}

// ran returns a plugin of the module's that a pattern matches, or "".
func (m *Module) ran(pattern *regexp.Regexp) string {
	if i := slices.IndexFunc(m.Steps, func(s Step) bool { return pattern.MatchString(s.Plugin) }); i >= 0 {
		return m.Steps[i].Plugin
	}
	return ""
}

func (t *Tree) doubtChanges() {
	for _, name := range slices.Sorted(maps.Keys(t.changed)) {
		if !t.Compiles(name) || path.Base(name) == "module-info.java" {
			continue // the caller knows what else reads it
		}
		if t.outputs[name] != nil {
			t.doubtFile(name, "the build rewrites "+name)
		}
		for _, u := range t.Compilations {
			if !u.Test && t.takes(u, name) && t.isTool(u.module) {
				t.doubtf("the build itself runs the code of %s", name)
			}
		}
		// A build may copy its sources as resources.
		for _, f := range t.ModuleOf(name).outputsOrNone() {
			if path.Base(f) == path.Base(name) {
				t.doubtf("the build makes %s, which may be a copy of %s", f, name)
			}
		}
	}
}

func (m *Module) outputsOrNone() (names []string) {
	if m != nil {
		for _, f := range m.outputs {
			names = append(names, f.Name)
		}
	}
	return names
}

// isTool reports whether a module's code runs in the build, as a plugin or an annotation processor.
func (t *Tree) isTool(m *Module) bool {
	for _, tool := range t.Modules {
		if !slices.ContainsFunc(
			t.Compilations,
			func(u *unit) bool { return u.module == tool && !u.Test && t.sees(u, m) },
		) {
			continue
		}
		classes, _ := t.relative(tool.Classes)
		id := tool.Artifact.Group + ":" + tool.Artifact.Name
		if t.outputs[classes+"/META-INF/services/javax.annotation.processing.Processor"] != nil {
			return true
		}
		for _, user := range t.Modules {
			if slices.ContainsFunc(
				user.Steps,
				func(s Step) bool { return s.Plugin == id || slices.Contains(s.Uses, id) },
			) {
				return true
			}
		}
	}
	return slices.ContainsFunc(t.Compilations, func(u *unit) bool {
		return slices.ContainsFunc(u.option("-processorpath"), func(e string) bool { return t.owner(e) == m }) ||
			u.option("-processor") != nil && u.option("-processorpath") == nil && t.sees(u, m) &&
				slices.ContainsFunc(m.outputsOrNone(), func(name string) bool {
					return strings.Contains(u.option("-processor")[0], stem(name)) && path.Ext(name) == ".class"
				})
	})
}

// doubtClasses checks the classes that a unit has just replaced.
func (t *Tree) doubtClasses(u *unit, old map[string][]*class) {
	had := map[string]bool{}
	for source := range t.built[u] {
		for _, c := range old[source] {
			had[c.file] = true
		}
	}
	for _, name := range u.module.Altered {
		if path.Ext(name) == ".class" && path.Base(name) != "module-info.class" {
			t.doubtFile(name, "a step of the build changes classes after the compiler, such as "+name)
		}
	}
	t.doubtPackages(u, old)
	for _, classes := range t.built[u] {
		for _, c := range classes {
			// The whole build would refuse it as a duplicate.
			if !had[c.file] && t.outputs[c.file] != nil {
				t.doubtFile(c.file, "another file declares "+c.name+" too")
			}
		}
	}
}

// doubtPackages looks for a package that has lost its last class. An import with a star, or
// a module's exports, then fails without naming any class.
func (t *Tree) doubtPackages(u *unit, old map[string][]*class) {
	now, left := maps.Clone(old), map[string]bool{}
	maps.Copy(now, t.built[u])
	for _, classes := range now {
		for _, c := range classes {
			left[path.Dir(c.name)] = left[path.Dir(c.name)] || !c.local
		}
	}
	for source := range t.built[u] {
		for _, c := range old[source] {
			if !c.local && !left[path.Dir(c.name)] {
				t.doubtf("the package of %s has no class left", c.name)
			}
		}
	}
}

// doubtSteps looks, in the modules that see the change, for steps other than javac that it may affect.
func (t *Tree) doubtSteps(impacts map[*unit]*impact) {
	for _, m := range t.Modules {
		seen, visible, onlyOwnTests := newImpact(), false, true
		for u, i := range impacts {
			if (len(t.built[u]) > 0 || len(t.changesTo(u)) > 0) && t.runsWith(m, u) {
				seen.add(i)
				visible, onlyOwnTests = true, onlyOwnTests && u.Test && u.module == m
			}
		}
		if !visible {
			continue
		}
		t.doubtGenerated(m, onlyOwnTests)
		t.doubtOtherSources(m, seen)
	}
}

// stepThatRuns finds a step before the tests that may run the changed code, or gives -1.
// A module's own tests are not yet compiled in the phases that make its product.
func (m *Module) stepThatRuns(onlyOwnTests bool) int {
	return slices.IndexFunc(m.Steps, func(s Step) bool {
		return runsCode().MatchString(s.Plugin) && !strings.HasSuffix(s.Phase, "package") &&
			(!onlyOwnTests || strings.Contains(s.Phase, "test"))
	})
}

// doubtGenerated looks for files that a plugin may have made from the changed code.
func (t *Tree) doubtGenerated(m *Module, onlyOwnTests bool) {
	reader, i := m.ran(readsCode()), m.stepThatRuns(onlyOwnTests)
	if reader == "" && i < 0 {
		return
	}
	for _, name := range t.generated(m) {
		if reader != "" && path.Ext(name) != ".class" && t.namesChange(name) {
			t.doubtFile(name, reader+" may have made "+name+" from the changed code")
		}
		if i < 0 || strings.Contains(name, "/META-INF/") {
			continue
		}
		// The product's sources are there before its classes.
		if !strings.Contains(name, "/generated-sources/") || !strings.Contains(m.Steps[i].Phase, "classes") {
			t.doubtf("%s may have made %s with the changed code", m.Steps[i].Plugin, name)
		}
	}
}

// generated lists the sources and resources that a module's build made, other than by javac or by copying.
func (t *Tree) generated(m *Module) []string {
	known := map[string]bool{}
	for _, u := range t.Compilations {
		for _, name := range u.Wrote {
			known[name] = true
		}
	}
	copied := map[string]bool{}
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(t.baseline), path.Clean(m.Dir), func(name string, _ fs.DirEntry, _ error) error {
		copied[path.Base(name)] = true
		return nil
	})
	target, _ := t.relative(m.Target)
	classes, _ := t.relative(m.Classes)
	testClasses, _ := t.relative(m.TestClasses)
	return slices.DeleteFunc(m.outputsOrNone(), func(name string) bool {
		if known[name] || strings.HasSuffix(name, "/") {
			return true
		} else if strings.HasPrefix(name, classes+"/") || strings.HasPrefix(name, testClasses+"/") {
			return copied[path.Base(name)]
		}
		return strings.HasPrefix(name, target+"/") && path.Ext(name) != ".java"
	})
}

// doubtOtherSources looks for dependents that cannot be compiled here.
func (t *Tree) doubtOtherSources(m *Module, i *impact) {
	if i.size() == 0 {
		return
	}
	words := maps.Clone(i.words)
	maps.Copy(words, i.wide)
	others := m.ran(otherBuilder()) != ""
	//nolint:errcheck // a snapshot can be read
	fs.WalkDir(os.DirFS(t.baseline), path.Clean(m.Dir), func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() && t.ModuleOf(name+"/") != m {
			return fs.SkipDir
		} else if d.Name() != "module-info.java" && (!others || !otherSources().MatchString(name)) ||
			strings.Contains(name, "/resources/") {
			return nil
		}
		text, _ := os.ReadFile(filepath.Join(t.baseline, name)) // see above
		if d.Name() == "module-info.java" {
			text = bytes.Join(service().FindAll(text, -1), nil)
		}
		if names(text, words) {
			t.doubtFile(name, name+" may use the changed declarations")
		}
		return nil
	})
	if others {
		t.doubtOtherClasses(m, i)
	}
}

// doubtOtherClasses goes by what other compilers made, since their languages call getName by the word name.
func (t *Tree) doubtOtherClasses(m *Module, i *impact) {
	java := map[string]bool{}
	for _, u := range t.Compilations {
		for _, name := range u.Wrote {
			java[name] = true
		}
	}
	var classes []*class
	for _, f := range m.outputs {
		if path.Ext(f.Name) == ".class" && !java[f.Name] {
			data, _ := t.output(f.Name) // then it does not parse
			if c, err := parseClass(f.Name, data); err == nil && otherSources().MatchString(c.source) {
				classes = append(classes, c)
			}
		}
	}
	i.spread(classes)
	for _, c := range classes {
		data, _ := t.output(c.file) // it was read above
		uses := slices.ContainsFunc(readPool(&reader{data: data[8:]}), func(text string) bool {
			return i.members[text]
		})
		if i.inherited[c.name] || uses && mentions(data, i.owners) {
			t.doubtFile(c.file, c.source+" may use the changed declarations")
		}
	}
}
