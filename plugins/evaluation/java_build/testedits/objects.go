package testedits

import (
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func (r *interpreter) construct(n *syntax.Node) *term {
	f := r.file()
	args := append([]*term{}, r.evalAll(java.Parts(n.Child("arguments")))...)
	c := f.Resolve(f.TypeName(n.Child("type")), r.frame.class)
	object := r.newInstance(n, java.ErasedType(f.Code(n.Child("type"))), c, args)
	if java.OfKind(n, "class_body") == nil {
		return object
	}
	// An anonymous class shares the fields of the code around it.
	anonymous := r.frame.class.LocalClass(n)
	if len(anonymous.Methods) == 1 && len(args) == 0 && (c == nil || c.IsInterface()) &&
		isFunctional(object.text, anonymous.Methods[0].Name) {
		t := r.newClosure(anonymous.Methods[0].Node)
		t.closure.method, t.typ = anonymous.Methods[0], object.typ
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

func (r *interpreter) newInstance(at *syntax.Node, text string, c *java.Class, args []*term) *term {
	own := c != nil && c.File.IsTest
	given := slices.Clone(args)
	if !own {
		for i, arg := range args {
			given[i] = r.escape(arg)
		}
	}
	object := newObject(text, c, given...)
	if !own {
		object.fields = nil
		r.lastCall, r.calls = object, append(r.calls, object)
		r.note(at, object)
		return object
	}
	if m := r.pick(c.Overloads(java.Constructor), args); m != nil {
		r.enter(m, object, args)
	}
	for _, k := range c.Lineage() {
		if k.File.IsTest {
			r.callbacks(k, object, false)
		}
	}
	return object
}

func (r *interpreter) chainConstructor(n *syntax.Node) {
	c, args := r.frame.class, append([]*term{}, r.evalAll(java.Parts(n.Child("arguments")))...)
	if java.OfKind(n, "super") != nil {
		if len(args) > 0 && (len(c.Lineage()) < 2 || !c.Lineage()[1].File.IsTest) {
			r.noteEffect(n, "super", args...)
		}
		if len(c.Lineage()) < 2 {
			return
		}
		c = c.Lineage()[1]
	}
	if m := r.pick(c.Overloads(java.Constructor), args); m != nil && r.follows(m) {
		r.enter(m, r.frame.this, args)
	}
}

// callbacks steps through the methods of an object that the code under test may call.
func (r *interpreter) callbacks(c *java.Class, object *term, local bool) {
	var around *scope
	if local {
		around = r.frame.scope
	}
	calls, last, aborted := r.calls, r.lastCall, r.aborted
	r.deferred++
	for _, m := range c.Methods {
		if local || (c.File.Annotations(m.Node)["Override"] != nil && !isTestCase(c)) {
			r.maybe(unknown, func() {
				s := r.note(m.Node.Child("name"),
					operator("answers "+m.Name, r.escape(orUnknown(r.enterScoped(m, object, nil, around)))))
				s.file, s.once = c.File, true
			})
		}
	}
	r.deferred--
	if local {
		// Its fields and blocks, as in new HashMap<>() {{ put("a", 1); }}, are compared as text.
		for _, m := range members(c) {
			if m.method == nil {
				r.note(m.declaration, operator("holds", literal(c.File.Tokens(m.code), ""))).once = true
			}
		}
	}
	r.calls, r.lastCall, r.aborted = calls, last, aborted
}
