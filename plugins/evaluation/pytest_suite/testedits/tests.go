package testedits

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/rewrite"
	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// followTests returns the test modules whose patched form has all that the baseline's checks.
func (a *analysis) followTests() (keeping []string) {
	var old, now []*rewrite.File
	for _, c := range a.tests {
		if !isPython(c.Path) {
			a.followData(c)
			continue
		}
		ours, oldErr := a.change.Old.Module(c.Path)
		theirs, newErr := a.change.New.Module(c.Path)
		if c.Status != sdk.Added && oldErr != nil || c.Status != sdk.Deleted && newErr != nil {
			note(&a.Rejected, c.Path, "", "unreadable")
			if onlyPythonReads(newErr) || onlyPythonReads(oldErr) {
				a.Unanalysed = append(a.Unanalysed, c.Path)
			}
			continue
		}
		if c.Status != sdk.Added {
			old = append(old, rewrite.NewFile(ours))
		}
		if c.Status != sdk.Deleted {
			now = append(now, rewrite.NewFile(theirs))
		}
	}
	pairs := rewrite.Pair(a.change, old, now)
	for _, f := range old {
		a.try(&a.Rejected, f.Name(), func() error {
			r, err := a.followModule(f, pairs)
			if r != nil {
				a.noteMoves(f, pairs)
			}
			if r != nil && r.KeepsChecks() {
				keeping = append(keeping, f.Name())
				a.noteSplits(f, pairs)
			}
			return err
		})
	}
	a.noteAdditions(old, now, pairs)
	return keeping
}

func (a *analysis) followData(c sdk.Change) {
	leftOut, isRunner := true, isRunnerFile(c.Path)
	if ours := textOf(a.req.Baseline, c.Path); c.Status == sdk.Modified && !strings.Contains(ours, "\x00") {
		var merged string
		merged, leftOut = a.change.FollowLines(ours, a.patched[c.Path], !isRunner)
		lines := source.Lines(ours)
		for i, line := range source.Lines(merged) {
			if a.allows(c.Path, "", lines[i:i+1], []string{line}, false) {
				lines[i] = line
			}
		}
		if merged = strings.Join(lines, ""); merged != ours {
			a.rewritten[c.Path] = []byte(merged)
			note(&a.Accepted, c.Path, "", "string")
		}
	}
	switch {
	case !leftOut:
	case isRunner:
		note(&a.Rejected, c.Path, "", "runner_settings")
	case c.Status == sdk.Added:
		note(&a.Rejected, c.Path, "", "added")
	default:
		note(&a.Rejected, c.Path, "", "data")
	}
}

// texts is the [rewrite.Texts] of one file.
type texts struct {
	*analysis
	file string
}

func (t texts) String(test, old, now string, lookedUp bool) bool {
	return t.allows(t.file, test, []string{old}, []string{now}, lookedUp)
}

func (t texts) Doctest(test, old, now string) string { return t.followDoctest(t.file, test, old, now) }

func (a *analysis) followModule(f *rewrite.File, pairs rewrite.Pairs) (*rewrite.Rewrite, error) {
	name := f.Name()
	r := rewrite.Follow(a.change, f, pairs, texts{a, name})
	if r == nil {
		note(&a.Rejected, name, "", "dropped")
		return nil, nil
	}
	if len(r.Accepted) > 0 {
		data, err := pyast.Edit([]byte(textOf(a.req.Baseline, name)), r.Splices(a.files.Before.File(name).Text))
		// An edit that spoilt the file would fail all its tests.
		if err == nil {
			_, err = pyast.Parse(a.files.Before.Context(), data)
		}
		if err != nil {
			return nil, err
		}
		a.rewritten[name] = data
		for _, c := range r.CaseRenames() {
			a.idRenames = append(a.idRenames, idRename{name, c.Test, c.Old, c.New})
		}
	}
	for _, e := range slices.Concat(r.Accepted, r.Moves()) {
		note(&a.Accepted, name, e.Test, e.Kind)
	}
	for _, e := range r.Lost() {
		note(&a.Rejected, name, e.Test, e.Kind)
	}
	for _, e := range r.LeftOut() {
		if isRunnerFile(name) {
			e.Kind = "runner_settings"
		}
		note(&a.Rejected, name, e.Test, e.Kind)
	}
	return r, nil
}

// noteMoves keeps what is needed to run the patch's form of a file in place of the baseline's.
func (a *analysis) noteMoves(f *rewrite.File, pairs rewrite.Pairs) {
	for _, u := range f.Units {
		if now := pairs[u]; now != nil && u.ID() != now.ID() {
			a.testMoves = append(a.testMoves, testMove{u.ID(), now.ID()})
		}
	}
}

func (a *analysis) noteSplits(f *rewrite.File, pairs rewrite.Pairs) {
	for _, u := range f.Units {
		if rewrite.IsSplit(a.change, u, pairs[u]) {
			note(&a.split, f.Name(), u.FullName, "changed")
		}
	}
}

func (a *analysis) noteAdditions(old, now []*rewrite.File, pairs rewrite.Pairs) {
	baseline, taken := map[string]*rewrite.File{}, map[*rewrite.Unit]bool{}
	for _, f := range old {
		baseline[f.Name()] = f
	}
	for _, u := range pairs {
		taken[u] = true
	}
	for _, f := range now {
		switch name := f.Name(); {
		case baseline[name] != nil || slices.ContainsFunc(f.Units, func(u *rewrite.Unit) bool { return taken[u] }):
			for _, u := range source.Filter(f.Units[1:], func(u *rewrite.Unit) bool { return !taken[u] }) {
				note(&a.Rejected, name, u.FullName, u.AddedKind(baseline[name]))
			}
		case isRunnerFile(name):
			note(&a.Rejected, name, "", "runner_settings")
		case path.Base(name) == "conftest.py":
			note(&a.Rejected, name, "", "hook")
		default:
			note(&a.Rejected, name, "", "added")
		}
	}
}
