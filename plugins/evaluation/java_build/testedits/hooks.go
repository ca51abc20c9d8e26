package testedits

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// hook is a piece of code that runs between a test and its report, and so can
// hide a failure. Whether it does is not decided: only whether it is new or changed.
type hook struct {
	// text is the same wherever the piece lives, and however it is laid out.
	text string
	file *java.File
	line int
}

// hookKey has the file too, since both trees share the nodes of a file that the patch leaves alone.
type hookKey struct {
	file *java.File
	node *syntax.Node
}

var (
	// namingHook are the annotations that name a hook, and markingHook those that mark a member as one.
	namingHook  = []string{"RunWith", "UseParametersRunnerFactory", "ExtendWith", "Extensions", "Listeners"}
	markingHook = []string{"Rule", "ClassRule", "RegisterExtension"}

	// settingsFile can name a listener for all tests.
	settingsFile = lazy.Regexp(
		`(^|/)(pom\.xml|[^/]*\.gradle(\.kts)?|testng[^/]*\.xml|META-INF/services/org\.(junit|testng)\.[^/]*)$`)
	qualifiedName = lazy.Regexp(`\b[a-z]\w*(\.\w+)*\.[A-Z][\w$]*`)
	runnerPackage = lazy.Regexp(`^(junit|org\.(junit|testng|opentest4j|apache\.maven\.surefire|assertj|` +
		`hamcrest|mockito)|com\.google\.common\.truth)\.`)
)

// firstNewHook reports the first hook that is new or changed.
func firstNewHook(t Test, before, after []hook) []Finding {
	for _, h := range after {
		if !slices.ContainsFunc(before, func(old hook) bool { return old.text == h.text }) {
			what := "any test"
			if t != (Test{}) {
				what = t.String()
			}
			message := "has new or changed code that can hide a failure of " + what + "."
			return []Finding{{t, h.file.Path, h.line, message}}
		}
	}
	return nil
}

// intercepts reports the first hook that now has, and old did not have.
func intercepts(old, now *test) []Finding {
	before := slices.Concat(old.hooks(), old.expectations(true))
	return firstNewHook(old.Test, before, slices.Concat(now.hooks(), now.expectations(false)))
}

// hooks lists what the test runs under.
func (t *test) hooks() (all []hook) {
	for c := t.class; c != nil; c = c.Outer {
		all = append(all, t.patch.classHooks(c)...)
		if !c.IsInner() {
			break
		}
	}
	for _, m := range t.methods {
		all = append(all, t.patch.methodHooks(m)...)
	}
	return all
}

// expectations are the exceptions that a rule or an annotation turns into a pass,
// wherever they are thrown. With asserted, those of single calls are listed too.
func (t *test) expectations(asserted bool) (all []hook) {
	for _, c := range t.trace(byName).checks {
		var typ *term
		switch {
		case c.kind == kindThrows && (asserted || c.at.Kind == "annotation"):
			typ = c.operands[0]
		case c.kind == "expect" && len(c.operands) == 2 && c.operands[0].typ == "ExpectedException":
			typ = c.operands[1]
		default:
			continue
		}
		typ.walk(map[uint64]bool{}, func(part *term) {
			if part.isOperator("class") {
				all = append(all, hook{"expects " + part.args[0].text, c.file, c.at.StartLine})
			}
		})
	}
	return all
}

// cachedHooks calls find once for a node. Meanwhile the node has no hooks, which ends a cycle.
func (p *patch) cachedHooks(f *java.File, at *syntax.Node, find func() []hook) []hook {
	key := hookKey{f, at}
	if _, known := p.hooks[key]; !known {
		p.hooks[key] = nil
		p.hooks[key] = find()
	}
	return p.hooks[key]
}

// classHooks lists those of the class and its supertypes.
func (p *patch) classHooks(c *java.Class) []hook {
	return p.cachedHooks(c.File, c.Node.Child("name"), func() (all []hook) {
		for _, k := range c.Lineage() {
			if p.canHook(k) {
				all = append(all, p.declaredHooks(k, c)...)
			}
		}
		return all
	})
}

// declaredHooks lists those that c declares for the tests of a class, which is c or a subtype.
func (p *patch) declaredHooks(c, tests *java.Class) []hook {
	all := slices.Clone(p.annotationHooks(c, c.Node))
	for _, n := range java.Parts(c.Node.Child("body")) {
		if n.Kind == "field_declaration" || n.Kind == "constant_declaration" {
			all = append(all, p.annotationHooks(c, n)...)
		}
	}
	for _, m := range c.Methods {
		if !isTest(tests, m) {
			all = append(all, p.methodHooks(m)...)
		}
		// JUnit 3 and TestNG let a class run its own tests, or hand it their results.
		wraps := len(m.Parameters) == 0 && (m.Name == "runBare" || m.Name == "runTest") && isTestCase(tests)
		if wraps || m.Name == "suite" || takesResult(m) {
			all = append(all, p.collectHook(c.File, m.Node, func(h *hookCode) {
				h.suspect = wraps
				h.add(c, m.Node)
			})...)
		}
	}
	return all
}

