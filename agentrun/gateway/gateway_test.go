package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/plugins/sdk"
)

// One conversation in each format. The verb is for "stream".
var conversations = map[sdk.Wire]string{
	sdk.WireChat: `{"model":"other","stream":%t,"tools":[{"type":"function","function":{"name":"sh"}}],"messages":[
		{"role":"system","content":"rules"},{"role":"user","content":[{"type":"text","text":"task"}]},
		{"role":"assistant","tool_calls":[{"id":"old","type":"function","function":{"name":"sh","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"old","content":"a.py"}]}`,
	sdk.WireResponses: `{"model":"other","stream":%t,"tools":[{"type":"function","name":"sh"}],"instructions":"rules",
		"input":[
		{"role":"user","content":"task"},{"type":"function_call","call_id":"old","name":"sh","arguments":"{}"},
		{"type":"function_call_output","call_id":"old","output":"a.py"}]}`,
	sdk.WireMessages: `{"model":"other","stream":%t,"tools":[{"name":"sh"}],"system":"rules","messages":[
		{"role":"user","content":"task"},
			{"role":"assistant","content":[{"type":"tool_use","id":"old","name":"sh","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"old","content":"a.py"}]}]}`,
}

// One answer in each format, whole and as a stream: 1,000 tokens in, 900 of them cached, and 50 out.
const (
	chatUsage = `"usage":{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050,` +
		`"prompt_tokens_details":{"cached_tokens":900}}`
	responsesCall   = `{"type":"function_call","call_id":"new","name":"sh","arguments":"{\"c\":1}"}`
	responsesAnswer = `{"model":"served","status":"completed","error":null,"output":[{"type":"reasoning",` +
		`"summary":[{"type":"summary_text","text":"hm"}]},` +
		`{"type":"message","content":[{"type":"output_text","text":"hi"}]},` + responsesCall + `],` +
		`"usage":{"input_tokens":1000,"input_tokens_details":{"cached_tokens":900},` +
		`"output_tokens":50,"total_tokens":1050}}`
)

var documents = map[sdk.Wire]string{
	sdk.WireChat: `{"model":"served","choices":[{"finish_reason":"tool_calls","message":{"content":"hi",` +
		`"reasoning":"hm",` +
		`"tool_calls":[{"id":"new","function":{"name":"sh","arguments":"{\"c\":1}"}}]}}],` + chatUsage + `}`,
	sdk.WireResponses: responsesAnswer,
	sdk.WireMessages: `{"type":"message","model":"served","content":[{"type":"thinking","thinking":"hm"},` +
		`{"type":"text","text":"hi"},` +
		`{"type":"tool_use","id":"new","name":"sh","input":{"c":1}}],"usage":{"input_tokens":100,` +
		`"cache_read_input_tokens":900,"output_tokens":50}}`,
}

var streams = map[sdk.Wire][]string{
	sdk.WireChat: {
		`{"model":"served","choices":[{"delta":{"reasoning_content":"hm"}}]}`,
		`{"choices":[{"delta":{"content":"hi"}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"new","function":{"name":"sh","arguments":"{\"c\""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":":1}"}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`, `{"choices":[],` + chatUsage + `}`, `[DONE]`,
	},
	sdk.WireResponses: {
		`{"type":"response.created","response":{"model":"served","usage":null}}`,
		`{"type":"response.output_text.delta","delta":"hi"}`,
		`{"type":"response.reasoning_summary_text.delta","delta":"hm"}`,
		`{"type":"response.output_item.done","item":` + responsesCall + `}`,
		`{"type":"response.completed","response":` + responsesAnswer + `}`,
	},
	sdk.WireMessages: {
		`{"type":"message_start","message":{"model":"served","usage":{"input_tokens":100,` +
			`"cache_read_input_tokens":900,"output_tokens":1}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"hi"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"thinking_delta","thinking":"hm"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"new","name":"sh",` +
			`"input":{}}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"c\":1}"}}`,
		`{"type":"content_block_stop","index":2}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":50}}`,
		`{"type":"message_stop"}`,
	},
}

