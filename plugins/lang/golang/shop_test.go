package golang_test

import "assay/plugins/lang/langtest"

var shop = langtest.Shop{
	"go.mod":             "module example.org/shop",
	"tax/tax.go":         "package tax\nfunc Gross(net float64) float64 { return net * 1.2 }",
	"tax/tax_test.go":    "package tax\nfunc TestIt(t *testing.T) { Gross(1) }",
	"billing/invoice.go": "package billing\nimport \"example.org/shop/tax\"\nfunc Bill() { tax.Gross(1) }",
	"billing/invoice_test.go": "package billing_test\nimport b \"example.org/shop/billing\"\n" +
		"func TestIt() { b.Bill() }",
	"mail/mail.go":      "package mail\nfunc Send() {}",
	"mail/mail_test.go": "package mail\nfunc TestIt(t *testing.T) { Send() } // Not Gross.",
}
