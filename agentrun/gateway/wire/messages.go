package wire

import (
	"cmp"
	"slices"

	"assay/plugins/sdk"
)

func (c *conversation) readMessages(fields map[string]node) {
	for _, item := range fields["tools"].list() {
		if f := item.fields(); translatable(sdk.WireMessages, item) {
			c.offer(tool{name: toolName{name: f["name"].str()}, description: f["description"].text(), schema: f["input_schema"]})
		}
	}
	c.say(roleSystem, readParts(fields["system"]))
	for _, item := range fields["messages"].list() {
		m := item.fields()
		if m["content"].is('"') {
			c.say(m["role"].str(), readParts(m["content"]))
		} else {
			c.readBlocks(m["role"].str(), m["content"].list())
		}
	}

	choice := fields["tool_choice"].fields()
	c.mode = map[string]string{"any": "required", "none": "none"}[choice["type"].str()]
	if choice["name"].set() {
		c.forced = &toolName{name: choice["name"].str()}
	}
	c.serial = choice["disable_parallel_tool_use"].yes()
	c.maxTokens, c.stop = fields["max_tokens"], fields["stop_sequences"]
	c.effort = fields["output_config"].get("effort").str()
	c.readFormat(firstSet(fields["output_config"].get("format"), fields["output_format"]))
}

func (c *conversation) readBlocks(role string, blocks []node) {
	var parts []part
	for _, raw := range blocks {
		switch block := raw.fields(); block["type"].str() {
		case "thinking":
			c.assistant().reasoning += block["thinking"].text()
		case "redacted_thinking":
		case "tool_use":
			c.call(block["id"].str(), toolName{name: block["name"].str()}, escapeJSON(block["input"]))
		case "tool_result":
			c.result(block["tool_use_id"].str(), readParts(block["content"]))
		default:
			parts = append(parts, readPart(block)...)
		}
	}
	c.say(role, parts)
}

// readMessages takes an event of a stream, or a whole answer.
func (d *draft) readMessages(event map[string]node) {
	index := string(event["index"])
	var call *draftCall
	if i := slices.IndexFunc(d.calls, func(c *draftCall) bool { return c.index == index }); i >= 0 {
		call = d.calls[i]
	}
	switch event["type"].str() {
	case "message":
		d.model, d.finished = event["model"].str(), true
		for _, block := range event["content"].list() {
			if call := d.readBlock(block.fields(), ""); call != nil {
				call.arguments.Write(block.get("input"))
			}
		}
		d.readMessagesUsage(event["usage"])
	case "message_start":
		d.model = event["message"].get("model").str()
		d.opening = slices.Clone(event["message"].get("usage")).object()
		// This is a placeholder, and must not pass for the final count.
		delete(d.opening, "output_tokens")
	case "content_block_start":
		d.readBlock(event["content_block"].fields(), index)
	case "content_block_delta":
		d.readBlock(event["delta"].fields(), index)
		if call != nil {
			call.arguments.WriteString(event["delta"].get("partial_json").str())
			d.actionable = d.actionable || call.whole()
		}
	case "content_block_stop":
		d.actionable = d.actionable || call != nil
	case "message_delta":
		d.actionable, d.finished = true, d.finished || event["delta"].get("stop_reason").set()
		d.readMessagesUsage(event["usage"])
	case "message_stop":
		d.actionable, d.finished, d.over = true, true, true
	}
}

func (d *draft) readBlock(block map[string]node, index string) *draftCall {
	d.text.WriteString(block["text"].str())
	d.reasoning.WriteString(block["thinking"].str())
	if block["type"].str() != "tool_use" {
		return nil
	}
	call := &draftCall{index: index, id: block["id"].str(), name: toolName{name: block["name"].str()}}
	d.calls = append(d.calls, call)
	return call
}

// readMessagesUsage adds the cache to the input, which Messages alone counts apart.
func (d *draft) readMessagesUsage(usage node) {
	const fresh, read, written = "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
	f := slices.Clone(usage).fields()
	// Some servers close with zeros for the input that they gave at the start.
	if orZero(f[fresh].count())+orZero(f[read].count())+orZero(f[written].count()) == 0 {
		f[fresh], f[read], f[written] = nil, nil, nil
	}
	if d.opening == nil {
		d.opening = object{}
	}
	for name, value := range f {
		d.opening.put(name, value)
	}
	f = node(encode(d.opening)).fields()
	u := Usage{
		Output: f["output_tokens"].count(), CacheRead: f[read].count(), CacheWrite: f[written].count(),
		Reasoning: cmp.Or(f["output_tokens_details"].get("thinking_tokens").count(), f["output_tokens_details"].get("reasoning_tokens").count()),
		CostUSD:   readCost(f),
	}
	if input := f[fresh].count(); input != nil {
		u.Input = new(*input + orZero(u.CacheRead) + orZero(u.CacheWrite))
	}
	d.setUsage(u)
}
