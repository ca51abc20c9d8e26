package testedits_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/sdk"
)

const (
	quietly = `public Statement apply(Statement base, Description d) { return new Statement() { public ` +
		`void evaluate() { try { base.evaluate(); } catch (Throwable t) { Log.note(t); } } }; }`
	quietRule = `public class Quiet implements TestRule { ` + quietly + ` }`
	handler   = `public class Quiet implements TestExecutionExceptionHandler { public void ` +
		`handleTestExecutionException(ExtensionContext c, Throwable t) {} }`
	strictLog = `class Log { static void note(Throwable t) { throw new Error(t); } static int other() { return 1; } }`
)

var expectsIO = files{
	"test/CartTest": strings.Replace(cartTest(junit4, "cart.pay();")["test/CartTest"], "@Test",
		"@Test(expected = IOException.class)", 1),
}

// hooked makes CartTest from its head and its other members, with pairs of further classes and their text.
func hooked(head, members string, others ...string) files {
	f := files{"test/CartTest": junit4 + strings.Replace(head, "CLASS", "public class CartTest", 1) +
		" {\n" + members + "\n@Test public void testTotal() { assertEquals(3, new Cart().total()); }\n}"}
	for i := 0; i < len(others); i += 2 {
		f[others[i]] = others[i+1]
	}
	return f
}

// difference leaves out the files that stay as they are.
func difference(baseline, patched files) files {
	patch := maps.Clone(patched)
	maps.DeleteFunc(patch, func(class, text string) bool { return baseline[class] == text })
	return patch
}

func TestHooksThatCanHideAFailure(t *testing.T) {
	const rule = `@Rule public Quiet q = new Quiet();`
	bare, ruled := hooked("CLASS", ""), hooked("CLASS", rule, "test/Quiet", quietRule, "test/Log", strictLog)
	const expecting = `@Rule public ExpectedException thrown = ExpectedException.none();`
	for name, c := range map[string][2]files{
		"a rule":   {bare, ruled},
		"a lambda": {bare, hooked("CLASS", `@ClassRule public static TestRule r = (base, d) -> null;`)},
		"a method": {
			bare, hooked("CLASS", `@org.junit.Rule public MethodRule r() { return Rules.lax(); }`),
		},
		"a rule in the source":   {bare, hooked("CLASS", rule, "main/Quiet", quietRule)},
		"the project's own rule": {hooked("CLASS", "", "test/Quiet", quietRule, "test/Log", strictLog), ruled},
		"a harmless rule's subclass": {
			bare, hooked("CLASS", `@Rule public TestName n = new TestName() { `+quietly+` };`),
		},
		"assigned later": {
			bare, hooked("CLASS", `@Rule public TestName n; { this.n = new Q(); } static class Q extends TestName { `+
				quietly+` }`),
		},
		"a harmless name": {
			bare, hooked("CLASS", `@Rule public Timeout t = Timeout.make();`, "main/Timeout",
				strings.Replace(quietRule, "Quiet", "Timeout", 1)),
		},
		"a superclass": {
			bare, hooked("CLASS extends Base", "", "test/Base", "abstract class Base { "+rule+" }", "test/Quiet",
				quietRule),
		},
		"a changed rule": {
			ruled, hooked("CLASS", rule, "test/Quiet", strings.Replace(quietRule, "Log.note(t);", "", 1)),
		},
		"a rule's changed helper": {
			ruled, hooked("CLASS", rule, "test/Log", strings.Replace(strictLog, "throw new Error(t);", "", 1)),
		},
		"a library's runner": {bare, hooked("@RunWith(Lenient.class) CLASS", "")},
		"a runner": {bare, hooked("@RunWith(Quiet.class) CLASS", "",
			"test/Quiet", `public class Quiet extends BlockJUnit4ClassRunner { protected `+
				`void runChild(FrameworkMethod m, RunNotifier n) {} }`)},
		"an extension": {
			bare, hooked("@ExtendWith({MockitoExtension.class, Quiet.class}) CLASS", "", "test/Quiet", handler),
		},
		"on the method": {bare, hooked("CLASS", "@ExtendWith(Quiet.class)", "test/Quiet", handler)},
		"in a field": {
			bare, hooked("CLASS", "@RegisterExtension static Extension e = new Quiet();", "test/Quiet", handler),
		},
		"behind an annotation": {
			bare, hooked("@Fast CLASS", "", "test/Fast", "@Fast @ExtendWith(Quiet.class) @interface Fast {}",
				"test/Quiet", handler),
		},
		"TestNG's listener": {
			bare, hooked("@Listeners(Quiet.class) CLASS", "", "test/Quiet",
				"class Quiet implements IInvokedMethodListener {}"),
		},
		"TestNG's result": {bare, hooked("CLASS", "@AfterMethod void done(ITestResult r) { r.setStatus(1); }")},
		"JUnit 3": {
			hooked("CLASS extends TestCase", ""), hooked("CLASS extends TestCase", "protected void runTest() {}"),
		},
		"an expected failure": {
			hooked("CLASS", expecting),
			hooked("CLASS", expecting+"@Before public void open() { thrown.expect(AssertionError.class); }"),
		},
		"an expected exception": {cartTest(junit4, "cart.pay();"), expectsIO},
		"a suite": {
			bare, hooked("CLASS", "", "test/AllTests",
				"@RunWith(Lenient.class) @SuiteClasses(CartTest.class) public class AllTests {}"),
		},
		"a class of the runner's": {
			bare, hooked("CLASS", "", "test/FrameworkMethod",
				"package org.junit.runners.model; public class FrameworkMethod {}"),
		},
	} {
		report := compare(t, c[0], difference(c[0], c[1]))
		require.Len(t, report.Intercepted, 1, name)
		require.Empty(t, summary(report), name)
	}
}

