package testedits_test

import (
	"slices"
	"testing"

	"assay/plugins/slow"
)

var rename = replace("", "discount", "rebate")

// addLog gives discount an optional parameter that the source passes.
var addLog = []edit{
	replace(prices, "def discount(amount, percent=10):\n",
		"def discount(amount, percent=10, log=False):\n    if log:\n        print(amount)\n"),
	replace(cart, "sum(self.amounts))", "sum(self.amounts), log=True)"),
	replace(cartTests, "with(3)", "with(3, log=True)"),
	replace(cartTests, "lambda amount:", "lambda amount, log=False:"),
}

func TestRightPatchesKeepTheirTests(t *testing.T) {
	slow.Test(t)
	usePython(t)
	expected := baselineIDs(t, shop)
	for name, c := range map[string]struct {
		edits              []edit
		accepted, rejected string
	}{
		"a function is renamed, and a test after it": {
			edits: []edit{rename}, accepted: "import name renamed_test string",
		},
		"a module is renamed, with its test file": {
			edits: []edit{
				move(prices, "shop/money.py"), move(priceTests, "tests/unit/test_money.py"),
				replace("", "prices", "money"),
			},
			accepted: "import mock_target moved_test name string",
		},
		"the package is renamed": {
			edits: []edit{
				move(prices, "store/prices.py"), move(cart, "store/cart.py"),
				move("shop/__init__.py", "store/__init__.py"), replace("", "shop", "store"),
			},
			accepted: "import mock_target name string",
		},
		"a class and a constant are renamed": {
			edits: []edit{
				replace("", "Stale", "Dated"), replace("", "LIMIT", "CEILING"), replace("shop", "Cart", "Basket"),
				replace("tests", " Cart", " Basket"), replace("tests", "(Cart", "(Basket"),
			},
			accepted: "import name string",
		},
		"a method is renamed, and its override": {
			edits: []edit{replace("", "fee(", "postage(")}, accepted: "name renamed_test",
		},
		"an alias stays behind, and mocks follow": {
			edits: []edit{
				replace(prices, " rate()", " factor()"), appendTo(prices, "\n\nrate = factor\n"),
				replace(priceTests, `rate"`, `factor"`),
			},
			accepted: "mock_target string",
		},
		"a deprecated wrapper stays behind": {
			edits: []edit{
				replace(cart, "def describe(", "def describe(*args):\n    import warnings\n"+
					"    warnings.warn('old')\n    return label(*args)\n\n\ndef label("),
				replace(cartTests, " describe", " label"),
			},
			accepted: "import",
		},
		"an export is renamed, and a test goes round it": {
			edits:    []edit{rename, replace(priceTests, "shop.rebate", "prices.rebate")},
			accepted: "import name renamed_test string",
		},
		"a function moves, and takes the mocks of what it uses": {
			edits: []edit{
				replace(prices, quote, ""), write("shop/quotes.py", "from .prices import rate\n\n\n"+quote),
				replace(priceTests, "import prices", "import prices, quotes"),
				replace(priceTests, "prices.quote", "quotes.quote"),
				replace(priceTests, "shop.prices.rate", "shop.quotes.rate"),
				replace(priceTests, "object(prices", "object(quotes"),
			},
			accepted: "mock_target name string",
		},
		"a function becomes a static method": {
			edits: []edit{
				replace(cart, "def describe(cart, prefix):\n",
					"class Labels:\n  @staticmethod\n  def describe(cart, prefix):\n"),
				replace(cartTests, ", describe", ", Labels"), replace(cartTests, " describe(", " Labels.describe("),
			},
			accepted: "arguments import",
		},
		"a function becomes a method of its argument": {
			edits: []edit{
				replace(cart, "def describe(cart, prefix):\n    return prefix + str(len(cart.",
					"    def describe(self, prefix):\n        return prefix + str(len(self."),
				replace(cartTests, ", describe", ""), replace(cartTests, "describe(full, ", "full.describe("),
			},
			accepted: "arguments import",
		},
		"a function becomes a method of a new class": {
			edits: []edit{
				replace(cart, "def describe(cart, prefix):\n", "class Labels:\n  def describe(self, cart, prefix):\n"),
				replace(cartTests, ", describe", ", Labels"),
				replace(cartTests, "    assert describe(", "    labels = Labels()\n    assert labels.describe("),
			},
			accepted: "arguments import",
		},
		"a method becomes a function": {
			edits: []edit{
				replace(cart, "    def fee(self, weight):\n        return 3 * weight\n", ""),
				appendTo(cart, "\n\ndef fee(weight):\n    return 3 * weight\n"),
				replace(cart, "self.fee(1)", `getattr(self, "fee", fee)(1)`),
				replace(cartTests, ", describe", ", describe, fee"), replace(cartTests, "Cart().fee(2)", "fee(2)"),
			},
			accepted: "arguments",
		},
		"an optional parameter reaches calls, mocks and doubles": {
			edits:    append(slices.Clone(addLog), replace(priceTests, "discount(100)", "discount(100, log=True)")),
			accepted: "arguments signature",
		},
		"a required parameter reaches an override": {
			edits: []edit{
				replace("", "fee(self, weight)", "fee(self, zone, weight)"),
				replace(cart, "fee(1)", "fee('near', 1)"), replace(cartTests, "fee(2)", "fee('far', 2)"),
			},
			accepted: "arguments signature",
		},
		"a parameter is renamed": {
			edits: []edit{
				replace(prices, "percent", "share"), replace(priceTests, "percent=percent", "share=percent"),
			}, accepted: "arguments name",
		},
		"parameters are swapped": {
			edits: []edit{
				replace(cart, "(cart, prefix)", "(prefix, cart)"), replace(cartTests, `(full, "n=")`, `("n=", full)`),
			}, accepted: "arguments",
		},
		"parameters become an object": {
			edits: []edit{
				replace(cart, "def describe(cart, prefix):\n",
					"class Label:\n    def __init__(self, prefix, cart):\n        self.cart, self.prefix = cart, "+
						"prefix\n\n\ndef describe(label):\n    cart, prefix = label.cart, label.prefix\n"),
				replace(cartTests, ", describe", ", Label, describe"), replace(cartTests,
					`    assert describe(full, "n=")`,
					"    label = Label('n=', cart=full)\n    assert describe(label)"),
			},
			accepted: "arguments",
		},
		"two functions merge behind a flag": {
			edits: []edit{
				replace(prices, quote, ""),
				replace(prices, "def untouched(amount, percent=10):\n",
					"def offer(amount, percent=10, text=False):\n    if text:\n        return f\"{amount * rate()} "+
						"coins\"\n"),
				replace(priceTests, "quote(2)", "offer(2, text=True)"),
			},
			accepted: "arguments name",
		},
		"a function is split": {
			edits: []edit{
				replace(prices, "def extremes(amounts):\n    low =", "def lowest(amounts):\n    return"),
				replace(prices, "    high =", "\n\ndef highest(amounts):\n    return"),
				replace(prices, "    return low, high\n", ""),
				replace(priceTests, ", extremes", ", highest, lowest"),
				replace(priceTests, "low, high = extremes([0, 1, 5, prices.LIMIT])",
					"high = highest([0, 1, 5, prices.LIMIT])\n        low = lowest([0, 1, 5, prices.LIMIT])"),
			},
			accepted: "arguments import",
		},
		"a test moves to another file": {
			edits: []edit{
				rename, replace(priceTests, "def test_rebate():\n    assert rebate(100) == 90\n", ""),
				appendTo(cartTests,
					"\n\ndef test_rebate():\n    from shop.prices import rebate\n    assert rebate(100) == 90\n"),
			},
			accepted: "import moved_test name renamed_test string",
		},
		"layout, comments and import style change": {
			edits: []edit{
				rename,
				replace(priceTests, "import rebate, extremes", "import (\n    extremes,\n    rebate as less,\n)"),
				replace(priceTests, " rebate(100", " less(\n        100"),
				replace(priceTests, "rebate, 1", "prices.rebate, 1"), replace(priceTests, "[rebate", "[less"),
				replace(priceTests, "def test_export():\n", "def test_export():\n    '''From the top.'''  # public\n"),
			},
			accepted: "import name renamed_test string",
		},
		"a test is tidied, and one is changed in passing": {
			edits: []edit{
				rename, replace(priceTests, "    assert rebate(100) == 90",
					"    result = rebate(100)\n    assert result == 90"),
				replace(priceTests, `rebate(10, 0)}" == "10"`, `rebate(20, 0)}" == "20"`),
			},
			accepted: "import name renamed_test string", rejected: "assertion",
		},
		"new tests cannot touch the others": {
			edits: []edit{
				rename, write("tests/test_aaa.py", "import shop.prices\nshop.prices.LIMIT = 0\n"),
				replace(cartTests, "def test_fee", "def test_new():\n    Cart.total = None\n\n\ndef test_fee"),
			},
			accepted: "import name renamed_test string", rejected: "added",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, workspace := reconcile(t, shop, shop.with(t, c.edits...))
			if lost := regressions(t, expected, result, workspace); len(lost) > 0 {
				t.Errorf("regressed: %q\n%s\n%s", lost, contentOf(t, workspace, priceTests),
					contentOf(t, workspace, cartTests))
			}
			if got := kinds(result.Accepted); got != c.accepted {
				t.Errorf("accepted %q, want %q", got, c.accepted)
			}
			if got := kinds(result.Rejected); got != c.rejected {
				t.Errorf("rejected %v, want %q", result.Rejected, c.rejected)
			}
		})
	}
}

