package wire

import (
	"cmp"
	"slices"
)

func (t translation) writeChat(body object) {
	body["messages"] = t.chatMessages()
	if t.Stream {
		body["stream_options"] = object{"include_usage": true}
	}
	body.put(t.pins.MaxTokensField, t.maxTokens)
	if len(t.stop.list()) > 0 {
		body["stop"] = t.stop
	}
	if t.effort != "" {
		body["reasoning_effort"] = t.effort
	}
	if kind := t.format.kind; kind == "json_schema" {
		body["response_format"] = object{"type": kind, kind: t.format.named()}
	} else if kind != "" {
		body["response_format"] = object{"type": kind}
	}
	if len(t.tools) == 0 {
		return
	}
	tools := make([]object, len(t.tools))
	for i, offered := range t.tools {
		tools[i] = object{"type": "function", "function": t.function(offered, "parameters")}
	}
	body["tools"] = tools
	if t.serial {
		body["parallel_tool_calls"] = false
	}
	if name := t.forcedName(); name != "" {
		body["tool_choice"] = object{"type": "function", "function": object{"name": name}}
	} else if t.mode != "" {
		body["tool_choice"] = t.mode
	}
}

// named is a schema as OpenAI's two formats want it.
func (f outputFormat) named() object {
	schema := object{"name": f.name, "schema": f.schema}
	schema.put("strict", f.strict)
	return schema
}

func (t translation) chatMessages() []object {
	out := make([]object, 0, len(t.history)+1)
	if len(t.system.parts) > 0 {
		out = append(out, object{"role": roleSystem, "content": t.system.text()})
	}
	// Only the user may show an image, so those in results wait for the last result.
	var user turn
	flush := func() {
		if len(user.parts) > 0 {
			out, user = append(out, object{"role": roleUser, "content": user.chatContent()}), turn{}
		}
	}
	for _, next := range t.history {
		switch next.role {
		case roleAssistant:
			flush()
			out = append(out, t.chatAnswer(next))
		case roleTool:
			text := next.text()
			for _, p := range next.parts {
				if p.isImage() {
					user.parts, text = append(user.parts, p), cmp.Or(text, "[the image follows]")
				}
			}
			out = append(out, object{"role": roleTool, "tool_call_id": next.callID, "content": text})
		default:
			user.parts = slices.Concat(user.parts, next.parts)
		}
	}
	flush()
	return out
}

// chatContent is a plain string if it can be: text-only servers refuse a list.
func (t turn) chatContent() any {
	if !t.hasImage() {
		return t.text()
	}
	parts := make([]object, len(t.parts))
	for i, p := range t.parts {
		parts[i] = object{"type": "text", "text": p.text}
		if p.isImage() {
			parts[i] = object{"type": "image_url", "image_url": object{"url": p.image}}
		}
	}
	return parts
}

func (t translation) chatAnswer(said turn) object {
	message := object{"role": roleAssistant, "content": said.text()}
	// DeepSeek wants its field in every past answer, even if it is empty.
	if t.reasoningField != "" && said.reasoning != "" || t.reasoningField == "reasoning_content" {
		message[t.reasoningField] = said.reasoning
	}
	var calls []object
	for _, c := range said.calls {
		function := object{"name": t.names.flat(c.name), "arguments": c.text()}
		call := object{"id": c.id, "type": "function", "function": function}
		call.put("extra_content", t.extras[c.id].content)
		if details := t.extras[c.id].details; len(details) > 0 {
			message["reasoning_details"] = details
		}
		calls = append(calls, call)
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
	}
	return message
}
