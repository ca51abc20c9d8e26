package flow

import (
	"fmt"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// guard builds a body whose exceptions lead to a handler, which may go on with what follows.
// Any other way out of the body runs cleanup, if there is one.
func (b *builder) guard(body, cleanup func(), handler func(exception register)) {
	outer, end := b.place, b.label()
	catch := b.label()
	b.catch = catch
	b.cleaning(outer, body, cleanup)
	b.jump(end)
	b.last, b.place = catch, outer
	b.handled = b.emit(opCaught, "")
	handler(b.handled)
	b.place = outer
	b.reach(end)
}

// cleaning builds a body, and at each jump out of it and at its end a cleanup as if at another place.
func (b *builder) cleaning(at place, body, cleanup func()) {
	if cleanup == nil {
		body()
		return
	}
	e := &exit{outer: b.exit, cleanup: func() {
		inner := b.place
		b.place = at
		cleanup()
		b.place = inner
	}}
	b.exit = e
	body()
	e.cleanup()
	b.exit = e.outer
}

func (b *builder) throw(exception register) {
	b.emit(opThrow, "", exception)
	b.jump(nil)
}

func (b *builder) try(n *pyast.Node) {
	last := n.Kids[len(n.Kids)-1]
	rest := &pyast.Node{Kind: n.Kind, Kids: n.Kids[:len(n.Kids)-1]}
	switch {
	case slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool { return k.Kind == "except_group_clause" }):
		b.opaque(n)
	case len(n.Kids) == 1:
		b.block(last)
	case last.Kind == "finally_clause":
		finally := func() { b.clause(last) }
		b.guard(func() { b.try(rest) }, finally, func(exception register) {
			finally()
			b.throw(exception)
		})
	case last.Kind == pyast.Else:
		end := b.label()
		b.except(rest, end)
		b.clause(last)
		b.reach(end)
	default:
		end := b.label()
		b.except(n, end)
		b.reach(end)
	}
}

// except builds a try that has only except clauses, each of which leaves for end.
func (b *builder) except(n *pyast.Node, end *step) {
	b.guard(func() { b.block(n.Kids[0]) }, nil, func(exception register) {
		for _, clause := range n.Kids[1:] {
			b.begin(clause)
			next := b.label()
			var unbind func()
			if len(clause.Kids) > 2 {
				b.unknown(clause.Kind)
			} else if len(clause.Kids) == 2 {
				class, target := splitAs(clause.Kids[0])
				b.unless(b.emit(opInstance, "except", exception, b.expression(class)), next)
				if target != nil {
					b.assign(target, exception)
					unbind = func() { b.assign(target, b.constant(b.unbound)) }
				}
			}
			b.cleaning(b.place, func() { b.clause(clause) }, unbind)
			b.jump(end)
			b.last = next
		}
		b.throw(exception)
	})
}

func splitAs(n *pyast.Node) (value, target *pyast.Node) {
	if n.Kind == "as_pattern" {
		return n.Kids[0], n.Kids[1]
	}
	return n, nil
}

func (b *builder) with(n *pyast.Node, items []*pyast.Node) {
	if len(items) == 0 {
		b.block(n.Kids[1])
		return
	}
	value, target := splitAs(items[0].Kids[0])
	manager := b.expression(value)
	entered := b.emit(opChange, fmt.Sprint("enter ", n.Async), manager)
	b.guard(func() {
		if target != nil {
			b.assign(target, entered)
		}
		b.with(n, items[1:])
	}, func() { b.emit(opChange, "exit", manager) }, func(exception register) {
		swallowed, passed := b.label(), b.label()
		b.branch(b.emit(opChange, "exit", manager, exception), swallowed, passed)
		b.last = passed
		b.throw(exception)
		b.last = swallowed
		b.emit(opSwallowed, "")
	})
}
