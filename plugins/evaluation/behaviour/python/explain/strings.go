package explain

import (
	"bytes"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lazy"
)

var dottedName = lazy.Regexp(`\w+([.:/]\w+)+`)

// followed is a text with each dotted name or path of something that moved as the old tree has it.
func (c *comparison) followed(text string) string {
	if len(c.renamed) == 0 {
		return text
	}
	return dottedName().ReplaceAllStringFunc(text, func(name string) string {
		plain := strings.NewReplacer(":", ".", "/", ".").Replace(name)
		for now := plain; now != ""; now = project.Parent(now) {
			old := c.renamed[now]
			if old == "" || c.old.named(now).known() {
				continue
			}
			switch spelt := name[:len(now)]; {
			case strings.Contains(spelt, "/"):
				old = strings.ReplaceAll(old, ".", "/")
			case strings.Contains(spelt, ":") && old != project.Last(old):
				old = project.Parent(old) + ":" + project.Last(old)
			}
			return old + name[len(now):]
		}
		return name
	})
}

// spellings lists the dotted strings that name a place.
func (p place) spellings() []string {
	m := p.module
	switch {
	case p.name == "" && strings.Contains(m.name, "."):
		return []string{m.name}
	case p.name == "":
		return []string{m.name + ".", m.name + ":", `"` + m.name + `"`, `'` + m.name + `'`}
	case m.isLoaded():
		return []string{m.name + ":" + p.name, project.Last(m.name) + "." + p.name}
	}
	return []string{m.name + "." + p.name, m.name + ":" + p.name}
}

// checkStrings looks for text that still names what is gone.
func (c *comparison) checkStrings(lost []place) {
	_, settings := c.now.product()
	for _, at := range lost {
		for _, text := range at.spellings() {
			c.doubtStrings(c.filesWith(text), strings.Trim(text, `"'.:`), func(value string) bool {
				isCode := !strings.Contains(value, " ") || strings.Contains(value, "import ") ||
					strings.Contains(value, "-m ")
				return isCode && count([]byte(`"`+value+`"`), text) > 0
			})
			for _, name := range settings {
				f := c.now.file(name)
				if f == nil {
					continue
				}
				for _, offset := range positions(f.Text, text) {
					line := bytes.Count(f.Text[:offset], []byte("\n")) + 1
					c.problems = append(c.problems, problem{
						path: name, line: line, why: "it names " + text + ", which is gone",
					})
				}
			}
		}
		if s := at.module.top().symbols[at.name]; len(s.definitions()) > 0 {
			files := slices.DeleteFunc(c.filesWith(`"`+at.name+`"`, `'`+at.name+`'`), func(m *module) bool {
				return m.path != at.module.path && (count(c.now.file(m.path).Text, at.module.name) == 0 &&
					!m.loadsModule(at.module.name) || m.lookup(at.name).missing == "")
			})
			for _, u := range unitsWithString(files, func(value string) bool { return value == at.name }) {
				m := u.module()
				if u.looksUp() || u.kind != function && (m.isDynamic() || m.mentions("getattr(sys", "import_module")) {
					c.doubt(u, "a string names %s, which is gone", at.name)
				}
			}
			if now := c.now.module(at.module.path); now.mentions("globals()", "eval(", "exec(") {
				c.doubtStrings([]*module{now}, at.name, func(value string) bool {
					return count([]byte(value), at.name) > 0
				})
			}
		}
	}
}

func (c *comparison) filesWith(texts ...string) (found []*module) {
	for _, text := range texts {
		for _, f := range c.now.search(text) {
			found = append(found, c.now.module(f.Path))
		}
	}
	return found
}

func (c *comparison) doubtStrings(modules []*module, what string, names func(string) bool) {
	for _, u := range unitsWithString(modules, names) {
		c.doubt(u, "a string names %s, which is gone", what)
	}
}

func unitsWithString(modules []*module, matches func(string) bool) (found []*unit) {
	for _, m := range modules {
		for _, u := range m.allUnits() {
			for _, n := range u.usage().strings {
				if u.name() != allName && matches(n.Text) {
					found = append(found, u)
				}
			}
		}
	}
	return found
}

// checkNamedByText doubts a member that came or went, if a string or a template may name it.
func (c *comparison) checkNamedByText(u *unit, name string) {
	c.checkPrefix(u, name)
	for _, user := range unitsWithString(c.filesWith(`"`+name+`"`, `'`+name+`'`, "."+name+"}"),
		func(value string) bool {
			return value == name || strings.Contains(value, "."+name+"}")
		}) {
		// A plain word is more often a key than an attribute.
		isFresh := c.isNew(u) && u.name() == name && c.old.count(`"`+name+`"`, `'`+name+`'`) == 0
		if !isFresh && (strings.Contains(name, "_") || user.looksUp() || user.usage().words["format"] ||
			user.kind == variable && user.module().path == u.module().path) {
			c.doubt(u, "a string in %s names %s", user.module().path, name)
		}
	}
	_, settings := c.now.product()
	for _, file := range settings {
		if f := c.now.file(file); f != nil && !isPrivate(name) && (!c.isNew(u) || u.name() != name) &&
			count(f.Text, "."+name) > 0 &&
			bytes.Contains(f.Text, []byte("{{")) {
			c.doubt(u, "the template %s may use %s", file, name)
		}
	}
}

// checkPrefix doubts a function that code may find by a computed name, such as "visit_" + kind.
func (c *comparison) checkPrefix(u *unit, name string) {
	for end := 2; end < len(name)-1; end++ {
		if name[end] != '_' {
			continue
		}
		prefix := name[:end+1]
		for _, m := range c.filesWith(`"`+prefix, `'`+prefix) {
			if len(unitsLookingUp(m, prefix)) > 0 &&
				(m.path == u.module().path || u.in.class != nil || m.loadsModule(u.module().name)) {
				c.doubt(u, "%s may find it by the prefix %s", m.path, prefix)
			}
		}
	}
}

func unitsLookingUp(m *module, prefix string) []*unit {
	if text := m.tree.file(m.path).Text; count(text, "getattr")+count(text, "globals")+count(text, "dir(") == 0 {
		return nil
	}
	return slices.DeleteFunc(unitsWithString([]*module{m}, func(value string) bool {
		return value == prefix || strings.HasPrefix(value, prefix+"%") || strings.HasPrefix(value, prefix+"{")
	}), func(u *unit) bool {
		return u.kind == function && !u.looksUp()
	})
}

// looksUp reports whether a unit may find an attribute by a name that it has as a string.
func (u *unit) looksUp() bool {
	return slices.ContainsFunc(lookupWords, func(word string) bool { return u.usage().words[word] })
}

var lookupWords = strings.Fields("getattr hasattr setattr delattr globals vars dir __dict__ attrgetter methodcaller")
