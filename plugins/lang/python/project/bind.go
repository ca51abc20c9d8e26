package project

import "assay/plugins/lang/python/pyast"

func newModule(t *Tree, path string, body *pyast.Node) *Def {
	m := &Def{Kind: Module, Path: path, Node: body, Body: body, tree: t, bindings: map[string][]binding{}}
	(&binder{scope: m}).visit(body)
	m.Walk(func(d *Def) bool {
		d.markLocals()
		return true
	})
	if t.asWritten {
		return m
	}
	m.Walk(func(d *Def) bool {
		// A lambda kept in a variable that nothing reads is dead code.
		for _, assign := range d.lambdas {
			if name := assign.Kids[0]; name.Local && !d.used[name.Text] {
				assign.Kids[1].Kids[1] = &pyast.Node{Kind: pyast.Block}
			}
		}
		return true
	})
	return m
}

// markLocals runs once all bindings are known, since a use may come before its binding.
func (d *Def) markLocals() {
	for _, ref := range d.Refs {
		if ref.Node.Kind != pyast.Name {
			continue
		}
		owner := d.scopeOf(ref.Name)
		if owner.Kind != Function {
			continue
		}
		ref.Node.Local = !owner.Imports(ref.Name)
		if owner.used == nil {
			owner.used = map[string]bool{}
		}
		owner.used[ref.Name] = true
	}
}

// binder records the bindings and references of one scope.
type binder struct {
	scope *Def
	// inner counts the lambdas and comprehensions around this point that bind each name.
	inner  map[string]int
	vars   map[string]bool
	holder string
}

func (b *binder) bind(name string, to binding) {
	scope := b.scope
	if global, declared := scope.outer[name]; declared {
		if global && !scope.Root().Binds(name) {
			scope.Root().bindings[name] = []binding{{}}
		}
		if to.def == nil {
			return
		}
	}
	scope.bindings[name] = append(scope.bindings[name], to)
}

func (b *binder) visitAll(nodes []*pyast.Node) {
	for _, n := range nodes {
		b.visit(n)
	}
}

func (b *binder) visit(n *pyast.Node) {
	switch n.Kind {
	case pyast.Block:
		for _, stmt := range n.Kids {
			if stmt.Kind == pyast.Call {
				b.call(stmt, true)
			} else {
				b.visit(stmt)
			}
		}
	case pyast.Func, pyast.Class:
		b.define(n)
	case pyast.Name, pyast.Attribute:
		b.use(n)
	case pyast.Call:
		b.call(n, false)
	case pyast.Import:
		b.importName(n)
	case pyast.Assign, "named_expression":
		b.assign(n)
	case pyast.Augment:
		n.Kids[0].Store = n.Kids[0].Kind == pyast.Attribute
		b.visitAll(n.Kids)
	case pyast.Declaration:
		b.store(n.Kids[0], nil)
		b.visit(n.Kids[1])
	case pyast.For, "as_pattern_target", "delete_statement":
		if len(n.Kids) > 0 {
			b.store(n.Kids[0], nil)
			b.visitAll(n.Kids[1:])
		}
	case "global_statement", "nonlocal_statement":
		b.declare(n)
	case "case_pattern", "keyword_pattern", "splat_pattern", "dotted_name":
		b.pattern(n)
	case pyast.Lambda, "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		b.innerScope(n)
	default:
		b.visitAll(n.Kids)
	}
}

func (b *binder) assign(n *pyast.Node) {
	target, value, outer := n.Kids[0], n.Kids[1], b.holder
	if b.scope.Kind == Function && target.Kind == pyast.Name && value.Kind == pyast.Lambda {
		b.holder = target.Text
		b.scope.lambdas = append(b.scope.lambdas, n)
	}
	b.visitAll(n.Kids[1:])
	b.holder = outer
	b.store(target, value)
}

func (b *binder) declare(n *pyast.Node) {
	if b.scope.Kind == Module {
		return
	}
	if b.scope.outer == nil {
		b.scope.outer = map[string]bool{}
	}
	for _, name := range n.Kids {
		b.scope.outer[name.Text] = n.Kind == "global_statement"
	}
}

func (b *binder) define(n *pyast.Node) {
	d := newDef(b.scope, n)
	b.visit(n.Kids[0])
	b.visitAll(n.Kids[2:])
	if d.Accessor() == "" {
		b.bind(d.Name, binding{def: d})
	}
	inner := &binder{scope: d, vars: map[string]bool{}}
	for _, p := range d.Params {
		inner.vars[p.Name] = true
	}
	inner.visit(d.Body)
}

func (b *binder) use(n *pyast.Node) *Ref {
	if n.Kind == pyast.Name && b.inner[n.Text] > 0 {
		n.Local = true
		return nil
	}
	b.visitAll(n.Kids)
	return b.refer(n.Text, n)
}

