package wire

import (
	"cmp"
	"slices"
	"strings"
)

const toolSearchName = "tool_search"

func (c *conversation) readResponses(fields map[string]node) {
	c.readResponsesTools(fields["tools"], "", "")
	c.say(roleSystem, readParts(fields["instructions"]))
	if fields["input"].is('"') {
		c.say(roleUser, readParts(fields["input"]))
	}
	for item := range fields["input"].objects() {
		c.readResponsesItem(item)
	}

	choice := fields["tool_choice"]
	if mode := choice.str(); mode == "none" || mode == "required" {
		c.mode = mode
	} else if choice.get("name").set() {
		c.forced = new(responsesName(choice.fields()))
	}
	c.serial = fields["parallel_tool_calls"].is('f')
	c.maxTokens, c.effort = fields["max_output_tokens"], fields["reasoning"].get("effort").str()
	c.readFormat(fields["text"].get("format"))
}

// readFormat reads a request for JSON, which Responses and Messages put alike.
func (c *conversation) readFormat(format node) {
	if kind := format.get("type").str(); kind == "json_object" || kind == "json_schema" {
		name := cmp.Or(format.get("name").str(), "answer")
		c.format = outputFormat{kind, name, format.get("schema"), format.get("strict")}
	}
}

func responsesName(item map[string]node) toolName {
	return toolName{item["namespace"].str(), item["name"].str()}
}

func (c *conversation) readResponsesTools(tools node, namespace string, about escaped) {
	for _, item := range tools.list() {
		f := item.fields()
		t := tool{
			name: toolName{namespace, f["name"].str()}, description: f["description"].text(), schema: f["parameters"],
		}
		switch f["type"].str() {
		case "namespace":
			c.readResponsesTools(f["tools"], t.name.name, t.description)
			continue
		case "function":
			t.strict = f["strict"].yes()
		case "custom":
			t.makeFreeForm(f["format"])
		case toolSearchName:
			if !runsInAgent(item) {
				continue
			}
			t.kind, t.name.name = toolSearch, toolSearchName
		default:
			continue
		}
		// A namespace's own description is said once, with its first tool.
		if about != "" {
			t.description, about = about+`\n\n`+t.description, ""
		}
		c.offer(t)
	}
}

func (c *conversation) readResponsesItem(item map[string]node) {
	id := item["call_id"].str()
	switch kind := item["type"].name(); kind {
	case "", "message":
		c.say(item["role"].str(), readParts(item["content"]))
	case "reasoning":
		c.assistant().reasoning += reasoningText(item)
	case "function_call":
		c.call(pastCall{id: id, name: responsesName(item), arguments: item["arguments"].text()})
	case "custom_tool_call":
		c.call(pastCall{id: id, name: responsesName(item), input: freeFormInput(item["input"])})
	case "tool_search_call":
		c.call(pastCall{id: id, name: toolName{name: toolSearchName}, input: item["arguments"]})
	case "tool_search_output":
		c.readResponsesTools(item["tools"], "", "")
		var found conversation
		found.readResponsesTools(item["tools"], "", "")
		names, text := nameTools(found.tools), "Tools now available:"
		for _, t := range found.tools {
			text += " " + names.flat(t.name)
		}
		c.result(id, []part{{text: escape(text)}})
	case "additional_tools":
		c.readResponsesTools(item["tools"], "", "")
	default:
		if strings.HasSuffix(kind, "_call_output") {
			c.result(id, readParts(item["output"]))
		} else {
			c.say(roleUser, readParts(item["content"]))
		}
	}
}

func reasoningText(item map[string]node) escaped {
	return cmp.Or(turn{parts: readParts(item["content"])}.text(), turn{parts: readParts(item["summary"])}.text())
}

