package editscript_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/editscript"
	"assay/plugins/slow"
)

type files map[string]string

// parse reads files that each begin with a line "-- name".
func parse(text string) files {
	all := files{}
	for _, part := range strings.Split("\n"+text, "\n-- ")[1:] {
		name, content, _ := strings.Cut(strings.TrimSuffix(part, "\n")+"\n", "\n")
		all[name] = content
	}
	return all
}

func load(t *testing.T, name string) files {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return parse(string(text))
}

func (f files) write(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func read(t *testing.T, dir string) files {
	all := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(content)
		return err
	}))
	return all
}

var python, _ = editscript.For("solution.pyedit")

func run(t *testing.T, command []string, args ...string) (output string, code int) {
	tool := tooltest.Get(t, toolchain.Spec{Name: python.Tool.Name, Conda: python.Tool.Conda})
	cmd := exec.CommandContext(t.Context(), tool.Bin(command[0]), slices.Concat(command[1:], args)...)
	out, _ := cmd.CombinedOutput() // the code says how it went
	return string(out), cmd.ProcessState.ExitCode()
}

func apply(t *testing.T, dir, script string) (output string, code int) {
	return run(t, python.Apply, dir, filepath.Join(files{"script": script}.write(t), "script"))
}

// Each file in testdata/steps has a script, and the files of testdata/shop.txt that it changes, as they must then be.
func TestSteps(t *testing.T) {
	slow.Test(t)
	cases, _ := filepath.Glob("testdata/steps/*.txt")
	require.NotEmpty(t, cases)
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want, changed := load(t, "testdata/shop.txt"), load(t, name)
			old, dir := want.write(t), want.write(t)
			output, code := apply(t, dir, changed["script"])
			require.Zero(t, code, output)
			maps.Copy(want, changed)
			maps.DeleteFunc(want, func(name, text string) bool { return name == "script" || text == "(deleted)\n" })
			require.Equal(t, want, read(t, dir))
			output, code = run(t, python.Check, old, dir)
			require.Zero(t, code, output)
		})
	}
}

func TestOtherBytesStay(t *testing.T) {
	saved := func(name string) files {
		return files{
			"a.py":      "\ufeffs = 'é'; " + name + " = 1  \r\n\r\n\r\n\r\nprint( f'ü{" + name + "}' )",
			"b.py":      "import a\r\n\fx = a." + name + "\n",
			"broken.py": "print old\n", "latin.txt": "\xe9 " + name,
		}
	}
	dir := saved("old").write(t)
	output, code := apply(t, dir, "\ufeffversion(1)\r\nrename('a.py:old', 'newer')\r\n"+
		"replace_word('*.txt', 'old', 'newer')")
	require.Zero(t, code, output)
	require.Equal(t, saved("newer"), read(t, dir))
}

func TestAScriptThatDoesNotFitSaysWhyAndChangesNothing(t *testing.T) {
	slow.Test(t)
	shop := load(t, "testdata/shop.txt")
	dir := shop.write(t)
	const first, second = "version(1)\ncreate('new.py', 'x = 1')\n", "step 2 ("
	for script, want := range map[string]string{
		"version(2)":    "must begin with version(1)",
		"version(1)":    "changes nothing",
		"version(1)\n(": "cannot be read",
		first + "replace('shop/price.py:total', 'absent', '')": second +
			"replace, line 3): the anchor 'absent' is not in shop/price.py:total",
		first +
			"replace('shop/price.py:total', 'items', 'x')": "2 times, not 1: on lines 15, 16",
		first + "rename('shop/price.py:gone', 'x')": "shop/price.py does not " +
			"define gone",
		first +
			"rename('shop/gone.py:total', 'x')": "there is no file shop/gone.py",
		first + "rename('shop/price.py:total', 'tax')":   "has another tax",
		first + "rename('shop/price.py:total', 'items')": "has another items",
		first + "rename('shop/price.py:total', 1)":       "to must be of the type str",
		first + "rename('shop/price.py:total', input())": "must be literals",
		first + "replace('new.py', '1', '(')":            "leaves a syntax error in new.py",
		first + "import os": "it is not a step; " +
			"valid: add_argument",
		first + "create('../outside.py', '')": "not a plain path inside " +
			"the repository",
		first + "move_out_of_class('shop/cart.py:Cart.sum')":                             "sum uses self",
		first + "add_argument('shop/price.py:tax', 'x', only='t*')":                      "no call of tax is in t*",
		first + "create('b.py', 'import os as math')\nmove('shop/price.py:tax', 'b.py')": "math means something else",
	} {
		output, code := apply(t, dir, script)
		require.Equal(t, editscript.ExitMisfit, code, "%s\n%s", script, output)
		require.Contains(t, output, want)
		require.Equal(t, shop, read(t, dir))
	}
}

func TestCheckFindsWhatAnEditBreaks(t *testing.T) {
	slow.Test(t)
	shop := load(t, "testdata/shop.txt")
	old := shop.write(t)
	for _, c := range []struct{ old, edited, want string }{
		{"def total(", "def sum_of(", "shop/cart.py: shop.price.total does not exist"},
		{"def total(", "def sum_of(", "tests/test_shop.py: shop.price.total does not exist"},
		{"import math\n", "", "shop/price.py: math is not defined"},
		{"def tax(", "def tax((", "shop/price.py: does not compile"},
		{"import math\n", "import math\nfrom .cart import Cart\n", "imports shop.price.total in a cycle"},
	} {
		edited := maps.Clone(shop)
		edited["shop/price.py"] = strings.Replace(shop["shop/price.py"], c.old, c.edited, 1)
		output, code := run(t, python.Check, old, edited.write(t))
		require.Equal(t, 1, code, output)
		require.Contains(t, output, c.want)
	}
}
