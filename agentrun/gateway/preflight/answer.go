package preflight

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"math"

	"github.com/tidwall/gjson"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

// An answer is the model's turn, as an agent reads it from the stream.
type answer struct {
	text string
	// turn gives it back, and results answer its calls.
	turn, results []object
	// malformed has the arguments of a call that are no JSON object.
	malformed string
}

func (a *answer) checkArguments(name, arguments string) {
	if !gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject() {
		a.malformed = name + "(" + arguments + ")"
	}
}

func (r request) read(stream io.Reader) answer {
	var events []gjson.Result
	for event := range wire.Events(stream, math.MaxInt, func(line string) string { return line }) {
		events = append(events, gjson.ParseBytes(event.Data))
	}
	switch r.Wire {
	case sdk.WireResponses:
		return readResponses(events)
	case sdk.WireMessages:
		return readMessages(events)
	default:
		return r.readChat(events)
	}
}

// readChat drops the providers' signatures, as some agents do. Giving those back is the gateway's job.
func (r request) readChat(events []gjson.Result) (a answer) {
	type call struct{ index, id, name, arguments string }
	var calls []*call
	var reasoning, reasoningField string
	for _, event := range events {
		delta := event.Get("choices.0.delta")
		a.text += delta.Get("content").Str
		for _, field := range []string{"reasoning_content", "reasoning"} {
			if piece := delta.Get(field).Str; piece != "" {
				reasoning, reasoningField = reasoning+piece, cmp.Or(r.ReasoningField, field)
				break
			}
		}
		for _, piece := range delta.Get("tool_calls").Array() {
			index, id := piece.Get("index").Raw, piece.Get("id").Str
			var to *call
			for _, c := range calls {
				if c.index == index && (id == "" || id == c.id) {
					to = c
				}
			}
			if to == nil {
				to = &call{index: index, id: id}
				calls = append(calls, to)
			}
			to.name = cmp.Or(to.name, piece.Get("function.name").Str)
			to.arguments += piece.Get("function.arguments").Str
		}
	}
	var made []object
	for _, c := range calls {
		a.checkArguments(c.name, c.arguments)
		function := object{"name": c.name, "arguments": c.arguments}
		made = append(made, object{"id": c.id, "type": "function", "function": function})
		a.results = append(a.results, object{"role": "tool", "tool_call_id": c.id, "content": toolResult})
	}
	message := object{"role": "assistant", "content": a.text, "tool_calls": made}
	if reasoning != "" {
		message[reasoningField] = reasoning
	}
	maps.Copy(message, r.Assistant)
	a.turn = []object{message}
	return a
}

func readResponses(events []gjson.Result) (a answer) {
	for _, event := range events {
		item := event.Get("item")
		if event.Get("type").Str != "response.output_item.done" || !item.IsObject() {
			continue
		}
		back := item.Value().(object)
		delete(back, "status")
		a.turn = append(a.turn, back)
		switch kind := item.Get("type").Str; kind {
		case "message":
			a.text += item.Get("content.0.text").Str
		case "function_call":
			a.checkArguments(item.Get("name").Str, item.Get("arguments").Str)
			fallthrough
		case "custom_tool_call":
			output := object{"type": kind + "_output", "call_id": back["call_id"], "output": toolResult}
			a.results = append(a.results, output)
		}
	}
	return a
}

func readMessages(events []gjson.Result) (a answer) {
	var blocks []object
	byIndex := map[int64]object{}
	for _, event := range events {
		index, opened := event.Get("index").Int(), event.Get("content_block")
		if opened.IsObject() {
			byIndex[index] = opened.Value().(object)
			blocks = append(blocks, byIndex[index])
		}
		for _, field := range []string{"text", "thinking", "signature", "partial_json"} {
			if piece, block := event.Get("delta."+field), byIndex[index]; piece.Exists() && block != nil {
				before, _ := block[field].(string)
				block[field] = before + piece.Str
			}
		}
	}
	var content, results []object
	for _, block := range blocks {
		switch block["type"] {
		case "text":
			text, _ := block["text"].(string)
			a.text += text
			if oneLine(text) == "" {
				continue // Anthropic refuses a blank one
			}
		case "tool_use":
			if arguments, _ := block["partial_json"].(string); arguments != "" {
				name, _ := block["name"].(string)
				a.checkArguments(name, arguments)
				block["input"] = json.RawMessage(arguments)
			}
			delete(block, "partial_json")
			results = append(results, object{"type": "tool_result", "tool_use_id": block["id"], "content": toolResult})
		}
		content = append(content, block)
	}
	a.turn = []object{{"role": "assistant", "content": content}}
	if len(results) > 0 {
		a.results = []object{{"role": "user", "content": results}}
	}
	return a
}
