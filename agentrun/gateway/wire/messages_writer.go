package wire

import "crypto/rand"

// messagesWriter writes an answer in Messages.
type messagesWriter struct {
	out     []byte
	message object
	content []object
}

// Agents drop thinking that has no signature. Only the gateway gets this one back.
const thinkingSignature = "YXNzYXk="

func (w *messagesWriter) emit(kind string, data object) { w.out = appendEvent(w.out, kind, data) }
func (w *messagesWriter) ping()                         { w.emit("ping", object{}) }

func (w *messagesWriter) take() (out []byte) {
	out, w.out = w.out, nil
	return out
}

func (w *messagesWriter) start(model string) {
	w.message = object{
		"id": "msg_" + rand.Text(), "type": "message", "role": roleAssistant, "model": model, "content": []object{},
		"stop_reason": nil, "stop_sequence": nil, "usage": object{"input_tokens": 0, "output_tokens": 0},
	}
	w.emit("message_start", object{"message": w.message})
}

func messagesBlock(b *block, content string) object {
	switch b.kind {
	case reasoningBlock:
		return object{"type": "thinking", "thinking": content, "signature": ""}
	case textBlock:
		return object{"type": "text", "text": content}
	default:
		return object{"type": "tool_use", "id": b.callID, "name": b.tool.name.name, "input": asObject(content)}
	}
}

func (w *messagesWriter) openBlock(b *block) {
	w.emit("content_block_start", object{"index": len(w.content), "content_block": messagesBlock(b, "")})
}

func (w *messagesWriter) delta(kind, field, value string) {
	w.emit("content_block_delta", object{"index": len(w.content), "delta": object{"type": kind, field: value}})
}

func (w *messagesWriter) extend(b *block, more string) {
	switch b.kind {
	case reasoningBlock:
		w.delta("thinking_delta", "thinking", more)
	case textBlock:
		w.delta("text_delta", "text", more)
	default:
		w.delta("input_json_delta", "partial_json", more)
	}
}

func (w *messagesWriter) closeBlock(b *block) {
	whole := messagesBlock(b, b.content.String())
	if b.kind == reasoningBlock {
		whole["signature"] = thinkingSignature
		w.delta("signature_delta", "signature", thinkingSignature)
	}
	w.emit("content_block_stop", object{"index": len(w.content)})
	w.content = append(w.content, whole)
}

func (w *messagesWriter) finish(d *decoder) []byte {
	stop := "end_turn"
	switch {
	case d.cut() == stopLength:
		stop = "max_tokens"
	case d.cut() == stopFiltered:
		stop = "refusal"
	case len(d.calls) > 0: // whatever the finish_reason: some servers say "stop"
		stop = "tool_use"
	}
	// The format requires numbers. The record keeps its nulls.
	read, written := orZero(d.usage.CacheRead), orZero(d.usage.CacheWrite)
	usage := object{
		"input_tokens": max(0, orZero(d.usage.Input)-read-written), "output_tokens": orZero(d.usage.Output),
		"cache_read_input_tokens": read, "cache_creation_input_tokens": written,
	}
	w.emit("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": usage})
	w.emit("message_stop", object{})
	w.message["content"], w.message["stop_reason"], w.message["usage"] = w.content, stop, usage
	return encode(w.message)
}
