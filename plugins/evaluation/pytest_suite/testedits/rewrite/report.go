package rewrite

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var (
	skips   = []string{"skip", "skipif", "skipIf", "skipUnless", "SkipTest", "importorskip", "xfail", "expectedFailure"}
	patches = []string{"patch", "setattr", "monkeypatch", "setitem", "modules"}
	cases   = []string{"parametrize", "params", "parameterized"}
	asserts = lazy.Regexp(`^(assert|fail|raises$|warns$)`)
)

// Moves lists the tests that have a new name or place. They run in the old one.
func (r *Rewrite) Moves() (edits []Edit) {
	for _, u := range r.file.Units {
		now := r.pairs[u]
		if now == nil {
			continue
		}
		if now.FullName != u.FullName && !isHidden(u, now) {
			edits = append(edits, Edit{u.FullName, "renamed_test"})
		}
		// A file that moved whole is noted once.
		if now.File.Name() != choose(u.IsModule(), r.file, r.homes[0]).Name() {
			edits = append(edits, Edit{u.FullName, "moved_test"})
		}
	}
	return edits
}

func isHidden(old, now *Unit) bool { return looksLikeTest(old.Name) && !looksLikeTest(now.Name) }

// Lost lists the tests that are gone, or no longer test the source.
func (r *Rewrite) Lost() (edits []Edit) {
	if slices.ContainsFunc(r.homes, r.swapsImport) {
		edits = append(edits, Edit{"", "stand_in"})
	}
	for _, u := range r.file.Units {
		if now := r.pairs[u]; now == nil && !r.pairs.isDissolved(u) || now != nil && isHidden(u, now) {
			edits = append(edits, Edit{u.FullName, "dropped"})
		}
	}
	return edits
}

// swapsImport reports whether a name that the baseline took from the source now comes from other than its successor.
func (r *Rewrite) swapsImport(home *File) bool {
	had := source.Set{}
	for _, i := range r.file.Imports {
		had[i.Path] = true
	}
	fresh := source.Filter(home.Imports, func(i *project.Import) bool { return !had[i.Path] })
	return len(fresh) > 0 && slices.ContainsFunc(r.file.Imports, func(ours *project.Import) bool {
		was := r.change.Old.Resolve(ours.Path)
		return was.Def != nil && slices.ContainsFunc(fresh, func(theirs *project.Import) bool {
			return (theirs.Local == ours.Local || r.change.Renamed(ours.Local, theirs.Local)) &&
				!r.change.Becomes(was, r.change.New.Resolve(theirs.Path))
		})
	})
}

// LeftOut names what the patch did inside the units beyond the accepted edits.
// The kinds do not decide what runs, but a new skip withdraws its test.
func (r *Rewrite) LeftOut() (edits []Edit) {
	for _, u := range r.file.Units {
		now := r.pairs[u]
		if now == nil {
			continue
		}
		ours, before := reader{r.change, r.file, r.replaced, r.renamed}.lines(u)
		theirs, after := reader{r.change, now.File, r.inlined, nil}.lines(now)
		for _, h := range source.Diff(r.change, before, after, longUnit) {
			removed, added := source.Of(ours, h.Old), source.Of(theirs, h.New)
			kind := classify(u, now, removed, added)
			// The top of a file that took in several holds the statements of the others too.
			merged := u.IsModule() && now.File.Name() != r.file.Name() && len(removed) == 0 && kind == "changed"
			if !merged && !slices.ContainsFunc(heads(removed), func(n *pyast.Node) bool { return r.stale[n] }) {
				edits = append(edits, Edit{u.FullName, kind})
			}
		}
	}
	return edits
}

func heads(lines []*pyast.Node) []*pyast.Node { return pyast.Nodes(isBody, lines...) }

func words(nodes []*pyast.Node) source.Set {
	found := source.Set{}
	for _, n := range nodes {
		found[choose(n.Kind == pyast.Keyword, n.Text, n.LastName())] = true
	}
	return found
}

func kindsOf(lines []*pyast.Node) source.Set {
	found := source.Set{}
	for _, n := range lines {
		found[choose(isHandler(n), "except_clause", n.Kind)] = true
	}
	return found
}

func hasAny(set source.Set, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return set[name] })
}

func classify(u, now *Unit, removed, added []*pyast.Node) string {
	before, after := heads(removed), heads(added)
	had, has, statements := words(before), words(after), kindsOf(added).Minus(kindsOf(removed))
	onlySets := func(kind string, fits func(*pyast.Node) bool) bool {
		return len(removed) == 0 &&
			slices.ContainsFunc(after, func(n *pyast.Node) bool { return n.Store && n.Kind == kind && fits(n) })
	}
	switch {
	case strings.HasPrefix(u.Name, "pytest_") || has["pytest_plugins"]:
		return "hook"
	case slices.ContainsFunc(after, func(n *pyast.Node) bool {
		return isSkip(now.File, n) && !had[n.Text] && !isKept(u, now, n)
	}):
		return "skip"
	case statements[pyast.Return]:
		return "early_return"
	case hasAny(statements, "try_statement", "except_clause") || has.Minus(had)["suppress"]:
		return "swallowed_exception"
	case hasAny(had, cases...):
		return "cases"
	case hasAny(has.Minus(had), patches...),
		onlySets(pyast.Attribute, func(n *pyast.Node) bool { return now.File.Path(n) != "" }):
		return "monkeypatch"
	case onlySets(pyast.Name, func(n *pyast.Node) bool { return u.File.IsImported(n.Text) }):
		return "stand_in"
	case kindsOf(removed)["assert_statement"] ||
		slices.ContainsFunc(slices.Collect(maps.Keys(had)), asserts().MatchString):
		return "assertion"
	}
	return "changed"
}

// isSkip reports whether a name is the runner's own word for skipping, and not a project's that sounds like it.
func isSkip(f *File, n *pyast.Node) bool {
	name := n.LastName()
	return name == "skipTest" || name == "__test__" ||
		slices.Contains(skips, name) && (project.Within(f.Path(n), "pytest") || project.Within(f.Path(n), "unittest"))
}

// isKept reports whether a node is in a decorator or a whole statement that the baseline has too, in whatever place.
func isKept(old, now *Unit, n *pyast.Node) bool {
	parts := func(u *Unit) []*pyast.Node { return slices.Concat(u.node.Decorators(), u.node.Body()) }
	return slices.ContainsFunc(parts(now), func(part *pyast.Node) bool {
		return part.Start <= n.Start && n.End <= part.End &&
			slices.ContainsFunc(parts(old), func(other *pyast.Node) bool { return pyast.Equal(part, other) })
	})
}

// AddedKind names a function or a class that only the patch has. baseline is nil for a new file.
func (u *Unit) AddedKind(baseline *File) string {
	name := u.node.Text
	switch {
	case strings.HasPrefix(name, "pytest_"):
		return "hook"
	case name != u.Name,
		u.parent.IsModule() && (u.File.IsImported(name) || baseline != nil && baseline.IsImported(name)):
		return "stand_in"
	case words(pyast.Nodes(nil, u.node.Decorators()...))["autouse"]:
		return "hook"
	}
	return "added"
}
