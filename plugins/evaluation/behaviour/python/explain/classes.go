package explain

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

func (c *comparison) judgeClass(p pair) {
	c.note(p.now, sdk.Refactoring, "its bases and members are as they were")
	c.checkDecorators(p)
	old, now := c.bases(p.old), c.bases(p.now)
	isAlike := slices.ContainsFunc(old, base.isAbstract) == slices.ContainsFunc(now, base.isAbstract)
	if !isAlike || !slices.EqualFunc(slices.DeleteFunc(old, base.isAbstract), slices.DeleteFunc(now, base.isAbstract),
		func(a, b base) bool {
			return a.generic() != "" && a.generic() == b.generic() ||
				c.equalExpressions(pair{a.in, b.in}, a.node, b.node)
		}) {
		c.doubt(p.now, "its bases changed")
	} else if p.old.takesTypes() && !p.now.takesTypes() {
		c.doubt(p.now, "it no longer takes a type in brackets")
	}
}

// takesTypes reports whether a class can be subscripted, by way of a base.
func (u *unit) takesTypes() bool {
	return slices.ContainsFunc(u.ancestors(), func(a *unit) bool {
		return slices.ContainsFunc(a.node.Kids[0].Kids, func(n *pyast.Node) bool {
			name := a.denote(n).foreign
			return n.Kind == pyast.Subscript || isGeneric(name) && name != "builtins.object" &&
				!strings.HasPrefix(name, "typing")
		})
	})
}

func sameHeader(a, b *pyast.Node) bool {
	return a.Text == b.Text && pyast.Equal(a.Kids[0], b.Kids[0]) && pyast.Equal(a.Kids[2], b.Kids[2])
}

type base struct {
	in   *unit
	node *pyast.Node
}

// isAbstract reports whether a base only gives its class the metaclass ABCMeta.
func (b base) isAbstract() bool {
	if b.node.Is(pyast.Keyword, "metaclass") {
		return b.in.denote(b.node.Kids[0]).foreign == "abc.ABCMeta"
	}
	return b.in.denote(b.node).foreign == "abc.ABC"
}

// generic names a generic class of Python's own, whatever its parameters are. It is "" for any other base.
func (b base) generic() string {
	name := b.in.denote(unsubscripted(b.node)).foreign
	if !isGeneric(name) || !b.in.isType(b.node, 0) {
		return ""
	}
	return cmp.Or(genericClass(name), name)
}

// bases lists those of a class, with a plain one that only this tree has replaced by its own.
func (c *comparison) bases(of *unit) (found []base) {
	for _, n := range of.node.Kids[0].Kids {
		m := of.denote(unsubscripted(n))
		more := []base{{of, n}}
		if m.foreign == "builtins.object" || m.foreign == "typing.Generic" {
			continue
		} else if b := m.symbol.as(class); b != nil && c.isAlone(b.symbol) && len(b.node.Decorators()) == 0 &&
			!b.inherits(of) {
			more = c.bases(b)
		} else if b != nil && b.member("__class_getitem__") == nil {
			more[0].node = unsubscripted(n)
		}
		for _, b := range more {
			found = append(slices.DeleteFunc(found, func(a base) bool {
				return a.in.denote(a.node).known() && a.in.denote(a.node) == b.in.denote(b.node)
			}), b)
		}
	}
	return found
}

// checkFields compares the annotations of a class that makes fields of them.
func (c *comparison) checkFields(p pair) {
	if old, now := c.annotatedFields(p.old), c.annotatedFields(p.now); !slices.Equal(old, now) {
		c.doubt(p.now, "its annotated fields changed")
	}
}

func (c *comparison) annotatedFields(u *unit) (fields []string) {
	isDataclass, reads := hasDecorator(u.node, "dataclass"), u.actsOnHints()
	for _, name := range u.outsideBases() {
		isDataclass = isDataclass || strings.HasSuffix(name, "NamedTuple") || strings.HasSuffix(name, "TypedDict")
	}
	for _, member := range u.body.units {
		if hint := member.node.Kids; (isDataclass || reads) && member.kind != function && len(hint) > 0 &&
			hint[len(hint)-1].Kind == pyast.Hint {
			text := c.typeOf(member, hint[len(hint)-1].Kids[0])
			if !reads && !u.module().mentions("pydantic") {
				text = strings.Join(fieldMarks().FindAllString(text, -1), " ")
			}
			fields = append(fields, hint[0].Text+": "+text)
		}
	}
	return fields
}

