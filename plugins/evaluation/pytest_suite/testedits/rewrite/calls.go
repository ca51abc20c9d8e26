package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

var (
	// deferring calls take a function and then its arguments.
	deferring = lazy.Regexp(
		`(?i)^(assert_?(raises|warns)|(raises|warns|partial|addCleanup|submit|maybeDeferred)$)`)
	// recording calls state the arguments which a mock received.
	recording = lazy.Regexp(`^(assert_(called|awaited)(_once)?_with|assert_any_(call|await)|call)$`)
)

// site is a place where a test calls something, or says how it is called.
type site struct {
	unit         *Unit
	node, callee *pyast.Node
	// before has the node's arguments that come before the callee, if that is one of them.
	before, arguments, keywords []*pyast.Node
	// target is what the callee means, if its text shows that.
	target *project.Def
}

func sitesIn(t *source.Tree, u *Unit) (sites []site) {
	for _, n := range u.nodes {
		if n.Kind != pyast.Call {
			continue
		}
		arguments, keywords := n.Arguments()
		sites = append(sites, site{u, n, n.Kids[0], nil, arguments, keywords, target(t, u.File, n.Kids[0])})
		for i, callee := range arguments[:min(3, len(arguments))] {
			if callee.LastName() != "" && deferring().MatchString(n.Callee()) {
				sites = append(sites, site{
					u, n, callee, arguments[:i], arguments[i+1:], keywords, target(t, u.File, callee),
				})
			}
		}
	}
	return sites
}

func (s site) isDeferred() bool { return s.callee != s.node.Kids[0] }

func (s site) isRecord() bool { return !s.isDeferred() && recording().MatchString(s.callee.LastName()) }

// isMock reports whether s says what a mock of some unknown function received.
func (s site) isMock() bool { return s.target == nil && s.isRecord() }

func (s site) mayCall(d *project.Def) bool {
	if s.target != nil {
		return source.PlaceOf(s.target) == source.PlaceOf(d)
	}
	return s.callee.Is(pyast.Attribute, d.Name)
}

// calls follows those whose callee has a new signature.
type calls struct {
	*Rewrite
	// theirs has the patch's sites by unit, and all has them in order.
	theirs map[*Unit][]site
	all    []site
	used   map[*pyast.Node]bool
	// mentioned has the names of what the file may mock.
	mentioned source.Set
}

func newCalls(r *Rewrite) *calls {
	c := &calls{Rewrite: r, theirs: map[*Unit][]site{}, used: map[*pyast.Node]bool{}, mentioned: source.Set{}}
	for _, f := range r.homes {
		for _, u := range f.Units {
			c.theirs[u] = sitesIn(r.change.New, u)
			c.all = append(c.all, c.theirs[u]...)
		}
	}
	for name := range source.Mentions(pyast.Nodes(nil, r.file.Module.Node)) {
		c.mentioned[project.Last(name)] = true
	}
	return c
}

func (c *calls) follow(u *Unit) {
	near := c.theirs[c.pairs[u]]
	for _, s := range sitesIn(c.change.Old, u) {
		if root, _ := s.callee.Chain(); c.stale[root] || c.followSplit(s) {
			continue
		}
		signatures := c.newSignatures(s)
		if len(signatures) == 0 || c.replaced[s.node] != nil {
			continue
		}
		same := slices.IndexFunc(near, func(other site) bool {
			return !c.used[other.node] && pyast.Equal(s.node, other.node) &&
				u.File.Path(s.callee) == other.unit.File.Path(other.callee)
		})
		if same >= 0 {
			c.used[near[same].node] = true
		} else if !c.followSite(s, signatures, near) && !s.isRecord() {
			c.followSite(s, signatures, c.all)
		}
	}
}

// newSignatures lists those that a site may have to follow.
func (c *calls) newSignatures(s site) []source.NewSignature {
	if s.isMock() {
		return source.Filter(c.change.NewSignatures(), func(n source.NewSignature) bool {
			return c.mentioned[n.Old.Def.Name]
		})
	}
	name := s.callee.LastName()
	if s.target != nil {
		name = s.target.Name
	}
	return source.Filter(c.change.NewSignaturesOf(name), func(n source.NewSignature) bool {
		return s.mayCall(n.Old.Def)
	})
}

