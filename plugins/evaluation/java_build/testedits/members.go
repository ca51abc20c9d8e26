package testedits

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// member is a helper method, a field's value, an enum's constant or an initializer block.
// One that no test's trace entered may still run, by reflection or as a
// callback, so it is traced by itself.
type member struct {
	class *java.Class
	// name tells it from the others of its class.
	name              string
	code, declaration *syntax.Node
	method            *java.Method
	// automatic is true if it can run with nothing in the tests naming it.
	automatic bool
}

func members(classes ...*java.Class) (all []member) {
	for _, c := range classes {
		for _, m := range c.Methods {
			body := m.Body()
			if body != nil && !isTest(c, m) && !isFixture(c, m, setUp) && !isFixture(c, m, tearDown) {
				name := m.Name + "(" + strings.Join(m.ParameterTypes(), ",") + ")"
				all = append(all, member{c, name, body, m.Node, m, mayBeCalledBack(c.File, m.Node)})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
			if f := c.Fields[name]; f.Value != nil {
				automatic := mayBeCalledBack(c.File, f.Declaration) || f.Value.Kind == "method_invocation"
				all = append(all, member{c, name, f.Value, f.Declaration, nil, automatic})
			}
		}
		for i, block := range c.Initializers {
			all = append(all, member{c, "{" + strconv.Itoa(i) + "}", block, block, nil, true})
		}
		for _, constant := range java.Parts(c.Node.Child("body")) {
			if constant.Kind == "enum_constant" {
				all = append(all, member{c, c.File.Code(constant.Child("name")), constant, constant, nil, true})
			}
		}
	}
	return all
}

// mayBeCalledBack reports whether a declaration has an annotation by which a library may find it.
func mayBeCalledBack(f *java.File, declaration *syntax.Node) bool {
	for name := range f.Annotations(declaration) {
		if name == "Override" || !slices.Contains(valueless, name) {
			return true
		}
	}
	return false
}

// fingerprint is equal for two members that have the same effects and the same value.
func (p *patch) fingerprint(m member, v view) string {
	r := p.newInterpreter(&trace{}, v, m.class, m.class)
	value := none
	switch {
	case m.method != nil:
		value = r.escape(orUnknown(r.enter(m.method, r.frame.this, nil)))
	case m.code.Kind == "block":
		r.run(m.code)
		// A block's result is the values that it leaves in fields.
		for _, fields := range []map[string]*variable{r.statics, r.frame.this.fields} {
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				value = operator(java.SimpleName(name), value, orUnknown(fields[name].value))
			}
		}
	case m.code.Kind == "enum_constant":
		return m.class.File.Tokens(m.code)
	default:
		value = r.escape(r.eval(m.code))
	}
	if r.truncated {
		return m.class.File.Tokens(m.code)
	}
	_, all := actions(r.steps, r.ignorable(false, nil))
	var checks []uint64
	for _, c := range r.checks {
		checks = append(checks, operator(c.kind, slices.Concat(c.operands, c.guards)...).id)
	}
	return fmt.Sprint(value.id, setOf(all), checks)
}

// changedMembers finds the edits to test code that no test's trace covers.
func (p *patch) changedMembers(oldClasses, newClasses []*java.Class) (found []Finding) {
	before, after := members(oldClasses...), members(newClasses...)
	// Fingerprints enter code too, but that is not a test's use of it.
	entered := maps.Clone(p.entered)
	traced := func(m member) bool { return entered[fileNode{m.class.File.Path, m.code}] }
	same := func(a, b member) bool {
		return slices.ContainsFunc(p.proofViews(), func(v view) bool {
			return p.fingerprint(a, v) == p.fingerprint(b, v)
		})
	}
	type place struct{ file, class, name string }
	at := func(m member) place { return place{m.class.File.Path, m.class.BinaryName, m.name} }
	index := func(all []member) map[place]member {
		byPlace := map[place]member{}
		for _, m := range all {
			byPlace[at(m)] = m
		}
		return byPlace
	}
	old, now := index(before), index(after)
	gone := slices.DeleteFunc(slices.Clone(before), func(m member) bool { return now[at(m)].code != nil })
	added := slices.DeleteFunc(slices.Clone(after), func(m member) bool { return old[at(m)].code != nil })
	report := func(m member, what string) {
		found = append(found, Finding{
			File: m.class.File.Path, Line: m.declaration.StartLine,
			Message: fmt.Sprintf("%s.%s %s, and no test shows how it is used.", m.class.Name, m.name, what),
		})
	}
	for _, m := range before {
		if p.ctx.Err() != nil || traced(m) {
			continue
		}
		if counterpart := now[at(m)]; counterpart.code != nil {
			if !same(m, counterpart) {
				report(m, "is changed")
			}
			continue
		}
		// If no added member has its name, it was dead code or has been inlined.
		moved := slices.ContainsFunc(added, func(o member) bool { return o.name == m.name })
		if (m.automatic || moved) && !slices.ContainsFunc(added, func(o member) bool { return same(m, o) }) {
			report(m, wasChanged)
		}
	}
	for _, m := range added {
		if m.automatic && !traced(m) && !p.AddsClass(m.class) &&
			!slices.ContainsFunc(gone, func(o member) bool { return same(o, m) }) {
			report(m, isNew)
		}
	}
	return found
}