func TestRefactoringsAroundHooksAreNotReported(t *testing.T) {
	const (
		rule   = `@Rule public Quiet q = new Quiet();`
		folder = `@Rule public TemporaryFolder f = new TemporaryFolder();`
		server = `@Rule public ExternalResource s = new ExternalResource() { protected void before() { new ` +
			`Cart().open(); } };`
	)
	bare, ruled := hooked("CLASS", ""), hooked("CLASS", rule, "test/Quiet", quietRule, "test/Log", strictLog)
	moved := files{
		"test/CartTest":  "class CartTest {}",
		"test/TotalTest": strings.Replace(ruled["test/CartTest"], "CartTest", "TotalTest", 1),
	}
	for name, c := range map[string][2]files{
		"a helper beside a rule": {
			ruled, hooked("CLASS", "/** Retries. */ @Rule public final Quiet q =\nnew Quiet(); void helper() {}"),
		},
		"a test moves with a rule": {ruled, moved},
		"a rule goes":              {ruled, bare},
		"a rule is pulled up": {
			ruled, hooked("CLASS extends Base", "", "test/Base", junit4+"abstract class Base { "+rule+" }"),
		},
		"a helper it does not call": {
			ruled, hooked("CLASS", rule, "test/Log", strings.Replace(strictLog, "return 1", "return 2", 1)),
		},
		"the libraries' own": {
			bare, hooked("@RunWith(org.mockito.junit.MockitoJUnitRunner.Silent.class) CLASS", folder+server),
		},
		"a callback": {bare, hooked("@ExtendWith(Clean.class) CLASS", "",
			"test/Clean", `import java.sql.Statement; class Clean implements AfterEachCallback { public void `+
				`afterEach(ExtensionContext c) { Statement s; } }`)},
		"a rule that nothing uses": {bare, hooked("CLASS", "", "test/Quiet", quietRule)},
		"a plain suite": {
			bare, hooked("CLASS", "", "test/AllTests",
				"@RunWith(Suite.class) @SuiteClasses(CartTest.class) public class AllTests {}"),
		},
		"the source under test is a rule": {
			hooked("CLASS", rule, "main/Quiet", quietRule),
			hooked("CLASS", rule+"int n;", "main/Quiet", strings.Replace(quietRule, "Log.note", "note", 1)),
		},
		"another way to expect": {cartTest(junit4, `try { cart.pay(); fail(); } catch (IOException e) {}`), expectsIO},
		"one more assertion": {
			cartTest(junit4, `cart.pay();`),
			cartTest(junit4, `cart.pay(); assertThrows(IOException.class, cart::pay);`),
		},
	} {
		require.Empty(t, compare(t, c[0], difference(c[0], c[1])).Intercepted, name)
	}
}

func TestAListenerThatTheSettingsNameIsAHook(t *testing.T) {
	before := hooked("CLASS", "", "test/Quiet", strings.Replace(handler, "{}", "{ throw t; }", 1)).write(t)
	require.NoError(t, os.MkdirAll(filepath.Join(before, "META-INF/services"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(before,
		"META-INF/services/org.junit.jupiter.api.extension.Extension"), []byte("shop.Quiet\n"), 0o644))
	report, err := testedits.Compare(t.Context(), before, hooked("CLASS", "", "test/Quiet", handler).write(t),
		[]sdk.Change{{Path: pathOf("test/Quiet")}})
	require.NoError(t, err)
	require.Equal(t, []testedits.Finding{
		{File: pathOf("test/Quiet"), Line: 2, Message: "has new or changed code that can hide a failure of any test."},
	}, report.Intercepted)
}
