package preflight

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

type object = map[string]any

const (
	// opening starts every prompt. The scripted model knows the check by it.
	opening      = "This is Assay's preflight check. "
	instructions = "You are a coding agent. Be brief."
	plainPrompt  = opening + "Answer with the word ready."

	toolName   = "read_file"
	toolAbout  = "Returns the content of a file."
	toolResult = "ready"
)

// toolPrompts differ, since a model at temperature 0 would answer the same one alike.
var toolPrompts = []string{
	opening + "Use the tool read_file to read status.txt, then tell me the word in it.",
	opening + "Call read_file with the path status.txt now. Write no text.",
	opening + "What is in the file status.txt? You cannot know without calling the function read_file.",
}

var toolSchema = object{
	"type": "object", "required": []string{"path"},
	"properties": object{"path": object{"type": "string", "description": "The file's path."}},
}

// A request is what all of a check's calls share.
type request struct {
	sdk.RequestShape
	model   string
	context int64
	tools   bool
}

func newRequest(opts gateway.Options, agent sdk.Agent) request {
	format := gateway.ChooseWire(agent.Wires, opts.Wires)
	r := request{model: opts.Model, context: opts.Serving.Told(opts.Sampling), tools: agent.NeedsTools}
	fits := func(s sdk.RequestShape) bool {
		matches, _ := regexp.MatchString(s.Models, opts.Model) // compiled when the manifest was read
		return matches && (s.Wire == "" || s.Wire == format)
	}
	if i := slices.IndexFunc(agent.Requests, fits); i >= 0 {
		r.RequestShape = agent.Requests[i]
	}
	r.Wire = format
	return r
}

func (r request) user(text string) object {
	switch r.Wire {
	case sdk.WireResponses:
		return object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": text}}}
	case sdk.WireMessages:
		block := object{"type": "text", "text": text, "cache_control": object{"type": "ephemeral"}}
		return object{"role": "user", "content": []object{block}}
	default:
		return object{"role": "user", "content": text}
	}
}

func (r request) http(ctx context.Context, messages []object) *http.Request {
	body := object{}
	if r.Wire == sdk.WireMessages {
		body["max_tokens"] = 4096.0 // it is required there
	}
	maps.Copy(body, r.Fields)
	for _, name := range wire.OutputLimits {
		if limit, set := body[name].(float64); set {
			body[name] = min(int64(limit), r.context/4)
		}
	}
	body["model"], body["stream"] = r.model, true

	var path string
	tool := object{"name": toolName, "description": toolAbout}
	switch r.Wire {
	case sdk.WireResponses:
		path, body["instructions"], body["input"] = "/v1/responses", instructions, messages
		tool["type"], tool["parameters"], tool["strict"] = "function", toolSchema, false
	case sdk.WireMessages:
		path, body["system"], body["messages"] = "/v1/messages", instructions, messages
		tool["input_schema"] = toolSchema
	default:
		path = "/v1/chat/completions"
		body["messages"] = append([]object{{"role": "system", "content": instructions}}, messages...)
		tool["parameters"] = toolSchema
		tool = object{"type": "function", "function": tool}
	}
	if r.tools {
		others, _ := r.Fields["tools"].([]any)
		body["tools"] = append([]any{tool}, others...)
	}
	data, _ := json.Marshal(body) // all of it came from JSON

	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, path, bytes.NewReader(data)) // the path is ours
	return req
}
