package pyrefactor

import (
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

func (t *trial) addParameter() error {
	if t.target.HasParam(t.NewName) {
		return fmt.Errorf("%s already has a parameter %s in the baseline", t.target, t.NewName)
	}
	now, err := t.survivor(t.target)
	if err != nil {
		return err
	}
	if !now.HasParam(t.NewName) {
		return reject(reasonNotFound, "%s has no parameter %s.", t.target, t.NewName)
	}
	for _, l := range t.replacedParameters(now) {
		if l.NewName == t.NewName && len(now.Params) <= len(t.target.Params) {
			return reject(reasonNotFound, "%s replaces the parameter %s of %s instead of being added.", t.NewName,
				l.OldName, t.target)
		}
	}
	return t.finishLocal(now)
}

func (t *trial) removeParameter() error {
	if !t.target.HasParam(t.Name) {
		return fmt.Errorf("%s has no parameter %s in the baseline", t.target, t.Name)
	}
	now, err := t.survivor(t.target)
	if err != nil {
		return err
	}
	if now.HasParam(t.Name) {
		return reject(reasonNotFound, "%s still has the parameter %s.", t.target, t.Name)
	}
	for _, l := range t.replacedParameters(now) {
		if l.OldName == t.Name && len(now.Params) >= len(t.target.Params) {
			return reject(reasonNotFound, "The parameter %s of %s was replaced by %s, not removed.", t.Name,
				t.target, l.NewName)
		}
	}
	return t.finishLocal(now)
}

// replacedParameters lists those that were renamed, or became a variable that a new parameter fills.
func (t *trial) replacedParameters(now *project.Def) []detect.Local {
	replaced := slices.DeleteFunc(detect.Locals(t.target, now), func(l detect.Local) bool {
		return l.Type != lang.RenameParameter
	})
	now.Body.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Assign && n.Kids[0].Kind == pyast.Name {
			old := n.Kids[0].Text
			eachRead(n, func(name string) {
				if t.target.HasParam(old) && !now.HasParam(old) && now.HasParam(name) && !t.target.HasParam(name) {
					replaced = append(replaced, detect.Local{OldName: old, NewName: name})
				}
			})
		}
		return true
	})
	return replaced
}

// finishLocal makes the checks that every change inside one function shares.
func (t *trial) finishLocal(now *project.Def) error {
	var stale *project.Ref
	eachRef(now, func(ref *project.Ref) {
		if stale == nil && ref.Node.Is(pyast.Name, t.Name) && !ref.Node.Local &&
			(t.NewName != "" || ref.Resolve().Status == project.Missing) {
			stale = ref
		}
	})
	if stale != nil {
		return reject(reasonStaleReference, "Line %d of %s still uses %s.", stale.Node.Line, t.File, t.Name)
	}
	if err := t.checkSameBody(now); err != nil {
		return err
	}
	if t.Type != lang.RenameVariable {
		if err := t.checkCalls(now); err != nil {
			return err
		}
	}
	return t.accept(now, t.Name, t.NewName)
}

// checkSameBody allows for the little code that a parameter replaces or needs.
func (t *trial) checkSameBody(now *project.Def) error {
	was, is := t.target.Code(nil), now.Code(nil)
	onlyDrops := t.Type == lang.RemoveParameter && is.ShareIn(was) >= minKept
	tiny := was.Minus(is).Size()+is.Minus(was).Size() <= minWork
	if !onlyDrops && !tiny && !t.isSame(t.target, now) {
		return reject(reasonBodyChanged, "%s keeps only %s of its code.", t.target,
			percent(project.Likeness(t.target, now)))
	}
	return nil
}

