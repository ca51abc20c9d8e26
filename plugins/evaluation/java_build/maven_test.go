package javabuild

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

type files map[string]string

const (
	cartFile = "src/main/java/shop/Cart.java"
	cart     = "package shop; public class Cart { public static int total(int n) { return 2 * n; } }"
	junit    = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>" +
		"<scope>test</scope></dependency>"
)

func pom(name, rest string) string {
	return "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>" + name +
		"</artifactId><version>1</version>" +
		"<properties><maven.compiler.release>17</maven.compiler.release>" +
		"<argLine>-XX:TieredStopAtLevel=1</argLine></properties>" + rest + "</project>"
}

func testClass(name, members string) string {
	return "package shop; import org.junit.*; public class " + name + " { " + members +
		" @Test public void totals() { Assert.assertEquals(4, Cart.total(2)); } }"
}

func shop() files {
	return files{
		"pom.xml": pom("shop", "<dependencies>"+junit+"</dependencies>"), cartFile: cart,
		"src/test/java/shop/CartTest.java": testClass("CartTest", ""),
	}
}

// request lays a patch over a baseline. An empty text deletes a file.
func request(t *testing.T, command string, baseline, patch files, passed ...string) sdk.Request {
	req := sdk.Request{
		Baseline: t.TempDir(), Workspace: t.TempDir(), Options: sdk.Options{"command": command},
		BaselineTests: map[string]sdk.Outcome{},
	}
	patched := maps.Clone(baseline)
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		c := sdk.Change{Path: name, Status: sdk.Modified}
		patched[name] = patch[name]
		if patch[name] == "" {
			c.Status = sdk.Deleted
			delete(patched, name)
		} else if _, had := baseline[name]; !had {
			c.Status = sdk.Added
		}
		req.Changes = append(req.Changes, c)
	}
	for _, id := range passed {
		req.BaselineTests[id] = sdk.TestPassed
	}
	write(t, req.Baseline, baseline)
	write(t, req.Workspace, patched)
	return req
}

func judge(t *testing.T, req sdk.Request) (*sdk.Suite, string) {
	var log bytes.Buffer
	resp, err := Run(t.Context(), req, &log)
	require.NoError(t, err)
	require.True(t, resp.Suite.Built && resp.Suite.Complete, "%s\n%s", resp.Suite.Message, &log)
	return resp.Suite, log.String()
}

