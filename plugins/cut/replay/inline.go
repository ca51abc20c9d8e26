package replay

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// inline puts the method's code in the place of each call, and removes it.
func (w *work) inline() error {
	m := w.Source
	uses := w.uses()
	if uses == nil {
		w.refuse("nothing calls it")
	} else if java.HasModifier(m.Node, "synchronized") {
		w.refuse("it is synchronized")
	}
	taken := map[string]bool{}
	for _, u := range uses {
		if u.node.Kind == "method_reference" || w.isRecursive(u) {
			w.refuse("it calls itself, or is passed as a method reference")
		} else if w.refusal == nil {
			x := &inlining{work: w, use: u, to: w.homeOf(u.classAt(u.node)), taken: taken}
			x.run()
		}
	}
	w.draft(w.from.File).remove(m)
	w.dropImports()
	return w.refusal
}

// inlining is that of one call.
type inlining struct {
	*work
	use use
	to  home
	c   *carrier
	// taken has the variables that earlier inlinings have declared, each with the place of its method.
	taken map[string]bool
	// bindings declare the parameters that cannot just be replaced by their arguments.
	bindings []string
	// edits are those of the method's code.
	edits []edit
}

func (x *inlining) run() {
	u, m, call := x.use, x.Source, x.use.node
	x.c = &carrier{work: x.work, from: x.from, to: x.to}
	x.bindReceiver()
	x.bindTypes()
	x.bindParameters()
	x.renameLocals()
	statements, returns := java.Parts(m.Body()), returnsIn(m.Body())
	statement := u.parent[call]
	var value *syntax.Node
	switch n := len(statements); {
	case statement.Kind == "return_statement" && u.around(call, "lambda_expression") == nil:
		x.replaceStatement(statement, statements, "")
		return
	case len(returns) == 1 && returns[0] == statements[n-1]:
		value, statements = java.First(returns[0]), statements[:n-1]
	case n == 1 && statements[0].Kind == "expression_statement" && statement.Kind == "lambda_expression":
		value, statements = java.First(statements[0]), nil
	case returns != nil && (!isVoid(m) || !x.endsVoidCaller(statement)):
		x.refuse("it returns in more than one place")
		return
	}
	if statement.Kind == "expression_statement" {
		last := ""
		if value != nil && (value.Kind == "method_invocation" || value.Kind == "object_creation_expression") {
			last = x.code(value) + ";"
		} else if value != nil && !isPlain(value) {
			x.refuse("a call drops a value that has to be computed")
		}
		x.replaceStatement(statement, statements, last)
		return
	} else if value == nil {
		x.refuse("a lambda is nothing but its call")
		return
	}
	text := x.code(value)
	// The method's type may be wider than that of what it returns, which arithmetic would show.
	if typ := x.from.Code(
		m.Node.Child("type"),
	); java.IsNumeric(typ) && typ != "int" &&
		x.from.typeOf(value).name != typ {
		if !isPrimary(value) {
			text = "(" + text + ")"
		}
		text, value = "("+typ+") "+text, &syntax.Node{Kind: "cast_expression", Children: []*syntax.Node{value}}
	}
	isWhole := slices.Contains([]string{
		"variable_declarator",
		"argument_list",
		"parenthesized_expression",
		"assignment_expression",
		"lambda_expression",
	}, statement.Kind)
	isWhole = isWhole || call.Field == "condition" && value.Kind == "binary_expression"
	if !isWhole && !isPrimary(value) {
		text = "(" + text + ")"
	}
	if len(statements)+len(x.bindings) == 0 {
		x.to.add(replace(call, text))
	} else if statement = x.statementThatStartsWith(call); statement != nil {
		x.replaceStatement(statement, statements, x.rewrite(u.source, statement, []edit{replace(call, text)}))
	} else {
		x.refuse("a call in %s is in the middle of an expression", u.Path)
	}
}

func (x *inlining) code(n *syntax.Node) string {
	return reindent(x.c.text(n, slices.Clone(x.edits)...), x.from.indentOf(n), x.use.indentOf(x.use.node))
}

// endsVoidCaller reports whether a statement is the last of a method, so that a return there skips nothing else.
func (x *inlining) endsVoidCaller(statement *syntax.Node) bool {
	body := x.use.parent[statement]
	all := java.Parts(body)
	return x.use.parent[body].Kind == "method_declaration" && all[len(all)-1] == statement
}

