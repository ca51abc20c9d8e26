package codebleu_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/evaluation/codebleu"
	"assay/plugins/lang"
	"assay/plugins/sdk"
	"assay/plugins/slow"
)

var samples = []string{
	`/** Adds. */ int sum(int[] xs) { int total = 0; for (int i = 0; i < xs.length; i++) { total += xs[i]; ` +
		`} return total; }`,
	`int sum(int[] values) {
		int s = 0; // so far
		for (int v : values) s = add(s, v);
		return s;
	}
	private static int add(int a, int b) { return a + b; }`,
	`String sign(int n) { String s; if (n < 0) { s = "// minus"; } else if (n > 0) s = "plus" + n; else { s = null; ` +
		`} return s; }`,
	`class A { char c = '"'; void drain(Queue<T> q) { boolean on = true; while (!q.isEmpty()) { if (on) if ` +
		`(q.peek() == this) on = false; c--; } } }`,
	`@Test public void reads() throws IOException { try (Reader r = open()) { assertThrows(E.class, () -> ` +
		`r.read(new char[2], 0, 1)); } }`,
	`public Box(int width) { this.width = width; }`,
	`int broken(int a { return a + ; }`,
	`x`,
	`// nothing`,
}

// reference scores pairs with the PyPI package.
func reference(t testing.TB, pairs [][2]string, args ...string) (scores []map[string]float64) {
	python := tooltest.Get(t, toolchain.Spec{
		Name: "codebleu", Conda: toolchain.Pip.Conda, PyPI: []string{
			"codebleu==0.7.0", "tree-sitter==0.22.3", "tree-sitter-java==0.21.0",
		},
	})
	input, err := json.Marshal(pairs)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python.Bin("python"),
		append([]string{"-I", "testdata/package.py"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err = errors.Join(err, json.Unmarshal(output, &scores)); err != nil {
		t.Fatal(err, stderr.String())
	}
	return scores
}

func parts(s codebleu.Score) map[string]float64 {
	return map[string]float64{
		"codebleu": s.CodeBLEU(), "ngram_match_score": s.Ngram, "weighted_ngram_match_score": s.WeightedNgram,
		"syntax_match_score": s.Syntax, "dataflow_match_score": s.Dataflow,
	}
}

func TestAgreesWithThePackage(t *testing.T) {
	slow.Test(t)
	var pairs [][2]string
	for _, a := range samples {
		for _, b := range samples {
			pairs = append(pairs, [2]string{a, b}, [2]string{a + "\n" + b, b + " " + a})
		}
	}
	want := reference(t, pairs)
	for i, pair := range pairs {
		s, err := codebleu.Compare(t.Context(), pair[0], pair[1])
		if err != nil {
			t.Fatal(err)
		}
		for name, got := range parts(s) {
			if math.Abs(got-want[i][name]) > 1e-9 {
				t.Errorf("%q: %s = %v, want %v", pair, name, got, want[i][name])
			}
		}
	}
}

func TestWhatIsCompared(t *testing.T) {
	const extracted = "int f(int a) { return g(a); }\n/** Doubles. */\nint g(int a) { return 2 * a; }"
	const before, after = "class A { void h( ) {} int f(int a) { return 2 * a; } }", "class A { void h() {}\n" +
		extracted + " }"
	req := sdk.Request{Op: sdk.OpEvaluate, Baseline: t.TempDir(), Workspace: t.TempDir()}
	for dir, text := range map[string]string{
		req.Baseline: before, req.Workspace: strings.ReplaceAll(after, "\n", "\r\n"),
	} {
		if err := os.WriteFile(filepath.Join(dir, "A.java"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	changed := []sdk.Change{{Path: "A.java"}, {Path: "Gone.java"}, {Path: "README"}}
	for name, c := range map[string]struct {
		options sdk.Options
		changes []sdk.Change
		want    any
	}{
		"the changed methods": {sdk.Options{"reference": extracted}, changed, 1.0},
		"a whole file":        {sdk.Options{"reference": after, "file": "A.java"}, nil, 1.0},
		"a missing file":      {sdk.Options{"reference": after, "file": "B.java"}, changed, nil},
		"no change":           {sdk.Options{"reference": extracted}, nil, nil},
		"no reference":        {sdk.Options{}, changed, nil},
	} {
		req.Options, req.Changes = c.options, c.changes
		resp, err := codebleu.Run(t.Context(), req, io.Discard)
		if err != nil || !resp.Verdict.Passed || resp.Verdict.Outputs["codebleu"] != c.want {
			t.Errorf("%s: %+v, %v", name, resp.Verdict, err)
		}
	}
}

func TestDeepLoopsAreRefused(t *testing.T) {
	slow.Test(t)
	deep := "void f() { " + strings.Repeat("while (a) ", 60) + "a = b; }"
	if _, err := codebleu.Compare(t.Context(), samples[0], deep); !errors.Is(err, lang.ErrLimit) {
		t.Errorf("error = %v", err)
	}
}

func FuzzCompare(f *testing.F) {
	for _, sample := range samples {
		f.Add(samples[0], sample)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		s, err := codebleu.Compare(t.Context(), a, b)
		for name, value := range parts(s) {
			if err == nil && !(value >= 0 && value <= 1) {
				t.Errorf("%s = %v", name, value)
			}
		}
	})
}