// eachRoute runs a test for every format that an agent speaks, with every format that a provider does.
func eachRoute(t *testing.T, test func(t *testing.T, agent, provider sdk.Wire, speaks option)) {
	for _, agent := range allWires {
		for _, provider := range allWires {
			t.Run(fmt.Sprint(agent, " to ", provider), func(t *testing.T) {
				test(t, agent, provider, speaks(provider))
			})
		}
	}
}

func TestEveryFormatIsRecordedAlike(t *testing.T) {
	eachRoute(t, func(t *testing.T, agent, provider sdk.Wire, speaks option) {
		upstream := inTurn(reply(200, documents[provider]), stream(streams[provider]...))
		r := newRig(t, upstream, speaks)
		for i, original := range []string{documents[provider], sse(streams[provider]...)} {
			status, text := r.post(agent, fmt.Sprintf(conversations[agent], i == 1))
			require.Equal(t, http.StatusOK, status, text)
			if agent == provider {
				require.Equal(t, original, text)
			}
			require.Contains(t, upstream.seen()[i], `"model":"pinned"`)
			require.Equal(t, paths[provider], upstream.requests[i].URL.Path)
			require.Equal(t, "Bearer "+key, upstream.requests[i].Header.Get("Authorization"))
		}
		a := r.Close()
		for _, e := range r.exchanges {
			require.Empty(t, e.Header.Get("Authorization"))
			require.NotEmpty(t, e.Header.Get("User-Agent"))
			require.Equal(t, gateway.Exchange{
				Conditions: e.Conditions,
				Header:     e.Header, Tools: []string{"sh"}, System: "rules", LastUser: "task",
				Results: []gateway.ToolResult{{CallID: "old", Content: "a.py"}},
				Text:    "hi", Reasoning: "hm", ToolCalls: []gateway.ToolCall{
					{ID: e.ToolCalls[0].ID, Name: "sh", Arguments: `{"c":1}`},
				},
			}, e)
		}
		require.Equal(t, "new", r.exchanges[0].ToolCalls[0].ID)
		require.Equal(t, gateway.Account{
			Usage: a.Usage, ServedModels: []string{"served"}, Translated: agent != provider,
		}, a)
		u := a.Usage
		require.Equal(t, []int64{2, 2000, 1800, 100, 1000}, []int64{
			*u.ModelCalls, *u.TokensInput, *u.TokensCacheRead, *u.TokensOutput, *u.ContextTokens,
		})
		require.Nil(t, u.CostUSD)
		require.Nil(t, u.TokensCacheWrite)
		require.Nil(t, u.TokensReasoning)
	})
}

func TestStreamsAtOnceButHoldsWhatCanBeActedOn(t *testing.T) {
	eachRoute(t, func(t *testing.T, agent, provider sdk.Wire, speaks option) {
		release, events := make(chan struct{}), streams[provider]
		r := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			// The stream is cut after a whole tool call.
			cut := map[sdk.Wire]int{sdk.WireChat: 4, sdk.WireResponses: 4, sdk.WireMessages: 6}[provider]
			stream(events[:cut]...).ServeHTTP(w, nil)
			w.(http.Flusher).Flush()
			<-release
		}), speaks)
		resp, err := r.front.Client().Do(r.request(http.MethodPost, paths[agent], `{"stream":true}`))
		require.NoError(t, err)
		defer resp.Body.Close()
		in := bufio.NewReader(resp.Body)
		for line := ""; !strings.Contains(line, `"hi"`); {
			line, err = in.ReadString('\n')
			require.NoError(t, err)
		}
		close(release)
		rest, err := io.ReadAll(in)
		require.NoError(t, err)
		require.NotContains(t, string(rest), ":1}")
		require.Contains(t, string(rest), "stream ended before its answer")
		require.Contains(t, string(rest), map[sdk.Wire]string{
			sdk.WireChat: `data: {"error"`, sdk.WireResponses: "event: response.failed",
			sdk.WireMessages: "event: error",
		}[agent])
		a := r.Close()
		require.Contains(t, a.Failure, "stream ended before its answer")
		require.Equal(t, 1, a.Uncounted)
		require.Nil(t, a.Usage.TokensOutput)
		require.Equal(t, "hi", r.exchanges[0].Text)
		require.Empty(t, r.exchanges[0].ToolCalls)
	})
}

