package lang

// linkShifted follows a series that was renumbered: one function has a new name, the next has the name that this
// one left, and so on. Neighbours in a series are alike, so only a body that is unchanged and has no equal counts.
// A ring is not followed, since swapped bodies are no renaming.
func (m *matcher) linkShifted(a, b *Profile, added []*Profile) {
	if len(added) == 0 {
		return
	}
	before, after := m.soleBodies(a), m.soleBodies(b)
	byName := map[string]*Profile{}
	for _, p := range b.Inner {
		byName[p.Name] = p
	}
	for _, now := range added {
		var chain [][2]*Profile
		for now != nil && after[now.Body] == now && len(chain) < len(after) && m.afford(10) {
			was := before[now.Body]
			if was == nil || was.Name == now.Name || was.code().Size() < MinDistinctive {
				break
			}
			chain, now = append(chain, [2]*Profile{was, now}), byName[was.Name]
		}
		// A single step may be an extraction or a plain rename, which other rules tell apart.
		for _, step := range chain {
			if len(chain) > 1 && m.partner[step[0]] == nil && m.partner[step[1]] == nil {
				m.link(step[0], step[1], RenameMethod)
			}
		}
	}
}

// soleBodies gives the unpaired functions of a scope by their body, but for those that share it.
func (m *matcher) soleBodies(scope *Profile) map[uint64]*Profile {
	sole, seen := map[uint64]*Profile{}, map[uint64]bool{}
	for _, p := range scope.Inner {
		if seen[p.Body] {
			delete(sole, p.Body)
		} else if isFunction(p) && p.Accessor == "" && m.partner[p] == nil {
			sole[p.Body] = p
		}
		seen[p.Body] = true
	}
	return sole
}
