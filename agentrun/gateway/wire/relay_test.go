package wire

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func unchanged(s string) string { return s }

// deltas is a stream of Chat Completions.
func deltas(finish string, chunks ...string) (stream string) {
	for _, chunk := range chunks {
		stream += `data: {"model":"served","choices":[{"delta":{` + chunk + "}}]}\n\n"
	}
	return stream + `data: {"choices":[{"delta":{},"finish_reason":"` + finish +
		`"}],"usage":{"prompt_tokens":1000,"completion_tokens":50,` +
		`"prompt_tokens_details":{"cached_tokens":900}}}` + "\n\ndata: [DONE]\n\n"
}

func run(r *Request, stream string) (relay *Relay, out string, failure *Error) {
	relay = r.Relay()
	for event, err := range Events(strings.NewReader(stream), 1<<20, unchanged) {
		if err != nil || relay.Over() {
			break
		}
		more, failure := relay.Event(event)
		if failure != nil {
			return relay, out, failure
		}
		out += string(more)
	}
	if relay.Finished() {
		out += string(relay.Finish(true))
	}
	return relay, out, nil
}

func relayAll(t *testing.T, r *Request, stream string) (Answer, string) {
	relay, out, failure := run(r, stream)
	require.Nil(t, failure)
	require.True(t, relay.Finished())
	return relay.Answer(), out
}

func kinds(stream string) (kinds []string) {
	for event := range Events(strings.NewReader(stream), 1<<20, unchanged) {
		kinds = append(kinds, strings.TrimPrefix(node(event.Data).get("type").str(), "response."))
	}
	return kinds
}

var interleaved = deltas("stop", `"reasoning_content":"hm","reasoning":"hm"`, `"content":"h"`, `"content":"i"`,
	`"tool_calls":[{"index":0,"id":"a","function":{"name":"mcp__s__echo","arguments":"{\"a\""}}]`,
	`"tool_calls":[{"index":1,"id":"b","function":{"name":"patch","arguments":"{\"input\":\"+\\"}}]`,
	`"tool_calls":[{"index":0,"function":{"arguments":":1}"}},{"index":1,"function":{"arguments":"n\"}"}}]`)

func TestChatToResponses(t *testing.T) {
	r, _ := translate(t, &Translator{}, sdk.WireResponses, responsesRequest)
	answer, out := relayAll(t, r, interleaved)
	require.Equal(t, []ToolCall{{"a", "mcp__s.echo", `{"a":1}`}, {"b", "patch", "+\n"}}, answer.ToolCalls)
	require.Equal(t, strings.Fields(`created
		output_item.added reasoning_summary_part.added reasoning_summary_text.delta
		reasoning_summary_text.done reasoning_summary_part.done output_item.done
		output_item.added content_part.added output_text.delta output_text.delta
		output_text.done content_part.done output_item.done
		output_item.added function_call_arguments.delta in_progress in_progress function_call_arguments.delta
		function_call_arguments.done output_item.done
		output_item.added custom_tool_call_input.delta custom_tool_call_input.done output_item.done completed`),
		kinds(out))
	require.Contains(t, out, `"name":"echo","namespace":"mcp__s"`)
	readBack, _ := relayAll(t, &Request{Wire: sdk.WireResponses}, out)
	answer.ID, answer.Stop, answer.Usage.Reasoning = readBack.ID, "completed", new(int64(0))
	require.Equal(t, answer, readBack)
}

func TestChatToMessages(t *testing.T) {
	r, _ := translate(t, &Translator{}, sdk.WireMessages, "{}")
	answer, out := relayAll(t, r, interleaved)
	require.Equal(t, "message_start start delta delta stop start delta delta stop start delta ping ping delta stop "+
		"start delta stop message_delta message_stop",
		strings.ReplaceAll(strings.Join(kinds(out), " "), "content_block_", ""))
	require.Contains(t, out, `"stop_reason":"tool_use"`)
	require.Contains(t, out, `"cache_read_input_tokens":900,"input_tokens":100,`)
	readBack, _ := relayAll(t, &Request{Wire: sdk.WireMessages}, out)
	answer.ID, answer.Stop, answer.Usage.CacheWrite = readBack.ID, "tool_use", new(int64(0))
	require.Equal(t, answer, readBack)
}

