package cut

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// uses is what one version of a declaration refers to.
type uses struct {
	classes []*java.Class
	members []use
	// bare has the names without a qualifier, which an import may bring.
	bare map[string]bool
}

// anyArity is that of a method reference or an import.
const anyArity = -1

// use is a reference to a method, a field or an enum's constant.
type use struct {
	name   string
	isCall bool
	arity  int
	writes bool
	// in has the classes in whose lineage it is looked up. With anywhere, the receiver's type is not known.
	in       []*java.Class
	anywhere bool
}

// means reports whether it may refer to a declaration. Overloads of one arity are not told apart.
func (u use) means(d *decl, s side) bool {
	v := d.on[s]
	if v == nil || u.isCall != (d.kind == methodDecl) || d.kind == classDecl && u.name == d.names[0] {
		return false
	}
	if u.isCall && u.arity != anyArity {
		n := len(v.method.Parameters)
		if u.arity != n && (n == 0 || !v.method.Parameters[n-1].Varargs || u.arity < n-1) {
			return false
		}
	}
	if u.name == java.Constructor {
		return slices.Contains(u.in, v.class)
	}
	return u.anywhere && !v.has("private") ||
		slices.ContainsFunc(u.in, func(k *java.Class) bool { return slices.Contains(k.Lineage(), v.class) })
}

func isCapitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

func (d *decl) uses(s side) *uses {
	v := d.on[s]
	if v.uses != nil {
		return v.uses
	}
	v.uses = &uses{bare: map[string]bool{}}
	r := reader{version: v, locals: map[string]*syntax.Node{}}
	if d.kind == importDecl {
		r.readImport(d.imported)
		return v.uses
	}
	for _, n := range v.code {
		r.findLocals(n)
	}
	for _, n := range v.code {
		r.read(n, v.node)
	}
	return v.uses
}

// reader collects the uses of one version.
type reader struct {
	*version
	// locals has the type of each variable in it, or nil if that is not written. Scopes are not told apart.
	locals map[string]*syntax.Node
	// inner has the supertypes of the anonymous classes around the node that is being read.
	inner []*java.Class
}

func (r *reader) readImport(imported string) {
	name := java.SimpleName(imported)
	owner := r.file.Project.Class(strings.TrimSuffix(imported, "."+name), r.file.Path)
	r.addClass(owner)
	r.addClass(r.file.Project.Class(imported, r.file.Path))
	if owner != nil {
		in := []*java.Class{owner}
		r.uses.members = []use{{name: name, in: in}, {name: name, in: in, isCall: true, arity: anyArity}}
	}
}

func (r *reader) findLocals(root *syntax.Node) {
	root.Walk(func(n *syntax.Node) bool {
		switch n.Kind {
		case "formal_parameter", "enhanced_for_statement", "resource", "catch_formal_parameter":
			r.locals[r.file.Code(n.Child("name"))] = n.Child("type")
		case "local_variable_declaration":
			for _, part := range java.Parts(n) {
				if part.Kind == "variable_declarator" {
					r.locals[r.file.Code(part.Child("name"))] = n.Child("type")
				}
			}
		}
		return true
	})
}

func (r *reader) addClass(k *java.Class) {
	for ; k != nil && !slices.Contains(r.uses.classes, k); k = k.Outer {
		r.uses.classes = append(r.uses.classes, k)
	}
}

func (r *reader) resolve(n *syntax.Node) *java.Class {
	return r.file.Resolve(r.file.TypeName(n), r.class)
}

// scope lists the classes in which a name without a qualifier is looked up.
func (r *reader) scope(name string) []*java.Class {
	in := slices.Clone(r.inner)
	for k := r.class; k != nil; k = k.Outer {
		in = append(in, k)
	}
	return append(in, r.file.StaticOwners(name)...)
}

// add records a use of a member of receiver, which may be nil.
func (r *reader) add(u use, receiver *syntax.Node) {
	if receiver == nil {
		u.in, r.uses.bare[u.name] = r.scope(u.name), true
	} else if k, known := r.typeOf(receiver); k != nil {
		u.in = []*java.Class{k}
	} else {
		u.anywhere = !known
	}
	r.uses.members = append(r.uses.members, u)
}

func (r *reader) construct(k *java.Class, arity int) {
	u := use{name: java.Constructor, isCall: true, arity: arity, in: []*java.Class{k}}
	r.uses.members = append(r.uses.members, u)
}

