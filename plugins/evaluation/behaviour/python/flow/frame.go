package flow

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// frame is the variables of a function, a comprehension, a class or a Block.
type frame struct {
	scope Scope
	// outer is the frame around, if the code has one.
	outer     *frame
	node      *pyast.Node
	variables map[string]*variable
	// namespace holds the class that is being defined.
	namespace register
	inlined   bool
}

type variable struct {
	register register
	// spelling is its name, or for a helper's parameter that of the variable which is passed.
	spelling string
	// global is true if the name is the Scope's, and cell if register holds a cell with the value.
	global, cell bool
	// imported is true if all that binds it is imports of one thing.
	imported bool
	// helper is a nested function that is only ever called, and so is inlined.
	helper *pyast.Node
}

// binding is a node that binds a name, and the offset by which it has done so.
type binding struct {
	node *pyast.Node
	end  int
}

// enter makes f the frame of n. args are the values of its parameters.
func (b *builder) enter(n *pyast.Node, f *frame, args []register) {
	b.frame, f.node, f.variables = f, n, map[string]*variable{}
	given := map[string]register{}
	for i, param := range parameters(n) {
		given[param.name] = args[i]
	}
	bindings, declared := bindingsOf(n)
	helpers := f.helpers(bindings)
	captured := f.captured(helpers)
	names := slices.Sorted(maps.Keys(bindings))
	slices.SortStableFunc(names, func(x, y string) int { return bindings[x][0].end - bindings[y][0].end })
	for _, name := range names {
		if declared[name] != "" {
			continue
		}
		v := &variable{register: b.register(), global: n.Kind == pyast.Block, helper: helpers[name]}
		f.variables[name], v.spelling = v, name
		if f.inlined && given[name] != 0 {
			v.spelling = cmp.Or(b.spellings[given[name]], "the argument "+name)
		}
		if v.global || n.Kind == pyast.Class {
			continue
		}
		all := bindings[name]
		v.imported = !slices.ContainsFunc(all, func(x binding) bool {
			return x.node.Kind != pyast.Import || f.scope.Global(x.node).ID != f.scope.Global(all[0].node).ID
		})
		// A variable that stays as it is once it is captured can be captured by its value.
		at, isCaptured := captured[name]
		v.cell = isCaptured && !v.imported && slices.ContainsFunc(all, func(x binding) bool { return x.end > at })
		first := given[name]
		if first == 0 {
			first = b.constant(b.unbound)
		}
		if v.cell {
			first = b.emit(opNew, "cell", first)
		}
		b.copy(v.register, first)
	}
	for name, how := range declared {
		if how == "global_statement" {
			f.variables[name] = &variable{global: true}
		}
	}
}

// find returns a variable and its frame, or nil for a name that the code does not bind.
func (f *frame) find(name string) (*variable, *frame) {
	for at := f; at != nil; at = at.outer {
		// The names of a class are hidden from the scopes inside it.
		if v := at.variables[name]; v != nil && (at == f || at.namespace == 0) {
			return v, at
		}
	}
	return nil, nil
}

// own visits what runs in the frame of n, and in its comprehensions.
func own(n *pyast.Node, visit func(*pyast.Node)) {
	var walk func(*pyast.Node) bool
	walk = func(k *pyast.Node) bool {
		visit(k)
		if !k.IsDefinition() && k.Kind != pyast.Lambda {
			return true
		}
		for _, part := range append(k.Kids[:1:1], k.Decorators()...) {
			part.Walk(walk)
		}
		return false
	}
	for _, k := range n.Body() {
		k.Walk(walk)
	}
}

func yields(n *pyast.Node) (found bool) {
	own(n, func(k *pyast.Node) { found = found || k.Kind == pyast.Yield })
	return found
}

// bindingsOf returns what binds each name in a scope, and which names are declared global or nonlocal.
func bindingsOf(n *pyast.Node) (bindings map[string][]binding, declared map[string]string) {
	bindings, declared = map[string][]binding{}, map[string]string{}
	var bind func(target *pyast.Node, end int)
	bind = func(target *pyast.Node, end int) {
		switch target.Kind {
		case pyast.Name, pyast.Import, pyast.Func, pyast.Class:
			bindings[target.Text] = append(bindings[target.Text], binding{target, end})
		case pyast.Tuple, pyast.List, pyast.Splat, "as_pattern_target":
			for _, k := range target.Kids {
				bind(k, end)
			}
		}
	}
	for _, param := range parameters(n) {
		bindings[param.name] = []binding{{param.node, param.node.Start}}
	}
	for _, clause := range n.Kids {
		if clause.Kind == pyast.ForIn {
			bind(clause.Kids[0], n.End)
		}
	}
	own(n, func(k *pyast.Node) {
		switch k.Kind {
		case pyast.Assign, pyast.Augment, pyast.Declaration, pyast.For, "delete_statement":
			bind(k.Kids[0], k.End)
		case "named_expression": // The parts of an expression do not run from left to right.
			bind(k.Kids[0], math.MaxInt32)
		case "except_clause": // Its end deletes the name.
			if k.Kids[0].Kind == "as_pattern" {
				bind(k.Kids[0].Kids[1], k.End)
			}
		case pyast.Import, pyast.Func, pyast.Class, "as_pattern_target":
			bind(k, k.End)
		case "global_statement", "nonlocal_statement":
			for _, name := range k.Kids {
				declared[name.Text] = k.Kind
				bind(name, k.End)
			}
		}
	})
	n.Walk(func(k *pyast.Node) bool {
		for _, name := range k.Kids {
			if k.Kind == "nonlocal_statement" && bindings[name.Text] != nil {
				bind(name, math.MaxInt32)
			}
		}
		return true
	})
	return bindings, declared
}

// read gives the value of a name.
func (b *builder) read(n *pyast.Node) register {
	v, f := b.frame.find(n.Text)
	if v == nil || v.imported || v.global {
		return b.global(n, b.meaning(n))
	}
	b.statement.note(v.spelling)
	switch {
	case f.namespace != 0: // Until the class binds the name, it stands for the global one.
		return b.emit(opRead, n.Text+" "+f.scope.Global(n).ID, f.namespace)
	case v.cell:
		return b.emit(opRead, "cell", v.register)
	default:
		r := b.emit(opLoad, "", v.register)
		b.spellings[r] = v.spelling
		return r
	}
}

// write sets the name that a Name, an Import or a definition binds.
func (b *builder) write(n *pyast.Node, from register) {
	b.statement.note(n.Text)
	switch v, f := b.frame.find(n.Text); {
	case v == nil || v.global:
		name := n
		if n.Kind != pyast.Name {
			name = &pyast.Node{Kind: pyast.Name, Text: n.Text, Line: n.Line, Start: n.Start, End: n.End}
		}
		if id := b.frame.scope.Global(name).ID; id != "" {
			b.emit(opChange, "set "+id, from)
		} else {
			b.unknown(n.Text)
		}
	case f.namespace != 0:
		b.emit(opChange, "set "+n.Text, f.namespace, from)
	case v.cell:
		b.emit(opChange, "set", v.register, from)
	default:
		// A helper sets its own variable, where the same text elsewhere sets the caller's. It makes no
		// difference for the name of an exception, which ends with its handler.
		if f.inlined && from != b.handled && b.last.value != b.unbound {
			b.statement.note("in a helper")
		}
		b.copy(v.register, from)
	}
}
