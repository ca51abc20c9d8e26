package wire

import (
	"cmp"
	"slices"
	"strings"

	"assay/plugins/sdk"
)

// Rules are what a provider is known to want, beyond its format. What depends on
// the model is left to [Translator.Learn].
type Rules struct {
	// MaxTokensField is its name for the output limit in Chat Completions.
	MaxTokensField string
	// Refuses lists the fields of a request that it does not take.
	Refuses []string
	// ReasoningField is where it takes a past answer's reasoning back.
	ReasoningField string
	// DemandsReasoning is true if every past answer must have that field, even if empty.
	DemandsReasoning bool
	// NoDeveloperRole is true if it knows only the role system.
	NoDeveloperRole bool
	// HasThinkingSwitch is true if its Chat Completions has no effort "none", but the switch of Messages.
	HasThinkingSwitch bool
	// NoBlankNamespace is true if it refuses a namespace of tools without a description, which Codex sends.
	NoBlankNamespace bool
	// HasFreeFormTools is true if its Chat Completions takes tools of the type custom.
	HasFreeFormTools bool
	// PlaceholderSignature is the extra_content that it takes for a call that it did not sign.
	PlaceholderSignature string
	// CachesOnRequest is true if it caches nothing unless a request has cache_control.
	CachesOnRequest bool
}

// Lacks reports whether a request in the provider's own format needs translating all the same. Copilot offers a
// free-form tool to any model whose name looks like OpenAI's, and only translation makes a function of it.
func (rules Rules) Lacks(r *Request) bool {
	return r.Wire == sdk.WireChat && !rules.HasFreeFormTools &&
		slices.ContainsFunc(r.fields["tools"].list(), func(tool node) bool { return tool.get("custom").set() })
}

// finish makes a body, passed through or translated, what the provider and the run want. t.mu is held.
func (t *Translator) finish(r *Request, to sdk.Wire, body object, pins Pins) []byte {
	pins.MaxTokensField = cmp.Or(t.learned.maxTokensField, pins.MaxTokensField)
	if to == sdk.WireChat {
		renameOutputLimit(body, pins.MaxTokensField)
		if messages, sent := body["messages"]; sent {
			body["messages"] = t.repairHistory(r, messages, pins.Rules)
		}
	}
	t.learned.adapt(to, body)
	for _, path := range slices.Concat(pins.Refuses, t.learned.unwanted(body, pins)) {
		if body.remove(path) {
			r.drop(path)
		}
	}
	if pins.CachesOnRequest && to != sdk.WireMessages && !r.hasCacheMarks(to) {
		body["cache_control"] = object{"type": "ephemeral"}
	}
	// Last, so that a pin is never left out: a provider that refuses it must fail the run.
	pins.apply(to, body)
	return r.encode(body)
}

// OutputLimits are the names of an answer's limit in all formats. The first two are those of Chat Completions.
var OutputLimits = []string{"max_tokens", "max_completion_tokens", "max_output_tokens"}

var chatOutputLimits = OutputLimits[:2]

// renameOutputLimit matters both ways: OpenAI refuses the older name, and DeepSeek ignores the newer.
func renameOutputLimit(body object, wanted string) {
	for _, name := range chatOutputLimits {
		if limit, sent := body[name]; sent && name != wanted {
			delete(body, name)
			body[wanted] = limit
		}
	}
}

// hasCacheMarks reports whether the agent places its own. Translation keeps none.
func (r *Request) hasCacheMarks(to sdk.Wire) bool {
	if to != r.Wire {
		return false
	}
	// Inside a string the quotes would be escaped.
	const mark = `"cache_control":`
	return r.fields["cache_control"].set() || r.fields["messages"].contains(mark) || r.fields["input"].contains(mark)
}

// remove deletes a field, or with a dot in the path a field of a field, and reports whether it was there.
func (o object) remove(path string) (found bool) {
	name, inner, nested := strings.Cut(path, ".")
	if !nested {
		_, found = o[name]
		delete(o, name)
		return found
	}
	holder := o.node(name).object()
	if found = holder.remove(inner); found && len(holder) == 0 {
		delete(o, name)
	} else if found {
		o[name] = node(encode(holder))
	}
	return found
}

// node returns a field as JSON, whatever type it was put in as.
func (o object) node(name string) node {
	switch value := o[name].(type) {
	case nil:
		return nil
	case node:
		return value
	default:
		return encode(value)
	}
}
