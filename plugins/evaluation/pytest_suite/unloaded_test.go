package pytestsuite

import (
	"fmt"
	"strings"
	"testing"

	"assay/plugins/slow"
)

func TestAFileThatDoesNotLoadLeavesWhatItReachesUnchecked(t *testing.T) {
	slow.Test(t)
	base := with(shop, files{
		"shop/__init__.py": "def __getattr__(name):\n    if name == 'Old':\n        return int\n" +
			"    raise AttributeError(name)\n",
		"shop/tax.py": "def vat():\n    return 20\n\ndef duty():\n    return 1\n",
		"tests/test_report.py": "import absent\nfrom shop.report import line\n\ndef test_line():\n" +
			"    assert line([]) == '0 EUR'\n",
		"tests/test_old.py": "import pytest, shop\npytest.importorskip('absent')\n\ndef test_old():\n" +
			"    assert shop.Old\n",
		"tests/extra/conftest.py": "import absent, pytest\nfrom shop import tax\n\n@pytest.fixture\ndef rate():\n" +
			"    return tax.vat()\n",
		"tests/extra/test_x.py": "def test_rate(rate):\n    assert rate == 20\n",
	})
	baseline := run(t, request(t, base, nil, nil))
	if got := fmt.Sprint(baseline.NotLoaded); got != "[tests/extra/test_x.py tests/test_old.py tests/test_report.py]" {
		t.Fatalf("not loaded: %s", got)
	}
	for want, patch := range map[string]files{
		"tests/test_report.py":  {"shop/cart.py": "def total(prices):\n    return sum(p for p in prices)\n"},
		"tests/test_old.py":     {"shop/__init__.py": "def __getattr__(name):\n    raise AttributeError(name)\n"},
		"tests/extra/test_x.py": {"shop/tax.py": strings.Replace(base["shop/tax.py"], "20", "21", 1)},
		"":                      {"shop/tax.py": strings.Replace(base["shop/tax.py"], "1", "2", 1)},
	} {
		_, named, _ := strings.Cut(judged(t, baseline, base, patch, nil).Unchecked, ": ")
		if strings.TrimSuffix(named, ".") != want {
			t.Errorf("got %q, want %q", named, want)
		}
	}
}