// checkCalls finds a call that suits the old signature and not the new one.
func (t *trial) checkCalls(now *project.Def) error {
	callee := now
	if now.Name == "__init__" && now.Parent.Kind == project.Class {
		callee = now.Parent
	}
	t.users()
	was, is := newSignature(t.target), newSignature(now)
	// The arguments from this position on have gone to other parameters.
	shifted := -1
	switch t.Type {
	case lang.AddParameter:
		shifted = is.index(t.NewName)
	case lang.RemoveParameter:
		shifted = was.index(t.Name)
	}
	return t.eachMention(callee.Name, func(module *project.Def) error {
		var found error
		eachRef(module, func(ref *project.Ref) {
			if found != nil || ref.Call == nil || !constructs(ref, now) && !t.mayMean(ref, now) {
				return
			}
			m := ref.Resolve()
			bound := now.Receiver() != "" && (m.Def != now || m.Instance || now.Decorated("classmethod"))
			slips := shifted >= 0 && positional(ref.Call, bound) > shifted && t.isUntouched(ref)
			if was.accepts(ref.Call, bound) && (slips || !is.accepts(ref.Call, bound)) ||
				is.swallows(ref.Call, t.Name) {
				found = reject(reasonStaleReference, "The call at line %d of %s is still written for the "+
					"old parameters of %s.", ref.Node.Line, module.Path, t.target)
			}
		})
		return found
	})
}

// constructs reports whether ref names a class whose constructor is init.
func constructs(ref *project.Ref, init *project.Def) bool {
	m := ref.Resolve()
	if m.Def == nil || m.Def.Kind != project.Class || m.Def.Lookup("__init__").Def != init {
		return false
	}
	return !m.Instance || ref.In.Decorated("classmethod") && ref.Node.Is(pyast.Name, ref.In.Receiver())
}

// isUntouched reports whether the baseline has ref's call, in the same place among its scope's calls of that name.
func (t *trial) isUntouched(ref *project.Ref) bool {
	scope := counterpart(t.before, ref.In)
	if scope == nil {
		return false
	}
	calls := func(d *project.Def) []*project.Ref {
		return slices.DeleteFunc(slices.Clone(d.Refs), func(r *project.Ref) bool {
			return r.Call == nil || r.Name != ref.Name
		})
	}
	was, is := calls(scope), calls(ref.In)
	return len(was) == len(is) && was[slices.Index(is, ref)].Call.Hash() == ref.Call.Hash()
}

// positional counts the arguments that call surely passes by position, the receiver included.
func positional(call *pyast.Node, bound bool) int {
	var count int
	if bound {
		count++
	}
	for _, arg := range call.Kids[1:] {
		if arg.Kind != pyast.Splat && arg.Kind != pyast.DictSplat && arg.Kind != pyast.Keyword {
			count++
		}
	}
	return count
}

// signature is a parameter list, indexed for checking many calls.
type signature struct {
	// position is -1 for a keyword-only parameter.
	position         map[string]int
	positional       int
	required         []string
	varargs, keyword bool
}

func newSignature(d *project.Def) signature {
	s := signature{position: map[string]int{}}
	for _, p := range d.Params {
		switch {
		case p.Stars > 0:
			s.varargs, s.keyword = s.varargs || p.Stars == 1, s.keyword || p.Stars == 2
		case p.KeywordOnly:
			s.position[p.Name] = -1
		default:
			s.position[p.Name] = s.positional
			s.positional++
		}
		if !p.Optional {
			s.required = append(s.required, p.Name)
		}
	}
	return s
}

// index returns a parameter's position, or -1 if it has none.
func (s signature) index(name string) int {
	if at, ok := s.position[name]; ok {
		return at
	}
	return -1
}

// accepts reports whether call can bind to s. bound means that the receiver is passed implicitly.
func (s signature) accepts(call *pyast.Node, bound bool) bool {
	given, unpacks, byName := positional(call, bound), false, map[string]bool{}
	for _, arg := range call.Kids[1:] {
		switch arg.Kind {
		case pyast.Splat, pyast.DictSplat:
			unpacks = true
		case pyast.Keyword:
			byName[arg.Text] = true
			if at, ok := s.position[arg.Text]; !ok && !s.keyword || ok && at >= 0 && at < given {
				return false
			}
		}
	}
	if given > s.positional && !s.varargs {
		return false
	}
	return unpacks || !slices.ContainsFunc(s.required, func(name string) bool {
		return !byName[name] && (s.position[name] < 0 || s.position[name] >= given)
	})
}

// swallows reports whether call passes the old keyword, which **kwargs would take in silence.
func (s signature) swallows(call *pyast.Node, old string) bool {
	return s.keyword && slices.ContainsFunc(call.Kids[1:], func(arg *pyast.Node) bool {
		return arg.Is(pyast.Keyword, old)
	})
}
