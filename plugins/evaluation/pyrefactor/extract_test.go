package pyrefactor_test

import (
	"strings"
	"testing"

	"assay/plugins/sdk"
)

const (
	pricing = `    total = sum(item.price * item.count for item in items)
    if total > limit:
        total -= round(total * 0.1, 2)
    tax = max(total * 0.2, 1)
`
	invoice = `def invoice(items, limit):
    items = sorted(load(items), key=by_name)
` + pricing + `    return render("Amount due", items, total + tax)

def receipt(items):
    return ", ".join(str(item.name) for item in items)
`
	pricingHelper = "def price(items, limit):\n" + pricing + "    return total, tax\n"
	pricingCall   = "    total, tax = price(items, limit)\n"
)

var extractPricing = sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "invoice", "code": pricing}

func TestExtractMethod(t *testing.T) {
	calling := edit(invoice, pricing, pricingCall)
	right := pricingHelper + calling
	judge(t, shop(invoice), extractPricing, []attempt{
		{"helper above", shop(right), passes},
		{"helper below", shop(calling + pricingHelper), passes},
		{"helper nested", shop(edit(invoice, pricing, indent(pricingHelper)+pricingCall)), passes},
		{"restyled", shop(
			edit(pricingHelper, "total", "net", "items, limit):", "rows: list, cap: int) -> tuple:\n    '''Doc.'''",
				"in items", "in rows", "> limit", "> (\ncap)", "0.1", ".10") + edit(calling, "price(items, limit)",
				"price(cap=limit, rows=items)")), passes},
		{
			"tidied", shop(edit(right, "    tax = max(total * 0.2, 1)\n    return total, tax",
				"    return total, max(total * 0.2, 1)")), passes,
		},
		{
			"helper has a helper", shop(edit(right, "max(total * 0.2, 1)", "levy(total)") +
				"def levy(x):\n    return max(x * 0.2, 1)\n"), passes,
		},
		{"slip", shop(edit(right, "total > limit", "total <= limit")), passes},
		{"mark, CRLF and tabs", shop("\ufeff" + edit(right, "\n", "\r\n", "    ", "\t")), passes},
		{"Latin-1", shop("# coding: latin-1\n# caf\xe9\n" + right), passes},
		{"result not taken", shop(edit(right, "total, tax = price", "price")), passes},
		{"result in a record", shop(edit(right, "return total, tax", "return Price(total=total, tax=tax)",
			"total, tax = price", "p = price",
			"total + tax)", "p.total + p.tax, p.total, p.tax, p.total, p.tax, p.total, p.tax)")), passes},
		{
			"result adjusted",
			shop(edit(right, pricingCall, pricingCall+"    total = total + 0\n    tax = tax + 0\n")), passes,
		},
		{"broken scratch file beside it", files{"shop.py": right, "notes.py": "def ("}, passes},

		{"no change", nil, "refactoring_not_found"},
		{"only a string", shop(invoice + "'''\n" + right + "'''\n"), "refactoring_not_found"},
		{"uncalled copy", shop(pricingHelper + invoice), "not_called"},
		{"code stays", shop(pricingHelper + edit(invoice, pricing, pricingCall+pricing)), "code_remains"},
		{
			"one statement stays", shop(edit(right, pricingCall, pricingCall+"    tax = max(total * 0.2, 1)\n")),
			"code_remains",
		},
		{"call in dead branch", shop(edit(right, pricingCall, "    if 1 > 2:\n    "+pricingCall)), "not_called"},
		{"call after return", shop(edit(right, pricingCall, "    return None\n"+pricingCall)), "not_called"},
		{
			"call in unused function", shop(edit(right, pricingCall, "    def unused():\n    "+pricingCall)),
			"not_called",
		},
		{
			"call in unused lambda", shop(edit(right, pricingCall, "    f = lambda: price(items, limit)\n")),
			"not_called",
		},
		{"name taken by a local", shop(edit(right, pricingCall, "    price = other\n"+pricingCall)), "not_called"},
		{"helper redefined", shop(right + "def price(items, limit):\n    return 0, 0\n"), "shadowed"},
		{"source redefined", shop(right + invoice), "not_called"},
		{"source rebound", shop(right + "invoice = receipt\n"), "shadowed"},
		{
			"other body", shop("def price(items, limit):\n    return lookup(items), limit.tax\n" + calling),
			"body_changed",
		},
		{
			"result unread", shop(edit(right, pricingCall,
				"    p = price(items, limit)\n    total, tax = lookup(items)\n")), "body_changed",
		},
		{
			"result overwritten", shop(edit(right, pricingCall, pricingCall+"    total, tax = lookup(items)\n")),
			"body_changed",
		},
		{"other statement", shop(edit(invoice, "sorted(load(items), key=by_name)", "prepare(items)") +
			"def prepare(items):\n    return sorted(load(items), key=by_name)\n"), "wrong_code"},
		{
			"whole body", shop(edit(invoice, "def invoice(",
				"def invoice(a, b):\n    return impl(a, b)\ndef impl(")), "wrong_code",
		},
		{
			"other function",
			shop(edit(invoice, "def receipt(", "def receipt(a):\n    return names(a)\ndef names(")), "wrong_target",
		},
		{
			"other file", files{"shop.py": "from tax import price\n" + calling, "tax.py": pricingHelper},
			"wrong_destination",
		},
		{"bad indentation", shop(edit(right, "    tax = max", "     tax = max")), "syntax_error"},
		{"file deleted", shop(""), "target_missing"},
	})
}

