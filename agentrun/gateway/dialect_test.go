package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

func dialect(d gateway.Dialect) option { return func(o *gateway.Options) { o.Dialect = d } }

func TestTheKeyGoesInTheOneHeaderThatTheProviderNames(t *testing.T) {
	const entraToken = "eyJhbGciOiJSUzI1NiJ9.e30.c2ln"
	for _, c := range []struct {
		dialect     gateway.Dialect
		format      sdk.Wire
		key, header string
	}{
		{gateway.Anthropic, sdk.WireMessages, key, "X-Api-Key"},
		{gateway.OpenRouter, sdk.WireMessages, key, "Authorization"},
		{gateway.Azure, sdk.WireResponses, key, "Api-Key"},
		{gateway.Azure, sdk.WireResponses, entraToken, "Authorization"},
		{gateway.Gemini, sdk.WireChat, key, "Authorization"},
	} {
		upstream := inTurn(reply(200, documents[c.format]))
		newRig(t, upstream, dialect(c.dialect), speaks(c.format), func(o *gateway.Options) { o.Key = c.key }).
			post(c.format, "{}")
		var holders []string
		for name, values := range upstream.requests[0].Header {
			if strings.Contains(values[0], c.key) {
				holders = append(holders, name)
			}
		}
		require.Equal(t, []string{c.header}, holders)
	}
}

func TestAnAgentSpeaksTheProvidersBestFormatForTheModel(t *testing.T) {
	chat, responses, messages := sdk.WireChat, sdk.WireResponses, sdk.WireMessages
	for _, c := range []struct {
		model string
		agent []sdk.Wire
		// speaks is the agent's format, and gets the provider's.
		speaks, gets sdk.Wire
	}{
		{"anthropic/claude-sonnet-5", allWires, messages, messages},
		{"~anthropic/claude-opus-latest", []sdk.Wire{responses}, responses, messages},
		{"anthropic/claude-sonnet-5", nil, chat, chat},
		{"openai/gpt-5.5", allWires, responses, responses},
		{"qwen/qwen3-coder", allWires, chat, chat},
		{"qwen/qwen3-coder", []sdk.Wire{messages}, messages, messages},
		{"qwen/qwen3-coder", []sdk.Wire{responses}, responses, chat},
	} {
		wires := gateway.OpenRouter.WiresFor(c.model, allWires)
		require.Equal(t, c.speaks, gateway.ChooseWire(c.agent, wires), c)
		upstream := inTurn(reply(200, documents[c.gets]))
		newRig(t, upstream, speaks(wires...)).post(c.speaks, fmt.Sprintf(conversations[c.speaks], false))
		require.Equal(t, paths[c.gets], upstream.requests[0].URL.Path, c)
	}
	own := []sdk.Wire{responses}
	require.Equal(t, own, gateway.OpenRouter.WiresFor("qwen/qwen3-coder", own), "a user's own list is not outranked")
}

func TestAProviderIsKnownByItsAddress(t *testing.T) {
	for address, want := range map[string]gateway.Dialect{
		"https://api.openai.com/v1": gateway.OpenAI, "https://acme.openai.azure.com/openai/v1": gateway.Azure,
		"https://notopenrouter.ai/v1": gateway.Plain, "http://127.0.0.1:8000/api.groq.com": gateway.Plain,
	} {
		require.Equal(t, want, gateway.DialectAt(address), address)
	}
}

