package pyast_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang/python/pyast"
)

func value(t *testing.T, code string) *pyast.Node {
	t.Helper()
	root, err := pyast.ParseText(t.Context(), []byte(code))
	require.NoError(t, err, code)
	return root.Kids[0].Kids[0]
}

func TestFormatKeepsTheMeaning(t *testing.T) {
	for code, want := range map[string]string{
		"f( *a.b , *c(),\n k = 1, **d )":             "f(*a.b, *c(), k=1, **d)",
		"a[1:], a[:1], a[::2], a[1,], a[()]":         "(a[1:], a[:1], a[::2], a[1,], a[()])",
		"(a & b) ^ c, a & (b ^ c), (-1) ** 2":        "((a & b) ^ c, a & (b ^ c), (-1) ** 2)",
		"a not in b is not c":                        "a not in b is not c",
		"0x10, 1_0, 1., 1e100, 12345678901234567890": "(16, 10, 1.0, 1e+100, 12345678901234567890)",
		`r"\\", "\0\x41" 'it\'s', b"\xff\u12"`:       `('\\\\', "\x00Ait's", b'\xff\\u12')`,
		`"\N{EM DASH}\ud800", f"\N{EM DASH}"`:        `('\N{EM DASH}\ud800', f'\N{EM DASH}')`,
		`f"{x=} {d['k']!s:>{w}} {{" 'z'`:             `f"x={x!r} {d['k']!s:>{w}} {{z"`,
		"lambda a, /, b=1, *, c: (yield from a)":     "lambda a, /, b=1, *, c: (yield from a)",
		"{k: v for k in z if k}, (1).real":           "({k: v for k in z if k}, (1).real)",
		"type(x).y = 1":                              "type(x).y",
	} {
		require.Equal(t, want, pyast.Format(value(t, code)))
	}
}

func TestEqualTellsApartWhatPythonDoes(t *testing.T) {
	codes := []string{
		"a[1:]", "a[:1]", "a[1]", "a[1,]", "'a'", "b'a'", "f'{a}'", "f'{a!r}'", "f'{a:x}'", "'{}'", "1", "1.0",
	}
	for i, a := range codes {
		for j, b := range codes {
			require.Equal(t, i == j, pyast.Equal(value(t, a), value(t, "( "+b+" )")), "%s and %s", a, b)
		}
	}
}

func TestEditChangesOnlyTheSplices(t *testing.T) {
	for data, want := range map[string]string{
		"\ufeffa = 1\r\nb = 'é'\nc = OLD\r\n":        "\ufeffa = 1\r\nb = 'é'\nc = ('€'\r\n)\r\n",
		"# coding: latin-1\nb = '\xe9'; c = OLD # x": "# coding: latin-1\nb = '\xe9'; c = ('\\u20ac'\n) # x",
	} {
		text, err := pyast.Decode([]byte(data))
		require.NoError(t, err)
		at := bytes.Index(text, []byte("OLD"))
		got, err := pyast.Edit([]byte(data), []pyast.Splice{{Start: at, End: at + 3, Code: "('€'\n)"}})
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}
