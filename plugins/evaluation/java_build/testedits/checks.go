package testedits

import (
	"slices"
	"strings"

	"assay/plugins/lang/java"
	"assay/plugins/lang/syntax"
	"assay/plugins/lazy"
)

// The kinds of check that several libraries share. Any other has its method's name.
const (
	kindHolds    = "holds"
	kindEqual    = "equal"
	kindNotEqual = "notEqual"
	kindSame     = "same"
	kindThrows   = "throws"
	kindFail     = "fail"
	// kindRuns is a call that must not throw, which any call in a test is.
	kindRuns = "runs"
)

// check is one assertion as it is reached. A helper's is one for each call.
type check struct {
	kind     string
	operands []*term
	// guards are the conditions under which it runs, and the catches that swallow its failure.
	guards    []*term
	inFixture bool
	file      *java.File
	at        *syntax.Node
}

func (c *check) guard(t *term) {
	if t.isOperator("&&") {
		c.guard(t.args[0])
		c.guard(t.args[1])
	} else if !t.is(unknown) && !t.is(yes) && !slices.ContainsFunc(c.guards, t.is) {
		c.guards = append(c.guards, t)
	}
}

// record adds a check, unless it is in the source under test.
func (r *interpreter) record(at *syntax.Node, kind string, operands ...*term) {
	if kind == kindFail {
		r.aborted = len(r.guards)
	}
	if r.file().IsTest {
		r.checks = append(r.checks, r.newCheck(at, kind, operands...))
	}
}

// newCheck has the conditions under which the present statement runs.
func (r *interpreter) newCheck(at *syntax.Node, kind string, operands ...*term) *check {
	c := &check{kind: kind, operands: operands, file: r.file(), at: at}
	for _, guard := range r.guards {
		c.guard(guard)
	}
	for f := r.frame; f != nil; f = f.caller {
		for _, e := range f.exits {
			// A frame's last return is how it ends, and a sibling branch's says nothing new.
			if !e.taken.is(yes) && !slices.ContainsFunc(c.guards, not(e.taken).is) {
				c.guard(not(e.taken))
			}
		}
	}
	return c
}

// holds records that a condition is true, in the form that other assertions share.
func (r *interpreter) holds(at *syntax.Node, t *term) {
	negated := t.isOperator("!")
	switch inner := not(t); {
	case t.isOperator("&&"):
		r.holds(at, t.args[0])
		r.holds(at, t.args[1])
	case t.isOperator("=="):
		r.equal(at, kindEqual, t.args[0], t.args[1])
	case t.isOperator("!="):
		r.equal(at, kindNotEqual, t.args[0], t.args[1])
	case t.kind == kindCall && t.text == "equals" && len(t.args) >= 2:
		r.equal(at, kindEqual, t.args[len(t.args)-2], t.args[len(t.args)-1])
	case negated && inner.kind == kindCall && inner.text == "equals" && len(inner.args) >= 2:
		r.equal(at, kindNotEqual, inner.args[len(inner.args)-2], inner.args[len(inner.args)-1])
	case t.is(no):
		r.record(at, kindFail)
	default:
		r.record(at, kindHolds, t)
	}
}

func (r *interpreter) equal(at *syntax.Node, kind string, a, b *term, tolerance ...*term) {
	if a.is(yes) || a.is(no) || a.is(null) {
		a, b = b, a
	}
	switch {
	case b.is(yes) || b.is(no):
		if b.is(yes) == (kind == kindNotEqual) {
			a = not(a)
		}
		r.holds(at, a)
	case b.is(null) && kind == kindSame:
		r.record(at, kindEqual, a, b)
	default:
		r.record(at, kind, append([]*term{a, b}, tolerance...)...)
	}
}

// expectThrow records that the code since a mark must throw. That ends it, so its checks may not be reached.
func (r *interpreter) expectThrow(at *syntax.Node, mark int, typ *term) {
	if typ.isOperator("{}") && len(typ.args) > 0 {
		typ = either(typ.args...)
	}
	for _, c := range r.checks[mark:] {
		c.guard(operator("catch", typ))
	}
	r.record(at, kindThrows, typ, orUnknown(r.lastCall))
}

