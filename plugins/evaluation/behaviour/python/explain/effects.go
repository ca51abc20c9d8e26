package explain

import (
	"cmp"
	"slices"
	"strings"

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
		return !u.isOptionalImport()
	}
	return false
}

// isPlain reports whether an expression only makes a value.
func (u *unit) isPlain(value *pyast.Node) bool {
	isLambda := func(n *pyast.Node) bool { return n.Kind == pyast.Lambda }
	return isLambda(value) || !slices.ContainsFunc(pyast.Nodes(isLambda, value), func(n *pyast.Node) bool {
		return n.Kind == "named_expression" ||
			n.Kind == pyast.Call && !loggerMakers[n.Callee()] && !plainCalls[u.denote(n.Kids[0]).foreign] &&
				(n.Kids[0].Kind != pyast.Attribute || !textMethods[n.Callee()])
	})
}

func (u *unit) hasPlainDecorators() bool {
	return !slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool {
		return !plainDecorators[cmp.Or(d.Callee(), d.LastName())]
	})
}

// isBare reports whether a call of a function runs its body, and nothing else.
func (u *unit) isBare() bool {
	return !slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool {
		return !slices.Contains([]string{"builtins.staticmethod", "builtins.classmethod"}, u.denote(d).foreign)
	})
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
		return !plainDecorators[d.LastName()] && (by == nil || !by.onlyWraps() || registering().MatchString(d.LastName()))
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
		return !recordBases[name] && !builtins[strings.TrimPrefix(name, "builtins.")]
	}) || slices.ContainsFunc(u.ancestors()[1:], func(base *unit) bool {
		return base.body.symbols["__init_subclass__"] != nil || base.module().mentions("__subclasses__")
	})
}

// readsBody reports whether something may go through a class's variables and annotations, as a dataclass does.
func (s *scope) readsBody() bool {
	c := s.class
	return c != nil && (len(c.node.Decorators()) > 0 || len(c.outsideBases()) > 0 || c.isTracked() || c.in.class != nil)
}

// isConstant reports whether a variable's value is made of literals, and cannot change.
func (u *unit) isConstant() bool {
	return u != nil && u.kind == variable && isImmutable(u.value())
}

func isImmutable(value *pyast.Node) bool {
	return !slices.ContainsFunc(pyast.Nodes(nil, value), func(n *pyast.Node) bool {
		return !n.IsLiteral() && n.Kind != pyast.Tuple && n.Kind != pyast.Unary && n.Kind != pyast.Binary
	})
}

// loggerName is what a variable's logger is called, with __name__ as it stands: code that moves logs under
// the name of its new module. It is "" for any other unit.
func (u *unit) loggerName() string {
	if u == nil || u.kind != variable || u.in.class != nil || !loggerMakers[u.value().Callee()] || len(u.value().Kids) != 2 {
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
			return !isSystemTest(n.Kids[0]) && !isDecided(n)
		case pyast.Assign:
			return n.Kids[1].Kind != pyast.Constant
		case pyast.Import:
			return n.Kids[0].Text[0] == '.' || n.Text == "*"
		}
		return true
	})
}

var systemTest = lazy.Regexp(`^(sys\.version_info(\[[:\d]+\])?|sys\.platform|os\.name) [<>=!]+ [(\d, )]*('\w+')?$`)

// source is equal for optional imports that give a name the same value.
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
				kept.Kids = append(kept.Kids, slices.DeleteFunc(slices.Clone(kid.Kids), func(i *pyast.Node) bool { return i.Text != name })...)
			} else {
				kept.Kids = append(kept.Kids, rewrite(kid, others))
			}
		}
		return kept
	}
	return rewrite(u.node, others).Hash()
}

// readsState reports whether loading a unit reads or sets a variable that something else may change.
func (u *unit) readsState() bool {
	if u.symbol != nil && u.symbol.only() == nil || u.kind == variable && u.in.readsBody() && !isDunder(u.name()) {
		return true
	}
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool {
		if n.deferred || n.hint || n.node.Kind != pyast.Name {
			return false
		}
		s := u.denote(n.node).symbol
		return s != nil && (s.only() == nil || s.only().kind == variable && !s.only().isConstant())
	})
}

// checkOrder finds the units of a scope that changed places, where that may matter.
func (c *comparison) checkOrder(s *scope) {
	var seen []pair
	for _, now := range s.units {
		if len(c.partners[now]) != 1 {
			continue
		}
		old := c.partners[now][0]
		for _, earlier := range seen {
			if earlier.old.in == old.in && earlier.old.node.Start > old.node.Start && interfere(earlier.now, now) {
				c.doubt(now, "it changed places with the code at line %d", earlier.now.Start)
				break
			}
		}
		seen = append(seen, pair{old, now})
	}
}

// checkBoundFirst finds a name that loading a module reads before it is bound.
func (c *comparison) checkBoundFirst(u *unit) {
	m := u.module()
	for _, n := range u.usage().uses {
		name := n.node.Text
		s := m.top().symbols[name]
		if n.node.Kind != pyast.Name || n.deferred || n.local || n.store || n.hint && m.defersHints() || s == nil ||
			len(s.units) == 0 || builtins[name] || len(m.stars) > 0 || u.in.class != nil && u.in.symbols[name] != nil {
			continue
		}
		if s.units[0].node.Start > n.node.Start && s.units[0] != u && !n.guarded {
			c.doubt(u, "%s is used before it is defined", name)
		}
	}
}

func interfere(a, b *unit) bool {
	acts := func(u *unit) bool {
		if u.kind == function || u.kind == class {
			return u.registers()
		}
		return u.hasEffects()
	}
	if a.kind == variable && b.kind == variable && a.in.readsBody() && !isDunder(a.name()) && !isDunder(b.name()) {
		return true
	}
	for _, p := range [][2]*unit{{a, b}, {b, a}} {
		if acts(p[0]) && (acts(p[1]) || p[1].readsState()) ||
			p[0].symbol != nil && p[0].symbol.only() == nil && (p[1].symbol == p[0].symbol || p[1].loads(p[0].name())) {
			return true
		}
	}
	return false
}

// loads reports whether loading a unit reads a name.
func (u *unit) loads(name string) bool {
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool { return !n.deferred && n.node.Is(pyast.Name, name) })
}
