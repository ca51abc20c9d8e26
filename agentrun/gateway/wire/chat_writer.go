package wire

import (
	"cmp"
	"crypto/rand"
	"time"
)

// chatWriter writes an answer in Chat Completions.
type chatWriter struct {
	out []byte
	// head has the fields that every chunk repeats.
	head            object
	text, reasoning string
	calls           []object
}

func (w *chatWriter) emit(choices ...object) {
	w.head["choices"] = choices
	w.out = append(appendJSON(append(w.out, "data: "...), w.head), "\n\n"...)
}

func (w *chatWriter) delta(delta object) {
	w.emit(object{"index": 0, "delta": delta, "finish_reason": nil})
}

func (w *chatWriter) ping() { w.out = append(w.out, ": ping\n\n"...) }

func (w *chatWriter) take() (out []byte) {
	out, w.out = w.out, nil
	return out
}

func (w *chatWriter) start(model string) {
	w.head = object{
		"id": "chatcmpl-" + rand.Text(), "object": "chat.completion.chunk", "created": time.Now().Unix(),
		"model": model,
	}
	w.delta(object{"role": roleAssistant, "content": ""})
}

// callFields gives a call's type, which also names its inner object, and the field for its content.
func callFields(b *block) (kind, field string) {
	if b.tool.kind == freeForm {
		return "custom", "input"
	}
	return "function", "arguments"
}

func chatCall(b *block) object {
	kind, field := callFields(b)
	return object{"id": b.callID, "type": kind, kind: object{"name": b.tool.name.name, field: b.content.String()}}
}

func (w *chatWriter) callDelta(call object) {
	call["index"] = len(w.calls)
	w.delta(object{"tool_calls": []object{call}})
}

func (w *chatWriter) openBlock(b *block) {
	if b.kind == callBlock {
		w.callDelta(chatCall(b))
	}
}

func (w *chatWriter) extend(b *block, more string) {
	switch b.kind {
	case reasoningBlock:
		w.delta(object{"reasoning_content": more})
	case textBlock:
		w.delta(object{"content": more})
	default:
		kind, field := callFields(b)
		w.callDelta(object{kind: object{field: more}})
	}
}

func (w *chatWriter) closeBlock(b *block) {
	switch b.kind {
	case reasoningBlock:
		w.reasoning += b.content.String()
	case textBlock:
		w.text += b.content.String()
	default:
		w.calls = append(w.calls, chatCall(b))
	}
}

func (w *chatWriter) finish(d *decoder) []byte {
	message, stop := object{"role": roleAssistant, "content": w.text}, "stop"
	if w.reasoning != "" {
		message["reasoning_content"] = w.reasoning
	}
	if len(w.calls) > 0 {
		message["tool_calls"], stop = w.calls, "tool_calls"
	}
	stop = cmp.Or(d.cut(), stop)
	w.emit(object{"index": 0, "delta": object{}, "finish_reason": stop})
	if u := d.usage; u.Input != nil && u.Output != nil {
		w.head["usage"] = object{
			"prompt_tokens": *u.Input, "prompt_tokens_details": object{"cached_tokens": orZero(u.CacheRead)},
			"completion_tokens": *u.Output, "total_tokens": *u.Input + *u.Output,
			"completion_tokens_details": object{"reasoning_tokens": orZero(u.Reasoning)},
		}
		w.emit()
	}
	w.out = append(w.out, "data: "+doneMark+"\n\n"...)
	w.head["object"] = "chat.completion"
	w.head["choices"] = []object{{"index": 0, "message": message, "finish_reason": stop}}
	return encode(w.head)
}
