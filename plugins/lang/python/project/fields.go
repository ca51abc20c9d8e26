package project

import "assay/plugins/lang/python/pyast"

// FieldValues gives, for each field of a class, the shape of the first value that a method assigns to it, or 0.
func (d *Def) FieldValues() map[string]uint64 {
	if len(d.fields) == 0 {
		return nil
	}
	values := map[string]uint64{}
	for name := range d.fields {
		values[name] = 0
	}
	for _, method := range d.Defs {
		method.Body.Walk(func(n *pyast.Node) bool {
			if n.Kind != pyast.Assign || n.Kids[0].Kind != pyast.Attribute {
				return n.Kind != pyast.Class
			}
			field := n.Kids[0]
			if field.Kids[0].Is(pyast.Name, method.Receiver()) && d.fields[field.Text] && values[field.Text] == 0 {
				values[field.Text] = n.Kids[1].Shape()
			}
			return false
		})
	}
	return values
}
