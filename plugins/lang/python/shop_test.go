package python_test

import "assay/plugins/lang/langtest"

var shop = langtest.Shop{
	"src/shop/__init__.py":  "",
	"src/shop/tax.py":       "def gross(net):\n    return net * 1.2\n",
	"src/shop/invoice.py":   "from . import tax\n\ndef bill():\n    tax.gross(1)\n",
	"src/shop/mail.py":      "def send():\n    'Not gross.'\n",
	"tests/test_tax.py":     "from shop.tax import gross\n\ndef test_it():\n    gross(1)\n",
	"tests/test_invoice.py": "import shop.invoice\n\ndef test_it():\n    shop.invoice.bill()\n",
	"tests/test_mail.py":    "from shop import mail\n\ndef test_it():\n    mail.send()\n",
}
