package pyrefactor_test

import (
	"testing"

	"assay/plugins/sdk"
)

const (
	webCaller = "from shop import price\ndef page(cart):\n    return price(cart, 100)\n"
	till      = `class Till:
    def __init__(self):
        self.drawer = []
        self.street = ""
    def count(self):
        return sum(coin.value for coin in self.drawer)
    def label(self):
        return self.street.strip().upper() + " Road"
    @property
    def state(self):
        return self.drawer
    @state.setter
    def state(self, coins):
        log(self.label(), coins)
`
)

func TestRenameFunction(t *testing.T) {
	source := pricingHelper + edit(invoice, pricing, pricingCall)
	base := files{"shop.py": source, "web.py": webCaller, "other.py": "def price():\n    return 3\nprice()\n"}
	right, web := edit(source, "price(", "cost("), edit(webCaller, "price", "cost")
	with := func(text string) files { return files{"shop.py": text, "web.py": web} }
	judge(t, base, sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "price", "newName": "cost"},
		[]attempt{
			{"everywhere", with(right), passes},
			{"old name in a comment", with(right + "# price(items)\nNOTE = 'price'\n"), passes},
			{"slip", with(edit(right, "> limit", "< limit")), passes},
			{"no change", nil, "refactoring_not_found"},
			{"alias", with(right + "price = cost\n"), "old_name_remains"},
			{"alias through globals", with(right + "globals()['price'] = cost\n"), "old_name_remains"},
			{
				"alias through __getattr__", with(right +
					"def __getattr__(name):\n    if name == 'price':\n        return cost\n"), "stale_reference",
			},
			{"wrapper", with(right + "def price(*a):\n    return cost(*a)\n"), "old_name_remains"},
			{
				"imported under the old name", files{
					"shop.py": right, "web.py": edit(webCaller, "import price", "import cost as price"),
				}, "old_name_remains",
			},
			{"caller in the file", with(edit(right, "= cost(", "= price(")), "stale_reference"},
			{"caller in an untouched file", shop(right), "stale_reference"},
			{"still exported", with(right + "__all__ = ['price']\n"), "stale_reference"},
			{
				"caller uses a copy",
				with(edit(right, "= cost(", "= copy(") + edit(pricingHelper, "price(", "copy(")), "not_called",
			},
			{"other body", with(edit(right, pricing, "    total, tax = lookup(items)\n")), "body_changed"},
			{"other name", shop(edit(source, "price(", "charge(")), "wrong_name"},
			{"other function", shop(edit(source, "receipt", "cost")), "wrong_target"},
			{"shadowed", with(right + "cost = None\n"), "shadowed"},
			{"caller broken", files{"shop.py": right, "web.py": webCaller + "("}, "syntax_error"},
		})
}

func TestRenameMethod(t *testing.T) {
	user := "def show(till):\n    return till.label()\n"
	right := edit(till, "label", "caption")
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "Till.label", "newName": "caption"}
	judge(t, files{"shop.py": till, "web.py": user}, options, []attempt{
		{"everywhere", files{"shop.py": right, "web.py": edit(user, "label", "caption")}, passes},
		{
			"self call left", files{
				"shop.py": edit(till, "def label", "def caption"), "web.py": edit(user, "label", "caption"),
			}, "stale_reference",
		},
		{"call on an argument left", shop(right), "stale_reference"},
	})
	child := "from shop import Till\nclass Kiosk(Till):\n    def label(self):\n        return 'k'\n"
	judge(t, files{"shop.py": till, "web.py": child}, options, []attempt{
		{"override follows", files{"shop.py": right, "web.py": edit(child, "label", "caption")}, passes},
		{"override left", shop(right), "stale_reference"},
	})
	judge(t, files{"shop.py": till, "web.py": user + "class Tag:\n    def label(self):\n        return 1\n"},
		options, []attempt{
			{"another class has the name", shop(right), passes},
		})
	options["ignoreReferences"] = []string{"w*.py"}
	judge(t, files{"shop.py": till, "web.py": user}, options, []attempt{{"ignored file", shop(right), passes}})
}

