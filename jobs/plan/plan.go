// Package plan refuses a request that cannot work, and freezes the settings of one that can. It stores nothing.
package plan

import (
	"cmp"
	"context"
	"slices"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/evalstages"
	"assay/jobs/domain"
	"assay/jobs/index"
	"assay/jobs/library"
	"assay/jobs/providers"
	"assay/jobs/settings"
	"assay/jobs/store"
	"assay/plugins"
	"assay/plugins/sdk"
)

// defaultSelfChecks is how often eval.sh may run, for a request that names no number.
const defaultSelfChecks = 3

// Planner makes plans.
type Planner struct {
	Store     *store.Store
	Library   *library.Library
	Settings  *settings.Service
	Providers providers.Providers
	Local     *providers.Local
	Retrieval index.Retrieval
	Secrets   library.Secrets
	Limits    domain.Limits
	Process   domain.Process
	// Progress tells of a download that a request has to wait for.
	Progress library.Progress
}

// Plan is a request that can work.
type Plan struct {
	Settings domain.Settings
	// Tasks are the chosen ones, in the order in which they run.
	Tasks []sdk.Task

	process      domain.Process
	benchmark    *plugins.Plugin
	override     settings.Override
	repositories map[string]sdk.Repository
	// pairs are all of the benchmark's tasks, chosen or not, by their pair key.
	pairs map[string][]sdk.Task
	// revisions are those of the benchmark and its metrics.
	revisions []string
	// gateVersions are by metric.
	gateVersions map[string]string
	audits       map[string][]*domain.Audit
	// provisioned gives a repository's present tree, or "".
	provisioned func(repository string) string
	// unbuilt says why a repository's setup has failed here, or is "".
	unbuilt func(repository string) string
}

// Trials counts those that the plan would run.
func (p *Plan) Trials() int { return len(p.Tasks) * *p.Settings.Request.Repeats }

// ByKey indexes its tasks.
func (p *Plan) ByKey() map[string]sdk.Task {
	tasks := map[string]sdk.Task{}
	for _, t := range p.Tasks {
		tasks[t.Key] = t
	}
	return tasks
}

// Repository is the one that a task is in.
func (p *Plan) Repository(task sdk.Task) library.Repository {
	return library.Repository{
		Benchmark: p.benchmark, Name: task.Repository, Repository: p.repositories[task.Repository],
	}
}

// Plan checks a request without asking its provider anything. It checks the agent before the tasks, which may need a
// download.
func (pl *Planner) Plan(ctx context.Context, req domain.RunRequest) (*Plan, error) {
	if _, err := pl.Library.Catalog.Get(sdk.KindBenchmark, req.Benchmark); err != nil {
		return nil, domain.Refuse("benchmark", err)
	}
	agent, err := pl.Library.Catalog.Get(sdk.KindAgent, req.Agent)
	if err != nil {
		return nil, domain.Refuse("agent", err)
	}
	if err := pl.checkAgent(agent, withDefaults(req, settings.Preferences{})); err != nil {
		return nil, err
	}
	provider, err := pl.checkModel(agent, req)
	if err != nil {
		return nil, err
	}
	p, err := pl.PlanTasks(ctx, req)
	if err != nil {
		return nil, err
	}
	if provider != nil {
		p.Settings.ProviderURL, p.Settings.ProviderWires = provider.PublicURL(), provider.Wires
		if price, known := provider.Prices[req.Model]; known {
			p.Settings.Price = &price
		}
	}
	if setup.Get(req.Setup).Gives == setup.SelfCheck {
		if p.Settings.SelfCheckStages, err = selfCheckStages(p.benchmark.Benchmark, p.Settings.Request); err != nil {
			return nil, err
		}
	}
	if err := pl.planRetrieval(p); err != nil {
		return nil, err
	}
	if n := p.Trials(); n < 1 || n > domain.MaxTrials {
		return nil, domain.Refusef("repeats", "the run would have %d trials; the limit is %d", n, domain.MaxTrials)
	}
	i := slices.IndexFunc(p.Tasks, func(t sdk.Task) bool { return t.Solution == "" })
	if i >= 0 && agent.Agent.SeesSolution {
		return nil, domain.Refusef("agent", "%s needs a reference solution, and the task %s has none",
			agent.ID, p.Tasks[i].Key)
	}
	return p, nil
}

