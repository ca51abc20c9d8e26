package flow

import (
	"maps"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// unify reports whether the old side's x is the new side's y. If so the new objects in
// them are taken to be the same, and each pair becomes one symbol throughout the state.
func (p *proof) unify(s *state, x, y *value) (shared *value, ok bool) {
	u := unifier{p, s, map[*value]*value{}}
	if !u.same(x, y) {
		return nil, false
	}
	if len(u.paired) == 0 {
		return x, true
	}
	for _, registers := range s.registers {
		for r, v := range registers {
			if v.private {
				registers[r] = p.replace(v, u.paired)
			}
		}
	}
	return p.replace(x, u.paired), true
}

type unifier struct {
	*proof
	state  *state
	paired map[*value]*value
}

func (u unifier) same(x, y *value) bool {
	u.spend(1)
	facts := u.state.facts
	switch {
	case x == y || facts[u.of(opIs, "", x, y)] == u.yes || facts[u.of(opIs, "", y, x)] == u.yes:
		return true
	case x.isComparison() != y.isComparison():
		return u.tested(u.state, x) == u.tested(u.state, y)
	case x.made == nil || y.made == nil:
		return x.alike(y) && slices.EqualFunc(x.args, y.args, u.same)
	case u.paired[x] != nil || u.paired[y] != nil:
		return u.paired[x] == u.paired[y]
	case x.made.text != y.made.text:
		return false
	}
	n, m := len(x.made.args), len(y.made.args)
	if !slices.EqualFunc(x.args[:n], y.args[:m], u.same) || x.made.other != nil && !u.sameFunction(x, y) {
		return false
	}
	symbol := u.fresh(opSymbol)
	u.paired[x], u.paired[y] = symbol, symbol
	return true
}

// sameFunction compares two closures, given what they have captured.
func (u unifier) sameFunction(x, y *value) bool {
	if old, now := x.made.parameters, y.made.parameters; old != nil && now != nil &&
		!slices.EqualFunc(old, now, func(a, b *pyast.Node) bool { return a.Text == b.Text }) {
		return false
	}
	var captured, private [2][]*value
	for side, f := range []*value{x, y} {
		captured[side] = f.args[len(f.made.args):]
		for _, v := range captured[side] {
			if v.private && !slices.Contains(private[side], v) {
				private[side] = append(private[side], v)
			}
		}
	}
	if !slices.EqualFunc(private[0], private[1], u.same) {
		return false
	}
	inner, to := u.start(x.made.other, y.made.other), maps.Clone(u.paired)
	for side, at := range inner.at {
		for i, r := range at.live {
			inner.registers[side][r] = u.replace(captured[side][i], to)
		}
	}
	u.state.inside = u.explore(inner)
	return len(u.state.inside) == 0
}
