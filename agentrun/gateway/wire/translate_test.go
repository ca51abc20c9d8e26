package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

var pins = Pins{Model: "m", Rules: Rules{MaxTokensField: "max_tokens"}}

func translate(t *testing.T, by *Translator, format sdk.Wire, body string) (*Request, node) {
	r, err := Parse(format, []byte(body))
	require.NoError(t, err)
	out, err := by.Translate(r, sdk.WireChat, pins)
	require.NoError(t, err)
	return r, out
}

const responsesRequest = `{"model":"x","stream":true,"store":false,"include":["reasoning.encrypted_content"],
	"prompt_cache_key":"k",
	"instructions":"rules","max_output_tokens":9,"reasoning":{"effort":"low","summary":"auto"},
		"parallel_tool_calls":false,
	"text":{"verbosity":"low","format":{"type":"json_schema","name":"n","schema":{},"strict":true}},
	"tool_choice":{"type":"custom","name":"patch"},
	"tools":[{"type":"web_search"},{"type":"custom","name":"patch","description":"Edits."},
		{"type":"namespace","name":"mcp__s","description":"S.",
			"tools":[{"type":"function","name":"echo","description":"E.","strict":false,
			"parameters":{"type":"object"}}]}],
	"input":[{"role":"developer","content":"more"},
		{"role":"user","content":[{"type":"input_text","text":"see"},{"type":"input_image","image_url":"data:i"},
			{"type":"input_image","image_url":"https://example.com/i"}]},
		{"type":"reasoning","summary":[{"type":"summary_text","text":"hm"}]},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"ok"}]},
		{"type":"function_call","call_id":"a","namespace":"mcp__s","name":"echo","arguments":"{\"cut"},
		{"type":"custom_tool_call","call_id":"b","name":"patch","input":"+\"x\""},
		{"role":"developer","content":"note"},
		{"type":"custom_tool_call_output","call_id":"b","output":"done"},
		{"type":"function_call_output","call_id":"orphan","output":"stray"}]}`

func TestResponsesToChat(t *testing.T) {
	r, got := translate(t, &Translator{reasoningField: "reasoning"}, sdk.WireResponses, responsesRequest)
	require.JSONEq(t,
		`{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":9,"reasoning_effort":"low",
			"parallel_tool_calls":false,
		"response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{},"strict":true}},
		"tool_choice":{"type":"function","function":{"name":"patch"}},
		"tools":[{"type":"function","function":{"name":"patch","description":"Edits.","parameters":`+freeFormSchema+`}},
			{"type":"function","function":{"name":"mcp__s__echo","description":"S.\n\nE.",
				"parameters":{"type":"object","properties":{}}}}],
		"messages":[{"role":"system","content":"rules\n\nmore"},
			{"role":"user","content":[{"type":"text","text":"see"},{"type":"image_url","image_url":{"url":"data:i"}},
				{"type":"text","text":"[input_image content cannot be shown]"}]},
			{"role":"assistant","content":"ok","reasoning":"hm","tool_calls":[
				{"id":"a","type":"function",
					"function":{"name":"mcp__s__echo","arguments":"{\"malformed\":\"{\\\"cut\"}"}},
				{"id":"b","type":"function","function":{"name":"patch","arguments":"{\"input\":\"+\\\"x\\\"\"}"}}]},
			{"role":"tool","tool_call_id":"b","content":"done"},
				{"role":"tool","tool_call_id":"a","content":"[no result]"},
			{"role":"user","content":"note\n\nstray"}]}`, string(got))
	require.Equal(t, []string{"tool web_search", "text.verbosity", "content input_image"}, r.Dropped)
	require.Equal(t, []string{"patch", "mcp__s.echo"}, r.Summary().Tools)
}

const messagesRequest = `{"model":"x","max_tokens":9,"top_k":5,"temperature":0.5,"metadata":{},
	"thinking":{"type":"adaptive"},"output_config":{"effort":"high"},
	"stop_sequences":["END"],"tool_choice":{"type":"any"},"mcp_servers":[{}],
	"system":[{"type":"text","text":"x-anthropic-billing-header: v"},
		{"type":"text","text":"rules","cache_control":{"type":"ephemeral"}}],
	"tools":[{"type":"web_search_20250305","name":"web_search"},
		{"name":"Read","input_schema":{"type":"object","properties":{"z":{},"a":{}}}}],
	"messages":[{"role":"user","content":"task"},{"role":"system","content":"env"},
		{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"s"},
			{"type":"tool_use","id":"a","name":"Read","input":{"z":1}}]},
		{"role":"user","content":[{"type":"text","text":"go on"},
			{"type":"tool_result","tool_use_id":"a",
				"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AA"}}]}]}]}`

