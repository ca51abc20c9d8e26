package flow

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// builtin builds a call whose meaning is known. For any other it builds nothing, and returns zero.
func (b *builder) builtin(id string, call *pyast.Node) register {
	args := call.Kids[1:]
	positional, keywords := call.Arguments()
	name, isBuiltin := strings.CutPrefix(id, "builtins.")
	switch {
	case spreads(args) || slices.ContainsFunc(args, isAsyncGenerator):
	case id == "typing.cast" && len(positional) == 2:
		if slices.ContainsFunc(pyast.Nodes(nil, args[0]), func(n *pyast.Node) bool { return n.Kind == pyast.Call }) {
			b.expression(args[0])
		}
		return b.expression(args[1])
	case patternFunctions[id] != "":
		return b.pattern(id, call)
	case b.idioms && operators[name] && len(keywords) == 0:
		return b.emit(opOperator, id, b.expressions(args)...)
	case !isBuiltin:
	case name == "dict" && len(positional) == 0:
		var items []register
		for _, k := range keywords {
			items = append(items, b.constant(b.of(opString, k.Text)), b.expression(k.Kids[0]))
		}
		return b.emit(opNew, "dictionary", items...)
	case len(keywords) > 0:
	case len(args) == 0:
		return b.withoutArguments(name, call)
	case len(args) == 1:
		return b.withArgument(name, args[0])
	case name == "super" && len(args) == 2:
		return b.emit(opPure, name, b.expressions(args)...)
	case name == "isinstance" && len(args) == 2:
		return b.test(opInstance, name, args...)
	case name == "hasattr" || name == "issubclass":
		return b.test(opRead, name, args...)
	case name == "getattr":
		return b.emit(opRead, name, b.expressions(args)...)
	}
	return 0
}

// operators are the functions that change nothing which is read.
var operators = set(`abs chr divmod enumerate float int ord range reversed round zip math.ceil math.floor
	os.path.basename os.path.dirname os.path.join os.path.splitext`)

func isAsyncGenerator(n *pyast.Node) bool {
	return n.Kind == generator &&
		slices.ContainsFunc(pyast.Nodes(nil, n), func(k *pyast.Node) bool { return k.Async || k.Kind == "await" })
}

// test builds a step that gives True or False.
func (b *builder) test(op op, text string, args ...*pyast.Node) register {
	return b.decided(func(yes, no *step) { b.branch(b.emit(op, text, b.expressions(args)...), yes, no) })
}

func (b *builder) withoutArguments(name string, call *pyast.Node) register {
	switch name {
	case pyast.List, pyast.Tuple, "set":
		return b.container(name, nil)
	case "vars", "dir":
		return b.unknown(name)
	case "super":
		return b.super(call)
	}
	return 0
}

// super spells out the arguments of super().
func (b *builder) super(call *pyast.Node) register {
	f := b.frame
	if f.node == nil || f.node.Kind != pyast.Func || len(parameters(f.node)) == 0 {
		return b.unknown("super")
	}
	name := func(text string) *pyast.Node { return at(call, pyast.Name, text) }
	var class register
	if f.outer != nil && f.outer.namespace != 0 {
		class = f.outer.namespace
	} else {
		class = b.global(call.Kids[0], Meaning{ID: f.scope.Global(name("__class__")).ID, Fixed: true})
	}
	return b.emit(opPure, "super", class, b.read(name(parameters(f.node)[0].name)))
}

func (b *builder) withArgument(name string, arg *pyast.Node) register {
	switch name {
	case "bool":
		return b.decided(func(yes, no *step) { b.condition(arg, yes, no) })
	case "len":
		return b.emit(opLen, "", b.expression(arg))
	case "type":
		return b.emit(opRead, name, b.expression(arg))
	case "callable":
		return b.test(opRead, name, arg)
	case "str", "repr":
		return b.text(at(arg, pyast.Field, "!"+name[:1], arg))
	case "any", "all":
		return b.search(name, arg)
	}
	return b.convert(name, arg)
}

// search builds an any or an all.
func (b *builder) search(name string, arg *pyast.Node) register {
	if arg.Kind != generator {
		return b.test(opCall, name, arg)
	}
	return b.decided(func(found, exhausted *step) {
		if name == "all" {
			found, exhausted = exhausted, found
		}
		b.comprehension(arg, b.iterator(arg.Kids[1]), func(element *pyast.Node) {
			next := b.label()
			if name == "any" {
				b.condition(element, found, next)
			} else {
				b.condition(element, next, found)
			}
			b.last = next
		})
		b.jump(exhausted)
	})
}

var readsAll = set("tuple frozenset sorted sum min max")

// convert builds a call that takes in all the items of a display or a comprehension.
func (b *builder) convert(name string, arg *pyast.Node) register {
	loops := arg.Kind == generator || arg.Kind == "list_comprehension"
	switch {
	case (arg.Kind == pyast.List || arg.Kind == pyast.Tuple) && (adders[name] != "" || name == pyast.Tuple):
		return b.container(name, arg.Kids)
	case name == "frozenset" && (arg.Kind == pyast.List || arg.Kind == pyast.Tuple || arg.Kind == "set") &&
		!spreads(arg.Kids):
		return b.emit(opPure, name, b.expressions(arg.Kids)...)
	case loops && adders[name] != "":
		return b.collect(name, arg)
	case loops && name == "dict" && arg.Kids[0].Kind == pyast.Tuple && len(arg.Kids[0].Kids) == 2:
		return b.collect("dictionary", arg)
	case arg.Kind == generator && readsAll[name]:
		return b.invoke(b.constant(b.of(opFixed, "builtins."+name)), []argument{{"", b.collect(pyast.List, arg)}})
	}
	return 0
}
