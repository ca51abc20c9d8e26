package explain

import (
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/ledger"
	"assay/plugins/lang"
	"assay/plugins/sdk"
)

// verdict weighs the comparison with the baseline against that with the reference solution, and writes the ledger.
type verdict struct {
	*reader
	// withReference is nil if it was not needed, or cannot be made.
	withBaseline, withReference *comparison
	lines                       ledger.Ledger
	targets                     []account.Target
}

// explain leaves the ranges in the ledger.
func (v *verdict) explain() account.Explanation {
	explanation := account.Explanation{Renamed: v.withBaseline.renamed()}
	// What equals the reference solution's code may rely on the rest of that, so none of the rest may be missing.
	if r := v.withReference; r != nil && slices.ContainsFunc(r.findings, v.isLeftOut) {
		v.withReference = nil
	} else if r != nil {
		explanation.RenamedFromReference = r.renamed()
	}
	for _, f := range v.withBaseline.findings {
		v.lay(f, v.entry(f))
	}
	for _, f := range v.files {
		v.addRest(f)
	}
	explanation.Targets = v.targets
	return explanation
}

// isLeftOut reports whether the patch differs from the reference solution where it equals the baseline.
func (v *verdict) isLeftOut(f *finding) bool { return v.withBaseline.on(f.key) == nil }

func (c *comparison) on(key string) (found []*finding) {
	for _, f := range c.findings {
		if f.key == key {
			found = append(found, f)
		}
	}
	return found
}

func (v *verdict) entry(f *finding) ledger.Entry {
	e := open(f.why)
	var theirs []*finding
	if r := v.withReference; r != nil {
		theirs = r.on(f.key)
		// A method that the reference solution lacks has no finding either.
		isCompared := f.now == nil || len(r.now.own) == 0 || r.now.own[f.now.Class.Name] == nil || r.equal[f.now.Ref()]
		if theirs == nil && isCompared {
			return ledger.AsReference
		}
	}
	if f.now == nil || slices.ContainsFunc(theirs, func(other *finding) bool { return other.now == nil }) {
		return e
	}
	// A target that no range leads to can still show a difference.
	if f.isRunnable && !slices.ContainsFunc(theirs, func(other *finding) bool { return !other.isRunnable }) {
		e.Targets = []int{len(v.targets)}
	}
	v.targets = append(v.targets, v.target(f, theirs))
	return e
}

// lay gives an entry to the changed lines of a finding, or else to its first line.
func (v *verdict) lay(f *finding, e ledger.Entry) {
	isLaid := false
	for _, file := range v.files {
		for _, at := range ledger.Changed(file) {
			if f.file == file.Path || f.covers(at) {
				v.lines.Add(at, e)
				isLaid = true
			}
		}
	}
	switch {
	case isLaid:
	case f.file != "":
		v.lines.Add(ledger.Line{Path: f.file}, e)
	default:
		first := f.places[0]
		v.lines.Add(ledger.Line{Path: first.path, Deleted: first.isOld, Number: first.Start}, e)
	}
}

func (f *finding) covers(at ledger.Line) bool {
	return slices.ContainsFunc(f.places, func(p place) bool {
		return p.path == at.Path && p.isOld == at.Deleted && p.Start <= at.Number && at.Number <= p.End
	})
}

// addRest accounts for the changed lines on which nothing was found.
func (v *verdict) addRest(f lang.FileChange) {
	isCode := isCompiled(f.Path) && !sameTokens(f.Before, f.After) && v.patched.classes != nil
	var entries map[bool]map[int]ledger.Entry
	if c := v.withBaseline; isCode {
		entries = map[bool]map[int]ledger.Entry{true: c.settled(c.old, f.Path), false: c.settled(c.now, f.Path)}
	}
	for _, at := range ledger.Changed(f) {
		e, hasCode := entries[at.Deleted][at.Number]
		if !hasCode && isDocument(f.Path) {
			e = ledger.Documentation
		} else if !hasCode {
			e = ledger.Layout
		}
		v.lines.Add(at, e)
	}
}

// settled has the account of each line of a source that has code, if nothing is found on it.
func (c *comparison) settled(t *tree, name string) map[int]ledger.Entry {
	entries := map[int]ledger.Entry{}
	for token := range t.file(name).Tokens() {
		entries[token.Line] = ledger.Entry{Account: sdk.Refactoring, Why: "it does what it did"}
	}
	mark := func(span lang.Span, e ledger.Entry) {
		for n := span.Start; n <= span.End; n++ {
			if _, hasCode := entries[n]; hasCode {
				entries[n] = e
			}
		}
	}
	for _, span := range t.outline(name).imports {
		mark(span, ledger.Entry{Account: sdk.Inert, Why: "an import"})
	}
	for _, m := range t.alone() {
		if t.sources[m.Class] != name {
			continue
		}
		e := ledger.Entry{Account: sdk.Inert, Why: "nothing uses it"}
		if c.moves[m] != nil {
			e = ledger.Entry{Account: sdk.Refactoring, Why: "it is moved or renamed"}
		} else if c.used[m] {
			e = ledger.Entry{
				Account: sdk.Refactoring,
				Why:     map[bool]string{true: "it is inlined", false: "it is extracted"}[t.isOld],
			}
		}
		for _, at := range t.membersOf(m) {
			if !isClass(at.kind) {
				mark(at.Span, e)
			}
		}
	}
	return entries
}
