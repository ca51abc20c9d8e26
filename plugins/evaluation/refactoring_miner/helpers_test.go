package refactoringminer

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"assay/deploy/toolchain"
	"assay/deploy/toolchain/tooltest"
	"assay/plugins/sdk"
	"assay/plugins/textfile"
)

// tools installs what the manifest pins.
func tools(t testing.TB) map[string]string {
	t.Helper()
	data, err := os.ReadFile("plugin.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var manifest sdk.Manifest
	if err := textfile.DecodeYAML(data, &manifest); err != nil {
		t.Fatal(err)
	}
	dirs := map[string]string{}
	for _, tool := range manifest.Tools {
		installed := tooltest.Get(t, toolchain.Spec{Name: tool.Name, Conda: tool.Conda, Maven: tool.Maven})
		if dirs[tool.Name] = installed.Dir; tool.Compile == "" {
			continue
		}
		err := tooltest.Store().Compile(t.Context(), installed, os.DirFS("."), tool.Compile, 0, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
	}
	miner, err := findDetector(dirs)
	if err == nil {
		_, err = os.Stat(filepath.Join(miner.classes, "Detect.class"))
	}
	if err != nil {
		t.Fatal("the compiled driver is not where the metric looks:", err)
	}
	return dirs
}

type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for path, text := range f {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func request(t testing.TB, before, after files, options sdk.Options) sdk.Request {
	t.Helper()
	req := sdk.Request{
		Op: sdk.OpEvaluate, Tools: tools(t), Options: options, Baseline: before.write(t), Workspace: after.write(t),
		OutputDir: t.TempDir(),
	}
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] != after[path] {
			req.Changes = append(req.Changes, sdk.Change{Path: path})
		}
	}
	return req
}

func evaluate(t testing.TB, req sdk.Request) *sdk.Verdict {
	t.Helper()
	resp, err := Run(t.Context(), req, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return resp.Verdict
}
