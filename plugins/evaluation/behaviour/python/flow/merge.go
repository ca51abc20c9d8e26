package flow

import "slices"

// merge returns a state that covers two, and keeps what they have in common.
func (p *proof) merge(a, b *state) *state {
	a, b = p.shareObjects(a), p.shareObjects(b)
	m, vector := merger{p, map[[2]*value]*value{}}, a.vector()
	for i, y := range b.vector() {
		vector[i] = m.join(vector[i], y)
	}
	out := a.with(vector)
	clear(out.facts)
	p.spend(len(m.joined) + len(a.facts)*len(b.facts)/4)
	for x, first := range a.facts {
		for y, second := range b.facts {
			if !m.canJoin(x, y) {
				continue
			}
			out.facts[m.join(x, y)] = first
			if first != second {
				out.facts[m.join(x, y)] = p.none
			}
		}
	}
	return out
}

type merger struct {
	*proof
	joined map[[2]*value]*value
}

// join returns what x and y have in common, with a symbol wherever they differ.
func (m merger) join(x, y *value) *value {
	pair := [2]*value{x, y}
	switch {
	case m.joined[pair] != nil:
	case x.alike(y):
		args := make([]*value, len(x.args))
		for i := range args {
			args[i] = m.join(x.args[i], y.args[i])
		}
		m.joined[pair] = m.like(x, args)
	case x.mayBeUnbound() || y.mayBeUnbound():
		m.joined[pair] = m.fresh(opMaybe)
	default:
		m.joined[pair] = m.fresh(opSymbol)
	}
	return m.joined[pair]
}

// canJoin reports whether join would need no symbol but those that it has used.
func (m merger) canJoin(x, y *value) bool {
	if m.joined[[2]*value{x, y}] != nil {
		return true
	}
	if x.isSymbol() || !x.alike(y) || !slices.EqualFunc(x.args, y.args, m.canJoin) {
		return false
	}
	m.join(x, y) // So that a part that occurs twice is looked at once.
	return true
}

// shareObjects pairs the new objects of the two sides that look the same, since a merge may lose sight of them.
func (p *proof) shareObjects(s *state) *state {
	s = s.clone()
	for _, x := range s.at[0].live {
		for _, y := range s.at[1].live {
			if a, b := s.registers[0][x], s.registers[1][y]; a.private && b.private {
				p.unify(s, a, b)
			}
		}
	}
	return s
}
