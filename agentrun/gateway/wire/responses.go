package wire

import (
	"cmp"
	"strings"
)

const toolSearchName = "tool_search"

func (c *conversation) readResponses(fields map[string]node) {
	c.readResponsesTools(fields["tools"], "", "")
	c.say(roleSystem, readParts(fields["instructions"]))
	if fields["input"].is('"') {
		c.say(roleUser, readParts(fields["input"]))
	}
	for _, item := range fields["input"].list() {
		c.readResponsesItem(item.fields())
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
	switch kind := format.get("type").str(); kind {
	case "json_object":
		c.format = object{"type": kind}
	case "json_schema":
		schema := object{"name": cmp.Or(format.get("name").str(), "answer"), "schema": format.get("schema")}
		schema.put("strict", format.get("strict"))
		c.format = object{"type": kind, kind: schema}
	}
}

func responsesName(item map[string]node) toolName {
	return toolName{item["namespace"].str(), item["name"].str()}
}

func (c *conversation) readResponsesTools(tools node, namespace string, about escaped) {
	for _, item := range tools.list() {
		f := item.fields()
		t := tool{name: toolName{namespace, f["name"].str()}, description: f["description"].text(), schema: f["parameters"]}
		switch f["type"].str() {
		case "namespace":
			c.readResponsesTools(f["tools"], t.name.name, t.description)
			continue
		case "function":
		case "custom":
			t.kind = freeForm
			if grammar := f["format"].get("definition").text(); grammar != "" {
				t.description += `\n\nPass the text as the argument \"input\". It must follow this ` + f["format"].get("syntax").text() + ` grammar:\n` + grammar
			}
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
	switch kind := item["type"].str(); kind {
	case "", "message":
		c.say(item["role"].str(), readParts(item["content"]))
	case "reasoning":
		c.assistant().reasoning += reasoningText(item)
	case "function_call":
		c.call(id, responsesName(item), item["arguments"].text())
	case "custom_tool_call":
		c.call(id, responsesName(item), escapeJSON(object{freeFormField: item["input"].text()}))
	case "tool_search_call":
		c.call(id, toolName{name: toolSearchName}, escapeJSON(item["arguments"]))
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
func (d *draft) readResponses(event map[string]node) {
	response, kind := event["response"].fields(), event["type"].str()
	if kind == "" && event["output"].is('[') {
		response, kind = event, "response."+cmp.Or(event["status"].str(), "completed")
	}
	d.model = cmp.Or(response["model"].str(), d.model)
	if response["usage"].set() {
		d.readUsage(response["usage"])
	}
	switch kind {
	case "response.output_text.delta", "response.refusal.delta":
		d.text.WriteString(event["delta"].str())
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		d.reasoning.WriteString(event["delta"].str())
	case "response.function_call_arguments.done", "response.custom_tool_call_input.done":
		d.actionable = true
	case "response.output_item.done":
		d.readOutput([]node{event["item"]})
	case "response.completed", "response.incomplete":
		d.finished, d.actionable, d.over = true, true, true
		// The last event repeats the output, though not every server fills it in.
		if output := response["output"].list(); len(output) > 0 {
			d.calls = nil
			d.readOutput(output)
		}
	}
}

func (d *draft) readOutput(items []node) {
	var text, reasoning escaped
	for _, raw := range items {
		item := raw.fields()
		switch kind := item["type"].str(); {
		case kind == "message":
			text += turn{parts: readParts(item["content"])}.text()
		case kind == "reasoning":
			reasoning += reasoningText(item)
		case strings.HasSuffix(kind, "_call") && item["call_id"].set():
			call := &draftCall{id: item["call_id"].str(), name: responsesName(item)}
			call.name.name = cmp.Or(call.name.name, strings.TrimSuffix(kind, "_call"))
			if arguments := firstSet(item["arguments"], item["input"], item["action"], item["operation"]); arguments.is('"') {
				call.arguments.WriteString(arguments.str())
			} else {
				call.arguments.Write(arguments)
			}
			d.calls, d.actionable = append(d.calls, call), true
		}
	}
	// These count only if they did not come as deltas.
	if d.text.Len() == 0 {
		d.text.WriteString(text.plain())
	}
	if d.reasoning.Len() == 0 {
		d.reasoning.WriteString(reasoning.plain())
	}
}
