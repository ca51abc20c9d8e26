package detect

import (
	"cmp"
	"fmt"
	"slices"

	"assay/plugins/evaluation/pyrefactor/project"
	"assay/plugins/evaluation/pyrefactor/pyast"
)

// minUsage is how alike the uses of two variables must be for one to be the other renamed.
const minUsage = 0.4

// maxRenameCandidates bounds the pairs of vanished and new names in one function.
const maxRenameCandidates = 10_000

// Local is a change to a parameter or a variable of one function.
type Local struct {
	Type, OldName, NewName string
	// Value is the expression of an extracted variable.
	Value *pyast.Node
}

func (d *diff) findLocalChanges() {
	for _, p := range d.pairs {
		if p.before.Kind == project.Function && p.before.Node.Hash() != p.after.Node.Hash() {
			for _, l := range Locals(p.before, p.after) {
				d.reportName(l.Type, p, l.OldName, l.NewName)
			}
		}
	}
}

// Locals lists the changes to parameters and variables between two versions of a function.
func Locals(before, after *project.Def) []Local {
	a, b := localsOf(before), localsOf(after)
	renamed := matchNames(a, b)
	taken := map[string]bool{}
	var out []Local
	for _, name := range a.names {
		to, ok := renamed[name]
		taken[to] = ok
		_, wasParam := a.position[name]
		_, isParam := b.position[to]
		_, stillParam := b.position[name]
		switch {
		case ok && wasParam && isParam:
			out = append(out, Local{Type: RenameParameter, OldName: name, NewName: to})
		case ok && !wasParam && !isParam:
			out = append(out, Local{Type: RenameVariable, OldName: name, NewName: to})
		case wasParam && !stillParam:
			out = append(out, Local{Type: RemoveParameter, OldName: name})
		}
		if ok && wasParam != isParam {
			taken[to] = !isParam
		}
	}
	for _, p := range after.Explicit() {
		if _, wasParam := a.position[p.Name]; !wasParam && !taken[p.Name] {
			out = append(out, Local{Type: AddParameter, NewName: p.Name})
		}
	}
	return append(out, extractedVariables(a, b, taken)...)
}

// locals describes the parameters and variables of a function.
type locals struct {
	def      *project.Def
	names    []string
	has      map[string]bool
	position map[string]int
	// usage holds, for each name, the surroundings of its occurrences.
	usage map[string]Bag
	reads map[string]int
}

func localsOf(def *project.Def) *locals {
	l := &locals{def: def, has: map[string]bool{}, position: map[string]int{}, usage: map[string]Bag{}, reads: map[string]int{}}
	for i, p := range def.Explicit() {
		l.names, l.position[p.Name] = append(l.names, p.Name), i
	}
	l.names = append(l.names, def.Vars...)
	for _, name := range l.names {
		l.has[name], l.usage[name] = true, Bag{}
	}
	l.observe(def.Body, "")
	return l
}

// observe records, for each variable under n, its role and the shape of the expression it is in.
func (l *locals) observe(n *pyast.Node, outer string) {
	role := headline(n)
	if n.Kind == pyast.Tuple || n.Kind == pyast.Keyword {
		role += outer
	}
	for i, k := range n.Kids {
		if k.Kind != pyast.Name {
			l.observe(k, role)
		} else if uses := l.usage[k.Text]; k.Local && uses != nil {
			uses[fmt.Sprint(role, i)]++
			uses[fmt.Sprint(n.Shape(), i)]++
			if !k.Store {
				l.reads[k.Text]++
			}
		}
	}
}

// headline describes a node without its operands: which call, which attribute, which operator.
func headline(n *pyast.Node) string {
	switch {
	case n.Local:
		return n.Kind
	case n.Kind == pyast.Call:
		return "call " + n.Kids[0].Kind + nonLocalText(n.Kids[0])
	case n.Kind == pyast.Assign || n.Kind == pyast.For || n.Kind == pyast.ForIn:
		return "from " + headline(n.Kids[1])
	}
	return n.Kind + n.Text
}

func nonLocalText(n *pyast.Node) string {
	if n.Local {
		return ""
	}
	return n.Text
}

func (l *locals) without(other *locals) []string {
	return slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return other.has[name] })
}

// matchNames pairs the names that vanished with those that appeared.
func matchNames(a, b *locals) map[string]string {
	type candidate struct {
		from, to string
		score    float64
	}
	gone, fresh := a.without(b), b.without(a)
	if len(gone)*len(fresh) > maxRenameCandidates {
		return nil
	}
	var candidates []candidate
	for _, from := range gone {
		for _, to := range fresh {
			if score := renameEvidence(a, b, from, to); score >= minUsage {
				candidates = append(candidates, candidate{from, to, score})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.score, x.score) })
	renamed, taken := map[string]string{}, map[string]bool{}
	for _, c := range candidates {
		if renamed[c.from] == "" && !taken[c.to] {
			renamed[c.from], taken[c.to] = c.to, true
		}
	}
	return renamed
}

func renameEvidence(a, b *locals, from, to string) float64 {
	score := dice(a.usage[from], b.usage[to])
	i, wasParam := a.position[from]
	j, isParam := b.position[to]
	if wasParam && isParam {
		if a.def.Explicit()[i].Stars != b.def.Explicit()[j].Stars {
			return 0
		}
		if i == j && len(a.usage[from])+len(b.usage[to]) == 0 {
			return minUsage
		}
		if i == j {
			score += 0.25
		}
	}
	return score + wordLikeness(from, to)/5
}

// extractedVariables finds new variables that are read where their value used to be written out.
func extractedVariables(a, b *locals, renamed map[string]bool) []Local {
	var out []Local
	before, after := count((*pyast.Node).Hash, a.def.Body), count((*pyast.Node).Hash, b.def.Body)
	seen := map[string]bool{}
	b.def.Body.Walk(func(n *pyast.Node) bool {
		if n.Kind != pyast.Assign && n.Kind != "named_expression" {
			return n.Kind != pyast.Func && n.Kind != pyast.Class
		}
		target, value := n.Kids[0], n.Kids[1]
		name := target.Text
		if !target.Local || a.has[name] || renamed[name] || seen[name] || b.reads[name] == 0 || value.Kind == pyast.Name {
			return true
		}
		if before[value.Hash()] >= after[value.Hash()] {
			seen[name] = true
			out = append(out, Local{Type: ExtractVariable, NewName: name, Value: value})
		}
		return true
	})
	return out
}
