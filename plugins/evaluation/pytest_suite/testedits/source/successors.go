package source

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

const (
	// Candidates whose scores are this close are equally good successors.
	tie = 0.03
	// Among more candidates than this, a successor must be tied to the old definition by a name.
	maxCandidates = 1000
)

// Successors lists what tests may use in place of a definition that is gone, or only forwards.
//
// It is not the one best guess of a [lang.Matching]: two functions may merge into one, an alias
// may stay behind, and the code that was cut out of a function must lose to the function.
func (c *Change) Successors(old *project.Def) []*project.Def { return c.successorsWith(old, nil) }

// successorsWith also considers a definition in a file that the patch did not touch.
func (c *Change) successorsWith(old, proposed *project.Def) []*project.Def {
	if c.New.At(proposed) != nil {
		proposed = nil
	}
	key := [2]Place{PlaceOf(old), PlaceOf(proposed)}
	found, known := c.successors[key]
	if !known && c.Old.At(old) != nil {
		found = c.best(old, proposed)
		c.successors[key] = found
	}
	return found
}

func (c *Change) best(old, proposed *project.Def) []*project.Def {
	candidates, replaces := c.candidates(old, proposed)
	scores, helpers := map[*project.Def]float64{}, Set{}
	candidates = Filter(candidates, func(d *project.Def) bool {
		scores[d] = c.score(old, d, replaces(d))
		if scores[d] > 0 && c.IsAdded(d) {
			maps.Copy(helpers, c.mentionsOf(d).Minus(Set{Name(d): true}))
		}
		return scores[d] > 0
	})
	// A helper that was cut out of the successor is not the successor, or tests could go round the rest.
	candidates = Filter(candidates, func(d *project.Def) bool {
		return replaces(d) || Name(d) == Name(old) || !helpers[Name(d)]
	})
	// Nor is a copy that the source does not use.
	copies, top := map[string]int{}, 0.0
	for _, d := range Filter(candidates, isTopLevel) {
		copies[d.Name]++
	}
	for _, d := range candidates {
		if isTopLevel(d) && copies[d.Name] > 1 && c.isUsed(d) {
			scores[d]++
		}
		top = max(top, scores[d])
	}
	candidates = Filter(candidates, func(d *project.Def) bool { return scores[d] >= top-tie })
	return slices.Clone(candidates[:min(len(candidates), maxCandidates)])
}

// candidates also returns a test of whether the source uses one in place of old.
func (c *Change) candidates(old, proposed *project.Def) ([]*project.Def, func(*project.Def) bool) {
	c.Checkpoint()
	replaces := func(d *project.Def) bool {
		return slices.ContainsFunc(c.replacements()[Name(old)], func(names Set) bool { return names[Name(d)] })
	}
	found := Filter(append(slices.Clip(c.touched), proposed), func(d *project.Def) bool {
		return d != nil && d.Kind == old.Kind && PlaceOf(d) != PlaceOf(old)
	})
	if len(found) > maxCandidates {
		found = Filter(found, func(d *project.Def) bool {
			return Name(d) == Name(old) || replaces(d) || strings.HasSuffix(d.Path, path.Base(old.Path))
		})
	}
	if c.IsGone(old) {
		return found, replaces
	}
	found = Filter(found, func(d *project.Def) bool { return c.forwards(old, d) })
	return found, func(*project.Def) bool { return true }
}

// forwards reports whether all that is left in a definition's place is an alias of another, or a thin wrapper.
func (c *Change) forwards(old, to *project.Def) bool {
	left := c.New.At(old)
	return c.IsAdded(to) && c.mentionsOf(left)[Name(to)] && !c.mentionsOf(old)[Name(to)] &&
		c.Likeness(c.Bag(old), c.Bag(to)) > max(c.Likeness(c.Bag(old), c.Bag(left)), 0.6)
}

// score goes by what callers use now, then by name, then by likeness. It is 0 if d cannot be the successor.
func (c *Change) score(old, d *project.Def, replaces bool) float64 {
	added, sameName, beside := c.IsAdded(d), Name(d) == Name(old), PlaceOf(d.Parent) == PlaceOf(old.Parent)
	alike := c.Likeness(c.Bag(old), c.Bag(d))
	var fits bool
	switch {
	case added:
		alike = max(alike, c.likenessWithHelpers(old, d))
		fits = replaces || sameName || alike >= 0.5 || beside && c.isOnlySwap(old, d)
	case old.Kind == project.Variable:
		fits = (replaces || sameName) && alike == 1
	default:
		fits = alike >= 0.9 || replaces && alike >= 0.4 || (sameName || c.New.At(d) != nil) && alike >= 0.6
	}
	return points(fits, 0.01+alike+points(replaces, 2)+points(sameName, 0.5)+
		points(sameName && isTopLevel(old), 0.5)+points(added, 0.3)+points(beside, 0.2))
}

func points(earned bool, value float64) float64 {
	if earned {
		return value
	}
	return 0
}

func isTopLevel(d *project.Def) bool { return d.Parent != nil && d.Parent.Kind == project.Module }

// likenessWithHelpers counts the new definitions that d uses as part of it.
func (c *Change) likenessWithHelpers(old, d *project.Def) float64 {
	bag := maps.Clone(c.Bag(d))
	for name := range c.mentionsOf(d) {
		for _, helper := range c.Added(name) {
			if name != Name(d) && helper.Kind == d.Kind {
				bag.Add(c.Bag(helper), 1)
			}
		}
	}
	return c.Likeness(c.Bag(old), bag)
}

// isOnlySwap reports whether nothing else of their kind left or joined the owner of old and d.
func (c *Change) isOnlySwap(old, d *project.Def) bool {
	return !slices.ContainsFunc(slices.Concat(old.Parent.Declarations(), d.Parent.Declarations()),
		func(peer *project.Def) bool {
			return peer != old && peer != d && peer.Kind == d.Kind && (c.IsGone(peer) || c.IsAdded(peer))
		})
}

func (c *Change) isUsed(d *project.Def) bool {
	return c.mentionsOf(cmp.Or(c.New.At(d.Parent), d))[d.Name] ||
		slices.ContainsFunc(c.newPaths()[d.Name], func(name string) bool {
			return c.New.Resolve(name).Is(Target{Def: d})
		})
}

// findNewPaths lists the dotted names in the changed source, by their last part.
func (c *Change) findNewPaths() map[string][]string {
	found := map[string][]string{}
	for _, m := range c.New.Modules {
		for _, name := range m.Uses().Paths() {
			found[project.Last(name)] = append(found[project.Last(name)], name)
		}
	}
	return found
}

// findReplacements lists, for each name that some code stopped using, the names that this code took up.
func (c *Change) findReplacements() map[string][]Set {
	used := func(d *project.Def) Set {
		if d.Kind == project.Function {
			return c.mentionsOf(d)
		}
		return Mentions(pyast.Nodes(func(n *pyast.Node) bool { return n.IsDefinition() || n.IsProse() }, d.Node))
	}
	found := map[string][]Set{}
	for _, d := range slices.Concat(c.New.Modules, c.touched) {
		if was := c.Old.At(d); was != nil {
			had, has := used(was), used(d)
			takenUp := has.Minus(had)
			for name := range had.Minus(has) {
				found[name] = append(found[name], takenUp)
			}
		}
	}
	return found
}
