package testedits

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/syntax"
)

// test is a [Test] in one tree.
type test struct {
	Test
	class *class
	// methods are its overloads, which a report does not tell apart.
	methods  []*method
	disabled bool
	readings [blind + 1]*reading
}

// tests lists the tests that the classes of some files run.
func (t *tree) tests(files []string) []*test {
	var all []*test
	for _, path := range files {
		if f := t.file(path); f != nil {
			for _, c := range f.classes {
				all = append(all, c.tests()...)
			}
		}
	}
	return all
}

func (c *class) tests() []*test {
	if c.node.Kind == "interface_declaration" || hasModifier(c.node, "abstract") || hasModifier(c.node, "private") {
		return nil
	}
	if c.isInner() && c.file.annotations(c.node)["Nested"] == nil {
		return nil
	}
	var found []*test
	for _, m := range c.marked(c.isTest) {
		i := slices.IndexFunc(found, func(t *test) bool { return t.Method == m.name })
		if i < 0 {
			i, found = len(found), append(found, &test{Test: Test{c.binary, m.name}, class: c})
		}
		found[i].methods = append(found[i].methods, m)
		found[i].disabled = found[i].disabled || m.class.file.disables(m.node) || c.isDisabled()
	}
	return found
}

func (c *class) isInner() bool {
	return c.outer != nil && c.node.Kind == "class_declaration" && c.outer.node.Kind != "interface_declaration" &&
		!hasModifier(c.node, "static")
}

// marked lists the methods that run in a role, the superclass's first. An
// override runs in place of what it overrides, but under JUnit 5 only if it is marked too.
func (c *class) marked(hasRole func(*method) bool) []*method {
	var found []*method
	for _, k := range slices.Backward(c.lineage()) {
		for _, m := range k.methods {
			i := slices.IndexFunc(found, func(o *method) bool {
				return o.name == m.name && o.signature() == m.signature()
			})
			switch {
			case i < 0 && hasRole(m):
				found = append(found, m)
			case i >= 0 && (hasRole(m) || !found[i].class.file.uses(jupiter)):
				found[i] = m
			case i >= 0:
				found = slices.Delete(found, i, i+1)
			}
		}
	}
	return found
}

const (
	jupiter = "org.junit.jupiter."
	testNG  = "org.testng."
)

func (c *class) isTest(m *method) bool {
	f := m.class.file
	if m.name == constructor || hasModifier(m.node, "private") || hasModifier(m.node, "static") {
		return false
	}
	marks := f.annotations(m.node)
	for name := range marks {
		if slices.Contains([]string{"Test", "TestFactory", "TestTemplate", "Theory", "Property"}, name) ||
			(strings.HasSuffix(name, "Test") && name != "BeforeTest" && name != "AfterTest") {
			return true
		}
	}
	if !hasModifier(m.node, "public") || f.str(m.node.Child("type")) != "void" {
		return false
	}
	if f.uses(testNG) && f.annotations(m.class.node)["Test"] != nil {
		return !c.isFixture(m, setUp) && !c.isFixture(m, tearDown)
	}
	return strings.HasPrefix(m.name, "test") && len(m.params) == 0 && c.isTestCase()
}

// isTestCase reports whether JUnit 3 may run the class. A base class from a library is known by its name.
func (c *class) isTestCase() bool {
	return slices.ContainsFunc(c.lineage(), func(k *class) bool {
		if k.node.Child("superclass") == nil || len(k.superNames) == 0 {
			return false
		}
		name := k.superNames[0]
		return lastPart(name) == "TestCase" || (strings.Contains(name, "Test") && k.file.resolve(name, k.outer) == nil)
	})
}

// The two kinds of fixture, as the start of their annotations' names.
const (
	setUp    = "Before"
	tearDown = "After"
)

func (c *class) isFixture(m *method, kind string) bool {
	for name := range m.class.file.annotations(m.node) {
		if rest, ok := strings.CutPrefix(name, kind); ok &&
			slices.Contains([]string{"", "Each", "All", "Class", "Method", "Test", "Suite"}, rest) {
			return true
		}
	}
	return m.name == map[string]string{setUp: "setUp", tearDown: "tearDown"}[kind] && len(m.params) == 0 &&
		c.isTestCase()
}

func (c *class) isDisabled() bool {
	return c.file.disables(c.node) || (c.isInner() && c.outer.isDisabled())
}

