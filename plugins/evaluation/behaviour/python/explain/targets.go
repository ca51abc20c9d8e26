package explain

import (
	"slices"

	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// addTargets makes a target of a unit with each old self that it was not shown to equal.
func (v *verdict) addTargets(u *unit) (indexes []int) {
	b, r := v.baseline, v.reference
	olds := slices.Clone(b.partners[u])
	if len(olds) > 1 {
		olds = slices.DeleteFunc(olds, func(old *unit) bool {
			return b.findings[u] != nil && b.findings[u].results[old].Equal
		})
	}
	if first := b.old.module(u.module().path); b.findings[u] == nil && len(olds) == 0 &&
		!slices.Contains(b.read, first.path) {
		olds = slices.DeleteFunc(slices.Clone(first.allUnits()), func(old *unit) bool { return old.node != u.node })
	}
	if len(olds) == 0 {
		olds = []*unit{nil}
	}
	for _, old := range olds {
		t := account.Target{Variable: u.kind == variable, Public: u.symbol.isPublic() && old != nil}
		if old != nil && old.kind == u.kind {
			t.Old, t.New = b.versions(pair{old, u})
		}
		if r != nil && len(r.partners[u]) > 0 && r.partners[u][0].kind == u.kind {
			var theirs account.Version
			theirs, t.New = r.versions(pair{r.partners[u][0], u})
			t.Reference = &theirs
		}
		if t.New.Path == "" {
			return nil
		}
		indexes, v.targets = append(indexes, len(v.targets)), append(v.targets, t)
	}
	return indexes
}

func (c *comparison) versions(p pair) (old, now account.Version) {
	var result flow.Result
	if f := c.findings[p.now]; f != nil {
		result = f.results[p.old]
	}
	old, now = c.version(p.old, result.Before), c.version(p.now, result.After)
	if len(old.Lines)+len(now.Lines) == 0 && p.now.kind == function {
		// What differs is not in the body, which must then run as a whole.
		now.Lines[now.Path] = statementLines(p.now)
	}
	if p.now.kind == function {
		old.Parameters = matchParameters(p)
		for name, was := range old.Parameters {
			if name == was {
				delete(old.Parameters, name)
			}
		}
	}
	return old, now
}

func (c *comparison) version(u *unit, report flow.Report) account.Version {
	v := account.Version{
		Path: u.module().path, Module: u.module().name, Name: u.symbol.qualified(), Line: u.node.Line,
		Lines: map[string][]int{},
	}
	add := func(in *unit, lines []int) {
		name := in.module().path
		if len(lines) > 0 && in.kind == function {
			v.Lines[name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(v.Lines[name], lines))))
		}
	}
	add(u, report.Lines[c.prepared(u)])
	for _, helper := range u.module().tree.units(c.changed) {
		if helper.kind != function || helper == u {
			continue
		}
		if code := c.codes[helper]; code != nil && slices.Contains(report.Inlined, code) {
			add(helper, report.Lines[code])
		} else if len(c.partners[helper]) == 0 && c.isHelperOf(helper, u) {
			add(helper, statementLines(helper))
		}
	}
	return v
}

// isHelperOf reports whether a unit uses a helper, directly or through others.
func (c *comparison) isHelperOf(helper, u *unit) bool {
	return slices.ContainsFunc(c.reach(helper), func(user *unit) bool {
		return c.findings[user] != nil && slices.Contains(c.findings[user].users, u) && len(c.partners[user]) == 0
	})
}

// statementLines lists the first line of each statement that a function runs.
func statementLines(u *unit) (lines []int) {
	u.node.Walk(func(n *pyast.Node) bool {
		for _, s := range n.Kids {
			if n.Kind == pyast.Block && !s.IsProse() && s.Kind != globalStatement && s.Kind != "nonlocal_statement" &&
				s.Kind != pyast.Declaration {
				lines = append(lines, s.Line)
			}
		}
		return true
	})
	slices.Sort(lines)
	return slices.Compact(lines)
}
