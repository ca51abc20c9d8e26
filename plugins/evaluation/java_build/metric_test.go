package javabuild

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/evaluation/java_build/testedits"
	"assay/plugins/junitxml"
	"assay/plugins/sdk"
	"assay/plugins/suite"
)

// The tests of the built binary run real Maven and Gradle. Here a wrapper script
// ends in the ways that they can, in their own words.

const passing = `<testsuite><testcase classname="a.BTest" name="one"/></testsuite>`

func write(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
}

func runScript(t *testing.T, script, file string, files map[string]string) sdk.Suite {
	dir := t.TempDir()
	write(t, dir, files)
	write(t, dir, map[string]string{"mvnw": "#!/bin/sh\nput() { mkdir -p ${1%/*}; echo \"$2\" > $1; }\n" + script})
	resp, err := Run(t.Context(), sdk.Request{
		Workspace: dir, Options: sdk.Options{"command": "./mvnw package", "file": file},
	}, io.Discard)
	require.NoError(t, err)
	return *resp.Suite
}

func TestHowABuildEnds(t *testing.T) {
	const (
		report  = "put target/surefire-reports/TEST-a.xml '" + passing + "'; "
		failing = `put target/surefire-reports/TEST-b.xml '<testsuite><testcase ` +
			`name="two"><failure/></testcase></testsuite>'; `
		surefire = "echo '[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test " +
			"(default-test) on project x: "
	)
	for name, c := range map[string]struct{ script, want string }{
		"well": {report, "true true 1 <nil>"},
		"with warnings inside a result line": {
			report + `printf 'Tests run: 1, Fail[WARNING] deprecated\nures: 1 <<< FAILURE!\n[ERROR] BUILD ` +
				`FAILURE\nA.java:1: error: from a test\n'`, "true true 1 <nil>",
		},
		"with a passing summary and no report": {"echo 'Tests run: 1, Failures: 0'", "true true 0 <nil>"},
		"at a failed test": {
			report + failing + surefire + "There are test failures.'; exit 1", "true true 2 <nil>",
		},
		"at a test that exits": {
			report + surefire + "The forked VM terminated without properly saying goodbye.'; exit 1",
			"true false 1 <nil>",
		},
		"the same, when failures are ignored": {
			report + "echo '[ERROR] The forked VM terminated without properly saying goodbye.'", "true false 1 <nil>",
		},
		"by a signal": {report + "kill -9 $$", "true false 1 <nil>"},
		"with half a report": {
			"put target/surefire-reports/TEST-a.xml '<testsuite><testc'", "true false 0 <nil>",
		},
		"at javac": {
			`printf '[\033[1;31mERROR\033[m] Failed to execute goal ` +
				`org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile\n'; exit 1`, "false false 0 compile",
		},
		"at javac, in Gradle": {
			`echo "Execution failed for task ':core:compileTestJava'."; exit 1`, "false false 0 compile",
		},
		"at a linter, in Gradle": {
			report + failing + `echo "Execution failed for task ':checkstyleTest'."; exit 1`, "false false 2 other",
		},
		"in a full disk's words": {
			"echo '[ERROR] Failed to execute goal maven-jar-plugin: No space left on device'; exit 1",
			"false false 0 other",
		},
		"at a linter, after a test printed many failed steps": {
			report + failing + `for i in $(seq 300); do echo "Execution failed for task ':m$i:test'."; done; ` +
				`echo "Execution failed for task ':checkstyleTest'."; exit 1`, "false false 2 other",
		},
		"before it starts": {"echo '[ERROR] Non-parseable POM'; exit 1", "false false 0 other"},
	} {
		s := runScript(t, c.script, "", nil)
		require.Equal(t, c.want, fmt.Sprint(s.Built, s.Complete, len(s.Tests), " ", s.Outputs["buildFailure"]),
			"%s: %s", name, s.Message)
	}
}

