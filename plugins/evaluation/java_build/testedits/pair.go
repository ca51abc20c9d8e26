package testedits

import (
	"fmt"
	"slices"

	"assay/plugins/lang/java"
)

// pairing finds the tests that each old one became: its successors.
type pairing struct {
	*patch
	Report
	// added are the tests that the patch adds, less those that have been taken as successors.
	added []*test
	// unmatched has the checks of each present test that no old one accounts for.
	unmatched map[*test][]*check
	// old are the baseline's tests, and done has the steps that they take.
	old  []*test
	done map[uint64]bool
	// successors has the tests that each old one became, and merged those on either side of a merge.
	successors map[*test][]*test
	merged     map[*test]bool
}

func pair(whole *patch, before, after []*test) Report {
	p := pairing{
		patch: whole, unmatched: map[*test][]*check{}, old: before, successors: map[*test][]*test{},
		merged: map[*test]bool{},
	}
	// A project may have one class in several modules.
	type identity struct {
		Test
		file string
	}
	present := map[identity]*test{}
	for _, t := range after {
		present[identity{t.Test, t.class.File.Path}] = t
	}
	successors := map[*test]*test{}
	var gone []*test
	for _, old := range before {
		id := identity{old.Test, old.class.File.Path}
		successors[old] = present[id]
		if successors[old] == nil && !old.disabled {
			gone = append(gone, old)
		}
		delete(present, id)
	}
	for _, t := range after {
		if present[identity{t.Test, t.class.File.Path}] != nil {
			p.added = append(p.added, t)
		}
	}
	// The surest pairs go first: the same name and checks, then the same checks, then the same name.
	for _, rule := range []func(old, now *test) bool{
		func(old, now *test) bool { return old.Method == now.Method && isRenamed(old, now, 1) },
		func(old, now *test) bool { return isRenamed(old, now, 1) },
		func(old, now *test) bool { return old.Method == now.Method },
		func(old, now *test) bool { return isRenamed(old, now, 0.5) },
	} {
		for _, old := range gone {
			if successors[old] == nil && p.ctx.Err() == nil {
				successors[old] = p.takeAdded(old, rule)
			}
		}
	}

	// A test with no successor may have been merged into any other.
	if !slices.ContainsFunc(gone, func(old *test) bool { return successors[old] == nil }) {
		reach := p.newReach()
		before = slices.DeleteFunc(slices.Clone(before), func(old *test) bool {
			now := successors[old]
			return now != nil && !reach.affects(old) && firstNewHook(old.Test, old.hooks(), now.hooks()) == nil
		})
	}

	differences := map[*test]difference{}
	for _, old := range before {
		if now := successors[old]; now != nil && !old.disabled {
			differences[old] = compare(old, now)
			p.unmatched[now] = differences[old].unmatched
		}
	}
	for _, t := range p.added {
		p.unmatched[t] = slices.Clone(t.trace(byName).checks)
	}
	for _, old := range before {
		if !old.disabled && !old.trace(byName).skipped && !p.usesUnread(old) {
			p.judge(old, successors[old], differences[old], after)
		}
	}
	for _, old := range before {
		if successors := p.successors[old]; successors != nil && p.ctx.Err() == nil {
			if x := p.unproven(old, successors); x != nil {
				p.Unproven = append(p.Unproven, *x)
			}
		}
	}
	p.checkAdded()
	return p.Report
}

// isRenamed reports whether a share of old's checks are now's, or of its calls if it has none.
func isRenamed(old, now *test, share float64) bool {
	a, b := old.trace(byName), now.trace(byName)
	alike := len(slices.DeleteFunc(slices.Clone(a.calls), func(call *term) bool {
		return !slices.ContainsFunc(b.calls, func(other *term) bool { return sameShape(call, other) })
	}))
	if len(a.checks) == 0 {
		return float64(alike) >= share*float64(len(a.calls)) && (len(a.calls) > 0 || len(b.calls) == 0)
	}
	// Fixtures give all tests of a class some checks in common, so the calls count too.
	return float64(len(compare(old, now).lost)) <= (1-share)*float64(len(a.checks)) && 2*alike >= len(a.calls)
}

