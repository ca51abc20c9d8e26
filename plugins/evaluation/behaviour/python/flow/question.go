package flow

import (
	"slices"
	"strconv"
	"unicode/utf8"
)

// question evaluates a step whose result is tested.
func (p *proof) question(s *state, at *step, args []*value) outcome {
	if at.op == opTruth {
		return p.truth(s, args[0])
	}
	x, y := args[0], args[1]
	if (at.op == opIs || at.op == opEqual) && x.isLiteral() && !y.isLiteral() {
		x, y = y, x
	}
	v := p.of(at.op, at.text, x, y)
	switch at.op {
	case opIs:
		if y.op == opSingleton && (x.isLiteral() || x.made != nil || x.op == opTuple || x.op == opText) {
			return silent(p.boolean(x == y))
		}
	case opEqual:
		v = p.of(opEqual, at.text, x, y, s.epoch)
		if x.op == opLen && y == p.number(0) {
			v = map[string]*value{"==": p.isEmpty(x), "!=": p.opposite(p.isEmpty(x))}[at.text]
		}
	case opIn:
		items, listed := y.items()
		if !listed && (y.made == nil || y.made.text != "set") && (y.op != opPure || y.text != "frozenset") {
			return read(p.of(opIn, "", x, y, s.keys))
		}
		v = p.of(opIn, "", x, p.of(opTuple, "", items...), s.epoch)
	}
	if v.private {
		return read(v)
	}
	return silent(v)
}

func (p *proof) truth(s *state, v *value) outcome {
	switch items, listed := v.items(); {
	case listed || v.made != nil && (v.made.text == "dictionary" || v.made.text == "set"):
		return silent(p.boolean(len(items) > 0))
	case v.op == opSingleton:
		return silent(p.boolean(v != p.none && v != p.no))
	case v.op == opString || v.op == opBytes:
		return silent(p.boolean(v.text != ""))
	case v.isComparison():
		return silent(v)
	case v.op == opLen:
		return silent(p.opposite(p.isEmpty(v)))
	case s.facts[p.of(opIs, "", v, p.none)] == p.yes:
		return silent(p.no)
	}
	if number, err := strconv.ParseFloat(v.text, 64); v.op == opNumber && err == nil {
		return silent(p.boolean(number != 0))
	}
	return read(p.of(opTruth, "", v, s.keys))
}

// decide returns how a test turns out, or else a simpler one that must be settled first.
func (p *proof) decide(s *state, test *value) (holds bool, open *value) {
	p.spend(1)
	var cases []*value
	switch {
	case test == p.yes || test == p.no:
		return test == p.yes, nil
	case test.op == opNot:
		holds, open = p.decide(s, test.args[0])
		return !holds, open
	case test.op == opEqual && test.text == "!=":
		holds, open = p.decide(s, p.of(opEqual, "==", test.args...))
		return !holds, open
	case test.op == opEqual && isPlainString(test.args[0]) && isPlainString(test.args[1]):
		return test.args[0] == test.args[1], nil
	case test.op == opInstance && test.args[1].op == opTuple &&
		(test.text != "except" || !slices.ContainsFunc(test.args[1].args, isTuple)):
		for _, class := range test.args[1].args {
			cases = append(cases, p.of(opInstance, test.text, test.args[0], class))
		}
	case test.op == opIn && test.args[1].op == opTuple && !slices.ContainsFunc(test.args[1].args, notLiteral):
		for _, item := range test.args[1].args {
			cases = append(cases, p.of(opEqual, "==", test.args[0], item, test.args[2]))
		}
	case s.facts[test] == p.yes || s.facts[test] == p.no:
		return s.facts[test] == p.yes, nil
	default:
		return false, test
	}
	for _, one := range cases {
		if holds, open = p.decide(s, one); holds || open != nil {
			return holds, open
		}
	}
	return false, nil
}

func (x *value) isComparison() bool {
	return x.op == opEqual || x.op == opNot || x.op == opRead && (x.text == "<" || x.text == "<=") ||
		x.op == opPure && x.text == "shorter"
}

// tested gives True or False for a comparison whose truth is known, and else the value as it is.
func (p *proof) tested(s *state, v *value) *value {
	if v.isComparison() {
		if holds, open := p.decide(s, v); open == nil {
			return p.boolean(holds)
		}
	}
	return v
}

func isTuple(v *value) bool { return v.op == opTuple }

func notLiteral(v *value) bool { return !v.isLiteral() }

// isPlainString reports whether v equals no other value of which this is true. A string with an escape
// that pyast does not read has another spelling.
func isPlainString(v *value) bool {
	return v.op == opString && utf8.ValidString(v.text)
}
