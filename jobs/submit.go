package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/plugins"
	"assay/plugins/sdk"
)

// Limits of one run.
const (
	MaxTrials = 100_000
	// MaxCommandBytes is within what Linux allows one argument.
	MaxCommandBytes = 120 << 10
)

// Refusal says why a request cannot work. Nothing was stored.
type Refusal struct {
	Field string
	Err   error
}

func (r *Refusal) Error() string { return r.Err.Error() }

func refusef(field, format string, args ...any) error {
	return &Refusal{field, fmt.Errorf(format, args...)}
}

// Submit queues a run, or returns a [Refusal].
func (s *Service) Submit(ctx context.Context, req domain.RunRequest) (Run, error) {
	return s.submit(ctx, req, nil)
}

// review is all of a submission's checks that cost no money.
func (s *Service) review(ctx context.Context, req domain.RunRequest) (*plan, error) {
	p, err := s.plan(ctx, req)
	if err != nil {
		return nil, err
	}
	if p.settings.Serving, err = s.settle(ctx, p, listings{}); err != nil {
		return nil, err
	}
	return p, s.requireModels(ctx, p)
}

func (s *Service) submit(ctx context.Context, req domain.RunRequest, restartOf *string) (Run, error) {
	p, err := s.review(ctx, req)
	if err != nil {
		return Run{}, err
	}
	refused, err := s.preflight(ctx, BudgetRequest{}, p)
	if err != nil {
		return Run{}, err
	} else if refused[p] != nil {
		return Run{}, refused[p]
	}
	return s.create(ctx, p, restartOf, p.repeated)
}

// RunPlan is what a request would do.
type RunPlan struct {
	Tasks   int               `json:"tasks"`
	Trials  int               `json:"trials"`
	Request domain.RunRequest `json:"request" doc:"With its defaults filled in."`
}

// Check is [Service.Submit] without storing anything, or calling the model.
func (s *Service) Check(ctx context.Context, req domain.RunRequest) (RunPlan, error) {
	p, err := s.review(ctx, req)
	if err != nil {
		return RunPlan{}, err
	}
	return RunPlan{len(p.tasks), len(p.tasks) * *p.settings.Request.Repeats, p.settings.Request}, nil
}

// plan is a request that can work.
type plan struct {
	settings  domain.Settings
	version   string
	benchmark *plugins.Plugin
	override  OverrideRequest
	set       sdk.TaskSet
	tasks     []sdk.Task
	// revisions are those of the benchmark and its metrics.
	revisions []string
	audits    map[string][]*domain.Audit
	// provisioned gives a repository's present tree, or "".
	provisioned func(repository string) string
}

func (p *plan) byKey() map[string]sdk.Task {
	tasks := map[string]sdk.Task{}
	for _, t := range p.tasks {
		tasks[t.Key] = t
	}
	return tasks
}

// plan checks the agent before the tasks, which may need a download.
func (s *Service) plan(ctx context.Context, req domain.RunRequest) (*plan, error) {
	if _, err := s.Library.Catalog.Get(sdk.KindBenchmark, req.Benchmark); err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	agent, err := s.Library.Catalog.Get(sdk.KindAgent, req.Agent)
	if err != nil {
		return nil, &Refusal{"agent", err}
	}
	if err := s.checkAgent(agent, withDefaults(req, Preferences{})); err != nil {
		return nil, err
	}
	provider, err := s.checkModel(agent, req)
	if err != nil {
		return nil, err
	}
	p, err := s.planTasks(ctx, req)
	if err != nil {
		return nil, err
	}
	if provider != nil {
		p.settings.ProviderURL, p.settings.ProviderWires = provider.PublicURL(), provider.Wires
		if price, known := provider.Prices[req.Model]; known {
			p.settings.Price = &price
		}
	}
	if setup.Get(req.Setup).Gives == setup.SelfCheck {
		if p.settings.SelfCheckStages, err = selfCheckStages(p.benchmark.Benchmark, p.settings.Request); err != nil {
			return nil, err
		}
	}
	if err := s.planRetrieval(p); err != nil {
		return nil, err
	}
	if n := len(p.tasks) * *p.settings.Request.Repeats; n < 1 || n > MaxTrials {
		return nil, refusef("repeats", "the run would have %d trials; the limit is %d", n, MaxTrials)
	}
	if i := slices.IndexFunc(p.tasks, func(t sdk.Task) bool { return t.Solution == "" }); i >= 0 &&
		agent.Agent.SeesSolution {
		return nil, refusef("agent", "%s needs a reference solution, and the task %s has none", agent.ID,
			p.tasks[i].Key)
	}
	return p, nil
}

