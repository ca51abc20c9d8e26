package wire

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/artifacts/result"
	"assay/plugins/sdk"
)

func TestSentIsReadInEverySpelling(t *testing.T) {
	for body, want := range map[string]string{
		`{"messages": [{"temperature": 1}], "top_p": null, "seed": {}}`: `{}`,
		`{"temperature": 0, "top_p": 0.9, "top_k": -1}`:                 `{"temperature": 0, "topP": 0.9, "topK": -1}`,
		`{"seed": 9007199254740993}`:                                    `{"seed": "9007199254740993"}`,

		`{"reasoning_effort": "low", "max_completion_tokens": 5}`: `{"reasoningEffort": "low", "maxOutputTokens": 5}`,
		`{"reasoning": {"effort": "high"}, "max_output_tokens": 6}`: `{"reasoningEffort": "high",` +
			` "maxOutputTokens": 6}`,
		`{"output_config": {"effort": "max"}, "max_tokens": 7}`: `{"reasoningEffort": "max", "maxOutputTokens": 7}`,

		`{"thinking": {"type": "enabled", "budget_tokens": 2048}}`:            `{"thinking": "2048"}`,
		`{"thinking": {"type": "adaptive"}}`:                                  `{"thinking": "adaptive"}`,
		`{"reasoning": {"max_tokens": 99}}`:                                   `{"thinking": "99"}`,
		`{"reasoning": {"enabled": false}}`:                                   `{"thinking": "disabled"}`,
		`{"chat_template_kwargs": {"enable_thinking": true}}`:                 `{"thinking": "enabled"}`,
		`{"extra_body":{"google":{"thinking_config":{"thinking_budget":0}}}}`: `{"thinking": "0"}`,
	} {
		sent := result.Sent{Wire: "chat"}
		require.NoError(t, json.Unmarshal([]byte(want), &sent))
		require.Equal(t, sent, ReadSent(sdk.WireChat, []byte(body)), body)
	}
}

func TestTheHostIsFoundWhereEachFormatHasIt(t *testing.T) {
	const metadata = `"openrouter_metadata": {"endpoints": {"available": [
		{"provider": "Other", "selected": false}, {"provider": "Alpha", "selected": true}]}}`
	for event, want := range map[string]string{
		`{"choices": [], ` + metadata + `}`:                              "Alpha",
		`{"type": "message_stop", ` + metadata + `}`:                     "Alpha",
		`{"type": "response.completed", "response": {` + metadata + `}}`: "Alpha",
		`{"type": "message_start", "message": {"provider": "Alpha"}}`:    "Alpha",
		`{"provider": "Alpha"}`:                                          "Alpha",
		`{"provider": {"only": ["alpha"]}, "message": "text"}`:           "",
	} {
		require.Equal(t, want, hostIn(node(event).fields()), event)
	}
}
