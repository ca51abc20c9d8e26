package api

import (
	"cmp"
	"context"
	"net/http"

	"assay/jobs/domain"
	"assay/jobs/plan"
)

// RescoreRequest says how to judge a run again.
type RescoreRequest struct {
	Stages []string `json:"stages,omitempty" minItems:"1" maxItems:"100" doc:"The default is the old run's. The one name all stands for every stage."`
}

// AuditRequest says what to audit.
type AuditRequest struct {
	Tasks []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
}

// RunList is the runs that a request started.
type RunList struct {
	Items []Run `json:"items" nullable:"false"`
}

// TaskAudit is what is known about whether a task's verdicts can be trusted.
type TaskAudit struct {
	TaskKey       string  `json:"taskKey"`
	Status        *string `json:"status" doc:"controlled, uncontrolled or unsound. Null if it was not audited as it is today."`
	BaselineSound *bool   `json:"baselineSound"`
	NoopFails     *bool   `json:"noopFails"`
	OraclePasses  *bool   `json:"oraclePasses"`
	Message       string  `json:"message"`
}

// AuditList is what audits have found.
type AuditList struct {
	Items []TaskAudit `json:"items" nullable:"false"`
}

type scoreInput struct {
	ByID
	upload
	Stages []string `query:"stages" doc:"Run only these of the benchmark's stages."`
}

func (s *server) addScoring() {
	uploadRoute(s, created(operation("score", http.MethodPost, "/api/benchmarks/{id}/score",
		"Queue a run for each model's patches in a predictions file")),
		"application/octet-stream", "A SWE-bench predictions file: JSON Lines, a list, or an object keyed by id.",
		func(ctx context.Context, in *scoreInput) (Run, error) {
			runs, err := s.Runs.Submitter.Score(ctx, in.ID, in.Stages, in.file)
			if err != nil {
				return Run{}, err
			}
			return s.firstRun(ctx, runs)
		})
	newRunsRoute(s, created(operation("rescoreRun", http.MethodPost, "/api/runs/{id}/rescore",
		"Judge an ended run's patches again, as a new run")),
		func(ctx context.Context, in *struct {
			ByID
			Body *RescoreRequest
		},
		) ([]*domain.Run, error) {
			return s.Runs.Submitter.Rescore(ctx, in.ID, cmp.Or(in.Body, &RescoreRequest{}).Stages)
		})
	route(s, created(operation("startAudit", http.MethodPost, "/api/benchmarks/{id}/audit",
		"Queue noop and oracle on a benchmark's tasks")),
		func(ctx context.Context, in *struct {
			ByID
			Body *AuditRequest
		},
		) (list RunList, err error) {
			runs, err := s.Runs.Submitter.Audit(ctx, in.ID, cmp.Or(in.Body, &AuditRequest{}).Tasks)
			if err == nil {
				list.Items, err = s.runBodies(ctx, runs)
			}
			return list, err
		})
	route(s, operation("getAudit", http.MethodGet, "/api/benchmarks/{id}/audit", "List what audits have found"),
		func(ctx context.Context, in *TaskQuery) (AuditList, error) {
			audits, err := s.Runs.Planner.Audits(ctx, in.ID, in.Tasks)
			return AuditList{convert(audits, func(a plan.TaskAudit) TaskAudit { return TaskAudit(a) })}, err
		})
}
