package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// members is what became of the attributes of classes. An object's class is seldom known, so these go by name.
type members struct {
	// renames are by the new name.
	renames map[string][]rename
	// gone has, for each name that a class lost, those classes in the patched tree.
	gone map[string][]*unit
	// lostMethods has what those names were, if they were methods.
	lostMethods map[string][]*unit
	// shifted has the names that some class gained or lost, or now has from elsewhere.
	shifted map[string]bool
	// movedOut has the methods that left their class, and what they became.
	movedOut map[*symbol]bool
	// reshaped has the classes whose subclasses and callers must be read.
	reshaped map[*unit]bool
	// wrappers lead from a function that is kept under an old name to the one that it calls.
	wrappers map[*unit]*unit
	sole     map[*tree]map[string]*symbol
}

type rename struct {
	from  string
	owner *unit
}

func newMembers() members {
	return members{
		renames: map[string][]rename{}, gone: map[string][]*unit{}, lostMethods: map[string][]*unit{},
		shifted: map[string]bool{}, movedOut: map[*symbol]bool{},
		reshaped: map[*unit]bool{}, wrappers: map[*unit]*unit{}, sole: map[*tree]map[string]*symbol{},
	}
}

// noteMembers finds what changed in the classes, and reads the files that may depend on it.
func (c *comparison) noteMembers() {
	for _, p := range slices.Clone(c.pairs) {
		switch {
		case p.old.kind == class && p.now.kind == class && !pyast.Equal(p.old.node, p.now.node):
			c.noteClass(p)
		case p.old.symbol == nil || p.old.in.class == nil && p.now.in.class == nil:
		case !c.corresponds(p.old.symbol, p.now.symbol) && !c.corresponds(p.now.symbol, p.old.symbol):
			c.movedOut[p.old.symbol], c.movedOut[p.now.symbol] = true, true
			c.touched[p.old.name()], c.touched[p.now.name()] = true, true
		case p.old.name() != p.now.name():
			c.noteRename(p.old.name(), p.now.name(), p.now.in.class)
		}
		if p.old.kind == function && p.now.kind == function && p.old.spelling() != p.now.spelling() {
			c.noteSignature(p)
		}
	}
}

func (c *comparison) noteSignature(p pair) {
	c.touched[p.now.name()] = true
	if !p.now.signature().accepts(p.old.signature()) {
		c.resigned = append(c.resigned, p)
	}
	if p.now.in.class != nil && p.now.name() == "__init__" {
		c.reshaped[p.now.in.class] = true
	} else if p.now.in.class != nil && !isDunder(p.now.name()) {
		c.readMentions("." + p.now.name())
	}
}

func (c *comparison) noteRename(from, to string, owner *unit) {
	c.renames[to] = append(c.renames[to], rename{from, owner})
	c.touched[from], c.touched[to], c.shifted[from] = true, true, true
	if owner.member(from) == nil {
		c.gone[from] = append(c.gone[from], owner)
	}
	c.readMentions("."+from, "."+to, "def "+from, "def "+to, from+" =", to+" =")
}

func (c *comparison) noteClass(p pair) {
	if p.old.node.Kids[0].Hash() != p.now.node.Kids[0].Hash() {
		c.reshaped[p.now] = true
	}
	for _, name := range slices.Concat(p.old.body.names, p.now.body.names) {
		was, is := p.old.body.symbols[name], p.now.body.symbols[name]
		if was != nil && is != nil && !c.apart[is] && !is.isAlias() {
			continue
		}
		c.shifted[name], c.touched[name] = true, true
		// As a mixin, the class may hide a member of the base that follows it.
		c.readMentions("("+p.now.name()+",", "."+p.now.name()+",")
		if isDunder(name) {
			c.reshaped[p.now] = c.reshaped[p.now] || name == "__init__"
			continue
		}
		c.readMentions("def "+name, "."+name+" =")
		switch {
		case was == nil:
		case is == nil && p.now.member(name) != nil:
			c.reshaped[p.now] = true
		case is == nil || c.apart[is]:
			c.gone[name] = append(c.gone[name], p.now)
			if method := was.as(function); method != nil && method.isBare() {
				c.lostMethods[name] = append(c.lostMethods[name], method)
			}
			c.readMentions("." + name)
		}
	}
	old, now := p.old.body.fields(), p.now.body.fields()
	lost := slices.DeleteFunc(slices.Clone(old), func(name string) bool {
		return slices.Contains(now, name) || c.shifted[name]
	})
	fresh := slices.DeleteFunc(now, func(name string) bool { return slices.Contains(old, name) || c.shifted[name] })
	for i := range lost {
		if len(lost) == len(fresh) && p.old.member(fresh[i]) == nil && !c.isRenameTarget(fresh[i], p.now) {
			c.noteRename(lost[i], fresh[i], p.now)
			c.renamed[p.now.symbol.dotted()+"."+fresh[i]] = p.old.symbol.dotted() + "." + lost[i]
			c.checkNamedByText(p.now, lost[i])
			if !isPrivate(lost[i]) && (len(p.now.outsideBases()) > 0 || p.now.listsFields()) {
				c.doubt(p.now, "code that does not name the field %s may read it", lost[i])
			}
		}
	}
}

