// Package replay does a commit's refactoring again, on the code of the commit's parent. The commit only says
// what is extracted, inlined or moved, under which name and to where. So none of its other edits come along.
//
// No compiler is asked. What cannot be shown from the text to keep its meaning is refused.
package replay

import (
	"errors"
	"fmt"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
)

// Order is one refactoring.
type Order struct {
	// Type is one of those of the metric refactoring_miner.
	Type string
	// Source is the parent's method that is extracted from, moved or inlined.
	Source *java.Method
	// Made is the commit's extracted or moved method.
	Made *java.Method
	// Edited is the commit's version of a method that is extracted from. It may be nil.
	Edited *java.Method
}

// Result is the parent, refactored.
type Result struct {
	// Files has the new text of each file that is changed or added.
	Files map[string]string
	// Detour is set if the code went into a class of its own. It names that class, and says why.
	Detour string
}

// Do returns the refactored files, or why it cannot.
func Do(o Order) (Result, error) {
	if o.Source.Class.Local || o.Source.Body() == nil {
		return Result{}, errors.New("the method has no body, or is in a local class")
	}
	if o.Type == lang.InlineMethod || o.Type == lang.MoveAndInlineMethod {
		w := newWork(o)
		return w.result(w.inline())
	}
	if o.Made == nil || o.Made.Body() == nil || o.Made.Name == java.Constructor {
		return Result{}, errors.New("the commit makes a constructor, or a method without a body")
	}
	if o.Type == lang.ExtractMethod {
		w := newWork(o)
		return w.result(w.extract(w.homeOf(o.Source.Class)))
	}
	step := (*work).move
	if o.Type == lang.ExtractAndMoveMethod {
		step = (*work).extract
	}
	w := newWork(o)
	to, refusal := w.developersHome()
	if refusal == nil {
		if refusal = step(w, to); refusal == nil {
			return w.result(nil)
		}
	}
	// A task names no destination. The developers' may be fit for the code only after their other edits.
	w = newWork(o)
	to = w.spareHome()
	r, err := w.result(step(w, to))
	r.Detour = fmt.Sprintf("the new class %s, since in %s %v", to.name, o.Made.Class.Name, refusal)
	return r, err
}
