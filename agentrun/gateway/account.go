package gateway

import (
	"net/http"
	"slices"
	"time"

	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// Call is the record of one request of the agent's that went to the provider.
type Call struct {
	// Wire is the agent's format. If Translated, the provider got another.
	Wire       sdk.Wire `json:"wire"`
	Translated bool     `json:"translated,omitempty"`
	// Dropped names the tools and fields that were kept from the provider.
	Dropped []string `json:"dropped,omitempty"`
	// Retries counts the tries after the first. WaitedSeconds, a part of Seconds, is the time between them.
	Retries       int     `json:"retries,omitempty"`
	WaitedSeconds float64 `json:"waitedSeconds,omitempty"`
	// Status is the provider's last HTTP status, or 0 if it gave none.
	Status      int     `json:"status"`
	Seconds     float64 `json:"seconds"`
	ServedModel string  `json:"servedModel,omitempty"`
	Error       string  `json:"error,omitempty"`
	// Cause is the kind of Error.
	Cause Cause `json:"cause,omitempty"`
	// Abandoned is true if the agent stopped listening before the end.
	Abandoned bool `json:"abandoned,omitempty"`

	TokensInput      *int64   `json:"tokensInput"`
	TokensOutput     *int64   `json:"tokensOutput"`
	TokensCacheRead  *int64   `json:"tokensCacheRead"`
	TokensCacheWrite *int64   `json:"tokensCacheWrite"`
	TokensReasoning  *int64   `json:"tokensReasoning"`
	CostUSD          *float64 `json:"costUsd"`
}

func (c *Call) counted() bool { return c.TokensInput != nil && c.TokensOutput != nil }

// Account sums up a trial's calls.
type Account struct {
	Usage        result.Usage
	ServedModels []string
	// Failure, if set, says how the provider kept the agent from finishing, and Cause is its kind.
	Failure string
	Cause   Cause
	// Translated is true if any call was put into another wire format.
	Translated bool
	// Waited is the time that waits and failed tries took, which the agent is not charged.
	Waited time.Duration
	// OverBudget is true if a request was refused because the budget was spent.
	OverBudget bool
	// Uncounted is the number of answers that began and were cut or abandoned
	// before their usage came. Usage lacks whatever they cost.
	Uncounted int
}

type ledger struct {
	Account
	calls, answered int64
	// A sum that lacks a finished call would be a wrong number, not a small one.
	tokensMissing, costMissing bool
	blameState
	cooldown cooldown
	// Once givenUp is set, Failure stays.
	givenUp bool
}

func (l *ledger) add(c Call, e callOutcome) {
	l.calls++
	l.Translated = l.Translated || c.Translated
	u := &l.Usage
	addTo(&u.TokensInput, c.TokensInput)
	addTo(&u.TokensOutput, c.TokensOutput)
	addTo(&u.TokensCacheRead, c.TokensCacheRead)
	addTo(&u.TokensCacheWrite, c.TokensCacheWrite)
	addTo(&u.TokensReasoning, c.TokensReasoning)
	addTo(&u.CostUSD, c.CostUSD)
	if c.TokensInput != nil && (u.ContextTokens == nil || *c.TokensInput > *u.ContextTokens) {
		u.ContextTokens = c.TokensInput
	}
	if c.ServedModel != "" && !slices.Contains(l.ServedModels, c.ServedModel) {
		l.ServedModels = append(l.ServedModels, c.ServedModel)
	}
	if c.Error == "" && !c.Abandoned {
		l.answered++
		l.tokensMissing = l.tokensMissing || !c.counted()
		l.costMissing = l.costMissing || c.CostUSD == nil
	} else if (e.streamed || c.Abandoned && c.Status == http.StatusOK) && !c.counted() {
		l.Uncounted++
	}
	l.blame(c, e)
}

func (l *ledger) account() Account {
	a := l.Account
	a.Failure, a.Cause = l.failure()
	if l.tokensMissing {
		a.Usage = result.Usage{CostUSD: a.Usage.CostUSD}
	}
	if l.costMissing {
		a.Usage.CostUSD = nil
	}
	a.Usage.ModelCalls = new(l.calls)
	return a
}

func addTo[T int64 | float64](sum **T, value *T) {
	switch {
	case value == nil:
	case *sum == nil:
		*sum = new(*value)
	default:
		*sum = new(**sum + *value)
	}
}
