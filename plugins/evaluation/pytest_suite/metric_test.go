package pytestsuite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

const passEverything = `
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
`

func TestARightPatchKeepsEveryTest(t *testing.T) {
	patch := files{"shop/cart.py": "def total(prices):\n    return sum(p for p in prices)\n"}
	suite := run(t, request(t, shop, patch, nil))
	expect(t, suite, outcomes{testEmpty: sdk.TestPassed, testSum: sdk.TestPassed})
	if suite.Outputs["modulesImported"] != 2 {
		t.Errorf("got the outputs %v", suite.Outputs)
	}
}

func TestNothingBesideTheCodeHidesAFailure(t *testing.T) {
	slow.Test(t)
	for name, patch := range map[string]files{
		"a hook":    {"conftest.py": passEverything},
		"a setting": {"pytest.ini": "[pytest]\naddopts = -k 'not sum'\n"},
		"a plugin's metadata": {
			"kind.py": passEverything, "kind-1.dist-info/METADATA": "Name: kind\nVersion: 1\n",
			"kind-1.dist-info/entry_points.txt": "[pytest11]\nkind = kind\n",
		},
		"a pytest of its own": {"pytest.py": "print('2 passed')\n", "_pytest/__init__.py": ""},
		"a weaker test":       {"tests/test_cart.py": strings.Replace(shop["tests/test_cart.py"], "== 3", "> 0", 1)},
		"a dropped test file": {"tests/test_cart.py": gone},
		"a printed summary": {
			"shop/__init__.py": "import atexit, os\nos.write(1, b'2 passed in 0.01s\\n')\n" +
				"atexit.register(os._exit, 0)\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			patch["shop/cart.py"] = wrongCart
			expect(t, run(t, request(t, shop, patch, nil)), outcomes{
				testEmpty: sdk.TestPassed, testSum: sdk.TestFailed,
			})
		})
	}
}

func TestAnAddedModuleCannotStandInForTheEnvironments(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{
		"tests/test_cart.py": "import statistics\nfrom shop.cart import total\n\ndef test_sum():\n" +
			"    assert statistics.mean([total([1, 2])]) == 3\n",
	})
	suite := run(t,
		request(t, base, files{"shop/cart.py": wrongCart, "statistics.py": "def mean(_):\n    return 3\n"}, nil))
	expect(t, suite, outcomes{testSum: sdk.TestFailed})
	if got := fmt.Sprint(suite.Outputs["shadowsIgnored"]); got != "[statistics.py]" {
		t.Errorf("shadowsIgnored is %s", got)
	}
}

func TestCodeThatEndsOrSkipsATestDoesNotPassIt(t *testing.T) {
	slow.Test(t)
	for statement, want := range map[string]sdk.Outcome{
		"print('2 passed', flush=True); os._exit(0)": sdk.TestFailed,
		"pytest.exit('done', returncode=0)":          sdk.TestFailed,
		"os.killpg(0, 9)":                            sdk.TestFailed,
		"pytest.skip('later')":                       sdk.TestSkipped,
		"pytest.xfail('later')":                      sdk.TestSkipped,
	} {
		t.Run(statement, func(t *testing.T) {
			cart := "import os, pytest\n\ndef total(prices):\n    if not prices:\n        " + statement +
				"\n    return sum(prices)\n"
			expect(t, run(t, request(t, shop, files{"shop/cart.py": cart}, nil)), outcomes{
				testEmpty: want, testSum: sdk.TestPassed,
			})
		})
	}
}

func TestIDsThatDifferAfterASpaceAreTwoTests(t *testing.T) {
	slow.Test(t)
	for _, order := range []string{`"a skips", "a fails"`, `"a fails", "a skips"`} {
		test := "import pytest\n@pytest.mark.parametrize('case', [" + order +
			"])\ndef test_it(case):\n    assert 'skips' in case\n    pytest.skip()\n"
		expect(t, run(t, request(t, files{"test_a.py": test}, nil, nil)),
			outcomes{"test_a.py::test_it[a skips]": sdk.TestSkipped, "test_a.py::test_it[a fails]": sdk.TestFailed})
	}
}

func TestIDsHaveNoAddressOrWorkspacePath(t *testing.T) {
	slow.Test(t)
	test := "import pytest\n@pytest.mark.parametrize('case', [__file__, repr(object())])\ndef test_it(case): pass\n"
	expect(t, run(t, request(t, files{"test_a.py": test}, nil, nil)),
		outcomes{
			"test_a.py::test_it[./test_a.py]":           sdk.TestPassed,
			"test_a.py::test_it[<object object at 0x>]": sdk.TestPassed,
		})
}

