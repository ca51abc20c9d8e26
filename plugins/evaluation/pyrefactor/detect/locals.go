package detect

import (
	"cmp"
	"fmt"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// minUsage is how alike the uses of two variables must be for one to be the other renamed.
const minUsage = 0.4

// maxRenameCandidates bounds the pairs of vanished and new names in one function.
const maxRenameCandidates = 10_000

// Local is a change to a parameter or a variable of one function.
type Local struct {
	Type, OldName, NewName string
	// Value is that of an extracted variable, and Replaced an old expression of the shape that it stands for.
	Value, Replaced *pyast.Node
	// Wrapped means that Value only contains Replaced, and Misplaced that the
	// variable is not read in the kind of place where Replaced stood.
	Wrapped, Misplaced bool
}

func (d *diff) findLocalChanges() {
	for _, p := range d.pairs {
		if p.before.Kind == project.Function && p.before.Node.Hash() != p.after.Node.Hash() {
			for _, l := range Locals(p.before, p.after) {
				if !l.Misplaced {
					d.reportName(l.Type, p, l.OldName, l.NewName)
				}
			}
		}
	}
}

// findRenamesInHelper reports the variables that got another name on their way into an extracted function.
func (d *diff) findRenamesInHelper(source pair, helper *project.Def) {
	if !d.afford(10 * (len(source.before.Refs) + len(helper.Refs))) {
		return
	}
	for _, l := range Locals(source.before, helper) {
		if l.Type == lang.RenameVariable && !slices.Contains(source.after.Vars, l.OldName) {
			d.reportName(l.Type, pair{before: source.before, after: helper}, l.OldName, l.NewName)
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
		to := renamed[name]
		if b.has[name] {
			to = name
		}
		taken[to] = true
		_, wasParam := a.position[name]
		_, isParam := b.position[to]
		switch {
		case to == "" && wasParam && name != after.Receiver():
			out = append(out, Local{Type: lang.RemoveParameter, OldName: name})
		case to == "", to == name && wasParam == isParam:
		case wasParam && isParam:
			out = append(out, Local{Type: lang.RenameParameter, OldName: name, NewName: to})
		case wasParam:
			out = append(out, Local{Type: lang.LocalizeParameter, OldName: name, NewName: to})
		case isParam:
			out = append(out, Local{Type: lang.ParameterizeVariable, OldName: name, NewName: to})
		default:
			out = append(out, Local{Type: lang.RenameVariable, OldName: name, NewName: to})
		}
	}
	for _, p := range after.Explicit() {
		if !taken[p.Name] && p.Name != before.Receiver() {
			out = append(out, Local{Type: lang.AddParameter, NewName: p.Name})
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
	usage map[string]lang.Bag
	reads map[string]int
}

func localsOf(def *project.Def) *locals {
	l := &locals{
		def: def, has: map[string]bool{}, position: map[string]int{}, usage: map[string]lang.Bag{},
		reads: map[string]int{},
	}
	for i, p := range def.Explicit() {
		l.names, l.position[p.Name] = append(l.names, p.Name), i
	}
	l.names = append(l.names, def.Vars...)
	for _, name := range l.names {
		l.has[name], l.usage[name] = true, lang.Bag{}
	}
	l.observe(def.Body, "")
	return l
}

// observe records, for each variable under n, its role and the shape of the expression it is in.
func (l *locals) observe(n *pyast.Node, outer string) {
	role := headline(n)
	if n.Kind == pyast.Tuple || n.Kind == pyast.Keyword {
		role += outer[:min(len(outer), pyast.MaxName)]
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
	case n.Local || n.Kind == pyast.String:
		return n.Kind
	case n.Kind == pyast.Call:
		return "call " + n.Kids[0].Kind + nonLocalText(n.Kids[0])
	case (n.Kind == pyast.Assign || n.Kind == pyast.For || n.Kind == pyast.ForIn) && n.Kids[1].Kind != pyast.Assign:
		return "from " + headline(n.Kids[1])
	}
	return n.Kind + n.Text
}

func nonLocalText(n *pyast.Node) string {
	if n.Local || n.Kind == pyast.String {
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
	score := a.usage[from].Dice(b.usage[to])
	i, wasParam := a.position[from]
	j, isParam := b.position[to]
	if wasParam && isParam {
		if a.def.Explicit()[i].Stars != b.def.Explicit()[j].Stars {
			return 0
		}
		// A parameter that keeps its place is the same one to every positional caller.
		if i == j {
			score += minUsage
		} else if len(a.position)-i == len(b.position)-j {
			score += minUsage / 2
		}
	}
	return score + lang.NameLikeness(from, to)/3
}
