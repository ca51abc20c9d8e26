package flow

import (
	"maps"
	"slices"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// state is where a run of both sides has got to.
type state struct {
	sides [2]*side
	// heap stands for all fields and elements. The sides share it, since they have had the same effects.
	heap  *term
	facts facts
	// lag counts the tests since both sides last moved.
	lag int
}

type side struct {
	index int
	// frames has the method, and then the helpers that it is in.
	frames []*frame
	// thrown is the exception that is looking for a handler.
	thrown *term
	// captured has what the anonymous classes around the code keep of their surroundings.
	captured []capture
	// moved is true if it has run an instruction since the state was last remembered.
	moved bool
}

type capture struct {
	field cf.Ref
	value *term
}

// frame has two slots for a long or a double, of which the second is nil.
type frame struct {
	method        *cf.Method
	at            int
	locals, stack []*term
	// lock is what a synchronized method holds.
	lock *term
	// mustLock is true until a synchronized method has its lock.
	mustLock bool
}

func (s *state) clone() *state {
	next := *s
	next.facts = maps.Clone(s.facts)
	for i, old := range s.sides {
		d := new(*old)
		d.frames, d.captured = slices.Clone(d.frames), slices.Clone(d.captured)
		for n, f := range d.frames {
			d.frames[n] = new(*f)
			d.frames[n].locals, d.frames[n].stack = slices.Clone(f.locals), slices.Clone(f.stack)
		}
		next.sides[i] = d
	}
	return &next
}

// slots lists the places that hold values, in an order that is the same for states at the same instructions.
func (s *state) slots() []**term {
	return slices.Concat([]**term{&s.heap}, s.sides[0].slots(), s.sides[1].slots())
}

func (d *side) slots() []**term {
	all := []**term{&d.thrown}
	for i := range d.captured {
		all = append(all, &d.captured[i].value)
	}
	for _, f := range d.frames {
		all = append(all, &f.lock)
		for i := range f.locals {
			all = append(all, &f.locals[i])
		}
		for i := range f.stack {
			all = append(all, &f.stack[i])
		}
	}
	return all
}

// replace puts an object in every place of the side that has a step towards it.
func (d *side) replace(draft, made *term) {
	for _, slot := range d.slots() {
		if *slot == draft {
			*slot = made
		}
	}
}

func (d *side) top() *frame { return d.frames[len(d.frames)-1] }

func (d *side) enter(m *cf.Method, inputs []*term) {
	f := &frame{method: m, locals: make([]*term, m.MaxLocals), mustLock: m.Is(cf.Synchronized)}
	slot := 0
	for i, typ := range m.Inputs() {
		f.locals[slot] = inputs[i]
		slot += cf.Width(typ)
	}
	d.frames = append(d.frames, f)
}

// next ends an instruction that takes some slots from the stack, and leaves a result of a width.
func (d *side) next(taken int, result *term, width int) {
	f := d.top()
	f.stack = append(f.stack[:len(f.stack)-taken], []*term{result, nil}[:width]...)
	d.jump(f.at + 1)
}

func (d *side) jump(to int) { d.top().at, d.moved = to, true }

// peek returns the slot that is some way down the stack. The top is 1.
func (f *frame) peek(depth int) *term { return f.stack[len(f.stack)-depth] }

// operands returns the values of some types that are on top of the stack, and how many slots they take.
func (f *frame) operands(types []string) (values []*term, slots int) {
	values = make([]*term, len(types))
	for i, typ := range slices.Backward(types) {
		slots += cf.Width(typ)
		values[i] = f.peek(slots)
	}
	return values, slots
}

// mayCatch reports whether an exception would run more of the side's code, or release a lock.
func (d *side) mayCatch() bool {
	return slices.ContainsFunc(d.frames, func(f *frame) bool {
		return f.lock != nil || slices.ContainsFunc(f.method.Handlers, f.isIn)
	})
}

func (f *frame) isIn(h cf.Handler) bool { return h.Start <= f.at && f.at < h.End }
