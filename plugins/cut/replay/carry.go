package replay

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// carrier rewrites code so that its names mean in another class what they meant in their own.
type carrier struct {
	*work
	from *source
	to   home
	// self is what stands for this, and usesSelf is set if the code needs it.
	self     string
	usesSelf bool
	// stays tells the members that are to be named as they were, since the other class has them too.
	stays func(declaration *syntax.Node) bool
	// isHeir is true if the other class has the same supertypes, and its object stands for this.
	isHeir bool
	edits  []edit
}

// text returns some code as it reads in the other class.
func (c *carrier) text(n *syntax.Node, more ...edit) string {
	if n == nil {
		return ""
	}
	c.edits = nil
	if c.from.classAt(n) != c.to.class || c.self != "" {
		n.Walk(func(part *syntax.Node) bool {
			isReplaced := slices.ContainsFunc(more, func(e edit) bool {
				return e.start <= part.Start && part.End <= e.end
			})
			if !isReplaced {
				c.visit(part)
			}
			return !isReplaced
		})
	}
	return c.rewrite(c.from, n, append(more, c.edits...))
}

func (c *carrier) visit(n *syntax.Node) {
	s, text := c.from, c.from.Code(n)
	switch n.Kind {
	case "this", "super":
		p := s.parent[n]
		if n.Field == "field" || n.Kind == "super" && p.Kind != "wildcard" && s.localBodies(n) == nil && !c.isHeir {
			c.refuse("the code has %s", s.Code(p))
		} else if n.Kind == "this" && s.localBodies(n) == nil && !c.isHeir {
			c.edits, c.usesSelf = append(c.edits, replace(n, c.self)), true
		}
	case "type_identifier":
		if p := s.parent[n]; p.Kind != "scoped_type_identifier" || n == java.First(p) {
			c.typeName(n)
		}
	case "scoped_type_identifier", "field_access":
		c.openClass(s.Resolve(s.TypeName(n), s.classAt(n)), c.to)
		if n.Kind == "field_access" {
			c.openFields(n)
		}
	case "identifier":
		if _, isLocal := s.local(text, n); !s.isName(n) || isLocal {
			break
		}
		if f, in := s.field(n); f != nil {
			c.member(n, f.Declaration, f.Class, in, f.Is("static"))
		} else if owners, _ := s.StaticImports.Owners(text); owners != nil {
			c.imports(n, "static "+owners[0]+"."+text)
		} else if s.parent[n].Kind != "switch_label" {
			c.typeName(n)
		}
	case "method_invocation", "method_reference":
		c.call(n)
	case "object_creation_expression":
		k := s.Resolve(s.TypeName(n.Child("type")), s.classAt(n))
		if k != nil && k.IsInner() && n.Children[0].Kind == "new" && !c.keeps(k.Node, k.Outer) {
			c.refuse("the code makes an object of the inner class %s", k.Name)
		}
		for _, m := range k.Overloads(java.Constructor) {
			if takes(m, len(arguments(n))) && !c.keeps(k.Node, k.Outer) {
				c.openMethod(m, c.to)
			}
		}
	}
}

// keeps reports whether the other class has a member of some owner under the same name.
func (c *carrier) keeps(declaration *syntax.Node, owner *java.Class) bool {
	return c.stays != nil && c.stays(declaration) ||
		c.isHeir && slices.Contains(c.Source.Class.Lineage()[1:], owner)
}

// member qualifies a field's or a method's name, which was found in some class.
func (c *carrier) member(name, declaration *syntax.Node, owner, in *java.Class, static bool) {
	qualifier := c.self
	switch {
	case in.Local || c.keeps(declaration, owner):
		return
	case static && slices.Contains(c.to.class.Lineage(), owner):
		return
	case static:
		qualifier = c.nameOf(owner, c.from.File, c.to)
	case in != c.from.classAt(name) || c.isHeir:
		c.refuse("the code uses %s of an object that is out of reach", c.from.Code(name))
	default:
		c.usesSelf = true
	}
	if c.open(declaration, owner, c.to) && declaration.Kind == "method_declaration" {
		c.checkWidened(c.from.Code(name), owner)
	}
	c.edits = append(c.edits, insert(name.Start, qualifier+"."))
}

var objectMethods = []string{"getClass", "toString", "hashCode", "equals", "notify", "notifyAll", "wait"}

func isBare(call *syntax.Node) bool {
	return call.Kind == "method_invocation" && call.Child("object") == nil
}

