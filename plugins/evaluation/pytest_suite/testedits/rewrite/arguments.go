package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/evaluation/pytest_suite/testedits/source"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// inert is what a test may build as the value of a new parameter.
var inert = []string{"Mock", "MagicMock", "object", "getLogger"}

// maxObjects bounds the objects that are built for one call, since the patch's variables may form a cycle.
const maxObjects = 100

// builder puts the arguments of one baseline call into the shape of one of the patch's, matched by parameter.
type builder struct {
	*Rewrite
	ours, theirs site
	signature    source.NewSignature
	// given has the baseline's arguments by parameter, and left those that have no place yet.
	given map[string]*pyast.Node
	left  []source.Argument
	// variables is added to [Rewrite.inlined] if the call fits.
	variables map[*pyast.Node]*pyast.Node
	objects   int
	// unfit is set once the patch's call turns out not to be the baseline's in a new shape.
	unfit bool
}

func (b *builder) build() *pyast.Node {
	ours, theirs, old, now := b.ours, b.theirs, b.signature.Old, b.signature.New
	// Class.method(instance) passes self like any other argument.
	ourSelf := choose(old.NeedsInstance && ours.target != nil, 1, 0)
	theirSelf := choose(now.NeedsInstance && theirs.target != nil, 1, 0)
	if len(ours.arguments) < ourSelf || len(theirs.arguments) < theirSelf {
		return b.fail()
	}
	bound, fits := old.Bind(ours.arguments[ourSelf:], ours.keywords)
	if !fits {
		return b.fail()
	}
	b.given, b.left, b.variables = map[string]*pyast.Node{}, bound, map[*pyast.Node]*pyast.Node{}
	for _, a := range bound {
		b.given[a.Parameter] = a.Value
	}
	var receiver *pyast.Node
	if ourSelf > 0 {
		receiver = ours.arguments[0]
	} else if ours.callee.Kind == pyast.Attribute {
		receiver = ours.callee.Kids[0]
	}
	parts := []*pyast.Node{b.callee(receiver)}
	if theirSelf > 0 && !ours.isMock() {
		parts = append(parts, b.receiver(receiver, theirs.arguments[0]))
	}
	parts = append(parts, b.arguments(now, theirs.arguments[theirSelf:], theirs.keywords)...)
	parts = append(parts, b.extras()...)
	if ours.isDeferred() {
		return call(ours.node.Kids[0], slices.Concat(ours.before, parts)...)
	}
	return call(parts[0], parts[1:]...)
}

// fail returns a node that stands in while the builder runs to its end.
func (b *builder) fail() *pyast.Node {
	b.unfit = true
	return node(pyast.Constant, "None")
}

// name returns an expression for a dotted name of the patch's. It adds no import for a call that has failed.
func (b *builder) name(dotted string) *pyast.Node {
	if b.unfit {
		return b.fail()
	}
	return b.reference(dotted, b.file.Source(b.ours.callee))
}

func (b *builder) callee(receiver *pyast.Node) *pyast.Node {
	ours, theirs := b.ours.callee, b.theirs.callee
	was, now := b.file.Path(ours), b.theirs.unit.File.Path(theirs)
	moved := source.PlaceOf(b.signature.Old.Def) != source.PlaceOf(b.signature.New.Def)
	switch {
	case b.ours.isMock():
	case b.theirs.target == nil && theirs.Kind == pyast.Attribute:
		return node(pyast.Attribute, theirs.Text, b.receiver(receiver, theirs.Kids[0]))
	case b.theirs.target != nil && (b.ours.target == nil || moved && b.change.Follows(was, now)):
		return b.name(now)
	}
	return ours
}

func (b *builder) receiver(ours, theirs *pyast.Node) *pyast.Node {
	if ours != nil && !b.change.ChangesOwner(b.signature.Old.Def, b.signature.New.Def) {
		return ours
	}
	theirs = b.inline(theirs)
	if found := b.carried(theirs); found != nil {
		return found
	}
	if found := b.construct(theirs); found != nil {
		return found
	}
	if slices.Contains(inert, theirs.Callee()) {
		return b.fail() // A mock would answer for the method.
	}
	return b.plain(theirs)
}

