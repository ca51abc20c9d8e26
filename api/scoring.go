package api

import (
	"cmp"
	"context"
	"net/http"

	"assay/artifacts/report"
	"assay/jobs/domain"
	"assay/jobs/plan"
)

// RescoreRequest says how to judge a run again.
type RescoreRequest struct {
	Stages []string `json:"stages,omitempty" minItems:"1" maxItems:"100" doc:"The default is the old run's. The one name all stands for every stage."`
}

// AuditRequest says what to audit.
type AuditRequest struct {
	Tasks        []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task."`
	KeepFinished bool     `json:"keepFinished,omitempty" doc:"If the same audit has finished, and no task has changed since, answer with its runs and start none."`
}

// SlipsRequest says which slips to judge.
type SlipsRequest struct {
	Tasks []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys. The default is every task. Only those whose reference solution an audit has verified get slips."`
	Count int      `json:"count" minimum:"1" maximum:"10000" doc:"The number of slips over all the tasks."`
	Seed  *int64   `json:"seed,omitempty" doc:"The same seed gives the same slips. The default is 1."`
}

// RunList is the runs that a request started.
type RunList struct {
	Items []Run `json:"items" nullable:"false"`
}

// TaskAudit is what is known about whether a task's verdicts can be trusted.
type TaskAudit struct {
	TaskKey        string  `json:"taskKey"`
	Status         *string `json:"status" doc:"controlled, uncontrolled or unsound. Null if nothing is known of the task as it is today."`
	BaselineSound  *bool   `json:"baselineSound"`
	NoopFails      *bool   `json:"noopFails"`
	OraclePasses   *bool   `json:"oraclePasses"`
	OracleVerified *bool   `json:"oracleVerified" doc:"The reference solution's verdict verified. A task gets slips only if an audit here found it true."`
	Message        string  `json:"message"`
	Audited        bool    `json:"audited" doc:"An audit here has finished for the task as it is today. If not, a status comes from the benchmark."`
}

// AuditList is what audits have found.
type AuditList struct {
	Items []TaskAudit `json:"items" nullable:"false"`
}

// Findings is the file that a benchmark ships, with an entry for the tasks that are judged alike.
type Findings struct {
	Text    string   `json:"text" doc:"The file's content."`
	Audited int      `json:"audited" doc:"The number of entries from audits here."`
	Kept    int      `json:"kept" doc:"The number of entries that came with the benchmark, and still hold."`
	Missing []string `json:"missing" nullable:"false" doc:"The pair keys of the tasks that have no entry."`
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
		"Queue noop and oracle on a benchmark's tasks, or go on with the same audit if it is unfinished")),
		func(ctx context.Context, in *struct {
			ByID
			Body *AuditRequest
		},
		) (list RunList, err error) {
			req := cmp.Or(in.Body, &AuditRequest{})
			runs, err := s.Runs.Submitter.Audit(ctx, in.ID, req.Tasks, req.KeepFinished)
			if err == nil {
				list.Items, err = s.runBodies(ctx, runs)
			}
			return list, err
		})
	route(s, operation("getAudit", http.MethodGet, "/api/benchmarks/{id}/audit", "List what audits have found"),
		func(ctx context.Context, in *TaskQuery) (AuditList, error) {
			audits, err := s.Runs.Planner.Audits(ctx, in.ID, in.Tasks)
			return AuditList{convert(audits, func(a plan.TaskAudit) TaskAudit {
				return TaskAudit{
					TaskKey: a.TaskKey, Status: a.Status, BaselineSound: a.BaselineSound, NoopFails: a.NoopFails,
					OraclePasses: a.OraclePasses, OracleVerified: a.OracleVerified, Message: a.Message,
					Audited: a.Audited,
				}
			})}, err
		})
	route(s, operation("getFindings", http.MethodGet, "/api/benchmarks/{id}/findings",
		"Give what audits have found as the file that a benchmark ships"),
		func(ctx context.Context, in *ByID) (Findings, error) {
			findings, err := s.Runs.Planner.Findings(ctx, in.ID)
			return Findings(findings), err
		})
	runRoute(s, created(operation("startSlips", http.MethodPost, "/api/benchmarks/{id}/slips",
		"Queue reference solutions with one mistake each, or go on with the same ones if they are unfinished")),
		func(ctx context.Context, in *struct {
			ByID
			Body SlipsRequest
		},
		) (*domain.Run, error) {
			asked := domain.Slips{Count: in.Body.Count, Seed: *cmp.Or(in.Body.Seed, new(int64(1)))}
			return s.Runs.Submitter.Slips(ctx, in.ID, in.Body.Tasks, asked)
		})
	route(s,
		operation("getSlips", http.MethodGet, "/api/runs/{id}/slips", "Report how many of a run's slips were caught"),
		func(ctx context.Context, in *ByID) (report.SlipReport, error) {
			return s.Runs.Results.Slips(ctx, in.ID)
		})
}