func (x *inlining) replaceStatement(old *syntax.Node, statements []*syntax.Node, last string) {
	lines, indent := x.bindings, x.use.indentOf(old)
	if len(statements) > 0 {
		lines = append(lines, x.code(span(statements)))
	}
	if last != "" {
		lines = append(lines, last)
	}
	text := strings.Join(lines, "\n"+indent)
	if statementsIn(x.use.parent[old]) == nil {
		text = "{\n" + indent + text + "\n" + indent + "}"
	}
	x.to.add(replace(old, text))
}

// statementThatStartsWith returns the statement in which only names and literals are read before a call, or nil.
func (x *inlining) statementThatStartsWith(call *syntax.Node) *syntax.Node {
	u := x.use
	for n := call; ; n = u.parent[n] {
		p := u.parent[n]
		if statementsIn(p) != nil && slices.Contains(statementsIn(p), n) {
			return n
		}
		isLazy := slices.Contains([]string{"&&", "||"}, u.Code(p.Child("operator"))) || p.Kind == "ternary_expression"
		if p.Kind == "lambda_expression" || strings.HasSuffix(p.Kind, "_body") || slices.Contains(loops, p.Kind) ||
			(isLazy || strings.HasSuffix(p.Kind, "_statement")) && n != java.First(p) {
			return nil
		}
		for _, earlier := range java.Parts(p) {
			if earlier.End <= n.Start && find(earlier, isValue) != nil {
				return nil
			}
		}
	}
}

// isPlain is true for what has no effect, and costs nothing to repeat.
func isPlain(n *syntax.Node) bool {
	return len(n.Children) == 0 || strings.HasSuffix(n.Kind, "_literal") ||
		n.Kind == "field_access" && isPlain(n.Child("object"))
}

func isPrimary(n *syntax.Node) bool {
	return isPlain(n) || slices.Contains([]string{
		"method_invocation", "object_creation_expression", "parenthesized_expression", "array_access", "field_access",
	}, n.Kind)
}

// fresh returns a name for a variable that the calling method does not have.
func (x *inlining) fresh(name string) string {
	caller := x.use.around(x.use.node, "method_declaration", "constructor_declaration", "class_body")
	for n, candidate := 2, name; ; n, candidate = n+1, fmt.Sprint(name, n) {
		key := fmt.Sprint(x.use.Path, caller.Start, candidate)
		isUsed := slices.ContainsFunc(find(caller, func(n *syntax.Node) bool { return x.use.Code(n) == candidate }),
			func(n *syntax.Node) bool {
				return n.Field != "field" && x.use.parent[n].Kind != "method_invocation" || x.use.isName(n)
			})
		if !x.taken[key] && !isUsed && (candidate == name || !x.from.has(x.Source.Node, candidate)) {
			x.taken[key] = true
			return candidate
		}
	}
}

func (x *inlining) bindReceiver() {
	u, receiver := x.use, x.use.node.Child("object")
	switch {
	case isStatic(x.Source):
	case receiver == nil || receiver.Kind == "this" || receiver.Kind == "super":
		if _, in, _ := u.callees(u.node); in != x.to.class || u.localBodies(u.node) != nil {
			x.c.self = in.Name + ".this"
		} else if in != x.Source.Class {
			x.c.self = "this"
		}
	case isPlain(receiver):
		x.c.self = u.Code(receiver)
	default:
		x.c.self = x.fresh(x.selfName())
		x.bindings = append(x.bindings, x.selfParameter(x.c)+" = "+u.Code(receiver)+";")
	}
}

// bindTypes refuses code that names a type variable, unless the caller has one of the same name.
func (x *inlining) bindTypes() {
	caller := x.use.around(x.use.node, "method_declaration")
	for _, p := range java.Parts(java.OfKind(x.Source.Node, "type_parameters")) {
		name := x.from.Code(java.OfKind(p, "type_identifier"))
		if x.from.has(x.Source.Body(), name) && !x.use.has(java.OfKind(caller, "type_parameters"), name) {
			x.refuse("its code names the type variable %s", name)
		}
	}
}

