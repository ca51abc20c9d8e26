package wire

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

var formats = []sdk.Wire{sdk.WireChat, sdk.WireResponses, sdk.WireMessages}

func translateTo(t *testing.T, by *Translator, from, to sdk.Wire, body string) (*Request, node) {
	r, err := Parse(from, []byte(body))
	require.NoError(t, err)
	out, err := by.Translate(r, to, pins)
	require.NoError(t, err)
	return r, out
}

const chatRequest = `{"model":"x","stream":true,"max_completion_tokens":9,"temperature":0,"top_p":0.9,
			"seed":7,"stop":"END",
	"presence_penalty":0,"parallel_tool_calls":false,"tool_choice":{"type":"function","function":{"name":"a.b"}},
	"response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{"type":"object"}}},
	"tools":[{"type":"function","function":{"name":"a.b","description":"A.","strict":true}},
		{"type":"custom","custom":{"name":"patch"}}],
	"messages":[{"role":"developer","content":"rules"},
		{"role":"user","content":[{"type":"text","text":" "},
			{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}}]},
		{"role":"assistant","content":null,"tool_calls":[
			{"id":"a","type":"function","function":{"name":"a.b","arguments":"{\"cut"}},
			{"id":"b","type":"custom","custom":{"name":"patch","input":"+x"}}]},
		{"role":"system","content":"note"},{"role":"tool","tool_call_id":"b","content":""},
		{"role":"assistant","content":"\n"},{"role":"assistant","content":"So "}]}`

func TestChatRequestToMessages(t *testing.T) {
	r, got := translateTo(t, &Translator{}, sdk.WireChat, sdk.WireMessages, chatRequest)
	const mark = `"cache_control":{"type":"ephemeral"}`
	require.JSONEq(t, `{"model":"m","stream":true,"max_tokens":9,"temperature":0,"stop_sequences":["END"],
		"tool_choice":{"type":"tool","name":"a_b","disable_parallel_tool_use":true},
		"output_config":{"format":{"type":"json_schema","schema":{"type":"object"}}},
		"tools":[{"name":"a_b","description":"A.","input_schema":{"type":"object","properties":{}}},
			{"name":"patch","description":"","input_schema":`+freeFormSchema+`}],
		"system":[{"type":"text","text":"rules",`+mark+`}],
		"messages":[
			{"role":"user","content":[{"type":"image",
				"source":{"type":"base64","media_type":"image/png","data":"AA"}}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"a_b","input":{"malformed":"{\"cut"}},
				{"type":"tool_use","id":"b","name":"patch","input":{"input":"+x"}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"b"},
				{"type":"tool_result","tool_use_id":"a","content":"[no result]"},
			{"type":"text","text":"note",`+mark+`}]},
			{"role":"assistant","content":[{"type":"text","text":"\n\n\nSo "}]},
			{"role":"user","content":[{"type":"text","text":"Continue.",`+mark+`}]}]}`, string(got))
	require.ElementsMatch(t, []string{"seed", "prefill", "strict", "top_p"}, r.Dropped)
}

func TestChatRequestToResponses(t *testing.T) {
	translator := &Translator{}
	_, other := translateTo(t, translator, sdk.WireChat, sdk.WireResponses, "{}")
	r, got := translateTo(t, translator, sdk.WireChat, sdk.WireResponses, chatRequest)
	require.NotEmpty(t, other.get("prompt_cache_key").str())
	require.JSONEq(t, `{"model":"m","stream":true,"max_output_tokens":16,"temperature":0,"top_p":0.9,"store":false,
		"include":["reasoning.encrypted_content"],"prompt_cache_key":`+string(other.get("prompt_cache_key"))+`,
		"parallel_tool_calls":false,"tool_choice":{"type":"function","name":"a_b"},
		"text":{"format":{"type":"json_schema","name":"n","schema":{"type":"object"},"strict":false}},
		"tools":[{"type":"function","name":"a_b","description":"A.","strict":true,
			"parameters":{"type":"object","properties":{}}},
			{"type":"function","name":"patch","description":"","strict":false,"parameters":`+freeFormSchema+`}],
		"instructions":"rules",
		"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":" "},
				{"type":"input_image","image_url":"data:image/png;base64,AA","detail":"auto"}]},
			{"type":"function_call","call_id":"a","name":"a_b","arguments":"{\"malformed\":\"{\\\"cut\"}"},
			{"type":"function_call","call_id":"b","name":"patch","arguments":"{\"input\":\"+x\"}"},
			{"type":"function_call_output","call_id":"b","output":""},
			{"type":"function_call_output","call_id":"a","output":"[no result]"},
			{"type":"message","role":"developer","content":"note"},
			{"type":"message","role":"assistant","content":"\n\n\nSo "}]}`, string(got))
	require.Equal(t, []string{"seed", "stop"}, r.Dropped)
}