func TestMessagesGetsItsHeadersAndNoOthers(t *testing.T) {
	upstream := inTurn(reply(200, documents[sdk.WireMessages]))
	r := newRig(t, upstream, speaksAll)
	req := r.request(http.MethodPost, "/v1/messages?beta=true", "{}")
	req.Header = http.Header{"X-Api-Key": {r.Token()}, "Anthropic-Beta": {"b1"}, "Cookie": {"c"}}
	status, _ := r.do(req)
	require.Equal(t, http.StatusOK, status)
	r.Close()
	h := upstream.requests[0].Header
	require.Equal(t, []string{key, "b1", "2023-06-01", ""}, []string{
		h.Get("X-Api-Key"), h.Get("Anthropic-Beta"), h.Get("Anthropic-Version"), h.Get("Cookie"),
	})
	require.Empty(t, r.exchanges[0].Header.Get("X-Api-Key"))
}

func TestAnswersTheRestByItself(t *testing.T) {
	model := hello()
	r := newRig(t, model)
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"GET", "/v1/models", "", 200, `"id":"pinned"`},
		{"GET", "/v1/models/a/b", "", 200, `"id":"pinned"`},
		{"POST", "/v1/messages/count_tokens?beta=true", `{"messages":[]}`, 200, `"input_tokens":`},
		{"POST", "/v1/files", "{}", 404, "the gateway serves"},
		{"GET", "/v1/responses", "", 404, "the gateway serves"},
		{"POST", "/v1/chat/completions", "null", 400, "not a JSON object"},
		{"POST", "/v1/messages", "[", 400, `"type":"error"`},
		{"POST", "/v1/responses", `{"previous_response_id":"r"}`, 400, "send the whole input"},
		{"POST", "/v1/responses", strings.Repeat(" ", 32<<20+1), 413, "32 MiB"},
	} {
		status, text := r.do(r.request(c.method, c.path, c.body))
		require.Equal(t, c.status, status, c.path)
		require.Contains(t, text, c.says)
	}
	req := r.request(http.MethodPost, "/v1/messages", "{}")
	req.Header.Set("Authorization", "Bearer wrong")
	status, _ := r.do(req)
	require.Equal(t, http.StatusUnauthorized, status)

	a := r.Close()
	status, _ = r.chat("{}")
	require.Equal(t, http.StatusGone, status)
	require.Empty(t, model.Requests())
	require.Zero(t, *a.Usage.ModelCalls)
	require.Nil(t, a.Usage.TokensInput)
}

func TestAnEchoedKeyIsHidden(t *testing.T) {
	overTwoWrites := func(status int) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			reply(status, `data: {"error":{"message":"bad key `+key[:12], "Content-Type", "text/event-stream").
				ServeHTTP(w, nil)
			w.(http.Flusher).Flush()
			fmt.Fprint(w, key[12:]+` or `+strings.ReplaceAll(key, "/", `\/`)+" or "+url.QueryEscape(key)+"\"}}\n\n")
		})
	}
	for _, provider := range []http.Handler{
		overTwoWrites(200), overTwoWrites(401),
		reply(401, `{"error":{"message":"\u0073`+key[1:]+`"}}`),
		always(scripted.Answer{Text: key, Reasoning: key, Tool: key, Arguments: map[string]string{"k": key}}),
	} {
		for _, format := range allWires {
			r := newRig(t, provider)
			_, text := r.post(format, `{"stream":true}`)
			all := fmt.Sprint(text, r.Close().Failure, r.calls, r.exchanges)
			require.Contains(t, text, "[redacted]")
			require.NotContains(t, all, "0123456789")
		}
	}

	r := newRig(t, stream(`{"choices":[{"delta":{"content":"`+key[:12]+`"}}]}`,
		`{"choices":[{"delta":{"content":"`+key[12:]+`"},"finish_reason":"stop"}]}`))
	_, text := r.post(sdk.WireResponses, `{"stream":true}`)
	r.Close()
	require.NotContains(t, text, key)
	require.Equal(t, "[redacted]", r.exchanges[0].Text)
}
