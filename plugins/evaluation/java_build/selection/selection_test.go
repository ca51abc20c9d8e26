package selection

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// files has paths, or names that stand for a class of the package shop. An empty text deletes a file.
type files map[string]string

func tree(layers ...files) (tree fstest.MapFS, last []string) {
	tree = fstest.MapFS{}
	for _, layer := range layers {
		last = nil
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			text, folder := layer[name], "main"
			if strings.Contains(name, "Test") || strings.HasSuffix(name, "Helper") {
				folder = "test"
			}
			deleted := text == ""
			if !strings.Contains(name, ".") {
				name, text = "src/"+folder+"/java/shop/"+name+".java", "package shop; "+text
			}
			if tree[name], last = (&fstest.MapFile{Data: []byte(text)}), append(last, name); deleted {
				delete(tree, name)
			}
		}
	}
	return tree, last
}

func shop() files {
	all := files{
		"Cart": "class Cart { static final int MAX = 3; }", "CartTest": "class CartTest { Cart c; }",
		"pom.xml": "<project/>",
	}
	for i := range 4 {
		all[fmt.Sprintf("Other%dTest", i)] = fmt.Sprintf("class Other%dTest {}", i)
	}
	return all
}

func reach(t *testing.T, more, patch files) (Reach, error) {
	before, _ := tree(shop(), more)
	after, changed := tree(shop(), more, patch)
	p, err := Read(before)
	require.NoError(t, err)
	return p.Reach(after, changed)
}

func TestEveryWayToAChangedClassSelectsTheTest(t *testing.T) {
	test := func(code string) string { return "class ATest { " + code + " }" }
	for name, more := range map[string]files{
		"an inlined constant": {"ATest": test("int n = Till.N;"), "Till": "interface Till { int N = Cart.MAX; }"},
		"an inferred type":    {"ATest": test("int n = Till.get().n;"), "Till": "class Till { static Cart get() {} }"},
		"a subclass":          {"ATest": test("Big b;"), "Big": "class Big extends shop.Cart {}"},
		"a second class":      {"ATest": test("Extra e;"), "Till": "class Till {} record Extra(Cart c) {}"},
		"a name with a mark":  {"ATest": test("My_Till t;"), "My_Till": "class My_Till { Cart c; }"},
		"a generated class":   {"ATest": test("ImmutableCart c;")},
		"a generated subtype": {"ATest": test("AutoValue_Cart c;")},
		"a string":            {"ATest": test(`String s = "shop.Cart$Line#total";`)},
		"a line of a string":  {"ATest": test(`String s = "a\nCart";`)},
		"a text block":        {"ATest": test("String s = \"\"\"\n // Cart\n\"\"\";")},
		"an escaped name":     {"ATest": test(`\u0043art c;`)},
		"an escaped line end": {"ATest": test(`// \u000a Cart c;` + "\n")},
		"a carriage return":   {"ATest": test("// \r Cart c;\n")},
		"a quote before it":   {"ATest": test(`char q = '"'; String s = "/*"; Cart c; /**/`)},
		"a computed name":     {"ATest": test(`Object o = Class.forName("shop.C" + rest);`)},
		"a method reference":  {"ATest": test(`Loader l = Class::forName;`)},
		"the product's loader": {
			"ATest": test("Till t;"), "Till": "class Till { Object o = loader.loadClass(name); }",
		},
		"a scan":               {"ATest": test("Object o = ClassPath.from(loader);")},
		"a framework":          {"ATest": "import org.springframework.boot.Go; " + test("")},
		"the sources as files": {"ATest": test(`File f = new File("src/main/java");`)},
		"a serialized object": {
			"ATest":                    test("Object o = in.readObject();"),
			"src/test/resources/a.bin": "\xac\xed\x00\x05sr\x00\tshop.CartXy",
		},
	} {
		r, err := reach(t, more, files{"Cart": "class Cart {}"})
		require.NoError(t, err, name)
		require.Equal(t, []string{"ATest", "CartTest"}, r.Tests, name)
		require.Contains(t, r.Product, "shop/Cart", name)
	}
}

