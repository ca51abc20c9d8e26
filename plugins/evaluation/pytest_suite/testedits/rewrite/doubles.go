package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/pyast"
)

// followDoubles follows the signatures of test doubles and overrides. Their bodies stay the baseline's.
func (r *Rewrite) followDoubles(u *Unit) {
	if r.pairs[u] == nil {
		return
	}
	ours, theirs := doublesIn(u), doublesIn(r.pairs[u])
	for i, double := range ours {
		r.change.Checkpoint()
		if len(ours) != len(theirs) || theirs[i].Kind != double.Kind {
			i = slices.IndexFunc(theirs, func(other *pyast.Node) bool {
				return other.Is(double.Kind, cmp.Or(r.renamed[double], double.Text)) &&
					(double.Kind == pyast.Func || pyast.Equal(double.Kids[1], other.Kids[1]))
			})
		}
		if i >= 0 && !slices.Equal(parameters(double), parameters(theirs[i])) && r.followDouble(double, theirs[i]) {
			r.accept(u, "signature")
		}
	}
}

// doublesIn lists the functions in a unit, but for tests and fixtures, whose parameters choose what they run with.
func doublesIn(u *Unit) []*pyast.Node {
	isFixture := func(n *pyast.Node) bool { return n.LastName() == "fixture" || n.Callee() == "fixture" }
	return source.Filter(u.nodes, func(n *pyast.Node) bool {
		isTest := n == u.node && (strings.HasPrefix(n.Text, "test") || strings.HasPrefix(n.Text, "pytest_"))
		return n.Kind == pyast.Lambda ||
			n.Kind == pyast.Func && !isTest && !slices.ContainsFunc(n.Decorators(), isFixture)
	})
}

// parameters lists their names, without stars.
func parameters(function *pyast.Node) (names []string) {
	for _, p := range function.Kids[0].Kids {
		if name := strings.Trim(p.Text, "*/"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func without(names, others []string) []string {
	return source.Filter(names, func(name string) bool { return !slices.Contains(others, name) })
}

func (r *Rewrite) anySignature(fits func(old, now *source.Signature) bool) bool {
	return slices.ContainsFunc(r.change.NewSignatures(), func(s source.NewSignature) bool { return fits(s.Old, s.New) })
}

func (r *Rewrite) followDouble(ours, theirs *pyast.Node) bool {
	uses := source.Filter(pyast.Nodes(nil, ours.Body()...), func(n *pyast.Node) bool { return n.Kind == pyast.Name })
	used := source.Set{}
	for _, use := range uses {
		used[use.Text] = true
	}
	if !r.mayTakeParameters(parameters(ours), parameters(theirs), used) {
		return false
	}
	reads, readable := r.readsOfRemoved(ours, theirs, used)
	if !readable {
		return false
	}
	list := mergeParameters(ours, theirs, reads)
	if list == nil {
		return false
	}
	r.replaced[ours.Kids[0]] = list
	for _, use := range source.Filter(uses, func(n *pyast.Node) bool { return reads[n.Text] != nil }) {
		r.replaced[use] = reads[use.Text]
	}
	return true
}

// mayTakeParameters reports whether the source gives a reason for those that a double gained or put in another order.
func (r *Rewrite) mayTakeParameters(old, now []string, used source.Set) bool {
	added := without(now, old)
	kept := without(now, added)
	takesOrder := func(_, s *source.Signature) bool {
		return len(s.Names) > 0 && slices.Equal(kept[max(0, len(kept)-len(s.Names)):], s.Names)
	}
	gainsAny := func(was, is *source.Signature) bool { return len(without(is.Names, was.Names)) > 0 }
	return len(r.change.NewSignatures()) > 0 &&
		!slices.ContainsFunc(added, func(name string) bool { return used[name] }) &&
		(slices.Equal(kept, without(old, without(old, now))) || r.anySignature(takesOrder)) &&
		(len(added) == 0 || r.anySignature(gainsAny))
}

// readsOfRemoved says how the body reads each parameter that was renamed, or gathered in an object.
func (r *Rewrite) readsOfRemoved(ours, theirs *pyast.Node, used source.Set) (map[string]*pyast.Node, bool) {
	reads, added := map[string]*pyast.Node{}, without(parameters(theirs), parameters(ours))
	takesAny := slices.ContainsFunc(theirs.Kids[0].Kids, func(p *pyast.Node) bool {
		return p.Text[0] == '*' && p.Text != "*"
	})
	for _, name := range without(parameters(ours), parameters(theirs)) {
		gone := r.anySignature(func(old, now *source.Signature) bool { return old.Has(name) && !now.Has(name) })
		renamed := slices.IndexFunc(added, func(now string) bool { return r.change.ParameterRenamed(name, now) })
		switch {
		case gone && len(added) == 1 && r.change.IsNewField(name):
			reads[name] = node(pyast.Attribute, name, node(pyast.Name, added[0]))
		case renamed >= 0:
			reads[name] = node(pyast.Name, added[renamed])
		case used[name] || !gone && !takesAny:
			return nil, false
		}
	}
	return reads, true
}

// mergeParameters returns the patch's with the baseline's defaults and annotations, or nil if a new default is code.
func mergeParameters(ours, theirs *pyast.Node, reads map[string]*pyast.Node) *pyast.Node {
	hints, defaults := map[string][]*pyast.Node{}, source.Defaults(ours)
	for _, p := range ours.Kids[0].Kids {
		hints[strings.Trim(p.Text, "*")] = source.Filter(p.Kids, func(n *pyast.Node) bool {
			return n.Kind == pyast.Hint
		})
		if read := reads[p.Text]; read != nil && read.Kind == pyast.Name {
			defaults[read.Text] = p.Default()
		}
	}
	list := node(pyast.Group, "")
	for _, p := range theirs.Kids[0].Kids {
		merged := node(pyast.Param, p.Text)
		if value := p.Default(); value != nil {
			if defaults[p.Text] == nil && !value.IsLiteral() {
				return nil
			}
			merged.Kids = []*pyast.Node{cmp.Or(defaults[p.Text], value)}
		}
		merged.Kids, list.Kids = append(merged.Kids, hints[strings.Trim(p.Text, "*")]...), append(list.Kids, merged)
	}
	return list
}
