package testedits

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func (r *interpreter) evalIf(n *syntax.Node) *term {
	if n == nil {
		return nil
	}
	return r.eval(n)
}

func (r *interpreter) evalAll(nodes []*syntax.Node) []*term {
	values := make([]*term, len(nodes))
	for i, n := range nodes {
		values[i] = r.eval(n)
	}
	return values
}

// eval returns an expression's value, and records the checks that it makes.
func (r *interpreter) eval(n *syntax.Node) *term {
	if n == nil || r.exhausted() {
		return unknown
	}
	f := r.file()
	switch n.Kind {
	case "parenthesized_expression":
		return r.eval(java.First(n))
	case "cast_expression":
		return r.eval(n.Child("value")).typed(java.ErasedType(f.Code(n.Child("type"))),
			f.Resolve(f.TypeName(n.Child("type")), r.frame.class))
	case "this", "super":
		return r.frame.this
	case "identifier", "field_access":
		return r.read(n)
	case "class_literal":
		return classLiteral(f.Code(java.First(n)))
	case "assignment_expression":
		value := r.eval(n.Child("right"))
		if op := strings.TrimSuffix(f.Code(n.Child("operator")), "="); op != "" {
			value = binaryOp(op, r.eval(n.Child("left")), value)
		}
		return r.assign(n.Child("left"), value)
	case "update_expression":
		op := "-"
		if java.OfKind(n, "++") != nil {
			op = "+"
		}
		return r.assign(java.First(n), binaryOp(op, r.eval(java.First(n)), literal("1", "int")))
	case "unary_expression":
		op, value := f.Code(n.Child("operator")), r.eval(n.Child("operand"))
		if op == "!" {
			return not(value)
		} else if x, known := value.integer(); known && op == "-" {
			return literal(strconv.FormatInt(-x, 10), value.typ)
		}
		return operator("unary"+op, value).typed(value.typ, nil)
	case "binary_expression":
		op, left := f.Code(n.Child("operator")), r.eval(n.Child("left"))
		if (op == "&&" && left.is(no)) || (op == "||" && left.is(yes)) {
			return left
		}
		return binaryOp(op, left, r.eval(n.Child("right")))
	case "ternary_expression":
		condition := r.eval(n.Child("condition"))
		var a, b *term
		r.fork(
			branch{condition, func() bool { a = r.eval(n.Child("consequence")); return false }},
			branch{not(condition), func() bool { b = r.eval(n.Child("alternative")); return false }})
		r.noteChoice(n, []*term{condition, not(condition)}, []*term{a, b})
		return choice(condition, a, b)
	case "instanceof_expression":
		value := r.eval(n.Child("left"))
		if bound := n.Child("name"); bound != nil {
			r.declare(bound, n.Child("right"), value)
		}
		return operator("instanceof", value, classLiteral(f.Code(n.Child("right"))))
	case "array_access":
		return operator("[]", r.eval(n.Child("array")), r.eval(n.Child("index")))
	case "array_initializer", "element_value_array_initializer":
		return operator("{}", r.evalAll(java.Parts(n))...)
	case "array_creation_expression":
		value := r.evalIf(n.Child("value"))
		if value == nil {
			value = operator("new[]", r.eval(java.First(java.OfKind(n, "dimensions_expr"))))
		}
		return value.typed(java.ErasedType(f.Code(n.Child("type")))+"[]", nil)
	case "switch_expression":
		return r.choose(n)
	case "lambda_expression", "method_reference":
		return r.newClosure(n)
	case "object_creation_expression":
		return r.construct(n)
	case "method_invocation":
		return r.invoke(n)
	case "string_literal":
		return literal(r.patch.formerPath(f, f.Code(n)), "String")
	}
	return readLiteral(n.Kind, f.Code(n))
}

// choice is the value of condition ? a : b. A side that is nil cannot be taken.
func choice(condition, a, b *term) *term {
	if a != nil && b != nil && (a.is(yes) || a.is(no)) && b.is(not(a)) {
		if a.is(yes) {
			return condition
		}
		return not(condition)
	}
	return orUnknown(either(a, b))
}

func readLiteral(kind, text string) *term {
	switch {
	case kind == "true" || kind == "false":
		return truth(kind == "true")
	case kind == "character_literal":
		return literal(text, "char")
	case strings.HasSuffix(kind, "floating_point_literal"):
		return literal(text, "double")
	case strings.HasSuffix(kind, "integer_literal"):
		t := literal(text, "int")
		if x, known := t.integer(); known {
			t = literal(strconv.FormatInt(x, 10), "int")
		}
		if strings.ContainsAny(text, "lL") {
			t.typ = "long"
		}
		return t
	}
	return literal(text, "")
}

func startsUpper(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(c)
}

