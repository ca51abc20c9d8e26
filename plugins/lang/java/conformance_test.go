package java_test

import (
	"testing"

	"assay/plugins/lang/java"
	"assay/plugins/lang/langtest"
)

const cart = `package shop;

import java.util.List;
import static shop.Tax.rate;

public class Cart {
    private int limit = 3, größe;

    /** Sums. */
    @Override
    public int total() {
        return new Object() { int one() { return 1; } }.one();
    }

    enum Kind { A; void touch() {} }
}
`

var parts = langtest.Parts{
	Files: [2]string{"p/A.java", "p/B.java"}, File: "package p;\nclass STEM {\nBODY}\n", Comment: "/** A remark. */\n",
	Variable: "Table NAME = table(\"rates\");\n",
	Sum:      "int NAME(List items) {\n  return round(total(items) * 2, digits(items));\n}\n",
	Print:    "void NAME(Writer out) {\n  out.write(banner(\"A shop\"));\n  out.flush();\n}\n",
}

func TestConformance(t *testing.T) {
	const main, test = "src/main/java/shop/", "src/test/java/other/"
	langtest.Run(t, java.Language{}, langtest.Sample{
		Files: map[string]string{
			main + "Cart.java": cart, main + "Tax.java": "package shop; class Tax { static int rate; }",
			test + "Use.java": "import shop.Cart.Kind; import shop.Tax; class Use {}",
		},
		Main: main + "Cart.java",
		Definitions: []string{
			"class Cart 6 6-16", "variable Cart.limit 7 7-7", "variable Cart.größe 7 7-7",
			"function Cart.total 9 10-13",
			"class Cart.Kind 15 15-15", "variable Cart.Kind.A 15 15-15", "function Cart.Kind.touch 15 15-15",
		},
		Imports: map[string][]string{
			main + "Cart.java": {main + "Tax.java"},
			test + "Use.java":  {main + "Cart.java", main + "Tax.java"},
		},
		Tests:       []string{test + "Use.java"},
		SyntaxError: "class B { void f() { g(1 +); } }",
		Uses: map[string][]string{
			"Cart.total": {
				"Override", "public", "int", "total", "return", "new", "Object", "int", "one", "return", "one",
			},
		},
		Means: map[[2]string][]string{
			{main + "Cart.java", "rate"}:  {main + "Tax.java:Tax.rate"},
			{main + "Tax.java", "Cart"}:   {main + "Cart.java:Cart"},
			{test + "Use.java", "Kind.A"}: {main + "Cart.java:Cart.Kind.A"},
			{main + "Tax.java", "Use"}:    nil,
		},
		Parts: parts, Shop: shop,
	})
}
