package detect

import (
	"slices"

	"assay/plugins/evaluation/pyrefactor/project"
	"assay/plugins/evaluation/pyrefactor/pyast"
)

// minPurity is the share of a helper's code that must have come from its caller.
const minPurity = 0.5

// minCoverage is the share of what the caller lost that a less pure helper must hold.
const minCoverage = 0.7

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
	extractions := newSplitter(unpaired(d.fresh, d.prev, project.Function))
	inlinings := newSplitter(unpaired(d.old, d.next, project.Function))
	for _, p := range d.pairs {
		if p.before.Kind != project.Function || p.before.Body.Hash() == p.after.Body.Hash() {
			continue
		}
		for _, helper := range d.trueHelpers(extractions, p.before, p.after) {
			if p.after.Within(helper.Parent) && (helper.Parent.Kind != project.Module || p.after.Parent.Kind != project.Class) {
				d.report(ExtractMethod, p.before, helper)
			} else if d.bag(helper).Size() >= minDistinctive {
				d.report(ExtractAndMoveMethod, p.before, helper)
			}
		}
		for _, helper := range d.trueHelpers(inlinings, p.after, p.before) {
			kind := MoveAndInlineMethod
			if p.before.Within(helper.Parent) {
				kind = InlineMethod
			}
			d.report(kind, helper, p.after)
		}
	}
}

func (d *diff) trueHelpers(splitter *Splitter, whole, rest *project.Def) []*project.Def {
	if !d.afford(len(d.bag(whole)) + len(d.bag(rest))) {
		return nil
	}
	var out []*project.Def
	split := splitter.Split(whole, rest)
	lost := split.Lost.Size()
	for _, h := range split.Helpers {
		if d.afford(2*len(h.Code)) && tookOver(split, h, lost) {
			out = append(out, h.Def)
		}
	}
	return out
}

// tookOver reports whether h is mostly code that the caller lost, or, having
// grown on the way, still holds most of what the caller lost.
func tookOver(split *Split, h *Helper, lost float64) bool {
	common := h.Code.Common(split.Lost)
	return split.Purity(h) >= minPurity || common >= minDistinctive && common >= minCoverage*lost
}

func (d *diff) findExtractedClasses() {
	classes := map[*project.Def]bool{}
	for _, class := range unpaired(d.fresh, d.prev, project.Class) {
		classes[class] = true
	}
	for _, p := range d.pairs {
		if p.before.Kind != project.Class || len(classes) == 0 {
			continue
		}
		for _, class := range Collaborators(p.after) {
			if classes[class] && d.afford(len(d.bag(p.before))+len(d.bag(class))) && len(MovedMembers(p.before, p.after, class)) > 0 {
				d.report(ExtractClass, p.before, class)
			}
		}
	}
}

// Collaborators lists the classes that the code of class names, but for its relatives.
func Collaborators(class *project.Def) []*project.Def {
	var out []*project.Def
	seen := map[*project.Def]bool{class: true}
	walkLive(class, nil, func(scope *project.Def) {
		for _, ref := range scope.Refs {
			other := ref.Resolve().Def
			if other == nil || other.Kind != project.Class || seen[other] {
				continue
			}
			seen[other] = true
			if !class.Inherits(other) && !other.Inherits(class) {
				out = append(out, other)
			}
		}
	})
	return out
}

// MovedMembers names the methods and fields that went, under the same name but
// for leading underscores, from a class to part. A method may stay as a delegate.
func MovedMembers(before, after, part *project.Def) []string {
	var out []string
	for _, method := range before.Defs {
		moved := memberLike(part, method.Name)
		if method.Kind != project.Function || method.Name == "__init__" || moved == nil || Likeness(method, moved) < minMoved {
			continue
		}
		if left := after.Member(method.Name); left == nil || Code(moved, nil).ShareIn(Code(method, nil).Minus(Code(left, nil))) >= minPurity {
			out = append(out, method.Name)
		}
	}
	for _, field := range before.Fields() {
		gone := !after.Binds(field) || after.Member(field) != nil
		if gone && slices.ContainsFunc(spellings(field), part.Binds) {
			out = append(out, field)
		}
	}
	return out
}

func spellings(name string) []string {
	if name[0] == '_' {
		return []string{name, name[1:]}
	}
	return []string{name, "_" + name}
}

func memberLike(class *project.Def, name string) *project.Def {
	for _, spelling := range spellings(name) {
		if member := class.Member(spelling); member != nil {
			return member
		}
	}
	return nil
}

// Count tallies a key, such as the shape, of every node under the given ones.
func Count(key func(*pyast.Node) uint64, nodes ...*pyast.Node) map[uint64]int {
	counts := map[uint64]int{}
	for _, root := range nodes {
		root.Walk(func(n *pyast.Node) bool {
			counts[key(n)]++
			return n.Kind != pyast.Func && n.Kind != pyast.Class
		})
	}
	return counts
}
