package jobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/agentrun"
	"assay/agentrun/gateway"
	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/jobs/store"
	"assay/plugins/sdk"
)

type phase struct {
	role Role
	// run fills in the job's record, and ends the trial by giving it a final status.
	run  func(*job, context.Context) error
	next store.Phase
}

// The baseline runs where the evaluation will, so that both have the same limits.
var phases = map[store.Phase]phase{
	store.PhaseBaseline: {RoleEvaluator, (*job).baseline, store.PhaseAgent},
	store.PhaseAgent:    {RoleAgent, (*job).agent, store.PhaseEvaluate},
	store.PhaseEvaluate: {RoleEvaluator, (*job).evaluate, ""},
}

func (j *job) baseline(ctx context.Context) error {
	defer j.countSetUp(time.Now())
	task, err := j.task(ctx)
	if err != nil {
		return failure{result.ReasonProvisionFailed, err}
	}
	err = j.evaluator(ctx).Baseline(ctx, task, j.outDir)
	if broken, ok := errors.AsType[*evalstages.StageError](err); ok {
		stage := &j.record.Stages[slices.IndexFunc(j.record.Stages, func(s result.Stage) bool { return s.ID == broken.ID })]
		stage.Status, stage.Message = result.StageError, broken.Err.Error()
		return failure{result.ReasonBaselineFailed, fmt.Errorf("at baseline, %w", err)}
	}
	return err
}

func (j *job) agent(ctx context.Context) error {
	start := time.Now()
	var spec agentrun.Spec
	agent, ready, err := j.plugin(ctx, sdk.KindAgent, j.record.Agent)
	if err == nil {
		spec, err = j.agentSpec(ctx, ready, *agent.Agent)
	}
	if j.countSetUp(start); err != nil {
		return failure{result.ReasonProvisionFailed, err}
	}
	j.progress(ctx)("the agent is working")
	out, err := agentrun.Run(ctx, j.Library.Runtime, spec)

	r := j.record
	r.Usage, r.Provenance.ServedModels = out.Usage, out.ServedModels
	if out.Ran {
		r.AgentSeconds, r.AgentExitCode, r.TimedOut = result.Seconds(out.Duration), &out.ExitCode, out.TimedOut
	}
	switch {
	case err != nil:
		return err
	case out.Interrupted:
		return context.Cause(ctx)
	case out.Failure != "":
		return failure{result.ReasonProviderFailed, fmt.Errorf("the provider %s failed: %s", spec.Upstream.Provider, out.Failure)}
	// Starting a shipped agent is our job, and such a trial says nothing about the model.
	case agent.Shipped && spec.Agent.Model == sdk.NeedRequired && *out.Usage.ModelCalls == 0 && !out.TimedOut:
		return failure{result.ReasonAgentNotStarted, fmt.Errorf("%s exited with code %d before its first call of the model; see %s", agent.ID, out.ExitCode, result.TerminalFile)}
	case out.TooLarge != "":
		r.Judgement = evalstages.Reject(r.Stages, result.ReasonPatchTooLarge, "The change cannot be judged: "+out.TooLarge+".")
		markEnded(r, result.Judged)
	}
	return nil
}

func (j *job) agentSpec(ctx context.Context, plugin sandbox.Plugin, agent sdk.Agent) (agentrun.Spec, error) {
	settings, task := j.run.Settings, j.trial.Task
	req := settings.Request
	spec := agentrun.Spec{
		Plugin: plugin, Agent: agent, Command: req.Command, TaskKey: task.Task.Key, Prompt: task.Prompt, Ignore: settings.Ignore, OutDir: j.outDir,
		Timeout: time.Duration(*req.TimeoutSeconds) * time.Second, MaxTerminalBytes: settings.Limits.TerminalBytes, MaxPatchBytes: settings.Limits.PatchBytes,
	}
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return spec, err
	}
	spec.Snapshot = snapshot
	if !spec.Agent.NoEnvironment {
		if spec.Environment, err = j.environment(ctx); err != nil {
			return spec, err
		}
	}
	if spec.Agent.SeesSolution {
		if spec.Solution, err = fs.ReadFile(repo.Benchmark.Files, path.Clean(task.Task.Solution)); err != nil {
			return spec, err
		}
	}
	if req.Provider != "" {
		provider, err := j.Providers.Get(req.Provider)
		if err != nil {
			return spec, err
		}
		if provider.PublicURL() != settings.ProviderURL {
			return spec, fmt.Errorf("the provider %s was %s when the run was submitted, and is %s now", req.Provider, settings.ProviderURL, provider.PublicURL())
		}
		spec.Upstream = &gateway.Upstream{Provider: req.Provider, BaseURL: provider.BaseURL, Key: provider.Key, Model: req.Model}
	}
	return spec, nil
}

