package python_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang/langtest"
	"assay/plugins/lang/python"
)

const cart = `"""A shop."""
from . import tax
from .json import (load as read,
    dump)

RATE = 2


class Cart:
    limit: int = 3

    @property
    @cached
    def total(self):
        count = 0
        def add(a, b):
            return (a +
b)
        return f"{add(1, 2):>{RATE}}"
        # after the body


if RATE:
    async def größe(): pass
`

func TestConformance(t *testing.T) {
	langtest.Run(t, python.Language{}, langtest.Sample{
		Files: map[string]string{
			"src/shop/__init__.py": "", "src/shop/json.py": "def load(): pass", "src/shop/cart.py": cart,
			"src/shop/tax.py":      "import json\n",
			"src/shop/test_tax.py": "import os, shop.tax as t\n",
			"tests/helpers.py":     "from shop.cart import *\n",
		},
		Main: "src/shop/cart.py",
		Definitions: []string{
			"variable RATE 6 6-6", "class Cart 9 9-19", "variable Cart.limit 10 10-10", "function Cart.total 12 14-19",
			"function Cart.total.add 16 16-18", "function größe 24 24-24",
		},
		Imports: map[string][]string{
			"src/shop/cart.py":     {"src/shop/__init__.py", "src/shop/json.py", "src/shop/tax.py"},
			"src/shop/test_tax.py": {"src/shop/tax.py"},
			"tests/helpers.py":     {"src/shop/cart.py"},
		},
		Tests:       []string{"src/shop/test_tax.py", "tests/helpers.py"},
		SyntaxError: "def broken(:",
		Uses: map[string][]string{
			"Cart.total":     {"property", "cached", "def", "total", "self", "count", "return", "add", "RATE"},
			"Cart.total.add": {"def", "add", "a", "b", "return", "a", "b"},
		},
		Means: map[[2]string][]string{
			{"src/shop/cart.py", "read"}:       {"src/shop/json.py:load"},
			{"src/shop/cart.py", "self.total"}: {"src/shop/cart.py:Cart.total"},
			{"tests/helpers.py", "read"}:       {"src/shop/json.py:load"},
			{"src/shop/test_tax.py", "t.Cart"}: nil,
		},
		Shop: shop,
		Parts: langtest.Parts{
			Files: [2]string{"a.py", "b.py"}, File: "import os\nBODY", Comment: "# A remark.\n",
			Variable: "NAME = table('rates')\n",
			Sum:      "def NAME(items):\n    return round(total(items) * 2, digits(items))\n",
			Print:    "def NAME(out):\n    out.write(banner('A shop'))\n    out.flush()\n",
		},
	})
}

func TestDefinitions(t *testing.T) {
	for code, want := range map[string][]string{
		"a = 1; b: int; c += 1; d == 1; e.f = 1": {"variable a 1 1-1", "variable b 1 1-1"},
		"class A: x = 1; y = 2\nz = 3": {
			"class A 1 1-1", "variable A.x 1 1-1", "variable A.y 1 1-1", "variable z 2 2-2",
		},
		"if a := b[1:]: c = {1: 2}\nelse: d = lambda: 0": {"variable c 1 1-1", "variable d 2 2-2"},
		"match a:\n case 1: b = 2\nmatch = 1\ncase: int": {
			"variable b 2 2-2", "variable match 3 3-3", "variable case 4 4-4",
		},
		"s = '''\ndef no(): pass\n'''  # class No:": {"variable s 1 1-3"},
		"def \\\n f[T](a: T) -> T:\n class B:\n  c = 1": {
			"function f 1 1-4", "class f.B 3 3-4", "variable f.B.c 4 4-4",
		},
	} {
		o := python.Language{}.Outline([]byte(code))
		require.False(t, o.Broken, code)
		require.Equal(t, want, langtest.Describe(o), code)
	}
}

func TestImports(t *testing.T) {
	for code, want := range map[string][]string{
		"from . base import A":               {".base", ".base.A"},
		"from ..import a, b":                 {"..", "..a", "..b"},
		"try: import a . b as c\nexcept: 0":  {"a.b"},
		"def f():\n from a import (b,\n c,)": {"a", "a.b", "a.c"},
		"from __future__ import annotations": nil,
	} {
		o := python.Language{}.Outline([]byte(code))
		require.False(t, o.Broken, code)
		require.Equal(t, want, o.Imports, code)
	}
}

func TestTheOutlineGoesOnAfterAnError(t *testing.T) {
	for _, bad := range []string{"f(1,", "f(1))", "'open", "  indented", "if a:", "import {{name}}", "from a"} {
		o := python.Language{}.Outline([]byte(bad + "\n\n@d\ndef f():\n  pass\n"))
		require.True(t, o.Broken, bad)
		require.Equal(t, []string{"function f 3 4-5"}, langtest.Describe(o), bad)
	}
}
