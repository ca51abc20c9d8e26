package flow

import (
	"strconv"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

type kind uint8

const (
	unknown kind = iota
	constant
	// computed is a function without effects, which its name tells from others.
	computed
	// fault is an exception that the JVM makes.
	fault
	// stored is a heap after a store.
	stored
	// joined is two texts, one after the other, and finished is the string that has a text.
	joined
	finished

	// The tests.
	nullTest
	equalTest
	lessTest
	typeTest
	otherTest

	// The rest are steps towards a value. Each is never generalised, since instructions look for it.

	// unbuilt is an object whose constructor has not run.
	unbuilt
	// draftText and draftArray are a StringBuilder and an array that only one place on the stack knows of.
	draftText
	draftArray
	// filling is the copy of a draftArray through which an element is set.
	filling
	// draftLambda is a lambda that only the compared code knows of. Its arguments are an unknown that tells it
	// from others of its place, and a list of what it captures.
	draftLambda
	// spelt is an operand of a concatenation whose toString has been called.
	spelt
	// switchMap is the array that leads from an enum's ordinals to a switch's keys, and mapped is an element of it.
	switchMap
	mapped
)

// term is a value. Equal ones are the same pointer, and each unknown is equal only to itself.
type term struct {
	kind kind
	name string
	// typ is a descriptor, or empty if it is not known.
	typ  string
	args [3]*term
}

const stringType = "Ljava/lang/String;"

type terms map[term]*term

func variable(typ string) *term { return &term{kind: unknown, typ: typ} }

func (ts terms) make(k kind, name, typ string, args ...*term) *term {
	t := term{kind: k, name: name, typ: typ}
	copy(t.args[:], args)
	if ts[t] == nil {
		ts[t] = new(t)
	}
	return ts[t]
}

// like returns t with other arguments.
func (ts terms) like(t *term, args [3]*term) *term { return ts.make(t.kind, t.name, t.typ, args[:]...) }

func (ts terms) constant(text string) *term {
	if strings.HasPrefix(text, "S") {
		return ts.make(constant, text, stringType)
	}
	return ts.make(constant, text, "")
}

func (ts terms) int(n int) *term { return ts.constant(cf.Int(n)) }

// number returns the value of an int or a long that is constant.
func (t *term) number() (int, bool) {
	if t.kind != constant || t.name[0] != 'I' && t.name[0] != 'J' {
		return 0, false
	}
	n, err := strconv.Atoi(t.name[1:])
	return n, err == nil
}

func (t *term) isNullConstant() bool { return t.kind == constant && t.name == cf.Null }

func (ts terms) isNull(t *term) *term            { return ts.make(nullTest, "", "", t) }
func (ts terms) isEqual(a, b *term) *term        { return ts.make(equalTest, "", "", a, b) }
func (ts terms) isA(t *term, class string) *term { return ts.make(typeTest, class, "", t) }
func (ts terms) isInitialised(class string) *term {
	return ts.make(otherTest, "initialised "+class, "")
}

// elements is the name under which the elements of all arrays are stored.
const elements = "[]"

// lastStore skips the stores to other fields.
func lastStore(heap *term, field string) *term {
	for heap.kind == stored && heap.name != field {
		heap = heap.args[0]
	}
	return heap
}

// read returns a field's value. The object is nil for a static one.
func (ts terms) read(heap *term, field, typ string, object *term, isFixed bool) *term {
	if isFixed {
		return ts.make(computed, field, typ, object)
	}
	if heap = lastStore(heap, field); heap.kind == stored && heap.args[1] == object {
		return heap.args[2]
	}
	return ts.make(computed, field, typ, object, heap)
}
