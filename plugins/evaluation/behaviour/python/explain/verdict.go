package explain

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// verdict weighs the comparison with the baseline against that with the reference solution, if there is one.
type verdict struct {
	baseline, reference *comparison
	// byTask has the units that were not shown to equal the baseline's, and that the reference solution changes too.
	byTask   []*unit
	outcomes map[*unit]ledger.Entry
	targets  []account.Target
}

func newVerdict(baseline, reference *comparison) *verdict {
	v := &verdict{baseline: baseline, reference: reference, outcomes: map[*unit]ledger.Entry{}}
	if reference != nil && slices.ContainsFunc(reference.problems, func(p problem) bool { return p.blind }) {
		v.reference = nil
	}
	for _, p := range baseline.pairs {
		if v.reference != nil && baseline.isOpen(p.now) &&
			!slices.ContainsFunc(reference.partners[p.now], func(theirs *unit) bool {
				return pyast.Equal(theirs.node, p.old.node)
			}) {
			v.byTask = append(v.byTask, p.now)
		}
	}
	return v
}

// of gives the account of a unit of the patched tree, or of one of the baseline that is gone.
func (v *verdict) of(u *unit) ledger.Entry {
	o, known := v.outcomes[u]
	if !known {
		v.outcomes[u] = ledger.Entry{Account: sdk.Inert} // Helpers may call each other.
		o = v.decide(u)
		v.outcomes[u] = o
	}
	return o
}

func (v *verdict) decide(u *unit) ledger.Entry {
	b, r := v.baseline, v.reference
	own := cmp.Or(b.findings[u], &finding{account: sdk.Inert})
	switch {
	case b.settles(u) && !v.needsReference(u):
		return ledger.Entry{Account: own.account, Why: own.why}
	case r != nil && b.isNew(u) && r.settles(u), r != nil && !b.isNew(u) && b.isOpen(u) && !v.referenceKeeps(u):
		return ledger.AsReference
	case own.account == sdk.Different && (r == nil || r.finding(u).account == sdk.Different):
		return ledger.Entry{Account: sdk.Different, Why: own.why}
	}
	c := v.judge(u)
	if !c.isOpen(u) {
		o := ledger.Entry{Account: sdk.Refactoring, Why: c.finding(u).why}
		for _, user := range c.reach(u)[1:] {
			if c.isNew(user) || c == b {
				o = o.Worse(v.of(user))
			}
		}
		return o
	}
	o := ledger.Entry{Account: sdk.Unaccounted, Why: c.findings[u].why}
	switch f := c.findings[u]; {
	case f.account == sdk.Different:
	case !f.stuck:
		o.Targets = v.addTargets(u)
	case f.refutable:
		v.addTargets(u) // A difference counts even if no range leads to its target.
	}
	// Code under a new parameter runs only for the callers that give it a value.
	for _, user := range c.reach(u)[1:] {
		if of := v.of(user); of.Account == sdk.Unaccounted {
			o = o.Worse(of)
		}
	}
	return o
}

// judge is the comparison that says why a unit is unsettled: that with the reference solution, if it has the unit.
func (v *verdict) judge(u *unit) *comparison {
	b, r := v.baseline, v.reference
	if r != nil && b.isNew(u) && (len(r.partners[u]) > 0 || !r.isOpen(u) && (r.apart[u.symbol] || !b.isOpen(u))) {
		return r
	}
	return b
}

// needsReference reports whether a unit that does what it did must still agree with the reference solution's.
func (v *verdict) needsReference(u *unit) bool {
	r := v.reference
	if r == nil || !r.isOpen(u) || !r.isNew(u) || len(r.partners[u]) == 0 {
		return false
	}
	theirs, own := r.partners[u][0], v.baseline.findings[u]
	isSameContract := theirs.name() == u.name() &&
		(u.kind != function || theirs.kind == function && keepsNames(pair{theirs, u}))
	if own != nil && (isSameContract || r.findings[u].refutable) && (own.provisional ||
		u.kind == function && u.symbol.isPublic() && theirs.spelling() != u.spelling() &&
			len(v.baseline.partners[u]) == 0) {
		return true
	}
	// The baseline says nothing of what a parameter does that the task adds.
	if isSameContract && u.kind == function && slices.ContainsFunc(v.baseline.partners[u], func(old *unit) bool {
		return old.kind == function && len(old.signature()) < len(u.signature())
	}) {
		return true
	}
	// A caller that was left as it was is wrong if the task changed its callee and it too, and the reverse.
	return (own == nil || len(v.baseline.partners[u]) > 0) && slices.ContainsFunc(v.byTask, func(changed *unit) bool {
		return linked(changed, u) || linked(changed, theirs)
	})
}

// referenceKeeps reports whether the reference solution has, in some form, a unit that the patch dropped.
func (v *verdict) referenceKeeps(old *unit) bool {
	r := v.reference
	isMismatched := func(theirs *unit) bool {
		return slices.ContainsFunc(r.partners[theirs], func(u *unit) bool {
			return r.isOpen(u) && u.name() != theirs.name()
		})
	}
	return slices.ContainsFunc(r.old.units(r.changed), func(theirs *unit) bool {
		if !r.isOpen(theirs) && !isMismatched(theirs) {
			return false
		}
		return theirs.kind == old.kind && (theirs.name() == old.name() || likeness(theirs, old) == 1)
	})
}

// dropped lists the units of the reference solution that the patch lacks, where that may matter.
func (v *verdict) dropped() []*unit {
	r := v.reference
	return slices.DeleteFunc(r.old.units(r.changed), func(u *unit) bool { return !r.isOpen(u) })
}

// linked reports whether one unit may call the other, or read what it sets.
func linked(a, b *unit) bool {
	for _, p := range [][2]*unit{{a, b}, {b, a}} {
		words, owner := p[0].usage().words, p[1].in.class
		if words[p[1].name()] ||
			owner != nil && isDunder(p[1].name()) && (words[owner.name()] || p[0].in.class == owner) ||
			slices.ContainsFunc(p[1].usage().uses,
				func(n *use) bool { return n.store && !n.local && words[n.node.Text] }) {
			return true
		}
	}
	return false
}
