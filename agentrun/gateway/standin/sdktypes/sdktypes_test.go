package sdktypes

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway/scripted"
	"assay/agentrun/gateway/standin"
	"assay/plugins/slow"
)

const schema = `{"type":"object","properties":{"path":{"type":"string"}}}`

var openings = map[standin.Wire]string{
	standin.Chat: `{"messages":[{"role":"user","content":"Go."}],
		"tools":[{"type":"function","function":{"name":"read","parameters":` + schema + `}}]}`,
	standin.Responses: `{"input":[{"role":"user","content":"Go."}],"store":false,
		"reasoning":{"effort":"low","summary":"auto"},"tools":[
		{"type":"function","name":"read","strict":false,"parameters":` + schema + `},{"type":"custom","name":"patch"},
		{"type":"namespace","name":"mcp","description":"More.","tools":[{"type":"function","name":"echo"}]}]}`,
	standin.Messages: `{"messages":[{"role":"user","content":"Go."}],"max_tokens":4096,
		"cache_control":{"type":"ephemeral"},"thinking":{"type":"adaptive","display":"summarized"},
		"tools":[{"name":"read","input_schema":` + schema + `}]}`,
}

// callEveryTool makes replies that have each kind of content.
func callEveryTool(r scripted.Request) scripted.Answer {
	answer := scripted.Answer{Text: "On it.", Reasoning: "Which file?"}
	for _, name := range r.ToolNames() {
		answer.Calls = append(answer.Calls, scripted.Call{Tool: name, Arguments: object{"input": "a.go"}})
	}
	return answer
}

// converse asks for a document, gives it back with the results of its calls, and asks for a stream.
func converse(t *testing.T, p standin.Provider, path string) *standin.Server {
	s, wire := standin.New(p, &scripted.Model{Script: callEveryTool}), p.Routes[path]
	request := gjson.Parse(openings[wire]).Value().(object)
	request["model"] = p.Models[0].ID
	if p.Name == "azure" && wire == standin.Chat {
		request["reasoning_effort"] = "none"
	}
	post := func() gjson.Result {
		body, err := json.Marshal(request)
		require.NoError(t, err)
		r, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(string(body))), httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer "+standin.Key)
		if p.Name == "anthropic" {
			r.Header = http.Header{"X-Api-Key": {standin.Key}, "Anthropic-Version": {"2023-06-01"}}
		}
		s.ServeHTTP(w, r)
		require.Empty(t, s.Refused(), p.Name)
		return gjson.Parse(w.Body.String())
	}
	reply := post()
	add := func(field string, values ...any) { request[field] = append(request[field].([]any), values...) }
	switch wire {
	case standin.Chat:
		message := reply.Get("choices.0.message").Value().(object)
		delete(message, "annotations")
		add("messages", message)
		for _, id := range reply.Get("choices.0.message.tool_calls.#.id").Array() {
			add("messages", object{"role": "tool", "tool_call_id": id.Str, "content": "ok"})
		}
		request["stream_options"] = object{"include_usage": true}
	case standin.Responses:
		add("input", reply.Get("output").Value().([]any)...)
		for _, call := range reply.Get("output.#(call_id)#").Array() {
			add("input",
				object{"type": call.Get("type").Str + "_output", "call_id": call.Get("call_id").Str, "output": "ok"})
		}
	case standin.Messages:
		result := object{"type": "tool_result", "tool_use_id": reply.Get(`content.#(type=="tool_use").id`).Str}
		add("messages", object{"role": "assistant", "content": reply.Get("content").Value()},
			object{"role": "user", "content": []any{result}})
	}
	request["stream"] = true
	post()
	require.NotZero(t, s.Accepted()[1].Request.ToolResults())
	require.Empty(t, s.Forgetful())
	return s
}

func TestStandinsKeepToThePublishedTypes(t *testing.T) {
	slow.Test(t)
	var servers []*standin.Server
	for _, p := range []standin.Provider{
		standin.OpenAI(), standin.Azure(), standin.Anthropic(), standin.Gemini(), standin.Groq(),
		standin.DeepSeek(), standin.Together(), standin.OpenRouter(),
	} {
		for path := range p.Routes {
			servers = append(servers, converse(t, p, path))
		}
	}
	list := func(p standin.Provider, name, path string) Document {
		data, err := json.Marshal(p.List(p.Models))
		require.NoError(t, err)
		return Document{open(name), []byte(gjson.GetBytes(data, path).Raw)}
	}
	documents := append(Documents(t, servers...),
		list(standin.Groq(), "groq.types:ModelListResponse", "@this"),
		list(standin.OpenAI(), "openai.types:Model", "data.0"),
		list(standin.OpenRouter(), openRouter+"ModelsListResponse", "@this"),
		list(standin.Anthropic(), "anthropic.types:ModelInfo", "data.0"))

	// Loading the types is slow, so the same run shows that the check can fail. Each document has one flaw.
	const input = `{"model":"m","input":[`
	flawed := map[string]Document{
		"max_tokens: Input should be a valid integer": {messages.request,
			[]byte(`{"model":"m","messages":[],"max_tokens":"1"}`)},
		"tools.0.ToolParam.input_schema: Field required": {
			messages.request, []byte(`{"model":"m","messages":[],"max_tokens":1,"tools":[{"name":"a"}]}`),
		},
		"surprise: Extra inputs": {responses.request, []byte(input + `{"role":"user","content":"a","surprise":1}]}`)},
		"call_id: Field required": {
			responses.request, []byte(input + `{"type":"function_call","name":"a","arguments":"{}"}]}`),
		},
		"created: Field required": {chat.event,
			[]byte(`{"id":"a","object":"chat.completion.chunk","model":"m","choices":[]}`)},
		"unrecognized type": {open(openRouter + "StreamEvents"), []byte(`{"type":"response.surprise"}`)},
	}
	for _, d := range flawed {
		documents = append(documents, d)
	}
	flaws := Flaws(t, documents...)
	for words := range flawed {
		i := slices.IndexFunc(flaws, func(flaw string) bool { return strings.Contains(flaw, words) })
		if assert.GreaterOrEqual(t, i, 0, "not found: %s", words) {
			flaws = slices.Delete(flaws, i, i+1)
		}
	}
	assert.Empty(t, strings.Join(flaws, "\n"))
}
