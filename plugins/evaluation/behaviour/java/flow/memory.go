package flow

import (
	"slices"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// AssertionsField is the field that javac adds to a class that has an assert.
const AssertionsField = "$assertionsDisabled"

// initialise reports whether the step may go on, as it may once a class and its superclasses are initialised.
func (x *step) initialise(class string) bool {
	for _, name := range slices.Backward(x.program.Hierarchy().Superclasses(class)) {
		if done := x.isInitialised(name); !x.state.facts[done] && x.program.IsLoud(name) {
			x.stop = &stop{
				name: done.name, does: "may initialise " + simple(name), runsCode: true, isOrdering: true, learns: done,
				then: func(*side, *term) {},
			}
			return false
		}
	}
	return true
}

func (x *step) field(in *cf.Instruction) {
	f := x.program.Hierarchy().Field(in.Ref)
	isStatic, isStore := in.Op <= cf.PutStatic, in.Op == cf.PutStatic || in.Op == cf.PutField
	width, taken := cf.Width(in.Ref.Descriptor), 0
	var object, value *term
	if isStore {
		value, taken = x.peek(width), width
	}
	if !isStatic {
		taken++
		object = x.peek(taken)
	}
	// Since Java 18, javac keeps an inner object's outer one only if the class uses it.
	if isStore && f != nil && f.Is(cf.Synthetic) && strings.HasPrefix(f.Name, "this$") {
		x.side.next(taken, nil, 0)
		return
	}
	if made := x.madeByCompiler(f); made != nil {
		x.side.next(taken, made, map[bool]int{false: width}[isStore])
		return
	}
	if isStatic && f != nil && !x.initialise(f.Class.Name) || !isStatic && !x.notNull(object) {
		return
	}
	// One that cannot be found may be volatile.
	name, isVolatile := x.program.FieldName(in.Ref), f == nil || f.Is(cf.Volatile)
	if !isStore && !isVolatile {
		x.side.next(taken, x.read(x.state.heap, name, f.Descriptor, object, x.isFixed(f)), width)
		return
	}
	x.stop = &stop{
		name: "get " + name, does: "reads " + in.Ref.Name, args: []*term{object, value}, typ: in.Ref.Descriptor,
		heap: variable(""), isOrdering: isVolatile, then: finish(taken, width),
	}
	if isStore {
		x.stop.name, x.stop.does, x.stop.then = "set "+name, "sets "+in.Ref.Name, finish(taken, 0)
	}
	if !isVolatile {
		x.stop.heap = x.make(stored, name, "", x.state.heap, object, value)
	}
}

// madeByCompiler returns the value of a field that the source does not have, or nil.
func (x *step) madeByCompiler(f *cf.Field) *term {
	switch {
	case f == nil || !f.Is(cf.Synthetic):
		return nil
	case f.Name == AssertionsField:
		return x.make(computed, AssertionsField, "Z")
	case IsSwitchMap(x.program.Hierarchy(), f.Ref()):
		return x.make(switchMap, f.Class.Name+"."+f.Name, "")
	}
	for _, kept := range slices.Backward(x.side.captured) {
		if kept.field == f.Ref() {
			return kept.value
		}
	}
	return nil
}

// isFixed reports whether a field keeps its value while the method runs.
func (x *step) isFixed(f *cf.Field) bool {
	root := x.side.frames[0].method
	isBeingSet := root.Class == f.Class &&
		root.Name == map[bool]string{true: cf.Initialiser, false: cf.Constructor}[f.Is(cf.Static)]
	// System.setOut and its like change final fields.
	return f.Is(cf.Final) && !isBeingSet && f.Class.Name != "java/lang/System"
}

func (x *step) array(in *cf.Instruction) {
	switch d := x.side; in.Op {
	case cf.NewArray:
		lengths, _ := x.operands(slices.Repeat([]string{"I"}, in.Index))
		if n, isConstant := lengths[0].number(); isConstant && n >= 0 && in.Index == 1 {
			d.next(1, x.make(draftArray, lengths[0].name, in.Ref.Class, x.int(0)), 1)
			return
		}
		x.stop = &stop{
			name: "new " + in.Ref.Class, does: "makes an array", args: lengths, typ: in.Ref.Class, isNew: true,
			runsCode: true, then: finish(in.Index, 1),
		}
	case cf.ArrayLength:
		if x.notNull(x.peek(1)) {
			d.next(1, x.make(computed, "length", "I", x.peek(1)), 1)
		}
	case cf.LoadElement:
		array, index := x.peek(2), x.peek(1)
		if array.kind == switchMap {
			d.next(2, x.make(mapped, array.name, "", index), 1)
		} else if x.inBounds(array, index) {
			typ := strings.TrimPrefix(array.typ, "[")
			if typ == array.typ {
				typ = ""
			}
			d.next(2, x.make(computed, elements, typ, array, index, lastStore(x.state.heap, elements)), in.Width)
		}
	case cf.StoreElement:
		x.storeElement(in.Width)
	default:
		panic(parting("its compiled code has an unknown instruction"))
	}
}

func (x *step) inBounds(array, index *term) bool {
	return x.notNull(array) &&
		x.check(x.make(otherTest, "in bounds", "", array, index), true, "ArrayIndexOutOfBoundsException", index)
}

func (x *step) storeElement(width int) {
	array, index, value := x.peek(width+2), x.peek(width+1), x.peek(width)
	isPrimitive := len(array.typ) == 2
	if x.inBounds(array, index) &&
		(isPrimitive || x.check(x.make(otherTest, "storable", "", array, value), true, "ArrayStoreException", value)) {
		x.stop = &stop{
			name: "set element", does: "sets an element", args: []*term{array, index, value},
			heap: x.make(stored, elements, "", x.state.heap, variable("")), then: finish(width+2, 0),
		}
	}
}
