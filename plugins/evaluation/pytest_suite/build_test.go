package pytestsuite

import (
	"strings"
	"testing"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// untested adds modules that no test imports.
var untested = with(shop, files{
	"shop/rates.py":   "VAT = 20\n\ndef gross(net):\n    return net * VAT\n",
	"shop/invoice.py": "from shop.rates import gross\n",
	"shop/late.py": "import shop.rates\n\ndef vat():\n    return shop.rates.VAT\n\ndef old():\n" +
		"    return never_defined\n",
	"shop/windows.py": "from shop.rates import gross\nimport absent_library\n",
	"shop/maybe.py":   "try:\n    import optional_library\nexcept ImportError:\n    pass\n",
	"setup.py":        "import shop.rates\n",
})

func build(t *testing.T, base, patch files, opts sdk.Options) *sdk.Suite {
	t.Helper()
	req := request(t, base, patch, opts)
	req.Plan = &sdk.Plan{Selected: true}
	return run(t, req)
}

func TestWhatNoTestReachesMustStillImport(t *testing.T) {
	slow.Test(t)
	rates := untested["shop/rates.py"]
	renamed := strings.ReplaceAll(rates, "gross", "total")
	for want, patch := range map[string]files{
		"setup.py does not compile: SyntaxError":            {"setup.py": "def (\n"},
		"shop.invoice does not import: ImportError":         {"shop/rates.py": renamed},
		"shop.invoice does not import: ModuleNotFoundError": {"shop/rates.py": gone},
		"shop.windows does not import: ImportError":         {"shop/rates.py": renamed, "shop/invoice.py": ""},
		"shop does not import: it ended the process":        {"shop/__init__.py": "import os\nos._exit(0)\n"},
		"shop does not import: ZeroDivisionError":           {"shop/__init__.py": "1 / 0\n"},
		"shop.fresh does not import: NameError":             {"shop/fresh.py": "x = unheard\n"},
		"shop.fresh does not import: ModuleNotFoundError":   {"shop/fresh.py": "import unheard\n"},
		"shop.maybe does not import: it ended the process":  {"shop/maybe.py": "import os\nos._exit(0)\n"},
		"shop.rates does not import on its own: ImportError": {
			"shop/rates.py":   "from shop.invoice import NAME\n" + rates,
			"shop/invoice.py": "NAME = 1\nfrom shop.rates import gross\n",
		},
		"shop/late.py:4: `shop.rates.VAT` needs VAT": {
			"shop/rates.py": strings.ReplaceAll(rates, "VAT", "TAX"),
		},
		"shop/fresh.py:2: `os.sep` needs os": {"shop/fresh.py": "def f():\n    return os.sep\n"},
		"shop/fresh.py:2: `from .rates import net` needs net": {
			"shop/fresh.py": "def f():\n    from .rates import net\n",
		},
		"shop/fresh.py:2: `import shop.unheard.x` needs unheard": {
			"shop/fresh.py": "def f():\n    import shop.unheard.x\n",
		},
	} {
		t.Run(want, func(t *testing.T) { expectBroken(t, build(t, untested, patch, nil), want) })
	}
}

func TestWhatThePatchDidNotBreakIsNotCharged(t *testing.T) {
	slow.Test(t)
	for name, patch := range map[string]files{
		"an importer that never imported":    {"shop/rates.py": untested["shop/rates.py"] + "EXTRA = 1\n"},
		"a moved module that never imported": {"shop/windows.py": gone, "shop/win.py": untested["shop/windows.py"]},
		"a known optional dependency":        {"shop/fresh.py": "import optional_library\n"},
		"a moved name that never resolved":   {"shop/late.py": gone, "shop/later.py": untested["shop/late.py"]},
		"a script of the agent's":            {"rewrite.py": "raise SystemExit(1)\n"},
		"a module that became a package": {
			"shop/rates.py": gone, "shop/rates/__init__.py": untested["shop/rates.py"],
		},
		"guarded, local and injected names": {"shop/fresh.py": `
from __future__ import annotations
import shop.rates
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from shop.rates import Hint

def f(a: Unheard, *rest) -> Unheard:
    global later
    later = [b for b in rest]
    try:
        from shop.rates import newer
    except ImportError:
        newer = None
    if hasattr(shop.rates, "NEWER"):
        return shop.rates.NEWER
    return __opts__, later, newer, shop.cart.total, lambda shop: shop.rates.other
`},
	} {
		t.Run(name, func(t *testing.T) { expect(t, build(t, untested, patch, nil), outcomes{}) })
	}
}

func TestPatchedCodeCannotSpoilTheBaselinesImports(t *testing.T) {
	slow.Test(t)
	marker := t.TempDir() + "/marker"
	base := with(untested, files{
		"shop/rates.py": "import os\nassert not os.path.exists('" + marker + "')\ngross = VAT = 1\n",
	})
	patch := files{"shop/rates.py": "open('" + marker + "', 'w').close()\nraise AssertionError\n"}
	expectBroken(t, build(t, base, patch, nil), "does not import: AssertionError")
}

func TestImportSetupUncoversWhatNeedsIt(t *testing.T) {
	slow.Test(t)
	base := with(untested, files{
		"shop/models.py": "import shop\nshop.settings\nfrom shop.rates import VAT\n", "shop/late.py": "",
	})
	patch := files{"shop/rates.py": "def gross(net):\n    return net\n"}
	opts := sdk.Options{"importSetup": "import shop\nshop.settings = {}"}
	expectBroken(t, build(t, base, patch, opts), "shop.models does not import: ImportError")
	expect(t, build(t, base, files{"shop/fresh.py": "import shop\nshop.settings\n"}, opts), outcomes{})
	if _, err := call(t, request(t, base, patch, sdk.Options{"importSetup": "1 / 0"})); err == nil ||
		!strings.Contains(err.Error(), "importSetup") {
		t.Errorf("a broken importSetup gave %v", err)
	}
}
