package flow

import (
	"maps"
	"slices"
)

// state is where both sides are, and all that is known there.
type state struct {
	at        [2]*step
	registers [2]map[register]*value
	// epoch is a symbol for the contents of all objects, and is new after each effect that may change them.
	// keys is also new after a subscript, which may add one.
	epoch, keys *value
	// facts has True or False for a test that was made, and None for any other read that both sides made.
	facts map[*value]*value
	// ahead has the reads that one side has made, and the other must yet.
	ahead [2][]*value
	// lead is how many more times the old side has gone round a loop since the last effect.
	lead   int
	thrown [2]*value
	// inside is where two closures parted that the next effect would have shared.
	inside []divergence
}

func (p *proof) start(before, after *step) *state {
	return &state{
		at: [2]*step{before, after}, registers: [2]map[register]*value{{}, {}},
		epoch: p.fresh(opSymbol), keys: p.fresh(opSymbol), facts: map[*value]*value{},
	}
}

func (s *state) values(side int, registers []register) []*value {
	out := make([]*value, len(registers))
	for i, r := range registers {
		out[i] = s.registers[side][r]
	}
	return out
}

// vector lists the values that matter. States with one [position] have them in the same order.
func (s *state) vector() []*value {
	return slices.Concat(s.values(0, s.at[0].live), s.values(1, s.at[1].live), s.ahead[0], s.ahead[1],
		[]*value{s.epoch, s.keys})
}

// with returns a copy of s that has another vector.
func (s *state) with(vector []*value) *state {
	out := *s
	out.inside = nil
	for side, at := range s.at {
		out.registers[side] = make(map[register]*value, len(at.live))
		for i, r := range at.live {
			out.registers[side][r] = vector[i]
		}
		vector = vector[len(at.live):]
	}
	for side, reads := range s.ahead {
		out.ahead[side], vector = slices.Clone(vector[:len(reads)]), vector[len(reads):]
	}
	out.epoch, out.keys, out.facts = vector[0], vector[1], maps.Clone(s.facts)
	return &out
}

func (s *state) clone() *state { return s.with(s.vector()) }

// forget drops the facts about symbols that nothing holds any more.
func (p *proof) forget(s *state) {
	held := map[*value]bool{}
	for _, v := range s.vector() {
		v.collect(held)
	}
	var isHeld func(*value) bool
	isHeld = func(v *value) bool {
		if _, seen := held[v]; !seen {
			held[v] = !v.isSymbol() && !slices.ContainsFunc(v.args, func(arg *value) bool { return !isHeld(arg) })
		}
		return held[v]
	}
	maps.DeleteFunc(s.facts, func(fact, _ *value) bool { return !isHeld(fact) })
	p.spend(1 + len(held)/2)
}

// covers reports whether s is a special case of general, so that what was proved from there holds for it.
func (p *proof) covers(general, s *state) bool {
	to := map[*value]*value{}
	var match func(x, y *value) bool
	match = func(x, y *value) bool {
		if to[x] != nil {
			return to[x] == y
		}
		to[x] = y
		if x.isSymbol() {
			return x.op == opMaybe || !y.mayBeUnbound()
		}
		return x.alike(y) && slices.EqualFunc(x.args, y.args, match)
	}
	defer func() { p.spend(1 + len(to)/2) }()
	if !slices.EqualFunc(general.vector(), s.vector(), match) {
		return false
	}
	for fact, answer := range general.facts {
		if own := s.facts[p.replace(fact, to)]; own != answer && (own == nil || answer != p.none) {
			return false
		}
	}
	return true
}
