package detect

import (
	"cmp"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

const (
	// minPurity is the share of a helper's code that must have come from its caller.
	minPurity = 0.5
	// surePurity is the share from which that is no chance, unless far more was lost.
	surePurity = 0.8
	// minCoverage is the share of what the caller lost that a less pure helper must hold.
	minCoverage = 0.7
)

// reached is a helper with only the code that is written in it, and the number of calls between it and the rest.
type reached struct {
	*Helper
	own   lang.Bag
	depth int
}

// reachable lists the helpers of a split and their own helpers.
func (s *Splitter) reachable(split *Split) []reached {
	var out []reached
	seen := map[*project.Def]bool{}
	add := func(helpers []*Helper, via *Helper, depth int) {
		for _, h := range helpers {
			if !seen[h.Def] {
				seen[h.Def], h.Via = true, via
				out = append(out, reached{Helper: h, depth: depth})
			}
		}
	}
	add(split.Helpers, nil, 1)
	for i := 0; i < len(out); i++ {
		own, inner := s.withoutHelpers(out[i].Def)
		if !s.afford(10 * (len(own) + len(out[i].Def.Refs))) {
			return out[:i]
		}
		out[i].own = own
		if out[i].Via != nil {
			out[i].Code = s.expand(out[i].Def, out[i].depth)
		}
		if out[i].depth < maxHelperDepth {
			add(inner, out[i].Helper, out[i].depth+1)
		}
	}
	return out
}

// Takers lists the helpers, and the helpers of those, that hold code which the rest lost.
// Lost code is credited once, to the purest that has it.
func (s *Splitter) Takers(split *Split) []*Helper {
	candidates := s.reachable(split)
	if len(candidates) == 0 {
		return nil
	}
	purity := map[*project.Def]float64{}
	for _, c := range candidates {
		purity[c.Def] = c.own.ShareIn(split.Lost)
	}
	slices.SortStableFunc(candidates, func(a, b reached) int { return cmp.Compare(purity[b.Def], purity[a.Def]) })
	var out []*Helper
	lost, total := split.Lost, split.Lost.Size()
	was, is := Count((*pyast.Node).Shape, split.Whole.Body), Count((*pyast.Node).Shape, split.Rest.Body)
	kept := statementsOf(split.Rest, s.IsHelper)
	gone := without(statementsOf(split.Whole, nil), kept)
	for _, c := range candidates {
		common, share := c.own.Common(lost), c.own.ShareIn(lost)
		// A scrap, such as one field, says something only if it is most of what a direct call does.
		scrap := c.Code.Common(split.Lost) < min(lang.MinDistinctive, minPurity*c.Code.Size())
		if common == 0 || common < lang.MinDistinctive && (c.depth > 1 || scrap) {
			continue
		}
		from := s.originsOf(s.statementsAsCalled(c.Helper), gone, kept)
		// Where much was rewritten, a helper may share names with it by chance, but not statements.
		sure := share >= surePurity && (from.all == 1 || 3*common >= total)
		took := sure || share >= minPurity && (from.all == 1 || 2*from.moved >= from.all) ||
			from.moved > 1 && 2*from.moved > from.all
		if common >= lang.MinDistinctive {
			// Having grown on the way, a helper may still hold most of what was lost, or a piece word for word.
			took = took || common >= minCoverage*total || holdsVerbatim(c.Def, was, is)
		}
		if took && (from.copied <= from.moved || sure) && s.afford(len(lost)) {
			out, lost = append(out, c.Helper), lost.Minus(c.own)
		}
	}
	return out
}

// holdsVerbatim reports whether helper has a distinctive piece of code that its caller had more often than it has.
func holdsVerbatim(helper *project.Def, was, is map[uint64]int) bool {
	// A small part of a statement in a large helper, such as x.shape[0], is only an idiom.
	minPart := max(lang.MinDistinctive, min(2*lang.MinDistinctive, helper.Code(nil).Size()/3))
	isStatement := map[*pyast.Node]bool{}
	var found bool
	helper.Body.Walk(func(n *pyast.Node) bool {
		if was[n.Shape()] <= is[n.Shape()] {
			for _, k := range n.Kids {
				isStatement[k] = n.Kind == pyast.Block || n.Kind == pyast.Return
			}
			return !found
		}
		size := project.BagOf(n).Size()
		found = found || size >= minPart || isStatement[n] && size >= lang.MinDistinctive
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
