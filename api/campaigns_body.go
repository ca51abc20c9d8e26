package api

import (
	"time"

	"assay/agentrun/gateway"
	"assay/jobs/campaign"
	"assay/jobs/domain"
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
	SelfCheck      *SelfCheck        `json:"selfCheck,omitempty" doc:"For the runs under s1_eval."`
	Retrieval      *Retrieval        `json:"retrieval,omitempty" doc:"For the runs under a retrieval setup."`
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

// BudgetRequest is a campaign's budget. Tokens are input plus output.
type BudgetRequest struct {
	Tokens      *int64   `json:"tokens,omitempty" minimum:"1" doc:"For all runs together."`
	USD         *float64 `json:"usd,omitempty" exclusiveMinimum:"0" doc:"For all runs together."`
	TrialTokens *int64   `json:"trialTokens,omitempty" minimum:"1"`
	TrialUSD    *float64 `json:"trialUsd,omitempty" exclusiveMinimum:"0"`
}

func (r CampaignRequest) value() campaign.Request {
	return campaign.Request{
		Version: r.Version, Name: r.Name, Benchmark: r.Benchmark, Tasks: campaign.Selection(r.Tasks),
		Agents: r.Agents, Setups: r.Setups, PromptModes: r.PromptModes,
		Models: convert(r.Models, func(m ModelRequest) campaign.Model {
			return campaign.Model{Provider: m.Provider, Model: m.Model, ModelPins: campaign.ModelPins(m.ModelPins)}
		}),
		Repeats: r.Repeats, TimeoutSeconds: r.TimeoutSeconds, Stages: r.Stages, Command: r.Command,
		Sampling: r.Sampling, SelfCheck: (*domain.SelfCheck)(r.SelfCheck), Retrieval: (*domain.Retrieval)(r.Retrieval),
		Budget: campaign.Budget(r.Budget), SkipRefused: r.SkipRefused, SkipPreflight: r.SkipPreflight,
	}
}

// ResumeRequest may give a campaign a new budget.
type ResumeRequest struct {
	Tokens *int64   `json:"tokens,omitempty" minimum:"1" doc:"What is spent counts against it."`
	USD    *float64 `json:"usd,omitempty" exclusiveMinimum:"0"`
}

// Campaign is runs over the same tasks, which take turns and share a budget.
type Campaign struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Status       domain.RunStatus `json:"status" enum:"queued,running,paused,completed,stopped"`
	BudgetTokens *int64           `json:"budgetTokens"`
	BudgetUSD    *float64         `json:"budgetUsd"`
	Spend
	Runs      []Run     `json:"runs" nullable:"false"`
	CreatedAt time.Time `json:"createdAt"`
	LeftOut   []string  `json:"leftOut,omitempty" nullable:"false" doc:"Only at creation: what skipRefused left out, and why."`
}

func campaignBody(c campaign.Campaign) Campaign {
	body := Campaign{
		ID: c.ID, Name: c.Name, Status: c.Status, BudgetTokens: c.BudgetTokens, BudgetUSD: c.BudgetUSD,
		Spend: Spend(c.Spend), Runs: []Run{}, CreatedAt: c.CreatedAt, LeftOut: c.LeftOut,
	}
	for i, totals := range c.Totals {
		body.Runs = append(body.Runs, runBody(c.Runs[i], totals))
	}
	return body
}

// CampaignPage is a page of campaigns.
type CampaignPage struct {
	Items []Campaign `json:"items" nullable:"false"`
	Next  *string    `json:"next" doc:"The cursor of the next page, or null on the last."`
}

// CampaignPlan is what a campaign would do.
type CampaignPlan struct {
	Trials       int           `json:"trials"`
	Combinations []Combination `json:"combinations" nullable:"false"`
	Estimate     Estimate      `json:"estimate" doc:"A part is null unless every combination that needs it has it, and one does."`
	Warnings     []string      `json:"warnings,omitempty" nullable:"false" doc:"Which of its tasks may not build, and why."`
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
}

// Estimate is a guess from earlier trials, and no measurement.
type Estimate struct {
	Tokens  *float64 `json:"tokens"`
	CostUSD *float64 `json:"costUsd"`
	Seconds *float64 `json:"seconds" doc:"Agents and stages, one trial at a time."`
	Basis   string   `json:"basis" doc:"The trials that it rests on."`
}

func combinationBody(c campaign.Combination) Combination {
	return Combination{
		Agent: c.Agent, Provider: c.Provider, Model: c.Model, ModelPins: ModelPins(c.ModelPins), Setup: c.Setup,
		PromptMode: c.PromptMode, Trials: c.Trials, Free: c.Free, Refusal: c.Refusal, Estimate: (*Estimate)(c.Estimate),
	}
}
