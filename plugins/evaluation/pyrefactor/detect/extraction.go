package detect

import (
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
)

// newSplitter returns a splitter whose helpers are the given functions. A use
// that cannot be resolved counts if just one of them has its name.
func newSplitter(helpers []*project.Def) *Splitter {
	set, byName := map[*project.Def]bool{}, map[string][]*project.Def{}
	for _, h := range helpers {
		set[h] = true
		byName[h.Name] = append(byName[h.Name], h)
	}
	return &Splitter{
		IsHelper: func(def *project.Def) bool { return set[def] },
		Guess: func(ref *project.Ref) *project.Def {
			if same := byName[ref.Name]; len(same) == 1 && ref.Call != nil {
				return same[0]
			}
			return nil
		},
	}
}

func (d *diff) findSplits() {
	extractions := newSplitter(d.added[project.Function])
	inlinings := newSplitter(d.removed[project.Function])
	for _, p := range d.pairs {
		if p.before.Kind != project.Function || p.before.Body.Hash() == p.after.Body.Hash() {
			continue
		}
		if !d.afford(len(d.bag(p.before)) + len(d.bag(p.after))) {
			break
		}
		for _, h := range extractions.Takers(extractions.Split(p.before, p.after)) {
			helper := h.Def
			switch {
			case p.after.Within(helper.Parent) &&
				(helper.Parent.Kind != project.Module || p.after.Parent.Kind != project.Class):
				d.report(lang.ExtractMethod, p.before, helper)
			case d.bag(helper).Size() >= lang.MinDistinctive:
				d.report(lang.ExtractAndMoveMethod, p.before, helper)
			default:
				continue
			}
			d.findRenamesInHelper(p, helper)
		}
		for _, h := range inlinings.Takers(inlinings.Split(p.after, p.before)) {
			kind := lang.MoveAndInlineMethod
			if p.before.Within(h.Def.Parent) {
				kind = lang.InlineMethod
			}
			d.report(kind, h.Def, p.after)
		}
	}
	d.Truncated = d.Truncated || extractions.spent() || inlinings.spent()
}
