package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
)

const installedShop = `apiVersion: 1
version: "1"
description: A project that its set-up installs.
benchmark:
  environment: [{name: python, conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]}]
  stages:
    - metric: check_command
      options: {command: "cd; python -c 'from shop import _sum_of'"}
    - STAGE
  performed: check_command
  preserved: SUITE
  repositories:
    shop:
      source: {path: repo}
      setup:
        command: |
          python -m venv --without-pip --system-site-packages "$ASSAY_DEPENDENCIES"
          "$ASSAY_DEPENDENCIES/bin/python" -m pip install --no-build-isolation --no-index .
  tasks:
    - {key: shop/rename, repository: shop, instruction: Rename _total to _sum_of.}
`

func TestAnInstalledProjectIsJudgedByTheWorkspacesCode(t *testing.T) {
	for _, c := range []struct{ suite, options, sandbox string }{
		{"test_command", `{command: 'python -m pytest --junitxml="$ASSAY_REPORT"'}`, "bubblewrap"},
		{"test_command", `{command: 'python -m pytest --junitxml="$ASSAY_REPORT"'}`, "none"},
		{"pytest_suite", "{}", "bubblewrap"},
	} {
		t.Run(c.suite+" "+c.sandbox, func(t *testing.T) {
			h := newHome(t)
			const toy = "plugins/benchmarks/toy/"
			h.write("config.yaml", "sandbox: "+c.sandbox)
			h.write(toy+"plugin.yaml", strings.NewReplacer("STAGE", "{metric: "+c.suite+", options: "+c.options+"}",
				"SUITE", c.suite).Replace(installedShop))
			h.write(toy+"repo/src/shop/__init__.py", "from ._version import version\n\n\n"+h.read(toy+"repo/shop.py"))
			h.sh("rm " + toy + "repo/shop.py")
			h.write(toy+"repo/setup.py", `from setuptools import setup
open("src/shop/_version.py", "w").write("version = '1.0'")
setup(name="shop", version="1.0", entry_points={"console_scripts": ["till = shop.cli:greet"]})
`)
			h.write(toy+"repo/src/shop/cli.py", "def greet():\n    print('hello')\n")
			h.write(toy+"repo/tests/test_installed.py", `import importlib.metadata
import subprocess
import shop

def test_command():
    assert subprocess.check_output(["till"]) == b"hello\n"

def test_version():
    assert importlib.metadata.version("shop") == shop.version
`)
			s := h.serve()
			const rename = "sed -i s/_total/_sum_of/ src/shop/__init__.py; "
			broken := s.shell(rename + "sed -i 's/+= price/-= price/' src/shop/__init__.py; " +
				"cd; python -c 'import shop; print(shop.checkout([1, 2], 0))'")
			require.Equal(t, "judged false true false false tests_regressed", verdicts(broken), broken.Message)
			require.Equal(t, "-3\r\n", s.artifact(broken, "terminal.log"), "the agent runs its own code too")

			right := s.shell(rename + "git status --short")
			require.Equal(t, verified, verdicts(right), right.Message)
			require.NotContains(t, s.artifact(right, "terminal.log")+s.artifact(right, "diff.patch"), "_version.py")

			if c.sandbox != "none" {
				entry := s.shell(rename + "sed -i s/greet/welcome/ setup.py src/shop/cli.py")
				// test_command follows no edit inside a string.
				want := map[string]string{
					"pytest_suite": verified, "test_command": "judged null true null null not_measured",
				}
				require.Equal(t, want[c.suite], verdicts(entry), entry.Message)
			}
		})
	}
}

func TestAnAgentCannotReadAReleaseOfTheProject(t *testing.T) {
	h := newHome(t)
	const toy = "plugins/benchmarks/toy/"
	release := strings.ReplaceAll(h.read(toy+"repo/shop.py"), "_total", "_sum_of")
	h.write("system/python3/dist-packages/shop.py", release)
	h.write("program/lib/_vendor/shop.py", release)
	h.write(toy+"plugin.yaml", strings.Replace(h.read(toy+"plugin.yaml"), "source: {path: repo}",
		"source: {path: repo}\n      setup: "+marshal(map[string]any{
			"command": `mkdir "$ASSAY_DEPENDENCIES/_vendor"; sed s/_total/_sum_of/ shop.py > ` +
				`"$ASSAY_DEPENDENCIES/_vendor/shop.py"`,
		}), 1))
	h.write("plugins/agents/reader/plugin.yaml", marshal(map[string]any{
		"apiVersion": 1, "version": "1", "description": "Looks for the answer.",
		"tools": []any{map[string]string{"name": "reader", "path": filepath.Join(h.dir, "program")}},
		"agent": map[string]any{
			"model": "none", "command": []string{
				"sh", "-c",
				`grep -h 'def _' $ASSAY_DEPENDENCIES/*/shop.py $ASSAY_TOOL_READER/lib/*/shop.py ` +
					`/usr/include/*/*/shop.py`,
			},
		},
	}))
	// A machine whose system has the release too.
	h.wrapper = []string{
		tooltest.Get(t, toolchain.Bubblewrap).Bin("bwrap"), "--dev-bind", "/", "/", "--die-with-parent", "--bind",
		filepath.Join(h.dir, "system"), "/usr/include",
	}
	trial := parse[document](t, h.ok("run", "--json", "--benchmark", "toy", "--agent", "reader", "--stages", quick)).
		Trials[0]
	require.Equal(t, strings.Repeat("def _total(prices):\r\n", 3), h.artifact(trial, "terminal.log"))
}

func TestASelfCheckShowsNoReleaseOfTheProject(t *testing.T) {
	h := newHome(t)
	const manifest = "plugins/benchmarks/toy/plugin.yaml"
	h.write(manifest, strings.Replace(h.read(manifest), "source: {path: repo}",
		"source: {path: repo}\n      setup: "+marshal(map[string]any{
			"command": `mkdir "$ASSAY_DEPENDENCIES/_vendor"; sed s/_total/_the_answer/ shop.py ` +
				`> "$ASSAY_DEPENDENCIES/_vendor/shop.py"`,
		}), 1))
	trial := h.shell(
		`echo 'def checkout(prices, discount): raise ValueError("it has " + `+
			`open("/opt/assay/dependencies/_vendor/shop.py").readline())' >> shop.py
		./eval.sh`, "--setup", "s1_eval", "--stages", quick)
	terminal := h.artifact(trial, "terminal.log")
	require.Contains(t, terminal, "it has def _total(prices)")
	require.NotContains(t, terminal, "_the_answer")
}