func (r *reader) read(n, parent *syntax.Node) {
	code, arity := r.file.Code, len(java.Parts(n.Child("arguments")))
	writes := parent.Kind == "update_expression" || parent.Kind == "assignment_expression" && n.Field == "left"
	switch n.Kind {
	case "type_identifier", "scoped_type_identifier":
		r.addClass(r.resolve(n))
		r.uses.bare[code(n)] = r.uses.bare[code(n)] || parent.Kind != "scoped_type_identifier" ||
			n == java.First(parent)
	case "identifier":
		isAnnotation := strings.HasSuffix(parent.Kind, "annotation")
		if n.Field == "name" && !isAnnotation || n.Field == "field" || n.Field == "key" ||
			parent.Kind == "method_reference" && n != parent.Children[0] {
			break
		}
		if _, isLocal := r.locals[code(n)]; !isLocal {
			r.addClass(r.resolve(n))
			r.add(use{name: code(n), writes: writes}, nil)
		}
	case "field_access":
		r.addClass(r.resolve(n))
		r.add(use{name: code(n.Child("field")), writes: writes}, n.Child("object"))
	case "method_invocation":
		r.add(use{name: code(n.Child("name")), isCall: true, arity: arity}, n.Child("object"))
	case "method_reference":
		if name := code(n.Children[len(n.Children)-1]); name == "new" {
			r.construct(r.resolve(n.Children[0]), anyArity)
		} else {
			r.add(use{name: name, isCall: true, arity: anyArity}, n.Children[0])
		}
	case "explicit_constructor_invocation":
		k, _ := r.typeOf(n.Child("constructor"))
		r.construct(k, arity)
	case "enum_constant":
		r.construct(r.class, arity)
	case "object_creation_expression":
		k := r.resolve(n.Child("type"))
		r.construct(k, arity)
		if k != nil && java.OfKind(n, "class_body") != nil {
			r.inner = append(r.inner, k)
			defer func() { r.inner = r.inner[:len(r.inner)-1] }()
		}
	case "method_declaration":
		if n != r.node { // It may override one.
			r.uses.members = append(r.uses.members, use{
				name: code(n.Child("name")), isCall: true, arity: len(java.Parts(n.Child("parameters"))),
				in: slices.Clone(r.inner),
			})
		}
	}
	for _, child := range n.Children {
		r.read(child, n)
	}
}

// typeOf returns an expression's class. That is nil and known for a library's.
func (r *reader) typeOf(n *syntax.Node) (_ *java.Class, known bool) {
	if n == nil {
		return nil, false
	}
	switch name := r.file.Code(n); n.Kind {
	case "this":
		return r.class, true
	case "super":
		if r.class == nil || len(r.class.Supertypes) == 0 {
			return nil, true
		}
		return r.file.Resolve(r.class.Supertypes[0], r.class.Outer), true
	case "string_literal", "class_literal":
		return nil, true
	case "parenthesized_expression":
		return r.typeOf(java.First(n))
	case "object_creation_expression", "cast_expression":
		return declared(r.file, r.class, n.Child("type"))
	case "identifier", "type_identifier":
		if typ, isLocal := r.locals[name]; isLocal {
			return declared(r.file, r.class, typ)
		}
		for _, k := range r.scope(name) {
			if f := k.Field(name); f != nil {
				return declared(f.Class.File, f.Class, f.Declaration.Child("type"))
			}
		}
		return r.resolve(n), isCapitalised(name)
	case "field_access":
		if k := r.resolve(n); k != nil {
			return k, true
		}
		k, known := r.typeOf(n.Child("object"))
		if f := k.Field(r.file.Code(n.Child("field"))); f != nil {
			return declared(f.Class.File, f.Class, f.Declaration.Child("type"))
		}
		return nil, known && k == nil
	case "method_invocation":
		return r.resultOf(n)
	}
	return nil, false
}

func (r *reader) resultOf(call *syntax.Node) (_ *java.Class, known bool) {
	name := r.file.Code(call.Child("name"))
	in := r.scope(name)
	if receiver := call.Child("object"); receiver != nil {
		k, _ := r.typeOf(receiver)
		in = []*java.Class{k}
	}
	args := make([]java.Argument, len(java.Parts(call.Child("arguments"))))
	for _, k := range in {
		if m := java.Pick(k.Overloads(name), args, func(*java.Method) bool { return false }); m != nil {
			return declared(m.Class.File, m.Class, m.Node.Child("type"))
		}
	}
	return nil, false
}

// declared resolves a written type. A name of one or two letters is taken for a type variable.
func declared(f *java.File, inside *java.Class, typ *syntax.Node) (_ *java.Class, known bool) {
	name := f.TypeName(typ)
	k := f.Resolve(name, inside)
	return k, k != nil || len(name) > 2 && name != "var"
}
