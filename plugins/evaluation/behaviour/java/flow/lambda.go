package flow

import (
	"fmt"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// Making a lambda has no effect until other code gets it. So one that a helper only calls is read in place.

func isDraftLambda(t *term) bool { return t != nil && t.kind == draftLambda }

func (x *step) draftLambda(in *cf.Instruction, captured []*term) *term {
	place := fmt.Sprintf("%p", in)
	if x.lambdas[place] == nil {
		x.lambdas[place] = x.lambda(in, len(captured))
	}
	var list *term
	for _, value := range slices.Backward(captured) {
		list = x.make(computed, "captures", "", value, list)
	}
	_, typ := cf.Signature(in.Ref.Descriptor)
	return x.make(draftLambda, place, typ, variable(""), list)
}

func captures(lambda *term) (values []*term) {
	for list := lambda.args[1]; list != nil; list = list.args[1] {
		values = append(values, list.args[0])
	}
	return values
}

// useLambda runs an instruction that calls a draft lambda, or lets other code get one. It reports whether it was one.
func (x *step) useLambda(in *cf.Instruction) bool {
	used := x.stack[len(x.stack)-takes(in):]
	if !slices.ContainsFunc(used, isDraftLambda) {
		return false
	}
	switch op := in.Op; {
	case op == cf.Store, op >= cf.Pop && op <= cf.Swap, op >= cf.IfNull, op == cf.Return && len(x.side.frames) > 1:
		return false
	case op == cf.InvokeVirtual && isDraftLambda(used[0]):
		code := x.lambdas[used[0].name]
		if m := code.entries[0].method; code.direct.Name == in.Ref.Name &&
			code.direct.Descriptor == in.Ref.Descriptor &&
			x.side.canEnter(m) {
			values, slots := x.operands(inputsOf(in))
			x.inline(m, append(captures(values[0]), values[1:]...), slots)
			return true
		}
		return x.release(used[:1])
	case op >= cf.InvokeVirtual && op <= cf.InvokeStatic:
		return false // That depends on whether the call is read in place.
	}
	return x.release(used)
}

// release stops to make an object of the first draft lambda among some values. It reports whether there was one.
func (x *step) release(values []*term) bool {
	i := slices.IndexFunc(values, isDraftLambda)
	if i < 0 {
		return false
	}
	draft, code := values[i], *x.lambdas[values[i].name]
	code.entries = []entry{{code.entries[0].method, captures(draft)}}
	x.stop = &stop{
		name: code.name, does: "makes a lambda", typ: draft.typ, isNew: true, closure: &code,
		then: func(d *side, made *term) { d.replace(draft, made) },
	}
	return true
}

// lambda gives a lambda and a method reference one form: a method that passes its inputs on.
func (x *step) lambda(in *cf.Instruction, captured int) *closure {
	body := *in.Site.Body
	inputs := inputsOf(&body)
	_, result := cf.Signature(body.Ref.Descriptor)
	m := &cf.Method{Member: cf.Member{Class: x.method.Class, Access: cf.Static | cf.Synthetic, Name: "lambda"}}
	if body.Ref.Name == cf.Constructor {
		inputs, result = inputs[1:], inputs[0]
		m.Code = []cf.Instruction{{Op: cf.New, Ref: cf.Ref{Class: body.Ref.Class}}, {Op: cf.Dup}}
	}
	for _, typ := range inputs {
		m.Code = append(m.Code, cf.Instruction{Op: cf.Load, Index: m.MaxLocals, Width: cf.Width(typ)})
		m.MaxLocals += cf.Width(typ)
	}
	passed, wanted := cf.Signature(in.Site.Arguments[1][1:])
	if wanted == "V" {
		result = wanted
	}
	m.Code = append(m.Code, body, cf.Instruction{Op: cf.Return, Width: cf.Width(result)})
	// The JVM converts between what the interface passes and what the body takes, so both sides must convert alike.
	var conversions strings.Builder
	converts := false
	for i, typ := range inputs[captured:] {
		if conversions.WriteString(conversion(passed[i], typ) + ","); len(typ) > 1 && len(passed[i]) > 1 {
			inputs[captured+i] = passed[i]
		} else if typ != passed[i] {
			converts = true
		}
	}
	m.Descriptor = "(" + strings.Join(inputs, "") + ")" + result
	_, made := cf.Signature(in.Ref.Descriptor)
	name := fmt.Sprint(
		"lambda ",
		made,
		in.Ref.Name,
		in.Site.Arguments,
		conversions.String(),
		conversion(result, wanted),
	)
	if in.Site.Bootstrap.Name != "metafactory" {
		name += body.Ref.String() // A serialised lambda has the name of its body.
	}
	code := &closure{name: name, entries: []entry{{method: m}}}
	if !converts && (result == wanted || conversion(result, wanted) == "") {
		code.direct = cf.Ref{Name: in.Ref.Name, Descriptor: in.Site.Arguments[0][1:]}
	}
	return code
}

func conversion(from, to string) string {
	if len(from) > 1 && len(to) > 1 {
		return ""
	}
	return from + to
}
