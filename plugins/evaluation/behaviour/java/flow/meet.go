package flow

import (
	"fmt"
	"strings"
)

// maxApart is how many states are kept apart at one pair of places, before they are generalised.
const maxApart = 3

// meet remembers a state. It returns the one to go on from, or nil if an earlier one covers it.
func (c *comparer) meet(seen map[string][]*state, s *state) *state {
	s.sides[0].moved, s.sides[1].moved, s.lag = false, false, 0
	c.forget(s)
	key := s.place()
	var general *state
	for _, earlier := range seen[key] {
		var covers bool
		if general, covers = c.generalise(earlier, s); covers {
			return nil
		}
	}
	if len(seen[key]) < maxApart {
		seen[key] = append(seen[key], s)
		return s.clone()
	}
	seen[key][maxApart-1] = general
	return general.clone()
}

// place is equal for states whose slots mean the same.
func (s *state) place() string {
	var key strings.Builder
	for _, d := range s.sides {
		for _, f := range d.frames {
			fmt.Fprintf(&key, "%p %d %d %t,", f.method, f.at, len(f.stack), f.mustLock)
		}
		for _, slot := range d.slots() {
			if t := *slot; t == nil {
				key.WriteByte('-')
			} else if key.WriteByte('+'); t.kind >= unbuilt {
				fmt.Fprint(&key, t.kind, t.name, t.typ)
			}
		}
	}
	return key.String()
}

// forget drops the locals that are not read again, and the facts about values that are gone.
func (c *comparer) forget(s *state) {
	for _, d := range s.sides {
		for _, f := range d.frames {
			live := c.liveAt(f.method, f.at)
			for i := range f.locals {
				if live.Bit(i) == 0 && !f.mustLock {
					f.locals[i] = nil
				}
			}
		}
	}
	held := map[*term]bool{nil: true}
	var hold func(t *term)
	hold = func(t *term) {
		if !held[t] {
			held[t] = true
			for _, arg := range t.args {
				hold(arg)
			}
		}
	}
	for _, slot := range s.slots() {
		hold(*slot)
	}
	var isHeld func(t *term) bool
	isHeld = func(t *term) bool {
		if _, known := held[t]; !known {
			held[t] = t.kind != unknown && isHeld(t.args[0]) && isHeld(t.args[1]) && isHeld(t.args[2])
		}
		return held[t]
	}
	for test := range s.facts {
		if !isHeld(test) {
			delete(s.facts, test)
		}
	}
	c.spend(len(held))
}

// generaliser finds what two states have in common.
type generaliser struct {
	*comparer
	common map[[2]*term]*term
	// lifted leads from a term of the earlier state to a common one, and later from that to the later state's.
	lifted, later map[*term]*term
	// unknowns has the pair of terms that each new unknown stands for.
	unknowns map[*term][2]*term
	// isWider is true once the result says less than the earlier state.
	isWider bool
}

// generalise returns a state of which both are cases, and whether the earlier one is as general as that.
func (c *comparer) generalise(earlier, later *state) (general *state, covers bool) {
	g := &generaliser{
		comparer: c, common: map[[2]*term]*term{}, lifted: map[*term]*term{}, later: map[*term]*term{},
		unknowns: map[*term][2]*term{},
	}
	general = later.clone()
	firsts := earlier.slots()
	for i, slot := range general.slots() {
		*slot = g.of(*firsts[i], *slot)
	}
	general.facts = facts{}
	holds := func(in *state, test *term, want bool) bool {
		answer, isKnown := c.decide(in.facts, test)
		return isKnown && answer == want
	}
	for test, answer := range earlier.facts {
		if lifted := g.lift(test); lifted != nil && holds(later, g.inLater(lifted), answer) {
			general.facts[lifted] = answer
		} else {
			g.isWider = true
		}
	}
	for t, pair := range g.unknowns {
		if len(t.typ) > 1 && holds(earlier, c.isNull(pair[0]), false) && holds(later, c.isNull(pair[1]), false) {
			general.facts[c.isNull(t)] = false
		}
	}
	c.spend(len(g.common) + len(earlier.facts))
	return general, !g.isWider
}

// of returns the most specific term of which two are cases.
func (g *generaliser) of(a, b *term) *term {
	pair := [2]*term{a, b}
	if t, known := g.common[pair]; known || a == nil {
		return t
	}
	if isAlike(a, b) {
		var args [3]*term
		for i := range args {
			args[i] = g.of(a.args[i], b.args[i])
		}
		g.common[pair] = g.like(a, args)
		return g.common[pair]
	}
	t := variable(commonType(a, b))
	g.isWider = g.isWider || a.kind != unknown || g.lifted[a] != nil || t.typ != a.typ
	if a.kind != constant && g.lifted[a] == nil {
		g.lifted[a] = t
	}
	g.common[pair], g.later[t], g.unknowns[t] = t, b, pair
	return t
}

func isAlike(a, b *term) bool {
	for i := range a.args {
		if (a.args[i] == nil) != (b.args[i] == nil) {
			return false
		}
	}
	return a.kind != unknown && a.kind == b.kind && a.name == b.name && a.typ == b.typ
}

func commonType(a, b *term) string {
	isA := func(t *term, typ string) bool {
		n, isNumber := t.number()
		return t.typ == typ || t.isNullConstant() && len(typ) > 1 || typ == "Z" && isNumber && (n == 0 || n == 1)
	}
	for _, typ := range []string{a.typ, b.typ} {
		if typ != "" && isA(a, typ) && isA(b, typ) {
			return typ
		}
	}
	return ""
}

// lift writes a term of the earlier state with the new unknowns. It is nil if that cannot be done.
func (g *generaliser) lift(t *term) *term { return g.replace(t, g.lifted) }

func (g *generaliser) inLater(t *term) *term { return g.replace(t, g.later) }

func (g *generaliser) replace(t *term, by map[*term]*term) *term {
	if found, known := by[t]; known || t.kind == unknown {
		return found
	}
	args := t.args
	for i, arg := range args {
		if arg != nil {
			if args[i] = g.replace(arg, by); args[i] == nil {
				return nil
			}
		}
	}
	by[t] = g.like(t, args)
	return by[t]
}
