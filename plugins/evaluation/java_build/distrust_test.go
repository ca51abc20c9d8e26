package javabuild

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// compiler is a wrapper that compiles what is in a module's source folders, and passes one test unless that was made to
// fail.
const compiler = `#!/bin/sh
for f in $(find src/main/java src/test/java -name '*.java'); do
  c=target/${f%.java}.class; mkdir -p ${c%/*}; touch $c
done
if grep -q planted src/test/java/shop/CartTest.java; then end='<failure/>'; fi
mkdir -p target/surefire-reports
echo "<testsuite><testcase classname='shop.CartTest' name='totals'>$end</testcase></testsuite>" \
  > target/surefire-reports/TEST-a.xml`

const cartTest = "src/test/java/shop/CartTest.java"

func scripted() files {
	return files{"mvnw": compiler, cartFile: cart,
		cartTest: testClass("CartTest", `String[] read = {"golden/label.txt", "GUIDE.md", "only.txt", "Out.java"};
		@Before public void fill() { Cart.add(1); }`)}
}

func TestWhatIsPutBackAndWhetherThatDecides(t *testing.T) {
	slow.Test(t)
	const label, moved = "src/test/resources/cart/label.txt", "src/test/resources/prices/label.txt"
	baseline := scripted()
	for _, name := range []string{
		label, "golden/label.txt", "src/test/resources/a.html", "GUIDE.md", "README.rst", "pom.xml", "parent.xml",
		"src/main/resources/only.txt", "src/main/resources/words.txt",
	} {
		baseline[name] = "total: 4"
	}
	baseline["golden/Out.java"], baseline["src/test/resources/Out.java"] = "class Out { int n = 4; }",
		"class Out { int n = 4; }"
	broken := strings.Replace(cart, "2 * n", "3 * n", 1)
	// Each line is one further run: what it is without, and whether a failure in it is a regression.
	for name, c := range map[string]struct {
		patch files
		want  string
	}{
		"a resource":              {files{label: "total: 6"}, "[" + label + "] true"},
		"a golden file":           {files{"golden/label.txt": "total: 6"}, "[golden/label.txt] true"},
		"a page":                  {files{"src/test/resources/a.html": "6"}, "[src/test/resources/a.html] true"},
		"a document that is read": {files{"GUIDE.md": "6", "README.rst": "6"}, "[GUIDE.md] true"},
		"Java as data": {
			files{"golden/Out.java": "class Out { int n = 6; }", "src/test/resources/Out.java": "class Out {}"},
			"[golden/Out.java src/test/resources/Out.java] true",
		},
		"among the product's": {
			files{"src/main/resources/only.txt": "6", "src/main/resources/words.txt": "6"},
			"[src/main/resources/only.txt] false",
		},
		"with a build file": {
			files{label: "6", "pom.xml": "6"}, "[" + label + "] true\n[pom.xml " + label + "] false",
		},
		"with the product's data": {
			files{label: "6", "parent.xml": "6"}, "[" + label + "] true\n[parent.xml " + label + "] false",
		},
		"moved": {files{label: "", moved: "total: 4"}, "[" + label + "] false"},
		"moved and edited": {
			files{label: "", moved: "total: 6"}, "[" + moved + "] true\n[" + label + " " + moved + "] false",
		},
		"after a new name": {
			files{label: "sum: 4", cartFile: strings.Replace(cart, "total", "sum", 1)}, "[" + label + "] false",
		},
		"a test's set-up": {
			files{cartTest: strings.Replace(baseline[cartTest], "add(1)", "add(2)", 1)}, "[" + cartTest + "] true",
		},
		"a test's layout": {files{cartTest: baseline[cartTest] + "\n"}, ""},
	} {
		patch := files{cartFile: broken}
		maps.Copy(patch, c.patch)
		var runs, undo []string
		for {
			req := request(t, "./mvnw test", baseline, patch, "shop.CartTest::totals")
			req.Undo = undo
			s, _ := judge(t, req)
			require.Empty(t, s.Unchecked, name)
			if undo != nil {
				runs = append(runs, fmt.Sprint(undo, s.Decisive))
			}
			if _, moves := patch[moved]; moves && undo != nil {
				text, err := os.ReadFile(filepath.Join(req.Workspace, moved))
				require.NoError(t, err)
				require.Equal(t, "total: 4", string(text), "a moved test still finds its file")
			}
			if len(s.Distrusted) == 0 {
				break
			}
			undo = slices.Sorted(slices.Values(append(undo, s.Distrusted...)))
		}
		require.Equal(t, c.want, strings.Join(runs, "\n"), name)
	}
}

func TestARefactoredTestMustBeShownToDoTheSame(t *testing.T) {
	req := request(t, "./mvnw test", scripted(), files{
		cartTest: strings.Replace(scripted()[cartTest], "Cart.add(1);", "", 1),
	}, "shop.CartTest::totals")
	s, _ := judge(t, req)
	require.Contains(t, s.Unchecked, cartTest+":2: In shop.CartTest#totals, Cart.add(1) is changed or gone.")
}

func TestATestThatDidNotLoadLeavesOpenWhatItReaches(t *testing.T) {
	const unloaded = "src/test/java/shop/TillTest.java"
	baseline := scripted()
	maps.Copy(baseline, files{
		unloaded:                       "package shop; class TillTest { Till till; }",
		"src/main/java/shop/Till.java": "package shop; class Till { Cart cart; }",
		"src/main/java/shop/Sign.java": "package shop; class Sign {}",
	})
	for changed, want := range map[string]string{
		cartFile:                       unloaded + " does not load at baseline, and may use the changed code.",
		"src/main/java/shop/Sign.java": "",
	} {
		req := request(t, "./mvnw test", baseline, files{changed: baseline[changed] + "\n"}, "shop.CartTest::totals")
		req.BaselineNotLoaded = []string{unloaded}
		s, _ := judge(t, req)
		require.Equal(t, want, s.Unchecked)
	}
}

func TestAChangeThatIsNotCompiledIsNotChecked(t *testing.T) {
	const other = "core/src/main/java/shop/Till.java"
	baseline := scripted()
	baseline["core/pom.xml"], baseline[other] = "", "package shop; class Till {}"
	req := request(t, "./mvnw test -pl .", baseline, files{
		cartFile: cart + "\n", other: "package shop; class Till { int n; }",
	}, "shop.CartTest::totals")
	req.Options["file"] = cartFile
	s, _ := judge(t, req)
	require.Equal(t, "the build does not compile "+other+".", s.Unchecked)
}

func TestABuildThatStopsAtThePlantedTestRunsWithoutIt(t *testing.T) {
	baseline := scripted()
	baseline["pom.xml"] = "<project/>"
	baseline["mvnw"] += `
		for c in target/test-classes/zz*/*.class; do [ -e $c ] || exit 0
			echo "<testsuite><testcase classname='$c' name='x'><failure/></testcase></testsuite>" \
				> target/surefire-reports/TEST-b.xml
		done; echo '[ERROR] Failed to execute goal maven-surefire-plugin: There are test failures.'; exit 1`
	s, log := judge(t, request(t, "./mvnw test", baseline, nil))
	require.Equal(t, map[string]sdk.Outcome{"shop.CartTest::totals": sdk.TestPassed}, s.Tests)
	require.Equal(t, true, s.Outputs["runnerChecked"])
	require.Equal(t, 2, strings.Count(log, "$ ./mvnw"))
}