func TestAnUnstreamedAnswerIsTranslated(t *testing.T) {
	for _, format := range []sdk.Wire{sdk.WireResponses, sdk.WireMessages} {
		r, _ := translate(t, &Translator{}, format, "{}")
		relay := r.Relay()
		require.Nil(t, relay.Document([]byte(`{"model":"served","choices":[{"message":{"content":"hi","reasoning":"hm",
			"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"x":1}}},
				{"id":"b","function":{"name":"f"}}]}}]}`)))
		back := (&Request{Wire: format}).Relay()
		require.Nil(t, back.Document(relay.Finish(false)))
		got := back.Answer()
		require.Equal(t, Answer{
			Model: "served", ID: got.ID, Stop: got.Stop, Text: "hi", Reasoning: "hm",
			ToolCalls: []ToolCall{{"a", "f", `{"x":1}`}, {"b", "f", "{}"}},
		}, got)
	}
}

func TestStopReasons(t *testing.T) {
	for finish, want := range map[string][2]string{
		"stop":           {"event: response.completed", `"stop_reason":"end_turn"`},
		"length":         {`"incomplete_details":{"reason":"max_output_tokens"}`, `"stop_reason":"max_tokens"`},
		"content_filter": {"event: response.incomplete", `"stop_reason":"refusal"`},
	} {
		for i, format := range []sdk.Wire{sdk.WireResponses, sdk.WireMessages} {
			r, _ := translate(t, &Translator{}, format, "{}")
			_, out := relayAll(t, r, deltas(finish, `"content":"x"`))
			require.Contains(t, out, want[i])
		}
	}
}

func TestCallsAreToldApartWithoutIndexOrID(t *testing.T) {
	for _, head := range []string{`"index":0,`, `"index":0,"id":"same",`, ``} {
		r, _ := translate(t, &Translator{}, sdk.WireMessages, "{}")
		answer, _ := relayAll(t, r, deltas("stop",
			`"tool_calls":[{`+head+`"function":{"name":"f","arguments":"{\"n\":"}}]`,
			`"tool_calls":[{`+head+`"function":{"name":"f","arguments":"1}"}}]`,
			`"tool_calls":[{`+head+`"function":{"name":"g","arguments":"{}"}}]`))
		require.Len(t, answer.ToolCalls, 2, head)
		first, second := answer.ToolCalls[0], answer.ToolCalls[1]
		require.Equal(t, []string{"f", `{"n":1}`, "g", "{}"}, []string{
			first.Name, first.Arguments, second.Name, second.Arguments,
		})
		require.NotEqual(t, first.ID, second.ID)
	}
}

func TestToolSearch(t *testing.T) {
	r, body := translate(t, &Translator{}, sdk.WireResponses,
		`{"tools":[{"type":"tool_search","execution":"client"}],"input":[
		{"type":"tool_search_call","call_id":"a","arguments":{"query":"q"}},
		{"type":"tool_search_output","call_id":"a",
			"tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"f"}]}]}]}`)
	require.Equal(t, "n__f", body.get("tools").list()[1].get("function", "name").str())
	require.Equal(t, "Tools now available: n__f", body.get("messages").list()[1].get("content").str())
	_, out := relayAll(t, r,
		deltas("stop", `"tool_calls":[{"id":"b","function":{"name":"tool_search","arguments":"{\"query\":\n\"r\"}"}}]`))
	require.Contains(t, out, `"arguments":{"query":"r"},"call_id":"b","execution":"client"`)
}

func TestFreeFormText(t *testing.T) {
	for _, arguments := range []string{`{"input":"a\nb","other":"x"}`, `{"patch":"a\nb"}`, `"a\nb"`, "a\nb"} {
		require.Equal(t, "a\nb", freeFormText(arguments))
	}
}

