package explain

import (
	"cmp"
	"path"
	"slices"
	"sort"

	"assay/plugins/glob"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// module is a Python file of one tree, which is parsed when its top scope is first asked for.
type module struct {
	tree       *tree
	path, name string

	scope *scope
	text  []byte
	err   error
	// units has those of its classes too, in source order.
	units []*unit
	stars []*unit
	// rebound has the names that a function declares global.
	rebound map[string]bool
	breaks  []int
	imports []string
}

// scope is the body of a module or of a class.
type scope struct {
	module *module
	// class is nil for a module's.
	class   *unit
	units   []*unit
	symbols map[string]*symbol
	names   []string
}

// symbol is a name in a scope, with the units that bind it.
type symbol struct {
	in    *scope
	name  string
	units []*unit
}

type kind int

const (
	function kind = iota
	// class is the header. Its members are units of their own.
	class
	variable
	// imported is one name of an import statement.
	imported
	// declared binds no name, but may read some: an annotation without a value, an overload, or the test of a switch.
	declared
	// statement is any other. The definitions inside it are units of their own.
	statement
)

// unit is the least piece of a module that gets an account. Docstrings and code that never runs are in none.
type unit struct {
	kind kind
	node *pyast.Node
	in   *scope
	// symbol is nil for a statement, a declaration and an import of everything.
	symbol *symbol
	lang.Span
	// inside is the statement around a definition, such as an if.
	inside *unit
	// body is a class's.
	body *scope
	used *usage
	// nodes counts its nodes by kind and text.
	nodes map[[2]string]int
}

var parse = lang.PerText(func(f *lang.File) (*pyast.Node, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	return pyast.ParseText(f.Tree.Context(), f.Text)
})

func (m *module) top() *scope {
	if m.scope != nil {
		return m.scope
	}
	m.scope, m.rebound = &scope{module: m, symbols: map[string]*symbol{}}, map[string]bool{}
	f := m.tree.file(m.path)
	if f == nil {
		return m.scope
	}
	var root *pyast.Node
	m.text = f.Text
	root, m.err = parse(f)
	if m.err != nil {
		return m.scope
	}
	for i, b := range m.text {
		if b == '\n' {
			m.breaks = append(m.breaks, i)
		}
	}
	root.Walk(func(n *pyast.Node) bool {
		if n.Kind == globalStatement {
			for _, name := range n.Kids {
				m.rebound[name.Text] = true
			}
		}
		return true
	})
	m.scope.read(root.Kids)
	for _, name := range sortedKeys(m.rebound) {
		m.scope.declare(name)
	}
	return m.scope
}

func (m *module) allUnits() []*unit {
	m.top()
	return m.units
}

func (m *module) exists() bool    { return m.tree.present[m.path] }
func (m *module) isPackage() bool { return path.Base(m.path) == initFile }
func (m *module) isLoaded() bool  { return glob.MatchFile(m.tree.Loaders, m.path) }

func (m *module) defersHints() bool { return m.mentions("__future__") && m.mentions("annotations") }

func (m *module) mentions(words ...string) bool {
	m.top()
	return slices.ContainsFunc(words, func(word string) bool { return count(m.text, word) > 0 })
}

func (s *scope) read(statements []*pyast.Node) {
	for _, n := range statements {
		switch live, tests, isDecided := s.live(n); {
		case n.Kind == pyast.Pass, n.Kind == pyast.Expression && n.Kids[0].IsLiteral(),
			n.Is(pyast.Imports, "__future__"), s.isObsolete(n), s.onlyCallsSuper(n):
		case isDecided:
			for _, test := range tests {
				s.add(declared, declaration(test), test)
			}
			s.read(live)
		case n.IsDefinition():
			s.define(n, nil)
		case n.Kind == pyast.Imports:
			for _, name := range n.Kids {
				u := s.add(imported, name, n)
				if name.Text == lang.Everything {
					s.module.stars = append(s.module.stars, u)
				} else {
					u.symbol = s.bind(name.Text, u)
				}
			}
		case n.Kind == pyast.Assign && n.Kids[0].Kind == pyast.Name && n.Kids[1].Kind != pyast.Assign:
			u := s.add(variable, n, n)
			u.symbol = s.bind(n.Kids[0].Text, u)
		case n.Kind == pyast.Declaration:
			s.add(declared, n, n)
		default:
			s.readStatement(n)
		}
	}
}

func (s *scope) readStatement(n *pyast.Node) {
	u := s.add(statement, n, n)
	eachBinding(n, func(name string, by *pyast.Node) {
		switch {
		case by.IsDefinition():
			s.define(by, u)
		case name == lang.Everything:
			s.module.stars = append(s.module.stars, &unit{kind: imported, node: by, in: s, Span: u.Span, inside: u})
		default:
			s.bind(name, u)
		}
	})
}

func (s *scope) define(n *pyast.Node, inside *unit) {
	// An overload does nothing, unless it replaces a definition or its header calls something.
	header := replacement(n, pyast.Declaration, "", n, n.Kids[0], n.Kids[2])
	if hasDecorator(n, "overload") && s.symbols[n.Text] == nil &&
		!slices.ContainsFunc(pyast.Nodes(nil, header.Kids[1:]...),
			func(k *pyast.Node) bool { return k.Kind == pyast.Call }) {
		s.add(declared, header, n)
		return
	}
	u := s.add(function, n, n)
	u.symbol, u.inside = s.bind(n.Text, u), inside
	if decorators := n.Decorators(); len(decorators) > 0 {
		u.Start = decorators[0].Line
	}
	if n.Kind == pyast.Class {
		u.kind, u.body = class, &scope{module: s.module, class: u, symbols: map[string]*symbol{}}
		u.body.read(n.Body())
	}
}

func (s *scope) add(k kind, n, whole *pyast.Node) *unit {
	end := sort.SearchInts(s.module.breaks, whole.End-1) + 1
	u := &unit{kind: k, node: n, in: s, Span: lang.Span{Start: whole.Line, End: end}}
	s.units, s.module.units = append(s.units, u), append(s.module.units, u)
	return u
}

func (s *scope) declare(name string) *symbol {
	if s.symbols[name] == nil {
		s.symbols[name], s.names = &symbol{in: s, name: name}, append(s.names, name)
	}
	return s.symbols[name]
}

func (s *scope) bind(name string, u *unit) *symbol {
	sym := s.declare(name)
	if !slices.Contains(sym.units, u) {
		sym.units = append(sym.units, u)
	}
	return sym
}

func hasDecorator(n *pyast.Node, name string) bool {
	return slices.ContainsFunc(n.Decorators(), func(d *pyast.Node) bool {
		return cmp.Or(d.Callee(), d.LastName()) == name
	})
}

// qualified is the dotted name inside the module.
func (s *symbol) qualified() string {
	if s.in.class == nil {
		return s.name
	}
	return s.in.class.symbol.qualified() + "." + s.name
}

func (s *symbol) dotted() string { return project.Join(s.in.module.name, s.qualified()) }

// key is equal for symbols at the same place in two trees.
func (s *symbol) key() string { return s.in.module.path + ":" + s.qualified() }

// only returns the one unit that gives a symbol its value, or nil. Imports of one thing count as one.
func (s *symbol) only() *unit {
	if s == nil || len(s.units) == 0 || s.in.class == nil && s.in.module.rebound[s.name] {
		return nil
	}
	first := s.units[0]
	for _, u := range s.units[1:] {
		if u.kind != imported || first.kind != imported || importTarget(u.node) != importTarget(first.node) {
			return nil
		}
	}
	if first.kind == statement {
		return nil
	}
	return first
}

// as returns the symbol's only unit if it is of a kind, and else nil.
func (s *symbol) as(k kind) *unit {
	if u := s.only(); u != nil && u.kind == k {
		return u
	}
	return nil
}

func (u *unit) module() *module { return u.in.module }

func (u *unit) name() string {
	if u.symbol == nil {
		return ""
	}
	return u.symbol.name
}

// lines is the text of the lines that a unit is on.
func (u *unit) lines() string {
	m := u.module()
	ends := slices.Concat([]int{0}, m.breaks, []int{len(m.text)})
	return string(m.text[ends[u.Start-1]:ends[u.End]])
}

// value is a variable's.
func (u *unit) value() *pyast.Node { return u.node.Kids[1] }

// isMethod reports whether a call through an object gives the function its first argument.
func (u *unit) isMethod() bool {
	return u.kind == function && u.in.class != nil && !hasDecorator(u.node, "staticmethod") &&
		len(u.node.Kids[0].Kids) > 0 && u.node.Kids[0].Kids[0].Text[0] != '*'
}

func isDunder(name string) bool {
	return len(name) > 4 && name[:2] == "__" && name[len(name)-2:] == "__"
}

func isPrivate(name string) bool { return name != "" && name[0] == '_' && !isDunder(name) }

// isPublic reports whether code outside the project may use the symbol.
func (s *symbol) isPublic() bool {
	return !isPrivate(s.name) && (s.in.class == nil || s.in.class.symbol.isPublic())
}
