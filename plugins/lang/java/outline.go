package java

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// kindOf says what a kind of node defines, if anything.
func kindOf(node string) (kind lang.Kind, defines bool) {
	switch node {
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration",
		"annotation_type_element_declaration":
		return lang.Function, true
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration",
		"annotation_type_declaration":
		return lang.Class, true
	}
	return lang.Variable, node == "enum_constant"
}

// holdsDefinitions leaves out expressions, so an anonymous class stays part of the method that makes it.
func holdsDefinitions(node string) bool {
	switch node {
	case "ERROR", "class_body", "interface_body", "enum_body", "enum_body_declarations", "annotation_type_body",
		"block", "constructor_body":
		return true
	}
	return false
}

func outlineLooksInto(node string) bool {
	switch node {
	case "package_declaration", "import_declaration", "field_declaration", "constant_declaration",
		"variable_declarator":
		return true
	}
	_, defines := kindOf(node)
	return defines || holdsDefinitions(node)
}

// Outline gives imports as they are written, without "static" and ".*".
func (Language) Outline(text []byte) lang.Outline {
	root, err := syntax.ParseParts(context.Background(), syntax.Java(), text, outlineLooksInto)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	return outlineOf(root, text)
}

// OutlineFile implements [lang.FileOutliner].
func (Language) OutlineFile(f *lang.File) lang.Outline {
	root, err := Syntax(f)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	return outlineOf(root, f.Text)
}

func outlineOf(root *syntax.Node, text []byte) lang.Outline {
	o := outliner{text: text, Outline: lang.Outline{Broken: root.FirstBroken() != nil}}
	o.visit(root, "")
	if OfKind(root, "package_declaration") == nil && len(o.Definitions) > 0 {
		o.Bindings = slices.Insert(o.Bindings, 0, lang.Binding{
			Name: lang.Everything, Target: unnamedPackage, Span: lang.Span{Start: 1, End: 1},
		})
	}
	return o.Outline
}

type outliner struct {
	lang.Outline
	text []byte
}

func (o *outliner) visit(parent *syntax.Node, owner string) {
	javadoc := 0
	for _, n := range parent.Children {
		switch kind, defines := kindOf(n.Kind); {
		case defines:
			o.visit(n, o.define(n, n.Child("name"), owner, kind, javadoc))
		case holdsDefinitions(n.Kind):
			o.visit(n, owner)
		case n.Kind == "block_comment" && bytes.HasPrefix(o.text[n.Start:], []byte("/**")):
			javadoc = n.StartLine
			continue
		case n.Kind == "import_declaration":
			o.addImport(n)
		case n.Kind == "package_declaration":
			o.bind(lang.Everything, declaredName(n, o.text)+".*", n)
		case n.Kind == "field_declaration" || n.Kind == "constant_declaration":
			for _, c := range n.Children {
				if c.Kind == "variable_declarator" {
					o.define(n, c.Child("name"), owner, lang.Variable, 0)
				}
			}
		}
		javadoc = 0
	}
}

func (o *outliner) addImport(n *syntax.Node) {
	name := declaredName(n, o.text)
	if strings.Contains(name, ".") {
		o.Imports = append(o.Imports, name)
	}
	if OfKind(n, "asterisk") != nil {
		o.bind(lang.Everything, name+".*", n)
	} else if name != "" {
		o.bind(SimpleName(name), name, n)
	}
}

func (o *outliner) bind(name, target string, n *syntax.Node) {
	lines := lang.Span{Start: n.StartLine, End: n.EndLine}
	o.Bindings = append(o.Bindings, lang.Binding{Name: name, Target: target, Span: lines})
}

// define returns the owner of what is inside n. In a broken file, name may be missing.
func (o *outliner) define(n, name *syntax.Node, owner string, kind lang.Kind, javadoc int) string {
	if name == nil || name.Start == name.End {
		return owner
	}
	d := lang.Definition{
		Name: name.Text(o.text), Owner: owner, Kind: kind,
		Span: lang.Span{Start: n.StartLine, End: n.EndLine}, Lead: cmp.Or(javadoc, n.StartLine),
	}
	o.Definitions = append(o.Definitions, d)
	return d.FullName()
}
