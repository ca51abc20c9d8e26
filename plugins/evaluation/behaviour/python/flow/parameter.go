package flow

import (
	"fmt"
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

type parameter struct {
	node        *pyast.Node
	name, stars string
	// positional and keyword say how one without stars may be passed.
	positional, keyword bool
}

// parameters is nil for anything but a function or a lambda.
func parameters(n *pyast.Node) (out []parameter) {
	if n.Kind != pyast.Func && n.Kind != pyast.Lambda {
		return nil
	}
	starred := false
	for _, k := range n.Kids[0].Kids {
		name := strings.TrimLeft(k.Text, "*")
		stars := strings.TrimSuffix(k.Text, name)
		starred = starred || stars != ""
		if name == "/" {
			for i := range out {
				out[i].keyword = false
			}
		} else if name != "" {
			out = append(out, parameter{k, name, stars, !starred, stars == ""})
		}
	}
	return out
}

func (c Code) shared(parameter string) string {
	if name, renamed := c.Parameters[parameter]; renamed {
		return name
	}
	return parameter
}

// bind returns the value of each parameter of a function, or zero for a default that is not known.
// It returns nil if the arguments do not fit, or have stars.
func (b *builder) bind(code Code, args []argument) []register {
	params := parameters(code.Node)
	values, extra := make([]register, len(params)), map[string][]register{}
	for i, arg := range args {
		at := slices.IndexFunc(params, func(p parameter) bool { return p.keyword && p.name == arg.name })
		switch {
		case strings.HasPrefix(arg.name, "*") || at >= 0 && values[at] != 0:
			return nil
		case at >= 0:
			values[at] = arg.register
		case arg.name != "":
			extra["**"] = append(extra["**"], b.constant(b.of(opString, arg.name)), arg.register)
		case i < len(params) && params[i].positional:
			values[i] = arg.register
		default:
			extra["*"] = append(extra["*"], arg.register)
		}
	}
	for i, p := range params {
		switch {
		case p.stars == "*":
			values[i] = b.emit(opTuple, "", extra["*"]...)
		case p.stars == "**":
			values[i] = b.emit(opNew, "dictionary", extra["**"]...)
		case values[i] != 0:
		case p.node.Default() == nil:
			return nil
		default:
			values[i] = b.defaultOf(code, p)
		}
		delete(extra, p.stars)
	}
	if len(extra) > 0 {
		return nil
	}
	return values
}

// bindAll is like bind, but nil if a default is not known.
func (b *builder) bindAll(code Code, args []argument) []register {
	if values := b.bind(code, args); !slices.Contains(values, 0) {
		return values
	}
	return nil
}

func (b *builder) defaultOf(code Code, p parameter) register {
	if n := p.node.Default(); n != nil {
		if v := b.known(Code{Node: n, Scope: code.Scope}); v != nil {
			return b.constant(v)
		}
	}
	return 0
}

// normalise rewrites the arguments of a call as keywords with the names that both trees share, in order.
func (b *builder) normalise(code Code, args []argument) []argument {
	values := b.bind(code, args)
	if values == nil {
		return append(args, b.signature(code, args)...)
	}
	var out []argument
	for i, p := range parameters(code.Node) {
		bound, isBound := code.Bound[p.name]
		switch shared := code.shared(p.name); {
		case values[i] == 0:
		case shared != "":
			out = append(out, argument{"=" + p.stars + shared, values[i]})
		case isBound:
			b.emit(opRequire, p.name, values[i], b.global(p.node, Meaning{Value: &bound}))
		}
	}
	slices.SortFunc(out, func(x, y argument) int { return strings.Compare(x.name, y.name) })
	return out
}

// signature returns, as further arguments, all that decides where those of a call end up.
func (b *builder) signature(code Code, args []argument) (out []argument) {
	byName := slices.ContainsFunc(args, func(arg argument) bool { return arg.name != "" && arg.name != "*" })
	for _, p := range parameters(code.Node) {
		arg := argument{fmt.Sprint("=", p.stars, code.shared(p.name), p.positional, p.keyword), b.defaultOf(code, p)}
		if byName && p.keyword {
			arg.name += p.name
		}
		if arg.register == 0 {
			arg.register = b.constant(b.of(opPure, fmt.Sprint("optional ", p.node.Default() != nil)))
		}
		out = append(out, arg)
	}
	return out
}