// Review is all of a submission's checks that cost no money.
func (pl *Planner) Review(ctx context.Context, req domain.RunRequest) (*Plan, error) {
	p, err := pl.Plan(ctx, req)
	if err != nil {
		return nil, err
	}
	if p.Settings.Serving, err = pl.Providers.Settle(ctx, p.Settings.Request, providers.Listings{}); err != nil {
		return nil, err
	}
	return p, pl.RequireModels(ctx, p)
}

func withDefaults(req domain.RunRequest, defaults settings.Preferences) domain.RunRequest {
	req.Setup = cmp.Or(req.Setup, setup.Default)
	if setup.Get(req.Setup).Gives == setup.SelfCheck {
		check := result.OrZero(req.SelfCheck)
		check.Attempts, req.SelfCheck = cmp.Or(check.Attempts, new(defaultSelfChecks)), &check
	}
	req.Repeats = cmp.Or(req.Repeats, &defaults.Repeats)
	req.TimeoutSeconds = cmp.Or(req.TimeoutSeconds, &defaults.TimeoutSeconds)
	return req
}

// PlanTasks is the part of a plan that does not depend on an agent.
func (pl *Planner) PlanTasks(ctx context.Context, req domain.RunRequest) (*Plan, error) {
	benchmark, err := pl.Library.Catalog.Get(sdk.KindBenchmark, req.Benchmark)
	if err != nil {
		return nil, domain.Refuse("benchmark", err)
	}
	p := &Plan{process: pl.Process, audits: map[string][]*domain.Audit{}}
	defaults, err := pl.Settings.Preferences(ctx)
	if err != nil {
		return nil, err
	}
	if p.benchmark, p.override, err = pl.Settings.Overridden(ctx, benchmark); err != nil {
		return nil, err
	}
	b := p.benchmark.Benchmark
	p.Settings = domain.Settings{
		FormatVersion: domain.SettingsVersion, Origin: domain.OriginAgent, Request: withDefaults(req, defaults),
		Overrides: p.override.Names(), Environment: b.Environment, Ignore: b.Ignore, Rules: library.Rules(b),
		Limits: pl.Limits,
	}
	if p.Settings.Stages, err = library.ChooseStages(b.Stages, benchmark.WithAttached(req.Stages)); err != nil {
		return nil, domain.Refuse("stages", err)
	}
	p.Settings.FollowedStages = pl.Library.Catalog.Followed(b.Stages)
	if err := p.load(ctx, pl.Library, benchmark, req.Tasks, pl.Progress); err != nil {
		return nil, err
	}
	audits, err := pl.Store.Audits(ctx, benchmark.ID)
	for _, a := range audits {
		p.audits[a.TaskKey] = append(p.audits[a.TaskKey], a)
	}
	return p, err
}

// selfCheckStages are the gates that eval.sh runs, whatever stages the run has.
func selfCheckStages(b *sdk.Benchmark, req domain.RunRequest) ([]sdk.Stage, error) {
	stages := slices.DeleteFunc(slices.Clone(b.Stages), func(s sdk.Stage) bool {
		return s.Capture || (!req.SelfCheck.Grader && !evalstages.Uses(b.Preserved, s.Metric))
	})
	if len(stages) == 0 {
		return nil, domain.Refusef("setup", "the benchmark has no check of behaviour for %s to run", req.Setup)
	} else if req.SelfCheck.Grader {
		// The benchmark's own rule may have no value otherwise.
		return library.InFull(stages), nil
	}
	return stages, nil
}
