package preflight_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/preflight"
	"assay/agentrun/gateway/scripted"
	"assay/plugins"
	"assay/plugins/sdk"
)

const key = "sk-real-0123456789"

// toolAgents has an agent for each wire.
var toolAgents = []string{"opencode", "codex", "claude"}

// prose is a call that the server has failed to read.
var prose = scripted.Answer{Text: "<tool_call>\nread_file"}

var catalog = plugins.Load("")

func try(t *testing.T, agent string, opts gateway.Options) (preflight.Result, preflight.Refusal) {
	p, err := catalog.Get(sdk.KindAgent, agent)
	require.NoError(t, err)
	r, err := preflight.Run(t.Context(), opts, *p.Agent)
	require.NoError(t, err)
	if !r.Refused() {
		return r, preflight.Refusal{}
	}
	subject := preflight.Subject{Options: opts, Agent: agent, KeyEnv: "ITS_KEY", URL: opts.BaseURL}
	return r, r.Explain(t.Context(), subject)
}

func at(t *testing.T, provider http.Handler) gateway.Options {
	server := httptest.NewServer(provider)
	t.Cleanup(server.Close)
	return gateway.Options{
		Upstream: gateway.Upstream{Provider: "p", BaseURL: server.URL + "/v1", Key: key, Model: "m"},
		Timeouts: gateway.Timeouts{Backoff: time.Microsecond},
	}
}

// answering gives the answers in turn, and then those of a working model.
func answering(answers ...scripted.Answer) *scripted.Model {
	return &scripted.Model{Preflight: func(r scripted.Request) scripted.Answer {
		if len(answers) == 0 {
			return scripted.PassPreflight(r)
		}
		defer func() { answers = answers[1:] }()
		return answers[0]
	}}
}

func always(a scripted.Answer) *scripted.Model {
	return &scripted.Model{Preflight: func(scripted.Request) scripted.Answer { return a }}
}

func TestTheExchangeIsSmallStreamedAndPinned(t *testing.T) {
	for _, agent := range toolAgents {
		model := answering()
		opts := at(t, model)
		opts.Sampling = gateway.Sampling{Temperature: new(0.25), ReasoningEffort: "low"}
		opts.Sampling.ContextTokens = new(int64(8000))
		// The check is not held to the budget.
		opts.Price, opts.Budget = &gateway.Price{Input: 10, Output: 100}, gateway.Budget{Tokens: 1, USD: 1e-9}
		r, _ := try(t, agent, opts)
		require.Empty(t, r.Cause, r.Words)
		require.EqualValues(t, 2*scripted.PreflightInput, *r.Usage.TokensInput)
		require.InDelta(t, 2*(scripted.PreflightInput*10+scripted.PreflightOutput*100)/1e6, *r.Usage.CostUSD, 1e-12)

		sent := model.Preflights()
		require.Len(t, sent, 2)
		require.Empty(t, model.Requests())
		body, turn, result := gjson.ParseBytes(sent[1].Body), sent[1].Messages[2], sent[1].Messages[3]
		require.Less(t, len(body.Raw), 1600)
		require.Equal(t, `["m",true,0.25,"low"]`, body.Get("[model,stream,temperature,reasoning_effort]").Raw)
		require.LessOrEqual(t, body.Get("max_tokens").Int(), int64(2000))
		require.Equal(t, "I should read it.", turn.Reasoning, agent)
		require.JSONEq(t, `{"path":"status.txt"}`, turn.ToolCalls[0].Function.Arguments)
		require.Equal(t, turn.ToolCalls[0].ID, result.ToolCallID)
	}
}

func TestOnlyAnAgentThatNeedsToolsNeedsAModelThatCallsThem(t *testing.T) {
	for _, agent := range toolAgents {
		model := always(prose)
		r, refusal := try(t, agent, at(t, model))
		require.Equal(t, preflight.CauseNoCall, r.Cause)
		require.Contains(t, refusal.Message, `no valid tool call in 3 tries`)
		require.Contains(t, refusal.Message, `"<tool_call> read_file"`)
		require.Contains(t, refusal.Message, "--skip-preflight")
		for _, sent := range model.Preflights() {
			require.Contains(t, []string{"", "auto"}, gjson.GetBytes(sent.Body, "tool_choice").String())
		}

		garbled := scripted.Answer{Status: 400, Text: "tool_use_failed"}
		r, _ = try(t, agent, at(t, answering(prose, garbled)))
		require.Empty(t, r.Cause, r.Words)

		r, _ = try(t, agent, at(t, always(scripted.Answer{Tool: "read_file", Arguments: "status.txt"})))
		require.Equal(t, preflight.CauseNoCall, r.Cause, agent)
	}
	for _, agent := range []string{"aider", "command"} {
		model := always(prose)
		r, _ := try(t, agent, at(t, model))
		require.Empty(t, r.Cause)
		require.Len(t, model.Preflights(), 1)
		require.Empty(t, model.Preflights()[0].Tools)
	}
}

