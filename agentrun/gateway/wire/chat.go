package wire

import (
	"cmp"
	"slices"
	"strings"
)

// readChat reads what a [Summary] needs. Chat Completions is never translated.
func (c *conversation) readChat(fields map[string]node) {
	for _, t := range fields["tools"].list() {
		if runsInAgent(t) {
			c.offer(tool{name: toolName{name: firstSet(t.get("function"), t.get("custom")).get("name").str()}})
		}
	}
	for _, item := range fields["messages"].list() {
		m := item.fields()
		if role := m["role"].str(); role == roleTool {
			c.result(m["tool_call_id"].str(), readParts(m["content"]))
		} else {
			c.say(role, readParts(m["content"]))
		}
	}
}

// readChat takes a chunk of a stream, or a whole answer.
func (d *draft) readChat(event map[string]node) {
	d.model = cmp.Or(event["model"].str(), d.model)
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
func (d *draft) readDetail(detail node) {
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

func (d *draft) readChatCall(piece map[string]node) {
	id, index := piece["id"].str(), string(piece["index"])
	f := firstSet(piece["function"], piece["custom"]).fields()
	name := f["name"].str()
	var call *draftCall
	for _, c := range d.calls {
		if c.index == index {
			call = c
		}
	}
	// Some servers give every call the index 0, or none, so a name can open a new one.
	if call == nil || name != "" && call.name.name != "" && (id != "" && id != call.id || call.whole() && (id == "" || name != call.name.name)) {
		call = &draftCall{index: index}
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

func (c *draftCall) whole() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	return strings.HasSuffix(arguments, "}") && parse([]byte(arguments)) != nil
}
