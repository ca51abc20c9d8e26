package testedits

import (
	"fmt"
	"slices"
	"strings"
)

// proofViews are those in which two equal readings are the same test. The others
// would also take a call whose arguments were swapped to suit a broken method.
var proofViews = []view{plain, inlined, renamed}

// doubt returns what keeps the heirs from being shown to do all that a test did, and no more.
func (p *pairing) doubt(old *test, heirs []*test) (first *Finding) {
	for _, v := range proofViews {
		if v != plain && !p.changesSource() {
			break
		}
		at, what := p.differs(old, heirs, v)
		if at == nil {
			if at, what = avoided(old, heirs, v); at == nil {
				return nil
			}
			return at.finding(old.Test, what)
		}
		if first == nil {
			first = at.finding(old.Test, what)
		}
	}
	return first
}

// doubtAdded finds the new tests that change what the old ones run on.
func (p *pairing) doubtAdded() {
	for _, t := range p.fresh {
		if i := slices.IndexFunc(t.read(plain).steps,
			func(s *step) bool { return s.lingers() && !p.wasDone(s) }); i >= 0 {
			p.Unproven = append(p.Unproven,
				*t.read(plain).steps[i].finding(t.Test, "is new, and can change how other tests end"))
		}
	}
}

func (c *check) finding(t Test, what string) *Finding {
	return &Finding{t, c.file.path, c.at.StartLine, fmt.Sprintf("In %s, %s %s.", t, c.excerpt(), what)}
}

const (
	wasChanged = "is changed or gone"
	isNew      = "is new"
)

// differs returns the first check or step that only one side has.
func (p *pairing) differs(old *test, heirs []*test, v view) (*check, string) {
	before, after := old.read(v), &reading{}
	for _, heir := range heirs {
		r := heir.read(v)
		after.checks, after.steps, after.told = append(after.checks, r.checks...), append(after.steps,
			r.steps...), append(after.told, r.told...)
		if r.cut {
			return &check{
				file: heir.methods[0].class.file, at: heir.methods[0].node.Child("name"),
			}, "is too long to follow"
		}
	}
	moved := heirs[0].Class != old.Class
	spare := slices.Clone(after.checks)
	for _, c := range take(before.checks, &spare, (*check).keeps) {
		if !c.isTrivial() && (!moved || !c.inFixture) {
			return c, wasChanged
		}
	}
	had, was := deeds(before.steps, before.needless(moved, func(*step) bool { return true }))
	has, is := deeds(after.steps, after.needless(moved, p.wasDone))
	// The parts of a test that was split, or merged into another, no longer run in one sequence.
	rearranged := len(heirs) > 1 || p.merged[old] || p.merged[heirs[0]]
	if rearranged {
		for _, all := range [][]deed{was, is} {
			for i := range all {
				all[i].after = 0
			}
		}
	}
	wasSet, isSet, last := setOf(was), setOf(is), -1
	for i, s := range had {
		if !isSet[was[i]] {
			return &s.check, wasChanged
		}
	}
	for i := range has {
		if wasSet[is[i]] && !has[i].inFixture {
			last = i
		}
	}
	for i, s := range has {
		// What comes after all that the test did can hide nothing, unless it is a fixture's.
		if !wasSet[is[i]] && (i < last || s.lingers() || s.inFixture || s.once || (s.effect && len(spare) == 0)) &&
			(!rearranged || !p.wasDone(s)) {
			return &s.check, isNew
		}
	}
	return nil, ""
}

func setOf[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, x := range all {
		set[x] = true
	}
	return set
}

