package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// id is equal in both trees for the same thing.
func (c *comparison) id(m meaning) string {
	s := m.symbol
	switch {
	case m.module != nil:
		return c.root(m.module.path)
	case m.missing != "" && isDunder(m.missing):
		return c.injected(m.lacking, m.missing)
	case m.missing != "":
		for _, star := range m.lacking.stars {
			m.missing += " from " + m.lacking.absolute(star.node.Kids[0].Text)
		}
		return "missing " + m.missing
	case s == nil && c.now.oldest == python2:
		return m.foreign
	case s == nil:
		return cmp.Or(synonyms[m.foreign], m.foreign)
	case s.only().loggerName() != "":
		return s.only().loggerName()
	case len(s.units) == 1 && s.units[0].isOptionalImport():
		return fmt.Sprint(s.name, " from ", s.units[0].source(s.name))
	case c.apart[s]:
		return s.key() + c.side(s.units[0])
	case m.copied:
		return "a copy of " + c.root(s.key())
	}
	return c.root(s.key())
}

// injected is the ID of a name that Python or a loader puts in a module.
func (c *comparison) injected(m *module, name string) string {
	switch name {
	case "__name__", "__doc__", "__spec__":
		return name + " of " + c.root(m.path)
	case "__file__":
		return name + " of " + m.path
	}
	return fmt.Sprint(name, " in ", path.Dir(m.path), m.isLoaded())
}

func (c *comparison) side(u *unit) string {
	if c.isNew(u) {
		return " (new)"
	}
	return " (old)"
}

// names is a [flow.Scope] for the code of one unit.
type names struct {
	*comparison
	unit *unit
	inlining
}

func (c *comparison) code(u *unit, with inlining) flow.Code {
	code := flow.Code{Node: c.prepared(u), Scope: names{c, u, with}}
	if u.kind == function {
		code.Parameters = c.parameterNames(u)
		if c.narrowed[u] {
			code.Bound = c.defaults(u, code.Parameters)
		}
	}
	return code
}

// defaults binds each parameter that only one tree has to its default.
func (c *comparison) defaults(u *unit, shared map[string]string) map[string]flow.Code {
	bound := map[string]flow.Code{}
	for _, p := range signatureOf(u.node) {
		if name, isListed := shared[p.name]; isListed && name == "" && p.value != nil &&
			(isImmutable(p.value) || p.value.LastName() != "" && u.denote(p.value).known()) {
			bound[p.name] = flow.Code{Node: p.value, Scope: names{c, u, inlining{}}}
		}
	}
	return bound
}

// Global implements [flow.Scope].
func (s names) Global(n *pyast.Node) flow.Meaning {
	u := s.unit
	if n.Is(pyast.Name, "__class__") && u.in.class != nil {
		return flow.Meaning{ID: s.root(u.in.class.symbol.key()), Fixed: true}
	}
	m := u.denote(n)
	if !m.known() {
		return flow.Meaning{}
	}
	found := flow.Meaning{ID: s.id(m) + u.caveat(n, m)}
	target := m.symbol.only()
	switch {
	case n.Kind == pyast.Import:
		found.Fixed = m.missing == "" && (m.foreign == "" || s.isInstalled(m.foreign))
	case m.foreign != "":
		found.Fixed = u.isFixedForeign(n, m)
	case m.symbol == nil:
		found.Fixed = m.module != nil || m.missing == "__name__"
	case target == nil:
		found.Fixed = !m.symbol.in.module.rebound[m.symbol.name] && u.kind == function
	case target.kind == variable:
		found.Fixed = u.usage().of[n] != nil && !u.sets(m.symbol.name) && !m.symbol.isSetAgain()
		found.Value = s.constant(m.symbol)
		if lambda := target.asFunction(); lambda != nil && found.Fixed {
			found.Function = &flow.Code{Node: lambda, Scope: names{s.comparison, target, s.inlining}}
			found.Inline = s.isAlone(m.symbol)
		}
	default:
		found.Fixed = target.in.class == nil || target.isBare()
		if f, bound := u.callee(n); f != nil {
			s.describe(&found, f, bound)
			found.Inline = found.Inline && target == f
		}
	}
	return found
}

