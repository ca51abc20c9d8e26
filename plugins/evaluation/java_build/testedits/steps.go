package testedits

import (
	"slices"

	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// step is something that a test does besides asserting: a call, a value that it
// hands over, or an annotation that feeds it. A break can be hidden by changing
// one, with every assertion left as it was.
type step struct {
	// Its one operand is what it does.
	check
	// effect is true if it is there for what it does, and not for its value.
	effect bool
	// once marks a field's first value, which is read whenever it is first used.
	once bool
	// library is true for a call of a method that the project does not declare.
	library bool
	// global is true if, as an effect, it may leave something behind for later tests.
	global bool
}

var setter = lazy.Regexp(`^(set|reset|clear|register|init|configure|install|enable|disable)`)

// leaks reports whether the step can make another test pass. One that is expected to throw does not.
func (s *step) leaks() bool {
	return s.effect && s.global &&
		!slices.ContainsFunc(s.guards, func(guard *term) bool { return guard.isOperator("catch") })
}

func (s *step) term() *term { return s.operands[0] }

func (r *interpreter) note(at *syntax.Node, t *term) *step {
	s := &step{check: *r.newCheck(at, "", t)}
	r.steps = append(r.steps, s)
	return s
}

func (r *interpreter) noteEffect(at *syntax.Node, what string, values ...*term) *step {
	s := r.note(at, operator(what, values...))
	s.effect = true
	return s
}

// discard marks the latest call as an effect, if the value that nothing uses is its own.
func (r *interpreter) discard(value *term) {
	if n := len(r.steps); n > 0 && !value.fluent && r.steps[n-1].term().is(value) {
		r.steps[n-1].effect = true
	}
}

// noteChoice says which constant goes with which condition, since a term forgets that.
func (r *interpreter) noteChoice(at *syntax.Node, guards, values []*term) {
	if all := either(values...); all == nil || !all.isOperator("either") || slices.ContainsFunc(guards, unknown.is) {
		return
	}
	for i, value := range values {
		if value != nil && (value.kind == kindLiteral || value.isEnumLike()) && !value.is(yes) && !value.is(no) {
			r.note(at, operator("when", guards[i], value)).once = true
		}
	}
}

// swallow notes that a catch is around some steps.
func swallow(steps []*step, typ *term) {
	for _, s := range steps {
		s.guard(operator("catch", typ))
	}
}

// action is a step as it is compared. Two calls are the same only if the same
// number of effects on their objects came before them.
type action struct {
	what, guards uint64
	effect       bool
	after        int
}

// actions gives each step's action. It leaves out the steps that skip picks.
func actions(steps []*step, skip func(*step) bool) (kept []*step, all []action) {
	effects := map[uint64]int{}
	for _, s := range steps {
		if skip(s) {
			continue
		}
		d, touched := action{what: s.term().id, effect: s.effect}, objects(s.term())
		if !s.once {
			// An effect with no object, such as setting the locale, bears on everything.
			d.after = effects[none.id]
			for _, id := range touched {
				d.after += effects[id]
			}
		}
		if s.effect && !s.once {
			d.guards = operator("guards", orUnknown(either(s.guards...))).id
			if touched == nil {
				touched = []uint64{none.id}
			}
			for _, id := range touched {
				effects[id]++
			}
		}
		kept, all = append(kept, s), append(all, d)
	}
	return kept, all
}

// objects lists what a step works on, each as the start of its chain of calls.
func objects(t *term) (ids []uint64) {
	for _, arg := range t.args {
		for (arg.kind == kindCall && !arg.isMatcher()) || arg.isOperator(".") || arg.isOperator("[]") {
			arg = arg.args[0]
		}
		if arg.kind != kindLiteral && !arg.is(none) && !slices.Contains(ids, arg.id) {
			ids = append(ids, arg.id)
		}
	}
	return ids
}