func TestAPastAnswerGoesBackAsTheProviderGaveIt(t *testing.T) {
	answer := func(beside, inCall, arguments string) string {
		return `{"choices":[{"finish_reason":"tool_calls","message":{` + beside + `"tool_calls":[{` + inCall +
			`"id":"c","function":{"name":"sh","arguments":"` + arguments + `"}}]}}]}`
	}
	// As an agent gives it back: signatures lost, arguments written anew, and fields of its own.
	history := func(beside string) string {
		return `{"messages":[{"role":"assistant","content":null,"refusal":null,` + beside +
			`"tool_calls":[{"id":"c","type":"function","function":{"name":"sh","arguments":"{\"n\":1}"}}]}]}`
	}
	for _, c := range []struct {
		dialect                  gateway.Dialect
		beside, inCall, returned string
		path, want               string
	}{
		{gateway.Gemini, "", `"extra_content":{"s":"#"},`, "", "tool_calls.0.extra_content.s", "1"},
		{
			gateway.Gemini, "", "", "", "tool_calls.0.extra_content.google.thought_signature",
			"skip_thought_signature_validator",
		},
		{
			gateway.OpenRouter, `"reasoning_details":[{"type":"reasoning.encrypted","data":"#"}],`, "", "",
			"reasoning_details.0.data", "1",
		},
		{gateway.DeepSeek, `"reasoning_content":"#",`, "", "", "reasoning_content", "1"},
		{gateway.Groq, `"reasoning":"#",`, "", `"reasoning_content":"1",`, "reasoning", "1"},
	} {
		// Both answers use one id, as small servers do.
		upstream := inTurn(
			reply(200, strings.ReplaceAll(answer(c.beside, c.inCall, `{\"n\": #}`), "#", "1")),
			reply(200, strings.ReplaceAll(answer(c.beside, c.inCall, `{\"n\": #}`), "#", "2")),
		)
		r := newRig(t, upstream, dialect(c.dialect))
		r.chat("{}")
		r.chat("{}")
		r.chat(history(c.returned))
		sent := gjson.Get(upstream.seen()[2], "messages.0")
		require.Equal(t, c.want, sent.Get(c.path).Str, sent.Raw)
		require.False(t, sent.Get("refusal").Exists())
		require.Equal(t, c.dialect == gateway.DeepSeek, sent.Get("reasoning_content").Exists())
	}
}

func TestOpenRouterIsAskedToCacheForAnthropic(t *testing.T) {
	const plain = `{"messages":[{"role":"user","content":"\"cache_control\": is only text here"}]}`
	const marked = `{"messages":[{"role":"user","content":[{"type":"text","text":"a",` +
		`"cache_control":{"type":"ephemeral"}}]}]}`
	for _, c := range []struct {
		model, body string
		want        bool
	}{{"anthropic/claude-sonnet-5", plain, true}, {
		"anthropic/claude-sonnet-5", marked, false,
	}, {"qwen/qwen3-coder", plain, false}} {
		upstream := inTurn(hello())
		newRig(t, upstream, dialect(gateway.OpenRouter), func(o *gateway.Options) { o.Model = c.model }).chat(c.body)
		require.Equal(t, c.want, gjson.Get(upstream.seen()[0], "cache_control").Exists(), c)
	}
}

func TestNoEffortSwitchesThinkingOff(t *testing.T) {
	for d, format := range map[gateway.Dialect]sdk.Wire{
		gateway.DeepSeek: sdk.WireChat, gateway.Anthropic: sdk.WireMessages,
	} {
		upstream := inTurn(reply(200, documents[format]))
		r := newRig(t, upstream, dialect(d), speaks(format), func(o *gateway.Options) {
			o.Sampling.ReasoningEffort = "none"
		})
		r.post(format, withSettings[format])
		require.Contains(t, upstream.seen()[0], `"thinking":{"type":"disabled"}`)
		require.NotContains(t, upstream.seen()[0], "effort")
	}
}

func TestTokensThatOnlyTheTotalShowsAreCounted(t *testing.T) {
	for usage, want := range map[string][]int64{
		`"completion_tokens":150,"total_tokens":16150`: {
			1000, 15150,
		},
		`"completion_tokens":150,"total_tokens":1150,"completion_tokens_details":{"reasoning_tokens":100}`: {1000, 150},
		`"completion_tokens":150,"total_tokens":1250,"completion_tokens_details":{"reasoning_tokens":100}`: {1000, 250},
		`"completion_tokens":150,"total_tokens":5150,"prompt_tokens_details":{"cached_tokens":4000}`:       {5000, 150},
	} {
		r := newRig(t,
			reply(200, `{"choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":1000,`+usage+`}}`))
		r.chat("{}")
		u := r.Close().Usage
		require.Equal(t, want, []int64{*u.TokensInput, *u.TokensOutput}, usage)
	}
}
