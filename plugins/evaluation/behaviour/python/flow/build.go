package flow

import (
	"fmt"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// builder turns code into a graph.
type builder struct {
	*proof
	*graph
	place
	// last is the step that the next one follows.
	last *step
	// constructs is true if the code may run before an object has its fields.
	constructs bool
	// spellings has the name of the variable that each register was read from.
	spellings map[register]string
}

// place is what depends on where the builder is in the code.
type place struct {
	frame *frame
	catch *step
	// handled holds the exception that is being handled, if any.
	handled register
	exit    *exit
	// open has the helpers and constants that are being inlined.
	open []*pyast.Node
	// depth counts the nested functions around, of which the outermost is made at anchor.
	depth  int
	anchor *step
	// owner is the key in [Report.Lines], and nesting names the blocks around.
	owner     *pyast.Node
	nesting   string
	statement *statement
}

func (p *proof) build(code Code) *graph {
	b, n := &builder{proof: p, graph: &graph{}, spellings: map[register]string{}}, code.Node
	b.owner, b.open = n, []*pyast.Node{n}
	b.statement = &statement{owner: n, line: n.Line}
	b.constructs = n.Kind == pyast.Block || n.Kind == pyast.Func && constructors[n.Text]
	b.escape = b.label()
	b.last = b.escape
	b.emit(opThrow, "", b.emit(opCaught, ""))
	b.entry = b.label()
	b.last = b.entry
	switch n.Kind {
	case pyast.Func, pyast.Lambda:
		var args []register
		for _, param := range parameters(n) {
			args = append(args, b.constant(b.parameter(code, param)))
		}
		b.function(n, &frame{scope: code.Scope}, args)
	case pyast.Block:
		b.enter(n, &frame{scope: code.Scope}, nil)
		b.block(n)
		b.emit(opReturn, "")
	default:
		b.frame = &frame{scope: code.Scope}
		b.emit(opReturn, "", b.expression(n))
	}
	p.link(b.graph)
	return b.graph
}

var constructors = set("__init__ __new__ __post_init__ __attrs_post_init__ __init_subclass__ __setstate__")

func set(words string) map[string]bool {
	out := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		out[word] = true
	}
	return out
}

// parameter is what a parameter of the compared function holds at first.
func (b *builder) parameter(code Code, param parameter) *value {
	if bound, ok := code.Bound[param.name]; ok {
		if v := b.known(bound); v != nil {
			return v
		}
	}
	if shared := code.shared(param.name); shared != "" {
		return b.of(opParameter, param.stars+shared)
	}
	return b.fresh(opSymbol)
}

// function builds a body that is not inlined.
func (b *builder) function(n *pyast.Node, f *frame, args []register) {
	b.emit(opChange, fmt.Sprint("start ", n.Async, yields(n)))
	b.emit(opReturn, "", b.body(n, f, args))
}

// body builds that of a function or a lambda, and returns the result that it has if no return is reached.
func (b *builder) body(n *pyast.Node, f *frame, args []register) register {
	b.enter(n, f, args)
	if n.Kind == pyast.Lambda {
		return b.expression(n.Kids[1])
	}
	b.block(n.Kids[1])
	return b.constant(b.none)
}

func (b *builder) register() register {
	b.registers++
	return b.registers
}

// label returns a step that nothing leads to yet.
func (b *builder) label() *step {
	b.spend(10)
	s := &step{op: opPass, statement: b.statement}
	b.steps = append(b.steps, s)
	return s
}

// emit adds a step, and returns the register of its result.
func (b *builder) emit(op op, text string, args ...register) register {
	s := b.label()
	s.op, s.text, s.args, s.to, s.catch = op, text, args, b.register(), b.catch
	b.statement.note(string(op), text)
	b.reach(s)
	return s.to
}

// reach leads to a step, and goes on from it.
func (b *builder) reach(s *step) { b.last.next, b.last = s, s }

// jump leads to a step. Nothing leads to what is built next, unless last is set.
func (b *builder) jump(s *step) { b.last.next, b.last = s, b.label() }

func (b *builder) branch(test register, yes, no *step) {
	b.emit(opBranch, "", test)
	b.last.other = no
	b.jump(yes)
}

// unless leaves for a step if a test is false.
func (b *builder) unless(test register, no *step) {
	yes := b.label()
	b.branch(test, yes, no)
	b.last = yes
}

func (b *builder) copy(to, from register) {
	b.emit(opCopy, "", from)
	b.last.to = to
}

func (b *builder) constant(v *value) register {
	r := b.emit(opConstant, fmt.Sprint(v.id))
	b.last.value = v
	return r
}

// unknown adds a step that equals no other.
func (b *builder) unknown(what string) register { return b.emit(opUnknown, what) }
