// Package project reads a tree of Python files as scopes and names: what is
// defined where, and what each use of a name stands for.
package project

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// Kind is a kind of scope.
type Kind int

// The kinds of [Def].
const (
	Module Kind = iota
	Class
	Function
	// Variable is no scope, and only [Def.Declarations] and [Tree.Find] give one. Its Node is its value.
	Variable
)

// Def is a module, a class or a function.
type Def struct {
	Kind Kind
	// Name is empty for a module. Qual is the dotted name inside the module.
	Name, Qual string
	Path       string
	Parent     *Def
	// Node is the definition, and Body its block. For a module they are the same.
	Node, Body *pyast.Node
	Params     []Param
	// Defs are the classes and functions directly inside, shadowed ones included.
	Defs []*Def
	// Refs are the uses of names in this scope, without those of Defs.
	Refs []*Ref
	// Vars are a function's own variables, without its parameters, in order.
	Vars []string

	tree *Tree
	// members holds the last of each list of namesakes, not counting accessors.
	members   map[string]*Def
	namesakes map[string][]*Def
	// ordinal is the index among namesakes.
	ordinal            int
	receiver, accessor string
	decorators         map[string]bool
	// bindings lists what binds each name, in source order.
	bindings map[string][]binding
	stars    []string
	// outer holds the names declared global (true) or nonlocal (false).
	outer map[string]bool
	// fields are the attributes that a class's methods set on self.
	fields map[string]bool
	// used holds the local names that are read, here or in a nested scope.
	used map[string]bool
	// lambdas are the assignments of a lambda to a variable.
	lambdas []*pyast.Node
	// declared is filled in on demand.
	declared *declarations
}

// binding is a definition, an import, or else an assignment, whose value may be known.
type binding struct {
	def      *Def
	imported *pyast.Node
	value    *pyast.Node
}

// Param is a parameter of a function.
type Param struct {
	Name string
	// Stars is 1 for *args and 2 for **kwargs.
	Stars                 int
	Optional, KeywordOnly bool
}

// Ref is one use of a name: a variable, an attribute or an imported member.
type Ref struct {
	Name string
	Node *pyast.Node
	In   *Def
	// Call is the call of which this is the callee, if any.
	Call *pyast.Node
	// Discarded is true for a call whose result is dropped.
	Discarded bool
	// Passed is true for an argument of a call, which may call it in turn.
	Passed bool
	// holder is the variable that keeps the lambda which this is in.
	holder string
}

// Invokes reports whether r can lead to a call of what it names.
func (r *Ref) Invokes() bool {
	return (r.Call != nil || r.Passed) && (r.holder == "" || r.In.used[r.holder])
}

// String names d for a person.
func (d *Def) String() string {
	if d.Kind == Module {
		return d.Path
	}
	return d.Qual
}

// Root returns the module that holds d.
func (d *Def) Root() *Def {
	for d.Parent != nil {
		d = d.Parent
	}
	return d
}

// Within reports whether d is outer or lies inside it.
func (d *Def) Within(outer *Def) bool {
	for ; d != nil; d = d.Parent {
		if d == outer {
			return true
		}
	}
	return false
}

// Walk visits d and the definitions inside it, unless visit returns false.
func (d *Def) Walk(visit func(*Def) bool) {
	if visit(d) {
		for _, inner := range d.Defs {
			inner.Walk(visit)
		}
	}
}

// Member returns the last definition of name directly in d, or nil.
func (d *Def) Member(name string) *Def {
	if d == nil {
		return nil
	}
	return d.members[name]
}

// Counterpart returns the definition in another version of the module that has
// d's dotted name, or nil. It tells apart definitions that share a name, such
// as a getter and a setter, as long as their number has not changed.
func (d *Def) Counterpart(module *Def) *Def {
	if d.Parent == nil {
		return module
	}
	parent := d.Parent.Counterpart(module)
	if parent != nil && len(parent.namesakes[d.Name]) == len(d.Parent.namesakes[d.Name]) {
		return parent.namesakes[d.Name][d.ordinal]
	}
	return parent.Member(d.Name)
}

// Find follows a dotted name from d. The empty name is d itself.
func (d *Def) Find(qual string) *Def {
	if qual == "" {
		return d
	}
	for name := range strings.SplitSeq(qual, ".") {
		d = d.Member(name)
	}
	return d
}