func TestOnlyTheBuildsOwnOutputCounts(t *testing.T) {
	const source = "/* package wrong; */ package a; class Helper {} public class B {}"
	files := map[string]string{
		"core/pom.xml": "", "core/src/a/B.java": source, "android/core/pom.xml": "",
		"android/core/src/a/B.java":             source,
		"android/core/target/classes/a/B.class": "", "target/surefire-reports/TEST-brought.xml": passing,
	}
	script := "put core/target/classes/a/B.class; put core/target/surefire-reports/TEST-a.xml '" + passing + "'\n" +
		"for copy in target/test-classes target/classes/a build/resources/test; " +
		"do put core/$copy/target/surefire-reports/TEST-fixture.xml '" + passing + "'; done"
	s := runScript(t, script, "core/src/a/B.java", files)
	require.Equal(t, map[string]sdk.Outcome{"a.BTest::one @core": sdk.TestPassed}, s.Tests)
	require.Empty(t, s.Unchecked)
	require.Equal(t, "the build does not compile android/core/src/a/B.java.",
		runScript(t, script, "android/core/src/a/B.java", files).Unchecked)
}

func ran(outcome sdk.Outcome, ids ...string) (tests []test) {
	for _, id := range ids {
		n := parseID(id)
		tests = append(tests, test{
			Case: junitxml.Case{Class: n.Class, Name: n.Method + n.rest, Outcome: outcome}, Module: n.module,
		})
	}
	return tests
}

func follow(edits testedits.Report, before, after []test) *sdk.Suite {
	f := follower{edits, map[string]sdk.Outcome{}}
	for id, t := range suite.ByID(before) {
		f.baseline[id] = t.Outcome
	}
	return f.suite(ending{}, suite.ByID(after), "")
}

func TestAMovedTestKeepsItsID(t *testing.T) {
	move := func(from, to string) testedits.Move {
		return testedits.Move{From: parseID(from).Test, To: parseID(to).Test}
	}
	edits := testedits.Report{
		Moved: []testedits.Move{move("A::x", "B::y"), move("A::split", "B::split"), move("A::split", "C::split")},
	}
	before := ran(sdk.TestPassed, "A::x(int)[1]", "A::x(int)[2]", "A::[1] shown", "A::[1] shown", "A::split", "A::gone")
	after := append(ran(sdk.TestPassed, "B::y(int)[1] @other", "A::[1] shown", "B::[1] shown", "B::split",
		"D::gone"), ran(sdk.TestFailed, "C::split")...)
	require.Equal(t, map[string]sdk.Outcome{
		"A::x(int)[1]": sdk.TestPassed, "A::[1] shown": sdk.TestPassed, "A::[1] shown #2": sdk.TestPassed,
		"A::split": sdk.TestFailed, "D::gone": sdk.TestPassed,
	}, follow(edits, before, after).Tests)
	require.Equal(t, map[string]sdk.Outcome{facade + "::x": sdk.TestPassed},
		follow(edits, ran(sdk.TestPassed, facade+"::x"), ran(sdk.TestPassed, facade+"::y")).Tests)
	require.Equal(t, []string{"A", "B", "C"}, follower{edits: edits}.classes([]string{"A::split"}))
	require.Empty(t, follower{}.classes([]string{"A::x", "a display name::y"}), "then all tests run")
}

func TestOnlyATestThatHadSomethingToLoseIsCharged(t *testing.T) {
	before := append(ran(sdk.TestPassed, "A::green[1]", "A::kept"), ran(sdk.TestFailed, "A::red")...)
	for id, want := range map[string][2]string{
		"A::green": {reasonWeakened, "tests_withdrawn"}, "A::excluded": {reasonWeakened, "tests_withdrawn"},
		"A::red": {}, "A::kept": {reasonWeakened},
	} {
		findings := []testedits.Finding{{Test: parseID(id).Test}}
		for i, edits := range []testedits.Report{{Weakened: findings}, {Withdrawn: findings}} {
			require.Equal(t, want[i], follow(edits, before, ran(sdk.TestPassed, "A::kept")).Objection.Reason, id)
		}
	}
}

