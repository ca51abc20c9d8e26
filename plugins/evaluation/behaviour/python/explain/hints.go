package explain

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

func hints(n *pyast.Node, more ...*pyast.Node) string {
	var text strings.Builder
	for _, part := range pyast.Nodes(nil, append([]*pyast.Node{n}, more...)...) {
		if part.Kind == pyast.Hint {
			text.WriteString(pyast.Format(part.Kids[0]) + "\n")
		}
	}
	return text.String()
}

// checkHints doubts a new annotation that fails or runs code when its module is loaded.
func (c *comparison) checkHints(u *unit) {
	if u.joinsQuotedType() && !slices.ContainsFunc(c.partners[u], (*unit).joinsQuotedType) {
		c.doubt(u, "an annotation applies | to a string, which fails")
	}
	for _, n := range u.usage().uses {
		if !n.hint || n.deferred || n.call() == nil || u.module().defersHints() {
			continue
		}
		if !slices.ContainsFunc(c.partners[u],
			func(old *unit) bool { return strings.Contains(hints(old.node), pyast.Format(n.call())) }) {
			c.doubt(u, "an annotation calls %s", n.node.Text)
		}
	}
}

// joinsQuotedType reports whether loading a unit evaluates an annotation such as "Node" | None.
func (u *unit) joinsQuotedType() bool {
	isBlock := func(n *pyast.Node) bool { return n.Kind == pyast.Block }
	return slices.ContainsFunc(pyast.Nodes(isBlock, u.node), func(hint *pyast.Node) bool {
		return hint.Kind == pyast.Hint && slices.ContainsFunc(pyast.Nodes(nil, hint), func(n *pyast.Node) bool {
			return n.Is(pyast.Binary, "|") && (n.Kids[0].Kind == pyast.String || n.Kids[1].Kind == pyast.String)
		})
	}) && !u.module().defersHints()
}

// checkSignatureHints doubts a function with other annotations, if something may read them.
func (c *comparison) checkSignatureHints(p pair) {
	u := p.now
	if !slices.Equal(c.signatureHints(p.old), c.signatureHints(u)) &&
		(u.module().mentions(hintReaders...) || u.registers() &&
			slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool { return !u.ignoresHints(d, 0) })) {
		c.doubt(u, "its annotations changed, and may act")
	}
}

func (c *comparison) signatureHints(u *unit) (types []string) {
	for i, n := range append(slices.Clone(u.node.Kids[0].Kids), u.node) {
		last := len(n.Kids) - 1
		if last >= 0 && n.Kids[last].Kind == pyast.Hint && (n != u.node || u.name() != "__init__") {
			types = append(append(types, make([]string, i-len(types))...), c.typeOf(u, n.Kids[last].Kids[0]))
		}
	}
	return types
}

// typeOf is equal for the spellings of one type, such as Optional[List[int]] and list[int] | None.
func (c *comparison) typeOf(u *unit, n *pyast.Node) string {
	all := func(parts []*pyast.Node, separator string) string {
		var types []string
		for _, part := range parts {
			types = append(types, c.typeOf(u, part))
		}
		return strings.Join(types, separator)
	}
	switch m := u.denote(n); {
	case m.foreign != "":
		return cmp.Or(genericClass(m.foreign), m.foreign)
	case m.known() && m.missing == "":
		return c.id(m)
	case n.Is(pyast.Binary, "|"):
		return all(n.Kids, " | ")
	case n.Kind == pyast.List:
		return "[" + all(n.Kids, ", ") + "]"
	case n.Kind != pyast.Subscript:
		return pyast.Format(n)
	}
	of, arguments := c.typeOf(u, n.Kids[0]), n.Kids[1:]
	if arguments[0].Kind == pyast.Tuple && len(arguments[0].Kids) > 0 {
		arguments = arguments[0].Kids
	}
	switch of {
	case "typing.Optional":
		return all(arguments, " | ") + " | None"
	case "typing.Union":
		return all(arguments, " | ")
	}
	return of + "[" + all(arguments, ", ") + "]"
}

