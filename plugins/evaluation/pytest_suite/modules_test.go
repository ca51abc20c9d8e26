package pytestsuite

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestModulesAreTheChangedOnesAndTheirImporters(t *testing.T) {
	req := request(t, files{
		"src/shop/__init__.py": "from .rates import *\n",
		"src/shop/rates.py":    "def gross(net):\n    return net\n",
		"src/shop/invoice.py":  "from . import rates\n\ndef bill(net):\n    return rates.gross(net)\n",
		"src/shop/starred.py":  "from shop import gross\n",
		"src/shop/lonely.py":   "def nobody():\n    pass\n",
		"src/shop/__main__.py": "import shop.rates\n",
		"release.py":           "import shop.rates\n",
		"tests/test_direct.py": "from shop.rates import gross\n",
	}, files{
		"src/shop/rates.py": "def total(net):\n    return net\n", "src/shop/fresh.py": "x = 1\n",
		"src/shop/lonely.py": gone, "scratch.py": "x = 1\n",
	}, nil)
	p, err := openProject(t.Context(), req, options{PythonPath: []string{"src", "."}})
	require.NoError(t, err)
	defer p.close()
	require.Equal(t, []module{
		{Name: "shop.fresh", After: true, Changed: true, Exposed: true},
		{Name: "shop.lonely", Before: true, Changed: true, Exposed: true},
		{Name: "shop.rates", Before: true, After: true, Changed: true, Exposed: true},
		{Name: "shop.invoice", Before: true, After: true, Exposed: true},
		{Name: "shop.starred", Before: true, After: true, Exposed: true},
		{Name: "shop", Before: true, After: true},
	}, p.indexModules().affected())
}
