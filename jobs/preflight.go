package jobs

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
	"assay/plugins/sdk"
)

// maxPreflights is how many of a campaign's checks run at once. More would set off rate limits.
const maxPreflights = 8

// preflight is the last step before runs are stored, and the only one that costs money. It tries each distinct
// agent, model and pins once, and records that in the plans. shared is the budget of their campaign.
func (s *Service) preflight(ctx context.Context, shared BudgetRequest, plans ...*plan) (map[*plan]*Refusal, error) {
	plans = slices.DeleteFunc(slices.Clone(plans), func(p *plan) bool { return p.settings.Request.Provider == "" })
	for _, p := range plans {
		if err := p.checkPrompts(); err != nil {
			return nil, err
		}
	}
	refused, err := s.prepareModels(ctx, plans)
	if err != nil {
		return nil, err
	}
	plans = slices.DeleteFunc(plans, func(p *plan) bool { return refused[p] != nil })

	var mu, local sync.Mutex
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(maxPreflights)
	for _, group := range groupPlans(plans, func(r domain.RunRequest) string { return modelKey(r) + r.Agent }) {
		checks.Go(func() error {
			// Most machines hold one of an Ollama's models at a time.
			if req := group[0].settings.Request; runsLocally(s.Providers[req.Provider], req.Model) {
				local.Lock()
				defer local.Unlock()
			}
			record, err := s.tryModel(ctx, group[0].settings, shared)
			refusal, isRefusal := errors.AsType[*Refusal](err)
			if err != nil && !isRefusal {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for _, p := range group {
				p.settings.Preflight = new(record)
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
		if s.Providers[group[0].settings.Request.Provider].Dialect == gateway.Azure {
			shareDeployedModel(group, refused)
		}
	}
	return refused, nil
}

// shareDeployedModel tells all runs on a deployment which model it serves. Without that an agent
// would work with other tools, just because the provider was busy when its run was submitted.
func shareDeployedModel(group []*plan, refused map[*plan]*Refusal) {
	var model string
	for _, p := range group {
		model = cmp.Or(model, p.settings.Preflight.DeployedModel)
	}
	for _, p := range group {
		record := p.settings.Preflight
		record.DeployedModel = model
		if model == "" && record.Status == domain.PreflightInconclusive {
			const why = "%s. The agent must be told which model that deployment serves, so submit again in a minute. " +
				"If its name is the model's, you may %s"
			refused[p] = &Refusal{"model", fmt.Errorf(why, record.Message, preflight.Skipping)}
		}
	}
}

// prepareModels gets each model ready once, so that its runs get the same context.
func (s *Service) prepareModels(ctx context.Context, plans []*plan) (map[*plan]*Refusal, error) {
	refused := map[*plan]*Refusal{}
	for _, group := range groupPlans(plans, modelKey) {
		err := s.prepareModel(ctx, group[0])
		refusal, isRefusal := errors.AsType[*Refusal](err)
		// A model that is on its way is no reason to leave its runs out of a campaign.
		if err != nil && (!isRefusal || errors.Is(refusal.Err, ErrNotPulled)) {
			return nil, err
		}
		for _, p := range group {
			refused[p] = refusal
			p.settings.Request.Sampling = group[0].settings.Request.Sampling
			p.settings.ModelDigest = group[0].settings.ModelDigest
		}
	}
	return refused, nil
}

func groupPlans(plans []*plan, keyOf func(domain.RunRequest) string) (groups [][]*plan) {
	index := map[string]int{}
	for _, p := range plans {
		key := keyOf(p.settings.Request)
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
func (p *plan) checkPrompts() error {
	for _, task := range p.tasks {
		if _, err := promptOf(p.benchmark.Benchmark, task); err != nil {
			return &Refusal{"tasks", err}
		}
	}
	return nil
}

// tryModel returns a [Refusal] if the run's trials would fail at the provider.
func (s *Service) tryModel(
	ctx context.Context, settings domain.Settings, shared BudgetRequest,
) (domain.Preflight, error) {
	req := settings.Request
	if req.SkipPreflight {
		return domain.Preflight{Status: domain.PreflightSkipped}, nil
	}
	agent, err := s.Library.Catalog.Get(sdk.KindAgent, req.Agent)
	if err != nil {
		return domain.Preflight{}, err
	}
	opts, err := s.gatewayOptions(settings)
	if err != nil {
		return domain.Preflight{}, err
	}
	if _, err := s.serveModel(ctx, settings, &opts.Upstream, func(string) {}); err != nil {
		return domain.Preflight{}, &Refusal{"model", err}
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
			Options: *opts, Agent: req.Agent, KeyEnv: s.Providers[req.Provider].KeyEnv, URL: settings.ProviderURL,
		})
		return domain.Preflight{}, &Refusal{why.Field, errors.New(why.Message)}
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
