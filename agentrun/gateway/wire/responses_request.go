package wire

import "slices"

// leastOutputTokens is the smallest max_output_tokens that Responses takes.
const leastOutputTokens = 16

func (t translation) writeResponses(body object) {
	// The provider keeps nothing, so it hands its reasoning over, encrypted, to be sent back.
	body["input"], body["store"] = t.responsesInput(), false
	body["include"], body["prompt_cache_key"] = node(`["reasoning.encrypted_content"]`), t.past.cacheKey()
	if text := t.system.text(); text != "" {
		body["instructions"] = text
	}
	if limit := t.maxTokens.count(); limit != nil {
		body["max_output_tokens"] = max(*limit, leastOutputTokens)
	}
	if len(t.stop.list()) > 0 {
		t.drop("stop")
	}
	reasoning := object{}
	if t.effort != "" {
		reasoning["effort"] = t.effort
	}
	// Without a summary nothing comes while the model reasons, and the transcript shows none of it.
	if effort := t.effortInForce(); effort != "" && effort != "none" {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		body["reasoning"] = node(encode(reasoning))
	}
	if t.format.kind != "" {
		format := object{}
		if t.format.kind == "json_schema" {
			format = t.format.named()
			// Here too it would be strict unless told.
			format["strict"] = t.format.strict.yes()
		}
		format["type"] = t.format.kind
		body["text"] = node(encode(object{"format": format}))
	}
	t.writeResponsesTools(body)
}

func (t translation) writeResponsesTools(body object) {
	if len(t.tools) == 0 {
		return
	}
	tools := make([]object, len(t.tools))
	for i, offered := range t.tools {
		f := t.function(offered, "parameters")
		// Unless told, Responses makes a function strict, and with that its optional parameters required.
		f["type"], f["strict"] = "function", f["strict"] != nil
		tools[i] = f
	}
	body["tools"] = tools
	if t.serial {
		body["parallel_tool_calls"] = false
	}
	if name := t.forcedName(); name != "" {
		body["tool_choice"] = object{"type": "function", "name": name}
	} else if t.mode != "" {
		body["tool_choice"] = t.mode
	}
}

// responsesInput returns records, and nodes for the reasoning that must go back unchanged.
func (t translation) responsesInput() []any {
	out, position := make([]any, 0, len(t.history)), 0
	for _, next := range t.history {
		switch next.role {
		case roleAssistant:
			out = t.appendResponsesAnswer(out, t.replay(next, position))
			position++
		case roleTool:
			output := next.responsesContent()
			out = append(out, record{"type", "function_call_output", "call_id", next.callID, "output", output})
		case roleSystem:
			out = append(out, record{"type", "message", "role", "developer", "content", next.text()})
		default:
			out = append(out, record{"type", "message", "role", roleUser, "content", next.responsesContent()})
		}
	}
	return out
}

func (t translation) appendResponsesAnswer(out []any, pieces []piece) []any {
	// OpenAI ties an item to its reasoning by id, and refuses either without the other.
	withIDs := slices.ContainsFunc(pieces, piece.isReasoning)
	for _, p := range pieces {
		var item record
		switch p.kind {
		case reasoningBlock:
			out = append(out, p.whole)
			continue
		case textBlock:
			item = record{"type", "message", "role", roleAssistant, "content", p.text}
			if withIDs && p.id != "" {
				content := []record{{"type", "output_text", "text", p.text, "annotations", []record{}}}
				item = record{"type", "message", "role", roleAssistant, "content", content, "status", "completed"}
			}
			if p.phase != "" {
				item = append(item, "phase", p.phase)
			}
		default:
			item = record{
				"type", "function_call", "call_id", p.call.sentID,
				"name", t.names.flat(p.call.name), "arguments", p.call.text(),
			}
		}
		if withIDs && p.id != "" {
			item = append(item, "id", p.id)
		}
		out = append(out, item)
	}
	return out
}

func (t turn) responsesContent() any {
	if !t.hasImage() {
		return t.text()
	}
	parts := make([]record, len(t.parts))
	for i, p := range t.parts {
		parts[i] = record{"type", "input_text", "text", p.text}
		if p.isImage() {
			parts[i] = record{"type", "input_image", "image_url", p.image, "detail", "auto"}
		}
	}
	return parts
}
