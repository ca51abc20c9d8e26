package lang

import "maps"

// RenamedFields compares the [Profile.Fields] of two versions of a class. It pairs
// a field that is gone with a new one, if they alone among those have their value.
func RenamedFields(before, after map[string]uint64) map[string]string {
	onlyIn := func(fields, other map[string]uint64) map[uint64][]string {
		byValue := map[uint64][]string{}
		for name, value := range fields {
			if _, both := other[name]; !both && value != 0 {
				byValue[value] = append(byValue[value], name)
			}
		}
		return byValue
	}
	renamed, added := map[string]string{}, onlyIn(after, before)
	for value, gone := range onlyIn(before, after) {
		if len(gone) == 1 && len(added[value]) == 1 {
			renamed[gone[0]] = added[value][0]
		}
	}
	return renamed
}

// noteRenames remembers the names that the code of other definitions may have followed.
func (m *matcher) noteRenames(a, b *Profile) {
	if a.Name != b.Name {
		m.renamed[NameKey(a.Name)] = NameKey(b.Name)
	}
	for from, to := range RenamedFields(a.Fields, b.Fields) {
		m.renamed[NameKey(from)] = NameKey(to)
	}
}

// followed returns old code with the renames that are known so far, where the new code has made them.
func (m *matcher) followed(old, now Bag) Bag {
	var out Bag
	for from, had := range old {
		to, known := m.renamed[from]
		if weight := min(had-now[from], now[to]-old[to]); known && weight > 0 {
			if out == nil {
				out = maps.Clone(old)
			}
			out[from] -= weight
			out[to] += weight
		}
	}
	if out == nil {
		return old
	}
	return out
}
