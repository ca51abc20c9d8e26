package domain

import (
	"assay/agentrun/gateway"
	"assay/evalstages"
	"assay/plugins/sdk"
)

// SettingsVersion is the version of [Settings] and [Task].
const SettingsVersion = 1

// SelfCheck sets what eval.sh does under s1_eval.
type SelfCheck struct {
	Attempts *int `json:"attempts,omitempty"`
	Grader   bool `json:"grader,omitempty"` // Also tell the agent whether the benchmark's rule passes.
}

// RunRequest is what a user asks for.
type RunRequest struct {
	Benchmark      string   `json:"benchmark"`
	Tasks          []string `json:"tasks,omitempty"`
	Agent          string   `json:"agent"`
	Provider       string   `json:"provider,omitempty"`
	Model          string   `json:"model,omitempty"`
	Setup          string   `json:"setup,omitempty"`
	Repeats        *int     `json:"repeats,omitempty"`
	TimeoutSeconds *int     `json:"timeoutSeconds,omitempty"`
	Stages         []string `json:"stages,omitempty"`
	Command        string   `json:"command,omitempty"`

	Sampling  *gateway.Sampling `json:"sampling,omitempty"`
	Budget    *Budget           `json:"budget,omitempty"`
	SelfCheck *SelfCheck        `json:"selfCheck,omitempty"`
	Retrieval *Retrieval        `json:"retrieval,omitempty"`

	SkipPreflight bool `json:"skipPreflight,omitempty"`
}

// Preflight is the record of the exchange that tried a run's model before the run was queued.
type Preflight struct {
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
	// DeployedModel is for Azure, where a run's model is any name that its user chose.
	DeployedModel string `json:"deployedModel,omitempty"`
	// The rest is in no total and no budget.
	ModelCalls   int64    `json:"modelCalls"` // 0 if another run of the campaign has the exchange, and its cost.
	TokensInput  *int64   `json:"tokensInput"`
	TokensOutput *int64   `json:"tokensOutput"`
	CostUSD      *float64 `json:"costUsd"`
}

// The values of [Preflight.Status].
const (
	PreflightPassed       = "passed"
	PreflightSkipped      = "skipped"
	PreflightInconclusive = "inconclusive"
)

// Origin is where a run's patches come from.
type Origin string

// The values of [Origin].
const (
	OriginAgent Origin = "agent"
	// OriginAudit is an agent's run whose trials also store what they show about their tasks.
	OriginAudit   Origin = "audit"
	OriginScore   Origin = "score"
	OriginRescore Origin = "rescore"
	// OriginSlips judges reference solutions with a mistake added to each.
	OriginSlips Origin = "slips"
)

// Given reports whether the patches were there before the run, so that no agent runs.
func (o Origin) Given() bool { return o == OriginScore || o == OriginRescore || o == OriginSlips }

// Settings are frozen when a run is submitted.
type Settings struct {
	FormatVersion int     `json:"formatVersion"`
	Origin        Origin  `json:"origin"`
	RescoreOf     *string `json:"rescoreOf,omitempty"`
	Slips         Slips   `json:"slips,omitzero"`
	// Request has its defaults filled in.
	Request       RunRequest     `json:"request"`
	ProviderURL   string         `json:"providerUrl,omitempty"`
	ProviderWires []sdk.Wire     `json:"providerWires,omitempty"`
	Price         *gateway.Price `json:"price,omitempty"`
	Environment   []sdk.Tool     `json:"environment"`
	Ignore        []string       `json:"ignore"`
	Stages        []sdk.Stage    `json:"stages"`
	// FollowedStages are the suites whose options other stages get, whether or not the run has them.
	FollowedStages []sdk.Stage `json:"followedStages,omitempty"`
	// SelfCheckStages are those of eval.sh.
	SelfCheckStages []sdk.Stage      `json:"selfCheckStages,omitempty"`
	Retrieval       *FrozenRetrieval `json:"retrieval,omitempty"`
	Rules           evalstages.Rules `json:"rules"`
	// Overrides names what was not as in the benchmark's manifest.
	Overrides []string `json:"overrides,omitempty"`
	Limits    Limits   `json:"limits"`
	// Warnings are what its submitter was told about its tasks.
	Warnings []string `json:"warnings,omitempty"`
	// Credentials are the offers of a worker that can read the run's private repositories.
	Credentials []string `json:"credentials,omitempty"`
	// Serving is how the provider served the model at submission.
	Serving gateway.Serving `json:"serving,omitzero"`
	// ModelDigest names the weights that an Ollama had under the model's name.
	ModelDigest string     `json:"modelDigest,omitempty"`
	Preflight   *Preflight `json:"preflight,omitempty"`
}

// Limits bound what one trial may produce.
type Limits struct {
	PatchBytes    int64 `json:"patchBytes"`
	TerminalBytes int64 `json:"terminalBytes"`
	StageLogBytes int64 `json:"stageLogBytes"`
	StageSeconds  int   `json:"stageSeconds"`
}