func (c *carrier) call(n *syntax.Node) {
	s, name := c.from, n.Child("name")
	found, in, known := s.callees(n)
	if n.Kind == "method_reference" && nameOfCall(n).Kind == "new" {
		made, _ := s.classOf(n.Children[0])
		found, known = made.Overloads(java.Constructor), true
	}
	if !isBare(n) {
		if !known {
			for _, k := range c.namedClasses() {
				found = append(found, k.Overloads(s.Code(nameOfCall(n)))...)
			}
		}
		for _, m := range found {
			if !c.keeps(m.Node, m.Class) {
				c.openMethod(m, c.to)
			}
		}
		return
	}
	text := s.Code(name)
	owners, whole := s.StaticImports.Owners(text)
	switch base := libraryBase(s.classAt(n)); {
	case len(found) > 0:
		static := !slices.ContainsFunc(found, func(m *java.Method) bool { return !isStatic(m) })
		c.member(name, found[0].Node, found[0].Class, in, static)
		for _, m := range found[1:] {
			if !in.Local && !c.keeps(m.Node, m.Class) {
				c.openMethod(m, c.to)
			}
		}
	case owners != nil:
		for _, owner := range owners {
			c.imports(name, "static "+owner+"."+text)
		}
	case slices.Contains(objectMethods, text) || base != "" && !isAssertion(text) && whole == nil:
		if s.localBodies(n) == nil && !c.isHeir {
			if !slices.Contains(objectMethods, text) {
				c.refuse("the code calls %s, which %s may keep to its heirs", text, base)
			}
			c.edits, c.usesSelf = append(c.edits, insert(name.Start, c.self+".")), true
		}
	case base == "TestCase" && isAssertion(text):
		if !c.isHeir && libraryBase(c.to.class) != base {
			c.imports(name, "static junit.framework.TestCase."+text)
		}
	default:
		c.importWhole("static ", whole)
	}
}

func isAssertion(name string) bool { return strings.HasPrefix(name, "assert") || name == "fail" }

// libraryBase is the simple name of the library's class that a class extends, or "".
func libraryBase(c *java.Class) string {
	for _, k := range c.Lineage() {
		if k.Node.Child("superclass") != nil && k.File.Resolve(k.Supertypes[0], k.Outer) == nil {
			return java.SimpleName(k.Supertypes[0])
		}
	}
	return ""
}

// namedClasses stands in where a receiver's type is not known: the file's classes, and those that the method names.
func (c *carrier) namedClasses() []*java.Class {
	s, all := c.from, slices.Clone(c.from.Classes)
	isName := func(n *syntax.Node) bool { return strings.HasSuffix(n.Kind, "identifier") }
	for _, n := range find(c.Source.Node, isName) {
		if k := s.Resolve(s.Code(n), c.Source.Class); k != nil && !slices.Contains(all, k) {
			all = append(all, k)
		}
	}
	return all
}

func (c *carrier) openFields(access *syntax.Node) {
	owner, known := c.from.classOf(access.Child("object"))
	owners := []*java.Class{owner}
	if !known {
		owners = c.namedClasses()
	}
	for _, k := range owners {
		if f := k.Field(c.from.Code(access.Child("field"))); f != nil && !c.keeps(f.Declaration, f.Class) {
			c.open(f.Declaration, f.Class, c.to)
		}
	}
}

// typeName carries the name of a class, a type variable or a package.
func (c *carrier) typeName(n *syntax.Node) {
	s, text := c.from, c.from.Code(n)
	owners, _ := slices.Concat(s.Imports, s.StaticImports).Owners(text)
	isQualifier := n.Field == "object" || s.parent[n].Kind == "scoped_type_identifier"
	switch k := s.Resolve(text, s.classAt(n)); {
	case k != nil && c.keeps(k.Node, k.Outer):
	case k != nil:
		c.edits = append(c.edits, replace(n, c.nameOf(k, s.File, c.to)))
	case owners != nil:
		c.imports(n, owners[0]+"."+text)
	case !isCapitalised(text) && !isQualifier && text != "var" && s.localBodies(n) == nil && !c.isHeir:
		c.refuse("the code uses %s, which the project does not declare", text)
	case c.to.Resolve(text, c.to.class) != nil || c.to.importOf(text) != "":
		c.refuse("%s means another class", text)
	case isCapitalised(text) && len(text) > 2 && text != "String" && text != "Object":
		_, whole := s.Imports.Owners(text)
		c.importWhole("", whole)
		if _, whole = s.StaticImports.Owners(text); text == strings.ToUpper(text) {
			c.importWhole("static ", whole)
		}
	}
}

// imports gives the other file an import of a library's name, or qualifies the name if it is taken there.
func (c *carrier) imports(name *syntax.Node, imported string) {
	text, qualified := c.from.Code(name), strings.TrimPrefix(imported, "static ")
	owner := c.project.Class(strings.TrimSuffix(qualified, "."+text), c.from.Path)
	if !c.sees(c.to, c.from.File, strings.TrimSuffix(qualified, "."+text)+".", owner) {
		c.refuse("%s may be out of reach", qualified)
	}
	other := c.to.importOf(text)
	if other != "" && other != imported && !c.to.imports[other] || c.to.Resolve(text, c.to.class) != nil ||
		c.to.class.Overloads(text) != nil || c.to.class.Field(text) != nil {
		if !slices.ContainsFunc(c.edits, func(e edit) bool { return e.start == name.Start }) {
			c.edits = append(c.edits, replace(name, qualified))
		}
		return
	}
	c.to.imports[imported] = true
}

// importWhole gives the other file the imports with an asterisk, since what a library has is not known.
func (c *carrier) importWhole(kind string, owners []string) {
	for _, owner := range owners {
		if !c.sees(c.to, c.from.File, owner+".", nil) {
			c.refuse("%s may be out of reach", owner)
		}
		c.to.imports[kind+owner+".*"] = true
	}
}
