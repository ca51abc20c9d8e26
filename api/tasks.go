package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"assay/artifacts/result"
	"assay/jobs/catalog"
	"assay/jobs/library"
	"assay/jobs/plan"
)

// Task is a benchmark's task.
type Task struct {
	TaskKey     string            `json:"taskKey"`
	PairKey     string            `json:"pairKey"`
	ClusterKey  string            `json:"clusterKey"`
	Repository  string            `json:"repository"`
	Instruction string            `json:"instruction"`
	Facets      map[string]string `json:"facets"`
	HasSolution bool              `json:"hasSolution"`
	Provisioned bool              `json:"provisioned" doc:"Its repository is here. Its tools and dependencies may not be."`
	Unavailable *string           `json:"unavailable" doc:"Why it cannot run."`
	Repairs     []string          `json:"repairs,omitempty" nullable:"false" doc:"What had to be mended in the published task."`
}

// TaskList is a benchmark's tasks.
type TaskList struct {
	Items []Task `json:"items" nullable:"false"`
}

// TaskQuery selects a benchmark's tasks.
type TaskQuery struct {
	ByID
	Tasks []string `query:"task,explode" doc:"Globs over task keys. The default is every task."`
}

func (s *server) listTasks(ctx context.Context, in *TaskQuery) (list TaskList, _ error) {
	benchmark, err := s.benchmark(in.ID)
	if err != nil {
		return list, err
	}
	set, err := s.Library.Tasks(ctx, benchmark, s.Progress)
	if err != nil {
		return list, err
	}
	tasks, err := library.Match(set, in.Tasks)
	if err != nil {
		return list, huma.Error422UnprocessableEntity(err.Error())
	}
	entries := catalog.Describe(s.Library, benchmark, set, tasks)
	var auditor catalog.Auditor = plan.Shipped{Library: s.Library, Progress: s.Progress}
	if s.Runs != nil {
		auditor = s.Runs.Planner
	}
	if err := catalog.AddAudits(ctx, auditor, in.ID, entries); err != nil {
		return list, err
	}
	for _, e := range entries {
		item := Task{
			TaskKey: e.Task.Key, PairKey: e.PairKey, ClusterKey: e.ClusterKey, Repository: e.Task.Repository,
			Instruction: e.Task.Instruction, Facets: e.Facets, HasSolution: e.Task.Solution != "",
			Provisioned: e.Provisioned, Unavailable: result.OrNull(e.Unavailable), Repairs: e.Task.Repairs,
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}
