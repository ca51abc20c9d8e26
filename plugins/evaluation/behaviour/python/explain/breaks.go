package explain

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

// flaw is a name that is not there, or a call that does not fit.
type flaw struct {
	// name is what is missing or called.
	name, why string
	line      int
	// isHint is true in an annotation, where no comparison of bodies would see it.
	isHint bool
	// check is Python that fails on it, in the module's namespace. It is "" if the flaw is not certain.
	check string
}

// checkBreaks reports the flaws of a unit of the patched tree that the old code did not have.
func (c *comparison) checkBreaks(u *unit) {
	for _, f := range c.flaws(u, "") {
		hadIt := slices.ContainsFunc(c.old.units(c.read), func(old *unit) bool {
			isSamePlace := old.module().path == u.module().path || slices.Contains(c.partners[u], old) ||
				len(c.partners[u]) == 0 && slices.Contains(c.changed, old.module().path)
			return (isSamePlace || isDunder(f.name)) && old.usage().words[f.name] && len(c.flaws(old, f.name)) > 0
		})
		switch {
		case hadIt:
		case f.check == "":
			if len(c.partners[u]) == 0 || f.isHint {
				c.doubt(u, "%s", f.why)
			}
		case c.finding(u).account != sdk.Different:
			c.breaks(u, f.check, "%s", f.why)
			c.finding(u).line = f.line
		}
	}
}

func (c *comparison) breaks(u *unit, check, format string, args ...any) {
	c.note(u, sdk.Different, format, args...).
		script = fmt.Sprintf(`"""Run this from the root of the patched tree. It fails on what the change broke."""

import importlib
import sys

sys.path[:0] = [%s]
namespace = vars(importlib.import_module(%s))
exec(%s, dict(namespace))
`, quoteAll(append(slices.Clone(c.now.Roots), ".")), pyast.Quote(u.module().name), pyast.Quote(check))
}

func quoteAll(texts []string) string {
	for i, text := range texts {
		texts[i] = pyast.Quote(text)
	}
	return strings.Join(texts, ", ")
}

// flaws lists those of a unit, or only those about one name.
func (c *comparison) flaws(u *unit, only string) (found []flaw) {
	isChanged := slices.Contains(c.changed, u.module().path)
	for _, n := range u.usage().uses {
		root, _ := n.node.Chain()
		if n.store || n.local && !u.isOwnClass(n.node) || n.hint && (u.module().defersHints() || n.deferred) ||
			only != "" && n.node.Text != only && n.node.Kind != pyast.Import ||
			!isChanged && !c.touched[n.node.Text] && !c.touched[root.Text] && n.node.Kind != pyast.Import {
			continue
		}
		f := c.missingName(u, n)
		if f.why == "" {
			f = c.missingMember(u, n)
		}
		if f.why == "" {
			f = c.misfit(u, n)
		}
		if f.why == "" || only != "" && f.name != only {
			continue
		}
		f.line, f.isHint = n.node.Line, n.hint
		if n.guarded || n.hint {
			f.check = ""
		}
		found = append(found, f)
	}
	return found
}

// isDynamic reports whether a module may have names that no statement of its own shows.
func (m *module) isDynamic() bool {
	return m.top().symbols["__getattr__"] != nil || m.top().symbols["__path__"] != nil || m.err != nil ||
		m.mentions("globals()", "sys.modules[__name__]", "exec(", "global_enum") ||
		m.mentions("vars()", "locals()") &&
			slices.ContainsFunc(m.units, func(u *unit) bool { return u.loads("vars") || u.loads("locals") }) ||
		slices.ContainsFunc(m.stars, func(star *unit) bool {
			from := m.tree.find(m.path, star.node.Kids[0].Text)
			return from == nil || len(from.allUnits()) > 0 &&
				(len(from.stars) > 0 || from.top().symbols[allName] != nil && from.exports() == nil)
		})
}

