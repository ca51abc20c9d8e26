package gateway_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/plugins/sdk"
)

func withUsage(usage string) http.Handler {
	return reply(200, `{"choices":[{"message":{"content":"x"}}],"usage":`+usage+`}`)
}

func TestCost(t *testing.T) {
	const tokens = `"prompt_tokens":1000,"completion_tokens":50,"prompt_tokens_details":{"cached_tokens":600,` +
		`"cache_write_tokens":300}`
	for name, c := range map[string]struct {
		usage string
		price *gateway.Price
		want  *float64
	}{
		"the provider's figure": {`{` + tokens + `,"cost":0.5}`, &gateway.Price{Input: 1}, new(0.5)},
		"a free model":          {`{` + tokens + `,"cost":0}`, &gateway.Price{Input: 1}, new(0.0)},
		"a price":               {`{` + tokens + `}`, &gateway.Price{Input: 2, Output: 10}, new(0.0025)},
		"with cache prices": {
			`{` + tokens + `}`, &gateway.Price{Input: 2, Output: 10, CacheRead: new(0.5), CacheWrite: new(3.0)},
			new(0.0019),
		},
		"no price":               {`{` + tokens + `}`, nil, nil},
		"a price without tokens": {`null`, &gateway.Price{Input: 1}, nil},
	} {
		r := newRig(t, withUsage(c.usage), func(o *gateway.Options) { o.Price = c.price })
		r.chat("{}")
		got := r.Close().Usage.CostUSD
		require.Equal(t, c.want == nil, got == nil, name)
		if got != nil {
			require.InDelta(t, *c.want, *got, 1e-12, name)
		}
	}
}

func TestTotalsAreNullIfAnAnswerLackedThem(t *testing.T) {
	r := newRig(t, inTurn(hello(), withUsage("null")), func(o *gateway.Options) { o.Price = &gateway.Price{Input: 1} })
	r.chat("{}")
	r.chat("{}")
	usage := r.Close().Usage
	require.Nil(t, usage.TokensInput)
	require.Nil(t, usage.CostUSD)
	require.EqualValues(t, 2, *usage.ModelCalls)
}

func TestASpentBudgetEndsTheAgentAtItsNextRequest(t *testing.T) {
	for _, budget := range []gateway.Budget{{Tokens: 2100}, {USD: 0.0015}} {
		model := hello()
		r := newRig(t, model, func(o *gateway.Options) { o.Budget, o.Price = budget, &gateway.Price{Input: 1} })
		for range 2 {
			status, _ := r.chat("{}")
			require.Equal(t, http.StatusOK, status)
			require.NoError(t, r.ended())
		}
		status, text := r.post(sdk.WireMessages, "{}")
		require.Equal(t, http.StatusPaymentRequired, status)
		require.Contains(t, text, "the budget is spent")
		require.ErrorIs(t, r.ended(), gateway.ErrBudget)
		a := r.Close()
		require.True(t, a.OverBudget)
		require.Empty(t, a.Failure)
		require.Len(t, model.Requests(), 2)
		require.Equal(t, model.Totals().Input, *a.Usage.TokensInput)
	}
}

func TestASideRequestDoesNotCutTheLastAnswerShort(t *testing.T) {
	spend := func(grace time.Duration) *rig {
		r := newRig(t, always(scripted.Answer{Tool: "sh"}), func(o *gateway.Options) {
			o.Budget.Tokens, o.Timeouts.Grace = 1, grace
		})
		r.chat("{}")
		status, _ := r.chat(`{"messages":[{"role":"user","content":"a title"}]}`)
		require.Equal(t, http.StatusPaymentRequired, status)
		return r
	}
	r := spend(time.Hour)
	require.NoError(t, r.ended())
	r.chat(`{"messages":[{"role":"tool","tool_call_id":"call_1_0"}]}`)
	require.ErrorIs(t, r.ended(), gateway.ErrBudget)

	require.ErrorIs(t, <-spend(time.Millisecond).ends, gateway.ErrBudget)
}

func TestABudgetThatCannotBeKeptIsAFailure(t *testing.T) {
	for says, budget := range map[string]gateway.Budget{"token budget": {Tokens: 1e9}, "cost budget": {USD: 1e9}} {
		r := newRig(t, withUsage("null"), func(o *gateway.Options) { o.Budget = budget })
		r.chat("{}")
		require.ErrorIs(t, r.ended(), gateway.ErrProvider)
		require.Contains(t, r.Close().Failure, says+" cannot be kept")
	}
}
