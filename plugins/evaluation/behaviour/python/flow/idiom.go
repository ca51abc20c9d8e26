package flow

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// An idiom is respelt where it is written out in one place. That parts it from the same code with a variable
// in between, so [Equal] tries without idioms first.

// at makes a node in the place of another.
func at(n *pyast.Node, kind, text string, kids ...*pyast.Node) *pyast.Node {
	return &pyast.Node{Kind: kind, Text: text, Kids: kids, Line: n.Line, Start: n.Start, End: n.End}
}

// calls gives the ID of what n calls, without "builtins.". It is "" for anything else, or if there are stars.
func (b *builder) calls(n *pyast.Node) string {
	if n.Kind != pyast.Call || spreads(n.Kids[1:]) {
		return ""
	}
	return strings.TrimPrefix(b.meaning(n.Kids[0]).ID, "builtins.")
}

// method gives the name of the method that n calls, if the object may be taken for one of Python's own. Else it is "".
func (b *builder) method(n *pyast.Node) string {
	if n.Kind != pyast.Call || n.Kids[0].Kind != pyast.Attribute || spreads(n.Kids[1:]) ||
		b.meaning(n.Kids[0]).ID != "" {
		return ""
	}
	if m := b.frame.scope.Attribute(n.Kids[0]); m.Function != nil || m.Redefined {
		return ""
	}
	return b.attributeName(n.Kids[0])
}

func isSingle(call *pyast.Node) bool {
	return len(call.Kids) == 2 && call.Kids[1].Kind != pyast.Keyword
}

func isSequence(n *pyast.Node) bool { return n.Kind == pyast.List || n.Kind == pyast.Tuple }

var (
	takesAll  = set("list set tuple frozenset sorted sum min max")
	takesSome = set("any all")
	views     = set("items keys values")
	empty     = map[string]string{"str": pyast.String, "bytes": pyast.Bytes}
)

// respell returns the usual spelling of an expression.
func (b *builder) respell(n *pyast.Node) *pyast.Node {
	if !b.idioms {
		return n
	}
	switch {
	case n.Kind == pyast.Call:
		if other := b.respellCall(n); other != n {
			return other
		}
		return b.respellMethod(n)
	case n.Kind == pyast.Compare && len(n.Kids) == 2 && strings.HasSuffix(n.Text, "in"):
		return at(n, n.Kind, n.Text, n.Kids[0], b.withoutKeys(n.Kids[1]))
	case n.Is(pyast.Binary, "+") && b.textParts(n) != nil:
		return at(n, pyast.FString, "", b.textParts(n)...)
	case n.Is(pyast.Binary, "%") && b.isText(n.Kids[0]) && b.isScalar(n.Kids[1]):
		return at(n, n.Kind, n.Text, n.Kids[0], at(n, pyast.Tuple, "", n.Kids[1]))
	case n.Is(pyast.Slice, "_:_") && n.Kids[0].Is(pyast.Number, "0"):
		return at(n, n.Kind, ":_", n.Kids[1])
	case (n.Kind == pyast.List || n.Kind == "set") && len(n.Kids) == 1 && n.Kids[0].Kind == pyast.Splat:
		return at(n, n.Kind+"_comprehension", "", b.generatorOf(n.Kids[0].Kids[0]).Kids...)
	}
	return n
}

func (b *builder) respellCall(n *pyast.Node) *pyast.Node {
	name, method, args := b.calls(n), b.method(n), n.Kids[1:]
	with := func(args ...*pyast.Node) *pyast.Node { return at(n, n.Kind, "", append(n.Kids[:1:1], args...)...) }
	switch {
	case len(args) == 0 && empty[name] != "":
		return at(n, empty[name], "")
	case len(args) == 0 || args[0].Kind == pyast.Keyword || isAsyncGenerator(args[0]):
	case name == "list" && isSingle(n) && b.calls(args[0]) == "sorted":
		return b.respell(args[0])
	case (takesAll[name] || takesSome[name]) && isSingle(n) && !isSequence(args[0]):
		return with(b.generatorOf(b.taken(args[0], takesAll[name])))
	case name == "sorted", method == "join" && isSingle(n) && b.isText(n.Kids[0].Kids[0]):
		list := at(args[0], "list_comprehension", "", b.generatorOf(b.taken(args[0], true)).Kids...)
		return with(append([]*pyast.Node{list}, args[1:]...)...)
	case name == "len" && isSingle(n):
		return with(b.withoutKeys(args[0]))
	case name == "range" && len(args) == 2 && args[0].Is(pyast.Number, "0"):
		return with(args[1])
	case name == "open" && len(args) > 1 && args[1].Is(pyast.String, "r") &&
		(len(args) == 2 || args[2].Kind == pyast.Keyword):
		return with(slices.Delete(slices.Clone(args), 1, 2)...)
	case (method == "encode" || method == "decode") && isSingle(n) && args[0].Kind == pyast.String &&
		strings.EqualFold(strings.ReplaceAll(args[0].Text, "-", ""), "utf8"):
		return with()
	}
	return n
}