// readResponses takes an event of a stream, or a whole answer.
func (d *decoder) readResponses(event map[string]node) {
	response, kind := event["response"].fields(), event["type"].str()
	if kind == "" && event["output"].is('[') {
		response, kind = event, "response."+cmp.Or(event["status"].str(), "completed")
	}
	d.id, d.model = cmp.Or(response["id"].str(), d.id), cmp.Or(response["model"].str(), d.model)
	if response["usage"].set() {
		d.readUsage(response["usage"])
	}
	switch kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.text.WriteString(event["delta"].str())
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		d.reasoning.WriteString(event["delta"].str())
	case "response.reasoning_summary_part.added":
		d.newParagraph(&d.reasoning)
	case "response.output_item.added":
		switch item := event["item"].fields(); item["type"].str() {
		case "message":
			d.newParagraph(&d.text)
		case "function_call":
			d.responsesCall(item, string(event["output_index"]))
		}
	case "response.function_call_arguments.delta":
		if call := d.callAt(string(event["output_index"])); call != nil {
			call.arguments.WriteString(event["delta"].str())
			d.actionable = d.actionable || call.whole()
		}
	case "response.function_call_arguments.done", "response.custom_tool_call_input.done":
		d.actionable = true
	case "response.output_item.done":
		d.readOutput([]node{event["item"]}, string(event["output_index"]))
		d.keepItem(event["item"])
		d.itemsDone++
	case "response.completed", "response.incomplete":
		d.finished, d.actionable, d.over = true, true, true
		status := strings.TrimPrefix(kind, "response.")
		d.stop = cmp.Or(response["incomplete_details"].get("reason").str(), status)
		d.incomplete = status == "incomplete"
		// The last event repeats the output, though not every server fills it in, or sent each item before.
		if output := response["output"].list(); len(output) > d.itemsDone {
			for _, call := range d.calls {
				call.done = false
			}
			d.pieces = nil
			d.readOutput(output, "")
			for _, item := range output {
				d.keepItem(item)
			}
		}
	}
}

// newParagraph keeps apart what the provider sends as two items, and the agent gets as one.
func (d *decoder) newParagraph(prose *strings.Builder) {
	if d.translated && prose.Len() > 0 {
		prose.WriteString("\n\n")
	}
}

// responsesCall returns the unfinished call that an item is, or else a new one.
func (d *decoder) responsesCall(item map[string]node, index string) *partialCall {
	id := item["call_id"].str()
	i := slices.IndexFunc(d.calls, func(c *partialCall) bool {
		return !c.done && (c.id == id || c.id == "")
	})
	if i < 0 {
		i, d.calls = len(d.calls), append(d.calls, &partialCall{index: index})
	}
	call := d.calls[i]
	call.id, call.name = id, responsesName(item)
	return call
}

func (d *decoder) readOutput(items []node, index string) {
	var text, reasoning turn
	for _, raw := range items {
		item := raw.fields()
		switch kind := item["type"].str(); {
		case kind == "message":
			text.parts = append(text.parts, readParts(item["content"])...)
		case kind == "reasoning":
			reasoning.parts = append(reasoning.parts, part{text: reasoningText(item)})
		case strings.HasSuffix(kind, "_call") && item["call_id"].set():
			call := d.responsesCall(item, index)
			call.name.name = cmp.Or(call.name.name, strings.TrimSuffix(kind, "_call"))
			given := firstSet(item["arguments"], item["input"], item["action"], item["operation"])
			arguments := string(given)
			if given.is('"') {
				arguments = given.str()
			}
			// The agent may have the deltas already, so these stand.
			if rest, ok := strings.CutPrefix(arguments, call.arguments.String()); ok {
				call.arguments.WriteString(rest)
			}
			call.done, d.actionable = true, true
		}
	}
	// These count only if they did not come as deltas.
	if d.text.Len() == 0 {
		d.text.WriteString(text.text().plain())
	}
	if d.reasoning.Len() == 0 {
		d.reasoning.WriteString(reasoning.text().plain())
	}
}

// keepItem takes a finished item of the output.
func (d *decoder) keepItem(raw node) {
	if !d.translated {
		return
	}
	switch item := raw.fields(); item["type"].str() {
	case "reasoning":
		// With nothing in it, it would refer to an item that the provider did not store.
		if item["encrypted_content"].text() == "" && len(item["content"].list()) == 0 {
			return
		}
		back := object{"summary": []object{}}
		for _, name := range []string{"type", "id", "summary", "content", "encrypted_content"} {
			back.put(name, item[name])
		}
		d.pieces = append(d.pieces, piece{kind: reasoningBlock, whole: encode(back)})
	case "message":
		text := turn{parts: readParts(item["content"])}.text()
		d.pieces = append(d.pieces, piece{
			kind: textBlock, id: item["id"].str(), phase: item["phase"].str(), text: text,
		})
	case "function_call":
		d.pieces = append(d.pieces, piece{kind: callBlock, id: item["id"].str()})
	}
}
