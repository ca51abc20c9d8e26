package testedits

import (
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// result is the value of a frame that has run.
func (r *interpreter) result(f *frame) *term {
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
func (r *interpreter) enter(m *java.Method, this *term, args []*term) *term {
	return r.enterScoped(m, this, args, nil)
}

func (r *interpreter) enterScoped(m *java.Method, this *term, args []*term, around *scope) *term {
	f := &frame{body: m.Body(), class: m.Class, this: this, scope: &scope{parent: around}}
	file := m.Class.File
	for i, p := range m.Parameters {
		value := name("parameter" + strconv.Itoa(i))
		switch {
		case p.Varargs && args != nil && (len(args) != len(m.Parameters) || !isArray(args[i])):
			value = operator("{}", args[min(i, len(args)):]...)
		case i < len(args):
			value = args[i]
		}
		f.scope.declare(p.Name, &variable{
			value: value, typ: p.Type, class: file.Resolve(p.Type, m.Class), born: r.visited,
		})
	}
	if f.body == nil || !r.within(f, func() { r.run(f.body) }) {
		return nil
	}
	return withReturnType(m, r.result(f))
}

func isArray(t *term) bool { return strings.HasSuffix(t.typ, "[]") || t.isOperator("{}") || t.is(null) }

// withReturnType gives a value the method's return type.
func withReturnType(m *java.Method, t *term) *term {
	f, typ := m.Class.File, m.Node.Child("type")
	if erased := java.ErasedType(f.Code(typ)); len(erased) > 1 { // A type variable, such as T, says nothing.
		return t.typed(erased, f.Resolve(f.TypeName(typ), m.Class))
	}
	return t
}

func (r *interpreter) invoke(n *syntax.Node) *term {
	object, text := n.Child("object"), r.file().Code(n.Child("name"))
	receiver := r.evalIf(object)
	args := append([]*term{}, r.evalAll(java.Parts(n.Child("arguments")))...)
	if receiver != nil && receiver.closure != nil && text != "andThen" && text != "compose" && text != "negate" {
		// A default method of the project's interface is code under test, whatever the lambda does.
		if m := r.pick(receiver.class.Overloads(text), args); m != nil && !m.Class.File.IsTest &&
			m.Body() != nil {
			r.note(n, newTerm(kindCall, text, append([]*term{receiver}, args...)...))
		}
		return r.apply(receiver.closure, args)
	}
	if object != nil && object.Kind == "super" {
		for _, super := range r.frame.class.Lineage()[1:] {
			if m := r.pick(super.Overloads(text), args); m != nil {
				return r.call(n, m, receiver, text, args)
			}
		}
		return r.call(n, nil, receiver, text, args)
	}
	m, receiver := r.dispatch(receiver, text, args)
	return r.call(n, m, receiver, text, args)
}

// pick returns the overload that a call with these arguments means, or nil.
func (r *interpreter) pick(overloads []*java.Method, args []*term) *java.Method {
	known := make([]java.Argument, len(args))
	for i, arg := range args {
		known[i] = java.Argument{
			Type: arg.typ, Class: arg.class, Array: isArray(arg), Lambda: arg.closure != nil, Null: arg.is(null),
		}
	}
	return java.Pick(overloads, known, func(m *java.Method) bool { return r.isActive(m.Body()) })
}

// dispatch finds the method that a call means, if the project declares it, and the object that it is called on.
func (r *interpreter) dispatch(receiver *term, text string, args []*term) (*java.Method, *term) {
	if receiver != nil {
		return r.pick(receiver.class.Overloads(text), args), receiver
	}
	this := r.frame.this
	for c := r.frame.class; c != nil; c = c.Outer {
		if m := r.pick(c.Overloads(text), args); m != nil {
			if !java.HasModifier(m.Node, "private") && slices.Contains(this.class.Lineage(), c) {
				if override := r.pick(this.class.Overloads(text), args); override != nil &&
					len(override.Parameters) == len(m.Parameters) && override.Class != m.Class {
					m = override
				}
			}
			return m, this
		}
	}
	for _, owner := range r.file().StaticOwners(text) {
		if m := r.pick(owner.Overloads(text), args); m != nil {
			return m, none
		}
	}
	return nil, none
}

// call follows a method, or else takes the call for an assertion or for a value.
func (r *interpreter) call(at *syntax.Node, m *java.Method, receiver *term, text string, args []*term) *term {
	source := m != nil && !m.Class.File.IsTest
	if source {
		r.sourceCalls = append(r.sourceCalls, sourceCall{check{file: r.file(), at: at}, m})
	}
	if m != nil && r.follows(m) {
		if value := r.enter(m, receiver, args); value != nil {
			// Source that was extracted from a test often gains a check for null.
			if value.isOperator("either") && !m.Class.File.IsTest && len(value.args) == 2 &&
				slices.ContainsFunc(value.args, null.is) {
				return value.args[1-slices.IndexFunc(value.args, null.is)]
			}
			return value
		}
	}
	// Where a static method lives is not part of a value, so that it can move.
	if receiver.isClass || receiver.is(testInstance) || (m != nil && java.HasModifier(m.Node, "static")) {
		receiver = none
	}
	// A resource may move along with the test class through which it is found.
	if strings.HasPrefix(text, "getResource") || text == "getClassLoader" {
		if receiver.isOperator("class") || receiver.is(newTerm(kindCall, "getClass", none)) {
			receiver = name("class")
		}
	}
	if r.view == mergeRelocated && source && r.patch.isRelocated(m) {
		text = "changed"
	}
	if r.view == mergeChanged && source && r.patch.IsChanged(m) {
		args = slices.DeleteFunc(append(args, receiver), none.is)
		// Constants first, in their order, and then the objects, one of which may have been the receiver.
		constants := slices.DeleteFunc(slices.Clone(args), func(t *term) bool { return t.kind != kindLiteral })
		objects := slices.DeleteFunc(args, func(t *term) bool { return t.kind == kindLiteral })
		for i, object := range objects {
			objects[i] = r.escape(object)
		}
		return withReturnType(m, r.opaque(operator("objects", orUnknown(either(objects...))), "changed", constants))
	}
	if value := r.assertion(at, receiver, text, args); value != nil {
		r.asserted = append(r.asserted, args...)
		return value
	}
	value := r.opaque(receiver, text, args)
	if text != "getClass" {
		s := r.note(at, value)
		s.library, s.global = m == nil, receiver.is(none) &&
			(setter().MatchString(text) || (source && r.patch.IsChanged(m) && objects(value) == nil))
	}
	if m != nil {
		return withReturnType(m, value)
	}
	return value
}

// opaque is a call that is not followed. It may run the lambdas that it is given.
func (r *interpreter) opaque(receiver *term, text string, args []*term) *term {
	all := []*term{receiver}
	for _, arg := range args {
		all = append(all, r.escape(arg))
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
func (r *interpreter) follows(m *java.Method) bool {
	returned := java.First(m.Body())
	getter := len(m.Parameters) == 0 && returned != nil && returned.Kind == "return_statement" &&
		java.First(returned) != nil && java.First(returned).Kind == "identifier"
	return m.Class.File.IsTest || (r.view == inlineChanged && (getter || r.patch.IsChanged(m))) ||
		(r.view == inlineRelocated && (getter || r.patch.isRelocated(m)))
}
