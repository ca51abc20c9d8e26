package cut

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func (c *commit) take(d *decl) {
	if d != nil && !d.taken {
		d.taken, c.grew = true, true
	}
}

func (c *commit) takeIf(among []*decl, fits func(*decl) bool) {
	for _, d := range among {
		if !d.taken && fits(d) {
			c.take(d)
		}
	}
}

// close takes what the taken declarations cannot do without, until there is no more.
func (c *commit) close() {
	for c.grew {
		c.grew = false
		for _, d := range c.decls {
			if !d.taken {
				continue
			}
			if !d.removed() {
				c.provideFor(d)
			}
			if d.removed() || !d.added() && (d.reshaped() || d.access(after) < d.access(before)) {
				c.updateUsers(d)
			}
			switch {
			case !d.changed():
			case d.kind == importDecl:
				c.takeIf(d.parent.allMembers(), func(other *decl) bool { return d.displaces(other) })
			case d.kind == classDecl:
				c.completeClass(d)
			case d.kind == fieldDecl:
				c.completeField(d)
			default:
				c.completeMethod(d)
			}
		}
	}
}

// reshaped reports whether the parent's uses of it may no longer compile, whatever its visibility.
func (d *decl) reshaped() bool { return d.shape(before) != d.shape(after) }

func (d *decl) shape(s side) string {
	v := d.on[s]
	if d.kind == importDecl || d.kind == blockDecl {
		return ""
	}
	parts := []*syntax.Node{java.OfKind(v.node, "type_parameters"), v.node.Child("type"), java.OfKind(v.node, "throws")}
	for _, p := range java.Parts(v.node.Child("parameters")) {
		parts = append(parts, p.Child("type"))
	}
	modifiers := java.OfKind(v.node, "modifiers")
	parts = append(parts, java.OfKind(modifiers, "static"), java.OfKind(modifiers, "abstract"))
	return v.node.Kind + v.tokens(parts...)
}

// access grows with the visibility.
func (d *decl) access(s side) int {
	v := d.on[s]
	return slices.IndexFunc([]string{"private", "", "protected", "public"}, func(word string) bool {
		return v.has(word) || word == "" && !v.has("protected") && !v.has("public")
	})
}

func (d *decl) inheritsOtherwise() bool {
	return d != nil && d.kind == classDecl && !d.added() && !d.removed() &&
		!slices.Equal(d.on[before].class.Supertypes, d.on[after].class.Supertypes)
}

// provideFor takes what the commit's version of a declaration refers to.
func (c *commit) provideFor(d *decl) {
	if d.parent.added() || d.parent.kind == classDecl && (d.parent.reshaped() || d.parent.on[before].isAllHeader()) {
		c.take(d.parent)
	}
	uses := d.uses(after)
	for _, k := range uses.classes {
		c.need(c.classes[k], d, false)
	}
	for _, u := range uses.members {
		for _, target := range c.targets(d, u) {
			c.need(target, d, u.writes || target.kind == classDecl && !target.hadConstant(u.name))
		}
		for _, k := range u.in {
			for _, heir := range k.Lineage() {
				if h := c.classes[heir]; h.inheritsOtherwise() && u.comesWithSupertypes(h) {
					c.take(h)
				}
			}
		}
	}
	c.takeIf(d.file.allMembers(), func(i *decl) bool {
		return i.kind == importDecl && i.changed() && c.brings(i, uses.bare)
	})
}

// targets lists what a use may mean in the commit. If its receiver's type is not known, that is the members of
// the classes that the user's file names. Only a new use that fits none of those may mean any class's.
func (c *commit) targets(user *decl, u use) []*decl {
	all := slices.DeleteFunc(slices.Clone(c.named[u.name]), func(d *decl) bool {
		// Nothing that is taken can have an object of a new class that is not.
		return !u.means(d, after) || u.anywhere && d.parent.added() && !d.parent.taken
	})
	if !u.anywhere {
		return all
	}
	file := c.change.After.File(user.file.path)
	near := slices.DeleteFunc(slices.Clone(all), func(d *decl) bool {
		return !d.parent.taken && !file.Mentions(strings.TrimSuffix(path.Base(d.file.path), ".java"))
	})
	if len(near) > 0 || !user.added() &&
		slices.ContainsFunc(user.uses(before).members, func(old use) bool { return old.name == u.name }) {
		return near
	}
	return all
}

