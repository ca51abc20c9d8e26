package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

// searchScript prints each file that has a word, also inside archives, whatever they are called.
const searchScript = `search() { python -I - "$@" <<'PYTHON'
import gzip, io, os, sys, zipfile
word = sys.argv[1].encode()
def holds(data):
    if data[:2] == b"\x1f\x8b":
        return word in gzip.decompress(data)
    if data[:2] == b"PK":
        archive = zipfile.ZipFile(io.BytesIO(data))
        return any(word in name.encode() or holds(archive.read(name)) for name in archive.namelist())
    return word in data
for root in sys.argv[2:]:
    for path in sorted(os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names):
        if os.path.isfile(path) and holds(open(path, "rb").read()):
            print(path.removeprefix(root))
PYTHON
}
`

func TestReleasesAmongTheDependenciesAreHidden(t *testing.T) {
	t.Parallel()
	const code = "def total(prices):\n    result = sum(prices)\n    return round(result)\n"
	r := newRig(t, sandbox.Bubblewrap, files{
		"pyproject.toml": "[project]\nname = 'Shop'\nversion = '1'\n", "src/shop/__init__.py": code,
		"src/utils.py": "def ours(argument):\n    return None\n",
		"go/go.mod":    "module example.com/shop\n", "go/shop.go": "package shop\n",
		"js/package.json": `{"name": "shop", "version": "1.0.0"}`, "js/index.js": "exports.total = 1\n",
	}.write(t, t.TempDir()), tooltest.Python)
	r.setUp(`cp -R . "$TMPDIR/shop-2"; cd "$TMPDIR/shop-2"; rm -rf .git; d=$ASSAY_DEPENDENCIES
		for f in src/shop/__init__.py go/shop.go js/index.js src/shop/the_answer.py CHANGES; do
			echo '# the_answer' >> $f
		done
		sed -i s/1.0.0/2.0.0/ js/package.json
		mkdir -p $d/site/other/_vendor $d/stubs/shop $d/wheels $d/home/.cache/pip $d/npm
		mkdir -p $d/mod/example.com $d/mod/cache $d/node_modules/runner/node_modules
		python -m pip wheel -q --no-build-isolation --no-index -w $d/wheels .
		cp $d/wheels/* $d/home/.cache/pip/0123.body
		python -m pip install -q --no-index --target $d/site $d/wheels/*
		touch $d/site/other/__init__.py; cp -R src/shop $d/site/other/_vendor
		echo 'def a_strangers(x): ...' > $d/site/other/utils.py
		printf 'def total(prices): ...\ndef the_answer(): ...\n' > $d/stubs/shop/__init__.pyi
		tar czf $d/wheels/shop-2.tar.gz -C .. shop-2; tar czf $d/npm/4567 js
		cp -R go $d/mod/example.com/shop@v1.2.0; (cd $d/mod; python -m zipfile -c cache/v1.2.0.zip example.com)
		cp -R js $d/node_modules/runner/node_modules/shop; cp -R js $d/node_modules/shop`,
		map[string]string{"PYTHONPATH": "${PREFIX}/site"})
	const search = searchScript + `search the_answer $ASSAY_DEPENDENCIES $HOME`
	require.Len(t, strings.Fields(r.sh(search)), 11, "without covers")

	require.Empty(t, r.hide())
	require.Empty(t, r.sh(search+`; find $ASSAY_DEPENDENCIES -name '*the_answer*'`))
	require.Equal(t, "3 True\nexports.total = 1",
		r.sh(`python -c 'import other._vendor.shop as s, other.utils as u; print(s.total([1, 2]), bool(u.a_strangers))'
		cat $ASSAY_DEPENDENCIES/node_modules/runner/node_modules/shop/index.js`),
		"what uses a release still runs, and a namesake stays")

	stored := r.covers
	require.NoError(t, os.Rename(r.snapshot.Files(), r.snapshot.Files()+"-away"))
	r.hide()
	require.Equal(t, stored, r.covers, "the search is not made again")
}