func (b *builder) arguments(callee *source.Signature, positional, keywords []*pyast.Node) []*pyast.Node {
	bound, fits := callee.Bind(positional, keywords)
	b.unfit = b.unfit || !fits
	var built []*pyast.Node
	gap, passed := false, source.Set{}
	for _, theirs := range bound {
		passed[theirs.Parameter] = true
		switch value := b.value(callee, theirs.Parameter, theirs.Value); {
		case value == nil:
			gap = gap || theirs.Positional
		case theirs.Positional && !gap:
			built = append(built, value)
		case value.Kind == pyast.Splat || theirs.Positional && strings.HasPrefix(theirs.Parameter, "*"):
			b.unfit = true
		default:
			built = append(built, named(theirs.Parameter, value))
		}
	}
	for _, parameter := range callee.Names {
		if passed[parameter] {
			continue
		}
		if value := b.take(b.formerName(callee, parameter)); value != nil {
			built = append(built, named(parameter, value))
		}
	}
	return built
}

// extras lists what the baseline gives to **kwargs. Any other argument that is left had a parameter that went.
func (b *builder) extras() (built []*pyast.Node) {
	for _, a := range b.left {
		if !b.signature.Old.Has(a.Parameter) {
			b.unfit = b.unfit || a.Positional
			built = append(built, named(a.Parameter, a.Value))
		}
	}
	return built
}

func named(parameter string, value *pyast.Node) *pyast.Node {
	if parameter == "**" {
		return node(pyast.DictSplat, "", value)
	}
	return node(pyast.Keyword, parameter, value)
}

func (b *builder) formerName(callee *source.Signature, parameter string) string {
	if callee != b.signature.New {
		return parameter
	}
	return cmp.Or(b.signature.Renamed[parameter], parameter)
}

// take removes one of the baseline's arguments from those that are left, and returns it or nil.
func (b *builder) take(parameter string) *pyast.Node {
	i := slices.IndexFunc(b.left, func(a source.Argument) bool { return a.Parameter == parameter })
	if i < 0 {
		return nil
	}
	b.left = slices.Delete(b.left, i, i+1)
	return b.given[parameter]
}

// value returns the argument for one parameter, or nil to leave it out.
func (b *builder) value(callee *source.Signature, parameter string, theirs *pyast.Node) *pyast.Node {
	b.change.Checkpoint()
	old, name := b.signature.Old, parameter
	if !old.Has(name) && b.given[name] == nil {
		theirs, name = b.inline(theirs), b.formerName(callee, parameter)
		if built := b.construct(theirs); built != nil {
			return built
		}
	}
	if b.given[name] != nil {
		b.take(name)
		return b.given[name]
	}
	if old.Has(name) || !callee.Has(parameter) {
		// The baseline relied on the default. It is spelled out only where the source now demands it.
		if isDefault(old, name, theirs) && (callee.Defaults[parameter] == nil || isDefault(callee, parameter, theirs)) {
			return b.plain(theirs)
		}
		return nil
	}
	if carried := b.carried(theirs); carried != nil || !b.isJustified(callee, parameter, theirs) {
		return carried
	}
	return b.plain(theirs)
}

func isDefault(s *source.Signature, parameter string, value *pyast.Node) bool {
	return s.Defaults[parameter] != nil && pyast.Equal(s.Defaults[parameter], value)
}

// isJustified reports whether a test may pass a value for a new parameter.
func (b *builder) isJustified(callee *source.Signature, parameter string, value *pyast.Node) bool {
	if b.ours.isMock() {
		return slices.ContainsFunc(b.change.Passed(callee, parameter), func(passed *pyast.Node) bool {
			return !passed.IsLiteral() || pyast.Equal(passed, value)
		})
	}
	// Callers that leave an optional parameter out must see no change, so the tests may not opt out of one.
	return callee.Defaults[parameter] == nil || isDefault(callee, parameter, value) ||
		source.OnlyLogs(callee.Def, parameter) || b.change.IsMerge(b.signature)
}