// respellMethod is for the methods of a dictionary or a string.
func (b *builder) respellMethod(n *pyast.Node) *pyast.Node {
	switch method, args := b.method(n), n.Kids[1:]; {
	case method == "get" && len(args) == 2 && args[1].Is(pyast.Constant, "None"):
		return at(n, n.Kind, "", n.Kids[:2]...)
	case (method == "startswith" || method == "endswith") && isSingle(n) && args[0].Kind == pyast.Tuple &&
		len(args[0].Kids) > 1 && !slices.ContainsFunc(args[0].Kids, func(k *pyast.Node) bool { return !b.isText(k) }):
		if root, _ := n.Kids[0].Chain(); root.Kind != pyast.Name {
			return n
		}
		either := at(n, n.Kind, "", n.Kids[0], args[0].Kids[0])
		for _, affix := range args[0].Kids[1:] {
			either = at(n, pyast.Boolean, "or", either, at(n, n.Kind, "", n.Kids[0], affix))
		}
		return either
	}
	return n
}

// textParts gives those of the f-string that equals a sum of literal strings and calls of str, or nil.
func (b *builder) textParts(n *pyast.Node) []*pyast.Node {
	switch {
	case n.Kind == pyast.String:
		return []*pyast.Node{n}
	case n.Kind == pyast.FString:
		return n.Kids
	case isSingle(n) && (b.calls(n) == "str" || b.calls(n) == "repr"):
		return []*pyast.Node{at(n, pyast.Field, "!"+b.calls(n)[:1], n.Kids[1])}
	case !n.Is(pyast.Binary, "+"):
		return nil
	}
	b.spend(1)
	if right := b.textParts(n.Kids[1]); right != nil {
		if left := b.textParts(n.Kids[0]); left != nil {
			return slices.Concat(left, right)
		}
	}
	return nil
}

// isText reports whether n is a literal string, or a constant that is one.
func (b *builder) isText(n *pyast.Node) bool {
	if value := b.meaning(n).Value; value != nil {
		n = value.Node
	}
	return n.Kind == pyast.String || n.Kind == pyast.Bytes
}

func (b *builder) withoutKeys(n *pyast.Node) *pyast.Node {
	if b.method(n) == "keys" && len(n.Kids) == 1 {
		return n.Kids[0].Kids[0]
	}
	return n
}

// iterated leaves out what makes no difference to a loop over n.
func (b *builder) iterated(n *pyast.Node) *pyast.Node {
	if b.calls(n) == "iter" && isSingle(n) {
		return b.iterated(n.Kids[1])
	}
	if view, is := strings.CutPrefix(b.calls(n), "six.iter"); is && isSingle(n) && views[view] {
		n = at(n, pyast.Call, "", at(n, pyast.Attribute, view, n.Kids[1]))
	}
	return b.withoutKeys(n)
}

// taken is for an argument that is gone through at once. If that is to its end, it need not be copied first.
func (b *builder) taken(n *pyast.Node, toItsEnd bool) *pyast.Node {
	switch name := b.calls(n); {
	case toItsEnd && (name == "list" || name == "tuple") && isSingle(n):
		return b.taken(n.Kids[1], true)
	case toItsEnd && n.Kind == "list_comprehension":
		return at(n, generator, "", n.Kids...)
	}
	return n
}

