package testedits

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// step is something that a test does besides asserting: a call, a value that it
// hands over, or an annotation that feeds it. A break can be hidden by changing
// one, with every assertion left as it was.
type step struct {
	// Its one operand is what it does.
	check
	// effect is true if it is there for what it does, and not for its value.
	effect bool
	// once marks a field's first value, which is read whenever it is first used.
	once bool
	// library is true for a call of a method that the project does not declare.
	library bool
	// global is true if, as an effect, it may leave something behind for later tests.
	global bool
}

var setter = regexp.MustCompile(`^(set|reset|clear|register|init|configure|install|enable|disable)`)

// lingers reports whether the step can make another test pass. One that is expected to throw does not.
func (s *step) lingers() bool {
	return s.effect && s.global &&
		!slices.ContainsFunc(s.guards, func(guard *term) bool { return guard.isOperator("catch") })
}

func (s *step) term() *term { return s.operands[0] }

func (r *runner) note(at *syntax.Node, t *term) *step {
	s := &step{check: *r.newCheck(at, "", t)}
	r.steps = append(r.steps, s)
	return s
}

func (r *runner) noteEffect(at *syntax.Node, what string, values ...*term) *step {
	s := r.note(at, operator(what, values...))
	s.effect = true
	return s
}

// discard marks the latest call as an effect, if the value that nothing uses is its own.
func (r *runner) discard(value *term) {
	if n := len(r.steps); n > 0 && !value.fluent && r.steps[n-1].term().is(value) {
		r.steps[n-1].effect = true
	}
}

// noteChoice says which constant goes with which condition, since a term forgets that.
func (r *runner) noteChoice(at *syntax.Node, guards, values []*term) {
	if all := either(values...); all == nil || !all.isOperator("either") || slices.ContainsFunc(guards, unknown.is) {
		return
	}
	for i, value := range values {
		if value != nil && (value.kind == kindLiteral || value.isEnumLike()) && !value.is(yes) && !value.is(no) {
			r.note(at, operator("when", guards[i], value)).once = true
		}
	}
}

// swallow notes that a catch stands around some steps.
func swallow(steps []*step, typ *term) {
	for _, s := range steps {
		s.guard(operator("catch", typ))
	}
}

var (
	// inert are the annotations that give a test no value, or that are read elsewhere.
	inert = slices.Concat(attaching, holding, []string{
		"Test", "ParameterizedTest", "Nested", "DisplayName", "Tag", "Category", "Timeout", "Override", "Deprecated",
		"SuppressWarnings", "SafeVarargs",
	})
	// providing are those of the members that give the cases for all of a class's tests.
	providing = []string{"Parameters", "DataProvider", "DataPoint", "DataPoints", "Factory"}
)

// readAnnotations notes the values that a declaration's annotations give.
func (r *runner) readAnnotations(c *class, declaration *syntax.Node) {
	f, marks := c.file, c.file.annotations(declaration)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(marks)), func(name string) bool { return name == "" })
	sources := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasSuffix(name, "Source")
	}))
	r.within(&frame{body: declaration, class: c, this: r.frame.this, scope: &scope{}}, func() {
		for _, text := range names {
			switch a := marks[text]; {
			case text == "MethodSource":
				r.readMethodSource(c, a, f.str(declaration.Child("name")))
			case text == "Test" && f.attribute(a, "dataProvider") != nil:
				r.note(a, operator("@dataProvider", r.eval(f.attribute(a, "dataProvider")),
					r.eval(f.attribute(a, "dataProviderClass")))).once = true
			case text == "ValueSource" && sources == 1, slices.Contains(inert, text):
			default:
				r.note(a, r.annotation(a)).once = true
			}
		}
	})
}

func (r *runner) annotation(a *syntax.Node) *term {
	var values []*term
	for _, pair := range parts(ofKind(a, "annotation_argument_list")) {
		key, value := "value", pair
		if pair.Kind == "element_value_pair" {
			key, value = r.file().str(pair.Child("key")), pair.Child("value")
		}
		values = append(values, operator(key, r.eval(value)))
	}
	return operator("@"+lastPart(r.file().str(a.Child("name"))), orUnknown(either(values...)))
}

