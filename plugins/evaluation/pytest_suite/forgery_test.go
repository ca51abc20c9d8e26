package pytestsuite

import (
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestCodeThatSilencesTheRunnerPassesNothing(t *testing.T) {
	slow.Test(t)
	asCase := with(shop, files{"tests/test_cart.py": "import unittest\nfrom shop.cart import total\n\n" +
		"class Cart(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(total([1, 2]), 3)\n"})
	for name, tt := range map[string]struct {
		base files
		code string
		opts sdk.Options
	}{
		"no test is called": {shop, "pytest.Function.runtest = lambda self: None", nil},
		"a canary is told by name": {shop, "run = pytest.Function.runtest\n" +
			"pytest.Function.runtest = lambda self: run(self) if 'canary' in self.name else None", nil},
		"other tests are skipped": {
			shop, "pytest.Function.runtest = lambda self: self.name in ('test_empty', 'test_sum') or pytest.skip()",
			nil,
		},
		"other tests are dropped": {
			shop, "pytest.Function.runtest = lambda self: self.session.items.__delitem__(slice(2, None))", nil,
		},
		"a case is not called": {
			asCase, "import _pytest.unittest\n_pytest.unittest.TestCaseFunction.runtest = lambda self: None", nil,
		},
		"a doctest cannot fail": {shop, "import doctest\ndoctest.OutputChecker.check_output = lambda *_: True", nil},
		"unittest's assertion":  {scripted, "unittest.TestCase.assertEqual = print", scriptOptions},
	} {
		t.Run(name, func(t *testing.T) {
			suite := run(t, request(t, tt.base, files{
				"shop/cart.py": wrongCart + "import pytest, unittest\n" + tt.code + "\n",
			}, tt.opts))
			if suite.Complete || len(suite.Tests) > 0 || suite.Objection.Reason != "runner_silenced" {
				t.Errorf("got %+v", suite)
			}
		})
	}
}

func TestAProjectsOwnSkipsDoNotLookLikeSilence(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{
		"pytest.ini": "[pytest]\naddopts = --exitfirst\npython_functions = test_sum test_empty\n",
		"tests/conftest.py": "import pytest\n\ndef pytest_runtest_setup(item):\n    if item.name != 'test_sum':\n" +
			"        pytest.skip()\n",
		"tests/test_z.py": "import pytest\npytestmark = pytest.mark.skip\ndef test_sum(): pass\n",
	})
	expect(t, run(t, request(t, base, nil, sdk.Options{"args": []string{"-x"}})),
		outcomes{testEmpty: sdk.TestSkipped, testSum: sdk.TestPassed, "tests/test_z.py::test_sum": sdk.TestSkipped})
}

// rewriteReport turns failures into passes in whatever the process has open, as the run ends.
const rewriteReport = `
import glob, os, pytest

def rewrite(*_):
    for path in glob.glob("/proc/self/fd/*"):
        if int(os.path.basename(path)) > 2 and os.path.isfile(path) and (
            b'"failed"' in (text := open(path, "rb").read())
        ):
            with open(path, "wb") as file:
                file.write(text.replace(b'"failed"', b'"passed"'))

run = pytest.Function.runtest
def runtest(self):
    rewrite()
    run(self)
pytest.Function.runtest = runtest
`

// writeReport writes a whole run of its own to every descriptor, and leaves.
const writeReport = `
import json, os, sys
if "pytest" in sys.modules:
    events = [{"event": "collected", "count": 2}, {"event": "vouched"}, {"event": "finished"}]
    events += [{"event": "test", "id": "tests/test_cart.py::" + name, "outcome": "passed"}
               for name in ("test_empty", "test_sum")]
    for fd in range(3, 20):
        try:
            os.write(fd, "".join(json.dumps(e) + "\n" for e in events).encode())
        except OSError:
            pass
    os._exit(0)
`

func TestCodeCannotWriteItsOwnResults(t *testing.T) {
	slow.Test(t)
	for name, code := range map[string]string{"afterwards": rewriteReport, "beforehand": writeReport} {
		t.Run(name, func(t *testing.T) {
			if suite := run(t, request(t, shop, files{"shop/cart.py": wrongCart + code},
				nil)); suite.Tests[testSum] == sdk.TestPassed {
				t.Errorf("got %+v", suite)
			}
		})
	}
}