// carried takes the baseline's argument that reads the same, if its parameter is gone.
func (b *builder) carried(theirs *pyast.Node) *pyast.Node {
	for _, a := range b.left {
		if !b.signature.New.Has(a.Parameter) && pyast.Equal(a.Value, theirs) {
			return b.take(a.Parameter)
		}
	}
	return nil
}

// newClass returns the class of a call that makes an object, if the patch added that class.
func (b *builder) newClass(n *pyast.Node) *project.Def {
	if n.Kind != pyast.Call {
		return nil
	}
	class := target(b.change.New, b.theirs.unit.File, n.Kids[0])
	return choose(b.change.IsNewClass(class), class, nil)
}

// construct builds an object of a class that the patch added, from the baseline's arguments.
func (b *builder) construct(theirs *pyast.Node) *pyast.Node {
	class := b.newClass(theirs)
	if class == nil {
		return nil
	}
	b.objects++
	if b.objects > maxObjects {
		return b.fail()
	}
	positional, keywords := theirs.Arguments()
	arguments := b.arguments(source.SignatureOf(class), positional, keywords)
	return call(b.name(b.theirs.unit.File.Path(theirs.Kids[0])), arguments...)
}

// inline looks through a variable that the patch added to hold an argument.
func (b *builder) inline(n *pyast.Node) *pyast.Node {
	if n.LastName() == "" || b.theirs.unit.File.Path(n) != "" {
		return n
	}
	assigning := func(nodes []*pyast.Node) []*pyast.Node {
		return source.Filter(nodes, func(a *pyast.Node) bool { return isAssignment(a) && pyast.Equal(a.Kids[0], n) })
	}
	found := source.Filter(assigning(b.theirs.unit.nodes), func(a *pyast.Node) bool { return a.Line < n.Line })
	known := assigning(b.ours.unit.nodes)
	if len(found) == 0 {
		found, known = assigning(source.Code(b.theirs.unit.File.Module.Node)),
			assigning(source.Code(b.file.Module.Node))
		if len(found) != 1 {
			return n
		}
	}
	last := found[len(found)-1]
	if len(known) > 0 && b.newClass(last.Kids[1]) == nil {
		return n
	}
	b.variables[n], b.variables[last] = last.Kids[1], nil
	return last.Kids[1]
}

// plain copies a value of the patch's that runs none of the patch's test code.
func (b *builder) plain(n *pyast.Node) *pyast.Node {
	if name := b.theirs.unit.File.Path(n); name != "" {
		return b.name(name)
	}
	if n.Kind == pyast.List || n.Kind == pyast.Tuple || slices.Contains(inert, n.Callee()) && !hasKeywords(n) {
		out := node(n.Kind, "")
		for _, kid := range n.Kids {
			out.Kids = append(out.Kids, b.plain(kid))
		}
		return out
	}
	if root, _ := n.Chain(); root.Kind == pyast.Name || isData(n) {
		return n
	}
	for _, ours := range pyast.Nodes(nil, b.ours.node.Kids...) {
		if pyast.Equal(ours, n) {
			return ours
		}
	}
	return b.fail()
}

func hasKeywords(call *pyast.Node) bool {
	_, keywords := call.Arguments()
	return len(keywords) > 0
}

// isData reports whether an expression is made of literals alone.
func isData(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.List, pyast.Tuple, "set", "dictionary", "pair":
		return !slices.ContainsFunc(n.Kids, func(kid *pyast.Node) bool { return !isData(kid) })
	case pyast.Unary:
		return n.Text != "~" && n.Kids[0].Kind == pyast.Number
	case pyast.Call:
		return len(n.Kids) == 1 && n.Kids[0].Is(pyast.Name, "set")
	}
	return n.IsLiteral()
}
