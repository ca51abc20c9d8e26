package jobs

import (
	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/store"
)

func spendOf(u result.Usage) (s store.Spend) {
	if u.TokensInput != nil && u.TokensOutput != nil {
		s.SpentTokens = *u.TokensInput + *u.TokensOutput
	}
	if u.CostUSD != nil {
		s.SpentUSD = *u.CostUSD
	}
	return s
}

// trialBudget is the trial's own, or what is left of the run's if that is less.
func trialBudget(run *store.Run) gateway.Budget {
	b := run.Settings.Request.Budget
	if b == nil {
		return gateway.Budget{}
	}
	return gateway.Budget{Tokens: tighter(b.TrialTokens, b.RunTokens, run.SpentTokens), USD: tighter(b.TrialUSD, b.RunUSD, run.SpentUSD)}
}

func tighter[T int64 | float64](trial, run *T, spent T) (limit T) {
	if trial != nil {
		limit = *trial
	}
	if run != nil && (trial == nil || *run-spent < limit) {
		limit = *run - spent
	}
	return limit
}

func budgetSpent(run *store.Run) bool {
	b := run.Settings.Request.Budget
	return b != nil && ((b.RunTokens != nil && run.SpentTokens >= *b.RunTokens) || (b.RunUSD != nil && run.SpentUSD >= *b.RunUSD*gateway.Rounding))
}
