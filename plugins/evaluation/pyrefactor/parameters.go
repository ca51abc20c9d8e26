package pyrefactor

import (
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/evaluation/pyrefactor/project"
	"assay/plugins/evaluation/pyrefactor/pyast"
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
	for _, p := range t.target.Explicit() {
		if len(now.Params) <= len(t.target.Params) && !now.HasParam(p.Name) {
			return reject(reasonNotFound, "%s replaces the parameter %s of %s instead of being added.", t.NewName, p.Name, t.target)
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
	for _, p := range now.Explicit() {
		if len(now.Params) >= len(t.target.Params) && !t.target.HasParam(p.Name) {
			return reject(reasonNotFound, "The parameter %s of %s was replaced by %s, not removed.", t.Name, t.target, p.Name)
		}
	}
	return t.finishLocal(now)
}

// finishLocal makes the checks that every change inside one function shares.
func (t *trial) finishLocal(now *project.Def) error {
	var stale *project.Ref
	eachRef(now, func(ref *project.Ref) {
		if stale == nil && ref.Node.Is(pyast.Name, t.Name) && !ref.Node.Local && (t.NewName != "" || ref.Resolve().Status == project.Missing) {
			stale = ref
		}
	})
	if stale != nil {
		return reject(reasonStaleReference, "Line %d of %s still uses %s.", stale.Node.Line, t.File, t.Name)
	}
	if err := t.checkSameBody(now); err != nil {
		return err
	}
	if t.Type != detect.RenameVariable {
		if err := t.checkCalls(now); err != nil {
			return err
		}
	}
	return t.accept(now, t.Name, t.NewName)
}

// checkSameBody allows for the little code that a parameter replaces or needs.
func (t *trial) checkSameBody(now *project.Def) error {
	was, is := detect.Code(t.target, nil), detect.Code(now, nil)
	onlyAdds := t.Type == detect.AddParameter && was.ShareIn(is) >= minKept
	onlyDrops := t.Type == detect.RemoveParameter && is.ShareIn(was) >= minKept
	tiny := was.Minus(is).Size()+is.Minus(was).Size() <= minWork
	if share := detect.Likeness(t.target, now); share < minKept && !onlyAdds && !onlyDrops && !tiny {
		return reject(reasonBodyChanged, "%s keeps only %s of its code.", t.target, percent(share))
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
	return t.eachMention(callee.Name, func(module *project.Def) error {
		var found error
		eachRef(module, func(ref *project.Ref) {
			if found != nil || ref.Call == nil || !ref.Means(callee) && !t.mayMean(ref, now) {
				return
			}
			m := ref.Resolve()
			bound := now.Receiver() != "" && (m.Def != now || m.Instance || now.Decorated("classmethod"))
			if was.accepts(ref.Call, bound) && !is.accepts(ref.Call, bound) || is.swallows(ref.Call, t.Name) {
				found = reject(reasonStaleReference, "The call at line %d of %s is still written for the old parameters of %s.", ref.Node.Line, module.Path, t.target)
			}
		})
		return found
	})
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

// accepts reports whether call can bind to s. bound means that the receiver is passed implicitly.
func (s signature) accepts(call *pyast.Node, bound bool) bool {
	given, unpacks, byName := 0, false, map[string]bool{}
	if bound {
		given++
	}
	for _, arg := range call.Kids[1:] {
		switch arg.Kind {
		case pyast.Splat, pyast.DictSplat:
			unpacks = true
		case pyast.Keyword:
			byName[arg.Text] = true
			if at, ok := s.position[arg.Text]; !ok && !s.keyword || ok && at >= 0 && at < given {
				return false
			}
		default:
			given++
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
	return s.keyword && slices.ContainsFunc(call.Kids[1:], func(arg *pyast.Node) bool { return arg.Is(pyast.Keyword, old) })
}
