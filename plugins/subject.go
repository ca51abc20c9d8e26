package plugins

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"

	"assay/plugins/sdk"
)

// Subject has the digests of what a [Finding] is about. The versions of Assay and its metrics are not in them, so a
// finding outlives a release; nor are the stages that Assay attaches. Any change to how they are computed makes every
// shipped finding lapse.
type Subject struct {
	// Benchmark covers how any task on the repository is judged. It can be computed without the benchmark's data.
	Benchmark string `json:"benchmark" yaml:"benchmark"`
	// Task covers the task's own options for the gates, such as a hidden test.
	Task     string `json:"task"     yaml:"task"`
	Solution string `json:"solution" yaml:"solution,omitempty"`
}

// Subject describes one of a benchmark's tasks as it is today.
func (p *Plugin) Subject(repo sdk.Repository, task sdk.Task) (Subject, error) {
	b, gates, own := p.Benchmark, []sdk.Stage{}, map[string]sdk.Options{}
	for _, stage := range b.Stages {
		if stage.Capture || p.attached[stage.Metric] != nil {
			continue
		}
		stage.Options = StageOptions(stage, repo, sdk.Task{})
		gates = append(gates, stage)
		if options := task.Options[stage.Metric]; len(options) > 0 {
			own[stage.Metric] = options
		}
	}
	repo.Options = nil
	judging := []any{gates, b.Performed, cmp.Or(p.ownPreserved, b.Preserved), b.Passed, b.Environment, b.Ignore, repo}
	if repo.Source.Data != "" {
		judging = append(judging, b.Data.Source)
	}
	s := Subject{Benchmark: digestOfJSON(judging), Task: digestOfJSON(own), Solution: task.Solution}
	if task.Cut != nil {
		s.Solution = digestOfJSON(task.Cut)
	}
	// The repository's ref says which commit is the solution.
	if task.Solution == "" || task.Solution == sdk.SolutionCommit {
		return s, nil
	}
	content, err := fs.ReadFile(p.Files, path.Clean(task.Solution))
	s.Solution = shortDigest(content)
	return s, err
}

func digestOfJSON(value any) string {
	data, _ := json.Marshal(value) // It came from JSON, so it can be written as that.
	return shortDigest(data)
}

func shortDigest(data []byte) string { return fmt.Sprintf("%.6x", sha256.Sum256(data)) }
