package compare

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/account"
)

// miss is a goal that no result met.
type miss struct {
	goal
	// what starts a phrase, which the goal's place ends.
	what string
	// old is true in the older version.
	old bool
}

func (r *result) side(old bool) *answer {
	if old {
		return r.old
	}
	return r.now
}

// wants reports whether a contrived case could meet the goal.
func (m miss) wants(r *result) bool {
	return slices.Contains(r.side(m.old).Hits, m.ID) || m.isAimedAtBy(r)
}

func (m miss) isAimedAtBy(r *result) bool {
	value, steered := r.edits[m.Point]
	return steered && strings.HasSuffix(m.ID, " "+value)
}

// isRuledOut is true of a condition's value if the same condition stands earlier on the way: a case that got
// here does not once it is steered to that value.
func (m miss) isRuledOut(results []*result) bool {
	condition := m.ID[:strings.LastIndex(m.ID, " ")+1]
	getsHere := func(r *result) bool {
		return slices.ContainsFunc(r.side(m.old).Hits, func(id string) bool { return strings.HasPrefix(id, condition) })
	}
	return slices.ContainsFunc(results, func(steered *result) bool {
		if !m.isAimedAtBy(steered) || getsHere(steered) {
			return false
		}
		edits := maps.Clone(steered.edits)
		delete(edits, m.Point)
		return slices.ContainsFunc(results, func(r *result) bool {
			return r.site == steered.site && maps.Equal(r.edits, edits) && getsHere(r)
		})
	})
}

// missed lists a target's, in the patched version and then in the older one.
func (c *comparison) missed(target int, results []*result) []miss {
	return slices.Concat(unmet(c.patched.goals, target, results, false), unmet(c.second.goals, target, results, true))
}

func unmet(goals []goal, target int, results []*result, old bool) (missed []miss) {
	hit, tested, noticed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	reorganised := slices.ContainsFunc(results, func(r *result) bool { return r.reorganised })
	for _, r := range results {
		a := r.side(old)
		if r.Entry == wholeTest {
			mark(tested, a.Hits)
		} else {
			mark(hit, a.Hits)
		}
		mark(noticed, a.Noticed)
		if !reorganised {
			mark(noticed, a.Faint)
		}
	}
	for _, g := range goals {
		// A test checks less than a comparison does, so it stands in only where no call can.
		reached := hit[g.ID] || tested[g.ID] && g.Closure && !strings.HasSuffix(g.ID, "equal case")
		m := miss{goal: g, old: old}
		switch {
		case g.Target != target, !reached && m.isRuledOut(results):
			continue
		case g.ID == "decorators":
			m.what = "its decorators differ"
		case g.ID == "order":
			m.what = "statements that depend on each other changed places at"
		case !reached && (strings.HasSuffix(g.ID, "statement") || strings.HasSuffix(g.ID, "change")):
			m.what = "no call ran"
		case !reached && strings.Contains(g.ID, " catches "):
			m.what = "no call raised all that is caught at"
		case !reached:
			m.what = "not every branch ran at"
		case g.Mutant && !noticed[g.ID]:
			m.what = "no call would have shown a mistake at"
		default:
			continue
		}
		if old && g.Path != "" {
			m.what += " old"
		}
		missed = append(missed, m)
	}
	return missed
}

// describe names the lines of each kind of miss.
func describe(missed []miss) string {
	lines := map[string][]int{}
	for _, m := range missed {
		if m.Path == "" {
			return m.what
		}
		lines[m.what+" "+m.Path] = append(lines[m.what+" "+m.Path], m.Line)
	}
	var phrases []string
	for _, what := range slices.Sorted(maps.Keys(lines)) {
		phrases = append(phrases, what+":"+account.Spans(lines[what]))
	}
	return strings.Join(phrases, "; ")
}
