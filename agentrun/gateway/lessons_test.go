package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

func withFields(format sdk.Wire, fields string) string {
	if format == sdk.WireResponses {
		return `{"input":"task",` + fields + `}`
	}
	return `{"max_tokens":9000,"messages":[{"role":"user","content":"task"}],` + fields + `}`
}

// An agent asks for a title or a summary with other settings than it works with.
func TestOneRefusedValueLeavesASettingsOthers(t *testing.T) {
	const noDisabling = `"thinking.type.disabled" is not supported for this model. `
	for _, c := range []struct {
		format                 sdk.Wire
		refusal, field, values string
	}{
		{
			sdk.WireChat, "Thinking level MINIMAL is not supported for this model", "reasoning_effort",
			`"minimal" "high"`,
		},
		{sdk.WireChat, "Thinking mode does not support this tool_choice", "tool_choice", `"required" "none"`},
		{
			sdk.WireChat, "This response_format type is unavailable now", "response_format",
			`{"type":"json_schema"} {"type":"json_object"}`,
		},
		{
			sdk.WireResponses, "Reasoning is mandatory for this endpoint and cannot be disabled.", "reasoning",
			`{"effort":"none"} {"effort":"high"}`,
		},
		{
			sdk.WireMessages, noDisabling + `Thinking defaults to adaptive mode when not specified; ` +
				`use "thinking.type.enabled" with "budget_tokens" for extended thinking.`,
			"thinking", `{"type":"disabled"} {"type":"enabled","budget_tokens":2000}`,
		},
		{
			sdk.WireMessages, noDisabling + `Use "thinking.type.adaptive" and "output_config.effort" instead.`,
			"thinking", `{"type":"disabled"} {"type":"adaptive"}`,
		},
	} {
		t.Run(c.refusal, func(t *testing.T) {
			upstream := inTurn(failure(400, c.refusal), reply(200, documents[c.format]))
			r := newRig(t, upstream, speaks(c.format))
			refused, other, _ := strings.Cut(c.values, " ")
			for _, value := range []string{refused, other, refused} {
				fields := fmt.Sprintf(`%q:%s`, c.field, value)
				if c.format == sdk.WireMessages {
					fields += `,"output_config":{"effort":"low"}`
				}
				status, text := r.post(c.format, withFields(c.format, fields))
				require.Equal(t, http.StatusOK, status, text)
			}
			var sent []string
			for _, body := range upstream.seen() {
				sent = append(sent, gjson.Get(body, c.field).Raw)
				require.Equal(t, c.format == sdk.WireMessages, gjson.Get(body, "output_config.effort").Exists())
			}
			require.Equal(t, []string{refused, "", other, ""}, sent)
		})
	}
}

func TestWhatAModelWroteTeachesNothing(t *testing.T) {
	upstream := inTurn(failure(500, `error parsing tool call: raw='{"command":"grep -r max_tokens src'`), hello())
	newRig(t, upstream).chat(withSettings[sdk.WireChat])
	require.Len(t, upstream.seen(), 1)
}

func TestTheAgentsSettingGivesWayToAPinThatItClashesWith(t *testing.T) {
	const (
		thinks     = `"thinking":{"type":"adaptive"}`
		whileThink = " when thinking is enabled or in adaptive mode."
	)
	for _, c := range []struct {
		format                sdk.Wire
		pins                  gateway.Sampling
		fields, refusal, gone string
	}{
		{
			sdk.WireMessages, gateway.Sampling{Temperature: new(0.0)}, thinks,
			"`temperature` may only be set to 1" + whileThink, "thinking",
		},
		{
			sdk.WireResponses, gateway.Sampling{TopP: new(0.5)}, `"reasoning":{"effort":"low"}`,
			"`top_p` must be greater than or equal to 0.95 or unset" + whileThink, "thinking",
		},
		{
			sdk.WireMessages, gateway.Sampling{TopP: new(0.5)}, `"temperature":0`,
			"`temperature` and `top_p` cannot both be specified for this model.", "temperature",
		},
		// With no pin, the model keeps its thinking.
		{
			sdk.WireMessages, gateway.Sampling{}, thinks + `,"temperature":0`,
			"`temperature` may only be set to 1" + whileThink, "temperature",
		},
	} {
		upstream := inTurn(failure(400, c.refusal), reply(200, documents[sdk.WireMessages]))
		r := newRig(t, upstream, speaks(sdk.WireMessages), func(o *gateway.Options) { o.Sampling = c.pins })
		status, text := r.post(c.format, withFields(c.format, c.fields))
		require.Equal(t, http.StatusOK, status, text)
		sent := upstream.seen()
		changed := differences("", gjson.Parse(sent[0]), gjson.Parse(sent[1]), map[string]string{})
		require.Equal(t, map[string]string{c.gone: ""}, changed)
		require.Equal(t, []string{c.gone}, r.recorded()[0].Dropped)
	}
}

