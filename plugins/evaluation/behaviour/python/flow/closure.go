package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/plugins/lang/python/pyast"
)

const generator = "generator_expression"

var (
	consumingBuiltins = set(`builtins.any builtins.all builtins.list builtins.set builtins.dict builtins.tuple
		builtins.frozenset builtins.sorted builtins.sum builtins.min builtins.max builtins.next`)
	consumingMethods = set("join extend update sort")
)

// closures visits the outermost code below the frame's node that may run later, with the offset
// from which that is so. It leaves out a generator or a key that a call is done with when it returns.
func (f *frame) closures(root *pyast.Node, visit func(closure *pyast.Node, from int)) {
	var walk func(n *pyast.Node, loop int, consumed bool)
	walk = func(n *pyast.Node, loop int, consumed bool) {
		if n.IsDefinition() || (n.Kind == pyast.Lambda || n.Kind == generator) && (!consumed || assigns(n)) {
			visit(n, min(loop, n.Start))
			return
		}
		if n.Kind == pyast.For || n.Kind == pyast.While {
			loop = min(loop, n.Start)
		}
		consumes := n.Kind == pyast.Call && f.consumes(n.Kids[0])
		for i, k := range n.Kids {
			if consumes && k.Is(pyast.Keyword, "key") && (n.Callee() == "sort" || ordering[n.Callee()]) {
				walk(k.Kids[0], loop, true)
			} else {
				walk(k, loop, consumes && i == 1 && k.Kind == generator)
			}
		}
	}
	for _, k := range root.Kids {
		walk(k, root.End, false)
	}
}

var ordering = set("sorted min max")

func (f *frame) consumes(callee *pyast.Node) bool {
	if callee.Kind == pyast.Attribute {
		return consumingMethods[callee.Text]
	}
	return callee.Kind == pyast.Name && consumingBuiltins["builtins."+callee.Text] &&
		consumingBuiltins[f.scope.Global(callee).ID]
}

func assigns(n *pyast.Node) bool {
	return slices.ContainsFunc(pyast.Nodes(nil, n), func(k *pyast.Node) bool { return k.Kind == "named_expression" })
}

// captured returns, for each name that a closure may use, the offset from which it may.
func (f *frame) captured(helpers map[string]*pyast.Node) map[string]int {
	out := map[string]int{}
	f.closures(f.node, func(closure *pyast.Node, from int) {
		if slices.Contains(slices.Collect(maps.Values(helpers)), closure) {
			return
		}
		bindings, declared := bindingsOf(closure)
		for _, n := range pyast.Nodes(nil, closure) {
			// Its own variables hide the frame's, but not in its defaults or its first iterable.
			hidden := closure.Kind != pyast.Class && bindings[n.Text] != nil && declared[n.Text] == "" &&
				(closure.Kind == generator && n.End <= closure.Kids[1].Kids[0].End ||
					closure.Kind != generator && n.Start >= closure.Kids[1].Start)
			if at, seen := out[n.Text]; n.Kind == pyast.Name && !hidden && (!seen || from < at) {
				out[n.Text] = from
			}
		}
	})
	return out
}

// helpers returns the nested functions that are only ever called, by the frame's own code.
func (f *frame) helpers(bindings map[string][]binding) map[string]*pyast.Node {
	out := map[string]*pyast.Node{}
	if f.node.Kind != pyast.Func {
		return out
	}
	others := map[string]int{} // The uses of each name, but for plain calls.
	for _, n := range pyast.Nodes(nil, f.node) {
		if n.Kind == pyast.Name {
			others[n.Text]++
		}
	}
	later := map[*pyast.Node]bool{}
	f.closures(f.node, func(closure *pyast.Node, _ int) { later[closure] = true })
	for _, n := range pyast.Nodes(func(n *pyast.Node) bool { return later[n] }, f.node) {
		if n.Kind == pyast.Call && n.Kids[0].Kind == pyast.Name && !spreads(n.Kids[1:]) {
			others[n.Kids[0].Text]--
		}
	}
	chained := map[*pyast.Node]bool{}
	lambdas := map[*pyast.Node]*pyast.Node{} // By the names that they are given.
	own(f.node, func(n *pyast.Node) {
		if n.Kind == pyast.Assign && n.Kids[0].Kind == pyast.Name && n.Kids[1].Kind == pyast.Lambda && !chained[n] {
			lambdas[n.Kids[0]] = n.Kids[1]
			others[n.Kids[0].Text]--
		} else if n.Kind == pyast.Assign {
			chained[n.Kids[1]] = true
		}
	})
	for name, all := range bindings {
		def := cmp.Or(lambdas[all[0].node], all[0].node)
		if len(all) > 1 || def.Kind != pyast.Func && def.Kind != pyast.Lambda || others[name] > 0 || def.Async ||
			yields(def) ||
			len(def.Decorators()) > 0 {
			continue
		}
		plain := !slices.ContainsFunc(def.Kids[0].Kids, func(p *pyast.Node) bool {
			return p.Default() != nil && !p.Default().IsLiteral()
		})
		f.closures(def, func(*pyast.Node, int) { plain = false })
		if plain {
			out[name] = def
		}
	}
	return out
}