func TestUsageIsCountedOneWay(t *testing.T) {
	want := Usage{
		Input: new(int64(1000)), Output: new(int64(50)), CacheRead: new(int64(900)), Reasoning: new(int64(10)),
	}
	const standard = `"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050,` +
		`"completion_tokens_details":{"reasoning_tokens":10}`
	const cached = `,"prompt_tokens_details":{"cached_tokens":900}`
	usageOf := func(format sdk.Wire, events ...string) Usage {
		relay, _, failure := run(&Request{Wire: format}, "data: "+strings.Join(events, "\n\ndata: "))
		require.Nil(t, failure)
		return relay.Answer().Usage
	}
	for name, event := range map[string]string{
		"OpenAI":   `{"usage":{` + standard + cached + `}}`,
		"DeepSeek": `{"usage":{` + standard + `,"prompt_cache_hit_tokens":900,"prompt_cache_miss_tokens":100}}`,
		"Groq":     `{"usage":null,"x_groq":{"usage":{` + standard + cached + `}}}`,
		"flat": `{"usage":{"prompt_tokens":1000,"completion_tokens":50,"cached_tokens":900,` +
			`"reasoning_tokens":10}}`,
		"reasoning apart": `{"usage":{` + strings.Replace(standard, ":50", ":40", 1) + cached + `}}`,
	} {
		// Running totals come before it, and zeros after.
		require.Equal(t, want, usageOf(sdk.WireChat, `{"usage":{"prompt_tokens":1000,"completion_tokens":1}}`, event,
			`{"usage":{"prompt_tokens":0,"completion_tokens":0}}`), name)
	}

	const start = `{"type":"message_start","message":{"usage":{"input_tokens":70,"cache_read_input_tokens":900,` +
		`"cache_creation_input_tokens":30,"output_tokens":1}}}`
	require.Equal(t, Usage{}, usageOf(sdk.WireMessages, start))
	require.Equal(t, Usage{
		Input: want.Input, Output: want.Output, CacheRead: want.CacheRead, CacheWrite: new(int64(30)),
	},
		usageOf(sdk.WireMessages, start, `{"type":"message_delta","usage":{"input_tokens":0,"output_tokens":50}}`))

	require.Equal(t, Usage{}, usageOf(sdk.WireChat, `{"usage":{"prompt_tokens":-1,"completion_tokens":"many"}}`))
	require.Equal(t, new(2.25), usageOf(sdk.WireChat,
		`{"usage":{`+standard+`,"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":2}}}`).CostUSD)
	require.Equal(t, new(0.25), usageOf(sdk.WireChat,
		`{"usage":{`+standard+`,"cost":0.25,"cost_details":{"upstream_inference_cost":2}}}`).CostUSD)
}

var failedStreams = map[string]int{
	`data: {"error":{"code":429,"message":"m"}}`:                                       429,
	`data: {"error":"m"}`:                                                              502,
	`error: {"code":400,"message":"m"}`:                                                400,
	`data: {"x_groq":{"error":"m"}}`:                                                   502,
	`data: {"choices":[{"finish_reason":"insufficient_system_resource"}]}`:             502,
	`data: {"type":"error","error":{"type":"rate_limit_error","message":"m"}}`:         429,
	`data: {"type":"error","code":"invalid_prompt","message":"m"}`:                     400,
	`data: {"type":"response.failed","response":{"error":{"code":"invalid_api_key"}}}`: 401,
	`data: {"choices":[{"del`:                                                          502,
}

func TestErrorsInAStream(t *testing.T) {
	for stream, status := range failedStreams {
		_, out, failure := run(&Request{Wire: sdk.WireChat}, ": waiting\n\n"+stream+"\n\n")
		require.Empty(t, out)
		require.Equal(t, status, failure.Status, stream)
	}
}

func TestOverflow(t *testing.T) {
	for body, want := range map[string]bool{
		`{"error":{"code":"context_length_exceeded"}}`:                                                    true,
		`{"object":"error","message":"This model's maximum context length is 4096 tokens."}`:              true,
		`{"error":{"type":"exceed_context_size_error"}}`:                                                  true,
		`{"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`:                                true,
		`{"error":{"message":"Provider returned error","metadata":{"raw":"exceeds the context window"}}}`: true,
		"`inputs` tokens + `max_new_tokens` must be <= 4097":                                              true,
		`{"error":"context deadline exceeded"}`:                                                           false,
		`{"error":"Rate limit exceeded: too many tokens"}`:                                                false,
	} {
		require.Equal(t, want, ReadError(400, []byte(body)).Overflow(), body)
	}
}

func TestEvents(t *testing.T) {
	read := func(r io.Reader) (data []string, err error) {
		for event, err := range Events(r, 50, unchanged) {
			if err != nil {
				return data, err
			}
			data = append(data, string(event.Data))
		}
		return data, nil
	}
	data, err := read(
		iotest.OneByteReader(strings.NewReader(": hi\r\n\r\nevent: e\r\ndata:[1,\r\ndata:2]\r\n\r\ndata: {}")))
	require.NoError(t, err)
	require.Equal(t, []string{"", "[1,\n2]", "{}"}, data)

	data, err = read(strings.NewReader(`data: {"cut`))
	require.NoError(t, err)
	require.Empty(t, data)

	for _, long := range []string{strings.Repeat("x", 60), strings.Repeat("data: x\n", 10)} {
		_, err = read(strings.NewReader(long))
		require.Error(t, err)
	}
}
