package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/preflight"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/library"
	"assay/jobs/providers"
	"assay/plugins/sdk"
)

// maxPreflights is how many of a campaign's checks run at once. More would set off rate limits.
const maxPreflights = 8

// Preflight is the last step before runs are stored, and the only one that costs money. It tries each distinct
// agent, model and pins once, and records that in the plans. shared is the budget of their campaign.
func (pl *Planner) Preflight(
	ctx context.Context, shared domain.Allowance, plans ...*Plan,
) (map[*Plan]*domain.Refusal, error) {
	plans = slices.DeleteFunc(slices.Clone(plans), func(p *Plan) bool { return p.Settings.Request.Provider == "" })
	for _, p := range plans {
		if err := p.checkPrompts(); err != nil {
			return nil, err
		}
	}
	refused, err := pl.prepareModels(ctx, plans)
	if err != nil {
		return nil, err
	}
	plans = slices.DeleteFunc(plans, func(p *Plan) bool { return refused[p] != nil })

	var mu, local sync.Mutex
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(maxPreflights)
	for _, group := range groupPlans(plans, func(r domain.RunRequest) string { return modelKey(r) + r.Agent }) {
		checks.Go(func() error {
			// Most machines hold one of an Ollama's models at a time.
			if req := group[0].Settings.Request; pl.Providers[req.Provider].RunsLocally(req.Model) {
				local.Lock()
				defer local.Unlock()
			}
			record, err := pl.tryModel(ctx, group[0].Settings, shared)
			refusal, isRefusal := errors.AsType[*domain.Refusal](err)
			if err != nil && !isRefusal {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for _, p := range group {
				p.Settings.Preflight = new(record)
				if isRefusal {
					refused[p] = refusal
				}
				// The first run alone has the cost, so that the runs' costs add up.
				record.ModelCalls, record.TokensInput, record.TokensOutput, record.CostUSD = 0, nil, nil, nil
			}
			return nil
		})
	}
	if err := checks.Wait(); err != nil {
		return nil, err
	}
	for _, group := range groupPlans(plans, modelKey) {
		if pl.Providers[group[0].Settings.Request.Provider].Dialect == gateway.Azure {
			shareDeployedModel(group, refused)
		}
	}
	return refused, nil
}

// shareDeployedModel tells all runs on a deployment which model it serves. Without that an agent
// would work with other tools, just because the provider was busy when its run was submitted.
func shareDeployedModel(group []*Plan, refused map[*Plan]*domain.Refusal) {
	var model string
	for _, p := range group {
		model = cmp.Or(model, p.Settings.Preflight.DeployedModel)
	}
	for _, p := range group {
		record := p.Settings.Preflight
		record.DeployedModel = model
		if model == "" && record.Status == domain.PreflightInconclusive {
			const why = "%s. The agent must be told which model that deployment serves, so submit again in a minute. " +
				"If its name is the model's, you may %s"
			refused[p] = domain.Refuse("model", fmt.Errorf(why, record.Message, preflight.Skipping))
		}
	}
}

// prepareModels gets each model ready once, so that its runs get the same context.
func (pl *Planner) prepareModels(ctx context.Context, plans []*Plan) (map[*Plan]*domain.Refusal, error) {
	refused := map[*Plan]*domain.Refusal{}
	for _, group := range groupPlans(plans, modelKey) {
		err := pl.Local.Prepare(ctx, &group[0].Settings)
		refusal, isRefusal := errors.AsType[*domain.Refusal](err)
		// A model that is on its way is no reason to leave its runs out of a campaign.
		if err != nil && (!isRefusal || errors.Is(refusal.Err, providers.ErrNotPulled)) {
			return nil, err
		}
		for _, p := range group {
			refused[p] = refusal
			p.Settings.Request.Sampling = group[0].Settings.Request.Sampling
			p.Settings.ModelDigest = group[0].Settings.ModelDigest
		}
	}
	return refused, nil
}

func groupPlans(plans []*Plan, keyOf func(domain.RunRequest) string) (groups [][]*Plan) {
	index := map[string]int{}
	for _, p := range plans {
		key := keyOf(p.Settings.Request)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], p)
	}
	return groups
}

// modelKey is equal for requests that ask the same of a provider.
func modelKey(req domain.RunRequest) string {
	key, _ := json.Marshal([]any{req.Provider, req.Model, result.OrZero(req.Sampling)}) // it came from JSON
	return string(key)
}

// checkPrompts finds now what would otherwise refuse the run once the check is paid for.
func (p *Plan) checkPrompts() error {
	for _, task := range p.Tasks {
		if _, err := library.Prompt(p.benchmark.Benchmark, task); err != nil {
			return domain.Refuse("tasks", err)
		}
	}
	return nil
}

// tryModel returns a [domain.Refusal] if the run's trials would fail at the provider.
func (pl *Planner) tryModel(
	ctx context.Context, settings domain.Settings, shared domain.Allowance,
) (domain.Preflight, error) {
	req := settings.Request
	if req.SkipPreflight {
		return domain.Preflight{Status: domain.PreflightSkipped}, nil
	}
	agent, err := pl.Library.Catalog.Get(sdk.KindAgent, req.Agent)
	if err != nil {
		return domain.Preflight{}, err
	}
	opts, err := pl.Providers.GatewayOptions(settings)
	if err != nil {
		return domain.Preflight{}, err
	}
	if _, err := pl.Local.Serve(ctx, settings, &opts.Upstream, func(string) {}); err != nil {
		return domain.Preflight{}, domain.Refuse("model", err)
	}
	own := result.OrZero(req.Budget)
	opts.Budget = gateway.Budget{
		Tokens: result.OrZero(cmp.Or(own.TrialTokens, own.RunTokens, shared.Tokens)),
		USD:    result.OrZero(cmp.Or(own.TrialUSD, own.RunUSD, shared.USD)),
	}
	r, err := preflight.Run(ctx, *opts, *agent.Agent)
	if err != nil {
		return domain.Preflight{}, err
	}
	if r.Refused() {
		why := r.Explain(ctx, preflight.Subject{
			Options: *opts, Agent: req.Agent, KeyEnv: pl.Providers[req.Provider].KeyEnv, URL: settings.ProviderURL,
		})
		return domain.Preflight{}, domain.Refuse(why.Field, errors.New(why.Message))
	}
	record := domain.Preflight{
		Status: domain.PreflightPassed, DeployedModel: r.DeployedModel, ModelCalls: *r.Usage.ModelCalls,
		TokensInput: r.Usage.TokensInput, TokensOutput: r.Usage.TokensOutput, CostUSD: r.Usage.CostUSD,
	}
	if r.Cause != "" {
		record.Status = domain.PreflightInconclusive
		record.Message = fmt.Sprintf("%q on %s could not be checked just now (%s)", req.Model, req.Provider, r.Words)
	}
	return record, nil
}
