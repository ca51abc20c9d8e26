package java

import (
	"slices"
	"strings"

	"assay/plugins/lang/syntax"
)

// The functions of this file take nil for a node, since any part of a broken file may be missing.

// Parts returns the children of n that are neither punctuation nor comments.
func Parts(n *syntax.Node) []*syntax.Node {
	if n == nil {
		return nil
	}
	var named []*syntax.Node
	for _, c := range n.Children {
		if c.Named && !IsComment(c) {
			named = append(named, c)
		}
	}
	return named
}

// First returns the first of [Parts], or nil.
func First(n *syntax.Node) *syntax.Node {
	if all := Parts(n); len(all) > 0 {
		return all[0]
	}
	return nil
}

// OfKind returns the first child of a kind, or nil.
func OfKind(n *syntax.Node, kind string) *syntax.Node {
	if n == nil {
		return nil
	}
	if i := slices.IndexFunc(n.Children, func(c *syntax.Node) bool { return c.Kind == kind }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// IsComment reports whether n is a comment of either form.
func IsComment(n *syntax.Node) bool { return n != nil && strings.HasSuffix(n.Kind, "comment") }

// HasModifier reports whether a declaration is written with a modifier, such as static.
func HasModifier(declaration *syntax.Node, modifier string) bool {
	return OfKind(OfKind(declaration, "modifiers"), modifier) != nil
}

// Code returns a node's text.
func (f *File) Code(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	return n.Text(f.Text)
}

// Tokens is a node's text without its layout and comments.
func (f *File) Tokens(n *syntax.Node) string {
	if n == nil {
		return ""
	}
	var words []string
	n.Walk(func(n *syntax.Node) bool {
		whole := len(n.Children) == 0 || n.Kind == "string_literal"
		if whole && !IsComment(n) {
			words = append(words, f.Code(n))
		}
		return !whole
	})
	return strings.Join(words, " ")
}

// TypeName is a type or a dotted name as written, without its type arguments.
func (f *File) TypeName(n *syntax.Node) string {
	if n != nil && n.Kind == "generic_type" {
		n = First(n)
	}
	return strings.Join(strings.Fields(f.Code(n)), "")
}

// Annotations maps the simple name of each annotation of a declaration to its node.
func (f *File) Annotations(declaration *syntax.Node) map[string]*syntax.Node {
	found := map[string]*syntax.Node{}
	for _, a := range Parts(OfKind(declaration, "modifiers")) {
		if name := SimpleName(f.Code(a.Child("name"))); name != "" {
			found[name] = a
		}
	}
	return found
}

// Attribute returns the value that an annotation gives to a name, or nil.
func (f *File) Attribute(annotation *syntax.Node, name string) *syntax.Node {
	for _, pair := range Parts(OfKind(annotation, "annotation_argument_list")) {
		if pair.Kind != "element_value_pair" && name == "value" {
			return pair
		} else if f.Code(pair.Child("key")) == name {
			return pair.Child("value")
		}
	}
	return nil
}

// declaredName returns what a package or import declaration names.
func declaredName(declaration *syntax.Node, text []byte) string {
	for _, c := range Parts(declaration) {
		if strings.HasSuffix(c.Kind, "identifier") {
			return strings.Join(strings.Fields(c.Text(text)), "")
		}
	}
	return ""
}
