package pyrefactor_test

import (
	"testing"

	"assay/plugins/sdk"
)

func TestRenameLeavesNamesakesAlone(t *testing.T) {
	source := "def total(items):\n    return sum(item.net for item in items)\ndef due(items):\n" +
		"    return total(items)\n"
	right := edit(source, "total", "cost")
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "total", "newName": "cost"}
	for name, other := range map[string]string{
		"a declared field": "@dataclass\nclass Row:\n    total: int\n    def half(self):\n" +
			"        return self.total / 2\n",
		"an inherited field": "from tqdm import tqdm\nclass Bar(tqdm):\n    def half(self):\n" +
			"        return self.total / 2\n",
		"a looked-up field":    "def half(row):\n    return getattr(row, 'total', 0) / 2\n",
		"a field set from one": "def fill(row, cost):\n    return Row(total=cost)\n",
	} {
		judge(t, shop(source+other), options, []attempt{
			{name, shop(right + other), passes},
			{name + ", and a call left", shop(edit(source, "def total", "def cost") + other), "stale_reference"},
		})
	}
	judge(t, shop(source+"f = getattr(sys.modules[__name__], 'total')\n"), options, []attempt{
		{"looked up in the module", shop(right + "f = getattr(sys.modules[__name__], 'total')\n"), "stale_reference"},
	})
}

func TestRenamedMethodLeavesNamesakesAlone(t *testing.T) {
	right := edit(till, "label", "caption")
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "Till.label", "newName": "caption"}
	tag := "class Tag(NamedTuple):\n    label: str\ndef show(tag):\n    return tag.label\n"
	judge(t, files{"shop.py": till, "web.py": tag}, options, []attempt{{"a declared field", shop(right), passes}})

	store := "class Store:\n    def open(self):\n        return open(self.path)\n    def load(self):\n" +
		"        return self.open(), open(LOG)\n"
	judge(t, shop(store), sdk.Options{
		"type": "Rename Method", "file": "shop.py", "target": "Store.open", "newName": "begin",
	}, []attempt{
		{"a built-in function", shop(edit(store, "def open", "def begin", "self.open", "self.begin")), passes},
		{"a built-in function, and a call left", shop(edit(store, "def open", "def begin")), "stale_reference"},
	})

	mixin := "class Shown:\n    def show(self):\n        return self.label()\n"
	judge(t, shop(mixin+edit(till, "Till:", "Till(Shown):")), options, []attempt{
		{"a call left in a mixin", shop(mixin + edit(right, "Till:", "Till(Shown):")), "stale_reference"},
	})
}

func TestAVariableMayKeepTheNameOfWhatItHolds(t *testing.T) {
	box := "class Box:\n    @property\n    def size(self):\n        return len(self.items)\n" +
		"    def half(self):\n        size = self.size\n        return size / 2\nsize = Box().size\n"
	judge(t, shop(box), sdk.Options{
		"type": "Rename Method", "file": "shop.py", "target": "Box.size", "newName": "length",
	}, []attempt{
		{"a property's value", shop(edit(box, "def size", "def length", ".size", ".length")), passes},
	})
	right := edit(pricingHelper, "price(", "cost(")
	judge(t, files{"shop.py": pricingHelper, "web.py": webCaller},
		onPrice("Rename Method", sdk.Options{"newName": "cost"}), []attempt{
			{
				"a new one", files{
					"shop.py": right, "web.py": edit(webCaller, "import price", "import cost", "    return",
						"    price = cost\n    return"),
				}, "old_name_remains",
			},
		})
}

func TestAFolderOfTestsDoesNotHideItsPackage(t *testing.T) {
	base := files{"shop/__init__.py": pricingHelper, "tests/shop/test_web.py": webCaller}
	right := edit(pricingHelper, "price(", "cost(")
	judge(t, base, onPrice("Rename Method", sdk.Options{"file": "shop/__init__.py", "newName": "cost"}), []attempt{
		{
			"updated", files{"shop/__init__.py": right, "tests/shop/test_web.py": edit(webCaller, "price", "cost")},
			passes,
		},
		{"left", files{"shop/__init__.py": right}, "stale_reference"},
	})
}
