package replay

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// write makes the method of an extraction, and puts its call in the code's place.
func (w *work) write(x extraction, to home) {
	s, first, isMoved := w.from, x.code.Children[0], to.class != w.Source.Class
	c := &carrier{work: w, from: s, to: to}
	if isMoved {
		c.self = w.selfName()
	}
	step := w.stepIn(to)
	var body, parameters, args []string
	declare := func(v variable) string {
		if v.final {
			return "final " + c.text(v.typ) + v.brackets + " " + s.Code(v.name)
		}
		return c.text(v.typ) + v.brackets + " " + s.Code(v.name)
	}
	for _, v := range x.blanks {
		body = append(body, declare(v)+";")
	}
	code := reindent(c.text(x.code), s.indentOf(first), "")
	if x.isValue {
		code = "return " + code + ";"
	}
	if body = append(body, code); x.output.name != nil {
		body = append(body, "return "+s.Code(x.output.name)+";")
	}
	w.sortLikeCommit(x.inputs)
	for _, v := range x.inputs {
		parameters, args = append(parameters, declare(v)), append(args, s.Code(v.name))
	}
	if c.usesSelf {
		parameters, args = append([]string{w.selfParameter(c)}, parameters...), append([]string{"this"}, args...)
	}
	name := w.Made.Name
	for w.clashes(to, name, len(args)) || !isMoved && w.heirWith(name, to.class) != "" && w.Source.Class.IsInterface() {
		name = "do" + capitalise(name)
	}
	head := w.resultType(x, c) + " " + name + "(" + strings.Join(parameters, ", ") + ")" + w.throws(x, c)
	text := head + " {\n" + step + reindent(strings.Join(body, "\n"), "", step) + "\n}"
	text = w.typeParameters(c, text, isMoved) + text
	call := name + "(" + strings.Join(args, ", ") + ")"
	own := w.homeOf(w.Source.Class)
	if isMoved {
		call = w.nameOf(to.class, to.File, own) + "." + call
		w.addStatic(to, visibility(to, own.Package != to.Package)+"static "+text)
	} else {
		indent := s.indentOf(w.Source.Node)
		own.add(insert(w.Source.Node.End, "\n\n"+indent+reindent(w.modifiers(first)+text, "", indent)))
	}
	call = w.statement(x, call)
	if indent := s.indentOf(first); !x.isValue && first.Field == "alternative" {
		call = "{\n" + indent + s.step() + reindent(call, "", s.step()) + "\n" + indent + "}"
	}
	own.add(replace(x.code, call))
}

// statement is what stands in the place of the code.
func (w *work) statement(x extraction, call string) string {
	s, v := w.from, x.output
	switch all := java.Parts(w.Source.Body()); {
	case x.isValue:
		return call
	case x.returns && !isVoid(w.Source):
		return "return " + call + ";"
	case x.returns && x.code.End != all[len(all)-1].End:
		return call + ";\n" + s.indentOf(x.code) + "return;"
	case v.name == nil:
		return call + ";"
	}
	text := s.Code(v.name) + " = " + call + ";"
	if holds(x.code, v.name) {
		if text = s.Code(v.typ) + v.brackets + " " + text; v.final {
			text = "final " + text
		}
	}
	return text
}

func (w *work) modifiers(code *syntax.Node) string {
	static := isStatic(w.Source) || w.from.around(code, "explicit_constructor_invocation") != nil
	switch isInterface := w.Source.Class.IsInterface(); {
	case isInterface && static:
		return "static "
	case isInterface:
		return "default "
	case static:
		return "private static "
	}
	return "private "
}

func visibility(h home, toOtherPackages bool) string {
	if toOtherPackages && !h.class.IsInterface() {
		return "public "
	}
	return ""
}

func (w *work) sortLikeCommit(inputs []variable) {
	place := func(v variable) int {
		name := w.from.Code(v.name)
		i := slices.IndexFunc(w.Made.Parameters, func(p java.Parameter) bool { return p.Name == name })
		if i < 0 {
			return len(w.Made.Parameters) + v.name.Start
		}
		return i
	}
	slices.SortFunc(inputs, func(a, b variable) int { return cmp.Compare(place(a), place(b)) })
}