// listsFields reports whether a class's methods may go through all of an object's fields.
func (u *unit) listsFields() bool {
	return slices.ContainsFunc(u.ancestors(), func(a *unit) bool {
		return slices.ContainsFunc(a.body.units, func(member *unit) bool {
			return member.usage().words["__dict__"] || member.usage().words["vars"]
		})
	})
}

func (c *comparison) isRenameTarget(name string, owner *unit) bool {
	return slices.ContainsFunc(c.renames[name], func(r rename) bool { return r.owner == owner })
}

// isPublicElsewhere reports whether an attribute is renamed from or to a public name.
func (c *comparison) isPublicElsewhere(name string) bool {
	for to, renames := range c.renames {
		if slices.ContainsFunc(renames, func(r rename) bool {
			return r.from == name && !isPrivate(to) || to == name && !isPrivate(r.from)
		}) {
			return true
		}
	}
	return false
}

func related(a, b *unit) bool { return a.inherits(b) || b.inherits(a) }

// sharedName is what both trees call an attribute. One that may have lost its meaning gets a name that equals no other.
func (c *comparison) sharedName(u *unit, n *pyast.Node) string {
	name := c.mangled(n.Text, u.in.class)
	if !c.touched[n.Text] {
		return name
	}
	classes := u.receivers(n)
	s := new(resolver).inherited(classes, n.Text)
	if classes == nil {
		s = c.soleMethod(u, n.Text)
	}
	switch {
	case s != nil && c.isAlone(s) && c.wrappers[s.first()] == nil:
		return name + c.side(u)
	case !c.isNew(u):
		return name
	}
	for _, r := range c.renames[n.Text] {
		if name == c.mangled(n.Text, r.owner) && (len(classes) > 0 && related(classes[0], r.owner) ||
			classes == nil && c.isRenamedEverywhere(r.from, n.Text)) {
			return c.mangled(r.from, r.owner)
		}
	}
	if at := u.usage().of[n]; classes == nil && at != nil && c.fitsNoLostMethod(at) {
		return name
	}
	isOwn := s != nil ||
		slices.ContainsFunc(classes, func(a *unit) bool { return slices.Contains(a.body.fields(), n.Text) })
	if slices.ContainsFunc(c.gone[n.Text], func(owner *unit) bool {
		return !isOwn || len(classes) == 0 || related(classes[0], owner) && (s == nil || s.first().kind != function)
	}) {
		return name + c.side(u)
	}
	return name
}

// mangled puts the class in a name that starts with two underscores, as Python does.
func (c *comparison) mangled(name string, in *unit) string {
	if strings.HasPrefix(name, "__") && !isDunder(name) && in != nil {
		return name + " of " + c.root(in.symbol.key())
	}
	return name
}

// fitsNoLostMethod reports whether a call must be to another class's method than those of its name that are gone.
func (c *comparison) fitsNoLostMethod(at *use) bool {
	name := at.node.Text
	return at.call() != nil && !spreads(at.call()) && len(c.lostMethods[name]) == len(c.gone[name]) &&
		!slices.ContainsFunc(c.lostMethods[name], func(method *unit) bool {
			_, problem := method.signature().bind(at.call())
			return problem == ""
		})
}

// isRenamedEverywhere reports whether any object that had an attribute now has it under a name that none had.
func (c *comparison) isRenamedEverywhere(from, to string) bool {
	keeps := func(u *unit) bool {
		return u.kind == class && slices.Contains(u.body.fields(), from) ||
			u.in.class != nil && u.name() == from && c.wrappers[u] == nil && !u.symbol.isAlias()
	}
	has := func(u *unit) bool {
		return u.in.class != nil && u.name() == to ||
			slices.ContainsFunc(u.usage().uses, func(n *use) bool { return n.node.Is(pyast.Attribute, to) })
	}
	isOnly := !slices.ContainsFunc(c.renames[to], func(r rename) bool { return r.from != from })
	return isOnly && !commonMethods[from] && !slices.ContainsFunc(c.now.units(c.read), keeps) &&
		!slices.ContainsFunc(c.old.units(c.read), has)
}

// soleMethod returns the method of a touched name if the unit's tree has no other attribute of that name.
func (c *comparison) soleMethod(in *unit, name string) *symbol {
	t := in.module().tree
	if c.sole[t] == nil {
		c.sole[t] = map[string]*symbol{}
	}
	s, known := c.sole[t][name]
	if known || !c.touched[name] || commonMethods[name] || isDunder(name) {
		return s
	}
	for _, u := range t.units(c.changed) {
		if u.in.class != nil && u.name() == name && u.symbol.as(function) != nil &&
			t.count("def "+name, name+" =") == 1 {
			s = u.symbol
		}
	}
	c.sole[t][name] = s
	return s
}

// isOverridden reports whether an object of a unit's class may have another member than s under its name.
func (c *comparison) isOverridden(in *unit, s *symbol) bool {
	return slices.ContainsFunc(in.module().tree.units(c.read), func(u *unit) bool {
		if u.kind != class || u == s.in.class {
			return u.kind == class && slices.Contains(u.body.fields(), s.name)
		}
		return (u.body.symbols[s.name] != nil || slices.Contains(u.body.fields(), s.name)) && u.inherits(s.in.class)
	})
}
