package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
)

func (r *interpreter) try(n *syntax.Node) (ends bool) {
	defer r.openScope()()
	start, firstStep, guards := len(r.checks), len(r.steps), len(r.guards)
	for _, resource := range java.Parts(n.Child("resources")) {
		if value := resource.Child("value"); value != nil {
			r.declare(resource.Child("name"), resource.Child("type"), r.eval(value))
		}
	}
	mark := len(r.frame.exits)
	r.aborted = -1
	ends = r.run(n.Child("body"))
	end, subject, steps := len(r.checks), r.lastCall, r.steps[firstStep:]
	// try { ...; fail(); } catch (E e) { ... } expects an exception.
	expects := end > start && r.checks[end-1].kind == kindFail && r.aborted == guards
	tail := slices.Clone(r.frame.exits[mark:])
	r.frame.exits = r.frame.exits[:mark]
	defer func() { r.frame.exits = append(r.frame.exits, tail...) }()

	for _, clause := range java.Parts(n) {
		if clause.Kind != "catch_clause" {
			continue
		}
		parameter := java.OfKind(clause, "catch_formal_parameter")
		var types []*term
		for _, typ := range java.Parts(java.OfKind(parameter, "catch_type")) {
			types = append(types, classLiteral(r.file().Code(typ)))
		}
		swallows := r.catch(clause, parameter, types, expects)
		if !swallows {
			continue
		}
		ends = false
		for _, typ := range types {
			swallow(steps, typ)
		}
		for _, c := range r.checks[start:end] {
			for _, typ := range types {
				if c.kind != kindFail || !expects || hidesFailures(typ) {
					c.guard(operator("catch", typ))
				}
			}
		}
		if expects && !slices.ContainsFunc(types, hidesFailures) {
			if c := r.checks[end-1]; c.kind == kindFail {
				c.kind, c.operands = kindThrows, []*term{either(types...), orUnknown(subject)}
			} else {
				c.operands[0] = either(append(types, c.operands[0])...)
			}
		}
	}
	if r.run(java.OfKind(java.OfKind(n, "finally_clause"), "block")) && r.aborted != guards {
		for _, c := range r.checks[start:end] {
			c.guard(operator("catch", classLiteral("Throwable")))
		}
		swallow(steps, classLiteral("Throwable"))
		return true
	}
	return ends
}

// catch steps through a catch clause, and reports whether the test goes on after it.
func (r *interpreter) catch(clause, parameter *syntax.Node, types []*term, expected bool) (swallows bool) {
	run := func() {
		defer r.openScope()()
		if parameter != nil {
			r.declare(parameter.Child("name"), java.First(java.OfKind(parameter, "catch_type")), thrown)
		}
		start := len(r.checks)
		r.aborted = -1
		r.run(clause.Child("body"))
		if swallows = r.aborted != len(r.guards); !swallows {
			// Failing here says no more than the exception would.
			kept := slices.DeleteFunc(r.checks[start:], func(c *check) bool { return c.kind == kindFail })
			r.checks = r.checks[:start+len(kept)]
		}
	}
	if expected {
		run()
	} else {
		r.maybe(operator("caught", types...), run)
	}
	return swallows
}

func classLiteral(typ string) *term {
	return operator("class", name(java.ErasedType(typ))).typed("Class", nil)
}

func isAssertionError(typ string) bool {
	return strings.HasPrefix(typ, "Assertion") || typ == "ComparisonFailure"
}

// hidesFailures reports whether catching a type catches a failed assertion too.
func hidesFailures(typ *term) bool {
	text := typ.args[0].text
	return text == "Throwable" || text == "Error" || isAssertionError(text)
}
