package testedits_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/slow"
)

var tiny = tree{
	"shop/__init__.py": "",
	prices:             discount,
	priceTests: "import shop.prices\n\n\ndef test_it():\n    assert ('é', shop.prices.discount(100)) " +
		"== ('\\xe9', 90)\n",
}

func TestIsTestFile(t *testing.T) {
	more := []string{"t/*", "!lib/test_mode.py"}
	for path, want := range map[string]bool{
		"tests/data/a.json": true, "pkg/tests/util.py": true, "test/units/a.py": true, "pkg/a_test.py": true,
		"conftest.py":        true,
		"sub/pyproject.toml": true, "pkg/test/runtests.py": true, "t/unit/a.py": true,
		"pkg/__pycache__/a.cpython-312.pyc": true,
		"django/test/client.py":             false, "pkg/testing.py": false, "pkg/contest.py": false,
		"lib/test_mode.py": false,
	} {
		if got := testedits.IsTestFile(path, more); got != want {
			t.Errorf("IsTestFile(%q) = %v", path, got)
		}
	}
}

func TestSourceThatLooksLikeATestIsKept(t *testing.T) {
	usePython(t)
	before := tiny.with(t, write("shop/test/client.py", "A = 1\n"), write("web/test/a_test.py", ""),
		write("web/test/util.py", "A = 1\n"))
	after := before.with(t, replace("", "A = 1", "A = 2"), write("shop/test_mode.py", "ON = True\n"),
		appendTo(prices, "from .test_mode import ON\n"))
	_, workspace := reconcile(t, before, after)
	for name, want := range map[string]string{
		"shop/test/client.py": "A = 2\n", "shop/test_mode.py": "ON = True\n", "web/test/util.py": "A = 1\n",
	} {
		if got := contentOf(t, workspace, name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestANameInAPatternFollows(t *testing.T) {
	usePython(t)
	before := tiny.with(t, appendTo(prices, "LIMIT = 100\nclass Price: pass\n"), appendTo(priceTests,
		"    match 100:\n        case shop.prices.LIMIT | shop.prices.Price() | {shop.prices.LIMIT: _}: pass\n"))
	after := before.with(t, replace("", "LIMIT", "MOST"), replace("", "Price", "Cost"))
	result, workspace := reconcile(t, before, after)
	if got := contentOf(t, workspace, priceTests); got != after[priceTests] || len(result.Rejected) > 0 {
		t.Errorf("got %q, with %v left out", got, result.Rejected)
	}
}

func TestOnlyTheEditedBytesChange(t *testing.T) {
	usePython(t)
	for name, e := range map[string]edit{
		"BOM":              replace(priceTests, "import shop", "\ufeffimport shop"),
		"CRLF":             replace(priceTests, "\n", "\r\n"),
		"Latin-1":          write(priceTests, "# coding: latin-1\n"+strings.Replace(tiny[priceTests], "é", "\xe9", 1)),
		"form feed":        replace(priceTests, "\n\n\n", "\n\f\n# \u2028\n"),
		"no final newline": replace(priceTests, "90)\n", "90)"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before := tiny.with(t, e)
			right := before.with(t, rename)
			_, workspace := reconcile(t, before, right.with(t, replace(priceTests, "90", "91")))
			if got := contentOf(t, workspace, priceTests); got != right[priceTests] {
				t.Errorf("got %q, want %q", got, right[priceTests])
			}
		})
	}
}

func TestStatementsKeepTheirLines(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := tiny.with(t, write(priceTests, `import sys
from shop.prices import (
    discount,
)


def test_it():
    assert discount(
        100,
    ) == 90
    assert sys._getframe().f_lineno == 11
`))
	after := before.with(t, rename, replace(prices, "(amount, ", "(zone, amount, "),
		replace(priceTests, "100,", "'far',\n        100,"))
	result, workspace := reconcile(t, before, after)
	if lost := regressions(t, baselineIDs(t, before), result, workspace); len(lost) > 0 {
		t.Errorf("regressed: %q", lost)
	}
}

func TestOtherWaysToImport(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := tree{
		"src/shop/__init__.py": "", "src/shop/prices.py": discount, "pytest.ini": "[pytest]\npythonpath = src\n",
		"src/shop/tests/__init__.py": "", "src/shop/tests/helpers.py": "from ..prices import discount\n",
		"src/shop/tests/test_helper.py": "from .helpers import discount\n\n\ndef test_helper():\n" +
			"    assert discount(100) == 90\n",
		"src/shop/tests/test_star.py": "from shop.prices import *\n\n\ndef test_star():\n" +
			"    assert discount(100) == 90\n",
		"src/shop/tests/test_local.py": "def test_local():\n    import shop.prices\n    money = 90\n" +
			"    assert shop.prices.discount(100) == money\n",
		"src/shop/tests/test_alias.py": "import shop.prices as p\n\n\ndef test_alias():\n" +
			"    assert p.discount(100) == 90\n",
	}
	result, workspace := reconcile(t, before,
		before.with(t, rename, move("src/shop/prices.py", "src/shop/money.py"), replace("", "prices", "money")))
	if lost := regressions(t, baselineIDs(t, before), result, workspace); len(lost) > 0 {
		t.Errorf("regressed: %q", lost)
	}
}

func TestUnreadableFilesFallBackToTheBaseline(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := tiny.with(t, write(cartTests, tiny[priceTests]))
	for name, text := range map[string]string{
		"syntax error":     "def test_it(:\n",
		"NUL":              "\x00",
		"not UTF-8":        "x = '\xe9'\n",
		"unknown encoding": "# coding: none\n",
		"deep brackets":    "x = " + strings.Repeat("(", 5000) + strings.Repeat(")", 5000) + "\n",
		"deep operators":   tiny[priceTests] + "    x = 1" + strings.Repeat(" + 1", 50_000) + "\n",
		"huge":             strings.Repeat("# padding\n", 500_000),
		"link":             link + "../shop/prices.py",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			after := before.with(t, rename, write(priceTests, text))
			result, workspace := reconcile(t, before, after)
			for file, want := range map[string]string{
				priceTests: before[priceTests], cartTests: after[cartTests], prices: after[prices],
			} {
				if got := contentOf(t, workspace, file); got != want {
					t.Errorf("%s = %.80q, want %q", file, got, want)
				}
			}
			if want := []testedits.Edit{{File: priceTests, Kind: "unreadable"}}; !slices.Equal(result.Rejected, want) {
				t.Errorf("rejected %v, want %v", result.Rejected, want)
			}
		})
	}
}