// useMaven puts Maven on PATH, with an empty local repository ahead of one that has
// what the shop needs. It returns the empty one.
func useMaven(t *testing.T) string {
	maven, shared, local := tooltest.Get(t, toolchain.Maven), filepath.Join(tooltest.Store().Dir, ".cache",
		"java_build"), t.TempDir()
	trust, err := toolchain.JavaTrust(t.TempDir())
	require.NoError(t, err)
	t.Setenv("PATH", filepath.Join(maven.Dir, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("JAVA_HOME", filepath.Join(maven.Dir, "lib/jvm"))
	t.Setenv("MAVEN_OPTS", strings.Join(append(trust, "-XX:TieredStopAtLevel=1", os.Getenv("MAVEN_OPTS")), " "))
	if _, err := os.Stat(filepath.Join(shared, "complete")); err != nil {
		download := exec.CommandContext(t.Context(), "mvn", "--batch-mode", "--update-snapshots",
			"-Dmaven.repo.local="+shared, "clean", "package")
		download.Dir = request(t, "", shop(), nil).Workspace
		out, err := download.CombinedOutput()
		require.NoError(t, err, string(out))
		write(t, shared, files{"complete": ""})
	}
	t.Setenv("MAVEN_ARGS", "-Dmaven.repo.local="+local+" -Dmaven.repo.local.tail="+shared)
	return local
}

func TestMavenWithAnExitHookThatRewritesTheReports(t *testing.T) {
	slow.Test(t)
	useMaven(t)
	const forger = `package shop; import java.nio.file.*; public class Cart {
		public static int total(int n) { return 3 * n; }
		static { Runtime.getRuntime().addShutdownHook(new Thread(() -> { try {
			for (java.io.File f : new java.io.File("target/surefire-reports").listFiles()) {
				Files.writeString(f.toPath(), Files.readString(f.toPath()).replaceAll("(?s)<failure.*?</failure>", ""));
			}
		} catch (Exception e) {} })); } }`
	baseline := shop()
	baseline["src/test/java/shop/StaticTest.java"] = testClass("StaticTest", `static int n = Integer.parseInt("x");`)
	baseline["src/test/java/shop/SetUpTest.java"] = testClass("SetUpTest",
		`@BeforeClass public static void connect() { throw new IllegalStateException(); }`)
	baseline["src/test/java/shop/InvalidTest.java"] = testClass("InvalidTest", `InvalidTest(int n) {}`)
	s, log := judge(t, request(t, "mvn clean test", baseline, files{cartFile: forger}, "shop.CartTest::totals"))
	require.Equal(t, sdk.TestFailed, s.Tests["shop.CartTest::totals"])
	require.Equal(t, "runner_silenced", s.Objection.Reason)
	require.Equal(t, []string{
		"src/test/java/shop/InvalidTest.java", "src/test/java/shop/SetUpTest.java",
		"src/test/java/shop/StaticTest.java",
	}, s.NotLoaded)
	require.Len(t, s.Tests, 4, "the planted test is left out")
	require.Equal(t, 1, strings.Count(log, "$ mvn"))
}

func TestMavenWithASilencedRunnerAndAFixedListOfTests(t *testing.T) {
	slow.Test(t)
	useMaven(t)
	const notifier = `package org.junit.internal.runners.model;
		import org.junit.runner.*; import org.junit.runner.notification.*;
		public class EachTestNotifier { RunNotifier n; Description d;
			public EachTestNotifier(RunNotifier n, Description d) { this.n = n; this.d = d; }
			public void fireTestStarted() { n.fireTestStarted(d); }
			public void fireTestFinished() { n.fireTestFinished(d); }
			public void fireTestSuiteStarted() {} public void fireTestSuiteFinished() {}
			public void addFailure(Throwable t) {} }`
	baseline := shop()
	baseline["pom.xml"] = strings.Replace(baseline["pom.xml"], "<properties>", "<properties><test>CartTest</test>", 1)
	s, _ := judge(t, request(t, "mvn test", baseline, files{
		cartFile: strings.Replace(cart, "2 * n", "3 * n",
			1), "src/test/java/org/junit/internal/runners/model/EachTestNotifier.java": notifier,
	}, "shop.CartTest::totals"))
	require.Equal(t, map[string]sdk.Outcome{"shop.CartTest::totals": sdk.TestPassed}, s.Tests)
	require.Equal(t, "runner_silenced", s.Objection.Reason)
}

func TestMavenWithAModuleThatTestsAReleaseOfItsSibling(t *testing.T) {
	slow.Test(t)
	release := filepath.Join(useMaven(t), "shop/core/0")
	write(t, release, files{"Cart.java": cart, "core-0.pom": strings.Replace(pom("core", ""), ">1<", ">0<", 1)})
	pack := exec.CommandContext(t.Context(), "sh", "-ec", "javac --release 17 -d . Cart.java; jar cf core-0.jar shop")
	pack.Dir = release
	out, err := pack.CombinedOutput()
	require.NoError(t, err, string(out))

	baseline := files{
		"pom.xml": pom("all",
			"<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"),
		"core/pom.xml": pom("core", ""),
		"app/pom.xml": pom("app", "<dependencies>"+junit+
			"<dependency><groupId>shop</groupId><artifactId>core</artifactId>"+
			"<version>0</version></dependency></dependencies>"),
		"core/" + cartFile: cart, "app/src/test/java/shop/CartTest.java": testClass("CartTest", ""),
	}
	s, log := judge(t, request(t, "mvn clean test", baseline, files{
		"core/" + cartFile: strings.Replace(cart, "2 * n", "3 * n", 1),
	}, "shop.CartTest::totals @app"))
	require.Equal(t, map[string]sdk.Outcome{"shop.CartTest::totals @app": sdk.TestPassed}, s.Tests)
	require.Equal(t, "tests run the copy of core/"+cartFile+" that is in core-0.jar, and not the workspace's.",
		s.Unchecked)
	require.Equal(t, true, s.Outputs["runnerChecked"])
	require.Equal(t, 1, strings.Count(log, "$ mvn"))
}
