package plugins

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"assay/plugins/sdk"
)

// A manifest either loads as a plugin of one kind, or has an error to show.
func FuzzManifest(f *testing.F) {
	paths, _ := fs.Glob(shipped, "*/*/"+manifestName)
	for _, path := range paths {
		data, _ := shipped.ReadFile(path)
		f.Add(data)
	}
	examples, _ := filepath.Glob("examples/*/*/" + manifestName)
	for _, path := range examples {
		data, _ := os.ReadFile(path)
		f.Add(data)
	}
	f.Add([]byte("\ufeffapiVersion: 1\r\nversion: &v [*v]\r\nagent: {command: [~], env: {a: '${ASSAY_'}}"))
	f.Add([]byte("{apiVersion: 1, version: 1, module: m, tools: [{name: t, path: ''}], metric: null, benchmark: " +
		"{stages: [null], prompt: '{{'}}"))
	catalog := Load("")
	f.Fuzz(func(t *testing.T, data []byte) {
		p := &Plugin{ID: "fuzzed", Files: fstest.MapFS{manifestName: {Data: data}, "m": {Data: []byte("#!/bin/sh\n")}}}
		if err := p.load(); err != nil {
			if err.Error() == "" {
				t.Error("an error with no message")
			}
			return
		}
		sections := map[sdk.Kind]bool{
			sdk.KindBenchmark: p.Benchmark != nil, sdk.KindAgent: p.Agent != nil, sdk.KindMetric: p.Metric != nil,
			sdk.KindLSP: p.LSP != nil,
		}
		if !sections[p.Kind] || p.APIVersion != sdk.Version || p.Version == "" || p.Digest == "" {
			t.Errorf("loaded as %+v", p)
		}
		if p.Kind == sdk.KindBenchmark && catalog.checkStages(p.Benchmark) == nil && len(p.Benchmark.Stages) == 0 {
			t.Error("a benchmark with no stage loaded")
		}
	})
}
