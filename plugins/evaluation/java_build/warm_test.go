package javabuild

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/java_build/compiled"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func inModule(module, class string) string {
	if strings.HasSuffix(class, "Test") {
		return module + "/src/test/java/" + module + "/" + class + ".java"
	}
	return module + "/src/main/java/" + module + "/" + class + ".java"
}

// mall has a named module, one that uses it, and an annotation processor that lists the second one's marked classes.
// The second also copies a class of the first, which then comes first on its class path.
func mall() files {
	needs := func(names ...string) (list string) {
		for _, name := range names {
			list += "<dependency><groupId>shop</groupId><artifactId>" + name + "</artifactId><version>1</version>" +
				"</dependency>"
		}
		return "<dependencies>" + junit + list + "</dependencies>"
	}
	all := files{
		"pom.xml": pom("all", "<packaging>pom</packaging><modules><module>core</module><module>gen</module>"+
			"<module>app</module></modules>"),
		"core/pom.xml": pom("core", needs()),
		"gen/pom.xml": strings.Replace(pom("gen", ""), "<properties>",
			"<properties><maven.compiler.proc>none</maven.compiler.proc>", 1),
		"app/pom.xml": strings.Replace(pom("app", needs("core", "gen")), "<properties>",
			"<properties><maven.compiler.proc>full</maven.compiler.proc><rate>7</rate>", 1),
		"core/src/main/java/module-info.java": "module core { exports core; }",

		"gen/src/main/resources/META-INF/services/javax.annotation.processing.Processor": "gen.Lister",

		"app/src/main/java/lone/Lone.java": "package lone; public class Lone {}",
		"app/src/test/resources/rate.txt":  "7",
	}
	all["app/pom.xml"] = strings.Replace(all["app/pom.xml"], "</project>", "<build><resources><resource><directory>"+
		"../core/target/classes</directory><includes><include>core/Base.class</include></includes></resource>"+
		"</resources><plugins><plugin><artifactId>"+
		"maven-surefire-plugin</artifactId><configuration><argLine>@{argLine} -Drate=${rate}</argLine>"+
		"</configuration></plugin></plugins></build></project>", 1)
	for name, code := range map[string]string{
		"core Cart": `public class Cart { public static final int MAX = 2;
			public static int total(int n) { return 2 * n; } public static String show(Object o) { return "any"; } }`,
		"core Limits": "public interface Limits { int TWICE = Cart.MAX * 2; }",
		"core Base":   "public class Base { public void run() {} }",
		"core Sum":    "public interface Sum { int of(int a); }",
		"core Sums": `public class Sums { public static void use(Sum s) {} class In {}
			public static Cart cart() { return null; } }`,
		"core CartTest": `public class CartTest {
			@org.junit.Test public void totals() { assert Cart.total(2) == 4; } }`,
		"gen Lister": `import java.util.*; import javax.annotation.processing.*; import javax.lang.model.element.*;
			@SupportedAnnotationTypes("java.lang.Deprecated") public class Lister extends AbstractProcessor {
			public boolean process(Set<? extends TypeElement> all, RoundEnvironment round) {
				if (!all.isEmpty()) try (var w = processingEnv.getFiler().createResource(
					javax.tools.StandardLocation.CLASS_OUTPUT, "", "marked").openWriter()) {
					w.write(round.getElementsAnnotatedWith(Deprecated.class).stream().map(Object::toString).sorted()
						.toList().toString());
				} catch (java.io.IOException e) { throw new Error(e); }
				return false; } }`,
		"app Till":   "public class Till { static int most() { return core.Limits.TWICE; } }",
		"app Label":  `public class Label { static String text() { return core.Cart.show("a"); } }`,
		"app Chain":  `public class Chain { static String text() { return core.Sums.cart().show("a"); } }`,
		"app Sign":   "public class Sign { void show() {} }",
		"app Heir":   "public class Heir extends core.Base implements Runnable {}",
		"app Lambda": "public class Lambda { static { core.Sums.use(a -> a); } }",
		"app Mixed":  "public abstract class Mixed extends core.Base implements java.io.Flushable {}",
		"app Old":    "@Deprecated public class Old {}",
		"app TillTest": `import org.junit.*; public class TillTest { @Test public void most() throws Exception {
			Assert.assertEquals(4, Till.most());
			Assert.assertEquals(7, core.Cart.total(2) + 3);
			Assert.assertEquals(System.getProperty("rate"),
				new String(getClass().getResourceAsStream("/rate.txt").readAllBytes())); } }`,
		"app HeirTest":  "public class HeirTest { @org.junit.Test public void runs() { new Heir().run(); } }",
		"app OtherTest": "public class OtherTest { @org.junit.Test public void runs() {} }",
	} {
		module, class, _ := strings.Cut(name, " ")
		all[inModule(module, class)] = "package " + module + "; " + code
	}
	return all
}

