package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"assay/plugins/lang/python/pyast"
)

// exit is an inlined function, a loop, or a block with something to do on the way out.
type exit struct {
	outer *exit
	// again is set for a loop, and result for a function.
	end, again *step
	result     register
	cleanup    func()
}

func (b *builder) block(n *pyast.Node) {
	outer, nesting := b.statement, b.nesting
	for _, k := range n.Kids {
		b.begin(k)
		// A helper's statements are as deep as the statement that calls it.
		if k.Kind != pyast.Expression && k.Kind != pyast.Assign && k.Kind != pyast.Return {
			b.nesting += " " + k.Kind
		}
		b.simple(k)
		b.nesting = nesting
	}
	b.statement = outer
}

// clause builds a part of a compound statement, whose last kid is its block.
func (b *builder) clause(n *pyast.Node) {
	nesting := b.nesting
	b.nesting += " " + n.Kind
	b.block(n.Kids[len(n.Kids)-1])
	b.nesting = nesting
}

func (b *builder) simple(n *pyast.Node) {
	if b.idiom(n) {
		return
	}
	switch n.Kind {
	case pyast.Pass, "global_statement", "nonlocal_statement":
	case pyast.Expression:
		b.expression(n.Kids[0])
	case pyast.Assign:
		b.assignment(n)
	case pyast.Augment:
		b.augment(n)
	case pyast.Declaration:
		b.annotate(n)
	case "delete_statement":
		b.remove(n.Kids[0])
	case pyast.Imports:
		b.imports(n)
	case pyast.Func, pyast.Class:
		b.definition(n)
	case pyast.Return, "break_statement", "continue_statement":
		b.leave(n)
	case "raise_statement":
		b.emit(opRaise, strconv.Itoa(len(n.Kids)), b.inContext(b.expressions(n.Kids))...)
		b.jump(nil)
	case "assert_statement":
		holds, fails := b.label(), b.label()
		b.unless(b.constant(b.of(opFixed, "__debug__")), holds)
		b.condition(n.Kids[0], holds, fails)
		b.last = fails
		b.emit(opRaise, "assert", b.inContext(b.expressions(n.Kids[1:]))...)
		b.last = holds
	default:
		b.compound(n)
	}
}

func (b *builder) compound(n *pyast.Node) {
	switch n.Kind {
	case pyast.If:
		b.choice(n)
	case pyast.For, pyast.While:
		b.loop(n)
	case "try_statement":
		b.try(n)
	case "with_statement":
		b.with(n, n.Kids[0].Kids)
	default:
		b.opaque(n)
	}
}

// opaque stands for a statement that cannot be read, and lists the lines inside it.
func (b *builder) opaque(n *pyast.Node) {
	for _, inner := range statementsIn(n) {
		b.begin(inner)
		b.unknown(n.Kind)
	}
	b.unknown(n.Kind)
}

// inContext adds the exception that is being handled, which a call or a raise can see.
func (b *builder) inContext(args []register) []register {
	if b.handled == 0 {
		return append(args, b.constant(b.none))
	}
	return append(args, b.handled)
}

func (b *builder) assignment(n *pyast.Node) {
	if v, _ := b.frame.find(n.Kids[0].Text); v != nil && v.helper == n.Kids[1] {
		b.write(n.Kids[0], b.constant(b.none))
		return
	}
	var targets []*pyast.Node
	value := n
	for ; value.Kind == pyast.Assign; value = value.Kids[1] {
		targets = append(targets, value.Kids[0])
	}
	r := b.expression(value)
	for _, target := range targets {
		b.assign(target, r)
	}
	b.annotate(n)
}

// annotate keeps an annotation outside a function, where it may declare a field.
func (b *builder) annotate(n *pyast.Node) {
	if hint := annotation(n); hint != "" && b.frame.node.Kind != pyast.Func {
		b.emit(opChange, "annotate "+n.Kids[0].Text+" "+hint)
	}
}

func (b *builder) assign(target *pyast.Node, from register) {
	switch target.Kind {
	case pyast.Name:
		b.write(target, from)
	case pyast.Splat, "as_pattern_target":
		b.assign(target.Kids[0], from)
	case pyast.Tuple, pyast.List:
		shape := strconv.Itoa(len(target.Kids))
		if star := slices.IndexFunc(target.Kids, isSplat); star >= 0 {
			shape += fmt.Sprint(" star ", star)
		}
		items := b.emit(opUnpack, shape, from)
		for i, part := range target.Kids {
			b.assign(part, b.emit(opItem, strconv.Itoa(i), items))
		}
	default:
		what, args := b.location(target)
		b.emit(opChange, "set "+what, append(args, from)...)
	}
}

