// Package flow decides, by reading only, whether two pieces of Python do the same.
//
// Each side becomes a graph of small steps, with its helpers inlined. Both graphs are then
// run together on symbols. Steps that only move values about are silent. At every other step,
// an effect, the sides must do the same to the same values, and share its result. A test, or
// an effect that a handler guards, splits the run in two.
//
// The proof holds for ordinary objects and programs, which means this:
//   - Reading an attribute, a truth test, a comparison, "in", formatting and builtins such as len
//     change nothing, and give the same again until there is a call, a store or the like.
//   - Operators change nothing that is read, unless they work in place. A subscript may add
//     its key, and does nothing else.
//   - Equality, isinstance and hashing do not fail. != is the opposite of ==, > is < turned
//     round, and format(x) is str(x).
//   - Where both sides fail at a read that nothing here catches, it does not matter whether
//     they first compute other values.
//   - Nothing depends on when an object is freed, on the identity of a string or a tuple, on other
//     threads, on tracebacks, on the names of a lambda's parameters, on the name of an undecorated
//     nested function, or on a StopIteration that escapes from a generator.
//   - The methods join, extend, update and sort are done with a generator or a key when they return.
//   - A comparison whose truth one side tests gives True or False.
//   - A call inside an f-string does not change how an earlier field is formatted.
//   - Builtins such as int, range and zip are like operators.
//   - The methods encode and decode are those of a string. So are startswith, endswith, get, keys and extend
//     those of Python's own types, unless the project defines its own. A slice from 0 is one from the start.
//   - Going through list(x) to its end is going through x, and the function that map or filter is given stays
//     the same meanwhile. A literal regular expression compiles.
//   - A generator without a decorator is only iterated, so "yield from" is a loop. Nothing reads the name
//     or the annotations of a nested function that functools.wraps decorates.
//   - A parameter that is annotated as a string or a number is no tuple.
//   - contextlib.suppress meets no exception group.
//   - A "with" swallows no exception after which the old code would use a variable that has no value.
//
// It gives up at match, except*, code that looks at its own frame, and after [maxWork] steps.
package flow

// maxWork bounds the steps that one comparison builds and runs, and so its time and memory.
const maxWork = 1_000_000

// proof is what the two sides of a comparison share.
type proof struct {
	values
	sides [2]*graph
	// stored has the attributes that either side sets.
	stored map[string]bool
	work   int
	// idioms is true if they are respelt.
	idioms bool
}

// tooLong is the panic that ends a comparison at maxWork.
type tooLong struct{}

func (p *proof) spend(work int) {
	p.work += work
	if p.work > maxWork {
		panic(tooLong{})
	}
}

// Equal compares what two pieces of code do. Of two functions it compares the bodies, and not
// the defaults, the decorators or the order of the parameters.
func Equal(before, after Code) Result {
	plain := equal(before, after, false)
	if plain.Equal || plain.Why == tooLongWhy {
		return plain
	}
	if respelt := equal(before, after, true); respelt.Equal || respelt.size() < plain.size() {
		return respelt
	}
	return plain
}

const tooLongWhy = "too long to compare by reading"

func equal(before, after Code, idioms bool) (result Result) {
	defer func() {
		if r := recover(); r == (tooLong{}) {
			result = Result{Why: tooLongWhy, Before: whole(before), After: whole(after)}
		} else if r != nil {
			panic(r)
		}
	}()
	p := &proof{values: newValues(), stored: map[string]bool{}, idioms: idioms}
	p.sides = [2]*graph{p.build(before), p.build(after)}
	result = p.report(p.explore(p.start(p.sides[0].entry, p.sides[1].entry)))
	if !result.Equal && result.size() == 0 {
		result.Before.Lines, result.After.Lines = whole(before).Lines, whole(after).Lines
	}
	return result
}
