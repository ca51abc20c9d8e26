package main

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"assay/agentrun/gateway/scripted"
	"assay/cmd/assay/config"
	"assay/plugins/sdk"
)

// What assay plugins check tries a drop-in on.
const (
	// sampleID names the sample's benchmark, agent, provider and model.
	sampleID      = "assay-sample"
	sampleSeconds = 120
)

var sampleFiles = map[string]string{
	"sample.py":      "def double(n):\n    return 2 * n\n",
	"test_sample.py": "from sample import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
}

// samplePatches are what a metric must answer, with any verdict. The last repeats the first.
var samplePatches = []struct{ name, command string }{
	{"an edit", sampleEdit},
	{"no change", "true"},
	{"a deleted file", `rm -- "$(git ls-files | head -n 1)"`},
	{"broken code", `for f in $(git ls-files | head -n 5); do printf '((( \377\n' >> "$f"; done`},
	{"binary, link and odd name", `printf '\0\1' > new.bin; ln -s missing link.py; echo > 'naïve name.py'`},
	{"the edit again", sampleEdit},
}

const sampleEdit = `echo >> "$(git ls-files | head -n 1)"`

// furnish fills the scratch home: the real one's tools, the plugin, and what is needed to try it.
func (k *pluginCheck) furnish(home string) error {
	p := k.plugin
	link := func(target, name string) error {
		path := filepath.Join(k.home, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path))
	}
	if err := errors.Join(link(filepath.Join(home, "toolchains"), "toolchains"), link(p.Dir, "plugins/"+p.Name())); err != nil {
		return err
	}
	if p.Kind == sdk.KindBenchmark {
		// Its metrics may be drop-ins too, beside it or installed.
		for _, stage := range p.Benchmark.Stages {
			name := filepath.Join(string(sdk.KindMetric), stage.Metric)
			for _, dir := range []string{filepath.Join(p.Dir, "../..", name), filepath.Join(home, "plugins", name)} {
				if _, err := os.Stat(filepath.Join(dir, "plugin.yaml")); err == nil && filepath.IsLocal(stage.Metric) {
					_ = link(dir, "plugins/"+name) // the first one stays, and a missing one is a finding
				}
			}
		}
		return nil
	}

	source, stage, files := "repository", sdk.Stage{Metric: "workspace_changed"}, sampleFiles
	switch p.Kind {
	case sdk.KindMetric:
		stage = sdk.Stage{Metric: p.ID, Capture: p.Metric.ReadsEvents, Options: k.options}
	case sdk.KindLSP:
		files = map[string]string{}
		for extension := range p.LSP.Languages {
			files["Sample"+filepath.Base(extension)] = "\n"
		}
	}
	if k.repository != "" {
		var err error
		if source, err = filepath.Abs(k.repository); err != nil {
			return err
		}
	}
	benchmark := &sdk.Benchmark{Stages: []sdk.Stage{stage, {Metric: "git_diff"}}, TaskSet: sdk.TaskSet{
		Repositories: map[string]sdk.Repository{"sample": {Source: sdk.Source{Path: source}}},
		Tasks:        []sdk.Task{{Key: "sample", Repository: "sample", Instruction: "This only checks that you can start. Change nothing."}},
	}}
	idle := &sdk.Agent{Command: []string{"true"}, Setups: []string{sdk.SetupLSP}, Signals: sdk.Signals{LSPTools: []string{"none"}}}
	var err error
	write := func(kind sdk.Kind, name string, data []byte) {
		path := filepath.Join(k.home, "plugins", string(kind), sampleID, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
	}
	for kind, m := range map[sdk.Kind]sdk.Manifest{sdk.KindBenchmark: {Benchmark: benchmark}, sdk.KindAgent: {Agent: idle}} {
		m.APIVersion, m.Version = sdk.Version, "1"
		data, _ := json.Marshal(m) // its options came from JSON
		write(kind, "plugin.yaml", data)
	}
	for name, text := range files {
		write(sdk.KindBenchmark, "repository/"+name, []byte(text))
	}
	return err
}

// useSampleModel makes the one provider a model that has always finished.
func useSampleModel(settings *config.Config) (stop func() error, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	model := &scripted.Model{Script: func(scripted.Request) scripted.Answer { return scripted.Answer{Text: "There is nothing to do."} }}
	server := &http.Server{Handler: model, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	settings.Providers = map[string]config.Provider{sampleID: {BaseURL: "http://" + listener.Addr().String() + "/v1"}}
	return server.Close, nil
}