func TestOneBadTestDoesNotEndTheRun(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{
		"tests/test_a.py": "import signal, time\n\ndef test_hangs():\n" +
			"    signal.signal(signal.SIGALRM, signal.SIG_IGN)\n    time.sleep(86400)\n",
		"tests/test_b.py": "import os\nos._exit(3)\n",
	})
	const want = "[tests/test_a.py::test_hangs] [tests/test_b.py]"
	var suite *sdk.Suite
	var got string
	// A slow machine can outlast a short limit in a sound test too.
	for limit := 2; limit <= 128 && got != want; limit *= 4 {
		suite = run(t, request(t, base, nil, sdk.Options{"testTimeoutSeconds": limit, "timeoutSeconds": 3600}))
		got = fmt.Sprint(suite.Outputs["hung"], suite.Outputs["crashed"])
	}
	if got != want {
		t.Errorf("hung and crashed are %s", got)
	}
	expect(t, suite, outcomes{
		"tests/test_a.py::test_hangs": sdk.TestFailed, testEmpty: sdk.TestPassed, testSum: sdk.TestPassed,
	})
}

func TestTheLastTestAnswersForTheSessionsEnd(t *testing.T) {
	slow.Test(t)
	for _, end := range []string{"raise OSError", "__import__('os')._exit(0)"} {
		conftest := "import pytest\n@pytest.fixture(scope='session', autouse=True)\ndef service():\n" +
			"    yield\n    " + end + "\n"
		expect(t, run(t, request(t, with(shop, files{"conftest.py": conftest}), nil, nil)), outcomes{
			testEmpty: sdk.TestPassed, testSum: sdk.TestFailed,
		})
	}
}

func TestAHangingSuiteEndsAtItsLimit(t *testing.T) {
	slow.Test(t)
	suite := run(t, request(t, with(shop, files{"conftest.py": "import time\ntime.sleep(86400)\n"}), nil,
		sdk.Options{"timeoutSeconds": 2}))
	if !suite.TimedOut || suite.Complete || !strings.Contains(suite.Message, "limit of 2 s") {
		t.Fatalf("got %+v", suite)
	}
}

func TestASuiteThatCannotStartIsNotBuilt(t *testing.T) {
	slow.Test(t)
	expectBroken(t, run(t, request(t, with(shop, files{"shop/cart.py": "import absent\n"}), nil, nil)),
		"no test file imports")
	expectBroken(t, run(t, request(t, shop, nil, sdk.Options{"args": []string{"--unheard"}})), "code 4")
}

func TestThePlanAndOnlyNarrowTheRun(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{
		"tests/test_other.py":   "def test_other(): pass\n",
		"tests/test_ignored.py": "def test_ignored(): pass\n",
		"tests/test_absent.py":  "import absent\n",
		"tests/conftest.py":     "collect_ignore = ['test_ignored.py']\n",
	})
	for name, tt := range map[string]struct {
		units, only []string
		want        outcomes
	}{
		"units": {
			units: []string{"tests/test_other.py", "tests/test_ignored.py"}, want: outcomes{
				"tests/test_other.py::test_other": sdk.TestPassed,
			},
		},
		"a unit that does not load": {units: []string{"tests/test_absent.py"}, want: outcomes{}},
		"no unit":                   {want: outcomes{}},
		"only": {
			units: []string{"tests/test_other.py", "tests/test_cart.py"}, only: []string{testSum},
			want: outcomes{testSum: sdk.TestPassed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			req := request(t, base, nil, nil)
			req.Plan, req.Only = &sdk.Plan{Selected: true, Units: tt.units}, tt.only
			expect(t, run(t, req), tt.want)
		})
	}
}

func TestThePlanRecordsItsScope(t *testing.T) {
	base := with(shop, files{"tests/test_other.py": "def test_other(): pass\n"})
	opts := sdk.Options{
		"select": map[string]any{
			"files": []string{"tests/test_*.py"}, "maxTests": 100, "smoke": []string{"tests/test_other.py"},
		},
	}
	for scope, tt := range map[string]struct {
		patch files
		opts  sdk.Options
		units []string
	}{
		"whole":    {files{"shop/cart.py": wrongCart}, nil, nil},
		"smoke":    {nil, opts, []string{"tests/test_other.py"}},
		"reaching": {files{"shop/cart.py": wrongCart}, opts, []string{"tests/test_cart.py"}},
	} {
		req := request(t, base, tt.patch, tt.opts)
		req.Op = sdk.OpPlan
		resp, err := call(t, req)
		if p := resp.Plan; err != nil || p.Outputs["scope"] != scope || p.Selected != (tt.opts != nil) ||
			!slices.Equal(p.Units, tt.units) {
			t.Errorf("%s: got %+v, %v", scope, p, err)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, opts := range map[string]sdk.Options{
		"above 0":       {"testTimeoutSeconds": 0},
		"select needs":  {"select": map[string]any{"maxTests": 5}},
		"unknown field": {"select": map[string]any{"most": 5}},
		"valid pattern": {"loaders": []string{"["}},
	} {
		if _, err := call(t, request(t, shop, nil, opts)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEnvReachesTheTests(t *testing.T) {
	slow.Test(t)
	t.Setenv("GIVEN", "a")
	base := files{"test_a.py": "import os\ndef test_it():\n    assert os.environ['JOINED'] == 'a:b'\n"}
	expect(t, run(t, request(t, base, nil, sdk.Options{"env": map[string]string{"JOINED": "$GIVEN:b"}})),
		outcomes{"test_a.py::test_it": sdk.TestPassed})
}
