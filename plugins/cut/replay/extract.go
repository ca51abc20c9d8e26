package replay

import (
	"errors"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// extraction is a fragment that can be a method.
type extraction struct {
	fragment
	// inputs are its parameters, and blanks the variables that it must declare for itself.
	inputs, blanks []variable
	// output is the one variable that later code needs of it. It has no name if there is none.
	output variable
	// returns is true if the method ends with it.
	returns bool
	// typ is its result's type, and nil for void. With ofCommit, it is a node of the commit's file.
	typ      *syntax.Node
	ofCommit bool
}

func (w *work) extract(to home) error {
	for _, f := range w.fragments() {
		if x, ok := w.plan(f); ok {
			w.write(x, to)
			return w.refusal
		}
	}
	return errors.New("the method had no code like that of " + w.Made.Name + " that can be extracted by itself")
}

// plan works out what goes into a fragment and what comes out.
func (w *work) plan(f fragment) (x extraction, ok bool) {
	s, first := w.from, f.code.Children[0]
	x.fragment = f
	if s.jumpsOut(f.code) || w.needsItsPlace(f.code) || !w.planVariables(&x) {
		return x, false
	}
	if f.isValue {
		x.typ, x.ofCommit = w.typeOfValue(first)
		return x, x.output.name == nil && (x.typ != nil || isCondition(s, first))
	}
	all := java.Parts(w.Source.Body())
	isLast := f.code.End == all[len(all)-1].End && s.parent[first] == w.Source.Body()
	x.returns = neverEnds(f.code) || isLast && (!isVoid(w.Source) || returnsIn(f.code) != nil)
	switch {
	case x.returns && !isVoid(w.Source):
		x.output, x.typ = variable{}, w.Source.Node.Child("type")
	case x.returns:
		x.output = variable{}
	default:
		x.typ = x.output.typ
		return x, returnsIn(f.code) == nil
	}
	return x, s.around(first, "lambda_expression") == nil
}

// needsItsPlace reports whether some code assigns a final field, or declares or names a class of the method's own.
func (w *work) needsItsPlace(code *syntax.Node) bool {
	s := w.from
	for _, class := range find(w.Source.Body(), func(n *syntax.Node) bool { return n.Kind == "class_declaration" }) {
		if s.has(code, s.Code(class.Child("name"))) {
			return true
		}
	}
	return find(code, func(n *syntax.Node) bool {
		if n == code || !s.isAssigned(n) {
			return false
		}
		name := strings.TrimPrefix(s.TypeName(n), "this.")
		_, isLocal := s.local(s.Code(n), n)
		f := w.Source.Class.Fields[name]
		return !isLocal && f != nil && f.Is("final")
	}) != nil
}

func (w *work) planVariables(x *extraction) bool {
	s, code, first := w.from, x.code, x.code.Children[0]
	var outputs []variable
	isUsedLater := func(v variable) bool {
		return slices.ContainsFunc(
			s.usesOf(v, w.Source.Body()),
			func(n *syntax.Node) bool { return n.Start >= code.End },
		)
	}
	for _, statement := range code.Children {
		for _, v := range s.declared(statement) {
			if isUsedLater(v) {
				outputs = append(outputs, v)
			}
		}
	}
	for _, test := range find(code, isPattern) {
		if isUsedLater(variable{name: test.Child("name")}) {
			return false
		}
	}
	for _, name := range find(code, s.isName) {
		v, isLocal := s.local(s.Code(name), name)
		if !isLocal || holds(code, v.name) || slices.Contains(x.inputs, v) || slices.Contains(x.blanks, v) {
			continue
		}
		isSet := slices.ContainsFunc(s.usesOf(v, code), s.isAssigned)
		if isSet && (isUsedLater(v) || holds(v.scope, s.around(first, loops...))) {
			// A throw would lose the value that the variable has by then.
			try := s.around(first, "try_statement", "try_with_resources_statement")
			if outputs = append(outputs, v); holds(v.scope, try) && !v.blank {
				return false
			}
		}
		switch {
		case v.typ == nil:
			return false
		case s.hasValueAt(v, first):
			x.inputs = append(x.inputs, v)
		case slices.ContainsFunc(s.usesOf(v, v.scope), func(n *syntax.Node) bool { return n.End <= code.Start }):
			return false
		default:
			x.blanks = append(x.blanks, v)
		}
	}
	if len(outputs) == 1 {
		x.output = outputs[0]
		return x.output.typ != nil && (!x.output.blank ||
			slices.Contains(x.inputs, x.output) || s.assigns(code, x.output))
	}
	return outputs == nil
}

func isCondition(s *source, n *syntax.Node) bool {
	operator := s.Code(n.Child("operator"))
	p := s.parent[n]
	return n.Kind == "instanceof_expression" || n.Field == "condition" ||
		p.Field == "condition" && s.parent[p].Kind != "switch_expression" ||
		slices.Contains([]string{"!", "&&", "||", "==", "!=", "<", ">", "<=", ">="}, operator) ||
		slices.Contains([]string{"!", "&&", "||"}, s.Code(p.Child("operator")))
}

// typeOfValue returns the type that an expression's place asks for. Failing that, it is the one that
// the commit's method returns, if that ends in the same call or operator.
func (w *work) typeOfValue(n *syntax.Node) (typ *syntax.Node, ofCommit bool) {
	s, p := w.from, w.from.parent[n]
	switch {
	case p.Kind == "variable_declarator" && p.Child("dimensions") == nil && s.Code(s.parent[p].Child("type")) != "var":
		return s.parent[p].Child("type"), false
	case p.Kind == "return_statement" && s.around(n, "lambda_expression") == nil:
		return w.Source.Node.Child("type"), false
	case p.Kind == "assignment_expression" && s.Code(p.Child("operator")) == "=":
		name := strings.TrimPrefix(s.TypeName(p.Child("left")), "this.")
		if v, ok := s.local(s.Code(p.Child("left")), n); ok && v.brackets == "" {
			return v.typ, false
		} else if f := w.Source.Class.Fields[name]; !ok && f != nil {
			return f.Declaration.Child("type"), false
		}
	case n.Kind == "cast_expression",
		n.Kind == "object_creation_expression" && !strings.HasSuffix(s.Code(n.Child("type")), "<>"):
		return n.Child("type"), false
	case isCondition(s, n):
		return nil, false
	}
	made, statements := w.source(w.Made.Class.File), java.Parts(w.Made.Body())
	head := func(s *source, n *syntax.Node) string {
		return n.Kind + s.Code(n.Child("name")) + s.Code(n.Child("operator")) + s.TypeName(n.Child("type"))
	}
	if isVoid(w.Made) || statements == nil || java.OfKind(w.Made.Node, "type_parameters") != nil {
		return nil, false
	}
	value, typ := java.First(statements[len(statements)-1]), w.Made.Node.Child("type")
	isNew := find(typ, func(part *syntax.Node) bool {
		k := made.Resolve(made.Code(part), w.Made.Class)
		return part.Kind == "type_identifier" && k != nil && w.project.Class(k.FullName(), k.File.Path) == nil
	}) != nil
	if value == nil || isNew || head(made, value) != head(s, n) {
		return nil, false
	}
	return typ, true
}
