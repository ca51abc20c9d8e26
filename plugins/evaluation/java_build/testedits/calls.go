package testedits

import (
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// within runs code in a frame of its own, unless that would recurse or go too deep.
func (r *runner) within(f *frame, run func()) bool {
	f.caller, f.depth, f.base = r.frame, r.frame.depth+1, len(r.guards)
	if f.depth > maxCalls || r.isActive(f.body) {
		return false
	}
	r.frame, f.class.file.tree.entered[f.body] = f, true
	run()
	r.frame = f.caller
	return true
}

func (r *runner) isActive(body *syntax.Node) bool {
	for f := r.frame; f != nil; f = f.caller {
		if f.body == body {
			return true
		}
	}
	return false
}

// result is the value of a frame that has run.
func (r *runner) result(f *frame) *term {
	var guards, values []*term
	left := yes
	for _, e := range f.exits {
		guards, values = append(guards, binaryOp("&&", left, e.taken)), append(values, e.value)
		left = binaryOp("&&", left, not(e.taken))
	}
	if len(values) == 2 {
		guards[1] = not(guards[0])
	}
	caller := r.frame
	r.frame = f
	r.noteChoice(f.body, guards, values)
	r.frame = caller
	if len(values) == 2 {
		return choice(f.exits[0].taken, values[0], values[1])
	}
	return orUnknown(either(values...))
}

// enter steps through a method with its arguments. It returns nil if it cannot.
func (r *runner) enter(m *method, this *term, args []*term) *term {
	return r.enterScoped(m, this, args, nil)
}

func (r *runner) enterScoped(m *method, this *term, args []*term, around *scope) *term {
	f := &frame{body: m.node.Child("body"), class: m.class, this: this, scope: &scope{parent: around}}
	file := m.class.file
	for i, p := range m.params {
		value := name("parameter" + strconv.Itoa(i))
		switch {
		case p.Varargs && args != nil && (len(args) != len(m.params) || !isArray(args[i])):
			value = operator("{}", args[min(i, len(args)):]...)
		case i < len(args):
			value = args[i]
		}
		f.scope.declare(p.Name, &variable{value: value, typ: p.Type, class: file.resolve(p.Type, m.class)})
	}
	if f.body == nil || !r.within(f, func() { r.run(f.body) }) {
		return nil
	}
	return m.returns(r.result(f))
}

func isArray(t *term) bool { return strings.HasSuffix(t.typ, "[]") || t.isOperator("{}") || t.is(null) }

// returns gives a value the method's return type.
func (m *method) returns(t *term) *term {
	f, typ := m.class.file, m.node.Child("type")
	if erased := java.ErasedType(f.str(typ)); len(erased) > 1 { // T says nothing.
		return t.typed(erased, f.resolve(f.typeName(typ), m.class))
	}
	return t
}

func (r *runner) invoke(n *syntax.Node) *term {
	object, text := n.Child("object"), r.file().str(n.Child("name"))
	receiver := r.evalIf(object)
	args := append([]*term{}, r.evalAll(parts(n.Child("arguments")))...)
	if receiver != nil && receiver.closure != nil && text != "andThen" && text != "compose" && text != "negate" {
		// A default method of the project's interface is code under test, whatever the lambda does.
		if m := r.pick(receiver.class.overloads(text), args); m != nil && !m.class.file.testSide &&
			m.node.Child("body") != nil {
			r.note(n, newTerm(kindCall, text, append([]*term{receiver}, args...)...))
		}
		return r.apply(receiver.closure, args)
	}
	if object != nil && object.Kind == "super" {
		for _, super := range r.frame.class.lineage()[1:] {
			if m := r.pick(super.overloads(text), args); m != nil {
				return r.call(n, m, receiver, text, args)
			}
		}
		return r.call(n, nil, receiver, text, args)
	}
	m, receiver := r.dispatch(receiver, text, args)
	return r.call(n, m, receiver, text, args)
}

// dispatch finds the method that a call means, if the project declares it, and the object that it is called on.
func (r *runner) dispatch(receiver *term, text string, args []*term) (*method, *term) {
	if receiver != nil {
		return r.pick(receiver.class.overloads(text), args), receiver
	}
	this := r.frame.this
	for c := r.frame.class; c != nil; c = c.outer {
		if m := r.pick(c.overloads(text), args); m != nil {
			if !hasModifier(m.node, "private") && slices.Contains(this.class.lineage(), c) {
				if override := r.pick(this.class.overloads(text), args); override != nil &&
					len(override.params) == len(m.params) && override.class != m.class {
					m = override
				}
			}
			return m, this
		}
	}
	for _, owner := range r.file().staticOwners(text) {
		if m := r.pick(owner.overloads(text), args); m != nil {
			return m, none
		}
	}
	return nil, none
}

// call follows a method, or else takes the call for an assertion or for a value.
func (r *runner) call(at *syntax.Node, m *method, receiver *term, text string, args []*term) *term {
	source := m != nil && !m.class.file.testSide
	if source {
		r.sourceCalls = append(r.sourceCalls, sourceCall{check{file: r.file(), at: at}, m})
	}
	if m != nil && r.follows(m) {
		if value := r.enter(m, receiver, args); value != nil {
			// Source that was extracted from a test often gains a check for null.
			if value.isOperator("either") && !m.class.file.testSide && len(value.args) == 2 &&
				slices.ContainsFunc(value.args, null.is) {
				return value.args[1-slices.IndexFunc(value.args, null.is)]
			}
			return value
		}
	}
	// Where a static method lives is not part of a value, so that it can move.
	if receiver.isClass || receiver.is(testInstance) || (m != nil && hasModifier(m.node, "static")) {
		receiver = none
	}
	// A resource may move along with the test class through which it is found.
	if strings.HasPrefix(text, "getResource") || text == "getClassLoader" {
		if receiver.isOperator("class") || receiver.is(newTerm(kindCall, "getClass", none)) {
			receiver = name("class")
		}
	}
	if r.view == renamed && source && m.isRelocated() {
		text = "changed"
	}
	if r.view == blind && source && m.isChanged() {
		args = slices.DeleteFunc(append(args, receiver), none.is)
		// Constants first, in their order, and then the objects, one of which may have been the receiver.
		constants := slices.DeleteFunc(slices.Clone(args), func(t *term) bool { return t.kind != kindLiteral })
		objects := slices.DeleteFunc(args, func(t *term) bool { return t.kind == kindLiteral })
		for i, object := range objects {
			objects[i] = r.release(object)
		}
		return m.returns(r.opaque(operator("objects", orUnknown(either(objects...))), "changed", constants))
	}
	if value := r.assertion(at, receiver, text, args); value != nil {
		r.told = append(r.told, args...)
		return value
	}
	value := r.opaque(receiver, text, args)
	if text != "getClass" {
		s := r.note(at, value)
		s.library, s.global = m == nil, receiver.is(none) &&
			(setter.MatchString(text) || (source && m.isChanged() && objects(value) == nil))
	}
	if m != nil {
		return m.returns(value)
	}
	return value
}

// opaque is a call that is not followed. It may run the lambdas that it is given.
func (r *runner) opaque(receiver *term, text string, args []*term) *term {
	all := []*term{receiver}
	for _, arg := range args {
		all = append(all, r.release(arg))
	}
	// An array for varargs is the same call.
	if last := all[len(all)-1]; len(all) > 1 && last.isOperator("{}") {
		all = append(all[:len(all)-1], last.args...)
	}
	t := newTerm(kindCall, text, all...)
	r.lastCall, r.calls = t, append(r.calls, t)
	return t
}

// follows says whether to step into a method. A getter is followed since moved code must use one.
func (r *runner) follows(m *method) bool {
	returned := first(m.node.Child("body"))
	getter := len(m.params) == 0 && returned != nil && returned.Kind == "return_statement" &&
		first(returned) != nil && first(returned).Kind == "identifier"
	return m.class.file.testSide || (r.view == deep && (getter || m.isChanged())) ||
		(r.view == inlined && (getter || m.isRelocated()))
}

// isChanged reports whether the patch adds, removes or changes the method.
func (m *method) isChanged() bool {
	f := m.class.file
	if !f.tree.changed[f.path] {
		return false
	}
	twin := m.twin()
	return twin == nil || !slices.Equal(strings.Fields(twin.class.file.str(twin.node)), strings.Fields(f.str(m.node)))
}

// twin is the same method in the other tree, or nil.
func (m *method) twin() *method {
	other := m.class.file.tree.before
	if m.class.file.tree == other {
		other = other.after
	}
	if f := other.file(m.class.file.path); f != nil {
		for _, c := range f.classes {
			if i := slices.IndexFunc(c.methods,
				func(o *method) bool { return c.binary == m.class.binary && o.signature() == m.signature() }); i >= 0 {
				return c.methods[i]
			}
		}
	}
	return nil
}

func (r *runner) construct(n *syntax.Node) *term {
	f := r.file()
	args := append([]*term{}, r.evalAll(parts(n.Child("arguments")))...)
	c := f.resolve(f.typeName(n.Child("type")), r.frame.class)
	object := r.newInstance(n, java.ErasedType(f.str(n.Child("type"))), c, args)
	if ofKind(n, "class_body") == nil {
		return object
	}
	// An anonymous class shares the fields of the code around it.
	anonymous := f.newClass(n, r.frame.class, false)
	if len(anonymous.methods) == 1 && len(args) == 0 && (c == nil || c.node.Kind == "interface_declaration") &&
		isFunctional(object.text, anonymous.methods[0].name) {
		t := r.newClosure(anonymous.methods[0].node)
		t.closure.method, t.typ = anonymous.methods[0], object.typ
		return t
	}
	inside := *object
	inside.class, inside.fields = anonymous, r.frame.this.fields
	r.callbacks(anonymous, &inside, true)
	return object
}

// isFunctional guesses whether an anonymous class with one method could be a lambda.
func isFunctional(typ, method string) bool {
	return slices.Contains([]string{"run", "call", "execute", "get", "apply", "accept", "test"}, method) &&
		typ != "Thread" && typ != "TimerTask"
}

func (r *runner) newInstance(at *syntax.Node, text string, c *class, args []*term) *term {
	own := c != nil && c.file.testSide
	given := slices.Clone(args)
	if !own {
		for i, arg := range args {
			given[i] = r.release(arg)
		}
	}
	object := newObject(text, c, given...)
	if !own {
		object.fields = nil
		r.lastCall, r.calls = object, append(r.calls, object)
		r.note(at, object)
		return object
	}
	if m := r.pick(c.overloads(constructor), args); m != nil {
		r.enter(m, object, args)
	}
	for _, k := range c.lineage() {
		if k.file.testSide {
			r.callbacks(k, object, false)
		}
	}
	return object
}

func (r *runner) chainConstructor(n *syntax.Node) {
	c, args := r.frame.class, append([]*term{}, r.evalAll(parts(n.Child("arguments")))...)
	if ofKind(n, "super") != nil {
		if len(args) > 0 && (len(c.lineage()) < 2 || !c.lineage()[1].file.testSide) {
			r.noteEffect(n, "super", args...)
		}
		if len(c.lineage()) < 2 {
			return
		}
		c = c.lineage()[1]
	}
	if m := r.pick(c.overloads(constructor), args); m != nil && r.follows(m) {
		r.enter(m, r.frame.this, args)
	}
}

// callbacks steps through the methods of an object that the code under test may call.
func (r *runner) callbacks(c *class, object *term, local bool) {
	var around *scope
	if local {
		around = r.frame.scope
	}
	calls, last, aborted := r.calls, r.lastCall, r.aborted
	r.deferred++
	for _, m := range c.methods {
		if local || (c.file.annotations(m.node)["Override"] != nil && !c.isTestCase()) {
			r.maybe(unknown, func() {
				s := r.note(m.node.Child("name"),
					operator("answers "+m.name, r.release(orUnknown(r.enterScoped(m, object, nil, around)))))
				s.file, s.once = c.file, true
			})
		}
	}
	r.deferred--
	if local {
		// Its fields and blocks, as in new HashMap<>() {{ put("a", 1); }}, are compared as text.
		for _, m := range c.allMembers() {
			if m.method == nil {
				r.note(m.head, operator("holds", literal(c.file.tokens(m.code), ""))).once = true
			}
		}
	}
	r.calls, r.lastCall, r.aborted = calls, last, aborted
}