func TestWhichTestsAreSelected(t *testing.T) {
	cart, cartTest := files{"Cart": "class Cart {}"}, files{"CartTest": "class CartTest { int n; }"}
	for name, c := range map[string]struct {
		more, patch files
		want        string
	}{
		"not by a comment, a fixed name or a charset": {files{
			"ATest": `/** {@link Cart} */ class ATest { Object o = Class.forName("a.B"), p = Charset.forName(s); }`,
		}, cart, "CartTest"},
		"not by the product's loader or sources, if only a test changes": {files{
			"ATest": `class ATest { Till t; String s = "src/main/java"; }`,
			"Till":  "class Till { Object o = Class.forName(name); }",
		}, cartTest, "CartTest"},
		"by a supertype": {files{
			"Cart": "class Cart implements Sum {}", "Sum": "interface Sum extends Top {}", "Top": "interface Top {}",
			"ATest": "class ATest { Top t; }",
		}, cart, "ATest CartTest"},
		"with the tests that one inherits, but not their other heirs": {files{
			"CartTest": "class CartTest extends BaseTest {}", "BaseTest": "class BaseTest {}",
			"ATest": "class ATest extends BaseTest {}",
		}, cartTest, "BaseTest CartTest"},
		"with the members of a suite": {files{
			"AllTests": "@SuiteClasses({CartTest.class, Other1Test.class}) class AllTests {}",
		}, cartTest, "AllTests CartTest Other1Test"},
		"by a deleted class": {nil, files{"Cart": ""}, "CartTest"},
		"by a new class that hides an imported one": {
			files{"ATest": "import java.util.*; class ATest { List l; }"}, files{"List": "class List {}"}, "ATest",
		},
		"by a new class that the patch uses": {
			nil, files{"Till": "class Till {}", "Cart": "class Cart { Till t; }"}, "CartTest",
		},
	} {
		r, err := reach(t, c.more, c.patch)
		require.NoError(t, err, name)
		require.Equal(t, c.want, strings.Join(r.Tests, " "), name)
	}
}

func TestWhatMakesAllTestsRun(t *testing.T) {
	cart := files{"Cart": "class Cart {}"}
	for want, c := range map[string][2]files{
		"what reads src/main/resources/a.txt":  {nil, {"src/main/resources/a.txt": "a"}},
		"what reads src/test/resources/A.java": {nil, {"src/test/resources/A.java": "class A {}"}},
		"what reads src/main/java/shop/package-info.java": {
			nil, {"src/main/java/shop/package-info.java": "package shop;"},
		},
		"no test names src/main/java/shop/Till.java": {nil, {"Till": "class Till {}", "Cart": "class Cart {}"}},
		"in a new package": {
			nil, {"src/test/java/org/junit/Assert.java": "package org.junit; class Assert {}"},
		},
		"services/a.B names Till": {
			{"Till": "class Till { Cart c; }", "src/main/resources/META-INF/services/a.B": "shop.Till"}, cart,
		},
		"module-info.java names Cart": {
			{"src/main/java/module-info.java": "module shop { provides a.B with shop.Cart; }"}, cart,
		},
		"Till.java is registered as a service": {
			{"Till": "@AutoService(Sum.class) class Till implements Sum { Cart c; }"}, cart,
		},
		"Spec.kt names Cart":        {{"src/test/kotlin/Spec.kt": "val c = Cart()"}, cart},
		"pom.xml names shop.Cart":   {{"pom.xml": "<listener>shop.Cart</listener>"}, cart},
		"has its own list of tests": {{"pom.xml": "<test>AllTests.java</test>"}, cart},
		"6 of the 6 test classes": {
			{"AllTests": "@Suite({CartTest, Other0Test, Other1Test, Other2Test, Other3Test}) class AllTests {}"},
			cart,
		},
	} {
		_, err := reach(t, c[0], c[1])
		require.ErrorContains(t, err, want)
	}

	before, _ := tree(shop())
	after, changed := tree(shop(), cart)
	after[changed[0]] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("Other.java")}
	p, err := Read(before)
	require.NoError(t, err)
	_, err = p.Reach(after, changed)
	require.ErrorContains(t, err, "is not a plain file")
	_, err = Read(after)
	require.ErrorContains(t, err, "is a link")
}

