package pyrefactor

import (
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// unresolved reports whether ref is an attribute of an object that may be of any class.
func unresolved(ref *project.Ref) bool { return ref.Resolve().Status == project.Unknown }

// isOnOtherObject reports whether ref is an attribute of a field, as in self.file.close, that its class
// fills only with objects of classes from outside the tree.
func isOnOtherObject(ref *project.Ref) bool {
	method := ref.In
	for method.Receiver() == "" && method.Parent != nil {
		method = method.Parent
	}
	if ref.Node.Kind != pyast.Attribute || method.Receiver() == "" {
		return false
	}
	field := ref.Node.Kids[0]
	if field.Kind != pyast.Attribute || !field.Kids[0].Is(pyast.Name, method.Receiver()) {
		return false
	}
	foreign := map[*pyast.Node]bool{}
	eachRef(method.Parent, func(use *project.Ref) {
		foreign[use.Call] = use.Call != nil && use.Resolve().Status == project.Foreign && isClassName(use.Name)
	})
	var stores, known, none int
	method.Parent.Body.Walk(func(n *pyast.Node) bool {
		if n.Store && n.Is(pyast.Attribute, field.Text) {
			stores++
		}
		if n.Kind == pyast.Assign && n.Kids[0].Is(pyast.Attribute, field.Text) {
			if foreign[n.Kids[1]] {
				known++
			} else if n.Kids[1].Is(pyast.Constant, "None") {
				none++
			}
		}
		return true
	})
	return known > 0 && known+none == stores
}

// isAbove reports whether ref is looked up with super() from a base of class, and so cannot be a member of it.
func isAbove(ref *project.Ref, class *project.Def) bool {
	if ref.Node.Kind != pyast.Attribute || ref.In.Receiver() == "" {
		return false
	}
	object := ref.Node.Kids[0]
	return object.Kind == pyast.Call && object.Kids[0].Is(pyast.Name, "super") && class.Inherits(ref.In.Parent)
}
