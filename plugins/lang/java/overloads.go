package java

import (
	"slices"
	"strings"
)

// Overloads lists the methods of a name that c declares or inherits, less those that are overridden.
func (c *Class) Overloads(name string) (found []*Method) {
	for _, k := range c.Lineage() {
		for _, m := range k.Methods {
			// A compact constructor does not list its parameters, so no call can be matched with it.
			if m.Name == name && m.Node.Kind != "compact_constructor_declaration" &&
				!slices.ContainsFunc(found, m.SameSignature) {
				found = append(found, m)
			}
		}
		if name == Constructor {
			break
		}
	}
	return found
}

// Argument is what is known of an argument of a call. The zero value fits any parameter.
type Argument struct {
	// Type is as [ErasedType] gives it, and Class is the project's class of that type.
	Type  string
	Class *Class
	// Array is true if it can be passed as the whole array of a varargs parameter.
	Array, Lambda, Null bool
}

// Pick returns the overload that fits the arguments best, or nil. Libraries are not
// read, so types are only partly known. Where they do not decide, an overload that
// isCaller loses: one overload calls another more often than itself.
func Pick(overloads []*Method, args []Argument, isCaller func(*Method) bool) (best *Method) {
	bestScore := 0
	for _, m := range overloads {
		score := m.fit(args)
		if isCaller(m) {
			score--
		}
		// A tie goes by the signatures, so that the order of the declarations does not count.
		if score > bestScore || (score == bestScore && best != nil && m.Signature() < best.Signature()) {
			best, bestScore = m, score
		}
	}
	return best
}

const misfit = -1000

// fit rates the arguments for the method. It is positive if the call may be one of the method.
func (m *Method) fit(args []Argument) int {
	n := len(m.Parameters)
	varargs := n > 0 && m.Parameters[n-1].Varargs
	if len(args) != n && (!varargs || len(args) < n-1) {
		return misfit
	}
	score := 4
	if varargs {
		score = 2
	}
	for i, arg := range args {
		typ := m.Parameters[min(i, n-1)].Type
		if varargs && i >= n-1 && (len(args) != n || !arg.Array) {
			typ = strings.TrimSuffix(typ, "[]")
		}
		score += 4 * arg.fit(typ)
	}
	return score
}

// fit rates the argument for a parameter's type. A name of one or two letters is taken for a type variable.
func (arg Argument) fit(typ string) int {
	have, want := unboxed(arg.Type), unboxed(typ)
	switch {
	case arg.Type == typ:
		return 4
	case have == want || slices.ContainsFunc(arg.Class.Lineage(), func(c *Class) bool {
		return c.Name == typ || slices.Contains(c.Supertypes, typ)
	}):
		return 3
	case arg.Lambda && isPrimitiveOrString(want), arg.Null && typ != "String" && isPrimitiveOrString(typ):
		return misfit
	case len(have) <= 1 || have == "Object" && !isPrimitiveOrString(want):
		return 0
	case len(strings.TrimSuffix(want, "[]")) <= 2 ||
		slices.Contains([]string{"Object", "CharSequence", "Comparable", "Number", "Serializable"}, want):
		return 1
	case IsNumeric(have) && IsNumeric(want):
		return 2
	case isPrimitiveOrString(have) || isPrimitiveOrString(want) ||
		strings.HasSuffix(have, "[]") != strings.HasSuffix(want, "[]"):
		return misfit
	case strings.HasSuffix(have, want):
		return 2 // As an ArrayList is a List.
	}
	return 0
}
