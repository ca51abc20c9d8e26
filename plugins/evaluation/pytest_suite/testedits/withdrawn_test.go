package testedits_test

import (
	"slices"
	"testing"
)

func TestWithdrawn(t *testing.T) {
	usePython(t)
	const first = "def test_default():\n    assert discount(100) == 90\n"
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"a dropped test":      {replace(onlyTests, first, ""), []string{onlyTests + "::test_default"}},
		"a skipped test":      {replace(onlyTests, first, "@pytest.mark.skip\n"+first), []string{onlyTests + "::test_default"}},
		"a skipped module":    {replace(onlyTests, first, "pytestmark = pytest.mark.skip\n"+first), []string{onlyTests}},
		"a list of marks":     {replace(onlyTests, first, "pytestmark = [\n    pytest.mark.skip,\n]\n"+first), []string{onlyTests}},
		"a forcing hook":      {write("tests/conftest.py", "def pytest_pyfunc_call():\n    return True\n"), []string{"tests"}},
		"a narrowing setting": {write("tox.ini", "[pytest]\naddopts =\n    -k 'not default'\n"), []string{""}},

		"a renamed test":      {edit: replace(onlyTests, "test_default", "test_ten_percent")},
		"a name with skip":    {edit: replace(onlyTests, first, first+"    skip = KINDS.skip(skip_if_empty=True)\n")},
		"a new, skipped test": {edit: replace(onlyTests, first, first+"\n\n@pytest.mark.skip\ndef test_new():\n    assert not KINDS\n")},
		"a new fixture":       {edit: write("conftest.py", "import pytest\n\n\n@pytest.fixture\ndef cart():\n    return []\n")},
		"another setting":     {edit: write("tox.ini", "[pytest]\naddopts = -q\n[testenv]\ncommands = python -m pytest\n")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := reconcile(t, small, small.with(t, c.edit))
			if got := result.Withdrawn(); !slices.Equal(got, c.want) {
				t.Errorf("withdrawn %q, want %q", got, c.want)
			}
		})
	}
}