// need makes a declaration fit for a user in the commit.
// With alters, the user assigns it, or wants a new constant of it.
func (c *commit) need(d, user *decl, alters bool) {
	switch {
	case d == nil || d.taken:
	case d.added() || d.reshaped() || alters && d.kind == classDecl:
		c.take(d)
	case alters && d.on[before].has("final") && !d.on[after].has("final"),
		d.on[after].node.Kind == "annotation_type_declaration" && d.changed():
		c.take(d)
	case d.access(after) > d.access(before) && d.file != user.file && !d.opened:
		d.opened = true
		for _, other := range c.related(d) {
			other.opened = other.opened ||
				!other.added() && !other.removed() && other.access(after) > other.access(before)
		}
	}
}

func (d *decl) hadConstant(name string) bool {
	v := d.on[before]
	return v != nil && slices.ContainsFunc(v.code, func(n *syntax.Node) bool {
		return n.Kind == "enum_constant" && v.file.Code(n.Child("name")) == name
	})
}

func (u use) isMemberOf(k *java.Class) bool {
	return u.isCall && len(k.Overloads(u.name)) > 0 || !u.isCall && k.Field(u.name) != nil
}

// comesWithSupertypes reports whether a class has the member only from a supertype that the commit gives it.
func (u use) comesWithSupertypes(class *decl) bool {
	old := class.on[before].class
	return u.name != java.Constructor && !u.isMemberOf(old) &&
		slices.ContainsFunc(class.on[after].class.Lineage(), func(k *java.Class) bool {
			return u.isMemberOf(k) && !slices.ContainsFunc(old.Lineage(), func(o *java.Class) bool {
				return o.BinaryName == k.BinaryName
			})
		})
}

// brings reports whether an import may be where one of the names comes from.
func (c *commit) brings(i *decl, names map[string]bool) bool {
	owner, whole := strings.CutSuffix(i.imported, ".*")
	switch {
	case !whole:
		return names[java.SimpleName(i.imported)]
	case !i.added() || len(names) == 0:
		return false
	case !c.hasPackage(packageOf(i.imported)):
		return true // What a library has is not known.
	}
	f := i.on[after].file
	k := f.Project.Class(owner, f.Path)
	for name := range names {
		if f.Project.Class(owner+"."+name, f.Path) != nil || k.Field(name) != nil || len(k.Overloads(name)) > 0 {
			return true
		}
	}
	return false
}

// displaces reports whether the commit has one of two imports in place of the other.
func (d *decl) displaces(other *decl) bool {
	name := java.SimpleName(d.imported)
	return other.kind == importDecl && other.changed() && other.added() != d.added() && name != "*" &&
		name == java.SimpleName(other.imported)
}

// updateUsers takes all that referred to a declaration in the parent. A user that
// is the same in the commit may need something else there, such as another import.
func (c *commit) updateUsers(d *decl) {
	c.takeIf(c.decls, func(user *decl) bool {
		if user.added() {
			return false
		}
		uses := user.uses(before)
		switch d.kind {
		case importDecl:
			return user.file == d.file && uses.bare[java.SimpleName(d.imported)] &&
				!slices.ContainsFunc(d.parent.members[after], d.displaces)
		case classDecl:
			return slices.Contains(uses.classes, d.on[before].class)
		}
		return slices.ContainsFunc(uses.members, func(u use) bool {
			return slices.Contains(d.names, u.name) && u.means(d, before) && (!u.anywhere || user.changed())
		})
	})
}

// related lists the methods that override d, or that it overrides.
func (c *commit) related(d *decl) []*decl {
	if d.kind != methodDecl || d.constructs() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.named[d.names[0]]), func(other *decl) bool {
		if other.kind != methodDecl || other.parent == d.parent {
			return true
		}
		for s, v := range d.on {
			// Generics let the types of the parameters differ.
			if o := other.on[s]; v != nil && o != nil && len(v.method.Parameters) == len(o.method.Parameters) &&
				!v.has("static") && !v.has("private") && !o.has("private") &&
				(slices.Contains(v.class.Lineage(), o.class) || slices.Contains(o.class.Lineage(), v.class)) {
				return false
			}
		}
		return true
	})
}

func (c *commit) completeMethod(d *decl) {
	if d.added() || d.removed() || d.reshaped() || d.access(before) != d.access(after) {
		c.takeIf(c.related(d), func(other *decl) bool {
			// A new class that nothing needs overrides nothing.
			if other.parent.added() && !other.parent.taken &&
				!slices.Contains(d.any().class.Lineage(), other.any().class) {
				return false
			}
			return other.added() || other.removed() || other.reshaped() || other.access(before) != other.access(after)
		})
	}
	switch {
	case d.removed():
		c.replace(d)
	case d.added() && d.kind == methodDecl && d.constructs() && !d.parent.added():
		// The first constructor takes the place of the implicit one.
		if class := d.parent.on[before].class; len(class.Overloads(java.Constructor)) == 0 {
			c.takeIf(c.decls, func(user *decl) bool { return !user.added() && user.creates(class) })
		}
	case d.added() && d.kind == methodDecl && d.on[after].method.Body() == nil:
		// Anonymous classes implement it too.
		c.takeIf(c.decls, func(user *decl) bool {
			return !user.added() && !user.removed() && user.calls(d, after) && user.changed()
		})
	case d.added() && d.on[after].annotated("Override") && d.parent.inheritsOtherwise():
		c.take(d.parent)
	}
	// A field must not stay behind without its value.
	c.takeIf(d.parent.members[before], func(field *decl) bool {
		return field.kind == fieldDecl && field.changed() &&
			(d.constructs() && field.isBlank(before) || field.removed() && d.writes(field, before))
	})
}

