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
	// Detour is set if the code did not go into the developers' class. It says where it went, and why.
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
	if o.Type == lang.ExtractAndMoveMethod {
		return intoAnyHome(o, (*work).extract)
	}
	return intoAnyHome(o, (*work).move)
}

// intoAnyHome tries the developers' class first. That may be fit for the code only after
// their other edits, and a task names no destination, so another class will do then.
func intoAnyHome(o Order, step func(*work, home) error) (Result, error) {
	w := newWork(o)
	to, why := w.developersHome()
	if why == nil {
		if why = step(w, to); why == nil {
			return w.result(nil)
		}
	}
	var others []*java.Class
	if o.Type == lang.ExtractAndMoveMethod {
		others = w.neighbours()
	}
	for i := 0; ; i++ {
		if w = newWork(o); i < len(others) {
			to = w.homeOf(others[i])
		} else {
			to = w.spareHome()
		}
		if r, err := w.result(step(w, to)); err == nil || i == len(others) {
			r.Detour = fmt.Sprintf("%s instead of %s, where %v", to.name, o.Made.Class.Name, why)
			return r, err
		}
	}
}
