package jobs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/agentrun/gateway"
	"assay/agentrun/setup"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

const (
	// CampaignVersion is the version of a campaign file, and of a stored request.
	CampaignVersion = 1
	// MaxCampaignRuns limits the combinations of one campaign.
	MaxCampaignRuns = 200
	// modeFacet holds a task's prompt mode.
	modeFacet = "mode"
)

// CampaignRequest crosses agents, models, setups and prompt modes over one selection of tasks.
type CampaignRequest struct {
	Version     int              `json:"version,omitempty" minimum:"1" maximum:"1"`
	Name        string           `json:"name,omitempty" maxLength:"200"`
	Benchmark   string           `json:"benchmark" maxLength:"200"`
	Tasks       SelectionRequest `json:"tasks,omitzero"`
	Agents      []string         `json:"agents" minItems:"1" maxItems:"200" nullable:"false"`
	Models      []ModelRequest   `json:"models,omitempty" maxItems:"200" doc:"An agent that takes no model runs once, without."`
	Setups      []string         `json:"setups,omitempty" maxItems:"200" doc:"The default is s1."`
	PromptModes []string         `json:"promptModes,omitempty" minItems:"1" maxItems:"200" doc:"Values of the facet mode, a run for each."`

	Repeats        *int              `json:"repeats,omitempty" minimum:"1" maximum:"10000"`
	TimeoutSeconds *int              `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400"`
	Stages         []string          `json:"stages,omitempty" minItems:"1" maxItems:"100"`
	Command        string            `json:"command,omitempty" doc:"For the agents that take one."`
	Sampling       *gateway.Sampling `json:"sampling,omitempty"`
	SelfCheck      *domain.SelfCheck `json:"selfCheck,omitempty" doc:"For the runs under s1_eval."`
	Retrieval      *domain.Retrieval `json:"retrieval,omitempty" doc:"For the runs under a retrieval setup."`
	Budget         BudgetRequest     `json:"budget,omitzero"`
	SkipRefused    bool              `json:"skipRefused,omitempty" doc:"Run the other combinations if some are refused."`
	SkipPreflight  bool              `json:"skipPreflight,omitempty" doc:"Do not first try each agent's model."`
}

// SelectionRequest chooses tasks. All of its parts must hold.
type SelectionRequest struct {
	Globs  []string            `json:"globs,omitempty" minItems:"1" maxItems:"10000"`
	Facets map[string][]string `json:"facets,omitempty" doc:"For each facet, the values that a task may have."`
	Sample int                 `json:"sample,omitempty" minimum:"1" doc:"Take this many of the tasks, each in all of its prompt modes."`
	Seed   int64               `json:"seed,omitempty" doc:"The same seed gives the same sample."`
}

// ModelRequest names a model, and pins of its own that go before the campaign's sampling.
type ModelRequest struct {
	Provider string `json:"provider" maxLength:"200"`
	Model    string `json:"model" maxLength:"200"`
	ModelPins
}

// ModelPins tell apart the arms of one model.
type ModelPins struct {
	Host            string `json:"host,omitempty" maxLength:"100" doc:"As in sampling."`
	Quantization    string `json:"quantization,omitempty" maxLength:"40" doc:"As in sampling."`
	ReasoningEffort string `json:"reasoningEffort,omitempty" maxLength:"20" pattern:"^[a-z]*$" doc:"As in sampling."`
}

func (m ModelPins) over(shared *gateway.Sampling) *gateway.Sampling {
	if m == (ModelPins{}) {
		return shared
	}
	s := result.OrZero(shared)
	s.Host, s.Quantization = cmp.Or(m.Host, s.Host), cmp.Or(m.Quantization, s.Quantization)
	s.ReasoningEffort = cmp.Or(m.ReasoningEffort, s.ReasoningEffort)
	return &s
}

// BudgetRequest is a campaign's budget. Tokens are input plus output.
type BudgetRequest struct {
	Tokens      *int64   `json:"tokens,omitempty" minimum:"1" doc:"For all runs together."`
	USD         *float64 `json:"usd,omitempty" exclusiveMinimum:"0" doc:"For all runs together."`
	TrialTokens *int64   `json:"trialTokens,omitempty" minimum:"1"`
	TrialUSD    *float64 `json:"trialUsd,omitempty" exclusiveMinimum:"0"`
}