// generatorOf returns a generator expression that gives the same items.
func (b *builder) generatorOf(n *pyast.Node) *pyast.Node {
	if n.Kind == generator {
		return n
	}
	item, name := at(n, pyast.Name, "the item"), b.calls(n)
	if name != "map" && name != "filter" || len(n.Kids) != 3 || n.Kids[2].Kind == pyast.Keyword {
		return at(n, generator, "", item, at(n, pyast.ForIn, "", item, n))
	}
	function := n.Kids[1]
	result := at(n, pyast.Call, "", function, item)
	switch root, _ := function.Chain(); {
	case function.Kind == pyast.Lambda && len(parameters(function)) == 1 && parameters(function)[0].positional &&
		parameters(function)[0].node.Default() == nil && !assigns(function) && !yields(function):
		item, result = at(n, pyast.Name, parameters(function)[0].name), function.Kids[1]
	case name == "filter" && function.Is(pyast.Constant, "None"):
		result = item
	case root.Kind != pyast.Name:
		return at(n, generator, "", item, at(n, pyast.ForIn, "", item, n))
	}
	loop := at(n, pyast.ForIn, "", item, n.Kids[2])
	if name == "map" {
		return at(n, generator, "", result, loop)
	}
	return at(n, generator, "", item, loop, at(n, "if_clause", "", result))
}

// idiom builds a statement that stands for a loop or a try, and reports whether n is one.
func (b *builder) idiom(n *pyast.Node) bool {
	if !b.idioms || len(n.Kids) == 0 {
		return false
	}
	switch first := n.Kids[0]; {
	case n.Kind == "with_statement" && !n.Async && len(first.Kids) == 1:
		return b.suppress(first.Kids[0].Kids[0], n.Kids[1])
	case n.Kind == "raise_statement" && first.Kind == pyast.Call && len(first.Kids) == 1 &&
		strings.HasPrefix(b.meaning(first.Kids[0]).ID, "builtins.") && strings.HasSuffix(b.calls(first), "Error"):
		b.simple(at(n, n.Kind, "", append(first.Kids[:1:1], n.Kids[1:]...)...))
	case n.Kind != pyast.Expression:
		return false
	case b.method(first) == "extend" && isSingle(first) && !isAsyncGenerator(first.Kids[1]):
		list, items := b.expression(first.Kids[0].Kids[0]), b.generatorOf(first.Kids[1])
		b.comprehension(items, b.iterator(items.Kids[1]), func(element *pyast.Node) { b.add("append", list, element) })
	case first.Is(pyast.Yield, "from") && b.isOnlyIterated() && !b.isHelperCall(first.Kids[0]):
		items := b.generatorOf(first.Kids[0])
		b.comprehension(items, b.iterator(items.Kids[1]), func(element *pyast.Node) {
			b.emit(opChange, pyast.Yield, b.expression(element))
		})
	default:
		return false
	}
	return true
}

// isOnlyIterated reports whether the generator that is being built has no decorator, which might throw into it.
func (b *builder) isOnlyIterated() bool {
	return len(b.open[0].Decorators()) == 0 && len(b.frame.node.Decorators()) == 0 && b.depth == 0 ||
		b.depth > 0 && !b.frame.inlined && len(b.frame.node.Decorators()) == 0
}

func (b *builder) isHelperCall(n *pyast.Node) bool {
	return n.Kind == pyast.Call && (b.meaning(n.Kids[0]).Inline ||
		n.Kids[0].Kind == pyast.Attribute && b.frame.scope.Attribute(n.Kids[0]).Inline)
}

// suppress builds a "with" of contextlib.suppress as a try, and reports whether it is one.
func (b *builder) suppress(manager, body *pyast.Node) bool {
	if b.calls(manager) != "contextlib.suppress" || slices.ContainsFunc(manager.Kids[1:], func(n *pyast.Node) bool {
		return n.LastName() == "" || !b.meaning(n).Fixed
	}) {
		return false
	}
	b.guard(func() { b.block(body) }, nil, func(exception register) {
		caught, passed := b.label(), b.label()
		b.branch(b.emit(opInstance, "except", exception, b.container(pyast.Tuple, manager.Kids[1:])), caught, passed)
		b.last = passed
		b.throw(exception)
		b.last = caught
	})
	return true
}
