package campaign

import (
	"cmp"

	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

const (
	// Version is the version of a campaign file, and of a stored request.
	Version = 1
	// maxRuns limits the combinations of one campaign.
	maxRuns = 200
	// modeFacet holds a task's prompt mode.
	modeFacet = "mode"
)

// Request crosses agents, models, setups and prompt modes over one selection of tasks.
type Request struct {
	Version     int       `json:"version,omitempty"`
	Name        string    `json:"name,omitempty"`
	Benchmark   string    `json:"benchmark"`
	Tasks       Selection `json:"tasks,omitzero"`
	Agents      []string  `json:"agents"`
	Models      []Model   `json:"models,omitempty"`
	Setups      []string  `json:"setups,omitempty"`
	PromptModes []string  `json:"promptModes,omitempty"`

	Repeats        *int              `json:"repeats,omitempty"`
	TimeoutSeconds *int              `json:"timeoutSeconds,omitempty"`
	Stages         []string          `json:"stages,omitempty"`
	Command        string            `json:"command,omitempty"`
	Sampling       *gateway.Sampling `json:"sampling,omitempty"`
	SelfCheck      *domain.SelfCheck `json:"selfCheck,omitempty"`
	Retrieval      *domain.Retrieval `json:"retrieval,omitempty"`
	Budget         Budget            `json:"budget,omitzero"`
	SkipRefused    bool              `json:"skipRefused,omitempty"`
	SkipPreflight  bool              `json:"skipPreflight,omitempty"`
}

// Selection chooses tasks. All of its parts must hold.
type Selection struct {
	Globs  []string            `json:"globs,omitempty"`
	Facets map[string][]string `json:"facets,omitempty"`
	// Take this many of the tasks, each in all of its prompt modes.
	Sample int   `json:"sample,omitempty"`
	Seed   int64 `json:"seed,omitempty"`
}

// Model names a model, and pins of its own that go before the campaign's sampling.
type Model struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	ModelPins
}

// ModelPins tell apart the arms of one model.
type ModelPins struct {
	Host            string `json:"host,omitempty"`
	Quantization    string `json:"quantization,omitempty"`
	ReasoningEffort string `json:"reasoningEffort,omitempty"`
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

// Budget is a campaign's budget. Tokens are input plus output.
type Budget struct {
	Tokens      *int64   `json:"tokens,omitempty"` // For all runs together.
	USD         *float64 `json:"usd,omitempty"`
	TrialTokens *int64   `json:"trialTokens,omitempty"`
	TrialUSD    *float64 `json:"trialUsd,omitempty"`
}
