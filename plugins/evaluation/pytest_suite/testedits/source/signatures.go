package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// Signature is how a function or a class is called.
type Signature struct {
	Def *project.Def
	// Names has the positional parameters, and then those that are keyword-only.
	Names    []string
	Defaults map[string]*pyast.Node
	// NeedsInstance is true for a method that takes self, which is not among Names.
	NeedsInstance bool

	positional       int
	star, doubleStar bool
}

// SignatureOf is nil for anything but a function or a class.
func SignatureOf(d *project.Def) *Signature {
	switch {
	case d == nil || d.Kind != project.Function && d.Kind != project.Class:
		return nil
	case d.Kind == project.Class:
		return constructor(d)
	}
	s := &Signature{
		Def: d, Defaults: Defaults(d.Node), NeedsInstance: d.Receiver() != "" && !d.Decorated("classmethod"),
	}
	for _, p := range d.Explicit() {
		s.star, s.doubleStar = s.star || p.Stars == 1, p.Stars == 2
		if p.Stars == 0 {
			s.Names = append(s.Names, p.Name)
		}
		if p.Stars == 0 && !p.KeywordOnly {
			s.positional++
		}
	}
	return s
}

func constructor(class *project.Def) *Signature {
	if init := class.FindAttribute("__init__").Def; init != nil && init.Kind == project.Function {
		s := SignatureOf(init)
		s.Def, s.NeedsInstance = class, false
		return s
	}
	// A dataclass takes its fields.
	s := &Signature{Def: class, Defaults: map[string]*pyast.Node{}}
	for _, n := range class.Body.Kids {
		hasDefault := n.Kind == pyast.Assign && len(n.Kids) == 3
		if hasDefault {
			s.Defaults[n.Kids[0].Text] = n.Kids[1]
		}
		if hasDefault || n.Kind == pyast.Declaration {
			s.Names, s.positional = append(s.Names, n.Kids[0].Text), s.positional+1
		}
	}
	return s
}

// Defaults gives those of a function or a lambda, by parameter.
func Defaults(function *pyast.Node) map[string]*pyast.Node {
	found := map[string]*pyast.Node{}
	for _, p := range function.Kids[0].Kids {
		if p.Default() != nil {
			found[p.Text] = p.Default()
		}
	}
	return found
}

// Has reports whether there is a parameter of this name.
func (s *Signature) Has(name string) bool { return slices.Contains(s.Names, name) }

// shape is equal for signatures that take the same calls.
func (s *Signature) shape() string {
	return fmt.Sprint(s.Names[:s.positional], slices.Sorted(slices.Values(s.Names[s.positional:])),
		slices.Sorted(maps.Keys(s.Defaults)), s.star, s.NeedsInstance)
}

// Argument is a value for a parameter. "*0" is the first that *args takes, and "**" is an unpacked mapping.
type Argument struct {
	Parameter  string
	Value      *pyast.Node
	Positional bool
}

// Bind matches arguments with parameters, and reports whether they fit.
func (s *Signature) Bind(positional, keywords []*pyast.Node) (bound []Argument, fits bool) {
	if len(positional) > s.positional && !s.star {
		return nil, false
	}
	taken := Set{}
	for i, value := range positional {
		name := fmt.Sprint("*", i-s.positional)
		if i < s.positional {
			name = s.Names[i]
		}
		bound, taken[name] = append(bound, Argument{name, value, true}), true
	}
	for _, k := range keywords {
		name := cmp.Or(k.Text, "**")
		if taken[name] || k.Text != "" && !s.Has(name) && !s.doubleStar {
			return nil, false
		}
		bound, taken[name] = append(bound, Argument{name, k.Kids[0], false}), true
	}
	return bound, true
}

// NewSignature is a function or a class that must be called differently now.
type NewSignature struct {
	Old, New *Signature
	// Renamed maps new parameters to the old ones whose place they took.
	Renamed map[string]string
}

func newSignature(old, now *Signature) NewSignature {
	s := NewSignature{old, now, map[string]string{}}
	for _, lists := range [][2][]string{
		{old.Names[:old.positional], now.Names[:now.positional]},
		{old.Names[old.positional:], now.Names[now.positional:]},
	} {
		for i := range min(len(lists[0]), len(lists[1])) {
			if was, is := lists[0][i], lists[1][i]; !now.Has(was) && !old.Has(is) {
				s.Renamed[is] = was
			}
		}
	}
	return s
}

// NewSignaturesOf lists those of the functions and classes that had a name.
func (c *Change) NewSignaturesOf(name string) []NewSignature {
	found, known := c.signatures[name]
	if known {
		return found
	}
	for _, d := range c.Old.named[name] {
		old, successors := SignatureOf(d), []*project.Def{c.New.At(d)}
		if old == nil {
			continue
		}
		if c.IsGone(d) {
			successors = c.Successors(d)
		}
		for _, successor := range successors {
			if now := SignatureOf(successor); now != nil &&
				(old.shape() != now.shape() || c.ChangesOwner(d, successor)) {
				found = append(found, newSignature(old, now))
			}
		}
	}
	c.signatures[name] = found
	return found
}

// NewSignatures lists them all.
func (c *Change) NewSignatures() []NewSignature { return c.reshaped() }

func (c *Change) findNewSignatures() (all []NewSignature) {
	for _, d := range c.Old.defs {
		if c.Old.named[Name(d)][0] == d {
			all = append(all, c.NewSignaturesOf(Name(d))...)
		}
	}
	return all
}

// ParameterRenamed reports whether any parameter called old is now called now.
func (c *Change) ParameterRenamed(old, now string) bool {
	return slices.ContainsFunc(c.NewSignatures(), func(s NewSignature) bool { return s.Renamed[now] == old })
}

// IsMerge reports whether the new function also stands for another old one.
func (c *Change) IsMerge(s NewSignature) bool {
	old, now := s.Old.Def, s.New.Def
	return PlaceOf(old) != PlaceOf(now) && (!c.IsAdded(now) || c.succeedsAny(now, old))
}

// IsNewClass reports whether d is a class that the patch added, and not one that it renamed or moved.
func (c *Change) IsNewClass(d *project.Def) bool {
	return d != nil && d.Kind == project.Class && c.IsAdded(d) && !c.succeedsAny(d, nil)
}

// succeedsAny reports whether now is the successor of anything that is gone, other than except.
func (c *Change) succeedsAny(now, except *project.Def) bool {
	return slices.ContainsFunc(c.Old.defs, func(d *project.Def) bool {
		return d != except && d.Kind == now.Kind && c.IsGone(d) && slices.Contains(c.Successors(d), now)
	})
}

// IsNewField reports whether a class that only the patch has in its place has an attribute of this name.
func (c *Change) IsNewField(name string) bool {
	return slices.ContainsFunc(c.New.named[name], func(d *project.Def) bool {
		return d.Parent != nil && d.Parent.Kind == project.Class && c.IsAdded(d.Parent)
	})
}

// Passed lists the values that the changed source gives a parameter.
func (c *Change) Passed(callee *Signature, parameter string) (values []*pyast.Node) {
	for _, m := range c.New.Modules {
		c.Checkpoint()
		for _, call := range Filter(Code(m.Node), func(n *pyast.Node) bool { return n.Callee() == callee.Def.Name }) {
			bound, _ := callee.Bind(call.Arguments())
			for _, a := range Filter(bound, func(a Argument) bool { return a.Parameter == parameter }) {
				values = append(values, a.Value)
			}
		}
	}
	return values
}