func TestMessagesToChat(t *testing.T) {
	r, got := translate(t, &Translator{}, sdk.WireMessages, messagesRequest)
	require.JSONEq(t,
		`{"model":"m","max_tokens":9,"temperature":0.5,"reasoning_effort":"high","stop":["END"],
			"tool_choice":"required",
		"tools":[{"type":"function","function":{"name":"Read","description":"",
			"parameters":{"type":"object","properties":{"z":{},"a":{}}}}}],
		"messages":[{"role":"system","content":"rules"},{"role":"user","content":"task\n\nenv"},
			{"role":"assistant","content":"",
				"tool_calls":[{"id":"a","type":"function","function":{"name":"Read","arguments":"{\"z\":1}"}}]},
			{"role":"tool","tool_call_id":"a","content":"[the image follows]"},
			{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}},
				{"type":"text","text":"go on"}]}]}`, string(got))
	require.Contains(t, string(got), `{"z":{},"a":{}}`)
	require.Equal(t, Summary{
		Tools: []string{"Read"}, System: "rules\n\nenv", LastUser: "go on", Results: []ToolResult{{CallID: "a"}},
	}, r.Summary())
}

func TestToolNamesFitAndComeBack(t *testing.T) {
	long := strings.Repeat("n", 70)
	var tools []tool
	for _, name := range []toolName{
		{"", "a__b"}, {"a", "b"}, {"", "a.b"}, {"", "a/b"}, {"x", long}, {"y", long}, {"", "é"},
	} {
		tools = append(tools, tool{name: name})
	}
	names := nameTools(tools)
	for _, offered := range tools {
		flat := names.flat(offered.name)
		require.Regexp(t, `^[a-zA-Z0-9_-]{1,64}$`, flat)
		require.Equal(t, offered.name, names.tool(flat).name)
	}
	require.Equal(t, "a__b", names.flat(tools[0].name))
}

func TestWhatTheProviderSaidOfItsReasoningGoesBack(t *testing.T) {
	const call = `"tool_calls":[{"index":0,"id":"a","function":{"name":"Read","arguments":"{}"}}]`
	for want, chunks := range map[string][]string{
		`"reasoning_content":"hm"`: {`"reasoning_content":"",` + call},
		`"reasoning":"hm"`:         {`"reasoning":"hm",` + call},
		`"reasoning_details":[{"index":0,"signature":"s","text":"hm","type":"reasoning.text"},` +
			`{"data":"d","type":"reasoning.encrypted"}]`: {
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"h"}]`,
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"s"},` +
				`{"type":"reasoning.encrypted","data":"d"}],` + call,
		},
		`"extra_content":{"s":1}`: {strings.Replace(call, `"index"`, `"extra_content":{"s":1},"index"`, 1)},
	} {
		translator := &Translator{}
		r, _ := translate(t, translator, sdk.WireMessages, "{}")
		relayAll(t, r, deltas("tool_calls", chunks...))
		_, got := translate(t, translator, sdk.WireMessages, messagesRequest)
		require.Contains(t, string(got), want)
	}
}

func TestLearnsFromARefusal(t *testing.T) {
	for refusal, changed := range map[string]string{
		"'max_tokens' is too large: 32000":                  `"max_tokens"`,
		"this model does not support this tool_choice":      `"tool_choice"`,
		"image input is not supported":                      `"image_url"`,
		"The `reasoning_content` must be passed back to us": `"reasoning_content"`,
	} {
		translator := &Translator{}
		r, before := translate(t, translator, sdk.WireMessages, messagesRequest)
		require.False(t, translator.Learn(r, sdk.WireChat, before, &Error{Message: "response_format is unknown"}))
		require.True(t, translator.Learn(r, sdk.WireChat, before, &Error{Message: refusal}))
		_, after := translate(t, translator, sdk.WireMessages, messagesRequest)
		require.NotEqual(t, strings.Contains(string(before), changed), strings.Contains(string(after), changed),
			refusal)
	}
}