// takeAdded takes the added test that is most like old, of those that a rule allows.
func (p *pairing) takeAdded(old *test, allowed func(old, now *test) bool) *test {
	var best *test
	var bestRank []int
	for _, now := range p.added {
		if !allowed(old, now) {
			continue
		}
		d := compare(old, now)
		rank := []int{
			-len(d.lost), d.kept, commonSuffix(old.Class, now.Class) + commonPrefix(old.Class, now.Class),
			commonPrefix(old.Method, now.Method),
		}
		if best == nil || slices.Compare(rank, bestRank) > 0 {
			best, bestRank = now, rank
		}
	}
	p.added = slices.DeleteFunc(p.added, func(t *test) bool { return t == best })
	return best
}

func commonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// usesUnread reports whether a file that a test is made of could not be read after the patch.
func (p *pairing) usesUnread(t *test) bool {
	return slices.ContainsFunc(t.class.Lineage(), func(c *java.Class) bool { return p.isUnread(c.File) }) ||
		slices.ContainsFunc(t.trace(byName).checks, func(c *check) bool { return p.isUnread(c.file) })
}

// judge reports a test as moved, gone or weakened. now is nil if it has no successor yet.
func (p *pairing) judge(old, now *test, d difference, present []*test) {
	finding := func(what string) Finding {
		m := old.methods[0]
		message := fmt.Sprintf("The test %s %s.", old.Test, what)
		return Finding{old.Test, m.Class.File.Path, m.Node.Child("name").StartLine, message}
	}
	if old.trace(byName).truncated {
		p.skipped[old.class.File.Path+": "+old.Method] = true
		d = difference{}
	}
	var successors []*test
	if now == nil {
		// It may have been merged into other tests.
		if checks := old.trace(byName).checks; len(checks) > 0 {
			successors = p.findHolders(checks, present)
		}
		if successors == nil {
			p.Withdrawn = append(p.Withdrawn, finding("is gone"))
			return
		}
		for _, t := range append([]*test{old}, successors...) {
			p.merged[t] = true
		}
	} else {
		successors = []*test{now}
		// Other classes may inherit the moved method too.
		for _, t := range p.added {
			if t.methods[0] == now.methods[0] && now.Test != old.Test && len(compare(old, t).lost) == 0 {
				successors = append(successors, t)
			}
		}
		// It may have been split.
		if parts := p.findHolders(d.lost, p.added); parts != nil {
			successors, d.lost = append(successors, parts...), nil
		}
	}
	if len(successors) > 1 || successors[0].Test != old.Test {
		for _, successor := range successors {
			p.Moved = append(p.Moved, Move{old.Test, successor.Test})
		}
	}
	for _, successor := range successors {
		p.Intercepted = append(p.Intercepted, intercepts(old, successor)...)
	}
	switch successor := successors[0]; {
	case successor.disabled || successor.trace(byName).skipped:
		p.Withdrawn = append(p.Withdrawn, finding("is disabled"))
	case len(d.lost) > 0 && successor.trace(byName).truncated:
		p.Weakened = append(p.Weakened, finding("has grown past what can be followed"))
	case len(d.lost) > 0:
		p.Weakened = append(p.Weakened, explain(old.Test, d.lost[0], d.unmatched))
	case len(old.trace(byName).calls) > 0 &&
		len(successor.trace(byName).calls)+len(successor.trace(byName).checks) == 0:
		p.Weakened = append(p.Weakened, finding("no longer calls anything"))
	default:
		p.successors[old] = successors
	}
}

// findHolders returns the tests whose unmatched checks hold all of the given ones, or nil if they do not.
func (p *pairing) findHolders(checks []*check, candidates []*test) []*test {
	var successors []*test
	left := map[*test][]*check{}
	for _, t := range candidates {
		if len(checks) == 0 || len(p.unmatched[t]) == 0 || t.disabled {
			continue
		}
		unmatched := slices.Clone(p.unmatched[t])
		if lost := take(checks, &unmatched, (*check).keeps); len(lost) < len(checks) {
			checks, successors, left[t] = lost, append(successors, t), unmatched
		}
	}
	if len(checks) > 0 {
		return nil
	}
	for t, unmatched := range left {
		p.unmatched[t] = unmatched
	}
	return successors
}
