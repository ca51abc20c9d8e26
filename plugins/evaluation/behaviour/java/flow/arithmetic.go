package flow

import (
	"strconv"

	cf "assay/plugins/evaluation/behaviour/java/classfile"
)

func opName(op cf.Op) string { return strconv.Itoa(int(op)) }

// typesOf gives the types of an opcode's operands and then of its result, a letter for each.
func typesOf(op cf.Op) string {
	switch {
	case op >= cf.CompareDoubles:
		return "DDI"
	case op > cf.CompareLongs:
		return "FFI"
	case op == cf.CompareLongs:
		return "JJI"
	case op >= cf.IntToLong:
		return "IJIFIDJIJFJDFIFJFDDIDJDFIIIIII"[2*(op-cf.IntToLong):][:2]
	case op >= cf.And:
		return []string{"III", "JJJ"}[op%2]
	case op >= cf.ShiftLeft:
		return []string{"III", "JIJ"}[op%2]
	case op >= cf.Negate:
		return []string{"II", "JJ", "FF", "DD"}[op%4]
	}
	return []string{"III", "JJJ", "FFF", "DDD"}[op%4]
}

func (x *step) arithmetic(op cf.Op) {
	letters := typesOf(op)
	types, result := cf.Signature("(" + letters[:len(letters)-1] + ")" + letters[len(letters)-1:])
	values, slots := x.operands(types)
	divides := op >= cf.Divide && op < cf.Negate && (result == "I" || result == "J")
	if divides && !x.check(x.isEqual(values[1], x.constant(result+"0")), false, "ArithmeticException", nil) {
		return
	}
	x.side.next(slots, x.calculate(op, result, values...), cf.Width(result))
}

// calculate folds the commonest of what javac folds, since a helper gets as a parameter what was a constant.
func (x *step) calculate(op cf.Op, typ string, values ...*term) *term {
	a, isFirst := values[0].number()
	b, isSecond := values[len(values)-1].number()
	if isFirst && isSecond {
		if op == cf.IntToLong {
			return x.constant("J" + strconv.Itoa(a))
		}
		n, folds := map[cf.Op]int{cf.Add: a + b, cf.Subtract: a - b, cf.Multiply: a * b, cf.Negate: -a}[op]
		if folds {
			return x.int(n << 32 >> 32)
		}
	}
	return x.make(computed, opName(op), typ, values...)
}
