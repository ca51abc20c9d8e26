package detect

import "assay/plugins/lang/python/project"

func functionsOnlyIn(scope, other *project.Def) []*project.Def {
	var out []*project.Def
	for _, member := range scope.Defs {
		if member.Kind == project.Function && other.Member(member.Name) == nil {
			out = append(out, member)
		}
	}
	return out
}

// succeeded reports a chain of renames: a became one of the newcomers, and one
// of those that are gone took its name.
func (d *diff) succeeded(a, namesake *project.Def, gone, newcomers []*project.Def) bool {
	if len(gone) == 0 || len(newcomers) == 0 || a.Body.Shape() == namesake.Body.Shape() {
		return false
	}
	heir := d.closest(newcomers, func(b *project.Def) float64 { return d.resemblance(a, b) })
	forebear := d.closest(gone, func(old *project.Def) float64 { return d.resemblance(old, namesake) })
	if d.likeness(a, heir) < minRenamed || d.likeness(forebear, namesake) < minRenamed {
		return false
	}
	kept, chained := d.resemblance(a, namesake), d.resemblance(a, heir)
	return chained > kept && chained+d.resemblance(forebear, namesake) > kept+d.resemblance(forebear, heir)
}

func (d *diff) closest(among []*project.Def, score func(*project.Def) float64) *project.Def {
	best, top := among[0], 0.0
	for _, def := range among {
		if !d.afford(30 + len(def.Params)) {
			break
		}
		if s := score(def); s > top {
			best, top = def, s
		}
	}
	return best
}

// resemblance is likeness, with the parameters to tell near twins apart.
func (d *diff) resemblance(a, b *project.Def) float64 {
	return d.likeness(a, b) + dice(parameterNames(a), parameterNames(b))/4
}

// displaced reports whether a lives on as one of the newcomers, while other code took its name.
func (d *diff) displaced(a, namesake *project.Def, newcomers []*project.Def) bool {
	if len(newcomers) == 0 || a.Body.Shape() == namesake.Body.Shape() {
		return false
	}
	kept := d.likeness(a, namesake)
	for _, b := range newcomers {
		if !d.afford(0) {
			break
		}
		// A namesake that calls the newcomer is what an extraction leaves.
		if score := d.likeness(a, b); score >= minDisplaced && score > kept+0.2 &&
			d.bag(namesake)[nameKey(b.Name)] == 0 {
			return d.bag(a).Size() >= minDistinctive
		}
	}
	return false
}