// place is what a name, or a dotted name, refers to.
type place struct {
	variable *variable
	// mutable marks a field that code out of sight may set.
	mutable bool
	// inSource marks a field of the code under test.
	inSource bool
	// otherwise is its value while none is known.
	otherwise *term
}

func (r *interpreter) read(n *syntax.Node) *term {
	p := r.locate(n)
	if p.variable == nil {
		return p.otherwise
	}
	value := p.variable.value
	p.variable.watched = p.variable.watched || (p.mutable && r.deferred > 0)
	if value == nil {
		value = p.otherwise
	} else if p.mutable && value.kind == kindLiteral {
		value = operator("state", value)
	}
	return value.typed(p.variable.typ, p.variable.class)
}

func (r *interpreter) assign(target *syntax.Node, value *term) *term {
	if target == nil || (target.Kind != "identifier" && target.Kind != "field_access") {
		value = r.escape(value)
		if target != nil {
			r.noteEffect(target, "=", r.eval(target), value)
		}
		return value
	}
	p := r.locate(target)
	if p.variable == nil {
		value = r.escape(value)
	}
	if p.variable == nil || p.inSource || (p.variable.watched && r.deferred == 0) {
		r.noteEffect(target, "=", p.otherwise, value).global = p.inSource && p.otherwise.kind == kindName
	}
	if p.variable == nil {
		return value
	}
	r.set(p.variable, value)
	return value
}

func (r *interpreter) locate(n *syntax.Node) place {
	f := r.file()
	if n.Kind == "field_access" {
		return r.locateMember(n)
	}
	text := f.Code(n)
	if v := r.frame.scope.find(text); v != nil {
		return place{variable: v, otherwise: unknown}
	}
	for c := r.frame.class; c != nil; c = c.Outer {
		if found := c.Field(text); found != nil {
			return r.locateField(found, text, r.frame.this)
		}
	}
	for _, owner := range f.StaticOwners(text) {
		if found := owner.Field(text); found != nil {
			return r.locateField(found, text, none)
		}
	}
	t := name(text)
	if startsUpper(text) {
		t.class = f.Resolve(text, r.frame.class)
		t.isClass = t.class != nil || !t.isEnumLike()
	}
	return place{otherwise: t}
}

func (r *interpreter) locateMember(n *syntax.Node) place {
	f := r.file()
	text := f.Code(n.Child("field"))
	if text == "this" {
		return place{otherwise: r.frame.this}
	}
	object := r.eval(n.Child("object"))
	if found := object.class.Field(text); found != nil {
		return r.locateField(found, text, object)
	}
	t := name(text)
	switch {
	case object.isClass && !t.isEnumLike() && startsUpper(text):
		t.isClass, t.class = true, object.class.Nested(text)
	case object.isClass:
		t.class = object.class // An enum's constant, most likely.
	case startsUpper(text) && !t.isEnumLike():
		// A qualified name.
		t.isClass, t.class = true, f.Resolve(f.TypeName(n), r.frame.class)
	default:
		t = operator(".", object, t)
	}
	return place{otherwise: t}
}

// locateField gives a field's variable. Its initializer is read on first use.
func (r *interpreter) locateField(found *java.Field, text string, object *term) place {
	f := found.Class.File
	static := found.Is("static")
	p := place{mutable: !found.Is("final"), inSource: !f.IsTest, otherwise: name(text)}
	state, key := object.fields, text
	if static {
		state, key = r.statics, found.Class.BinaryName+"."+text
	} else if !object.is(testInstance) {
		p.otherwise = operator(".", object, name(text))
	}
	p.variable = state[key]
	if p.variable != nil {
		return p
	}
	typ := found.Declaration.Child("type")
	p.variable = &variable{typ: java.ErasedType(f.Code(typ)), class: f.Resolve(f.TypeName(typ), found.Class)}
	if state == nil {
		return p
	}
	state[key] = p.variable
	// A constant of the source is known by its name, so that a new value is not blamed on the test.
	inlines := r.view == inlineChanged || r.view == inlineRelocated
	if found.Value != nil && (f.IsTest || (inlines && static && r.patch.Changed[f.Path])) {
		guards, checks, steps, calls, last := r.guards, r.checks, r.steps, r.calls, r.lastCall
		r.guards = nil
		r.within(&frame{body: found.Value, class: found.Class, this: object, scope: &scope{}}, func() {
			p.variable.value = r.eval(found.Value)
		})
		// It really runs before the test, so the conditions around its first use do not apply to its checks.
		for _, c := range r.checks[len(checks):] {
			c.guards = nil
		}
		for _, s := range r.steps[len(steps):] {
			s.once = true
		}
		r.guards, r.calls, r.lastCall = guards, calls, last
	}
	return p
}

var testInstance = newObject("this", nil)