// edit is a patch that replaces a text in a class of the mall.
func edit(module, class, old, now string) files {
	name := inModule(module, class)
	return files{name: strings.Replace(mall()[name], old, now, 1)}
}

// recordBuild sets a project up, as provisioning does.
func recordBuild(t *testing.T, project files) {
	dependencies := t.TempDir()
	t.Setenv(sdk.VarDependencies, dependencies)
	setup := exec.CommandContext(t.Context(), "sh", "-ec", compiled.RecordMaven()+`"$@"`, "sh", "mvn", "--batch-mode",
		"clean", "package", "-Dtest=CartTest", "-Dsurefire.failIfNoSpecifiedTests=false")
	setup.Dir, setup.Env = request(t, "", project, nil).Workspace, append(os.Environ(), "TMPDIR="+t.TempDir())
	out, err := setup.CombinedOutput()
	require.NoError(t, err, string(out))
	require.NotRegexp(t, "assay: |Running core", string(out))
	require.NoError(t, os.RemoveAll(setup.Dir))
}

func TestAnOldSurefireRunsTheSuiteThatItsProjectLists(t *testing.T) {
	slow.Test(t)
	useMaven(t)
	project := shop()
	project["src/test/java/shop/Everything.java"] = testClass("Everything", "")
	project["pom.xml"] = pom("shop", "<dependencies>"+junit+"</dependencies><build><plugins><plugin><artifactId>"+
		"maven-surefire-plugin</artifactId><version>2.18.1</version><configuration><test>shop/Everything.java</test>"+
		"</configuration></plugin></plugins></build>")
	recordBuild(t, project)

	req := request(t, "mvn clean package", project, nil)
	req.Op, req.Options["select"], req.Plan = sdk.OpTest, true, &sdk.Plan{Altered: true}
	resp, err := Run(t.Context(), req, t.Output())
	require.NoError(t, err)
	require.Equal(t, true, resp.Suite.Outputs["warm"])
	require.Equal(t, map[string]sdk.Outcome{"shop.Everything::totals": sdk.TestPassed}, resp.Suite.Tests)

	// Only the project's own build can show that it has no test to run.
	req.Options["command"] = "mvn validate -Dmaven.test.skip=true"
	resp, err = Run(t.Context(), req, t.Output())
	require.NoError(t, err)
	require.Contains(t, resp.Suite.Outputs["coldReason"], "Surefire finds none")
}

func TestARecordedBuild(t *testing.T) {
	slow.Test(t)
	useMaven(t)
	recordBuild(t, mall())

	t.Run("compiles what depends on a change", testDependents)
	t.Run("gives warm verdicts", testWarmVerdicts)
}

func testDependents(t *testing.T) {
	compile := func(patch files) (*compiled.Tree, string, error) {
		req, out := request(t, "", mall(), patch), t.TempDir()
		project, err := compiled.Open(req)
		require.NoError(t, err)
		t.Cleanup(func() { project.Close() })
		tree, err := project.Compile(t.Context(), req.Workspace, req.Changes, out)
		return tree, out, err
	}
	for want, patch := range map[string]files{
		"Cart": edit("core", "Cart", "2 * n; }",
			"add(n); } private static int add(int n) { return n + n; }"),
		"Till Cart Limits": edit("core", "Cart", "MAX = 2", "MAX = 3"),
		"Chain Label Cart": edit("core", "Cart", "public static String",
			`public static String show(String s) { return s; } public static String`),
	} {
		tree, _, err := compile(patch)
		require.NoError(t, err, want)
		require.Empty(t, tree.Doubt(), want)
		var got []string
		for _, source := range tree.Recompiled() {
			got = append(got, strings.TrimSuffix(path.Base(source), ".java"))
		}
		require.Equal(t, want, strings.Join(got, " "))
	}

	// Each breaks a file in another module. Three of those name nothing that changed.
	for broken, patch := range map[string]files{
		"Heir":   edit("core", "Base", "public void run() {}", ""),
		"Mixed":  edit("core", "Base", "public void", "public static void flush() {} public void"),
		"Lambda": edit("core", "Sum", "int a", "int a, int b"),
		"Till":   {inModule("core", "Limits"): ""},
	} {
		_, _, err := compile(patch)
		refusal, refused := errors.AsType[*compiled.CompileError](err)
		require.True(t, refused, "%s: %v", broken, err)
		require.Equal(t, inModule("app", broken), refusal.Path)
	}

	patch := edit("core", "Sums", "class In {}", "")
	maps.Copy(patch, edit("app", "Label", "public", "@Deprecated public"))
	tree, out, err := compile(patch)
	require.NoError(t, err)
	require.Equal(t, []string{out + "/core/target/classes/core/Sums.class"}, tree.ClassFiles(inModule("core", "Sums")))
	require.NoFileExists(t, out+"/core/target/classes/core/Sums$In.class")
	require.Contains(t, tree.ClassPath(inModule("app", "Till")), out+"/core/target/core-1.jar")
	marked, err := os.ReadFile(out + "/app/target/classes/marked")
	require.NoError(t, err)
	require.Equal(t, "[app.Label, app.Old]", string(marked), "the processor saw the whole module")

	tree, out, err = compile(edit("core", "Base", "run() {}", "run() { throw new Error(); }"))
	require.NoError(t, err)
	classPath, copied := tree.ClassPath(inModule("app", "Heir")), out+"/app/target/classes/core/Base.class"
	class, err := os.ReadFile(copied)
	require.NoError(t, err)
	require.Contains(t, string(class), "java/lang/Error", "a copy follows its class")
	require.Empty(t, tree.Stale(classPath))
	baseline, err := tree.Baseline(t.Context(), tree, t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.Rename(baseline.ClassFiles(inModule("core", "Base"))[0], copied))
	require.Equal(t, "app/target/classes has the baseline's core/Base.class", tree.Stale(classPath))

	tree, _, err = compile(edit("gen", "Lister", `"marked"`, `"other"`))
	require.NoError(t, err)
	require.Contains(t, tree.Doubt(), "the build itself runs the code of")
	require.Empty(t, tree.ProductDoubt(), "code that does what it did makes what it made")

	tree, _, err = compile(files{"app/src/main/java/lone/Lone.java": ""})
	require.NoError(t, err)
	require.Equal(t, "the package of lone/Lone has no class left", tree.Doubt())
	require.True(t, tree.Compiles(inModule("app", "New")))
	require.False(t, tree.Compiles("app/target/generated-sources/annotations/app/New.java"), "the build removes it")

	first := inModule("gen", "FirstTest")
	req := request(t, "", mall(), files{first: "package gen; public class FirstTest {}"})
	require.Equal(t, []string{"@core", "@gen"}, moduleUnits(req, []string{inModule("core", "CartTest"), first}))
}

