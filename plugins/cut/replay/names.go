package replay

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// variable is a local variable or a parameter.
type variable struct {
	// name is where it is declared, and scope the code in which it is known.
	name, scope *syntax.Node
	// typ is nil if it is inferred, and brackets is what an array has besides.
	typ      *syntax.Node
	brackets string
	final    bool
	// blank is true if it is declared without a value.
	blank bool
}

// declared lists the variables that a node declares for the code after it.
func (s *source) declared(n *syntax.Node) (all []variable) {
	add := func(declarator, typ *syntax.Node, brackets string) {
		if s.Code(typ) == "var" {
			typ = nil
		}
		all = append(all, variable{
			name: declarator.Child("name"), typ: typ, brackets: brackets + s.Code(declarator.Child("dimensions")),
			final: java.HasModifier(n, "final"),
			blank: n.Kind == "local_variable_declaration" && declarator.Child("value") == nil,
		})
	}
	switch parts := java.Parts(n); n.Kind {
	case "local_variable_declaration", "field_declaration":
		for _, part := range parts {
			if part.Kind == "variable_declarator" {
				add(part, n.Child("type"), "")
			}
		}
	case "formal_parameter", "resource":
		add(n, n.Child("type"), "")
	case "spread_parameter":
		add(parts[len(parts)-1], parts[len(parts)-2], "[]")
	case "catch_formal_parameter":
		if types := java.Parts(java.OfKind(n, "catch_type")); len(types) == 1 {
			add(n, types[0], "")
		} else {
			add(n, nil, "")
		}
	case "formal_parameters", "resource_specification", "inferred_parameters":
		for _, part := range parts {
			all = append(all, s.declared(part)...)
		}
	case "identifier":
		if n.Field == "parameters" || s.parent[n].Kind == "inferred_parameters" {
			all = append(all, variable{name: n})
		}
	}
	return all
}

// local returns the variable that a name means at a node. A field of a class in code counts as one.
func (s *source) local(name string, at *syntax.Node) (variable, bool) {
	class := s.classAt(at)
	for p := s.parent[at]; class != nil && p != nil && p.Start > class.Node.Child("body").Start; p = s.parent[p] {
		var known []variable
		for _, child := range p.Children {
			isOutOfTry := child.Kind == "resource_specification" && !holds(child, at) && !holds(p.Child("body"), at)
			if !isOutOfTry && (child.Start <= at.Start || p.Kind == "class_body") {
				known = append(known, s.declared(child)...)
			}
		}
		switch {
		case p.Kind == "enhanced_for_statement" && holds(p.Child("body"), at):
			v := variable{name: p.Child("name"), typ: p.Child("type"), final: java.HasModifier(p, "final")}
			if s.Code(v.typ) == "var" {
				v.typ = nil
			}
			known = append(known, v)
		case p.Kind == "switch_block":
			for _, group := range p.Children {
				for _, statement := range group.Children {
					if statement.End <= at.Start {
						known = append(known, s.declared(statement)...)
					}
				}
			}
		case strings.HasSuffix(p.Kind, "_declaration") && p.Child("body") != nil:
			// The scope of a pattern's variable follows the flow, so the whole method is taken for it.
			for _, test := range find(p, isPattern) {
				if test.End <= at.Start {
					known = append(known, variable{name: test.Child("name"), typ: test.Child("right")})
				}
			}
		}
		for _, v := range slices.Backward(known) {
			if s.Code(v.name) == name {
				v.scope = p
				return v, true
			}
		}
	}
	return variable{}, false
}

func isPattern(n *syntax.Node) bool {
	return n.Kind == "instanceof_expression" && n.Child("name") != nil
}

// usesOf lists the names in some code that mean a variable.
func (s *source) usesOf(v variable, code *syntax.Node) []*syntax.Node {
	return find(code, func(n *syntax.Node) bool {
		if !s.isName(n) || s.Code(n) != s.Code(v.name) {
			return false
		}
		meant, _ := s.local(s.Code(n), n)
		return meant.name == v.name
	})
}

