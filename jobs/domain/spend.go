package domain

import (
	"assay/agentrun/gateway"
)

// Spend is what a run's agents have used.
type Spend struct {
	SpentTokens int64   // Input and output tokens that providers reported, in every try.
	SpentUSD    float64 // The costs that are known, in the same tries.
}

// Add adds more to s.
func (s *Spend) Add(more Spend) {
	s.SpentTokens += more.SpentTokens
	s.SpentUSD += more.SpentUSD
}

// Beyond is by how much s exceeds other. No part of it is negative.
func (s Spend) Beyond(other Spend) Spend {
	return Spend{max(0, s.SpentTokens-other.SpentTokens), max(0, s.SpentUSD-other.SpentUSD)}
}

// Budget ends agents that have spent it. Tokens are input plus output.
type Budget struct {
	TrialTokens *int64   `json:"trialTokens,omitempty"`
	TrialUSD    *float64 `json:"trialUsd,omitempty"`
	RunTokens   *int64   `json:"runTokens,omitempty"`
	RunUSD      *float64 `json:"runUsd,omitempty"`
}

// Allowance is a budget and what was spent of it.
type Allowance struct {
	Tokens *int64
	USD    *float64
	Spend
}

// SpentBudget names the budget that is used up, or gives "".
func SpentBudget(allowances []Allowance) string {
	for i, a := range allowances {
		if (a.Tokens != nil && a.SpentTokens >= *a.Tokens) || (a.USD != nil && a.SpentUSD >= *a.USD*gateway.Rounding) {
			return []string{"run's", "campaign's"}[i] + " budget is spent"
		}
	}
	return ""
}
