package testedits_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/java_build/testedits"
)

func TestWholePatches(t *testing.T) {
	const (
		adds    = "@Test public void adds() { assertEquals(3, Cart.sum(1, 2)); }\n"
		rounds  = "@Test public void rounds() { assertEquals(3, Cart.round(2.6)); }\n"
		fixture = "@AfterEach void after() { assertTrue(Cart.ok()); }\n"
		round   = "static int round(double v) { if (v < 0) { return 0; } return (int) (v + 0.5); }"
	)
	class := func(head string, members ...string) string {
		return junit5 + head + " {\n" + strings.Join(members, "") + "}"
	}
	rename := strings.NewReplacer("rounds", "roundsUp").Replace
	plain := files{"test/CartTest": class("class CartTest", adds, rounds), "main/Cart": "class Cart { " + round + " }"}
	inherited := files{
		"test/Base": class("abstract class Base", adds), "test/ATest": class("class ATest extends Base"),
		"test/BTest": class("class BTest extends Base", rounds),
	}
	helped := files{
		"test/CartTest": class("class CartTest", "@Test void adds() { Checks.sum(3); }"),
		"test/Checks":   class("class Checks", "static void sum(int n) { assertEquals(n, Cart.sum(1, 2)); }"),
	}
	junit3 := "import junit.framework.*; public class CartTest extends TestCase { public void testAdds() " +
		"{ assertEquals(3, Cart.sum(1, 2)); } }"
	for name, c := range map[string]struct {
		baseline, patch files
		want            string
	}{
		"moved": {plain,
			files{"test/CartTest": class("class CartTest", adds), "test/MoneyTest": class("class MoneyTest", rounds)},
			"CartTest#rounds > MoneyTest#rounds"},
		"moved into a nested class and renamed": {plain,
			files{"test/CartTest": class("class CartTest", adds, "@Nested class Money {", rename(rounds), "}")},
			"CartTest#rounds > CartTest$Money#roundsUp"},
		"moved where it does not run": {plain,
			files{"test/CartTest": class("class CartTest", adds, "class Money {", rounds, "}")},
			"The test CartTest#rounds is gone."},
		"moved without its assertion": {plain, files{
			"test/CartTest": class("class CartTest", adds), "test/MoneyTest": class("class MoneyTest",
				"@Test void rounds() { Cart.round(2.6); }"),
		},
			"CartTest#rounds > MoneyTest#rounds\nIn CartTest#rounds, assertEquals(3, Cart.round(2.6)) is no longer " +
				"checked."},
		"replaced by another": {plain,
			files{"test/CartTest": class("class CartTest", adds, "@Test void other() { assertNull(Cart.top()); }")},
			"The test CartTest#rounds is gone."},
		"merged": {plain, files{
			"test/CartTest": class("class CartTest",
				strings.Replace(adds, "}", "assertEquals(3, Cart.round(2.6)); }", 1)),
		},
			"CartTest#rounds > CartTest#adds"},
		"split": {files{
			"test/CartTest": class("class CartTest",
				strings.Replace(adds, "}", "assertEquals(3, Cart.round(2.6)); }", 1)),
		}, files{"test/CartTest": plain["test/CartTest"]},
			"CartTest#adds > CartTest#adds\nCartTest#adds > CartTest#rounds"},
		"annotation removed": {
			plain, files{"test/CartTest": class("class CartTest", adds, strings.TrimPrefix(rounds, "@Test"))},
			"The test CartTest#rounds is gone.",
		},
		"disabled": {
			plain, files{"test/CartTest": class("class CartTest", adds, "@Disabled ", rounds)},
			"The test CartTest#rounds is disabled.",
		},
		"class disabled": {plain, files{"test/CartTest": class("@org.junit.Ignore class CartTest", adds, rounds)},
			"The test CartTest#adds is disabled.\nThe test CartTest#rounds is disabled."},
		"assumed away": {
			plain, files{
				"test/CartTest": class("class CartTest", adds, strings.Replace(rounds, "{", "{ assumeTrue(false);", 1)),
			}, "The test CartTest#rounds is disabled.",
		},
		"was disabled": {
			files{"test/CartTest": class("class CartTest", "@Disabled ", rounds)}, files{"test/CartTest": ""}, "",
		},
		"not enabled": {files{"test/CartTest": testNG + "@Test public class CartTest { public void adds() {} }"},
			files{
				"test/CartTest": testNG +
					"@Test public class CartTest { @Test(enabled = false) public void adds() {} }",
			}, "The test CartTest#adds is disabled."},
		"JUnit 3 renamed": {
			files{"test/CartTest": junit3}, files{
				"test/CartTest": strings.Replace(junit3, "testAdds", "testSum", 1),
			}, "CartTest#testAdds > CartTest#testSum",
		},
		"JUnit 3 hidden": {
			files{"test/CartTest": junit3}, files{"test/CartTest": strings.Replace(junit3, "testAdds", "adds", 1)},
			"The test CartTest#testAdds is gone.",
		},
		"a case is dropped": {files{
			"test/CartTest": class("class CartTest",
				"@ParameterizedTest @ValueSource(ints = {1, 2}) void ok(int n) { assertTrue(Cart.ok(n)); }"),
		},
			files{
				"test/CartTest": class("class CartTest",
					"@ParameterizedTest @ValueSource(ints = {1}) void ok(int n) { assertTrue(Cart.ok(n)); }"),
			},
			"In CartTest#ok, assertTrue(Cart.ok(n)) is no longer checked."},

		"pulled up": {
			inherited, files{
				"test/Base":  class("abstract class Base", adds, rounds),
				"test/BTest": class("class BTest extends Base"),
			}, "",
		},
		"renamed in the base": {inherited,
			files{"test/Base": class("abstract class Base", strings.Replace(adds, "adds", "sums", 1))},
			"ATest#adds > ATest#sums\nBTest#adds > BTest#sums"},
		"pushed down into one of two": {inherited, files{
			"test/Base": class("abstract class Base"), "test/BTest": class("class BTest extends Base", adds, rounds),
		},
			"The test ATest#adds is gone."},
		"overridden": {inherited, files{"test/ATest": class("class ATest extends Base", "@Test public void adds() {}")},
			"In ATest#adds, assertEquals(3, Cart.sum(1, 2)) is no longer checked."},

		"helper weakened in another file": {helped,
			files{"test/Checks": class("class Checks", "static void sum(int n) { Cart.sum(1, 2); }")},
			"In CartTest#adds, assertEquals(n, Cart.sum(1, 2)) is no longer checked."},
		"helper moved and renamed": {helped, files{
			"test/Checks": "", "test/Sums": class("class Sums",
				"static void is(int n) { assertEquals(n, Cart.sum(1, 2)); }"),
			"test/CartTest": "import static shop.Sums.is;\n" + class("class CartTest", "@Test void adds() { is(3); }"),
		}, ""},
		"helper does not parse": {
			helped, files{"test/Checks": "class Checks {{{ ("}, "unread src/test/java/shop/Checks.java",
		},

		"source moved and renamed": {plain, files{
			"main/Cart": "class Cart {}", "main/Money": "class Money { " +
				strings.Replace(round, "round", "nearest", 1) + " }",
			"test/CartTest": class("class CartTest", adds, strings.Replace(rounds, "Cart.round", "Money.nearest", 1)),
		}, ""},
		"source moved, and the expected value with it": {plain, files{
			"main/Cart": "class Cart {}", "main/Money": "class Money { " + strings.Replace(round, "0.5", "0", 1) + " }",
			"test/CartTest": class("class CartTest", adds,
				strings.Replace(rounds, "3, Cart.round", "2, Money.round", 1)),
		}, "In CartTest#rounds, assertEquals(3, Cart.round(2.6)) now checks other values."},
		"source moved to its argument, and reworded": {
			files{"main/Cart": "class Cart { int tax(Rate r, int n) { return r.of(n); } }",
				"main/Rate": "class Rate {}",
				"test/CartTest": class("class CartTest",
					"@Test void taxes() { assertEquals(3, new Cart().tax(new Rate(), 9)); }")},
			files{"main/Cart": "class Cart {}",
				"main/Rate": "class Rate { int on(int n, Cart c) { return n == 0 ? 0 : of(n); } }",
				"test/CartTest": class("class CartTest",
					"@Test void taxes() { assertEquals(3, new Rate().on(9, new Cart())); }")}, ""},
		"moved away from a fixture that stays": {files{"test/CartTest": class("class CartTest", fixture, adds, rounds)},
			files{
				"test/CartTest":  class("class CartTest", fixture, adds),
				"test/MoneyTest": class("class MoneyTest", rounds),
			}, "CartTest#rounds > MoneyTest#rounds"},
		"moved away from a fixture that goes": {files{"test/CartTest": class("class CartTest", fixture, rounds)},
			files{"test/CartTest": "", "test/MoneyTest": class("class MoneyTest", rounds)},
			"CartTest#rounds > MoneyTest#rounds\nIn CartTest#rounds, assertTrue(Cart.ok()) is no longer checked."},
		"source inlined": {files{
			"test/CartTest": class("class CartTest", rounds),
			"main/Cart":     "class Cart { static long round(double v) { return Math.max(0, v); } }",
		},
			files{
				"main/Cart":     "class Cart {}",
				"test/CartTest": class("class CartTest", strings.Replace(rounds, "Cart.round(", "Math.max(0, ", 1)),
			}, ""},
	} {
		if got := summary(compare(t, c.baseline, c.patch)); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestFollow(t *testing.T) {
	a, b, c := testedits.Test{Class: "A", Method: "a"}, testedits.Test{Class: "B", Method: "b"},
		testedits.Test{Class: "C", Method: "c"}
	r := testedits.Report{Moved: []testedits.Move{{From: a, To: b}, {From: a, To: c}}}
	if !slices.Equal(r.Follow(a), []testedits.Test{b, c}) || !slices.Equal(r.Follow(b), []testedits.Test{b}) {
		t.Errorf("a runs as %v, and b as %v", r.Follow(a), r.Follow(b))
	}
}

func TestCallsThatMultiplyAreCutOff(t *testing.T) {
	var helpers strings.Builder
	for i := range 30 {
		fmt.Fprintf(&helpers, "void f%d() { f%d(); f%[2]d(); }\n", i, i+1)
	}
	got := summary(compare(t, cartTest(junit5, "assertTrue(cart.ok());"),
		cartTest(junit5, "f0(); assertTrue(cart.ok()); | "+helpers.String())))
	if !strings.Contains(got, "past what can be followed") {
		t.Errorf("got %q", got)
	}
}