var (
	comparisons = map[string]string{
		"assertEquals": kindEqual, "assertArrayEquals": kindEqual, "assertIterableEquals": kindEqual,
		"assertSame": kindSame, "assertNotEquals": kindNotEqual, "assertNotSame": "notSame",
		"isEqualTo": kindEqual, "isNotEqualTo": kindNotEqual, "isSameAs": kindSame, "isSameInstanceAs": kindSame,
		"isNotSameAs": "notSame", "isNotSameInstanceAs": "notSame",
		"equalTo": kindEqual, "sameInstance": kindSame, "theInstance": kindSame,
	}
	// predicates give the condition that an assertion of one value stands for.
	predicates = map[string]func(*term) *term{
		"True":    func(t *term) *term { return t },
		"False":   not,
		"Null":    func(t *term) *term { return operator("==", t, null) },
		"NotNull": func(t *term) *term { return operator("!=", t, null) },
	}
	assertionName = lazy.Regexp(`^(assert|verify|expect)([A-Z]|$)`)
	toleranceName = lazy.Regexp(`(?i)delta|eps|toleran|precision`)
	descriptions  = []string{
		"as", "describedAs", "withFailMessage", "overridingErrorMessage", "named", "withRepresentation",
	}
)

// assertion records a call of a library's assertion, and returns its value. It returns nil for any other call.
func (r *interpreter) assertion(at *syntax.Node, receiver *term, text string, args []*term) *term {
	if receiver.fluent {
		return r.chained(at, receiver, text, args)
	}
	predicate := predicates[strings.TrimPrefix(text, "assert")]
	switch n := len(args); {
	case text == "fail" && (receiver.is(none) || n <= 2):
		r.record(at, kindFail)
	case predicate != nil && strings.HasPrefix(text, "assert") && n > 0:
		r.holds(at, predicate(r.withoutMessage(at, text, args, 1)[0]))
	case comparisons[text] != "" && strings.HasPrefix(text, "assert") && n >= 2:
		args = r.withoutMessage(at, text, args, 2)
		r.equal(at, comparisons[text], args[0], args[1], args[2:]...)
	case text == "assertInstanceOf" && n >= 2:
		r.holds(at, operator("instanceof", args[1], args[0]))
		return args[1]
	case (strings.HasPrefix(text, "assertThrows") || text == "expectThrows") && n >= 2:
		args = r.withoutMessage(at, text, args, 2)
		mark, steps := len(r.checks), len(r.steps)
		r.lastCall = args[1]
		r.escape(args[1])
		swallow(r.steps[steps:], args[0])
		r.expectThrow(at, mark, args[0])
		return thrown
	case text == "assertDoesNotThrow" && n > 0 && args[0].closure != nil:
		r.lastCall = unknown
		value := r.apply(args[0].closure, nil)
		r.discard(value)
		r.record(at, kindRuns, r.lastCall)
		return value
	case text == "assertAll" && n > 0:
		r.opaque(none, text, args)
	case text == "assumeTrue" || text == "assumeFalse":
		never := truth(text == "assumeFalse")
		r.noteEffect(at, text, slices.DeleteFunc(slices.Clone(args), func(arg *term) bool {
			return arg.typ == "String"
		})...)
		r.skipped = r.skipped || (slices.ContainsFunc(args, never.is) && len(r.guards) == 0)
	case text == "assertThat" && n >= 2:
		r.matches(at, args[n-2], args[n-1])
	case text == "assertThatThrownBy" && n > 0:
		r.escape(args[0])
		return subject(operator("thrownBy", orUnknown(r.lastCall)))
	case (text == "assertThat" || (text == "then" && receiver.is(none))) && n == 1,
		text == "that" && n == 1 && receiver.isOperator("truth"):
		return subject(r.escape(args[0]))
	case text == "assertWithMessage" || text == "assertAbout" || text == "assert_" ||
		(receiver.isOperator("truth") && text != "fail"):
		return operator("truth")
	case text == "that" && n == 1 && receiver.typ == "Expect":
		return subject(args[0])
	case strings.HasPrefix(text, "assertThat"):
		return subject(r.opaque(none, text, args))
	case text == "verify" && n > 0 && (receiver.is(none) || receiver.typ == "InOrder") &&
		r.file().ImportsFrom("org.mockito"):
		if n == 2 && args[1].is(newTerm(kindCall, "times", none, literal("1", ""))) {
			args = args[:1]
		}
		return subject(operator("verify", append([]*term{receiver}, args...)...))
	case assertionName().MatchString(text) || (strings.HasPrefix(text, "check") && receiver.typ == "ErrorCollector"):
		value := r.opaque(receiver, text, args)
		r.record(at, text, value.args...)
		return value
	default:
		return nil
	}
	return unknown
}

