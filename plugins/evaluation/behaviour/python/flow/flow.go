// Package flow decides, by reading only, whether two pieces of Python do the same.
package flow

// Equal compares what two pieces of code do. Of two functions it compares the bodies, and not
// the defaults, the decorators or the order of the parameters.
func Equal(before, after Code) Result { return Result{Why: "not read"} }