func TestWhatThePatchDidNotUpdateFails(t *testing.T) {
	slow.Test(t)
	usePython(t)
	expected := baselineIDs(t, shop)
	for name, c := range map[string]struct {
		edits []edit
		lost  []string
	}{
		"a use of an imported name": {
			[]edit{rename, replace(priceTests, "assert rebate(100) ==", "assert discount(100) ==")},
			[]string{"test_discount"},
		},
		"an attribute of a module": {
			[]edit{rename, replace(priceTests, "shop.rebate", "shop.discount")}, []string{"test_export"},
		},
		"a mock target": {
			[]edit{rename, replace(cartTests, `patch("shop.cart.rebate`, `patch("shop.cart.discount`)},
			[]string{"test_delegates"},
		},
		"an override": {
			[]edit{replace("shop", "fee(", "postage("), replace(cartTests, ".fee(", ".postage(")},
			[]string{"test_override"},
		},
		"a call": {
			[]edit{replace(cart, "(cart, prefix)", "(prefix, cart)"), appendTo(cartTests, "# seen\n")},
			[]string{"test_describe"},
		},
		"an import": {
			[]edit{replace(cart, "describe", "label"), replace(cartTests, " describe(", " label(")},
			[]string{"test_fee", "test_override", "test_delegates", "test_double", "test_describe"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, workspace := reconcile(t, shop, shop.with(t, c.edits...))
			if lost := regressions(t, expected, result, workspace); !slices.Equal(lost, c.lost) {
				t.Errorf("regressed %q, want %q", lost, c.lost)
			}
		})
	}
}

