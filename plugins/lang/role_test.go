package lang_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
)

func TestUsualRoles(t *testing.T) {
	for want, names := range map[lang.Role][]string{
		lang.Source: {
			"shop.py", "src/main/java/shop/Contest.java", "lib/latest.js", "src/click/testing.py", "src/attest/a.rs",
			"src/testimonials/a.js",
		},
		lang.Test: {
			"shop_test.go", "test_shop.py", "a/conftest.py", "src/shop.spec.tsx", "__tests__/a.js",
			"tests/helpers.rs", "spec/shop_spec.rb",
			"src/test/java/shop/Util.java", "Shop.Tests/A.cs", "CartTest.php", "t/basic.t", "app/tests.py",
			"src/testUtils.ts", "shop.fixtures.js",
		},
		lang.Expected: {
			"golden/label.txt", "golden/out.py", "testdata/a.go", "src/__snapshots__/a.js.snap", "tests/data.json",
			"a.approved.txt",
		},
		lang.Runner: {
			"Makefile", "GNUmakefile", "web/package.json", "jest.config.js", "run_tests.sh", "build.rs",
			"__pycache__/a.pyc", "pytest.ini",
		},
		lang.Other: {"README.md", "labels.json", "out/label.txt"},
	} {
		for _, name := range names {
			require.Equal(t, want, lang.UsualRole(name), name)
		}
	}
}
