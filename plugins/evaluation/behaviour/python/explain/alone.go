package explain

import (
	"slices"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// judgeAlone judges a unit that only one tree has. For a helper, whose account depends on its users, it only lists
// those.
func (c *comparison) judgeAlone(u *unit) (isHelper bool) {
	isChanged, s := slices.Contains(c.changed, u.module().path), u.symbol
	if c.isNew(u) && (isChanged && !c.isKeptImport(u) || c.touches(u)) {
		c.checkBreaks(u)
	}
	if !isChanged {
		return false
	}
	verb := "gone"
	if c.isNew(u) {
		verb = "new"
		c.checkHints(u)
	}
	inNewClass := u.in.class != nil && len(c.partners[u.in.class]) == 0
	f := c.finding(u)
	switch {
	case c.isNew(u) && u.isMisleading():
		c.doubt(u, "%s may not mean what it usually does", u.name())
	case u.kind == imported && (s == nil || s.only() != nil) && u.in.class == nil:
		c.judgeImport(u)
	case u.kind == imported && u.in.class != nil:
		if !c.isKeptImport(u) {
			c.doubt(u, "it is %s, and gives its class a member", verb)
		}
	case u.kind == declared:
		if u.in.class != nil && (inNewClass || len(c.annotatedFields(u.in.class)) > 0) {
			f.users = []*unit{u.in.class}
		}
	case u.hasEffects():
		c.doubt(u, "it is %s, and loading it may have effects", verb)
	case s == nil:
		eachBinding(u.node, func(name string, by *pyast.Node) { c.judgeBinding(u, u.in.symbols[name], by) })
	case c.wrappers[u] != nil || s.isAlias():
		c.note(u, sdk.Refactoring, "another name for the same thing")
	case u.name() == allName && u.module().exports() != nil:
	case len(c.partners[s.first()]) > 0 || len(s.definitions()) < len(s.units):
		c.doubt(u, "%s is bound more or less often than it was", s.name)
	case u.in.class == nil && isDunder(s.name) &&
		(u.kind != variable || !c.isNew(u) || s.name == "__path__" || u.module().isLoaded()):
		c.doubt(u, "%s is %s, and is looked up by name", s.name, verb)
	default:
		c.listUsers(u, inNewClass)
		return true
	}
	return false
}

// isMisleading reports whether a unit binds a name that is taken on trust, to what may be something else.
func (u *unit) isMisleading() bool {
	usual, isSwitch := switches[u.name()]
	if isSwitch && u.kind == variable && u.in.class == nil && u.symbol.only() != nil {
		holds, isKnown := u.decide(u.value(), 0)
		return (!isKnown || holds != usual) && (usual || !u.value().Is(pyast.Constant, "False"))
	}
	return (isSwitch || u.name() == "overload") && (u.kind != imported || u.node.Aliased)
}

// judgeBinding leaves a name to its users, if a statement that only one tree has is all that binds it.
func (c *comparison) judgeBinding(u *unit, s *symbol, by *pyast.Node) {
	if s == nil {
		return
	}
	f, users, other := c.finding(u), c.usersOf(s), c.otherSelf(u.module())
	f.users = append(f.users, users...)
	theirs := other.top().symbols[s.name]
	switch isUnused := len(slices.DeleteFunc(users, func(user *unit) bool { return user == u })) == 0; {
	case slices.ContainsFunc(s.units, func(b *unit) bool { return b != u && b.inside != u }):
		c.doubt(u, "%s is bound more or less often than it was", s.name)
	case by.Kind == pyast.Import && isUnused && u.mayImportForEffects(by) &&
		!other.loadsModule(u.module().absolute(by.Kids[0].Text)):
		c.doubt(u, "importing %s may have effects", by.Kids[0].Text)
	case u.isOptionalImport(),
		by.Kind == pyast.Import && by.Kids[0].Text == "typing" && len(theirs.definitions()) == 0 &&
			!slices.Contains(u.module().exports(), s.name):
	case theirs != nil && theirs.as(imported) == nil:
		c.doubt(u, "%s is bound in another way than it was", s.name)
	case isDunder(s.name) || u.module().isLoaded() || !c.isNew(u) && s.isInterface():
		c.doubt(u, "%s is new or gone, and code outside the project may look for it", s.name)
	}
}

func (c *comparison) listUsers(u *unit, inNewClass bool) {
	f, s := c.finding(u), u.symbol
	f.users = c.usersOf(s)
	if inNewClass &&
		(u.kind != function || isDunder(s.name) || len(u.in.class.outsideBases()) > 0 || u.in.class.isExtension(c)) {
		f.users = append(f.users, u.in.class)
	}
	if u.inside != nil {
		f.users = append(f.users, u.inside)
	}
}

// judgeHelper needs the users of all helpers, since one may be reached only through others.
func (c *comparison) judgeHelper(u *unit) {
	f, s := c.finding(u), u.symbol
	isUsed := slices.ContainsFunc(c.reach(u), func(user *unit) bool {
		return c.isNew(user) && len(c.partners[user]) > 0
	})
	if u.in.class == nil && u.kind == function {
		c.checkPrefix(u, s.name)
	}
	if !isUsed && !u.hasPlainDecorators() {
		c.doubt(u, "its decorator may keep it for later")
	}
	switch {
	case u.loggerName() != "":
		f.users = nil
		c.note(u, sdk.Refactoring, "a logger")
	case !c.isNew(u) && s.isPublic() && u.in.class == nil && u.module().isLoaded():
		c.doubt(u, "%s is gone from a module that is loaded by name", s.name)
	case len(f.users) > 0 && c.isNew(u):
		// A public function may have branches that none of the project's own calls takes.
		c.note(u, sdk.Refactoring, "extracted").provisional = !isUsed || c.apart[s] && s.isInterface()
	case len(f.users) > 0 && (isUsed || !s.isInterface()):
		c.note(u, sdk.Refactoring, "inlined")
	case c.isNew(u):
		c.note(u, sdk.Inert, "nothing reaches it").provisional = true
	case s.isInterface():
		c.doubt(u, "%s is gone, and code outside the project may use it", s.name)
	default:
		c.note(u, sdk.Inert, "nothing reached it")
	}
}

// isExtension reports whether a class that only one tree has derives from one that both have, whose callers may reach
// its members.
func (u *unit) isExtension(c *comparison) bool {
	return slices.ContainsFunc(u.ancestors()[1:], func(a *unit) bool { return !c.isAlone(a.symbol) })
}
