package detect

import "assay/plugins/lang/python/project"

func (d *diff) pairFunctions() {
	d.findSwaps()
	renamed := func(a, b *project.Def) { d.report(RenameMethod, a, b) }
	d.pairBest(project.Function, d.renameScore, renamed)
	d.pairBest(project.Function, d.moveScore, func(a, b *project.Def) {
		// A nested function that goes along with the code around it has not been moved by itself.
		if a.Parent.Kind != project.Function || b.Parent.Kind != project.Function {
			d.report(d.moveType(a, b), a, b)
		}
	})
	// Linking a function pairs the scopes of the functions nested in it.
	d.pairBest(project.Function, d.renameScore, renamed)
}

func (d *diff) renameScore(a, b *project.Def) float64 {
	if d.next[a.Parent] != b.Parent || a.Name == b.Name || a.Accessor() != b.Accessor() {
		return 0
	}
	if !d.afford(30 + len(a.Params) + len(b.Params)) {
		return 0
	}
	// Where the body changed too, the name, the parameters and the callers still tell.
	score := d.survival(a, b) + wordLikeness(a.Name, b.Name)/4 + dice(parameterNames(a), parameterNames(b))/8
	if d.swapped[[2]string{a.Name, b.Name}] {
		score += 0.4
	}
	return atLeast(minRenamed, score)
}

// survival is likeness that forgives half of what b added to a.
func (d *diff) survival(a, b *project.Def) float64 {
	score := d.likeness(a, b)
	if score == 0 || d.bag(a).Size() < minDistinctive {
		return score
	}
	return max(score, (score+d.bag(a).ShareIn(d.bag(b)))/2)
}

func parameterNames(def *project.Def) Bag {
	names := Bag{}
	for _, p := range def.Explicit() {
		names[p.Name]++
	}
	return names
}

// findSwaps notes the pairs of names of which some caller dropped the first and took up the second.
func (d *diff) findSwaps() {
	gone, fresh := namesOf(unpaired(d.old, d.next, project.Function)), namesOf(unpaired(d.fresh, d.prev,
		project.Function))
	for _, p := range d.pairs {
		was, is := usedNames(p.before, gone), usedNames(p.after, fresh)
		if !d.afford(100 * len(was) * len(is)) {
			return
		}
		for from := range was {
			for to := range is {
				d.swapped[[2]string{from, to}] = true
			}
		}
	}
}

func namesOf(defs []*project.Def) map[string]bool {
	names := map[string]bool{}
	for _, def := range defs {
		names[def.Name] = true
	}
	return names
}

func usedNames(def *project.Def, among map[string]bool) map[string]bool {
	names := map[string]bool{}
	for _, ref := range def.Refs {
		if among[ref.Name] && ref.Call != nil {
			names[ref.Name] = true
		}
	}
	return names
}

func (d *diff) moveScore(a, b *project.Def) float64 {
	if d.next[a.Parent] == b.Parent || a.Accessor() != b.Accessor() {
		return 0
	}
	if a.Name == b.Name {
		return atLeast(minMoved, d.survival(a, b)) * 2
	}
	if d.bag(a).Size() < minDistinctive {
		return 0
	}
	return atLeast(minMovedRenamed, d.likeness(a, b))
}

func (d *diff) moveType(a, b *project.Def) string {
	home := d.next[a.Parent]
	switch {
	case home != nil && home.Inherits(b.Parent):
		return PullUpMethod
	case home != nil && b.Parent.Inherits(home):
		return PushDownMethod
	case a.Name == b.Name:
		return MoveMethod
	}
	return MoveAndRenameMethod
}
