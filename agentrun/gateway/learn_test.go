package gateway_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

func speaks(wires ...sdk.Wire) option { return func(o *gateway.Options) { o.Wires = wires } }

// Requests with the settings that the shipped agents send.
var withSettings = map[sdk.Wire]string{
	sdk.WireChat: `{"temperature":0,"top_p":0.9,"max_tokens":32000,"reasoning_effort":"xhigh","store":false,` +
		`"user":"u",` +
		`"messages":[{"role":"assistant","content":"a","reasoning":"hm"},{"role":"user","content":"b"}]}`,
	sdk.WireResponses: `{"temperature":0,"max_output_tokens":128000,"reasoning":{"effort":"low","summary":"auto"},` +
		`"text":{"verbosity":"low"},"client_metadata":{"a":"b"},"input":"task"}`,
	sdk.WireMessages: `{"temperature":0,"top_p":0.9,"max_tokens":32000,"thinking":{"type":"enabled",` +
		`"budget_tokens":20000},` +
		`"output_config":{"effort":"high"},"messages":[{"role":"user","content":"a"},{"role":"system","content":"b"}]}`,
}

// differences lists the paths of a request whose values changed, each with its new value or "".
func differences(prefix string, before, after gjson.Result, found map[string]string) map[string]string {
	if before.Type != gjson.JSON || after.Type != gjson.JSON {
		if before.Raw != after.Raw {
			found[prefix[1:]] = after.Raw
		}
		return found
	}
	for _, side := range []gjson.Result{before, after} {
		side.ForEach(func(key, _ gjson.Result) bool {
			differences(prefix+"."+key.String(), before.Get(key.String()), after.Get(key.String()), found)
			return true
		})
	}
	return found
}

func TestARefusedSettingIsChangedForTheRestOfTheTrial(t *testing.T) {
	type changes = map[string]string
	for _, c := range []struct {
		format  sdk.Wire
		refusal string
		want    changes
	}{
		{
			sdk.WireChat, "Unsupported value: 'temperature' does not support 0 with this model.",
			changes{"temperature": ""},
		},
		{sdk.WireChat, "property 'store' is unsupported", changes{"store": ""}},
		{sdk.WireChat, `Invalid JSON payload received. Unknown name "store": Cannot find field.`, changes{"store": ""}},
		{sdk.WireChat, "Unrecognized request argument supplied: reasoning_effort", changes{"reasoning_effort": ""}},
		{sdk.WireChat, "Invalid reasoning_effort: xhigh. Valid values are: high, low", changes{"reasoning_effort": ""}},
		{
			sdk.WireChat,
			"Unsupported parameter: 'max_tokens' is not supported with this model. " +
				"Use 'max_completion_tokens' instead.",
			changes{"max_tokens": "", "max_completion_tokens": "32000"},
		},
		{sdk.WireChat, "`max_tokens` must be less than or equal to `8192`", changes{"max_tokens": "8192"}},
		{
			sdk.WireChat, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
			changes{"max_tokens": "8192"},
		},
		{
			sdk.WireChat, "`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 900 `inputs` tokens",
			changes{"max_tokens": ""},
		},
		{
			sdk.WireChat, "messages.0.assistant.reasoning: Extra inputs are not permitted",
			changes{"messages.0.reasoning": ""},
		},
		{
			sdk.WireResponses, "Unsupported parameter: 'temperature' is not supported with this model.",
			changes{"temperature": ""},
		},
		{
			sdk.WireResponses, "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
			changes{"reasoning.effort": ""},
		},
		{
			sdk.WireResponses, "Your organization must be verified to generate reasoning summaries.",
			changes{"reasoning.summary": ""},
		},
		{sdk.WireResponses, "Unknown parameter: 'client_metadata'.", changes{"client_metadata": ""}},
		{sdk.WireMessages, "`temperature` and `top_p` cannot both be specified for this model.", changes{"top_p": ""}},
		{sdk.WireMessages, "`temperature` is deprecated for this model.", changes{"temperature": ""}},
		{sdk.WireMessages, "This model does not support the effort parameter.", changes{"output_config": ""}},
		{sdk.WireMessages, "role 'system' is not supported on this model", changes{"messages.1.role": `"user"`}},
		{
			sdk.WireMessages, `"thinking.type.enabled" is not supported for this model.`,
			changes{"thinking.type": `"adaptive"`, "thinking.budget_tokens": ""},
		},
		{
			sdk.WireMessages,
			"max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens " +
				"for claude-3-5-haiku-20241022",
			changes{"max_tokens": "8192", "thinking.budget_tokens": "8191"},
		},
	} {
		t.Run(c.refusal, func(t *testing.T) {
			upstream := inTurn(failure(400, c.refusal), reply(200, documents[c.format]))
			r := newRig(t, upstream, speaks(c.format))
			for range 2 {
				status, text := r.post(c.format, withSettings[c.format])
				require.Equal(t, http.StatusOK, status, text)
			}
			sent := upstream.seen()
			require.Len(t, sent, 3)
			require.Equal(t, c.want, differences("", gjson.Parse(sent[0]), gjson.Parse(sent[1]), changes{}))
			require.Equal(t, sent[1], sent[2])
			require.Empty(t, r.Close().Failure)
		})
	}
}