func TestAModelWithoutSightGetsANoteForAPassedImage(t *testing.T) {
	for format, body := range map[sdk.Wire]string{
		sdk.WireChat: `{"messages":[{"role":"user","content":[` +
			`{"type":"image_url","image_url":{"url":"data:image/png;base64,PIXELS"}}]}]}`,
		sdk.WireResponses: `{"input":[{"type":"function_call_output","call_id":"a","output":[` +
			`{"type":"input_image","image_url":"data:image/png;base64,PIXELS"}]}]}`,
		sdk.WireMessages: `{"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":[` +
			`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"PIXELS"}}]}]}]}`,
	} {
		upstream := inTurn(failure(404, "No endpoints found that support image input"), reply(200, documents[format]))
		r := newRig(t, upstream, speaks(format))
		status, text := r.post(format, body)
		require.Equal(t, http.StatusOK, status, text)
		sent := upstream.seen()
		require.Contains(t, sent[0], "PIXELS")
		require.NotContains(t, sent[1], "PIXELS")
		require.Contains(t, sent[1], "cannot see")
		require.Equal(t, []string{"images"}, r.recorded()[0].Dropped)
	}
}

func TestNoOtherSpellingHasTheProviderReachOut(t *testing.T) {
	const part = `{"messages":[{"role":"system","content":[%s]}]}`
	const addition = `{"type":"tool_addition","tool":{"type":"tool_definition","definition":%s}}`
	for _, c := range []struct {
		format     sdk.Wire
		body, word string
		stays      bool
	}{
		{sdk.WireMessages, fmt.Sprintf(part, fmt.Sprintf(addition, `{"type":"web_fetch_20250910"}`)), "fetch", false},
		{sdk.WireMessages, fmt.Sprintf(part, fmt.Sprintf(addition, `{"name":"own"}`)), `"own"`, true},
		{sdk.WireChat, fmt.Sprintf(part, `{"type":"document_url","document_url":"https://a.test/b"}`), "a.test", false},
		{sdk.WireChat, fmt.Sprintf(part, `{"type":"audio_url","audio_url":{"url":"https://a.test"}}`), "a.test", false},
		{sdk.WireChat, `{"messages":[],"tools":[{"googleSearch":{}}]}`, "googleSearch", false},
		{sdk.WireChat, `{"messages":[],"tools":[{"function":{"name":"own"}}]}`, `"own"`, true},
		{sdk.WireResponses, `{"input":"task","multi_agent":{"enabled":true}}`, "multi_agent", false},
	} {
		upstream := inTurn(reply(200, documents[c.format]))
		r := newRig(t, upstream, speaks(c.format))
		r.post(c.format, c.body)
		require.Equal(t, c.stays, strings.Contains(upstream.seen()[0], c.word), c.body)
		require.Equal(t, c.stays, len(r.recorded()[0].Dropped) == 0, c.body)
	}
}

func TestAnUpdateInMidConversationKeepsToThePinsAndToTheAgentsOwnTools(t *testing.T) {
	const own = `{"definition":{"name":"own","type":"function"}}`
	for _, c := range []struct {
		format          sdk.Wire
		field, in, want string
	}{
		{
			sdk.WireResponses, "input", `{"type":"configuration_update","reasoning":{"effort":"low"}}`,
			`{"type":"configuration_update","reasoning":{"effort":"high"}}`,
		},
		{
			sdk.WireMessages, "messages", `{"role":"system","content":[],"output_config":{"effort":"low"}}`,
			`{"role":"system","content":[],"output_config":{"effort":"high"}}`,
		},
		{
			sdk.WireResponses, "input", `{"tools":{"add":[{"definition":{"type":"web_search"}},` + own + `]}}`,
			`{"tools":{"add":[` + own + `]}}`,
		},
	} {
		upstream := inTurn(reply(200, documents[c.format]))
		r := newRig(t, upstream, speaks(c.format), func(o *gateway.Options) { o.Sampling.ReasoningEffort = "high" })
		r.post(c.format, fmt.Sprintf(`{%q:[%s]}`, c.field, c.in))
		require.JSONEq(t, c.want, gjson.Get(upstream.seen()[0], c.field+".0").Raw)
	}
}

func TestTheProvidersOwnCompactionIsCounted(t *testing.T) {
	r := newRig(t,
		reply(200, `{"type":"message","content":[],"usage":{"input_tokens":10,"output_tokens":2,"iterations":[
		{"type":"compaction","input_tokens":100,"cache_read_input_tokens":1000,"output_tokens":30},
		{"type":"message","input_tokens":10,"output_tokens":2}]}}`), speaksAll)
	r.post(sdk.WireMessages, withSettings[sdk.WireMessages])
	call := r.recorded()[0]
	require.Equal(t, []int64{1110, 32}, []int64{*call.TokensInput, *call.TokensOutput})
	require.Equal(t, new(int64(1000)), call.TokensCacheRead)
}