func TestWhatMessagesAsksOfThinkingIsCarriedOrOnRecord(t *testing.T) {
	r, got := translateTo(t, &Translator{}, sdk.WireMessages, sdk.WireResponses, messagesRequest)
	require.JSONEq(t, `{"effort":"high","summary":"auto"}`, string(got.get("reasoning")))
	require.Equal(t, "data:image/png;base64,AA",
		got.get("input").list()[3].get("output").list()[0].get("image_url").str())
	require.Equal(t, []string{"tool web_search_20250305", "mcp_servers", "top_k", "stop"}, r.Dropped)
	for thinking, dropped := range map[string]string{
		`{"type":"enabled","budget_tokens":2000}`: "thinking.budget_tokens", `{"type":"disabled"}`: "thinking",
	} {
		r, _ = translateTo(t, &Translator{}, sdk.WireMessages, sdk.WireResponses, `{"thinking":`+thinking+`}`)
		require.Equal(t, []string{dropped}, r.Dropped)
	}
}

func TestAnEffortBecomesThinking(t *testing.T) {
	const adaptive = `"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"low"}`
	for _, c := range []struct {
		budgetOnly bool
		pins       Pins
		in, want   string
		dropped    []string
	}{
		{in: `"temperature":0`, want: `"temperature":0`},
		{in: `"temperature":1.5,"top_p":1`, want: `"top_p":1`, dropped: []string{"temperature"}},
		{in: `"reasoning_effort":"none"`, want: `"thinking":{"type":"disabled"}`},
		{in: `"reasoning_effort":"minimal","temperature":0`, want: adaptive, dropped: []string{"temperature"}},
		{pins: Pins{ReasoningEffort: "low"}, in: `"reasoning_effort":"high"`, want: adaptive},
		{
			pins: Pins{Temperature: new(0.5)}, in: `"reasoning_effort":"low"`,
			want: `"temperature":0.5`, dropped: []string{"reasoning_effort"},
		},
		{
			budgetOnly: true, in: `"reasoning_effort":"medium"`,
			want: `"thinking":{"type":"enabled","budget_tokens":8192}`,
		},
		{
			budgetOnly: true, in: `"reasoning_effort":"high","max_tokens":4000`,
			want: `"max_tokens":4000,"thinking":{"type":"enabled","budget_tokens":2000}`,
		},
		{
			budgetOnly: true, in: `"reasoning_effort":"high","max_tokens":1000`,
			want: `"max_tokens":1000`, dropped: []string{"reasoning_effort"},
		},
	} {
		r, err := Parse(sdk.WireChat, []byte("{"+c.in+"}"))
		require.NoError(t, err)
		out, err := (&Translator{past: memory{budgetOnly: c.budgetOnly}}).Translate(r, sdk.WireMessages, c.pins)
		require.NoError(t, err)
		got := node(out).object()
		delete(got, "messages")
		require.JSONEq(t, `{"model":"","max_tokens":64000,`+c.want+"}", string(encode(got)), c.in)
		require.Equal(t, c.dropped, r.Dropped, c.in)
	}
}

