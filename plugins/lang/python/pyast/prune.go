package pyast

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Prune changes a tree. It removes statements that do nothing, and code that cannot
// run: what follows a jump, and branches behind a condition made of literals.
func Prune(n *Node) *Node {
	for i, k := range n.Kids {
		n.Kids[i] = Prune(k)
	}
	switch n.Kind {
	case Block:
		n.Kids = reachable(n.Kids)
	case If:
		return pruneIf(n)
	case While:
		if value, known := truth(n.Kids[0]); known && !value {
			return elseBlock(n)
		}
	case For:
		if value, known := truth(n.Kids[1]); known && !value {
			return elseBlock(n)
		}
	case Ternary:
		if value, known := truth(n.Kids[1]); known && value {
			return n.Kids[0]
		} else if known {
			return n.Kids[2]
		}
	case Boolean:
		if value, known := truth(n.Kids[0]); known && value == (n.Text == "or") {
			return n.Kids[0]
		}
	}
	return simplify(n)
}

// simplify replaces the kinds that only [ParseText] gives. A Block is merged into the one around it.
func simplify(n *Node) *Node {
	switch n.Kind {
	case Expression:
		if value := n.Kids[0]; value.Kind != Constant && (value.Kind != String || len(value.Kids) > 0) {
			return value
		}
		n.Kind, n.Kids = Block, nil
	case Pass, Imports:
		n.Kind = Block
		if n.Text == future {
			n.Kids = nil
		}
	case Declaration:
		if target := n.Kids[0]; target.Kind == Name {
			n.Kids[1].Text = target.Text
		}
		return n.Kids[1]
	case Bytes:
		n.Kind = String
	case FString:
		return joinFields(n)
	}
	return n
}

// joinFields turns an f-string into a String with {} for each field.
func joinFields(n *Node) *Node {
	var text strings.Builder
	var values []*Node
	for _, part := range n.Kids {
		if part.Kind == String {
			text.WriteString(part.Text)
			continue
		}
		text.WriteString("{}")
		values = append(values, part.Kids[0])
		for _, format := range part.Kids[1:] {
			values = append(values, format.Kids...)
		}
	}
	n.Kind, n.Text, n.Kids = String, text.String(), values
	return n
}

func reachable(statements []*Node) []*Node {
	var out []*Node
	for _, stmt := range statements {
		if stmt.Kind == Block {
			out = append(out, stmt.Kids...)
		} else {
			out = append(out, stmt)
		}
		if jumps(stmt) {
			break
		}
	}
	return out
}

// jumps reports whether control never reaches the statement after n.
func jumps(n *Node) bool {
	switch n.Kind {
	case Return, "raise_statement", "break_statement", "continue_statement":
		return true
	case Block, Elif, Else:
		return len(n.Kids) > 0 && jumps(n.Kids[len(n.Kids)-1])
	case If:
		falls := slices.ContainsFunc(n.Kids[1:], func(branch *Node) bool { return !jumps(branch) })
		return !falls && n.Kids[len(n.Kids)-1].Kind == Else
	}
	return false
}

func pruneIf(n *Node) *Node {
	var live []*Node
	for _, branch := range append([]*Node{{Kind: Elif, Kids: n.Kids[:2], Line: n.Line}}, n.Kids[2:]...) {
		value, known := true, true
		if branch.Kind == Elif {
			value, known = truth(branch.Kids[0])
		}
		if !known {
			live = append(live, branch)
		} else if value {
			live = append(live, &Node{Kind: Else, Kids: branch.Kids[len(branch.Kids)-1:], Line: branch.Line})
			break
		}
	}
	if len(live) == 0 {
		return &Node{Kind: Block, Line: n.Line}
	}
	if live[0].Kind == Else {
		return live[0].Kids[0]
	}
	n.Kids = slices.Concat(live[0].Kids, live[1:])
	return n
}

func elseBlock(loop *Node) *Node {
	if last := loop.Kids[len(loop.Kids)-1]; last.Kind == Else {
		return last.Kids[0]
	}
	return &Node{Kind: Block, Line: loop.Line}
}

func truth(n *Node) (value, known bool) { return truthWithin(n, 8) }

// truthWithin looks only a few levels down, since Prune asks at every level of a chain.
func truthWithin(n *Node, levels int) (value, known bool) {
	if levels == 0 {
		return false, false
	}
	switch n.Kind {
	case Constant:
		return n.Text == "True" || n.Text == "...", true
	case Number:
		f, err := strconv.ParseFloat(n.Text, 64)
		return f != 0, err == nil
	case String:
		return n.Text != "", len(n.Kids) == 0
	case Tuple, List, "dictionary":
		return false, len(n.Kids) == 0
	case Not:
		value, known = truthWithin(n.Kids[0], levels-1)
		return !value, known
	case Boolean:
		decisive := n.Text == "or"
		left, leftKnown := truthWithin(n.Kids[0], levels-1)
		right, rightKnown := truthWithin(n.Kids[1], levels-1)
		if leftKnown && left == decisive || rightKnown && right == decisive {
			return decisive, true
		}
		return !decisive, leftKnown && rightKnown
	case Compare:
		return compareNumbers(n)
	}
	return false, false
}

func compareNumbers(n *Node) (value, known bool) {
	if len(n.Kids) != 2 || n.Kids[0].Kind != Number || n.Kids[1].Kind != Number {
		return false, false
	}
	a, errA := strconv.ParseFloat(n.Kids[0].Text, 64)
	b, errB := strconv.ParseFloat(n.Kids[1].Text, 64)
	order := cmp.Compare(a, b)
	value, known = map[string]bool{
		"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
	}[n.Text]
	return value, known && errA == nil && errB == nil
}
