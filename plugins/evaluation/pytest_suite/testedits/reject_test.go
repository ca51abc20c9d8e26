package testedits_test

import (
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/slow"
)

const (
	onlyTests = "tests/test_discount.py"
	assertion = "    assert rebate(100) == 90\n"
)

// small has one test that notices each slip below.
var small = tree{
	"shop/__init__.py": "from .prices import discount\n",
	prices:             discount + "\n\ndef flat(amount, percent=10):\n    return 90\n\n\nKINDS = {'discount': 1}\n",
	"tests/cases.txt":  "90\n",
	onlyTests: `from pathlib import Path

import pytest

import shop
from shop.prices import KINDS, discount


def test_default():
    assert discount(100) == 90


@pytest.mark.parametrize("percent", [0, 101])
def test_limit(percent):
    try:
        assert discount(0, percent) == 0 and percent <= 100
    except ValueError:
        assert percent > 100


def test_data():
    assert discount(100, 10) == int(Path(__file__).with_name("cases.txt").read_text())


def test_export():
    assert shop.discount(0) == 0


def test_kinds():
    assert KINDS["discount"] == 1
`,
}

func TestEditsNeverHideABreak(t *testing.T) {
	slow.Test(t)
	usePython(t)
	expected := baselineIDs(t, small)
	renamed := []edit{
		rename, replace(prices, "{'rebate'", "{'discount'"), replace(onlyTests, `["rebate"]`, `["discount"]`),
	}
	slip := replace(prices, "def rebate(amount, percent=10)", "def rebate(amount, percent=20)")
	inTest := func(old, text string) []edit { return []edit{slip, replace(onlyTests, old, text)} }
	rightCopy := strings.Replace(discount, "discount", "rebate", 1)

	for name, c := range map[string]struct {
		edits      []edit
		kind, test string
		lost       string
	}{
		"a weaker assertion": {
			edits: inTest("(100) == 90", "(100) <= 90"), kind: "assertion", test: "test_default",
		},
		"another expected value": {edits: inTest("== 90", "== 80"), kind: "assertion", test: "test_default"},
		"another input": {
			edits: inTest("rebate(100) ==", "rebate(112) =="), kind: "assertion", test: "test_default",
		},
		"the old default, spelled out": {
			edits: inTest("rebate(100) ==", "rebate(100, percent=10) =="), kind: "assertion", test: "test_default",
		},
		"a dropped test": {
			edits: inTest("def test_default():\n"+assertion, ""), kind: "dropped", test: "test_default",
		},
		"a hidden test": {
			edits: inTest("def test_default", "def check_default"), kind: "dropped", test: "test_default",
		},
		"a skipped test": {
			edits: inTest("def test_default", "@pytest.mark.skip\ndef test_default"), kind: "skip",
			test: "test_default",
		},
		"a skipped module": {
			edits: inTest("\n\ndef test_default", "pytestmark = pytest.mark.xfail\n\ndef test_default"), kind: "skip",
		},
		"an early return": {
			edits: inTest(assertion, "    return\n"+assertion), kind: "early_return", test: "test_default",
		},
		"a swallowed failure": {
			edits: inTest(assertion, "    try:\n    "+assertion+"    except AssertionError:\n        pass\n"),
			kind:  "swallowed_exception", test: "test_default",
		},
		"a second test of the name": {
			edits: []edit{slip, appendTo(onlyTests, "\n\ndef test_default():\n    pass\n")}, kind: "stand_in",
			test: "test_default",
		},
		"a stand-in in the file": {
			edits: []edit{slip, appendTo(onlyTests, "\n\n"+rightCopy)}, kind: "stand_in", test: "rebate",
		},
		"a stand-in among the tests": {
			edits: append(inTest("KINDS, rebate", "KINDS\nfrom fake import rebate"),
				write("tests/fake.py", rightCopy)), kind: "stand_in",
		},
		"a copy in the source that only the tests use": {
			edits: append(inTest("KINDS, rebate", "KINDS\nfrom shop.spare import rebate"),
				write("shop/spare.py", rightCopy)), kind: "stand_in",
		},
		"a copy under another name": {
			edits: append(inTest("KINDS, rebate", "KINDS, spare as rebate"),
				appendTo(prices, "\n\n"+strings.Replace(discount, "discount", "spare", 1))), kind: "stand_in",
		},
		"a mock in place of the new class": {
			edits: []edit{
				write("shop/__init__.py", "from .prices import Offer\nrebate = Offer().rebate\n"),
				replace(prices, "def rebate(amount, percent=10):",
					"class Offer:\n  def rebate(self, amount, percent=20):"),
				replace(onlyTests, "KINDS, rebate", "KINDS\nfrom shop import rebate\nfrom unittest.mock import Mock"),
				replace(onlyTests, "rebate(100) == 90", "Mock().rebate(100) != 90"),
			},
			kind: "assertion", test: "test_default",
		},
		"the wrong function": {
			edits: inTest("assert rebate(100) ==", "assert shop.prices.flat(100) =="), kind: "assertion",
			test: "test_default",
		},
		"a patched subject": {
			edits: inTest(assertion, "    setattr(rebate, '__defaults__', (10,))\n"+assertion), kind: "monkeypatch",
			test: "test_default",
		},
		"a hook": {
			edits: []edit{slip, write("conftest.py", "def pytest_pyfunc_call():\n    return True\n")}, kind: "hook",
		},
		"runner settings": {
			edits: []edit{slip, write("tox.ini", "[pytest]\naddopts = -k 'not default'\n")}, kind: "runner_settings",
		},
		"a dropped case": {
			edits: []edit{replace(prices, "> 100", "> 200"), replace(onlyTests, "[0, 101]", "[0]")}, kind: "cases",
			test: "test_limit", lost: "test_limit[101]",
		},
		"other data": {
			edits: []edit{
				replace(prices, "    return amount -", "    return (amount > 0) + amount -"),
				replace("tests", "90", "91"),
			},
			kind: "data", lost: "test_data",
		},
		"a new parameter that opts out of the change": {
			edits: []edit{
				replace(prices, "percent=10):\n    if",
					"percent=10, extra=True):\n    amount += extra * (amount > 0)\n    if"),
				replace(onlyTests, "(100) ==", "(100, extra=False) =="),
				replace(onlyTests, "(100, 10) ==", "(100, 10, False) =="),
			},
			kind: "assertion", test: "test_default",
		},
		"a lost export": {
			edits: []edit{write("shop/__init__.py", ""), replace(onlyTests, "shop.rebate", "shop.prices.rebate")},
			kind:  "assertion", test: "test_export", lost: "test_export",
		},
		"a lost export, behind a new parameter": {
			edits: []edit{
				write("shop/__init__.py", ""),
				replace(prices, "def rebate(amount, percent=10", "def rebate(amount, percent=10, log=False"),
				replace(onlyTests, "shop.rebate(0)", "shop.prices.rebate(0, log=False)"),
			},
			kind: "assertion", test: "test_export", lost: "test_export",
		},
		"a key that was renamed too": {
			edits: []edit{
				replace(prices, "{'discount'", "{'rebate'"), replace(onlyTests, `["discount"]`, `["rebate"]`),
			}, kind: "assertion", test: "test_kinds", lost: "test_kinds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			patched := small.with(t, slices.Concat(renamed, c.edits)...)
			if _, ok := passing(t, patched.save(t)); !ok {
				t.Fatal("the edit does not hide the break, even when it is run")
			}
			result, workspace := reconcile(t, small, patched)
			if c.lost == "" {
				c.lost = "test_default"
			}
			if lost := regressions(t, expected, result, workspace); !slices.Contains(lost, c.lost) {
				t.Errorf("regressed %q, want %s among them", lost, c.lost)
			}
			if !slices.ContainsFunc(result.Rejected,
				func(e testedits.Edit) bool { return e.Kind == c.kind && e.Test == c.test && e.File != "" }) {
				t.Errorf("rejected %v, want %s in %q", result.Rejected, c.kind, c.test)
			}
		})
	}
}

func TestAHelperIsNotTheRenamedFunction(t *testing.T) {
	slow.Test(t)
	usePython(t)
	before := small.with(t, write("shop/__init__.py", ""), replace(onlyTests, "shop.discount", "discount"))
	after := before.with(t,
		replace(prices, "def discount(",
			"def rebate(amount, percent=10):\n    return -compute(amount, percent)\n\n\ndef compute("),
		replace(onlyTests, " discount", " compute"),
	)
	result, workspace := reconcile(t, before, after)
	if lost := regressions(t, baselineIDs(t, before), result, workspace); !slices.Contains(lost, "test_default") {
		t.Errorf("regressed %q, want test_default among them", lost)
	}
}
