package detect

import (
	"cmp"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// minCopy is how alike two namesakes must be for one to be a copy of the other.
const minCopy = 0.8

// findRenamesAndMoves reports those of modules, then of classes, then of functions.
func (d *diff) findRenamesAndMoves() {
	dissolved := d.findDissolved()
	byKind := func(a, b pair) int { return cmp.Compare(a.before.Kind, b.before.Kind) }
	for _, p := range slices.SortedStableFunc(slices.Values(d.pairs), byKind) {
		switch home := p.before.Parent; {
		case dissolved[p.before]:
		case dissolved[home] && p.before.Kind == project.Function && p.after.Parent == d.next[home]:
			if p.before.Name != p.after.Name {
				d.report(lang.MoveAndRenameMethod, p.before, p.after)
			} else if project.Likeness(p.before, p.after) >= lang.MinMoved {
				d.report(lang.MoveMethod, p.before, p.after)
			}
		case p.refactoring == "":
		case p.refactoring == lang.MoveMethod, p.refactoring == lang.MoveAndRenameMethod:
			d.reportMove(p.refactoring, p.before, p.after)
		default:
			d.report(p.refactoring, p.before, p.after)
		}
	}
}

// reportMove tells a move along the line of inheritance from any other.
func (d *diff) reportMove(kind string, from, to *project.Def) {
	// Either class may exist on one side only.
	home, formerAway := d.next[from.Parent], d.previous[to.Parent]
	switch {
	case extends(home, to.Parent), home == nil && extends(from.Parent, formerAway):
		kind = lang.PullUpMethod
	case extends(to.Parent, home), home == nil && extends(formerAway, from.Parent):
		kind = lang.PushDownMethod
	}
	d.report(kind, from, to)
}

// extends is like [project.Def.Inherits], and goes by name where the import of a base leads out of sight.
func extends(class, base *project.Def) bool {
	if class == nil || base == nil || class.Kind != project.Class || base.Kind != project.Class {
		return false
	}
	return class.Inherits(base) || slices.ContainsFunc(class.Node.Kids[0].Kids, func(n *pyast.Node) bool {
		return n.Text == base.Name && (&project.Ref{Name: n.Text, Node: n, In: class.Parent}).Resolve().Def == nil
	})
}

// findDissolved returns the modules and classes that seem to have moved, but share less than half of their
// functions with what is in the new place. Those functions have moved then, and not what held them.
func (d *diff) findDissolved() map[*project.Def]bool {
	dissolved := map[*project.Def]bool{}
	for _, p := range d.pairs {
		if p.refactoring != lang.MoveClass {
			continue
		}
		var shared, all int
		for _, f := range slices.Concat(p.before.Defs, p.after.Defs) {
			if f.Kind != project.Function {
				continue
			}
			all++
			if now := d.next[f]; now != nil && now.Parent == p.after {
				shared += 2
			} else if now != nil && extends(p.after, now.Parent) {
				shared++ // It was pulled up, so the class still has it.
			}
		}
		dissolved[p.before] = 2*shared < all
	}
	return dissolved
}

// findCopies finds the moves of several copies to one place, and of one function to several places.
// The matching pairs only one of the copies.
func (d *diff) findCopies() {
	moved := map[string]pair{}
	for _, p := range d.pairs {
		if p.refactoring == lang.MoveMethod {
			moved[p.after.Name] = p
		}
	}
	for _, f := range d.removed[project.Function] {
		if to := moved[f.Name].after; d.isCopy(f, to) {
			d.reportMove(lang.MoveMethod, f, to)
		}
	}
	for _, f := range d.added[project.Function] {
		if p := moved[f.Name]; d.isCopy(f, p.after) && f.Parent != p.after.Parent &&
			f.Body.Shape() == p.before.Body.Shape() {
			d.reportMove(lang.MoveMethod, p.before, f)
		}
	}
}

func (d *diff) isCopy(f, of *project.Def) bool {
	return of != nil && f.Parent.Kind == of.Parent.Kind && d.afford(len(d.bag(f))+len(d.bag(of))) &&
		d.bag(f).Size() >= lang.MinDistinctive && d.bag(f).Dice(d.bag(of)) >= minCopy
}
