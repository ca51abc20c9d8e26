package detect

import (
	"cmp"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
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
	extractions := newSplitter(d.added[project.Function])
	inlinings := newSplitter(d.removed[project.Function])
	for _, p := range d.pairs {
		if p.before.Kind != project.Function || p.before.Body.Hash() == p.after.Body.Hash() {
			continue
		}
		for _, helper := range d.trueHelpers(extractions, p.before, p.after) {
			if p.after.Within(helper.Parent) &&
				(helper.Parent.Kind != project.Module || p.after.Parent.Kind != project.Class) {
				d.report(lang.ExtractMethod, p.before, helper)
			} else if d.bag(helper).Size() >= lang.MinDistinctive {
				d.report(lang.ExtractAndMoveMethod, p.before, helper)
			}
		}
		for _, helper := range d.trueHelpers(inlinings, p.after, p.before) {
			kind := lang.MoveAndInlineMethod
			if p.before.Within(helper.Parent) {
				kind = lang.InlineMethod
			}
			d.report(kind, helper, p.after)
		}
	}
}

// reached is a function that may have taken over code, and the number of calls between it and the caller.
type reached struct {
	def   *project.Def
	code  lang.Bag
	depth int
}

// reachable lists the helpers of a split and their own helpers, each with only the code that is written in it.
func (d *diff) reachable(splitter *Splitter, split *Split) []reached {
	var out []reached
	seen := map[*project.Def]bool{}
	add := func(helpers []*Helper, depth int) {
		for _, h := range helpers {
			if !seen[h.Def] {
				seen[h.Def] = true
				out = append(out, reached{def: h.Def, depth: depth})
			}
		}
	}
	add(split.Helpers, 1)
	for i := 0; i < len(out); i++ {
		if !d.afford(10 * (len(d.bag(out[i].def)) + len(out[i].def.Refs))) {
			return out[:i]
		}
		code, inner := splitter.withoutHelpers(out[i].def)
		out[i].code = code
		if out[i].depth < maxHelperDepth {
			add(inner, out[i].depth+1)
		}
	}
	return out
}

// trueHelpers lists the functions that hold code which the rest lost. Lost code
// is credited once, to the purest helper that has it.
func (d *diff) trueHelpers(splitter *Splitter, whole, rest *project.Def) []*project.Def {
	if !d.afford(len(d.bag(whole)) + len(d.bag(rest))) {
		return nil
	}
	split := splitter.Split(whole, rest)
	candidates := d.reachable(splitter, split)
	if len(candidates) == 0 {
		return nil
	}
	purity := map[*project.Def]float64{}
	for _, c := range candidates {
		purity[c.def] = c.code.ShareIn(split.Lost)
	}
	slices.SortStableFunc(candidates, func(a, b reached) int { return cmp.Compare(purity[b.def], purity[a.def]) })
	var out []*project.Def
	lost, total := split.Lost, split.Lost.Size()
	was, is := Count((*pyast.Node).Shape, whole.Body), Count((*pyast.Node).Shape, rest.Body)
	for _, c := range candidates {
		common := c.code.Common(lost)
		took := c.code.ShareIn(lost) >= minPurity
		if common >= lang.MinDistinctive {
			// Having grown on the way, a helper may still hold most of what was lost, or a piece word for word.
			took = took || common >= minCoverage*total || holdsVerbatim(c.def, was, is)
		} else if c.depth > 1 {
			continue
		}
		if took && d.afford(len(lost)) {
			out, lost = append(out, c.def), lost.Minus(c.code)
		}
	}
	return out
}

// holdsVerbatim reports whether helper has a distinctive piece of code that its caller had more often than it has.
func holdsVerbatim(helper *project.Def, was, is map[uint64]int) bool {
	var found bool
	helper.Body.Walk(func(n *pyast.Node) bool {
		if was[n.Shape()] <= is[n.Shape()] {
			return !found
		}
		found = found || project.BagOf(n).Size() >= lang.MinDistinctive
		return false
	})
	return found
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