// location evaluates the parts of an attribute or a subscript that is to be changed.
func (b *builder) location(target *pyast.Node) (what string, args []register) {
	switch target.Kind {
	case pyast.Attribute:
		name := b.attributeName(target)
		b.stored[name] = true
		// A module's variable goes by its ID, so that one which was renamed is not set by its old name.
		return "." + cmp.Or(b.meaning(target).ID, name), b.expressions(target.Kids)
	case pyast.Subscript:
		return "item", b.expressions(target.Kids)
	}
	return "", []register{b.unknown(target.Kind)}
}

func (b *builder) augment(n *pyast.Node) {
	target := n.Kids[0]
	update := func(old register) register { return b.emit(opCall, n.Text+"=", old, b.expression(n.Kids[1])) }
	if target.Kind == pyast.Name {
		b.write(target, update(b.read(target)))
		return
	}
	what, args := b.location(target)
	var old register
	if target.Kind == pyast.Attribute {
		old = b.attribute(target, b.frame.scope.Attribute(target), args[0])
	} else {
		old = b.emit(opSubscript, "", args...)
	}
	b.emit(opChange, "set "+what, append(slices.Clip(args), update(old))...)
}

func (b *builder) remove(target *pyast.Node) {
	switch target.Kind {
	case pyast.Name:
		b.read(target)
		b.write(target, b.constant(b.unbound))
	case pyast.Tuple, pyast.List:
		for _, part := range target.Kids {
			b.remove(part)
		}
	default:
		what, args := b.location(target)
		b.emit(opChange, "delete "+what, args...)
	}
}

func (b *builder) imports(n *pyast.Node) {
	for _, name := range n.Kids {
		m := b.frame.scope.Global(name)
		if m.ID == "" || name.Text == "*" {
			b.unknown("import of " + name.Text)
		}
		if !m.Fixed || b.catch != nil {
			what := m.ID
			if len(name.Kids) == 1 && !name.Aliased { // "import a.b" loads more than it binds.
				what += name.Kids[0].Text[len(name.Text):]
			}
			b.emit(opChange, "import "+what)
		}
		b.write(name, b.global(name, Meaning{ID: m.ID, Fixed: true}))
	}
}

// leave builds a return, a break or a continue, with the cleanups on its way.
func (b *builder) leave(n *pyast.Node) {
	result := b.constant(b.none)
	if len(n.Kids) > 0 {
		result = b.expression(n.Kids[0])
	}
	for e := b.exit; e != nil; e = e.outer {
		switch {
		case e.cleanup != nil:
			e.cleanup()
		case e.result != 0:
			b.copy(e.result, result)
			b.jump(e.end)
			return
		case n.Kind == "break_statement":
			b.jump(e.end)
			return
		case n.Kind == "continue_statement":
			b.jump(e.again)
			return
		}
	}
	b.emit(opReturn, "", result)
	b.jump(nil)
}

func (b *builder) choice(n *pyast.Node) {
	end := b.label()
	for i, branch := range append([]*pyast.Node{{Kind: pyast.If, Kids: n.Kids[:2]}}, n.Kids[2:]...) {
		next := b.label()
		if i > 0 && branch.Kind == pyast.Elif {
			b.begin(branch)
		}
		if branch.Kind != pyast.Else {
			b.when(branch.Kids[0], next)
		}
		b.clause(branch)
		b.jump(end)
		b.last = next
	}
	b.reach(end)
}

func (b *builder) loop(n *pyast.Node) {
	e, done, rest := &exit{outer: b.exit, end: b.label()}, b.label(), n.Kids[1:]
	if n.Kind == pyast.For {
		e.again, rest = b.nextItem(n, b.iterator(n), done), n.Kids[2:]
	} else {
		b.emit(opLap, "")
		e.again = b.last
		b.when(n.Kids[0], done)
	}
	b.exit = e
	b.block(rest[0])
	b.jump(e.again)
	b.last, b.exit = done, e.outer
	if len(rest) > 1 {
		b.clause(rest[1])
	}
	b.reach(e.end)
}

// iterator starts a For or a ForIn.
func (b *builder) iterator(loop *pyast.Node) register {
	over := loop.Kids[1]
	if b.idioms {
		over = b.iterated(over)
	}
	text := fmt.Sprint("iter ", loop.Async)
	if m := b.meaning(over); m.Value != nil && m.Value.Node.Kind == pyast.List {
		m.Value = &Code{Node: at(over, pyast.Tuple, "", m.Value.Node.Kids...), Scope: m.Value.Scope}
		return b.emit(opCall, text, b.global(over, m))
	} else if over.Kind == pyast.List {
		over = at(over, pyast.Tuple, "", over.Kids...)
	}
	return b.emit(opCall, text, b.expression(over))
}

// nextItem sets a loop's target or else leaves for done. It returns the step that does so again.
func (b *builder) nextItem(loop *pyast.Node, iterator register, done *step) *step {
	item := b.emit(opCall, "next", iterator)
	again := b.last
	b.unless(b.emit(opPure, "has item", item), done)
	b.assign(loop.Kids[0], item)
	return again
}
