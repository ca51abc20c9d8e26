package testedits

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lang/java"
)

type termKind byte

const (
	kindLiteral  termKind = iota
	kindName              // a constant, class or field whose value is not known
	kindOperator          // also what stands for control flow, such as "either"
	kindCall              // its first argument is the receiver, or none
	kindObject            // made by new
	kindClosure
)

// term is a value, as the way in which it was computed.
type term struct {
	kind termKind
	text string
	args []*term
	// id is equal for equal terms. The fields below it do not count.
	id uint64

	// typ is the erased static type, and class the project's class of that type, if known.
	typ   string
	class *java.Class
	// isClass marks a class's name, and fluent the subject of a chain of assertions.
	isClass, fluent bool
	// fields is the state of an object whose methods are followed.
	fields  map[string]*variable
	closure *closure
}

func newTerm(kind termKind, text string, args ...*term) *term {
	h := fnv.New64a()
	data := append([]byte{byte(kind)}, text...)
	for _, arg := range args {
		data = binary.LittleEndian.AppendUint64(data, arg.id)
	}
	h.Write(data)
	return &term{kind: kind, text: text, args: args, id: h.Sum64()}
}

func literal(text, typ string) *term {
	t := newTerm(kindLiteral, text)
	t.typ = typ
	return t
}

func name(text string) *term { return newTerm(kindName, text) }

func operator(text string, args ...*term) *term { return newTerm(kindOperator, text, args...) }

func newObject(text string, c *java.Class, args ...*term) *term {
	t := newTerm(kindObject, text, args...)
	t.typ, t.class, t.fields = text, c, map[string]*variable{}
	if c != nil {
		t.typ = c.Name
	}
	return t
}

var (
	yes     = literal("true", "boolean")
	no      = literal("false", "boolean")
	null    = literal("null", "")
	none    = name("")
	thrown  = name("thrown")
	unknown = name("?")
)

func (t *term) is(other *term) bool { return t.id == other.id }

func (t *term) isOperator(text string) bool { return t.kind == kindOperator && t.text == text }

// typed returns the same value with a declared type. An object keeps its own class.
func (t *term) typed(typ string, c *java.Class) *term {
	if typ == "" || typ == "var" {
		return t
	}
	copied := *t
	copied.typ = typ
	if t.class == nil || t.fields == nil {
		copied.class = c
	}
	return &copied
}

func truth(b bool) *term {
	if b {
		return yes
	}
	return no
}

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

func not(t *term) *term {
	switch {
	case t.is(yes) || t.is(no):
		return truth(t.is(no))
	case t.isOperator("!"):
		return t.args[0]
	case t.kind == kindOperator && opposites[t.text] != "":
		return operator(opposites[t.text], t.args...)
	}
	return operator("!", t).typed("boolean", nil)
}

func (t *term) integer() (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimRight(t.text, "lL"), 0, 64)
	return n, err == nil && t.kind == kindLiteral
}

// isEnumLike is true for a name in capitals, which differs from any other such name.
func (t *term) isEnumLike() bool {
	return t.kind == kindName && t.text == strings.ToUpper(t.text) && t.text != strings.ToLower(t.text)
}

// binaryOp applies an operator, and works out what can be known: that is how a dead condition shows.
func binaryOp(op string, a, b *term) *term {
	x, xKnown := a.integer()
	y, yKnown := b.integer()
	switch {
	case op == "&&" || op == "||":
		if decisive := truth(op == "||"); a.is(decisive) || b.is(decisive) {
			return decisive
		} else if a.is(not(decisive)) {
			return b
		} else if b.is(not(decisive)) {
			return a
		}
	case xKnown && yKnown && opposites[op] != "":
		return truth(map[string]bool{
			"==": x == y, "!=": x != y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y,
		}[op])
	case xKnown && yKnown && (op == "+" || op == "-" || op == "*"):
		return literal(strconv.FormatInt(map[string]int64{"+": x + y, "-": x - y, "*": x * y}[op], 10), a.typ)
	case op == "+" && a.kind == kindLiteral && b.kind == kindLiteral && strings.HasPrefix(a.text, `"`) &&
		strings.HasPrefix(b.text, `"`):
		if len(a.text)+len(b.text) < maxLiteral {
			return literal(a.text[:len(a.text)-1]+b.text[1:], "String")
		}
	case op == "==" || op == "!=":
		if a.is(null) {
			a, b = b, a
		}
		if b.is(null) && (a.kind == kindLiteral || a.kind == kindObject || a.kind == kindClosure) {
			return truth(a.is(null) == (op == "=="))
		}
	}
	t := operator(op, a, b)
	if op == "+" && (a.typ == "String" || b.typ == "String") {
		t.typ = "String"
	}
	return t
}

const maxLiteral = 1 << 16

// either is a value that depends on the path taken. A nil is a path that gives none.
func either(values ...*term) *term {
	var all []*term
	for _, v := range values {
		if v != nil && v.isOperator("either") {
			all = append(all, v.args...)
		} else if v != nil {
			all = append(all, v)
		}
	}
	slices.SortFunc(all, func(a, b *term) int { return cmp.Compare(a.id, b.id) })
	switch all = slices.CompactFunc(all, (*term).is); len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	}
	return operator("either", all...).typed(all[0].typ, all[0].class)
}

// walk visits each distinct part of a term once.
func (t *term) walk(seen map[uint64]bool, visit func(*term)) {
	if !seen[t.id] {
		seen[t.id] = true
		visit(t)
		for _, arg := range t.args {
			arg.walk(seen, visit)
		}
	}
}

// shape is the outline of a term: its operators, its outermost calls and the
// constants passed to them. It leaves out how the objects involved were made,
// but with matchers set it keeps static calls inside static calls.
func (t *term) shape(matchers bool, depth int) *term {
	if len(t.args) == 0 && t.kind != kindObject {
		return t
	}
	if t.isOperator("state") {
		return t.args[0]
	}
	if depth > 8 || t.isOperator("loop") {
		return operator(t.text)
	}
	args := make([]*term, len(t.args))
	for i, arg := range t.args {
		switch {
		case t.kind == kindOperator && t.text != "." && t.text != "[]", matchers && t.isMatcher() && arg.isMatcher():
			args[i] = arg.shape(matchers, depth+1)
		case arg.kind == kindLiteral || arg.isEnumLike() || arg.isOperator("class") || (t.isOperator(".") && i == 1):
			args[i] = arg
		default:
			args[i] = unknown
		}
	}
	return newTerm(t.kind, t.text, args...)
}

// isMatcher is true for a static call, such as Hamcrest's and Mockito's.
func (t *term) isMatcher() bool { return t.kind == kindCall && t.args[0].is(none) }
