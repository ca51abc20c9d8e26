package testedits

import (
	"slices"
	"strings"
)

// pick returns the overload that fits the arguments best, or nil.
func (r *runner) pick(overloads []*method, args []*term) *method {
	var best *method
	bestScore := 0
	for _, m := range overloads {
		n := len(m.params)
		varargs := n > 0 && m.params[n-1].Varargs
		if len(args) != n && (!varargs || len(args) < n-1) {
			continue
		}
		score := 4
		if varargs {
			score = 2
		}
		// Where types do not decide, one overload calls another and not itself.
		if r.isActive(m.node.Child("body")) {
			score--
		}
		for i, arg := range args {
			typ := m.params[min(i, n-1)].Type
			if varargs && i >= n-1 && (len(args) != n || !isArray(arg)) {
				typ = strings.TrimSuffix(typ, "[]")
			}
			score += 4 * fit(arg, typ)
		}
		if score > bestScore || (score == bestScore && best != nil && m.signature() < best.signature()) {
			best, bestScore = m, score
		}
	}
	return best
}

var (
	numbers = []string{"byte", "short", "char", "int", "long", "float", "double"}
	boxes   = map[string]string{
		"Byte": "byte", "Short": "short", "Character": "char", "Integer": "int", "Long": "long", "Float": "float",
		"Double": "double", "Boolean": "boolean",
	}
)

const misfit = -1000

// fit rates an argument for a parameter's type, as far as types are known.
func fit(arg *term, typ string) int {
	unbox := func(typ string) string {
		if boxes[typ] != "" {
			return boxes[typ]
		}
		return typ
	}
	isPlain := func(typ string) bool { return typ == "String" || typ == "boolean" || slices.Contains(numbers, typ) }
	have, want := unbox(arg.typ), unbox(typ)
	switch {
	case arg.typ == typ:
		return 4
	case have == want || slices.ContainsFunc(arg.class.lineage(), func(c *class) bool {
		return c.name == typ || slices.Contains(c.superNames, typ)
	}):
		return 3
	case arg.closure != nil && isPlain(want), arg.is(null) && typ != "String" && isPlain(typ):
		return misfit
	case len(have) <= 1 || have == "Object" && !isPlain(want):
		return 0
	case len(strings.TrimSuffix(want, "[]")) <= 2 ||
		slices.Contains([]string{"Object", "CharSequence", "Comparable", "Number", "Serializable"}, want):
		return 1
	case slices.Contains(numbers, have) && slices.Contains(numbers, want):
		return 2
	case isPlain(have) || isPlain(want) || strings.HasSuffix(have, "[]") != strings.HasSuffix(want, "[]"):
		return misfit
	case strings.HasSuffix(have, want):
		return 2 // As an ArrayList is a List.
	}
	return 0
}
