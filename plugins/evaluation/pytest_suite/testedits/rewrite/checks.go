package rewrite

import (
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// Nothing in this file makes a patch preserved. It decides only between a
// failure and an open verdict, or asks for one more run.

var (
	checker = lazy.Regexp(`^_*(assert|check|verify|expect|pytest_)`)
	// detours are the kinds of node that can get round an assertion.
	detours = []string{pyast.Return, pyast.If, pyast.Elif, pyast.Ternary, "break_statement", "continue_statement"}
)

// assertions counts them by their operators and expected values, without the calls that they check.
func assertions(roots ...*pyast.Node) lang.Bag {
	found := lang.Bag{}
	for _, n := range pyast.Nodes(nil, roots...) {
		if n.Kind == "assert_statement" || asserts().MatchString(n.Callee()) {
			found[strings.Join(shape(nil, n), " ")]++
		}
	}
	return found
}

func shape(parts []string, n *pyast.Node) []string {
	switch callee := n.Callee(); {
	case n.IsLiteral():
		return append(parts, pyast.Format(n))
	case (callee == "raises" || callee == "assertRaises") && len(n.Kids) > 1:
		parts = append(parts, callee+n.Kids[1].LastName())
	case n.Kind == pyast.Call:
		parts = append(parts, callee)
	}
	for i, kid := range n.Kids {
		if i == min(1, len(n.Kids)-1) { // The operators go between the operands, since 1 < x is not x < 1.
			parts = append(parts, source.Operators(n)...)
		}
		if kid.Kind != pyast.Call || kid.Callee() == "approx" {
			parts = shape(parts, kid)
		}
	}
	return parts
}

func countDetours(roots ...*pyast.Node) int {
	return len(source.Filter(pyast.Nodes(nil, roots...), func(n *pyast.Node) bool {
		name := n.LastName()
		return slices.Contains(detours, n.Kind) || isHandler(n) || slices.Contains(source.Operators(n), "or") ||
			slices.Contains(skips, name) || name == "skipTest" || name == "suppress"
	}))
}

// KeepsChecks reports whether the patch's form of the file has every assertion of the baseline's, wherever it now is.
func (r *Rewrite) KeepsChecks() bool {
	return !slices.ContainsFunc(r.file.Paths(), r.isLostExport) &&
		!slices.ContainsFunc(r.file.Units, func(u *Unit) bool {
			if r.pairs[u] == nil || u.node.Kind != pyast.Func {
				return r.pairs[u] == nil
			}
			ours, theirs := r.edited(u.node), r.pairs[u].node
			had := assertions(ours)
			return len(had.Minus(assertions(theirs))) > 0 || len(had) > 0 && countDetours(theirs) > countDetours(ours)
		})
}

// isLostExport reports whether a module passed a name on and no longer does: a break, whatever the test does about it.
func (r *Rewrite) isLostExport(name string) bool {
	was, exporter := r.change.Old.Resolve(name).Def, r.change.Old.FileOf(project.Parent(name))
	return was != nil && was.Kind != project.Module && exporter != "" && was.Path != exporter &&
		r.change.IsBroken(name) && r.names.successor(name) == ""
}

// IsSplit reports whether a test calls several new functions in place of one.
// Following that to one of them gives a wrong value.
func IsSplit(c *source.Change, old, now *Unit) bool {
	had, has := source.Mentions(old.nodes), source.Mentions(now.nodes)
	var gone, added int
	for name := range had.Minus(has) {
		gone += choose(c.AnyGone(name), 1, 0)
	}
	for name := range has.Minus(had) {
		added += min(1, len(c.Added(name)))
	}
	return !old.IsModule() && 0 < gone && gone < added
}

// IsHelperWeakened reports whether a plugin, a base class or other source that serves tests may check less than it did.
func IsHelperWeakened(c *source.Change, file string) bool {
	old, homes := c.Old.Read(file), []string{file}
	if old == nil {
		return true
	}
	for _, m := range c.Moves(file) {
		homes = append(homes, m.To.Path)
	}
	slices.Sort(homes[1:])
	var now []*pyast.Node
	for _, home := range slices.Compact(homes) {
		if module := c.New.Read(home); module != nil {
			now = append(now, module.Node)
		}
	}
	hadLogic, hadValues := logicAndValues(old.Node)
	hasLogic, hasValues := logicAndValues(now...)
	for value := range hadValues.Minus(hasValues) {
		if _, name, _ := strings.Cut(value, " "); !c.AnyGone(project.Last(name)) {
			return true
		}
	}
	return len(hadLogic.Minus(hasLogic)) > 0 ||
		len(now) > 0 && countDetours(checkers(now[0])...) > countDetours(checkers(old.Node)...)
}

func logicAndValues(modules ...*pyast.Node) (logic, values lang.Bag) {
	logic, values = assertions(modules...), lang.Bag{}
	for _, n := range source.Code(modules...) {
		for _, operator := range source.Operators(n) {
			logic["operator "+operator]++
		}
		if n.Kind == "raise_statement" {
			logic[n.Kind]++
		} else if n.IsLiteral() {
			values[n.Kind+" "+n.Text]++
		}
	}
	return logic, values
}

// checkers lists the functions that assert something, by their code or by their name.
func checkers(module *pyast.Node) []*pyast.Node {
	return source.Filter(pyast.Nodes(nil, module), func(n *pyast.Node) bool {
		return n.Kind == pyast.Func &&
			(checker().MatchString(n.Text) || len(assertions(n)) > 0 ||
				source.Mentions(source.Code(n))["AssertionError"])
	})
}
