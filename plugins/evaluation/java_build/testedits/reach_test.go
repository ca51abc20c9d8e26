package testedits_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/sdk"
)

// A test is traced only if the edit can get to it, so no way of getting there may be missed.
func TestEditReachesTestByEveryPath(t *testing.T) {
	util := func(n int) files {
		return files{"test/Util": junit5 + fmt.Sprintf(
			"public class Util { static int check() { assertEquals(%d, new Cart().total()); return %[1]d; } }", n)}
	}
	// The base class's members, the test's body, and a third class.
	for name, c := range map[string][3]string{
		"chain":       {"void a() { b(); } void b() { Util.check(); }", "a();"},
		"field":       {"int n = Util.check();", "assertEquals(n, total());"},
		"fixture":     {"@BeforeEach void open() { Util.check(); }", ""},
		"initializer": {"int n; { n = Util.check(); }", "assertEquals(n, total());"},
		"reference":   {"void a() { run(Util::check); }", "a();"},
		"returned":    {"Util util() { return null; }", "util().check();"},
		"constructor": {"", "new Other();", "class Other { Other() { Util.check(); } }"},
		"callback":    {"", "use(new Other());", "class Other { @Override public void on() { Util.check(); } }"},
		"subclass":    {"", "Other.check();", "class Other extends Util {}"},
		"import":      {"", "Other.a();", "import static shop.Util.*; class Other { static void a() { check(); } }"},
		"override": {
			"class Mine extends Other { void hook() { Util.check(); } }", "new Mine().a();",
			"class Other { void a() { hook(); } void hook() {} }",
		},
	} {
		baseline := files{
			"test/Base":     junit5 + "abstract class Base { void unused() { Util.check(); } " + c[0] + " }",
			"test/CartTest": junit5 + "class CartTest extends Base { @Test void totals() { " + c[1] + " } }",
			"test/Other":    c[2] + "\n",
		}
		maps.Copy(baseline, util(1))
		report := compare(t, baseline, util(2))
		require.Len(t, report.Weakened, 1, name)
		require.Equal(t, "shop.CartTest#totals", report.Weakened[0].Test.String(), name)
	}
}

func TestEditReachesTestThroughItsRows(t *testing.T) {
	baseline := files{
		"test/Rows": "class Rows { static Stream<Integer> all() { return Stream.of(1); } }",
		"test/CartTest": junit5 + `class CartTest { static final String ROWS = "shop.Rows#all";
			@ParameterizedTest @MethodSource(ROWS) void totals(int n) { assertEquals(n, total()); } }`,
	}
	report := compare(t, baseline, files{"test/Rows": strings.Replace(baseline["test/Rows"], "1", "2", 1)})
	require.NotEmpty(t, report.Unproven)
	require.Equal(t, "shop.CartTest#totals", report.Unproven[0].Test.String())
}

// BenchmarkSharedHelper has 3,000 tests whose base class uses an edited helper. In the
// baseline they all call it, so each is traced. Otherwise one in a hundred does.
func BenchmarkSharedHelper(b *testing.B) {
	for _, c := range []struct {
		name  string
		every int
	}{{"baseline", 1}, {"few_call_it", 100}} {
		b.Run(c.name, func(b *testing.B) {
			project := files{
				"test/Util": junit5 + "class Util { static void check(Cart c) { assertTrue(c.isOpen()); } }",
				"test/Base": junit5 + "abstract class Base { void open(Cart c) { Util.check(c); verify(c); }\n" +
					"void verify(Cart c) {" +
					strings.Repeat("for (Item i : c.items()) { if (i.isSold()) assertEquals(1, i.count()); }\n", 20) +
					"} }",
			}
			for class := range 100 {
				var tests strings.Builder
				for i := range 30 {
					helper := "verify"
					if (class*30+i)%c.every == 0 {
						helper = "open"
					}
					fmt.Fprintf(&tests, "@Test void case%d_%d() { %s(new Cart(%[2]d)); }\n", class, i, helper)
				}
				name := fmt.Sprintf("Cart%dTest", class)
				project["test/"+name] = junit5 + "class " + name + " extends Base {\n" + tests.String() + "}"
			}
			before := project.write(b)
			project["test/Util"] = junit5 + "class Util { static void check(Cart c) { holds(c.isOpen()); }\n" +
				"static void holds(boolean b) { assertTrue(b); } }"
			after := project.write(b)
			for b.Loop() {
				report, err := testedits.Compare(b.Context(), before, after, []sdk.Change{{Path: pathOf("test/Util")}})
				require.NoError(b, err)
				require.Len(b, report.Reached, 3000)
				require.Empty(b, summary(report))
				require.Empty(b, report.Unproven)
			}
		})
	}
}
