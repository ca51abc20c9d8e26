package evalstages_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/devtools/webtools"
	"assay/evalstages"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// files marks a patch's edits as «old→new». A file is absent where its text is empty.
type files map[string]string

var marks = regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)

// judgeProject runs test_command, with a real runner.
func judgeProject(t *testing.T, project files, options sdk.Options, probes ...sdk.Probe) result.Judgement {
	r := newRig(t, sandbox.None)
	dir, stored := t.TempDir(), t.TempDir()
	for side, keep := range map[string]string{"a": "$1", "b": "$2"} {
		for name, text := range project {
			if path, text := filepath.Join(dir, side, name), marks.ReplaceAllString(text, keep); text != "" {
				require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
				require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
			}
		}
	}
	diff := exec.CommandContext(t.Context(), "git", "diff", "--no-index", "--no-prefix", "--no-renames", "a", "b")
	diff.Dir = dir
	patch, _ := diff.Output() // it exits with 1 if they differ
	require.NotEmpty(t, patch)
	require.NoError(t, workspace.Import(t.Context(), filepath.Join(dir, "a"), stored))
	var err error
	r.task.Snapshot, err = workspace.Open(t.Context(), stored)
	require.NoError(t, err)
	r.task.Rules.Preserved = "suite"
	r.task.Stages = []evalstages.Stage{{
		ID: "suite", Gate: true, Metric: sdk.Metric{Suite: true, RunsCode: true, Probes: probes},
		Plugin: sandbox.Plugin{Name: "test_command", Builtin: true}, Options: options,
	}}
	return r.judge(regexp.MustCompile(`(?m)^diff --git [ab]/(\S+) [ab]/`).ReplaceAllString(string(patch),
		"diff --git a/$1 b/"))
}

// js makes a file of tests from its imports, and pairs of a name and a condition.
func js(imports string, tests ...string) string {
	text := "const test = require('node:test');\n" + imports + "\n"
	for i := 0; i < len(tests); i += 2 {
		text += fmt.Sprintf("test('%s', () => {\n  if (!(%s)) throw new Error();\n});\n", tests[i], tests[i+1])
	}
	return text
}

func nodeTests(t *testing.T) sdk.Options {
	dir, err := webtools.Node(t.Context(), func(string) {})
	require.NoError(t, err)
	return sdk.Options{"command": dir + "/node --test --test-reporter=junit *.test.js > $ASSAY_REPORT"}
}