func TestARefusedResultRefusesTheRunInTheProvidersWords(t *testing.T) {
	model := &scripted.Model{Preflight: func(r scripted.Request) scripted.Answer {
		if r.ToolResults() > 0 {
			return scripted.Answer{Status: 400, Text: "roles must alternate,\n\x1b[2J\x00 holder of " + key}
		}
		return scripted.PassPreflight(r)
	}}
	for _, agent := range toolAgents {
		_, refusal := try(t, agent, at(t, model))
		require.Contains(t, refusal.Message, "(400 Bad Request: roles must alternate, [2J holder of [redacted])")
		require.Contains(t, refusal.Message, "--skip-preflight")
	}
}

func TestAPassingFaultRefusesNothing(t *testing.T) {
	for _, status := range []int{429, 500, 503, 529} {
		busy := scripted.Answer{Status: status, Text: "busy"}
		r, _ := try(t, "codex", at(t, always(busy)))
		require.False(t, r.Refused(), status)
		require.Contains(t, r.Words, "busy")

		r, _ = try(t, "codex", at(t, answering(busy)))
		require.Empty(t, r.Cause, status)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// inMemory lets a provider take its time on the clock of synctest.
func inMemory(provider http.HandlerFunc) gateway.Options {
	wrap := func(http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			w := httptest.NewRecorder()
			if r.Method == http.MethodPost {
				provider(w, r)
			}
			if err := r.Context().Err(); err != nil {
				return nil, err
			}
			return w.Result(), nil
		})
	}
	return gateway.Options{Upstream: gateway.Upstream{BaseURL: "http://127.0.0.1/v1", Model: "m", Wrap: wrap}}
}

func TestItWaitsForASlowModelAndNotForABusyProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := inMemory(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(15 * time.Minute)
			answering().ServeHTTP(w, r)
		})
		opts.Timeouts.Silence = 20 * time.Minute
		r, _ := try(t, "codex", opts)
		require.Empty(t, r.Cause, r.Words)

		for _, wait := range []string{"", "3", "60"} {
			start := time.Now()
			r, _ = try(t, "codex", inMemory(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", wait)
				w.WriteHeader(http.StatusTooManyRequests)
			}))
			require.Equal(t, gateway.CauseRateLimit, r.Cause)
			require.NotContains(t, r.Words, "trial")
			require.LessOrEqual(t, time.Since(start), 10*time.Second)
		}
	})
}

func chunk(w http.ResponseWriter, delta, finish string) {
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finish)
}

func TestAModelThatNeverStopsIsCutOff(t *testing.T) {
	endless := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			chunk(w, `{"content":"and "}`, "null")
		}
	})
	r, _ := try(t, "codex", at(t, endless))
	require.Equal(t, preflight.CauseEndless, r.Cause)
	require.False(t, r.Refused())
	require.Nil(t, r.Usage.TokensOutput)
	r, _ = try(t, "aider", at(t, endless))
	require.Empty(t, r.Cause)
}

func TestABudgetNeedsTheProvidersFigures(t *testing.T) {
	uncounted := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		call := `{"index":0,"id":"c","function":{"name":"read_file","arguments":"{}"}}`
		chunk(w, `{"tool_calls":[`+call+`]}`, `"tool_calls"`)
	})
	for _, agent := range []string{"aider", "codex"} {
		opts := at(t, uncounted)
		r, _ := try(t, agent, opts)
		require.Empty(t, r.Cause, r.Words)
		for budget, words := range map[gateway.Budget]string{{Tokens: 9}: "no token counts", {USD: 9}: "the cost"} {
			opts.Budget = budget
			_, refusal := try(t, agent, opts)
			require.Equal(t, "budget", refusal.Field)
			require.Contains(t, refusal.Message, words)
		}
	}
}

func TestAWrongAddressIsRefused(t *testing.T) {
	_, refusal := try(t, "aider", at(t, http.NotFoundHandler()))
	require.Contains(t, refusal.Message, "p has no such API at http://127.0.0.1")

	_, refusal = try(t, "aider", at(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!DOCTYPE html><title>Home</title>")
	})))
	require.Contains(t, refusal.Message, "it sent a web page")

	_, refusal = try(t, "aider", at(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	})))
	require.Contains(t, refusal.Message, "p does not answer at")
	require.Contains(t, refusal.Message, "--skip-preflight")
}

func TestAnUnknownModelsMessageNamesTheNearestIds(t *testing.T) {
	ids := strings.Fields(`openai/gpt-5.5 openai/gpt-5.5-mini z-ai/glm-5
		anthropic/claude-sonnet-4.6 anthropic/claude-opus-4.6`)
	opts := at(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			http.Error(w, "unheard of", http.StatusNotFound)
			return
		}
		var list []map[string]string
		for _, id := range ids {
			list = append(list, map[string]string{"id": id})
		}
		require.NoError(t, json.NewEncoder(w).Encode(list))
	}))
	for model, want := range map[string]string{
		"gpt-5.5":           `Did you mean "openai/gpt-5.5" or "openai/gpt-5.5-mini"?`,
		"Claude-Sonnet-4-6": `Did you mean "anthropic/claude-sonnet-4.6"`,
		"x":                 "Check the id: assay models p",
		"z-ai/glm-5":        "has no such API",
	} {
		opts.Model = model
		_, refusal := try(t, "aider", opts)
		require.Contains(t, refusal.Message, want)
	}
}

func TestACheckEndsWithItsRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := preflight.Run(ctx, inMemory(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}), sdk.Agent{NeedsTools: true})
	require.ErrorIs(t, err, context.Canceled)
}
