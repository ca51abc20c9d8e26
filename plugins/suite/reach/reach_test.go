package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/plugins/lang"
	"assay/plugins/lang/languages"
)

type files = map[string]string

const rates = "import math\n\nVAT = 20\n\ndef gross(net):\n    return net * VAT\n\nclass Table:\n" +
	"    def look_up(self):\n        return 1\n"

var project = files{
	"src/shop/__init__.py":        "from .rates import gross as with_tax\n",
	"src/shop/rates.py":           rates,
	"src/shop/invoice.py":         "from . import rates\n\ndef bill(net):\n    return rates.gross(net)\n",
	"src/shop/plugins/mail.py":    "def send():\n    return open('footer.txt')\n",
	"src/shop/plugins/footer.txt": "",
	"src/shop/lonely.py":          "def nobody():\n    pass\n",
	"src/shop/__main__.py":        "import shop.rates\n",
	"release.py":                  "import shop.rates\n",
	"tests/test_direct.py":        "from shop.rates import (\n    gross,  # a (comment\n)\ndef test_a(): gross(1)\n",
	"tests/test_exported.py":      "import shop\ndef test_a(): shop.with_tax(1)\n",
	"tests/test_mocked.py":        "def test_a(mocker): mocker.patch('shop.rates.gross')\n",
	"tests/test_caller.py":        "from shop.invoice import bill\ndef test_a(): bill(1)\n",
	"tests/test_method.py":        "def test_a(table): table.look_up()\n",
	"tests/test_loaded.py":        "def test_a(call): call('mail.other')\n",
	"tests/plugins/test_mail.py":  "def test_a(): pass\n",
	"tests/test_prose.py":         "def test_a():\n    '''gross'''\n    print('a gross error')  # shop.rates.gross\n",
}

// load applies a patch, in which an empty file is a deleted one.
func load(t *testing.T, base, patch files) *Project {
	t.Helper()
	before, after := fstest.MapFS{}, fstest.MapFS{}
	for name, text := range base {
		before[name], after[name] = &fstest.MapFile{Data: []byte(text)}, &fstest.MapFile{Data: []byte(text)}
	}
	for name, text := range patch {
		after[name] = &fstest.MapFile{Data: []byte(text)}
		if text == "" {
			delete(after, name)
		}
	}
	p, err := Load(lang.Compare(t.Context(), before, after, slices.Sorted(maps.Keys(patch)), languages.Of), Layout{
		Languages: languages.All, Roots: []string{"src", "."}, Loaders: []string{"src/shop/plugins/*"},
		IsTest: func(name string) bool { return strings.HasPrefix(name, "tests/") },
	})
	require.NoError(t, err)
	return p
}

func edit(old, now string) files {
	return files{"src/shop/rates.py": strings.Replace(rates, old, now, 1)}
}

func subjects(names []string) string {
	var all []string
	for _, name := range names {
		all = append(all, strings.TrimSuffix(name[strings.LastIndex(name, "_")+1:], ".py"))
	}
	return strings.Join(all, " ")
}

func TestChoose(t *testing.T) {
	for name, tt := range map[string]struct {
		patch files
		// first are the files that must lead, in any order, and never those that must be absent.
		first, never string
	}{
		"a function":       {edit("net * VAT", "VAT * net"), "caller direct exported mocked", "prose loaded mail"},
		"a constant":       {edit("20", "21"), "direct exported mocked", "prose"},
		"a method":         {edit("return 1", "return 2"), "method", "prose"},
		"a deleted module": {files{"src/shop/invoice.py": ""}, "caller", "direct"},
		"a loaded module":  {files{"src/shop/plugins/mail.py": "def send(): pass\n"}, "loaded mail", "direct"},
		"a data file":      {files{"src/shop/plugins/footer.txt": "x"}, "mail", "prose"},
		"a test":           {files{"tests/test_prose.py": "def test_a(): pass\n"}, "prose", "direct"},
		"a shadow package": {files{"src/shop/invoice/__init__.py": "#\n"}, "caller", "direct"},
		"only a comment":   {edit("VAT = 20", "VAT  =  20  # per cent"), "", "direct caller"},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.Fields(subjects(load(t, project, tt.patch).Choose(Budget{
				Files: []string{"test_*.py"}, MaxTests: 1000,
			}).Files))
			first := strings.Fields(tt.first)
			if len(got) < len(first) || !slices.Equal(slices.Sorted(slices.Values(got[:len(first)])), first) ||
				slices.ContainsFunc(strings.Fields(tt.never),
					func(name string) bool { return slices.Contains(got, name) }) {
				t.Errorf("got %v, want %v first and none of %s", got, first, tt.never)
			}
		})
	}
}

