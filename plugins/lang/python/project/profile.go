package project

import "assay/plugins/lang"

// Profile describes a file of the tree for matching, as a [lang.Profiler] does.
func (t *Tree) Profile(f *lang.File) (*lang.Profile, error) {
	module, err := t.salvage(f.Path)
	if module == nil {
		return nil, err
	}
	type place struct {
		name string
		line int
	}
	symbols := map[place]*lang.Symbol{}
	for _, s := range f.Symbols() {
		if s.Kind != lang.Variable {
			symbols[place{s.FullName(), s.Start}] = s
		}
	}
	var profile func(d *Def, s *lang.Symbol) *lang.Profile
	profile = func(d *Def, s *lang.Symbol) *lang.Profile {
		p := d.profile(s)
		t.defs[s] = d
		for _, inner := range d.Defs {
			member := symbols[place{inner.Qual, inner.Node.Line}]
			if member == nil {
				member = inner.unlistedSymbol(s)
			}
			p.Inner = append(p.Inner, profile(inner, member))
		}
		return p
	}
	return profile(module, f.Symbols()[0]), err
}

// Def returns the definition of a symbol in a file that was matched. It is nil
// for a variable, for code that cannot run, and for what could not be parsed.
func (t *Tree) Def(s *lang.Symbol) *Def { return t.defs[s] }

func (d *Def) profile(s *lang.Symbol) *lang.Profile {
	p := &lang.Profile{
		Symbol: s, Namespace: d.Path, Accessor: d.Accessor(), Body: d.Body.Shape(),
		Code: func() lang.Bag { return d.Code(nil) }, Fields: d.FieldValues(),
	}
	for _, parameter := range d.Explicit() {
		p.Parameters = append(p.Parameters, parameter.Name)
	}
	for _, ref := range d.Refs {
		if ref.Call != nil {
			p.Calls = append(p.Calls, ref.Name)
		}
	}
	return p
}

// unlistedSymbol stands for a definition that follows a syntax error, where the outline skips ahead.
func (d *Def) unlistedSymbol(parent *lang.Symbol) *lang.Symbol {
	s := &lang.Symbol{File: parent.File, Parent: parent}
	s.Name, s.Owner, s.Lead, s.Start, s.End = d.Name, d.Parent.Qual, d.Node.Line, d.Node.Line, d.Node.Line
	if d.Kind == Class {
		s.Kind = lang.Class
	}
	return s
}
