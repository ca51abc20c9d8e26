package testedits

import (
	"fmt"
	"slices"

	"assay/plugins/lang/java"
)

// bypassed returns a call of a source method that is still there, and that the test now
// goes around. Its copy may be as good as it was, while the method itself is broken.
func (p *pairing) bypassed(old *test, successors []*test, v view) (*check, string) {
	reached, other := map[string]bool{}, v != byName
	for _, successor := range successors {
		for _, call := range successor.trace(byName).sourceCalls {
			other = other || !slices.ContainsFunc(old.trace(byName).sourceCalls, func(c sourceCall) bool {
				return c.key() == call.key()
			})
		}
	}
	if !other {
		return nil, ""
	}
	for _, successor := range successors {
		for _, call := range slices.Concat(successor.trace(byName).sourceCalls, successor.trace(inlineRelocated).
			sourceCalls) {
			reached[call.key()] = true
		}
	}
	for _, call := range old.trace(byName).sourceCalls {
		if !reached[call.key()] && !p.isRelocated(call.method) && call.method.Body() != nil {
			return &call.check, "no longer reaches " + call.method.Class.Name + "." + call.method.Name
		}
	}
	return nil, ""
}

// sourceCall is a call of a method of the code under test.
type sourceCall struct {
	check
	method *java.Method
}

// key is the same on both trees, and for overloads that only types tell apart.
func (c sourceCall) key() string {
	m := c.method
	return fmt.Sprint(m.Class.File.Path, m.Class.BinaryName, m.Name, len(m.Parameters))
}

// isRelocated reports whether the patch adds or removes the method, or leaves
// in its place only a call of an added method.
func (p *patch) isRelocated(m *java.Method) bool {
	if !p.IsChanged(m) {
		return false
	}
	other := p.Counterpart(m)
	if other == nil {
		return true
	}
	if m.Class.File.Project == p.Before {
		m = other
	}
	callee := m.DelegatesTo()
	return callee != "" && p.AddsMethod(callee)
}
