package wire

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// providerSide are the fields that have a provider search, run tools, choose
// another model, or answer later, when nobody counts.
var providerSide = []string{
	"web_search_options", "search_parameters", "search_settings", "enable_search", "compound_custom", "plugins",
	"mcp_servers", "container", "prompt", "preset", "models", "fallbacks", "route", "background", "multi_agent",
}

// PassThrough returns the request in its own format, pinned, and with no tool for the provider to run or address for it
// to fetch.
func (t *Translator) PassThrough(r *Request, pins Pins) []byte {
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
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range []string{"messages", "input", "system"} {
		if parts, changed := r.withNotes(r.fields[name], t.textOnly); changed {
			body[name] = parts
		}
	}
	if r.fields["tools"].set() {
		r.filterTools(body, pins.Rules)
	}
	given, _ := body["input"].(node)
	if input := given.list(); slices.ContainsFunc(input, func(item node) bool { return item.get("tools").set() }) {
		items := make([]object, len(input))
		for i, item := range input {
			items[i] = item.object()
			if tools := item.get("tools"); tools.is('{') {
				items[i]["tools"] = r.agentSideChanges(tools)
			} else if tools.set() {
				items[i]["tools"] = r.agentSide(tools, pins.Rules)
			}
		}
		body["input"] = node(encode(items))
	}
	if r.Wire == sdk.WireChat && r.Stream {
		options := r.fields["stream_options"].object()
		options["include_usage"] = true
		body["stream_options"] = options
	}
	return t.finish(r, r.Wire, body, pins)
}

func (r *Request) filterTools(body object, rules Rules) {
	offered, kept := r.fields["tools"].list(), r.agentSide(r.fields["tools"], rules)
	body["tools"] = kept
	if len(kept) == len(offered) {
		return
	}
	choice := r.fields["tool_choice"]
	forced := choice.get("type").str()
	gone := choice.is('{') && !slices.Contains([]string{"auto", "any", "none", "function", "custom"}, forced)
	if forced == "tool" {
		gone = !slices.ContainsFunc(offered, func(t node) bool {
			return t.get("name").str() == choice.get("name").str() && runsInAgent(t)
		})
	}
	if gone || len(kept) == 0 {
		delete(body, "tool_choice")
	}
	if len(kept) == 0 {
		delete(body, "tools")
		delete(body, "parallel_tool_calls")
	}
}

func (r *Request) agentSide(tools node, rules Rules) (kept []object) {
	for _, t := range tools.list() {
		if !runsInAgent(t) {
			r.drop("tool " + cmp.Or(t.get("type").str(), "without a type"))
			continue
		}
		o := t.object()
		if inner := t.get("tools"); inner.set() {
			o["tools"] = r.agentSide(inner, rules)
			if rules.NoBlankNamespace && t.get("description").text() == "" {
				o["description"] = t.get("name")
			}
		}
		kept = append(kept, o)
	}
	return kept
}

// agentSideChanges filters the lists of tools to add, remove or put in place, in an update of Responses.
func (r *Request) agentSideChanges(update node) object {
	kept := object{}
	for name, changes := range update.fields() {
		kept[name] = slices.DeleteFunc(changes.list(), r.dropsDefined)
	}
	return kept
}

// dropsDefined reports whether a change in mid-conversation defines a tool of the provider's, and records that.
func (r *Request) dropsDefined(change node) bool {
	tool := change.get("definition")
	if !tool.set() || runsInAgent(tool) {
		return false
	}
	r.drop("tool " + tool.get("type").str())
	return true
}

// runsInAgent lists what is allowed, since providers keep adding tools of their own.
func runsInAgent(tool node) bool {
	switch kind := tool.get("type").str(); kind {
	case "":
		// Google's own tools have no type either, and no name.
		return firstSet(tool.get("name"), tool.get("function")).set()
	case "function", "custom", "namespace", "local_shell", "apply_patch":
		return true
	case "tool_search":
		return tool.get("execution").str() == "client"
	case "shell":
		return tool.get("environment", "type").str() == "local"
	default:
		return strings.HasPrefix(kind, "bash_2") || strings.HasPrefix(kind, "text_editor_2") ||
			strings.HasPrefix(kind, "memory_2")
	}
}