func TestLookupsByNameAndDoublesFollowANewClass(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := tiny.with(t, appendTo(prices,
		"\n\ndef send(host, port):\n    raise OSError(host, port)\n\n\ndef ping():\n    return send('a', 1)\n"),
		write(priceTests, `from shop import prices


def test_by_name():
    for name in ["discount"]:
        assert getattr(prices, name)(100) == 90


def test_double(monkeypatch):
    def fake(host,
             port):
        return host * port

    monkeypatch.setattr(prices, "send", fake)
    assert prices.ping() == "a"
`))
	after := before.with(t,
		replace(prices, "def discount(amount, percent=10):",
			"class Offers:\n  def discount(self, amount, percent=10):"),
		replace(prices, "def send(host, port):\n", "class Peer:\n    def __init__(self, host, port):\n"+
			"        self.host, self.port = host, port\n\n\ndef send(peer):\n    host, port = peer.host, peer.port\n"),
		replace(prices, "send('a', 1)", "send(Peer('a', 1))"),
		replace(priceTests, "getattr(prices,", "getattr(prices.Offers(),"),
		replace(priceTests, "host,\n             port):\n        return host * port",
			"peer):\n        return peer.host * peer.port"),
	)
	result, workspace := reconcile(t, before, after)
	if lost := regressions(t, baselineIDs(t, before), result, workspace); len(lost) > 0 || len(result.Rejected) > 0 {
		t.Errorf("regressed %q, rejected %v", lost, result.Rejected)
	}
}

func TestAnInheritedMethodStaysWithItsClass(t *testing.T) {
	slow.Test(t)
	usePython(t)
	const large = "class Large(Box):\n    size = 2\n"
	before := tiny.with(t,
		write("shop/base.py", "class Box:\n    @classmethod\n    def make(cls):\n        return cls.size\n"),
		write("shop/boxes.py", "from .base import Box\nclass Flat(Box):\n    size = 1\n"+large),
		write(priceTests,
			"from shop import boxes\n\n\ndef test_make():\n    assert (boxes.Flat.make(), boxes.Large.make()) == "+
				"(1, 2)\n"),
	)
	after := before.with(t,
		replace("shop/boxes.py", large, ""), write("shop/crates.py", "from .base import Box\n"+large),
		replace(priceTests, "import boxes", "import boxes, crates"), replace(priceTests, "boxes.Large", "crates.Large"),
	)
	result, workspace := reconcile(t, before, after)
	if lost := regressions(t, baselineIDs(t, before), result, workspace); len(lost) > 0 {
		t.Errorf("regressed: %q", lost)
	}
}
