package wire

import (
	"cmp"
	"slices"
	"strings"
)

func (c *conversation) readChat(fields map[string]node) {
	for _, item := range fields["tools"].list() {
		if !runsInAgent(item) {
			continue
		}
		f := firstSet(item.get("function"), item.get("custom")).fields()
		t := tool{
			name: toolName{name: f["name"].str()}, description: f["description"].text(),
			schema: f["parameters"], strict: f["strict"].yes(),
		}
		if item.get("custom").set() {
			t.makeFreeForm(f["format"].get("grammar"))
		}
		c.offer(t)
	}
	for m := range fields["messages"].objects() {
		c.readChatMessage(m)
	}

	choice := fields["tool_choice"]
	if mode := choice.str(); mode == "none" || mode == "required" {
		c.mode = mode
	} else if name := firstSet(choice.get("function"), choice.get("custom")).get("name"); name.set() {
		c.forced = &toolName{name: name.str()}
	}
	c.serial = fields["parallel_tool_calls"].is('f')
	c.maxTokens = firstSet(fields["max_completion_tokens"], fields["max_tokens"])
	c.effort = firstSet(fields["reasoning_effort"], fields["reasoning"].get("effort")).str()
	c.stop = fields["stop"]
	if c.stop.is('"') {
		c.stop = node("[" + string(c.stop) + "]")
	}
	format := fields["response_format"].get("json_schema").object()
	format["type"] = fields["response_format"].get("type")
	c.readFormat(encode(format))
}

func (c *conversation) readChatMessage(m map[string]node) {
	role, parts := m["role"].name(), readParts(firstSet(m["content"], m["refusal"]))
	if role == roleTool {
		c.result(m["tool_call_id"].str(), parts)
		return
	}
	c.say(role, parts)
	if role == roleAssistant && (len(parts) > 0 || len(m["tool_calls"].list()) > 0) {
		c.assistant().reasoning += firstSet(m["reasoning_content"], m["reasoning"]).text()
	}
	for f := range m["tool_calls"].objects() {
		called := firstSet(f["function"], f["custom"]).fields()
		call := pastCall{id: f["id"].str(), name: toolName{name: called["name"].str()}}
		switch arguments := called["arguments"]; {
		case f["custom"].set():
			call.input = freeFormInput(called["input"])
		case arguments.is('"'):
			call.arguments = arguments.text()
		default:
			call.input = arguments
		}
		c.call(call)
	}
}

// readChat takes a chunk of a stream, or a whole answer.
func (d *decoder) readChat(event map[string]node) {
	d.id, d.model = cmp.Or(event["id"].str(), d.id), cmp.Or(event["model"].str(), d.model)
	if usage := firstSet(event["usage"], event["x_groq"].get("usage")); usage.set() {
		d.readUsage(usage)
	}
	for _, item := range event["choices"].list() {
		choice := item.fields()
		if orZero(choice["index"].count()) != 0 {
			continue
		}
		m := firstSet(choice["delta"], choice["message"]).fields()
		// vLLM has sent the same text under both names.
		for _, name := range []string{"reasoning_content", "reasoning"} {
			if m[name].is('"') {
				d.reasoningField = cmp.Or(d.reasoningField, name)
			}
			if text := m[name].str(); text != "" {
				d.reasoning.WriteString(text)
				break
			}
		}
		for _, detail := range m["reasoning_details"].list() {
			d.readDetail(detail)
		}
		d.text.WriteString(m["content"].str() + m["refusal"].str())
		for _, p := range m["content"].list() {
			d.text.WriteString(p.get("text").str())
		}
		for _, call := range m["tool_calls"].list() {
			d.readChatCall(call.fields())
		}
		d.stop = cmp.Or(choice["finish_reason"].str(), d.stop)
		if d.stop != "" || choice["message"].set() && !choice["delta"].set() {
			d.finished, d.actionable = true, true
		}
	}
}

// readDetail joins the pieces in which OpenRouter streams one block of reasoning.
func (d *decoder) readDetail(detail node) {
	piece := slices.Clone(detail).fields()
	field := map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}[piece["type"].str()]
	same := field != "" && len(d.details) > 0
	for _, name := range []string{"type", "index"} {
		if same {
			last, _ := d.details[len(d.details)-1][name].(node)
			same = slices.Equal(last, piece[name])
		}
	}
	if !same {
		d.details = append(d.details, object{})
	}
	block := d.details[len(d.details)-1]
	for name, value := range piece {
		if name == field {
			before, _ := block[name].(escaped)
			block[name] = before + value.text()
		} else if string(value) != `""` {
			block.put(name, value)
		}
	}
}

func (d *decoder) readChatCall(piece map[string]node) {
	id, index := piece["id"].str(), string(piece["index"])
	f := firstSet(piece["function"], piece["custom"]).fields()
	name := f["name"].str()
	call := d.callAt(index)
	// Some servers give every call the index 0, or none, so a name can open a new one.
	if call == nil || name != "" && call.name.name != "" &&
		(id != "" && id != call.id || call.whole() && (id == "" || name != call.name.name)) {
		call = &partialCall{index: index}
		d.calls = append(d.calls, call)
	}
	call.id = cmp.Or(call.id, id)
	if name != call.name.name {
		call.name.name += name
	}
	if piece["extra_content"].set() {
		call.extra = slices.Clone(piece["extra_content"])
	}
	if arguments := firstSet(f["arguments"], f["input"]); arguments.is('{') {
		call.arguments.Write(arguments)
	} else {
		call.arguments.WriteString(arguments.str())
	}
	// Some agents run a tool as soon as its arguments parse.
	d.actionable = d.actionable || call.whole()
}

func (c *partialCall) whole() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	return strings.HasSuffix(arguments, "}") && parse([]byte(arguments)) != nil
}
