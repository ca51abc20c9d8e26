package wire

import (
	"cmp"
	"slices"

	"assay/plugins/sdk"
)

func (c *conversation) readMessages(fields map[string]node) {
	for _, item := range fields["tools"].list() {
		if translatable(sdk.WireMessages, item) {
			f := item.fields()
			c.offer(tool{
				name: toolName{name: f["name"].str()}, description: f["description"].text(),
				schema: f["input_schema"], strict: f["strict"].yes(),
			})
		}
	}
	c.say(roleSystem, readParts(fields["system"]))
	for m := range fields["messages"].objects() {
		if m["content"].is('"') {
			c.say(m["role"].name(), readParts(m["content"]))
		} else {
			c.readBlocks(m["role"].name(), m["content"])
		}
	}

	choice := fields["tool_choice"].fields()
	c.mode = map[string]string{"any": "required", "none": "none"}[choice["type"].str()]
	if choice["name"].set() {
		c.forced = &toolName{name: choice["name"].str()}
	}
	c.serial = choice["disable_parallel_tool_use"].yes()
	c.maxTokens, c.stop, c.thinking = fields["max_tokens"], fields["stop_sequences"], fields["thinking"]
	c.effort = fields["output_config"].get("effort").str()
	c.readFormat(firstSet(fields["output_config"].get("format"), fields["output_format"]))
}

func (c *conversation) readBlocks(role string, blocks node) {
	var parts []part
	for block := range blocks.objects() {
		switch block["type"].name() {
		case "thinking":
			c.assistant().reasoning += block["thinking"].text()
		case "redacted_thinking":
		case "tool_use":
			c.call(pastCall{id: block["id"].str(), name: toolName{name: block["name"].str()}, input: block["input"]})
		case "tool_result":
			c.result(block["tool_use_id"].str(), readParts(block["content"]))
		default:
			parts = append(parts, readPart(block)...)
		}
	}
	c.say(role, parts)
}

// readMessages takes an event of a stream, or a whole answer.
func (d *decoder) readMessages(event map[string]node) {
	index := string(event["index"])
	call := d.callAt(index)
	switch event["type"].str() {
	case "message":
		d.model, d.finished = event["model"].str(), true
		d.id, d.stop = event["id"].str(), event["stop_reason"].str()
		for _, block := range event["content"].list() {
			if call := d.readBlock(block.fields(), ""); call != nil {
				call.arguments.Write(block.get("input"))
			}
		}
		d.readMessagesUsage(event["usage"])
	case "message_start":
		d.id, d.model = event["message"].get("id").str(), event["message"].get("model").str()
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
		d.stop = cmp.Or(event["delta"].get("stop_reason").str(), d.stop)
		d.readMessagesUsage(event["usage"])
	case "message_stop":
		d.actionable, d.finished, d.over = true, true, true
	}
}

func (d *decoder) readBlock(block map[string]node, index string) *partialCall {
	d.text.WriteString(block["text"].str())
	d.reasoning.WriteString(block["thinking"].str())
	if d.translated {
		d.keepBlock(block)
	}
	if block["type"].str() != "tool_use" {
		return nil
	}
	call := &partialCall{index: index, id: block["id"].str(), name: toolName{name: block["name"].str()}}
	d.calls = append(d.calls, call)
	return call
}

// keepBlock takes a block, its start, or a delta of the latest one.
func (d *decoder) keepBlock(block map[string]node) {
	switch block["type"].str() {
	case "thinking":
		d.pieces = append(d.pieces, piece{kind: reasoningBlock})
	case "redacted_thinking":
		d.pieces = append(d.pieces, piece{kind: reasoningBlock, whole: encode(object{
			"type": block["type"], "data": block["data"],
		})})
	case "text":
		d.pieces = append(d.pieces, piece{kind: textBlock})
	case "tool_use":
		d.pieces = append(d.pieces, piece{kind: callBlock})
	}
	if len(d.pieces) > 0 {
		last := &d.pieces[len(d.pieces)-1]
		last.streamed = append(last.streamed, firstSet(block["thinking"], block["text"]).text()...)
		last.signature += block["signature"].text()
	}
}

// readMessagesUsage adds the cache to the input, which Messages alone counts apart.
func (d *decoder) readMessagesUsage(usage node) {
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
	// The provider's own compaction is billed, and is not in the totals.
	for _, step := range f["iterations"].list() {
		for _, name := range []string{fresh, read, written, "output_tokens"} {
			if more := step.get(name).count(); more != nil && step.get("type").str() == "compaction" {
				f[name] = encode(orZero(f[name].count()) + *more)
			}
		}
	}
	u := Usage{
		Output: f["output_tokens"].count(), CacheRead: f[read].count(), CacheWrite: f[written].count(),
		Reasoning: cmp.Or(f["output_tokens_details"].get("thinking_tokens").count(),
			f["output_tokens_details"].get("reasoning_tokens").count()),
		CostUSD: readCost(f),
	}
	if input := f[fresh].count(); input != nil {
		u.Input = new(*input + orZero(u.CacheRead) + orZero(u.CacheWrite))
	}
	d.setUsage(u)
}
