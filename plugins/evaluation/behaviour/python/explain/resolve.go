package explain

import (
	"path"
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// meaning is what a name stands for in one tree. The zero value is a local variable, or an object's attribute.
type meaning struct {
	symbol *symbol
	module *module
	// foreign is the dotted name of something outside the tree.
	foreign string
	// missing is a name that nothing binds, in the module lacking.
	missing string
	lacking *module
	// copied is true for an imported variable that may be set again in its own module.
	copied bool
}

func (m meaning) known() bool { return m != meaning{} }

// maxSteps bounds one lookup, since imports, aliases and bases may form cycles.
const maxSteps = 2000

type resolver struct{ steps int }

func (r *resolver) spent() bool {
	r.steps++
	return r.steps > maxSteps
}

// denote follows a Name, an Attribute or an Import in a unit's code.
func (u *unit) denote(n *pyast.Node) meaning { return new(resolver).denote(u, n) }

// lookup follows an attribute of a module.
func (m *module) lookup(name string) meaning { return new(resolver).member(m, name) }

func (s *symbol) meaning() meaning { return new(resolver).follow(s) }

func (r *resolver) denote(u *unit, n *pyast.Node) meaning {
	switch n.Kind {
	case pyast.Import:
		return r.imported(u.module(), n)
	case pyast.Name:
		return r.name(u, n)
	case pyast.Attribute:
		return r.attribute(r.denote(u, n.Kids[0]), n.Text)
	}
	return meaning{}
}

func (r *resolver) name(u *unit, n *pyast.Node) meaning {
	at := u.usage().of[n]
	if at == nil {
		at = &use{store: true}
	}
	own := u.in.symbols[n.Text]
	switch {
	case at.local:
		return meaning{}
	case at.imported != nil:
		return r.imported(u.module(), at.imported)
	case u.in.class != nil && at.frame == nil && own != nil &&
		(at.store || own.units[0].Start < u.Start || own.units[0] == u && u.kind == statement):
		return r.follow(own)
	}
	found := r.global(u.module(), n.Text)
	if found.missing == n.Text && found.lacking == u.module() && builtins[n.Text] {
		return meaning{foreign: "builtins." + n.Text}
	}
	return found
}

func (r *resolver) attribute(of meaning, name string) meaning {
	switch {
	case of.module != nil:
		return r.member(of.module, name)
	case of.foreign != "":
		return meaning{foreign: of.foreign + "." + name}
	case of.symbol.as(class) != nil:
		// A variable may be set again through any subclass, and a class method depends on its class.
		if s := r.inherited(r.ancestors(of.symbol.only()), name); s.only() != nil && s.only().kind != variable &&
			(!hasDecorator(s.only().node, "classmethod") || !s.only().usesReceiver()) {
			return meaning{symbol: s}
		}
	}
	return meaning{}
}

func (r *resolver) global(m *module, name string) meaning {
	own := m.top().symbols[name]
	for _, star := range slices.Backward(m.stars) {
		if own != nil && (len(own.units) == 0 || own.units[len(own.units)-1].Start > star.Start) || r.spent() {
			break
		}
		if from := m.tree.find(m.path, star.node.Kids[0].Text); from != nil && from != m && from.mayHave(name) &&
			from.offers(name) {
			if found := r.global(from, name); found.missing == "" {
				return found
			}
		}
	}
	if own != nil {
		return r.follow(own)
	}
	return meaning{missing: name, lacking: m}
}

func (r *resolver) member(m *module, name string) meaning {
	found := r.global(m, name)
	if sub := m.submodule(name); sub != nil && found.missing != "" {
		return meaning{module: sub}
	}
	return found
}

// mayHave saves a parse where the text rules a name out.
func (m *module) mayHave(name string) bool {
	f := m.tree.file(m.path)
	return f != nil && (count(f.Text, name) > 0 || m.tree.hasStar(f))
}

func (m *module) submodule(name string) *module {
	if !m.isPackage() {
		return nil
	}
	return m.tree.find(m.path, "."+name)
}

// follow goes on through an import or an alias.
func (r *resolver) follow(s *symbol) meaning {
	u := s.only()
	switch {
	case u == nil || r.spent():
	case u.kind == imported:
		return r.imported(u.module(), u.node)
	case u.kind == variable && u.value().Is(pyast.Name, s.name) && s.in.class == nil && builtins[s.name] &&
		len(s.in.module.stars) == 0:
		return meaning{foreign: "builtins." + s.name}
	case u.kind == variable && u.value().LastName() != "":
		to := r.denote(u, u.value())
		if s.in.class != nil && (to.symbol.as(function) == nil || to.symbol.in != s.in) {
			break // A class's variable is a setting, which a subclass or an object may change.
		}
		if to.module != nil || to.symbol.only() != nil && !to.symbol.isSetAgain() ||
			to.foreign != "" && u.isFixedForeign(u.value(), to) {
			return to
		}
	}
	return meaning{symbol: s}
}

func (r *resolver) imported(in *module, n *pyast.Node) meaning {
	name := n.Kids[0].Text
	from := in.tree.find(in.path, name)
	if from == nil {
		top, _, _ := strings.Cut(name, ".")
		if parent := in.tree.find(in.path, top); top == "" || parent != nil && parent.exists() {
			return meaning{missing: project.Last(name), lacking: in.tree.module(in.absolute(name))}
		}
		return meaning{foreign: importTarget(n)}
	}
	if len(n.Kids) == 1 {
		return meaning{module: in.tree.find(in.path, importTarget(n))}
	}
	name = n.Kids[1].Text
	if sub := from.submodule(name); sub != nil && from == in {
		return meaning{module: sub} // "from . import x" in __init__.py would otherwise find itself.
	}
	found := r.member(from, name)
	found.copied = found.symbol != nil && found.symbol.isSetAgain()
	return found
}

// isSetAgain reports whether a module's name may get another value after the module is loaded.
func (s *symbol) isSetAgain() bool {
	m := s.in.module
	return s.in.class == nil && (m.rebound[s.name] || s.as(variable) != nil && m.isSetFromOutside(s.name))
}

func (m *module) isSetFromOutside(name string) bool {
	target := project.Last(m.name) + "." + name
	return m.tree.count(target+" = ", target+" += ") > 0
}

// absolute gives the name of a module that this one imports.
func (m *module) absolute(dotted string) string {
	name := strings.TrimLeft(dotted, ".")
	if name == dotted {
		return name
	}
	base := m.tree.moduleName(path.Join(path.Dir(m.path), "_.py"))
	for range len(dotted) - len(name) {
		base = project.Parent(base)
	}
	return project.Join(base, name)
}

// importLoads is the dotted name that an Import spells out.
func importLoads(n *pyast.Node) string {
	if len(n.Kids) == 1 {
		return n.Kids[0].Text
	}
	return strings.TrimSuffix(n.Kids[0].Text, ".") + "." + n.Kids[1].Text
}

// importTarget is the dotted name of what an Import binds: "import a.b" binds a.
func importTarget(n *pyast.Node) string {
	if len(n.Kids) == 1 && !n.Aliased {
		return n.Text
	}
	return importLoads(n)
}

func dottedParts(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ':' })
}

// named follows an absolute dotted name, such as one in a string.
func (t *tree) named(dotted string) meaning {
	parts := dottedParts(dotted)
	found := meaning{module: t.find("", parts[0])}
	for _, part := range parts[1:] {
		if owner := found.symbol.as(class); owner != nil {
			found = meaning{symbol: owner.member(part)}
		} else if found.module != nil {
			found = found.module.lookup(part)
		} else {
			return meaning{}
		}
	}
	if found.missing != "" {
		return meaning{}
	}
	return found
}

// isFixedForeign tells os.sep and path.join(...) from sys.stdout and request.args, which change.
func (u *unit) isFixedForeign(n *pyast.Node, m meaning) bool {
	root, _ := n.Chain()
	at := u.usage().of[n]
	if root == n || at == nil || at.call() != nil {
		return !strings.HasPrefix(m.foreign, "sys.std")
	}
	return n.Kids[0] == root && !strings.HasPrefix(m.foreign, "sys.") && !strings.Contains(u.denote(root).foreign, ".")
}

// member looks a name up in a class and its ancestors.
func (u *unit) member(name string) *symbol { return new(resolver).inherited(u.ancestors(), name) }
