package gateway

import (
	"bytes"
	"slices"
	"time"

	"assay/agentrun/gateway/wire"
)

// of returns nil unless both the price and the tokens are known.
func (p *Price) of(u wire.Usage) *float64 {
	if p == nil || u.Input == nil || u.Output == nil {
		return nil
	}
	fresh, cost := *u.Input, float64(*u.Output)*p.Output
	for _, cache := range []struct {
		tokens *int64
		price  *float64
	}{{u.CacheRead, p.CacheRead}, {u.CacheWrite, p.CacheWrite}} {
		if cache.tokens != nil && cache.price != nil {
			fresh -= *cache.tokens
			cost += float64(*cache.tokens) * *cache.price
		}
	}
	return new((cost + float64(max(fresh, 0))*p.Input) / 1e6)
}

// Rounding is the share of a budget in dollars that counts as all of it, since
// sums such as 0.7 + 0.1 fall just short of 0.8.
const Rounding = 1 - 1e-9

type budget struct {
	Budget
	tokens int64
	usd    float64
	// inFlight counts calls under way. awaitedResults has a tool call's id from each answer whose results have not
	// come back.
	inFlight       int
	awaitedResults [][]byte
	refused        bool
	grace          *time.Timer
}

func (b *budget) spent() bool {
	return b.Tokens > 0 && b.tokens >= b.Tokens || b.USD > 0 && b.usd >= b.USD*Rounding
}

// charge takes a call that has ended, and says if the budget cannot be kept for lack of figures.
func (b *budget) charge(c Call, calls []wire.ToolCall) (problem string) {
	b.inFlight--
	if b.Budget == (Budget{}) {
		return ""
	}
	if len(calls) > 0 {
		b.awaitedResults = append(b.awaitedResults, []byte(calls[0].ID))
	}
	if c.counted() {
		b.tokens += *c.TokensInput + *c.TokensOutput
	}
	if c.CostUSD != nil {
		b.usd += *c.CostUSD
	}
	switch {
	case c.Error != "" || c.Abandoned:
		return ""
	case b.Tokens > 0 && !c.counted():
		return "it reports no token counts, so the token budget cannot be kept: run without one"
	case b.USD > 0 && c.CostUSD == nil:
		return "the cost of its answers is unknown, so the cost budget cannot be kept: give the model a price, or " +
			"run without one"
	}
	return ""
}

// admit lets a request through, or gives the reason not to. It also returns the number of answers so far.
func (g *Gateway) admit(body []byte) (answered int64, refusal string) {
	g.mu.Lock()
	b := &g.budget
	b.awaitedResults = slices.DeleteFunc(b.awaitedResults, func(id []byte) bool { return bytes.Contains(body, id) })
	endNow := false
	switch {
	case g.ledger.givenUp:
		refusal = ErrProvider.Error() + ": " + g.ledger.Failure
	case !b.spent():
		answered = g.ledger.answered
		b.inFlight++
	default:
		// A request for a title or from a sub-agent may come while the last answer is still being carried out.
		refusal, b.refused, endNow = ErrBudget.Error(), true, b.inFlight == 0 && len(b.awaitedResults) == 0
		if !endNow && b.grace == nil {
			b.grace = time.AfterFunc(g.opts.Timeouts.Grace, func() { g.end(ErrBudget) })
		}
	}
	g.mu.Unlock()
	if endNow {
		g.end(ErrBudget)
	}
	return answered, refusal
}
