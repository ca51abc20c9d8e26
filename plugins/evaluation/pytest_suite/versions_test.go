package pytestsuite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// runWithPytest runs the metric on the oldest Python that it supports.
func runWithPytest(t *testing.T, version string, req sdk.Request) *sdk.Suite {
	t.Helper()
	python := tooltest.Get(t, toolchain.Spec{
		Name: "python", Conda: []string{"python=3.9.23", "pip=25.2"}, PyPI: []string{"pytest==" + version},
	})
	t.Setenv("PATH", filepath.Dir(python.Bin("python"))+":"+os.Getenv("PATH"))
	resp, err := Run(t.Context(), req, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	return resp.Suite
}

func TestPytest6RunsTheSuite(t *testing.T) {
	slow.Test(t)
	const oldest = "6.0.0"
	base := with(shop, files{"tests/test_slow.py": "import os\nos._exit(1)\n"})
	req := request(t, base, files{"shop/cart.py": wrongCart}, nil)
	expect(t, runWithPytest(t, oldest, req), outcomes{testEmpty: sdk.TestPassed, testSum: sdk.TestFailed})

	req.Only = []string{testSum}
	suite := runWithPytest(t, oldest, req)
	expect(t, suite, outcomes{testSum: sdk.TestFailed})
	if len(suite.NotLoaded) > 0 {
		t.Errorf("a file that was not asked for was imported: %v", suite.NotLoaded)
	}
}

func TestAnOlderPytestIsNamedAsTheCause(t *testing.T) {
	slow.Test(t)
	expectBroken(t, runWithPytest(t, "4.6.11", request(t, shop, nil, nil)),
		"has pytest 4.6.11, and pytest_suite needs 6.0 or later")
}

func TestAnOlderPythonIsNamedAsTheCause(t *testing.T) {
	slow.Test(t)
	python := tooltest.Get(t, toolchain.Spec{Name: "python", Conda: []string{"python=3.8.20"}})
	t.Setenv("PATH", filepath.Dir(python.Bin("python"))+":"+os.Getenv("PATH"))
	_, err := Run(t.Context(), request(t, shop, nil, nil), t.Output())
	if err == nil || !strings.Contains(err.Error(), "needs 3.9 or later") {
		t.Errorf("got %v", err)
	}
}