func (c *comparison) missingName(u *unit, n *use) flaw {
	m := u.denote(n.node)
	if m.missing == "" || m.missing == "*" || isDunder(m.missing) {
		return flaw{}
	}
	f := flaw{name: m.missing, why: m.missing + " is not there"}
	isOwn := n.node.Kind == pyast.Name && m.lacking == u.module()
	switch {
	case n.node.Kind == pyast.Name && !isOwn:
		return flaw{} // Its import has the flaw.
	case m.lacking.isDynamic():
	case isOwn && (u.module().tree.count("."+m.missing+" =", `"`+m.missing+`"]`, `'`+m.missing+`']`) > 0 &&
		!c.wasBound(u, m.missing) || m.missing == "_"):
	case isOwn || c.wasThere(m):
		f.check = u.expression(n.node)
	}
	return f
}

func (c *comparison) wasBound(u *unit, name string) bool {
	return c.baseline.module(u.module().path).top().symbols[name] != nil
}

// wasThere reports whether what a module lacks is certain to be missing, and not made by the build or set from outside.
func (c *comparison) wasThere(m meaning) bool {
	if !m.lacking.exists() && !strings.HasSuffix(m.lacking.path, ".py") {
		return c.baseline.find("", m.lacking.path) != nil
	}
	return c.baseline.module(m.lacking.path).lookup(m.missing).missing == "" ||
		!m.lacking.isPackage() && c.now.count("."+m.missing+" =") == 0
}

// expression is Python that evaluates a name or an import, with the import in a function that it needs.
func (u *unit) expression(n *pyast.Node) string {
	if n.Kind == pyast.Import {
		statement := &pyast.Node{Kind: pyast.Imports, Kids: []*pyast.Node{n}}
		if len(n.Kids) == 2 {
			statement.Text = n.Kids[0].Text
		}
		return pyast.Format(statement)
	}
	root, attributes := n.Chain()
	switch at := u.usage().of[root]; {
	case at == nil || at.receiver:
		return u.in.class.symbol.qualified() + strings.TrimPrefix(attributes, ".__class__")
	case at.imported != nil:
		return u.expression(at.imported) + "\n" + root.Text + attributes
	}
	return root.Text + attributes
}

// missingMember finds a member that a class had, where no class has one of its name any more.
func (c *comparison) missingMember(u *unit, n *use) flaw {
	name := n.node.Text
	if n.node.Kind != pyast.Attribute || len(c.gone[name]) == 0 || !c.isNew(u) {
		return flaw{}
	}
	classes := u.receivers(n.node)
	if len(classes) == 0 ||
		!slices.ContainsFunc(c.gone[name], func(owner *unit) bool { return classes[0].inherits(owner) }) ||
		len(classes[0].outsideBases()) > 0 || classes[0].member("__getattr__") != nil ||
		classes[0].member(name) != nil ||
		c.now.count("def "+name, name+" =", name+":", name+",", `"`+name+`"`, `'`+name+`'`) > 0 {
		return flaw{}
	}
	return flaw{name: name, why: classes[0].name() + " has no " + name, check: u.expression(n.node)}
}

// misfit finds a call whose arguments do not fit a function of the tree.
func (c *comparison) misfit(u *unit, n *use) flaw {
	call := n.call()
	if call == nil || spreads(call) {
		return flaw{}
	}
	f, bound := u.callee(n.node)
	if f == nil || !f.isBare() || f.inside != nil {
		return flaw{}
	}
	parameters := signatureOf(f.node)
	if bound && f.isMethod() {
		parameters = parameters[1:]
	}
	_, problem := parameters.bind(call)
	if problem == "" {
		return flaw{}
	}
	found := flaw{name: n.node.Text, why: n.node.Text + " " + problem}
	root, _ := n.node.Chain()
	isDispatched := u.isReceiver(root) &&
		(f.name() == "__init__" || u.module().tree.count("def "+f.name(), "."+f.name()+" =") > 1)
	if root.Kind != pyast.Name || isDispatched || f.name() == "__init__" && len(f.in.class.outsideBases()) > 0 {
		return found
	}
	var arguments []string
	if u.isReceiver(root) && bound && !hasDecorator(f.node, "classmethod") {
		arguments = append(arguments, "None")
	}
	for _, a := range call.Kids[1:] {
		arguments = append(arguments, map[bool]string{true: a.Text + "="}[a.Kind == pyast.Keyword]+"None")
	}
	// The call fails before the function starts, whatever the values are.
	found.check = u.expression(n.node) + "(" + strings.Join(arguments, ", ") + ")"
	return found
}
