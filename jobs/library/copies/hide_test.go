package copies

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPythonReleaseGivesWayToTheProjectsCode(t *testing.T) {
	p, _ := pythonShop.project(t)
	seen, hidden := hide(t, p, files{
		site + "shop/__init__.py": "", site + "shop/cart.py": releasedCart, site + "shop/the_answer.py": "",
		site + "shop/__pycache__/cart.cpython-312.pyc": "the_answer", site + "shop/cart.abi3.so": "the_answer",
		site + "shop/_version.py": "version = 2", site + "shop/_fast.so": "native",
		site + "shop-2.dist-info/METADATA": "Name: shop\n\nAdded the_answer.",
		site + "shop-2.dist-info/RECORD":   "shop/the_answer.py,,\nshop-2.dist-info/METADATA,,\n",
		site + "shop-stubs/cart.pyi":       "def total(prices): ...\ndef the_answer(prices): ...\n",
	}, Folder{}, nil)
	require.Equal(t, files{
		site + "shop/__init__.py": "", site + "shop/cart.py": cart, site + "shop/cli.py": pythonShop["src/shop/cli.py"],
		site + "shop/_version.py": "version = 2", site + "shop/_fast.so": "native",
		site + "shop-2.dist-info/METADATA": "Name: shop\n",
		site + "shop-2.dist-info/RECORD":   "shop-2.dist-info/METADATA,,\n",
	}, seen)
	require.Equal(t, []string{site + "shop/_fast.so"}, hidden.Readable)
	require.Equal(t, []string{site + "shop"}, hidden.Python)
}

func TestAVendoredCopyIsHiddenAndStillImports(t *testing.T) {
	own := maps.Clone(pythonShop)
	own["src/shop/__init__.py"] = "from helper import name\n"
	p, dir := own.project(t)
	seen, _ := hide(t, p, files{
		site + "tool/__init__.py": "", site + "tool/_vendor/helper.py": "name = 'vendored'",
		site + "tool/_vendor/shop/__init__.py": "from tool._vendor.helper import name\n",
		site + "tool/_vendor/shop/cart.py":     releasedCart,
	}, Folder{}, nil)
	require.Equal(t, cart, seen[site+"tool/_vendor/shop/cart.py"])
	require.Equal(t, "vendored\n",
		python(t, seen.folder(t), dir, "-c", "from tool._vendor import shop; print(shop.name)"))
}

func TestWhatOnlySharesTheProjectsNameStays(t *testing.T) {
	own := maps.Clone(pythonShop)
	own["package.json"], own["tests/helper.py"] = `{"name": "shop", "private": true}`, cart
	p, _ := own.project(t)
	_, hidden := hide(t, p, files{
		site + "shop/cart.py":            "def wheels(cart):\n    return cart.axles * 2\n",
		site + "tests/helper.py":         releasedCart,
		"lib/python3.12/shop/cart.py":    releasedCart,
		"skipped/shop/cart.py":           releasedCart,
		"node_modules/shop/package.json": `{"name": "shop"}`,
		"damaged.whl":                    "PK",
	}, Folder{Skip: []string{"skipped"}}, nil)
	require.Empty(t, hidden.StandIns)
}

func TestAReleaseInAnArchiveIsHidden(t *testing.T) {
	p, _ := pythonShop.project(t)
	sdist := files{"shop-2/pyproject.toml": pythonShop["pyproject.toml"], "shop-2/shop/cart.py": releasedCart}
	content := files{
		"tool.whl":      files{"shop/cart.py": releasedCart, "tool.py": "kept"}.zip(t),
		"shop-2.tar.gz": sdist.tarGz(t), "shop-2.zip": sdist.zip(t), "cache/9f3a": "cc=4," + sdist.tarGz(t),
		"other.tar.gz": files{"other/cart.py": cart}.tarGz(t),
	}
	seen, _ := hide(t, p, content, Folder{Caches: true}, nil)
	wheel := unzip(t, seen["tool.whl"])
	require.Equal(t, []string{cart, "kept"}, []string{wheel["shop/cart.py"], wheel["tool.py"]})
	delete(seen, "tool.whl")
	require.Equal(t, files{
		"shop-2.tar.gz": "", "shop-2.zip": "", "cache/9f3a": "", "other.tar.gz": content["other.tar.gz"],
	}, seen)
}

func TestAPackageIsKnownByItsManifestHoweverThatWasSaved(t *testing.T) {
	const code = "the first line of code\nthe second line of code\n"
	for _, c := range []struct{ manifest, text, source, dir string }{
		{"package.json", "{\n\"name\": \"shop\"}", "index.js", "node_modules/shop/"},
		{"go.mod", "module example.com/shop\n", "shop.go", "pkg/mod/example.com/shop@v1.2.0/"},
		{"Cargo.toml", "[package]\nname = \"shop\"\n", "src/lib.rs", "registry/shop-2.0.0/"},
		{"setup.cfg", "[metadata]\nname = Shop\n", "main.py", "src/shop-2/"},
	} {
		for _, saved := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			p, _ := files{c.manifest: saved, c.source: code}.project(t)
			seen, _ := hide(t, p, files{c.dir + c.manifest: c.text, c.dir + c.source: code + "the answer"}, Folder{},
				nil)
			require.Equal(t, files{c.dir + c.manifest: saved, c.dir + c.source: code}, seen)
		}
	}
}

func TestABuiltNodeReleaseStaysOnlyForAPackageThatNeedsIt(t *testing.T) {
	const manifest = `{"name": "shop", "main": "dist/index.js"}`
	p, _ := files{"package.json": manifest, "index.ts": "source"}.project(t)
	content := files{"node_modules/shop/package.json": manifest, "node_modules/shop/dist/index.js": "the answer"}
	seen, hidden := hide(t, p, content, Folder{}, nil)
	require.NotContains(t, seen, "node_modules/shop/dist/index.js")
	require.Empty(t, hidden.Readable)

	content["node_modules/tool/package.json"] = `{"name": "tool", "dependencies": {"shop": "2"}}`
	seen, hidden = hide(t, p, content, Folder{}, nil)
	require.Equal(t, content, seen)
	require.Equal(t, []string{"node_modules/shop"}, hidden.Readable)
}