// isSameType reports whether two variables hold one type with parameters, or one union.
func (c *comparison) isSameType(p pair) bool {
	isCompound := func(u *unit) bool {
		return u.kind == variable && u.value().Kind != pyast.Call && len(u.value().Kids) > 1 && u.isType(u.value(), 0)
	}
	return isCompound(p.old) && isCompound(p.now) && c.typeOf(p.old, p.old.value()) == c.typeOf(p.now, p.now.value())
}

// genericClass is the class that a name of the module typing stands for, or "".
func genericClass(foreign string) string {
	switch name, isTyping := strings.CutPrefix(foreign, "typing."); {
	case isTyping && abstractClasses[name]:
		return "collections.abc." + name
	case isTyping && builtinGenerics[name]:
		return "builtins." + strings.ToLower(name)
	}
	return ""
}

// mayReadHints reports whether any of the product's code may act on annotations.
func (t *tree) mayReadHints() bool {
	return t.count(hintReaders...)+t.count(".annotation", ".annotations") > 0
}

// ignoresHints reports whether a decorator is known to do nothing with annotations.
func (u *unit) ignoresHints(d *pyast.Node, depth int) bool {
	if d.Kind == pyast.Call {
		d = d.Kids[0]
	}
	root, _ := d.Chain()
	m, group := u.denote(d), u.denote(root).symbol.as(function)
	switch {
	case u.isOneOf(plainDecorators, d), strings.HasPrefix(m.foreign, "click."):
		return true
	case group != nil && root != d: // As in @cli.command().
		return depth < maxDepth && len(group.node.Decorators()) > 0 && !slices.ContainsFunc(group.node.Decorators(),
			func(outer *pyast.Node) bool { return !group.ignoresHints(outer, depth+1) })
	}
	by := m.symbol.as(function)
	return by != nil && !u.module().tree.mayReadHints() && !slices.ContainsFunc(by.usage().uses, func(n *use) bool {
		foreign := by.denote(n.node).foreign
		return !n.hint && foreign != "" && !isQuiet(foreign)
	})
}

// isType reports whether an expression is made of the means of the module typing, and classes.
func (u *unit) isType(n *pyast.Node, depth int) bool {
	isArgument := func(part *pyast.Node) bool {
		return !slices.ContainsFunc(pyast.Nodes(nil, part), func(k *pyast.Node) bool {
			return k.Kind == pyast.Call || acting[k.Kind]
		})
	}
	switch m := u.denote(n); {
	case n.Kind == pyast.Subscript:
		return u.isType(n.Kids[0], depth) && isArgument(n.Kids[1])
	case n.Is(pyast.Binary, "|"):
		return u.isType(n.Kids[0], depth) && u.isType(n.Kids[1], depth)
	case n.Kind == pyast.Call:
		return strings.HasPrefix(u.denote(n.Kids[0]).foreign, "typing") && u.isOneOf(typeVariables, n) &&
			!slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool { return !isArgument(k) })
	case m.symbol.as(variable) != nil:
		return depth < maxDepth && m.symbol.only().isType(m.symbol.only().value(), depth+1)
	case m.symbol.as(class) != nil: // An item of an enumeration is no type.
		return !slices.ContainsFunc(m.symbol.only().outsideBases(), func(base string) bool { return !isGeneric(base) })
	default:
		return n.Is(pyast.Constant, "None") || isGeneric(m.foreign)
	}
}

func isGeneric(foreign string) bool {
	from := project.Parent(foreign)
	return from == "typing" || from == "typing_extensions" || from == "collections.abc" || typeNames[foreign]
}

