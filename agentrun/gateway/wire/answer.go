package wire

import (
	"slices"
	"strings"
)

// Answer is what the provider replied.
type Answer struct {
	Model string
	// Host is the one that a router named.
	Host string
	// ID names the answer, and Stop says why it ended, both in the provider's own words.
	ID, Stop        string
	Text, Reasoning string
	ToolCalls       []ToolCall
	Usage           Usage
}

// ToolCall is the model's call of a tool.
type ToolCall struct{ ID, Name, Arguments string }

// A decoder reads a provider's events, and holds the answer as far as it has come.
type decoder struct {
	id, model, host string
	text, reasoning strings.Builder
	calls           []*partialCall
	usage           Usage
	// actionable is set from the first event that an agent may act on, finished
	// once the answer is whole, and over once nothing more can follow.
	actionable, finished, over bool
	// stop is why the answer ended, in the provider's words.
	stop           string
	reasoningField string
	details        []object
	// opening is the usage in the first event of Messages, which the last one amends.
	opening object
	// itemsDone counts the items of Responses that came whole, and incomplete is its status of that name.
	itemsDone  int
	incomplete bool
	// pieces are kept only of an answer that is translated.
	translated bool
	pieces     []piece
}

// An answer is cut short for one of these reasons, as Chat Completions names them.
const (
	stopLength   = "length"
	stopFiltered = "content_filter"
)

// cut says why the answer ended early, if it did.
func (d *decoder) cut() string {
	switch {
	case d.stop == stopFiltered, d.stop == "refusal":
		return stopFiltered
	case d.incomplete, d.stop == stopLength, d.stop == "max_tokens", d.stop == "model_context_window_exceeded":
		return stopLength
	}
	return ""
}

type partialCall struct {
	index     string
	id        string
	name      toolName
	arguments strings.Builder
	extra     node
	// done is set once Responses has sent the whole item.
	done bool
}

// callAt returns the latest call with that index, or nil.
func (d *decoder) callAt(index string) *partialCall {
	for _, call := range slices.Backward(d.calls) {
		if call.index == index {
			return call
		}
	}
	return nil
}
