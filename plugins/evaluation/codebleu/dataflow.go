package codebleu

import (
	"fmt"
	"maps"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/syntax"
)

// maxSteps bounds the walk, which passes twice over each loop at every depth.
const maxSteps = 20_000_000

// origins maps a name to the tokens that may have given it its value.
type origins map[string][]*syntax.Node

// use is what flows into one token.
type use struct {
	computed bool
	// from has the names of its sources, in the order of their first appearance.
	from []string
	// linked is true if anything flows into or out of it.
	linked bool
}

type flowGraph struct {
	src   []byte
	uses  map[*syntax.Node]*use
	steps int
}

// dataflow lists the flows of values in source order, with names replaced by numbers.
func dataflow(tree *syntax.Node, src []byte) ([]string, error) {
	g := flowGraph{src: src, uses: map[*syntax.Node]*use{}}
	g.visit(tree, origins{})
	if g.steps > maxSteps {
		return nil, fmt.Errorf("the data flow is %w: more than %d steps", lang.ErrLimit, maxSteps)
	}
	numbers := map[string]int{}
	number := func(name string) int {
		if _, known := numbers[name]; !known {
			numbers[name] = len(numbers)
		}
		return numbers[name]
	}
	var flows []string
	for _, token := range g.values(tree) {
		if u := g.uses[token]; u != nil && u.linked {
			var from []int
			for _, name := range u.from {
				from = append(from, number(name))
			}
			flows = append(flows, fmt.Sprint(number(token.Text(src)), u.computed, from))
		}
	}
	return flows, nil
}

func isToken(n *syntax.Node) bool {
	return len(n.Children) == 0 || n.Kind == "string_literal" || n.Kind == "character_literal"
}

// values lists the names and literals under n: all tokens but keywords and punctuation.
func (g *flowGraph) values(n *syntax.Node) (tokens []*syntax.Node) {
	if n == nil {
		return nil
	}
	n.Walk(func(c *syntax.Node) bool {
		g.steps++
		if isToken(c) && c.Text(g.src) != c.Kind {
			tokens = append(tokens, c)
		}
		return !isToken(c)
	})
	return tokens
}

// flow records that token takes its value from sources.
func (g *flowGraph) flow(token *syntax.Node, computed bool, sources []*syntax.Node) {
	if g.uses[token] == nil {
		g.uses[token] = &use{}
	}
	u := g.uses[token]
	u.computed = computed
	for _, source := range sources {
		g.steps += 1 + len(u.from)/16
		if g.steps > maxSteps {
			return
		}
		if name := source.Text(g.src); !slices.Contains(u.from, name) {
			u.from = append(u.from, name)
		}
		u.linked = true
		if from := g.uses[source]; from != nil {
			from.linked = true
		}
	}
}

// assign records that each value in target now comes from all those in value.
func (g *flowGraph) assign(target, value *syntax.Node, computed bool, o origins) {
	sources := g.values(value)
	for _, token := range g.values(target) {
		if len(sources) > 0 || value == nil {
			g.flow(token, computed, sources)
		}
		o[token.Text(g.src)] = []*syntax.Node{token}
	}
}

func (g *flowGraph) visit(n *syntax.Node, o origins) {
	g.steps++
	if n == nil || g.steps > maxSteps {
		return
	}
	if isToken(n) {
		if name := n.Text(g.src); name != n.Kind {
			g.flow(n, false, o[name])
			if o[name] == nil && n.Kind == "identifier" {
				o[name] = []*syntax.Node{n}
			}
		}
		return
	}
	switch n.Kind {
	case "variable_declarator":
		g.visit(n.Child("value"), o)
		g.assign(n.Child("name"), n.Child("value"), false, o)
	case "assignment_expression":
		g.visit(n.Child("right"), o)
		g.assign(n.Child("left"), n.Child("right"), true, o)
	case "update_expression":
		g.assign(n, n, true, o)
	case "if_statement":
		g.branches(n, o)
	case "for_statement":
		g.each(n.Children, o)
		if i := slices.IndexFunc(n.Children,
			func(c *syntax.Node) bool { return c.Kind == "local_variable_declaration" }); i >= 0 {
			g.each(n.Children[i+1:], o)
		}
	case "enhanced_for_statement":
		for range 2 {
			g.visit(n.Child("value"), o)
			g.assign(n.Child("name"), n.Child("value"), true, o)
			g.visit(n.Child("body"), o)
		}
	case "while_statement":
		g.each(n.Children, o)
		g.each(n.Children, o)
	default:
		g.each(n.Children, o)
	}
}

func (g *flowGraph) each(nodes []*syntax.Node, o origins) {
	for _, n := range nodes {
		g.visit(n, o)
	}
}

// branches visits each side of an if from the state before it. Afterwards a
// name may have its value from either side, or from before.
func (g *flowGraph) branches(n *syntax.Node, o origins) {
	split := slices.IndexFunc(n.Children, func(c *syntax.Node) bool {
		return c.Kind == "else" || c.Kind == "if_statement"
	})
	if split < 0 {
		split = len(n.Children)
	}
	var ends []origins
	for _, side := range slices.AppendSeq([][]*syntax.Node{n.Children[:split]}, slices.Chunk(n.Children[split:], 1)) {
		g.steps += len(o) / 4
		end := maps.Clone(o)
		g.each(side, end)
		ends = append(ends, end)
	}
	for _, end := range ends {
		for name, tokens := range end {
			for _, token := range tokens {
				if !slices.Contains(o[name], token) {
					o[name] = append(slices.Clip(o[name]), token)
				}
			}
		}
	}
}