// isTypeAlias reports whether a module's variable is a type that only annotations use.
func (u *unit) isTypeAlias(depth int) bool {
	if u.kind != variable || u.in.class != nil || u.symbol.only() == nil || depth > maxDepth {
		return false
	}
	t, value := u.module().tree, u.value()
	isDeclared := value.Kind == pyast.String && strings.HasSuffix(hints(u.node), "TypeAlias\n")
	return (isDeclared || len(value.Kids) > 1 && u.isType(value, 0)) && !t.mayReadHints() &&
		!fieldMarks().MatchString(pyast.Format(value)) &&
		!slices.ContainsFunc(t.search(u.name()), func(f *lang.File) bool {
			return t.module(f.Path).err != nil ||
				slices.ContainsFunc(t.module(f.Path).allUnits(), func(user *unit) bool {
					return user.runsType(u.name()) && !user.isTypeAlias(depth+1)
				})
		})
}

// runsType reports whether a unit names a type where its value may matter.
func (u *unit) runsType(name string) bool {
	var idle []*pyast.Node
	if !u.usage().words[name] {
		return false
	}
	u.node.Walk(func(n *pyast.Node) bool {
		if n.Kind == pyast.Call && len(n.Kids) == 3 && u.denote(n.Kids[0]).foreign == "typing.cast" {
			idle = append(idle, pyast.Nodes(nil, n.Kids[1])...)
		}
		return true
	})
	for _, base := range u.node.Kids[:min(1, len(u.node.Kids))] {
		for _, n := range base.Kids {
			if u.kind == class && n.Kind == pyast.Subscript && u.isType(n, 0) {
				idle = append(idle, pyast.Nodes(nil, n.Kids[1])...)
			}
		}
	}
	isRead := u.kind == function && u.registers() &&
		slices.ContainsFunc(u.node.Decorators(), func(d *pyast.Node) bool { return !u.ignoresHints(d, 0) }) ||
		u.kind != function && u.in.class != nil && u.in.class.actsOnHints()
	return slices.ContainsFunc(u.usage().uses, func(n *use) bool {
		if n.node.Kind == pyast.Import {
			return n.node.Aliased
		}
		return n.node.Text == name && !n.local && (!n.hint || isRead) && !slices.Contains(idle, n.node)
	})
}

// actsOnHints reports whether a class's decorator, base or metaclass may read the types of its fields.
func (u *unit) actsOnHints() bool {
	return !u.hasPlainDecorators() || slices.ContainsFunc(u.outsideBases(), func(name string) bool {
		return readsHints().MatchString(name) || strings.HasSuffix(name, "TypedDict") && u.module().tree.mayReadHints()
	}) && !u.hasBlindMetaclass()
}

// hasBlindMetaclass reports whether all that a class has from outside is a plain metaclass of the project, which
// reads no annotations.
func (u *unit) hasBlindMetaclass() bool {
	return len(u.outsideBases()) == 1 && !u.module().tree.mayReadHints() &&
		slices.ContainsFunc(u.node.Kids[0].Kids, func(n *pyast.Node) bool {
			if !n.Is(pyast.Keyword, "metaclass") {
				return false
			}
			meta := u.denote(n.Kids[0]).symbol.as(class)
			return meta != nil && slices.Equal(meta.outsideBases(), []string{"builtins.type"})
		})
}

// bareCode is a function without its name, its docstrings, and the annotations that nothing inside it can read.
func bareCode(function *pyast.Node) *pyast.Node {
	var strip func(*pyast.Node) *pyast.Node
	strip = func(n *pyast.Node) *pyast.Node {
		if n.Kind == pyast.Class || len(n.Decorators()) > 0 {
			return n
		} else if n.Kind == pyast.Hint {
			return replacement(n, pyast.Hint, "")
		}
		last := len(n.Kids) - 1
		if n.Kind == pyast.Declaration || last < 0 || n.Kids[last].Kind != pyast.Hint {
			return nil
		}
		without := replacement(n, n.Kind, n.Text, n.Kids[:last]...)
		without.Async = n.Async
		return rewrite(without, strip)
	}
	return rewrite(withoutProse(replacement(function, pyast.Group, "", function.Kids[:2]...)), strip)
}