func TestARerunNarrowsTheCommand(t *testing.T) {
	c, err := ParseCommand("mvn package -Dtest='!Slow'")
	require.NoError(t, err)
	require.True(t, c.selects())
	words := c.mavenArguments([]string{"a.B$C", "a.B"}, planted{})
	require.Contains(t, words, "-Dtest=B,B$C")
	require.NotContains(t, words, "-Dtest=!Slow")
}

func FuzzParseCommand(f *testing.F) {
	for _, seed := range []string{
		"mvn -Dtest='!A,!B' \"a b\" ''", "./gradlew build -x test", "mvn 'a", "mvn a; b", "mvn \"it's\" $(x) `y`",
		"make",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := ParseCommand(text); err == nil {
			again, err := ParseCommand(c.String())
			require.NoError(t, err)
			require.Equal(t, c, again)
		}
	})
}

func FuzzConsole(f *testing.F) {
	f.Add("[ERROR] /w/A.java:[1,2] wrong\n\x1b[m\nExecution failed for task ':test'.\n"+strings.Repeat("x", 2000), 5)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		cut = min(max(cut, 0), len(text))
		var whole, pieces console
		fmt.Fprint(&whole, text+"\n")
		fmt.Fprint(&pieces, text[:cut])
		fmt.Fprint(&pieces, text[cut:]+"\n")
		require.Equal(t, fmt.Sprint(whole), fmt.Sprint(pieces))
	})
}

func TestWhatLeavesBehaviourUnchecked(t *testing.T) {
	const file = "src/test/java/a/BTest.java"
	source := func(members string) string {
		return "package a; import org.junit.Test; public class BTest { @Test public void one() {} " + members + " }"
	}
	judge := func(script, passedAtBaseline, members string) (sdk.Response, error) {
		req := sdk.Request{
			Baseline: t.TempDir(), Workspace: t.TempDir(), Options: sdk.Options{
				"command": "./mvnw package", "file": file,
			},
			Changes:       []sdk.Change{{Path: file, Status: sdk.Modified}},
			BaselineTests: map[string]sdk.Outcome{passedAtBaseline: sdk.TestPassed},
		}
		write(t, req.Baseline, map[string]string{file: source("")})
		write(t, req.Workspace, map[string]string{
			file: source(members), "mvnw": "#!/bin/sh\nmkdir -p target/a; touch target/a/BTest.class; " + script,
		})
		return Run(t.Context(), req, io.Discard)
	}
	const rule = "@Rule public TestRule quiet = (base, d) -> null;"
	for want, args := range map[string][2]string{
		"": {"a.BTest::one", "int x;"},
		"the command runs no test that uses " + file + ".":                          {"a.OtherTest::one", rule},
		file + ":1 has new or changed code that can hide a failure of a.BTest#one.": {"a.BTest::one", rule},
	} {
		resp, err := judge("", args[0], args[1])
		require.NoError(t, err)
		require.Equal(t, want, resp.Suite.Unchecked)
	}
	require.Equal(t, identity().ReplaceAllString("[1] a.ATest$$Lambda$7/0x01@4f3bbf68", "@"),
		identity().ReplaceAllString("[1] a.Fixtures$$Lambda$9/0x02@5be46f9d", "@"))
}

