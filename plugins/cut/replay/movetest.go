package replay

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func isTest(m *java.Method) bool {
	for name := range m.Class.File.Annotations(m.Node) {
		if strings.HasSuffix(name, "Test") && name != "BeforeTest" && name != "AfterTest" ||
			slices.Contains([]string{"TestFactory", "TestTemplate", "Theory"}, name) {
			return true
		}
	}
	return isJUnit3(m) && strings.HasPrefix(m.Name, "test") && java.HasModifier(m.Node, "public")
}

func isJUnit3(m *java.Method) bool {
	return m.Parameters == nil && !isStatic(m) && strings.Contains(libraryBase(m.Class), "Test")
}

func isFixture(m *java.Method) bool {
	return isJUnit3(m) && (m.Name == "setUp" || m.Name == "tearDown")
}

// member is a declaration in a test class.
type member struct {
	node  *syntax.Node
	names []string
	// automatic is true if it runs, or may be found, with no test naming it.
	automatic, static bool
}

// membersOf leaves out the tests, and the classes that have some.
func membersOf(c *java.Class) (all []member) {
	f := c.File
	for _, n := range java.Parts(c.Node.Child("body")) {
		m := member{node: n, names: []string{f.Code(n.Child("name"))}, static: java.HasModifier(n, "static")}
		for name := range f.Annotations(n) {
			m.automatic = m.automatic || !slices.Contains(inertAnnotations, name)
		}
		if i := slices.IndexFunc(c.Methods, func(m *java.Method) bool { return m.Node == n }); i >= 0 {
			method := c.Methods[i]
			if isTest(method) {
				continue
			}
			overrides := slices.ContainsFunc(c.Lineage()[1:], func(k *java.Class) bool {
				return slices.ContainsFunc(k.Methods, method.SameSignature)
			})
			m.automatic = m.automatic || overrides || isFixture(method) || method.Name == java.Constructor
		} else if n.Kind == "field_declaration" {
			m.names = slices.DeleteFunc(slices.Sorted(maps.Keys(c.Fields)), func(name string) bool {
				return c.Fields[name].Declaration != n
			})
		} else {
			m.automatic = n.Child("name") == nil // An initializer, and not a class.
		}
		all = append(all, m)
	}
	return all
}

// moveTest moves a test, which must run in its new class as it did in its old one. A new class gets a copy of the
// old one's header and fixtures. One that is there must have the same.
// Either gets the fields and helpers that it lacks.
func (w *work) moveTest(to home) error {
	s, own := w.from, w.Source.Class
	switch {
	case java.HasModifier(own.Node, "abstract") || own.IsInterface() || own.IsInner() || w.isExtended(own):
		w.refuse("other classes inherit the test, or it runs inside another")
	case slices.ContainsFunc(s.callsNamed(w.Source.Name, s.Root), isBare):
		w.refuse("other code calls the test")
	case w.clashes(to, w.newName(), len(w.Source.Parameters)):
		w.refuse("there is a method %s already", w.newName())
	case !to.isNew && w.setting(to.class) != w.setting(own):
		w.refuse("it would run with other fixtures")
	}
	needed := w.neededBy(w.Source)
	c := &carrier{work: w, from: s, to: to, isHeir: true}
	c.stays = func(declaration *syntax.Node) bool {
		return slices.ContainsFunc(needed, func(m member) bool { return holds(m.node, declaration) })
	}
	if to.isNew {
		w.copyHeader(c)
	}
	for _, m := range needed {
		if w.lacks(to, m) {
			var rename []edit
			if m.node.Kind == "constructor_declaration" {
				rename = []edit{replace(m.node.Child("name"), to.name)}
			}
			w.addMember(to, reindent(c.text(s.withComments(m.node), rename...), s.indentOf(m.node), ""))
		}
	}
	n := w.Source.Node
	edits := []edit{replace(n.Child("name"), w.newName())}
	if a := s.Annotations(n)["MethodSource"]; a != nil && a.Kind == "marker_annotation" &&
		w.newName() != w.Source.Name {
		edits = append(edits, insert(a.End, `("`+w.Source.Name+`")`))
	}
	w.addMember(to, reindent(c.text(s.withComments(n), edits...), s.indentOf(n), ""))
	w.draft(s.File).remove(w.Source)
	if w.needsATest(own) && !slices.ContainsFunc(own.Lineage(), func(k *java.Class) bool {
		return slices.ContainsFunc(k.Methods, func(m *java.Method) bool { return m != w.Source && isTest(m) })
	}) {
		w.refuse("its class would be left without a test")
	}
	return w.refusal
}

