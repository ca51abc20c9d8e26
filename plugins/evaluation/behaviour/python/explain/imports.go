package explain

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/sdk"
)

const allName = "__all__"

// isKeptImport reports whether a file has the same import in both trees.
func (c *comparison) isKeptImport(u *unit) bool {
	return u.kind == imported && slices.ContainsFunc(c.otherSelf(u.module()).allUnits(), func(o *unit) bool {
		return o.kind == imported && pyast.Equal(o.node, u.node)
	})
}

// judgeImport leaves what an import binds to those who use it.
func (c *comparison) judgeImport(u *unit) {
	m := u.module()
	switch {
	case c.isKeptImport(u):
	case u.symbol == nil &&
		(m.tree.find(m.path, u.node.Kids[0].Text) == nil || m.isPackage() && !c.isNew(u) && !c.keepsStar(u)):
		c.doubt(u, "it is not known who uses the names that this brings in")
	case slices.ContainsFunc(m.units, func(user *unit) bool {
		return len(c.partners[user]) > 0 && user.usage().words[u.node.Text]
	}):
		c.note(u, sdk.Refactoring, "its uses are compared")
	default:
		c.note(u, sdk.Inert, "an import that no old code uses")
	}
}

// keepsStar reports whether a package still has all that an old "import *" gave it.
func (c *comparison) keepsStar(u *unit) bool {
	from, now := c.old.find(u.module().path, u.node.Kids[0].Text), c.now.module(u.module().path)
	return !slices.ContainsFunc(from.top().names, func(name string) bool {
		return from.offers(name) && from.isExport(name) && c.id(from.lookup(name)) != c.id(now.lookup(name))
	})
}

// loaded lists the absolute names that a module imports, anywhere in it.
func (m *module) loaded() []string {
	if m.imports == nil {
		m.imports = []string{}
		for _, name := range m.tree.file(m.path).Outline().Imports {
			m.imports = append(m.imports, m.absolute(name))
		}
	}
	return m.imports
}

func (m *module) loadsModule(name string) bool {
	return slices.ContainsFunc(m.loaded(), func(loaded string) bool { return project.Within(loaded, name) })
}

// loadsInTurn reports whether loading a module loads another of the tree, by way of a few more.
func (m *module) loadsInTurn(name string) bool {
	const maxModules = 30
	all := []*module{m}
	for i := 0; i < min(len(all), maxModules); i++ {
		for _, u := range all[i].top().units {
			if u.kind == imported && u.importedModule() != nil && !slices.Contains(all, u.importedModule()) {
				all = append(all, u.importedModule())
			}
		}
	}
	return slices.Contains(all, m.tree.find("", name))
}

// mayImportForEffects is for an Import inside a statement, of a name that nothing uses.
func (u *unit) mayImportForEffects(n *pyast.Node) bool {
	from, bindings := n.Kids[0].Text, 0
	eachBinding(u.node, func(string, *pyast.Node) { bindings++ })
	// A guard around nothing but an import shows that someone wanted it to run.
	return u.module().tree.find(u.module().path, from) != nil ||
		!isQuiet(from) && (bindings == 1 || forEffects().MatchString(from+" "+u.comments()))
}

// comments has those on a unit's lines and on the line above.
func (u *unit) comments() (text string) {
	lines := u.lines()
	if u.Start > 1 {
		above := (&unit{in: u.in, Span: lang.Span{Start: u.Start - 1, End: u.Start - 1}}).lines()
		if strings.HasPrefix(strings.TrimSpace(above), "#") {
			lines = above + lines
		}
	}
	for line := range strings.Lines(lines) {
		_, comment, _ := strings.Cut(line, "#")
		text += comment
	}
	return text
}

// isInstalled reports whether the old tree imports a package too.
func (c *comparison) isInstalled(foreign string) bool {
	top, _, _ := strings.Cut(foreign, ".")
	return c.old.count("import "+top, "from "+top) > 0
}

// checkLoading looks for modules that were imported for their effects, and no longer are, or the reverse.
func (c *comparison) checkLoading(old, now *module) {
	if old.exists() && !now.exists() && (old.isLoaded() && c.root(old.path) == old.path && len(old.units) > 0 ||
		path.Base(old.path) == "__main__.py" || old.isPackage() && c.now.present[path.Dir(old.path)+"/"]) {
		c.problems = append(c.problems, problem{path: old.path, why: "the file is gone, and is found by its name"})
	}
	for _, pair := range [][2]*module{{old, now}, {now, old}} {
		m, other := pair[0], pair[1]
		for _, u := range m.top().units {
			if u.kind != imported || !other.exists() || c.isKeptImport(u) {
				continue
			}
			loads := m.absolute(importLoads(u.node))
			if m.tree.find("", loads) == nil && len(u.node.Kids) == 2 {
				loads = m.absolute(u.node.Kids[0].Text)
			}
			if !other.loadsModule(loads) && c.isForEffects(u, loads, other) && !other.loadsInTurn(loads) {
				c.doubt(u, "importing %s may have effects", loads)
			}
		}
	}
}

func (c *comparison) isForEffects(u *unit, loads string, other *module) bool {
	m := u.module()
	from := m.tree.find("", loads)
	if from == nil && len(u.node.Kids) == 1 && !c.isNew(u) && strings.Contains(loads, ".") &&
		other.mentions(loads+".") {
		return true // It is what makes the module an attribute of its package.
	}
	if u.node.Text == lang.Everything ||
		count(m.text, u.node.Text) > count(m.text[u.node.Start:u.node.End], u.node.Text) &&
			slices.ContainsFunc(m.units,
				func(user *unit) bool { return user.kind != imported && user.usage().words[u.node.Text] }) {
		return false
	}
	if from == nil {
		return !isQuiet(loads) && forEffects().MatchString(loads+" "+u.comments())
	}
	// A name that is taken from a module is seldom taken for the module's sake.
	return (u.denote(u.node).module != nil || m.isPackage()) && other.tree.find("", loads) != nil &&
		slices.ContainsFunc(from.allUnits(), func(d *unit) bool {
			return d.kind == statement && d.hasEffects() ||
				d.node.IsDefinition() && (d.registers() || d.kind == class && d.isTracked())
		})
}