// followSite gives a call the shape of the closest of the offered ones that it fits.
func (c *calls) followSite(s site, signatures []source.NewSignature, offered []site) bool {
	type candidate struct {
		site
		signature source.NewSignature
		closeness int
	}
	ours := expressions(s.node)
	var candidates []candidate
	for _, other := range offered {
		c.change.Checkpoint()
		for _, signature := range signatures {
			if s.isMock() && other.isRecord() && pyast.Equal(other.callee, s.callee) ||
				!s.isMock() && other.mayCall(signature.New.Def) {
				shared := expressions(other.node)
				maps.DeleteFunc(shared, func(hash uint64, _ bool) bool { return !ours[hash] })
				// One that is not used yet goes before any that is.
				closeness := len(shared) + choose(c.used[other.node], 0, len(ours)+1)
				candidates = append(candidates, candidate{other, signature, closeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.closeness, a.closeness) })
	for _, other := range candidates {
		b := &builder{Rewrite: c.Rewrite, ours: s, theirs: other.site, signature: other.signature}
		built := b.build()
		if !b.unfit {
			c.used[other.node] = true
			maps.Copy(c.inlined, b.variables)
			if !sameCall(built, s.node) {
				c.replaced[s.node] = built
				c.accept(s.unit, "arguments")
			}
			return true
		}
	}
	return false
}

// sameCall allows for *args after a keyword, which a built call has before it.
func sameCall(built, old *pyast.Node) bool {
	return pyast.Equal(built, call(old.Kids[0], slices.Concat(old.Arguments())...))
}

// expressions returns the hashes of those under a node.
func expressions(root *pyast.Node) map[uint64]bool {
	found := map[uint64]bool{}
	for _, n := range pyast.Nodes(nil, root) {
		if n.Kind != pyast.Keyword && n.Kind != "pair" {
			found[n.Hash()] = true
		}
	}
	return found
}

// followSplit follows a function that returned a tuple, and became one function for each part.
func (c *calls) followSplit(s site) bool {
	now := c.pairs[s.unit]
	if now == nil || s.isDeferred() || s.target == nil || s.target.Kind != project.Function ||
		!c.change.IsGone(s.target) {
		return false
	}
	parts := map[*pyast.Node]*project.Def{}
	for _, other := range c.theirs[now] {
		if !other.isDeferred() && c.change.IsAdded(other.target) &&
			c.change.Likeness(c.change.Bag(other.target), c.change.Bag(s.target)) >= 0.5 {
			parts[other.node] = other.target
		}
	}
	tuples, joined := c.tuplesOfParts(s, parts)
	for _, tuple := range tuples {
		functions := map[*project.Def]bool{}
		for _, part := range tuple.Kids {
			functions[parts[part]] = true
		}
		if functions[nil] || len(functions) < max(2, len(tuple.Kids)) {
			continue
		}
		built := node(pyast.Tuple, "")
		for _, part := range tuple.Kids {
			callee := c.reference(now.File.Path(part.Kids[0]), c.file.Source(s.callee))
			built.Kids = append(built.Kids, call(callee, s.node.Kids[1:]...))
		}
		c.replaced[s.node] = built
		maps.Copy(c.inlined, joined)
		c.accept(s.unit, "arguments")
		return true
	}
	return false
}

// tuplesOfParts lists the patch's tuples that may stand for a call. Where the baseline unpacks it, and the patch
// assigns a part to each of the same names, that makes the only tuple, and joined reads the statements as one.
func (c *calls) tuplesOfParts(
	s site, parts map[*pyast.Node]*project.Def,
) (tuples []*pyast.Node, joined map[*pyast.Node]*pyast.Node) {
	assigned := map[string]*pyast.Node{}
	for _, n := range slices.Backward(c.pairs[s.unit].nodes) {
		if isAssignment(n) && parts[n.Kids[1]] != nil {
			assigned[pyast.Format(n.Kids[0])] = n
		}
	}
	tuples = source.Filter(c.pairs[s.unit].nodes, func(n *pyast.Node) bool { return n.Kind == pyast.Tuple })
	i := slices.IndexFunc(s.unit.nodes, func(n *pyast.Node) bool { return isAssignment(n) && n.Kids[1] == s.node })
	if i < 0 || s.unit.nodes[i].Kids[0].Kind != pyast.Tuple {
		return tuples, nil
	}
	names, values := s.unit.nodes[i].Kids[0], node(pyast.Tuple, "")
	joined = map[*pyast.Node]*pyast.Node{}
	for at, name := range names.Kids {
		statement := assigned[pyast.Format(name)]
		if statement == nil {
			return tuples, nil
		}
		values.Kids = append(values.Kids, statement.Kids[1])
		joined[statement] = choose(at == 0, node(pyast.Assign, "", names, values), nil)
	}
	return []*pyast.Node{values}, joined
}

// isAssignment is false for one with an annotation.
func isAssignment(n *pyast.Node) bool { return n.Kind == pyast.Assign && len(n.Kids) == 2 }
