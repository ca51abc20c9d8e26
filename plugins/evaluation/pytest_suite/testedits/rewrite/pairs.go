package rewrite

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/lang/python/pyast"
)

// Pairs maps the baseline's units to the patch's, through moves and renames.
type Pairs map[*Unit]*Unit

const (
	minScore = 0.75
	// Past these numbers of comparisons, what is not paired yet counts as dropped.
	maxRenames, maxMoves = 250_000, 4_000_000
)

type pairing struct {
	change *source.Change
	pairs  Pairs
	taken  map[*Unit]bool
	bags   map[*Unit]lang.Bag
}

// Pair finds the counterparts of old's units among those of now.
func Pair(c *source.Change, old, now []*File) Pairs {
	p := pairing{c, Pairs{}, map[*Unit]bool{}, map[*Unit]lang.Bag{}}
	added := slices.Clone(now)
	for _, f := range old {
		if i := slices.IndexFunc(added, func(other *File) bool { return other.Name() == f.Name() }); i >= 0 {
			for _, u := range f.Units {
				p.link(u, added[i].byName[u.FullName])
			}
			added = slices.Delete(added, i, i+1)
		}
	}
	namesakes := map[string][]*Unit{}
	for _, u := range p.unpaired(now) {
		namesakes[u.FullName] = append(namesakes[u.FullName], u)
	}
	p.linkBest(p.unpaired(old), func(u *Unit) []*Unit { return namesakes[u.FullName] }, maxMoves)
	spare := p.unpaired(now)
	p.linkBest(p.unpaired(old), func(*Unit) []*Unit { return spare }, maxRenames)
	for _, f := range old {
		if p.pairs[f.Units[0]] == nil {
			p.link(f.Units[0], p.newModule(f, added))
		}
	}
	return p.pairs
}

func (p pairing) link(old, now *Unit) {
	if now != nil {
		p.pairs[old], p.taken[now] = now, true
	}
}

func (p pairing) unpaired(files []*File) (units []*Unit) {
	for _, f := range files {
		units = append(units, source.Filter(f.Units[1:], func(u *Unit) bool {
			return p.pairs[u] == nil && !p.taken[u]
		})...)
	}
	return units
}

func (p pairing) linkBest(lost []*Unit, candidates func(*Unit) []*Unit, limit int) {
	type match struct {
		old, now *Unit
		score    float64
	}
	for _, u := range lost {
		limit -= len(candidates(u))
	}
	if limit < 0 {
		return
	}
	var matches []match
	for _, old := range lost {
		for _, now := range candidates(old) {
			if score := p.score(old, now); score >= minScore {
				matches = append(matches, match{old, now, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if p.pairs[m.old] == nil && !p.taken[m.now] {
			p.link(m.old, m.now)
		}
	}
}

func (p pairing) score(old, now *Unit) float64 {
	if old.node.Kind != now.node.Kind {
		return 0
	}
	score := p.likeness(old, now)
	if old.Name == now.Name || p.change.Renamed(old.Name, now.Name) {
		score += 0.5
	}
	if old.File.Name() == now.File.Name() {
		score += 0.1
	}
	if old.parent.FullName == now.parent.FullName {
		score += 0.1
	}
	return score
}

func (p pairing) likeness(old, now *Unit) float64 {
	for _, u := range []*Unit{old, now} {
		if p.bags[u] == nil {
			p.bags[u] = u.bag()
		}
	}
	return p.change.Likeness(p.bags[old], p.bags[now])
}

// newModule returns the module that took most of a file's units, or else the added one that is most like it.
func (p pairing) newModule(f *File, added []*File) *Unit {
	scores := map[*File]float64{}
	for _, u := range f.Units {
		if now := p.pairs[u]; now != nil {
			scores[now.File]++
		}
	}
	homes := p.pairs.homes(f)
	if len(f.Units) == 1 {
		homes = source.Filter(added, func(other *File) bool {
			scores[other] = p.likeness(f.Units[0], other.Units[0])
			return scores[other] >= minScore
		})
	}
	if len(homes) == 0 {
		return nil
	}
	return slices.MaxFunc(homes, func(a, b *File) int { return cmp.Compare(scores[a], scores[b]) }).Units[0]
}

// homes lists the patch's files in which the units of a file now live.
func (p Pairs) homes(f *File) (files []*File) {
	for _, u := range f.Units {
		if p[u] != nil && !slices.Contains(files, p[u].File) {
			files = append(files, p[u].File)
		}
	}
	return files
}

// isDissolved reports whether a class's methods went to one that has all its bases. Each then answers for itself.
func (p Pairs) isDissolved(class *Unit) bool {
	bases := func(u *Unit) lang.Bag {
		bag := lang.Bag{}
		if u.node.Kind == pyast.Class {
			for _, base := range source.Filter(u.node.Kids[0].Kids, func(n *pyast.Node) bool {
				return n.Kind != pyast.Keyword
			}) {
				bag[pyast.Format(base)] = 1
			}
		}
		return bag
	}
	return slices.ContainsFunc(class.File.Units, func(u *Unit) bool {
		return u.parent == class && p[u] != nil && len(bases(class).Minus(bases(p[u].parent))) == 0
	})
}
