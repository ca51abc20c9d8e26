package wire

import "assay/plugins/sdk"

// Pins are what a run sets on every request. All but Model may be left out.
type Pins struct {
	Model             string
	Temperature, TopP *float64
	MaxOutputTokens   *int64
	ReasoningEffort   string
	Routing           Routing
	Rules
}

func (p Pins) apply(format sdk.Wire, body object) {
	p.Routing.apply(body)
	body["model"] = p.Model
	if p.Temperature != nil {
		body["temperature"] = *p.Temperature
	}
	if p.TopP != nil {
		body["top_p"] = *p.TopP
	}
	if p.MaxOutputTokens != nil {
		p.limitOutput(format, body)
	}
	if p.ReasoningEffort == "" {
		return
	}
	holder, history := "reasoning", "input"
	if format == sdk.WireMessages {
		holder, history = "output_config", "messages"
	}
	p.overruleUpdates(body, history, holder)
	if p.ReasoningEffort == "none" && (format == sdk.WireMessages || p.HasThinkingSwitch) {
		body.remove("reasoning_effort")
		body.remove("output_config.effort")
		body["thinking"] = node(`{"type":"disabled"}`)
		return
	}
	own, _ := body[holder].(node)
	if format == sdk.WireChat && !own.is('{') {
		body["reasoning_effort"] = p.ReasoningEffort
		return
	}
	// OpenRouter takes this object in Chat Completions too, with an effort or a limit but not both.
	settings := own.object()
	settings["effort"] = p.ReasoningEffort
	delete(settings, "max_tokens")
	delete(body, "reasoning_effort")
	body[holder] = settings
}

// overruleUpdates pins the effort in the history too, where an item can change it from there on.
func (p Pins) overruleUpdates(body object, history, holder string) {
	all, _ := body[history].(node) // a translation has no such items
	if !all.is('[') || !all.mayContain(`"effort"`) {
		return
	}
	items := all.list()
	for i, item := range items {
		if own := item.get(holder); own.get("effort").set() {
			whole, settings := item.object(), own.object()
			whole[holder], settings["effort"] = settings, p.ReasoningEffort
			items[i] = encode(whole)
		}
	}
	body[history] = items
}

func (p Pins) limitOutput(format sdk.Wire, body object) {
	limit := *p.MaxOutputTokens
	switch format {
	case sdk.WireResponses:
		body["max_output_tokens"] = limit
	case sdk.WireMessages:
		body["max_tokens"] = limit
		// A thinking budget must be at least this, and below max_tokens.
		const leastThinking = 1024
		thinking, _ := body["thinking"].(node)
		if budget := thinking.get("budget_tokens").count(); budget != nil && *budget >= limit {
			smaller := thinking.object()
			smaller["budget_tokens"] = limit - 1
			body["thinking"] = smaller
			if limit <= leastThinking {
				delete(body, "thinking")
			}
		}
	default:
		delete(body, "max_tokens")
		delete(body, "max_completion_tokens")
		body[p.MaxTokensField] = limit
	}
}