func TestOnlyTheSettingThatARefusalPointsAtIsLeftOut(t *testing.T) {
	for _, param := range []string{"text.verbosity", "reasoning.effort"} {
		refusal := `{"error":{"message":"Unsupported value: 'low' is not supported with the 'm' model.","param":"` +
			param + `"}}`
		upstream := inTurn(reply(400, refusal), reply(200, documents[sdk.WireResponses]))
		r := newRig(t, upstream, speaks(sdk.WireResponses))
		r.post(sdk.WireResponses, withSettings[sdk.WireResponses])
		require.Equal(t, []string{param}, r.recorded()[0].Dropped)
	}
}

func TestARefusalThatOnlyMentionsASettingChangesNothing(t *testing.T) {
	for refusal, format := range map[string]sdk.Wire{
		"`thinking` or `redacted_thinking` blocks in the latest assistant message cannot " +
			"be modified": sdk.WireMessages,
		"`max_tokens` must be greater than " +
			"`thinking.budget_tokens`": sdk.WireMessages,
		"input length and `max_tokens` exceed context limit: 19000 " +
			"+ 32000 > 20000": sdk.WireMessages,
		"Item 'rs_1' of type 'reasoning' was provided without its required " +
			"following item.": sdk.WireResponses,
		"Unknown parameter: " +
			"'input[3].text'.": sdk.WireResponses,
		"Unsupported parameter: 'input' is not supported " +
			"with this model.": sdk.WireResponses,
		"The last message must be from the user, and an assistant message is not supported at the end": sdk.WireChat,
	} {
		upstream := inTurn(failure(400, refusal))
		newRig(t, upstream, speaks(format)).post(format, withSettings[format])
		require.Len(t, upstream.seen(), 1, refusal)
	}
}

func TestAPinIsNeverLeftOut(t *testing.T) {
	for _, refusal := range []string{
		"Unsupported parameter: 'temperature'", "Unsupported parameter: 'reasoning_effort'",
		"`max_tokens` must be at most `100`",
	} {
		upstream := inTurn(failure(400, refusal), hello())
		r := newRig(t, upstream, func(o *gateway.Options) {
			o.Sampling = gateway.Sampling{
				Temperature: new(0.5), ReasoningEffort: "low", MaxOutputTokens: new(int64(500)),
			}
		})
		r.chat(withSettings[sdk.WireChat])
		require.Len(t, upstream.seen(), 1)
		require.Contains(t, r.Close().Failure, refusal)
	}
}

func TestAModelThatNeedsAnotherFormatGetsIt(t *testing.T) {
	for _, c := range []struct {
		status   int
		refusal  string
		from, to sdk.Wire
	}{
		{400, "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. " +
			"To use function tools, use /v1/responses or set reasoning_effort to 'none'.", sdk.WireChat,
			sdk.WireResponses},
		{
			404, "This model is only supported in v1/responses and not in v1/chat/completions.", sdk.WireChat,
			sdk.WireResponses,
		},
		{400, "The requested model 'm' is not supported with the Responses API.", sdk.WireResponses, sdk.WireChat},
	} {
		upstream := inTurn(failure(c.status, c.refusal), reply(200, documents[c.to]))
		r := newRig(t, upstream, speaks(sdk.WireResponses, sdk.WireChat))
		for range 2 {
			status, text := r.post(c.from, withSettings[c.from])
			require.Equal(t, http.StatusOK, status, text)
			require.Equal(t, c.from == sdk.WireChat, gjson.Get(text, "choices").Exists(),
				"the answer is in the agent's format")
		}
		require.True(t, r.Close().Translated)
		require.Len(t, upstream.requests, 3)
		require.Equal(t, paths[c.to], upstream.requests[2].URL.Path)
		require.Contains(t, upstream.seen()[2], "effort")
	}
}
