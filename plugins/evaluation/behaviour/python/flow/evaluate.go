package flow

import (
	"slices"
	"strconv"

	"assay/plugins/lang/python/pyast"
)

// outcome is what a step that computes something does in a state.
type outcome struct {
	// result is nil for an effect whose result is not known.
	result *value
	// action is nil if the step is silent. Otherwise it is a read if result is set, and else an effect.
	action *value
}

func silent(v *value) outcome { return outcome{result: v} }

func read(v *value) outcome { return outcome{v, v} }

// evaluate says what the next step of a side does. It changes nothing.
func (p *proof) evaluate(s *state, side int) outcome {
	at := s.at[side]
	args := s.values(side, at.args)
	with := func(more ...*value) *value { return p.of(at.op, at.text, append(args, more...)...) }
	switch at.op {
	case opConstant:
		return silent(at.value)
	case opCopy:
		return silent(args[0])
	case opPure, opTuple, opSlice:
		return silent(with())
	case opNew:
		return silent(p.allocate(s, side, args))
	case opItem:
		if args[0].op == opTuple {
			i, _ := strconv.Atoi(at.text)
			return silent(args[0].args[i])
		}
		return silent(with())
	case opField:
		return silent(p.field(s, at.text, args[0], args[1]))
	case opIs, opInstance, opEqual, opIn, opTruth:
		return p.question(s, at, args)
	case opLoad:
		if args[0].mayBeUnbound() {
			return outcome{args[0], with()}
		}
		return silent(args[0])
	case opRead:
		if at.text == "<" || at.text == "<=" {
			if test := p.order(at.text, args[0], args[1]); test != nil {
				return silent(test)
			}
		}
		return read(with(s.epoch))
	case opLen:
		return read(with(s.keys))
	case opAttribute, opMember:
		return p.readAttribute(s, at, args[0])
	case opText:
		return p.readText(p.joined(args))
	case opSubscript:
		if !sliced(args[1]) { // A slice is a new object each time.
			return read(with(s.epoch))
		}
	}
	if o := p.fold(s, at, args); o.result != nil {
		return o
	}
	return outcome{action: with()}
}

func sliced(index *value) bool {
	return index.op == opSlice || index.op == opTuple && slices.ContainsFunc(index.args, sliced)
}

// fold gives the result of an effect that is none for these arguments.
func (p *proof) fold(s *state, at *step, args []*value) outcome {
	switch at.op {
	case opUnpack:
		if args[0].op == opTuple && (at.text == "*" || at.text == strconv.Itoa(len(args[0].args))) {
			return silent(args[0])
		}
	case opRequire:
		if args[0] == args[1] {
			return silent(p.none)
		}
	case opOperator:
		if len(args) == 2 {
			return p.operate(s, at.text, args[0], args[1])
		}
	case opCall:
		if n := len(args) - 2; n >= 0 && args[n].op == opPure && args[n].text == ".format" && at.text != "" &&
			at.text[0] == ',' && args[n].args[0].op == opString {
			return p.readText(p.format(s, args[n].args[0].text, at.text, args[:n]))
		}
	}
	return outcome{}
}

// operate gives the result of an operator on constants or text.
func (p *proof) operate(s *state, operator string, x, y *value) outcome {
	switch {
	case operator == "%":
		return p.readText(p.percent(s, x, y))
	case operator == "+" && x.isText() && y.isText():
		return p.readText(p.joined([]*value{x, y}))
	case operator == compile && (x.op == opString || x.op == opBytes) && isFlags(y):
		return silent(p.of(opPure, compile, x, y))
	case operator == "|" && isFlags(x) && isFlags(y):
		return silent(p.of(opPure, "flags", x, y))
	}
	return silent(p.arithmetic(operator, x, y))
}

func (x *value) isText() bool { return x.op == opString || x.op == opText }

func (p *proof) readText(text *value) outcome {
	if text == nil || text.op == opString {
		return silent(text)
	}
	return read(text)
}

func (p *proof) readAttribute(s *state, at *step, object *value) outcome {
	switch {
	case object.op == opString && (at.text == "format" || at.text == "join"),
		object.op == opPure && object.text == compile && patternFunctions["re."+at.text] != "":
		return silent(p.of(opPure, "."+at.text, object))
	case at.op == opAttribute || p.stored[at.text]:
		return read(p.of(opAttribute, at.text, object, s.epoch))
	case object.op == opParameter && (object.text == "self" || object.text == "cls"):
		return silent(p.of(opMember, at.text, object))
	}
	return read(p.of(opMember, at.text, object))
}

// allocate makes a new object, told apart by a number from those of the same step that are still in use.
func (p *proof) allocate(s *state, side int, args []*value) *value {
	at := s.at[side]
	if at.other != nil {
		args = append(args, s.values(side, at.other.live)...)
	}
	held, number := map[*value]bool{}, 0
	for _, v := range s.values(side, at.live) {
		if v.private {
			v.collect(held)
		}
	}
	p.spend(len(held))
	for v := range held {
		if v.made == at {
			n, _ := strconv.Atoi(v.text)
			number = max(number, n+1)
		}
	}
	return p.like(&value{op: opNew, text: strconv.Itoa(number), made: at}, args)
}

// items returns those of a tuple, or of a list that no effect has seen.
func (x *value) items() ([]*value, bool) {
	return x.args, x.op == opTuple || x.made != nil && x.made.text == pyast.List
}
