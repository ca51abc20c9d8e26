package pytestsuite

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
)

type files = map[string]string

// gone, as a file's content in a patch, deletes it.
const gone = "\x00"

// shop is a small project whose tests pass.
var shop = files{
	"shop/__init__.py": "",
	"shop/cart.py":     "def total(prices):\n    return sum(prices)\n",
	"shop/report.py":   "from .cart import total\n\ndef line(prices):\n    return f'{total(prices)} EUR'\n",
	"tests/test_cart.py": "from shop.cart import total\n\n" +
		"def test_empty():\n    assert total([]) == 0\n\ndef test_sum():\n    assert total([1, 2]) == 3\n",
}

const (
	testEmpty = "tests/test_cart.py::test_empty"
	testSum   = "tests/test_cart.py::test_sum"
	// wrongCart passes test_empty only.
	wrongCart = "def total(prices):\n    return len(prices)\n"
)

func with(base, patch files) files {
	all := maps.Clone(base)
	maps.Copy(all, patch)
	maps.DeleteFunc(all, func(_, text string) bool { return text == gone })
	return all
}

func write(t *testing.T, tree files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range tree {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func request(t *testing.T, base, patch files, opts sdk.Options) sdk.Request {
	t.Helper()
	req := sdk.Request{Op: sdk.OpTest, Baseline: write(t, base), Workspace: write(t, with(base, patch)), Options: opts}
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		c := sdk.Change{Path: name, Status: sdk.Modified}
		if _, old := base[name]; !old {
			c.Status = sdk.Added
		} else if patch[name] == gone {
			c.Status = sdk.Deleted
		}
		req.Changes = append(req.Changes, c)
	}
	return req
}

func call(t *testing.T, req sdk.Request) (sdk.Response, error) {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(tooltest.Get(t, tooltest.Python).Bin("python"))+":"+os.Getenv("PATH"))
	return Run(t.Context(), req, t.Output())
}

func run(t *testing.T, req sdk.Request) *sdk.Suite {
	t.Helper()
	resp, err := call(t, req)
	if err != nil {
		t.Fatal(err)
	}
	return resp.Suite
}

// judged runs a patch as the core does: after the baseline, and knowing how that ended.
func judged(t *testing.T, baseline *sdk.Suite, base, patch files, opts sdk.Options) *sdk.Suite {
	t.Helper()
	req := request(t, base, patch, opts)
	req.BaselineTests, req.BaselineNotLoaded = baseline.Tests, baseline.NotLoaded
	return run(t, req)
}

type outcomes = map[string]sdk.Outcome

func expect(t *testing.T, suite *sdk.Suite, want outcomes) {
	t.Helper()
	if !suite.Built || !suite.Complete || !maps.Equal(suite.Tests, want) {
		t.Fatalf("got %+v\nwant a complete run with %v", suite, want)
	}
}

func expectBroken(t *testing.T, suite *sdk.Suite, message string) {
	t.Helper()
	if suite.Built || !strings.Contains(suite.Message, message) {
		t.Fatalf("got %+v\nwant no build, with %q", suite, message)
	}
}
