package pyrefactor_test

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/plugins/evaluation/pyrefactor"
	"assay/plugins/sdk"
)

// files maps paths to contents. In a patch, an empty content deletes the file.
type files map[string]string

const passes = ""

// attempt is a patch and the reason for which it must fail.
type attempt struct {
	name   string
	patch  files
	reason string
}

func write(t *testing.T, tree files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range tree {
		if content == "" {
			continue
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func request(t *testing.T, base, patch files, options sdk.Options) sdk.Request {
	t.Helper()
	after := maps.Clone(base)
	maps.Copy(after, patch)
	req := sdk.Request{Op: sdk.OpEvaluate, Options: options, Baseline: write(t, base), Workspace: write(t, after)}
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		req.Changes = append(req.Changes, sdk.Change{Path: name, Status: sdk.Modified})
	}
	return req
}

func expect(t *testing.T, req sdk.Request, reason string) *sdk.Verdict {
	t.Helper()
	resp, err := pyrefactor.Run(t.Context(), req, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	v := resp.Verdict
	if v.Passed != (reason == passes) || v.Reason != reason || v.Message == "" {
		t.Errorf("passed = %v, reason = %q (%s); want reason %q", v.Passed, v.Reason, v.Message, reason)
	}
	return v
}

func judge(t *testing.T, base files, options sdk.Options, attempts []attempt) {
	t.Helper()
	for _, a := range attempts {
		t.Run(a.name, func(t *testing.T) {
			expect(t, request(t, base, a.patch, options), a.reason)
		})
	}
}

// edit replaces every old with new, for each pair, and insists that old is there.
func edit(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("the fixture lacks " + pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
}

func shop(text string) files { return files{"shop.py": text} }