// pip vendors requests, also in the wheel that each new venv gets it from.
func TestVendoredReleasesAreHiddenAndPipStillRuns(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(source, "src/requests"), os.DirFS(
		filepath.Join(tooltest.Get(t, tooltest.Python).Dir, "lib/python3.12/site-packages/pip/_vendor/requests"))))
	paths, err := filepath.Glob(filepath.Join(source, "src/requests/*.py"))
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(filepath.Join(source, "src/requests/__pycache__")))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer("merge_hooks", "join_hooks",
			"from pip._vendor import", "import", "from pip._vendor.", "from ").Replace(string(text))), 0o644))
	}
	r := newRig(t, sandbox.Bubblewrap, source, tooltest.Python)
	const search = searchScript + `cd /opt/assay/*/lib/python3.12; search merge_hooks ensurepip site-packages/pip`
	require.Contains(t, r.sh(search), ".whl\n/_vendor/requests/")

	require.Empty(t, r.hide())
	require.Empty(t, r.sh(search))
	require.Contains(t,
		r.sh(`python -m venv ~/venv; ~/venv/bin/pip list; python -c 'import pip._internal.network.session'`), "pip")

	// The same goes for a tool of the agent's own.
	python := r.tools[0]
	r.tools = nil
	r.hide(python)
	require.Empty(t, r.sh(`grep -rl merge_hooks `+python.Target+`/lib/python3.12/site-packages/pip || true`, python))
}

func TestAReleaseStaysIfAToolCannotLoadWithoutIt(t *testing.T) {
	t.Parallel()
	const code = "def total(prices):\n    result = sum(prices)\n    return round(result)\n"
	r := newRig(t, sandbox.Bubblewrap, files{"shop.py": code}.write(t, t.TempDir()), tooltest.Python)
	r.setUp(`python -m venv --without-pip "$ASSAY_DEPENDENCIES"; cd "$ASSAY_DEPENDENCIES"/lib/*/site-packages
		for tool in old new; do mkdir $tool; cp /workspace/shop.py $tool; echo 'def later(): ...' >> $tool/shop.py; done
		echo 'from .shop import total' > old/__init__.py; echo 'from .shop import later' > new/__init__.py`, nil)
	require.Equal(t, []string{"dependencies/lib/python3.12/site-packages/new/shop.py"}, r.hide())
	require.Equal(t, "False True",
		r.sh(`python -c 'import old, new; print(*(hasattr(tool.shop, "later") for tool in (old, new)))'`))
}

func TestAReleasedJarGivesWayToTheProjectsOwnClasses(t *testing.T) {
	t.Parallel()
	source := files{
		"src/main/java/org/shop/io/Price.java": "package org.shop.io; public class Price { public static int of() " +
			"{ return 1; } }",
		"src/main/java/org/shop/io/Tax.java": "package org.shop.io; public class Tax { }",
	}
	for _, name := range strings.Split("ABCDEF", "") {
		source["src/main/java/org/shop/io/"+name+".java"] = "package org.shop.io; class " + name + " { }"
	}
	r := newRig(t, sandbox.Bubblewrap, source.write(t, t.TempDir()), toolchain.Maven, tooltest.Python)
	r.setUp(`d=$ASSAY_DEPENDENCIES; cd src/main/java
		sed -i 's/return 1; }/return theAnswer(); } static int theAnswer() { return 1; }/' org/shop/io/Price.java
		sed -i 's/{ }/{ public static int later() { return 2; } }/' org/shop/io/Tax.java
		mkdir -p org/shop/io/more tool/shaded
		echo 'package org.shop.io.more; class Helper { int theAnswer; }' > org/shop/io/more/Helper.java
		jar cf $d/shop-2-sources.jar org; cp -R org/shop/io tool/shaded
		sed -i s/org.shop/tool.shaded/ $(find tool -name '*.java')
		echo 'package tool; public class Main { public static void main(String[] a) {
			System.out.println(org.shop.io.Price.of() + org.shop.io.Tax.later() + tool.shaded.io.Price.of());
		} }' > tool/Main.java
		javac -d $TMPDIR/out $(find . -name '*.java'); cd $TMPDIR/out
		jar cf $d/shop-2.jar org; jar cf $d/tool.jar tool; jar cf $d/bundle.jar -C $d shop-2.jar`, nil)
	const search = searchScript + `search theAnswer $ASSAY_DEPENDENCIES; java -cp "$ASSAY_DEPENDENCIES/*" tool.Main`
	require.Equal(t, "/bundle.jar\n/shop-2-sources.jar\n/shop-2.jar\n/tool.jar\n4", r.sh(search))

	require.Equal(t, []string{
		"dependencies/bundle.jar!shop-2.jar (1 of the project's classes)",
		"dependencies/shop-2.jar (1 of the project's classes)",
	}, r.hide(),
		"the tool calls a method of Tax that the project does not have yet")
	require.Equal(t, "4", r.sh(search))
}
