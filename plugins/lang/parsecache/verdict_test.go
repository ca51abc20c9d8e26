package parsecache_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/sandbox"
	"assay/agentrun/sandbox/sandboxtest"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/evalstages"
	"assay/plugins"
	"assay/plugins/lang/parsecache"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

// alone starts the name of a module that is not shown what earlier calls parsed.
const alone = "alone "

// TestMain makes each shipped module log what it parsed.
func TestMain(m *testing.M) {
	sandbox.MaybeInit(func(name string) (sdk.Module, bool) {
		name, isAlone := strings.CutPrefix(name, alone)
		module, found := plugins.Module(name)
		return func(ctx context.Context, req sdk.Request, log io.Writer) (sdk.Response, error) {
			if isAlone {
				req.ParsedDir = ""
			}
			resp, err := module(ctx, req, log)
			entries, _ := parsecache.Decode(resp.Parsed) // A call may have parsed nothing.
			for key := range entries {
				fmt.Fprintf(log, "\nparsed %s %x\n", key.Kind, key.Digest)
			}
			return resp, err
		}, found
	})
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

var project = map[string]string{
	"shop.py": "def price(items):\n    return sum(items) * 2\n",
	"cart.py": "import shop\n\n\ndef total():\n    return shop.price([1])\n",
	"test_cart.py": "import cart\nimport os\n\n\ndef test_total():\n    assert cart.total() == 2\n\n\n" +
		"def test_the_cache_is_read_only():\n    assert not os.access('/assay/parsed', os.W_OK)\n",
	"A.java": "class A { int f() { return 1; } }\n",
}

// The patch renames price and breaks it, so that the tests are run again on both trees.
const patch = `--- a/shop.py
+++ b/shop.py
@@ -1,2 +1,2 @@
-def price(items):
-    return sum(items) * 2
+def cost(items):
+    return sum(items) * 3
--- a/cart.py
+++ b/cart.py
@@ -4,2 +4,2 @@
 def total():
-    return shop.price([1])
+    return shop.cost([1])
--- a/A.java
+++ b/A.java
@@ -1 +1 @@
-class A { int f() { return 1; } }
+class A { int f() { return 2; } }
`

type noBaselines struct{}

func (noBaselines) Baseline(context.Context, string) ([]byte, error)   { return nil, nil }
func (noBaselines) SaveBaseline(context.Context, string, []byte) error { return nil }

func shipped(t *testing.T, id, name string, options sdk.Options) evalstages.Stage {
	plugin := sandbox.Plugin{Name: name, Builtin: true, Dir: t.TempDir()}
	return evalstages.Stage{ID: id, Gate: true, Plugin: plugin, Options: options}
}

// judge returns how often each thing was parsed, by the stages' logs.
func judge(t *testing.T, task evalstages.Task) (result.Judgement, map[string]int) {
	source, stored, out := t.TempDir(), t.TempDir(), t.TempDir()
	for name, text := range project {
		require.NoError(t, os.WriteFile(filepath.Join(source, name), []byte(text), 0o644))
	}
	attempt := evalstages.Attempt{Patch: filepath.Join(t.TempDir(), "patch")}
	require.NoError(t, os.WriteFile(attempt.Patch, []byte(patch), 0o644))
	require.NoError(t, workspace.Import(t.Context(), source, stored))
	var err error
	task.Snapshot, err = workspace.Open(t.Context(), stored)
	require.NoError(t, err)
	e := evalstages.Evaluator{
		Runtime: sandboxtest.Runtime(t, sandbox.Bubblewrap), Cache: noBaselines{}, StageTimeout: time.Hour,
		MaxLogBytes: 1 << 20, MaxPatchBytes: 1 << 20, Progress: func(string) {},
	}
	judgement, err := e.Evaluate(t.Context(), task, attempt, out, func([]result.Stage) {})
	require.NoError(t, err)

	counts := map[string]int{}
	require.NoError(t, filepath.WalkDir(out, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".log" {
			return err
		}
		log, err := os.ReadFile(file)
		for _, line := range regexp.MustCompile(`(?m)^parsed .*`).FindAllString(string(log), -1) {
			counts[line]++
		}
		return err
	}))
	return judgement, counts
}

func TestAVerdictParsesEachTextOnce(t *testing.T) {
	slow.Test(t)
	rename := sdk.Options{"type": "Rename Method", "file": "shop.py", "target": "price", "newName": "cost"}
	selection := map[string]any{"files": []any{"test_*.py"}, "smoke": []any{"test_cart.py"}, "maxTests": 10}
	task := evalstages.Task{
		Environment: []toolchain.Tool{tooltest.Get(t, tooltest.Python)},
		Stages: []evalstages.Stage{
			shipped(t, "tests", "evaluation/pytest_suite", sdk.Options{"select": selection}),
			shipped(t, "rename", "evaluation/pyrefactor", rename),
			shipped(t, "likeness", "evaluation/codebleu", sdk.Options{"reference": "int f() { return 3; }"}),
		},
	}
	task.Stages[0].Metric = sdk.Metric{Suite: true, Plans: true}
	judgement, counts := judge(t, task)
	require.Equal(t, []string{"test_cart.py::test_total"}, judgement.Stages[0].Outputs["regressed"])
	require.Equal(t, result.StagePassed, judgement.Stages[1].Status, judgement.Stages[1].Message)
	kinds := map[string]int{}
	for what, count := range counts {
		require.Equal(t, 1, count, what)
		kinds[what[len("parsed "):strings.LastIndexByte(what, ' ')]]++
	}
	require.Positive(t, kinds["matching"])
	require.GreaterOrEqual(t, kinds["Python syntax"], 4, "both versions of two files")
	require.GreaterOrEqual(t, kinds["Java syntax"], 2)

	task.Stages = task.Stages[1:]
	for i := range task.Stages {
		task.Stages[i].Plugin.Name = alone + task.Stages[i].Plugin.Name
	}
	without, counts := judge(t, task)
	require.Greater(t, slices.Max(slices.Collect(maps.Values(counts))), 1, "the count would notice")
	require.Equal(t, judgement.Stages[1].Outputs, without.Stages[0].Outputs)
}

// Project code could write to such a module's answer.
func TestOnlyCompiledInModulesTakePart(t *testing.T) {
	const script = `case "$(cat)" in *parsedDir*) exit 1;; esac
echo '{"protocol": 1, "verdict": {"passed": true}, "parsed": "AAAA"}'`
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "module.sh"), []byte(script), 0o644))
	likeness := sdk.Options{"reference": "int f() { return 3; }"}
	judgement, counts := judge(t, evalstages.Task{Stages: []evalstages.Stage{
		shipped(t, "first", "evaluation/codebleu", likeness),
		{ID: "other", Gate: true, Plugin: sandbox.Plugin{Name: "other", Dir: dir, Exec: []string{"sh", "module.sh"}}},
		shipped(t, "last", "evaluation/codebleu", likeness),
	}})
	require.Equal(t, judgement.Stages[0].Outputs, judgement.Stages[2].Outputs)
	// Had its bytes been kept, the last stage could not have read the cache.
	require.Equal(t, []int{1}, slices.Compact(slices.Collect(maps.Values(counts))))
}
