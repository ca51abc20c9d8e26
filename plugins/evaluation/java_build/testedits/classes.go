package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// file is a parsed file of one tree.
type file struct {
	source
	tree      *tree
	path, pkg string
	testSide  bool
	// imports and statics hold qualified names, which may end in ".*".
	imports, statics []string
	top              map[string]*class
	// classes has the named classes at any depth, but for those inside methods.
	classes []*class
	known   map[string]*class
}

type class struct {
	file  *file
	node  *syntax.Node
	outer *class
	// name is simple, and binary as a runner reports it.
	name, binary string
	methods      []*method
	fields       map[string]*field
	members      map[string]*class
	initializers []*syntax.Node
	// superNames has the superclass, if any, then the interfaces.
	superNames []string
	ancestry   []*class
}

type method struct {
	class  *class
	node   *syntax.Node
	name   string
	params []java.Parameter
}

type field struct {
	class *class
	// declaration has the modifiers and the type, and value may be nil.
	declaration, value *syntax.Node
}

func (f *file) str(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return n.Text(f.text)
}

// parts returns the children of n that are neither punctuation nor comments.
func parts(n *syntax.Node) []*syntax.Node {
	if n == nil {
		return nil
	}
	var named []*syntax.Node
	for _, c := range n.Children {
		if c.Named && !strings.HasSuffix(c.Kind, "comment") {
			named = append(named, c)
		}
	}
	return named
}

// first returns the first of [parts], or nil.
func first(n *syntax.Node) *syntax.Node {
	if all := parts(n); len(all) > 0 {
		return all[0]
	}
	return nil
}

