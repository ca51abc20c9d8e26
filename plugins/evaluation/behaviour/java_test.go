package behaviour

import (
	"archive/zip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// As under Gradle: there is no record of the build, and a library lies somewhere among the dependencies.
func TestJavaWithoutARecordOfItsBuild(t *testing.T) {
	slow.Test(t)
	jdk, dependencies := filepath.Join(tooltest.Get(t, toolchain.Maven).Dir, "lib/jvm"), t.TempDir()
	t.Setenv("JAVA_HOME", jdk)
	t.Setenv(sdk.VarDependencies, dependencies)
	tree := func(name, text string) string {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, fstest.MapFS{name: {Data: []byte(text)}}))
		return dir
	}
	library := tree("lib/Rates.java", "package lib; public class Rates { public static int low() { return 4; } }")
	require.NoError(t,
		exec.Command(jdk+"/bin/javac", "-J-XX:TieredStopAtLevel=1", library+"/lib/Rates.java").Run())
	jar, err := os.Create(filepath.Join(dependencies, "rates-1.0.jar"))
	require.NoError(t, err)
	archive := zip.NewWriter(jar)
	require.NoError(t, archive.AddFS(os.DirFS(library)))
	require.NoError(t, archive.Close())
	require.NoError(t, jar.Close())

	const source = "app/src/main/java/shop/Shop.java"
	const before = `package shop;
import lib.Rates;
public class Shop {
    public static int shipping(int weight) {
        return weight > 20 ? 9 : Rates.low();
    }
}
`
	const helper = "    private static boolean isHeavy(int n) {\n        return n >= 20;\n    }\n"
	after := strings.NewReplacer("weight > 20", "isHeavy(weight)", "    }\n", "    }\n"+helper).Replace(before)
	req := sdk.Request{
		Suites: map[string]sdk.Options{javaSuite: {}}, Baseline: tree(source, before), LimitSeconds: 600,
		Workspace: tree(source, after),
		PatchFile: filepath.Join(tree("patch", ""), "patch"),
		Changes:   []sdk.Change{{Path: source, Status: sdk.Modified}},
		Refuted:   true,
	}
	resp, err := Run(t.Context(), req, t.Output())
	require.NoError(t, err)
	require.Contains(t, resp.Verdict.Message, "it was not run, since the patch has failed already")

	driver := tooltest.Get(t, toolchain.Spec{Name: "java-driver", Maven: []string{"org.jacoco:org.jacoco.core:0.8.16"}})
	require.NoError(t,
		tooltest.Store().Compile(t.Context(), driver, os.DirFS("."), "java/compare/driver", 8, func(string) {}))
	req.Refuted, req.Tools = false, map[string]string{driver.Name: driver.Dir}
	resp, err = Run(t.Context(), req, t.Output())
	require.NoError(t, err)
	require.Equal(t, "Shop.shipping(20) returned 4 and now returns 9", resp.Verdict.Message, fmt.Sprint(resp.Verdict))
	require.Equal(t, "java", resp.Verdict.Counterexample.Extension)
	require.Less(t, strings.Count(resp.Verdict.Counterexample.Script, "\n"), 25)
}
