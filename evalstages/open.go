package evalstages

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// alwaysOpen names the verdicts that no patch can make true. It goes only by what the
// baseline and the choice of stages show, so a patch cannot take its task out of a rate.
func (r Rules) alwaysOpen(findings []finding) []string {
	// Not nil, which is a record from before there was such a list.
	open, reachable := []string{}, map[string]bool{}
	decidable := func(ref reference) bool {
		if known, isVerdict := reachable[ref.gate]; isVerdict {
			return known
		}
		i := slices.IndexFunc(findings, func(f finding) bool { return f.Gate && nameOf(f.ID) == ref.gate })
		return i >= 0 && !slices.Contains(findings[i].neverKnown, ref.output)
	}
	canHold := func(text string) bool {
		node, err := parse(text)
		return err == nil && canBe(true, node, decidable)
	}
	performed, preserved := canHold(r.Performed), canHold(r.Preserved)
	reachable["performed"], reachable["preserved"], reachable["verified"] = performed, preserved, performed && preserved
	reachable["passed"] = canHold(cmp.Or(r.Passed, "verified"))
	for _, name := range []string{"passed", "performed", "preserved", "verified"} {
		if !reachable[name] {
			open = append(open, name)
		}
	}
	return open
}

// canBe reports whether an expression can have a value, if only what is decidable has one.
func canBe(value bool, n ast.Node, decidable func(reference) bool) bool {
	if inner, negated := negation(n); negated {
		return canBe(!value, inner, decidable)
	}
	if both, isAnd := connective(n); both != nil {
		left, right := canBe(value, both.Left, decidable), canBe(value, both.Right, decidable)
		if isAnd == value {
			return left && right
		}
		return left || right
	}
	return !slices.ContainsFunc(references(n), func(ref reference) bool { return !decidable(ref) })
}
