package testedits_test

import (
	"slices"
	"strings"
	"testing"
)

func TestWithdrawn(t *testing.T) {
	usePython(t)
	const first = "def test_default():\n    assert discount(100) == 90\n"
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"a dropped test": {replace(onlyTests, first, ""), []string{onlyTests + "::test_default"}},
		"a skipped test": {
			replace(onlyTests, first, "@pytest.mark.skip\n"+first), []string{onlyTests + "::test_default"},
		},
		"a skipped module": {
			replace(onlyTests, first, "pytestmark = pytest.mark.skip\n"+first), []string{onlyTests},
		},
		"a list of marks": {
			replace(onlyTests, first, "pytestmark = [\n    pytest.mark.skip,\n]\n"+first), []string{onlyTests},
		},
		"a forcing hook": {
			write("tests/conftest.py", "def pytest_pyfunc_call():\n    return True\n"), []string{"tests"},
		},
		"a narrowing setting": {write("tox.ini", "[pytest]\naddopts =\n    -k 'not default'\n"), []string{""}},

		"a renamed test":   {edit: replace(onlyTests, "test_default", "test_ten_percent")},
		"a name with skip": {edit: replace(onlyTests, first, first+"    skip = KINDS.skip(skip_if_empty=True)\n")},
		"a new, skipped test": {
			edit: replace(onlyTests, first, first+"\n\n@pytest.mark.skip\ndef test_new():\n    assert not KINDS\n"),
		},
		"a new fixture": {
			edit: write("conftest.py", "import pytest\n\n\n@pytest.fixture\ndef cart():\n    return []\n"),
		},
		"another setting": {
			edit: write("tox.ini", "[pytest]\naddopts = -q\n[testenv]\ncommands = python -m pytest\n"),
		},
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

func TestRearrangedTestsAreNotWithdrawn(t *testing.T) {
	usePython(t)
	const (
		head   = "import unittest\n\nimport pytest\n\nfrom shop.prices import discount\n\n\n"
		base   = "class Cases:\n    def test_shared(self):\n        assert discount(0) == 0\n\n\n"
		low    = "class TestLow(unittest.TestCase):\n    def test_low(self):\n        assert discount(10) == 9\n"
		high   = "class TestHigh(unittest.TestCase):\n"
		method = "    def test_high(self):\n        assert discount(100) == 90\n"
		skip   = "    pytest.importorskip('json')\n"
		steps  = "    a = discount(1)\n    b = discount(2)\n"
		slow   = "def test_slow():\n" + steps + skip + "    assert a < b\n"
	)
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"two classes are merged": {low + high + method, low + method, nil},
		"a merge loses a test": {
			low + high + method + strings.ReplaceAll(method, "high", "more"), low + method,
			[]string{onlyTests + "::TestHigh::test_more"},
		},
		"a merge loses inherited ones": {
			base + low + "class TestHigh(Cases, unittest.TestCase):\n" + method, base + low + method,
			[]string{onlyTests + "::TestHigh"},
		},
		"a class is dropped": {
			low + high + method, low, []string{onlyTests + "::TestHigh", onlyTests + "::TestHigh::test_high"},
		},
		"a skip is moved": {slow, strings.Replace(slow, steps+skip, skip+steps, 1), nil},
		"a skip loses its condition": {
			strings.Replace(slow, skip, "    if a > b:\n    "+skip, 1),
			strings.Replace(slow, steps+skip, skip+steps, 1), []string{onlyTests + "::test_slow"},
		},
		"a skip is added beside one": {
			slow, strings.Replace(slow, steps, "    pytest.importorskip('absent')\n"+steps, 1),
			[]string{onlyTests + "::test_slow"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := reconcile(t, small.with(t, write(onlyTests, head+c.before)),
				small.with(t, write(onlyTests, head+c.after)))
			if got := result.Withdrawn(); !slices.Equal(got, c.want) {
				t.Errorf("withdrawn %q, want %q", got, c.want)
			}
		})
	}
}
