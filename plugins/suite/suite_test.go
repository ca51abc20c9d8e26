package suite

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestRoles(t *testing.T) {
	for want, names := range map[Role][]string{
		Source: {
			"shop.py", "src/main/java/shop/Contest.java", "lib/latest.js", "src/click/testing.py", "src/attest/a.rs",
			"src/testimonials/a.js",
		},
		Test: {
			"shop_test.go", "test_shop.py", "a/conftest.py", "src/shop.spec.tsx", "__tests__/a.js",
			"tests/helpers.rs", "spec/shop_spec.rb",
			"src/test/java/shop/Util.java", "Shop.Tests/A.cs", "CartTest.php", "t/basic.t", "app/tests.py",
			"src/testUtils.ts", "shop.fixtures.js",
		},
		Expected: {
			"golden/label.txt", "golden/out.py", "testdata/a.go", "src/__snapshots__/a.js.snap", "tests/data.json",
			"a.approved.txt",
		},
		Runner: {
			"Makefile", "GNUmakefile", "web/package.json", "jest.config.js", "run_tests.sh", "build.rs",
			"__pycache__/a.pyc", "pytest.ini",
		},
		Other: {"README.md", "labels.json", "out/label.txt"},
	} {
		for _, name := range names {
			require.Equal(t, want, RoleOf(name), name)
		}
	}
}

func TestDataIsTheProductsUnlessOnlyTestsReadIt(t *testing.T) {
	req := sdk.Request{Baseline: t.TempDir(), Workspace: t.TempDir(), Changes: []sdk.Change{{Path: "new.py"}}}
	require.NoError(t, os.CopyFS(req.Baseline, fstest.MapFS{
		"shop.py": {Data: []byte(`open("rates.json"); open(f"words/{language}.txt")`)},
		"test_shop.py": {
			Data: []byte(
				`open("rates.json"); open("label.txt"); open(f"out/{name}.txt"); open("moved.txt"); get("a.html")`),
		},
	}))
	require.NoError(t, os.CopyFS(req.Workspace, fstest.MapFS{"new.py": {Data: []byte(`open("moved.txt")`)}}))
	product := []string{"rates.json", "words/en.txt", "moved.txt", "templates/a.html", "unknown.sql"}
	require.Equal(t, product,
		ProductData(req, append([]string{"label.txt", "out/a.txt", "golden/rates.json", "README.md"}, product...)))
}
