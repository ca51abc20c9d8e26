package gateway_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/scripted"
	"assay/agentrun/gateway/standin"
	"assay/plugins/sdk"
)

// A smallAgent keeps a history in one format, as the CLIs do: it sends back all that it was given.
type smallAgent struct {
	format  sdk.Wire
	stream  bool
	history []string
}

// heard is an answer as the agent read it.
type heard struct {
	text  string
	calls []struct{ id, arguments string }
}

func (h *heard) call(id, arguments string) {
	h.calls = append(h.calls, struct{ id, arguments string }{id, arguments})
}

func (a *smallAgent) add(format string, args ...any) {
	a.history = append(a.history, fmt.Sprintf(format, args...))
}

func (a *smallAgent) request() string {
	const schema = `{"type":"object","properties":{"cmd":{"type":"string"},"wait":{"type":"number"}},` +
		`"required":["cmd"]}`
	return fmt.Sprintf(map[sdk.Wire]string{
		sdk.WireChat: `{"stream":%t,"temperature":0,"reasoning_effort":"medium","stop":"END",` +
			`"tools":[{"type":"function","function":{"name":"sh","parameters":%s}}],` +
			`"messages":[{"role":"system","content":"rules"},%s]}`,
		sdk.WireResponses: `{"stream":%t,"store":false,"reasoning":{"effort":"medium"},"text":{"verbosity":"low"},` +
			`"tools":[{"type":"function","name":"sh","parameters":%s}],"instructions":"rules","input":[%s]}`,
		sdk.WireMessages: `{"stream":%t,"max_tokens":32000,"thinking":{"type":"adaptive"},` +
			`"output_config":{"effort":"high"},` +
			`"tools":[{"name":"sh","input_schema":%s}],"system":"rules","messages":[%s]}`,
	}[a.format], a.stream, schema, strings.Join(a.history, ","))
}

// read takes an answer into the history, and replies to it.
func (a *smallAgent) read(reply string) (h heard) {
	events := []gjson.Result{gjson.Parse(reply)}
	if a.stream {
		events = nil
		for line := range strings.Lines(reply) {
			if data, ok := strings.CutPrefix(line, "data: "); ok {
				events = append(events, gjson.Parse(data))
			}
		}
	}
	result := `{"role":"tool","tool_call_id":%q,"content":"ok"}`
	switch a.format {
	case sdk.WireChat:
		h = a.readChat(events)
	case sdk.WireResponses:
		h, result = a.readResponses(events), `{"type":"function_call_output","call_id":%q,"output":"ok"}`
	default:
		h = a.readMessages(events)
		result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"ok"}]}`
	}
	for _, call := range h.calls {
		a.add(result, call.id)
	}
	if len(h.calls) == 0 {
		a.add(`{"role":"user","content":"go on"}`)
	}
	return h
}

func (a *smallAgent) readChat(events []gjson.Result) (h heard) {
	for _, e := range events {
		m := e.Get("choices.0.delta")
		if !a.stream {
			m = e.Get("choices.0.message")
		}
		h.text += m.Get("content").Str
		for _, call := range m.Get("tool_calls").Array() {
			at := int(call.Get("index").Int())
			if id := call.Get("id").Str; id != "" {
				at = len(h.calls)
				h.call(id, "")
			}
			h.calls[at].arguments += call.Get("function.arguments").Str
		}
	}
	var calls []string
	for _, c := range h.calls {
		calls = append(calls, fmt.Sprintf(
			`{"id":%q,"type":"function","function":{"name":"sh","arguments":%q}}`, c.id, c.arguments))
	}
	a.add(`{"role":"assistant","content":%q,"tool_calls":[%s]}`, h.text, strings.Join(calls, ","))
	return h
}

func (a *smallAgent) readResponses(events []gjson.Result) (h heard) {
	items := events[0].Get("output").Array()
	for _, e := range events {
		if e.Get("type").Str == "response.output_item.done" {
			items = append(items, e.Get("item"))
		}
	}
	for _, item := range items {
		a.add("%s", item.Raw)
		h.text += item.Get("content.0.text").Str
		if item.Get("call_id").Exists() {
			h.call(item.Get("call_id").Str, item.Get("arguments").Str)
		}
	}
	return h
}

func (a *smallAgent) readMessages(events []gjson.Result) (h heard) {
	var blocks []map[string]string
	merge := func(part gjson.Result) {
		for name, value := range part.Map() {
			if last := blocks[len(blocks)-1]; name != "type" || last[name] == "" {
				last[name] += value.String()
			}
		}
	}
	for _, e := range events {
		for _, block := range append(e.Get("content").Array(), e.Get("content_block").Array()...) {
			blocks = append(blocks, map[string]string{})
			merge(block)
		}
		if e.Get("type").Str == "content_block_delta" {
			merge(e.Get("delta"))
		}
	}
	var content []string
	for _, b := range blocks {
		block, _ := json.Marshal(b)
		h.text += b["text"]
		if b["type"] == "tool_use" {
			input := cmp.Or(b["partial_json"], b["input"])
			h.call(b["id"], input)
			if !gjson.Valid(input) {
				input = "{}"
			}
			block = fmt.Appendf(nil, `{"type":"tool_use","id":%q,"name":"sh","input":%s}`, b["id"], input)
		}
		content = append(content, string(block))
	}
	a.add(`{"role":"assistant","content":[%s]}`, strings.Join(content, ","))
	return h
}

// Each step's answer must reach the agent, and leave a history that the provider takes at the next step.
func TestEveryPairSatisfiesTheStrictProviders(t *testing.T) {
	const first, second, cut = `{"cmd":"cat \"é\""}`, `{"cmd":"ls"}`, `{"cmd":"l`
	call := func(arguments string) scripted.Call {
		return scripted.Call{Tool: "sh", Arguments: json.RawMessage(arguments)}
	}
	for _, p := range []struct {
		provider standin.Provider
		format   sdk.Wire
		models   []string
	}{
		{standin.Anthropic(), sdk.WireMessages, []string{"claude-sonnet-5", "claude-sonnet-4-6", "claude-haiku-4-5"}},
		{standin.OpenAI(), sdk.WireResponses, []string{"gpt-6-sol", "gpt-5.5-pro", "gpt-4.1"}},
		{standin.Azure(), sdk.WireResponses, []string{"coder"}},
		{standin.OpenRouter(), sdk.WireChat, nil}, {standin.Gemini(), sdk.WireChat, nil},
		{standin.Groq(), sdk.WireChat, nil}, {standin.DeepSeek(), sdk.WireChat, nil},
		{standin.Together(), sdk.WireChat, nil},
	} {
		steps := []scripted.Answer{
			{Reasoning: "hm", Text: "I look.", Calls: []scripted.Call{call(first), call(second)}},
			{},
			{Reasoning: "so", Text: "Found it."},
			{Reasoning: "and", Calls: []scripted.Call{call(cut)}},
			{Text: "Done."},
		}
		if p.format == sdk.WireMessages {
			// Its arguments are a value, which cannot be malformed.
			steps[3].Calls[0] = call(second)
		}
		if p.models == nil {
			p.models = []string{p.provider.Models[0].ID}
		}
		others := slices.DeleteFunc(slices.Clone(allWires), func(w sdk.Wire) bool { return w == p.format })
		for _, model := range p.models {
			for _, format := range others {
				for _, stream := range []bool{true, false} {
					t.Run(fmt.Sprintf("%s/%s/%s/stream=%t", p.provider.Name, model, format, stream),
						func(t *testing.T) {
							converse(t, p.provider, p.format, model, &smallAgent{format: format, stream: stream}, steps)
						})
				}
			}
		}
	}
}

