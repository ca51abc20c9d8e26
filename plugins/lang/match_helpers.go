package lang

// joinHelpers notes the whole code of those functions that call others among them.
func (m *matcher) joinHelpers(functions []*Profile) {
	byName := map[string]*Profile{}
	for _, p := range functions {
		byName[p.Name] = p
	}
	for _, p := range functions {
		seen := map[*Profile]bool{nil: true, p: true}
		for _, name := range p.Calls {
			helper := byName[name]
			if seen[helper] || helper.outer == p || !m.afford(len(p.code())+len(helper.code())) {
				continue
			}
			if m.whole[p] == nil {
				m.whole[p] = p.code().Minus(nil)
			}
			m.whole[p].Add(helper.code(), 1)
			seen[helper] = true
		}
	}
}

// likenessWithHelpers recognises a function that had a helper extracted from it, or inlined into it.
// It must keep some code of its own, or any new caller of a function would pass for that function.
func (m *matcher) likenessWithHelpers(a, b *Profile) float64 {
	if m.whole[a] == nil {
		a, b = b, a
	}
	whole := m.whole[a]
	if whole == nil || m.whole[b] != nil || !m.afford(len(whole)+len(b.code())) {
		return 0
	}
	// What the helper does not explain of b must be in a.
	own := b.code().Minus(whole.Minus(a.code()))
	if own.Common(a.code()) < max(MinDistinctive, own.Size()/2) {
		return 0
	}
	return whole.Dice(b.code())
}
