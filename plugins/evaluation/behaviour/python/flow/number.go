package flow

import "strconv"

// whole returns the value of a whole number that is small enough to be multiplied by another.
func (x *value) whole() (n int64, ok bool) {
	n, err := strconv.ParseInt(x.text, 10, 32)
	return n, x.op == opNumber && err == nil
}

func (p *proof) number(n int64) *value { return p.of(opNumber, strconv.FormatInt(n, 10)) }

// arithmetic is the result of an operator on two whole numbers, or nil.
func (p *proof) arithmetic(operator string, x, y *value) *value {
	a, isWhole := x.whole()
	b, isWholeToo := y.whole()
	switch {
	case !isWhole || !isWholeToo:
	case operator == "+":
		return p.number(a + b)
	case operator == "-":
		return p.number(a - b)
	case operator == "*":
		return p.number(a * b)
	case operator == "<<" && 0 <= b && b < 32:
		return p.number(a << b)
	case operator == "**" && a == 2 && 0 <= b && b < 63:
		return p.number(1 << b)
	}
	return nil
}

// order gives the truth of "x < y" or "x <= y" for lengths and whole numbers, of which one is the opposite of
// the other turned round. It is nil for other values, which may have no such order.
func (p *proof) order(operator string, x, y *value) (test *value) {
	a, isNumber := x.whole()
	b, isNumberToo := y.whole()
	if operator == "<=" {
		a, b = a-1, b+1
	}
	switch {
	case x.op == opLen && isNumberToo:
		return p.of(opPure, "shorter", x, p.number(b))
	case isNumber && y.op == opLen:
		return p.opposite(p.of(opPure, "shorter", y, p.number(a+1)))
	case x.op != opLen || y.op != opLen:
		return nil
	case operator == "<=":
		return p.opposite(p.of(opPure, "shorter", y, x))
	}
	return p.of(opPure, "shorter", x, y)
}

func (p *proof) opposite(test *value) *value { return p.of(opNot, "", test) }

// isEmpty is the test that a length is zero.
func (p *proof) isEmpty(length *value) *value { return p.of(opPure, "shorter", length, p.number(1)) }