func TestASmallBudgetServesEveryChangeAndSaysWhatIsLeft(t *testing.T) {
	base := maps.Clone(project)
	for i := range 20 {
		base[fmt.Sprintf("tests/test_a%d.py", i)] = project["tests/test_direct.py"]
	}
	patch := edit("net * VAT", "VAT * net")
	patch["src/shop/plugins/mail.py"], patch["src/shop/lonely.py"] = "def send(): pass\n", "def nobody(): return 1\n"
	got := load(t, base, patch).Choose(Budget{
		Files: []string{"test_*.py"}, Exclude: []string{"test_a0.py"}, MaxTests: 18,
		Slow: map[string]int{"test_a1*": 50},
	})
	if len(got.Files) != 3 || !slices.Contains(got.Files, "tests/plugins/test_mail.py") || len(got.LeftOut) < 20 ||
		slices.ContainsFunc(got.Files,
			func(name string) bool { return strings.Contains(name, "a0") || strings.Contains(name, "a1") }) ||
		!slices.Equal(got.Unreached, []string{"src/shop/lonely.py"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzAnyTextCanBeRead(f *testing.F) {
	for _, text := range []string{
		rates, "'''", "'\\", "\\", "from", "from . import", "import a as", "@", "class", ")]; x = f'{a.b", "\xff.",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range languages.All {
			same := files{"a/b" + l.Extension(): text + "\n"}
			require.Empty(t, load(t, same, same).changes[0].keys(), "a file differs from itself")
		}
	})
}

func TestAnImportThatMovesUnderAConditionIsAChange(t *testing.T) {
	const head, rest = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import os\n",
		"from . import rates\n\ndef bill(net):\n    return rates.gross(net)\n"
	base := maps.Clone(project)
	base["src/shop/invoice.py"] = head + rest
	p := load(t, base, files{"src/shop/invoice.py": head + "    " + rest})
	require.Contains(t, p.Choose(Budget{Files: []string{"test_*.py"}, MaxTests: 1000}).Files, "tests/test_caller.py")
}

func TestCodeBesideAnImportIsAChange(t *testing.T) {
	base := maps.Clone(project)
	base["src/shop/rates.py"] = "import os; os.nice(1)\n" + rates
	p := load(t, base, files{"src/shop/rates.py": "import os; os.nice(2)\n" + rates})
	require.Equal(t, []defKey{{}}, p.changes[0].keys())
}

func TestDependents(t *testing.T) {
	base := files{
		"src/shop/__init__.py": "#", "src/shop/rates.py": rates, "src/shop/mail.py": "def send(): pass",
		"src/shop/lonely.py": "#", "src/shop/footer.txt": "x", "src/other.py": "#",
		"tests/db/conftest.py": "from shop.rates import gross", "tests/db/test_fixture.py": "import other",
		"tests/test_mail.py": "import shop.mail", "tests/test_other.py": "import other",
		"tests/test_program.py": "import subprocess", "tests/test_script.sh": "shop",
	}
	tests := slices.DeleteFunc(slices.Sorted(maps.Keys(base)), func(name string) bool {
		return !strings.Contains(name, "/test_")
	})
	for changed, want := range map[string][2]string{
		"src/shop/rates.py":    {"fixture program script.sh", ""},
		"src/shop/__init__.py": {"fixture mail program script.sh", ""},
		"src/shop/lonely.py":   {"program script.sh", "src/shop/lonely.py"},
		"src/shop/footer.txt":  {"program script.sh", "src/shop/footer.txt"},
	} {
		dependents, unreached, err := load(t, base, files{changed: "x = 1"}).Dependents(tests)
		require.NoError(t, err)
		require.Equal(t, want, [2]string{subjects(dependents), strings.Join(unreached, " ")}, changed)
	}
}
