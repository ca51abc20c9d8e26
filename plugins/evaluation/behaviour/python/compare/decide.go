package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/sdk"
)

// decide gives a target's outcome, and the difference that would make it another if it were reproduced.
func (c *comparison) decide(target int, all []*result) (account.Outcome, *difference) {
	own := slices.IndexFunc(c.first.entries, func(e entry) bool { return e.Target == target })
	if own < 0 {
		return unaccounted("it could not be found and run"), nil
	}
	key := c.first.entries[own].Key
	results := c.bearingOn(target, key, all)
	var differences []*difference
	for _, r := range results {
		if r.differs != nil {
			differences = append(differences, r.differs)
		}
	}
	if differences != nil {
		d := slices.MinFunc(differences, simplestFirst)
		if d.certain {
			return unaccounted("it may differ: " + d.summary()), d
		}
		return unaccounted("it differs, perhaps only where no caller can tell: " + d.summary()), nil
	}
	why := "no call of it could be made on both trees"
	if slices.ContainsFunc(results, func(r *result) bool { return r.Entry != wholeTest }) {
		why = strings.Join(slices.Concat(
			unmet(c.patched.goals, target, results, "", func(r *result) *answer { return r.now }),
			unmet(c.second.goals, target, results, "old ", func(r *result) *answer { return r.old }),
		), "; ")
	}
	if why == "" {
		return account.Outcome{Account: sdk.Compared, Why: fmt.Sprintf("the same in %d calls", len(results))}, nil
	}
	if limit := c.first.limits[key]; limit != "" {
		why += "; an old call " + limit
	}
	return unaccounted(why), nil
}

// bearingOn picks the results that ran a target. A private function that differs in every recorded
// call has another contract now, so only its callers can judge it.
func (c *comparison) bearingOn(target int, key string, all []*result) []*result {
	goals, agrees, differs := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, g := range slices.Concat(c.second.goals, c.patched.goals) {
		goals[g.ID] = goals[g.ID] || g.Target == target
	}
	for _, r := range all {
		if r.doubt == recorded {
			agrees[r.Entry] = agrees[r.Entry] || r.differs == nil
			differs[r.Entry] = differs[r.Entry] || r.differs != nil
		}
	}
	ran := slices.DeleteFunc(slices.Clone(all), func(r *result) bool {
		if r.differs != nil && r.entry.Target >= 0 && !slices.Contains(r.entry.Serves, target) {
			// It counts against the target that was called.
			return true
		}
		return !slices.Contains(r.old.Entered, key) &&
			!slices.ContainsFunc(slices.Concat(r.old.Hits, r.now.Hits), func(id string) bool { return goals[id] })
	})
	kept := slices.DeleteFunc(slices.Clone(ran), func(r *result) bool {
		return (!r.entry.Public || r.now.Doubtful) && !r.entry.Variable && differs[r.Entry] && !agrees[r.Entry]
	})
	if slices.ContainsFunc(kept, func(r *result) bool { return r.Entry != wholeTest }) {
		return kept
	}
	return ran
}

func simplestFirst(a, b *difference) int {
	rank := func(d *difference) []int {
		return []int{
			slices.Index([]bool{d.certain, true}, true), int(max(d.doubt, plausible)),
			slices.Index([]bool{d.old.Plain, true}, true), len(d.edits), len(d.old.Arguments),
		}
	}
	return slices.Compare(rank(a), rank(b))
}

// unmet names the lines of one version whose goals no result met.
func unmet(goals []goal, target int, results []*result, version string, of func(*result) *answer) []string {
	hit, tested, noticed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range results {
		if r.Entry == wholeTest {
			mark(tested, of(r).Hits)
		} else {
			mark(hit, of(r).Hits)
		}
		mark(noticed, of(r).Noticed)
	}
	// A test checks less than a comparison does, so it stands in only where no call can.
	for _, g := range goals {
		hit[g.ID] = hit[g.ID] || tested[g.ID] && g.Closure && !strings.HasSuffix(g.ID, "equal case")
	}
	lines := map[string][]int{}
	for _, g := range goals {
		var what string
		switch {
		case g.Target != target:
			continue
		case g.Path == "":
			return []string{"its decorators differ"}
		case !hit[g.ID] && strings.HasSuffix(g.ID, "statement"):
			what = "no call ran"
		case !hit[g.ID] && strings.Contains(g.ID, " catches "):
			what = "no call raised all that is caught at"
		case !hit[g.ID]:
			what = "not every branch ran at"
		case g.Mutant && !noticed[g.ID]:
			what = "no call would have shown a mistake at"
		default:
			continue
		}
		what += " " + version + g.Path
		lines[what] = append(lines[what], g.Line)
	}
	var phrases []string
	for _, what := range slices.Sorted(maps.Keys(lines)) {
		phrases = append(phrases, what+":"+account.Spans(lines[what]))
	}
	return phrases
}