func (w *work) resultType(x extraction, c *carrier) string {
	switch {
	case x.ofCommit:
		return w.commitsType(x.typ, c.to)
	case x.typ != nil:
		return c.text(x.typ) + x.output.brackets
	case x.isValue:
		return "boolean"
	}
	return "void"
}

// commitsType writes a type of the commit's method for a home in the parent.
func (w *work) commitsType(typ *syntax.Node, to home) string {
	made := w.source(w.Made.Class.File)
	var edits []edit
	for _, n := range find(typ, func(n *syntax.Node) bool { return n.Kind == "type_identifier" }) {
		if p := made.parent[n]; p.Kind == "scoped_type_identifier" && n != java.First(p) {
			continue
		}
		owners, _ := made.Imports.Owners(made.Code(n))
		if k := made.Resolve(made.Code(n), w.Made.Class); k != nil {
			if old := w.project.Class(k.FullName(), k.File.Path); old != nil {
				edits = append(edits, replace(n, w.nameOf(old, w.from.File, to)))
			}
		} else if owners != nil && to.importOf(made.Code(n)) == "" {
			to.imports[owners[0]+"."+made.Code(n)] = true
		}
	}
	return w.rewrite(made, typ, edits)
}

// throws lists what the code's place lets it throw. To declare too much there is harmless, and
// what a library's method throws is not known. In a lambda, only the commit can tell.
func (w *work) throws(x extraction, c *carrier) string {
	s, n := w.from, x.code.Children[0]
	var all []string
	add := func(name string) {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	for ; n != w.Source.Node && s.parent[n].Kind != "lambda_expression"; n = s.parent[n] {
		if p := s.parent[n]; strings.HasPrefix(p.Kind, "try_") && (n.Field == "body" || n.Field == "resources") {
			for _, clause := range p.Children {
				caught := java.OfKind(java.OfKind(clause, "catch_formal_parameter"), "catch_type")
				for _, typ := range java.Parts(caught) {
					add(c.text(typ))
				}
			}
		}
	}
	if n == w.Source.Node {
		for _, typ := range java.Parts(java.OfKind(n, "throws")) {
			add(c.text(typ))
		}
	} else {
		for _, typ := range java.Parts(java.OfKind(w.Made.Node, "throws")) {
			add(w.commitsType(typ, c.to))
		}
	}
	if all == nil {
		return ""
	}
	return " throws " + strings.Join(all, ", ")
}

// selfName is a free name for a parameter that stands for the source method's object.
func (w *work) selfName() string {
	name := uncapitalise(w.Source.Class.Name)
	for w.from.has(w.Source.Node, name) || len(name) <= len("synchronized") && !strings.ContainsFunc(name, isUpper) {
		name = "the" + capitalise(name) // A single word may be a keyword.
	}
	return name
}

func isUpper(r rune) bool { return isCapitalised(string(r)) }

func (w *work) selfParameter(c *carrier) string {
	var names []string
	for _, p := range java.Parts(java.OfKind(w.Source.Class.Node, "type_parameters")) {
		names = append(names, w.from.Code(java.OfKind(p, "type_identifier")))
	}
	typ := w.nameOf(w.Source.Class, w.from.File, c.to)
	if names != nil {
		typ += "<" + strings.Join(names, ", ") + ">"
	}
	return typ + " " + c.self
}

// typeParameters declares the type variables that a new method's text has: the source method's, and
// for a static one in another class also those of the source's class.
func (w *work) typeParameters(c *carrier, text string, ofClass bool) string {
	candidates := java.Parts(java.OfKind(w.Source.Node, "type_parameters"))
	if ofClass && !isStatic(w.Source) {
		candidates = append(java.Parts(java.OfKind(w.Source.Class.Node, "type_parameters")), candidates...)
	}
	declared := make([]string, len(candidates))
	for range candidates { // A bound may name another of them.
		for i, p := range candidates {
			if declared[i] == "" && mentions(text, w.from.Code(java.OfKind(p, "type_identifier"))) {
				declared[i] = c.text(p)
				text += " " + declared[i]
			}
		}
	}
	if declared = slices.DeleteFunc(declared, func(d string) bool { return d == "" }); len(declared) == 0 {
		return ""
	}
	return "<" + strings.Join(declared, ", ") + "> "
}
