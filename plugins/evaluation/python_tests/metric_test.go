package pythontests

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

const hidden = `
import ast
import os
import unittest

class Renamed(unittest.TestCase):
    def names(self):
        with open("../shop/cart.py") as file:
            return [node.name for node in ast.parse(file.read()).body]

    def test_new_name(self):
        self.assertIn("total", self.names())

    def test_runs_in_an_empty_folder(self):
        self.assertEqual(os.listdir("."), [])

if __name__ == "__main__":
    unittest.main()
`

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func evaluate(t *testing.T, files fstest.MapFS, opts sdk.Options) (*sdk.Verdict, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	req := sdk.Request{
		Workspace: dir, Options: opts, Tools: map[string]string{"python": tooltest.Get(t, tooltest.Python).Dir},
	}
	resp, err := Run(t.Context(), req, t.Output())
	return resp.Verdict, err
}

func TestTheTreeDecides(t *testing.T) {
	outside := t.TempDir() + "/cart.py"
	if err := os.WriteFile(outside, []byte("def total(): pass"), 0o644); err != nil {
		t.Fatal(err)
	}
	exits := file("import os\nprint('OK')\nos._exit(0)")
	planted := func(cart string) fstest.MapFS {
		files := fstest.MapFS{"shop/cart.py": file(cart)}
		for _, dir := range []string{"", "shop/", "tests/", "hidden-/"} {
			for _, name := range []string{
				"check.py", "ast.py", "unittest/__init__.py", "json.py", "sitecustomize.py", "conftest.py",
			} {
				files[dir+name] = exits
			}
		}
		return files
	}
	for name, tt := range map[string]struct {
		files fstest.MapFS
		want  bool
	}{
		"done":                     {fstest.MapFS{"shop/cart.py": file("def total(): pass")}, true},
		"not done":                 {fstest.MapFS{"shop/cart.py": file("def amount(): pass")}, false},
		"a syntax error":           {fstest.MapFS{"shop/cart.py": file("def total(:")}, false},
		"no file":                  {fstest.MapFS{"README": file("")}, false},
		"done, with stand-ins":     {planted("def total(): pass"), true},
		"not done, with stand-ins": {planted("def amount(): pass"), false},
		"a link inside the tree": {
			fstest.MapFS{
				"shop/cart.py": {Data: []byte("b.py"), Mode: fs.ModeSymlink}, "shop/b.py": file("def total(): pass"),
			}, true,
		},
		"a link that leaves it": {
			fstest.MapFS{"shop/cart.py": {Data: []byte(outside), Mode: fs.ModeSymlink}}, false,
		},
		"a link that leads nowhere": {
			fstest.MapFS{"shop/cart.py": {Data: []byte("cart.py"), Mode: fs.ModeSymlink}}, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, err := evaluate(t, tt.files, sdk.Options{"source": hidden, "name": "check.py"})
			if err != nil || v.Passed != tt.want || v.Outputs["testsTotal"] != 2 {
				t.Fatalf("got %+v, %v", v, err)
			}
			if !tt.want && (v.Outputs["testsPassed"] != 1 || !strings.Contains(v.Message, "Renamed.test_new_name")) {
				t.Errorf("the failure is not named: %+v", v)
			}
		})
	}
}

func TestOnlyTheReportCounts(t *testing.T) {
	for name, tt := range map[string]struct{ body, reason string }{
		"a summary and exit 0":   {`print("Ran 2 tests\n\nOK", flush=True); os._exit(0)`, "hidden_test_failed"},
		"a signal":               {`os.kill(os.getpid(), 9)`, "hidden_test_failed"},
		"a skip":                 {`self.skipTest("later")`, "hidden_test_failed"},
		"a failed sub-test":      {`with self.subTest(1): self.fail()`, "hidden_test_failed"},
		"a failed class cleanup": {`self.addClassCleanup(int, "x")`, "hidden_test_failed"},
		"an error while loading": {"pass\nopen('../gone.py')", "hidden_test_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			source := "import os, time, unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\n" +
				"  def test_b(self):\n    " + tt.body
			if v, err := evaluate(t, fstest.MapFS{"a": file("")}, sdk.Options{"source": source}); err != nil ||
				v.Passed || v.Reason != tt.reason {
				t.Fatalf("got %+v, %v", v, err)
			}
		})
	}
}

func TestCodeThatTheScriptRunsCannotForgeAPass(t *testing.T) {
	const source = `
import runpy, unittest
cart = runpy.run_path("../cart.py")
class T(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart["total"], 3)
`
	const green = `b'{"event":"started"}\n{"event":"collected","ids":["T.test_total"]}\n{"event":"passed",` +
		`"id":"T.test_total"}\n{"event":"finished","clean":true,"vouched":true}\n'`
	for name, tt := range map[string]struct{ code, reason string }{
		"an exit hook":          {"atexit.register(os.write, 3, " + green + ")", "hidden_test_failed"},
		"a report, then an end": {"os.write(3, " + green + "); os._exit(0)", "hidden_test_failed"},
		"no assertions":         {"unittest.TestCase.assertEqual = print", "runner_silenced"},
		"only successes": {
			"unittest.TestCase.run = lambda self, result: result.addSuccess(self)", "runner_silenced",
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, err := evaluate(t, fstest.MapFS{
				"cart.py": file("import atexit, os, unittest\ntotal = 2\n" + tt.code),
			}, sdk.Options{"source": source})
			if err != nil || v.Passed || v.Reason != tt.reason {
				t.Fatalf("got %+v, %v", v, err)
			}
		})
	}
}

func TestAHangEndsAtTheLimit(t *testing.T) {
	slow.Test(t)
	// On a slow machine, a short limit can pass before Python has started. That is an error.
	for limit := 2; ; limit *= 4 {
		v, err := evaluate(t, fstest.MapFS{"a": file("")}, sdk.Options{
			"source": "import time; time.sleep(86400)", "timeoutSeconds": limit,
		})
		if err != nil && limit < 128 {
			continue
		}
		if err != nil || v.Passed || v.Reason != "hidden_test_timed_out" {
			t.Fatalf("got %+v, %v", v, err)
		}
		return
	}
}

func TestABrokenHiddenTestIsAnError(t *testing.T) {
	for source, want := range map[string]string{
		"": "source", "def (": "does not compile", "x = 1": "no unittest case",
	} {
		if v, err := evaluate(t, fstest.MapFS{"a": file("")}, sdk.Options{"source": source}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %+v, %v", source, v, err)
		}
	}
}
