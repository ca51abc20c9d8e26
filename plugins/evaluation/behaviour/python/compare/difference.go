package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/plugins/lazy"
)

var anObject = lazy.Regexp(`^an? [\pL\pN_]+$`)

// quick is the most CPU time, in seconds, of an old call that makes a new one at its limit a difference.
const quick = 0.02

// result is one case on both trees.
type result struct {
	site
	entry    entry
	edits    map[string]string
	doubt    doubt
	old, now *answer
	// differs is nil if they agree.
	differs *difference
	// reorganised is true if they leave the targets' own fields in different states, which is no difference.
	reorganised bool
}

// difference is the first thing in which a case's answers disagree.
type difference struct {
	*result
	// path is empty if there is none. was and is are "" where an answer lacks it.
	path, was, is string
	// certain is true if a caller could see it, on inputs that it could pass.
	certain bool
	// points are the report's.
	points map[string]string
}

// results lists the cases that ran twice alike on the older tree, and also on the patched one.
func (c *comparison) results() []*result {
	entries := map[string]entry{wholeTest: {Places: []place{{Name: wholeTest}}, Target: -1}}
	for _, e := range c.first.entries {
		entries[e.Key] = e
	}
	var results []*result
	for _, at := range c.first.sites {
		if e := entries[at.Entry]; e.Target < 0 && !e.Public && !c.sameVariables(at) {
			continue
		}
		if at.Entry == wholeTest && c.isLeftToSuite(at) {
			continue
		}
		for _, v := range c.first.calls[at].Cases {
			r := &result{
				site: at, edits: v.Edits, doubt: v.Doubt,
				entry: entries[at.Entry],
				old:   c.second.answer(at, v.Edits), now: c.patched.answer(at, v.Edits),
			}
			if c.judge(r, c.witnessed.answer(at, v.Edits)) {
				results = append(results, r)
			}
		}
	}
	doubtChance(results)
	c.doubtOwnFields(results)
	return results
}

// isLeftToSuite is true of a test that reaches a limit which is meant for one call, and of one that fails though the
// patch has its own form of it.
func (c *comparison) isLeftToSuite(test site) bool {
	file, _, _ := strings.Cut(test.Test, "::")
	now := c.patched.answer(test, nil)
	return now != nil && (now.Seen == nil || c.edited[file] && now.Seen["outcome"] == "fails")
}

// doubtChance takes the certainty from a difference in something that was unstable in another case of its entry.
// What comes out in one of a few ways, as the order of a small set does, is often the same in two runs.
func doubtChance(results []*result) {
	unstable := map[[2]string]bool{}
	for _, r := range results {
		for _, path := range r.old.Unstable {
			unstable[[2]string{r.Entry, path}] = true
		}
	}
	for _, r := range results {
		if r.differs != nil && unstable[[2]string{r.Entry, r.differs.path}] {
			r.differs.certain = false
		}
	}
}

// judge looks for a difference, and reports whether the case counts at all.
func (c *comparison) judge(r *result, witness *answer) bool {
	if r.old == nil || r.now == nil || r.old.Seen == nil || slices.Contains(r.old.Unstable, "outcome") ||
		strings.HasPrefix(r.now.Ended, "could not be given") ||
		r.doubt >= guessed && (r.now.Accident == "TypeError" || r.now.Accident == "AttributeError") {
		return false
	}
	patched := c.project.patched
	d := firstDifference(r.old, r.now, r.old.Unstable, between(patched, c.base))
	if d != nil && len(c.first.fields) > 0 {
		d = firstDifference(c.outwardly(r.old), c.outwardly(r.now), r.old.Unstable, between(patched, c.base))
		r.reorganised = d == nil
	}
	if d == nil {
		return !r.old.Refused
	}
	if r.old.Refused && r.now.Seen["outcome"] != "returns" || c.isAnotherCall(r.site) {
		return false
	}
	agreed := c.witness == nil
	if witness != nil && witness.Seen != nil {
		if c.base == c.old && firstDifference(witness, r.now, r.old.Unstable, between(patched, c.witness)) == nil {
			// The task changes something that this code uses.
			return true
		}
		agreed = firstDifference(r.old, witness, r.old.Unstable, between(c.witness, c.base)) == nil
	}
	// A function that moved has another module's globals.
	moved := strings.HasPrefix(d.path, "leaves global") && c.places(r.entry, patched)[0].Path != r.entry.Places[0].Path
	d.certain = d.certain && agreed && !moved && r.entry.Public && r.doubt < internal &&
		!r.old.Refused && !r.old.Doubtful && !r.now.Doubtful && c.sameInputs(r)
	d.result, d.points, r.differs = r, c.first.points, d
	return true
}

