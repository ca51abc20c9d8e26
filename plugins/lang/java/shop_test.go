package java_test

import "assay/plugins/lang/langtest"

// Mail is in the package of Tax, and the test of Invoice in the unnamed one.
var shop = langtest.Shop{
	"src/main/java/shop/Tax.java": "package shop;\npublic class Tax {\n" +
		"  public static double gross(double net) { return net * 1.2; }\n}",
	"src/main/java/shop/Mail.java": "package shop;\nclass Mail {\n  static void send() {}\n}",
	"src/main/java/Invoice.java":   "import shop.*;\nclass Invoice {\n  static void bill() { Tax.gross(1); }\n}",

	"src/test/java/shop/TaxTest.java":  "package shop;\nclass TaxTest {\n  @Test void adds() { Tax.gross(1); }\n}",
	"src/test/java/shop/MailTest.java": "package shop;\nclass MailTest {\n  @Test void goes() { Mail.send(); }\n}",
	"src/test/java/InvoiceTest.java":   "class InvoiceTest {\n  @Test void sums() { new Invoice().bill(); }\n}",
}
