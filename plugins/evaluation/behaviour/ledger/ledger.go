// Package ledger lays accounts over the changed lines of a patch, in any language.
package ledger

import (
	"cmp"
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// Line is one of a file, or 0 for a file without lines. A deleted one is numbered as at baseline.
type Line struct {
	Path    string
	Deleted bool
	Number  int
}

// Entry is an account that reading gives.
type Entry struct {
	Account sdk.Account
	Why     string
	// Targets settle an unaccounted entry. With none, nothing can.
	Targets []int
}

// The entries that mean the same in every language.
var (
	Layout        = Entry{Account: sdk.Inert, Why: "comments, documentation or layout"}
	Documentation = Entry{Account: sdk.Inert, Why: "documentation"}
	AsReference   = Entry{Account: sdk.AsReference, Why: "as in the reference solution"}
)

// Severity orders the accounts that reading gives.
var Severity = map[sdk.Account]int{sdk.Refactoring: 1, sdk.AsReference: 2, sdk.Unaccounted: 3, sdk.Different: 4}

// Worse returns the account of a line that has both.
func (e Entry) Worse(other Entry) Entry {
	switch {
	case Severity[other.Account] > Severity[e.Account]:
		return other
	case other.Account != sdk.Unaccounted || e.Account != sdk.Unaccounted || len(e.Targets) == 0:
		e.Why = cmp.Or(e.Why, other.Why)
		return e
	case len(other.Targets) == 0:
		return other
	}
	e.Targets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.Targets, other.Targets))))
	return e
}

// Ledger has the account of each line.
type Ledger map[Line]Entry

// Add keeps the worse of a line's accounts.
func (l Ledger) Add(at Line, e Entry) {
	if known, has := l[at]; has {
		e = known.Worse(e)
	}
	l[at] = e
}

// AddFile gives each changed line of a file one account.
func (l Ledger) AddFile(f lang.FileChange, e Entry) {
	for _, at := range Changed(f) {
		l.Add(at, e)
	}
}

// Changed lists the lines of a file that need an account. The lines that replace an old one speak for it.
func Changed(f lang.FileChange) (all []Line) {
	hunks := f.Hunks()
	if len(hunks) == 0 || IsBinary(f.Before) || IsBinary(f.After) {
		return []Line{{f.Path, f.After == nil, 0}}
	}
	for _, h := range hunks {
		lines, deleted := h.After, h.After.Len() == 0
		if deleted {
			lines = h.Before
		}
		for n := lines.Start; n <= lines.End; n++ {
			all = append(all, Line{f.Path, deleted, n})
		}
	}
	return all
}

// Ranges merges neighbours that have the same account.
func (l Ledger) Ranges() (all []account.Range) {
	lines := make([]Line, 0, len(l))
	for at := range l {
		lines = append(lines, at)
	}
	side := map[bool]int{true: 1}
	slices.SortFunc(lines, func(a, b Line) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(side[a.Deleted], side[b.Deleted]),
			cmp.Compare(a.Number, b.Number))
	})
	for _, at := range lines {
		e := l[at]
		if len(all) > 0 {
			last := &all[len(all)-1]
			if last.Path == at.Path && last.Deleted == at.Deleted && last.EndLine == at.Number-1 && last.EndLine > 0 &&
				last.Account == e.Account && slices.Equal(last.Targets, e.Targets) {
				last.EndLine, last.Why = at.Number, cmp.Or(last.Why, e.Why)
				continue
			}
		}
		all = append(all, account.Range{Targets: e.Targets, Range: sdk.Range{
			Path: at.Path, StartLine: at.Number, EndLine: at.Number, Deleted: at.Deleted, Account: e.Account,
			Why: e.Why,
		}})
	}
	return all
}
