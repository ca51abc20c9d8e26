package flow_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/behaviour/python/flow"
	"assay/plugins/lang/python/pyast"
)

// module is a Scope in which what the code defines is known, and is a helper if its name starts with an
// underscore. A variable of the module is a constant. The attributes "fixed" and "do" are fixed.
type module map[string]*pyast.Node

var builtins = strings.Fields(`all any dict filter frozenset int isinstance iter len list locals map open range set
	sorted str sum super tuple ValueError`)

func (m module) Global(n *pyast.Node) flow.Meaning {
	switch def := m[n.Text]; {
	case n.Kind == pyast.Attribute && (slices.Contains([]string{"re", "contextlib", "six"}, n.Kids[0].Text)):
		return flow.Meaning{ID: n.Kids[0].Text + "." + n.Text, Fixed: true}
	case n.Kind == pyast.Attribute:
		return flow.Meaning{}
	case def != nil && def.Kind == pyast.Func:
		return flow.Meaning{
			ID: n.Text, Fixed: true, Function: &flow.Code{Node: def, Scope: m}, Inline: n.Text[0] == '_',
		}
	case def != nil:
		return flow.Meaning{Value: &flow.Code{Node: def, Scope: m}}
	case slices.Contains(builtins, n.Text):
		return flow.Meaning{ID: "builtins." + n.Text, Fixed: true}
	case n.Text == "cast":
		return flow.Meaning{ID: "typing.cast", Fixed: true}
	case n.Text == "wraps":
		return flow.Meaning{ID: "functools.wraps", Fixed: true}
	case n.Text == "__class__":
		return flow.Meaning{ID: "Own", Fixed: true}
	}
	return flow.Meaning{ID: n.Text, Fixed: true}
}

func (m module) Attribute(n *pyast.Node) flow.Meaning {
	if def := m[n.Text]; def != nil {
		return flow.Meaning{Fixed: true, Function: &flow.Code{Node: def, Scope: m}, Method: true, Inline: true}
	}
	return flow.Meaning{Fixed: n.Text == "fixed" || n.Text == "do", Computed: n.Text == "computed"}
}

// parse returns the function f of a module, or the one that f is set to.
func parse(t *testing.T, source string) (flow.Code, error) {
	root, err := pyast.ParseText(t.Context(), []byte(source))
	if err != nil {
		return flow.Code{}, err
	}
	m := module{}
	for _, n := range root.Kids {
		switch n.Kind {
		case pyast.Func:
			m[n.Text] = n
		case pyast.Assign:
			m[n.Kids[0].Text] = n.Kids[1]
		}
	}
	f := m["f"]
	if f != nil && f.Kind == pyast.Name {
		f = m[f.Text]
	}
	if f == nil {
		return flow.Code{}, os.ErrNotExist
	}
	return flow.Code{Node: f, Scope: m}, nil
}

func code(t *testing.T, source string) flow.Code {
	t.Helper()
	c, err := parse(t, complete(source))
	require.NoError(t, err, source)
	return c
}

// complete makes a function of a body.
func complete(source string) string {
	source = strings.TrimSpace(source)
	if strings.Contains(source, "def f(") || strings.Contains(source, "\nf = ") {
		return source + "\n"
	}
	return "def f(self, a, b, c):\n    " + strings.ReplaceAll(source, "\n", "\n    ") + "\n"
}

type pair struct {
	Title, Before, After string
	Equal                bool
}

func pairs(t *testing.T) (out []pair) {
	text, err := os.ReadFile("testdata/pairs.txt")
	require.NoError(t, err)
	marked := strings.NewReplacer("\n=\n", "\x00=", "\n!\n", "\x00!").Replace(string(text))
	for _, one := range strings.Split(marked, "\n## ")[1:] {
		title, rest, _ := strings.Cut(one, "\n")
		versions := strings.Split(rest, "\x00")
		for _, after := range versions[1:] {
			out = append(out, pair{title, complete(versions[0]), complete(after[1:]), after[0] == '='})
		}
	}
	return out
}