func subject(t *term) *term {
	copied := *t
	copied.fluent, copied.class, copied.closure = true, nil, nil
	return &copied
}

// withoutMessage returns the n values of an assertion, and its tolerance if it has one.
func (r *interpreter) withoutMessage(at *syntax.Node, text string, args []*term, n int) []*term {
	if len(args) == n {
		return args
	}
	last := args[len(args)-1]
	nodes := java.Parts(at.Child("arguments"))
	tolerance := comparisons[text] != "" && (java.IsNumeric(last.typ) ||
		(len(nodes) > 0 && toleranceName().MatchString(r.file().Code(nodes[len(nodes)-1]))))
	if r.messageIsLast(at, text) {
		if comparisons[text] != "" && (len(args) > 3 || tolerance) {
			return args[:3]
		}
		return args[:n]
	}
	if len(args) == 3 && tolerance && args[0].typ != "String" && !args[0].is(null) &&
		(args[0].typ != "" || last.typ != "int" && last.typ != "long" || last.text == "0") {
		return args
	}
	return args[1:]
}

// messageIsLast tells JUnit 5 and TestNG from JUnit 3 and 4.
func (r *interpreter) messageIsLast(at *syntax.Node, text string) bool {
	f := r.file()
	owner := f.Code(at.Child("object"))
	if owner == "" {
		owners := slices.Concat(f.StaticImports.Owners(text))
		if i := slices.IndexFunc(owners, func(o string) bool { return strings.Contains(o, "Assert") }); i >= 0 {
			owner = owners[i]
		}
	} else if named, _ := f.Imports.Owners(owner); len(named) > 0 {
		owner = named[0] + "." + owner
	}
	return strings.HasSuffix(owner, "Assertions") ||
		(java.SimpleName(owner) == "Assert" && !strings.Contains(owner, "junit") && f.ImportsFrom(testNG))
}

// chained records one link of a chain in AssertJ, Truth or Mockito, and returns the subject of the next.
func (r *interpreter) chained(at *syntax.Node, of *term, text string, args []*term) *term {
	predicate := predicates[strings.TrimPrefix(text, "is")]
	switch n := len(args); {
	case slices.Contains(descriptions, text) && !of.isOperator("verify"):
	case of.isOperator("thrownBy") && n == 1 && (text == "isInstanceOf" || text == "isExactlyInstanceOf"):
		r.record(at, kindThrows, args[0], of.args[0])
	case of.isOperator("verify"):
		// The mock, the method and each argument are operands, so that all of them are compared.
		r.record(at, "verify "+text, slices.Concat(of.args[1:], r.opaque(none, text, args).args)...)
		return unknown
	case predicate != nil && strings.HasPrefix(text, "is") && n == 0:
		r.holds(at, predicate(of))
	case comparisons[text] != "" && n == 1:
		r.equal(at, comparisons[text], of, args[0])
	case text == "isInstanceOf" && n == 1:
		r.holds(at, operator("instanceof", of, args[0]))
	default:
		last := r.lastCall
		next := r.opaque(of, text, args)
		r.lastCall = last
		if !strings.HasSuffix(text, "That") {
			r.record(at, text, next.args...)
		}
		if !staysOnSubject().MatchString(text) || strings.HasSuffix(text, "That") {
			return subject(next)
		}
	}
	return of
}

var staysOnSubject = lazy.Regexp(`^(is|has|contains|doesNot|startsWith|endsWith|matches|satisfies|all|any|none)`)

// matches records a Hamcrest matcher.
func (r *interpreter) matches(at *syntax.Node, value, matcher *term) {
	if !matcher.isMatcher() {
		r.record(at, "matches", value, matcher)
		return
	}
	switch text, args := matcher.text, matcher.args[1:]; {
	case text == "allOf":
		for _, part := range args {
			r.matches(at, value, part)
		}
	case text == "is" && len(args) == 1 && args[0].isMatcher():
		r.matches(at, value, args[0])
	case text == "is" && len(args) == 1:
		r.equal(at, kindEqual, value, args[0])
	case comparisons[text] != "" && len(args) == 1:
		r.equal(at, comparisons[text], value, args[0])
	case text == "nullValue":
		r.equal(at, kindEqual, value, null)
	case text == "notNullValue":
		r.equal(at, kindNotEqual, value, null)
	case (text == "instanceOf" || text == "isA") && len(args) == 1:
		r.holds(at, operator("instanceof", value, args[0]))
	default:
		r.record(at, "matches", value, matcher)
	}
}
