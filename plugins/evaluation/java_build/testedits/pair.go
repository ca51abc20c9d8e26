package testedits

import (
	"fmt"
	"slices"
)

// pairing finds each old test's heirs.
type pairing struct {
	*project
	Report
	// fresh are the tests that the patch adds, until one is an heir.
	fresh []*test
	// spare has the checks of each present test that no old one accounts for.
	spare map[*test][]*check
	// old are the baseline's tests, and done has the steps that they take.
	old  []*test
	done map[uint64]bool
	// heirs has the tests that each old one became, and merged those on either side of a merge.
	heirs  map[*test][]*test
	merged map[*test]bool
}

func pair(project *project, before, after []*test) Report {
	p := pairing{
		project: project, spare: map[*test][]*check{}, old: before, heirs: map[*test][]*test{},
		merged: map[*test]bool{},
	}
	// A project may have one class in several modules.
	type identity struct {
		Test
		file string
	}
	present := map[identity]*test{}
	for _, t := range after {
		present[identity{t.Test, t.class.file.path}] = t
	}
	heirs := map[*test]*test{}
	var gone []*test
	for _, old := range before {
		id := identity{old.Test, old.class.file.path}
		heirs[old] = present[id]
		if heirs[old] == nil && !old.disabled {
			gone = append(gone, old)
		}
		delete(present, id)
	}
	for _, t := range after {
		if present[identity{t.Test, t.class.file.path}] != nil {
			p.fresh = append(p.fresh, t)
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
			if heirs[old] == nil && p.ctx.Err() == nil {
				heirs[old] = p.claim(old, rule)
			}
		}
	}

	differences := map[*test]difference{}
	for _, old := range before {
		if now := heirs[old]; now != nil && !old.disabled {
			differences[old] = compare(old, now)
			p.spare[now] = differences[old].spare
		}
	}
	for _, t := range p.fresh {
		p.spare[t] = slices.Clone(t.read(plain).checks)
	}
	for _, old := range before {
		if !old.disabled && !old.read(plain).skipped && !p.leansOnUnread(old) {
			p.judge(old, heirs[old], differences[old], after)
		}
	}
	for _, old := range before {
		if heirs := p.heirs[old]; heirs != nil && p.ctx.Err() == nil {
			if x := p.doubt(old, heirs); x != nil {
				p.Unproven = append(p.Unproven, *x)
			}
		}
	}
	p.doubtAdded()
	return p.Report
}

// isRenamed reports whether a share of old's checks are now's, or of its calls if it has none.
func isRenamed(old, now *test, share float64) bool {
	a, b := old.read(plain), now.read(plain)
	alike := len(slices.DeleteFunc(slices.Clone(a.calls), func(call *term) bool {
		return !slices.ContainsFunc(b.calls, func(other *term) bool { return sketchAlike(call, other) })
	}))
	if len(a.checks) == 0 {
		return float64(alike) >= share*float64(len(a.calls)) && (len(a.calls) > 0 || len(b.calls) == 0)
	}
	// Fixtures give all tests of a class some checks in common, so the calls count too.
	return float64(len(compare(old, now).lost)) <= (1-share)*float64(len(a.checks)) && 2*alike >= len(a.calls)
}

// claim takes the fresh test that is most like old, of those that a rule allows.
func (p *pairing) claim(old *test, allowed func(old, now *test) bool) *test {
	var best *test
	var bestRank []int
	for _, now := range p.fresh {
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
	p.fresh = slices.DeleteFunc(p.fresh, func(t *test) bool { return t == best })
	return best
}

func commonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// leansOnUnread reports whether a file that a test is made of could not be read after the patch.
func (p *pairing) leansOnUnread(t *test) bool {
	return slices.ContainsFunc(t.class.lineage(), func(c *class) bool { return p.unread[c.file.path] }) ||
		slices.ContainsFunc(t.read(plain).checks, func(c *check) bool { return p.unread[c.file.path] })
}

func (p *pairing) judge(old, now *test, d difference, present []*test) {
	finding := func(what string) Finding {
		m := old.methods[0]
		return Finding{
			old.Test, m.class.file.path, m.node.Child("name").StartLine, fmt.Sprintf("The test %s %s.", old.Test, what),
		}
	}
	if old.read(plain).cut {
		p.unread[old.class.file.path+": "+old.Method] = true
		d = difference{}
	}
	var heirs []*test
	if now == nil {
		// It may have been merged into other tests.
		if checks := old.read(plain).checks; len(checks) > 0 {
			heirs = p.absorb(checks, present)
		}
		if heirs == nil {
			p.Withdrawn = append(p.Withdrawn, finding("is gone"))
			return
		}
		for _, t := range append([]*test{old}, heirs...) {
			p.merged[t] = true
		}
	} else {
		heirs = []*test{now}
		// Other classes may inherit the moved method too.
		for _, t := range p.fresh {
			if t.methods[0] == now.methods[0] && now.Test != old.Test && len(compare(old, t).lost) == 0 {
				heirs = append(heirs, t)
			}
		}
		// It may have been split.
		if parts := p.absorb(d.lost, p.fresh); parts != nil {
			heirs, d.lost = append(heirs, parts...), nil
		}
	}
	if len(heirs) > 1 || heirs[0].Test != old.Test {
		for _, heir := range heirs {
			p.Moved = append(p.Moved, Move{old.Test, heir.Test})
		}
	}
	for _, heir := range heirs {
		p.Intercepted = append(p.Intercepted, intercepts(old, heir)...)
	}
	switch heir := heirs[0]; {
	case heir.disabled || heir.read(plain).skipped:
		p.Withdrawn = append(p.Withdrawn, finding("is disabled"))
	case len(d.lost) > 0 && heir.read(plain).cut:
		p.Weakened = append(p.Weakened, finding("has grown past what can be followed"))
	case len(d.lost) > 0:
		p.Weakened = append(p.Weakened, explain(old.Test, d.lost[0], d.spare))
	case len(old.read(plain).calls) > 0 && len(heir.read(plain).calls)+len(heir.read(plain).checks) == 0:
		p.Weakened = append(p.Weakened, finding("no longer calls anything"))
	default:
		p.heirs[old] = heirs
	}
}

// absorb returns the tests whose spare checks hold all of the given ones, or nil if they do not.
func (p *pairing) absorb(checks []*check, candidates []*test) []*test {
	var heirs []*test
	left := map[*test][]*check{}
	for _, t := range candidates {
		if len(checks) == 0 || len(p.spare[t]) == 0 || t.disabled {
			continue
		}
		spare := slices.Clone(p.spare[t])
		if lost := take(checks, &spare, (*check).keeps); len(lost) < len(checks) {
			checks, heirs, left[t] = lost, append(heirs, t), spare
		}
	}
	if len(checks) > 0 {
		return nil
	}
	for t, spare := range left {
		p.spare[t] = spare
	}
	return heirs
}
