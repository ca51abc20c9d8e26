package java

import (
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// Class is a class, interface, enum, record or annotation type. The methods that
// look something up take a nil Class for a library's, in which they find nothing.
type Class struct {
	File  *File
	Node  *syntax.Node
	Outer *Class
	// Name is empty for an anonymous class.
	Name string
	// BinaryName is as a test runner reports it, such as a.b.Outer$Inner.
	BinaryName string
	// Local is true for a class that is declared in code, and for the classes inside that.
	Local bool
	// Supertypes has the superclass, if any, then the interfaces, as [File.TypeName] gives them.
	Supertypes []string

	// Methods includes the constructors. Like the next two, it leaves out what is inherited.
	Methods []*Method
	Fields  map[string]*Field
	// Initializers are its blocks of code, static or not.
	Initializers []*syntax.Node

	nested  []*Class
	lineage []*Class
}

// Field is one variable of a class.
type Field struct {
	Class *Class
	// Declaration has the modifiers and the type, and may declare other fields too.
	Declaration *syntax.Node
	// Value is its initializer, or nil.
	Value *syntax.Node
}

// Is reports whether a field is "static" or "final", as every field of an interface is.
func (f *Field) Is(modifier string) bool {
	return HasModifier(f.Declaration, modifier) || f.Declaration.Kind == "constant_declaration"
}

// isNamedClass reports whether n declares a [Class] with a name.
func isNamedClass(n *syntax.Node) bool {
	switch n.Kind {
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration",
		"annotation_type_declaration":
		return n.Child("name") != nil
	}
	return false
}

func isAnonymousClass(n *syntax.Node) bool {
	return (n.Kind == "object_creation_expression" || n.Kind == "enum_constant") && OfKind(n, "class_body") != nil
}

// LocalClass reads a class that is declared in c's code: a local class, or the
// expression or enum constant that makes an anonymous one.
func (c *Class) LocalClass(n *syntax.Node) *Class { return c.File.newClass(n, c, true) }

func (f *File) newClass(n *syntax.Node, outer *Class, local bool) *Class {
	c := &Class{File: f, Node: n, Outer: outer, Local: local, Fields: map[string]*Field{}}
	supertypes, body := Parts(n.Child("superclass")), OfKind(n, "class_body")
	if isNamedClass(n) {
		c.Name, body = f.Code(n.Child("name")), n.Child("body")
		supertypes = slices.Concat(supertypes, Parts(First(n.Child("interfaces"))),
			Parts(First(OfKind(n, "extends_interfaces"))))
	} else if typ := n.Child("type"); typ != nil {
		supertypes = []*syntax.Node{typ}
	}
	for _, supertype := range supertypes {
		c.Supertypes = append(c.Supertypes, f.TypeName(supertype))
	}
	c.BinaryName = qualify(f.Package, c.Name)
	if outer != nil {
		c.BinaryName = outer.BinaryName + "$" + c.Name
	}
	if body != nil {
		c.addMembers(body)
	}
	return c
}

func (c *Class) addMembers(body *syntax.Node) {
	f := c.File
	for i, n := range body.Children {
		switch {
		case n.Kind == "enum_body_declarations":
			c.addMembers(n)
		case isNamedClass(n):
			c.nested = append(c.nested, f.newClass(n, c, c.Local))
		case isMethod(n):
			c.Methods = append(c.Methods, c.newMethod(body, i))
		case n.Kind == "block":
			c.Initializers = append(c.Initializers, n)
		case n.Kind == "static_initializer" && First(n) != nil:
			c.Initializers = append(c.Initializers, First(n))
		case n.Kind == "field_declaration" || n.Kind == "constant_declaration":
			for _, d := range Parts(n) {
				if d.Kind == "variable_declarator" {
					c.Fields[f.Code(d.Child("name"))] = &Field{c, n, d.Child("value")}
				}
			}
		}
	}
}

// FullName is the package, the named classes around c, and c's name if it has one, dotted.
func (c *Class) FullName() string {
	around := c.File.Package
	if c.Outer != nil {
		around = c.Outer.FullName()
	}
	return strings.TrimSuffix(qualify(around, c.Name), ".")
}

// IsInterface is false for an annotation type.
func (c *Class) IsInterface() bool { return c.Node.Kind == "interface_declaration" }

// IsInner reports whether the class's objects belong to an object of the class around it.
func (c *Class) IsInner() bool {
	return c.Outer != nil && c.Node.Kind == "class_declaration" && !c.Outer.IsInterface() &&
		!HasModifier(c.Node, "static")
}

// Lineage is the class, then all of its supertypes that the project declares, depth first.
func (c *Class) Lineage() []*Class {
	if c == nil {
		return nil
	}
	if c.lineage == nil {
		c.lineage = []*Class{c} // A class that extends itself would recurse for ever.
		all := []*Class{c}
		for _, name := range c.Supertypes {
			for _, supertype := range c.File.Resolve(name, c.Outer).Lineage() {
				if !slices.Contains(all, supertype) {
					all = append(all, supertype)
				}
			}
		}
		c.lineage = all
	}
	return c.lineage
}

// Nested returns the class of a name that c declares or inherits, or nil.
func (c *Class) Nested(name string) *Class {
	for _, k := range c.Lineage() {
		if i := slices.IndexFunc(k.nested, func(n *Class) bool { return n.Name == name }); i >= 0 {
			return k.nested[i]
		}
	}
	return nil
}

// Field returns the field of a name that c declares or inherits, or nil.
func (c *Class) Field(name string) *Field {
	for _, k := range c.Lineage() {
		if field := k.Fields[name]; field != nil {
			return field
		}
	}
	return nil
}