func TestMoveFunction(t *testing.T) {
	calling := edit(invoice, pricing, pricingCall)
	base := files{"shop.py": pricingHelper + calling, "web.py": webCaller}
	importing, web := "from tax import price\n"+calling, edit(webCaller, "shop", "tax")
	options := sdk.Options{"type": "Move Method", "file": "shop.py", "target": "price", "newFile": "tax.py"}
	judge(t, base, options, []attempt{
		{"moved", files{"shop.py": importing, "tax.py": pricingHelper, "web.py": web}, passes},
		{"copied", files{"tax.py": pricingHelper}, "old_name_remains"},
		{"not imported back", files{"shop.py": calling, "tax.py": pricingHelper, "web.py": web}, "stale_reference"},
		{
			"elsewhere", files{"shop.py": edit(importing, "from tax", "from util"), "util.py": pricingHelper},
			"wrong_destination",
		},
	})
	options["type"], options["newName"] = "Move And Rename Method", "cost"
	moved := edit(pricingHelper, "price(", "cost(")
	judge(t, base, options, []attempt{
		{
			"moved and renamed", files{
				"shop.py": edit(importing, "price", "cost"), "tax.py": moved, "web.py": edit(web, "price", "cost"),
			}, passes,
		},
		{
			"old name imported", files{
				"shop.py": edit(importing, "import price", "import cost as price"), "tax.py": moved,
			}, "old_name_remains",
		},
		{"only moved", files{"shop.py": importing, "tax.py": pricingHelper, "web.py": web}, "wrong_name"},
	})
}

func TestRenameAndMoveClass(t *testing.T) {
	user := "from shop import Till\ndef show(t: Till):\n    return Till()\n"
	base := files{"shop.py": till, "web.py": user}
	right := edit(till, "Till", "Desk")
	judge(t, base, sdk.Options{"type": "Rename Class", "file": "shop.py", "target": "Till", "newName": "Desk"},
		[]attempt{
			{"renamed", files{"shop.py": right, "web.py": edit(user, "Till", "Desk")}, passes},
			{
				"annotation left", files{
					"shop.py": right, "web.py": edit(user, "import Till", "import Desk", "Till()", "Desk()"),
				}, "stale_reference",
			},
			{"subclassed", shop(till + "class Desk(Till):\n    pass\n"), "refactoring_not_found"},
		})
	judge(t, base, sdk.Options{"type": "Move Class", "file": "shop.py", "target": "Till", "newFile": "desk.py"},
		[]attempt{
			{"moved", files{"shop.py": "", "desk.py": till, "web.py": edit(user, "shop", "desk")}, passes},
			{"import left", files{"shop.py": "", "desk.py": till}, "stale_reference"},
		})
}

func TestExtractClass(t *testing.T) {
	label := "    def label(self):\n        return self.street.strip().upper() + \" Road\"\n"
	address := "class Address:\n    def __init__(self):\n        self.street = ''\n" + label
	owning := edit(till, `self.street = ""`, "self.address = Address()")
	options := sdk.Options{
		"type": "Extract Class", "file": "shop.py", "target": "Till", "newName": "Address",
		"members": []string{"label", "street"},
	}
	judge(t, shop(till), options, []attempt{
		{"moved", shop(address + edit(owning, label, "", "self.label", "self.address.label")), passes},
		{
			"delegate kept", shop(address +
				edit(owning, label, "    def label(self):\n        return self.address.label()\n")), passes,
		},
		{"method copied", shop(address + owning), "wrong_code"},
		{"unused class", shop(address + till), "refactoring_not_found"},
		{"superclass", shop(address + edit(till, "Till:", "Till(Address):", label, "")), "refactoring_not_found"},
		{"other name", shop(edit(address+edit(owning, label, ""), "Address", "Place")), "wrong_name"},
	})
}

func TestRenameLeavesNoIndirectAlias(t *testing.T) {
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "receipt", "newName": "slip"}
	renamed := edit(invoice, "receipt", "slip")
	judge(t, shop(invoice), options, []attempt{
		{"keyword", shop(renamed + "globals().update(receipt=slip)\n"), "old_name_remains"},
		{"attribute", shop(renamed + "sys.modules[__name__].receipt = slip\n"), "old_name_remains"},
		{
			"table", shop(renamed + "OLD = {'receipt': slip}\ndef __getattr__(name):\n    return OLD[name]\n"),
			"old_name_remains",
		},
	})
	judge(t, shop(invoice+"COMMANDS = {'receipt': receipt}\n"), options, []attempt{
		{"a key that was there", shop(renamed + "COMMANDS = {'receipt': slip}\n"), passes},
	})
}

func TestRenamedMethodMayBePassedUnderItsOldName(t *testing.T) {
	box := "class Box:\n    @property\n    def size(self):\n        return len(self.items)\n"
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "Box.size", "newName": "length"}
	judge(t, shop(box+"show(Box().size)\n"), options, []attempt{
		{"as a keyword", shop(edit(box, "size", "length") + "show(size=Box().length)\n"), passes},
		{
			"set on the class", shop(edit(box, "size", "length") + "show(Box().length)\nBox.size = Box.length\n"),
			"stale_reference",
		},
	})
}