// isAnotherCall is true if the patched tree passed other arguments, as when one more caller shifts the calls' numbers.
// The caller that did so is judged by its own calls.
func (c *comparison) isAnotherCall(at site) bool {
	first, old, now := c.first.calls[at].Inputs, c.second.calls[at].Inputs, c.patched.calls[at].Inputs
	return slices.ContainsFunc(differingPaths(old, now, between(c.project.patched, c.base)), func(path string) bool {
		return !isField(path) && first[path] == old[path] && old[path] != "" && now[path] != ""
	})
}

// sameVariables is false for a nested function that now takes others from around it, and so is another function.
func (c *comparison) sameVariables(at site) bool {
	variables := func(r *report) []string {
		if r.calls[at] == nil {
			return nil
		}
		return slices.DeleteFunc(slices.Sorted(maps.Keys(r.calls[at].Inputs)), isField)
	}
	return slices.Equal(variables(c.second), variables(c.patched))
}

// sameInputs allows for private state that was reorganised, unless the case sets fields that it may depend on.
func (c *comparison) sameInputs(r *result) bool {
	first, old := c.first.calls[r.site].Inputs, c.second.calls[r.site].Inputs
	names := between(c.project.patched, c.base)
	now := inOldNames(c.patched.calls[r.site].Inputs, old, names)
	setsFields := slices.ContainsFunc(slices.Collect(maps.Keys(r.edits)), isField)
	return !slices.ContainsFunc(differingPaths(old, now, names), func(path string) bool {
		reorganised := isPrivate(path) && (old[path] == "" || now[path] == "") && !setsFields
		return first[path] == old[path] && !reorganised
	})
}

func isField(path string) bool { return strings.ContainsAny(path, ".[") }

func isPrivate(path string) bool { return strings.Contains(path, "._") }

// firstDifference prefers one that is certain, and then the outcome and the result to effects.
func firstDifference(old, now *answer, unstable []string, names renaming) *difference {
	if now.Seen == nil {
		certain := now.Hung && old.Seconds < quick || now.Ended == "ended its process"
		return &difference{path: "outcome", was: old.Seen["outcome"], is: now.Ended, certain: certain}
	}
	seen := inOldNames(now.Seen, old.Seen, names)
	// One version may raise by itself what the other leaves to Python, as with a KeyError.
	raisesAlike := old.Accident != now.Accident && old.Said == now.Said
	var found []*difference
	for _, path := range differingPaths(old.Seen, seen, names) {
		// A default where there was none changes no call that worked, and a steered point may be passed by.
		if strings.HasPrefix(path, "._default") && old.Seen[path] == "" ||
			strings.HasPrefix(path, "._operand") && (old.Seen[path] == "" || seen[path] == "") ||
			raisesAlike && (path == "message" || path == "._cause" || strings.HasPrefix(path, "._error")) ||
			slices.ContainsFunc(unstable, func(start string) bool { return strings.HasPrefix(path, start) }) {
			continue
		}
		d := &difference{path: path, was: old.Seen[path], is: seen[path]}
		// An object of another class may serve its users as well.
		d.certain = !isPrivate(path) && (!anObject().MatchString(d.was) || !anObject().MatchString(d.is)) &&
			(d.was != "" && d.is != "" || slices.Contains(old.Firm, path) || slices.Contains(now.Firm, path))
		found = append(found, d)
	}
	if found == nil {
		return nil
	}
	rank := func(d *difference) int {
		return slices.Index([]bool{
			d.certain && d.path == "outcome", d.certain && strings.HasPrefix(d.path, "result"), d.certain, true,
		}, true)
	}
	return slices.MinFunc(found, func(a, b *difference) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.path), len(b.path)))
	})
}

// inOldNames renames the paths that old has only by their old names.
func inOldNames(now, old texts, names renaming) texts {
	renamed := texts{}
	for path, text := range now {
		if old[path] == "" {
			if other := names.apply(path); old[other] != "" && now[other] == "" {
				path = other
			}
		}
		renamed[path] = text
	}
	return renamed
}

func differingPaths(old, now texts, names renaming) []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	paths = slices.DeleteFunc(paths, func(path string) bool {
		a, b := old[path], now[path]
		return a == b || a == names.apply(b) || names.apply(a) == names.apply(b)
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}
