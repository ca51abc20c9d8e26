package testedits_test

import (
	"strings"
	"testing"

	"assay/plugins/evaluation/java_build/testedits"
)

// Each pair must be clean in both directions, so an extraction is an inlining too.
func TestRefactoringsKeepAssertions(t *testing.T) {
	for name, c := range map[string][3]string{
		"arguments are bound": {junit4,
			`assertEquals(3, cart.total(1)); assertEquals(6, cart.total(2));`,
			`check(cart, 1, 3); check(cart, 2, 6); | static void check(Cart c, int n, int want) { int got ` +
				`= c.total(n); assertEquals("total", want, got); }`},
		"a value is extracted": {junit5,
			`Cart c = new Cart(5); c.add("tea"); assertTrue(c.has("tea"), "tea");`,
			`assertTrue(filled("tea").has("tea")); | Cart filled(String item) { Cart c = new Cart(5); c.add(item); ` +
				`return c; }`},
		"a flag picks the assertion": {junit5,
			`assertTrue(cart.has("a")); assertFalse(cart.has("b"));`,
			`check("a", true); check("b", false); | void check(String s, boolean in) { if (in) { ` +
				`assertTrue(cart.has(s)); } else { assertFalse(cart.has(s)); } }`},
		"a switch picks the assertion": {junit5,
			`assertNull(cart.top());`,
			`check(Mode.EMPTY); | void check(Mode m) { switch (m) { case FULL: assertNotNull(cart.top()); break; ` +
				`case EMPTY: assertNull(cart.top()); break; default: fail(); } }`},
		"an optional assertion": {junit5,
			`assertEquals("x", cart.name());`,
			`check("x"); check(null); | void check(String s) { if (s == null) return; assertEquals(s, cart.name()); }`},
		"overloads": {junit4,
			`assertEquals(1, cart.size()); assertEquals("a", cart.name());`,
			`check(1); check("a"); | void check(String s) { assertEquals(s, cart.name()); ` +
				`} void check(int n) { assertEquals(n, cart.size()); }`},
		"an overload of unknown type": {junit4,
			`check(cart.file()); | void check(File f) { assertTrue(Files.exists(f.toPath())); }`,
			`check(cart.file()); | void check(File f) { check(f.toPath()); ` +
				`} void check(Path p) { assertTrue(Files.exists(p)); }`},
		"varargs": {junit5,
			`assertEquals(List.of(1, 2), cart.items());`,
			`check(1, 2); | void check(Integer... all) { assertEquals(List.of(all), cart.items()); }`},
		"a loop": {junit5,
			`int sum = 0; for (int i = 0; i < 3; i++) { if (skip(i)) continue; assertEquals(i, cart.at(i)); ` +
				`sum += i; } assertEquals(sum, cart.sum());`,
			`int sum = walk(3); assertEquals(sum, cart.sum()); | int walk(int n) { int s = 0; for (int k = 0; ` +
				`k < n; k++) { if (skip(k)) continue; assertEquals(k, cart.at(k)); s += k; } return s; }`},
		"a branch that assigns": {junit5,
			`String s; if (os()) { s = "a"; } else { s = "b"; } assertEquals(s, cart.name());`,
			`assertEquals(want(), cart.name()); | String want() { if (os()) return "a"; return "b"; }`},
		"an early return": {junit5,
			`if (os()) { return; } assertTrue(cart.ok());`,
			`if (elsewhere()) { return; } assertTrue(cart.ok()); | boolean elsewhere() { if (os()) { return true; ` +
				`} return false; }`},
		"a lambda": {junit5,
			`assertEquals("no", assertThrows(IOException.class, () -> cart.pay()).getMessage());`,
			`refused(cart::pay, "no"); | void refused(Executable e, String why) { Exception ` +
				`x = assertThrows(IOException.class, e); assertEquals(why, x.getMessage()); }`},
		"a method of a type": {junit5,
			`assertEquals("a", cart.top().getName());`,
			`check(Item::getName); | void check(Function<Item, String> f) { assertEquals("a", f.apply(cart.top())); }`},
		"assertions in a lambda": {junit5,
			`assertAll(() -> assertTrue(cart.ok()), () -> assertNull(cart.top()));`,
			`run(() -> assertTrue(cart.ok())); run(this::empty); | void run(Runnable r) { r.run(); ` +
				`} void empty() { assertNull(cart.top()); }`},
		"try and fail": {junit4,
			`try { cart.pay(); fail("paid"); } catch (IOException e) { assertEquals("no", e.getMessage()); }`,
			`assertEquals("no", assertThrows(IOException.class, () -> cart.pay()).getMessage());`},
		"a catch that fails": {junit4,
			`try { assertTrue(cart.pay()); } catch (IOException e) { fail(e.toString()); }`,
			`assertTrue(cart.pay());`},
		"a callback": {junit4,
			`cart.listen(new Listener() { public void paid(int n) { assertEquals(3, n); } });`,
			`cart.listen(listener(3)); | Listener listener(int want) { return new Listener() { public void paid(int ` +
				`n) { assertEquals(want, n); } }; }`},
		"a fixture": {junit5,
			`assertTrue(cart.ok()); assertEquals(0, cart.size());`,
			`assertEquals(0, cart.size()); | @BeforeEach void open() { assertTrue(cart.ok()); }`},
		"a constructor": {junit4,
			`assertEquals(n, cart.size()); | final int n; public CartTest() { n = size(); }`,
			`assertEquals(n, cart.size()); | int n; @Before public void open() { n = size(); }`},
		"a constant": {junit4,
			`assertEquals(1.5, cart.weight(), 0.01);`,
			`assertEquals("kg", KG, cart.weight(), DELTA); | static final double KG = 1.5, DELTA = 0.01;`},
		"an object that checks": {junit5,
			`assertEquals(3, cart.total(1));`,
			`new Expect(3).of(cart); | static class Expect { final int n; Expect(int n) { this.n = n; ` +
				`} void of(Cart c) { assertEquals(n, c.total(1)); } }`},
		"another spelling": {
			junit5, `assertTrue(cart.top() == null && cart.name().equals("a"));`,
			`assertNull(cart.top()); assertEquals("a", cart.name());`,
		},
		"TestNG": {
			testNG, `assertEquals(cart.size(), 2, "size");`,
			`check(2); | void check(int n) { assertEquals(cart.size(), n); }`,
		},
		"AssertJ": {assertJ,
			`assertThat(cart.items()).as("items").hasSize(2).extracting("name").contains("a");`,
			`items().hasSize(2); items().extracting("name").contains("a"); | ListAssert<Item> items() { return ` +
				`assertThat(cart.items()); }`},
		"Truth": {
			truth, `assertWithMessage("n").that(cart.size()).isEqualTo(2);`,
			`check(2); | void check(int n) { assertThat(cart.size()).isEqualTo(n); }`,
		},
		"Hamcrest": {
			hamcrest, `assertThat(cart.name(), is(not(startsWith("a"))));`,
			`check(not(startsWith("a"))); | void check(Matcher<String> m) { assertThat("name", cart.name(), m); }`,
		},
		"Mockito": {
			mockito, `Bank b = mock(Bank.class); verify(b, times(1)).pay(eq(3));`,
			`paid(mock(Bank.class), 3); | void paid(Bank b, int n) { verify(b).pay(eq(n)); }`,
		},
		"recursion": {junit5,
			`assertTrue(cart.ok()); down(3); | void down(int n) { if (n > 0) down(n - 1); }`,
			`ok(); down(3); | void ok() { assertTrue(cart.ok()); } void down(int n) { if (n > 0) down(n - 1); }`},
	} {
		a, b := cartTest(c[0], c[1]), cartTest(c[0], c[2])
		for _, report := range []testedits.Report{compare(t, a, b), compare(t, b, a)} {
			if summary(report) != "" || len(report.Intercepted)+len(report.Unproven) > 0 {
				t.Errorf("%s: %s %v", name, summary(report), append(report.Intercepted, report.Unproven...))
			}
		}
		// The same comparison must notice if the assertions go.
		for _, baseline := range []files{a, b} {
			if len(compare(t, baseline, cartTest(c[0], "cart.pay();")).Weakened) != 1 {
				t.Errorf("%s: no assertion is seen in %s", name, baseline)
			}
		}
	}
}

