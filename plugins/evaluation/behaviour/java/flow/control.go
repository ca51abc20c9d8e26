package flow

import (
	"maps"
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

func (x *step) branch(in *cf.Instruction) {
	if in.Op == cf.Goto {
		x.side.jump(in.Targets[0])
		return
	}
	test, jumpsIf, taken := x.condition(in.Op)
	if answer, isKnown := x.ask(test); isKnown {
		if x.side.next(taken, nil, 0); answer == jumpsIf {
			x.side.jump(in.Targets[0])
		}
	}
}

// condition writes every comparison with == and <, so that a test and its opposite are one.
func (x *step) condition(op cf.Op) (test *term, jumpsIf bool, taken int) {
	if op >= cf.IfNull {
		return x.isNull(x.peek(1)), op == cf.IfNull, 1
	}
	a, b, taken := x.peek(1), x.int(0), 1
	if op >= cf.IfEqual {
		a, b, taken = x.peek(2), x.peek(1), 2
	} else if a.kind == computed && a.name == opName(cf.CompareLongs) {
		a, b = a.args[0], a.args[1]
	}
	if op >= cf.IfSame && (isCopy(a) || isCopy(b)) {
		panic(parting("it compares a boxed number or a new string by identity"))
	}
	// The opcodes go ==, !=, <, >=, >, <=.
	relation := (op - cf.IfZero) % 6
	switch jumpsIf = relation%2 == 0; relation / 2 {
	case 0:
		return x.isEqual(a, b), jumpsIf, taken
	case 1:
		return x.make(lessTest, "", "", a, b), jumpsIf, taken
	}
	return x.make(lessTest, "", "", b, a), jumpsIf, taken
}

// isCopy reports whether one term may stand for several objects.
func isCopy(t *term) bool {
	return t.kind == finished || t.kind == computed && strings.HasPrefix(t.name, boxing)
}

// choose runs a switch as a test for each key.
func (x *step) choose(in *cf.Instruction) {
	value, otherwise, targets := x.peek(1), in.Targets[len(in.Keys)], map[string]int{}
	for i, key := range in.Keys {
		name := cf.Int(key)
		if value.kind == mapped {
			// Each class numbers an enum's constants in its own way.
			name = "E" + x.enumConstant(value, key)
		}
		if in.Targets[i] != otherwise {
			targets[name] = in.Targets[i]
		}
	}
	if value.kind == mapped {
		value = value.args[0]
	}
	x.spend(len(targets) / 8)
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if name == "E" {
			panic(parting("its switch on an enum cannot be read"))
		}
		if answer, isKnown := x.ask(x.isEqual(value, x.constant(name))); !isKnown {
			return
		} else if answer {
			otherwise = targets[name]
			break
		}
	}
	x.side.next(1, nil, 0)
	x.side.jump(otherwise)
}

func (x *step) enumConstant(element *term, key int) string {
	class, field, _ := strings.Cut(element.name, ".")
	return SwitchMap(x.program.Hierarchy(), cf.Ref{Class: class, Name: field})[cf.Int(key)]
}

// IsSwitchMap reports whether a field is an array that javac made for switches on an enum.
func IsSwitchMap(h *cf.Hierarchy, field cf.Ref) bool {
	return strings.HasPrefix(field.Name, "$SwitchMap$") && h.Class(field.Class) != nil &&
		h.Class(field.Class).Is(cf.Synthetic)
}

// SwitchMap leads from each key in such an array to the enum's constant.
func SwitchMap(h *cf.Hierarchy, field cf.Ref) map[string]string {
	constants := map[string]string{}
	if m := h.Class(field.Class).Method(cf.Initialiser, "()V"); m != nil {
		// It has map[constant.ordinal()] = key for each.
		for code := m.Code; len(code) > 4; code = code[1:] {
			if code[0].Op == cf.GetStatic && code[0].Ref.Name == field.Name && code[4].Op == cf.StoreElement {
				constants[code[3].Constant] = code[1].Ref.String()
			}
		}
	}
	return constants
}

func (x *step) leave(width int) {
	var value *term
	if width > 0 {
		value = x.peek(width)
	}
	switch d := x.side; {
	case x.lock != nil:
		x.releaseLock()
	case len(d.frames) == 1:
		x.stop = &stop{name: "return", does: "returns", args: []*term{value}}
	default:
		d.frames = d.frames[:len(d.frames)-1]
		d.next(0, value, width)
	}
}

func (d *side) throw(exception *term) { d.thrown, d.top().stack, d.moved = exception, nil, true }

// unwind takes the thrown exception to a handler, or out of one method.
func (x *step) unwind() {
	d := x.side
	for _, h := range x.method.Handlers {
		if !x.isIn(h) {
			continue
		}
		if h.Class != "" {
			if catches, isKnown := x.ask(x.isA(d.thrown, h.Class)); !isKnown {
				return
			} else if !catches {
				continue
			}
		}
		x.stack, d.thrown = []*term{d.thrown}, nil
		d.jump(h.Target)
		return
	}
	switch {
	case x.lock != nil:
		x.releaseLock()
	case len(d.frames) == 1:
		x.stop = &stop{name: "throw", does: "throws", args: []*term{d.thrown}}
		if d.thrown.kind == fault {
			x.stop.does += " " + simple(d.thrown.name)
		}
	default:
		d.frames = d.frames[:len(d.frames)-1]
		d.throw(d.thrown)
	}
}

func (x *step) monitor(enters bool, object *term, then func(*side, *term)) {
	name := map[bool]string{true: "takes a lock", false: "releases a lock"}[enters]
	x.stop = &stop{name: name, does: name, args: []*term{object}, heap: variable(""), isOrdering: true, then: then}
}

func (x *step) takeLock() {
	object := x.constant("C" + x.method.Class.Name)
	if !x.method.Is(cf.Static) {
		object = x.locals[0]
	}
	x.monitor(true, object, func(d *side, _ *term) { d.top().lock, d.top().mustLock = object, false })
}

func (x *step) releaseLock() {
	x.monitor(false, x.lock, func(d *side, _ *term) { d.top().lock = nil })
}

func simple(class string) string { return class[strings.LastIndexByte(class, '/')+1:] }
