package flow

import "assay/plugins/lang/python/pyast"

// op is a kind of step, of value, or of both. Its text is how [Result.Why] names it.
type op string

// Values that no step computes.
const (
	opSymbol    op = "symbol"
	opUnbound   op = "unbound"
	opMaybe     op = "symbol that may be unbound"
	opSingleton op = "singleton"
	opNumber    op = "number"
	opString    op = "string"
	opBytes     op = "bytes"
	opFixed     op = "fixed name"
	opParameter op = "parameter"
	opNot       op = "opposite test"
)

// Silent steps.
const (
	opPass      op = "pass"
	opConstant  op = "constant"
	opCopy      op = "copy"
	opBranch    op = "test"
	opLap       op = "loop"
	opCaught    op = "caught"
	opSwallowed op = "swallowed"
	opPure      op = "pure" // Text: which function of its arguments.
	opTuple     op = "tuple"
	opItem      op = "item"
	opSlice     op = "slice"
	opNew       op = "new object"
	opIs        op = "is"
	opInstance  op = "isinstance"
	opEqual     op = "equality"
	opField     op = "field"
)

// Reads, which may fail but change nothing.
const (
	opLoad      op = "variable"
	opRead      op = "read" // Text: what of its arguments.
	opAttribute op = "attribute"
	opMember    op = "fixed attribute"
	opTruth     op = "truth test"
	opIn        op = "in"
	opLen       op = "len"
	opText      op = "formatting"
	opSubscript op = "subscript"
)

// Effects.
const (
	opOperator op = "operator"
	opUnpack   op = "unpacking"
	opCall     op = "call"
	opChange   op = "change" // A store, a suspension or the like, which no read may be moved across.
	opRaise    op = "raise"
	opThrow    op = "exception" // Passes one on, to the handler or else to the caller.
	opReturn   op = "return"
	opRequire  op = "argument" // Silent if its two arguments are the same, and else like opUnknown.
	opUnknown  op = "code that cannot be read"
)

// register holds a variable or a temporary value. The zero one is none.
type register int

// step is a node of a graph.
type step struct {
	op   op
	text string
	args []register
	to   register
	// next follows, but other does if an opBranch is false. A new function's body starts at other.
	next, other *step
	// catch is where an exception leads, or nil if to the caller.
	catch *step
	value *value
	// parameters are those of a new function.
	parameters []*pyast.Node
	statement  *statement
	// live has the registers that may be read from here on, in order.
	live     []register
	previous []*step
}

// graph is the steps of one side.
type graph struct {
	// escape passes an exception to the caller.
	entry, escape *step
	steps         []*step
	statements    []*statement
	inlined       []*pyast.Node
	registers     register
}

func (s *step) successors() []*step {
	var out []*step
	for _, next := range []*step{s.next, s.other, s.catch} {
		if next != nil {
			out = append(out, next)
		}
	}
	return out
}

// link fills in previous and live.
func (p *proof) link(g *graph) {
	readers := make([][]*step, g.registers+1)
	for _, s := range g.steps {
		for _, next := range s.successors() {
			next.previous = append(next.previous, s)
		}
		for _, r := range s.args {
			readers[r] = append(readers[r], s)
		}
	}
	for i, todo := range readers {
		for r := register(i); len(todo) > 0; {
			s := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			if len(s.live) > 0 && s.live[len(s.live)-1] == r {
				continue
			}
			p.spend(1)
			s.live = append(s.live, r)
			for _, before := range s.previous {
				if before.to != r {
					todo = append(todo, before)
				}
			}
		}
	}
}
