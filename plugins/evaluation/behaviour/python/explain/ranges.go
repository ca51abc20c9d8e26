package explain

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// line is one of a file, or 0 for a file without lines. A deleted one is numbered as at baseline.
type line struct {
	path    string
	deleted bool
	number  int
}

// ledger has the account of each line.
type ledger map[line]outcome

func (l ledger) add(at line, o outcome) {
	if known, has := l[at]; has {
		o = known.worse(o)
	}
	l[at] = o
}

// addFile gives each changed line of a file one account.
func (l ledger) addFile(f lang.FileChange, o outcome) {
	hunks := f.Hunks()
	if len(hunks) == 0 || isBinary(f.Before) || isBinary(f.After) {
		l.add(line{f.Path, f.After == nil, 0}, o)
		return
	}
	for _, h := range hunks {
		lines, deleted := h.After, h.After.Len() == 0
		if deleted {
			lines = h.Before
		}
		for n := lines.Start; n <= lines.End; n++ {
			l.add(line{f.Path, deleted, n}, o)
		}
	}
}

// ranges merges neighbours that have the same account.
func (l ledger) ranges() (all []account.Range) {
	lines := make([]line, 0, len(l))
	for at := range l {
		lines = append(lines, at)
	}
	side := map[bool]int{true: 1}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(side[a.deleted], side[b.deleted]),
			cmp.Compare(a.number, b.number))
	})
	for _, at := range lines {
		o := l[at]
		if len(all) > 0 {
			last := &all[len(all)-1]
			if last.Path == at.path && last.Deleted == at.deleted && last.EndLine == at.number-1 && last.EndLine > 0 &&
				last.Account == o.account && slices.Equal(last.Targets, o.targets) {
				last.EndLine, last.Why = at.number, cmp.Or(last.Why, o.why)
				continue
			}
		}
		all = append(all, account.Range{Targets: o.targets, Range: sdk.Range{
			Path: at.path, StartLine: at.number, EndLine: at.number, Deleted: at.deleted, Account: o.account,
			Why: o.why,
		}})
	}
	return all
}

var layout = outcome{account: sdk.Inert, why: "comments, documentation or layout"}

// addSource gives each changed line of a Python file the account of the units on it.
func (v *verdict) addSource(l ledger, f lang.FileChange) {
	b := v.baseline
	old, now := b.old.module(f.Path).byLine(), b.now.module(f.Path).byLine()
	hunks := f.Hunks()
	if len(hunks) == 0 {
		l.add(line{f.Path, f.After == nil, 0}, layout)
	}
	for _, h := range hunks {
		for n := h.After.Start; n <= h.After.End; n++ {
			l.add(line{f.Path, false, n}, v.ofAll(now[n]))
		}
		for n := h.Before.Start; n <= h.Before.End; n++ {
			// The lines that replace an old one speak for it, unless its unit is gone from the file.
			isGone := slices.ContainsFunc(old[n], func(u *unit) bool {
				stays := slices.ContainsFunc(b.partners[u], func(is *unit) bool { return is.module().path == f.Path })
				return !stays && (u.kind != imported || !isSettled(v.of(u).account))
			})
			if h.After.Len() == 0 || isGone {
				l.add(line{f.Path, true, n}, v.ofAll(old[n]))
			}
		}
	}
}

func (v *verdict) ofAll(units []*unit) outcome {
	o := outcome{account: sdk.Inert}
	for _, u := range units {
		selves := v.baseline.partners[u]
		if v.baseline.isNew(u) || len(selves) == 0 {
			selves = []*unit{u}
		}
		for _, self := range selves {
			o = o.worse(v.of(self))
		}
	}
	return o.worse(layout)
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
func (v *verdict) addUnchanged(l ledger) {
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
		if isSettled(o.account) {
			continue
		}
		at, isNamed := line{u.module().path, !b.isNew(u), cmp.Or(b.finding(u).line, u.node.Line)}, false
		for n := u.Start; n <= u.End && u.kind != class; n++ {
			known := l[line{at.path, at.deleted, n}]
			isNamed = isNamed || known.account == o.account && slices.Equal(known.worse(o).targets, known.targets)
		}
		if !isNamed {
			l.add(at, o)
		}
	}
}

// addProblems accounts for what is wrong with whole files.
func (v *verdict) addProblems(l ledger, changes []lang.FileChange) {
	r := v.reference
	if r != nil && slices.ContainsFunc(v.byTask, func(u *unit) bool { return v.of(u).account == sdk.AsReference }) {
		// The task changes what the code does, so the rest of that change is needed too.
		for _, u := range v.dropped() {
			if u.kind == statement || u.in.class != nil && len(r.partners[u.in.class]) > 0 && isDunder(u.name()) ||
				u.hasEffects() && u.kind != variable {
				l.add(line{u.module().path, false, 0}, outcome{
					account: sdk.Unaccounted, why: "it lacks code that the reference solution has",
				})
			}
		}
	}
	for _, p := range v.baseline.problems {
		o := outcome{account: sdk.Unaccounted, why: p.why}
		if r != nil && !slices.ContainsFunc(r.problems, func(theirs problem) bool { return theirs.path == p.path }) &&
			(!p.blind || r.settlesAll()) {
			o = asReference
		}
		if i := slices.IndexFunc(changes, func(f lang.FileChange) bool { return f.Path == p.path }); i >= 0 &&
			p.line == 0 {
			l.addFile(changes[i], o)
		} else if !isSettled(o.account) {
			l.add(line{p.path, false, p.line}, o)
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
