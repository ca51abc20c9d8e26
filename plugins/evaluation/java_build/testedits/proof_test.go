package testedits_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/sdk"
)

// Each edit could hide a break, and leaves every assertion in its place.
func TestEditsThatAreNotShownToFollow(t *testing.T) {
	const (
		total = " assertEquals(3, cart.total()); "
		rows  = `| @ParameterizedTest @MethodSource("rows") void each(int n, int want) { assertEquals(want,` +
			` cart.total(n)); } `
		each = `| @ParameterizedTest @Source void each(Row r) { assertEquals(r.want, cart.total()); } `
	)
	for name, c := range map[string][3]string{
		"a row's value": {
			rows + "static Stream<Arguments> rows() { return Stream.of(of(1, 3), of(2, 6)); }", "of(2, 6)", "of(2, 7)",
		},
		"two rows' values": {
			rows + "static Stream<Arguments> rows() { return Stream.of(of(1, 3), of(2, 6)); }", "3), of(2, 6",
			"6), of(2, 3",
		},
		"other rows": {
			rows + "static Object rows() { return of(1, 3); } static Object easy() { return of(0, 0); }", `"rows"`,
			`"easy"`,
		},
		"a row that is collected": {
			rows + "static List<Object> rows() { List<Object> all = new ArrayList<>(); all.add(of(1, 3)); " +
				"return all; }", "1, 3", "1, 4",
		},
		"JUnit 4's parameters": {
			"assertEquals(want, cart.total()); | int want; @Parameters static Object[] data() { return new " +
				"Object[] {3}; }", "{3}", "{4}",
		},
		"a text block of rows": {
			strings.Replace(each, "@Source", "@CsvSource(textBlock = \"\"\"\n1, 3\n\"\"\")", 1), "1, 3", "1, 4",
		},
		"an enum's rows": {
			strings.Replace(each, "@Source", "@EnumSource", 1) +
				"enum Row { A(3); int want; Row(int w) { want = w; } }", "A(3)", "A(4)",
		},
		"a provider's class": {
			strings.Replace(each, "@Source", "@ArgumentsSource(P.class)", 1) +
				"static class P { public Object provideArguments(Context c) { return of(3); } }", "of(3)", "of(4)",
		},
		"a constant in a map": {
			`assertEquals(WANT.get("a"), cart.total()); | static final Map WANT = new HashMap(); ` +
				`static { WANT.put("a", 3); }`, `, 3)`, `, 4)`,
		},
		"another class's constant": {
			`assertEquals(K.WANT, cart.total()); | static class K { static final int WANT; static { WANT = 3; } }`,
			`= 3`, `= 4`,
		},
		"a double brace": {`assertEquals(new HashMap() {{ put("a", 3); }}, cart.map());`, "3", "4"},
		"an array's element": {
			"int[] want = new int[1]; want[0] = 3; assertArrayEquals(want, cart.all());", "= 3", "= 4",
		},
		"a set-up call's value":     {"cart.add(3);" + total, "add(3)", "add(4)"},
		"a set-up call is gone":     {"cart.add(3); cart.discount();" + total, "cart.discount();", ""},
		"one of two is gone":        {"cart.add(3); cart.add(3);" + total, "cart.add(3); ", ""},
		"a set-up call is new":      {"cart.add(3);" + total, "add(3);", "add(3); cart.repair();"},
		"one whose value is unused": {"cart.add(3);" + total, "add(3);", "add(3); int n = cart.repair();"},
		"one inside a message":      {"assertTrue(cart.ok()); " + total, "ok()", `ok(), "" + cart.repair()`},
		"set-up comes too late": {
			"cart.discount();" + total, "cart.discount();" + total, total + "cart.discount();",
		},
		"set-up is optional":      {"cart.discount();" + total, "cart.discount();", "if (os()) cart.discount();"},
		"a failure is swallowed":  {"cart.pay();", "cart.pay();", "try { cart.pay(); } catch (Exception e) {}"},
		"a fixture":               {total + "| @BeforeEach void fill() { cart.add(3); }", "add(3)", "add(4)"},
		"a field of the source":   {"Cart.rate = 1;" + total, "= 1", "= 2"},
		"a new test that repairs": {total + "| int n;", "int n;", "@Test void first() { Cart.setRate(1); }"},
		"a stub":                  {"when(bank.rate()).thenReturn(1);" + total, "(1)", "(2)"},
		"a fake": {
			"cart.use(new Bank() { public int rate() { return 1; } });" + total, "return 1", "return 2",
		},
		"a fake's field": {
			"Fake f = new Fake(); f.n = 1; cart.use(f);" + total +
				"| static class Fake implements Bank { int n; @Override public int rate() { return n; } }", "n = 1",
			"n = 2",
		},
		"two branches":        {"assertEquals(os() ? 3 : 4, cart.total());", "3 : 4", "4 : 3"},
		"an input is dropped": {"assertEquals(3, Cart.of(1).with(2).total());", ".with(2)", ""},
		"an annotation":       {`| @Test @DefaultLocale("fr") void local() {` + total + "}", `"fr"`, `"en"`},
		"a record's compact constructor": {
			"assertEquals(3, cart.total(new Row(1).n())); | record Row(int n) { Row { n = n * 2; } }", "n * 2", "n * 3",
		},
		"a value becomes rows": {
			"| @Test void one() {" + total + "}", "@Test void one() { assertEquals(3,", `static int[] rows() ` +
				`{ return new int[] {4}; } @ParameterizedTest @MethodSource("rows") void one(int n) { assertEquals(n,`,
		},
	} {
		require.Contains(t, c[0], c[1], name)
		before := cartTest(junit5, " "+c[0])
		r := compare(t, before, cartTest(junit5, " "+strings.Replace(c[0], c[1], c[2], 1)))
		if len(r.Weakened)+len(r.Withdrawn)+len(r.Unproven) == 0 {
			t.Errorf("%s: nothing is reported", name)
		}
		if r := compare(t, before, cartTest(junit5, "/* as it was */ "+c[0])); len(r.Unproven) > 0 {
			t.Errorf("%s: with no edit, %v", name, r.Unproven)
		}
	}
}

