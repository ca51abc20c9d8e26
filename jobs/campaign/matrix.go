package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/jobs/plan"
	"assay/jobs/providers"
	"assay/plugins/sdk"
)

// Combination is one run of a campaign.
type Combination struct {
	Agent      string
	Provider   *string
	Model      *string
	Setup      string
	PromptMode *string
	Trials     int
	Free       bool    // Its agent takes no model and can reach no host, so it adds nothing to tokens and cost.
	Refusal    *string // Why it cannot run.
	Estimate   *Estimate
	ModelPins

	plan *plan.Plan
}

func (c Combination) String() string {
	model, mode := result.OrZero(c.Model), result.OrZero(c.PromptMode)
	parts := []string{c.Agent, model, c.Host, c.Quantization, c.ReasoningEffort, c.Setup, mode}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// combinations plans each run of a campaign. One that is refused has no plan.
func (s *Service) combinations(ctx context.Context, req Request) ([]Combination, error) {
	var all []Combination
	for _, agent := range distinct(req.Agents) {
		models, free := distinct(req.Models), false
		if p, err := s.Planner.Library.Catalog.Get(sdk.KindAgent, agent); err == nil && p.Agent.Model == sdk.NeedNone {
			models, free = distinct[Model](nil), len(p.Agent.Hosts) == 0
		}
		for _, model := range models {
			for _, setupID := range distinct(req.Setups) {
				for _, mode := range distinct(req.PromptModes) {
					if len(all) == maxRuns {
						return nil, domain.Refusef("agents", "the campaign has more than %d combinations", maxRuns)
					}
					all = append(all, Combination{
						Agent: agent, Provider: result.OrNull(model.Provider), Model: result.OrNull(model.Model),
						Setup: cmp.Or(setupID, setup.Default), PromptMode: result.OrNull(mode),
						Free: free, ModelPins: model.ModelPins,
					})
				}
			}
		}
	}
	tasks, err := s.selectTasks(ctx, req)
	if err != nil {
		return nil, err
	}
	trials, known := 0, providers.Listings{}
	for i := range all {
		c := &all[i]
		c.plan, err = s.planCombination(ctx, req, *c, tasks[result.OrZero(c.PromptMode)])
		if err == nil {
			c.plan.Settings.Serving, err = s.Planner.Providers.Settle(ctx, c.plan.Settings.Request, known)
		}
		if _, refused := errors.AsType[*domain.Refusal](err); refused {
			c.plan, c.Refusal = nil, new(err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		c.Trials = c.plan.Trials()
		trials += c.Trials
		if trials > domain.MaxTrials {
			return nil, domain.Refusef("repeats", "the campaign has more than %d trials", domain.MaxTrials)
		}
	}
	return all, nil
}

// distinct drops repeated values, and gives one zero value for none.
func distinct[T comparable](values []T) (kept []T) {
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	if kept == nil {
		return make([]T, 1)
	}
	return kept
}

func (s *Service) planCombination(
	ctx context.Context, c Request, of Combination, keys []string,
) (*plan.Plan, error) {
	req := domain.RunRequest{
		Benchmark: c.Benchmark, Tasks: keys, Agent: of.Agent, Setup: of.Setup,
		Provider: result.OrZero(of.Provider), Model: result.OrZero(of.Model),
		Repeats: c.Repeats, TimeoutSeconds: c.TimeoutSeconds, Stages: c.Stages, SkipPreflight: c.SkipPreflight,
	}
	if agent, err := s.Planner.Library.Catalog.Get(sdk.KindAgent, of.Agent); err == nil && agent.Agent.TakesCommand {
		req.Command = c.Command
	}
	switch setup.Get(of.Setup).Gives {
	case setup.SelfCheck:
		req.SelfCheck = c.SelfCheck
	case setup.Retrieval:
		req.Retrieval = c.Retrieval
	}
	if of.Model != nil {
		req.Sampling = of.over(c.Sampling)
		// The campaign's dollars stand in as the run's, so that planning refuses a model without a price.
		b := c.Budget
		req.Budget = &domain.Budget{TrialTokens: b.TrialTokens, TrialUSD: b.TrialUSD, RunUSD: b.USD}
	}
	p, err := s.Planner.Plan(ctx, req)
	if err != nil {
		return nil, err
	}
	if budget := p.Settings.Request.Budget; budget != nil {
		budget.RunUSD = nil // the campaign's own can be raised later
	}
	// Runs take turns by position, so each must have its tasks in one order.
	tasks := p.ByKey()
	p.Tasks = nil
	for _, key := range keys {
		p.Tasks = append(p.Tasks, tasks[key])
	}
	return p, nil
}
