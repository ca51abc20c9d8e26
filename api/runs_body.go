package api

import (
	"time"

	"assay/agentrun/gateway"
	"assay/artifacts/report"
	"assay/artifacts/result"
	"assay/jobs/domain"
	"assay/plugins/sdk"
)

// RunRequest is what a user asks for.
type RunRequest struct {
	Benchmark      string   `json:"benchmark" maxLength:"200"`
	Tasks          []string `json:"tasks,omitempty" minItems:"1" maxItems:"10000" doc:"Globs over task keys, in which * also matches /. The default is every task."`
	Agent          string   `json:"agent" maxLength:"200"`
	Provider       string   `json:"provider,omitempty" maxLength:"200"`
	Model          string   `json:"model,omitempty" maxLength:"200" doc:"The provider's id for it."`
	Setup          string   `json:"setup,omitempty" maxLength:"200" doc:"The default is s1."`
	Repeats        *int     `json:"repeats,omitempty" minimum:"1" maximum:"10000" doc:"Trials per task. The default is 1."`
	TimeoutSeconds *int     `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400" doc:"The agent's time per trial. The default is in config.yaml."`
	Stages         []string `json:"stages,omitempty" minItems:"1" maxItems:"100" doc:"Run only these of the benchmark's stages. A verdict that needs another is null."`
	Command        string   `json:"command,omitempty" doc:"For the command agent: what sh -c runs."`

	Sampling  *gateway.Sampling `json:"sampling,omitempty"`
	Budget    *Budget           `json:"budget,omitempty"`
	SelfCheck *SelfCheck        `json:"selfCheck,omitempty"`
	Retrieval *Retrieval        `json:"retrieval,omitempty"`

	SkipPreflight bool `json:"skipPreflight,omitempty" doc:"Queue it without first trying the model in a short exchange."`
}

// Budget ends agents that have spent it. Tokens are input plus output.
type Budget struct {
	TrialTokens *int64   `json:"trialTokens,omitempty" minimum:"1"`
	TrialUSD    *float64 `json:"trialUsd,omitempty" exclusiveMinimum:"0"`
	RunTokens   *int64   `json:"runTokens,omitempty" minimum:"1"`
	RunUSD      *float64 `json:"runUsd,omitempty" exclusiveMinimum:"0"`
}

// SelfCheck sets what eval.sh does under s1_eval.
type SelfCheck struct {
	Attempts *int `json:"attempts,omitempty" minimum:"1" maximum:"20" doc:"The default is 3."`
	Grader   bool `json:"grader,omitempty" doc:"Also tell the agent whether the benchmark's rule passes."`
}

// Retrieval is what a run asks of the retrieval setups.
type Retrieval struct {
	Profile    string `json:"profile,omitempty" maxLength:"200" doc:"The name of a choice of models in config.yaml, which also has the default."`
	Navigation bool   `json:"navigation,omitempty" doc:"Also give the agent tools for definitions and references, which blur the difference between the two setups."`
}

func (r RunRequest) value() domain.RunRequest {
	return domain.RunRequest{
		Benchmark: r.Benchmark, Tasks: r.Tasks, Agent: r.Agent, Provider: r.Provider, Model: r.Model, Setup: r.Setup,
		Repeats: r.Repeats, TimeoutSeconds: r.TimeoutSeconds, Stages: r.Stages, Command: r.Command,
		Sampling: r.Sampling, Budget: (*domain.Budget)(r.Budget), SelfCheck: (*domain.SelfCheck)(r.SelfCheck),
		Retrieval: (*domain.Retrieval)(r.Retrieval), SkipPreflight: r.SkipPreflight,
	}
}

func runRequestBody(r domain.RunRequest) RunRequest {
	return RunRequest{
		Benchmark: r.Benchmark, Tasks: r.Tasks, Agent: r.Agent, Provider: r.Provider, Model: r.Model, Setup: r.Setup,
		Repeats: r.Repeats, TimeoutSeconds: r.TimeoutSeconds, Stages: r.Stages, Command: r.Command,
		Sampling: r.Sampling, Budget: (*Budget)(r.Budget), SelfCheck: (*SelfCheck)(r.SelfCheck),
		Retrieval: (*Retrieval)(r.Retrieval), SkipPreflight: r.SkipPreflight,
	}
}

