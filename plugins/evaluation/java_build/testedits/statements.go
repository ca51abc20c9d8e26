package testedits

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

// run steps through a statement, and reports whether it never completes.
func (r *interpreter) run(n *syntax.Node) (ends bool) {
	if n == nil || r.exhausted() {
		return false
	}
	switch n.Kind {
	case "block", "constructor_body":
		defer r.openScope()()
		return slices.ContainsFunc(java.Parts(n), r.run)
	case "local_variable_declaration":
		for _, d := range java.Parts(n) {
			if d.Kind == "variable_declarator" {
				r.declare(d.Child("name"), n.Child("type"), r.evalIf(d.Child("value")))
			}
		}
	case "if_statement":
		condition := r.eval(n.Child("condition"))
		return r.fork(
			branch{condition, func() bool { return r.run(n.Child("consequence")) }},
			branch{not(condition), func() bool { return r.run(n.Child("alternative")) }})
	case "for_statement", "enhanced_for_statement", "while_statement", "do_statement":
		r.loop(n)
	case "switch_expression":
		r.choose(n)
	case "try_statement", "try_with_resources_statement":
		return r.try(n)
	case "return_statement", "yield_statement":
		r.leave(n.Kind, r.evalIf(java.First(n)))
		return true
	case "break_statement", "continue_statement":
		r.leave(n.Kind, nil)
		return true
	case "throw_statement":
		if t := r.eval(java.First(n)); t.kind == kindObject && isAssertionError(t.text) {
			r.record(n, kindFail)
		}
		r.aborted = len(r.guards)
		return true
	case "assert_statement":
		r.holds(n, r.eval(java.First(n)))
	case "labeled_statement", "synchronized_statement":
		if all := java.Parts(n); len(all) > 0 {
			return r.run(all[len(all)-1])
		}
	case "explicit_constructor_invocation":
		r.chainConstructor(n)
	case "class_declaration":
		c := r.frame.class.LocalClass(n)
		r.callbacks(c, newObject(c.Name, c), true)
	case "expression_statement":
		r.discard(r.eval(java.First(n)))
	default:
		if strings.HasSuffix(n.Kind, "_expression") || n.Kind == "method_invocation" {
			r.eval(n)
		}
	}
	return false
}

func (r *interpreter) leave(kind string, value *term) {
	taken := yes
	for _, guard := range r.guards[r.frame.base:] {
		taken = binaryOp("&&", taken, guard)
	}
	r.frame.exits = append(r.frame.exits, exit{kind, taken, value})
}

// endJumps ends the jumps of some kinds that were made since a mark, and returns them.
func (r *interpreter) endJumps(mark int, kinds ...string) (ended []exit) {
	rest := slices.DeleteFunc(r.frame.exits[mark:], func(e exit) bool {
		if slices.Contains(kinds, e.kind) {
			ended = append(ended, e)
		}
		return slices.Contains(kinds, e.kind)
	})
	r.frame.exits = r.frame.exits[:mark+len(rest)]
	return ended
}

// branch is one of several paths. Its run may be nil.
type branch struct {
	guard *term
	run   func() (ends bool)
}

// fork takes each path that can be taken, from the same state, and merges what they assign.
func (r *interpreter) fork(branches ...branch) (ends bool) {
	branches = slices.DeleteFunc(branches, func(b branch) bool { return b.guard.is(no) })
	if len(branches) == 1 && branches[0].guard.is(yes) {
		return branches[0].run != nil && branches[0].run()
	}
	outer, start := r.writes, r.visited
	var results []map[*variable]*term
	var guards []*term
	for _, b := range branches {
		r.writes, r.guards = map[*variable]*term{}, append(r.guards, b.guard)
		ended := b.run != nil && b.run()
		r.guards = r.guards[:len(r.guards)-1]
		for v, old := range r.writes {
			// A variable of the branch's own has no value on the other paths.
			if v.born > start {
				delete(r.writes, v)
			} else {
				v.value, r.writes[v] = old, v.value
			}
		}
		if !ended || len(r.writes) > 0 {
			results, guards = append(results, r.writes), append(guards, b.guard)
		}
		ends = (ends || b.guard == branches[0].guard) && ended
	}
	r.writes = outer
	written := map[*variable]*term{}
	for _, result := range results {
		maps.Copy(written, result)
	}
	for v := range written {
		var values []*term
		for _, result := range results {
			value, set := result[v]
			if !set {
				value = v.value
			}
			values = append(values, value)
		}
		r.noteChoice(r.frame.body, guards, values)
		r.set(v, either(values...))
	}
	return ends
}