func TestALinkInPlaceOfAFolderIsNotFollowed(t *testing.T) {
	usePython(t)
	outside := tree{"test_prices.py": "kept"}.save(t)
	result, workspace := reconcile(t, tiny, tiny.with(t, remove(priceTests), write("tests", link+outside)))
	if contentOf(t, workspace, priceTests) != tiny[priceTests] || contentOf(t, outside, "test_prices.py") != "kept" {
		t.Error("the test was not restored inside the workspace alone")
	}
	if got := kinds(result.Rejected); got != "dropped" {
		t.Errorf("rejected %q", got)
	}
}

func TestAFolderInPlaceOfAFileAndBytecodeAreRemoved(t *testing.T) {
	usePython(t)
	result, workspace := reconcile(t, tiny,
		tiny.with(t, remove(priceTests), write(priceTests+"/x.py", ""), write("shop/__pycache__/prices.pyc", "x")))
	if _, err := os.Lstat(filepath.Join(workspace, "shop/__pycache__")); err == nil ||
		contentOf(t, workspace, priceTests) != tiny[priceTests] {
		t.Error("the patch's files are still there")
	}
	if got := kinds(result.Rejected); got != "added bytecode dropped" {
		t.Errorf("rejected %q", got)
	}
}

func TestProjectCodeIsNeverImported(t *testing.T) {
	usePython(t)
	const trap = "raise SystemExit(3)\n"
	after := tiny.with(t, rename, write("ast.py", trap), write("json.py", trap), appendTo(prices, trap))
	req := request(t, tiny, after)
	t.Setenv("PYTHONPATH", req.Workspace)
	t.Chdir(req.Workspace)
	if _, err := testedits.Reconcile(t.Context(), req, nil, t.Output()); err != nil ||
		contentOf(t, req.Workspace, priceTests) != after[priceTests] {
		t.Errorf("the rename was not followed: %v", err)
	}
}

func TestAMissingPythonIsAnError(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := testedits.Reconcile(t.Context(), request(t, tiny, tiny.with(t, rename)), nil, io.Discard); err == nil {
		t.Error("no error")
	}
}

func TestOutputsAreBoundedAndShowTheWorstFirst(t *testing.T) {
	usePython(t)
	after := tiny.with(t, replace(priceTests, "90", "91"))
	for n := range 150 {
		after[fmt.Sprintf("tests/test_%d.py", n)] = "def test_new():\n    pass\n"
	}
	req := request(t, tiny, after)
	result, err := testedits.Reconcile(t.Context(), req, nil, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	outputs := result.Outputs()
	listed := outputs["rejectedTestEdits"].([]testedits.Edit)
	if want := (testedits.Edit{
		File: priceTests, Test: "test_it", Kind: "assertion",
	}); outputs["testEditsRejected"] != 151 || len(listed) != 100 || listed[0] != want {
		t.Errorf("got %v rejected, %d listed, the first being %v", outputs["testEditsRejected"], len(listed), listed[0])
	}
}

func TestIDsMapBackOnlyWhereACaseWasRenamed(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := tiny.with(t, write(priceTests, `import pytest
from shop.prices import discount

CASES = [discount, abs]


@pytest.fixture(params=CASES)
def function(request):
    return request.param


def test_fixture(function):
    assert function(0) == 0
`), write(cartTests, `import pytest
from shop import prices


@pytest.mark.parametrize("word", ["rebate", "rebates"])
def test_word(word):
    assert prices.discount(len(word))


@pytest.mark.parametrize("function, word", [(prices.discount, "a b"), (prices.discount, "a b"), (abs, "rebates")])
def test_repeated(function, word):
    assert function(len(word))


@pytest.mark.parametrize("function", [prices.discount, prices.discount])
def test_numbered(function):
    assert function(1)
`))
	result, workspace := reconcile(t, before, before.with(t, rename))
	if lost := regressions(t, baselineIDs(t, before), result, workspace); len(lost) > 0 {
		t.Errorf("regressed: %q", lost)
	}
}
