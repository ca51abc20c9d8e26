package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"assay/jobs/domain"
	"assay/jobs/plan"
)

// Submit queues all of a campaign's runs, or returns a [domain.Refusal].
func (s *Service) Submit(ctx context.Context, req Request) (Campaign, error) {
	all, err := s.combinations(ctx, req)
	if err != nil {
		return Campaign{}, err
	}
	plans, leftOut, err := s.admissible(ctx, req, all)
	if err != nil {
		return Campaign{}, err
	}
	var runs []*domain.Run
	var trials [][]*domain.Trial
	for _, p := range plans {
		run, own, err := p.Build(ctx, p.Repeated, trace.WithNewRoot())
		if err != nil {
			return Campaign{}, err
		}
		runs, trials = append(runs, run), append(trials, own)
	}
	req.Version = Version
	c := &domain.Campaign{
		ID: domain.NewID(), Name: strings.ReplaceAll(cmp.Or(req.Name, req.Benchmark), "\x00", ""),
		BudgetTokens: req.Budget.Tokens, BudgetUSD: req.Budget.USD,
	}
	if c.Request, err = json.Marshal(req); err == nil {
		err = s.Store.CreateCampaign(ctx, c, runs, trials)
	}
	if err != nil {
		return Campaign{}, fmt.Errorf("store the campaign: %w", err)
	}
	s.Log.InfoContext(ctx, "campaign queued", "campaign", c.ID, "runs", len(runs))
	queued, err := s.Get(ctx, c.ID)
	queued.LeftOut = leftOut
	return queued, err
}

// admissible returns the plans that can run, and why the others cannot. No model is called
// for a campaign that would be refused anyway.
func (s *Service) admissible(ctx context.Context, req Request, all []Combination) ([]*plan.Plan, []string, error) {
	plans, _, err := partition(all, req.SkipRefused)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range plans {
		if err := s.Planner.RequireModels(ctx, p); err != nil {
			return nil, nil, err
		}
	}
	refused, err := s.Planner.Preflight(ctx, domain.Allowance{Tokens: req.Budget.Tokens, USD: req.Budget.USD}, plans...)
	if err != nil {
		return nil, nil, err
	}
	for i, c := range all {
		if refusal := refused[c.plan]; refusal != nil {
			all[i].plan, all[i].Refusal = nil, new(refusal.Error())
		}
	}
	return partition(all, req.SkipRefused)
}

// partition separates the plans from the refusals, and gives each reason once. Or it refuses the campaign.
func partition(all []Combination, skipRefused bool) (plans []*plan.Plan, refusals []string, _ error) {
	names := map[string][]string{}
	for _, c := range all {
		if c.plan != nil {
			plans = append(plans, c.plan)
			continue
		}
		if names[*c.Refusal] == nil {
			refusals = append(refusals, *c.Refusal)
		}
		names[*c.Refusal] = append(names[*c.Refusal], c.String())
	}
	for i, why := range refusals {
		refusals[i] = strings.Join(names[why], ", ") + ": " + why
	}
	switch lines := strings.Join(refusals, "\n"); {
	case len(plans) == 0:
		return nil, nil, domain.Refusef("agents", "no combination can run:\n%s", lines)
	case len(refusals) > 0 && !skipRefused:
		return nil, nil, domain.Refusef("skipRefused",
			"%d of %d combinations cannot run; skipRefused runs the rest:\n%s",
			len(all)-len(plans), len(all), lines)
	}
	return plans, refusals, nil
}
