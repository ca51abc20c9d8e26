package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"assay/agentrun/sandbox"
	"assay/agentrun/workspace"
	"assay/artifacts/result"
	"assay/deploy/toolchain"
	"assay/evalstages"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// The methods here turn a run's frozen settings into things on this worker's
// disk, provisioning what it lacks, and note each in the trial's provenance.

func (j *job) noteTools(tools []toolchain.Tool) {
	for _, t := range tools {
		j.record.Provenance.Toolchain[t.Name] = t.Version
	}
}

func (j *job) plugin(ctx context.Context, kind sdk.Kind, id string) (*plugins.Plugin, sandbox.Plugin, error) {
	p, err := j.Library.Catalog.Get(kind, id)
	if err != nil {
		return nil, sandbox.Plugin{}, err
	}
	ready, err := j.Library.Plugin(ctx, p.Among(j.run.Settings.FollowedStages), j.progress(ctx))
	j.record.Provenance.Plugins[p.Name()] = p.Revision()
	j.noteTools(ready.Tools)
	return p, ready, err
}

func (j *job) environment(ctx context.Context) ([]toolchain.Tool, error) {
	tools, err := j.Library.Install(ctx,
		slices.Concat(j.trial.Task.Repository.Environment, j.run.Settings.Environment), j.progress(ctx))
	if err == nil && j.trial.Task.Repository.Setup != nil {
		tools, err = j.withDependencies(ctx, tools)
	}
	if err == nil {
		tools, err = j.redirectTools(ctx, tools)
	}
	j.noteTools(tools)
	return tools, err
}

func (j *job) withDependencies(ctx context.Context, tools []toolchain.Tool) ([]toolchain.Tool, error) {
	repo, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	// A run's trials share a failure. One that is resumed has a later try, and so runs the command again.
	attempt := fmt.Sprintf("%s/%d", j.run.ID, j.record.Try)
	dependencies, err := j.Library.Dependencies(ctx, repo, snapshot, tools, attempt, j.progress(ctx))
	if errors.Is(err, library.ErrSetupFailed) {
		return nil, failure{result.ReasonBaselineFailed, err}
	} else if err != nil {
		return nil, err
	}
	return append([]toolchain.Tool{dependencies}, tools...), nil
}

// solution is the task's reference patch.
func (j *job) solution(ctx context.Context, repo library.Repository) ([]byte, error) {
	_, snapshot, err := j.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	solution, err := j.Library.Solution(ctx, repo, snapshot, j.trial.Task.Task, j.progress(ctx))
	if errors.Is(err, library.ErrScriptMisfit) {
		return nil, failure{result.ReasonSolutionFailed, err}
	}
	// Each phase of a trial asks for it, and the first one says what it is.
	if err == nil && solution.Note != "" && solution.Note != j.record.Provenance.Solution {
		j.record.Provenance.Solution = solution.Note
		j.progress(ctx)(solution.Note)
	}
	return solution.Patch, err
}

// reference is the solution for the stages that read it. Only oracle fails for want of one.
func (j *job) reference(ctx context.Context, stages []evalstages.Stage) ([]byte, error) {
	isRead := slices.ContainsFunc(stages, func(s evalstages.Stage) bool { return s.Metric.ReadsReference })
	if !isRead || j.trial.Task.Task.Solution == "" {
		return nil, nil
	}
	repo, _, err := j.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	patch, err := j.solution(ctx, repo)
	if errors.Is(err, library.ErrScriptMisfit) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return patch, err
}

// taskLabel is what the agent is told that its task is called.
func (j *job) taskLabel() string { return cmp.Or(j.trial.Task.Task.Label, j.trial.Task.Task.Key) }

// snapshot gives every phase of a trial the files that its first one got.
func (j *job) snapshot(ctx context.Context) (library.Repository, *workspace.Snapshot, error) {
	task, p := j.trial.Task, &j.record.Provenance
	benchmark, err := j.Library.Catalog.Get(sdk.KindBenchmark, j.record.Benchmark)
	repo := library.Repository{Benchmark: benchmark, Name: task.Task.Repository, Repository: task.Repository}
	if err != nil {
		return repo, nil, err
	}
	if p.DataTree == nil {
		data, err := j.Library.Data(ctx, repo, j.progress(ctx))
		if err != nil {
			return repo, nil, err
		}
		p.DataTree, p.DataMatchesPin = &data.Tree, data.MatchesPin
		// The right repository does not make up for a task that may not be the published one.
		if file := task.Task.File; file != nil {
			p.TaskFileSHA256 = &file.SHA256
			if result.OrZero(p.DataMatchesPin) {
				p.DataMatchesPin = file.MatchesPin
			}
		}
	}
	p.Plugins[benchmark.Name()] = benchmark.Revision()
	// One phase without a sandbox is enough to say so.
	if isolation := j.Library.Runtime.Isolation(); p.Isolation == nil || isolation == sandbox.None {
		p.AssayVersion, p.Isolation = j.Version, new(string(isolation))
		p.Bubblewrap = j.Library.Runtime.Bubblewrap()
	}
	snapshot, err := j.Library.Snapshot(ctx, repo, *p.DataTree, j.progress(ctx))
	return repo, snapshot, err
}

func (j *job) task(ctx context.Context, stages []sdk.Stage) (evalstages.Task, error) {
	frozen := j.trial.Task
	task := evalstages.Task{Key: frozen.Task.Key, Rules: j.run.Settings.Rules}
	var err error
	if _, task.Snapshot, err = j.snapshot(ctx); err != nil {
		return task, err
	}
	for _, stage := range stages {
		metric, ready, err := j.plugin(ctx, sdk.KindMetric, stage.Metric)
		if err != nil {
			return task, err
		}
		if evalstages.NeedsEnvironment(*metric.Metric) && task.Environment == nil {
			if task.Environment, err = j.environment(ctx); err != nil {
				return task, err
			}
		}
		task.Stages = append(task.Stages, evalstages.Stage{
			ID: stage.Metric, Gate: !stage.Capture, Metric: *metric.Metric, Plugin: ready,
			Options: plugins.StageOptions(stage, frozen.Repository, frozen.Task),
			Suites:  j.suites(metric.Metric.Follows),
		})
	}
	return task, nil
}

// suites has this task's options for those of some suites that the benchmark has.
func (j *job) suites(ids []string) map[string]sdk.Options {
	options := map[string]sdk.Options{}
	for _, stage := range j.run.Settings.FollowedStages {
		if slices.Contains(ids, stage.Metric) {
			options[stage.Metric] = plugins.StageOptions(stage, j.trial.Task.Repository, j.trial.Task.Task)
		}
	}
	return options
}