// closure makes a function whose body is built by a callback, given the values of its parameters.
// Whatever that reads of the registers outside is captured.
func (b *builder) closure(text string, count int, args []register, body func([]register)) register {
	r := b.emit(opNew, text, args...)
	made, outer := b.last, b.place
	b.catch, b.handled, b.exit = nil, 0, nil
	b.depth++
	if b.anchor == nil {
		b.anchor = made
	}
	made.other = b.label()
	b.last = made.other
	params := make([]register, count)
	for i := range params {
		params[i] = b.constant(b.of(opParameter, fmt.Sprint(b.depth, i)))
	}
	body(params)
	b.last, b.place = made, outer
	return r
}

// nested makes a function or a lambda.
func (b *builder) nested(n *pyast.Node) register {
	text, params := "function", parameters(n)
	var defaults []register
	for _, param := range n.Kids[0].Kids {
		if param.Default() != nil {
			defaults = append(defaults, b.expression(param.Default()))
		}
	}
	for _, param := range params {
		text += fmt.Sprint(" ", param.stars, param.positional, param.keyword, param.node.Default() != nil)
		if !param.positional {
			text += param.name
		}
	}
	// A decorator or a class may read the name and the annotations.
	isWrapper := len(n.Decorators()) > 0 && b.calls(n.Decorators()[len(n.Decorators())-1]) == "functools.wraps"
	if n.Kind == pyast.Func && (len(n.Decorators()) > 0 && !isWrapper || b.frame.node.Kind != pyast.Func) {
		text += " " + n.Text
		for _, part := range slices.Concat(n.Kids[0].Kids, []*pyast.Node{n}) {
			text += " " + annotation(part)
		}
	}
	r := b.closure(text, len(params), defaults, func(args []register) {
		b.function(n, &frame{scope: b.frame.scope, outer: b.frame}, args)
	})
	if n.Kind == pyast.Func && !b.frame.callsByPlace(n) {
		b.last.parameters = n.Kids[0].Kids
	}
	return r
}

// callsByPlace reports whether a nested function is only ever called, and without keywords.
func (f *frame) callsByPlace(def *pyast.Node) bool {
	others := 0
	for _, n := range pyast.Nodes(nil, f.node) {
		if n.Is(pyast.Name, def.Text) {
			others++
		} else if n.Kind == pyast.Call && n.Kids[0].Is(pyast.Name, def.Text) && !slices.ContainsFunc(n.Kids,
			func(k *pyast.Node) bool { return k.Kind == pyast.Keyword || k.Kind == pyast.DictSplat }) {
			others--
		}
	}
	return others == 0 && f.node.Kind == pyast.Func && len(def.Decorators()) == 0
}

// annotation spells out the Hint among a node's kids.
func annotation(n *pyast.Node) (text string) {
	for _, k := range n.Kids {
		if k.Kind == pyast.Hint {
			for _, part := range pyast.Nodes(nil, k) {
				text += fmt.Sprintf("%s%q%d", part.Kind, part.Text, len(part.Kids))
			}
		}
	}
	return text
}

func (b *builder) definition(n *pyast.Node) {
	if v, _ := b.frame.find(n.Text); v != nil && v.helper == n {
		b.write(n, b.constant(b.none))
		return
	}
	decorators := b.expressions(n.Decorators())
	var r register
	if n.Kind == pyast.Func {
		r = b.nested(n)
	} else {
		text, bases := spelt(b.arguments(n.Kids[0].Kids))
		outer := b.frame
		namespace := b.emit(opCall, "class "+n.Text+text, bases...)
		b.enter(n, &frame{scope: outer.scope, outer: outer, namespace: namespace}, nil)
		b.block(n.Kids[1])
		b.frame = outer
		r = b.emit(opCall, "class", namespace)
	}
	for _, decorator := range slices.Backward(decorators) {
		r = b.invoke(decorator, []argument{{register: r}})
	}
	b.write(n, r)
}

// comprehension builds the loops of one, around what is done with its element.
func (b *builder) comprehension(n *pyast.Node, first register, each func(element *pyast.Node)) {
	outer := b.frame
	b.enter(n, &frame{scope: outer.scope, outer: outer}, nil)
	end := b.label()
	again := end
	for i, clause := range n.Kids[1:] {
		if clause.Kind != pyast.ForIn {
			b.when(clause.Kids[0], again)
			continue
		}
		if i > 0 {
			first = b.iterator(clause)
		}
		again = b.nextItem(clause, first, again)
	}
	each(n.Kids[0])
	b.jump(again)
	b.last, b.frame = end, outer
}

// collect builds a list, a set or a dictionary from a comprehension, as a loop would.
func (b *builder) collect(kind string, n *pyast.Node) register {
	r := b.emit(opNew, kind)
	b.comprehension(n, b.iterator(n.Kids[1]), func(element *pyast.Node) {
		if kind == "dictionary" {
			key := b.expression(element.Kids[0])
			b.emit(opChange, "set item", r, key, b.expression(element.Kids[1]))
			return
		}
		b.add(adders[kind], r, element)
	})
	return r
}

func (b *builder) add(method string, container register, element *pyast.Node) {
	item := argument{register: b.expression(element)}
	b.invoke(b.emit(opMember, method, container), []argument{item})
}

var adders = map[string]string{pyast.List: "append", "set": "add"}

func (b *builder) generator(n *pyast.Node) register {
	first := b.iterator(n.Kids[1])
	return b.closure("generator", 0, nil, func([]register) {
		b.comprehension(n, first, func(element *pyast.Node) { b.emit(opChange, "yield", b.expression(element)) })
		b.emit(opReturn, "")
	})
}
