package flow

import (
	"cmp"
	"fmt"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// stop is what a side waits for: the answer to a test, or else for the other side to have the same effect.
type stop struct {
	test *term

	// name and args must be equal on both sides. does says it for a person, as in "calls size".
	name, does string
	args       []*term
	// typ is that of the result, and isNew is true if that is never null.
	typ   string
	isNew bool
	// runsCode is true if anything may be stored or thrown.
	runsCode bool
	// isOrdering is true for what matters to other threads, or only the first time.
	isOrdering bool
	// heap, if set, replaces the state's, and learns becomes true.
	heap, learns *term
	callee       *cf.Method
	// closure is the code of a lambda or an anonymous class.
	closure *closure
	// then carries on, on the side or a clone of it. It is nil where the method ends.
	then func(d *side, result *term)
}

// explore follows every run from a state, and panics with a [parting] if the sides part on one.
func (c *comparer) explore(first *state) {
	seen := map[string][]*state{}
	for waiting := []*state{first}; len(waiting) > 0; {
		s := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		c.spend(1 + len(s.facts)/4)
		old, now := c.advance(s, s.sides[0]), c.advance(s, s.sides[1])
		// A run may end at a known state only if both sides moved on the way, or one could loop alone.
		if s.sides[0].moved && s.sides[1].moved {
			if s = c.meet(seen, s); s != nil {
				waiting = append(waiting, s)
			}
		} else if test := cmp.Or(old.test, now.test); test != nil {
			if s.sides[0].moved || s.sides[1].moved {
				s.lag++
			}
			if s.lag > maxLag {
				panic(parting("one version has a loop or tests that the other lacks"))
			}
			other := s.clone()
			s.facts[test], other.facts[test] = false, true
			waiting = append(waiting, s, other)
		} else {
			waiting = append(waiting, c.happen(s, old, now)...)
		}
	}
}

// happen lets both sides have their effect, and returns the states that may follow.
func (c *comparer) happen(s *state, old, now *stop) (next []*state) {
	isSame := func(a, b *term) bool { return a == b || c.settled(s.facts, a) == c.settled(s.facts, b) }
	if old.name != now.name || !slices.EqualFunc(old.args, now.args, isSame) {
		c.part(old, now)
	}
	c.result.Called[old.callee], c.result.Called[now.callee] = true, true
	if old.closure != nil {
		c.compareClosures(s, [2]*closure{old.closure, now.closure})
	}
	if old.then == nil {
		return nil
	}
	if s.heap = cmp.Or(old.heap, s.heap); old.runsCode {
		s.heap = variable("")
	}
	if old.runsCode && (s.sides[0].mayCatch() || s.sides[1].mayCatch()) {
		failed, thrown := s.clone(), variable("Ljava/lang/Throwable;")
		failed.facts[c.isNull(thrown)] = false
		failed.sides[0].throw(thrown)
		failed.sides[1].throw(thrown)
		next = append(next, failed)
	}
	result := variable(old.typ)
	if old.isNew {
		s.facts[c.isNull(result)] = false
	}
	if old.learns != nil {
		s.facts[old.learns] = true
	}
	old.then(s.sides[0], result)
	now.then(s.sides[1], result)
	return append(next, s)
}

func (c *comparer) part(old, now *stop) {
	c.result.Unobservable = old.isOrdering || now.isOrdering
	for _, callee := range []*cf.Method{old.callee, now.callee} {
		if callee != nil {
			c.result.Blocking = append(c.result.Blocking, callee)
		}
	}
	switch {
	case old.does != now.does:
		panic(parting(fmt.Sprintf("it %s where the other version %s", now.does, old.does)))
	case old.name != now.name:
		panic(parting(fmt.Sprintf("it %s, but not the same one as the other version", now.does)))
	}
	panic(parting(fmt.Sprintf("it %s with other values", now.does)))
}
