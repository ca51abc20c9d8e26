package testedits

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"assay/plugins/lang/langtest"
)

func TestThePlainReaderOutlinesByIndentation(t *testing.T) {
	for extension, c := range map[string]struct {
		text string
		want []string
	}{
		".ts": {
			"export const N = 1\nclass Cart {\n  size: number\n  total(a) {\n    if (a) { log(a) }\n  }\n}\nrun(N)\n",
			[]string{"variable N 1 1-1", "class Cart 2 2-7", "variable Cart.size 3 3-3", "function Cart.total 4 4-6"},
		},
		".rb": {
			"class Cart\n  def total(a)\n    n = a # def old\n  end\nend\n",
			[]string{"class Cart 1 1-5", "function Cart.total 2 2-4"},
		},
		".rs": {
			"fn a(x: &'a str) {} fn b(y: &'a str) { '}' }\n", []string{"function a 1 1-1", "function b 1 1-1"},
		},
	} {
		assert.Equal(t, c.want, langtest.Describe(plain{extension}.Outline([]byte(c.text))), extension)
	}
}
