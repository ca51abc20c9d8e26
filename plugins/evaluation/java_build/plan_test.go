package javabuild

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

// planned returns a request to test a patch under the module's own plan. TillTest does not reach Cart.
func planned(t *testing.T, command string, patch files) sdk.Request {
	baseline := shop()
	baseline["src/test/java/shop/TillTest.java"] = "package shop; class TillTest { class In {} }"
	baseline[cartTest] = testClass("CartTest", "class In {} class InTester {}")
	req := request(t, command, baseline, patch)
	req.Op, req.Options["select"], req.Options["file"] = sdk.OpPlan, true, cartFile
	resp, err := Run(t.Context(), req, io.Discard)
	require.NoError(t, err)
	req.Op, req.Plan = sdk.OpTest, resp.Plan
	return req
}

func TestUnderSelectNoPatchLearnsWhetherTheBuildIsGreen(t *testing.T) {
	for _, c := range []struct {
		command string
		patch   files
		whole   string
	}{
		{"mvn package", nil, ""},
		{"mvn package -Dtest='!A,!B'", files{cartFile: cart + " ", "src/changes/changes.xml": "Cart"}, ""},
		{"mvn package", files{"pom.xml": "<project/>"}, "pom.xml is part of the build"},
		{"mvn package -DskipTests", files{"pom.xml": "<project/>"}, "pom.xml is part of the build"},
		{"mvn package", files{"src/main/a.md": "a"}, "what reads src/main/a.md is not known"},
		{"mvn package -Dtest='!A,B'", nil, "the command has its own list of tests"},
		{"gradle build", nil, "tests are selected only under Maven"},
	} {
		plan := planned(t, c.command, c.patch).Plan
		require.True(t, plan.Altered, c)
		require.Equal(t, c.whole == "", plan.Selected, c)
		if plan.Selected {
			require.Equal(t, []string{"CartTest"}, plan.Units)
		} else {
			require.Equal(t, c.whole, plan.Outputs["scopeReason"])
		}
	}
	require.False(t, plan(sdk.Request{}, options{}, Command{}, io.Discard).Altered, "without the option")
}

func TestAPlanNarrowsTheCommand(t *testing.T) {
	scratch := t.TempDir()
	narrow := func(command string, patch files) []string {
		c, err := ParseCommand(command)
		require.NoError(t, err)
		c, err = c.narrowed(planned(t, command, patch), scratch)
		require.NoError(t, err)
		return c.Words
	}
	require.Contains(t, narrow("mvn package -Dtest='!Slow'", nil), "-Dtest=!Slow,!TillTest,!TillTest$*")

	require.Contains(t, narrow("mvn package", nil), "-Dsurefire.excludesFile="+scratch+"/excludes")
	excludes, err := os.ReadFile(filepath.Join(scratch, "excludes"))
	require.NoError(t, err)
	require.Equal(t, "**/TillTest.java\n**/TillTest$*\n", string(excludes))

	words := narrow("mvn package -DskipTests", files{"src/test/java/shop/NewTest.java": testClass("NewTest", "")})
	require.Contains(t, words, "-Dtest=CartTest,CartTest$In,NewTest")
	require.NotContains(t, words, "-DskipTests")
	require.Equal(t, []string{"mvn", "package"}, narrow("mvn package -DskipTests", files{"pom.xml": "<project/>"}))
}

func TestALibraryThatUsesTheChangedCodeLeavesASelectedRunOpen(t *testing.T) {
	for uses, want := range map[string]string{
		"shop/Till": "", "shop/Cart": "lib.jar uses shop.Cart, so a test that was not selected may reach the change.",
	} {
		var jar bytes.Buffer
		archive := zip.NewWriter(&jar)
		class, err := archive.Create("lib/Check.class")
		require.NoError(t, err)
		_, err = class.Write(failingClass(uses))
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		libraries := t.TempDir()
		write(t, libraries, files{"lib.jar": jar.String()})

		req := planned(t, "./mvnw package", files{cartFile: cart + " "})
		write(t, req.Workspace, files{"mvnw": strings.Replace(compiler, "<testsuite>",
			`<testsuite><property name=\"java.class.path\" value=\"`+libraries+`/lib.jar\"/>`, 1)})
		s, _ := judge(t, req)
		require.Equal(t, want, s.Unchecked)
	}
}