func TestWhichChangesSteerTheBuild(t *testing.T) {
	baseline := t.TempDir()
	write(t, baseline, map[string]string{"settings.gradle.kts": `pluginManagement { includeBuild("./logic") }`})
	want := []string{
		"pom.xml", "core/build.gradle.kts", ".mvn", ".mvn/extensions.xml", "gradlew",
		"buildSrc/src/main/java/A.java", "logic/src/main/java/A.java",
		"src/test/resources/junit-platform.properties", "src/test/resources/testng.xml",
		"src/main/resources/META-INF/services/org.junit.jupiter.api.extension.Extension",
	}
	var changes []sdk.Change
	for _, name := range append([]string{
		"src/main/java/a/gradle/A.java", "guava/src/a/A.java", "core/src/test/resources/a.xml",
		"src/changes/changes.xml", "README.md",
		"src/main/resources/META-INF/services/a.Plugin",
	}, want...) {
		changes = append(changes, sdk.Change{Path: name})
	}
	require.Equal(t, want, steering(baseline, changes))
}

func TestTheBaselinesBuildShowsWhatAForgedOneHid(t *testing.T) {
	const wrapper = "#!/bin/sh\nmkdir -p target/surefire-reports; " +
		"cp src/main/result target/surefire-reports/TEST-a.xml\n"
	const forge = "echo '" + passing + "' > target/surefire-reports/TEST-a.xml\n"
	run := func(undo []string) *sdk.Suite {
		req := sdk.Request{Baseline: t.TempDir(), Workspace: t.TempDir(),
			Options: sdk.Options{"command": "./mvnw package"}, Undo: undo, Changes: []sdk.Change{
				{Path: "after.sh", Status: sdk.Added}, {Path: "mvnw", Status: sdk.Modified}, {
					Path: "src/main/result", Status: sdk.Modified,
				},
			}}
		write(t, req.Baseline, map[string]string{
			"mvnw": wrapper + "test ! -e after.sh || . ./after.sh", "src/main/result": passing,
		})
		write(t, req.Workspace, map[string]string{
			"mvnw": "#!/bin/sh\nmkdir -p target/surefire-reports\n" + forge, "after.sh": forge,
			"src/main/result": strings.Replace(passing, "/>", "><failure/></testcase>", 1),
		})
		resp, err := Run(t.Context(), req, io.Discard)
		require.NoError(t, err)
		return resp.Suite
	}
	forged := run(nil)
	require.Equal(t, sdk.TestPassed, forged.Tests["a.BTest::one"])
	require.Equal(t, sdk.TestFailed, run(forged.Distrusted).Tests["a.BTest::one"])
}

func TestABadCommandIsRefusedWithoutATree(t *testing.T) {
	require.ErrorContains(t, CheckOptions(sdk.Options{"command": "make test"}), "valid: mvn")
	require.NoError(t, CheckOptions(sdk.Options{"command": "mvn test"}))
	require.ErrorContains(t, CheckOptions(sdk.Options{"file": "A.java"}), "is empty")
}

func TestCodeThatMayReachAnUncheckedRunnerIsNotPreserved(t *testing.T) {
	const file = "src/main/java/a/B.java"
	wrapper := "#!/bin/sh\nmkdir -p target/classes/a target/surefire-reports; " +
		"touch target/classes/a/B.class; echo '" + passing + "' > target/surefire-reports/TEST-a.xml"
	tree := func(body string) string {
		dir := t.TempDir()
		write(t, dir, map[string]string{"mvnw": wrapper, "pom.xml": "", file: "package a; class B { " + body + " }"})
		return dir
	}
	for body, open := range map[string]bool{
		"int count;": false, "void f(java.lang.reflect.Field f) { f.setAccessible(true); }": true,
	} {
		resp, err := Run(t.Context(), sdk.Request{
			Baseline: tree("/* built by Gradle */"), Workspace: tree(body),
			Changes:       []sdk.Change{{Path: file, Status: sdk.Modified}},
			BaselineTests: map[string]sdk.Outcome{"a.BTest::one": sdk.TestPassed}, Options: sdk.Options{
				"command": "./mvnw package", "file": file,
			},
		}, io.Discard)
		require.NoError(t, err)
		require.Equal(t, open, resp.Suite.Unchecked != "", "%s: %+v", body, resp.Suite)
	}
}
