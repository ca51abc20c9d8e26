package explain

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// maxBytesRead bounds the Python that one comparison takes apart.
const maxBytesRead = 6 << 20

// readFile takes a file into the comparison.
func (c *comparison) readFile(name string) {
	if slices.Contains(c.read, name) || c.bytesRead > maxBytesRead {
		return
	}
	old, now := c.old.module(name), c.now.module(name)
	c.read = append(c.read, name)
	c.pairScopes(old.top(), now.top())
	c.bytesRead += len(now.text)
	if c.bytesRead > maxBytesRead {
		for _, changed := range append(c.changed, name) {
			c.problems = append(c.problems, problem{
				changed, 0, "too much code depends on the change to read it all", true,
			})
		}
	}
	for _, m := range []*module{now, old} {
		if m.err != nil {
			c.problems = append(c.problems, problem{name, 0, fmt.Sprintf("it cannot be read: %v", m.err), true})
		}
	}
}

func (c *comparison) readMentions(texts ...string) {
	for _, text := range texts {
		for _, f := range c.now.search(text) {
			c.readFile(f.Path)
		}
	}
}

// place is a name in a module of the old tree, or with none the module itself.
type place struct {
	module *module
	name   string
}

// readDependents reads the unchanged files that use a name whose meaning changed. It returns the names that are gone.
func (c *comparison) readDependents() (lost []place) {
	for _, name := range c.changed {
		old, now := c.old.module(name), c.now.module(name)
		if old.exists() == now.exists() {
			continue
		}
		c.touched[project.Last(old.name)] = true
		c.readImporters(place{old, ""})
		if !now.exists() && c.now.find("", old.name) == nil {
			lost = append(lost, place{old, ""})
		}
	}
	done := map[place]bool{}
	for size := -1; size != len(done)+len(c.read); {
		size = len(done) + len(c.read)
		for _, file := range slices.Clone(c.read) {
			old, now := c.old.module(file), c.now.module(file)
			for _, name := range slices.Concat(old.top().names, now.top().names, c.starred(old, now)) {
				if at := (place{old, name}); !done[at] && c.differs(old, now, name) {
					done[at], c.touched[name] = true, true
					c.readImporters(at)
					if old.top().symbols[name] != nil && now.top().symbols[name] == nil &&
						now.lookup(name).missing != "" {
						lost = append(lost, at)
					}
				}
			}
		}
	}
	return lost
}

// starred lists the names that a module may take from "import *", and that may have changed.
func (c *comparison) starred(old, now *module) (names []string) {
	spell := func(m *module) (targets []string) {
		for _, star := range m.stars {
			targets = append(targets, star.node.Kids[0].Text)
		}
		return targets
	}
	isSame := slices.Equal(spell(old), spell(now))
	for _, m := range []*module{old, now} {
		for _, star := range m.stars {
			if from := m.tree.find(m.path, star.node.Kids[0].Text); from != nil &&
				(!isSame || slices.Contains(c.read, from.path)) {
				names = append(names, from.top().names...)
			}
		}
	}
	if len(old.stars)+len(now.stars) > 0 {
		names = append(names, sortedKeys(c.touched)...)
	}
	return names
}

// differs reports whether a module's name now means something else, or something that is called differently.
// It follows imports only where it must, since each one costs a parse.
func (c *comparison) differs(old, now *module, name string) bool {
	was, is := old.top().symbols[name], now.top().symbols[name]
	switch {
	case len(old.stars)+len(now.stars) > 0 && (was == nil || is == nil):
	case (was == nil) != (is == nil):
		return true
	case was.as(imported) != nil && is.as(imported) != nil && !c.touches(is.only()) &&
		old.absolute(importTarget(was.only().node)) == now.absolute(importTarget(is.only().node)):
		return old.offers(name) != now.offers(name)
	case was.as(variable) != nil && is.as(variable) != nil && !c.touches(is.only()) &&
		pyast.Equal(was.only().node, is.only().node):
		return old.offers(name) != now.offers(name)
	}
	before, after := old.lookup(name), now.lookup(name)
	if owner := after.symbol.as(class); owner != nil && (c.reshaped[owner] || c.touches(owner) &&
		slices.ContainsFunc(owner.ancestors(), func(a *unit) bool { return c.reshaped[a] })) {
		return true
	}
	return c.id(before) != c.id(after) || before.symbol.only().spelling() != after.symbol.only().spelling() ||
		before.missing == "" && old.offers(name) != now.offers(name)
}

