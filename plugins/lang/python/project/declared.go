package project

import "assay/plugins/lang/python/pyast"

// declarations is what a module or a class offers to others at run time.
type declarations struct {
	names   []string
	defs    map[string]*Def
	imports map[string][]string
}

// Declarations lists the functions, classes and variables of a module or a class, the last of each
// name. A class's include what its methods set on self. The module must be from [AsWritten].
func (d *Def) Declarations() []*Def {
	all := d.declarations()
	defs := make([]*Def, len(all.names))
	for i, name := range all.names {
		defs[i] = all.defs[name]
	}
	return defs
}

// Imported lists the absolute names that a module's imports may bind to name at run time.
func (d *Def) Imported(name string) []string { return d.declarations().imports[name] }

func (d *Def) declarations() *declarations {
	if d.declared != nil {
		return d.declared
	}
	d.declared = &declarations{defs: map[string]*Def{}, imports: map[string][]string{}}
	if d.Kind == Class {
		for _, n := range pyast.Nodes(nil, d.Body) {
			for _, target := range targets(n) {
				isField := target.Kind == pyast.Attribute && target.Kids[0].LastName() == "self"
				if isField && d.declared.defs[target.Text] == nil {
					d.declare(d.variable(target.Text, n))
				}
			}
		}
	}
	if d.Kind == Class || d.Kind == Module {
		d.declareStatements()
	}
	return d.declared
}

func (d *Def) declareStatements() {
	inner := map[*pyast.Node]*Def{}
	for _, def := range d.Defs {
		inner[def.Node] = def
	}
	var forCheckers *pyast.Node
	d.Body.Walk(func(n *pyast.Node) bool {
		switch {
		case n.IsDefinition():
			d.declare(inner[n])
		case n.Kind == pyast.If && n.Kids[0].LastName() == "TYPE_CHECKING":
			forCheckers = n.Kids[1]
		case n.Kind == pyast.Import && d.Kind == Module:
			d.declared.imports[n.Text] = append(d.declared.imports[n.Text], d.newImport(nil, n).Path)
		}
		for _, target := range targets(n) {
			if target.Kind == pyast.Name {
				d.declare(d.variable(target.Text, n))
			}
		}
		return !n.IsDefinition() && n != forCheckers
	})
}

func (d *Def) declare(member *Def) {
	if d.declared.defs[member.Name] == nil {
		d.declared.names = append(d.declared.names, member.Name)
	}
	d.declared.defs[member.Name] = member
}

func (d *Def) variable(name string, assignment *pyast.Node) *Def {
	value := assignment.Kids[1]
	for value.Kind == pyast.Assign {
		value = value.Kids[1]
	}
	return &Def{
		Kind: Variable, Name: name, Qual: Join(d.Qual, name), Path: d.Path, Parent: d, Node: value, tree: d.tree,
	}
}

// targets lists what a statement assigns or annotates.
func targets(n *pyast.Node) []*pyast.Node {
	switch {
	case n.Kind != pyast.Assign && n.Kind != pyast.Declaration:
		return nil
	case n.Kids[0].Kind == pyast.Tuple || n.Kids[0].Kind == pyast.List:
		return n.Kids[0].Kids
	}
	return n.Kids[:1]
}
