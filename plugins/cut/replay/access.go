package replay

import (
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// nameOf returns how a home names a class that some file uses, and sees to the import and the visibility.
func (w *work) nameOf(c *java.Class, user *java.File, h home) string {
	if !w.sees(h, user, c.FullName(), c) {
		w.refuse("%s may be out of reach", c.Name)
	}
	w.openClass(c, h)
	other, imported := h.Resolve(c.Name, h.class), h.importOf(c.Name)
	switch {
	case other == c || imported == c.FullName():
		return c.Name
	case c.Outer != nil:
		return w.nameOf(c.Outer, user, h) + "." + c.Name
	case other != nil || imported != "":
		return c.FullName()
	case c.File.Package != h.Package:
		h.imports[c.FullName()] = true
	}
	return c.Name
}

func (w *work) openClass(c *java.Class, h home) {
	for ; c != nil; c = c.Outer {
		owner := c
		if c.Outer != nil {
			owner = c.Outer
		}
		if w.open(c.Node, owner, h) && c.Outer == nil && c.File.Classes[0] != c {
			w.refuse("%s cannot be public in its file", c.Name)
		}
	}
}

func (w *work) openMethod(m *java.Method, h home) {
	if !m.Class.Local && w.open(m.Node, m.Class, h) && m.Name != java.Constructor {
		w.checkWidened(m.Name, m.Class)
	}
}

// open makes a member of some owner visible to a home, and reports whether it was not.
func (w *work) open(declaration *syntax.Node, owner *java.Class, h home) bool {
	isForeign := owner.File.Package != h.Package
	switch {
	case owner.File == h.File || java.HasModifier(declaration, "public"),
		owner.IsInterface() && declaration != owner.Node && !java.HasModifier(declaration, "private"),
		!isForeign && !java.HasModifier(declaration, "private"),
		java.HasModifier(declaration, "protected") && slices.Contains(h.class.Lineage(), owner):
		return false
	}
	d := w.draft(owner.File)
	d.access[declaration] = d.access[declaration] || isForeign
	return true
}

// checkWidened refuses to widen a method that a subclass has too: that would come to override it, or be narrower.
func (w *work) checkWidened(name string, owner *java.Class) {
	if heir := w.heirWith(name, owner); heir != "" {
		w.refuse("%s would have to be more visible, and %s has it too", name, heir)
	}
}

// heirWith returns the file of a subclass that declares a method of a name, or "".
func (w *work) heirWith(name string, owner *java.Class) string {
	for _, s := range w.mentioning(name) {
		for _, m := range s.Methods() {
			isOwner := func(k *java.Class) bool { return k.Node == owner.Node }
			if m.Name == name && slices.ContainsFunc(m.Class.Lineage()[1:], isOwner) {
				return java.SimpleName(m.Class.FullName())
			}
		}
	}
	return ""
}
