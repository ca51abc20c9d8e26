package classfile

import "slices"

// Hierarchy resolves names among a program's classes, as a JVM does when it links them.
type Hierarchy struct {
	find     func(name string) *Class
	classes  map[string]*Class
	lineages map[string][]string
}

// NewHierarchy calls find once for each name. That returns nil for a class that it does not have.
func NewHierarchy(find func(name string) *Class) *Hierarchy {
	return &Hierarchy{find: find, classes: map[string]*Class{}, lineages: map[string][]string{}}
}

// Class is nil for one that cannot be found.
func (h *Hierarchy) Class(name string) *Class {
	c, known := h.classes[name]
	if !known {
		c = h.find(name)
		h.classes[name] = c
	}
	return c
}

// Superclasses lists a class and those that it extends, nearest first.
func (h *Hierarchy) Superclasses(name string) (names []string) {
	for name != "" && !slices.Contains(names, name) {
		names = append(names, name)
		if c := h.Class(name); c != nil {
			name = c.Super
		}
	}
	return names
}

// Lineage is [Hierarchy.Superclasses], and then all their interfaces.
func (h *Hierarchy) Lineage(name string) []string {
	if h.lineages[name] == nil {
		names := h.Superclasses(name)
		for i := 0; i < len(names); i++ {
			if c := h.Class(names[i]); c != nil {
				for _, implemented := range c.Interfaces {
					if !slices.Contains(names, implemented) {
						names = append(names, implemented)
					}
				}
			}
		}
		h.lineages[name] = names
	}
	return h.lineages[name]
}

// Missing names a supertype of a class that cannot be found, or is empty.
func (h *Hierarchy) Missing(name string) string {
	for _, super := range h.Lineage(name) {
		if h.Class(super) == nil {
			return super
		}
	}
	return ""
}

// Extends reports whether a class is known to be another, or a subtype of it.
func (h *Hierarchy) Extends(name, super string) bool {
	return super == Object || slices.Contains(h.Lineage(name), super)
}

// Method returns the one that a class declares or inherits, or nil. Of interfaces, the most specific wins.
func (h *Hierarchy) Method(ref Ref) (found *Method) {
	for _, name := range h.Lineage(ref.Class) {
		switch m := h.Class(name).Method(ref.Name, ref.Descriptor); {
		case m == nil:
		case name == ref.Class || !m.Class.Is(Interface):
			return m
		case !m.IsVirtual():
		case found == nil || h.Extends(name, found.Class.Name):
			found = m
		}
	}
	return found
}

// Field returns the one that a class declares or inherits, or nil.
func (h *Hierarchy) Field(ref Ref) *Field {
	for _, name := range h.Superclasses(ref.Class) {
		// A class's interfaces come before its superclass.
		owners := []string{name}
		if c := h.Class(name); c != nil {
			for _, implemented := range c.Interfaces {
				owners = append(owners, h.Lineage(implemented)...)
			}
		}
		for _, owner := range owners {
			if f := h.Class(owner).Field(ref.Name, ref.Descriptor); f != nil {
				return f
			}
		}
	}
	return nil
}
