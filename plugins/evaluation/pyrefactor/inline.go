package pyrefactor

import (
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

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
	module, err := t.optionalModule(t.File)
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
	if t.successor(t.target.Parent).Binds(t.target.Name) {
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
		if err := t.checkInlined(splitter, caller, t.successor(caller)); err != nil {
			return err
		}
	}
	if err := t.checkNoSuccessor(callers); err != nil {
		return err
	}
	return t.accept(into, "", "")
}

func (t *trial) checkInlined(splitter *detect.Splitter, caller, into *project.Def) error {
	split := splitter.Split(into, caller)
	body, calls := t.target.Code(nil), 1
	if len(split.Helpers) > 0 {
		calls = len(split.Helpers[0].Calls)
	}
	// A body that became a nested function has moved, and is still not inline.
	nested := into.Code(nil).Minus(into.Code(func(d *project.Def) bool {
		return caller.Member(d.Name) == nil && t.isNew(d)
	}))
	if slices.ContainsFunc(t.target.Defs, func(d *project.Def) bool { return into.Member(d.Name) != nil }) {
		nested = nil
	}
	gained := split.Lost.Minus(nested)
	// Where the function was passed and not called, a lambda is the way to inline it.
	if len(split.Helpers) > 0 &&
		!slices.ContainsFunc(split.Helpers[0].Calls, func(ref *project.Ref) bool { return ref.Call == nil }) {
		if now := lambdas(into); len(now) > len(lambdas(caller))+calls*len(lambdas(t.target)) {
			gained = gained.Minus(project.BagOf(now...).Minus(project.BagOf(lambdas(caller)...)))
		}
	}
	if share := body.ShareIn(gained); len(body) > 0 && share < minKept {
		return reject(reasonBodyChanged, "%s is gone, but only %s of its code is in %s.", t.target, percent(share),
			caller)
	}
	if len(body) == 0 && resultOf(t.target) != nil && valueUses(into) < valueUses(caller) {
		return reject(reasonBodyChanged, "%s is gone, and so is the statement of %s that used its result.", t.target,
			caller)
	}
	copies := lang.Bag{}
	copies.Add(body, float64(calls))
	added := gained.Minus(copies).Size()
	// However much else was copied, the caller must get its result the same way.
	if result := resultOf(t.target); result != nil {
		if code := project.BagOf(result); code.Size() > minWork && code.ShareIn(gained) < minResult {
			return reject(reasonBodyChanged, "%s does not compute what %s returned at line %d of the original.",
				caller, t.target, result.Line)
		}
		if added > 0 && timesDropped(result, into) > timesDropped(result, caller) && len(split.Helpers) > 0 &&
			!resultDropped(split.Helpers[0], caller) {
			return reject(reasonBodyChanged, "%s drops what %s returned, and has new code in its place.", caller,
				t.target)
		}
	}
	if added+split.Glue.Size() > glueAllowance+copies.Size()/2 &&
		!t.livesOn(version{caller, split.Helpers}, version{Def: into}) {
		return reject(reasonBodyChanged, "%s was rewritten, rather than given the code of %s.", caller, t.target)
	}
	return nil
}

// checkNoSuccessor looks for a new function that keeps the target's code out of line:
// all of it, or a part that a caller calls.
func (t *trial) checkNoSuccessor(callers []*project.Def) error {
	body, called, paths := t.target.Code(nil), map[*project.Def]bool{}, []string{t.File}
	for _, caller := range callers {
		paths = append(paths, t.successor(caller).Path)
		for _, ref := range t.successor(caller).Refs {
			called[ref.Resolve().Def] = true
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		for _, d := range t.newFunctions(path) {
			if slices.ContainsFunc(callers, func(caller *project.Def) bool { return t.successor(caller) == d }) {
				continue
			}
			// The target's own nested functions come along with its code.
			if len(t.target.Defs) > 0 && d.Parent.Kind != project.Module {
				continue
			}
			code := d.Code(nil)
			if t.target.Member(d.Name) == nil && code.Size() > minWork && code.ShareIn(body) >= minKept &&
				(called[d] || body.ShareIn(code) >= minKept) {
				return reject(reasonCodeRemains, "Code of %s lives on in the new function %s.", t.target, d)
			}
		}
	}
	return nil
}

// lambdas returns the outermost lambdas of d.
func lambdas(d *project.Def) []*pyast.Node {
	var out []*pyast.Node
	d.Body.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Lambda {
			out = append(out, n)
		}
		return n.Kind != pyast.Lambda
	})
	return out
}

// timesDropped counts the places where d computes the like of value for nothing.
func timesDropped(value *pyast.Node, d *project.Def) int {
	var count int
	for n := range deadValues(d) {
		if n.Shape() == value.Shape() {
			count++
		}
	}
	return count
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