// checkLookups requires each name to lead to the same member in a class as it did.
func (c *comparison) checkLookups(p pair) {
	names := sortedKeys(c.shifted)
	if hasMixin := len(p.now.node.Kids[0].Kids) > 1; !hasMixin && !c.touches(p.now) && !c.reshaped[p.now] {
		names = slices.DeleteFunc(names, func(name string) bool {
			return p.old.body.symbols[name] == nil && p.now.body.symbols[name] == nil &&
				c.renamedIn(p.now, name) == name
		})
	} else if p.old.node.Kids[0].Hash() != p.now.node.Kids[0].Hash() || c.touches(p.now) {
		for _, a := range slices.Concat(p.old.ancestors(), p.now.ancestors()) {
			names = append(names, a.body.names...)
		}
		slices.Sort(names)
	}
	for _, name := range slices.Compact(names) {
		renamed := c.renamedIn(p.now, name)
		was, is := p.old.member(name), p.now.member(renamed)
		switch {
		case was == nil && is == nil, was == nil && len(c.renames[name]) > 0:
		case was == nil:
			c.checkGainOrLoss(p, is, "gains")
		case is == nil:
			c.checkGainOrLoss(p, was, "loses")
		case c.root(was.key()) != c.root(is.key()) && (!c.apart[is] || was.name != is.name):
			c.doubt(p.now, "its %s now comes from elsewhere", name)
		case renamed != name && p.now.member(name) == nil:
			c.checkGainOrLoss(p, is, "renames")
			c.checkNamedByText(is.units[0], name)
		case renamed == name && c.passesOutsideBase(p.old, was) != c.passesOutsideBase(p.now, is):
			c.doubt(p.now, "a base that was not read may now come before its %s", name)
		}
	}
}

// passesOutsideBase reports whether a lookup may meet a base that is not in the tree before it finds a member.
func (c *comparison) passesOutsideBase(owner *unit, s *symbol) bool {
	if s.in.class == owner {
		return false
	}
	for _, n := range owner.node.Kids[0].Kids {
		m := owner.denote(unsubscripted(n))
		if base := m.symbol.as(class); base != nil && base.inherits(s.in.class) {
			return !base.inherits(owner) && c.passesOutsideBase(base, s)
		} else if n.Kind != pyast.Keyword && !plainBases[m.foreign] && (base == nil || len(base.outsideBases()) > 0) {
			return true
		}
	}
	return false
}

func (c *comparison) renamedIn(owner *unit, name string) string {
	for _, to := range sortedKeys(c.renames) {
		if slices.ContainsFunc(c.renames[to],
			func(r rename) bool { return r.from == name && owner.inherits(r.owner) }) {
			return to
		}
	}
	return name
}

// mayInherit reports whether a base that is not in the tree may have or use a member that is no special method.
func (u *unit) mayInherit(name string) bool {
	return slices.ContainsFunc(u.outsideBases(), func(base string) bool {
		return !containerBases().MatchString(cmp.Or(genericClass(base), base)) || commonMethods[name] ||
			containerMethods[name]
	})
}

// checkGainOrLoss looks for code that could reach a member without naming it.
func (c *comparison) checkGainOrLoss(p pair, s *symbol, verb string) {
	at := p.now
	if s.in.class == p.now || s.in.class == p.old && len(c.partners[s.units[0]]) == 0 {
		at = s.units[0]
	}
	isVariable := s.units[0].kind != function
	isHelper := verb == "gains" && !commonMethods[s.name] && !isVariable && len(c.usersOf(s)) > 0
	switch {
	case isDunder(s.name):
		c.doubt(at, "%s %s %s, which Python itself calls", p.now.name(), verb, s.name)
	case p.now.mayInherit(s.name) && !isHelper && (!isPrivate(s.name) || len(c.usersOf(s)) == 0),
		isVariable && p.now.body.readsBody() && !isPrivate(s.name):
		c.doubt(at, "%s %s %s, which a base class or a decorator may use", p.now.name(), verb, s.name)
	case p.now.member("__getattr__") != nil && !isHelper, slices.ContainsFunc(p.now.ancestors(), func(a *unit) bool {
		return verb != "renames" && slices.Contains(a.body.fields(), s.name)
	}), verb == "gains" && slices.Contains(p.old.body.fields(), s.name):
		c.doubt(at, "%s %s %s, which its objects may have too", p.now.name(), verb, s.name)
	case verb != "renames":
		c.checkNamedByText(at, s.name)
	}
}
