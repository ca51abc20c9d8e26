package java

import (
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// Constructor is the name of every constructor, as in a class file.
const Constructor = "<init>"

// Method is a method or a constructor.
type Method struct {
	Class      *Class
	Node       *syntax.Node
	Name       string
	Parameters []Parameter
	// Doc is its Javadoc comment, or nil.
	Doc *syntax.Node
}

// Parameter is one formal parameter.
type Parameter struct {
	Name string
	// Type is as [ErasedType] gives it.
	Type    string
	Varargs bool
}

func isMethod(n *syntax.Node) bool {
	return (n.Kind == "method_declaration" || strings.HasSuffix(n.Kind, "constructor_declaration")) &&
		n.Child("name") != nil
}

// newMethod reads the child of parent at an index.
func (c *Class) newMethod(parent *syntax.Node, index int) *Method {
	n := parent.Children[index]
	m := &Method{Class: c, Node: n, Name: Constructor, Parameters: c.File.parameters(n.Child("parameters"))}
	if n.Kind == "method_declaration" {
		m.Name = m.WrittenName()
	}
	if above := parent.Children[max(index-1, 0)]; IsComment(above) && strings.HasPrefix(c.File.Code(above), "/**") {
		m.Doc = above
	}
	return m
}

func (f *File) parameters(list *syntax.Node) (all []Parameter) {
	for _, p := range Parts(list) {
		declarator, typ, varargs := p, p.Child("type"), p.Kind == "spread_parameter"
		if varargs {
			i := slices.IndexFunc(p.Children, func(c *syntax.Node) bool { return strings.Contains(c.Kind, "type") })
			if i < 0 {
				continue
			}
			declarator, typ = p.Children[len(p.Children)-1], p.Children[i]
		}
		if typ == nil || declarator.Child("name") == nil {
			continue
		}
		text := f.Code(typ) + f.Code(declarator.Child("dimensions"))
		if varargs {
			text += "[]"
		}
		all = append(all, Parameter{f.Code(declarator.Child("name")), ErasedType(text), varargs})
	}
	return all
}

// Methods lists a file's methods and constructors at any depth, in source order. One
// that a syntax error has cut off from its class belongs to a class without a name.
func (f *File) Methods() (all []*Method) {
	var visit func(parent *syntax.Node, c *Class, inCode bool)
	visit = func(parent *syntax.Node, c *Class, inCode bool) {
		for i, n := range parent.Children {
			switch {
			case isNamedClass(n):
				outer := c
				if c.Node == f.Root {
					outer = nil
				}
				visit(n, f.newClass(n, outer, inCode), inCode)
			case isAnonymousClass(n):
				visit(n, c.LocalClass(n), true)
			case isMethod(n):
				all = append(all, c.newMethod(parent, i))
				visit(n, c, true)
			default:
				visit(n, c, inCode)
			}
		}
	}
	visit(f.Root, &Class{File: f, Node: f.Root}, false)
	return all
}

// WrittenName is the class's name for a constructor.
func (m *Method) WrittenName() string { return m.Class.File.Code(m.Node.Child("name")) }

// Body is nil for an abstract method.
func (m *Method) Body() *syntax.Node { return m.Node.Child("body") }

// ParameterTypes are as [ErasedType] gives them.
func (m *Method) ParameterTypes() []string {
	types := make([]string, len(m.Parameters))
	for i, p := range m.Parameters {
		types[i] = p.Type
	}
	return types
}

// Signature is the written name and the parameter types, as in read(byte[], int).
func (m *Method) Signature() string {
	return m.WrittenName() + "(" + strings.Join(m.ParameterTypes(), ", ") + ")"
}

// SameSignature reports whether two methods have the same name and parameter types.
func (m *Method) SameSignature(other *Method) bool {
	return m.Name == other.Name &&
		slices.EqualFunc(m.Parameters, other.Parameters, func(a, b Parameter) bool { return a.Type == b.Type })
}

// DelegatesTo returns the name of the method to which m passes its parameters, in their
// order, if that call is all that it does. One of them may be the receiver. Otherwise it returns "".
func (m *Method) DelegatesTo() string {
	f, statements := m.Class.File, Parts(m.Body())
	if len(statements) != 1 {
		return ""
	}
	call := First(statements[0])
	if call == nil || call.Kind != "method_invocation" {
		return ""
	}
	var passed, own []string
	for _, arg := range Parts(call.Child("arguments")) {
		if arg.Kind != "this" {
			passed = append(passed, f.Code(arg))
		}
	}
	for _, p := range m.Parameters {
		if p.Name != f.Code(call.Child("object")) {
			own = append(own, p.Name)
		}
	}
	if !slices.Equal(passed, own) {
		return ""
	}
	return f.Code(call.Child("name"))
}
