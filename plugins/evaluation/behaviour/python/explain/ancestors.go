package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// ancestors lists a class and those of its bases that are in the tree, in the order of lookup.
func (u *unit) ancestors() []*unit { return new(resolver).ancestors(u) }

func (r *resolver) ancestors(c *unit) []*unit {
	all := []*unit{c}
	for _, n := range c.node.Kids[0].Kids {
		if r.spent() {
			break
		}
		if base := r.denote(c, unsubscripted(n)).symbol.as(class); base != nil && base != c {
			// A base that several share comes after the last of them.
			more := r.ancestors(base)
			all = append(slices.DeleteFunc(all, func(a *unit) bool { return slices.Contains(more, a) }), more...)
		}
	}
	return all
}

func unsubscripted(n *pyast.Node) *pyast.Node {
	if n.Kind == pyast.Subscript {
		return n.Kids[0]
	}
	return n
}

func (r *resolver) inherited(classes []*unit, name string) *symbol {
	for _, c := range classes {
		if s := c.body.symbols[name]; s != nil {
			if to := r.follow(s).symbol; to != nil {
				return to
			}
			return s
		}
	}
	return nil
}

func (u *unit) inherits(base *unit) bool { return slices.Contains(u.ancestors(), base) }

// outsideBases lists a class's bases and metaclasses whose code is not read. It has "" for one without a name.
func (u *unit) outsideBases() (names []string) {
	for _, c := range u.ancestors() {
		for _, n := range c.node.Kids[0].Kids {
			isKeyword := n.Kind == pyast.Keyword
			if isKeyword && n.Text != "metaclass" {
				continue
			} else if isKeyword {
				n = n.Kids[0]
			}
			m := c.denote(unsubscripted(n))
			isError := strings.HasPrefix(m.foreign, "builtins.") && m.foreign[len("builtins.")] <= 'Z'
			if (isKeyword || m.symbol.as(class) == nil) && !plainBases[m.foreign] && !isError {
				names = append(names, m.foreign)
			}
		}
	}
	return names
}

// receivers returns the classes in which an Attribute is looked up, if its object is self, super() or a class.
func (u *unit) receivers(n *pyast.Node) []*unit {
	object := n.Kids[0]
	switch {
	case object.Kind == pyast.Call && object.Kids[0].Is(pyast.Name, "super") && u.isMethod():
		return u.in.class.ancestors()[1:]
	case u.isOwnClass(object) || u.isReceiver(object):
		return u.in.class.ancestors()
	}
	if c := u.denote(object).symbol.as(class); c != nil {
		return c.ancestors()
	}
	return nil
}

func (u *unit) isReceiver(n *pyast.Node) bool {
	return u.usage().of[n] != nil && u.usage().of[n].receiver
}

// isOwnClass reports whether n is cls, type(self) or self.__class__.
func (u *unit) isOwnClass(n *pyast.Node) bool {
	return u.isReceiver(n) && hasDecorator(u.node, "classmethod") ||
		n.Is(pyast.Attribute, "__class__") && u.isReceiver(n.Kids[0]) ||
		n.Callee() == "type" && len(n.Kids) == 2 && u.isReceiver(n.Kids[1])
}