func (b *binder) refer(name string, n *pyast.Node) *Ref {
	ref := &Ref{Name: name, Node: n, In: b.scope, holder: b.holder}
	b.scope.Refs = append(b.scope.Refs, ref)
	return ref
}

func (b *binder) call(n *pyast.Node, discarded bool) {
	callee := n.Kids[0]
	if callee.Kind != pyast.Name && callee.Kind != pyast.Attribute {
		b.visit(callee)
	} else if ref := b.use(callee); ref != nil {
		ref.Call, ref.Discarded = n, discarded
	}
	for _, arg := range n.Kids[1:] {
		if arg.Kind == pyast.Keyword {
			arg = arg.Kids[0]
		}
		if arg.Kind != pyast.Name && arg.Kind != pyast.Attribute {
			b.visit(arg)
		} else if ref := b.use(arg); ref != nil {
			ref.Passed = true
		}
	}
}

func (b *binder) importName(n *pyast.Node) {
	if n.Text == "*" {
		b.scope.stars = append(b.scope.stars, n.Kids[0].Text)
		return
	}
	b.bind(n.Text, binding{imported: n})
	if len(n.Kids) == 2 {
		b.refer(n.Kids[1].Text, n)
	}
}

func (b *binder) store(target, value *pyast.Node) {
	switch target.Kind {
	case pyast.Name:
		target.Store = true
		// f = decorate(f) still stands for f.
		if value == nil || b.scope.Member(target.Text) == nil || !wraps(value, target.Text) {
			b.bind(target.Text, binding{value: value})
		}
		if _, declared := b.scope.outer[target.Text]; declared {
			target.Local = !b.scope.outer[target.Text]
		} else {
			b.variable(target)
		}
	case pyast.Tuple, pyast.List, pyast.Splat:
		for _, part := range target.Kids {
			b.store(part, nil)
		}
	case pyast.Attribute:
		target.Store = true
		if self := b.scope.Receiver(); self != "" && target.Kids[0].Is(pyast.Name, self) {
			b.scope.Parent.fields[target.Text] = true
		}
		b.visit(target)
	case pyast.Subscript:
		if owner := target.Kids[0]; owner.Kind == pyast.Call && owner.Kids[0].Is(pyast.Name, "globals") &&
			target.Kids[1].Kind == pyast.String {
			root, name := b.scope.Root(), target.Kids[1].Text
			root.bindings[name] = append(root.bindings[name], binding{value: value})
		}
		b.visit(target)
	default:
		b.visit(target)
	}
}

func wraps(value *pyast.Node, name string) bool {
	return value.Kind == pyast.Call && len(value.Kids) > 1 && value.Kids[1].Is(pyast.Name, name)
}

func (b *binder) variable(n *pyast.Node) {
	if b.scope.Kind != Function {
		return
	}
	n.Local = true
	if !b.vars[n.Text] {
		b.vars[n.Text] = true
		b.scope.Vars = append(b.scope.Vars, n.Text)
	}
}

// pattern handles a part of a case clause, where a plain name captures.
func (b *binder) pattern(n *pyast.Node) {
	kids := n.Kids
	switch {
	case len(kids) == 0:
	case n.Kind == "dotted_name":
		b.visit(kids[0])
	case n.Kind == "splat_pattern":
		b.store(kids[0], nil)
	default:
		last := kids[len(kids)-1]
		if last.Kind == "dotted_name" && len(last.Kids) == 1 {
			b.store(last.Kids[0], nil)
		} else {
			b.visit(last)
		}
	}
}

// innerScope handles a lambda or a comprehension, whose variables hide outer
// names inside it and nowhere else.
func (b *binder) innerScope(n *pyast.Node) {
	var names []string
	var first *pyast.Node
	if n.Kind == pyast.Lambda {
		first = n.Kids[0]
		for _, p := range parameters(first) {
			names = append(names, p.Name)
		}
	}
	for _, clause := range n.Kids {
		if clause.Kind != pyast.ForIn {
			continue
		}
		if first == nil {
			first = clause.Kids[1]
		}
		clause.Kids[0].Walk(func(target *pyast.Node) bool {
			if target.Kind == pyast.Name {
				target.Store = true
				b.variable(target)
				names = append(names, target.Text)
			}
			return target.Kind != pyast.Attribute && target.Kind != pyast.Subscript
		})
	}
	// Defaults and the first iterable are evaluated outside.
	b.visit(first)
	if b.inner == nil {
		b.inner = map[string]int{}
	}
	for _, name := range names {
		b.inner[name]++
	}
	for _, part := range n.Kids {
		if part.Kind == pyast.ForIn && part.Kids[1] == first {
			b.visit(part.Kids[0])
		} else if part != first {
			b.visit(part)
		}
	}
	for _, name := range names {
		b.inner[name]--
	}
}
