package flow

import (
	"slices"
	"strconv"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// step is one side at one instruction. Until the instruction ends, it changes nothing, so it can be begun again.
type step struct {
	*comparer
	*frame
	state   *state
	side    *side
	program Program
	// stop is set by what cannot go on.
	stop *stop
}

// advance runs a side until it must wait.
func (c *comparer) advance(s *state, d *side) *stop {
	for {
		c.spend(1)
		x := step{comparer: c, frame: d.top(), state: s, side: d, program: c.programs[d.index]}
		switch {
		case x.mustLock:
			x.takeLock()
		case d.thrown != nil:
			x.unwind()
		default:
			x.run(&x.method.Code[x.at])
		}
		if x.stop != nil {
			return x.stop
		}
	}
}

// ask answers a test. If it is not known, the step must end.
func (x *step) ask(test *term) (answer, isKnown bool) {
	if answer, isKnown = x.decide(x.state.facts, test); !isKnown {
		x.stop = &stop{test: test}
	}
	return answer, isKnown
}

// check reports whether the step may go on, as it may if a test has the answer wanted. With the other, the JVM throws.
func (x *step) check(test *term, want bool, exception string, about *term) bool {
	answer, isKnown := x.ask(test)
	if name := "java/lang/" + exception; isKnown && answer != want {
		x.side.throw(x.make(fault, name, cf.TypeOf(name), about))
	}
	return isKnown && answer == want
}

func (x *step) notNull(t *term) bool { return x.check(x.isNull(t), false, "NullPointerException", nil) }

// finish returns the [stop.then] that ends an instruction.
func finish(taken, width int) func(*side, *term) {
	return func(d *side, result *term) { d.next(taken, result, width) }
}

func (x *step) run(in *cf.Instruction) {
	if x.draft(in) || x.useLambda(in) {
		return
	}
	switch op, d := in.Op, x.side; {
	case op == cf.Nop:
		d.next(0, nil, 0)
	case op == cf.Push:
		x.push(in.Constant)
	case op == cf.Load:
		d.next(0, x.locals[in.Index], in.Width)
	case op == cf.Store:
		x.locals[in.Index] = x.peek(in.Width)
		d.next(in.Width, nil, 0)
	case op == cf.Increment:
		x.locals[in.Index] = x.calculate(cf.Add, "I", x.locals[in.Index], x.constant(in.Constant))
		d.next(0, nil, 0)
	case op >= cf.Pop && op <= cf.Swap:
		x.shuffle(op)
	case op >= cf.Add && op < cf.IfZero:
		x.arithmetic(op)
	case op == cf.Switch:
		x.choose(in)
	case len(in.Targets) > 0:
		x.branch(in)
	case op == cf.Return:
		x.leave(in.Width)
	case in.UsesField():
		x.field(in)
	case op == cf.InvokeDynamic:
		x.dynamic(in)
	case in.Call() != nil:
		x.call(in)
	default:
		x.object(in)
	}
}

func (x *step) push(text string) {
	if text[0] == 'Y' {
		panic(parting("it has a constant that is computed when it is first used"))
	}
	x.side.next(0, x.constant(text), cf.Width(text[:1]))
}

// reach says how many slots an opcode from Pop to Swap takes or copies, and under how many more the copy goes.
func reach(op cf.Op) (slots, under int) {
	if op < cf.Dup {
		return int(op-cf.Pop) + 1, 0
	} else if op == cf.Swap {
		return 1, 1
	}
	return int(op-cf.Dup)/3 + 1, int(op-cf.Dup) % 3
}

func (x *step) shuffle(op cf.Op) {
	slots, under := reach(op)
	if op >= cf.Dup {
		start := len(x.stack) - slots
		x.stack = slices.Insert(x.stack, start-under, slices.Clone(x.stack[start:])...)
	}
	if op >= cf.Dup && op != cf.Swap {
		slots = 0
	}
	x.side.next(slots, nil, 0)
}

func (x *step) object(in *cf.Instruction) {
	switch d := x.side; in.Op {
	case cf.New:
		if x.initialise(in.Ref.Class) {
			d.next(0, x.make(unbuilt, strconv.Itoa(len(d.frames))+" "+strconv.Itoa(x.at), ""), 1)
		}
	case cf.Cast, cf.InstanceOf:
		x.testType(in)
	case cf.Throw:
		if x.notNull(x.peek(1)) {
			d.throw(x.peek(1))
		}
	case cf.MonitorEnter, cf.MonitorExit:
		if x.notNull(x.peek(1)) {
			x.monitor(in.Op == cf.MonitorEnter, x.peek(1), finish(1, 0))
		}
	default:
		x.array(in)
	}
}

func (x *step) testType(in *cf.Instruction) {
	value := x.peek(1)
	if in.Op == cf.Cast && (x.fits(value.typ, in.Ref.Class) || x.program.IsSafeCast(x.method, in.Line)) {
		x.side.next(0, nil, 0)
		return
	}
	switch isNull, isKnown := x.ask(x.isNull(value)); {
	case !isKnown:
	case in.Op == cf.Cast:
		x.result.MetCast = true
		if isNull || x.check(x.isA(value, in.Ref.Class), true, "ClassCastException", value) {
			x.side.next(0, nil, 0)
		}
	case isNull:
		x.side.next(1, x.int(0), 1)
	default:
		if is, isKnown := x.ask(x.isA(value, in.Ref.Class)); isKnown {
			x.side.next(1, x.int(map[bool]int{true: 1}[is]), 1)
		}
	}
}
