package flow

import (
	"slices"
	"strconv"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// javac builds a concatenation, or the array of a call with variable arguments, between the operands. No other code can
// see such a draft, so it has no effect until it is used. An operand may then be computed sooner, as a helper's is.

const builder = "java/lang/StringBuilder"

// draft runs an instruction that makes, fills or uses a draft. It reports whether it was one.
func (x *step) draft(in *cf.Instruction) bool {
	code := x.method.Code[x.at:]
	if in.Op == cf.New && in.Ref.Class == builder && code[1].Op == cf.Dup &&
		code[2].Ref == (cf.Ref{Class: builder, Name: cf.Constructor, Descriptor: "()V"}) {
		x.side.next(0, x.make(draftText, "", cf.TypeOf(builder), x.constant("S")), 1)
		x.side.jump(x.at + 2)
		return true
	}
	isDraft := func(t *term) bool { return t != nil && t.kind >= draftText && t.kind <= filling }
	used := x.stack[len(x.stack)-takes(in):]
	last := -1
	for i, t := range used {
		if isDraft(t) {
			last = i
		}
	}
	if last < 0 {
		return false
	}
	if t := used[last]; last > 0 || !x.fill(in, t) {
		slot := len(x.stack) - len(used) + last
		if t.kind == filling {
			panic(parting("its array initialiser cannot be read"))
		}
		x.stop = &stop{
			name: "new " + t.typ + t.name, args: t.args[:1], typ: t.typ, isNew: true,
			does: map[kind]string{draftText: "makes a StringBuilder", draftArray: "makes an array"}[t.kind],
			then: func(d *side, made *term) { d.top().stack[slot] = made },
		}
	}
	return true
}

// takes says how many slots an instruction uses, if one of them may be an object.
func takes(in *cf.Instruction) (slots int) {
	switch op := in.Op; {
	case op == cf.Store, op == cf.Return:
		return in.Width
	case op == cf.StoreElement:
		return in.Width + 2
	case op == cf.LoadElement, op == cf.IfSame, op == cf.IfNotSame:
		return 2
	case op >= cf.Pop && op <= cf.Swap:
		slots, under := reach(op)
		return slots + under
	case op == cf.PutStatic:
		return cf.Width(in.Ref.Descriptor)
	case op == cf.PutField:
		return cf.Width(in.Ref.Descriptor) + 1
	case op >= cf.InvokeVirtual && op <= cf.InvokeDynamic:
		for _, typ := range inputsOf(in) {
			slots += cf.Width(typ)
		}
	case op == cf.GetField, op >= cf.ArrayLength:
		return 1
	}
	return slots
}

// fill runs an instruction whose first operand is a draft, if that stays one or becomes a string.
func (x *step) fill(in *cf.Instruction, t *term) bool {
	types, _ := cf.Signature(in.Ref.Descriptor)
	switch d := x.side; {
	case t.kind == draftArray && in.Op == cf.Dup && x.method.Code[x.at+1].Op == cf.Push:
		d.next(0, x.make(filling, "", ""), 1)
	case t.kind == filling && in.Op == cf.StoreElement:
		array := x.peek(in.Width + 3)
		content := x.make(computed, "with", "", array.args[0], x.peek(in.Width+1), x.peek(in.Width))
		d.next(in.Width+3, x.like(array, [3]*term{content}), 1)
	case t.kind != draftText || in.Op != cf.InvokeVirtual:
		return false
	case in.Ref.Name == "toString":
		d.next(1, x.finishText(t.args[0]), 1)
	case in.Ref.Name == "append" && len(types) == 1 &&
		(len(types[0]) == 1 || types[0] == stringType || types[0] == cf.TypeOf(cf.Object)):
		if texts, slots := x.spell(types); x.stop == nil {
			d.next(slots+1, x.like(t, [3]*term{x.join(t.args[0], texts[0])}), 1)
		}
	default:
		return false
	}
	return true
}

// spell returns the texts of the operands of a concatenation, or stops for the toString of one.
func (x *step) spell(types []string) (texts []*term, slots int) {
	values, slots := x.operands(types)
	slot := len(x.stack) - slots
	for i, t := range values {
		typ := types[i]
		if typ == "B" || typ == "S" {
			typ = "I"
		}
		switch n, isNumber := t.number(); {
		case isNumber && (typ == "I" || typ == "J"):
			t = x.constant("S" + strconv.Itoa(n))
		case isNumber && typ == "C" && n > 0 && n < 128:
			t = x.constant("S" + string(rune(n)))
		case len(typ) == 1:
			t = x.make(computed, "text of "+typ, "", t)
		case t.kind == finished, t.kind == spelt:
			t = t.args[0]
		case t.typ == stringType && t.kind == constant:
		case t.typ == stringType || typ == stringType:
			t = x.make(computed, "text", "", t)
		default:
			x.stop = &stop{
				name: "toString", does: "turns an object into text", args: []*term{t}, runsCode: true,
				then: func(d *side, text *term) { d.top().stack[slot] = x.make(spelt, "", "", text) },
			}
			return nil, 0
		}
		texts, slot = append(texts, t), slot+cf.Width(types[i])
	}
	return texts, slots
}

// join keeps texts in one form, however they were bracketed.
func (x *step) join(a, b *term) *term {
	x.spend(1)
	switch {
	case b.kind == joined:
		return x.join(x.join(a, b.args[0]), b.args[1])
	case a.kind == constant && a.name == "S":
		return b
	case b.kind != constant:
	case b.name == "S":
		return a
	case a.kind == constant:
		x.spend(len(a.name) / 64)
		return x.constant(a.name + b.name[1:])
	case a.kind == joined && a.args[1].kind == constant:
		return x.make(joined, "", "", a.args[0], x.join(a.args[1], b))
	}
	return x.make(joined, "", "", a, b)
}

func (x *step) finishText(text *term) *term {
	if text.kind == constant && !slices.ContainsFunc(x.side.frames, comparesIdentity) {
		return text
	}
	return x.make(finished, "", stringType, text)
}

func comparesIdentity(f *frame) bool {
	return slices.ContainsFunc(f.method.Code, func(in cf.Instruction) bool {
		return in.Op == cf.IfSame || in.Op == cf.IfNotSame
	})
}

// concatenate runs the form that javac has used since Java 9. In its recipe, 1 is an operand and 2 a constant.
func (x *step) concatenate(in *cf.Instruction) {
	types, _ := cf.Signature(in.Ref.Descriptor)
	texts, slots := x.spell(types)
	if x.stop != nil {
		return
	}
	recipe, constants, text := strings.Repeat("\x01", len(texts)), in.Site.Arguments, x.constant("S")
	if len(constants) > 0 {
		recipe, constants = constants[0][1:], constants[1:]
	}
	for recipe != "" {
		end := strings.IndexAny(recipe+"\x01", "\x01\x02")
		switch {
		case end > 0:
			text = x.join(text, x.constant("S"+recipe[:end]))
		case recipe[0] == 1:
			text, texts = x.join(text, texts[0]), texts[1:]
		default:
			text, constants = x.join(text, x.constant(constants[0])), constants[1:]
		}
		recipe = recipe[max(end, 1):]
	}
	x.side.next(slots, x.finishText(text), 1)
}
