package gateway

import (
	"regexp"
	"slices"
	"sync"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

// ChooseWire returns the format for an agent to speak: the provider's best that it knows, or else its own first.
func ChooseWire(agent, provider []sdk.Wire) sdk.Wire {
	agent = orChat(agent)
	for _, format := range orChat(provider) {
		if slices.Contains(agent, format) {
			return format
		}
	}
	return agent[0]
}

func orChat(wires []sdk.Wire) []sdk.Wire {
	if len(wires) == 0 {
		return []sdk.Wire{sdk.WireChat}
	}
	return wires
}

// A router knows which formats the provider takes for the trial's model, best first.
type router struct {
	mu    sync.Mutex
	wires []sdk.Wire
}

// route returns the format in which the provider gets a request.
func (r *router) route(agent sdk.Wire) sdk.Wire {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.wires, agent) {
		return agent
	}
	return r.wires[0]
}

// wrongWire has the words in which OpenAI and Azure say that a model needs another format.
var wrongWire = map[sdk.Wire]*regexp.Regexp{
	sdk.WireChat: regexp.MustCompile(
		`(?i)(use|only supported in) (the )?(/?v1/responses|responses api)|not a chat model` +
			`|chatCompletion operation does not work`),
	sdk.WireResponses: regexp.MustCompile(`(?i)not supported (with|by|in) (the )?(responses api|/?v1/responses)` +
		`|responses operation does not work`),
}

// learn reports whether the refusal was of the format itself, and there is another to use from now on.
func (r *router) learn(format sdk.Wire, refusal *wire.Error) bool {
	if words := wrongWire[format]; words == nil || !words.MatchString(refusal.Message) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(r.wires), func(w sdk.Wire) bool { return w == format })
	if len(others) > 0 {
		r.wires = others
	}
	return len(others) > 0
}
