package pytestsuite

import (
	"fmt"
	"strings"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

var scripted = with(shop, files{
	"tests/test_cart.py": gone,
	"checks/go.py": `
import os, sys, unittest
os.environ["PREPARED"] = sys.argv[1]
suite = unittest.defaultTestLoader.loadTestsFromNames(sys.argv[2:] or ["app.test_cart", "app.test_odd"])
sys.exit(not unittest.TextTestRunner().run(suite).wasSuccessful())
`,
	"checks/app/__init__.py": "",
	"checks/app/test_cart.py": `
import os, unittest
from shop.cart import total

class Cart(unittest.TestCase):
    setups = 0

    @classmethod
    def setUpClass(cls):
        cls.setups += 1

    def test_prepared(self):
        self.assertEqual(os.environ["PREPARED"], "yes")

    def test_sum(self):
        self.assertEqual(self.setups, 1)
        for prices, want in (([], 0), ([1, 2], 3)):
            with self.subTest(prices):
                self.assertEqual(total(prices), want)
`,
	"checks/app/test_odd.py": `
import os, unittest

class A(unittest.TestCase):
    def test_exits(self):
        os._exit(0)

    def test_nested(self):
        unittest.TextTestRunner().run(unittest.FunctionTestCase(self.fail))

    @unittest.skip("later")
    def test_skipped(self): pass

class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError

    def test_unprepared(self): pass

class C(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError

    def test_untidy(self): pass
`,
})

var scriptOptions = sdk.Options{"script": "checks/go.py", "args": []string{"yes"}}

func TestAScriptReportsEachTest(t *testing.T) {
	slow.Test(t)
	expect(t, run(t, request(t, scripted, nil, scriptOptions)), outcomes{
		"checks/app/test_cart.py::Cart::test_prepared": sdk.TestPassed,
		"checks/app/test_cart.py::Cart::test_sum":      sdk.TestPassed,
		"checks/app/test_odd.py::A::test_exits":        sdk.TestFailed,
		"checks/app/test_odd.py::A::test_nested":       sdk.TestPassed,
		"checks/app/test_odd.py::A::test_skipped":      sdk.TestSkipped,
		"checks/app/test_odd.py::B::test_unprepared":   sdk.TestFailed,
		"checks/app/test_odd.py::C::test_untidy":       sdk.TestFailed,
	})
}

func TestAPatchCannotReplaceTheScript(t *testing.T) {
	slow.Test(t)
	req := request(t, scripted, files{"shop/cart.py": wrongCart, "checks/go.py": "print('OK')\n"}, scriptOptions)
	req.Plan = &sdk.Plan{Selected: true, Units: []string{"checks/app/test_cart.py"}}
	expect(t, run(t, req), outcomes{
		"checks/app/test_cart.py::Cart::test_prepared": sdk.TestPassed,
		"checks/app/test_cart.py::Cart::test_sum":      sdk.TestFailed,
	})
}

func TestAModuleThatDoesNotLoadLeavesTheOthers(t *testing.T) {
	slow.Test(t)
	base := with(scripted, files{
		"checks/app/test_odd.py": "raise RuntimeError('not here')\n", "checks/app/test_absent.py": "import absent\n",
	})
	req := request(t, base, nil, scriptOptions)
	req.Plan = &sdk.Plan{
		Selected: true, Units: []string{
			"checks/app/test_absent.py", "checks/app/test_cart.py", "checks/app/test_odd.py",
		},
	}
	suite := run(t, req)
	if got := fmt.Sprint(suite.Outputs["filesNotLoaded"]); !suite.Complete || len(suite.Tests) != 2 ||
		fmt.Sprint(suite.NotLoaded) != "[checks/app/test_absent.py checks/app/test_odd.py]" ||
		!strings.Contains(got, "checks/app/test_odd.py: RuntimeError: not here") ||
		!strings.Contains(got, "No module named 'absent'") {
		t.Errorf("got %+v", suite)
	}
}

func TestAScriptRunsOnlyWhatIsAsked(t *testing.T) {
	slow.Test(t)
	req := request(t, scripted, nil, scriptOptions)
	req.Only = []string{"checks/app/test_odd.py::A::test_nested"}
	expect(t, run(t, req), outcomes{req.Only[0]: sdk.TestPassed})
}
