package testedits

import (
	"slices"
)

// proofViews are those in which two equal traces are the same test. The others
// would also take a call whose arguments were swapped to suit a broken method.
func (p *patch) proofViews() []view {
	if !p.changesSource {
		return []view{byName}
	}
	return []view{byName, inlineRelocated, mergeRelocated}
}

// unproven returns what keeps the successors from being shown to do all that a test did, and no more.
func (p *pairing) unproven(old *test, successors []*test) (first *Finding) {
	for _, v := range p.proofViews() {
		at, what := p.differs(old, successors, v)
		if at == nil {
			if at, what = p.bypassed(old, successors, v); at == nil {
				return nil
			}
			return at.finding(old.Test, what)
		}
		if first == nil {
			first = at.finding(old.Test, what)
		}
	}
	return first
}

// checkAdded finds the new tests that change what the old ones run on.
func (p *pairing) checkAdded() {
	for _, t := range p.added {
		steps := t.trace(byName).steps
		if i := slices.IndexFunc(steps, func(s *step) bool { return s.leaks() && !p.wasDone(s) }); i >= 0 {
			p.Unproven = append(p.Unproven, *steps[i].finding(t.Test, "is new, and can change how other tests end"))
		}
	}
}

const (
	wasChanged = "is changed or gone"
	isNew      = "is new"
)

// differs returns the first check or step that only one side has.
func (p *pairing) differs(old *test, successors []*test, v view) (*check, string) {
	before, after := old.trace(v), &trace{}
	for _, successor := range successors {
		r := successor.trace(v)
		after.checks = append(after.checks, r.checks...)
		after.steps = append(after.steps, r.steps...)
		after.asserted = append(after.asserted, r.asserted...)
		if r.truncated {
			m := successor.methods[0]
			return &check{file: m.Class.File, at: m.Node.Child("name")}, "is too long to follow"
		}
	}
	moved := successors[0].Class != old.Class
	unmatched := slices.Clone(after.checks)
	for _, c := range take(before.checks, &unmatched, (*check).keeps) {
		if !c.isTrivial() && (!moved || !c.inFixture) {
			return c, wasChanged
		}
	}
	had, was := actions(before.steps, before.ignorable(moved, func(*step) bool { return true }))
	has, is := actions(after.steps, after.ignorable(moved, p.wasDone))
	// The parts of a test that was split, or merged into another, no longer run in one sequence.
	rearranged := len(successors) > 1 || p.merged[old] || p.merged[successors[0]]
	if rearranged {
		for _, all := range [][]action{was, is} {
			for i := range all {
				all[i].after = 0
			}
		}
	}
	wasSet, isSet, last := setOf(was), setOf(is), -1
	for i, s := range had {
		if !isSet[was[i]] {
			return &s.check, wasChanged
		}
	}
	for i := range has {
		if wasSet[is[i]] && !has[i].inFixture {
			last = i
		}
	}
	for i, s := range has {
		// What comes after all that the test did can hide nothing, unless it is a fixture's.
		if !wasSet[is[i]] && (i < last || s.leaks() || s.inFixture || s.once || (s.effect && len(unmatched) == 0)) &&
			(!rearranged || !p.wasDone(s)) {
			return &s.check, isNew
		}
	}
	return nil, ""
}

func setOf[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, x := range all {
		set[x] = true
	}
	return set
}

// ignorable picks the steps that need no counterpart: a library's call that is only part of
// an assertion or its message, and, for a test that changes its class, a step of
// a known fixture on objects that the test does not use.
func (r *trace) ignorable(moved bool, known func(*step) bool) func(*step) bool {
	asserted, used := map[uint64]bool{}, map[uint64]bool{}
	for _, t := range r.asserted {
		t.walk(asserted, func(*term) {})
	}
	for _, s := range r.steps {
		if moved && !s.inFixture {
			s.term().walk(used, func(*term) {})
		}
	}
	return func(s *step) bool {
		if moved && s.inFixture && !used[s.term().id] && !asserted[s.term().id] && !s.term().isOperator("rows") &&
			known(s) {
			return !slices.ContainsFunc(objects(s.term()), func(id uint64) bool { return used[id] })
		}
		return s.library && !s.effect && asserted[s.term().id] && isAssertionSyntax(s.term())
	}
}

// isAssertionSyntax is true for a call such as a.equals(b), a matcher, or one that builds a message.
func isAssertionSyntax(t *term) bool {
	return t.isMatcher() || slices.Contains([]string{"equals", "toString", "formatted"}, t.text)
}

// wasDone reports whether some test took the step at baseline.
func (p *pairing) wasDone(s *step) bool {
	if p.done == nil {
		p.done = map[uint64]bool{}
		for _, t := range p.old {
			for _, s := range t.trace(byName).steps {
				p.done[s.term().id] = true
			}
		}
	}
	return p.done[s.term().id]
}
