// Package flow decides whether two compiled Java methods do the same, by running them together on symbols.
//
// Each side runs until it needs the answer to a test, or has an effect: a call, a store, an allocation, a lock, a
// return or a throw. A test splits the run in two. Effects must be equal, and both sides then get the same unknown
// result, or the same unknown exception. Where runs meet again their states are generalised, so loops end.
//
// It assumes that:
//   - no other thread changes a field that is not volatile between two effects;
//   - a final field is set before it is read;
//   - memory and the stack do not run out, and classes link;
//   - nothing reads a stack trace, except by a call in the code that is compared, or the message of an
//     exception that the JVM makes;
//   - nothing depends on the identity of a lambda, a boxed number or a concatenated string outside that code, or on
//     the name of a lambda's class or of an anonymous one;
//   - assertions are enabled in all classes or in none.
package flow

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// The limits of one comparison.
const (
	// MaxSteps counts instructions, and the values that are looked at where runs meet.
	MaxSteps = 2_000_000
	// MaxDepth is for helpers inside helpers, and for lambdas and anonymous classes inside others.
	MaxDepth = 12
	// maxLag is how many tests one side may pass while the other waits.
	maxLag = 64
)

// Program is what the code of one side is linked with. Equal names mean the same thing on both sides.
type Program interface {
	Hierarchy() *cf.Hierarchy
	// Callee says what an instruction calls.
	Callee(call *cf.Instruction) Callee
	// FieldName names the field that a reference resolves to.
	FieldName(ref cf.Ref) string
	// IsSafeCast reports whether the casts on a line of a method are taken to succeed.
	IsSafeCast(in *cf.Method, line int) bool
	// IsLoud reports whether it may matter when a class is initialised.
	IsLoud(class string) bool
	// IsInPlace reports whether an anonymous class is to be compared where its objects are made.
	IsInPlace(class string) bool
}

// Callee is the target of a call.
type Callee struct {
	// Method is nil if it cannot be found.
	Method *cf.Method
	// Inline is true if the call can only run Method, and its code is to be read in the call's place.
	Inline bool
	Name   string
	// Inputs are the indexes of the arguments that count, the receiver first among them. Nil means all.
	Inputs []int
}

// Side is one of the two methods.
type Side struct {
	Program Program
	Method  *cf.Method
	// Inputs has a number for each of [cf.Method.Inputs]. Equal numbers are equal values, on either side.
	// Nil counts from 0.
	Inputs []int
}

// Question asks whether two methods are equal.
type Question struct {
	Sides [2]Side
	// Fields has the inputs that are the value of a field of input 0.
	Fields map[int]*cf.Field
}

// Result is the answer.
type Result struct {
	Equal bool
	// Why says where they part, or which limit was passed.
	Why string
	// Unobservable is true if they part over something that running them once would not show.
	Unobservable bool
	// MetCast is true if some run had a cast that may fail.
	MetCast bool
	// Blocking has the methods that the sides were about to call where they part.
	Blocking []*cf.Method
	// Inlined has the helpers that were read, and Called the methods that were taken by their names.
	Inlined, Called map[*cf.Method]bool
}

// parting ends a comparison, as a panic that [Compare] recovers.
type parting string

type comparer struct {
	terms
	programs [2]Program
	result   *Result
	steps    int
	// nesting counts the lambdas and anonymous classes around the code that is being run.
	nesting int
	stopped func() error
	live    map[*cf.Method][]bits
	// lambdas has the code of each place that makes one, by the name of its terms.
	lambdas map[string]*closure
}

// Compare answers a question. Code that no JVM would accept is not equal to any.
func Compare(ctx context.Context, q Question) (result Result) {
	result.Inlined, result.Called = map[*cf.Method]bool{}, map[*cf.Method]bool{}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case parting:
			result.Why = string(cause)
		case runtime.Error:
			// Code is not verified first, so it may take more from its stack than is there.
			result.Why = fmt.Sprint("its compiled code cannot be followed: ", cause)
		default:
			panic(cause)
		}
	}()
	c := &comparer{
		terms: terms{}, programs: [2]Program{q.Sides[0].Program, q.Sides[1].Program}, result: &result,
		stopped: ctx.Err, live: map[*cf.Method][]bits{}, lambdas: map[string]*closure{},
	}
	c.explore(c.start(q))
	result.Equal = true
	return result
}

func (c *comparer) start(q Question) *state {
	s := &state{heap: variable(""), facts: facts{}}
	inputs := map[int]*term{}
	for i, of := range q.Sides {
		var values []*term
		for n, typ := range of.Method.Inputs() {
			if of.Inputs != nil {
				n = of.Inputs[n]
			}
			if f := q.Fields[n]; f != nil && inputs[n] == nil {
				inputs[n] = c.read(s.heap, c.programs[0].FieldName(f.Ref()), f.Descriptor, inputs[0], f.Is(cf.Final))
			} else if inputs[n] == nil {
				inputs[n] = variable(typ)
			}
			values = append(values, inputs[n])
		}
		if !of.Method.Is(cf.Static) {
			s.facts[c.isNull(values[0])] = false
		}
		// The constructor of an inner class gets the outer object first.
		if owner := of.Method.Class; of.Method.Name == cf.Constructor && strings.Contains(owner.Name, "$") &&
			!owner.Is(cf.Static) && owner.Enclosing == "" && len(values) > 1 &&
			values[1].typ == cf.TypeOf(owner.Name[:strings.LastIndexByte(owner.Name, '$')]) {
			s.facts[c.isNull(values[1])] = false
		}
		for _, class := range of.Program.Hierarchy().Superclasses(of.Method.Class.Name) {
			s.facts[c.isInitialised(class)] = true
		}
		s.sides[i] = &side{index: i}
		s.sides[i].enter(of.Method, values)
	}
	return s
}

func (c *comparer) spend(steps int) {
	const checkEvery = 1 << 12
	before := c.steps
	if c.steps += steps; c.steps > MaxSteps {
		panic(parting("it has too many paths to read"))
	}
	if before/checkEvery != c.steps/checkEvery && c.stopped() != nil {
		panic(parting("there was no time left to read it"))
	}
}
