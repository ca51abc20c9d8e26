package golang_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang/golang"
	"assay/plugins/lang/langtest"
)

const cart = `package shop

import (
	"errors"
	t "example.org/shop/tax"
)

const (
	// Rate is in percent.
	Rate, größe = 2, 3
	_ = 0
)

// Cart holds items.
type Cart[T any] struct {
	io.Reader
	items []T
}

//line elsewhere.y:500

// Total sums.
func (c *Cart[T]) Total() int {
	var local = func() {}
	return t.Of(c)
}

type Payer interface{ Pay() }

func New() {}
`

func TestConformance(t *testing.T) {
	langtest.Run(t, golang.Language{}, langtest.Sample{
		Files: map[string]string{
			"go.mod": "\ufeffmodule example.org/shop // The shop.\r\n", "cart.go": cart,
			"errors/errors.go": "package errors",
			"tax/a.go":         "package tax", "tax/b.go": "package tax; func Of() {}",
			"tax/a_test.go":     "package tax_test; import `example.org/shop`",
			"tax/testdata/x.go": `package x; import "example.org/shop/tools/gen"`,
			"tools/go.mod":      "module tools", "tools/gen/gen.go": "package gen",
			"tools/main.go": `package main; import "tools/gen"`,
		},
		Main: "cart.go",
		Definitions: []string{
			"variable Rate 9 10-10", "variable größe 9 10-10", "class Cart 14 15-18", "variable Cart.items 17 17-17",
			"function Cart.Total 22 23-26", "class Payer 28 28-28", "variable Payer.Pay 28 28-28",
			"function New 30 30-30",
		},
		Imports: map[string][]string{
			"cart.go": {"tax/a.go", "tax/b.go"}, "tax/a_test.go": {"cart.go"}, "tools/main.go": {"tools/gen/gen.go"},
		},
		Tests:       []string{"tax/a_test.go"},
		SyntaxError: "func broken( {",
		Uses: map[string][]string{
			"Cart.Total": {"func", "c", "Cart", "T", "Total", "int", "var", "local", "func", "return", "t.Of", "c"},
		},
		Means: map[[2]string][]string{
			{"cart.go", "t.Of"}:  {"tax/b.go:Of"},
			{"tax/a.go", "Of"}:   {"tax/b.go:Of"},
			{"tax/a.go", "Cart"}: nil,
		},
		Shop: shop,
		Parts: langtest.Parts{
			Files: [2]string{"p/a.go", "p/b.go"}, File: "package p\nBODY", Comment: "// A remark.\n",
			Variable: "var NAME = table(`rates`)\n",
			Sum:      "func NAME(items []int) int {\n\treturn round(total(items) * 2, digits(items))\n}\n",
			Print:    "func (c Cart) NAME(out Writer) {\n\tout.Write(banner(`A shop`))\n\tout.Flush()\n}\n",
		},
	})
}

func TestOnlyUTF8IsGo(t *testing.T) {
	_, err := golang.Language{}.Decode([]byte("package caf\xe9"))
	require.ErrorContains(t, err, "UTF-8")
}
