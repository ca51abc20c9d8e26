package pyrefactor

import (
	"slices"
	"strings"
	"unicode"

	"assay/plugins/evaluation/pyrefactor/detect"
	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// resultOf returns the value of d's final return statement, or nil.
func resultOf(d *project.Def) *pyast.Node {
	if len(d.Body.Kids) == 0 {
		return nil
	}
	last := d.Body.Kids[len(d.Body.Kids)-1]
	if last.Kind != pyast.Return || len(last.Kids) == 0 || last.Kids[0].Is(pyast.Constant, "None") {
		return nil
	}
	return last.Kids[0]
}

// resultDropped reports whether h computes a value that no call in caller puts to use.
func resultDropped(h *detect.Helper, caller *project.Def) bool {
	if h.Via != nil {
		if resultDropped(h.Via, caller) {
			return true
		}
		caller = h.Via.Def
	}
	dead := deadValues(caller)
	return resultOf(h.Def) != nil && !slices.ContainsFunc(h.Calls, func(ref *project.Ref) bool {
		return !ref.Discarded && !dead[ref.Call]
	})
}

// storesInObjects reports whether helper sets an attribute or an item of source's, and so may be called for that alone.
func storesInObjects(helper, source *project.Def) bool {
	var found bool
	had := detect.Count((*pyast.Node).Shape, source.Body)
	helper.Body.Walk(func(n *pyast.Node) bool {
		found = found || (n.Kind == pyast.Assign || n.Kind == pyast.Augment) &&
			(n.Kids[0].Kind == pyast.Attribute || n.Kids[0].Kind == pyast.Subscript) && had[n.Kids[0].Shape()] > 0
		return !found
	})
	return found
}

// deadValues returns the expressions of d whose value is lost: bare statements,
// and what goes to variables that are never read or are overwritten first.
func deadValues(d *project.Def) map[*pyast.Node]bool {
	read := map[string]bool{}
	eachRef(d, func(ref *project.Ref) { read[ref.Name] = true })
	// A nested function or a handler may read a variable between any two statements.
	anytime := map[string]bool{}
	d.Body.Walk(func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.Func, pyast.Lambda, "generator_expression", "except_clause", "finally_clause":
			eachRead(n, func(name string) { anytime[name] = true })
			return false
		}
		return true
	})
	dead := map[*pyast.Node]bool{}
	d.Body.Walk(func(block *pyast.Node) bool {
		if block.Kind != pyast.Block {
			return true
		}
		overwritten := map[string]bool{}
		for _, stmt := range slices.Backward(block.Kids) {
			names := assigned(stmt)
			if len(names) == 0 {
				dead[stmt] = true
			} else if !slices.ContainsFunc(names,
				func(name string) bool { return read[name] && (anytime[name] || !overwritten[name]) }) {
				dead[stmt.Kids[1]] = true
			}
			for _, name := range names {
				overwritten[name] = true
			}
			eachRead(stmt, func(name string) { delete(overwritten, name) })
			if leavesLoop(stmt) {
				clear(overwritten)
			}
		}
		return true
	})
	return dead
}

// assigned returns the variables that stmt sets, if it sets nothing else.
func assigned(stmt *pyast.Node) []string {
	if stmt.Kind != pyast.Assign || stmt.Kids[1].Kind == pyast.Assign {
		return nil
	}
	targets := stmt.Kids[:1]
	if targets[0].Kind == pyast.Tuple || targets[0].Kind == pyast.List {
		targets = targets[0].Kids
	}
	var names []string
	for _, target := range targets {
		if !target.Local {
			return nil
		}
		names = append(names, target.Text)
	}
	return names
}

func eachRead(root *pyast.Node, visit func(name string)) {
	root.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Name && !n.Store {
			visit(n.Text)
		}
		return true
	})
}

func leavesLoop(stmt *pyast.Node) bool {
	var found bool
	stmt.Walk(func(n *pyast.Node) bool {
		found = found || n.Kind == "break_statement" || n.Kind == "continue_statement"
		return !found
	})
	return found
}

// packing returns the code with which d puts several results into one record:
// the keys of a dictionary, or the call of a class with variables.
func packing(d *project.Def) lang.Bag {
	result := resultOf(d)
	if result == nil || len(result.Kids) < 2 {
		return nil
	}
	var values []*pyast.Node
	switch result.Kind {
	case "dictionary":
		for _, entry := range result.Kids {
			values = append(values, entry.Kids[len(entry.Kids)-1])
		}
	case pyast.Call:
		for _, arg := range result.Kids[1:] {
			if arg.Kind == pyast.Keyword {
				arg = arg.Kids[0]
			}
			if !arg.Local {
				return nil
			}
		}
		if !slices.ContainsFunc(d.Refs, func(ref *project.Ref) bool { return ref.Call == result && isRecord(ref) }) {
			return nil
		}
	default:
		return nil
	}
	return project.BagOf(result).Minus(project.BagOf(values...))
}

// isRecord reports whether ref names a class without methods, or something in the style of a class, such as a
// namedtuple.
func isRecord(ref *project.Ref) bool {
	if d := ref.Resolve().Def; d != nil {
		return d.Kind == project.Class && len(d.Defs) == 0
	}
	return ref.Name == "dict" || isClassName(ref.Name)
}

func isClassName(name string) bool {
	name = strings.TrimLeft(name, "_")
	return name != "" && unicode.IsUpper(rune(name[0]))
}

// unpacking returns the code with which caller reads the fields of what h returns.
func unpacking(h *detect.Helper, caller *project.Def) lang.Bag {
	if result := resultOf(h.Def); result == nil || result.Kind != pyast.Tuple && packing(h.Def) == nil {
		return nil
	}
	calls, holders := map[*pyast.Node]bool{}, map[string]bool{}
	for _, ref := range h.Calls {
		calls[ref.Call] = true
	}
	var reads []*pyast.Node
	caller.Body.Walk(func(n *pyast.Node) bool {
		switch {
		case n.Kind == pyast.Assign && n.Kids[0].Local && calls[n.Kids[1]]:
			holders[n.Kids[0].Text] = true
		case n.Kind == pyast.Attribute, n.Kind == pyast.Subscript && isPlain(n.Kids[1]):
			if n.Kids[0].Local && holders[n.Kids[0].Text] {
				reads = append(reads, n)
			}
		}
		return true
	})
	return project.BagOf(reads...)
}
