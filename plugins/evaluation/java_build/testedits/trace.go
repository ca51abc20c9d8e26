package testedits

import (
	"slices"

	"assay/plugins/lang/java"
)

// trace is what one test checks and does.
type trace struct {
	checks []*check
	steps  []*step
	// calls has the calls that were not stepped into. They identify a test that has no assertions.
	calls []*term
	// asserted has the arguments of its assertions, messages too.
	asserted    []*term
	sourceCalls []sourceCall
	// skipped means that an assumption can never hold, and truncated that a limit was reached.
	skipped, truncated bool
}

// view is how a trace treats calls of the source methods that the patch adds, removes or changes.
// Those that it adds, removes or leaves as a mere delegate are called relocated.
type view int

const (
	// byName knows them by name, like any other.
	byName view = iota
	// inlineRelocated steps into the relocated ones.
	inlineRelocated
	// mergeRelocated takes the relocated ones all for one.
	mergeRelocated
	// inlineChanged steps into them all, which sees through an extraction or an inlining.
	inlineChanged
	// mergeChanged takes them all for one, which sees through a new name and a new order of arguments.
	mergeChanged
)

// trace steps through the test, once for each view.
func (t *test) trace(v view) *trace {
	if t.traces[v] == nil {
		t.traces[v] = &trace{}
		for _, m := range t.methods {
			t.patch.newInterpreter(t.traces[v], v, m.Class, t.class).runTest(t.class, m)
		}
	}
	return t.traces[v]
}

func (r *interpreter) runTest(c *java.Class, m *java.Method) {
	this := r.frame.this
	fixtures := func(kind string) {
		var nesting []*java.Class
		for k := c; k != nil; k = k.Outer {
			nesting = append([]*java.Class{k}, nesting...)
			if !k.IsInner() {
				break
			}
		}
		for _, k := range nesting {
			for _, fixture := range methodsWithRole(k, func(m *java.Method) bool { return isFixture(k, m, kind) }) {
				r.asFixture(func() { r.enter(fixture, this, nil) })
			}
		}
	}
	r.asFixture(func() { r.readClass(c) })
	if m := r.pick(c.Overloads(java.Constructor), []*term{}); m != nil {
		r.enter(m, this, nil)
	}
	fixtures(setUp)
	r.readAnnotations(m.Class, m.Node)
	// Calls made by fixtures say nothing about this test.
	r.calls = nil
	f, annotations := m.Class.File, m.Class.File.Annotations(m.Node)
	start, steps := len(r.checks), len(r.steps)
	for _, args := range r.cases(m, annotations) {
		r.enter(m, this, args)
	}
	for _, name := range []string{"expected", "expectedExceptions"} {
		if expected := f.Attribute(annotations["Test"], name); expected != nil {
			r.expectThrow(annotations["Test"], start, r.eval(expected))
			swallow(r.steps[steps:], r.eval(expected))
		}
	}
	calls := r.calls
	fixtures(tearDown)
	r.calls = calls
}

func (r *interpreter) asFixture(run func()) {
	checks, steps := len(r.checks), len(r.steps)
	run()
	for _, c := range r.checks[checks:] {
		c.inFixture = true
	}
	for _, s := range r.steps[steps:] {
		s.inFixture = true
	}
}

// stepsOnly runs code, and keeps its steps but not its checks or calls.
func (r *interpreter) stepsOnly(run func()) {
	checks, calls, last, aborted := r.checks, r.calls, r.lastCall, r.aborted
	run()
	r.checks, r.calls, r.lastCall, r.aborted = checks, calls, last, aborted
}

// readClass notes what a test's class does before any of its methods runs.
func (r *interpreter) readClass(c *java.Class) {
	for _, k := range slices.Backward(c.Lineage()) {
		if !k.File.IsTest {
			continue
		}
		r.readAnnotations(k, k.Node)
		r.initialize(k)
		for _, m := range k.Methods {
			annotations := k.File.Annotations(m.Node)
			if slices.ContainsFunc(providingCases, func(name string) bool { return annotations[name] != nil }) {
				r.provide(m)
			}
		}
	}
}

// initialize steps through a class's initializer blocks, for the values that they give its fields.
func (r *interpreter) initialize(c *java.Class) {
	for _, block := range c.Initializers {
		r.stepsOnly(func() {
			r.within(&frame{body: block, class: c, this: r.frame.this, scope: &scope{}}, func() { r.run(block) })
		})
	}
}
