package explain

import (
	"slices"
	"strings"

	"assay/plugins/lang/python/pyast"
)

// prepared is a unit's code as it is compared.
func (c *comparison) prepared(u *unit) *pyast.Node {
	if code := c.codes[u]; code != nil {
		return code
	}
	code, flag := u.node, ""
	switch u.kind {
	case variable:
		code = asValue(u.value())
	case function:
		if partners := c.partners[u]; len(partners) == 1 {
			flag = c.logFlag(c.pairOf(u, partners[0]))
		}
	default:
		if code = rewrite(code, u.withoutMetadata); !forEffects().MatchString(u.comments()) {
			code = rewrite(code, sortedImports)
		}
		code = &pyast.Node{
			Kind: pyast.Block, Kids: []*pyast.Node{code}, Line: u.Start, Start: code.Start, End: code.End,
		}
	}
	c.codes[u] = rewrite(code, func(n *pyast.Node) *pyast.Node {
		switch holds, isDecided := u.decide(n, 0); {
		case isDecided && (u.usage().of[n] == nil || !u.usage().of[n].store):
			return replacement(n, pyast.Constant, map[bool]string{true: "True", false: "False"}[holds])
		case n.Kind == pyast.String && n.Text == u.name() && u.isTypeVariable():
			return replacement(n, pyast.String, "its own name")
		case n.Kind == pyast.String && c.isNew(u) && c.followed(n.Text) != n.Text:
			return replacement(n, pyast.String, c.followed(n.Text))
		case flag != "" && u.onlyLogs(n, flag):
			return replacement(n, pyast.Pass, "")
		case u.kind == function || u.kind == variable:
		case n.IsDefinition():
			return c.binding(n, "defines "+n.Text)
		case n.Kind == pyast.Import && u.kind == imported:
			return c.binding(n, c.id(u.denote(n)))
		case n.Kind == pyast.Imports:
			text := ""
			for _, name := range n.Kids {
				text += name.Text + " is " + c.id(u.denote(name)) + "\n"
			}
			return c.binding(n, text)
		}
		return nil
	})
	return c.codes[u]
}

// sortedImports is an if with the imports at the start of each branch in order, as their order counts no more than
// at the top of a module. Other code stays as it is: under a try, the first to fail keeps the rest from running.
func sortedImports(n *pyast.Node) *pyast.Node {
	switch n.Kind {
	case pyast.If, pyast.Elif, pyast.Else:
		return nil
	case pyast.Block:
		var imports []*pyast.Node
		rest := n.Kids
		for ; len(rest) > 0 && rest[0].Kind == pyast.Imports && rest[0].Kids[0].Text != "*"; rest = rest[1:] {
			imports = append(imports, rest[0].Kids...)
		}
		if len(imports) > 0 {
			slices.SortStableFunc(imports, func(a, b *pyast.Node) int { return strings.Compare(a.Text, b.Text) })
			first := replacement(n.Kids[0], pyast.Imports, "", imports...)
			return replacement(n, pyast.Block, "", append([]*pyast.Node{first}, rest...)...)
		}
	}
	return n
}

// asValue keeps flow from taking a lambda for a function, of which it would compare only the body.
func asValue(n *pyast.Node) *pyast.Node {
	if n.Kind != pyast.Lambda {
		return n
	}
	var names []string
	for _, p := range n.Kids[0].Kids {
		names = append(names, p.Text)
	}
	return replacement(n, pyast.Tuple, "", n, replacement(n, pyast.String, strings.Join(names, " ")))
}

func (u *unit) isTypeVariable() bool {
	return u.kind == variable && u.value().Kind == pyast.Call && u.isOneOf(typeVariables, u.value())
}

// binding stands for a definition or an import inside a statement, where it counts as an effect.
func (c *comparison) binding(n *pyast.Node, what string) *pyast.Node {
	return replacement(n, pyast.Expression, "", replacement(n, pyast.Call, "", replacement(n, pyast.String, what)))
}

func replacement(n *pyast.Node, kind, text string, kids ...*pyast.Node) *pyast.Node {
	return &pyast.Node{Kind: kind, Text: text, Kids: kids, Line: n.Line, Start: n.Start, End: n.End}
}

func withoutProse(code *pyast.Node) *pyast.Node {
	return rewrite(code, func(n *pyast.Node) *pyast.Node {
		if n.Kind != pyast.Block || !slices.ContainsFunc(n.Kids, (*pyast.Node).IsProse) {
			return nil
		}
		return withoutProse(replacement(n, pyast.Block, "",
			slices.DeleteFunc(slices.Clone(n.Kids), (*pyast.Node).IsProse)...))
	})
}

// rewrite copies only the nodes above those that it replaces.
func rewrite(n *pyast.Node, replace func(*pyast.Node) *pyast.Node) *pyast.Node {
	if other := replace(n); other != nil {
		return other
	}
	out := n
	for i, kid := range n.Kids {
		if other := rewrite(kid, replace); other != kid {
			if out == n {
				out = replacement(n, n.Kind, n.Text, slices.Clone(n.Kids)...)
				out.Async, out.Aliased, out.Parenthesized = n.Async, n.Aliased, n.Parenthesized
			}
			out.Kids[i] = other
		}
	}
	return out
}
