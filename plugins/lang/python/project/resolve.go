package project

import (
	"path"

	"assay/plugins/lang/python/pyast"
)

// Status says how far a name could be followed.
type Status int

// The values of [Status].
const (
	// Unknown is an attribute of an object whose class is not known.
	Unknown Status = iota
	// Found is a definition in the tree.
	Found
	// Value is a variable, or something else that is not a definition.
	Value
	// Foreign comes from a module that is not in the tree.
	Foreign
	// Missing is bound by nothing in the scopes where Python would look.
	Missing
)

// Meaning is what a name stands for.
type Meaning struct {
	Status Status
	Def    *Def
	// Instance is true for an object of the class Def, or a method bound to one.
	Instance bool
	// Name is the absolute dotted name of what [Tree.Find] calls Foreign.
	Name string
}

// maxSteps bounds one lookup, since imports, aliases and bases may form cycles.
const maxSteps = 200

// Resolve follows r through scopes, imports, aliases and base classes.
func (r *Ref) Resolve() Meaning {
	l := lookup{steps: maxSteps}
	if r.Node.Kind == pyast.Import {
		return l.imported(r.In, r.Node)
	}
	return l.expression(r.In, r.Node)
}

// Means reports whether r is d itself, rather than an object made from it.
func (r *Ref) Means(d *Def) bool {
	m := r.Resolve()
	return m.Def == d && (d.Kind != Class || !m.Instance)
}

// Lookup returns what name stands for as an attribute of d.
func (d *Def) Lookup(name string) Meaning {
	l := lookup{steps: maxSteps}
	return l.member(d, name)
}

// Inherits reports whether base is among the ancestors of the class d.
func (d *Def) Inherits(base *Def) bool {
	if d.Kind != Class || base.Kind != Class {
		return false
	}
	l := lookup{steps: maxSteps}
	for queue := l.bases(d); len(queue) > 0; queue = append(queue[1:], l.bases(queue[0])...) {
		if queue[0] == base {
			return true
		}
	}
	return false
}

// scopeOf returns the scope in which a bare name is looked up from d.
func (d *Def) scopeOf(name string) *Def {
	for s := d; s.Kind != Module; s = s.Parent {
		if s.outer[name] {
			break
		}
		if (s == d || s.Kind == Function) && len(s.bindings[name]) > 0 {
			return s
		}
	}
	return d.Root()
}

type lookup struct {
	steps int
	// open is set by [Tree.Find], whose lookup ends where a name is declared, even as
	// an alias. It holds the questions under way, so that a cycle hides no later answer.
	open map[question]bool
}

type question struct {
	scope *Def
	name  string
}

func (l *lookup) spent() bool {
	l.steps--
	return l.steps < 0
}

func (l *lookup) expression(in *Def, n *pyast.Node) Meaning {
	if l.spent() {
		return Meaning{}
	}
	switch n.Kind {
	case pyast.Name:
		scope := in.scopeOf(n.Text)
		if n.Local && scope.Kind != Function {
			return Meaning{Status: Value}
		}
		if scope.Receiver() == n.Text {
			return Meaning{Status: Found, Def: scope.Parent, Instance: true}
		}
		return l.member(scope, n.Text)
	case pyast.Attribute:
		return l.attribute(in, n)
	case pyast.Call:
		if n.Kids[0].Is(pyast.Name, "type") && len(n.Kids) == 2 {
			return l.expression(in, n.Kids[1])
		}
		if m := l.expression(in, n.Kids[0]); m.Status == Found && m.Def.Kind == Class {
			return Meaning{Status: Found, Def: m.Def, Instance: true}
		} else if m.Status == Foreign {
			return m
		}
	case pyast.String, pyast.List, "dictionary":
		return Meaning{Status: Foreign}
	}
	return Meaning{}
}

