package library

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

var (
	node   = toolchain.Spec{Name: "node", Conda: []string{"nodejs=24.16.0"}}
	golang = toolchain.Spec{Name: "go", Conda: []string{"go-nocgo=1.26.3"}}
)

var pythonShop = files{
	"setup.py": `from setuptools import setup
open("src/shop/_version.py", "w").write("version = 'generated'")
open("src/shop/rates.txt", "w").write("data")
setup(name="shop", version="1.0", package_dir={"": "src"}, packages=["shop"], py_modules=["legacy"],
      package_data={"shop": ["*.txt"]},
      scripts=["tools/greet"], entry_points={"console_scripts": ["shop = shop:main"]})
`,
	"src/shop/__init__.py": "from ._version import version\n\ndef total(prices):\n    return sum(prices)\n" +
		"\ndef main():\n    print(total([1, 2]))\n",
	"src/shop/old.py": "",
	"src/legacy.py":   "def legacy_total(): ...\n",
	"tools/greet":     "#!/usr/bin/env python\nprint('hello')\n",
}

const (
	pipInstall = "-m pip install -q --no-build-isolation --no-index "
	intoVenv   = `python -m venv --without-pip --system-site-packages "$ASSAY_DEPENDENCIES"; ` +
		`"$ASSAY_DEPENDENCIES/bin/python" ` + pipInstall
	changePython = `sed -i 's/sum(/max(/' src/shop/__init__.py; sed -i s/hello/goodbye/ tools/greet
rm src/shop/old.py src/legacy.py; touch src/shop/new.py src/added.py
cd; shop; greet; python -c '
import importlib.metadata as m, importlib.resources as r, importlib.util as u, shop
print(m.version("shop"), shop.version, r.read_text("shop", "rates.txt"),
      [n for n in ("shop.old", "legacy", "shop.new", "added") if u.find_spec(n)])'`
	changedPython = "2\ngoodbye\n1.0 generated data ['shop.new', 'added']"
)

func TestAnInstalledPythonProjectRunsTheWorkspace(t *testing.T) {
	for name, c := range map[string]struct {
		isolation           sandbox.Isolation
		command, pythonPath string
	}{
		"venv": {sandbox.Bubblewrap, intoVenv + ".", ""},
		"target": {
			sandbox.Bubblewrap, "python " + pipInstall + `--target "$ASSAY_DEPENDENCIES" .`, "${PREFIX}",
		},
		"prefix, not isolated": {
			sandbox.None, "python " + pipInstall + `--prefix "$ASSAY_DEPENDENCIES" .`,
			"${PREFIX}/lib/python3.12/site-packages",
		},
		"editable":               {sandbox.Bubblewrap, intoVenv + "-e .", ""},
		"editable, not isolated": {sandbox.None, intoVenv + "-e .", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.isolation, pythonShop.write(t, t.TempDir()), tooltest.Python)
			r.setUp(c.command, map[string]string{"PYTHONPATH": c.pythonPath})
			require.Equal(t, changedPython, r.sh(changePython))
			require.Equal(t, "3\n['shop:start']", r.sh(`sed -i s/main/start/ setup.py src/shop/__init__.py; cd; shop
				python -c 'import importlib.metadata as m; print([e.value for e in m.entry_points(name="shop")])'`),
				"an entry point follows a rename")
			require.Equal(t, "broken", r.sh(`sed -i s/main/start/ setup.py; cd; shop 2>/dev/null || echo broken`),
				"and a wrong edit")
			require.Empty(t, r.sh(`echo "version = 'again'" > src/shop/_version.py; grep -r generated src || true`),
				"a build can write a generated file, and a search passes it over")
		})
	}
}

func TestDependenciesOfAnEarlierVersionAreRedirected(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Bubblewrap, pythonShop.write(t, t.TempDir()), tooltest.Python)
	r.setUp(`date +%N > "$ASSAY_DEPENDENCIES/ran"`, map[string]string{"PYTHONPATH": "${PREFIX}"})
	ran, dir := r.sh(`cat "$ASSAY_DEPENDENCIES/ran"`), r.tools[0].Dir
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(r.snapshot.Files(), "src"))))
	files{"shop/_version.py": "version = 1"}.write(t, dir)
	receipt, _ := json.Marshal(map[string]any{"formatVersion": 1, "digest": "0123456789abcdef"})
	files{"receipt.json": string(receipt)}.write(t, filepath.Dir(dir))

	r.setUp(r.repo.Setup.Command, r.repo.Setup.Env)
	require.Equal(t, ran+"\n2",
		r.sh(`cat "$ASSAY_DEPENDENCIES/ran"; sed -i 's/sum(/max(/' src/shop/__init__.py; python -c 'import shop; `+
			`shop.main()'`))
}

// pytest depends on iniconfig, so its environment has a release of that project.
func TestAReleaseInAToolGivesWayToTheWorkspace(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	release := filepath.Join(tooltest.Get(t, tooltest.Python).Dir, "lib/python3.12/site-packages/iniconfig")
	require.NoError(t, os.CopyFS(filepath.Join(source, "src/iniconfig"), os.DirFS(release)))
	require.NoError(t, os.Remove(filepath.Join(source, "src/iniconfig/_version.py")))
	for _, isolation := range []sandbox.Isolation{sandbox.Bubblewrap, sandbox.None} {
		r := newRig(t, isolation, source, tooltest.Python)
		r.setUp("true", nil)
		require.Equal(t, "changed\npytest 8.4.2", r.sh(`echo 'print("changed")' >> src/iniconfig/__init__.py; `+
			`python -c 'import iniconfig._version, pytest; print("pytest", pytest.__version__)'`))
	}
	require.DirExists(t, release, "other projects still have it")
}