func TestExtractMethodLeavesTheRestInPlace(t *testing.T) {
	head := "def report(rows):\n    check(open(rows.path).read().strip().split(SEP), rows.schema.fields, " +
		"strict=MODE.level)\n"
	sums, loop := "    mean = sum(rows) / len(rows)\n",
		"    for row in sorted(rows):\n        print(format(row - mean))\n"
	options := sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "report", "code": sums}
	judge(t, shop(head+sums+loop), options, []attempt{
		{
			"as quoted", shop(head + "    mean = f(rows)\n" + loop + "def f(rows):\n" + sums + "    return mean\n"),
			passes,
		},
		{"with the loop after it", shop(head + "    f(rows)\ndef f(rows):\n" + sums + loop), "wrong_code"},
	})
}

func TestExtractMethodMayReturnADictionary(t *testing.T) {
	code := "    low = a - b\n    high = a + b\n"
	base := "def span(a, b):\n" + code + "    return show(low, high)\n"
	judge(t, shop(base), sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "span", "code": code},
		[]attempt{
			{"read by key", shop("def span(a, b):\n    r = ends(a, b)\n    return show(r['low'], r['high'])\n" +
				"def ends(a, b):\n" + code + "    return {'low': low, 'high': high}\n"), passes},
		})
}

func TestExtractMethodTellsSimilarStatementsApart(t *testing.T) {
	base := "def span(a, b):\n    low = floor(a / 2)\n    high = floor(b / 2)\n    return low, high\n"
	half := "def half(x):\n    return floor(x / 2)\n"
	options := sdk.Options{
		"type": "Extract Method", "file": "shop.py", "target": "span", "code": "floor(b / 2)", "newName": "half",
	}
	judge(t, shop(base), options, []attempt{
		{"the quoted one", shop(half + edit(base, "floor(b / 2)", "half(b)")), passes},
		{"both", shop(half + edit(base, "floor(b / 2)", "half(b)", "floor(a / 2)", "half(a)")), passes},
		{"its twin", shop(half + edit(base, "floor(a / 2)", "half(a)")), "code_remains"},
		{"other name", shop(edit(half+edit(base, "floor(b / 2)", "half(b)"), "half", "mid")), "wrong_name"},
	})
}

