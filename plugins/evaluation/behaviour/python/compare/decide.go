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
	likely := slices.DeleteFunc(slices.Clone(all), isUnlikely)
	results := c.bearingOn(target, key, likely)
	missed := c.missed(target, results)
	if len(missed) > 0 && firstOf(results) == nil {
		// Contrived cases count only where no likely one would do, since they may differ where no caller could.
		needed := slices.DeleteFunc(slices.Clone(all), func(r *result) bool {
			return isUnlikely(r) && !slices.ContainsFunc(missed, func(m miss) bool { return m.wants(r) })
		})
		results = c.bearingOn(target, key, needed)
		missed = c.missed(target, results)
	}
	switch d := firstOf(results); {
	case d != nil && d.certain:
		return unaccounted("it may differ: " + d.summary()), d
	case d != nil:
		return unaccounted("it differs, perhaps only where no caller can tell: " + d.summary()), nil
	}
	why := "no call of it could be made on both trees"
	if slices.ContainsFunc(results, func(r *result) bool { return r.Entry != wholeTest }) {
		why = describe(missed)
		for _, m := range missed {
			fmt.Fprintf(c.log, "[assay: still open: %s %s]\n", m.what, m.ID)
		}
	}
	if why == "" {
		return account.Outcome{Account: sdk.Compared, Why: fmt.Sprintf("the same in %d calls", len(results))}, nil
	}
	if limit := c.first.limits[key]; limit != "" {
		why += "; an old call " + limit
	}
	return unaccounted(why), nil
}

// isUnlikely is true of a contrived case, unless it differs with no condition forced: a number may well be negative,
// and a call may well raise what a handler catches.
func isUnlikely(r *result) bool {
	return r.doubt == contrived && (r.differs == nil || !r.isFree())
}

// isFree reports whether a case forces no condition, and sets no field.
func (r *result) isFree() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(r.edits)), func(path string) bool {
		return isField(path) || strings.HasPrefix(path, steers) && !strings.HasSuffix(path, raises)
	})
}

// firstOf gives the simplest difference, or nil.
func firstOf(results []*result) (first *difference) {
	for _, r := range results {
		if r.differs != nil && (first == nil || simplestFirst(r.differs, first) < 0) {
			first = r.differs
		}
	}
	return first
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
