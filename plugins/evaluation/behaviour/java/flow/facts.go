package flow

import (
	"strings"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

// facts has the answers that a run has given to tests.
type facts map[*term]bool

// decide answers a test, if the facts or its operands do.
func (c *comparer) decide(known facts, test *term) (answer, isKnown bool) {
	if answer, isKnown = known[test]; isKnown {
		return answer, true
	}
	a, b := test.args[0], test.args[1]
	switch test.kind {
	case nullTest:
		return a.isNullConstant(), a.kind != unknown && (a.kind != computed || isNeverNull(a))
	case equalTest, lessTest:
		x, isFirst := a.number()
		y, isSecond := b.number()
		if isFirst && isSecond {
			return test.kind == equalTest && x == y || test.kind == lessTest && x < y, true
		}
		if test.kind == equalTest {
			if answer, isKnown = known[c.isEqual(b, a)]; !isKnown {
				return false, isAnother(known, a, b)
			}
		}
		return answer, isKnown
	case typeTest:
		if a.kind == fault {
			return c.fits(a.typ, test.name), c.programs[0].Hierarchy().Missing(a.name) == ""
		}
		return true, c.fits(a.typ, test.name)
	default:
		return false, false
	}
}

// isNeverNull knows a boxed number, and the object that an inner one belongs to.
func isNeverNull(t *term) bool {
	return strings.HasPrefix(t.name, boxing) || strings.Contains(t.name, ".this$")
}

// isAnother reports whether a value is known to equal a number, a class or an enum's constant other than b.
func isAnother(known facts, a, b *term) bool {
	if b.kind != constant || !strings.ContainsAny(b.name[:1], "IJCE") {
		return false
	}
	for test, holds := range known {
		if other := test.args[1]; holds && test.kind == equalTest && test.args[0] == a && other != b &&
			other.kind == constant && other.name[0] == b.name[0] {
			return true
		}
	}
	return false
}

// fits reports whether, on both sides, every value of a type is an instance of a class.
func (c *comparer) fits(typ, class string) bool {
	if typ == cf.TypeOf(class) || class == cf.Object {
		return true
	}
	name, isClass := strings.CutPrefix(strings.TrimSuffix(typ, ";"), "L")
	return isClass && c.programs[0].Hierarchy().Extends(name, class) && c.programs[1].Hierarchy().Extends(name, class)
}

// settled returns the constant that the facts make of a value, or else the value.
func (c *comparer) settled(known facts, t *term) *term {
	if t == nil {
		return nil
	}
	isZero, isTested := known[c.isEqual(t, c.int(0))]
	switch {
	case known[c.isNull(t)]:
		return c.constant(cf.Null)
	case isZero:
		return c.int(0)
	case isTested && t.typ == "Z":
		return c.int(1)
	}
	return t
}