func TestExtractMethodMayPassAttributesAsArguments(t *testing.T) {
	base := "def volume(box):\n    base = box.width * box.depth\n    return log(base * box.height)\n"
	options := sdk.Options{
		"type": "Extract Method", "file": "shop.py", "target": "volume", "code": "box.width * box.depth",
	}
	judge(t, shop(base), options, []attempt{
		{
			"operands", shop(edit(base, "box.width * box.depth", "area(box.width, d=box.depth)") +
				"def area(w, d):\n    return w * d\n"), passes,
		},
		{
			"the result", shop(edit(base, "box.width * box.depth", "area(box.width * box.depth)") +
				"def area(a):\n    return a\n"), "body_changed",
		},
	})
}

func TestExtractMethodWithANestedFunction(t *testing.T) {
	code := "    def inner(x):\n        return clamp(f(x), LOW, HIGH)\n    return inner\n"
	base := "def bounded(f):\n    check(f)\n" + code
	judge(t, shop(base), sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "bounded", "code": code},
		[]attempt{
			{"moved along", shop(edit(base, code, "    return wrap(f)\n") + "def wrap(f):\n" + code), passes},
		})
}

func TestExtractFromMethod(t *testing.T) {
	class := func(body string) string {
		return "class Till:\n" + indent(strings.ReplaceAll(body, "(items, limit):", "(self, items, limit):"))
	}
	calling := edit(invoice, pricing, edit(pricingCall, "price", "self.price"))
	options := sdk.Options{"type": "Extract Method", "file": "shop.py", "target": "Till.invoice"}
	judge(t, shop(class(invoice)), options, []attempt{
		{"to a method", shop(class(calling + pricingHelper)), passes},
		{"to a function", shop(pricingHelper + class(edit(calling, "self.price", "price"))), passes},
		{"called without self", shop(class(edit(calling, "self.price", "price") + pricingHelper)), "not_called"},
	})
}

func TestExtractAndMoveMethod(t *testing.T) {
	calling := edit(invoice, pricing, pricingCall)
	options := sdk.Options{
		"type": "Extract And Move Method", "file": "pkg/shop.py", "target": "invoice", "newFile": "pkg/tax.py",
	}
	judge(t, files{"pkg/shop.py": invoice}, options, []attempt{
		{
			"from import", files{"pkg/shop.py": "from .tax import price\n" + calling, "pkg/tax.py": pricingHelper},
			passes,
		},
		{
			"module import", files{
				"pkg/shop.py": "import pkg.tax\n" + edit(calling, "= price(", "= pkg.tax.price("),
				"pkg/tax.py":  pricingHelper,
			}, passes,
		},
		{"not imported", files{"pkg/shop.py": calling, "pkg/tax.py": pricingHelper}, "not_called"},
		{"not moved", files{"pkg/shop.py": calling + pricingHelper}, "wrong_destination"},
		{
			"broken destination", files{"pkg/shop.py": "from .tax import price\n" + calling, "pkg/tax.py": "def ("},
			"syntax_error",
		},
	})
}

func TestInlineMethod(t *testing.T) {
	calling := edit(invoice, pricing, pricingCall)
	options := sdk.Options{"type": "Inline Method", "file": "shop.py", "target": "price", "caller": "invoice"}
	judge(t, shop(pricingHelper+calling), options, []attempt{
		{"as it was", shop(invoice), passes},
		{"renamed locals", shop(edit(invoice, "total", "net")), passes},
		{"slip", shop(edit(invoice, "total -=", "total +=")), passes},
		{"no change", nil, "refactoring_not_found"},
		{"function kept", shop(pricingHelper + invoice), "old_name_remains"},
		{"only deleted", shop(calling), "stale_reference"},
		{"deleted with its call", shop(edit(invoice, pricing, "    total = tax = 0\n")), "body_changed"},
		{"renamed", shop(edit(pricingHelper+calling, "price(", "cost(")), "body_changed"},
		{
			"nested", shop(edit(invoice, pricing, edit(indent(pricingHelper)+pricingCall, "price(", "cost("))),
			"body_changed",
		},
		{"kept under another name", shop(edit(pricingHelper, "price(", "cost(") + invoice), "code_remains"},
		{
			"a part in a new function", shop(edit(invoice, "max(total * 0.2, 1)", "levy(total)") +
				"def levy(x):\n    return max(x * 0.2, 1)\n"), "code_remains",
		},
		{"into dead code", shop(edit(invoice, pricing, "    if False:\n"+indent(pricing))), "body_changed"},
		{
			"into another function", shop(edit(invoice, pricing, "", "def receipt(items):\n",
				"def receipt(items):\n"+pricing)), "body_changed",
		},
	})
}