func TestChoicesLeaveTheTopOfASchema(t *testing.T) {
	const choices = `[{"properties":{"z":{"const":1},"b":{}}},{"properties":{"z":{"const":2}}}]`
	r, got := translateTo(t, &Translator{}, sdk.WireResponses, sdk.WireMessages,
		`{"tools":[{"type":"function","name":"f","parameters":{"oneOf":`+choices+`}}]}`)
	offered := got.get("tools").list()[0]
	require.Equal(t, `{"properties":{"z":{"anyOf":[{"const":1},{"const":2}]},"b":{}},"type":"object"}`,
		string(offered.get("input_schema")))
	require.Contains(t, offered.get("description").str(), choices)
	require.Equal(t, []string{"schema oneOf"}, r.Dropped)
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// In these two answers reasoning, text and calls take turns, as no other format can say.
var (
	messagesBlocks = []string{
		`{"type":"thinking","thinking":"h\u00e9 m","signature":"s1"}`, `{"type":"redacted_thinking","data":"d"}`,
		`{"type":"text","text":"one "}`, `{"type":"tool_use","id":"a","name":"f","input":{"x":1}}`,
		`{"type":"thinking","thinking":"","signature":"s2"}`, `{"type":"text","text":"two"}`,
		`{"type":"tool_use","id":"b","name":"f","input":{}}`,
	}
	messagesStream = events(`{"type":"message_start","message":{"model":"served","usage":{"input_tokens":9}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"h\u00e9"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":" m"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s1"}}`,
		`{"type":"content_block_start","index":1,"content_block":`+messagesBlocks[1]+`}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"text_delta","text":"one "}}`,
		`{"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
		`{"type":"content_block_delta","index":3,"delta":{"type":"input_json_delta","partial_json":"{\"x\":1}"}}`,
		`{"type":"content_block_start","index":4,"content_block":`+messagesBlocks[4]+`}`,
		`{"type":"content_block_start","index":5,"content_block":`+messagesBlocks[5]+`}`,
		`{"type":"content_block_start","index":6,"content_block":`+messagesBlocks[6]+`}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":5}}`,
		`{"type":"message_stop"}`)

	responsesItems = []string{
		`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"e1"}`,
		`{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary",` +
			`"content":[{"type":"output_text","text":"one two","annotations":[]}]}`,
		`{"type":"function_call","id":"fc_1","call_id":"a","name":"f","arguments":"{\"x\":1}"}`,
		`{"type":"reasoning","id":"rs_2","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"e2"}`,
		`{"type":"function_call","id":"fc_2","call_id":"b","name":"f","arguments":"{}"}`,
	}
	responsesStream = events(`{"type":"response.created","response":{"model":"served"}}`,
		`{"type":"response.output_item.added","item":{"type":"reasoning","id":"rs_1","encrypted_content":"e"}}`,
		`{"type":"response.output_item.done","item":`+responsesItems[0]+`}`,
		`{"type":"response.output_text.delta","delta":"one two"}`,
		`{"type":"response.output_item.done","item":`+responsesItems[1]+`}`,
		`{"type":"response.output_item.added","output_index":2,`+
			`"item":{"type":"function_call","call_id":"a","name":"f"}}`,
		`{"type":"response.function_call_arguments.delta","output_index":2,"delta":"{\"x\""}`,
		`{"type":"response.output_item.done","output_index":2,"item":`+responsesItems[2]+`}`,
		`{"type":"response.output_item.done","item":`+responsesItems[3]+`}`,
		`{"type":"response.output_item.done","item":`+responsesItems[4]+`}`,
		`{"type":"response.completed","response":{"output":[]}}`)

	providerStreams = map[sdk.Wire]string{
		sdk.WireChat: interleaved, sdk.WireResponses: responsesStream, sdk.WireMessages: messagesStream,
	}
)

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

// followUp is the request of an agent that gives back an answer's text and calls, and nothing else of it.
func followUp(format sdk.Wire, text string, calls ...ToolCall) string {
	var past []object
	for _, c := range calls {
		past = append(past, map[sdk.Wire]object{
			sdk.WireChat:      {"id": c.ID, "function": object{"name": c.Name, "arguments": c.Arguments}},
			sdk.WireResponses: {"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Arguments},
			sdk.WireMessages:  {"type": "tool_use", "id": c.ID, "name": c.Name, "input": asObject(c.Arguments)},
		}[format])
	}
	user, said := object{"role": roleUser, "content": "task"}, object{"role": roleAssistant, "content": text}
	switch format {
	case sdk.WireResponses:
		return string(encode(object{"input": append(append([]object{user, said}, past...), user)}))
	case sdk.WireMessages:
		said["content"] = append([]object{{"type": "text", "text": text}}, past...)
	default:
		said["tool_calls"] = past
	}
	return string(encode(object{"messages": []object{user, said, user}}))
}

// givenBack returns the past answer in a request that was translated from [followUp].
func givenBack(body node) string {
	if messages := body.get("messages").list(); len(messages) > 0 {
		return string(messages[1].get("content"))
	}
	var items []string
	for _, item := range body.get("input").list() {
		if item.get("role").str() != roleUser && !item.get("output").set() {
			items = append(items, string(item))
		}
	}
	return list(items...)
}

func eachPairTo(t *testing.T, targets []sdk.Wire, test func(t *testing.T, from, to sdk.Wire)) {
	for _, to := range targets {
		for _, from := range formats {
			if from != to {
				t.Run(fmt.Sprintf("%s to %s", from, to), func(t *testing.T) { test(t, from, to) })
			}
		}
	}
}

var (
	signing    = []sdk.Wire{sdk.WireResponses, sdk.WireMessages}
	wholeParts = map[sdk.Wire][]string{sdk.WireResponses: responsesItems, sdk.WireMessages: messagesBlocks}
)

func answerDocument(format sdk.Wire, parts ...string) []byte {
	if format == sdk.WireMessages {
		return []byte(`{"type":"message","content":` + list(parts...) + `}`)
	}
	return []byte(`{"output":` + list(parts...) + `}`)
}

func TestAnAnswerGoesBackAsTheProviderGaveIt(t *testing.T) {
	eachPairTo(t, signing, func(t *testing.T, from, to sdk.Wire) {
		for _, streamed := range []bool{true, false} {
			translator := &Translator{}
			r, _ := translateTo(t, translator, from, to, "{}")
			back := (&Request{Wire: from}).Relay()
			if streamed {
				_, out := relayAll(t, r, providerStreams[to])
				back, _, _ = run(&Request{Wire: from}, out)
			} else {
				relay := r.Relay()
				require.Nil(t, relay.Document(answerDocument(to, wholeParts[to]...)))
				require.Nil(t, back.Document(relay.Finish(false)))
			}
			got := back.Answer()
			require.Equal(t, "one two", got.Text)
			require.Equal(t, []ToolCall{{"a", "f", `{"x":1}`}, {"b", "f", "{}"}}, got.ToolCalls)
			_, next := translateTo(t, translator, from, to, followUp(from, got.Text, got.ToolCalls...))
			require.JSONEq(t, list(wholeParts[to]...), givenBack(next))
		}
	})
}

func TestAnAnswerWithoutCallsIsKnownByItsText(t *testing.T) {
	eachPairTo(t, signing, func(t *testing.T, from, to sdk.Wire) {
		parts := map[sdk.Wire][]string{
			sdk.WireResponses: responsesItems[:2],
			sdk.WireMessages:  {messagesBlocks[0], `{"type":"text","text":"one two"}`},
		}[to]
		translator := &Translator{}
		r, _ := translateTo(t, translator, from, to, "{}")
		relay := r.Relay()
		require.Nil(t, relay.Document(answerDocument(to, parts...)))
		relay.Finish(false)
		_, next := translateTo(t, translator, from, to, followUp(from, "one two"))
		require.JSONEq(t, list(parts...), givenBack(next))
		_, next = translateTo(t, translator, from, to, followUp(from, "another"))
		require.Len(t, node(givenBack(next)).list(), 1)
	})
}

func TestWhatTheAgentChangedInAnAnswerStaysChanged(t *testing.T) {
	translator := &Translator{}
	r, _ := translateTo(t, translator, sdk.WireChat, sdk.WireMessages, "{}")
	relayAll(t, r, messagesStream)
	_, next := translateTo(t, translator, sdk.WireChat, sdk.WireMessages,
		followUp(sdk.WireChat, "short", ToolCall{"a", "f", `{"x":2}`}))
	require.JSONEq(t, list(messagesBlocks[0], messagesBlocks[1], `{"type":"text","text":"short"}`,
		`{"type":"tool_use","id":"a","name":"f","input":{"x":2}}`), givenBack(next))
}

func TestReasoningThatIsRefusedIsLeftOutOnRecord(t *testing.T) {
	for to, refusal := range map[sdk.Wire]string{
		sdk.WireMessages: "messages.1.content.0: Invalid `signature` in `thinking` block. " +
			"The block is bound to a different conversation.",
		sdk.WireResponses: "The encrypted content for item rs_1 could not be verified.",
	} {
		translator := &Translator{}
		r, _ := translateTo(t, translator, sdk.WireChat, to, "{}")
		answer, _ := relayAll(t, r, providerStreams[to])
		request := followUp(sdk.WireChat, answer.Text, answer.ToolCalls...)
		r, before := translateTo(t, translator, sdk.WireChat, to, request)
		require.True(t, translator.Learn(r, to, before, &Error{Message: refusal}))
		r, after := translateTo(t, translator, sdk.WireChat, to, request)
		require.NotRegexp(t, `thinking|"reasoning"|fc_1|msg_1`, givenBack(after))
		require.Contains(t, givenBack(after), `"b"`)
		require.Equal(t, []string{"earlier reasoning"}, r.Dropped)
		require.False(t, translator.Learn(r, to, after, &Error{Message: refusal}))
	}
}

func TestAnAnswerThatIsCutInACallSaysSo(t *testing.T) {
	streams := map[sdk.Wire]string{
		sdk.WireChat: deltas("length", `"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"x"}}]`),
		sdk.WireResponses: events(
			`{"type":"response.output_item.added","output_index":0,`+
				`"item":{"type":"function_call","call_id":"a","name":"f"}}`,
			`{"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"x"}`,
			`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`),
		sdk.WireMessages: events(
			`{"type":"content_block_start","index":0,`+
				`"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"x"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`),
	}
	stops := map[sdk.Wire]string{
		sdk.WireChat: "length", sdk.WireResponses: "max_output_tokens", sdk.WireMessages: "max_tokens",
	}
	eachPairTo(t, formats, func(t *testing.T, from, to sdk.Wire) {
		translator := &Translator{}
		r, _ := translateTo(t, translator, from, to, "{}")
		_, out := relayAll(t, r, streams[to])
		got, _ := relayAll(t, &Request{Wire: from}, out)
		require.Equal(t, stops[from], got.Stop)
		require.Equal(t, []ToolCall{{"a", "f", `{"x`}}, got.ToolCalls)
		_, next := translateTo(t, translator, from, to, followUp(from, "", got.ToolCalls...))
		requireValid(t, to, next)
	})
}

func TestTheEndOfACallWaitsForTheWholeAnswer(t *testing.T) {
	eachPairTo(t, signing, func(t *testing.T, from, to sdk.Wire) {
		r, _ := translateTo(t, &Translator{}, from, to, "{}")
		start, _, _ := strings.Cut(providerStreams[to], `"b"`)
		relay, out, _ := run(r, start)
		require.False(t, relay.Finished())
		require.Contains(t, out, `"name":"f"`)
		require.NotContains(t, out, `:1}"`)
	})
}

func TestAMalformedAnswerIsMendedInAHistoryThatIsPassedThrough(t *testing.T) {
	const call = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":%q}}]}`
	r, err := Parse(sdk.WireChat, []byte(`{"messages":`+list(`{"role":"user","content":"task"}`,
		`{"role":"assistant","content":null}`, `{"role":"user","content":"go on"}`, fmt.Sprintf(call, `{"x`))+`}`))
	require.NoError(t, err)
	require.JSONEq(t, list(`{"role":"user","content":"task\n\ngo on"}`, fmt.Sprintf(call, `{"malformed":"{\"x"}`)),
		string(node(new(Translator).PassThrough(r, pins)).get("messages")))
}

func TestToolsInTheInputCount(t *testing.T) {
	r, err := Parse(sdk.WireResponses,
		[]byte(`{"input":[{"type":"additional_tools","tools":[{"type":"custom","name":"f"}]}]}`))
	require.NoError(t, err)
	require.True(t, r.HasTools())
}