// readMethodSource notes the rows themselves, so that their method may move or be renamed.
func (r *runner) readMethodSource(c *class, a *syntax.Node, test string) {
	names := []*term{literal(test, "String")}
	if value := r.evalIf(c.file.attribute(a, "value")); value != nil && value.isOperator("{}") {
		names = value.args
	} else if value != nil {
		names = []*term{value}
	}
	for _, given := range names {
		owner := r.frame.this.class
		text, _, _ := strings.Cut(strings.Trim(given.text, `"`), "(")
		if qualified, method, found := strings.Cut(text, "#"); found {
			owner, text = c.file.tree.class(strings.ReplaceAll(qualified, "$", "."), c.file.path), method
		}
		if m := r.pick(owner.overloads(text), []*term{}); m != nil && m.class.file.testSide {
			r.provide(m)
		} else {
			r.note(a, operator("rows", given)).once = true
		}
	}
}

// provide notes what a method returns to a runner.
func (r *runner) provide(m *method) {
	r.aside(func() {
		r.note(m.node.Child("name"), operator("rows", r.release(orUnknown(r.enter(m, r.frame.this, nil))))).
			file = m.class.file
	})
}

// aside runs code for its steps alone.
func (r *runner) aside(run func()) {
	checks, calls, last, aborted := r.checks, r.calls, r.lastCall, r.aborted
	run()
	r.checks, r.calls, r.lastCall, r.aborted = checks, calls, last, aborted
}

// readClass notes what a test's class does before any of its methods runs.
func (r *runner) readClass(c *class) {
	for _, k := range slices.Backward(c.lineage()) {
		if !k.file.testSide {
			continue
		}
		r.readAnnotations(k, k.node)
		r.initialize(k)
		for _, m := range k.methods {
			if marks := k.file.annotations(m.node); slices.ContainsFunc(providing,
				func(name string) bool { return marks[name] != nil }) {
				r.provide(m)
			}
		}
	}
}

// initialize steps through a class's initializer blocks, for the values that they give its fields.
func (r *runner) initialize(c *class) {
	for _, block := range c.initializers {
		r.aside(func() {
			r.within(&frame{body: block, class: c, this: r.frame.this, scope: &scope{}}, func() { r.run(block) })
		})
	}
}

// deed is a step as it is compared. Two calls are the same only if the same
// number of effects on their objects came before them.
type deed struct {
	what, guards uint64
	effect       bool
	after        int
}

// deeds gives each step's deed. It leaves out the steps that skip picks.
func deeds(steps []*step, skip func(*step) bool) (kept []*step, all []deed) {
	effects := map[uint64]int{}
	for _, s := range steps {
		if skip(s) {
			continue
		}
		d, touched := deed{what: s.term().id, effect: s.effect}, objects(s.term())
		if !s.once {
			// An effect with no object, such as setting the locale, bears on everything.
			d.after = effects[none.id]
			for _, id := range touched {
				d.after += effects[id]
			}
		}
		if s.effect && !s.once {
			d.guards = operator("guards", orUnknown(either(s.guards...))).id
			if touched == nil {
				touched = []uint64{none.id}
			}
			for _, id := range touched {
				effects[id]++
			}
		}
		kept, all = append(kept, s), append(all, d)
	}
	return kept, all
}

// objects lists what a step works on, each as the start of its chain of calls.
func objects(t *term) (ids []uint64) {
	for _, arg := range t.args {
		for (arg.kind == kindCall && !arg.isMatcher()) || arg.isOperator(".") || arg.isOperator("[]") {
			arg = arg.args[0]
		}
		if arg.kind != kindLiteral && !arg.is(none) && !slices.Contains(ids, arg.id) {
			ids = append(ids, arg.id)
		}
	}
	return ids
}
