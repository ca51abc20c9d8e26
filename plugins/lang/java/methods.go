package java

import (
	"regexp"
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// Method is a method or constructor, at any depth of a file.
type Method struct {
	// Class is the package and the named classes around the method, dotted.
	Class string
	// Local is true inside another member, as in an anonymous class.
	Local bool
	Name  string
	// Parameters holds each parameter's type, as [ErasedType] gives it.
	Parameters []string
	Node       *syntax.Node
	// Doc is its Javadoc comment, or nil.
	Doc *syntax.Node
}

// Signature is the name and the parameter types, as in read(byte[], int).
func (m Method) Signature() string {
	return m.Name + "(" + strings.Join(m.Parameters, ", ") + ")"
}

// IsType reports whether n declares a named class, interface, enum or record.
func IsType(n *syntax.Node) bool {
	switch n.Kind {
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration",
		"annotation_type_declaration":
		return n.Child("name") != nil
	}
	return false
}

// Package returns the package that a file declares, or "".
func Package(root *syntax.Node, src []byte) string {
	for _, c := range root.Children {
		if c.Kind != "package_declaration" {
			continue
		}
		for _, part := range c.Children {
			if strings.HasSuffix(part.Kind, "identifier") {
				return strings.Join(strings.Fields(part.Text(src)), "")
			}
		}
	}
	return ""
}

// Methods lists a file's methods and constructors in source order.
func Methods(root *syntax.Node, src []byte) []Method {
	var found []Method
	var visit func(parent *syntax.Node, class string, local bool)
	visit = func(parent *syntax.Node, class string, local bool) {
		for i, n := range parent.Children {
			switch {
			case IsType(n):
				visit(n, strings.TrimPrefix(class+"."+n.Child("name").Text(src), "."), local)
			case (n.Kind == "method_declaration" || strings.HasSuffix(n.Kind, "constructor_declaration")) &&
				n.Child("name") != nil:
				m := Method{Class: class, Local: local, Name: n.Child("name").Text(src), Node: n}
				for _, p := range Parameters(n.Child("parameters"), src) {
					m.Parameters = append(m.Parameters, p.Type)
				}
				if i > 0 && strings.HasPrefix(parent.Children[i-1].Text(src), "/**") {
					m.Doc = parent.Children[i-1]
				}
				found = append(found, m)
				visit(n, class, true)
			default:
				visit(n, class, local || n.Kind == "object_creation_expression" || n.Kind == "enum_constant")
			}
		}
	}
	visit(root, Package(root, src), false)
	return found
}

// Parameter is one formal parameter.
type Parameter struct {
	Name string
	// Type is as [ErasedType] gives it.
	Type    string
	Varargs bool
}

// Parameters reads a list of formal parameters, which may be nil.
func Parameters(list *syntax.Node, src []byte) []Parameter {
	if list == nil {
		return nil
	}
	var params []Parameter
	for _, p := range list.Children {
		declarator, kind := p, p.Child("type")
		if p.Kind == "spread_parameter" {
			i := slices.IndexFunc(p.Children, func(c *syntax.Node) bool { return strings.Contains(c.Kind, "type") })
			if i < 0 {
				continue
			}
			declarator, kind = p.Children[len(p.Children)-1], p.Children[i]
		}
		if kind == nil || declarator.Child("name") == nil {
			continue
		}
		text := kind.Text(src)
		if brackets := declarator.Child("dimensions"); brackets != nil {
			text += brackets.Text(src)
		}
		if declarator != p {
			text += "[]"
		}
		params = append(params, Parameter{declarator.Child("name").Text(src), ErasedType(text), declarator != p})
	}
	return params
}

var (
	annotation    = regexp.MustCompile(`@[\w.$]+(\([^)]*\))?`)
	typeArguments = regexp.MustCompile(`<[^<>]*>`)
)

// ErasedType keeps of a type what tells overloads apart: its simple name
// and its brackets. So java.util.List<T>... is List[].
func ErasedType(text string) string {
	text = annotation.ReplaceAllString(text, "")
	for depth := 0; depth < 32 && strings.Contains(text, "<"); depth++ {
		text = typeArguments.ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "...", "[]")
	return text[strings.LastIndexByte(text, '.')+1:]
}
