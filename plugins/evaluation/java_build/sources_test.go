package javabuild

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
)

func TestWhichClassFileShowsThatASourceWasCompiled(t *testing.T) {
	const name = "src/main/java/shop/Cart.java"
	for text, class := range map[string]string{
		"/* class Old */ package a . b; class Helper {} class Cart {}":     "a/b/Cart.class",
		"package shop; class Other { class Cart {} }":                      "shop/Other.class",
		"package shop; class Cart {}" + strings.Repeat(" ", lang.MaxBytes): "shop/Cart.class",
		"package shop; ) (": "shop/Cart.class",
		"package shop;":     "",
	} {
		tree := lang.NewTree(t.Context(), fstest.MapFS{name: {Data: []byte(text)}}, languages.Of)
		var want []source
		if class != "" {
			want = []source{{name, class}}
		}
		assert.Equal(t, want, readSources(java.NewProject(tree), name), "%.70s", text)
	}
}
