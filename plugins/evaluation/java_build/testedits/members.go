package testedits

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/syntax"
)

// member is a method, a field's value, an enum's constant or an initializer block.
// One that no test's reading entered may still run, by reflection or as a
// callback, so it is read by itself.
type member struct {
	class *class
	// name tells it from the others of its class.
	name       string
	code, head *syntax.Node
	method     *method
	// automatic is true if it can run with nothing in the tests naming it.
	automatic bool
}

func (c *class) allMembers() (all []member) {
	marked := func(declaration *syntax.Node) bool {
		marks := c.file.annotations(declaration)
		maps.DeleteFunc(marks, func(name string, _ *syntax.Node) bool {
			return name == "" || (name != "Override" && slices.Contains(inert, name))
		})
		return len(marks) > 0
	}
	for _, m := range c.methods {
		isTest := c.isTest(m) || c.isFixture(m, setUp) || c.isFixture(m, tearDown)
		if body := m.node.Child("body"); body != nil && !isTest {
			all = append(all, member{c, m.signature(), body, m.node, m, marked(m.node)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.fields)) {
		if f := c.fields[name]; f.value != nil {
			all = append(all, member{
				c, name, f.value, f.declaration, nil, marked(f.declaration) || f.value.Kind == "method_invocation",
			})
		}
	}
	for i, block := range c.initializers {
		all = append(all, member{c, "{" + strconv.Itoa(i) + "}", block, block, nil, true})
	}
	for _, constant := range parts(c.node.Child("body")) {
		if constant.Kind == "enum_constant" {
			all = append(all, member{c, c.file.str(constant.Child("name")), constant, constant, nil, true})
		}
	}
	return all
}

// fingerprint is equal for two members that do and give the same.
func (m member) fingerprint(v view) string {
	r := runner{reading: &reading{}, view: v, statics: map[string]*variable{}}
	r.frame = &frame{class: m.class, this: newObject("this", m.class), scope: &scope{}}
	value := none
	switch {
	case m.method != nil:
		value = r.release(orUnknown(r.enter(m.method, r.frame.this, nil)))
	case m.code.Kind == "block":
		r.run(m.code)
		// What a block is for is the values that it leaves in fields.
		for _, fields := range []map[string]*variable{r.statics, r.frame.this.fields} {
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				value = operator(lastPart(name), value, orUnknown(fields[name].value))
			}
		}
	case m.code.Kind == "enum_constant":
		r.cut = true // Its text is compared.
	default:
		value = r.release(r.eval(m.code))
	}
	if r.cut {
		return m.class.file.tokens(m.code)
	}
	_, all := deeds(r.steps, r.needless(false, nil))
	var checks []uint64
	for _, c := range r.checks {
		checks = append(checks, operator(c.kind, slices.Concat(c.operands, c.guards)...).id)
	}
	return fmt.Sprint(value.id, setOf(all), checks)
}

// tokens is a piece of code without its layout and comments.
func (f *file) tokens(n *syntax.Node) string {
	var words []string
	n.Walk(func(n *syntax.Node) bool {
		whole := len(n.Children) == 0 || n.Kind == "string_literal"
		if whole && !strings.HasSuffix(n.Kind, "comment") {
			words = append(words, f.str(n))
		}
		return !whole
	})
	return strings.Join(words, " ")
}

// members lists those of the classes in some files.
func (t *tree) members(files []string) (all []member) {
	for _, name := range files {
		if f := t.file(name); f != nil {
			for _, c := range f.classes {
				all = append(all, c.allMembers()...)
			}
		}
	}
	return all
}

// changedMembers finds the edits to test code that no test's reading covers.
func (p *project) changedMembers(files []string) (found []Finding) {
	before, after := p.before.members(files), p.after.members(files)
	// What is entered from here on is entered by members, and not by tests.
	read := maps.Clone(p.entered)
	var views []view
	views = proofViews[:1]
	if p.changesSource() {
		views = proofViews
	}
	same := func(a, b member) bool {
		return slices.ContainsFunc(views, func(v view) bool { return a.fingerprint(v) == b.fingerprint(v) })
	}
	type place struct{ file, class, name string }
	at := func(m member) place { return place{m.class.file.path, m.class.binary, m.name} }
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
			File: m.class.file.path, Line: m.head.StartLine,
			Message: fmt.Sprintf("%s.%s %s, and no test shows how it is used.", m.class.name, m.name, what),
		})
	}
	for _, m := range before {
		if p.ctx.Err() != nil || read[m.code] {
			continue
		}
		if twin := now[at(m)]; twin.code != nil {
			if !same(m, twin) {
				report(m, "is changed")
			}
			continue
		}
		// Without a namesake it is dead code that went, or was inlined.
		namesakes := slices.DeleteFunc(slices.Clone(added), func(o member) bool { return o.name != m.name })
		if (m.automatic || len(namesakes) > 0) &&
			!slices.ContainsFunc(added, func(o member) bool { return same(m, o) }) {
			report(m, wasChanged)
		}
	}
	for _, m := range added {
		if m.automatic && !read[m.code] && !m.class.isNew() &&
			!slices.ContainsFunc(gone, func(o member) bool { return same(o, m) }) {
			report(m, isNew)
		}
	}
	return found
}
