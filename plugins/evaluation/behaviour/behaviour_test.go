package behaviour

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

func TestAFileThatCannotBeFoundIsUnaccounted(t *testing.T) {
	patch := filepath.Join(t.TempDir(), "patch")
	require.NoError(t, os.WriteFile(patch, nil, 0o644))
	resp, err := Run(t.Context(), sdk.Request{
		Baseline: t.TempDir(), Workspace: t.TempDir(), PatchFile: patch,
		Changes: []sdk.Change{{Path: "caf\ufffd.json", Status: sdk.Modified}},
	}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, "change_unaccounted", resp.Verdict.Reason)
}

// The suite passes with either slip, since it tries no text with two signs and no arguments at all.
func TestASlipInARenameOrAnExtractionIsShown(t *testing.T) {
	slow.Test(t)
	t.Setenv("PATH", filepath.Dir(tooltest.Get(t, tooltest.Python).Bin("python"))+":"+os.Getenv("PATH"))
	tree := func(code string) string {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, fstest.MapFS{
			"cli.py": {Data: []byte(code)},
			"tests/test_cli.py": {Data: []byte("from cli import *\n\ndef test_cli():\n" +
				"    assert line([]) == '' and key('a=b') == 'a'\n")},
		}))
		return dir
	}
	req := sdk.Request{
		Baseline: tree(`def _join(args):
    return " ".join(args)
def line(args):
    return _join(args)
def key(text):
    return text[:text.find("=")]
`),
		Workspace: tree(`def _spaced(args):
    return " ".join(args)
def line(args):
    return _spaced(args[1:])
def _sign(text):
    return text.rfind("=")
def key(text):
    return text[:_sign(text)]
`),
		PatchFile: filepath.Join(t.TempDir(), "patch"), LimitSeconds: 600,
		Changes: []sdk.Change{{Path: "cli.py", Status: sdk.Modified}},
	}
	require.NoError(t, os.WriteFile(req.PatchFile, nil, 0o644))
	resp, err := Run(t.Context(), req, t.Output())
	require.NoError(t, err)
	require.Equal(t, "behaviour_differs", resp.Verdict.Reason)
	require.NotNil(t, resp.Verdict.Counterexample)
	require.Regexp(t, `line\(\['a'\]\) returned 'a' and now returns ''.* key\('.*=.*='?`,
		fmt.Sprint(having(resp.Verdict.Changes, sdk.Different)))
}

func TestNothingRunsOnceANameIsBroken(t *testing.T) {
	req := sdk.Request{
		Baseline: t.TempDir(), Workspace: t.TempDir(), PatchFile: filepath.Join(t.TempDir(), "patch"),
		LimitSeconds: 600, Changes: []sdk.Change{{Path: "a.py", Status: sdk.Modified}},
	}
	for path, text := range map[string]string{
		req.PatchFile:           "",
		req.Baseline + "/a.py":  "def _f():\n    return 1\ndef g():\n    return _f()\ndef h(n):\n    return n\n",
		req.Workspace + "/a.py": "def _e():\n    return 1\ndef g():\n    return _f()\ndef h(n):\n    return -n\n",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	resp, err := Run(t.Context(), req, io.Discard)
	require.NoError(t, err)
	require.Equal(t, "behaviour_differs", resp.Verdict.Reason)
	require.Contains(t, fmt.Sprint(resp.Verdict.Changes), "it was not run")
}
