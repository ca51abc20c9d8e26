package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// switches are the names that have one value whenever Python 3 runs the code.
var switches = map[string]bool{"TYPE_CHECKING": false, "PY2": false, "PY3": true}

// live returns the statements that run in place of an if or a try, if they are always the same, and the tests made.
func (s *scope) live(n *pyast.Node) (statements, tests []*pyast.Node, isKnown bool) {
	if n.Kind == tryStatement {
		statements, isKnown = s.tried(n)
		return statements, nil, isKnown
	} else if n.Kind != pyast.If {
		return nil, nil, false
	}
	for _, branch := range append([]*pyast.Node{n}, n.Kids[2:]...) {
		if branch.Kind == pyast.Else {
			return branch.Kids[0].Kids, tests, true
		}
		tests = append(tests, branch.Kids[0])
		test := &unit{kind: declared, node: declaration(branch.Kids[0]), in: s}
		test.Start = n.Line
		if holds, isKnown := test.decide(branch.Kids[0], 0); holds || !isKnown {
			return branch.Kids[1].Kids, tests, isKnown
		}
	}
	return nil, tests, true
}

// declaration is the node of a unit that only reads an expression.
func declaration(n *pyast.Node) *pyast.Node { return replacement(n, pyast.Declaration, "", n, n) }

// tried decides a try that chooses between Python 2 and 3, or between old versions of 3.
func (s *scope) tried(n *pyast.Node) (statements []*pyast.Node, isKnown bool) {
	body, handler, last := n.Kids[0].Kids, n.Kids[1], n.Kids[len(n.Kids)-1]
	if handler.Kind != exceptClause || len(handler.Kids) != 2 || last != handler && n.Kids[2].Kind != pyast.Else ||
		last.Kind == "finally_clause" || s.module.tree.oldest == python2 {
		return nil, false
	}
	isIn := func(names map[string]bool, imports *pyast.Node) bool {
		return imports.Kind == pyast.Imports && !slices.ContainsFunc(imports.Kids, func(i *pyast.Node) bool {
			name := importLoads(i)
			return !names[name] && !names[project.Parent(name)+".*"] && !names[name+".*"] || unsteady[name] ||
				since(name) > s.module.tree.oldest || s.module.tree.find(s.module.path, i.Kids[0].Text) != nil
		})
	}
	switch first, catches := body[0], handler.Kids[0].LastName(); {
	case !slices.ContainsFunc(body, func(k *pyast.Node) bool { return !isIn(alwaysThere, k) }):
		if last != handler {
			body = slices.Concat(body, last.Kids[0].Kids)
		}
		return body, true
	case catches == "ImportError":
		return handler.Kids[1].Kids, isIn(neverThere, first)
	case catches == "NameError" && (first.Kind == pyast.Expression || first.Kind == pyast.Assign):
		value := first.Kids[min(1, len(first.Kids)-1)]
		return handler.Kids[1].Kids, value.Kind == pyast.Name && neverThere["builtins."+value.Text] &&
			s.module.scope.symbols[value.Text] == nil && len(s.module.stars) == 0
	}
	return nil, false
}

// decide gives the value of a test of Python's version.
func (u *unit) decide(n *pyast.Node, depth int) (holds, isKnown bool) {
	switch n.Kind {
	case pyast.Not:
		holds, isKnown = u.decide(n.Kids[0], depth)
		return !holds, isKnown
	case pyast.Boolean:
		if holds, isKnown = u.decide(n.Kids[0], depth); isKnown && holds == (n.Text == "and") {
			return u.decide(n.Kids[1], depth)
		}
	case pyast.Compare:
		orders, allowed := u.versionOrders(n), satisfying[n.Text]
		holds = orders != "" && strings.Trim(orders, allowed) == ""
		isKnown = orders != "" && allowed != "" && (holds || !strings.ContainsAny(orders, allowed))
	case pyast.Name, pyast.Attribute:
		m := u.denote(n)
		if value, is := switches[n.Text]; is {
			if u.module().tree.oldest == python2 && n.Text != "TYPE_CHECKING" {
				return false, false
			}
			return value, u.kind == declared || m.known() && m.missing == "" // A declared unit is checked for breaks.
		}
		if v := m.symbol.as(variable); v != nil && v.in.class == nil && depth < maxDepth {
			holds, isKnown = v.decide(v.value(), depth+1)
			return holds, isKnown && !m.symbol.isSetAgain()
		}
	}
	return holds, isKnown
}

// maxDepth bounds how far definitions are followed into one another.
const maxDepth = 3

var satisfying = map[string]string{"<": "<", "<=": "<=", "==": "=", "!=": "<>", ">=": ">=", ">": ">"}

