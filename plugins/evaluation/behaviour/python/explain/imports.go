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

// exports lists __all__, or is nil unless that is set once, to literal strings.
func (m *module) exports() []string {
	u := m.top().symbols[allName].as(variable)
	if u == nil || u.value().Kind != pyast.List && u.value().Kind != pyast.Tuple || m.mentions(allName+".") {
		return nil
	}
	listed := []string{}
	for _, n := range u.value().Kids {
		if n.Kind != pyast.String {
			return nil
		}
		listed = append(listed, n.Text)
	}
	return listed
}

// offers reports whether "import *" would take a name, if the module has it.
func (m *module) offers(name string) bool {
	if listed := m.exports(); listed != nil {
		return slices.Contains(listed, name)
	}
	return name[0] != '_'
}

// isExport reports whether a module means a name for others to use.
func (m *module) isExport(name string) bool {
	s := m.top().symbols[name]
	if slices.Contains(m.exports(), name) || s == nil {
		return slices.Contains(m.exports(), name)
	}
	if u := s.as(imported); u != nil {
		isOwn := len(u.node.Kids) == 2 && m.tree.find(m.path, u.node.Kids[0].Text) != nil
		return !isPrivate(name) && (m.isPackage() && isOwn && m.exports() == nil || u.node.Aliased && project.Last(importLoads(u.node)) == name)
	}
	return !isPrivate(name)
}

// isInterface reports whether a project offers a definition to its users. As PEP 8 has it,
// one that a project with a manual neither exports nor documents is internal.
func (s *symbol) isInterface() bool {
	m := s.in.module
	switch {
	case !s.isPublic():
		return false
	case s.in.class != nil:
		return s.in.class.symbol.isInterface()
	}
	for dir := path.Dir(m.path); m.tree.present[path.Join(dir, initFile)] && dir != "."; dir = path.Dir(dir) {
		if m.tree.module(path.Join(dir, initFile)).lookup(s.name).symbol == s {
			return true
		}
	}
	if m.exports() != nil || isPrivate(project.Last(m.name)) {
		return slices.Contains(m.exports(), s.name) || m.tree.documents(s.name)
	}
	return !strings.Contains(m.name, ".") || !m.tree.documents(strings.Split(m.name, ".")[0]) ||
		m.tree.documents(s.name, ":: "+m.name+"\n")
}

// checkExports requires a module to offer what it did, unless that moved away or took a new name.
func (c *comparison) checkExports(old, now *module) {
	blame := func(name string) *unit {
		for _, s := range []*symbol{now.top().symbols[name], old.top().symbols[name], now.top().symbols[allName], old.top().symbols[allName]} {
			if s != nil && len(s.units) > 0 {
				return s.units[0]
			}
		}
		return nil
	}
	for _, name := range slices.Concat(old.top().names, old.exports()) {
		isDropped := slices.Contains(old.exports(), name) && !now.offers(name)
		if !c.touched[name] && !isDropped || !old.isExport(name) || name == allName || blame(name) == nil {
			continue
		}
		was, is, own := old.lookup(name), now.lookup(name), old.top().symbols[name]
		isDefinedHere := own != nil && was.symbol == own
		switch {
		case was.missing != "" || c.apart[was.symbol]:
		case is.missing == "" && c.id(was) != c.id(is) && (now.isExport(name) || !isDefinedHere):
			c.doubt(blame(name), "%s now stands for something else", name)
		case is.missing == "" && isDropped && (is.symbol == now.top().symbols[name] || !isDefinedHere):
			c.doubt(blame(allName), "%s is no longer exported", name)
		case is.missing != "" && !isDefinedHere && now.exists() && !c.exportsRenamed(now, was) && (was.symbol == nil || !c.isAlone(was.symbol)):
			c.doubt(blame(name), "%s is no longer exported", name)
		}
	}
	for _, name := range now.exports() {
		if m := now.lookup(name); c.touched[name] || !slices.Contains(old.exports(), name) {
			if m.missing != "" && !now.isDynamic() && (!slices.Contains(old.exports(), name) || old.lookup(name).missing == "") {
				c.breaks(blame(allName), "from "+now.name+" import *", "%s lists %s, which is not there", allName, name)
			}
		}
	}
	if listed := now.exports(); old.exists() && listed != nil && old.top().symbols[allName] == nil {
		for _, name := range old.top().names {
			if s := now.top().symbols[name]; s != nil && len(s.definitions()) > 0 && name[0] != '_' && !now.offers(name) && s.only().loggerName() == "" {
				c.doubt(blame(allName), "%s is no longer exported", name)
			}
		}
	}
}

func (c *comparison) exportsRenamed(m *module, was meaning) bool {
	return slices.ContainsFunc(m.top().names, func(name string) bool {
		return c.touched[name] && m.isExport(name) && c.id(m.lookup(name)) == c.id(was)
	})
}

// isKeptImport reports whether a file has the same import in both trees.
func (c *comparison) isKeptImport(u *unit) bool {
	other := c.now
	if c.isNew(u) {
		other = c.old
	}
	return u.kind == imported && slices.ContainsFunc(other.module(u.module().path).allUnits(), func(o *unit) bool {
		return o.kind == imported && pyast.Equal(o.node, u.node)
	})
}

// judgeImport leaves what an import binds to those who use it.
func (c *comparison) judgeImport(u *unit) {
	m := u.module()
	switch {
	case c.isKeptImport(u):
	case u.symbol == nil && (m.tree.find(m.path, u.node.Kids[0].Text) == nil || m.isPackage() && !c.isNew(u) && !c.keepsStar(u)):
		c.doubt(u, "it is not known who uses the names that this brings in")
	case slices.ContainsFunc(m.units, func(user *unit) bool { return user.kind != imported && user.usage().words[u.node.Text] }):
		c.note(u, sdk.Refactoring, "its uses are compared")
	default:
		c.note(u, sdk.Inert, "an import that the file does not use")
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
			if !other.loadsModule(loads) && c.isForEffects(u, loads, other) {
				c.doubt(u, "importing %s may have effects", loads)
			}
		}
	}
}

func (c *comparison) isForEffects(u *unit, loads string, other *module) bool {
	m := u.module()
	from := m.tree.find("", loads)
	if from == nil && len(u.node.Kids) == 1 && !c.isNew(u) && strings.Contains(loads, ".") && other.mentions(loads+".") {
		return true // It is what makes the module an attribute of its package.
	}
	if u.node.Text == lang.Everything || count(m.text, u.node.Text) > count(m.text[u.node.Start:u.node.End], u.node.Text) &&
		slices.ContainsFunc(m.units, func(user *unit) bool { return user.kind != imported && user.usage().words[u.node.Text] }) {
		return false
	}
	if from == nil {
		line := m.text[u.node.End:]
		rest, _, _ := strings.Cut(string(line[:min(len(line), 200)]), "\n")
		return forEffects().MatchString(loads + " " + rest)
	}
	// A name that is taken from a module is seldom taken for the module's sake.
	return (u.denote(u.node).module != nil || m.isPackage()) && other.tree.find("", loads) != nil && slices.ContainsFunc(from.allUnits(), func(d *unit) bool {
		return d.kind == statement && d.hasEffects() || d.node.IsDefinition() && (d.registers() || d.kind == class && d.isTracked())
	})
}