// maybe runs code that may or may not be reached.
func (r *interpreter) maybe(guard *term, run func()) {
	r.fork(branch{guard, func() bool { run(); return false }}, branch{unknown, nil})
}

func (r *interpreter) loop(n *syntax.Node) {
	defer r.openScope()()
	mark := len(r.frame.exits)
	defer r.endJumps(mark, "break_statement", "continue_statement")
	var updates []*syntax.Node
	for _, c := range n.Children {
		switch c.Field {
		case "init":
			r.run(c)
		case "update":
			updates = append(updates, c)
		}
	}
	over := yes
	if n.Kind == "enhanced_for_statement" {
		if over = r.eval(n.Child("value")); isEmpty(over) {
			return
		}
		r.declare(n.Child("name"), n.Child("type"), operator("element", over))
	} else if condition := n.Child("condition"); condition != nil && n.Kind != "do_statement" {
		checks, steps := len(r.checks), len(r.steps)
		if r.eval(condition).is(no) {
			return
		}
		r.checks, r.steps = r.checks[:checks], r.steps[:steps]
	}
	// What the loop assigns has no one value inside it.
	n.Walk(func(c *syntax.Node) bool {
		target := c.Child("left")
		if c.Kind == "update_expression" {
			target = java.First(c)
		} else if c.Kind != "assignment_expression" {
			return true
		}
		if v := r.frame.scope.find(r.file().Code(target)); v != nil && v.value != nil && !v.value.isOperator("varies") {
			r.set(v, operator("varies", v.value))
		}
		return true
	})
	if n.Kind == "do_statement" {
		r.run(n.Child("body"))
		r.eval(n.Child("condition"))
		return
	}
	if condition := n.Child("condition"); condition != nil {
		over = r.eval(condition)
	}
	r.maybe(operator("loop", over), func() {
		r.run(n.Child("body"))
		for _, update := range updates {
			r.noteEffect(update, "next", r.eval(update))
		}
	})
}

func isEmpty(t *term) bool {
	switch {
	case t.isOperator("{}"):
		return len(t.args) == 0
	case t.isOperator("new[]"):
		return len(t.args) == 1 && t.args[0].is(literal("0", ""))
	}
	return t.isMatcher() && len(t.args) == 1 &&
		(strings.HasPrefix(t.text, "empty") || t.text == "of" || t.text == "asList")
}

// choose steps through a switch, and returns its value.
func (r *interpreter) choose(n *syntax.Node) *term {
	subject, mark := r.eval(n.Child("condition")), len(r.frame.exits)
	known := subject.kind == kindLiteral || subject.isEnumLike()
	groups := java.Parts(n.Child("body"))
	var branches []branch
	var values []*term
	rest := branch{yes, nil}
	for i, group := range groups {
		run := func() bool {
			for _, g := range groups[i:] {
				for _, s := range java.Parts(g) {
					if g.Kind == "switch_rule" && s.Kind == "expression_statement" {
						values = append(values, r.eval(java.First(s)))
						r.noteEffect(s, "case", values[len(values)-1])
					} else if r.run(s) {
						return false
					}
				}
				if g.Kind == "switch_rule" {
					break
				}
			}
			return false
		}
		guard := no
		for _, label := range java.Parts(group) {
			if label.Kind != "switch_label" {
				continue
			} else if java.OfKind(label, "default") != nil {
				rest.run = run
			}
			for _, value := range java.Parts(label) {
				v := r.eval(value)
				if known {
					guard = binaryOp("||", guard, truth(v.is(subject)))
				} else {
					guard = binaryOp("||", guard, operator("==", subject, v))
				}
			}
		}
		branches, rest.guard = append(branches, branch{guard, run}), binaryOp("&&", rest.guard, not(guard))
	}
	r.fork(append(branches, rest)...)
	for _, e := range r.endJumps(mark, "break_statement", "yield_statement") {
		values = append(values, e.value)
	}
	return orUnknown(either(values...))
}

func orUnknown(t *term) *term {
	if t == nil {
		return unknown
	}
	return t
}
