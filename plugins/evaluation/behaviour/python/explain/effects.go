package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
	"assay/plugins/lazy"
)

// hasEffects reports whether loading a unit may do more than bind its name.
func (u *unit) hasEffects() bool {
	switch u.kind {
	case variable:
		return !u.isPlain(u.value())
	case function:
		return u.registers() || slices.ContainsFunc(signatureOf(u.node), func(p parameter) bool {
			return p.value != nil && !u.isPlain(p.value)
		})
	case class:
		return u.registers() || u.isTracked()
	case statement:
		return !u.isOptionalImport() && !u.onlyBinds()
	}
	return false
}

// onlyBinds reports whether a statement of a module only chooses among imports, definitions and values for its names.
func (u *unit) onlyBinds() bool {
	var binds func(*pyast.Node) bool
	binds = func(n *pyast.Node) bool {
		switch n.Kind {
		case pyast.If, pyast.Elif, pyast.Else, tryStatement, exceptClause, pyast.Block:
			return !slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool { return !binds(k) })
		case pyast.Func, pyast.Class: // It is a unit of its own.
			return !slices.ContainsFunc(u.in.units, func(d *unit) bool { return d.node == n && d.hasEffects() })
		case pyast.Imports:
			return n.Kids[0].Text != "*"
		case pyast.Pass:
			return true
		}
		return (n.IsProse() || !strings.HasSuffix(n.Kind, "_statement") && n.Kind != pyast.Augment) && u.isPlain(n)
	}
	return u.in.class == nil && binds(u.node)
}

// isPlain reports whether an expression only makes a value.
func (u *unit) isPlain(value *pyast.Node) bool { return u.isPlainWithin(value, maxDepth) }

// isPlainWithin follows calls into the tree's own code, to some depth.
func (u *unit) isPlainWithin(code *pyast.Node, depth int) bool {
	isLambda := func(n *pyast.Node) bool { return n.Kind == pyast.Lambda }
	isShared := func(target *pyast.Node) bool {
		return target.Kind != pyast.Name &&
			(target.Kind != pyast.Attribute || u.name() != "__init__" || !u.isReceiver(target.Kids[0]))
	}
	return isLambda(code) || !slices.ContainsFunc(pyast.Nodes(isLambda, code), func(n *pyast.Node) bool {
		return acting[n.Kind] || len(n.Decorators()) > 0 || slices.ContainsFunc(targetsOf(n), isShared) ||
			n.Kind == pyast.Call && !u.isPlainCall(n, depth)
	})
}

var acting = words("named_expression augmented_assignment global_statement with_statement import_statement " +
	"raise_statement assert_statement")

func (u *unit) isPlainCall(call *pyast.Node, depth int) bool {
	callee := call.Kids[0]
	m := u.denote(callee)
	if m.foreign == "builtins.type" && len(call.Kids) != 2 {
		return false // It makes a class, of which a base may take note.
	}
	if (m.foreign == "builtins.map" || m.foreign == "builtins.filter") && len(call.Kids) > 1 {
		return plainCalls[u.denote(call.Kids[1]).foreign]
	}
	if s := m.symbol; s != nil && typeVariables[s.name] && len(s.units) == 1 && s.units[0].isOptionalImport() {
		return !slices.ContainsFunc(pyast.Nodes(nil, s.units[0].node), func(n *pyast.Node) bool {
			return n.Is(pyast.Import, s.name) && !plainCalls[importLoads(n)]
		})
	}
	f := m.symbol.as(function)
	if c := m.symbol.as(class); c != nil {
		if !c.hasPlainDecorators() || c.isTracked() || c.member("__new__") != nil || c.member("__post_init__") != nil ||
			slices.ContainsFunc(c.outsideBases(), func(name string) bool {
				return !recordBases[name] && !strings.HasPrefix(name, "builtins.")
			}) {
			return false
		} else if c.member("__init__") == nil {
			return true
		}
		f = c.member("__init__").as(function)
	}
	return plainCalls[m.foreign] || u.isOneOf(loggerMakers, callee) || !m.known() && textMethods[callee.LastName()] ||
		f != nil && f.isBare() && depth > 0 && f.isPlainWithin(f.node.Kids[1], depth-1)
}

// isOneOf reports whether n is, or calls, one of some well-known functions. It goes by the last name, since projects
// have their own copies of them, but trusts none that the patch defined or gave that name.
func (u *unit) isOneOf(names map[string]bool, n *pyast.Node) bool {
	if n.Kind == pyast.Call {
		n = n.Kids[0]
	}
	m := u.denote(n)
	s := m.symbol
	if !names[n.LastName()] || m.foreign != "" && !names[project.Last(m.foreign)] || s != nil && !names[s.name] {
		return false
	}
	if s == nil || s.in.module.tree.changed[s.in.module.path] == nil {
		return true
	}
	old := s.in.module.tree.baseline.File(s.in.module.path)
	return old != nil && count(old.Text, "def "+s.name)+count(old.Text, "class "+s.name) > 0
}

func (u *unit) hasPlainDecorators() bool {
	return !slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool {
		return !u.isOneOf(plainDecorators, d)
	})
}

// isBare reports whether a call of a function runs its body, and nothing else.
func (u *unit) isBare() bool {
	return !slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool {
		return !slices.Contains([]string{"builtins.staticmethod", "builtins.classmethod"}, u.denote(d).foreign)
	})
}

