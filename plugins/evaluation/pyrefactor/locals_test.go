package pyrefactor_test

import (
	"maps"
	"testing"

	"assay/plugins/sdk"
)

func onPrice(kind string, more sdk.Options) sdk.Options {
	options := sdk.Options{"type": kind, "file": "shop.py", "target": "price"}
	maps.Copy(options, more)
	return options
}

func TestParameters(t *testing.T) {
	web := edit(webCaller, "100", "limit=100")
	base := files{"shop.py": pricingHelper, "web.py": web}
	added := edit(pricingHelper, "limit):", "limit, rate):", "0.2", "rate")
	judge(t, base, onPrice("Add Parameter", sdk.Options{"newName": "rate"}), []attempt{
		{"added with a default", shop(edit(added, "rate):", "rate=0.2):")), passes},
		{"added and passed", files{"shop.py": added, "web.py": edit(web, "100", "100, rate=0.2")}, passes},
		{"added and not passed", shop(added), "stale_reference"},
		{"replaces another", shop(edit(pricingHelper, "limit", "rate")), "refactoring_not_found"},
	})
	removed := edit(pricingHelper, ", limit):", "):")
	judge(t, base, onPrice("Remove Parameter", sdk.Options{"name": "limit"}), []attempt{
		{"removed", files{"shop.py": edit(removed, "limit", "100"), "web.py": edit(web, ", limit=100", "")}, passes},
		{"removed and still passed", shop(edit(removed, "limit", "100")), "stale_reference"},
		{
			"removed and still read", files{"shop.py": removed, "web.py": edit(web, ", limit=100", "")},
			"stale_reference",
		},
		{"renamed instead", shop(edit(pricingHelper, "limit", "cap")), "refactoring_not_found"},
	})
	renamed, caller := edit(pricingHelper, "limit", "cap"), edit(web, "limit", "cap")
	judge(t, base, onPrice("Rename Parameter", sdk.Options{"name": "limit", "newName": "cap"}), []attempt{
		{"renamed", files{"shop.py": renamed, "web.py": caller}, passes},
		{"keyword left", shop(renamed), "stale_reference"},
		{"keyword swallowed", shop(edit(renamed, "cap):", "cap=0, **rest):")), "stale_reference"},
		{"body left", files{"shop.py": edit(pricingHelper, "limit):", "cap):"), "web.py": caller}, "stale_reference"},
		{"copied to the old name", shop(edit(pricingHelper, "limit):", "cap):\n    limit = cap")), "old_name_remains"},
		{"renamed otherwise", shop(edit(pricingHelper, "limit", "most")), "wrong_name"},
	})
}

func TestConstructorCallsAreChecked(t *testing.T) {
	base := "class Till:\n    def __init__(self, size):\n        self.size = size\n"
	options := sdk.Options{
		"type": "Rename Parameter", "file": "shop.py", "target": "Till.__init__", "name": "size", "newName": "slots",
	}
	renamed := edit(base, "size):", "slots):", "= size", "= slots")
	judge(t, shop(base+"Till(size=3)\n"), options, []attempt{
		{"updated", shop(renamed + "Till(slots=3)\n"), passes},
		{"left", shop(renamed + "Till(size=3)\n"), "stale_reference"},
	})
	for name, call := range map[string]string{
		"in a class method": "    @classmethod\n    def small(cls):\n        return cls(size=3)\n",
		"of a subclass":     "class Kiosk(Till):\n    pass\nKiosk(size=3)\n",
	} {
		judge(t, shop(base+call), options, []attempt{
			{"updated " + name, shop(renamed + edit(call, "size", "slots")), passes},
			{"left " + name, shop(renamed + call), "stale_reference"},
		})
	}
	own := "class Kiosk(Till):\n    def __init__(self, size):\n        pass\nKiosk(size=3)\n"
	judge(t, shop(base+own), options, []attempt{{"a subclass with its own", shop(renamed + own), passes}})
}

func TestAnArgumentMayNotSlipToAnotherParameter(t *testing.T) {
	base := "def price(net, debug=False, rate=2):\n    return round(net * rate)\n"
	calls := "def page(net):\n    return price(net, True), price(net)\ndef row(net):\n    return price(net)\n"
	removed := edit(base, "debug=False, ", "")
	judge(t, shop(base+calls), onPrice("Remove Parameter", sdk.Options{"name": "debug"}), []attempt{
		{"removed", shop(removed + edit(calls, ", True", "")), passes},
		{"removed and still passed", shop(removed + calls), "stale_reference"},
	})
	added := edit(base, "debug", "digits=0, debug")
	judge(t, shop(base+calls), onPrice("Add Parameter", sdk.Options{"newName": "digits"}), []attempt{
		{"added last", shop(edit(base, "=2", "=2, digits=0") + calls), passes},
		{"added before another", shop(added + edit(calls, "True", "debug=True")), passes},
		{"added in an argument's place", shop(added + calls), "stale_reference"},
	})
}

func TestRenameVariable(t *testing.T) {
	options := onPrice("Rename Variable", sdk.Options{"name": "total", "newName": "net"})
	right := edit(pricingHelper, "total", "net")
	judge(t, shop(pricingHelper), options, []attempt{
		{"renamed", shop(right), passes},
		{"one read left", shop(edit(right, "return net", "return total")), "stale_reference"},
		{
			"copied", shop(edit(pricingHelper, "    return total", "    net = total\n    return net")),
			"old_name_remains",
		},
		{"another variable", shop(edit(pricingHelper, "tax", "net")), "old_name_remains"},
	})
	inner := "    print([total for total in items])\n    return"
	judge(t, shop(edit(pricingHelper, "    return", inner)), options, []attempt{
		{"a comprehension keeps its own", shop(edit(right, "    return", inner)), passes},
	})
}

func TestExtractVariable(t *testing.T) {
	extracted := func(name, value, use string) files {
		return shop(edit(pricingHelper, "    tax = max(total * 0.2", "    "+name+" = "+value+"\n    tax = max("+use))
	}
	judge(t, shop(pricingHelper), onPrice("Extract Variable", sdk.Options{"newName": "levy", "code": "total * 0.2"}),
		[]attempt{
			{"extracted", extracted("levy", "total * 0.2", "levy"), passes},
			{"never read", extracted("levy", "total * 0.2", "total * 0.2"), "refactoring_not_found"},
			{"another value", extracted("levy", "lookup()", "levy"), "refactoring_not_found"},
			{"another expression", extracted("levy", "0.2", "total * levy"), "wrong_code"},
			{"another name", extracted("vat", "total * 0.2", "vat"), "wrong_name"},
		})
}
