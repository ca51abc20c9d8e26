package pyrefactor

import (
	"slices"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

const (
	// minKept is the share of code that must survive a refactoring. It leaves room
	// for a slip or some tidying, and not for another implementation.
	minKept = 0.6
	// minKeptAmongEdits is for a definition that the patch edits as well.
	minKeptAmongEdits = 0.5
	// minResult is lower still, since one slip is a large part of one expression.
	minResult = 1.0 / 3
)

// version is a definition, with the helpers that hold a part of its code on its side of the patch only.
type version struct {
	*project.Def
	helpers []*detect.Helper
}

func (v version) code() lang.Bag {
	code := v.Code(nil)
	for _, h := range v.helpers {
		if !h.Def.Within(v.Def) {
			code.Add(h.Code, float64(len(h.Calls)))
		}
	}
	return code
}

// isSame reports whether now is old, edited or not, rather than other code in its place.
func (t *trial) isSame(old, now *project.Def) bool {
	if project.Likeness(old, now) >= minKept {
		return true
	}
	home := t.successor(old.Parent)
	splitter := detect.Splitter{IsHelper: func(d *project.Def) bool {
		// After a move, code that stayed behind or went to a third file has not arrived.
		arrived := now.Parent == home || d.Parent != home && d.Path == now.Path
		return arrived && t.isNew(d) && !d.Within(now)
	}}
	return t.livesOn(version{Def: old}, version{now, splitter.Split(old, now).Helpers})
}

// livesOn reports whether the code of old is still at work in now, whatever was added to it.
// Code that stays for show, while the result comes from elsewhere, is not.
func (t *trial) livesOn(old, now version) bool {
	code := now.code()
	if t.withOtherRenames(old.code(), code).ShareIn(code) < minKeptAmongEdits {
		return false
	}
	was, is := old.resultCode(), now.resultCode()
	return was.Size() <= minWork || t.withOtherRenames(was, is).ShareIn(is) >= minResult
}

// resultCode returns the code that what v returns is computed by.
func (v version) resultCode() lang.Bag {
	s := slice{code: lang.Bag{}, needed: map[string]bool{}, calls: map[*pyast.Node]lang.Bag{}}
	for _, h := range v.helpers {
		for _, ref := range h.Calls {
			s.calls[ref.Node] = h.Code
		}
	}
	for _, stmt := range slices.Backward(v.Body.Kids) {
		s.visit(stmt, true)
	}
	return s.code
}

// slice gathers, from the last statement to the first, those that a function's result depends on.
type slice struct {
	code lang.Bag
	// needed are the variables whose values matter at this point.
	needed map[string]bool
	// calls has the code of a helper, by the name that calls it.
	calls map[*pyast.Node]lang.Bag
}

// visit takes in what matters of n, and reports whether anything does. always means that n is in no branch.
func (s *slice) visit(n *pyast.Node, always bool) bool {
	if n.Kind != pyast.Func && detect.IsCompound(n) {
		var matters bool
		for _, k := range slices.Backward(n.Kids) {
			if n.Kind == pyast.Block || detect.IsCompound(k) {
				matters = s.visit(k, false) || matters
			} else if matters {
				s.take(k)
			}
		}
		return matters
	}
	if n.Kind != pyast.Return && n.Kind != pyast.Yield && !s.changesNeeded(n) {
		return false
	}
	if always {
		for _, name := range assigned(n) {
			delete(s.needed, name)
		}
	}
	s.take(n)
	return true
}

// changesNeeded reports whether a statement sets a needed variable, or may change what it holds.
func (s *slice) changesNeeded(n *pyast.Node) bool {
	switch n.Kind {
	case pyast.Name, pyast.Func:
		return s.needed[n.Text]
	case pyast.Assign, pyast.Augment, pyast.Attribute, pyast.Subscript:
		return s.changesNeeded(n.Kids[0])
	case pyast.Call, pyast.Tuple, pyast.List:
		return slices.ContainsFunc(n.Kids, s.changesNeeded)
	}
	return false
}

func (s *slice) take(n *pyast.Node) {
	if n.Kind == pyast.Func {
		n = n.Kids[1]
	}
	s.code.Add(project.BagOf(n), 1)
	n.Walk(func(inner *pyast.Node) bool {
		s.code.Add(s.calls[inner], 1)
		if inner.Local && !inner.Store {
			s.needed[inner.Text] = true
		}
		return true
	})
}