// needsATest reports whether JUnit 3 or 4 is given a class whether it has tests or not. It fails one without.
func (w *work) needsATest(c *java.Class) bool {
	hasRunner := func(k *java.Class) bool { return k.File.Annotations(k.Node)["RunWith"] != nil }
	isListed := func(s *source) bool {
		return find(s.Root, func(n *syntax.Node) bool {
			return n.Kind == "class_literal" && java.SimpleName(s.Code(java.First(n))) == c.Name &&
				(s != w.from || c.Outer != nil)
		}) != nil
	}
	return strings.Contains(libraryBase(c), "Test") || slices.ContainsFunc(c.Lineage(), hasRunner) ||
		slices.ContainsFunc(w.mentioning(c.Name), isListed)
}

func (w *work) isExtended(c *java.Class) bool {
	return slices.ContainsFunc(w.mentioning(c.Name), func(s *source) bool {
		return slices.ContainsFunc(s.Classes, func(k *java.Class) bool { return slices.Contains(k.Lineage()[1:], c) })
	})
}

// setting is equal for two classes that run their tests in the same way.
func (w *work) setting(c *java.Class) string {
	f := c.File
	parts := []string{rootOf(f), f.Tokens(c.Node.Child("superclass")), f.Tokens(c.Node.Child("interfaces"))}
	if c.Supertypes != nil || strings.Contains(string(f.Text), "getResource") {
		parts = append(parts, f.Package) // Resources are found by it.
	}
	if java.HasModifier(c.Node, "abstract") || c.IsInterface() || c.Outer != nil {
		parts = append(parts, c.BinaryName)
	}
	for name, a := range f.Annotations(c.Node) {
		if !slices.Contains(inertAnnotations, name) {
			parts = append(parts, f.Tokens(a))
		}
	}
	for _, m := range membersOf(c) {
		if m.automatic {
			parts = append(parts, f.Tokens(m.node))
		}
	}
	return strings.Join(slices.Sorted(slices.Values(parts)), "\n")
}

// neededBy lists the members that a test needs in its own class. Static helpers and constants can stay behind.
func (w *work) neededBy(test *java.Method) []member {
	s, all := w.from, membersOf(test.Class)
	taken, code := map[*syntax.Node]bool{}, []*syntax.Node{test.Node}
	for i := 0; i < len(code); i++ {
		for _, m := range all {
			isNamed := slices.ContainsFunc(m.names, func(name string) bool { return s.has(code[i], name) })
			// An annotation may name a static member by a string, or by the name of its test.
			isQuoted := slices.ContainsFunc(m.names, func(name string) bool {
				return name == test.Name || strings.Contains(s.Code(java.OfKind(code[i], "modifiers")), `"`+name+`"`)
			})
			isShared := m.static || slices.Contains([]string{
				"enum_declaration", "interface_declaration", "record_declaration", "annotation_type_declaration",
			}, m.node.Kind)
			if !taken[m.node] && (m.automatic || isQuoted || isNamed && !isShared) {
				taken[m.node], code = true, append(code, m.node)
			}
		}
	}
	return slices.DeleteFunc(all, func(m member) bool { return !taken[m.node] })
}

// lacks reports whether a home is without a member. It refuses if it has another of that name.
func (w *work) lacks(to home, m member) bool {
	others := membersOf(to.class)
	if slices.ContainsFunc(others, func(o member) bool { return to.Tokens(o.node) == w.from.Tokens(m.node) }) {
		return false
	}
	for _, o := range others {
		if slices.ContainsFunc(o.names, func(name string) bool { return slices.Contains(m.names, name) }) {
			w.refuse("%s is something else", m.names[0])
		}
	}
	return true
}

// copyHeader gives a new class the annotations and supertypes of the test's own, and its place in each suite.
func (w *work) copyHeader(c *carrier) {
	own, made := w.Source.Class, c.to.class.Node
	header := span(own.Node.Children[:len(own.Node.Children)-1])
	edits := []edit{replace(own.Node.Child("name"), c.to.name)}
	if static := java.OfKind(java.OfKind(own.Node, "modifiers"), "static"); static != nil {
		edits = append(edits, edit{static.Start, static.End + 1, ""})
	}
	c.to.add(edit{made.Start, made.Child("name").End, c.text(header, edits...)})
	for _, s := range w.mentioning(own.Name) {
		for _, n := range find(s.Root, func(n *syntax.Node) bool { return n.Kind == "class_literal" }) {
			if s.parent[n].Kind == "element_value_array_initializer" && s.classAt(n) != nil &&
				s.Resolve(s.TypeName(java.First(n)), s.classAt(n)) == own {
				suite := w.homeOf(s.classAt(n))
				suite.add(insert(n.End, ",\n"+s.indentOf(n)+w.nameOf(c.to.class, s.File, suite)+".class"))
			}
		}
	}
}
