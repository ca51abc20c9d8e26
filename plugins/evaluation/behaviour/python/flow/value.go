package flow

import (
	"encoding/binary"
	"strconv"
)

// value is a symbol, a constant, or an operation on values. Equal ones are one pointer.
type value struct {
	op   op
	text string
	args []*value
	id   int
	// made is the step that built a new object. No effect has seen such an object, so it
	// belongs to one side. private is true for it, and for whatever holds it.
	made    *step
	private bool
}

type valueKey struct {
	op         op
	text, args string
	made       *step
}

// values makes each value once.
type values struct {
	all                    map[valueKey]*value
	none, yes, no, unbound *value
}

func newValues() values {
	v := values{all: map[valueKey]*value{}}
	v.none, v.yes, v.no = v.of(opSingleton, "None"), v.of(opSingleton, "True"), v.of(opSingleton, "False")
	v.unbound = v.of(opUnbound, "")
	return v
}

func (v *values) of(op op, text string, args ...*value) *value {
	return v.like(&value{op: op, text: text}, args)
}

// like returns a value that is model with other arguments.
func (v *values) like(model *value, args []*value) *value {
	var ids []byte
	private := model.made != nil
	for _, arg := range args {
		ids, private = binary.AppendUvarint(ids, uint64(arg.id)), private || arg.private
	}
	key := valueKey{model.op, model.text, string(ids), model.made}
	if v.all[key] == nil {
		v.all[key] = &value{model.op, model.text, args, len(v.all), model.made, private}
	}
	return v.all[key]
}

// fresh returns a new opSymbol or opMaybe.
func (v *values) fresh(op op) *value { return v.of(op, strconv.Itoa(len(v.all))) }

func (v *values) boolean(b bool) *value {
	if b {
		return v.yes
	}
	return v.no
}

// replace puts to[x] in the place of each x inside a value. It adds to the map what it has rebuilt.
func (v *values) replace(x *value, to map[*value]*value) *value {
	if to[x] == nil {
		args := make([]*value, len(x.args))
		for i, arg := range x.args {
			args[i] = v.replace(arg, to)
		}
		to[x] = v.like(x, args)
	}
	return to[x]
}

func (x *value) isSymbol() bool { return x.op == opSymbol || x.op == opMaybe }

func (x *value) mayBeUnbound() bool { return x.op == opUnbound || x.op == opMaybe }

func (x *value) isLiteral() bool {
	return x.op == opSingleton || x.op == opNumber || x.op == opString || x.op == opBytes
}

// alike reports whether two values differ at most in their arguments.
func (x *value) alike(y *value) bool {
	return x.op == y.op && x.text == y.text && x.made == y.made && len(x.args) == len(y.args)
}

// collect adds x and all that is inside it to a set.
func (x *value) collect(set map[*value]bool) {
	if !set[x] {
		set[x] = true
		for _, arg := range x.args {
			arg.collect(set)
		}
	}
}
