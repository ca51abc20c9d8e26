package testedits

import (
	"slices"
	"strings"
)

// isTrivial is true for a check that cannot fail, which a test is free to drop.
func (c *check) isTrivial() bool {
	switch c.kind {
	case kindHolds:
		return c.operands[0].is(yes)
	case kindEqual, kindSame:
		return c.operands[0].kind == kindLiteral && c.operands[0].is(c.operands[1])
	}
	return false
}

// asserts reports whether c asserts what old did, with terms compared by a function.
func (c *check) asserts(old *check, alike func(a, b *term) bool) bool {
	if c.kind != old.kind && (c.kind != kindSame || old.kind != kindEqual) {
		return false
	}
	if slices.EqualFunc(c.operands, old.operands, alike) {
		return true
	}
	symmetric := c.kind == kindEqual || c.kind == kindSame || c.kind == kindNotEqual || c.kind == "notSame"
	return symmetric &&
		slices.EqualFunc(slices.Concat(c.operands[1:2], c.operands[:1], c.operands[2:]), old.operands, alike)
}

func sameShape(a, b *term) bool { return a.is(b) || a.shape(false, 0).is(b.shape(false, 0)) }

// standsFor reports whether one of c's operands may be an old one in another form.
func (c *check) standsFor(now, old *term) bool {
	switch {
	case now.isOperator("supplied") && !old.isOperator("supplied"):
		return true // The value moved into a table of cases.
	case old.kind == kindObject && now.kind == kindCall:
		return true // A factory or builder replaced a constructor.
	case c.kind == kindThrows && old.kind == kindCall && old.args[0].is(now):
		return true // It must now throw sooner.
	case c.kind == kindRuns:
		return now.text == old.text
	case c.kind == "matches" || strings.HasPrefix(c.kind, "verify "):
		return now.shape(true, 0).is(old.shape(true, 0))
	}
	return sameShape(now, old)
}

// newGuard returns a condition of c's that old did not have, or nil.
func (c *check) newGuard(old *check, alike func(a, b *term) bool) *term {
	for _, guard := range c.guards {
		if !slices.ContainsFunc(old.guards, func(o *term) bool { return alike(guard, o) }) {
			return guard
		}
	}
	return nil
}

// keeps reports whether c is old, with exactly the same values and no new condition.
func (c *check) keeps(old *check) bool {
	return c.asserts(old, (*term).is) && c.newGuard(old, (*term).is) == nil
}

// resembles reports whether c is old with its objects made in another way, from no other inputs.
func (c *check) resembles(old *check) bool {
	if !c.asserts(old, c.standsFor) || c.newGuard(old, sameShape) != nil {
		return false
	}
	if len(c.operands) > 1 && c.operands[0].is(c.operands[1]) && !old.operands[0].is(old.operands[1]) {
		return false
	}
	had, has := literals(slices.Concat(old.operands, old.guards)), literals(slices.Concat(c.operands, c.guards))
	return includes(had, has) || includes(has, had)
}

func includes(all, some map[uint64]bool) bool {
	for id := range some {
		if !all[id] {
			return false
		}
	}
	return true
}

func literals(terms []*term) map[uint64]bool {
	seen, found := map[uint64]bool{}, map[uint64]bool{}
	for _, t := range terms {
		t.walk(seen, func(part *term) {
			if part.kind == kindLiteral && !part.is(null) {
				found[part.id] = true
			}
		})
	}
	return found
}

// take removes from unmatched a successor for each of the checks, and returns those that have none.
func take(checks []*check, unmatched *[]*check, matches func(successor, old *check) bool) (lost []*check) {
	for _, old := range checks {
		if i := slices.IndexFunc(*unmatched, func(successor *check) bool { return matches(successor, old) }); i == 0 {
			*unmatched = (*unmatched)[1:]
		} else if i > 0 {
			*unmatched = slices.Delete(*unmatched, i, i+1)
		} else {
			lost = append(lost, old)
		}
	}
	return lost
}

// difference is how one trace falls short of another.
type difference struct {
	// kept counts the checks that are exactly as they were.
	kept            int
	lost, unmatched []*check
}

func subtract(before, after *trace, v view) difference {
	old, now := before.checks, after.checks
	if v != inlineChanged {
		// Inlining can fold the code under test to a constant, which is no reason to drop its test.
		old = slices.DeleteFunc(slices.Clone(old), (*check).isTrivial)
	}
	d := difference{unmatched: slices.Clone(now)}
	// Those with the same guards pair up first, so that none takes another's only successor.
	d.lost = take(old, &d.unmatched, func(successor, old *check) bool {
		return len(successor.guards) == len(old.guards) && successor.keeps(old)
	})
	d.lost = take(d.lost, &d.unmatched, (*check).keeps)
	d.kept = len(old) - len(d.lost)
	d.lost = take(d.lost, &d.unmatched, func(successor, lost *check) bool {
		// A second copy of one check does not stand in for its sibling.
		return successor.resembles(lost) &&
			(successor.asserts(lost, (*term).is) || !slices.ContainsFunc(old, successor.keeps))
	})
	asserted := slices.ContainsFunc(now, func(c *check) bool { return c.kind == kindRuns })
	d.lost = slices.DeleteFunc(d.lost, func(c *check) bool {
		return c.kind == kindRuns && !asserted && slices.ContainsFunc(after.calls, c.operands[0].is)
	})
	return d
}

// compare finds what now lacks of old. A call into source that the patch
// refactored may read differently and mean the same, so a loss is tried under other views too.
func compare(old, now *test) difference {
	p := now.patch
	// A test that leaves its class need not take along fixtures that go on running there.
	stays := false
	if old.Class != now.Class {
		left := p.ClassCounterpart(old.class)
		stays = left != nil && hasTests(left)
	}
	under := func(v view) difference {
		d := subtract(old.trace(v), now.trace(v), v)
		d.lost = slices.DeleteFunc(d.lost, func(c *check) bool { return stays && c.inFixture })
		return d
	}
	d := under(byName)
	if len(d.lost) > 0 && p.changesSource {
		for _, v := range []view{inlineChanged, mergeChanged} {
			if other := under(v); len(other.lost) == 0 && !old.trace(v).truncated {
				return difference{kept: other.kept}
			}
		}
	}
	return d
}

// explain says what became of a lost check.
func explain(t Test, lost *check, unmatched []*check) Finding {
	fate := "is no longer checked"
	guarded := func(c *check) bool { return c.asserts(lost, sameShape) && c.newGuard(lost, sameShape) != nil }
	if i := slices.IndexFunc(unmatched, guarded); i >= 0 {
		fate = "is now behind a condition"
		if unmatched[i].newGuard(lost, sameShape).isOperator("catch") {
			fate = "is now inside a catch that can swallow it"
		}
	} else if slices.ContainsFunc(unmatched, (*check).isTrivial) {
		fate = "was made trivial"
	} else if slices.ContainsFunc(unmatched, func(c *check) bool { return c.kind == lost.kind }) {
		fate = "now checks other values"
	}
	return *lost.finding(t, fate)
}