func testWarmVerdicts(t *testing.T) {
	const cart, till = "core.CartTest::totals @core", "app.TillTest::most @app"
	record := func() []byte {
		data, err := os.ReadFile(filepath.Join(os.Getenv(sdk.VarDependencies), "build/outputs.data"))
		require.NoError(t, err)
		return data
	}
	before := record()
	verdict := func(command string, patch files, only ...string) (*sdk.Suite, string) {
		req := request(t, command, mall(), patch, cart, till)
		req.Op, req.Options["select"], req.Options["file"] = sdk.OpPlan, true, inModule("core", "Cart")
		resp, err := Run(t.Context(), req, io.Discard)
		require.NoError(t, err)
		req.Op, req.Plan, req.Only = sdk.OpTest, resp.Plan, only
		var log bytes.Buffer
		resp, err = Run(t.Context(), req, &log)
		require.NoError(t, err)
		return resp.Suite, log.String()
	}

	s, log := verdict("mvn clean package -Dtest='!Slow'", edit("core", "Cart", "2 * n", "n + n"))
	require.Equal(t, map[string]sdk.Outcome{cart: sdk.TestPassed, till: sdk.TestPassed}, s.Tests, log)
	require.True(t, s.Complete, log)
	require.Empty(t, s.Unchecked)
	require.Subset(t, s.Outputs, map[string]any{"warm": true, "runnerChecked": true})
	require.NotContains(t, log, "compiler:")

	// Only the inlined copy of the constant, two files and a module away, shows this.
	s, log = verdict("mvn clean package", edit("core", "Cart", "MAX = 2", "MAX = 3"))
	require.Equal(t, map[string]sdk.Outcome{cart: sdk.TestPassed, till: sdk.TestFailed}, s.Tests, log)

	// The other module's test must find the new class in the jar.
	s, log = verdict("mvn clean package", edit("core", "Cart", "2 * n", "3 * n"), till)
	require.Equal(t, map[string]sdk.Outcome{till: sdk.TestFailed}, s.Tests, log)
	require.Equal(t, true, s.Outputs["warm"])

	s, log = verdict("mvn clean package", edit("core", "Cart", "2 * n", "m"))
	require.False(t, s.Built)
	require.Contains(t, s.Message, "it does not compile: "+inModule("core", "Cart")+":2: error: cannot find symbol")
	require.NotContains(t, log, "$ mvn")

	s, log = verdict("mvn clean package", files{"app/src/test/resources/rate.txt": "8"})
	require.Equal(t, sdk.TestFailed, s.Tests[till], log)
	require.Subset(t, s.Outputs, map[string]any{
		"warm": false, "coldReason": "what the build does with app/src/test/resources/rate.txt is not known",
	})
	require.True(t, slices.Equal(before, record()), "no verdict changes the record")
}