func withDefaults(req domain.RunRequest, defaults Preferences) domain.RunRequest {
	req.Setup = cmp.Or(req.Setup, setup.Default)
	if setup.Get(req.Setup).Gives == setup.SelfCheck {
		check := result.OrZero(req.SelfCheck)
		check.Attempts, req.SelfCheck = cmp.Or(check.Attempts, new(defaultSelfChecks)), &check
	}
	req.Repeats = cmp.Or(req.Repeats, &defaults.Repeats)
	req.TimeoutSeconds = cmp.Or(req.TimeoutSeconds, &defaults.TimeoutSeconds)
	return req
}

// planTasks is the part of a plan that does not depend on an agent.
func (s *Service) planTasks(ctx context.Context, req domain.RunRequest) (*plan, error) {
	benchmark, err := s.Library.Catalog.Get(sdk.KindBenchmark, req.Benchmark)
	if err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	p := &plan{version: s.Version, audits: map[string][]*domain.Audit{}}
	defaults, err := s.Preferences(ctx)
	if err := errors.Join(err, s.Store.Override(ctx, benchmark.Name(), &p.override)); err != nil {
		return nil, err
	}
	if p.benchmark, err = s.overridden(benchmark, p.override); err != nil {
		return nil, refusef("benchmark", "the overrides of %s no longer fit it; reset them in its settings: %w",
			benchmark.ID, err)
	}
	b := p.benchmark.Benchmark
	p.revisions = append(p.override.names(), benchmark.Revision())
	p.settings = domain.Settings{
		FormatVersion: domain.SettingsVersion, Origin: domain.OriginAgent, Request: withDefaults(req, defaults),
		Overrides:   p.override.names(),
		Environment: b.Environment, Ignore: b.Ignore, Rules: library.Rules(b), Limits: s.Limits,
	}
	if p.settings.Stages, err = chooseStages(b.Stages, req.Stages); err != nil {
		return nil, err
	}
	for _, stage := range b.Stages {
		metric, err := s.Library.Catalog.Get(sdk.KindMetric, stage.Metric)
		if err != nil {
			return nil, &Refusal{"benchmark", err}
		}
		p.revisions = append(p.revisions, metric.Revision())
	}
	if p.set, err = s.Library.Tasks(ctx, benchmark, s.Progress); err != nil {
		return nil, &Refusal{"benchmark", err}
	}
	if p.tasks, err = library.Select(p.set, req.Tasks); err != nil {
		return nil, &Refusal{"tasks", err}
	}
	trees := map[string]string{}
	p.provisioned = func(name string) string {
		if _, known := trees[name]; !known {
			data, _ := s.Library.Stored(library.Repository{
				Benchmark: benchmark, Name: name, Repository: p.set.Repositories[name],
			})
			trees[name] = data.Tree
		}
		return trees[name]
	}
	audits, err := s.Store.Audits(ctx, benchmark.ID)
	for _, a := range audits {
		p.audits[a.TaskKey] = append(p.audits[a.TaskKey], a)
	}
	return p, err
}

func chooseStages(stages []sdk.Stage, only []string) ([]sdk.Stage, error) {
	if slices.Equal(only, []string{"all"}) {
		return stages, nil
	}
	var ids []string
	for _, stage := range stages {
		ids = append(ids, stage.Metric)
	}
	for _, id := range only {
		if !slices.Contains(ids, id) {
			return nil, refusef("stages", "the benchmark has no stage %.100q; valid: %s", id, strings.Join(ids, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(stages), func(s sdk.Stage) bool {
		return len(only) > 0 && !slices.Contains(only, s.Metric)
	}), nil
}
