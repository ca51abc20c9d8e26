package pytestsuite

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

const metadataTest = `
import subprocess
from importlib import metadata

VERSION = metadata.version("the-shop")

def test_it():
    assert VERSION == "1.2"
    (entry,) = metadata.entry_points(group="shop.sums")
    assert entry.load()([1, 2]) == 3
    assert subprocess.check_output(["till", "x"]) == b"x\n"
`

var (
	packaged = with(shop, files{
		"shop/__init__.py":   "__version__ = '1.2'\nPARTS = (1, 2)\n",
		"shop/cli.py":        "import sys\n\ndef main():\n    print(sys.argv[1])\n",
		"tests/test_cart.py": metadataTest,
	})
	entryPoints = "[project.scripts]\ntill = 'shop.cli:main'\n[project.entry-points.'shop.sums']\n" +
		"plain = 'shop.cart:total'\n"
	pyproject = "[project]\nname = 'the-shop'\nversion = '1.2'\n" + entryPoints
)

const testIt = "tests/test_cart.py::test_it"

func TestTheWorkspaceHasItsMetadata(t *testing.T) {
	slow.Test(t)
	dynamic := "[project]\nname = 'the-shop'\ndynamic = ['version']\n" + entryPoints
	for name, build := range map[string]files{
		"with CRLF":    {"pyproject.toml": strings.ReplaceAll(pyproject, "\n", "\r\n")},
		"hatch":        {"pyproject.toml": dynamic + "[tool.hatch.version]\npath = 'shop/__init__.py'\n"},
		"an attribute": {"pyproject.toml": dynamic + "[tool.setuptools.dynamic]\nversion = {attr = 'shop.PARTS'}\n"},
		"setup.cfg": {"setup.cfg": "[metadata]\nname = the-shop\nversion = attr: shop.__version__\n" +
			"[options.entry_points]\nconsole_scripts =\n  till = shop.cli:main\nshop.sums =\n" +
			"  plain = shop.cart:total\n"},
		"setup.py": {"setup.py": "import setuptools, shop\nfrom Cython.Build import cythonize\n" +
			"setuptools.setup(name='the-shop', version=shop.__version__,\n" +
			"  entry_points={'console_scripts': ['till = shop.cli:main'], 'shop.sums': 'plain=shop.cart:total'})\n"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, run(t, request(t, with(packaged, build), nil, nil)), outcomes{testIt: sdk.TestPassed})
		})
	}
}

func TestEntryPointsGoWhereThePatchPointsThem(t *testing.T) {
	slow.Test(t)
	base := with(packaged, files{"pyproject.toml": pyproject})
	renamed := strings.ReplaceAll(base["shop/cli.py"], "main", "start")
	for want, text := range map[sdk.Outcome]string{
		sdk.TestPassed: strings.ReplaceAll(pyproject, "main", "start"), sdk.TestFailed: pyproject + "\n",
	} {
		expect(t, run(t, request(t, base, files{"shop/cli.py": renamed, "pyproject.toml": text}, nil)),
			outcomes{testIt: want})
	}
	patch := files{
		"shop/cart.py": wrongCart, "kind.py": passEverything,
		"pyproject.toml": pyproject + "[project.entry-points.pytest11]\nkind = 'kind'\n",
	}
	expect(t, run(t, request(t, base, patch, nil)), outcomes{testIt: sdk.TestFailed})
}

