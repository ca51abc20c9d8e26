package explain

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// addSource gives each changed line of a Python file the account of the units on it.
func (v *verdict) addSource(l ledger.Ledger, f lang.FileChange) {
	b := v.baseline
	old, now := b.old.module(f.Path).byLine(), b.now.module(f.Path).byLine()
	hunks := f.Hunks()
	if len(hunks) == 0 {
		l.Add(ledger.Line{Path: f.Path, Deleted: f.After == nil}, ledger.Layout)
	}
	for _, h := range hunks {
		for n := h.After.Start; n <= h.After.End; n++ {
			l.Add(ledger.Line{Path: f.Path, Number: n}, v.ofAll(now[n]))
		}
		for n := h.Before.Start; n <= h.Before.End; n++ {
			// The lines that replace an old one speak for it, unless its unit is gone from the file.
			isGone := slices.ContainsFunc(old[n], func(u *unit) bool {
				stays := slices.ContainsFunc(b.partners[u], func(is *unit) bool { return is.module().path == f.Path })
				return !stays && (u.kind != imported || !isSettled(v.of(u).Account))
			})
			if h.After.Len() == 0 || isGone {
				l.Add(ledger.Line{Path: f.Path, Deleted: true, Number: n}, v.ofAll(old[n]))
			}
		}
	}
}

func (v *verdict) ofAll(units []*unit) ledger.Entry {
	o := ledger.Entry{Account: sdk.Inert}
	for _, u := range units {
		selves := v.baseline.partners[u]
		if v.baseline.isNew(u) || len(selves) == 0 {
			selves = []*unit{u}
		}
		for _, self := range selves {
			o = o.Worse(v.of(self))
		}
	}
	return o.Worse(ledger.Layout)
}

// byLine lists the innermost units on each line. A class has the lines between its members.
func (m *module) byLine() map[int][]*unit {
	units := map[int][]*unit{}
	for _, u := range m.allUnits() {
		for n := u.Start; n <= u.End; n++ {
			units[n] = append(slices.DeleteFunc(units[n], func(outer *unit) bool {
				return (outer == u.in.class || outer == u.inside) && n > outer.node.Line
			}), u)
		}
	}
	return units
}

// addUnchanged names a line of each unsettled unit that has no changed one.
func (v *verdict) addUnchanged(l ledger.Ledger) {
	b := v.baseline
	units := b.old.units(b.changed)
	for _, name := range sortedKeys(b.now.modules) {
		units = append(units, b.now.modules[name].units...) // One that was never parsed has none.
	}
	for _, u := range units {
		if !b.isNew(u) && len(b.partners[u]) > 0 ||
			b.findings[u] == nil && (v.reference == nil || v.reference.findings[u] == nil) {
			continue
		}
		o := v.of(u)
		if isSettled(o.Account) {
			continue
		}
		at, isNamed := ledger.Line{
			Path:    u.module().path,
			Deleted: !b.isNew(u),
			Number:  cmp.Or(b.finding(u).line, u.node.Line),
		}, false
		for n := u.Start; n <= u.End && u.kind != class; n++ {
			known := l[ledger.Line{Path: at.Path, Deleted: at.Deleted, Number: n}]
			isNamed = isNamed || known.Account == o.Account && slices.Equal(known.Worse(o).Targets, known.Targets)
		}
		if !isNamed {
			l.Add(at, o)
		}
	}
}

// addProblems accounts for what is wrong with whole files.
func (v *verdict) addProblems(l ledger.Ledger, changes []lang.FileChange) {
	r := v.reference
	if r != nil && slices.ContainsFunc(v.byTask, func(u *unit) bool { return v.of(u).Account == sdk.AsReference }) {
		// The task changes what the code does, so the rest of that change is needed too.
		for _, u := range v.dropped() {
			if u.kind == statement || u.in.class != nil && len(r.partners[u.in.class]) > 0 && isDunder(u.name()) ||
				u.hasEffects() && u.kind != variable {
				l.Add(ledger.Line{Path: u.module().path}, ledger.Entry{
					Account: sdk.Unaccounted, Why: "it lacks code that the reference solution has",
				})
			}
		}
	}
	for _, p := range v.baseline.problems {
		o := ledger.Entry{Account: sdk.Unaccounted, Why: p.why}
		if r != nil && !slices.ContainsFunc(r.problems, func(theirs problem) bool { return theirs.path == p.path }) &&
			(!p.blind || r.settlesAll()) {
			o = ledger.AsReference
		}
		if i := slices.IndexFunc(changes, func(f lang.FileChange) bool { return f.Path == p.path }); i >= 0 &&
			p.line == 0 {
			l.AddFile(changes[i], o)
		} else if !isSettled(o.Account) {
			l.Add(ledger.Line{Path: p.path, Number: p.line}, o)
		}
	}
}

func (c *comparison) settlesAll() bool {
	for u := range c.findings {
		if c.isOpen(u) {
			return false
		}
	}
	return true
}
