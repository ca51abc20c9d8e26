package copies

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/plugins/slow"
)

// redirect runs twice, since an interrupted setup does, and must come to the same.
func redirect(t *testing.T, p *Project, dir string) Redirected {
	first, err := p.Redirect(t.Context(), dir, "/opt/assay/dependencies")
	require.NoError(t, err)
	after := filesIn(os.DirFS(dir))
	second, err := p.Redirect(t.Context(), dir, "/opt/assay/dependencies")
	require.NoError(t, err)
	require.Equal(t, first, second)
	require.Equal(t, after, filesIn(os.DirFS(dir)))
	return first
}

func TestAnInstalledPythonProjectRunsTheWorkspacesCode(t *testing.T) {
	own := maps.Clone(pythonShop)
	own["src/shop/_fast.c"] = ""
	p, workspace := own.project(t)
	prefix := files{
		site + "shop/__init__.py": "", site + "shop/cart.py": cart, site + "shop/_fast.so": "native",
		site + "shop-1.dist-info/METADATA":         "Name: shop\nVersion: 1\n",
		site + "shop-1.dist-info/direct_url.json":  `{"url": "file:///workspace"}`,
		site + "shop-1.dist-info/entry_points.txt": "[console_scripts]\nshop = shop.cli:main\n",
		"bin/shop": "#!/usr/bin/python\nimport sys\nfrom shop.cli import main\nsys.exit(main())\n",
	}.folder(t)
	installed, err := p.Installed(t.Context(), prefix)
	require.NoError(t, err)
	require.True(t, installed)

	redirected := redirect(t, p, prefix)
	require.Equal(t, []string{"src/shop/_fast.so"}, redirected.Built)
	require.Equal(t, []string{"src/shop/_fast.c"}, redirected.BuiltFrom)
	files{
		"src/shop/cart.py": "total = 'patched'", "src/shop/cli.py": "def run():\n    print('renamed')\n",
		"pyproject.toml": strings.Replace(own["pyproject.toml"], ":main", ":run", 1),
	}.writeTo(t, workspace)
	require.Equal(t, "patched shop.cli:run\n",
		python(t, prefix, workspace, "-c", `import shop.cart, importlib.metadata as m
print(shop.cart.total, m.distribution("shop").entry_points["shop"].value)`))
	require.Equal(t, "renamed\n", python(t, prefix, workspace, filepath.Join(prefix, "bin/shop")))
}

func TestAnInstalledReleaseLeavesNothingOfItselfAndNoSharedFileIsWritten(t *testing.T) {
	p, workspace := files{"shop.py": cart}.project(t)
	const metadata = site + "shop-2.dist-info/METADATA"
	prefix := files{
		site + "shop.py": releasedCart, site + "__pycache__/shop.cpython-312.pyc": "the_answer",
		metadata: "Name: shop\n\nAdded the_answer.",
	}.folder(t)
	shared := filepath.Join(t.TempDir(), "shared")
	require.NoError(t, os.Link(filepath.Join(prefix, metadata), shared))

	redirect(t, p, prefix)
	for name, text := range filesIn(os.DirFS(prefix)) {
		require.NotContains(t, text, "the_answer", name)
	}
	require.Equal(t, workspace+"/shop.py\n", python(t, prefix, workspace, "-c", "import shop; print(shop.__file__)"))
	require.Contains(t, filesIn(os.DirFS(filepath.Dir(shared)))["shared"], "the_answer")
}

func TestAnEditableInstallKeepsWhatItGenerated(t *testing.T) {
	p, workspace := pythonShop.project(t)
	prefix := files{
		site + "shop-1.dist-info/direct_url.json": `{"url": "file:///workspace", "dir_info": {"editable": true}}`,
	}.folder(t)
	afterInstall := files{"src/shop/_version.py": "version = 1", "build/junk": ""}.writeTo(t, pythonShop.folder(t))
	require.NoError(t, p.KeepBuilt(t.Context(), prefix, afterInstall))
	require.Equal(t, []string{"src/shop/_version.py"}, redirect(t, p, prefix).Built)
	require.Equal(t, "3\n", python(t, prefix, workspace, "-c", "import shop.cart; print(shop.cart.total([1, 2]))"))
}