func (j *job) evaluate(ctx context.Context) error {
	if err := j.moveEvidence(ctx, j.record, tryPrefix(j.record)); err != nil {
		return err
	}
	given := j.run.Settings.Origin.Given()
	if given {
		if err := j.baseline(ctx); err != nil {
			return err
		}
	}
	task, err := j.task(ctx)
	if err != nil {
		return failure{result.ReasonProvisionFailed, err}
	}
	scratch, err := j.Library.Runtime.TempDir("patch")
	if err != nil {
		return err
	}
	defer sandbox.RemoveAll(scratch) //nolint:errcheck // the runtime sweeps what is left
	r := j.record
	stored, _ := r.Artifact(result.PatchFile)
	patch := filepath.Join(scratch, result.PatchFile)
	if err := j.Objects.Download(ctx, r.ArtifactPrefix, stored, patch); err != nil {
		return err
	}

	judgement, err := j.evaluator(ctx).Evaluate(ctx, task, patch, j.outDir, func(stages []result.Stage) { j.reportStages(ctx, stages) })
	j.reportStages(ctx, judgement.Stages)
	r.Judgement, r.EvaluateSeconds = judgement, stageSeconds(judgement.Stages)
	switch _, broken := errors.AsType[*evalstages.StageError](err); {
	case broken:
		return failure{result.ReasonStageError, err}
	// A patch that the platform itself captured must apply, or the fault is ours.
	case given && errors.Is(err, workspace.ErrBadPatch):
		r.Judgement = evalstages.Reject(r.Stages, result.ReasonPatchInvalid, "The patch cannot be judged: "+err.Error())
	case given && errors.Is(err, workspace.ErrTooLarge):
		r.Judgement = evalstages.Reject(r.Stages, result.ReasonPatchTooLarge, "The patch cannot be judged: "+err.Error())
	case err != nil:
		return err
	}
	markEnded(r, result.Judged)
	return nil
}

// moveEvidence copies what a trial's agent left to a new prefix. An evaluation
// never shares one with an earlier try, whose worker may yet wake and write.
func (s *Service) moveEvidence(ctx context.Context, r *result.Trial, prefix string) error {
	if prefix == r.ArtifactPrefix {
		return nil
	}
	r.Artifacts = slices.DeleteFunc(r.Artifacts, func(a result.Artifact) bool {
		return a.Name == result.ResultFile || strings.HasPrefix(a.Name, "eval/")
	})
	for _, a := range r.Artifacts {
		if err := s.Objects.Copy(ctx, r.ArtifactPrefix, prefix, a.Name); err != nil {
			return err
		}
	}
	r.ArtifactPrefix = prefix
	return nil
}

func (j *job) reportStages(ctx context.Context, stages []result.Stage) {
	var events []store.Event
	for i, stage := range stages {
		if stage.Status != j.record.Stages[i].Status {
			events = append(events, store.Event{Type: store.EventStage, Stage: stage.ID, Status: string(stage.Status), Message: stage.Message})
		}
	}
	j.record.Stages = stages
	j.report(ctx, events...)
}

func stageSeconds(stages []result.Stage) *float64 {
	var sum float64
	for _, stage := range stages {
		if stage.Seconds != nil {
			sum += *stage.Seconds
		}
	}
	return result.Seconds(time.Duration(sum * float64(time.Second)))
}

func (j *job) countSetUp(since time.Time) {
	spent := time.Since(since)
	if before := j.record.BaselineSeconds; before != nil {
		spent += time.Duration(*before * float64(time.Second))
	}
	j.record.BaselineSeconds = result.Seconds(spent)
}
