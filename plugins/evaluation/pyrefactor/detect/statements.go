package detect

import (
	"hash/maphash"
	"slices"

	"assay/plugins/lang"
	"assay/plugins/lang/python/project"
	"assay/plugins/lang/python/pyast"
)

// minSameStatement is how alike two statements must be for one to be the other, edited.
const minSameStatement = 0.65

// statement is a simple one, or the head of a compound one.
type statement struct {
	// shape does not depend on the names of variables.
	shape uint64
	// operation is the outermost one of its value, such as the call of some name.
	operation string
	code      lang.Bag
	// text has those names too, which is all there is to know some statements by.
	text lang.Bag
	// passed is the text of a helper's statement with a caller's arguments in place of the parameters.
	passed lang.Bag
}

var seed = maphash.MakeSeed()

func newStatement(parts []*pyast.Node) statement {
	s := statement{code: project.BagOf(parts...), text: textOf(parts...)}
	value := parts[0]
	switch value.Kind {
	case pyast.Assign:
		value = value.Kids[1]
	case pyast.Return:
		value = value.Kids[0]
	}
	s.operation = headline(value)
	for _, part := range parts {
		s.shape = maphash.Comparable(seed, [2]uint64{s.shape, part.Shape()})
	}
	return s
}

func textOf(parts ...*pyast.Node) lang.Bag {
	text := project.BagOf(parts...)
	for _, part := range parts {
		part.Walk(func(n *pyast.Node) bool {
			if n.Local {
				text[lang.NameKey(n.Text)] += lang.NameWeight
			}
			return true
		})
	}
	return text
}

// statementsAsCalled lists those of h, also as they read with the arguments of its first call.
func (b *budget) statementsAsCalled(h *Helper) []statement {
	statements, arguments := statementsOf(h.Def, nil), argumentsOf(h)
	for i, s := range statements {
		passed := lang.Bag{}
		for key, weight := range s.text {
			if argument, isParameter := arguments[key]; isParameter && b.afford(len(argument)) {
				passed.Add(argument, weight/lang.NameWeight)
			} else {
				passed[key] += weight
			}
		}
		statements[i].passed = passed
	}
	return statements
}

// argumentsOf gives the text of each argument of h's first call, by the key of its parameter.
func argumentsOf(h *Helper) map[string]lang.Bag {
	call, parameters := h.Calls[0].Call, h.Def.Explicit()
	if call == nil {
		return nil
	}
	arguments := map[string]lang.Bag{}
	for i, argument := range call.Kids[1:] {
		if argument.Kind == pyast.Keyword {
			arguments[lang.NameKey(argument.Text)] = textOf(argument)
		} else if i < len(parameters) && parameters[i].Stars == 0 {
			arguments[lang.NameKey(parameters[i].Name)] = textOf(argument)
		}
	}
	return arguments
}

// IsCompound reports whether n is a statement or a clause that holds a block.
func IsCompound(n *pyast.Node) bool {
	return n.Kind == pyast.Block ||
		slices.ContainsFunc(n.Kids, func(k *pyast.Node) bool { return k.Kind == pyast.Block })
}

// statementsOf lists those of d and of the functions in it, but for the ones to skip.
// A return of variables is left out, since any helper may need one.
func statementsOf(d *project.Def, skip func(*project.Def) bool) []statement {
	var out []statement
	d.WalkLive(skip, func(scope *project.Def) {
		scope.Body.Walk(func(n *pyast.Node) bool {
			switch {
			case n.Kind == pyast.Func || n.Kind == pyast.Class:
			case n.Kind == pyast.Block:
				for _, k := range n.Kids {
					if !IsCompound(k) && k.Kind != pyast.Import &&
						(k.Kind != pyast.Return || len(project.BagOf(k)) > 0) {
						out = append(out, newStatement([]*pyast.Node{k}))
					}
				}
				return true
			case IsCompound(n):
				if head := slices.DeleteFunc(slices.Clone(n.Kids), IsCompound); len(head) > 0 {
					out = append(out, newStatement(head))
				}
				return true
			}
			return false
		})
	})
	return out
}

// without returns the statements that are left when each of others takes one of its shape away.
func without(statements, others []statement) []statement {
	count := map[uint64]int{}
	for _, s := range others {
		count[s.shape]++
	}
	return slices.DeleteFunc(slices.Clone(statements), func(s statement) bool {
		count[s.shape]--
		return count[s.shape] >= 0
	})
}

func (s statement) resembles(other statement) bool {
	return s.operation == other.operation && (s.text.Dice(other.text) >= minSameStatement ||
		s.passed.Dice(other.text) >= minSameStatement ||
		s.code.Size() > lang.NameWeight && s.code.Dice(other.code) >= minSameStatement)
}

// origins says where the statements of a helper came from.
type origins struct {
	// moved ones left the caller, perhaps with edits. copied ones are still there too.
	moved, copied, all int
}

// originsOf matches statements one to one with those that were lost, and then with those that were kept.
func (b *budget) originsOf(helper, lost, kept []statement) origins {
	o, lost := origins{all: len(helper)}, slices.Clone(lost)
	for _, s := range helper {
		if !b.afford((len(lost) + len(kept)) * (len(s.text) + 10)) {
			break
		}
		if i := slices.IndexFunc(lost, s.resembles); i >= 0 {
			o.moved, lost = o.moved+1, slices.Delete(lost, i, i+1)
		} else if s.code.Size() > lang.NameWeight &&
			slices.ContainsFunc(kept, func(k statement) bool { return k.shape == s.shape }) {
			o.copied++
		}
	}
	return o
}
