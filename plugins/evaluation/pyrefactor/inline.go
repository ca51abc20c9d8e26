package pyrefactor

import (
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/evaluation/pyrefactor/project"
	"assay/plugins/evaluation/pyrefactor/pyast"
)

// minResult is lower than minKept, since one slip is a large part of one expression.
const minResult = 1.0 / 3

func (t *trial) inlineMethod() error {
	callers := slices.DeleteFunc(t.callers(), func(d *project.Def) bool { return d.Within(t.target) })
	if len(callers) == 0 {
		return fmt.Errorf("nothing calls %s in the baseline", t.target)
	}
	if t.Caller != "" && !slices.ContainsFunc(callers, func(d *project.Def) bool { return d.Qual == t.Caller }) {
		return fmt.Errorf("%s does not call %s in the baseline", t.Caller, t.target)
	}
	if t.Caller != "" {
		callers = slices.DeleteFunc(callers, func(d *project.Def) bool { return d.Qual != t.Caller })
	}
	module, err := t.module(t.File)
	if err != nil {
		return err
	}
	var into *project.Def
	for _, caller := range callers {
		if into, err = t.survivor(caller); err != nil {
			return err
		}
		if caller.Body.Hash() == into.Body.Hash() && module.Find(t.Target) != nil {
			return reject(reasonNotFound, "%s still calls %s.", caller, t.target)
		}
	}
	if module.Find(t.target.Parent.Qual).Binds(t.target.Name) {
		return reject(reasonOldNameRemains, "%s is still defined in %s.", t.target, t.File)
	}
	if err := t.checkReferences(nil); err != nil {
		return err
	}
	splitter := &detect.Splitter{
		IsHelper: func(d *project.Def) bool { return d == t.target },
		Guess: func(ref *project.Ref) *project.Def {
			if t.mayMean(ref, t.target) {
				return t.target
			}
			return nil
		},
	}
	for _, caller := range callers {
		if err := t.checkInlined(splitter, caller, counterpart(t.after, caller)); err != nil {
			return err
		}
	}
	return t.accept(into, "", "")
}

func (t *trial) checkInlined(splitter *detect.Splitter, caller, into *project.Def) error {
	split := splitter.Split(into, caller)
	body, calls := detect.Code(t.target, nil), 1
	if len(split.Helpers) > 0 {
		calls = len(split.Helpers[0].Calls)
	}
	// A body that became a nested function has moved, and is still not inline.
	nested := detect.Code(into, nil).Minus(detect.Code(into, t.isNew))
	if slices.ContainsFunc(t.target.Defs, func(d *project.Def) bool { return into.Member(d.Name) != nil }) {
		nested = nil
	}
	gained := split.Lost.Minus(nested)
	if share := body.ShareIn(gained); len(body) > 0 && share < minKept {
		return reject(reasonBodyChanged, "%s is gone, but only %s of its code is in %s.", t.target, percent(share), caller)
	}
	if len(body) == 0 && resultOf(t.target) != nil && valueUses(into) < valueUses(caller) {
		return reject(reasonBodyChanged, "%s is gone, and so is the statement of %s that used its result.", t.target, caller)
	}
	// However much else was copied, the caller must get its result the same way.
	if result := resultOf(t.target); result != nil {
		if code := detect.BagOf(result); code.Size() > minWork && code.ShareIn(gained) < minResult {
			return reject(reasonBodyChanged, "%s does not compute what %s returned at line %d of the original.", caller, t.target, result.Line)
		}
	}
	copies := detect.Bag{}
	copies.Add(body, float64(calls))
	if gained.Minus(copies).Size()+split.Glue.Size() > glueAllowance+copies.Size()/2 {
		return reject(reasonBodyChanged, "%s changed in much more than taking in the code of %s.", caller, t.target)
	}
	return nil
}

// valueUses counts the statements of d that return or assign. It is all there is
// to check when the inlined body, such as "return x", does nothing that a bag sees.
func valueUses(d *project.Def) int {
	var count int
	d.Body.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Return || n.Kind == pyast.Assign {
			count++
		}
		return true
	})
	return count
}
