package explain

import (
	"slices"

	"assay/plugins/lang/python/pyast"
)

const (
	globalStatement = "global_statement"
	tryStatement    = "try_statement"
	exceptClause    = "except_clause"
)

// usage is what a unit's own code names.
type usage struct {
	// uses has each Name, Attribute and Import, and strings each String that is no docstring.
	uses    []*use
	strings []*pyast.Node
	of      map[*pyast.Node]*use
	words   map[string]bool
}

type use struct {
	node, parent *pyast.Node
	// imported is the import, inside a function, that binds a Name.
	imported *pyast.Node
	// local is true for a function's variable, and receiver if that is a method's self or cls.
	local, receiver bool
	store           bool
	setting
}

// setting is where in the code a use is.
type setting struct {
	// deferred is true in a function's body, and false for what runs when the module is loaded.
	deferred bool
	// guarded is true where the code allows for a name that is missing.
	guarded bool
	hint    bool
	frame   *frame
}

// frame has the variables of a function, a lambda or a comprehension, each with what binds it.
type frame struct {
	outer    *frame
	bound    map[string][]*pyast.Node
	receiver string
	isClass  bool
}

// call returns the call of which this is the callee, or nil.
func (u *use) call() *pyast.Node {
	if u.parent != nil && u.parent.Kind == pyast.Call && u.parent.Kids[0] == u.node {
		return u.parent
	}
	return nil
}

func (u *unit) usage() *usage {
	u.module().tree.checkTime() // Every long search comes by here.
	if u.used != nil {
		return u.used
	}
	u.used = &usage{of: map[*pyast.Node]*use{}, words: map[string]bool{}}
	r := reader{usage: u.used, unit: u, stores: map[*pyast.Node]bool{}}
	if u.kind == variable || u.kind == declared {
		r.all(u.node.Kids[1:], u.node, setting{})
	} else {
		r.visit(u.node, nil, setting{})
	}
	return u.used
}

type reader struct {
	*usage
	unit   *unit
	stores map[*pyast.Node]bool
}

func (r *reader) all(nodes []*pyast.Node, parent *pyast.Node, at setting) {
	for _, n := range nodes {
		r.visit(n, parent, at)
	}
}

func (r *reader) visit(n, parent *pyast.Node, at setting) {
	for _, target := range targetsOf(n) {
		r.stores[target] = true
	}
	switch n.Kind {
	case pyast.Name, pyast.Attribute, pyast.Import:
		r.add(n, parent, at)
	case pyast.String:
		if parent.Kind != pyast.Expression && !at.hint {
			r.strings = append(r.strings, n)
		}
	case pyast.Func, pyast.Class, pyast.Lambda:
		r.definition(n, at)
		return
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		r.comprehension(n, at)
		return
	case globalStatement, "nonlocal_statement":
		return
	case pyast.Hint:
		at.hint = true
	case "dotted_name": // In a pattern.
		chain := n.Kids[0]
		for _, part := range n.Kids[1:] {
			chain = replacement(part, pyast.Attribute, part.Text, chain)
		}
		r.visit(chain, n, at)
		return
	case "keyword_pattern":
		r.all(n.Kids[1:], n, at)
		return
	}
	at.guarded = at.guarded || guards(n)
	r.all(n.Kids, n, at)
}

func (r *reader) add(n, parent *pyast.Node, at setting) {
	u := &use{node: n, parent: parent, store: r.stores[n], setting: at}
	r.uses, r.of[n], r.words[n.Text] = append(r.uses, u), u, true
	if n.Kind == pyast.Import {
		for _, word := range dottedParts(importLoads(n)) {
			r.words[word] = true
		}
	}
	for f := at.frame; f != nil && n.Kind == pyast.Name; f = f.outer {
		by := f.bound[n.Text]
		switch {
		case len(by) == 0, f.isClass && f != at.frame:
			continue
		case slices.ContainsFunc(by, func(b *pyast.Node) bool { return b.Kind == globalStatement }):
		case !slices.ContainsFunc(by, func(b *pyast.Node) bool {
			return b.Kind != pyast.Import || importTarget(b) != importTarget(by[0])
		}):
			u.imported = by[0]
			for _, b := range by {
				if b.Start < n.Start {
					u.imported = b
				}
			}
		default:
			u.local, u.receiver = true, f.receiver == n.Text && len(by) == 1
		}
		return
	}
}

