package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// test is a [Test] in one tree.
type test struct {
	Test
	patch *patch
	class *java.Class
	// methods are its overloads, which a report does not tell apart.
	methods  []*java.Method
	disabled bool
	traces   [mergeChanged + 1]*trace
}

// tests lists the tests that some classes run.
func (p *patch) tests(classes ...*java.Class) (all []*test) {
	for _, c := range classes {
		own := map[string]*test{}
		for _, m := range testMethods(c) {
			t := own[m.Name]
			if t == nil {
				t = &test{Test: Test{c.BinaryName, m.Name}, patch: p, class: c, disabled: isClassDisabled(c)}
				own[m.Name], all = t, append(all, t)
			}
			t.methods = append(t.methods, m)
			t.disabled = t.disabled || isDisabled(m.Class.File, m.Node)
		}
	}
	return all
}

func testMethods(c *java.Class) []*java.Method {
	if c.IsInterface() || java.HasModifier(c.Node, "abstract") || java.HasModifier(c.Node, "private") ||
		(c.IsInner() && c.File.Annotations(c.Node)["Nested"] == nil) {
		return nil
	}
	return methodsWithRole(c, func(m *java.Method) bool { return isTest(c, m) })
}

func hasTests(c *java.Class) bool { return len(testMethods(c)) > 0 }

// methodsWithRole lists the methods that run in a role, the superclass's first. An override
// runs in place of what it overrides, but under JUnit 5 only if it is annotated too.
func methodsWithRole(c *java.Class, hasRole func(*java.Method) bool) (found []*java.Method) {
	for _, k := range slices.Backward(c.Lineage()) {
		for _, m := range k.Methods {
			switch i := slices.IndexFunc(found, m.SameSignature); {
			case i < 0 && hasRole(m):
				found = append(found, m)
			case i >= 0 && (hasRole(m) || !found[i].Class.File.ImportsFrom(jupiter)):
				found[i] = m
			case i >= 0:
				found = slices.Delete(found, i, i+1)
			}
		}
	}
	return found
}

const (
	jupiter = "org.junit.jupiter"
	testNG  = "org.testng"
)

// isTest reports whether a method is a test of c, which declares or inherits it.
func isTest(c *java.Class, m *java.Method) bool {
	f := m.Class.File
	if m.Name == java.Constructor || java.HasModifier(m.Node, "private") || java.HasModifier(m.Node, "static") {
		return false
	}
	for name := range f.Annotations(m.Node) {
		if slices.Contains([]string{"Test", "TestFactory", "TestTemplate", "Theory", "Property"}, name) ||
			(strings.HasSuffix(name, "Test") && name != "BeforeTest" && name != "AfterTest") {
			return true
		}
	}
	if !java.HasModifier(m.Node, "public") || f.Code(m.Node.Child("type")) != "void" {
		return false
	}
	if f.ImportsFrom(testNG) && f.Annotations(m.Class.Node)["Test"] != nil {
		return !isFixture(c, m, setUp) && !isFixture(c, m, tearDown)
	}
	return strings.HasPrefix(m.Name, "test") && len(m.Parameters) == 0 && isTestCase(c)
}

// isTestCase reports whether JUnit 3 may run the class. A base class from a library is known by its name.
func isTestCase(c *java.Class) bool {
	return slices.ContainsFunc(c.Lineage(), func(k *java.Class) bool {
		if k.Node.Child("superclass") == nil || len(k.Supertypes) == 0 {
			return false
		}
		name := k.Supertypes[0]
		return java.SimpleName(name) == "TestCase" ||
			(strings.Contains(name, "Test") && k.File.Resolve(name, k.Outer) == nil)
	})
}

// The two kinds of fixture, as the start of their annotations' names.
const (
	setUp    = "Before"
	tearDown = "After"
)

func isFixture(c *java.Class, m *java.Method, kind string) bool {
	for name := range m.Class.File.Annotations(m.Node) {
		if rest, ok := strings.CutPrefix(name, kind); ok &&
			slices.Contains([]string{"", "Each", "All", "Class", "Method", "Test", "Suite"}, rest) {
			return true
		}
	}
	junit3Name := map[string]string{setUp: "setUp", tearDown: "tearDown"}[kind]
	return m.Name == junit3Name && len(m.Parameters) == 0 && isTestCase(c)
}

func isClassDisabled(c *java.Class) bool {
	return isDisabled(c.File, c.Node) || (c.IsInner() && isClassDisabled(c.Outer))
}

func isDisabled(f *java.File, declaration *syntax.Node) bool {
	annotations := f.Annotations(declaration)
	return annotations["Ignore"] != nil || annotations["Disabled"] != nil ||
		f.Code(f.Attribute(annotations["Test"], "enabled")) == "false"
}