// versionOrders has the signs of <, = and > that may hold between sys.version_info and numbers. It is "" for any
// other comparison.
func (u *unit) versionOrders(n *pyast.Node) string {
	version, numbers, parts := n.Kids[0], n.Kids[1].Kids, 5
	switch index := slices.Concat(version.Kids, []*pyast.Node{n, n})[1]; {
	case version.Is(pyast.Attribute, "major"), version.Kind == pyast.Subscript && index.Is(pyast.Number, "0"):
		version, numbers, parts = version.Kids[0], n.Kids[1:], 1
	case n.Kids[1].Kind != pyast.Tuple:
		return ""
	case version.Kind == pyast.Subscript && index.Is(pyast.Slice, ":_"):
		version, parts = version.Kids[0], whole(index.Kids[0])
	}
	if len(n.Kids) != 2 || parts < 1 || len(numbers) == 0 || u.denote(version).foreign != "sys.version_info" ||
		u.module().tree.oldest == python2 ||
		slices.ContainsFunc(numbers, func(k *pyast.Node) bool { return whole(k) < 0 }) {
		return ""
	}
	order := cmp.Or(cmp.Compare(3, whole(numbers[0])), cmp.Compare(parts, len(numbers)))
	switch oldestMinor := u.module().tree.oldest; {
	case whole(numbers[0]) != 3 || parts == 1 || len(numbers) == 1:
		return "<=>"[order+1:][:1]
	case whole(numbers[1]) < oldestMinor:
		return ">"
	case whole(numbers[1]) == oldestMinor && len(numbers) == 2:
		return "=>"[order:]
	}
	return "<=>"
}

// whole is the value of a whole number, or -1.
func whole(n *pyast.Node) int {
	if value, err := strconv.Atoi(n.Text); err == nil && n.Kind == pyast.Number {
		return value
	}
	return -1
}

// isObsolete reports whether a statement gives a class a special method that Python 3 has no use for.
func (s *scope) isObsolete(n *pyast.Node) bool {
	name := n.Text
	if n.Kind == pyast.Assign && n.Kids[0].Kind == pyast.Name && (n.Kids[1].Kind == pyast.Name &&
		s.symbols[n.Kids[1].Text] != nil || n.Kids[0].Text == "__metaclass__" && n.Kids[1].LastName() == "ABCMeta") {
		name = n.Kids[0].Text
	} else if n.Kind != pyast.Func || len(n.Decorators()) > 0 {
		return false
	}
	if s.class == nil || len(s.class.node.Decorators()) > 0 || s.module.tree.oldest == python2 {
		return false
	} else if name == "next" && n.Kind == pyast.Assign && n.Kids[1].Text == "__next__" {
		return s.module.tree.count(".next", `"next"`, "'next'") == 0 && s.class.member(name) == nil &&
			len(s.class.outsideBases()) == 0
	}
	if t := s.module.tree; !obsoleteMethods[name] || t.count(name) > t.count("def "+name, name+" =") {
		return false
	}
	if name == "__ne__" { // As a mixin, the class may hide another's.
		return n.Kind == pyast.Func && s.negatesEquality(n) && len(s.class.outsideBases()) == 0 &&
			s.class.member(name) == nil && !s.class.mayBeMixin()
	}
	return name != "__unicode__" || len(s.class.outsideBases()) == 0
}

func (u *unit) mayBeMixin() bool {
	return slices.ContainsFunc(u.module().tree.search(u.name()), func(f *lang.File) bool {
		return slices.ContainsFunc(classHeader().FindAll(f.Text, -1), func(header []byte) bool {
			return count(header, u.name()+",") > 0
		})
	})
}

var classHeader = lazy.Regexp(`class \w+\([^:]*`)

// negatesEquality reports whether a method is "return not self == other", or does so with a call of __eq__.
func (s *scope) negatesEquality(n *pyast.Node) bool {
	body, params := withoutProse(n).Body(), n.Kids[0].Kids
	if len(body) != 1 || len(params) != 2 || body[0].Kind != pyast.Return || len(body[0].Kids) == 0 ||
		body[0].Kids[0].Kind != pyast.Not {
		return false
	}
	test := body[0].Kids[0].Kids[0]
	if test.Callee() == "__eq__" && test.Kids[0].Kind == pyast.Attribute && len(test.Kids) == 2 &&
		s.symbols["__eq__"] != nil && !s.module.mentions("NotImplemented") &&
		!s.symbols["__eq__"].first().usage().words["__eq__"] {
		test = replacement(test, pyast.Compare, "==", test.Kids[0].Kids[0], test.Kids[1])
	}
	return test.Is(pyast.Compare, "==") && test.Kids[0].Is(pyast.Name, params[0].Text) &&
		test.Kids[1].Is(pyast.Name, params[1].Text)
}