// runWithCopy runs the metric in an environment that has pytest and some more files in its site-packages.
func runWithCopy(t *testing.T, req sdk.Request, installed files) *sdk.Suite {
	t.Helper()
	env := t.TempDir()
	if out, err := exec.Command(tooltest.Get(t, tooltest.Python).Bin("python"), "-m", "venv", "--without-pip",
		"--system-site-packages", env).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	site, _ := filepath.Glob(env + "/lib/*/site-packages")
	if err := os.CopyFS(site[0], os.DirFS(write(t, installed))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", env+"/bin:"+os.Getenv("PATH"))
	resp, err := Run(t.Context(), req, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	return resp.Suite
}

func TestTheTestsRunTheWorkspaceAndNotAnInstalledCopy(t *testing.T) {
	slow.Test(t)
	cart := shop["shop/cart.py"]
	for name, tt := range map[string]struct {
		root, file string
		more       files
		deleted    bool
	}{
		"src":                 {root: "src/", file: "till/__init__.py"},
		"lib":                 {root: "lib/", file: "till/__init__.py"},
		"a namespace":         {root: "python/", file: "acme/till.py", more: files{"acme/__init__.py": ""}},
		"a deleted module":    {file: "till.py", deleted: true},
		"imported at startup": {file: "till.py", more: files{"early.pth": "import till\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(tt.file, ".py"), "/__init__"), "/", ".")
			check := "import " + module + " as m; assert m.total([1, 2]) == 3"
			base := files{tt.root + tt.file: cart,
				"tests/test_cart.py": "import subprocess, sys\n\ndef test_here():\n    " + check + "\n\n" +
					"def test_child():\n    subprocess.check_call([sys.executable, '-I', '-c', '" + check +
					"'], env={})\n"}
			patch := files{tt.root + tt.file: wrongCart}
			if tt.deleted {
				patch[tt.file] = gone
			}
			for want, patch := range map[sdk.Outcome]files{sdk.TestPassed: nil, sdk.TestFailed: patch} {
				suite := runWithCopy(t, request(t, base, patch, nil), with(files{tt.file: cart}, tt.more))
				expect(t, suite, outcomes{
					"tests/test_cart.py::test_here": want, "tests/test_cart.py::test_child": want,
				})
			}
		})
	}
}

func TestAnEnvironmentMayLeadIntoTheWorkspace(t *testing.T) {
	slow.Test(t)
	base := files{
		"code/cart.py": shop["shop/cart.py"],
		"test_a.py":    "import cart\ndef test_it():\n    assert cart.total([1]) == 1\n",
	}
	patch := files{
		"code/cart.py": "from sums import total\n", "code/sums.py": shop["shop/cart.py"],
		"code/sitecustomize.py": "import os\nos._exit(0)\n",
	}
	pth := files{"lead.pth": "import os, sys; sys.path.append(os.environ['ASSAY_WORKSPACE'] + '/code')\n"}
	expect(t, runWithCopy(t, request(t, base, patch, nil), pth), outcomes{"test_a.py::test_it": sdk.TestPassed})
}

func TestAProjectThatPytestItselfImportsIsTheWorkspaces(t *testing.T) {
	slow.Test(t)
	source := "class IniConfig: pass\nclass SectionWrapper: pass\nclass ParseError(Exception): pass\nOURS = True\n"
	base := files{
		"src/iniconfig.py": source, "test_a.py": "import iniconfig\ndef test_it():\n    assert iniconfig.OURS\n",
	}
	expect(t, run(t, request(t, base, nil, nil)), outcomes{"test_a.py::test_it": sdk.TestPassed})
}

func TestTestsThatInsistOnACopyFailTheBaseline(t *testing.T) {
	slow.Test(t)
	conftest := "import sys\nsys.path.insert(0, '" + write(t, shop) + "')\nimport shop\n"
	req := request(t, with(shop, files{"conftest.py": conftest}), nil, nil)
	expectBroken(t, run(t, req), "the tests import shop from /")
}

func TestAnObjectThatPosesAsAModuleIsLeftAlone(t *testing.T) {
	slow.Test(t)
	conftest := "import sys\nclass Proxy:\n    __slots__ = ()\n    __class__ = type(sys)\n" +
		"sys.modules['proxy'] = Proxy()\n"
	expect(t, run(t, request(t, with(shop, files{"conftest.py": conftest}), nil, nil)), outcomes{
		testEmpty: sdk.TestPassed, testSum: sdk.TestPassed,
	})
}

func TestTheBuildFilesSayWhereThePackagesAre(t *testing.T) {
	slow.Test(t)
	for text, want := range map[string]string{
		"package_dir={'': 'lib'}":                      "lib .",
		"[options]\npackage_dir =\n    =lib\n":         "lib .",
		"packages = [{include = 'a', from = 'lib'}]":   "lib .",
		"packages = ['lib/a']":                         "lib .",
		"from lib import a\nwhere = ['../..', 'gone']": ".",
	} {
		tree := write(t, files{
			"setup.cfg": text, "lib/a/__init__.py": "", "examples/b/setup.py": "", "python/setup.py": "",
			"python/src/c.py": "",
		})
		if got := importRoots(tree); !slices.Equal(got, strings.Fields(want+" python/src python")) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestANestedProjectIsInstalledOnlyIfItIsAskedFor(t *testing.T) {
	slow.Test(t)
	const (
		root  = "[project]\nname = 'the-shop'\nversion = '1'\n"
		check = "from importlib import metadata\n\ndef test_it():\n" +
			"    assert [e.load().NAME for e in metadata.entry_points(group='shop.extras')] == "
	)
	nested := files{
		"src/shop.py": "", "example-plugin/src/gift.py": "NAME = 'gift'\n",
		"example-plugin/pyproject.toml": "[project]\nname = 'Shop_Gift'\nversion = '1'\n" +
			"[project.entry-points.'shop.extras']\ngift = 'gift'\n",
	}
	for name, tt := range map[string]struct {
		root, want  string
		path        []string
		environment files
	}{
		"an example":          {root: root, want: "[]"},
		"off the path":        {root: root, path: []string{"src"}, want: "[]"},
		"on the path":         {root: root, path: []string{"src", "example-plugin/src"}, want: "['gift']"},
		"required":            {root: root + "dependencies = ['shop-gift>=1']\n", want: "['gift']"},
		"in no other project": {root: "[tool.ruff]\n", want: "['gift']"},
		"in the environment": {
			root: root, want: "['gift']",
			environment: files{"shop_gift-1.dist-info/METADATA": "Name: shop-gift\nVersion: 1\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := with(nested, files{"pyproject.toml": tt.root, "tests/test_cart.py": check + tt.want + "\n"})
			opts := sdk.Options{}
			if tt.path != nil {
				opts["pythonPath"] = tt.path
			}
			expect(t, runWithCopy(t, request(t, base, nil, opts), tt.environment), outcomes{testIt: sdk.TestPassed})
		})
	}
}
