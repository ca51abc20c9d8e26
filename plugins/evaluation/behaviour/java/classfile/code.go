package classfile

import (
	"math"
	"strconv"
)

// Op is an opcode. Of those that differ only in a type or in how an operand is encoded, one stands for all.
type Op uint8

// The opcodes, with the operands that each has. Those from [Add] to [LastConversion] are arithmetic.
const (
	Nop            Op = 0
	Push           Op = 18 // Constant
	Load           Op = 21 // Index, Width
	LoadElement    Op = 46 // Width
	Store          Op = 54 // Index, Width
	StoreElement   Op = 79 // Width
	Pop            Op = 87
	Pop2           Op = 88
	Dup            Op = 89
	Dup2X2         Op = 94
	Swap           Op = 95
	Add            Op = 96
	Subtract       Op = 100
	Multiply       Op = 104
	Divide         Op = 108
	Remainder      Op = 112
	Negate         Op = 116
	ShiftLeft      Op = 120
	And            Op = 126
	Increment      Op = 132 // Index, Constant
	IntToLong      Op = 133
	LastConversion Op = 147
	CompareLongs   Op = 148
	CompareDoubles Op = 151
	IfZero         Op = 153 // Targets, as for all up to Goto
	IfEqual        Op = 159
	IfSame         Op = 165
	IfNotSame      Op = 166
	Goto           Op = 167
	Switch         Op = 170 // Keys, and Targets with the default last
	Return         Op = 172 // Width
	GetStatic      Op = 178 // Ref, as for all up to InvokeStatic
	PutStatic      Op = 179
	GetField       Op = 180
	PutField       Op = 181
	InvokeVirtual  Op = 182
	InvokeSpecial  Op = 183
	InvokeStatic   Op = 184
	InvokeDynamic  Op = 186 // Ref without a class, Site
	New            Op = 187 // Ref.Class
	NewArray       Op = 188 // Ref.Class is the array's type, and Index the number of lengths given
	ArrayLength    Op = 190
	Throw          Op = 191
	Cast           Op = 192 // Ref.Class
	InstanceOf     Op = 193 // Ref.Class
	MonitorEnter   Op = 194
	MonitorExit    Op = 195
	IfNull         Op = 198 // Targets
	IfNotNull      Op = 199 // Targets
)

// Null is the [Instruction.Constant] null.
const Null = "null"

// Instruction is one step of a method.
type Instruction struct {
	Op           Op
	Line         int
	Index, Width int
	// Constant is a letter and a value: I or J and a number, F or D and its bits, S and a string, C and a class.
	Constant string
	Ref      Ref
	Keys     []int
	// Targets are indexes into [Method.Code].
	Targets []int
	Site    *Site
}

// Site says how a call of [InvokeDynamic] is linked.
type Site struct {
	Bootstrap Ref
	Arguments []string
	// Body is the call that a lambda or a method reference makes. It is left out of Arguments.
	Body *Instruction
}

// Call returns the instruction that calls a method, now or in a lambda, or nil.
func (in *Instruction) Call() *Instruction {
	if in.Op == InvokeDynamic {
		return in.Site.Body
	} else if InvokeVirtual <= in.Op && in.Op <= InvokeStatic {
		return in
	}
	return nil
}

// UsesField reports whether an instruction reads or sets a field.
func (in *Instruction) UsesField() bool { return GetStatic <= in.Op && in.Op <= PutField }

// Int writes an int as [Instruction.Constant] has it.
func Int(n int) string { return "I" + strconv.Itoa(n) }

func (p *pool) readCode(m *Method, r *reader) {
	r.take(2) // The height of the stack.
	m.MaxLocals = r.unsigned(2)
	code := r.part()
	size, indexes := len(code.data), map[int]int{}
	for len(code.data) > 0 {
		indexes[size-len(code.data)] = len(m.Code)
		m.Code = append(m.Code, p.instruction(code, size))
	}
	indexes[size] = len(m.Code)
	index := func(offset int) int {
		i, starts := indexes[offset]
		*r.failed = *r.failed || !starts
		return i
	}
	for _, in := range m.Code {
		for i, offset := range in.Targets {
			in.Targets[i] = index(offset)
		}
	}
	r.each(2, func() {
		m.Handlers = append(m.Handlers,
			Handler{index(r.unsigned(2)), index(r.unsigned(2)), index(r.unsigned(2)), p.class(r.unsigned(2))})
	})
	lines := map[int]int{}
	r.each(2, func() {
		if name, table := p.text(r.unsigned(2)), r.part(); name == "LineNumberTable" {
			table.each(2, func() {
				start := indexes[table.unsigned(2)]
				lines[start] = table.unsigned(2)
			})
		}
	})
	for i, line := 0, 0; i < len(m.Code); i++ {
		if lines[i] > 0 {
			line = lines[i]
		}
		m.Code[i].Line = line
	}
}

