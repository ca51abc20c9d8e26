package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

func TestPairs(t *testing.T) {
	for _, p := range pairs(t) {
		result := flow.Equal(code(t, p.Before), code(t, p.After))
		assert.Equal(t, p.Equal, result.Equal, "%s: %s\n%s", p.Title, result.Why, p.After)
		if !p.Equal {
			assert.Positive(t, len(result.Before.Lines)+len(result.After.Lines), p.Title)
		}
		// Only the old code is trusted not to use a variable that has no value.
		if !strings.HasPrefix(p.Title, "with") {
			result = flow.Equal(code(t, p.After), code(t, p.Before))
			assert.Equal(t, p.Equal, result.Equal, "%s, turned round: %s\n%s", p.Title, result.Why, p.After)
		}
	}
}

func TestParameters(t *testing.T) {
	before, after := code(t, "def f(self, a): return g(a)"), code(t, "def f(x, loud): return h(x) if loud else g(x)")
	after.Parameters = map[string]string{"x": "a", "loud": ""}
	assert.False(t, flow.Equal(before, after).Equal, "the body depends on the new parameter")
	for value, equal := range map[string]bool{"False": true, "True": false} {
		after.Bound = map[string]flow.Code{"loud": {Node: &pyast.Node{Kind: pyast.Constant, Text: value}}}
		assert.Equal(t, equal, flow.Equal(before, after).Equal, value)
	}
}

// louder is a module whose function "known" has gained a parameter that is always False.
type louder struct{ module }

func (l louder) Global(n *pyast.Node) flow.Meaning {
	m := l.module.Global(n)
	if n.Text == "known" {
		m.Function.Parameters = map[string]string{"loud": ""}
		m.Function.Bound = map[string]flow.Code{"loud": {Node: m.Function.Node.Kids[0].Kids[1].Default()}}
	}
	return m
}

func TestACallMustPassTheBoundValue(t *testing.T) {
	before := code(t, "def f(a): known(a)\ndef known(x): pass")
	for args, equal := range map[string]bool{"a": true, "a, loud=False": true, "a, True": false, "a, a": false} {
		after := code(t, "def f(a): known("+args+")\ndef known(x, loud=False): pass")
		after.Scope = louder{after.Scope.(module)}
		assert.Equal(t, equal, flow.Equal(before, after).Equal, args)
	}
}

func TestStatementsAndExpressions(t *testing.T) {
	block := func(source string) flow.Code {
		root, err := pyast.ParseText(t.Context(), []byte(source+"\n"))
		require.NoError(t, err)
		return flow.Code{Node: root, Scope: module{}}
	}
	before := block("if a:\n    x = 1\nelse:\n    x = 2\ny = x")
	assert.True(t, flow.Equal(before, block("x = 1 if a else 2\ny = x")).Equal)
	assert.False(t, flow.Equal(before, block("y = 1 if a else 2")).Equal, "a module's variable can be seen")
	assert.False(t, flow.Equal(block("x: int"), block("x: str")).Equal, "an annotation may declare a field")

	expression := func(source string) flow.Code {
		return flow.Code{Node: block(source).Node.Kids[0].Kids[0], Scope: module{}}
	}
	assert.True(t, flow.Equal(expression("dict(k=[a])"), expression("{'k': [a]}")).Equal)
	assert.False(t, flow.Equal(expression("dict(k=[a])"), expression("{'k': (a,)}")).Equal)
}

func TestLines(t *testing.T) {
	before := code(t, `def f(a, b):
    if not a:
        raise A()
    x = 0
    if b:
        x = 1
    g(x)
    if a.x:
        h(2)
    return x`)
	after := code(t, `def f(a, b):
    if not a:
        raise A()
    x = 0
    if b:
        x = 3
    g(x)
    _rest(a)
    return x
def _rest(a):
    if a.x:
        h(4)`)
	result := flow.Equal(before, after)
	helper := after.Scope.(module)["_rest"]
	assert.Equal(t, []*pyast.Node{helper}, result.After.Inlined)
	assert.Equal(t, map[*pyast.Node][]int{before.Node: {6, 7, 9}}, result.Before.Lines)
	assert.Equal(t, map[*pyast.Node][]int{after.Node: {6, 7, 8}, helper: {12}}, result.After.Lines)
}

func TestALineThatOnlySpellsAConstantOtherwiseNeedNotRun(t *testing.T) {
	const source = "def f(a):\n    g(%d)\n    if a:\n        h(%s)\n%[2]s = 5"
	after := code(t, fmt.Sprintf(source, 2, "MOST"))
	result := flow.Equal(code(t, fmt.Sprintf(source, 1, "LIMIT")), after)
	assert.Equal(t, []int{2}, result.After.Lines[after.Node])
}

func TestLinesOfAHelperAfterTheSidesPart(t *testing.T) {
	const body = `
    try:
        h(b)
    except A as e:
        report(e, a)
        b = None
`
	before := code(t, "def f(a, b):\n    g(1)"+body)
	for args, want := range map[string][]int{"a, b": {9}, "b, a": {6, 8, 9}} {
		after := code(t, "def f(a, b):\n    g(2)\n    _rest("+args+")\ndef _rest(a, b):"+body)
		assert.Equal(t, want, flow.Equal(before, after).After.Lines[after.Scope.(module)["_rest"]], args)
	}
}

func TestLinesOfAClosureThatCapturedSomethingElse(t *testing.T) {
	const source = "def f(a, b):\n    x = %s\n    def later():\n        g(x)\n    return later"
	after := code(t, fmt.Sprintf(source, "b"))
	result := flow.Equal(code(t, fmt.Sprintf(source, "a")), after)
	assert.Equal(t, []int{2, 4, 5}, result.After.Lines[after.Node])
}

func TestManyBranches(t *testing.T) {
	var before, after strings.Builder
	var names []string
	for i := range 24 {
		fmt.Fprintf(&before, "x%d = []\nif a.k%[1]d is None:\n    x%[1]d = g(%[1]d)\n", i)
		fmt.Fprintf(&after, "x%d = [] if a.k%[1]d is not None else g(%[1]d)\n", i)
		names = append(names, fmt.Sprint("x", i))
	}
	end := "return " + strings.Join(names, ", ")
	result := flow.Equal(code(t, before.String()+end), code(t, after.String()+end))
	assert.True(t, result.Equal, result.Why)
	slip := strings.Replace(after.String(), "x20 = []", "x20 = {}", 1)
	assert.False(t, flow.Equal(code(t, before.String()+end), code(t, slip+end)).Equal)
}

func TestWorkIsLimited(t *testing.T) {
	source := "def f(a): _h0(a)\n"
	for i := range 11 {
		source += fmt.Sprintf("def _h%d(a): %s\n", i, strings.Repeat(fmt.Sprintf("_h%d(a); ", i+1), 9))
	}
	result := flow.Equal(code(t, source), code(t, source))
	assert.False(t, result.Equal)
	assert.Equal(t, "too long to compare by reading", result.Why)
	assert.NotEmpty(t, result.After.Lines)
}