// Binds reports whether anything in d binds name.
func (d *Def) Binds(name string) bool {
	return d != nil && (len(d.bindings[name]) > 0 || d.fields[name])
}

// Declares reports whether d annotates name without giving it a value, as a dataclass does its fields.
func (d *Def) Declares(name string) bool {
	return slices.ContainsFunc(d.Body.Kids, func(n *pyast.Node) bool { return n.Is(pyast.Hint, name) })
}

// Imports reports whether name is bound in d by an import.
func (d *Def) Imports(name string) bool {
	all := d.bindings[name]
	return len(all) > 0 && all[len(all)-1].imported != nil
}

// Shadowed reports whether something later in the same scope takes d's name.
func (d *Def) Shadowed() bool {
	if d.Parent == nil || d.Accessor() != "" {
		return false
	}
	all := d.Parent.bindings[d.Name]
	return all[len(all)-1].def != d
}

// Unused reports whether d is a nested function that nothing can call.
func (d *Def) Unused() bool {
	return d.Kind == Function && d.Parent.Kind == Function && !d.Parent.used[d.Name] && len(d.Node.Kids[2].Kids) == 0
}

// Accessor returns "setter" or "deleter" for those parts of a property.
func (d *Def) Accessor() string { return d.accessor }

// Decorated reports whether d has a decorator of this name.
func (d *Def) Decorated(name string) bool { return d.decorators[name] }

// Receiver returns the name of a method's self or cls, and otherwise "".
func (d *Def) Receiver() string { return d.receiver }

// Explicit returns the parameters without the receiver.
func (d *Def) Explicit() []Param {
	if d.Receiver() != "" {
		return d.Params[1:]
	}
	return d.Params
}

// HasParam reports whether d has a parameter of this name.
func (d *Def) HasParam(name string) bool {
	return slices.ContainsFunc(d.Params, func(p Param) bool { return p.Name == name })
}

func newDef(outer *Def, n *pyast.Node) *Def {
	d := &Def{
		Kind: Function, Name: n.Text, Qual: strings.TrimPrefix(outer.Qual+"."+n.Text, "."), Path: outer.Path,
		Parent: outer, Node: n, Body: n.Kids[1], tree: outer.tree,
		bindings: map[string][]binding{}, decorators: map[string]bool{},
	}
	for _, dec := range n.Kids[2].Kids {
		d.decorators[dec.Text] = true
		if (dec.Is(pyast.Attribute, "setter") || dec.Is(pyast.Attribute, "deleter")) && dec.Kids[0].Text == d.Name {
			d.accessor = dec.Text
		}
	}
	if n.Kind == pyast.Class {
		d.Kind, d.fields = Class, map[string]bool{}
	} else {
		d.Params = parameters(n.Kids[0])
	}
	for _, p := range d.Params {
		d.bindings[p.Name] = []binding{{}}
	}
	if outer.Kind == Class && len(d.Params) > 0 && d.Params[0].Stars == 0 && !d.Decorated("staticmethod") {
		d.receiver = d.Params[0].Name
	}
	if outer.Defs == nil {
		outer.members, outer.namesakes = map[string]*Def{}, map[string][]*Def{}
	}
	outer.Defs, d.ordinal = append(outer.Defs, d), len(outer.namesakes[d.Name])
	outer.namesakes[d.Name] = append(outer.namesakes[d.Name], d)
	if d.accessor == "" {
		outer.members[d.Name] = d
	}
	return d
}

func parameters(list *pyast.Node) []Param {
	var out []Param
	var starred bool
	for _, n := range list.Kids {
		name := strings.TrimLeft(n.Text, "*")
		p := Param{Name: name, Stars: len(n.Text) - len(name), KeywordOnly: starred}
		p.Optional = p.Stars > 0 || len(n.Kids) > 0 && n.Kids[0].Kind != pyast.Hint
		starred = starred || p.Stars > 0
		if name != "" && name != "/" {
			out = append(out, p)
		}
	}
	return out
}

// Fields lists the attributes that a class's methods set on self, sorted.
func (d *Def) Fields() []string { return slices.Sorted(maps.Keys(d.fields)) }