// isGetter reports whether reading an attribute runs a method's body, and nothing else.
func (u *unit) isGetter() bool {
	return len(u.node.Decorators()) == 1 && u.denote(u.node.Decorators()[0]).foreign == "builtins.property"
}

var (
	registering = lazy.Regexp(`(?i)regist|task|receiver|route|command|valid|dispatch|hook`)
	storing     = lazy.Regexp(`^(_?add|append|extend|insert|update$|set|connect|subscribe)|regist`)
)

// registers reports whether a decorator may act on where a definition is, or on its annotations.
func (u *unit) registers() bool {
	return slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool {
		if d.Kind == pyast.Call {
			d = d.Kids[0]
		}
		by := u.denote(d).symbol.only()
		return !u.isOneOf(plainDecorators, d) &&
			(by == nil || !by.onlyWraps() || registering().MatchString(d.LastName()))
	})
}

// onlyWraps reports whether a decorator shows no sign of storing anything outside itself.
func (u *unit) onlyWraps() bool {
	if u.kind == class {
		constructor := u.member("__init__").as(function)
		return len(u.outsideBases()) == 0 && (constructor == nil || constructor.onlyWraps())
	}
	isShared := func(n *pyast.Node) bool {
		root, _ := unsubscripted(n).Chain()
		return u.usage().of[root] == nil || !u.usage().of[root].local
	}
	return u.kind == function && !slices.ContainsFunc(pyast.Nodes(nil, u.node), func(n *pyast.Node) bool {
		return n.Kind == globalStatement || slices.ContainsFunc(targetsOf(n), isShared) ||
			n.Kind == pyast.Call && storing().MatchString(n.Callee()) && isShared(n.Kids[0])
	})
}

// isTracked reports whether a base or a metaclass may take note of a class.
func (u *unit) isTracked() bool {
	return slices.ContainsFunc(u.outsideBases(), func(name string) bool {
		return !isQuiet(name)
	}) || slices.ContainsFunc(u.ancestors()[1:], func(base *unit) bool {
		return base.body.symbols["__init_subclass__"] != nil || base.module().mentions("__subclasses__")
	})
}

// readsBody reports whether something may go through a class's variables and annotations, as a dataclass does.
func (s *scope) readsBody() bool {
	c := s.class
	return c != nil && (len(c.node.Decorators()) > 0 || len(c.outsideBases()) > 0 || c.isTracked() || c.in.class != nil)
}

// loggerName is what a variable's logger is called, with __name__ as it stands: code that moves logs under
// the name of its new module. It is "" for any other unit.
func (u *unit) loggerName() string {
	if u == nil || u.kind != variable || u.in.class != nil || !loggerMakers[u.value().Callee()] ||
		len(u.value().Kids) != 2 {
		return ""
	}
	if name := u.value().Kids[1]; name.Kind == pyast.String || name.Is(pyast.Name, "__name__") {
		return u.value().Callee() + " " + name.Kind + " " + name.Text
	}
	return ""
}

// isOptionalImport reports whether a statement only imports and sets constants, under a try or a test of the system.
func (u *unit) isOptionalImport() bool {
	if u.node.Kind != tryStatement && u.node.Kind != pyast.If {
		return false
	}
	isSystemTest := func(n *pyast.Node) bool {
		return n.Kind == pyast.Compare && systemTest().MatchString(pyast.Format(n))
	}
	return !slices.ContainsFunc(pyast.Nodes(isSystemTest, u.node), func(n *pyast.Node) bool {
		switch n.Kind {
		case tryStatement, exceptClause, pyast.Else, pyast.Block, pyast.Imports, pyast.Word, pyast.Pass, pyast.Constant,
			pyast.Name, pyast.Tuple, pyast.Declaration, pyast.Hint:
			return false
		case pyast.If, pyast.Elif:
			_, isSwitch := switches[n.Kids[0].LastName()]
			return !isSystemTest(n.Kids[0]) && !isSwitch
		case pyast.Assign:
			return n.Kids[1].Kind != pyast.Constant
		case pyast.Import:
			return n.Kids[0].Text[0] == '.' || n.Text == "*"
		}
		return true
	})
}

var systemTest = lazy.Regexp(`^(sys\.version_info(\[[:\d]+\])?|sys\.platform|os\.name) [<>=!]+ [(\d, )]*('\w+')?$`)

// source is a hash that is equal for two optional imports which give a name the same value.
func (u *unit) source(name string) uint64 {
	var others func(*pyast.Node) *pyast.Node
	others = func(n *pyast.Node) *pyast.Node {
		if n.Kind == tryStatement {
			return n // Each import in it decides whether the others count.
		} else if n.Kind != pyast.Block {
			return nil
		}
		kept := replacement(n, pyast.Block, "")
		for _, kid := range n.Kids {
			if kid.Kind == pyast.Imports {
				kept.Kids = append(kept.Kids, slices.DeleteFunc(slices.Clone(kid.Kids), func(i *pyast.Node) bool {
					return i.Text != name
				})...)
			} else {
				kept.Kids = append(kept.Kids, rewrite(kid, others))
			}
		}
		return kept
	}
	return rewrite(u.node, others).Hash()
}
