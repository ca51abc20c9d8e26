package explain_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/behaviour/account"
	"assay/plugins/evaluation/behaviour/python/explain"
	"assay/plugins/lang"
	"assay/plugins/lang/languages"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func eachExample(t *testing.T, test func(*testing.T, *example)) {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		for _, e := range readExamples(t, file) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar")+"/"+e.name, func(t *testing.T) { test(t, e) })
		}
	}
}

func TestExamples(t *testing.T) {
	eachExample(t, func(t *testing.T, e *example) {
		got, _ := e.explain(t)
		assert.Equal(t, e.want, summary(got), "%+v", got.Ranges)
		assert.Equal(t, e.want == "different", got.Counterexample != nil)
	})
}

func TestThePatchThatIsTheReferenceIsAccountedFor(t *testing.T) {
	eachExample(t, func(t *testing.T, e *example) {
		e.reference = e.patch
		got, _ := e.explain(t)
		assert.Contains(t, []string{"inert", "refactoring", "reference"}, summary(got), "%+v", got.Ranges)
	})
}

func TestACounterexampleFailsInPython(t *testing.T) {
	slow.Test(t)
	python := tooltest.Get(t, tooltest.Python).Bin("python")
	eachExample(t, func(t *testing.T, e *example) {
		if e.want != "different" {
			return
		}
		got, workspace := e.explain(t)
		require.NotNil(t, got.Counterexample)
		cmd := exec.CommandContext(t.Context(), python, "-I", "-S", "-B", "-c", string(got.Counterexample.Script))
		cmd.Dir = workspace
		output, err := cmd.CombinedOutput()
		require.Error(t, err, "%s", got.Counterexample.Script)
		assert.Regexp(t, `\n(Name|Import|ModuleNotFound|Attribute|Type)Error: `, string(output))
	})
}

func TestATargetHasItsOldSelfAndItsHelpersLines(t *testing.T) {
	e := example{
		baseline: map[string]string{"a.py": "def cut(text):\n    at = text.find('.')\n    return text[:at]\n"},
		patch: map[string]string{
			"a.py": deleted,
			"b.py": "def _dot(s):\n    return s.rfind('.')\n\ndef cut(name):\n    at = _dot(name)\n" +
				"    return name[:at]\n",
		},
	}
	got, _ := e.explain(t)
	require.Len(t, got.Targets, 1)
	target := got.Targets[0]
	assert.Contains(t, target.Old.Lines["a.py"], 2)
	assert.Contains(t, target.New.Lines["b.py"], 2)
	target.Old.Lines, target.New.Lines = nil, nil
	assert.Equal(t, account.Target{
		Public: true,
		Old: account.Version{
			Path: "a.py", Module: "a", Name: "cut", Line: 1, Parameters: map[string]string{"name": "text"},
		},
		New: account.Version{Path: "b.py", Module: "b", Name: "cut", Line: 4},
	}, target)
	assert.Equal(t, map[string]string{"b": "a", "b.cut": "a.cut"}, got.Renamed)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const code = "def f():\n    return 1\n"
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(code, "\n", "\r\n"): "inert",
		code + strings.Repeat("#", lang.MaxBytes):         "unaccounted",
		code + "def (": "unaccounted",
	} {
		e := example{baseline: map[string]string{"a.py": code}, patch: map[string]string{"a.py": text}}
		got, _ := e.explain(t)
		assert.Equal(t, want, summary(got))
	}
}

func TestAFaultWhileReadingLeavesTheLinesUnaccounted(t *testing.T) {
	before := fstest.MapFS{"a.py": {Data: []byte("def f(): pass\n")}, "b.py": {Data: []byte("import a\n")}}
	after := fstest.MapFS{"a.py": {Data: []byte("def g(): pass\n")}, "b.py": before["b.py"]}
	change := lang.Compare(t.Context(), before, after, []string{"a.py"}, languages.Of)
	got, err := explain.Explain(t.Context(), change, nil, explain.Options{IsTest: func(name string) bool {
		if name == "b.py" {
			panic("a fault")
		}
		return false
	}})
	require.NoError(t, err)
	require.Len(t, got.Ranges, 1)
	assert.Equal(t, "unaccounted", summary(got))
	assert.Contains(t, got.Ranges[0].Why, "a fault")
}

func TestTheOldLinesOfMovedCodeHaveItsAccount(t *testing.T) {
	const code = "def f(x):\n    return x + 1\n"
	e := example{
		baseline: map[string]string{"a.py": code},
		patch:    map[string]string{"a.py": "from b import f\n", "b.py": code},
	}
	got, _ := e.explain(t)
	assert.Contains(t, got.Ranges, account.Range{Range: sdk.Range{
		Path: "a.py", StartLine: 1, EndLine: 2, Deleted: true, Account: sdk.Refactoring, Why: "moved",
	}})
}
