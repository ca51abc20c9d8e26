package detect

import (
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Split compares a function that does some work itself, the whole, with a
// version of it that calls helpers instead, the rest. Extraction goes from the
// whole to the rest, and inlining goes the other way.
type Split struct {
	Whole, Rest *project.Def
	// Lost is the code of the whole that the rest lacks.
	Lost lang.Bag
	// Glue is the code of the rest that the whole lacks, without its calls of helpers.
	Glue    lang.Bag
	Helpers []*Helper
}

// Helper is a function that the rest calls and that does not exist beside the whole.
type Helper struct {
	Def   *project.Def
	Calls []*project.Ref
	// Code includes the code of the further helpers that it calls.
	Code lang.Bag
	// Via is the helper that has the calls, or nil if the rest has them.
	Via *Helper
}

// Splitter makes splits, and remembers the helpers that several of them share.
type Splitter struct {
	// IsHelper tells the definitions that exist only on the side of the rest.
	IsHelper func(*project.Def) bool
	// Guess, if set, names the helper for a use that cannot be resolved.
	Guess func(*project.Ref) *project.Def

	budget
	expanded map[*project.Def]lang.Bag
	copied   int
}

// maxHelperDepth is how many calls deep a helper's own helpers are followed.
const maxHelperDepth = 4

// Split compares whole with rest.
func (s *Splitter) Split(whole, rest *project.Def) *Split {
	code, helpers := s.withoutHelpers(rest)
	wholeCode := whole.Code(nil)
	for _, h := range helpers {
		h.Code = s.expand(h.Def, 1)
	}
	return &Split{Whole: whole, Rest: rest, Lost: wholeCode.Minus(code), Glue: code.Minus(wholeCode), Helpers: helpers}
}

// withoutHelpers returns d's code less its calls of helpers, and those helpers.
func (s *Splitter) withoutHelpers(d *project.Def) (lang.Bag, []*Helper) {
	var helpers []*Helper
	byDef, calls := map[*project.Def]*Helper{}, lang.Bag{}
	// A nested function that is only returned or decorated is part of d's own code.
	called := map[*project.Def]bool{}
	if len(d.Defs) > 0 {
		d.WalkLive(nil, func(scope *project.Def) {
			for _, ref := range scope.Refs {
				called[s.callee(ref)] = true
			}
		})
	}
	skip := func(inner *project.Def) bool { return called[inner] }
	d.WalkLive(skip, func(scope *project.Def) {
		for _, ref := range scope.Refs {
			callee := s.callee(ref)
			if callee == nil || callee == d {
				continue
			}
			if byDef[callee] == nil {
				byDef[callee] = &Helper{Def: callee}
				helpers = append(helpers, byDef[callee])
			}
			byDef[callee].Calls = append(byDef[callee].Calls, ref)
			if !ref.Node.Local {
				calls[lang.NameKey(ref.Name)] += lang.NameWeight
			}
			if ref.Call != nil {
				calls["call"] += lang.LightWeight
			}
		}
	})
	return d.Code(skip).Minus(calls), helpers
}

func (s *Splitter) callee(ref *project.Ref) *project.Def {
	m := ref.Resolve()
	d := m.Def
	if d == nil && m.Status != project.Value && s.Guess != nil {
		d = s.Guess(ref)
	}
	if d == nil || d.Kind != project.Function || !s.IsHelper(d) {
		return nil
	}
	if ref.Invokes() ||
		ref.Node.Kind == pyast.Attribute && (d.Decorated("property") || d.Decorated("cached_property")) {
		return d
	}
	return nil
}

func (s *Splitter) expand(d *project.Def, depth int) lang.Bag {
	if code, ok := s.expanded[d]; ok {
		return code
	}
	if s.expanded == nil {
		s.expanded = map[*project.Def]lang.Bag{}
	}
	s.expanded[d] = lang.Bag{} // Ends a cycle of helpers.
	code, helpers := s.withoutHelpers(d)
	for _, h := range helpers {
		if depth == maxHelperDepth || s.copied > maxCopied {
			break
		}
		inner := s.expand(h.Def, depth+1)
		s.copied += len(inner)
		code.Add(inner, float64(len(h.Calls)))
	}
	s.expanded[d] = code
	return code
}

// maxCopied bounds the features that are copied from helpers into their callers.
const maxCopied = 2_000_000

// Purity returns the share of h's code that the rest lost. A helper that does
// nothing that a bag can see, such as "return a, b", has 0.
func (s *Split) Purity(h *Helper) float64 { return h.Code.ShareIn(s.Lost) }