func (x *inlining) bindParameters() {
	s, u, args := x.from, x.use, arguments(x.use.node)
	for i, v := range s.declared(x.Source.Node.Child("parameters")) {
		uses, typ, value := s.usesOf(v, x.Source.Body()), x.c.text(v.typ)+v.brackets, ""
		if x.Source.Parameters[i].Varargs && (len(args) != i+1 || !strings.HasSuffix(u.typeOf(args[i]).name, "[]")) {
			if value = "new " + typ + " {"; len(args) > i {
				value += u.Code(span(args[i:]))
			}
			value += "}"
		} else if value = u.Code(args[i]); x.canStandFor(args[i], v, uses) {
			if !isPrimary(args[i]) {
				value = "(" + value + ")"
			}
			for _, n := range uses {
				x.edits = append(x.edits, replace(n, value))
			}
			continue
		}
		name := x.fresh(s.Code(v.name))
		if v.final {
			typ = "final " + typ
		}
		x.bindings = append(x.bindings, typ+" "+name+" = "+value+";")
		for _, n := range uses {
			x.edits = append(x.edits, replace(n, name))
		}
	}
}

// canStandFor reports whether an argument means the same at each use of its parameter.
func (x *inlining) canStandFor(arg *syntax.Node, v variable, uses []*syntax.Node) bool {
	s, u := x.from, x.use
	if slices.ContainsFunc(uses, s.isAssigned) {
		return false
	}
	// Another type may pick another overload, or another arithmetic.
	have, want := java.ErasedType(u.typeOf(arg).name), java.ErasedType(s.Code(v.typ)+v.brackets)
	if have != want && (java.IsNumeric(want) || arg.Kind == "null_literal" || arg.Kind == "lambda_expression" ||
		arg.Kind == "method_reference" || have != "" && slices.ContainsFunc(uses, x.isOverloadedArgument)) {
		return false
	}
	if _, isLocal := u.local(
		u.Code(arg),
		arg,
	); isLocal || arg.Kind == "this" || strings.HasSuffix(arg.Kind, "_literal") ||
		arg.Kind == "true" ||
		arg.Kind == "false" ||
		isPlain(arg) && java.SimpleName(u.Code(arg)) == strings.ToUpper(java.SimpleName(u.Code(arg))) {
		return true
	}
	// Anything else must still be worked out once, and before all other work.
	if len(uses) != 1 || x.bindings != nil || !holds(java.First(x.Source.Body()), uses[0]) ||
		slices.ContainsFunc(
			arguments(u.node),
			func(other *syntax.Node) bool { return other != arg && !isPlain(other) },
		) {
		return false
	}
	return find(x.Source.Body(), func(n *syntax.Node) bool {
		isLazy := n.Kind == "lambda_expression" || n.Kind == "ternary_expression" || n.Kind == "class_body" ||
			strings.HasSuffix(n.Kind, "_statement") && n.Kind != "return_statement" &&
				n.Kind != "expression_statement" ||
			slices.Contains([]string{"&&", "||"}, s.Code(n.Child("operator")))
		return isValue(n) && n.End <= uses[0].Start || isLazy && holds(n, uses[0])
	}) == nil
}

func (x *inlining) isOverloadedArgument(n *syntax.Node) bool {
	list := x.from.parent[n]
	if list.Kind != "argument_list" {
		return false
	}
	call := x.from.parent[list]
	if call.Kind != "method_invocation" {
		return true
	}
	found, _, _ := x.from.callees(call)
	return len(found) != 1
}

// renameLocals keeps the method's variables apart from the caller's, and its fields from being hidden by those.
func (x *inlining) renameLocals() {
	s, body := x.from, x.Source.Body()
	names := map[string]string{}
	for _, n := range find(body, func(n *syntax.Node) bool { return n.Kind == "identifier" }) {
		text, p := s.Code(n), s.parent[n]
		v, isLocal := s.local(text, n)
		declares := n.Field == "name" && slices.Contains([]string{
			"variable_declarator", "formal_parameter", "catch_formal_parameter", "resource", "enhanced_for_statement",
			"instanceof_expression",
		}, p.Kind) || n.Field == "parameters" || p.Kind == "inferred_parameters"
		_, isHidden := x.use.local(text, x.use.node)
		switch {
		case declares || s.isName(n) && isLocal && holds(body, v.name):
			if names[text] == "" {
				names[text] = x.fresh(text)
			}
			x.edits = append(x.edits, replace(n, names[text]))
		case s.isName(n) && !isLocal && isHidden && x.c.self == "":
			if f, _ := s.field(n); f != nil && !f.Is("static") {
				x.edits = append(x.edits, replace(n, "this."+text))
			} else if f != nil {
				x.edits = append(x.edits, replace(n, x.nameOf(f.Class, s.File, x.to)+"."+text))
			}
		}
	}
}
