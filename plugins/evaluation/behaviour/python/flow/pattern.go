package flow

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

const compile = "re.compile"

// patternFunctions has the parameters of those of the module re that compile a pattern and call its method.
var patternFunctions = map[string]string{
	compile: "pattern flags", "re.match": "pattern string flags", "re.fullmatch": "pattern string flags",
	"re.search": "pattern string flags", "re.findall": "pattern string flags", "re.finditer": "pattern string flags",
	"re.split": "pattern string maxsplit flags", "re.sub": "pattern repl string count flags",
	"re.subn": "pattern repl string count flags",
}

// pattern builds a call of one of the patternFunctions. It returns zero if the arguments do not fit.
func (b *builder) pattern(id string, call *pyast.Node) register {
	names, places := strings.Fields(patternFunctions[id]), []int{}
	for i, arg := range call.Kids[1:] {
		if arg.Kind == pyast.Keyword {
			i = slices.Index(names, arg.Text)
		}
		if i < 0 || i >= len(names) || slices.Contains(places, i) {
			return 0
		}
		places = append(places, i)
	}
	if !slices.Contains(places, 0) {
		return 0
	}
	values, flags := make([]register, len(names)), len(names)-1
	values[flags] = b.constant(b.of(opNumber, "0"))
	for i, arg := range b.arguments(call.Kids[1:]) {
		values[places[i]] = arg.register
	}
	compiled := b.emit(opOperator, compile, values[0], values[flags])
	if id == compile {
		return compiled
	}
	var args []argument
	for i, r := range values[1:flags] {
		if len(args) == i {
			names[i+1] = ""
		}
		if r != 0 {
			args = append(args, argument{names[i+1], r})
		}
	}
	return b.invoke(b.emit(opMember, strings.TrimPrefix(id, "re."), compiled), args)
}

// isFlags reports whether v is made of numbers and the flags of the module re.
func isFlags(v *value) bool {
	return v.op == opNumber || v.op == opFixed && strings.HasPrefix(v.text, "re.") ||
		v.op == opPure && v.text == "flags"
}