func TestAnInstalledNodePackageBecomesALinkToTheWorkspace(t *testing.T) {
	const manifest = `{"name": "shop", "version": "1.0.0", "main": "dist/index.js"}`
	p, _ := files{"package.json": manifest, "cli.js": "", "index.ts": ""}.project(t)
	prefix := files{
		"node_modules/shop/package.json": manifest, "node_modules/shop/dist/index.js": "the old code",
		"node_modules/shop/node_modules/helper/index.js": "helper", "node_modules/.bin/other": "",
	}.folder(t)
	require.NoError(t, os.Symlink("../shop/cli.js", filepath.Join(prefix, "node_modules/.bin/shop")))

	require.Equal(t, toolchain.Redirect{
		Links: map[string]string{"node_modules/shop": ".", "node_modules/.bin/shop": "cli.js"}, NodeModules: ownModules,
	}, redirect(t, p, prefix).Redirect)
	target, err := os.Readlink(filepath.Join(prefix, "node_modules/shop"))
	require.NoError(t, err)
	require.Equal(t, "/workspace", target)
	require.Equal(t, files{ownModules + "/helper/index.js": "helper", "node_modules/.bin/other": ""},
		filesIn(os.DirFS(prefix)))
}

func TestAnInstalledScriptRunsTheWorkspaces(t *testing.T) {
	p, workspace := files{"my scripts/shop.sh": "#!/usr/bin/env sh\necho old\n"}.project(t)
	prefix := files{"bin/shop": "#!/bin/sh\necho old\n", "other/bin/shop": "#!/bin/sh\necho another\n"}.folder(t)
	redirect(t, p, prefix)
	files{"my scripts/shop.sh": `echo patched "$1"`}.writeTo(t, workspace)
	env := []string{workspaceVariable + "=" + workspace}
	require.Equal(t, "patched a b\n", output(t, env, "/bin/sh", prefix+"/bin/shop", "a b"))
	require.Equal(t, "another\n", output(t, env, "/bin/sh", prefix+"/other/bin/shop"))
}

func TestAnInstalledGoCommandIsBuiltFromTheWorkspace(t *testing.T) {
	slow.Test(t)
	const program = "//go:build sale\n\npackage main\n\nfunc main() { print(\"old\") }\n"
	p, workspace := files{"go.mod": "module example.com/shop\n", "cmd/shop/main.go": program}.project(t)
	prefix := t.TempDir()
	env := append(os.Environ(), workspaceVariable+"="+workspace, "TMPDIR="+t.TempDir())
	output(t, env, "go", "-C", workspace, "build", "-o",
		prefix+"/bin/shop", "-tags=sale", "./cmd/shop")
	redirect(t, p, prefix)
	files{"cmd/shop/main.go": strings.Replace(program, "old", "patched", 1)}.writeTo(t, workspace)
	require.Equal(t, "patched", output(t, env, "/bin/sh", prefix+"/bin/shop"))
}

func TestOnlyAJarThatMavenInstalledLeadsToTheWorkspace(t *testing.T) {
	p, _ := files{"core/pom.xml": "<project/>", "core/src/main/java/org/shop/Cart.java": "package org.shop;"}.project(t)
	jar := files{
		"org/shop/Cart.class": "old", "META-INF/maven/org.shop/core/pom.xml": "<project/>",
		manifestEntry: "Main-Class: org.shop.Cart\n",
	}.zip(t)
	prefix := files{
		"installed/core.jar": jar, "installed/_remote.repositories": "core.jar>=\n",
		"downloaded/core.jar": jar, "downloaded/_remote.repositories": "core.jar>central=\n",
	}.folder(t)
	require.True(t, redirect(t, p, prefix).MavenModules)
	after := filesIn(os.DirFS(prefix))
	require.Equal(t, files{
		manifestEntry: "Manifest-Version: 1.0\nMain-Class: org.shop.Cart\n" +
			"Class-Path: /workspace/core/target/classes/\n",
	}, unzip(t, after["installed/core.jar"]))
	require.Equal(t, jar, after["downloaded/core.jar"])
}
