package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// comparison sets the patched tree beside an older one: the baseline, or the reference solution's.
//
// Each pair of units is compared on the assumption that all the others are equal. So if every pair is, the trees are.
type comparison struct {
	baseline, old, now *tree
	// changed has the Python files that differ, and read those too that depend on them.
	changed, read []string
	bytesRead     int

	pairs    []pair
	partners map[*unit][]*unit
	// same leads from a symbol's or a module's key to that of one which it is paired with.
	same map[string]string
	// apart has the symbols that are not paired, because only their callers can be compared.
	apart map[*symbol]bool
	// renamed leads from a dotted name in the patched tree to the old one.
	renamed map[string]string
	members
	// touched has the names that may mean something else than they did, anywhere.
	touched map[string]bool
	// resigned has the functions that some old call would not fit.
	resigned []pair
	// narrowed has the functions that are equal only as long as a parameter keeps its default.
	narrowed map[*unit]bool

	codes    map[*unit]*pyast.Node
	findings map[*unit]*finding
	problems []problem
}

type pair struct{ old, now *unit }

// finding is what a comparison says of a unit of the patched tree, or of an old one that is gone.
// A unit without one is unchanged.
type finding struct {
	account sdk.Account
	why     string
	// stuck is true if running the unit could not settle it.
	stuck bool
	// refutable is true if it is stuck, but running could still show it to differ.
	refutable bool
	// leans is true if it is equal only with definitions that both trees have read in place.
	leans bool
	// provisional is true if part of the unit was compared with nothing. It must then agree with the reference
	// solution's, if there is one.
	provisional bool
	// users must be settled too, for the unit to be.
	users []*unit
	// results has what comparing with each old self showed.
	results map[*unit]flow.Result
	// script shows a break, which is at line.
	script string
	line   int
}

// problem is a doubt about a file, apart from its units.
type problem struct {
	path string
	// line is 0 for all that changed in the file.
	line int
	why  string
	// blind is true if code went unread, so that any finding may be wrong.
	blind bool
}

// compare reads two trees twice if the first reading shows functions whose contracts changed.
func compare(baseline, old, now *tree) *comparison {
	c := newComparison(baseline, old, now, nil)
	if apart := c.changedContracts(); len(apart) > 0 {
		return newComparison(baseline, old, now, apart)
	}
	return c
}

func newComparison(baseline, old, now *tree, apart map[*symbol]bool) *comparison {
	c := &comparison{
		baseline: baseline, old: old, now: now, apart: apart, partners: map[*unit][]*unit{}, same: map[string]string{},
		renamed: map[string]string{}, members: newMembers(), touched: map[string]bool{}, narrowed: map[*unit]bool{},
		codes: map[*unit]*pyast.Node{}, findings: map[*unit]*finding{},
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(
		slices.AppendSeq(slices.Collect(maps.Keys(old.changed)), maps.Keys(now.changed))))) {
		if (now.isSource(name) || old.isSource(name)) && !sameText(old.file(name), now.file(name)) {
			c.changed = append(c.changed, name)
			c.readFile(name)
		}
	}
	c.pairMoved()
	c.noteMembers()
	lost := c.readDependents()
	c.judge()
	c.checkStrings(lost)
	return c
}

func (c *comparison) isWithReference() bool { return c.old != c.baseline }

func (c *comparison) isNew(u *unit) bool { return u.module().tree == c.now }

// otherSelf is the module at the same path in the other tree.
func (c *comparison) otherSelf(m *module) *module {
	if m.tree == c.now {
		return c.old.module(m.path)
	}
	return c.now.module(m.path)
}

func (c *comparison) pairOf(a, b *unit) pair {
	if c.isNew(a) {
		return pair{b, a}
	}
	return pair{a, b}
}

// units lists those of some files in one tree.
func (t *tree) units(paths []string) (all []*unit) {
	for _, name := range paths {
		all = append(all, t.module(name).allUnits()...)
	}
	return all
}

func (c *comparison) finding(u *unit) *finding {
	if c.findings[u] == nil {
		c.findings[u] = &finding{account: sdk.Inert, results: map[*unit]flow.Result{}}
	}
	return c.findings[u]
}