// methodHooks lists the hooks on the method and on its parameters.
func (p *patch) methodHooks(m *java.Method) []hook {
	all := p.annotationHooks(m.Class, m.Node)
	for _, parameter := range java.Parts(m.Node.Child("parameters")) {
		all = append(all, p.annotationHooks(m.Class, parameter)...)
	}
	return all
}

func takesResult(m *java.Method) bool {
	return slices.ContainsFunc(m.Parameters, func(p java.Parameter) bool {
		return p.Type == "ITestResult" || p.Type == "ITestContext" || (p.Type == "TestResult" && m.Name == "run")
	})
}

// annotationHooks lists the hooks that a declaration's annotations attach.
func (p *patch) annotationHooks(c *java.Class, declaration *syntax.Node) (all []hook) {
	f := c.File
	for _, a := range java.Parts(java.OfKind(declaration, "modifiers")) {
		switch name := f.TypeName(a.Child("name")); {
		case slices.Contains(markingHook, java.SimpleName(name)):
			all = append(all, p.collectHook(f, a, func(h *hookCode) { h.addMember(c, declaration) })...)
		case slices.Contains(namingHook, java.SimpleName(name)):
			a.Walk(func(n *syntax.Node) bool {
				if n.Kind == "class_literal" {
					all = append(all, p.collectHook(f, n, func(h *hookCode) { h.addType(c, java.First(n)) })...)
				}
				return true
			})
		case name != "":
			// An annotation of the project's own may carry others.
			if own := f.Resolve(name, c); own != nil {
				carried := func() []hook { return p.annotationHooks(own, own.Node) }
				all = append(all, p.cachedHooks(own.File, own.Node, carried)...)
			}
		}
	}
	return all
}

// sharedHooks finds what can run around any test: a suite, a listener that
// the settings name, or a class that takes the place of one of the runner's.
func (p *patch) sharedHooks(oldClasses, newClasses []*java.Class) []Finding {
	before, after := p.suiteHooks(oldClasses), p.suiteHooks(newClasses)
	tree := p.Before.Tree
	for _, settings := range tree.Paths() {
		if path.Ext(settings) == ".java" || !settingsFile().MatchString(settings) || tree.File(settings) == nil {
			continue
		}
		for _, name := range qualifiedName().FindAllString(string(tree.File(settings).Text), -1) {
			name = strings.ReplaceAll(name, "$", ".")
			before = append(before, p.listenerHooks(p.Before.Class(name, settings))...)
			after = append(after, p.listenerHooks(p.After.Class(name, settings))...)
		}
	}
	for _, name := range p.ChangedFiles() {
		if f := p.After.File(name); f != nil && p.shadowsRunner(f) {
			after = append(after, hook{name, f, 1})
		}
	}
	return firstNewHook(Test{}, before, after)
}

// suiteHooks lists the hooks of the classes that run other classes' tests.
func (p *patch) suiteHooks(classes []*java.Class) (all []hook) {
	for _, c := range classes {
		runs := len(c.Overloads("suite")) > 0 || slices.ContainsFunc(c.Lineage(), func(k *java.Class) bool {
			return k.File.Annotations(k.Node)["RunWith"] != nil
		})
		if runs && c.Outer == nil && !java.HasModifier(c.Node, "abstract") && !hasTests(c) {
			for _, h := range p.classHooks(c) {
				all = append(all, hook{c.BinaryName + " " + h.text, h.file, h.line})
			}
		}
	}
	return all
}

func (p *patch) listenerHooks(c *java.Class) []hook {
	if c == nil || !c.File.IsTest || hasTests(c) {
		return nil
	}
	h := p.newHookCode()
	h.addClass(c)
	return h.hooks()
}

// shadowsRunner reports whether a file is in the package of a test library, and the project is not that library.
func (p *patch) shadowsRunner(f *java.File) bool {
	library := runnerPackage().FindString(f.Package + ".")
	folder := "/" + strings.ReplaceAll(library, ".", "/")
	return library != "" && !slices.ContainsFunc(p.Before.Tree.Paths(), func(file string) bool {
		return java.IsSource(file) && strings.Contains("/"+path.Dir(file)+"/", folder)
	})
}
