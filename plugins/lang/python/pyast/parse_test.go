package pyast_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/plugins/lang/python/pyast"
)

func hash(t *testing.T, code string) uint64 {
	t.Helper()
	n, err := pyast.Parse(t.Context(), []byte(code))
	if err != nil {
		t.Fatalf("%q: %v", code, err)
	}
	return n.Hash()
}

func TestRejectsWhatCPythonRejects(t *testing.T) {
	for code, line := range map[string]int{
		"def f():\n": 1, "def f():\nx = 1\n": 2, "x = 1\n  y = 2\n": 2, "if a:\n    b\n  c\n": 3,
		"if a:\n\tb\n        c\n": 3, "x =\n1\n": 1, "if a\n:\n  b\n": 1, "x = (1,\n2\n": 1, "x = 'a\n": 1,
		"print 'a'\n": 1, "x = 0777\n": 1, "a <> b\n": 1, "x = `a`\n": 1, "x = 1\nreturn x\n": 2, "break\n": 1,
		"def f():\n  await x\n": 2, "def f(a, a): pass\n": 1, "def f(a=1, b): pass\n": 1, "def f(*): pass\n": 1,
		"f(a=1, 2)\n": 1, "f(a=1, a=2)\n": 1, "try:\n  a\nb\n": 1, "x = class\n": 1, "x := 1\n": 1, "x\x00\n": 1,
	} {
		_, err := pyast.Parse(t.Context(), []byte(code))
		var got *pyast.SyntaxError
		if !errors.As(err, &got) || got.Line != line {
			t.Errorf("%q: error = %v, want one at line %d", code, err, line)
		}
	}
}

func TestSpellingsOfOneProgramAreEqual(t *testing.T) {
	for a, b := range map[string]string{
		"def f():\n    x = (a.\nb)\n    y\n":                    "def f():\n x = a.b; y",
		"def f(a: int = 1) -> int:\n 'doc'\n x: int = a # c\n":  "def f(a=1):\n x = a",
		`x = 'it\'s' "\x41"`:                                    `x = """it'sA"""`,
		"x = 0x10, 1_0, .5":                                     "x = (16, 10, 0.50)",
		"x = f'{d['k']:>{w}} {{'":                               `x = f"{d["k"]:>{w}} {{"`,
		"x = 1 + \\\n2\n\f\ny = '''a\n  b'''":                   "x = 1 + 2\ny = 'a\\n  b'",
		"if 0:\n a\nelif not None:\n b\nelse:\n c\n":            "b",
		"def f():\n if a:\n  return\n else:\n  raise\n dead()":  "def f():\n if a: return\n else: raise",
		"while False:\n a\nfor x in ():\n b\nc if True else d":  "c",
		"match a:\n  case [x, *_] if x:\n    pass\nmatch = (1)": "match a:\n case [x, *_] if x: ...\nmatch = 1",
	} {
		if hash(t, a) != hash(t, b) {
			t.Errorf("%q differs from %q", a, b)
		}
	}
}

func TestDifferentProgramsDiffer(t *testing.T) {
	seen := map[uint64]string{}
	for _, code := range []string{
		"x = a", "x = a,", "x = 'a'", "x = a.b", "x = a - b", "x = b - a", "x = a + b", "x = 1", "x = 1.0",
		`x = r'\n'`, `x = '\n'`,
	} {
		h := hash(t, code)
		if other, ok := seen[h]; ok {
			t.Errorf("%q equals %q", code, other)
		}
		seen[h] = code
	}
}

func TestAnyTextGivesATreeOrASyntaxError(t *testing.T) {
	tokens := append(strings.Fields(`def class f x ( ) [ ] { } : , = . * ' " f' ''' \ # if else for in lambda `+
		`import from as @ 1 del`), " ", "\n", "\n  ", "\t")
	rapid.Check(t, func(rt *rapid.T) {
		code := strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 12).Draw(rt, "tokens"), "")
		n, err := pyast.Parse(t.Context(), []byte(code))
		var syntaxErr *pyast.SyntaxError
		if n == nil && !errors.As(err, &syntaxErr) {
			rt.Fatalf("%q: %v", code, err)
		}
	})
}