func (f *file) disables(declaration *syntax.Node) bool {
	marks := f.annotations(declaration)
	return marks["Ignore"] != nil || marks["Disabled"] != nil || f.str(f.attribute(marks["Test"], "enabled")) == "false"
}

// reading is what one test checks.
type reading struct {
	checks []*check
	// calls has the calls that were not followed, by which a test without assertions is known.
	calls []*term
	steps []*step
	// told has the arguments of its assertions, messages too.
	told        []*term
	sourceCalls []sourceCall
	// skipped means that an assumption can never hold, and cut that a limit was reached.
	skipped, cut bool
}

// view is how a reading treats calls of the source methods that the patch adds, removes or changes.
type view int

const (
	// plain knows them by name, like any other.
	plain view = iota
	// inlined steps into those that are relocated, and renamed takes those all for one.
	inlined
	renamed
	// deep steps into them all, which sees through an extraction or an inlining.
	deep
	// blind takes them all for one, which sees through a new name and a new order of arguments.
	blind
)

// read steps through the test.
func (t *test) read(v view) *reading {
	slot := &t.readings[v]
	if *slot == nil {
		*slot = &reading{}
		for _, m := range t.methods {
			r := runner{reading: *slot, view: v, statics: map[string]*variable{}}
			r.runTest(t.class, m)
		}
	}
	return *slot
}

func (r *runner) runTest(c *class, m *method) {
	this := newObject("this", c)
	r.frame = &frame{class: m.class, this: this, scope: &scope{}}
	fixtures := func(kind string) {
		var nest []*class
		for k := c; k != nil; k = k.outer {
			nest = append([]*class{k}, nest...)
			if !k.isInner() {
				break
			}
		}
		for _, k := range nest {
			for _, fixture := range k.marked(func(m *method) bool { return k.isFixture(m, kind) }) {
				r.asFixture(func() { r.enter(fixture, this, nil) })
			}
		}
	}
	r.asFixture(func() { r.readClass(c) })
	if m := r.pick(c.overloads(constructor), []*term{}); m != nil {
		r.enter(m, this, nil)
	}
	fixtures(setUp)
	r.readAnnotations(m.class, m.node)
	// Calls made by fixtures say nothing about this test.
	r.calls = nil
	f, marks := m.class.file, m.class.file.annotations(m.node)
	start, steps := len(r.checks), len(r.steps)
	for _, args := range r.cases(m, marks) {
		r.enter(m, this, args)
	}
	for _, name := range []string{"expected", "expectedExceptions"} {
		if expected := f.attribute(marks["Test"], name); expected != nil {
			r.expectThrow(marks["Test"], start, r.eval(expected))
			swallow(r.steps[steps:], r.eval(expected))
		}
	}
	calls := r.calls
	fixtures(tearDown)
	r.calls = calls
}

func (r *runner) asFixture(run func()) {
	checks, steps := len(r.checks), len(r.steps)
	run()
	for _, c := range r.checks[checks:] {
		c.inFixture = true
	}
	for _, s := range r.steps[steps:] {
		s.inFixture = true
	}
}

// cases lists the arguments of a parameterized test, where single values give
// them. Rows of text count as checks. Other sources are steps.
func (r *runner) cases(m *method, marks map[string]*syntax.Node) [][]*term {
	f := m.class.file
	elements := func(n *syntax.Node) []*syntax.Node {
		if n == nil || n.Kind == "element_value_array_initializer" {
			return parts(n)
		}
		return []*syntax.Node{n}
	}
	for _, row := range elements(f.attribute(marks["CsvSource"], "value")) {
		r.record(row, "case", literal(strings.ReplaceAll(f.str(row), " ", ""), ""))
	}
	var cases [][]*term
	if source := marks["ValueSource"]; source != nil &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(marks)), func(name string) bool {
			return name != "ValueSource" && strings.HasSuffix(name, "Source")
		}) {
		if pair := first(ofKind(source, "annotation_argument_list")); pair != nil {
			for _, value := range elements(pair.Child("value")) {
				cases = append(cases, []*term{r.eval(value)})
			}
		}
	}
	if cases == nil {
		cases = [][]*term{nil}
		for i := range m.params {
			cases[0] = append(cases[0], operator("supplied", name(strconv.Itoa(i))))
		}
	}
	return cases
}