// needless picks the steps that need no counterpart: a library's call that only spells
// an assertion or its message, and, for a test that changes its class, a step of
// a known fixture on objects that the test does not use.
func (r *reading) needless(moved bool, known func(*step) bool) func(*step) bool {
	told, used := map[uint64]bool{}, map[uint64]bool{}
	for _, t := range r.told {
		t.walk(told, func(*term) {})
	}
	for _, s := range r.steps {
		if moved && !s.inFixture {
			s.term().walk(used, func(*term) {})
		}
	}
	return func(s *step) bool {
		if moved && s.inFixture && !used[s.term().id] && !told[s.term().id] && !s.term().isOperator("rows") &&
			known(s) {
			return !slices.ContainsFunc(objects(s.term()), func(id uint64) bool { return used[id] })
		}
		return s.library && !s.effect && told[s.term().id] && spelling(s.term())
	}
}

// spelling is true for a call such as a.equals(b), a matcher, or one that builds a message.
func spelling(t *term) bool {
	return t.isMatcher() || slices.Contains([]string{"equals", "toString", "formatted"}, t.text)
}

// wasDone reports whether some test took the step at baseline.
func (p *pairing) wasDone(s *step) bool {
	if p.done == nil {
		p.done = map[uint64]bool{}
		for _, t := range p.old {
			for _, s := range t.read(plain).steps {
				p.done[s.term().id] = true
			}
		}
	}
	return p.done[s.term().id]
}

// avoided returns a call of a source method that is still there, and that the test now
// goes around. Its copy may be as good as it was, while the method itself is broken.
func avoided(old *test, heirs []*test, v view) (*check, string) {
	reached, other := map[string]bool{}, v != plain
	for _, heir := range heirs {
		for _, call := range heir.read(plain).sourceCalls {
			other = other || !slices.ContainsFunc(old.read(plain).sourceCalls, func(c sourceCall) bool {
				return c.method.key() == call.method.key()
			})
		}
	}
	if !other {
		return nil, ""
	}
	for _, heir := range heirs {
		for _, call := range slices.Concat(heir.read(plain).sourceCalls, heir.read(inlined).sourceCalls) {
			reached[call.method.key()] = true
		}
	}
	for _, call := range old.read(plain).sourceCalls {
		if !reached[call.method.key()] && !call.method.isRelocated() && call.method.node.Child("body") != nil {
			return &call.check, "no longer reaches " + call.method.class.name + "." + call.method.name
		}
	}
	return nil, ""
}

// sourceCall is a call of a method of the code under test.
type sourceCall struct {
	check
	method *method
}

// key is the same on both trees, and for overloads that only types tell apart.
func (m *method) key() string {
	return fmt.Sprint(m.class.file.path, m.class.binary, m.name, len(m.params))
}

// isRelocated reports whether the patch adds or removes the method, or leaves
// only a call in its place that passes its arguments on.
func (m *method) isRelocated() bool {
	if !m.isChanged() {
		return false
	}
	twin := m.twin()
	if twin == nil {
		return true
	}
	if t := m.class.file.tree; t == t.before {
		m = twin
	}
	body := parts(m.node.Child("body"))
	if len(body) != 1 || first(body[0]) == nil || first(body[0]).Kind != "method_invocation" {
		return false
	}
	var passed, params []string
	for _, arg := range parts(first(body[0]).Child("arguments")) {
		if arg.Kind != "this" {
			passed = append(passed, m.class.file.str(arg))
		}
	}
	receiver := m.class.file.str(first(body[0]).Child("object"))
	for _, p := range m.params {
		if p.Name != receiver {
			params = append(params, p.Name)
		}
	}
	// The call must lead to a method that the patch adds.
	callee := m.class.file.str(first(body[0]).Child("name"))
	return slices.Equal(passed, params) && m.class.file.tree.addsMethod(callee)
}

func (t *tree) addsMethod(name string) bool {
	for path := range t.changed {
		if f := t.file(path); f != nil && slices.ContainsFunc(f.classes, func(c *class) bool {
			return slices.ContainsFunc(c.methods, func(m *method) bool { return m.name == name && m.twin() == nil })
		}) {
			return true
		}
	}
	return false
}

func (c *check) excerpt() string {
	text := strings.Join(strings.Fields(c.file.str(c.at)), " ")
	if short := fmt.Sprintf("%.120s", text); short != text {
		return short + "..."
	}
	return text
}