// Attribute implements [flow.Scope].
func (s names) Attribute(n *pyast.Node) flow.Meaning {
	u := s.unit
	found := flow.Meaning{Name: s.sharedName(u, n)}
	found.Redefined = respeltMethods[n.Text] && u.module().tree.count("def "+n.Text) > 0
	classes := u.receivers(n)
	member := new(resolver).inherited(classes, n.Text)
	f, bound := u.callee(n)
	if classes == nil {
		if member = s.soleMethod(u, n.Text); member != nil {
			f, bound = member.only(), member.only().isMethod()
		}
	}
	found.Computed, found.Fixed = s.isProperty(u, n.Text), member == nil && classes != nil && u.isSetOnce(n.Text) &&
		!s.isPublicElsewhere(n.Text)
	if member != nil && hasDecorator(member.first().node, "property") {
		found.Computed = true
	}
	if member.only() == nil || (s.touched[n.Text] || s.isAlone(member)) && s.isOverridden(u, member) {
		return found
	}
	found.Value = s.constant(member)
	if f != nil && f.isGetter() && u.isReceiver(n.Kids[0]) && !u.isOwnClass(n.Kids[0]) &&
		(s.isAlone(member) || s.opens(f)) {
		found.Function, found.Inline = &flow.Code{Node: s.prepared(f), Scope: names{s.comparison, f, s.inlining}}, true
	}
	if f == nil || !f.isBare() {
		return found
	}
	found.Fixed = classes != nil
	if u.isReceiver(n.Kids[0]) && !s.touched[n.Text] && !s.isAlone(member) && u.module().tree.count("def "+n.Text) > 1 {
		return found // An override in a file that was not read may have other parameters or defaults.
	}
	s.describe(&found, f, bound)
	if hasDecorator(f.node, "classmethod") && f.usesReceiver() && !u.isOwnClass(n.Kids[0]) {
		found.Inline = false
	}
	if s.movedOut[member] {
		found.ID = s.id(meaning{symbol: member})
	}
	return found
}

// isProperty reports whether a class in the files that were read computes an attribute each time.
func (c *comparison) isProperty(in *unit, name string) bool {
	return slices.ContainsFunc(in.module().tree.units(c.read), func(u *unit) bool {
		return u.name() == name && hasDecorator(u.node, "property")
	})
}

// isSetOnce reports whether a private field is set by constructors only, and named in no other file.
func (u *unit) isSetOnce(field string) bool {
	m := u.module()
	return isPrivate(field) && u.in.class != nil && slices.Contains(u.in.fields(), field) &&
		!m.mentions(`"`+field+`"`, `'`+field+`'`, "__dict__", "setattr", ".__init__(self") &&
		!slices.ContainsFunc(m.units, func(other *unit) bool {
			return other.name() != "__init__" && other.sets(field)
		}) &&
		len(m.tree.search(field)) == 1
}

func (s names) describe(m *flow.Meaning, f *unit, bound bool) {
	if !f.isBare() && !f.hasPlainDecorators() || hasDecorator(f.node, "property") {
		return
	}
	code := s.code(f, s.inlining)
	m.Function, m.Method = &code, bound
	m.Inline = f.isBare() && (s.isAlone(f.symbol) && s.wrappers[f] == nil || s.widely && s.narrowed[f] || s.opens(f))
	if m.Inline {
		code.Parameters, code.Bound = nil, nil
	}
}

func (u *unit) sets(attribute string) bool {
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool { return n.store && n.node.Text == attribute })
}

// caveat is added to the ID of a name that works only in some places: a builtin that reads its caller's module, a name
// that is used outside the block that imports it, or a package's module that the file does not import.
func (u *unit) caveat(n *pyast.Node, m meaning) string {
	if m.foreign == "builtins.globals" || m.foreign == "builtins.eval" || m.foreign == "builtins.exec" {
		return " in " + u.module().path
	}
	root, _ := n.Chain()
	if at := u.usage().of[root]; at != nil && at.imported != nil && !u.isImportedFor(at) {
		return ", if it is imported by then"
	}
	for ; n.Kind == pyast.Attribute; n, m = n.Kids[0], u.denote(n.Kids[0]) {
		if owner := u.denote(n.Kids[0]).module; m.module != nil && owner != nil &&
			!u.module().loadsModule(m.module.name) && !owner.loadsModule(m.module.name) {
			return ", if something else imports it"
		}
	}
	return ""
}

func (u *unit) isImportedFor(at *use) (covers bool) {
	u.node.Walk(func(n *pyast.Node) bool {
		holds := func(inner *pyast.Node) bool { return n.Start <= inner.Start && inner.End <= n.End }
		if n.Kind == pyast.Block && holds(at.imported) {
			covers = holds(at.node)
		}
		return holds(at.imported) && n.Kind != tryStatement
	})
	return covers && at.imported.Start < at.node.Start
}

// fingerprint is equal for two units of the same text if their names mean the same.
func (c *comparison) fingerprint(u *unit, all bool) (marks []string) {
	for _, n := range u.usage().uses {
		root, _ := n.node.Chain()
		if n.hint || n.local ||
			!all && !c.touched[n.node.Text] && !c.touched[root.Text] && n.node.Kind != pyast.Import {
			continue
		}
		m := u.denote(n.node)
		f, _ := u.callee(n.node)
		if m.known() {
			marks = append(marks, c.id(m)+u.caveat(n.node, m), f.spelling())
		} else if n.node.Kind == pyast.Attribute {
			marks = append(marks, c.sharedName(u, n.node), f.spelling(), c.soleMethod(u, n.node.Text).only().spelling())
		}
	}
	if u.usage().words["super"] && u.in.class != nil {
		marks = append(marks, c.root(u.in.class.symbol.key()))
	}
	return marks
}
