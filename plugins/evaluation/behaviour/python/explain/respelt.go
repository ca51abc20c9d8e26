package explain

import (
	"slices"
	"strings"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// isRespelt reports whether a variable and a definition are the same thing: a function, or a named tuple.
func (c *comparison) isRespelt(p pair) bool {
	if fields := p.old.tupleFields(); fields != nil {
		return slices.Equal(fields, p.now.tupleFields())
	}
	old, now := p.old.asFunction(), p.now.asFunction()
	return old != nil && now != nil && slices.EqualFunc(old.Kids[0].Kids, now.Kids[0].Kids,
		func(a, b *pyast.Node) bool { return a.Text == b.Text && a.Default() == nil && b.Default() == nil }) &&
		flow.Equal(flow.Code{Node: old, Scope: names{c, p.old, inlining{}}},
			flow.Code{Node: now, Scope: names{c, p.now, inlining{}}}).Equal
}

// asFunction is a module's plain function, or the lambda that is its variable's value. It is nil for any other unit.
func (u *unit) asFunction() *pyast.Node {
	switch {
	case u == nil || u.in.class != nil:
	case u.kind == variable && u.value().Kind == pyast.Lambda:
		return u.value()
	case u.kind == function && len(u.node.Decorators()) == 0 && !u.node.Async:
		return u.node
	}
	return nil
}

// tupleFields lists the name and the fields of a named tuple that has nothing else. It is nil for any other unit.
func (u *unit) tupleFields() []string {
	if u.kind == class {
		return u.declaredTupleFields()
	} else if u.kind != variable {
		return nil
	}
	call := u.value()
	if call.Kind != pyast.Call || len(call.Kids) != 3 || call.Kids[1].Kind != pyast.String {
		return nil
	}
	maker, listed, fields := u.denote(call.Kids[0]).foreign, call.Kids[2], []string{call.Kids[1].Text}
	if maker == "collections.namedtuple" && listed.Kind == pyast.String {
		return append(fields, strings.Fields(strings.ReplaceAll(listed.Text, ",", " "))...)
	} else if maker != "collections.namedtuple" && maker != namedTuple ||
		listed.Kind != pyast.List && listed.Kind != pyast.Tuple || !u.isPlain(listed) {
		return nil
	}
	for _, n := range listed.Kids {
		if maker == namedTuple && n.Kind == pyast.Tuple && len(n.Kids) == 2 {
			n = n.Kids[0]
		}
		if n.Kind != pyast.String {
			return nil
		}
		fields = append(fields, n.Text)
	}
	return fields
}

const namedTuple = "typing.NamedTuple"

func (u *unit) declaredTupleFields() []string {
	bases, fields := u.node.Kids[0].Kids, []string{u.name()}
	if len(bases) != 1 || u.denote(bases[0]).foreign != namedTuple || len(u.node.Decorators()) > 0 {
		return nil
	}
	for _, n := range withoutProse(u.node).Body() {
		if n.Kind != pyast.Declaration {
			return nil
		}
		fields = append(fields, n.Kids[0].Text)
	}
	return fields
}

// cacheSize is the bound of a decorator that is functools.cache or lru_cache. It is "" for any other.
func (u *unit) cacheSize(d *pyast.Node) string {
	var arguments []*pyast.Node
	if d.Kind == pyast.Call {
		d, arguments = d.Kids[0], d.Kids[1:]
	}
	switch name := u.denote(d).foreign; {
	case name == "functools.cache" && arguments == nil:
		return "None"
	case name != "functools.lru_cache" || len(arguments) > 1:
		return ""
	case len(arguments) == 0:
		return "128"
	}
	size := arguments[0]
	if size.Is(pyast.Keyword, "maxsize") {
		size = size.Kids[0]
	}
	if size.Kind != pyast.Number && size.Kind != pyast.Constant {
		return ""
	}
	return size.Text
}