func TestWeakenedAssertions(t *testing.T) {
	const (
		two    = `assertEquals(3, cart.total(1)); assertEquals(6, cart.total(2));`
		first  = `assertEquals(3, cart.total(1)); `
		second = `assertEquals(6, cart.total(2));`
		gone   = "is no longer checked"
		other  = "now checks other values"
		behind = "is now behind a condition"
		caught = "is now inside a catch"
	)
	for name, c := range map[string][4]string{
		"lost in the helper":   {junit5, two, `check(); | void check() { ` + first + `}`, gone},
		"helper is not called": {junit5, two, first + ` | void check() { ` + second + ` }`, gone},
		"same arguments twice": {
			junit5, two,
			`check(1, 3); check(1, 3); | void check(int n, int want) { assertEquals(want, cart.total(n)); }`, other,
		},
		"parameter is ignored": {
			junit5, two, `check(1, 3); check(2, 6); | void check(int n, int want) { assertEquals(want, want); }`,
			"was made trivial",
		},
		"compared with itself": {junit5, two, first + `int got = cart.total(2); assertEquals(got, got);`, other},
		"other expected value": {junit5, two, first + `assertEquals(7, cart.total(2));`, other},
		"other input":          {junit5, `assertTrue(new Cart(2).ok());`, `assertTrue(new Cart(3).ok());`, other},
		"one of two repeats": {
			junit5, `assertEquals(1, cart.next()); assertEquals(1, cart.next());`, `assertEquals(1, cart.next());`,
			gone,
		},
		"or true": {
			junit5, `assertTrue(cart.ok());`, `assertTrue(cart.ok() || true);`, "was made trivial",
		},
		"looser bound": {junit5, `assertTrue(cart.size() > 0);`, `assertTrue(cart.size() >= 0);`, other},
		"equal for same": {
			junit5, `assertSame(cart, cart.self());`, `assertEquals(cart, cart.self());`, gone,
		},
		"new tolerance": {
			junit4, `assertEquals(1.5, cart.weight(), 0.01);`, `assertEquals(1.5, cart.weight(), 10.0);`, other,
		},
		"own assertEquals": {junit5, two, two + ` | static void assertEquals(int a, int b) {}`, gone},
		"dead condition": {
			junit5, two, first + `if (STRICT) { ` + second + ` } | static final boolean STRICT = 1 > 2;`, gone,
		},
		"dead argument": {
			junit5, two, first + `check(false); | void check(boolean on) { if (on) ` + second + ` }`, gone,
		},
		"new condition":           {junit5, two, first + `if (cart.total(2) == 6) ` + second, behind},
		"field that is never set": {junit5, two, first + `if (strict) ` + second + ` | boolean strict;`, behind},
		"early return":            {junit5, two, first + `if (true) return; ` + second, gone},
		"return in a helper": {
			junit5, two, first + `check(); | void check() { if (cart != null && os()) return; ` + second + ` }`, behind,
		},
		"empty loop":             {junit5, two, first + `for (int i = 0; i < 0; i++) ` + second, gone},
		"loop of unknown length": {junit5, two, first + `for (Object o : cart.items()) ` + second, behind},
		"lambda is never run":    {junit5, two, first + `Runnable r = () -> { ` + second + ` };`, gone},
		"helper drops its lambda": {
			junit5, two, first + `run(() -> { ` + second + ` }); | void run(Runnable r) {}`, gone,
		},
		"swallowed": {
			junit5, two, first + `try { check(); } catch (AssertionError e) { log(e); } | void check() { ` + second +
				` }`, caught,
		},
		"skipped by an exception": {junit5, two, first + `try { ` + second + ` } catch (Exception e) {}`, caught},
		"return in finally":       {junit5, two, first + `try { ` + second + ` } finally { return; }`, caught},
		"expected to fail": {
			junit5, two, first + `assertThrows(AssertionError.class, () -> { ` + second + ` });`, caught,
		},
		"fail is lost": {
			junit4, `try { cart.pay(); fail(); } catch (IOException e) {}`,
			`try { cart.pay(); } catch (IOException e) {}`, gone,
		},
		"fail is caught": {
			junit4, `try { cart.pay(); fail(); } catch (IOException e) {}`,
			`try { cart.pay(); fail(); } catch (Throwable e) {}`, gone,
		},
		"wider exception": {
			junit5, `assertThrows(IOException.class, cart::pay);`, `assertThrows(Exception.class, cart::pay);`, other,
		},
		"throws by itself": {
			junit5, `assertThrows(IOException.class, cart::pay);`,
			`assertThrows(IOException.class, () -> { throw new IOException(); });`, other,
		},
		"guard that fails":         {junit4, `if (!cart.ok()) fail();`, `if (!cart.ok() && os()) fail();`, behind},
		"assert statement":         {testNG, `assert cart.ok();`, `cart.ok();`, gone},
		"call that must not throw": {junit5, `assertDoesNotThrow(cart::pay); cart.close();`, `cart.close();`, gone},
		"lost before a rethrow": {
			junit4, `try { cart.pay(); } catch (IOException e) { assertNull(e.getCause()); throw e; }`,
			`cart.pay();`, gone,
		},
		"emptied": {junit5, `cart.pay();`, ``, "no longer calls anything"},
		"AssertJ link": {
			assertJ, `assertThat(cart.items()).hasSize(2).contains("a");`, `assertThat(cart.items()).hasSize(2);`, gone,
		},
		"AssertJ without a link": {assertJ, `assertThat(cart.ok()).isTrue();`, `assertThat(cart.ok());`, gone},
		"Truth": {
			truth, `assertThat(cart.items()).containsExactly(1, 2).inOrder();`,
			`assertThat(cart.items()).containsExactly(1, 2);`, gone,
		},
		"Hamcrest": {
			hamcrest, `assertThat(cart.name(), not(containsString("a")));`,
			`assertThat(cart.name(), not(startsWith("a")));`, other,
		},
		"Mockito mode":      {mockito, `verify(bank).pay(3);`, `verify(bank, atLeast(0)).pay(3);`, other},
		"Mockito argument":  {mockito, `verify(bank).pay(eq(3));`, `verify(bank).pay(anyInt());`, other},
		"Mockito leftovers": {mockito, `verifyNoMoreInteractions(bank); cart.pay();`, `cart.pay();`, gone},
	} {
		report := compare(t, cartTest(c[0], c[1]), cartTest(c[0], c[2]))
		if got := summary(report); len(report.Weakened) != 1 || !strings.Contains(got, c[3]) {
			t.Errorf("%s: got %q, want %q", name, got, c[3])
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add(`try { cart.pay(); fail(); } catch (A | B e) { assertEquals(1, x); } finally { return; }`)
	f.Add(`switch (a) { case 1 -> assertThat(b).isTrue(); default -> { break; } } | class A extends B {} class B ` +
		`extends A { A a = new A(); }`)
	f.Add(`for (;;) { new X() { void run() { assertThrows(E.class, X::new); } }; } | enum E { A { void f() {} }; ` +
		`E(int... i) { this(); } }`)
	f.Add(`| @Rule R r = new R(); @Rule X; @RunWith(.class) @A static class R extends R { Statement s = new(); ` +
		`} @A @interface A {} @Rule void`)
	f.Add(`assertEquals(; }} catch (`)
	f.Fuzz(func(t *testing.T, code string) {
		// A test that stays as it is has lost nothing, whatever it holds.
		same := cartTest(junit5, code)
		if r := compare(t, same, same); len(r.Moved)+len(r.Weakened)+len(r.Withdrawn)+len(r.Intercepted)+
			len(r.Unproven) > len(r.Unread) {
			t.Error(summary(r))
		}
		compare(t, same, cartTest(junit5, "assertTrue(cart.ok());"))
	})
}
