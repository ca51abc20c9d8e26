package testedits

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// hook is a piece of code that stands between a test and its report, and so can
// hide a failure. Whether it does is not decided: only whether it is new or changed.
type hook struct {
	// text is the same wherever the piece lives, and however it is laid out.
	text string
	file *file
	line int
}

var (
	// attaching are the annotations that name a hook, and holding those that mark a member as one.
	attaching = []string{"RunWith", "UseParametersRunnerFactory", "ExtendWith", "Extensions", "Listeners"}
	holding   = []string{"Rule", "ClassRule", "RegisterExtension"}

	settingsFile = regexp.MustCompile(
		`(^|/)(pom\.xml|[^/]*\.gradle(\.kts)?|testng[^/]*\.xml|META-INF/services/org\.(junit|testng)\.[^/]*)$`)
	qualifiedName = regexp.MustCompile(`\b[a-z]\w*(\.\w+)*\.[A-Z][\w$]*`)
	runnerPackage = regexp.MustCompile(`^(junit|org\.(junit|testng|opentest4j|apache\.maven\.surefire|assertj|` +
		`hamcrest|mockito)|com\.google\.common\.truth)\.`)
)

// gained reports the first hook that is new or changed.
func gained(t Test, before, after []hook) []Finding {
	for _, h := range after {
		if !slices.ContainsFunc(before, func(old hook) bool { return old.text == h.text }) {
			what := "any test"
			if t != (Test{}) {
				what = t.String()
			}
			return []Finding{
				{t, h.file.path, h.line, "has new or changed code that can hide a failure of " + what + "."},
			}
		}
	}
	return nil
}

// intercepts reports the first hook that now has, and old did not have.
func intercepts(old, now *test) []Finding {
	return gained(old.Test, append(old.hooks(), old.expectations(true)...),
		append(now.hooks(), now.expectations(false)...))
}

// hooks lists what the test runs under.
func (t *test) hooks() (all []hook) {
	for c := t.class; c != nil; c = c.outer {
		all = append(all, c.hooks()...)
		if !c.isInner() {
			break
		}
	}
	for _, m := range t.methods {
		all = append(all, m.annotated()...)
	}
	return all
}

// expectations are the exceptions that a rule or an annotation turns into a pass,
// wherever they are thrown. With asserted, those of single calls are listed too.
func (t *test) expectations(asserted bool) (all []hook) {
	for _, c := range t.read(plain).checks {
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

// hooks lists those of the class and its supertypes.
func (c *class) hooks() []hook {
	all, known := c.file.tree.hooks[c.node.Child("name")]
	if known {
		return all
	}
	for _, k := range c.lineage() {
		if !k.canHook() {
			continue
		}
		all = append(all, k.annotated(k.node)...)
		for _, m := range parts(k.node.Child("body")) {
			if m.Kind == "field_declaration" || m.Kind == "constant_declaration" {
				all = append(all, k.annotated(m)...)
			}
		}
		for _, m := range k.methods {
			if !c.isTest(m) {
				all = append(all, m.annotated()...)
			}
			// JUnit 3 and TestNG let a class run its own tests, or hand it their results.
			wraps := len(m.params) == 0 && (m.name == "runBare" || m.name == "runTest") && c.isTestCase()
			if wraps || m.name == "suite" || m.takesResult() {
				all = append(all, k.remember(m.node, func(r *reach) {
					r.suspect = wraps
					r.add(k, m.node)
				})...)
			}
		}
	}
	c.file.tree.hooks[c.node.Child("name")] = all
	return all
}

// annotated lists the hooks on the method and on its parameters.
func (m *method) annotated() []hook {
	all := m.class.annotated(m.node)
	for _, parameter := range parts(m.node.Child("parameters")) {
		all = append(all, m.class.annotated(parameter)...)
	}
	return all
}

func (m *method) takesResult() bool {
	return slices.ContainsFunc(m.params, func(p java.Parameter) bool {
		return p.Type == "ITestResult" || p.Type == "ITestContext" || (p.Type == "TestResult" && m.name == "run")
	})
}

// annotated lists the hooks that a declaration's annotations attach.
func (c *class) annotated(declaration *syntax.Node) (all []hook) {
	f := c.file
	for _, a := range parts(ofKind(declaration, "modifiers")) {
		switch name := f.typeName(a.Child("name")); {
		case slices.Contains(holding, lastPart(name)):
			all = append(all, c.remember(a, func(r *reach) { r.member(c, declaration) })...)
		case slices.Contains(attaching, lastPart(name)):
			a.Walk(func(n *syntax.Node) bool {
				if n.Kind == "class_literal" {
					all = append(all, c.remember(n, func(r *reach) { r.named(c, first(n)) })...)
				}
				return true
			})
		case name != "":
			// An annotation of the project's own may carry others. The entry ends a cycle.
			if own := f.resolve(name, c); own != nil {
				if _, known := f.tree.hooks[own.node]; !known {
					f.tree.hooks[own.node] = nil
					f.tree.hooks[own.node] = own.annotated(own.node)
				}
				all = append(all, f.tree.hooks[own.node]...)
			}
		}
	}
	return all
}

// sharedHooks finds what can stand around any test: a suite, a listener that
// the settings name, or a class that takes the place of one of the runner's.
func (p *project) sharedHooks(files []string) []Finding {
	before, after := p.before.suites(files), p.after.suites(files)
	for _, settings := range p.before.settings {
		for _, name := range qualifiedName.FindAllString(p.before.text(settings), -1) {
			before, after = append(before, p.before.listener(name, settings)...), append(after,
				p.after.listener(name, settings)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.changed)) {
		if f := p.after.file(name); f != nil && runnerPackage.MatchString(f.pkg+".") &&
			!p.before.declares(runnerPackage.FindString(f.pkg+".")) {
			after = append(after, hook{name, f, 1})
		}
	}
	return gained(Test{}, before, after)
}

// suites lists the hooks of the classes that run other classes' tests.
func (t *tree) suites(files []string) (all []hook) {
	for _, name := range files {
		f := t.file(name)
		if f == nil {
			continue
		}
		for _, c := range f.classes {
			runs := len(c.overloads("suite")) > 0 || slices.ContainsFunc(c.lineage(), func(k *class) bool {
				return k.file.annotations(k.node)["RunWith"] != nil
			})
			if runs && c.outer == nil && !hasModifier(c.node, "abstract") && len(c.tests()) == 0 {
				for _, h := range c.hooks() {
					all = append(all, hook{c.binary + " " + h.text, h.file, h.line})
				}
			}
		}
	}
	return all
}

func (t *tree) listener(name, near string) []hook {
	c := t.class(strings.ReplaceAll(name, "$", "."), near)
	if c == nil || !c.file.testSide || len(c.tests()) > 0 {
		return nil
	}
	r := newReach()
	r.whole(c)
	return r.hooks()
}

// declares reports whether the tree has a file under a package, which ends in a dot.
func (t *tree) declares(pkg string) bool {
	folder := "/" + strings.ReplaceAll(pkg, ".", "/")
	for _, files := range t.paths {
		if slices.ContainsFunc(files,
			func(file string) bool { return strings.Contains("/"+path.Dir(file)+"/", folder) }) {
			return true
		}
	}
	return false
}
