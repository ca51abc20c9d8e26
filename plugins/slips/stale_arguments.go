package slips

import (
	"cmp"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// oldArguments puts back the arguments of a call that no longer fit.
func (r retired) oldArguments(old, now *source) (found []mistake) {
	was, is := old.callsOf(r.arity), now.callsOf(r.arity)
	for name, calls := range is {
		if len(was[name]) != len(calls) {
			continue // Which call became which is not known.
		}
		for i, args := range calls {
			if cmp.Compare(len(parts(args)), len(parts(was[name][i]))) == r.arity[name] {
				found = append(found, mistake{StaleCaller, replace(args, old.code(was[name][i]))})
			}
		}
	}
	return found
}

// callsOf returns the argument lists of the calls of the functions whose arity changed.
func (s *source) callsOf(arity map[string]int) map[string][]*syntax.Node {
	calls := map[string][]*syntax.Node{}
	s.walkLive(s.root, func(n *syntax.Node) bool {
		if s.calls[n.Kind] {
			if name := lastName(s.callee(n)); arity[name] != 0 {
				calls[name] = append(calls[name], n.Child("arguments"))
			}
		}
		return true
	})
	return calls
}

// parameters counts a function's.
type parameters struct {
	all, required int
	variadic      bool
}

func (s *source) parameters(function *lang.Symbol) (p parameters) {
	definition := find(s.root, func(n *syntax.Node) bool {
		return s.functions[n.Kind] && s.code(n.Child("name")) == function.Name && n.EndLine >= function.Start
	})
	if definition == nil {
		return parameters{variadic: true}
	}
	for _, parameter := range parts(definition.Child("parameters")) {
		code := s.code(parameter)
		p.variadic = p.variadic || code[0] == '*' || s.typed && strings.Contains(code, "...")
		p.all++
		if !s.optional[parameter.Kind] {
			p.required++
		}
	}
	return p
}

func compareArity(was, is parameters) int {
	switch {
	case was.variadic || is.variadic:
	case is.required > was.required:
		return 1
	case is.all < was.all:
		return -1
	}
	return 0
}
