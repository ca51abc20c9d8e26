package testcommand

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

// sorted takes each file's text before and after a patch. An absent file has none.
func sorted(t *testing.T, opts options, files map[string][2]string) *patch {
	req := sdk.Request{Baseline: t.TempDir(), Workspace: t.TempDir()}
	for name, texts := range files {
		for side, dir := range []string{req.Baseline, req.Workspace} {
			if texts[side] != "" {
				require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(texts[side]), 0o644))
			}
		}
		if texts[1] == "" {
			req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Deleted})
		} else if texts[0] != texts[1] {
			req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Modified})
		}
	}
	return newProject(req, opts).sortPatch()
}

func TestGoSourceThatIsNamedLikeATestIsNotPutBackWithTheTests(t *testing.T) {
	x := sorted(t, options{}, map[string][2]string{
		"shop.go": {"package shop", "package shop"}, "pod_spec.go": {"const N = 1", "const N = 2"},
		"shop_test.go": {"is(N, 1)", "is(N, 2)"},
	})
	require.Equal(t, []string{"shop_test.go"}, x.tests)
	require.Equal(t, []string{"pod_spec.go"}, x.shared)
}

func TestATestFileThatIsMergedIntoAnotherIsNotKeptBesideIt(t *testing.T) {
	const a, b = "func TestA(t *testing.T) {}\n", "func TestB(t *testing.T) {}\n"
	x := sorted(t, options{Restore: []string{"*_test.go"}}, map[string][2]string{
		"a_test.go": {a, a + b}, "b_test.go": {b, ""},
	})
	require.Empty(t, x.kept)
	require.ElementsMatch(t, []string{"a_test.go", "b_test.go"}, x.tests)
}

func TestOnlyTheDoctestOfAScriptIsPutBack(t *testing.T) {
	x := sorted(t, options{Command: "python shop.py; pytest --doctest-modules"}, map[string][2]string{
		"shop.py": {"'''\n>>> n\n1\n'''\nn = 1\n", "'''\n>>> n\n2\n'''\nn = 2\n"},
	})
	require.Equal(t, []string{"shop.py"}, x.tests)
	require.Equal(t, "'''\n>>> n\n1\n'''\nn = 2\n", x.texts["shop.py"])
}

func TestADoctestThatATestRunsMustNotBeRemoved(t *testing.T) {
	const test = "assert not doctest.testmod(shop).failed"
	x := sorted(t, options{}, map[string][2]string{
		"shop.py": {"'''\n>>> n\n1\n'''\nn = 1\n", "n = 2\n"}, "test_docs.py": {test, test},
	})
	require.Contains(t, x.unchecked, "removes a test inside shop.py")
}