// widths is by the order in which opcodes take the types: int, long, float, double, object, and then narrower ones.
var widths = [...]int{1, 2, 1, 2, 1, 1, 1, 1}

// instruction reads the next one of some code of a size. Its targets are still offsets.
func (p *pool) instruction(r *reader, size int) Instruction {
	const wide, multiArray, farGoto = 196, 197, 200
	at, operand := size-len(r.data), 1
	code := r.unsigned(1)
	if code == wide {
		code, operand = r.unsigned(1), 2
	}
	switch op := Op(code); {
	case op > Nop && op < Load:
		return Instruction{Op: Push, Constant: p.pushed(r, code)}
	case op >= Load && op < LoadElement:
		return local(r, Load, code, operand)
	case op >= LoadElement && op < Store:
		return Instruction{Op: LoadElement, Width: widths[op-LoadElement]}
	case op >= Store && op < StoreElement:
		return local(r, Store, code, operand)
	case op >= StoreElement && op < Pop:
		return Instruction{Op: StoreElement, Width: widths[op-StoreElement]}
	case op == Increment:
		return Instruction{Op: op, Index: r.unsigned(operand), Constant: Int(r.signed(operand))}
	case op >= IfZero && op <= Goto, op == IfNull, op == IfNotNull:
		return Instruction{Op: op, Targets: []int{at + r.signed(2)}}
	case op == farGoto:
		return Instruction{Op: Goto, Targets: []int{at + r.signed(4)}}
	case op == Switch, op == Switch+1:
		return readSwitch(r, at, op == Switch)
	case op >= Return && op < GetStatic:
		return Instruction{Op: Return, Width: []int{1, 2, 1, 2, 1, 0}[op-Return]}
	case op >= GetStatic && op <= InvokeStatic:
		return Instruction{Op: op, Ref: p.ref(r.unsigned(2))}
	case op == InvokeStatic+1:
		return Instruction{Op: InvokeVirtual, Ref: p.ref(r.unsigned(4) >> 16)}
	case op == InvokeDynamic:
		ref, site := p.site(r.unsigned(4) >> 16)
		return Instruction{Op: op, Ref: ref, Site: site}
	case op == New, op == Cast, op == InstanceOf:
		return Instruction{Op: op, Ref: Ref{Class: p.class(r.unsigned(2))}}
	case op == NewArray:
		return Instruction{Op: op, Index: 1, Ref: Ref{Class: "[" + string("????ZCFDBSIJ????"[r.unsigned(1)%16])}}
	case op == NewArray+1:
		return Instruction{Op: NewArray, Index: 1, Ref: Ref{Class: "[" + TypeOf(p.class(r.unsigned(2)))}}
	case op == multiArray:
		return Instruction{Op: NewArray, Ref: Ref{Class: p.class(r.unsigned(2))}, Index: r.unsigned(1)}
	case op > Goto && op < Switch, op > farGoto:
		// Subroutines, which javac has not made since Java 1.4, and what is no opcode.
		*r.failed = true
	}
	return Instruction{Op: Op(code)}
}

func (p *pool) pushed(r *reader, code int) string {
	switch {
	case code == 1:
		return Null
	case code <= 8:
		return Int(code - 3)
	case code <= 10:
		return "J" + strconv.Itoa(code-9)
	case code <= 13:
		return "F" + strconv.Itoa(int(math.Float32bits(float32(code-11))))
	case code <= 15:
		return "D" + strconv.FormatUint(math.Float64bits(float64(code-14)), 10)
	case code <= 17:
		return Int(r.signed(code - 15))
	}
	return p.constant(r.unsigned(min(code-17, 2)))
}

// local reads a load or a store. Five opcodes take an operand, and four for each type follow that have it built in.
func local(r *reader, op Op, code, operand int) Instruction {
	n := code - int(op)
	if n < 5 {
		return Instruction{Op: op, Width: widths[n], Index: r.unsigned(operand)}
	}
	return Instruction{Op: op, Width: widths[(n-5)/4], Index: (n - 5) % 4}
}

func readSwitch(r *reader, at int, isTable bool) Instruction {
	r.take(3 - at%4)
	in, otherwise := Instruction{Op: Switch}, at+r.signed(4)
	add := func(key int) { in.Keys, in.Targets = append(in.Keys, key), append(in.Targets, at+r.signed(4)) }
	if isTable {
		for key, last := r.signed(4), r.signed(4); key <= last && !*r.failed; key++ {
			add(key)
		}
	} else {
		r.each(4, func() { add(r.signed(4)) })
	}
	in.Targets = append(in.Targets, otherwise)
	return in
}
