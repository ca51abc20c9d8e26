package lang

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// candidates is all that there is to match in a change.
type candidates struct {
	files  []FileChange
	unread map[string]error
	// kept, gone and added are the profiles of the files.
	kept        [][2]*Profile
	gone, added []*Profile
	// old and fresh are all profiles, outer before inner.
	old, fresh []*Profile
	// oldSymbols and freshSymbols start with those that are profiled.
	oldSymbols, freshSymbols []*Symbol
	profiled                 map[*Symbol]bool
}

func readCandidates(files []FileChange) *candidates {
	c := &candidates{unread: map[string]error{}, profiled: map[*Symbol]bool{}}
	for _, f := range files {
		if f.Language() != nil {
			c.add(f)
		}
	}
	c.oldSymbols, c.freshSymbols = c.markProfiled(c.old), c.markProfiled(c.fresh)
	isProfiled := func(s *Symbol) bool { return c.profiled[s] }
	for _, f := range c.files {
		c.oldSymbols = append(c.oldSymbols, slices.DeleteFunc(slices.Clone(f.Before.Symbols()), isProfiled)...)
		c.freshSymbols = append(c.freshSymbols, slices.DeleteFunc(slices.Clone(f.After.Symbols()), isProfiled)...)
	}
	return c
}

func (c *candidates) add(f FileChange) {
	c.files = append(c.files, f)
	a, errA := profileOf(f.Before)
	b, errB := profileOf(f.After)
	if err := cmp.Or(errB, errA); err != nil {
		c.unread[f.Path] = err
	}
	// A file that cannot be read on one side would look deleted or new.
	if a == nil && errA != nil || b == nil && errB != nil {
		return
	}
	c.old, c.fresh = collect(c.old, a), collect(c.fresh, b)
	switch {
	case a != nil && b != nil:
		c.kept = append(c.kept, [2]*Profile{a, b})
	case a != nil:
		c.gone = append(c.gone, a)
	default:
		c.added = append(c.added, b)
	}
}

func collect(list []*Profile, p *Profile) []*Profile {
	if p == nil {
		return list
	}
	list = append(list, p)
	for _, inner := range p.Inner {
		inner.outer = p
		list = collect(list, inner)
	}
	return list
}

func (c *candidates) markProfiled(profiles []*Profile) []*Symbol {
	symbols := make([]*Symbol, len(profiles))
	for i, p := range profiles {
		symbols[i], c.profiled[p.Symbol] = p.Symbol, true
	}
	return symbols
}

// fingerprint is equal for candidates that give the same outcome. It lists the symbols
// too, since which of them are profiled depends on what is left of a language's budget.
func (c *candidates) fingerprint() []byte {
	var data []byte
	for _, side := range [][]*Symbol{c.oldSymbols, c.freshSymbols} {
		for _, s := range side {
			if s.Kind == Module {
				data = fmt.Appendf(data, "%q %s %x\n", s.File.Path, s.File.Language.Name(), sha256.Sum256(s.File.Text))
			}
			data = fmt.Appendln(data, s.Name, s.Start, c.profiled[s])
		}
		data = append(data, 0)
	}
	return data
}
