package flow

import (
	"cmp"
	"slices"
)

const (
	// maxStates is how many states are kept apart at one position. Any further one is merged.
	maxStates = 8
	// maxAhead is how many reads or laps of a loop one side may be ahead by.
	maxAhead = 16
)

// position is what states must share to be compared.
type position struct {
	at       [2]*step
	old, now int
	lead     int
}

// divergence is a pair of steps that were not shown to do the same.
type divergence [2]*step

// explore follows both sides from a state, along every path, and returns where they part.
func (p *proof) explore(first *state) (parted []divergence) {
	seen := map[position][]*state{}
	for todo := []*state{first}; len(todo) > 0; {
		s := todo[0]
		todo = todo[1:]
		if !p.advance(s, 0) || !p.advance(s, 1) {
			continue
		}
		if s = p.remember(seen, s); s == nil {
			continue
		}
		at := s.at
		next, ok := p.step(s)
		if !ok && !slices.Contains(parted, at) {
			parted = append(append(parted, s.inside...), at)
		}
		todo = append(todo, next...)
	}
	return parted
}

// remember returns the state to go on from, or nil if one that covers it was seen. That is what ends a loop.
func (p *proof) remember(seen map[position][]*state, s *state) *state {
	p.forget(s)
	at := position{s.at, len(s.ahead[0]), len(s.ahead[1]), s.lead}
	all := seen[at]
	if slices.ContainsFunc(all, func(general *state) bool { return p.covers(general, s) }) {
		return nil
	}
	if len(all) < maxStates {
		seen[at] = append(all, s)
		return s.clone()
	}
	i := nearest(all, s)
	all[i] = p.merge(all[i], s)
	return all[i].clone()
}

// nearest returns the index of the state that loses least by a merge with s.
func nearest(all []*state, s *state) int {
	losses, vector := make([]int, len(all)), s.vector()
	for i, other := range all {
		for j, v := range other.vector() {
			if !v.isSymbol() && !v.alike(vector[j]) {
				losses[i]++
			}
		}
	}
	return slices.Index(losses, slices.Min(losses))
}

// advance runs one side up to its next effect or open test. It reports whether the path can be taken.
func (p *proof) advance(s *state, side int) bool {
	for {
		p.spend(1)
		at, registers := s.at[side], s.registers[side]
		next := at.next
		switch at.op {
		case opPass:
		case opLap:
			s.lead += 1 - 2*side
		case opSwallowed:
			s.facts[p.of(opSwallowed, "")] = p.yes
		case opCaught:
			registers[at.to] = s.thrown[side]
		case opThrow:
			if at.catch == nil {
				return true
			}
			s.thrown[side], next = registers[at.args[0]], at.catch
		case opBranch:
			holds, open := p.decide(s, registers[at.args[0]])
			if open != nil {
				return true
			} else if !holds {
				next = at.other
			}
		default:
			o := p.evaluate(s, side)
			if side == 0 && at.op == opLoad && o.result == p.unbound && s.facts[p.of(opSwallowed, "")] == p.yes {
				return false
			}
			if o.action != nil && (o.result == nil || !p.readAlone(s, side, o.action)) {
				return true
			}
			registers[at.to] = o.result
		}
		s.at[side] = next
	}
}

// readAlone makes a read without waiting for the other side, if its place among the effects does not matter.
func (p *proof) readAlone(s *state, side int, read *value) bool {
	if s.facts[read] != nil && !slices.Contains(s.ahead[1-side], read) || slices.Contains(s.ahead[side], read) {
		return true
	}
	if s.at[side].catch != nil || read.private || read.op == opSubscript {
		return false
	}
	if i := slices.Index(s.ahead[1-side], read); i < 0 {
		s.ahead[side] = append(s.ahead[side], read)
	} else {
		s.ahead[1-side] = slices.Delete(s.ahead[1-side], i, i+1)
		s.facts[read] = cmp.Or(s.facts[read], p.none)
	}
	return true
}

// step takes both sides past an open test or their next effect, and returns the states that follow.
func (p *proof) step(s *state) (next []*state, ok bool) {
	if max(len(s.ahead[0]), len(s.ahead[1]), s.lead, -s.lead) > maxAhead {
		return nil, false
	}
	for side, at := range s.at {
		if at.op == opBranch {
			return p.split(s, s.registers[side][at.args[0]]), true
		}
	}
	return p.effect(s)
}

// split returns a state for each way that a test can turn out. Each must get past
// the test, or the state that it came from would be taken to cover it.
func (p *proof) split(s *state, test *value) []*state {
	_, open := p.decide(s, test)
	if open == nil {
		return []*state{s}
	}
	other := s.clone()
	s.facts[open], other.facts[open] = p.yes, p.no
	return append(p.split(s, test), p.split(other, test)...)
}

func (p *proof) effect(s *state) (next []*state, ok bool) {
	old, now, op := p.evaluate(s, 0), p.evaluate(s, 1), s.at[0].op
	if old.action == nil || now.action == nil { // A merge has made the step silent.
		return []*state{s}, true
	}
	if op == opUnknown || op == opRequire || !s.mayBeAhead() {
		return nil, false
	}
	action, ok := p.unify(s, old.action, now.action)
	if !ok || op == opReturn || op == opThrow {
		return nil, ok
	}
	s.lead = 0
	result := p.fresh(opSymbol)
	switch {
	case old.result == nil && action.op != opOperator && action.op != opSubscript:
		s.epoch, s.keys = p.fresh(opSymbol), p.fresh(opSymbol)
	case action.op == opSubscript:
		s.keys = p.fresh(opSymbol)
	}
	if s.at[0].catch != nil || s.at[1].catch != nil {
		next = append(next, p.fail(s))
	}
	if op == opRaise {
		return next, true
	}
	if old.result != nil {
		s.facts[action] = cmp.Or(s.facts[action], p.none)
	}
	for side, o := range []outcome{old, now} {
		at := s.at[side]
		switch o.result {
		case nil:
			s.registers[side][at.to] = result
		case o.action:
			s.registers[side][at.to] = action
		default:
			s.registers[side][at.to] = o.result
		}
		s.at[side] = at.next
	}
	return append(next, s), true
}

// mayBeAhead reports whether the sides may take the next effect with the reads that only one has made.
// They may if it is there for its result: a call that stands alone may be the check that makes a read safe.
func (s *state) mayBeAhead() bool {
	if len(s.ahead[0])+len(s.ahead[1]) == 0 {
		return true
	}
	for _, at := range s.at {
		if at.catch != nil || at.op == opChange || at.next == nil || !slices.Contains(at.next.live, at.to) {
			return false
		}
	}
	return true
}

// fail returns the state after the next effect has raised an exception.
func (p *proof) fail(s *state) *state {
	out, exception := s.clone(), p.fresh(opSymbol)
	for side, at := range s.at {
		out.at[side], out.thrown[side] = at.catch, exception
		if at.catch == nil {
			out.at[side] = p.sides[side].escape
		}
	}
	return out
}
