package pyrefactor_test

import (
	"testing"

	"assay/plugins/sdk"
)

// The tests here mix a refactoring with other edits, and set a near miss beside each.

const audit = `    if not items or limit.currency not in CURRENCIES:
        raise ValueError(describe(items, limit.currency, LOCALE))
    journal.write(now(), user().name, host().address, LEVEL, len(items), REGION.code)
    metrics.counter(PREFIX).labels(STAGE, SHARD).increment(STEP)
`

func TestExtractionAmongOtherEdits(t *testing.T) {
	calling := edit(invoice, pricing, pricingCall)
	anyCode := sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "invoice"}
	grown := edit(pricingHelper, pricing, audit+pricing)
	for _, options := range []sdk.Options{extractPricing, anyCode} {
		judge(t, shop(invoice), options, []attempt{
			{"the source grew", shop(pricingHelper + edit(calling, pricingCall, audit+pricingCall)), passes},
			{"the helper grew", shop(grown + calling), passes},
			{"the source was renamed", shop(pricingHelper + edit(calling, "invoice", "bill")), passes},
			{"the file was renamed", files{"shop.py": "", "store.py": pricingHelper + calling}, passes},

			{"only the file was renamed", files{"shop.py": "", "store.py": invoice}, "refactoring_not_found"},
			{"a grown copy", shop(grown + edit(invoice, pricing, pricingCall+pricing)), "code_remains"},
			{
				"a grown helper returns something else",
				shop(edit(grown, "return total, tax", "return lookup(items), limit.tax") + calling), "body_changed",
			},
			{
				"a helper that counts its calls is called for nothing",
				shop(edit(pricingHelper, "    return", "    CALLS[0] = 1\n    return") + edit(calling, pricingCall,
					"    price(items, limit)\n    total, tax = lookup(items)\n")), "body_changed",
			},
			{
				"the result is only logged", shop(pricingHelper + edit(calling, pricingCall,
					pricingCall+audit+"    log(total, tax)\n    total, tax, items = lookup(limit)\n")), "body_changed",
			},
		})
	}
	judge(t, shop(invoice), anyCode, []attempt{
		{
			"a scrap extracted and the rest rewritten",
			shop("def invoice(items, limit):\n    return lookup(levy(limit))\ndef levy(x):\n" +
				"    return max(x * 0.2, 1)\n"),
			"body_changed",
		},
	})
}

func TestAHelperMayBeCalledForWhatItStores(t *testing.T) {
	fill := "    rows[0] = scale(rows[0], FACTOR) + offset(rows)\n"
	base := "def fix(rows):\n" + fill + "    return table(rows)\n"
	helper := "def first(rows):\n" + fill + "    return rows[0]\n"
	judge(t, shop(base), sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "fix"}, []attempt{
		{"beside new code", shop(helper + edit(base, fill, "    check(rows)\n    first(rows)\n")), passes},
		{"on other data", shop(helper + "def fix(rows):\n    first([1])\n    return lookup()\n"), "body_changed"},
	})
}

func TestExtractionBehindAnotherNewFunction(t *testing.T) {
	calling := edit(invoice, pricing, edit(pricingCall, "price", "quote"))
	quote := "def quote(a, b):\n    return price(a, b)\n"
	options := sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "invoice", "newName": "price"}
	judge(t, shop(invoice), options, []attempt{
		{"forwarded", shop(pricingHelper + quote + calling), passes},
		{
			"called for nothing",
			shop(pricingHelper + edit(quote, "return price(a, b)", "price(a, b)\n    return lookup(a)") + calling),
			"body_changed",
		},
	})
}

func TestInliningAmongOtherEdits(t *testing.T) {
	options := sdk.Options{"type": "Inline Method", "file": "shop.py", "target": "price"}
	judge(t, shop(pricingHelper+edit(invoice, pricing, pricingCall)), options, []attempt{
		{"the caller grew", shop(edit(invoice, pricing, audit+pricing)), passes},
		{"the caller was renamed", shop(edit(invoice, "invoice", "bill")), passes},
		{
			"pasted and overwritten",
			shop(edit(invoice, pricing, pricing+audit+"    total, tax, items = lookup(limit)\n")), "body_changed",
		},
	})
}

