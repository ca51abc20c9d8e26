// Package syntax parses source code with tree-sitter and returns plain Go
// trees, so that callers hold no C memory and need not close anything.
//
// tree-sitter recovers from errors and its grammars are looser than the
// languages: a tree without an error node does not prove that the code compiles.
package syntax

import (
	"context"
	"errors"
	"fmt"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/python"

	"assay/plugins/lang"
	"assay/plugins/lang/parsecache"
)

// The limits of [Parse], besides [lang.MaxBytes].
const (
	// MaxDepth bounds a tree's height, which makes it safe to walk by recursion.
	MaxDepth = 2000
	// MaxTime cuts off error recovery, which is not linear in the input. It is processor time.
	MaxTime = 20 * time.Second
)

// Grammar is what a language is parsed by. It expects UTF-8.
type Grammar struct {
	name  string
	rules *sitter.Language
}

// Python returns the grammar of Python.
func Python() Grammar { return Grammar{"Python", python.GetLanguage()} }

// Java returns the grammar of Java.
func Java() Grammar { return Grammar{"Java", java.GetLanguage()} }

// Node is a node of a concrete syntax tree.
type Node struct {
	// Kind is the grammar's name for the rule, or a token's own text.
	Kind string
	// Field is the node's role in its parent, if the grammar names one.
	Field string
	// Named is false for punctuation and keywords.
	Named bool
	// Broken marks text that the parser skipped, or a token that it made up.
	Broken bool
	// Start and End are byte offsets; End is exclusive.
	Start, End int
	// StartLine and EndLine count from 1 and are inclusive.
	StartLine, EndLine int
	Children           []*Node
}

// Text returns the part of src that n covers.
func (n *Node) Text(src []byte) string { return string(src[n.Start:n.End]) }

// Child returns the first child with the given field, or nil.
func (n *Node) Child(field string) *Node {
	for _, c := range n.Children {
		if c.Field == field {
			return c
		}
	}
	return nil
}

// Walk visits n and its descendants in source order. It skips the children of
// a node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if visit(n) {
		for _, c := range n.Children {
			c.Walk(visit)
		}
	}
}

// FirstBroken returns the first broken node under n, or nil.
func (n *Node) FirstBroken() *Node {
	var found *Node
	n.Walk(func(c *Node) bool {
		if found == nil && c.Broken {
			found = c
		}
		return found == nil
	})
	return found
}

// Parse returns the tree of src. A syntax error is not an error here: it leaves
// broken nodes in the tree. Within a verdict, each text is parsed once.
func Parse(ctx context.Context, grammar Grammar, src []byte) (*Node, error) {
	var root *Node
	p, err := parsecache.Once(ctx, grammar.name+" syntax", src, func() (_ packed, err error) {
		if root, err = parse(ctx, grammar, src, MaxTime, nil); err != nil {
			return packed{}, err
		}
		return pack(root, src), nil
	})
	if err != nil || root != nil {
		return root, err
	}
	return p.unpack(src), nil
}

// ParseParts is like [Parse], but below the root only the kinds of node that it
// looksInto have children. Copying a whole tree takes several times as long as the parse.
func ParseParts(ctx context.Context, grammar Grammar, src []byte, looksInto func(kind string) bool) (*Node, error) {
	return parse(ctx, grammar, src, MaxTime, looksInto)
}

func parse(
	ctx context.Context, grammar Grammar, src []byte, limit time.Duration, looksInto func(string) bool,
) (*Node, error) {
	if len(src) > lang.MaxBytes {
		return nil, fmt.Errorf("%w: larger than %d bytes", lang.ErrLimit, lang.MaxBytes)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(grammar.rules)
	limited, stop := WithWorkLimit(ctx, limit)
	tree, err := parser.ParseCtx(limited, nil, src)
	stop()
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: not parsed within %s", lang.ErrLimit, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("parse: %w", err)
	}
	defer tree.Close()

	root := tree.RootNode()
	c := copier{cursor: sitter.NewTreeCursor(root), kinds: map[sitter.Symbol]kind{}, damaged: root.HasError()}
	defer c.cursor.Close()
	c.lines, c.looksInto = lineNumbers(src), looksInto
	node, err := c.node(1)
	if err == nil && c.damaged && node.FirstBroken() == nil {
		// The damage was not copied, or is a made-up token that the grammar hides, such as a newline.
		c.deepestDamaged.Broken = true
	}
	return node, err
}

type kind struct {
	name  string
	named bool
}

// copier moves a tree out of C, with as few cgo calls per node as it can.
type copier struct {
	cursor         *sitter.TreeCursor
	kinds          map[sitter.Symbol]kind
	lines          []int32
	looksInto      func(kind string) bool
	damaged        bool
	deepestDamaged *Node
	// nodes and children are blocks to cut from, since an allocation for each is slow.
	nodes    []Node
	children []*Node
	// pending has the children of the nodes that are still being copied.
	pending []*Node
}

// take cuts n elements from a block, which it replaces when it is used up.
func take[T any](block *[]T, n int) []T {
	if len(*block) < n {
		*block = make([]T, max(n, 256))
	}
	taken := (*block)[:n:n]
	*block = (*block)[n:]
	return taken
}

func (c *copier) node(depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("%w: nested deeper than %d levels", lang.ErrLimit, MaxDepth)
	}
	raw := c.cursor.CurrentNode()
	symbol := raw.Symbol()
	k, ok := c.kinds[symbol]
	if !ok {
		k = kind{raw.Type(), raw.IsNamed()}
		c.kinds[symbol] = k
	}
	n := &take(&c.nodes, 1)[0]
	*n = Node{
		Kind: k.name, Named: k.named, Field: c.cursor.CurrentFieldName(),
		Start: int(raw.StartByte()), End: int(raw.EndByte()),
	}
	n.setLines(c.lines)
	if c.damaged {
		n.Broken = raw.IsError() || raw.IsMissing()
		if raw.HasError() {
			c.deepestDamaged = n
		}
	}
	if c.looksInto != nil && depth > 1 && !c.looksInto(n.Kind) || !c.cursor.GoToFirstChild() {
		return n, nil
	}
	first := len(c.pending)
	for more := true; more; more = c.cursor.GoToNextSibling() {
		child, err := c.node(depth + 1)
		if err != nil {
			return nil, err
		}
		c.pending = append(c.pending, child)
	}
	n.Children = take(&c.children, len(c.pending)-first)
	copy(n.Children, c.pending[first:])
	c.pending = c.pending[:first]
	c.cursor.GoToParent()
	return n, nil
}

func (n *Node) setLines(lines []int32) {
	n.StartLine, n.EndLine = int(lines[n.Start]), int(lines[max(n.Start, n.End-1)])
}

// lineNumbers gives the line of each offset, including the one past the end.
func lineNumbers(src []byte) []int32 {
	lines := make([]int32, len(src)+1)
	lines[0] = 1
	for i, b := range src {
		lines[i+1] = lines[i]
		if b == '\n' {
			lines[i+1]++
		}
	}
	return lines
}