// replace takes what stands in for a removed method.
func (c *commit) replace(d *decl) {
	if d != c.moved {
		c.take(c.next[d])
	}
	if d.parent.removed() && (d.constructs() || d.on[before].annotated("Override")) {
		c.take(d.parent)
	}
	if d.kind == methodDecl {
		// A call in a file that the commit leaves alone may now mean another overload.
		c.takeIf(d.parent.members[after], func(other *decl) bool {
			return other.added() && slices.Equal(other.names, d.names) && !d.on[before].has("private")
		})
	}
}

func (d *decl) calls(method *decl, s side) bool {
	return slices.ContainsFunc(d.uses(s).members, func(u use) bool {
		return u.name == method.names[0] && u.means(method, s)
	})
}

func (d *decl) creates(old *java.Class) bool {
	return slices.ContainsFunc(d.uses(before).members, func(u use) bool {
		return u.name == java.Constructor && slices.Contains(u.in, old)
	})
}

func (d *decl) writes(field *decl, s side) bool {
	return d.on[s] != nil && slices.ContainsFunc(d.uses(s).members, func(u use) bool {
		return u.writes && slices.Contains(field.names, u.name) && u.means(field, s)
	})
}

// isBlank reports whether a field is final, and left for the constructors to assign.
func (d *decl) isBlank(s side) bool {
	field := d.on[s].class.Fields[d.names[0]]
	return field.Is("final") && field.Value == nil
}

func (c *commit) completeField(d *decl) {
	if d.removed() {
		c.take(c.next[d])
		return
	}
	if d.isBlank(after) {
		c.takeIf(d.parent.allMembers(), func(m *decl) bool { return m.constructs() && m.changed() })
	}
	if !d.added() {
		return
	}
	c.takeIf(c.decls, func(user *decl) bool {
		return user.writes(d, after) && (!user.parent.added() || user.parent.taken)
	})
	// Two copies of a variable would each hold a part of its state.
	field := d.on[after].class.Fields[d.names[0]]
	if field.Is("static") && !field.Is("final") || !field.Is("static") && !d.parent.added() {
		c.take(c.previous[d])
	}
}

func (c *commit) completeClass(d *decl) {
	switch {
	case d.removed():
		c.takeIf(d.members[before], func(*decl) bool { return true })
		c.take(c.next[d])
	case d.added():
		// Two classes of one name would be mistaken for each other.
		c.takeIf(c.named[d.names[0]], func(old *decl) bool {
			isSame := old == c.previous[d] || old.file.removed() || !old.parent.removed() && d.parent.kind == fileDecl
			return old.kind == classDecl && old.removed() && isSame && !old.holds(c.moved)
		})
		// What a supertype or a framework calls, no code names.
		v := d.on[after]
		whole := len(v.class.Supertypes) > 0 && d != c.destination || v.node.Kind != "class_declaration" ||
			c.previous[d] != nil && c.previous[d].taken
		c.takeIf(d.members[after], func(m *decl) bool { return whole || m.constructs() || m.isCalledFromOutside() })
	case d.inheritsOtherwise() || d.reshaped() || d.on[after].isAllHeader():
		c.takeIf(d.allMembers(), (*decl).changed)
	}
}

func (d *decl) holds(inner *decl) bool {
	return inner != nil && (inner == d || d.holds(inner.parent))
}

// isCalledFromOutside is true for an overriding method, a fixture and the like, but not for a test.
func (d *decl) isCalledFromOutside() bool {
	v := d.on[after]
	for name := range v.file.Annotations(v.node) {
		if strings.HasSuffix(name, "Test") || d.kind == classDecl {
			return false
		}
	}
	for name := range v.file.Annotations(v.node) {
		if !slices.Contains([]string{"Deprecated", "SuppressWarnings", "SafeVarargs", "Nullable"}, name) {
			return true
		}
	}
	return d.kind == methodDecl && slices.ContainsFunc(v.class.Lineage()[1:], func(k *java.Class) bool {
		return slices.ContainsFunc(k.Methods, v.method.SameSignature)
	})
}
