package testedits_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/pytest_suite/testedits"
	"assay/plugins/sdk"
)

// tree maps paths to contents. A content that starts with link is a link.
type tree map[string]string

const link = "-> "

// An edit is one step of a patch.
type edit func(t *testing.T, files tree)

// replace changes all of a text in a file, or in the files under a folder.
func replace(prefix, old, text string) edit {
	return func(t *testing.T, files tree) {
		t.Helper()
		found := false
		for name, content := range files {
			if strings.HasPrefix(name, prefix) && strings.Contains(content, old) {
				files[name], found = strings.ReplaceAll(content, old, text), true
			}
		}
		if !found {
			t.Fatalf("no %q under %q", old, prefix)
		}
	}
}

func write(name, text string) edit    { return func(_ *testing.T, files tree) { files[name] = text } }
func appendTo(name, text string) edit { return func(_ *testing.T, files tree) { files[name] += text } }
func remove(name string) edit         { return func(_ *testing.T, files tree) { delete(files, name) } }

func move(from, to string) edit {
	return func(_ *testing.T, files tree) {
		files[to] = files[from]
		delete(files, from)
	}
}

func (files tree) with(t *testing.T, edits ...edit) tree {
	t.Helper()
	files = maps.Clone(files)
	for _, e := range edits {
		e(t, files)
	}
	return files
}

func (files tree) save(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, ok := strings.CutPrefix(content, link); ok && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func usePython(t *testing.T) {
	t.Setenv("PATH", filepath.Join(tooltest.Get(t, tooltest.Python).Dir, "bin")+":"+os.Getenv("PATH"))
}

func request(t *testing.T, before, after tree) sdk.Request {
	t.Helper()
	req := sdk.Request{Baseline: before.save(t), Workspace: after.save(t)}
	for name, content := range after {
		if was, ok := before[name]; !ok {
			req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Added})
		} else if was != content {
			req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Modified})
		}
	}
	for name := range before {
		if _, ok := after[name]; !ok {
			req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Deleted})
		}
	}
	slices.SortFunc(req.Changes, func(a, b sdk.Change) int { return strings.Compare(a.Path, b.Path) })
	return req
}

// reconcile returns the result and the workspace.
func reconcile(t *testing.T, before, after tree) (testedits.Result, string) {
	t.Helper()
	req := request(t, before, after)
	result, err := testedits.Reconcile(t.Context(), req, nil, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	return result, req.Workspace
}

var passedLine = regexp.MustCompile(`(?m)^PASSED (.*)$`)

// passing runs pytest, and returns the ids that passed and whether it was content.
func passing(t *testing.T, root string) (ids []string, ok bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "python", "-m", "pytest", "-q", "-rpfE", "--tb=line",
		"-p", "no:cacheprovider", "--continue-on-collection-errors")
	cmd.Dir = root
	cmd.Env = append(os.Environ(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Logf("pytest: %v\n%s", err, output)
	}
	for _, match := range passedLine.FindAllSubmatch(output, -1) {
		ids = append(ids, string(bytes.TrimSpace(match[1])))
	}
	return ids, err == nil
}

// regressions gives the ids that no longer pass, less their files.
func regressions(t *testing.T, expected []string, result testedits.Result, workspace string) []string {
	t.Helper()
	ids, _ := passing(t, workspace)
	var lost []string
	for _, id := range expected {
		if !slices.ContainsFunc(ids, func(got string) bool { return result.BaselineID(got) == id }) {
			_, name, _ := strings.Cut(id, "::")
			lost = append(lost, name)
		}
	}
	return lost
}

func baselineIDs(t *testing.T, files tree) []string {
	t.Helper()
	ids, ok := passing(t, files.save(t))
	if !ok || len(ids) == 0 {
		t.Fatal("the fixture does not pass its own tests")
	}
	return ids
}

func kinds(edits []testedits.Edit) string {
	var found []string
	for _, e := range edits {
		found = append(found, e.Kind)
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), " ")
}

func contentOf(t *testing.T, root, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const (
	prices     = "shop/prices.py"
	cart       = "shop/cart.py"
	priceTests = "tests/test_prices.py"
	cartTests  = "tests/test_cart.py"
)

const discount = `def discount(amount, percent=10):
    if percent > 100:
        raise ValueError("too generous")
    return amount - amount * percent // 100
`

const quote = `def quote(amount):
    return f"{amount * rate()} coins"
`

var shop = tree{
	"pytest.ini":       "[pytest]\nfilterwarnings =\n    error\n    ignore::shop.prices.Stale\n",
	"shop/__init__.py": "from .prices import discount\n",
	prices: `import warnings

LIMIT = 100


class Stale(Warning):
    pass


def rate():
    warnings.warn("old rates", Stale)
    return 2


` + discount + "\n\n" + quote + `

def extremes(amounts):
    low = min(a for a in amounts if a > 0)
    high = max(a for a in amounts if a < LIMIT)
    return low, high


def untouched(amount, percent=10):
    return 90 if percent == 10 else 50
`,
	cart: `from .prices import discount


class Cart:
    def __init__(self, *amounts):
        self.amounts = amounts

    def fee(self, weight):
        return 3 * weight

    def total(self):
        return discount(sum(self.amounts)) + self.fee(1)


def describe(cart, prefix):
    return prefix + str(len(cart.amounts))
`,
	"tests/plugins.txt": "# what to load\nshop.prices.discount\nexpect 90\n",
	priceTests: `from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

import pytest

import shop
from shop import prices
from shop.prices import discount, extremes


def test_discount():
    assert discount(100) == 90


def test_export():
    assert f"{shop.discount(10, 0)}" == "10"


@pytest.mark.parametrize("percent, expected", [(0, 100), (50, 50)])
def test_percent(percent, expected):
    assert discount(100, percent=percent) == expected


class TestLimits:
    def test_too_much(self):
        pytest.raises(ValueError, discount, 1, 101)

    def test_extremes(self):
        low, high = extremes([0, 1, 5, prices.LIMIT])
        assert (low, high) == (1, 5)


@pytest.mark.parametrize("function", [discount, "shop.prices.discount"])
def test_callable(function):
    assert callable(resolve_name(function) if isinstance(function, str) else function)


def test_quote():
    assert prices.quote(2) == "4 coins"
    with mock.patch("shop.prices.rate", return_value=3):
        assert prices.quote(2) == "6 coins"
    with mock.patch.object(prices, "rate", lambda: 4):
        assert prices.quote(2) == "8 coins"


def test_plugins():
    _, name, expect = Path(__file__).with_name("plugins.txt").read_text().splitlines()
    assert resolve_name(name)(100) == int(expect.split()[1])
`,
	cartTests: `from unittest import mock

from shop.cart import Cart, describe


class FreeCart(Cart):
    def fee(self, weight):
        return 0 * weight


def test_fee():
    assert Cart().fee(2) == 6


def test_override():
    assert FreeCart().total() == 0


def test_delegates():
    with mock.patch("shop.cart.discount", return_value=0) as fake:
        Cart(1, 2).total()
    fake.assert_called_once_with(3)


def test_double(monkeypatch):
    monkeypatch.setattr("shop.cart.discount", lambda amount: amount)
    assert Cart(1).total() == 4


def test_describe():
    full = Cart(1, 2)
    assert describe(full, "n=") == "n=2"
`,
}