func ofKind(n *syntax.Node, kind string) *syntax.Node {
	if n == nil {
		return nil
	}
	if i := slices.IndexFunc(n.Children, func(c *syntax.Node) bool { return c.Kind == kind }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

func hasModifier(declaration *syntax.Node, modifier string) bool {
	return ofKind(ofKind(declaration, "modifiers"), modifier) != nil
}

func lastPart(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// typeName is a type as written, without its type arguments.
func (f *file) typeName(n *syntax.Node) string {
	if n != nil && n.Kind == "generic_type" {
		n = first(n)
	}
	return strings.Join(strings.Fields(f.str(n)), "")
}

func newFile(t *tree, path string, s source) *file {
	f := &file{
		source: s, tree: t, path: path, pkg: java.Package(s.root, s.text), testSide: isTestSide(path),
		top: map[string]*class{}, known: map[string]*class{},
	}
	for _, n := range s.root.Children {
		switch {
		case n.Kind == "import_declaration":
			name := f.typeName(first(n))
			if ofKind(n, "asterisk") != nil {
				name += ".*"
			}
			if ofKind(n, "static") != nil {
				f.statics = append(f.statics, name)
			} else {
				f.imports = append(f.imports, name)
			}
		case java.IsType(n):
			c := f.newClass(n, nil, true)
			f.top[c.name] = c
		}
	}
	return f
}

func (f *file) newClass(n *syntax.Node, outer *class, listed bool) *class {
	c := &class{
		file: f, node: n, outer: outer, name: f.str(n.Child("name")), fields: map[string]*field{},
		members: map[string]*class{},
	}
	c.binary = strings.TrimPrefix(f.pkg+"."+c.name, ".")
	if outer != nil {
		c.binary = outer.binary + "$" + c.name
	}
	if listed {
		f.classes = append(f.classes, c)
	}
	supers := slices.Concat(parts(n.Child("superclass")), parts(first(n.Child("interfaces"))),
		parts(first(ofKind(n, "extends_interfaces"))))
	body := n.Child("body")
	if n.Kind == "object_creation_expression" {
		supers, body = []*syntax.Node{n.Child("type")}, ofKind(n, "class_body")
	}
	for _, super := range supers {
		c.superNames = append(c.superNames, f.typeName(super))
	}
	for _, m := range slices.Concat(parts(body), parts(ofKind(body, "enum_body_declarations"))) {
		switch {
		case java.IsType(m):
			c.members[f.str(m.Child("name"))] = f.newClass(m, c, listed)
		case m.Kind == "method_declaration":
			c.methods = append(c.methods, &method{
				c, m, f.str(m.Child("name")), java.Parameters(m.Child("parameters"), f.text),
			})
		case m.Kind == "constructor_declaration":
			c.methods = append(c.methods, &method{c, m, constructor, java.Parameters(m.Child("parameters"), f.text)})
		case m.Kind == "block":
			c.initializers = append(c.initializers, m)
		case m.Kind == "static_initializer" && first(m) != nil:
			c.initializers = append(c.initializers, first(m))
		case m.Kind == "field_declaration" || m.Kind == "constant_declaration":
			for _, d := range parts(m) {
				if d.Kind == "variable_declarator" {
					c.fields[f.str(d.Child("name"))] = &field{c, m, d.Child("value")}
				}
			}
		}
	}
	return c
}

const constructor = "<init>"

func (m *method) signature() string {
	types := make([]string, len(m.params))
	for i, p := range m.params {
		types[i] = p.Type
	}
	return m.name + "(" + strings.Join(types, ",") + ")"
}

// lineage is the class, then all of its supertypes that the project declares.
func (c *class) lineage() []*class {
	if c == nil {
		return nil
	}
	if c.ancestry == nil {
		c.ancestry = []*class{c} // This much ends a cycle.
		all := []*class{c}
		for _, name := range c.superNames {
			for _, super := range c.file.resolve(name, c.outer).lineage() {
				if !slices.Contains(all, super) {
					all = append(all, super)
				}
			}
		}
		c.ancestry = all
	}
	return c.ancestry
}

func (c *class) member(name string) *class {
	for _, k := range c.lineage() {
		if m := k.members[name]; m != nil {
			return m
		}
	}
	return nil
}

func (c *class) field(name string) *field {
	for _, k := range c.lineage() {
		if f := k.fields[name]; f != nil {
			return f
		}
	}
	return nil
}

// overloads lists the methods of a name, less those that are overridden.
func (c *class) overloads(name string) []*method {
	var found []*method
	for _, k := range c.lineage() {
		for _, m := range k.methods {
			if m.name == name &&
				!slices.ContainsFunc(found, func(o *method) bool { return o.signature() == m.signature() }) {
				found = append(found, m)
			}
		}
		if name == constructor {
			break
		}
	}
	return found
}

// resolve finds the class that a name means inside a class, which may be nil.
func (f *file) resolve(name string, inside *class) *class {
	head, rest, _ := strings.Cut(name, ".")
	var c *class
	for k := inside; k != nil && c == nil; k = k.outer {
		c = k.member(head)
	}
	if c == nil {
		c = f.imported(head)
	}
	if rest == "" {
		return c
	} else if c == nil {
		return f.tree.class(name, f.path)
	}
	for inner := range strings.SplitSeq(rest, ".") {
		c = c.member(inner)
	}
	return c
}

func (f *file) imported(name string) *class {
	if c, known := f.known[name]; known {
		return c
	}
	c := f.top[name]
	f.known[name] = c
	named, starred := importsOf(slices.Concat(f.imports, f.statics), name)
	if len(named) == 0 {
		named = append([]string{f.pkg}, starred...)
	}
	for _, owner := range named {
		if c == nil {
			c = f.tree.class(strings.TrimPrefix(owner+"."+name, "."), f.path)
		}
	}
	f.known[name] = c
	return c
}

// importsOf returns the packages or classes from which a name is imported by name, and those imported whole.
func importsOf(imports []string, name string) (named, starred []string) {
	for _, imported := range imports {
		if owner, ok := strings.CutSuffix(imported, "."+name); ok {
			named = append(named, owner)
		} else if owner, ok := strings.CutSuffix(imported, ".*"); ok {
			starred = append(starred, owner)
		}
	}
	return named, starred
}

// staticOwners lists the project's classes whose static member a name may be.
func (f *file) staticOwners(name string) []*class {
	named, starred := importsOf(f.statics, name)
	if len(named) == 0 {
		named = starred
	}
	var owners []*class
	for _, owner := range named {
		if c := f.tree.class(owner, f.path); c != nil {
			owners = append(owners, c)
		}
	}
	return owners
}

// annotations maps the simple name of each annotation of a declaration to its node.
func (f *file) annotations(declaration *syntax.Node) map[string]*syntax.Node {
	found := map[string]*syntax.Node{}
	for _, a := range parts(ofKind(declaration, "modifiers")) {
		found[lastPart(f.str(a.Child("name")))] = a
	}
	return found
}

// attribute returns a named value of an annotation, which may be nil.
func (f *file) attribute(annotation *syntax.Node, name string) *syntax.Node {
	for _, pair := range parts(ofKind(annotation, "annotation_argument_list")) {
		if pair.Kind != "element_value_pair" && name == "value" {
			return pair
		} else if f.str(pair.Child("key")) == name {
			return pair.Child("value")
		}
	}
	return nil
}

// uses reports whether the file imports anything from under a package.
func (f *file) uses(pkg string) bool {
	return slices.ContainsFunc(slices.Concat(f.imports, f.statics), func(name string) bool {
		return strings.HasPrefix(name, pkg)
	})
}