// scope lists the classes in which a name without a qualifier is looked up.
func (s *source) scope(name string, at *syntax.Node) (in []*java.Class) {
	for c := s.classAt(at); c != nil; c = c.Outer {
		in = append(in, c)
	}
	return append(in, s.StaticOwners(name)...)
}

// field returns the field that a name means if it is no variable, and the class in which it was found.
func (s *source) field(n *syntax.Node) (*java.Field, *java.Class) {
	for _, c := range s.scope(s.Code(n), n) {
		if f := c.Field(s.Code(n)); f != nil {
			return f, c
		}
	}
	return nil, nil
}

// callees lists the project's methods that a call may mean, and the class in which they were found.
// It is not known if the receiver's type is not.
func (s *source) callees(call *syntax.Node) (found []*java.Method, in *java.Class, known bool) {
	name, receiver := s.Code(call.Child("name")), call.Child("object")
	if call.Kind == "method_reference" {
		name, receiver = s.Code(call.Children[len(call.Children)-1]), call.Children[0]
	}
	var classes []*java.Class
	if receiver == nil {
		for _, body := range s.localBodies(call) {
			classes = append(classes, s.classAt(call).LocalClass(s.parent[body]))
		}
		classes, known = append(classes, s.scope(name, call)...), true
	} else {
		in, known = s.classOf(receiver)
		classes = []*java.Class{in}
	}
	for _, c := range classes {
		if all := c.Overloads(name); len(all) > 0 {
			return slices.DeleteFunc(all, func(m *java.Method) bool {
				return call.Kind != "method_reference" && !takes(m, len(arguments(call)))
			}), c, true
		}
	}
	return nil, nil, known
}

// written is a type as some file has it.
type written struct {
	file *java.File
	in   *java.Class
	name string
}

// typeOf gives an expression's type, with no name if that is not written anywhere.
func (s *source) typeOf(n *syntax.Node) written {
	here := func(name string) written { return written{s.File, s.classAt(n), name} }
	ofField := func(f *java.Field) written {
		return written{f.Class.File, f.Class, f.Class.File.TypeName(f.Declaration.Child("type"))}
	}
	switch text := s.Code(n); n.Kind {
	case "this":
		if s.localBodies(n) == nil {
			return here(s.classAt(n).Name)
		}
	case "super":
		return here(s.TypeName(java.First(s.classAt(n).Node.Child("superclass"))))
	case "string_literal":
		return here("String")
	case "class_literal":
		return here("Class")
	case "true", "false":
		return here("boolean")
	case "character_literal":
		return here("char")
	case "decimal_integer_literal":
		if strings.ContainsAny(text, "lL") {
			return here("long")
		}
		return here("int")
	case "parenthesized_expression":
		return s.typeOf(java.First(n))
	case "object_creation_expression", "cast_expression":
		return here(s.TypeName(n.Child("type")))
	case "identifier", "type_identifier":
		if v, ok := s.local(text, n); ok && v.typ != nil {
			return here(s.TypeName(v.typ) + v.brackets)
		} else if f, _ := s.field(n); !ok && f != nil {
			return ofField(f)
		} else if !ok && isCapitalised(text) {
			return here(text)
		}
	case "field_access":
		owner, _ := s.classOf(n.Child("object"))
		if f := owner.Field(s.Code(n.Child("field"))); f != nil {
			return ofField(f)
		} else if s.Resolve(s.TypeName(n), s.classAt(n)) != nil {
			return here(s.TypeName(n))
		}
	case "method_invocation":
		if found, _, _ := s.callees(n); len(found) == 1 {
			m := found[0]
			return written{m.Class.File, m.Class, m.Class.File.TypeName(m.Node.Child("type"))}
		}
	}
	return written{}
}

// classOf is nil and known for a library's class. A name of one or two letters is taken for a type variable.
func (s *source) classOf(n *syntax.Node) (_ *java.Class, known bool) {
	t := s.typeOf(n)
	if t.name == "" {
		return nil, false
	}
	c := t.file.Resolve(t.name, t.in)
	return c, c != nil || len(t.name) > 2
}