func TestATestMustStillCallTheSameSource(t *testing.T) {
	const right, wrong = "{ return a.n - b.n; }", "{ return b.n - a.n; }"
	source := func(class, methods string) string { return "class " + class + " { " + methods + " }" }
	test := func(call string) string {
		return junit5 +
			"class CartTest { @Test void gaps() { Item x = new Item(1), y = new Item(4); assertEquals(3, " + call +
			"); } }"
	}
	gap := func(name, body string) string { return "static int " + name + "(Item a, Item b) " + body }
	baseline := files{"main/Cart": source("Cart", gap("gap", right)), "test/CartTest": test("Cart.gap(y, x)")}
	for name, c := range map[string]struct {
		patch files
		want  string
	}{
		"renamed": {
			files{"main/Cart": source("Cart", gap("span", right)), "test/CartTest": test("Cart.span(y, x)")}, "",
		},
		"renamed and reworded": {
			files{
				"main/Cart":     source("Cart", gap("span", "{ return -b.n + a.n; }")),
				"test/CartTest": test("Cart.span(y, x)"),
			}, "",
		},
		"moved, with a delegate": {files{
			"main/Cart": source("Cart", gap("gap", "{ return Items.span(a, b); }")), "main/Items": source("Items",
				gap("span", right)), "test/CartTest": test("Items.span(y, x)"),
		}, ""},
		"a copy is tested": {
			files{
				"main/Cart":     source("Cart", gap("gap", wrong)+gap("old", right)),
				"test/CartTest": test("Cart.old(y, x)"),
			}, "Cart.gap(y, x)",
		},
		"a namesake is tested": {files{
			"main/Cart": source("Cart", gap("gap", wrong)), "main/Items": source("Items", gap("gap", right)),
			"test/CartTest": test("Items.gap(y, x)"),
		}, "no longer reaches Cart.gap"},
		"a copy among the tests comes first": {
			files{"main/Cart": source("Cart", gap("gap", wrong)), "test/Cart": baseline["main/Cart"]}, "Cart.gap(y, x)",
		},
		"arguments suit the break": {
			files{"main/Cart": source("Cart", gap("gap", wrong)), "test/CartTest": test("Cart.gap(x, y)")},
			"Cart.gap(y, x)",
		},
	} {
		r := compare(t, baseline, c.patch)
		require.Empty(t, summary(r), name)
		if c.want == "" {
			require.Empty(t, r.Unproven, name)
		} else {
			require.Len(t, r.Unproven, 1, name)
			require.Contains(t, r.Unproven[0].Message, c.want, name)
		}
	}
}

func TestAFileThatIsTooLargeStillNamesOthers(t *testing.T) {
	helper := func(want string) string {
		return junit5 + "class Checks { static void sum(int n) { assertEquals(" + want + ", n); } }"
	}
	large := junit5 + "class CartTest { @Test void adds() { Checks.sum(Cart.sum()); } }" + strings.Repeat("\n", 1<<20)
	r := compare(t, files{"test/Checks": helper("3"), "test/CartTest": large}, files{"test/Checks": helper("n")})
	require.Equal(t, []string{pathOf("test/CartTest")}, r.Unread)
	require.Contains(t, r.Unproven, testedits.Finding{
		File: pathOf("test/CartTest"), Line: 1, Message: pathOf("test/CartTest") + " cannot be read.",
	})
}

func TestATestMovesWithItsResourceAndRows(t *testing.T) {
	class := func(name, resource string) string {
		return junit5 + "class " + name +
			" { @ParameterizedTest @MethodSource void labels(int n) { assertEquals(read(" + name +
			`.class.getResourceAsStream("` + resource +
			`")), Cart.label(n)); } static int[] labels() { return new int[] {1}; } }`
	}
	const from, to = "src/test/resources/cart/label.txt", "src/test/resources/prices/label.txt"
	for resource, want := range map[string]int{"/prices/label.txt": 0, "/prices/other.txt": 1} {
		before, after := files{"test/CartTest": class("CartTest", "/cart/label.txt")}.write(t), files{
			"test/PricesTest": class("PricesTest", resource),
		}.write(t)
		for _, file := range []string{filepath.Join(before, from), filepath.Join(after, to)} {
			require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
			require.NoError(t, os.WriteFile(file, []byte("1.00"), 0o644))
		}
		r, err := testedits.Compare(t.Context(), before, after, []sdk.Change{
			{Path: from, Status: sdk.Deleted}, {Path: to, Status: sdk.Added}, {Path: pathOf("test/CartTest")},
			{Path: pathOf("test/PricesTest")},
		})
		require.NoError(t, err)
		require.Len(t, append(r.Weakened, r.Unproven...), want, resource)
	}
}

func TestAChoiceCanBeExtractedFromABranch(t *testing.T) {
	const choice = `if (os()) { s = "a"; } else { s = "b"; }`
	test := func(code, members string) files {
		return cartTest(junit5, `String s = null; if (big()) { `+code+` } assertEquals(s, cart.name()); | `+members)
	}
	helper := "String pick(String s) { " + choice + " return s; }"
	require.Empty(t, compare(t, test(choice, ""), test("s = pick(s);", helper)).Unproven)
	swapped := strings.Replace(helper, "os()", "!os()", 1)
	require.NotEmpty(t, compare(t, test(choice, ""), test("s = pick(s);", swapped)).Unproven)
}
