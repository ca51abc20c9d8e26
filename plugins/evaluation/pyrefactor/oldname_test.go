package pyrefactor_test

import (
	"testing"

	"assay/plugins/sdk"
)

const (
	lookupPrice = "def price(code):\n    return CATALOGUE.find(code.upper()).amount\n"
	twoCalls    = "def page(cart):\n    return price(cart, 100), price(cart, 200)\n"
)

func TestRenameOneOfTwoNamesakes(t *testing.T) {
	renamed, calls := edit(pricingHelper, "price(", "cost("), edit(twoCalls, "price(", "cost(")
	base := shop(lookupPrice + pricingHelper + twoCalls)
	judge(t, base, renamePrice, []attempt{
		{"the one in force", shop(lookupPrice + renamed + calls), passes},
		{"the hidden one", shop(edit(lookupPrice, "price(", "cost(") + pricingHelper + twoCalls), "wrong_target"},
		{"with a copy", shop(pricingHelper + renamed + calls), "old_name_remains"},
		{"with a wrapper", shop("def price(*a):\n    return cost(*a)\n" + renamed + calls), "old_name_remains"},
		{"with no call", shop(lookupPrice + renamed + twoCalls), "not_called"},
		{
			"with one call",
			shop(lookupPrice + renamed + edit(twoCalls, "return price", "return cost")),
			"stale_reference",
		},
	})
	judge(t, base, sdk.Options{"type": "Move Method", "file": "shop.py", "target": "price", "newFile": "b.py"},
		[]attempt{{"moved", files{
			"shop.py": "import b\n" + lookupPrice + edit(twoCalls, "price(", "b.price("), "b.py": pricingHelper,
		}, passes}})
	for name, layout := range map[string]func(target string) string{
		"a duplicate": func(target string) string { return pricingHelper + target },
		"an overload": func(target string) string { return "@overload\n" + lookupPrice + target },
		"a branch": func(target string) string {
			return "if OLD:\n" + indent(lookupPrice) + "else:\n" + indent(target)
		},
		"a fallback": func(target string) string { return lookupPrice + "if NEW:\n" + indent(target) },
		"a getter":   func(target string) string { return "@property\n" + lookupPrice + "@price.getter\n" + target },
	} {
		judge(t, shop(layout(pricingHelper)), renamePrice, []attempt{
			{"leaving " + name, shop(layout(renamed)), "old_name_remains"},
		})
	}
}

func TestAFunctionFromAnotherFileTakesTheFreedName(t *testing.T) {
	renamed := edit(pricingHelper+twoCalls, "price(", "cost(")
	arrives := func(text string) files { return files{"shop.py": text, "stock.py": till} }
	judge(t, files{"shop.py": pricingHelper + twoCalls, "stock.py": till + lookupPrice}, renamePrice, []attempt{
		{"moved in", arrives(renamed + lookupPrice), passes},
		{"imported", shop("from stock import price\n" + renamed), passes},
		{
			"made a wrapper", arrives(renamed + edit(lookupPrice, "return", "return cost(code, 1) or")),
			"old_name_remains",
		},
		{"with a call left", arrives(edit(renamed, "return cost", "return price") + lookupPrice), "stale_reference"},
	})
	judge(t, files{"shop.py": pricingHelper + twoCalls, "stock.py": till + pricingHelper}, renamePrice, []attempt{
		{"a copy moved in", arrives(renamed + pricingHelper), "old_name_remains"},
	})
	judge(t, files{"shop.py": pricingHelper + twoCalls, "stock.py": edit(pricingHelper, "price(", "fee(")}, renamePrice,
		[]attempt{{"an alias of a copy", shop("from stock import fee as price\n" + renamed), "old_name_remains"}})
}