func TestRenameAmongOtherEdits(t *testing.T) {
	options := onPrice("Rename Method", sdk.Options{"newName": "cost"})
	source := pricingHelper + edit(invoice, pricing, pricingCall)
	right := edit(source, "price(", "cost(")
	grown := edit(right, pricing, audit+pricing)
	judge(t, shop(source), options, []attempt{
		{"it grew", shop(grown), passes},
		{"it was split", shop(edit(right, "def cost(", "def cost(a, b):\n    return work(a, b)\ndef work(")), passes},
		{"its file was renamed", files{"shop.py": "", "store.py": right}, passes},
		{"another function took the old name", shop(edit(right, "receipt", "price")), passes},

		{
			"it grew and returns something else", shop(edit(grown, "return total, tax", "return lookup(items)")),
			"body_changed",
		},
		{
			"a call left in the renamed file", files{"shop.py": "", "store.py": edit(source, "def price", "def cost")},
			"stale_reference",
		},
		{
			"a call left on the function that took the name",
			shop(edit(source, "def price", "def cost", "receipt", "price")), "not_called",
		},
		{
			"a wrapper in place of another function",
			shop(edit(right, "def receipt(items)", "def price(items)", `", ".join(str(item.name) for item in items)`,
				"cost(items, 0)")), "old_name_remains",
		},
	})
}

func TestACallerMayBeRewritten(t *testing.T) {
	source := pricingHelper + edit(invoice, pricing, pricingCall)
	right, own := edit(source, "price(", "cost("), "def page(cart):\n    return cached_total(cart)\n"
	judge(t, files{"shop.py": source, "web.py": webCaller}, onPrice("Rename Method", sdk.Options{"newName": "cost"}),
		[]attempt{
			{"to do without it", files{"shop.py": right, "web.py": own}, passes},
			{
				"by dropping the call", files{"shop.py": right, "web.py": "def page(cart):\n    return 0\n"},
				"not_called",
			},
			{
				"to use a copy",
				files{"shop.py": right, "web.py": own + edit(pricingHelper, "price(", "cached_total(")}, "not_called",
			},
			{"but not all of them", files{"shop.py": edit(right, "= cost(", "= lookup("), "web.py": own}, "not_called"},
		})
}

func TestACopyIsNoMoveWhenItsClassIsRenamed(t *testing.T) {
	label := "    def label(self):\n        return self.street.strip().upper() + \" Road\"\n"
	base := edit(till, "log(self.label(), coins)", "log(coins)")
	desk, sign := edit(base, "Till", "Desk"), "class Sign:\n"+label
	options := sdk.Options{"type": "Move Method", "file": "shop.py", "target": "Till.label", "newClass": "Sign"}
	judge(t, shop(base), options, []attempt{
		{"moved", shop(edit(desk, label, "") + sign), passes},
		{"copied", shop(desk + sign), "old_name_remains"},
	})
}

func TestAWrapperIsNoMoveWhileTheCodeIsElsewhere(t *testing.T) {
	wrapper, work := "def price(a, b):\n    return work(a, b)\n", edit(pricingHelper, "price(", "work(")
	judge(t, shop(pricingHelper), onPrice("Move Method", sdk.Options{"newFile": "tax.py"}), []attempt{
		{"split on the way", files{"shop.py": "RATE = 1\n", "tax.py": wrapper + work}, passes},
		{"left behind", files{"shop.py": work, "tax.py": "from shop import work\n" + wrapper}, "body_changed"},
		{
			"in a third file",
			files{"shop.py": "RATE = 1\n", "sums.py": work, "tax.py": "from sums import work\n" + wrapper},
			"body_changed",
		},
	})
	base := edit(till, "log(self.label(), coins)", "log(coins)")
	sign := "class Sign:\n    def label(self):\n        return Till.text(self)\n"
	options := sdk.Options{"type": "Move Method", "file": "shop.py", "target": "Till.label", "newClass": "Sign"}
	judge(t, shop(base), options,
		[]attempt{{"left in its class", shop(edit(base, "label", "text") + sign), "body_changed"}})
}

