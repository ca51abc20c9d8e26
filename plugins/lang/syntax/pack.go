package syntax

// packed is a tree as a list of small numbers, which package gob writes and reads
// many times faster than a tree of structs.
type packed struct {
	// Labels has each combination of kind, field and flags that occurs.
	Labels []label
	// Numbers has, for each node in preorder: its label, its start less the
	// last node's, its length, and the number of its children.
	Numbers []int
}

type label struct {
	Kind, Field   string
	Named, Broken bool
}

const numbersPerNode = 4

func pack(root *Node, src []byte) packed {
	// Code has about one node for every four bytes.
	p := packed{Numbers: make([]int, 0, len(src)+numbersPerNode)}
	indexes, start := map[label]int{}, 0
	root.Walk(func(n *Node) bool {
		l := label{n.Kind, n.Field, n.Named, n.Broken}
		index, known := indexes[l]
		if !known {
			index = len(p.Labels)
			indexes[l], p.Labels = index, append(p.Labels, l)
		}
		p.Numbers, start = append(p.Numbers, index, n.Start-start, n.End-n.Start, len(n.Children)), n.Start
		return true
	})
	return p
}

func (p packed) unpack(src []byte) *Node {
	lines, count := lineNumbers(src), len(p.Numbers)/numbersPerNode
	nodes, children := make([]Node, count), make([]*Node, count)
	next, start := 0, 0
	var node func() *Node
	node = func() *Node {
		n, numbers := &nodes[next], p.Numbers[next*numbersPerNode:]
		l := p.Labels[numbers[0]]
		next, start = next+1, start+numbers[1]
		*n = Node{Kind: l.Kind, Field: l.Field, Named: l.Named, Broken: l.Broken, Start: start, End: start + numbers[2]}
		n.setLines(lines)
		if size := numbers[3]; size > 0 {
			n.Children, children = children[:size:size], children[size:]
		}
		for i := range n.Children {
			n.Children[i] = node()
		}
		return n
	}
	return node()
}
