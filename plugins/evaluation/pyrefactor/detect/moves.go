package detect

import (
	"cmp"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// minCopy is how alike two namesakes must be for one to be a copy of the other.
const minCopy = 0.8

// findRenamesAndMoves reports those of modules, then of classes, then of functions.
func (d *diff) findRenamesAndMoves() {
	byKind := func(a, b pair) int { return cmp.Compare(a.before.Kind, b.before.Kind) }
	for _, p := range slices.SortedStableFunc(slices.Values(d.pairs), byKind) {
		switch p.refactoring {
		case "":
		case lang.MoveMethod, lang.MoveAndRenameMethod:
			d.reportMove(p.refactoring, p.before, p.after)
		default:
			d.report(p.refactoring, p.before, p.after)
		}
	}
}

// reportMove tells a move along the line of inheritance from any other.
func (d *diff) reportMove(kind string, from, to *project.Def) {
	switch home := d.next[from.Parent]; {
	case home != nil && home.Inherits(to.Parent):
		kind = lang.PullUpMethod
	case home != nil && to.Parent.Inherits(home):
		kind = lang.PushDownMethod
	}
	d.report(kind, from, to)
}

// findMergedCopies finds the functions that are gone because a copy of them moved to
// a place that all can share. The matching pairs only one of the copies.
func (d *diff) findMergedCopies() {
	moved := map[string]*project.Def{}
	for _, p := range d.pairs {
		if p.refactoring == lang.MoveMethod {
			moved[p.after.Name] = p.after
		}
	}
	for _, f := range d.removed[project.Function] {
		to := moved[f.Name]
		if to != nil && f.Parent.Kind == to.Parent.Kind && d.afford(len(d.bag(f))+len(d.bag(to))) &&
			d.bag(f).Size() >= lang.MinDistinctive && d.bag(f).Dice(d.bag(to)) >= minCopy {
			d.reportMove(lang.MoveMethod, f, to)
		}
	}
}
