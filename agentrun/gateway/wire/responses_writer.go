package wire

import (
	"crypto/rand"
	"time"
)

// responsesWriter writes an answer in Responses.
type responsesWriter struct {
	out      []byte
	sequence int
	response object
	output   []object
	itemID   string
}

func (w *responsesWriter) emit(kind string, data object) {
	data["sequence_number"] = w.sequence
	w.sequence++
	w.out = appendEvent(w.out, "response."+kind, data)
}

// emitPart emits an event about the content of the open item.
func (w *responsesWriter) emitPart(b *block, kind string, data object) {
	data["item_id"], data["output_index"] = w.itemID, len(w.output)
	switch b.kind {
	case reasoningBlock:
		data["summary_index"] = 0
	case textBlock:
		data["content_index"] = 0
	}
	w.emit(kind, data)
}

func (w *responsesWriter) ping() { w.emit("in_progress", object{"response": w.response}) }

func (w *responsesWriter) take() (out []byte) {
	out, w.out = w.out, nil
	return out
}

func (w *responsesWriter) start(model string) {
	w.response = object{
		"id": "resp_" + rand.Text(), "object": "response", "created_at": time.Now().Unix(), "model": model,
		"status": "in_progress", "output": []object{},
	}
	w.emit("created", object{"response": w.response})
}

// eventNames gives the stems of a block's events for its part and its content, and the content's field.
func eventNames(b *block) (part, content, field string) {
	switch {
	case b.kind == reasoningBlock:
		return "reasoning_summary_part", "reasoning_summary_text", "text"
	case b.kind == textBlock:
		return "content_part", "output_text", "text"
	case b.tool.kind == freeForm:
		return "", "custom_tool_call_input", "input"
	case b.tool.kind == function:
		return "", "function_call_arguments", "arguments"
	}
	return "", "", ""
}

func responsesPart(b *block) object {
	if b.kind == reasoningBlock {
		return object{"type": "summary_text", "text": b.content.String()}
	}
	return object{"type": "output_text", "text": b.content.String(), "annotations": []object{}}
}

func (w *responsesWriter) item(b *block, status string) object {
	var parts []object
	if b.content.Len() > 0 {
		parts = append(parts, responsesPart(b))
	}
	switch b.kind {
	case reasoningBlock:
		return object{"id": w.itemID, "type": "reasoning", "summary": parts}
	case textBlock:
		return object{"id": w.itemID, "type": "message", "status": status, "role": roleAssistant, "content": parts}
	}
	item := object{"id": w.itemID, "status": status, "call_id": b.callID}
	switch b.tool.kind {
	case toolSearch:
		item["type"], item["execution"], item["arguments"] = "tool_search_call", "client", asObject(b.content.String())
		return item
	case freeForm:
		item["type"], item["input"] = "custom_tool_call", b.content.String()
	default:
		item["type"], item["arguments"] = "function_call", b.content.String()
	}
	item["name"] = b.tool.name.name
	if b.tool.name.namespace != "" {
		item["namespace"] = b.tool.name.namespace
	}
	return item
}

func (w *responsesWriter) openBlock(b *block) {
	w.itemID = []string{"rs_", "msg_", "fc_"}[b.kind] + rand.Text()
	w.emit("output_item.added", object{"output_index": len(w.output), "item": w.item(b, "in_progress")})
	if part, _, _ := eventNames(b); part != "" {
		w.emitPart(b, part+".added", object{"part": responsesPart(b)})
	}
}

func (w *responsesWriter) extend(b *block, more string) {
	if _, content, _ := eventNames(b); content != "" {
		w.emitPart(b, content+".delta", object{"delta": more})
	}
}

func (w *responsesWriter) closeBlock(b *block) {
	part, content, field := eventNames(b)
	if content != "" {
		w.emitPart(b, content+".done", object{field: b.content.String()})
	}
	if part != "" {
		w.emitPart(b, part+".done", object{"part": responsesPart(b)})
	}
	item := w.item(b, "completed")
	w.emit("output_item.done", object{"output_index": len(w.output), "item": item})
	w.output = append(w.output, item)
}

func (w *responsesWriter) finish(d *decoder) []byte {
	status := "completed"
	if reason := map[string]string{stopLength: "max_output_tokens", stopFiltered: stopFiltered}[d.cut()]; reason != "" {
		status, w.response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	w.response["status"], w.response["output"] = status, w.output
	if u := d.usage; u.Input != nil && u.Output != nil {
		w.response["usage"] = object{
			"input_tokens": *u.Input, "input_tokens_details": object{"cached_tokens": orZero(u.CacheRead)},
			"output_tokens": *u.Output, "output_tokens_details": object{"reasoning_tokens": orZero(u.Reasoning)},
			"total_tokens": *u.Input + *u.Output,
		}
	}
	w.emit(status, object{"response": w.response})
	return encode(w.response)
}
