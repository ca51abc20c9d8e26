package explain

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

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
		isFrom := len(u.node.Kids) == 2 && u.node.Kids[0].Text != "typing"
		isOwn, isUnused := m.tree.find(m.path, u.node.Kids[0].Text) != nil, count(m.text, name) == 1
		return !isPrivate(name) && (isFrom && m.isPackage() && (isOwn || isUnused) && m.exports() == nil ||
			isFrom && isUnused && strings.Contains(u.lines(), "noqa") ||
			u.node.Aliased && project.Last(importLoads(u.node)) == name)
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
	if s.only() != nil && s.only().isTypeVariable() {
		return slices.Contains(m.exports(), s.name)
	} else if m.exports() != nil || isPrivate(project.Last(m.name)) {
		return slices.Contains(m.exports(), s.name) || m.tree.documents(s.name)
	}
	return !strings.Contains(m.name, ".") || !m.tree.documents(strings.Split(m.name, ".")[0]) ||
		m.tree.documents(s.name, ":: "+m.name+"\n")
}

// checkExports requires a module to offer what it did, unless that moved away or took a new name.
func (c *comparison) checkExports(old, now *module) {
	blame := func(name string) *unit {
		for _, s := range []*symbol{
			now.top().symbols[name], old.top().symbols[name], now.top().symbols[allName], old.top().symbols[allName],
		} {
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
		case was.missing != "" || c.apart[was.symbol], is.missing != "" && own.isAlias() && !own.isInterface():
		case is.missing == "" && c.id(was) != c.id(is) && (now.isExport(name) || !isDefinedHere):
			c.doubt(blame(name), "%s now stands for something else", name)
		case is.missing == "" && isDropped && (is.symbol == now.top().symbols[name] || !isDefinedHere):
			c.doubt(blame(allName), "%s is no longer exported", name)
		case is.missing != "" && !isDefinedHere && now.exists() && !c.exportsRenamed(now, was) &&
			(was.symbol == nil || !c.isAlone(was.symbol)):
			c.doubt(blame(name), "%s is no longer exported", name)
		}
	}
	for _, name := range now.exports() {
		wasListed := slices.Contains(old.exports(), name)
		if (c.touched[name] || !wasListed) && now.lookup(name).missing != "" && !now.isDynamic() &&
			(!wasListed || old.lookup(name).missing == "") {
			c.breaks(blame(allName), "from "+now.name+" import *", "%s lists %s, which is not there", allName, name)
		}
	}
	if listed := now.exports(); old.exists() && listed != nil && old.top().symbols[allName] == nil {
		for _, name := range old.top().names {
			if s := now.top().symbols[name]; s != nil && len(s.definitions()) > 0 && name[0] != '_' &&
				!now.offers(name) && s.only().loggerName() == "" {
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
