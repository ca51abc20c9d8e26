package scripted_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway/scripted"
)

const (
	task      = `{"messages":[{"role":"user","content":[{"text":"a"},{"text":"task"}]}]}`
	preflight = `{"messages":[{"role":"user","content":"This is Assay's preflight check. Hello."}]}`
)

func post(server http.Handler, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(body)))
	return w
}

// Other tests compare a trial's tokens with Totals, so it must have what was reported, and nothing else.
func TestTotalsAreThoseOfTheScriptsAnswers(t *testing.T) {
	answers := []scripted.Answer{{}, {Status: 429, Text: "slow down"}, {Usage: &scripted.Usage{Input: 7, Output: 3}}}
	model := &scripted.Model{Script: func(scripted.Request) (next scripted.Answer) {
		next, answers = answers[0], answers[1:]
		return next
	}}
	require.Equal(t, "ready", gjson.Get(post(model, preflight).Body.String(), "choices.0.message.content").Str)
	require.EqualValues(t, scripted.TokensInput,
		gjson.Get(post(model, task).Body.String(), "usage.prompt_tokens").Int())
	require.Equal(t, 429, post(model, task).Code)
	require.EqualValues(t, 10, gjson.Get(post(model, task).Body.String(), "usage.total_tokens").Int())

	require.Equal(t, scripted.Usage{
		Input: scripted.TokensInput + 7, Cached: scripted.TokensCached,
		Output: scripted.TokensOutput + 3, Reasoning: scripted.TokensReasoning,
	}, model.Totals())
	require.Len(t, model.Preflights(), 1)
	require.Len(t, model.Requests(), 3)
	require.Equal(t, "a\ntask", model.Requests()[0].Messages[0].Text)
}

func TestEachCallHasAnIDOfItsOwn(t *testing.T) {
	model := &scripted.Model{Script: func(scripted.Request) scripted.Answer {
		return scripted.Answer{Tool: "first", Arguments: map[string]int{"n": 1}, Calls: []scripted.Call{{Tool: "next"}}}
	}}
	ids := map[string]bool{}
	for range 2 {
		calls := gjson.Get(post(model, task).Body.String(), "choices.0.message.tool_calls")
		require.Equal(t, `["first","next"]`, calls.Get("#.function.name").Raw)
		require.JSONEq(t, `{"n":1}`, calls.Get("0.function.arguments").Str)
		ids[calls.Get("0.id").Str], ids[calls.Get("1.id").Str] = true, true
	}
	require.Len(t, ids, 4)
}

// As at OpenAI. Otherwise no test would notice a gateway that forgot to ask.
func TestAStreamHasUsageOnlyOnRequest(t *testing.T) {
	model := &scripted.Model{Script: func(scripted.Request) scripted.Answer { return scripted.Answer{Text: "hi"} }}
	for body, want := range map[string]bool{
		`{"stream":true}`: false, `{"stream":true,"stream_options":{"include_usage":true}}`: true,
	} {
		stream := post(model, body).Body.String()
		require.Equal(t, want, strings.Contains(stream, "prompt_tokens"), body)
		require.True(t, strings.HasSuffix(stream, "data: [DONE]\n\n"))
	}
}

func TestPastPreflightHandsOnAllOtherRequests(t *testing.T) {
	model := &scripted.Model{Script: func(scripted.Request) scripted.Answer { return scripted.Answer{Status: 500} }}
	server := scripted.PastPreflight(model)
	require.Equal(t, http.StatusOK, post(server, preflight).Code)
	require.Equal(t, 500, post(server, task).Code)
	require.Empty(t, model.Preflights())
	require.JSONEq(t, task, string(model.Requests()[0].Body))
}