func TestVerdictsOfTestCommandInCommonLayouts(t *testing.T) {
	slow.Test(t)
	const (
		broken  = "function total(a) { return a «-→+» 1; }\nmodule.exports = { total };\n"
		renamed = "function «total→price»(a) { return a - 1; }\nfunction label() { return 'x'; }\n" +
			"module.exports = { «total→price», label };\n"
		weakened = "total(3) «=== 2→> 0»"
		shop     = "const { total } = require('./shop');"
		start    = `{"scripts": {"start": "node shop.js"}}`
	)
	for name, c := range map[string]struct {
		want    string
		project files
	}{
		"a weaker test of a file that is also a script": {"false", files{
			"package.json": start, "shop.js": broken, "index.js": shop, "shop.test.js": js(shop, "total", weakened),
		}},
		"a weaker test of source that is named like a test": {"false", files{
			"snapshots/shop.js": broken, "index.js": "const { total } = require('./snapshots/shop');",
			"a.test.js": js("const { total } = require('./snapshots/shop');", "total", weakened),
		}},
		"a weaker test of data that looks like a test's": {"false", files{
			"shop.js":       "const off = require('./spec/off.json');\nexports.total = (a) => a - off;\n",
			"spec/off.json": "«1→-1»\n", "a.test.js": js(shop, "total", weakened),
		}},
		"a weaker helper": {"false", files{
			"shop.js": broken, "testUtils.js": "exports.near = (a, b) => Math.abs(a - b) < «1→9»;\n",
			"a.test.js": js(shop+"\nconst { near } = require('./testUtils');", "total", "near(total(3), 2)"),
		}},
		"a weaker test, a renaming and its README": {"false", files{
			"shop.js": strings.ReplaceAll(broken, "total", "«total→price»"), "README.md": "Call «total→price».\n",
			"a.test.js": js("const { «total→price» } = require('./shop');", "total", "«total→price»(3) «=== 2→> 0»"),
		}},
		"a renamed test beside its source": {"true", files{
			"shop.js": renamed, "index.js": "const shop = require('./shop');",
			"shop.test.js": js("const { «total→price» } = require('./shop');", "«adds up→has a price»",
				"«total→price»(3) === 2"),
		}},
		"a renaming, and tests that are split": {"true", files{
			"shop.js": renamed,
			"a.test.js": "«" + js("const { total, label } = require('./shop');", "sum", "total(3) === 2", "text",
				"label() === 'x'") + "→»",
			"b.test.js": "«→" + js("const { price } = require('./shop');", "sum", "price(3) === 2") + "»",
			"c.test.js": "«→" + js("const { label } = require('./shop');", "text", "label() === 'x'") + "»",
		}},
		"a function that moves with its test": {"null", files{
			"shop.js": "«function total(a) { return a - 1; }\n→»function label() { return 'x'; }\n" +
				"module.exports = { «total, →»label };\n",
			"price.js": "«→function total(a) { return a - 1; }\nmodule.exports = { total };\n»",
			"a.test.js": js("const { «total, →»label } = require('./shop');", "text", "label() === 'x'") +
				"«test('sum', () => {\n  if (total(3) !== 2) throw 1;\n});\n→»",
			"b.test.js": "«→" + js("const { total } = require('./price');", "sum", "total(3) === 2") + "»",
		}},
		"a renamed export": {"true", files{
			"shop.js": "exports.«total→price» = (a) => a - 1;\n", "a.test.js": js("const shop = require('./shop');",
				"sum", "shop.«total→price»(3) === 2"),
		}},
		"a renamed property": {"null", files{
			"shop.js":   "module.exports = {\n  «total→price»: (a) => a - 1,\n};\n",
			"a.test.js": js("const shop = require('./shop');", "sum", "shop.«total→price»(3) === 2"),
		}},
		"a method that becomes a getter": {"null", files{
			"shop.js":   "class Cart {\n  «→get »total() { return 2; }\n}\nmodule.exports = { Cart };\n",
			"a.test.js": js("const { Cart } = require('./shop');", "sum", "new Cart().total«()→» === 2"),
		}},
		"a script that changes with what it calls": {"null", files{
			"package.json": start,
			"parts.js":     "function parts(a) { return «[a, 1]→{ net: a, off: 1 }»; }\nmodule.exports = { parts };\n",
			"shop.js": "const { parts } = require('./parts');\nfunction total(a) {\n  const p = parts(a);\n" +
				"  return «p[0] - p[1]→p.net - p.off»;\n}\nmodule.exports = { total };\n",
			"a.test.js": js(shop, "sum", "total(3) === 2"),
		}},
		"a new module that is named like a test": {"true", files{
			"shop.js": "«→const { off } = require('./price_spec');\n»function total(a) { return a - «1→off»; " +
				"}\nmodule.exports = { total };\n",
			"price_spec.js": "«→exports.off = 1;\n»", "a.test.js": js(shop, "sum", "total(3) === 2"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			j := judgeProject(t, c.project, nodeTests(t))
			require.Equal(t, c.want, preserved(j), j.Message)
		})
	}
}

func TestAScriptThatTestsImportIsTheWorkspacesCode(t *testing.T) {
	slow.Test(t)
	j := judgeProject(t, files{
		"Makefile": "run:\n\tnode shop.js\n", "shop.js": "exports.total = (a) => «a - 1→-1 + a»;\n",
		"tools/release.js": "// Not tested.\n",
		"a.test.js":        js("const { total } = require('./shop');", "sum", "total(3) === 2"),
	}, nodeTests(t), sdk.ProbeSource)
	require.Equal(t, "true", preserved(j), j.Message)
}
