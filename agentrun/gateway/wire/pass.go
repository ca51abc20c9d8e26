package wire

import (
	"maps"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Pins are what a run sets on every request. All but Model may be left out.
type Pins struct {
	Model             string
	Temperature, TopP *float64
	MaxOutputTokens   *int64
	ReasoningEffort   string
	// MaxTokensField is the provider's name for the output limit in Chat Completions.
	MaxTokensField string
}

// providerSide are the fields that have a provider search, run tools, choose
// another model, or answer later, when nobody counts.
var providerSide = []string{
	"web_search_options", "search_parameters", "search_settings", "enable_search", "compound_custom", "plugins",
	"mcp_servers", "container", "prompt", "preset", "models", "fallbacks", "route", "background",
}

// PassThrough returns the request in its own format, pinned, and with no tool for the provider to run or address for it to fetch.
func (r *Request) PassThrough(pins Pins) []byte {
	body := object{}
	for _, name := range slices.Sorted(maps.Keys(r.fields)) {
		// Servers written in Go would take "Model" for "model".
		lower := strings.ToLower(name)
		if slices.Contains(providerSide, lower) || name != lower && (lower == "model" || lower == "tools") {
			r.drop(name)
		} else {
			body[name] = r.fields[name]
		}
	}
	for _, name := range []string{"messages", "input", "system"} {
		if parts, changed := r.withoutAddresses(r.fields[name]); changed {
			body[name] = parts
		}
	}
	if r.fields["tools"].set() {
		r.filterTools(body)
	}
	given, _ := body["input"].(node)
	if input := given.list(); slices.ContainsFunc(input, func(item node) bool { return item.get("tools").set() }) {
		items := make([]object, len(input))
		for i, item := range input {
			if items[i] = item.object(); item.get("tools").set() {
				items[i]["tools"] = r.agentSide(item.get("tools"))
			}
		}
		body["input"] = items
	}
	if r.Wire == sdk.WireChat && r.Stream {
		options := r.fields["stream_options"].object()
		options["include_usage"] = true
		body["stream_options"] = options
	}
	pins.apply(r.Wire, body)
	return r.encode(body)
}

func (r *Request) filterTools(body object) {
	offered, kept := r.fields["tools"].list(), r.agentSide(r.fields["tools"])
	body["tools"] = kept
	if len(kept) == len(offered) {
		return
	}
	choice := r.fields["tool_choice"]
	forced := choice.get("type").str()
	gone := choice.is('{') && !slices.Contains([]string{"auto", "any", "none", "function", "custom"}, forced)
	if forced == "tool" {
		gone = !slices.ContainsFunc(offered, func(t node) bool { return t.get("name").str() == choice.get("name").str() && runsInAgent(t) })
	}
	if gone || len(kept) == 0 {
		delete(body, "tool_choice")
	}
	if len(kept) == 0 {
		delete(body, "tools")
		delete(body, "parallel_tool_calls")
	}
}

func (r *Request) agentSide(tools node) (kept []object) {
	for _, t := range tools.list() {
		if !runsInAgent(t) {
			r.drop("tool " + t.get("type").str())
			continue
		}
		o := t.object()
		if inner := t.get("tools"); inner.set() {
			o["tools"] = r.agentSide(inner)
		}
		kept = append(kept, o)
	}
	return kept
}

// runsInAgent lists what is allowed, since providers keep adding tools of their own.
func runsInAgent(tool node) bool {
	switch kind := tool.get("type").str(); kind {
	case "", "function", "custom", "namespace", "local_shell", "apply_patch":
		return true
	case "tool_search":
		return tool.get("execution").str() == "client"
	case "shell":
		return tool.get("environment", "type").str() == "local"
	default:
		return strings.HasPrefix(kind, "bash_2") || strings.HasPrefix(kind, "text_editor_2") || strings.HasPrefix(kind, "memory_2")
	}
}

func (p Pins) apply(format sdk.Wire, body object) {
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
	holder := "reasoning"
	if format == sdk.WireMessages {
		holder = "output_config"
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
			if body["thinking"] = smaller; limit <= leastThinking {
				delete(body, "thinking")
			}
		}
	default:
		delete(body, "max_tokens")
		delete(body, "max_completion_tokens")
		body[p.MaxTokensField] = limit
	}
}
