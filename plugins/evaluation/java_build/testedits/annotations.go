package testedits

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

var (
	// valueless are the annotations that give a test no value, or that are read elsewhere.
	valueless = slices.Concat(namingHook, markingHook, []string{
		"Test", "ParameterizedTest", "Nested", "DisplayName", "Tag", "Category", "Timeout", "Override", "Deprecated",
		"SuppressWarnings", "SafeVarargs",
	})
	// providingCases are those of the members that give the cases for all of a class's tests.
	providingCases = []string{"Parameters", "DataProvider", "DataPoint", "DataPoints", "Factory"}
)

// readAnnotations notes the values that a declaration's annotations give.
func (r *interpreter) readAnnotations(c *java.Class, declaration *syntax.Node) {
	f, annotations := c.File, c.File.Annotations(declaration)
	names := slices.Sorted(maps.Keys(annotations))
	sources := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasSuffix(name, "Source")
	}))
	r.within(&frame{body: declaration, class: c, this: r.frame.this, scope: &scope{}}, func() {
		for _, text := range names {
			switch a := annotations[text]; {
			case text == "MethodSource":
				r.readMethodSource(c, a, f.Code(declaration.Child("name")))
			case text == "Test" && f.Attribute(a, "dataProvider") != nil:
				r.note(a, operator("@dataProvider", r.eval(f.Attribute(a, "dataProvider")),
					r.eval(f.Attribute(a, "dataProviderClass")))).once = true
			case text == "ValueSource" && sources == 1, slices.Contains(valueless, text):
			default:
				r.note(a, r.annotation(a)).once = true
			}
		}
	})
}

func (r *interpreter) annotation(a *syntax.Node) *term {
	var values []*term
	for _, pair := range java.Parts(java.OfKind(a, "annotation_argument_list")) {
		key, value := "value", pair
		if pair.Kind == "element_value_pair" {
			key, value = r.file().Code(pair.Child("key")), pair.Child("value")
		}
		values = append(values, operator(key, r.eval(value)))
	}
	return operator("@"+java.SimpleName(r.file().Code(a.Child("name"))), orUnknown(either(values...)))
}

// readMethodSource notes the rows themselves, so that their method may move or be renamed.
func (r *interpreter) readMethodSource(c *java.Class, a *syntax.Node, test string) {
	names := []*term{literal(test, "String")}
	if value := r.evalIf(c.File.Attribute(a, "value")); value != nil && value.isOperator("{}") {
		names = value.args
	} else if value != nil {
		names = []*term{value}
	}
	for _, given := range names {
		owner := r.frame.this.class
		text, _, _ := strings.Cut(strings.Trim(given.text, `"`), "(")
		if qualified, method, found := strings.Cut(text, "#"); found {
			owner, text = c.File.Project.Class(strings.ReplaceAll(qualified, "$", "."), c.File.Path), method
		}
		if m := r.pick(owner.Overloads(text), []*term{}); m != nil && m.Class.File.IsTest {
			r.provide(m)
		} else {
			r.note(a, operator("rows", given)).once = true
		}
	}
}

// provide notes what a method returns to a runner.
func (r *interpreter) provide(m *java.Method) {
	r.stepsOnly(func() {
		rows := r.escape(orUnknown(r.enter(m, r.frame.this, nil)))
		r.note(m.Node.Child("name"), operator("rows", rows)).file = m.Class.File
	})
}

// cases lists the arguments of a parameterized test, where single values give
// them. Rows of text count as checks. Other sources are steps.
func (r *interpreter) cases(m *java.Method, annotations map[string]*syntax.Node) [][]*term {
	f := m.Class.File
	elements := func(n *syntax.Node) []*syntax.Node {
		if n == nil || n.Kind == "element_value_array_initializer" {
			return java.Parts(n)
		}
		return []*syntax.Node{n}
	}
	for _, row := range elements(f.Attribute(annotations["CsvSource"], "value")) {
		r.record(row, "case", literal(strings.ReplaceAll(f.Code(row), " ", ""), ""))
	}
	var cases [][]*term
	if source := annotations["ValueSource"]; source != nil &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(annotations)), func(name string) bool {
			return name != "ValueSource" && strings.HasSuffix(name, "Source")
		}) {
		if pair := java.First(java.OfKind(source, "annotation_argument_list")); pair != nil {
			for _, value := range elements(pair.Child("value")) {
				cases = append(cases, []*term{r.eval(value)})
			}
		}
	}
	if cases == nil {
		cases = [][]*term{nil}
		for i := range m.Parameters {
			cases[0] = append(cases[0], operator("supplied", name(strconv.Itoa(i))))
		}
	}
	return cases
}