// RunPlan is what a request would do.
type RunPlan struct {
	Tasks    int        `json:"tasks"`
	Trials   int        `json:"trials"`
	Request  RunRequest `json:"request" doc:"With its defaults filled in."`
	Warnings []string   `json:"warnings,omitempty" nullable:"false" doc:"Which of its tasks may not build, and why."`
}

// Run is one benchmark, agent, model and setup over chosen tasks.
type Run struct {
	ID             string           `json:"id"`
	Status         domain.RunStatus `json:"status" enum:"queued,running,paused,completed,stopped"`
	Message        string           `json:"message" doc:"Why it has this status, where that is not plain."`
	Benchmark      string           `json:"benchmark"`
	Tasks          []string         `json:"tasks" nullable:"false" doc:"The globs that were asked for."`
	Agent          string           `json:"agent"`
	Provider       *string          `json:"provider"`
	Model          *string          `json:"model"`
	Setup          string           `json:"setup"`
	Repeats        int              `json:"repeats"`
	TimeoutSeconds int              `json:"timeoutSeconds"`
	Stages         []string         `json:"stages" nullable:"false"`
	Command        *string          `json:"command"`
	Sampling       gateway.Sampling `json:"sampling"`
	Budget         Budget           `json:"budget"`
	SelfCheck      SelfCheck        `json:"selfCheck" doc:"Empty unless the setup is s1_eval."`
	Retrieval      *Retrieval       `json:"retrieval,omitempty"`
	Preflight      *Preflight       `json:"preflight,omitempty" doc:"Its tokens and cost are in no total and no budget."`
	Warnings       []string         `json:"warnings,omitempty" nullable:"false" doc:"Which of its tasks might not build when it was submitted, and why."`
	Spend
	LastEventID int64 `json:"lastEventId"`
	Totals
	TraceID    string        `json:"traceId"`
	Origin     domain.Origin `json:"origin" doc:"Where its patches come from: agent, audit, slips, score or rescore."`
	RescoreOf  *string       `json:"rescoreOf"`
	RestartOf  *string       `json:"restartOf"`
	CampaignID *string       `json:"campaignId"`
	OtherRuns  []string      `json:"otherRuns,omitempty" nullable:"false" doc:"Only in the answer to a score or rescore of several models' predictions: the runs of the other models."`
	Imported   bool          `json:"imported" doc:"It came from an archive."`
	PrunedAt   *time.Time    `json:"prunedAt" doc:"When retention removed its evidence."`
	CreatedAt  time.Time     `json:"createdAt"`
	StartedAt  *time.Time    `json:"startedAt"`
	FinishedAt *time.Time    `json:"finishedAt"`
}

// Preflight is the record of the exchange that tried a run's model before the run was queued.
type Preflight struct {
	Status        string   `json:"status" doc:"passed, skipped, or inconclusive if the provider was busy or failing."`
	Message       string   `json:"message,omitempty" doc:"Why it is inconclusive."`
	DeployedModel string   `json:"deployedModel,omitempty" doc:"The model behind an Azure deployment. The agent is told it."`
	ModelCalls    int64    `json:"modelCalls" doc:"0 if another run of the campaign has the exchange, and its cost."`
	TokensInput   *int64   `json:"tokensInput"`
	TokensOutput  *int64   `json:"tokensOutput"`
	CostUSD       *float64 `json:"costUsd"`
}

// Spend is what a run's agents have used.
type Spend struct {
	SpentTokens int64   `json:"spentTokens" doc:"Input and output tokens that providers reported, in every try."`
	SpentUSD    float64 `json:"spentUsd" doc:"The costs that are known, in the same tries."`
}

// Totals are what a run's trials add up to.
type Totals struct {
	Counts     Counts             `json:"counts"`
	Rates      report.Shares      `json:"rates" doc:"As in a comparison of this run alone, or within a campaign, of all its runs."`
	SoundRates *report.SoundRates `json:"soundRates,omitempty" doc:"Without the tasks that are unsound in this run, or within a campaign, in any of its runs. Absent if none is."`
	Unknown    UnknownUsage       `json:"unknownUsage"`
}