func TestInlineMethodIntoEveryCaller(t *testing.T) {
	base := files{
		"shop.py": "def gross(x):\n    return round(x * 1.2)\ndef one(a):\n    return gross(a)\n",
		"web.py":  "from shop import gross\ndef two(b):\n    return str(gross(b))\n",
	}
	one := "def one(a):\n    return round(a * 1.2)\n"
	judge(t, base, sdk.Options{"type": "Inline Method", "file": "shop.py", "target": "gross"}, []attempt{
		{"both", files{"shop.py": one, "web.py": "def two(b):\n    return str(round(b * 1.2))\n"}, passes},
		{"untouched file", shop(one), "stale_reference"},
		{"dropped in one", files{"shop.py": one, "web.py": "def two(b):\n    return str(b)\n"}, "body_changed"},
	})
}

func TestInlineMethodMayDeleteTheEmptiedFile(t *testing.T) {
	one, two := "def one(a):\n    return shop.gross(a)\n", "def two(b):\n    return str(shop.gross(b))\n"
	inlined := edit(one, "shop.gross(a)", "round(a * 1.2)")
	for _, imports := range []string{"import shop\n", "from app import shop\n"} {
		base := files{"app/shop.py": "def gross(x):\n    return round(x * 1.2)\n", "app/web.py": imports + one + two}
		judge(t, base, sdk.Options{
			"type": "Inline Method", "file": "app/shop.py", "target": "gross", "caller": "one",
		}, []attempt{
			{
				"inlined", files{
					"app/shop.py": "", "app/web.py": inlined + edit(two, "shop.gross(b)", "round(b * 1.2)"),
				}, passes,
			},
			{"another caller left", files{"app/shop.py": "", "app/web.py": imports + inlined + two}, "stale_reference"},
			{"only deleted", files{"app/shop.py": ""}, "stale_reference"},
		})
	}
}

func TestInlineMethodOfOneExpression(t *testing.T) {
	gross, options := "def gross(x):\n    return round(x * 1.2)\n", sdk.Options{
		"type": "Inline Method", "file": "shop.py", "target": "gross",
	}
	judge(t, shop(gross+"def one(a):\n    return gross(a)\n"), options, []attempt{
		{"return forgotten", shop("def one(a):\n    round(a * 1.2)\n"), passes},
		{"as a lambda", shop("def one(a):\n    f = lambda x: round(x * 1.2)\n    return f(a)\n"), "body_changed"},
		{"computed for nothing", shop("def one(a):\n    b = round(a * 1.2)\n    return other(a)\n"), "body_changed"},
	})
	judge(t, shop(gross+"def one(a):\n    return map(gross, a)\n"), options, []attempt{
		{"a lambda where it was passed", shop("def one(a):\n    return map(lambda x: round(x * 1.2), a)\n"), passes},
	})
}

func TestInlineMethodThatOnlyReturns(t *testing.T) {
	base := "def first(a, b):\n    return a\ndef pick(x, y):\n    return first(x, y)\n"
	judge(t, shop(base), sdk.Options{"type": "Inline Method", "file": "shop.py", "target": "first"}, []attempt{
		{"inlined", shop("def pick(x, y):\n    return x\n"), passes},
		{"deleted with its call", shop("def pick(x, y):\n    pass\n"), "body_changed"},
	})
}