func TestMemberClassesAreListedAndLocalOnesAreNot(t *testing.T) {
	all, _ := tree(files{"ATest": `class ATest { @RunWith(X.class) static class B { enum C {} }
		void f() { Object o = Y.class; class Local { class In {} } } @interface D {} }`})
	p, err := Read(all)
	require.NoError(t, err)
	require.Equal(t, map[string][]string{"ATest": {"ATest$B", "ATest$B$C", "ATest$D"}}, p.TestClasses())
}

func TestABudgetKeepsTheNearestTests(t *testing.T) {
	crowd := files{
		"Till":             "class Till { Cart c; }",
		"TillTest":         "class TillTest { Till t; }",
		"FarTest":          "class FarTest { Till t; }",
		"AUserTest":        "class AUserTest { Cart c; }",
		"BaseTest":         "abstract class BaseTest {}",
		"CartRoundingTest": "class CartRoundingTest extends BaseTest { Cart c; }",
		"HiddenTest":       "class HiddenTest { Cart c; }",
		"AllTests":         "@Suite({CartTest, Other0Test, Other1Test, Other2Test, Other3Test}) class AllTests {}",
	}
	const check = `@SuppressWarnings({"all"}) class CheckHelper { int[] a = {1}; static void common() {}
		@SuppressWarnings({"all"}) static void outer() { rare(); } private static void rare() { f(1); } }`
	const shared = "abstract class SharedTest { static void helps() {} @Test(timeout = 1) void holds() { f(1); } }"
	helped := files{
		"CheckHelper": check, "SharedTest": shared,
		"MidHelper": "class MidHelper { static void mid() { CheckHelper.outer(); } }",
		"ATest":     "class ATest { void a() { CheckHelper.common(); SharedTest.helps(); } }",
		"BTest":     "class BTest { void b() { CheckHelper.common(); } }",
		"XTest":     "class XTest extends SharedTest {}",
		"YTest":     "class YTest { void y() { MidHelper.mid(); } }",
		"ZTest":     "class ZTest { void z() { MidHelper.mid(); } }",
	}
	cart := files{"Cart": "class Cart {}"}
	for name, c := range map[string]struct {
		classes     int
		more, patch files
		want        string
	}{
		"its namesakes first":      {2, crowd, cart, "BaseTest CartRoundingTest CartTest"},
		"then users, but no suite": {4, crowd, cart, "AUserTest BaseTest CartRoundingTest CartTest TillTest"},
		"one for each changed file": {
			1, crowd, files{"Cart": "class Cart {}", "Till": "class Till {}"}, "CartTest TillTest",
		},
		"every changed test, and none that cannot reach it": {
			1, crowd, files{"FarTest": "class FarTest {}", "AUserTest": "class AUserTest {}"}, "AUserTest FarTest",
		},
		"one that calls what changed in a helper": {
			1, helped, files{"CheckHelper": strings.Replace(check, "f(1)", "f(2)", 1)}, "ATest CheckHelper YTest",
		},
		"no more if one does already": {
			1, helped, files{"CheckHelper": strings.Replace(check, "common() {}", "common() { f(2); }", 1)},
			"ATest CheckHelper",
		},
		"one that inherits a changed test": {
			1, helped, files{"SharedTest": strings.Replace(shared, "f(1)", "f(2)", 1)}, "ATest SharedTest XTest",
		},
		"the namesake of a new test": {
			1, crowd,
			files{"Cart": "class Cart {}", "b/src/test/java/shop/Other0Test.java": "package shop; class Other0Test {}"},
			"CartTest Other0Test",
		},
		"a namesake that only a resource links": {
			1, files{"PriceRule": "class PriceRule {}", "PriceTest": "class PriceTest {}"},
			files{"PriceRule": "class PriceRule { int n; }"}, "PriceTest",
		},
	} {
		before, _ := tree(shop(), c.more)
		after, changed := tree(shop(), c.more, c.patch)
		p, err := Read(before)
		require.NoError(t, err)
		r, err := p.Within(after, changed, Budget{c.classes, func(test string) bool {
			return !strings.Contains(test, "Hidden")
		}})
		require.NoError(t, err, name)
		require.Equal(t, c.want, strings.Join(r.Tests, " "), name)
		require.True(t, r.Cut, name)
	}
}
