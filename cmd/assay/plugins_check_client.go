package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"assay/artifacts/result"
	"assay/openapi/client"
	"assay/plugins/check"
)

// checkClient is a [check.Server] over the API.
type checkClient struct{ api server }

func (c checkClient) Run(ctx context.Context, req check.Request) (check.Trial, error) {
	run, err := decode[client.Run](c.api.CreateRun(ctx, client.RunRequest{
		Benchmark: check.SampleID, Agent: req.Agent, TimeoutSeconds: &req.TimeoutSeconds,
		Setup: result.OrNull(req.Setup), Command: result.OrNull(req.Command),
		Provider: result.OrNull(req.Provider), Model: result.OrNull(req.Model),
	}))
	if p, ok := errors.AsType[*problem](err); ok && p.status < http.StatusInternalServerError {
		return check.Trial{}, check.Refuse(err)
	} else if err != nil {
		return check.Trial{}, err
	}
	trials, err := c.finishedTrials(ctx, run)
	if err != nil {
		return check.Trial{}, err
	}
	t := trials[0]
	trial := check.Trial{
		ID: t.ID, Judged: t.Status == client.TrialStatusJudged, Message: t.Message, TimedOut: t.TimedOut,
		ExitCode: int(result.OrZero(t.AgentExitCode)), CalledModel: result.OrZero(t.TokensInput) > 0,
		Plugins: t.Provenance.Plugins,
	}
	if len(t.Stages) > 0 {
		trial.Stage = check.Stage{Status: string(t.Stages[0].Status), Message: t.Stages[0].Message}
	}
	return trial, nil
}

// finishedTrials waits for a run's end.
func (c checkClient) finishedTrials(ctx context.Context, run client.Run) ([]client.Trial, error) {
	if err := errors.Join(follow(ctx, c.api, run), context.Cause(ctx)); err != nil {
		return nil, err
	}
	page, err := decode[client.TrialPage](c.api.ListTrials(ctx, run.ID, nil))
	return page.Items, err
}

func (c checkClient) Artifact(ctx context.Context, trialID, name string) []byte {
	in, err := body(c.api.GetArtifact(ctx, trialID, name))
	if err != nil {
		return nil
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, 16<<20))
	if err != nil {
		return nil
	}
	return text
}

func (c checkClient) TaskKeys(ctx context.Context, benchmark string) (keys []string, _ error) {
	tasks, err := decode[client.TaskList](c.api.ListTasks(ctx, benchmark, nil))
	for _, t := range tasks.Items {
		keys = append(keys, t.TaskKey)
	}
	return keys, err
}

func (c checkClient) Audit(ctx context.Context, benchmark, glob string) (audit check.Audit, _ error) {
	globs := []string{glob}
	runs, err := decode[client.RunList](c.api.StartAudit(ctx, benchmark, client.AuditRequest{Tasks: &globs}))
	if err != nil {
		return audit, check.Refuse(err)
	}
	for _, run := range runs.Items {
		trials, err := c.finishedTrials(ctx, run)
		if err != nil {
			return audit, err
		}
		i := slices.IndexFunc(trials, func(t client.Trial) bool { return t.Status == client.TrialStatusError })
		if i >= 0 {
			audit.Failure = &trials[i].Message
		}
	}
	list, err := decode[client.AuditList](c.api.GetAudit(ctx, benchmark, &client.GetAuditParams{Task: &globs}))
	for _, a := range list.Items {
		task := check.TaskAudit{Key: a.TaskKey, Message: a.Message}
		// What the benchmark says of itself is no check of it.
		if a.Audited {
			task.Status = result.OrZero(a.Status)
		}
		audit.Tasks = append(audit.Tasks, task)
	}
	return audit, err
}