// Combination is one run of a campaign.
type Combination struct {
	Agent      string    `json:"agent"`
	Provider   *string   `json:"provider"`
	Model      *string   `json:"model"`
	Setup      string    `json:"setup"`
	PromptMode *string   `json:"promptMode"`
	Trials     int       `json:"trials"`
	Free       bool      `json:"free" doc:"Its agent takes no model and can reach no host, so it adds nothing to tokens and cost."`
	Refusal    *string   `json:"refusal" doc:"Why it cannot run."`
	Estimate   *Estimate `json:"estimate,omitempty" doc:"Absent without earlier trials like its own."`
	ModelPins

	plan *plan
}

func (c Combination) String() string {
	return strings.Join(strings.Fields(strings.Join([]string{
		c.Agent, result.OrZero(c.Model), c.Host, c.Quantization, c.ReasoningEffort, c.Setup, result.OrZero(
			c.PromptMode),
	}, " ")), " ")
}

// combinations plans each run of a campaign. One that is refused has no plan.
func (s *Service) combinations(ctx context.Context, req CampaignRequest) ([]Combination, error) {
	var all []Combination
	for _, agent := range distinct(req.Agents) {
		models, free := distinct(req.Models), false
		if p, err := s.Library.Catalog.Get(sdk.KindAgent, agent); err == nil && p.Agent.Model == sdk.NeedNone {
			models, free = distinct[ModelRequest](nil), len(p.Agent.Hosts) == 0
		}
		for _, model := range models {
			for _, setupID := range distinct(req.Setups) {
				for _, mode := range distinct(req.PromptModes) {
					if len(all) == MaxCampaignRuns {
						return nil, refusef("agents", "the campaign has more than %d combinations", MaxCampaignRuns)
					}
					all = append(all, Combination{
						Agent: agent, Provider: nullable(model.Provider), Model: nullable(model.Model),
						Setup: cmp.Or(setupID, setup.Default), PromptMode: nullable(mode),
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
	trials, known := 0, listings{}
	for i := range all {
		c := &all[i]
		c.plan, err = s.planCombination(ctx, req, *c, tasks[result.OrZero(c.PromptMode)])
		if err == nil {
			c.plan.settings.Serving, err = s.settle(ctx, c.plan, known)
		}
		if _, refused := errors.AsType[*Refusal](err); refused {
			c.plan, c.Refusal = nil, new(err.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		c.Trials = len(c.plan.tasks) * *c.plan.settings.Request.Repeats
		trials += c.Trials
		if trials > MaxTrials {
			return nil, refusef("repeats", "the campaign has more than %d trials", MaxTrials)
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
	ctx context.Context, c CampaignRequest, of Combination, keys []string,
) (*plan, error) {
	req := domain.RunRequest{
		Benchmark: c.Benchmark, Tasks: keys, Agent: of.Agent, Provider: result.OrZero(of.Provider),
		Model: result.OrZero(of.Model), Setup: of.Setup,
		Repeats: c.Repeats, TimeoutSeconds: c.TimeoutSeconds, Stages: c.Stages, SkipPreflight: c.SkipPreflight,
	}
	if agent, err := s.Library.Catalog.Get(sdk.KindAgent, of.Agent); err == nil && agent.Agent.TakesCommand {
		req.Command = c.Command
	}
	switch setup.Get(of.Setup).Gives {
	case setup.SelfCheck:
		req.SelfCheck = c.SelfCheck
	case setup.Retrieval:
		req.Retrieval = c.Retrieval
	}
	if b := c.Budget; of.Model != nil {
		// No run may spend more than all, and so each is checked for a price.
		req.Sampling = of.over(c.Sampling)
		req.Budget = &domain.Budget{TrialTokens: b.TrialTokens, TrialUSD: b.TrialUSD, RunUSD: b.USD}
	}
	p, err := s.plan(ctx, req)
	if err != nil {
		return nil, err
	}
	if budget := p.settings.Request.Budget; budget != nil {
		budget.RunUSD = nil // the campaign's own can be raised later
	}
	// Runs take turns by position, so each must have its tasks in one order.
	tasks := p.byKey()
	p.tasks = nil
	for _, key := range keys {
		p.tasks = append(p.tasks, tasks[key])
	}
	p.set.Tasks = nil // a copy for each of many runs would add up
	return p, nil
}

// selectTasks gives the task keys for each prompt mode, or under "" if the
// campaign names none. Every mode has the same tasks, in the same order.
func (s *Service) selectTasks(ctx context.Context, req CampaignRequest) (map[string][]string, error) {
	p, err := s.planTasks(ctx, domain.RunRequest{Benchmark: req.Benchmark, Tasks: req.Tasks.Globs, Stages: req.Stages})
	if err != nil {
		return nil, err
	}
	tasks := p.tasks
	for _, name := range slices.Sorted(maps.Keys(req.Tasks.Facets)) {
		if tasks, err = p.withFacet(tasks, name, req.Tasks.Facets[name]); err != nil {
			return nil, &Refusal{"tasks", err}
		}
	}
	if len(req.PromptModes) > 0 {
		if tasks, err = p.withFacet(tasks, modeFacet, req.PromptModes); err != nil {
			return nil, &Refusal{"promptModes", err}
		}
	}

	var pairs []string
	members := map[string]map[string][]string{}
	for _, t := range tasks {
		pair, mode := cmp.Or(t.PairKey, t.Key), ""
		if len(req.PromptModes) > 0 {
			mode = t.Facets[modeFacet]
		}
		if members[pair] == nil {
			pairs, members[pair] = append(pairs, pair), map[string][]string{}
		}
		members[pair][mode] = append(members[pair][mode], t.Key)
	}
	pairs = slices.DeleteFunc(pairs, func(pair string) bool {
		return len(members[pair]) < len(distinct(req.PromptModes))
	})
	if len(pairs) == 0 {
		return nil, refusef("promptModes", "no chosen task has all of these modes")
	}
	if n := req.Tasks.Sample; n > len(pairs) {
		return nil, refusef("tasks", "a sample of %d cannot be taken from %d tasks", n, len(pairs))
	} else if n > 0 {
		pairs = sample(pairs, n, req.Tasks.Seed)
	}
	keys := map[string][]string{}
	for _, pair := range pairs {
		for mode, tasks := range members[pair] {
			keys[mode] = append(keys[mode], tasks...)
		}
	}
	return keys, nil
}

// withFacet keeps the tasks that have one of the values. A value that none has is an error.
func (p *plan) withFacet(tasks []sdk.Task, name string, values []string) (kept []sdk.Task, _ error) {
	names, seen := map[string]bool{}, map[string]bool{}
	for _, t := range tasks {
		facets := p.facets(t)
		for known := range facets {
			names[known] = true
		}
		if value, ok := facets[name]; ok {
			seen[value] = true
			if slices.Contains(values, value) {
				kept = append(kept, t)
			}
		}
	}
	list := func(set map[string]bool) string {
		return cmp.Or(strings.Join(slices.Sorted(maps.Keys(set)), ", "), "none")
	}
	if !names[name] {
		return nil, fmt.Errorf("the chosen tasks have no facet %.100q; valid: %s", name, list(names))
	}
	if len(values) == 0 {
		return nil, fmt.Errorf("the facet %s has no values; give some, or leave it out; valid: %.1000s",
			name, list(seen))
	}
	for _, value := range values {
		if !seen[value] {
			return nil, fmt.Errorf("no chosen task has the %s %.100q; valid: %.1000s", name, value, list(seen))
		}
	}
	return kept, nil
}

// sample ranks by a hash, so that it is the same in every release and a larger
// one contains a smaller. It keeps the keys' order.
func sample(keys []string, n int, seed int64) []string {
	ranks := map[string][]byte{}
	for _, key := range keys {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d:%s", seed, key))
		ranks[key] = sum[:]
	}
	last := slices.SortedFunc(maps.Values(ranks), bytes.Compare)[n-1]
	return slices.DeleteFunc(keys, func(key string) bool { return bytes.Compare(ranks[key], last) > 0 })
}
