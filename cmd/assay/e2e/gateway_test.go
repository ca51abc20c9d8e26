package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway/scripted"
	"assay/openapi/client"
)

const perCall = scripted.TokensInput + scripted.TokensOutput

func TestBudgetsEndTheAgentAndItsWorkIsJudged(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	h.useProvider(calls("sh", "true", rename, "echo broken > shop.py"))
	h.refused("needs a price", own("--provider", "ollama", "--trial-usd", "1")...)
	h.write("config.yaml", h.read("config.yaml")+"    prices: {m: {input: 10, cacheRead: 1, output: 100}}\r\n")
	s := h.serve()
	const callCost = (100*10 + 900*1 + 50*100) / 1e6

	trial := parse[document](t, s.ok(own("--stages", "pyrefactor", "--trial-usd", fmt.Sprint(1.5*callCost))...)).
		Trials[0]
	require.True(t, trial.OverBudget)
	require.True(t, *trial.Performed)
	require.InDelta(t, 2*callCost, *trial.CostUsd, 1e-9)

	out := s.assay(own("--stages", quick, "--repeats", "3", "--run-tokens", fmt.Sprint(5*perCall))...)
	require.Equal(t, 1, out.code)
	doc := parse[document](t, out.stdout)
	require.Equal(t, "judged judged stopped", statuses(doc.Trials))
	require.Equal(t, []bool{false, true}, []bool{doc.Trials[0].OverBudget, doc.Trials[1].OverBudget})
	require.EqualValues(t, 5*perCall, doc.SpentTokens)
	require.Contains(t, doc.Message, "budget is spent")
	s.refused("budget is spent", "resume", doc.ID)
}

func TestRetryAfterStopsTheClockAndSamplingIsPinned(t *testing.T) {
	h := newHome(t)
	h.ownAgent("")
	model := calls("sh")
	var limited atomic.Bool
	sent := make(chan string, 1)
	h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v1/models":
			fmt.Fprint(w, `{"data": [{"id": "b"}, {"id": "a"}]}`)
		case r.Method == http.MethodPost && limited.CompareAndSwap(false, true):
			body, _ := io.ReadAll(r.Body)
			sent <- string(body)
			w.Header().Set("Retry-After", "12")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			model.ServeHTTP(w, r)
		}
	}))
	trial := parse[document](t, h.ok(own("--stages", quick, "--temperature", "0")...)).Trials[0]
	require.Equal(t, client.TrialStatusJudged, trial.Status)
	require.GreaterOrEqual(t, *trial.ProviderWaitSeconds, 12.0)
	requireOffTheClock(t, trial, *trial.ProviderWaitSeconds)
	require.Subset(t, parse[map[string]any](t, <-sent), map[string]any{"model": "m", "temperature": 0.0})
	require.Equal(t, []string{"a", "b"}, strings.Fields(h.ok("models", "openrouter")))
}
