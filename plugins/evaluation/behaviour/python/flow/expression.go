package flow

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

func (b *builder) expressions(nodes []*pyast.Node) []register {
	out := make([]register, len(nodes))
	for i, n := range nodes {
		out[i] = b.expression(n)
	}
	return out
}

func (b *builder) expression(n *pyast.Node) register {
	if misparsed(n) {
		return b.unknown("operators without brackets")
	}
	n = b.respell(n)
	if v := b.literal(n); v != nil {
		return b.constant(v)
	}
	switch n.Kind {
	case pyast.Name:
		return b.read(n)
	case pyast.Attribute:
		if m := b.meaning(n); m.ID != "" || m.Value != nil {
			return b.global(n, m)
		}
		return b.attribute(n, b.frame.scope.Attribute(n), b.expression(n.Kids[0]))
	case pyast.Call:
		r, _ := b.call(n, "")
		return r
	case "await", pyast.Yield:
		return b.suspend(n)
	case pyast.Binary, pyast.Unary:
		return b.emit(opOperator, n.Text, b.expressions(n.Kids)...)
	case pyast.Subscript:
		return b.emit(opSubscript, "", b.expressions(n.Kids)...)
	case pyast.Slice:
		return b.slice(n)
	case pyast.Not:
		return b.decided(func(yes, no *step) { b.condition(n, yes, no) })
	case pyast.Boolean, pyast.Ternary:
		return b.either(n)
	case pyast.Compare:
		return b.comparison(n)
	case "named_expression":
		r := b.expression(n.Kids[1])
		b.write(n.Kids[0], r)
		return r
	}
	return b.display(n)
}

// misparsed reports whether the grammar may have grouped operators otherwise than Python does.
func misparsed(n *pyast.Node) bool {
	return slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool {
		return !k.Parenthesized && (n.Is(pyast.Binary, "&") && k.Is(pyast.Binary, "^") ||
			n.Kind == "await" && k.Kind == pyast.Binary ||
			(n.Kind == pyast.Ternary || n.Kind == pyast.Boolean) && k.Kind == "named_expression")
	})
}

// display builds a container, a string or a function.
func (b *builder) display(n *pyast.Node) register {
	switch n.Kind {
	case pyast.Tuple, pyast.List, "set", "dictionary":
		return b.container(n.Kind, n.Kids)
	case "list_comprehension", "set_comprehension", "dictionary_comprehension":
		return b.collect(strings.TrimSuffix(n.Kind, "_comprehension"), n)
	case generator:
		return b.generator(n)
	case pyast.Lambda:
		return b.nested(n)
	case pyast.FString:
		return b.text(n.Kids...)
	}
	return b.unknown(n.Kind)
}

// text builds the parts of an f-string. As an idiom it formats them at its end, as % and format do.
func (b *builder) text(parts ...*pyast.Node) register {
	out, late := make([]register, len(parts)), []func(){}
	for i, part := range parts {
		if part.Kind != pyast.Field {
			out[i] = b.expression(part)
			continue
		}
		if b.idioms && part.Text == "" && len(part.Kids) == 1 && part.Kids[0].Kind == pyast.Call {
			part = append(b.textParts(part.Kids[0]), part)[0] // {repr(x)} is {x!r}.
		}
		args := append(b.expressions(part.Kids), b.constant(b.of(opString, "")))[:2]
		if format := func() { out[i] = b.emit(opField, part.Text, args...) }; b.idioms {
			late = append(late, format)
		} else {
			format()
		}
	}
	for _, format := range late {
		format()
	}
	return b.emit(opText, "", out...)
}

func (b *builder) container(kind string, items []*pyast.Node) register {
	text, args := spelt(b.arguments(items))
	switch {
	case spreads(items):
		return b.emit(opOperator, kind+text, args...)
	case kind == pyast.Tuple:
		return b.emit(opTuple, "", args...)
	}
	return b.emit(opNew, kind, args...)
}

