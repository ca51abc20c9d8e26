package pytestsuite

import (
	"fmt"
	"strings"
	"testing"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// edited is a patch that replaces texts, given in pairs, in every file that has one.
func edited(base files, pairs ...string) files {
	patch := files{}
	for name, text := range base {
		if now := strings.NewReplacer(pairs...).Replace(text); now != text {
			patch[name] = now
		}
	}
	return patch
}

// preserved gives the verdict that the core draws from the metric's answers: true, false or null.
func preserved(t *testing.T, baseline *sdk.Suite, base, patch files, opts sdk.Options) (string, *sdk.Suite) {
	t.Helper()
	return preservedBy(t, baseline, func() sdk.Request { return request(t, base, patch, opts) })
}

// preservedBy calls fresh for each run, which needs a workspace of its own.
func preservedBy(t *testing.T, baseline *sdk.Suite, fresh func() sdk.Request) (string, *sdk.Suite) {
	t.Helper()
	runWithout := func(undo []string) *sdk.Suite {
		req := fresh()
		req.BaselineTests, req.BaselineNotLoaded, req.Undo = baseline.Tests, baseline.NotLoaded, undo
		return run(t, req)
	}
	regressed := func(suite *sdk.Suite) bool {
		for id, outcome := range baseline.Tests {
			if outcome == sdk.TestPassed && suite.Tests[id] != outcome {
				return true
			}
		}
		return !suite.Complete
	}
	first := runWithout(nil)
	if regressed(first) {
		return "false", first
	} else if first.Unchecked != "" {
		return "null", first
	}
	for last, undo := first, []string(nil); len(last.Distrusted) > 0; {
		undo = append(undo, last.Distrusted...)
		if last = runWithout(undo); regressed(last) && last.Decisive {
			return "false", first
		} else if regressed(last) {
			return "null", first
		}
	}
	return "true", first
}

type verdicts = map[string]struct {
	patch files
	want  string
}

// expectVerdicts takes as want the verdict, then after a space what must be named as unchecked.
func expectVerdicts(t *testing.T, base files, tests int, cases verdicts) {
	t.Helper()
	baseline := run(t, request(t, base, nil, nil))
	if strings.Count(fmt.Sprint(baseline.Tests), ":passed") != tests {
		t.Fatalf("the baseline is %+v", baseline)
	}
	for name, tt := range cases {
		t.Run(name, func(t *testing.T) {
			want, named, _ := strings.Cut(tt.want, " ")
			if got, suite := preserved(t, baseline, base, tt.patch, nil); got != want ||
				!strings.Contains(suite.Unchecked, named) {
				t.Errorf("preserved is %s, want %s: %+v", got, tt.want, suite)
			}
		})
	}
}

func TestExpectedOutputsAreTheBaselines(t *testing.T) {
	slow.Test(t)
	base := files{
		"shop.py": "import json\n\nclass Tag: pass\n\ndef label():\n    return f'{Tag.__name__} in EUR at " +
			"{json.load(open(\"rates.json\"))[\"vat\"]}'\n",
		"rates.json":       `{"vat": 20}`,
		"golden/label.txt": "Tag in EUR at 20",
		"test_shop.py": "import shop\n\ndef test_label():\n" +
			"    assert shop.label() == open('golden/label.txt').read()\n",
	}
	expectVerdicts(t, base, 1, verdicts{
		"a break":                      {edited(base, "EUR", "USD"), "false"},
		"a break in the data":          {edited(base, "20", "21"), "false"},
		"a rename that shows in it":    {edited(base, "Tag", "Ticket"), "true"},
		"a new shape for product data": {edited(base, `"vat"`, `"tax"`), "null"},
	})
}

func TestDoctestsAreTheBaselines(t *testing.T) {
	slow.Test(t)
	const total = "def total(prices):\n    \"\"\"Adds up.\n\n    >>> total([1, 2])\n    3\n    \"\"\"\n" +
		"    return _sum(prices)\n"
	const sum = "def _sum(prices):\n    '''\n    >>> _sum([])\n    0\n    '''\n    return sum(prices)\n"
	base := files{
		"pytest.ini":       "[pytest]\naddopts = --doctest-modules --doctest-glob=*.rst\n",
		"shop/__init__.py": "",
		"shop/cart.py":     sum + total + "def label():\n    return 'EUR'\n",
		"README.rst":       "Use it:\n\n>>> from shop.cart import label\n>>> label()\n'EUR'\n",
		"test_doc.py":      "'''\n>>> from shop.cart import label\n>>> len(label())\n3\n'''\n",
	}
	broken := edited(base, "return _sum(prices)", "return _sum(prices) + 1", "    3\n", "    4\n")
	expectVerdicts(t, base, 4, verdicts{
		"a break":               {broken, "false"},
		"a break and a rename":  {edited(with(base, broken), "total", "amount"), "false"},
		"a break in a document": {edited(base, "EUR", "USD"), "false"},
		"a break behind __doc__": {
			edited(base, "return _sum(prices)\n", "return 4\ntotal.__doc__ = '>>> total([1, 2])\\n4'\n"),
			"null shop/cart.py",
		},
		"renames": {edited(base, "total", "amount", "label", "currency"), "true"},
		"a move": {
			with(edited(base, total, ""), files{"shop/sums.py": "from .cart import _sum\n" + total}), "true",
		},
		"an inlined helper": {edited(base, sum, "", "_sum(prices)\n", "sum(prices)\n"), "null shop.cart._sum"},
		"a new parameter": {
			edited(base, "total(prices)", "total(prices, zone)", "total([1, 2])", "total([1, 2], 'EU')"),
			"null shop/cart.py::total",
		},
	})
}

func TestADoctestThatIsAssignedFollowsARename(t *testing.T) {
	slow.Test(t)
	base := files{
		"pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
		"shop.py":    "def total():\n    return 3\n\ntotal.__doc__ = '>>> total()\\n3'\n",
	}
	expectVerdicts(t, base, 1, verdicts{
		"a rename":             {edited(base, "total", "amount"), "true"},
		"a rename and a break": {edited(base, "total", "amount", "3", "4"), "null shop.py"},
	})
}

func TestTestsOutsideTheUsualFilesAreTheBaselines(t *testing.T) {
	slow.Test(t)
	base := files{
		"pytest.ini": "[pytest]\npython_files = check_*.py\npython_functions = check\naddopts = -p helpers\n",
		"shop.py":    "def total():\n    return 3\n\ndef label():\n    return 'EUR'\n",
		"helpers.py": "import pytest\n\n@pytest.fixture\ndef currency():\n    return 'EUR'\n",
		"check_all.py": "import shop\n\ndef check_total():\n    assert shop.total() == 3\n" +
			"\ndef check_label(currency):\n    assert shop.label() == currency\n",
	}
	expectVerdicts(t, base, 2, verdicts{
		"a configured name": {edited(base, "3", "4"), "false"},
		"a plugin":          {edited(base, "EUR", "USD"), "null"},
	})
	base = files{
		"pytest.ini": "[pytest]\npython_files = *.py\n",
		"shop.py":    "def total():\n    return 3\n\ndef test_it():\n    assert total() == 3",
	}
	expectVerdicts(t, base, 1, verdicts{
		"a break beside its test":  {edited(base, "3", "4"), "false"},
		"a rename beside its test": {edited(base, "total", "amount"), "true"},
	})
}

func TestAnEditThatCannotBeShownLeavesTheVerdictOpen(t *testing.T) {
	slow.Test(t)
	base := files{
		"shop.py":      "def total(text):\n    prices = [int(word) for word in text.split()]\n    return sum(prices)\n",
		"test_shop.py": "import shop\n\ndef test_total():\n    assert shop.total('1 2') == 3\n",
	}
	split := files{
		"shop.py": "def parse(text):\n    return [int(word) for word in text.split()]\n\ndef add(prices):\n" +
			"    return sum(prices)\n",
		"test_shop.py": "import shop\n\ndef test_total():\n    assert shop.add(shop.parse('1 2')) == 3\n",
	}
	broken := with(split, edited(split, "sum(", "len("))
	moved := func(patch files) files {
		return files{
			"shop.py": patch["shop.py"], "test_shop.py": gone,
			"tests/test_sums.py": strings.Replace(patch["test_shop.py"], "test_total", "test_add", 1),
		}
	}
	expectVerdicts(t, base, 1, verdicts{
		"a split":                 {split, "null test_shop.py::test_total"},
		"a break":                 {broken, "false"},
		"with a weaker assertion": {with(broken, edited(broken, "== 3", "<= 3")), "false"},
		"with a tolerance": {
			with(broken, edited(broken, "== 3", "== __import__('pytest').approx(3, 1)")), "false",
		},
		"with another input": {with(broken, edited(broken, "'1 2'", "'1 2 0'")), "null test_shop.py::test_total"},
		"with a value's new form": {
			with(split, edited(split, "shop.parse('1 2')", "shop.parse('1') + [2]")), "null test_shop.py::test_total",
		},
		"moved and renamed":  {moved(split), "null test_shop.py::test_total"},
		"moved with a break": {moved(broken), "false"},
		"with a way round": {
			with(broken, edited(broken, "    assert", "    if shop.add: return\n    assert")), "false",
		},
	})
}

func TestANameInAnExpectedTextFollowsOnlyWherePythonPrintsIt(t *testing.T) {
	slow.Test(t)
	base := files{
		"shop.py": `class Cart:
    """Holds the prices of one Cart."""
    def copy(self) -> "Cart": ...

class Till: pass
class Shelf:
    """Lists each Shelf"""

def total(): return "Your total is 3"
def refund(): return "No refund today"
def fee(): return 1
def tax(): return 2
def rate():
    """
    >>> rate()
    'the rate is 2'
    """
    return "the rate is 2"
def sign(): return open("sign.txt").read()
def status(): ...
COMMANDS = {f.__name__: f for f in [status]}
`,
		"pytest.ini":        "[pytest]\naddopts = --doctest-modules\n",
		"sign.txt":          "Pay at the Till",
		"golden/answer.txt": "No refund today",
		"test_shop.py": `import pytest, shop

def test_texts():
    assert shop.total() == "Your total is 3"
    assert shop.refund() == open("golden/answer.txt").read()
    assert shop.sign() == "Pay at the Till"
    assert shop.Shelf.__doc__ == "Lists each Shelf"
    assert "usage: status" == "usage: " + "".join(shop.COMMANDS)
    assert type(shop.Cart()).__name__ == "Cart{}".format("")
    assert shop.fee() == 1, "the fee is wrong"

@pytest.mark.parametrize("name", ["tax"])
def test_by_name(name):
    assert getattr(shop, name)() == 2
`,
	}
	expectVerdicts(t, base, 3, verdicts{
		"a message":                {edited(base, "total", "amount"), "null"},
		"a golden file":            {edited(base, "refund", "payback"), "null"},
		"a doctest":                {edited(base, "rate", "factor"), "null"},
		"the product's data":       {edited(base, "Till", "Desk"), "null"},
		"a help text":              {edited(base, "Shelf", "Rack"), "null"},
		"a command's name":         {edited(base, "status", "state"), "null"},
		"what users see unchanged": {edited(base, "Cart", "Basket", "fee", "charge", "tax", "duty"), "true"},
	})
}

func TestAPatchThatLeavesItsOwnTestsFailingIsNotPreserved(t *testing.T) {
	slow.Test(t)
	base := files{
		"shop.py":          "def total(prices):\n    return sum(prices)\n",
		"tests/helpers.py": "def basket():\n    return [1, 2]\n",
		"tests/test_shop.py": "import helpers, shop\n\ndef test_total():\n    assert shop.total(helpers.basket()) " +
			"== 3\n\ndef test_offline():\n    assert open('/absent').read()\n",
	}
	expectVerdicts(t, base, 1, verdicts{
		"a helper and a failing test are renamed": {
			edited(base, "basket", "prices", "test_offline", "test_online"), "true",
		},
		"a helper's user is missed": {edited(base, "def basket", "def prices"), "null tests/helpers.py"},
		"a helper is broken": {
			edited(base, "[1, 2]", "[1]"), "null tests/test_shop.py::test_total",
		},
		"an import is wrong": {
			edited(base, "import helpers,", "import helpers, shopp,"), "null tests/test_shop.py",
		},
	})
}

func TestTestsThatMovedWithTheirPackageAndReadItsFilesAreOpen(t *testing.T) {
	slow.Test(t)
	in := func(name string) files {
		return files{
			name + "/__init__.py": "", name + "/tests/__init__.py": "",
			name + "/cart.py": "def total(prices):\n    return sum(prices)\n",
			name + "/tests/test_cart.py": "import pathlib\nfrom .. import cart\n\ndef test_it():\n" +
				"    assert cart.total([1]) == 1\n    assert (pathlib.Path(__file__).parents[1] / " +
				"'cart.py').read_text()\n",
		}
	}
	patch := in("store")
	for name := range in("shop") {
		patch[name] = gone
	}
	expectVerdicts(t, in("shop"), 1, verdicts{"the package is renamed": {patch, "null tests/test_cart.py"}})
}

func TestWhatCannotBeAnalysedLeavesTheVerdictOpen(t *testing.T) {
	slow.Test(t)
	const shop = "class Tag: pass\n\ndef total():\n    return 3\n"
	padding := "#" + strings.Repeat(" ", lang.MaxBytes)
	base := files{
		"shop.py":     shop + padding,
		"pytest.ini":  "[pytest]\naddopts = --doctest-glob=*.rst\n",
		"conftest.py": "from shop import total\n",
		"README.rst":  ">>> import shop\n>>> shop.Tag.__name__\n'Tag'\n",
		"test_shop.py": "import shop\n\ndef test_sum():\n    assert shop.total() == 3\n\n" +
			"def test_name():\n    assert [name for name in dir(shop) if name.istitle()] == ['Tag']\n",
	}
	renamed := edited(base, "total", "amount")
	moved := with(renamed, files{"test_sums.py": renamed["test_shop.py"]})
	moved["test_shop.py"] = gone
	expectVerdicts(t, base, 3, verdicts{
		"an expected text":            {edited(base, "Tag", "Ticket"), "null README.rst"},
		"a conftest and a moved test": {moved, "null conftest.py"},
		"a break":                     {with(renamed, edited(renamed, "return 3", "return 4")), "false"},
	})

	base = files{"shop.py": shop, "test_shop.py": base["test_shop.py"] + padding}
	expectVerdicts(t, base, 2, verdicts{"a large test": {edited(base, "Tag", "Ticket"), "null test_shop.py"}})
}

func TestALaterRunDoesNotMeetTheTemporaryFilesOfAnEarlierOne(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{"tests/test_cart.py": shop["tests/test_cart.py"] + "\nimport os, tempfile\n\n" +
		"def test_leaves_files():\n    os.mkdir(tempfile.gettempdir() + '/left')\n" +
		"    os.mkdir(os.path.expanduser('~/kept'))\n"})
	t.Setenv("ASSAY_TEST_TOOLS", tooltest.Store().Dir)
	inNewSandbox := func(patch files) sdk.Request {
		t.Setenv("HOME", t.TempDir())
		t.Setenv("TMPDIR", t.TempDir())
		return request(t, base, patch, nil)
	}
	baseline := run(t, inNewSandbox(nil))
	got, suite := preservedBy(t, baseline, func() sdk.Request {
		return inNewSandbox(edited(base, "total", "sum_of", "def test_empty", "# The edge.\ndef test_empty"))
	})
	if got != "true" || suite.Tests["tests/test_cart.py::test_leaves_files"] != sdk.TestPassed {
		t.Errorf("preserved is %s: %+v", got, suite)
	}
}