func TestAnInstalledNodeProjectRunsTheWorkspace(t *testing.T) {
	source := files{
		"package.json": `{"name": "shop", "version": "1.0.0", "main": "index.js", "bin": {"shop": ` +
			`"cli.js"}, "dependencies": {"money": "1"}, "bundleDependencies": true}`,
		"index.js":                  "module.exports = require('money') + 1\n",
		"cli.js":                    "#!/usr/bin/env node\nconsole.log(require('./index.js'))\n",
		"vendor/money/package.json": `{"name": "money", "version": "1.0.0"}`,
		"vendor/money/index.js":     "module.exports = 10\n",
	}
	const install = `cp -R vendor node_modules; npm install --offline --global --prefix "$ASSAY_DEPENDENCIES" `
	for name, c := range map[string]struct {
		isolation sandbox.Isolation
		command   string
	}{
		"a copy": {sandbox.Bubblewrap, install + "$(npm pack --silent)"},
		"a link, not isolated": {
			sandbox.None, install + `.; cp -R vendor/money "$ASSAY_DEPENDENCIES/lib/node_modules"`,
		},
		"a copy, not isolated": {sandbox.None, install + "$(npm pack --silent)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.isolation, source.write(t, t.TempDir()), node)
			r.setUp(c.command, map[string]string{"NODE_PATH": "${PREFIX}/lib/node_modules"})
			require.Equal(t, "12\n12 new", r.sh(`sed -i 's/+ 1/+ 2/' index.js; echo 'module.exports = "new"' `+
				`> new.js; cd; shop; node -e 'console.log(String(require("shop")), require("shop/new"))'`))
		})
	}
}

func TestAnInstalledGoCommandRunsTheWorkspace(t *testing.T) {
	t.Parallel()
	r := newRig(t, sandbox.Bubblewrap, files{
		"go.mod":           "module example.com/shop\n",
		"cmd/shop/main.go": "package main\n\nvar version string\n\nfunc main() { println(version, 1) }\n",
	}.write(t, t.TempDir()), golang)
	r.setUp(`export GOBIN=$ASSAY_DEPENDENCIES/bin GOCACHE=$ASSAY_DEPENDENCIES/home/.cache/go-build; `+
		`go install -buildvcs=false -ldflags '-X main.version=stamped' ./cmd/shop`, nil)
	require.Equal(t, "stamped 2", r.sh(`sed -i 's/, 1/, 2/' cmd/shop/main.go; cd; shop 2>&1`))
}

func TestAnInstalledMavenModuleIsBuiltFromTheWorkspace(t *testing.T) {
	t.Parallel()
	module := func(name, rest string) string {
		return "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>" + name +
			"</artifactId><version>1</version>" + rest + "</project>"
	}
	r := newRig(t, sandbox.Bubblewrap, files{
		"pom.xml": module("all",
			"<packaging>pom</packaging><modules><module>prices</module><module>cart</module></modules>"),
		"prices/pom.xml": module("prices", ""),
		"prices/src/main/java/shop/Price.java": "package shop; public class Price { public static int of() " +
			"{ return 1; } }",
		"cart/pom.xml": module("cart",
			"<dependencies><dependency><groupId>shop</groupId><artifactId>prices</artifactId>"+
				"<version>1</version></dependency></dependencies>"),
		"cart/src/main/java/shop/Cart.java": "package shop; public class Cart { public static void main(String[] " +
			"a) { System.out.println(Price.of()); } }",
	}.write(t, t.TempDir()), toolchain.Maven)
	// The plugins are downloaded once per machine, as tools are.
	shared, project := filepath.Join(tooltest.Store().Dir, ".cache/setup/installed"), filepath.Join(r.dir,
		"dependencies/toy/shop")
	require.NoError(t, errors.Join(os.MkdirAll(shared, 0o755), os.MkdirAll(project, 0o755),
		os.Symlink(shared, filepath.Join(project, "downloads"))))
	r.setUp(`export MAVEN_OPTS=-XX:TieredStopAtLevel=1; mvn -q -Dmaven.repo.local="$ASSAY_DOWNLOADS" install; `+
		`cp -R "$ASSAY_DOWNLOADS" "$ASSAY_DEPENDENCIES/maven"`,
		map[string]string{
			"MAVEN_ARGS": "--offline -Dmaven.repo.local.tail=${PREFIX}/maven", "MAVEN_OPTS": "-XX:TieredStopAtLevel=1",
		})
	require.Equal(t, "2",
		r.sh(`sed -i 's/of()/each()/; s/return 1/return 2/' */src/main/java/shop/*; mvn -q -pl cart compile >&2
		jars=$ASSAY_DEPENDENCIES/maven/shop; java -cp $jars/cart/1/cart-1.jar:$jars/prices/1/prices-1.jar shop.Cart`))
}
