package domain

// Spend is what a run's agents have used.
type Spend struct {
	SpentTokens int64   `json:"spentTokens" doc:"Input and output tokens that providers reported, in every try."`
	SpentUSD    float64 `json:"spentUsd" db:"spent_usd" doc:"The costs that are known, in the same tries."`
}

// Add adds more to s.
func (s *Spend) Add(more Spend) {
	s.SpentTokens += more.SpentTokens
	s.SpentUSD += more.SpentUSD
}

// Beyond is what s has more than other.
func (s Spend) Beyond(other Spend) Spend {
	return Spend{max(0, s.SpentTokens-other.SpentTokens), max(0, s.SpentUSD-other.SpentUSD)}
}

// Budget ends agents that have spent it. Tokens are input plus output.
type Budget struct {
	TrialTokens *int64   `json:"trialTokens,omitempty" minimum:"1"`
	TrialUSD    *float64 `json:"trialUsd,omitempty" exclusiveMinimum:"0"`
	RunTokens   *int64   `json:"runTokens,omitempty" minimum:"1"`
	RunUSD      *float64 `json:"runUsd,omitempty" exclusiveMinimum:"0"`
}

// Allowance is a budget and what was spent of it.
type Allowance struct {
	Tokens *int64
	USD    *float64
	Spend
}
