package wire

import (
	"cmp"
	"slices"
	"strings"
)

// defaultMaxTokens is for an agent that names no output limit, which Messages requires.
// It is the most that all current Claude models allow, so that the gateway cuts no answer short.
const defaultMaxTokens = 64000

// thinkingBudgets stand in for an effort on models that cannot adapt their thinking.
var thinkingBudgets = map[string]int64{"low": 2048, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 32768}

func (t translation) writeMessages(body object) {
	limit := cmp.Or(orZero(t.maxTokens.count()), defaultMaxTokens)
	body["messages"], body["max_tokens"] = t.messagesList(), limit
	if text := t.system.text(); !text.blank() {
		body["system"] = []object{{"type": "text", "text": text, "cache_control": cacheMark}}
	}
	stops := slices.DeleteFunc(t.stop.list(), func(n node) bool { return n.text().blank() })
	if len(stops) > 0 {
		body["stop_sequences"] = stops
	}
	if len(stops) < len(t.stop.list()) {
		t.drop("stop")
	}
	t.writeMessagesTools(body)

	config := object{}
	if t.format.kind == "json_schema" {
		config["format"] = object{"type": t.format.kind, "schema": t.format.schema}
	} else if t.format.kind != "" {
		t.drop("response_format")
	}
	thinks := t.writeThinking(body, config, cmp.Or(orZero(t.pins.MaxOutputTokens), limit))
	if len(config) > 0 {
		body["output_config"] = node(encode(config))
	}
	// Claude takes neither while it thinks, no temperature above 1, and not both at once.
	if own := t.fields["temperature"].float(); thinks || own != nil && *own > 1 {
		t.leaveOut(body, "temperature")
	}
	if thinks || body["temperature"] != nil || t.pins.Temperature != nil {
		t.leaveOut(body, "top_p")
	}
}

// writeThinking turns an effort into thinking. Without one, the model does as it does by default.
func (t translation) writeThinking(body, config object, maxTokens int64) (thinks bool) {
	effort := t.effortInForce()
	if effort == "minimal" {
		effort = "low"
	}
	budget := min(thinkingBudgets[effort], maxTokens/2)
	const leastBudget = 1024
	var thinking object
	switch {
	case effort == "":
		return false
	case effort == "none":
		body["thinking"] = node(`{"type":"disabled"}`)
		return false
	// A temperature that the run pins comes before the agent's wish.
	case thinkingBudgets[effort] == 0, t.pins.Temperature != nil && t.pins.ReasoningEffort == "":
	case !t.past.budgetOnly:
		config["effort"], thinking = effort, object{"type": "adaptive", "display": "summarized"}
	// A budget does not go with a call that is forced.
	case budget >= leastBudget && t.forced == nil && t.mode != "required":
		thinking = object{"type": "enabled", "budget_tokens": budget}
	}
	if thinking == nil {
		t.drop("reasoning_effort")
		return false
	}
	body["thinking"] = node(encode(thinking))
	return true
}

func (t translation) writeMessagesTools(body object) {
	if len(t.tools) == 0 {
		return
	}
	tools := make([]object, len(t.tools))
	for i, offered := range t.tools {
		tools[i] = t.function(offered, "input_schema")
	}
	body["tools"] = tools
	choice := object{"type": cmp.Or(map[string]string{"required": "any", "none": "none"}[t.mode], "auto")}
	if name := t.forcedName(); name != "" {
		choice = object{"type": "tool", "name": name}
	}
	if t.serial && choice["type"] != "none" {
		choice["disable_parallel_tool_use"] = true
	}
	if len(choice) > 1 || choice["type"] != "auto" {
		body["tool_choice"] = choice
	}
}

// Anthropic caches a prompt only up to such a mark.
var cacheMark = node(`{"type":"ephemeral"}`)

// messagesList takes turns between the user, who starts and ends, and the model.
func (t translation) messagesList() []record {
	out, position := make([]record, 0, len(t.history)+2), 0
	// user has the blocks of the user's next message, and ends has the last block of each one so far.
	var user []record
	var ends []*record
	flush := func() {
		if len(user) == 0 {
			user = []record{{"type", "text", "text", "Continue."}}
		}
		out, ends = append(out, record{"role", roleUser, "content", user}), append(ends, &user[len(user)-1])
		user = nil
	}
	for _, next := range t.history {
		switch next.role {
		case roleAssistant:
			flush()
			out = append(out, record{"role", roleAssistant, "content", t.messagesAnswer(t.replay(next, position))})
			position++
		case roleTool:
			result := append(make(record, 0, 6), "type", "tool_result", "tool_use_id", next.callID)
			if next.hasImage() {
				result = append(result, "content", t.messagesBlocks(next.parts))
			} else if text := next.text(); !text.blank() {
				result = append(result, "content", text)
			}
			user = append(user, result)
		default:
			user = append(user, t.messagesBlocks(next.parts)...)
		}
	}
	if len(user) == 0 && position > 0 {
		t.drop("prefill")
	}
	flush()
	// The one before the last is where the previous request ended. A mark looks back only 20 blocks for it.
	for _, block := range ends[max(0, len(ends)-2):] {
		*block = append(*block, "cache_control", cacheMark)
	}
	return out
}

func (t translation) messagesAnswer(pieces []piece) []any {
	blocks := make([]any, len(pieces))
	for i, p := range pieces {
		switch p.kind {
		case reasoningBlock:
			blocks[i] = p.whole
		case textBlock:
			blocks[i] = record{"type", "text", "text", p.text}
		default:
			blocks[i] = record{
				"type", "tool_use", "id", p.call.sentID, "name", t.names.flat(p.call.name), "input", p.call.object(),
			}
		}
	}
	return blocks
}

var messagesImageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

func (t translation) messagesBlocks(parts []part) (blocks []record) {
	for _, p := range parts {
		if p.isImage() {
			head, data, _ := strings.Cut(strings.TrimPrefix(string(p.image), "data:"), ";base64,")
			if kind := escaped(head).plain(); data != "" && slices.Contains(messagesImageTypes, kind) {
				source := record{"type", "base64", "media_type", kind, "data", escaped(data)}
				blocks = append(blocks, record{"type", "image", "source", source})
				continue
			}
			t.drop("content image")
			p.text = cannotShow(node(`"image"`))
		}
		if !p.text.blank() {
			blocks = append(blocks, record{"type", "text", "text", p.text})
		}
	}
	return blocks
}
