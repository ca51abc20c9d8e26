package testedits

import (
	"slices"
	"strconv"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// closure is a lambda, a method reference or an anonymous class of one method.
// Its checks count when it is called, or handed to code that is not followed.
type closure struct {
	node   *syntax.Node
	method *java.Method
	class  *java.Class
	this   *term
	scope  *scope
}

func (r *interpreter) newClosure(n *syntax.Node) *term {
	t := newTerm(kindClosure, "")
	t.closure = &closure{node: n, class: r.frame.class, this: r.frame.this, scope: r.frame.scope}
	return t
}

// escape hands a value to code that is not followed.
func (r *interpreter) escape(t *term) *term {
	if t.isOperator("{}") && slices.ContainsFunc(t.args, func(arg *term) bool { return arg.closure != nil }) {
		elements := make([]*term, len(t.args))
		for i, arg := range t.args {
			elements[i] = r.escape(arg)
		}
		return operator("{}", elements...)
	}
	if t.closure == nil {
		return t
	}
	aborted := r.aborted
	var value *term
	r.deferred++
	r.maybe(unknown, func() { value = r.apply(t.closure, nil) })
	r.deferred--
	r.discard(value)
	r.aborted = aborted
	return operator("lambda", value)
}

func (r *interpreter) apply(c *closure, args []*term) *term {
	if c.method != nil {
		return orUnknown(r.enterScoped(c.method, c.this, args, c.scope))
	}
	f := &frame{body: c.node, class: c.class, this: c.this, scope: &scope{parent: c.scope}}
	value := unknown
	r.within(f, func() {
		if c.node.Kind == "method_reference" {
			value = r.applyReference(c.node, args)
			return
		}
		params := []*syntax.Node{c.node.Child("parameters")}
		if params[0] == nil || params[0].Kind != "identifier" {
			params = java.Parts(params[0])
		}
		for i, p := range params {
			arg := name("parameter" + strconv.Itoa(i))
			if i < len(args) {
				arg = args[i]
			}
			if p.Kind == "formal_parameter" {
				r.declare(p.Child("name"), p.Child("type"), arg)
			} else {
				r.declare(p, nil, arg)
			}
		}
		if body := c.node.Child("body"); body != nil && body.Kind == "block" {
			r.run(body)
			value = r.result(f)
		} else {
			value = r.eval(body)
		}
	})
	return value
}

var accessorName = lazy.Regexp(`^((to|get|is|has)[A-Z]|(size|length|close|name)$)`)

func (r *interpreter) applyReference(n *syntax.Node, args []*term) *term {
	f, target := r.file(), java.First(n)
	text := f.Code(n.Children[len(n.Children)-1])
	if text == "new" {
		return r.newInstance(n, java.ErasedType(f.Code(target)), f.Resolve(f.TypeName(target), r.frame.class), args)
	}
	receiver := r.eval(target)
	overloads := receiver.class.Overloads(text)
	// In Type::method, the first argument may be the receiver. For a library's type, the name must tell.
	if receiver.isClass && len(args) > 0 {
		m := r.pick(overloads, args[1:])
		if (m != nil && !java.HasModifier(m.Node, "static")) ||
			(receiver.class == nil && len(args) == 1 && accessorName().MatchString(text)) {
			receiver, args = args[0], args[1:]
		}
	}
	if args == nil && len(overloads) > 0 && r.pick(overloads, nil) == nil {
		// Whoever calls it supplies the arguments.
		for i := range overloads[0].Parameters {
			args = append(args, name("parameter"+strconv.Itoa(i)))
		}
	}
	return r.call(n, r.pick(overloads, args), receiver, text, append([]*term{}, args...))
}
