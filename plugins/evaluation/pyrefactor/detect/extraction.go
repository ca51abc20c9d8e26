package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// newSplitter returns a splitter whose helpers are the given functions. A use
// that cannot be resolved counts if just one of them has its name, or its name and owner.
func newSplitter(helpers []*project.Def) *Splitter {
	set, byName := map[*project.Def]bool{}, map[string][]*project.Def{}
	byOwner := map[[2]string][]*project.Def{}
	for _, h := range helpers {
		set[h] = true
		owned := [2]string{cmp.Or(h.Parent.Name, strings.TrimSuffix(path.Base(h.Path), ".py")), h.Name}
		byOwner[owned] = append(byOwner[owned], h)
		byName[h.Name] = append(byName[h.Name], h)
	}
	return &Splitter{
		IsHelper: func(def *project.Def) bool { return set[def] },
		Guess: func(ref *project.Ref) *project.Def {
			same := byName[ref.Name]
			// Every class has a name like __init__, so its being the only new one says nothing.
			if len(same) > 1 || strings.HasSuffix(ref.Name, "__") {
				same = byOwner[[2]string{ownerName(ref), ref.Name}]
			}
			if len(same) == 1 && ref.Call != nil {
				return same[0]
			}
			return nil
		},
	}
}

// ownerName returns the name that stands before the dot in ref. For super(), it is that of the first base.
func ownerName(ref *project.Ref) string {
	if ref.Node.Kind != pyast.Attribute {
		return ""
	}
	object := ref.Node.Kids[0]
	if object.Kind == pyast.Call && object.Kids[0].Is(pyast.Name, "super") && ref.In.Receiver() != "" {
		if bases := ref.In.Parent.Node.Kids[0].Kids; len(bases) > 0 {
			return bases[0].Text
		}
	}
	return object.Text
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
			case calledFromNested(h, p.after, p.before), sharesOnlyAStub(helper, p.after):
				continue
			case helper.Name == p.before.Name && helper.Within(p.after):
				continue // It is the function itself, with a new one around it.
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
			if calledFromNested(h, p.before, p.after) || sharesOnlyAStub(h.Def, p.before) {
				continue
			}
			kind := lang.MoveAndInlineMethod
			if p.before.Within(h.Def.Parent) {
				kind = lang.InlineMethod
			}
			d.report(kind, h.Def, p.after)
		}
	}
	d.Truncated = d.Truncated || extractions.spent() || inlinings.spent()
}

// sharesOnlyAStub reports whether helper only says that it is not implemented, and rest does more than hand on to it.
// All stubs are alike, so one that got a body has not given its code to another.
func sharesOnlyAStub(helper, rest *project.Def) bool {
	return len(helper.Body.Kids) == 1 && helper.Body.Kids[0].Kind == "raise_statement" &&
		helper.Code(nil)[lang.NameKey("NotImplementedError")] > 0 && len(rest.Body.Kids) > 1
}

// calledFromNested reports whether only functions inside rest call h, and whole has them too.
// The split is then theirs, and is found when they are compared.
func calledFromNested(h *Helper, rest, whole *project.Def) bool {
	for h.Via != nil {
		h = h.Via
	}
	return !slices.ContainsFunc(h.Calls, func(ref *project.Ref) bool {
		return ref.In == rest || ref.In.Kind != project.Function ||
			whole.Find(strings.TrimPrefix(ref.In.Qual, rest.Qual+".")) == nil
	})
}
