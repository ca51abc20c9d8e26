package plugins

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"assay/plugins/textfile"
)

const findingsVersion = 1

// The statuses of an audited task.
const (
	// Controlled: the baseline is sound, noop fails and oracle passes.
	Controlled = "controlled"
	// Uncontrolled: the same, but no reference solution shows that it can be passed.
	Uncontrolled = "uncontrolled"
	Unsound      = "unsound"
)

// Finding is what an audit found about the tasks that are judged alike, as a benchmark ships it.
type Finding struct {
	// Task is their pair key.
	Task     string   `json:"task"     yaml:"task"`
	Status   string   `json:"status"   yaml:"status"`
	Message  string   `json:"message"  yaml:"message"`
	Controls Controls `json:"controls" yaml:"controls,flow"`
	MadeOn   Subject  `json:"madeOn"   yaml:"madeOn,flow"`
	// Tree is the git tree id of the files that were audited.
	Tree string `json:"tree" yaml:"tree"`
	// Metrics has the versions of the gates.
	Metrics map[string]string `json:"metrics" yaml:"metrics,flow"`
}

// Controls is what noop and oracle showed. A nil one is not known.
type Controls struct {
	BaselineSound  *bool `json:"baselineSound"  yaml:"baselineSound,omitempty"`
	NoopFails      *bool `json:"noopFails"      yaml:"noopFails,omitempty"`
	OraclePasses   *bool `json:"oraclePasses"   yaml:"oraclePasses,omitempty"`
	OracleVerified *bool `json:"oracleVerified" yaml:"oracleVerified,omitempty"`
}

type findingsFile struct {
	FormatVersion int       `json:"formatVersion" yaml:"formatVersion"`
	Findings      []Finding `json:"findings"      yaml:"findings"`
}

// FormatFindings returns the text of the file that benchmark.findings names.
func FormatFindings(findings []Finding) (string, error) {
	text := bytes.NewBufferString("# Written by assay audit --save. To change it, audit and save again.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(findingsFile{findingsVersion, findings}), encoder.Close())
	return text.String(), err
}

// readFindings returns none until the file exists: a benchmark must load before it can be audited.
func readFindings(files fs.FS, name string) ([]Finding, error) {
	text, err := textfile.ReadFS(files, path.Clean(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file findingsFile
	err = textfile.DecodeYAML(text, &file)
	// A newer file has keys that we lack; its version is the real cause.
	if file.FormatVersion != findingsVersion && (err == nil || file.FormatVersion != 0) {
		return nil, fmt.Errorf("formatVersion is %d; this Assay reads %d", file.FormatVersion, findingsVersion)
	} else if err != nil {
		return nil, err
	}
	seen := map[[2]any]bool{}
	for i, f := range file.Findings {
		id := [2]any{f.Task, f.MadeOn}
		switch {
		case f.Task == "" || f.MadeOn.Benchmark == "":
			return nil, fmt.Errorf("findings[%d] needs task and madeOn.benchmark", i)
		case !slices.Contains([]string{Controlled, Uncontrolled, Unsound}, f.Status):
			return nil, fmt.Errorf("task %q has the status %q; valid: %s, %s, %s", f.Task, f.Status,
				Controlled, Uncontrolled, Unsound)
		case seen[id]:
			return nil, fmt.Errorf("task %q is given twice", f.Task)
		}
		seen[id] = true
	}
	return file.Findings, nil
}