func isSettled(a sdk.Account) bool { return ledger.Severity[a] < ledger.Severity[sdk.Unaccounted] }

// note keeps the worst that is said of a unit.
func (c *comparison) note(u *unit, account sdk.Account, format string, args ...any) *finding {
	f := c.finding(u)
	if ledger.Severity[account] > ledger.Severity[f.account] || account == f.account && f.why == "" {
		f.account, f.why = account, fmt.Sprintf(format, args...)
	}
	return f
}

// leave says that a pair must be run.
func (c *comparison) leave(p pair, format string, args ...any) {
	f := c.note(p.now, sdk.Unaccounted, format, args...)
	f.results[p.old] = flow.Result{Before: f.results[p.old].Before, After: f.results[p.old].After}
	f.stuck = f.stuck || p.old.kind != p.now.kind || p.now.kind != function && p.now.kind != variable
}

// doubt says that neither reading nor running can settle a unit.
func (c *comparison) doubt(u *unit, format string, args ...any) {
	f := c.note(u, sdk.Unaccounted, format, args...)
	if !f.stuck && f.account == sdk.Unaccounted {
		f.why = fmt.Sprintf(format, args...)
	}
	f.stuck, f.refutable = true, false
}

// suspect says that running a pair may show it to differ, and cannot settle it.
func (c *comparison) suspect(p pair, format string, args ...any) {
	c.leave(p, format, args...)
	f := c.finding(p.now)
	refutable := !f.stuck || f.refutable
	c.doubt(p.now, format, args...)
	f.refutable = refutable
}

// isOpen reports whether a unit is unsettled, whatever its users are.
func (c *comparison) isOpen(u *unit) bool {
	return c.findings[u] != nil && !isSettled(c.findings[u].account)
}

// reach lists a unit and all that its account depends on, with the new self of each old unit that has one.
func (c *comparison) reach(u *unit) []*unit {
	all := []*unit{u}
	for i := 0; i < len(all); i++ {
		for _, user := range cmp.Or(c.findings[all[i]], &finding{}).users {
			next := []*unit{user}
			if !c.isNew(user) && len(c.partners[user]) > 0 {
				next = c.partners[user]
			}
			for _, n := range next {
				if !slices.Contains(all, n) {
					all = append(all, n)
				}
			}
		}
	}
	return all
}

func (c *comparison) settles(u *unit) bool { return !slices.ContainsFunc(c.reach(u), c.isOpen) }

// changedContracts finds the definitions that differ together with their users. Two
// such definitions need not be equal, so they are taken as helpers of their users.
func (c *comparison) changedContracts() map[*symbol]bool {
	apart := map[*symbol]bool{}
	for _, p := range c.pairs {
		if c.isOpen(p.now) && p.now.symbol.only() != nil && p.old.symbol.only() != nil && c.changesContract(p) {
			apart[p.old.symbol], apart[p.now.symbol] = true, true
		}
	}
	return apart
}

func (c *comparison) changesContract(p pair) bool {
	f, users := c.findings[p.now], c.usersOf(p.now.symbol)
	if f.account == sdk.Different || isDunder(p.now.name()) || len(users) == 0 {
		return false
	}
	hasChangedUser := slices.ContainsFunc(users, func(u *unit) bool {
		return c.isOpen(u) || c.findings[u] != nil && c.findings[u].leans
	})
	isAdded := c.isWithReference() && !c.baseline.named(p.old.symbol.dotted()).known()
	switch {
	case p.now.kind == class || p.old.kind == class:
		return isAdded
	case f.stuck, p.now.kind == variable && p.now.in.class != nil, !p.now.isBare(), !p.old.isBare():
		return false
	case slices.Contains(c.resigned, p) && !keepsNames(p):
		// If parameters only took new names, and the callers pass what they did, the contract is the same.
		return len(p.old.signature()) != len(p.now.signature()) || !p.old.symbol.isInterface() || hasChangedUser
	}
	return hasChangedUser && (isAdded || p.old.name() != p.now.name() || !p.old.symbol.isInterface())
}