// Counts tallies a run's trials. Passed to Verified count true verdicts.
type Counts struct {
	Planned    int `json:"planned"`
	Queued     int `json:"queued"`
	Active     int `json:"active"`
	Judged     int `json:"judged"`
	Error      int `json:"error"`
	Skipped    int `json:"skipped"`
	Stopped    int `json:"stopped"`
	Passed     int `json:"passed"`
	Performed  int `json:"performed"`
	Preserved  int `json:"preserved"`
	Verified   int `json:"verified"`
	Unmeasured int `json:"unmeasured" doc:"Judged, with verified null."`
	Retried    int `json:"retried" doc:"Had more than one try."`
}

// UnknownUsage counts the trials, judged or in error, that called a model, and that a run's sums lack.
type UnknownUsage struct {
	Tokens int `json:"tokens" doc:"Those that spentTokens lacks."`
	Cost   int `json:"cost" doc:"Those that spentUsd lacks."`
}

func runBody(run *domain.Run, totals domain.Totals) Run {
	req := runRequestBody(run.Settings.Request)
	return Run{
		ID: run.ID, Status: run.Status, Message: run.Message, TraceID: run.TraceID(), LastEventID: run.LastEvent,
		Benchmark: req.Benchmark, Tasks: append([]string{}, req.Tasks...), Agent: req.Agent, Setup: req.Setup,
		Provider: result.OrNull(req.Provider), Model: result.OrNull(req.Model), Command: result.OrNull(req.Command),
		Repeats: *req.Repeats, TimeoutSeconds: *req.TimeoutSeconds, Retrieval: req.Retrieval,
		Stages:   convert(run.Settings.Stages, func(s sdk.Stage) string { return s.Metric }),
		Sampling: result.OrZero(req.Sampling), Budget: result.OrZero(req.Budget),
		SelfCheck: result.OrZero(req.SelfCheck), Preflight: (*Preflight)(run.Settings.Preflight),
		Spend: Spend(run.Spend), Warnings: run.Settings.Warnings,
		Totals: Totals{Counts(totals.Counts), totals.Rates, totals.SoundRates, UnknownUsage(totals.Unknown)},
		Origin: run.Settings.Origin, RescoreOf: run.Settings.RescoreOf, RestartOf: run.RestartOf,
		CampaignID: run.CampaignID, Imported: run.Imported, PrunedAt: utc(run.PrunedAt),
		CreatedAt: run.CreatedAt.UTC(), StartedAt: utc(run.StartedAt), FinishedAt: utc(run.FinishedAt),
	}
}

func utc(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

// RunFilter narrows a list of runs. An empty field matches all.
type RunFilter struct {
	Search    string `query:"q" maxLength:"200" doc:"Words that must all be in its id, benchmark, agent, provider, model, setup or campaign's name."`
	Status    string `query:"status" enum:"queued,running,paused,completed,stopped"`
	Benchmark string `query:"benchmark" maxLength:"200"`
	Agent     string `query:"agent" maxLength:"200"`
	Campaign  string `query:"campaign" maxLength:"200" doc:"A campaign's id."`
}

// Event is one thing that happened in a run.
type Event struct {
	ID      int64     `json:"id" doc:"From 1, without gaps."`
	Time    time.Time `json:"time"`
	Type    string    `json:"type" doc:"run, trial, stage, agent or progress. Ignore a type that you do not know."`
	Status  string    `json:"status,omitempty" doc:"The new status of the run, trial or stage."`
	TrialID string    `json:"trialId,omitempty"`
	TaskKey string    `json:"taskKey,omitempty"`
	Stage   string    `json:"stage,omitempty"`
	Kind    string    `json:"kind,omitempty" doc:"For an agent's event, its type in events.jsonl."`
	Message string    `json:"message,omitempty"`
}

// RunPage is a page of runs.
type RunPage struct {
	Items []Run   `json:"items" nullable:"false"`
	Next  *string `json:"next" doc:"The cursor of the next page, or null on the last."`
}
