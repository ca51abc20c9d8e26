package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// JavaMethod is a method or constructor, at any depth of a file.
type JavaMethod struct {
	// Class is the package and the named classes around the method, dotted.
	Class string
	// Local is true inside another member, as in an anonymous class.
	Local bool
	Name  string
	// Parameters holds each parameter's type, as [ErasedJavaType] gives it.
	Parameters []string
	Node       *Node
	// Doc is its Javadoc comment, or nil.
	Doc *Node
}

// Signature is the name and the parameter types, as in read(byte[], int).
func (m JavaMethod) Signature() string {
	return m.Name + "(" + strings.Join(m.Parameters, ", ") + ")"
}

// IsJavaType reports whether n declares a named class, interface, enum or record.
func IsJavaType(n *Node) bool {
	switch n.Kind {
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		return n.Child("name") != nil
	}
	return false
}

// JavaPackage returns the package that a file declares, or "".
func JavaPackage(root *Node, src []byte) string {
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

// JavaMethods lists a file's methods and constructors in source order.
func JavaMethods(root *Node, src []byte) []JavaMethod {
	var found []JavaMethod
	var visit func(parent *Node, class string, local bool)
	visit = func(parent *Node, class string, local bool) {
		for i, n := range parent.Children {
			switch {
			case IsJavaType(n):
				visit(n, strings.TrimPrefix(class+"."+n.Child("name").Text(src), "."), local)
			case (n.Kind == "method_declaration" || strings.HasSuffix(n.Kind, "constructor_declaration")) && n.Child("name") != nil:
				m := JavaMethod{Class: class, Local: local, Name: n.Child("name").Text(src), Node: n}
				for _, p := range JavaParameters(n.Child("parameters"), src) {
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
	visit(root, JavaPackage(root, src), false)
	return found
}

// JavaParameter is one formal parameter.
type JavaParameter struct {
	Name string
	// Type is as [ErasedJavaType] gives it.
	Type    string
	Varargs bool
}

// JavaParameters reads a list of formal parameters, which may be nil.
func JavaParameters(list *Node, src []byte) []JavaParameter {
	if list == nil {
		return nil
	}
	var params []JavaParameter
	for _, p := range list.Children {
		declarator, kind := p, p.Child("type")
		if p.Kind == "spread_parameter" {
			i := slices.IndexFunc(p.Children, func(c *Node) bool { return strings.Contains(c.Kind, "type") })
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
		params = append(params, JavaParameter{declarator.Child("name").Text(src), ErasedJavaType(text), declarator != p})
	}
	return params
}

var (
	javaAnnotation    = regexp.MustCompile(`@[\w.$]+(\([^)]*\))?`)
	javaTypeArguments = regexp.MustCompile(`<[^<>]*>`)
)

// ErasedJavaType keeps of a type what tells overloads apart: its simple name
// and its brackets. So java.util.List<T>... is List[].
func ErasedJavaType(text string) string {
	text = javaAnnotation.ReplaceAllString(text, "")
	for depth := 0; depth < 32 && strings.Contains(text, "<"); depth++ {
		text = javaTypeArguments.ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), ""), "...", "[]")
	return text[strings.LastIndexByte(text, '.')+1:]
}