// touches reports whether a unit has a name that may mean something else than it did.
func (c *comparison) touches(u *unit) bool {
	for word := range u.usage().words {
		if c.touched[word] {
			return true
		}
	}
	return false
}

// readImporters reads the files that may take a name from a module.
func (c *comparison) readImporters(at place) {
	word, isNew := project.Last(at.module.name), at.name != "" && at.module.top().symbols[at.name] == nil &&
		len(at.module.stars) == 0
	if isNew && at.module.submodule(at.name) != nil {
		isNew = false
	}
	sources, _ := c.now.product()
	for _, name := range sources {
		f := c.now.file(name)
		if f == nil || slices.Contains(c.read, name) {
			continue
		}
		isInside := at.module.isPackage() && strings.HasPrefix(name, strings.TrimSuffix(at.module.path, initFile))
		hasStar := c.now.hasStar(f)
		if (hasStar || at.name == "" || !isNew && count(f.Text, at.name) > 0) &&
			(isInside || count(f.Text, word) > 0) &&
			c.imports(f, at) {
			c.readFile(name)
		}
	}
}

var starImport = lang.PerText(func(f *lang.File) (bool, error) {
	return bytes.Contains(f.Text, []byte("import *")) || bytes.Contains(f.Text, []byte("import*")), nil
})

func (t *tree) hasStar(f *lang.File) bool {
	has, _ := starImport(f) // It cannot fail.
	return has
}

// imports reports, from a scan that costs far less than a parse, whether a file may use a module's name.
func (c *comparison) imports(f *lang.File, at place) bool {
	word := project.Last(at.module.name)
	if at.name != "" && count(f.Text, word+"."+at.name) > 0 {
		return true
	}
	outline := f.Outline()
	return outline.Broken || slices.ContainsFunc(outline.Bindings, func(b lang.Binding) bool {
		target := c.now.module(f.Path).absolute(b.Target)
		if at.name == "" {
			return count([]byte(target), word) > 0 &&
				(strings.HasPrefix(target, word) || count([]byte(target), at.module.name) > 0) ||
				project.Within(at.module.name, target) && count(f.Text, "."+word) > 0
		}
		last := project.Last(target)
		return last == word && count(f.Text, at.name) > 0 &&
			(count(f.Text, "."+at.name) > 0 || count(f.Text, "getattr") > 0) ||
			(last == at.name || last == lang.Everything) && project.Last(project.Parent(target)) == word
	})
}

// usersOf lists the units that were read and that may use a symbol, other than its own.
func (c *comparison) usersOf(s *symbol) (users []*unit) {
	for _, u := range s.in.module.tree.units(c.read) {
		if u.symbol == s || u.kind == imported ||
			u.symbol.as(variable) != nil && u.value().LastName() != "" && u.symbol.isAlias() {
			continue
		}
		if (u.usage().words[s.name] || c.touches(u)) && slices.ContainsFunc(u.usage().uses, func(n *use) bool {
			if n.hint || n.local || n.node.Text != s.name && !c.touched[n.node.Text] {
				return false
			}
			if m := u.denote(n.node); m.known() || s.in.class == nil || n.node.Kind != pyast.Attribute {
				return m.symbol == s
			}
			classes := u.receivers(n.node)
			return n.node.Text == s.name &&
				(classes == nil || slices.Contains(classes, s.in.class) || s.in.class.inherits(u.in.class))
		}) {
			users = append(users, u)
		}
	}
	return users
}