func (b *builder) slice(n *pyast.Node) register {
	none, given := b.constant(b.none), b.expressions(n.Kids)
	args := []register{none, none, none}
	for i, part := range strings.Split(n.Text, ":") {
		if part != "" {
			args[i], given = given[0], given[1:]
		}
	}
	return b.emit(opSlice, "", args...)
}

// suspend builds an await or a yield.
func (b *builder) suspend(n *pyast.Node) register {
	how := strings.TrimSpace(n.Kind + " " + n.Text)
	var r register
	var inlined bool
	switch {
	case len(n.Kids) == 0:
		r = b.constant(b.none)
	case n.Kids[0].Kind == pyast.Call && how != pyast.Yield:
		r, inlined = b.call(n.Kids[0], how)
	default:
		r = b.expression(n.Kids[0])
	}
	if inlined {
		return r
	}
	return b.emit(opChange, how, r)
}

// when goes on if a condition holds, and else leaves for a step.
func (b *builder) when(n *pyast.Node, no *step) {
	yes := b.label()
	b.condition(n, yes, no)
	b.last = yes
}

func (b *builder) condition(n *pyast.Node, yes, no *step) {
	switch n.Kind {
	case pyast.Not:
		b.condition(n.Kids[0], no, yes)
	case pyast.Constant: // So that the lines behind it are not reported.
		b.jump(map[bool]*step{true: yes, false: no}[n.Text == "True" || n.Text == "..."])
	default:
		b.branch(b.emit(opTruth, "", b.expression(n)), yes, no)
	}
}

// decided gives True or False, as a test turns out.
func (b *builder) decided(test func(yes, no *step)) register {
	r, yes, no, end := b.register(), b.label(), b.label(), b.label()
	test(yes, no)
	for i, outcome := range []*step{yes, no} {
		b.last = outcome
		b.copy(r, b.constant(b.boolean(i == 0)))
		b.jump(end)
	}
	b.last = end
	return r
}

// either builds an "and", an "or" or a Ternary.
func (b *builder) either(n *pyast.Node) register {
	r, second, end := b.register(), b.label(), b.label()
	if n.Kind == pyast.Ternary {
		b.when(n.Kids[1], second)
		b.copy(r, b.expression(n.Kids[0]))
		b.jump(end)
	} else {
		yes, no := second, end
		if n.Text == "or" {
			yes, no = no, yes
		}
		b.copy(r, b.expression(n.Kids[0]))
		b.branch(b.emit(opTruth, "", r), yes, no)
	}
	b.last = second
	b.copy(r, b.expression(n.Kids[len(n.Kids)-1]))
	b.reach(end)
	return r
}

func (b *builder) comparison(n *pyast.Node) register {
	operators := strings.ReplaceAll(strings.ReplaceAll(n.Text, "not,in", "not in"), "is,not,", "is not,")
	if rest, cut := strings.CutSuffix(operators, "is,not"); cut {
		operators = rest + "is not"
	}
	r, end, left := b.register(), b.label(), b.expression(n.Kids[0])
	for i, operator := range strings.Split(operators, ",") {
		if i > 0 {
			b.unless(b.emit(opTruth, "", r), end)
		}
		right := b.expression(n.Kids[i+1])
		b.copy(r, b.compare(operator, left, right))
		left = right
	}
	b.reach(end)
	return r
}

func (b *builder) compare(operator string, left, right register) register {
	switch operator {
	case "==", "!=":
		return b.emit(opEqual, operator, left, right)
	case "<", "<=":
		return b.emit(opRead, operator, left, right)
	case ">", ">=":
		return b.emit(opRead, "<"+operator[1:], right, left)
	}
	test := opIn
	if strings.HasPrefix(operator, "is") {
		test = opIs
	}
	return b.decided(func(yes, no *step) {
		if strings.Contains(operator, "not") {
			yes, no = no, yes
		}
		b.branch(b.emit(test, "", left, right), yes, no)
	})
}