func (l *lookup) attribute(in *Def, n *pyast.Node) Meaning {
	object := n.Kids[0]
	if object.Kind == pyast.Call && object.Kids[0].Is(pyast.Name, "super") && in.Receiver() != "" {
		m := l.inherited(in.Parent, n.Text)
		m.Instance = m.Status == Found && m.Def.Kind == Function
		return m
	}
	owner := l.expression(in, object)
	if owner.Status == Foreign {
		return owner
	}
	if owner.Status != Found || owner.Def.Kind == Function {
		return Meaning{}
	}
	m := l.member(owner.Def, n.Text)
	if m.Status == Found && m.Def.Kind == Function {
		m.Instance = owner.Instance
	}
	return m
}

func (l *lookup) member(scope *Def, name string) Meaning {
	if l.spent() {
		return Meaning{}
	}
	if l.open != nil {
		q := question{scope, name}
		if l.open[q] {
			return Meaning{Status: Missing}
		}
		l.open[q] = true
		defer delete(l.open, q)
	}
	if m, binds := l.own(scope, name); binds {
		return m
	}
	if scope.Kind == Class {
		return l.inherited(scope, name)
	}
	for _, star := range scope.stars {
		if l.spent() {
			break
		}
		if from := scope.tree.imported(scope.Path, star); from != nil {
			if m := l.member(from, name); m.Status != Missing && m.Status != Unknown {
				return m
			}
		}
	}
	if sub := submodule(scope, name); sub != nil {
		return Meaning{Status: Found, Def: sub}
	}
	return Meaning{Status: Missing}
}

// own looks at what a scope binds itself.
func (l *lookup) own(scope *Def, name string) (m Meaning, binds bool) {
	if l.open != nil {
		m = l.declaration(scope, name)
		return m, m.Status != Missing
	}
	if all := scope.bindings[name]; len(all) > 0 {
		return l.binding(scope, all[len(all)-1]), true
	}
	return Meaning{Status: Value}, scope.fields[name]
}

func submodule(pkg *Def, name string) *Def {
	if pkg.Kind != Module || path.Base(pkg.Path) != "__init__.py" {
		return nil
	}
	return pkg.tree.imported(pkg.Path, "."+name)
}

func (l *lookup) binding(scope *Def, b binding) Meaning {
	switch {
	case b.def != nil:
		return Meaning{Status: Found, Def: b.def}
	case b.imported != nil:
		return l.imported(scope, b.imported)
	case b.value != nil:
		if m := l.expression(scope, b.value); m.Status == Found || m.Status == Foreign {
			return m
		}
	}
	return Meaning{Status: Value}
}

func (l *lookup) imported(in *Def, n *pyast.Node) Meaning {
	module := n.Kids[0].Text
	if len(n.Kids) == 1 && !n.Aliased {
		module = n.Text // "import a.b" binds a.
	}
	from := in.tree.imported(in.Path, module)
	if from == nil {
		return Meaning{Status: Foreign}
	}
	if len(n.Kids) == 1 {
		return Meaning{Status: Found, Def: from}
	}
	if from == in {
		// "from . import x" in __init__.py would otherwise find itself.
		if sub := submodule(from, n.Kids[1].Text); sub != nil {
			return Meaning{Status: Found, Def: sub}
		}
	}
	return l.member(from, n.Kids[1].Text)
}

func (l *lookup) bases(class *Def) []*Def {
	var out []*Def
	for _, n := range class.Node.Kids[0].Kids {
		if l.spent() {
			break
		}
		if n.Kind == pyast.Subscript {
			n = n.Kids[0]
		}
		if m := l.expression(class.Parent, n); m.Status == Found && m.Def.Kind == Class && m.Def != class {
			out = append(out, m.Def)
		}
	}
	return out
}

func (l *lookup) inherited(class *Def, name string) Meaning {
	for _, base := range l.bases(class) {
		if m := l.member(base, name); m.Status != Missing {
			return m
		}
	}
	return Meaning{Status: Missing}
}
