package replay_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/cut/replay"
	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/lang"
	"assay/plugins/lang/java"
	"assay/plugins/lang/languages"
)

func TestAMovedTestRunsAsItDid(t *testing.T) {
	const (
		folder = "src/test/java/shop/"
		junit3 = "package shop;\n\nimport junit.framework.TestCase;\n\n"
		junit4 = "package shop;\n\nimport static org.junit.Assert.*;\n\nimport org.junit.*;\n\n"
		junit5 = "package shop;\n\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\n" +
			"import org.junit.jupiter.params.ParameterizedTest;\n" +
			"import org.junit.jupiter.params.provider.MethodSource;\n\n"
		helpers = " Cart cart; private int total() { return cart.total(LIMIT); } private static final int LIMIT = 9; "
		fixture = "@Before public void fill() { cart = new Cart(2); }"
		check   = "() { assertEquals(3, total()); } "
		cart4   = junit4 + "public class CartTest {" + helpers + fixture + "@Test public void sums" + check +
			"@Test public void other() {} }"
	)
	for name, c := range map[string]struct {
		test, home string
		parent     files
	}{
		"beside the same fixture": {"sums", "TillTest", files{
			"CartTest": cart4, "TillTest": junit4 + "public class TillTest { Cart cart; " + fixture + " }",
		}},
		"not beside another": {"sums", "CartSumsTest", files{
			"CartTest": cart4,
			"TillTest": junit4 + "public class TillTest { Cart cart; " + strings.Replace(fixture, "2", "5", 1) + " }",
			"AllTests": junit4 + "@RunWith(Suite.class) @SuiteClasses({CartTest.class}) public class AllTests {}",
		}},
		"JUnit 3": {"testSums", "TillTest", files{
			"CartTest": junit3 + "public class CartTest extends TestCase {" + helpers +
				"protected void setUp() { cart = new Cart(2); } public void testSums" + check +
				"public void testOther() {} }",
		}},
		"with its rows": {"sums", "TillTest", files{
			"CartTest": junit5 + "class CartTest { static int[] rows() { return new int[] {1}; } @ParameterizedTest " +
				`@MethodSource("rows") void sums(int n) { assertEquals(n, Cart.sum(n)); } }`,
		}},
	} {
		parent := files{}
		for class, text := range c.parent {
			parent[folder+class+".java"] = text
		}
		done, err := replay.Do(parent.order(t, lang.MoveMethod, "CartTest."+c.test, "TillTest", "void "+c.test+"() {}"))
		require.NoError(t, err, name)
		require.Equal(t, c.home != "TillTest", strings.Contains(done.Detour, "other fixtures"), name)
		if c.parent["AllTests"] != "" {
			require.Contains(t, done.Files[folder+"AllTests.java"], c.home+".class")
		}
		change := lang.Compare(t.Context(), parent.fs(), parent.with(done.Files).fs(),
			slices.Sorted(maps.Keys(done.Files)), languages.Of)
		report, err := testedits.ComparePatch(t.Context(), java.NewPatch(change), nil)
		require.NoError(t, err)
		report.Reached = nil
		require.Equal(t, testedits.Report{Moved: []testedits.Move{{
			From: testedits.Test{Class: "shop.CartTest", Method: c.test},
			To:   testedits.Test{Class: "shop." + c.home, Method: c.test},
		}}}, report, name)
	}
}
