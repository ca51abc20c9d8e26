package flow

import (
	"fmt"
	"slices"
	"strconv"

	"assay/plugins/lang/python/pyast"
)

// argument is one of a call. Its name is a keyword, one or two stars, or empty.
type argument struct {
	name     string
	register register
}

func isSplat(n *pyast.Node) bool { return n.Kind == pyast.Splat || n.Kind == pyast.DictSplat }

func spreads(nodes []*pyast.Node) bool { return slices.ContainsFunc(nodes, isSplat) }

// arguments evaluates those of a call, or the items of a container.
func (b *builder) arguments(nodes []*pyast.Node) []argument {
	var args []argument
	// A star after a keyword is still evaluated before it.
	for _, keywords := range []bool{false, true} {
		for _, n := range nodes {
			switch {
			case keywords != (n.Kind == pyast.Keyword || n.Kind == pyast.DictSplat || n.Kind == "pair"):
			case n.Kind == pyast.Splat:
				args = append(args, argument{"*", b.emit(opUnpack, "*", b.expression(n.Kids[0]))})
			case n.Kind == pyast.DictSplat:
				args = append(args, argument{"**", b.emit(opRead, "**", b.expression(n.Kids[0]))})
			case n.Kind == pyast.Keyword:
				args = append(args, argument{n.Text, b.keyword(n)})
			case n.Kind == "pair":
				args = append(args, argument{"", b.expression(n.Kids[0])}, argument{"", b.expression(n.Kids[1])})
			default:
				args = append(args, argument{"", b.expression(n)})
			}
		}
	}
	return args
}

// keyword evaluates one. A stacklevel counts the frames of the helpers that are inlined.
func (b *builder) keyword(n *pyast.Node) register {
	r, frames := b.expression(n.Kids[0]), len(b.open)-1
	if n.Text != "stacklevel" || frames == 0 {
		return r
	}
	if level, err := strconv.Atoi(n.Kids[0].Text); err == nil && n.Kids[0].Kind == pyast.Number {
		return b.constant(b.of(opNumber, strconv.Itoa(level-frames)))
	}
	return b.emit(opPure, fmt.Sprint("less ", frames), r)
}

// spelt splits arguments into a text with their names, and their values.
func spelt(args []argument) (text string, values []register) {
	for _, arg := range args {
		text, values = text+","+arg.name, append(values, arg.register)
	}
	return text, values
}

func (b *builder) invoke(callee register, args []argument) register {
	text, values := spelt(args)
	return b.emit(opCall, text, b.inContext(append(values, callee))...)
}

// call builds one that is under an "await", a "yield from" or neither, and reports whether it was inlined.
func (b *builder) call(n *pyast.Node, under string) (r register, inlined bool) {
	callee := n.Kids[0]
	if v, f := b.frame.find(callee.Text); callee.Kind == pyast.Name && v != nil && v.helper != nil {
		b.read(callee)
		code := Code{Node: v.helper, Scope: f.scope}
		if values := b.bindAll(code, b.arguments(n.Kids[1:])); values != nil {
			return b.inline(code, f, values), false
		}
		return b.unknown("call of " + callee.Text), false
	}
	m := b.meaning(callee)
	if r := b.builtin(m.ID, n); r != 0 {
		return r, false
	}
	var object, function register
	switch {
	case m.ID != "" || m.Value != nil || m.Function != nil:
	case callee.Kind == pyast.Attribute:
		m, object = b.frame.scope.Attribute(callee), b.expression(callee.Kids[0])
		if m.Computed && m.Inline { // The call is of what the property gives.
			m, function = Meaning{}, b.attribute(callee, m, object)
		}
	default:
		function = b.expression(callee)
	}
	// What cannot change is read after the arguments, so that they may as well be computed before.
	lookUp := func() register {
		switch {
		case function != 0:
		case object == 0 || m.ID != "" && m.Function != nil:
			function = b.global(callee, m)
		case m.ID == "" && m.Value == nil && isMethod(callee, m):
			function = b.emit(opMember, b.attributeName(callee), object)
		default:
			function = b.attribute(callee, m, object)
		}
		return function
	}
	if !m.Inline && !isMethod(callee, m) {
		lookUp()
	}
	args := b.arguments(n.Kids[1:])
	if m.Function == nil {
		return b.invoke(lookUp(), args), false
	}
	if m.Method {
		args = slices.Insert(args, 0, argument{register: object})
	}
	if m.Inline && (object != 0 || !m.Method) && b.canOpen(m.Function.Node) {
		if how := resumedBy(m.Function.Node); how == "" || how == under {
			if values := b.bindAll(*m.Function, args); values != nil {
				return b.inline(*m.Function, nil, values), how != ""
			}
		}
	}
	if m.Method && (object == 0 || m.ID == "") {
		args[0].register = b.constant(b.none) // The callee already says what the receiver is.
	}
	args = b.normalise(*m.Function, args)
	return b.invoke(lookUp(), args), false
}

var commonMethods = set("append add format")

func isMethod(callee *pyast.Node, m Meaning) bool {
	return !m.Computed && (m.Fixed || callee.Kind == pyast.Attribute && m.ID == "" && commonMethods[callee.Text])
}

// resumedBy says what runs a function's body to its end, if the call does not.
func resumedBy(function *pyast.Node) string {
	switch generates := yields(function); {
	case function.Async && generates:
		return "async for"
	case function.Async:
		return "await"
	case generates:
		return "yield from"
	}
	return ""
}

// inline builds a helper's body in place of a call. outer is the frame around a nested one.
func (b *builder) inline(code Code, outer *frame, values []register) register {
	at := b.place
	defer func() { b.place = at }()
	b.open = append(slices.Clip(b.open), code.Node)
	if outer == nil {
		b.owner = code.Node
		if !slices.Contains(b.inlined, code.Node) {
			b.inlined = append(b.inlined, code.Node)
		}
	}
	e := &exit{end: b.label(), result: b.register()}
	b.exit = e
	b.copy(e.result, b.body(code.Node, &frame{scope: code.Scope, outer: outer, inlined: true}, values))
	b.reach(e.end)
	return e.result
}
