package flow

import (
	"fmt"
	"hash/maphash"
	"slices"

	"assay/plugins/lang/python/pyast"
)

// statement is one, or the header of a compound one, as it was built at one place.
type statement struct {
	owner *pyast.Node
	line  int
	// at is its first step, or the step that makes the nested function which it is in.
	at *step
	// digest covers its steps, the names of its local variables and the kinds of block around it.
	digest  uint64
	unknown bool
}

var seed = maphash.MakeSeed()

func (s *statement) note(words ...string) {
	s.unknown = s.unknown || words[0] == string(opUnknown)
	for _, word := range words {
		s.digest = s.digest*31 + maphash.String(seed, word)
	}
}

func (b *builder) begin(n *pyast.Node) {
	if n.IsProse() {
		b.statement = &statement{owner: b.owner, line: n.Line}
		return
	}
	b.statement = &statement{owner: b.owner, line: n.Line, at: b.anchor}
	b.statements = append(b.statements, b.statement)
	b.statement.note(b.nesting, n.Kind)
	for _, k := range pyast.Nodes(func(k *pyast.Node) bool { return k.Kind == pyast.Block }, n) {
		switch k.Kind {
		case pyast.Not, pyast.Boolean, pyast.Compare:
			b.statement.note(k.Kind, k.Text)
		case pyast.Name: // Its steps say what it stands for, however it is spelt.
			b.statement.note(k.Kind)
		}
	}
	b.reach(b.label())
	if b.anchor == nil {
		b.statement.at = b.last
	}
}

func statementsIn(root *pyast.Node) (out []*pyast.Node) {
	for _, n := range pyast.Nodes(nil, root) {
		if n.Kind == pyast.Block {
			out = append(out, slices.DeleteFunc(slices.Clone(n.Kids), (*pyast.Node).IsProse)...)
		}
	}
	return out
}

// whole reports every line of some code.
func whole(code Code) Report {
	var lines []int
	for _, n := range statementsIn(code.Node) {
		lines = append(lines, n.Line)
	}
	if lines == nil {
		lines = []int{code.Node.Line}
	}
	slices.Sort(lines)
	return Report{Lines: map[*pyast.Node][]int{code.Node: slices.Compact(lines)}}
}

// report lists the statements where the sides part. It adds each that only one side has, if it may run before or
// after one of those.
func (p *proof) report(parted []divergence) Result {
	result := Result{Equal: len(parted) == 0}
	result.Before.Inlined, result.After.Inlined = p.sides[0].inlined, p.sides[1].inlined
	if result.Equal {
		return result
	}
	result.Why = why(parted[0])
	common := p.common(p.sides[0].statements, p.sides[1].statements)
	for side, report := range []*Report{&result.Before, &result.After} {
		var differ []*statement
		before, after, reachable := map[*step]bool{}, map[*step]bool{}, map[*step]bool{}
		spread(p.sides[side].entry, reachable, (*step).successors)
		for _, at := range parted {
			// The start and the end of a function have no line that could be run.
			if s := at[side].statement; s.at != nil || s.owner.Kind != pyast.Func {
				differ = append(differ, s)
			}
			spread(at[side], before, func(s *step) []*step { return s.previous })
			spread(at[side], after, (*step).successors)
		}
		for _, s := range p.sides[side].statements {
			if !common[s] && reachable[s.at] && (before[s.at] || after[s.at]) {
				differ = append(differ, s)
			}
		}
		report.Lines = map[*pyast.Node][]int{}
		for _, s := range differ {
			if i, found := slices.BinarySearch(report.Lines[s.owner], s.line); !found {
				report.Lines[s.owner] = slices.Insert(report.Lines[s.owner], i, s.line)
			}
		}
	}
	return result
}

func why(at divergence) string {
	for _, s := range at {
		if s.op == opUnknown {
			return fmt.Sprintf("cannot read %s at line %d", s.text, s.statement.line)
		}
	}
	return fmt.Sprintf("the %s at line %d is not shown to equal the %s at line %d",
		at[1].op, at[1].statement.line, at[0].op, at[0].statement.line)
}

func spread(s *step, reached map[*step]bool, neighbours func(*step) []*step) {
	if !reached[s] {
		reached[s] = true
		for _, next := range neighbours(s) {
			spread(next, reached, neighbours)
		}
	}
}

// common returns the longest run of statements, with gaps, that both sides have.
func (p *proof) common(old, now []*statement) map[*statement]bool {
	p.spend(len(old) * len(now) / 16)
	same := func(i, j int) bool { return old[i].digest == now[j].digest && !old[i].unknown }
	longest := make([][]int32, len(old)+1)
	for i := len(old); i >= 0; i-- {
		longest[i] = make([]int32, len(now)+1)
		for j := len(now) - 1; j >= 0 && i < len(old); j-- {
			longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			if same(i, j) {
				longest[i][j] = longest[i+1][j+1] + 1
			}
		}
	}
	out := map[*statement]bool{}
	for i, j := 0, 0; i < len(old) && j < len(now); {
		switch {
		case same(i, j):
			out[old[i]], out[now[j]] = true, true
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return out
}
