package worker

import (
	"assay/agentrun/gateway"
	"assay/artifacts/result"
	"assay/jobs/domain"
)

func spendOf(u result.Usage) (s domain.Spend) {
	if u.TokensInput != nil && u.TokensOutput != nil {
		s.SpentTokens = *u.TokensInput + *u.TokensOutput
	}
	if u.CostUSD != nil {
		s.SpentUSD = *u.CostUSD
	}
	return s
}

// trialBudget is the trial's own, or what is left of the run's or the campaign's if that is less.
func trialBudget(run *domain.Run, allowances []domain.Allowance) gateway.Budget {
	own := result.OrZero(run.Settings.Request.Budget)
	tokens, usd := own.TrialTokens, own.TrialUSD
	for _, a := range allowances {
		tokens, usd = tighter(tokens, a.Tokens, a.SpentTokens), tighter(usd, a.USD, a.SpentUSD)
	}
	return gateway.Budget{Tokens: result.OrZero(tokens), USD: result.OrZero(usd)}
}

func tighter[T int64 | float64](limit, budget *T, spent T) *T {
	if budget != nil && (limit == nil || *budget-spent < *limit) {
		return new(*budget - spent)
	}
	return limit
}

// ownBudgetSpent reports whether the agent has used up its trial's or its run's
// budget, as opposed to its campaign's.
func (j *job) ownBudgetSpent() bool {
	own := trialBudget(j.run, j.allowances[:1])
	return len(j.allowances) == 1 || (own.Tokens > 0 && j.spent.SpentTokens >= own.Tokens) ||
		(own.USD > 0 && j.spent.SpentUSD >= own.USD*gateway.Rounding)
}