func TestPassThrough(t *testing.T) {
	limit := Pins{
		Model: "m", MaxOutputTokens: new(int64(2000)), ReasoningEffort: "low",
		Rules: Rules{MaxTokensField: "max_tokens"},
	}
	for _, c := range []struct {
		format   sdk.Wire
		pins     Pins
		in, want string
	}{
		{sdk.WireChat, pins, `{"seed":1,"Model":"x","models":["y"],"plugins":[{"id":"web"}],"web_search_options":{},` +
			`"tools":[{"type":"browser_search"}],"tool_choice":"required"}`,
			`{"model":"m","seed":1}`},
		{sdk.WireChat, limit,
			`{"stream":true,"stream_options":{"x":1},"max_completion_tokens":5,"reasoning":{"max_tokens":5,` +
				`"exclude":true}}`,
			`{"model":"m","stream":true,"stream_options":{"x":1,"include_usage":true},` +
				`"max_tokens":2000,"reasoning":{"effort":"low","exclude":true}}`},
		{sdk.WireResponses, pins, `{"tool_choice":{"type":"web_search"},"background":true,
			"tools":[{"type":"web_search"},{"type":"mcp"},{"type":"tool_search"},{"type":"shell"},
				{"type":"tool_search","execution":"client"},
				{"type":"namespace","tools":[{"type":"mcp"},{"type":"custom"}]}],
			"input":[{"role":"user"},{"type":"additional_tools","tools":[{"type":"web_search"}]}]}`,
			`{"model":"m","tools":[{"type":"tool_search","execution":"client"},{"type":"namespace",` +
				`"tools":[{"type":"custom"}]}],"input":[{"role":"user"},{"type":"additional_tools","tools":[]}]}`},
		{sdk.WireMessages, pins, `{"mcp_servers":[],"tool_choice":{"type":"tool","name":"w"},` +
			`"tools":[{"type":"web_fetch_20250910","name":"w"},{"name":"Read"},{"type":"bash_20250124"}]}`,
			`{"model":"m","tools":[{"name":"Read"},{"type":"bash_20250124"}]}`},
		{sdk.WireMessages, limit, `{"max_tokens":9000,"thinking":{"type":"enabled","budget_tokens":8000}}`,
			`{"model":"m","max_tokens":2000,"thinking":{"type":"enabled","budget_tokens":1999},` +
				`"output_config":{"effort":"low"}}`},
	} {
		r, err := Parse(c.format, []byte(c.in))
		require.NoError(t, err)
		require.JSONEq(t, c.want, string(new(Translator).PassThrough(r, c.pins)))
	}
}

func TestAProviderIsGivenNoAddressToFetch(t *testing.T) {
	const kept = `{"type":"text","text":"see https://a.example/fix.patch"},` +
		`{"type":"image_url","image_url":{"url":"data:image/png;base64,AA"}},` +
		`{"type":"file","file":{"file_data":"AAAA"}},{"type":"tool_use","input":{"source":{"url":"https://a.example"}}}`
	note := func(kind, of string) string {
		return `{"type":"` + kind + `","text":"[` + of + ` content cannot be shown]"}`
	}
	for _, c := range []struct {
		format             sdk.Wire
		around, part, want string
	}{
		{
			sdk.WireChat, `"messages":[{"content":"hello"},{"content":[PARTS]}]`,
			`{"type":"image_url","image_url":{"url":"https://a.example/x"}}`, note("text", "image_url"),
		},
		{
			sdk.WireChat, `"messages":[{"content":[PARTS]}]`,
			`{"type":"file","file":{"file_data":"https://a.example/x"}}`, note("text", "file"),
		},
		{
			sdk.WireResponses, `"input":[{"content":[PARTS]}]`,
			`{"type":"input_file","file_url":"https://a.example/x"}`, note("input_text", "input_file"),
		},
		{
			sdk.WireResponses, `"input":[{"output":[PARTS],"tools":[]}]`,
			`{"type":"input_image","image_url":"https://a.example/x"}`, note("input_text", "input_image"),
		},
		{
			sdk.WireMessages, `"messages":[{"content":[{"type":"tool_result","content":[PARTS]}]}]`,
			`{"type":"document","source":{"url":"https://a.example/x"}}`, note("text", "document"),
		},
		{
			sdk.WireMessages, `"messages":[{"content":[{"source":{"content":[PARTS]}}]}]`,
			`{"type":"image","source":{"\u0075rl":"https://a.example/x"}}`, note("text", "image"),
		},
	} {
		r, err := Parse(c.format, []byte("{"+strings.Replace(c.around, "PARTS", kept+","+c.part, 1)+"}"))
		require.NoError(t, err)
		require.JSONEq(t, `{"model":"m",`+strings.Replace(c.around, "PARTS", kept+","+c.want, 1)+"}",
			string(new(Translator).PassThrough(r, pins)))
		require.Len(t, r.Dropped, 1)
	}
}

func TestASubagentsTaskReachesTheModel(t *testing.T) {
	_, out := translate(t, &Translator{}, sdk.WireResponses,
		`{"input":[{"type":"agent_message","content":[{"type":"encrypted_content","encrypted_content":"find `+
			`the callers"}]}]}`)
	require.Contains(t, string(out), "find the callers")
}