func (r *reader) definition(n *pyast.Node, at setting) {
	isOwn := n == r.unit.node
	if n.IsDefinition() && at.frame == nil && !isOwn {
		return // It is a unit of its own.
	}
	r.visit(n.Kids[0], n, at)
	r.all(n.Kids[2:], n, at)
	if isOwn && n.Kind == pyast.Class {
		return
	}
	f := &frame{outer: at.frame, bound: map[string][]*pyast.Node{}, isClass: n.Kind == pyast.Class}
	if !f.isClass {
		for _, p := range signatureOf(n) {
			f.bound[p.name] = []*pyast.Node{p.node}
		}
	}
	if isOwn && r.unit.isMethod() {
		f.receiver = n.Kids[0].Kids[0].Text
	}
	eachBinding(n.Kids[1], func(name string, by *pyast.Node) { f.bound[name] = append(f.bound[name], by) })
	at.frame, at.deferred = f, true
	r.visit(n.Kids[1], n, at)
}

func (r *reader) comprehension(n *pyast.Node, outside setting) {
	at := outside
	at.frame = &frame{outer: at.frame, bound: map[string][]*pyast.Node{}}
	for _, clause := range n.Kids {
		for _, target := range targetsOf(clause) {
			if target.Kind == pyast.Name && clause.Kind == pyast.ForIn {
				at.frame.bound[target.Text] = []*pyast.Node{clause}
			}
		}
	}
	for i, part := range n.Kids {
		if i == 1 { // The first iterable is evaluated outside.
			r.visit(part.Kids[0], part, at)
			r.all(part.Kids[1:], part, outside)
		} else {
			r.visit(part, n, at)
		}
	}
}

// targetsOf lists the names, attributes and items that a node sets or deletes.
func targetsOf(n *pyast.Node) (found []*pyast.Node) {
	var add func(*pyast.Node)
	add = func(target *pyast.Node) {
		if k := target.Kind; k != pyast.Tuple && k != pyast.List && k != pyast.Splat {
			found = append(found, target)
			return
		}
		for _, part := range target.Kids {
			add(part)
		}
	}
	switch n.Kind {
	case pyast.Assign, pyast.Augment, pyast.Declaration, pyast.For, pyast.ForIn, "named_expression",
		"as_pattern_target", "delete_statement", "splat_pattern":
		if len(n.Kids) > 0 {
			add(n.Kids[0])
		}
	case "dotted_name":
		if len(n.Kids) == 1 {
			add(n.Kids[0])
		}
	case "as_pattern":
		if last := n.Kids[len(n.Kids)-1]; last.Kind == pyast.Name {
			add(last)
		}
	}
	return found
}

// eachBinding visits the names that code binds in its own scope.
func eachBinding(code *pyast.Node, visit func(name string, by *pyast.Node)) {
	code.Walk(func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.Func, pyast.Class, pyast.Import:
			visit(n.Text, n)
			return false
		case pyast.Lambda, pyast.ForIn:
			return false
		case "class_pattern": // Its class is read, though it is spelt like a capture.
			for _, part := range n.Kids[1:] {
				eachBinding(part, visit)
			}
			return false
		case globalStatement:
			for _, name := range n.Kids {
				visit(name.Text, n)
			}
		}
		for _, target := range targetsOf(n) {
			if target.Kind == pyast.Name {
				visit(target.Text, n)
			}
		}
		return true
	})
}

var guardWords = words("ImportError ModuleNotFoundError AttributeError NameError TypeError hasattr getattr " +
	"version_info PY2 PY3 TYPE_CHECKING")

// guards reports whether a statement or an expression allows for names that are missing.
func guards(n *pyast.Node) bool {
	var tests []*pyast.Node
	switch n.Kind {
	case pyast.If, pyast.Boolean, "with_statement":
		tests = n.Kids[:1]
	case pyast.Ternary:
		tests = n.Kids[1:2]
	case tryStatement:
		for _, clause := range n.Kids {
			if clause.Kind == exceptClause && len(clause.Kids) > 1 {
				tests = append(tests, clause.Kids[0])
			}
		}
	}
	return slices.ContainsFunc(pyast.Nodes(nil, tests...), func(n *pyast.Node) bool { return guardWords[n.LastName()] })
}

// usesReceiver reports whether a method depends on its self or cls.
func (u *unit) usesReceiver() bool {
	return u.isMethod() && (u.usage().words["super"] ||
		slices.ContainsFunc(u.usage().uses, func(n *use) bool {
			return n.node.Is(pyast.Name, u.node.Kids[0].Kids[0].Text)
		}))
}

// fields lists the attributes that a class's methods set on self, in order.
func (s *scope) fields() (names []string) {
	for _, u := range s.units {
		for _, n := range u.usage().uses {
			if !n.store || n.node.Kind != pyast.Attribute || slices.Contains(names, n.node.Text) {
				continue
			}
			if object := u.usage().of[n.node.Kids[0]]; object != nil && object.receiver {
				names = append(names, n.node.Text)
			}
		}
	}
	return names
}
