package cut

import (
	"slices"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// splice puts the commit's calls of an extracted method into the parent's source method, in place
// of the very code that they stand for. The commit's other edits to that method then stay out.
// It reports whether there was such a place.
func (c *commit) splice(source, helper *decl) bool {
	if source.kind != methodDecl || source.removed() || helper.kind != methodDecl || !helper.added() {
		return false
	}
	old, now, made := source.on[before], source.on[after], helper.on[after]
	if old.method.Body() == nil || made.method.Body() == nil || old.has("static") != now.has("static") ||
		!canStandIn(made, old) {
		return false
	}
	places := java.Extractions(made.method, now.method, old.method)
	slices.SortStableFunc(places, func(a, b java.Extraction) int { return a.Code[0].Start - b.Code[0].Start })
	calls, text, done := *now, "", old.start
	calls.code, calls.uses = nil, nil
	for _, p := range places {
		first, last := p.Code[0], p.Code[len(p.Code)-1]
		call := now.file.Code(p.Call)
		if p.Value == nil && made.node.Child("type").Kind == "void_type" && !declaresForLater(old, p.Code) {
			call += ";"
		} else if p.Value != first {
			continue
		}
		if first.Start >= done {
			text, done = text+string(old.file.Text[done:first.Start])+call, last.End
			calls.code = append(calls.code, p.Call)
		}
	}
	if len(calls.code) == 0 {
		return false
	}
	source.spliced = text + old.text[done-old.start:]
	// The calls have needs of their own, such as an import.
	stand := &decl{kind: blockDecl, on: [2]*version{&calls, &calls}, file: source.file, parent: source.parent}
	c.decls = append(c.decls, stand)
	c.take(stand)
	return true
}

// canStandIn reports whether a call of helper compiles, and does the same, wherever source has its code.
func canStandIn(helper, source *version) bool {
	allowed := source.thrown()
	if !slices.Contains(allowed, "Throwable") && !slices.Contains(allowed, "Exception") &&
		slices.ContainsFunc(helper.thrown(), func(name string) bool { return !slices.Contains(allowed, name) }) {
		return false
	}
	read, assigned, leaves := map[string]bool{}, map[string]bool{}, false
	body := helper.method.Body()
	body.Walk(func(n *syntax.Node) bool {
		switch n.Kind {
		case "identifier":
			read[helper.file.Code(n)] = true
		case "assignment_expression", "update_expression":
			assigned[helper.file.Code(java.First(n))] = true
		case "return_statement":
			leaves = leaves || n != java.First(body)
		}
		return true
	})
	// The argument for an unused parameter may be a variable that only the commit has.
	return !leaves && !slices.ContainsFunc(helper.method.Parameters, func(p java.Parameter) bool {
		return !read[p.Name] || assigned[p.Name]
	})
}

func (v *version) thrown() (names []string) {
	for _, n := range java.Parts(java.OfKind(v.node, "throws")) {
		names = append(names, java.SimpleName(v.file.TypeName(n)))
	}
	return names
}

// declaresForLater reports whether some statements of a method declare a variable that is named after them.
func declaresForLater(v *version, statements []*syntax.Node) (used bool) {
	var names []string
	for _, s := range statements {
		for _, part := range java.Parts(s) {
			if part.Kind == "variable_declarator" {
				names = append(names, v.file.Code(part.Child("name")))
			}
		}
	}
	v.node.Walk(func(n *syntax.Node) bool {
		used = used || n.Kind == "identifier" && n.Start >= statements[len(statements)-1].End &&
			slices.Contains(names, v.file.Code(n))
		return !used
	})
	return used
}