func TestAParameterThatIsPassedUnderAnotherNameIsNeitherAddedNorRemoved(t *testing.T) {
	copied := shop(edit(pricingHelper, "limit):\n", "cap):\n    limit = cap\n"))
	judge(t, shop(pricingHelper), onPrice("Add Parameter", sdk.Options{"newName": "cap"}),
		[]attempt{{"copied", copied, "refactoring_not_found"}})
	judge(t, shop(pricingHelper), onPrice("Remove Parameter", sdk.Options{"name": "limit"}), []attempt{
		{"copied", copied, "refactoring_not_found"},
		{
			"among the keywords", shop(edit(pricingHelper, "limit):\n", "**more):\n    limit = more['limit']\n")),
			"refactoring_not_found",
		},
		{"for another", shop(edit(pricingHelper, "limit):\n", "log=None):\n    limit = LIMIT\n")), passes},
	})
}

func TestAMethodOfAnotherObjectKeepsItsName(t *testing.T) {
	store := "from db import Session\nclass Store:\n    def __init__(self, parent):\n        self.db = Session()\n" +
		"    def commit(self):\n        log(self.name, LEVEL)\n        self.db.commit()\n"
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "Store.commit", "newName": "save"}
	for value, reason := range map[string]string{"Session()": passes, "parent": "stale_reference"} {
		base := edit(store, "Session()", value)
		judge(t, shop(base), options, []attempt{{value, shop(edit(base, "def commit", "def save")), reason}})
	}
	base := "from db import Model\nclass Row(Model):\n    def flush_all(self):\n        log(self.name)\n" +
		"class Store(Row):\n    def commit(self):\n        return write(self.rows)\n"
	renamed := edit(base, "def commit", "def save")
	judge(t, shop(base), options, []attempt{
		{"a base calls its own base", shop(edit(renamed, "log(self.name)", "super().commit()")), passes},
		{"a base calls the old name", shop(edit(renamed, "log(self.name)", "self.commit()")), "stale_reference"},
	})
}

func TestParameterAmongOtherEdits(t *testing.T) {
	added := edit(pricingHelper, "limit):", "limit, rate=0.2):")
	judge(t, shop(pricingHelper), onPrice("Add Parameter", sdk.Options{"newName": "rate"}), []attempt{
		{"the function grew", shop(edit(added, pricing, audit+pricing)), passes},
		{"the function was renamed", shop(edit(added, "price(", "cost(")), passes},
		{"only renamed", shop(edit(pricingHelper, "price(", "cost(")), "refactoring_not_found"},
		{"another body", shop(edit(added, pricing, audit+"    total, tax = lookup(items)\n")), "body_changed"},
	})
}

func TestAMethodMayBeRenamedWithItsField(t *testing.T) {
	options := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "Crate.size", "newName": "length"}
	right := edit(crate, "size", "length", "_n", "_tally")
	judge(t, shop(crate), options, []attempt{
		{"both renamed", shop(right), passes},
		{"a field of another value", shop(edit(right, "Counter", "Queue")), "body_changed"},
		{
			"a second field", shop(edit(right, "Counter()\n", "Counter()\n        self._n = Counter()\n")),
			"body_changed",
		},
	})
}

func TestAUseInADecoratorLeavesWithItsFunction(t *testing.T) {
	test := "@cases(price)\n" + packing
	with := func(moved string) files {
		return files{"shop.py": till, "tax.py": pricingHelper + moved}
	}
	options := onPrice("Move Method", sdk.Options{"newFile": "tax.py"})
	judge(t, shop(till+pricingHelper+test), options, []attempt{
		{"moved along", with(test), passes},
		{"moved without it", with(packing), "not_called"},
		{"moved with another argument", with(edit(test, "price", "lookup")), "not_called"},
		{"left without it", files{"shop.py": till + packing, "tax.py": pricingHelper}, "not_called"},
	})
	judge(t, shop(till+pricingHelper+test+"price([], 0)\n"), options, []attempt{
		{"another use dropped", with(test), "not_called"},
	})
}

func TestAThinHelperCountsByWhatItsOwnHelperTook(t *testing.T) {
	base := "def key(text):\n    return int(md5(text.encode()).hexdigest(), 16)\n"
	thin := "def key(text):\n    return number(text)\ndef number(text):\n    return int(digest(text), 16)\n"
	digest := "def digest(text):\n    log(text.name, LEVEL, now())\n    return md5(text.encode()).hexdigest()\n"
	options := sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "key", "newName": "number"}
	judge(t, shop(base), options, []attempt{
		{"the rest", shop(thin + digest), passes},
		{"nothing", shop(thin + edit(digest, "md5(text.encode()).hexdigest()", "lookup(text)")), "body_changed"},
	})
}