func converse(t *testing.T, p standin.Provider, to sdk.Wire, model string, agent *smallAgent, steps []scripted.Answer) {
	script := &scripted.Model{}
	next := make(chan scripted.Answer, 1)
	script.Script = func(scripted.Request) scripted.Answer { return <-next }
	server := standin.New(p, script)
	r := newRig(t, server, func(o *gateway.Options) {
		o.BaseURL = strings.TrimSuffix(o.BaseURL, "/v1/") + p.Base
		o.Key, o.Model, o.Dialect, o.Wires = standin.Key, model, gateway.Dialect(p.Name), []sdk.Wire{to}
	})
	agent.add(`{"role":"user","content":"task"}`)
	for i, step := range steps {
		next <- step
		status, reply := r.post(agent.format, agent.request())
		require.Equal(t, http.StatusOK, status, "step %d: %s", i, reply)
		h := agent.read(reply)
		require.Equal(t, step.Text, h.text)
		require.Len(t, h.calls, len(step.Calls))
		for j, call := range step.Calls {
			want := string(call.Arguments.(json.RawMessage))
			if agent.format == sdk.WireMessages && !agent.stream && !gjson.Valid(want) {
				want = "{}"
			}
			require.Equal(t, want, h.calls[j].arguments)
		}
	}
	require.Empty(t, server.Forgetful())
	// A refusal can only be of a setting, which the gateway learns at the first call.
	for _, refused := range server.Refused() {
		require.Less(t, refused.Number, server.Accepted()[0].Number, refused.Cause)
	}
	var counted scripted.Usage
	for _, call := range r.recorded() {
		require.NotContains(t, call.Dropped, "earlier reasoning")
		counted.Input, counted.Output = counted.Input+*call.TokensInput, counted.Output+*call.TokensOutput
		if call.TokensCacheRead != nil {
			counted.Cached += *call.TokensCacheRead
		}
	}
	billed := server.Totals()
	billed.Reasoning = 0
	require.Equal(t, billed, counted)
	if to != sdk.WireChat {
		require.Positive(t, counted.Cached)
	}
}
