package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"assay/plugins/sdk"
)

// Upstream is a provider and the model to use there.
type Upstream struct {
	Provider string
	// BaseURL is the address that /chat/completions, /responses and /messages are added to.
	BaseURL string
	Key     string
	Model   string
	// Wires are the formats that the provider speaks. None means Chat Completions.
	Wires []sdk.Wire
	// Price, if known, gives the cost of a call whose provider reports none.
	Price *Price
}

// Price is in US dollars per million tokens. A cache price that is not given is the input's.
type Price struct {
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

// Sampling is what a run pins. What it leaves out is up to the agent.
type Sampling struct {
	Temperature     *float64 `json:"temperature,omitempty" minimum:"0" maximum:"2"`
	TopP            *float64 `json:"topP,omitempty" minimum:"0" maximum:"1"`
	MaxOutputTokens *int64   `json:"maxOutputTokens,omitempty" minimum:"1"`
	ReasoningEffort string   `json:"reasoningEffort,omitempty" maxLength:"20" pattern:"^[a-z]*$" doc:"Such as low or high."`
	// ContextTokens is for the agent, which decides when to compact.
	ContextTokens *int64 `json:"contextTokens,omitempty" minimum:"1024" doc:"The context window that the agent is told of. The default is 128,000."`
}

// Budget limits a trial's calls together. Zero is no limit.
type Budget struct {
	// Tokens counts input and output.
	Tokens int64
	USD    float64
}

// Patience bounds the gateway's waiting. A zero field takes its default.
type Patience struct {
	// Backoff is the first of four doubling waits after a failure that names none. The default is 500 ms.
	Backoff time.Duration
	// Wait is the longest Retry-After that is honoured. The default is 2 minutes.
	Wait time.Duration
	// TotalWait limits a trial's waits together. The default is 15 minutes.
	TotalWait time.Duration
	// Probe is how long a provider may take to begin a reply before it is asked for
	// any sign of life, and how long it then has to give one. The default is 15 s.
	Probe time.Duration
	// Silence is how long a live provider may send nothing of a stream. An answer
	// that is not streamed gets three times as long. The default is 4 minutes.
	Silence time.Duration
	// Grace is how long an agent that was refused for its budget may still
	// spend on the tool calls that it has in hand. The default is 1 minute.
	Grace time.Duration
}

func (p Patience) withDefaults() Patience {
	return Patience{
		Backoff: cmp.Or(p.Backoff, 500*time.Millisecond), Wait: cmp.Or(p.Wait, 2*time.Minute), TotalWait: cmp.Or(p.TotalWait, 15*time.Minute),
		Probe: cmp.Or(p.Probe, 15*time.Second), Silence: cmp.Or(p.Silence, 4*time.Minute), Grace: cmp.Or(p.Grace, time.Minute),
	}
}

// The causes for which the gateway ends an agent.
var (
	ErrBudget   = errors.New("the budget is spent")
	ErrProvider = errors.New("the provider failed")
)

// Options configure a [Gateway].
type Options struct {
	Upstream
	Sampling Sampling
	Budget   Budget
	Patience Patience
	// OnCall gets each call as it ends, one at a time, before the agent can act on the answer.
	OnCall func(Call, Exchange)
	// Pause stops the agent's clock until resume is called. Pauses do not overlap.
	Pause func() (resume func())
	// End asks for the agent to be ended, with [ErrBudget] or [ErrProvider]. It is
	// called at most once, and must not wait for [Gateway.Close].
	End func(cause error)
	// Hide, if set, takes the agent's own secrets out of a [Call], since a provider's error may quote the request.
	Hide func(string) string
}

// ChooseWire returns the first of an agent's formats that the provider speaks,
// or else one that the gateway can translate for it.
func ChooseWire(agent, provider []sdk.Wire) (wire sdk.Wire, ok bool) {
	if len(agent) == 0 {
		agent = []sdk.Wire{sdk.WireChat}
	}
	if len(provider) == 0 {
		provider = []sdk.Wire{sdk.WireChat}
	}
	if i := slices.IndexFunc(agent, func(w sdk.Wire) bool { return slices.Contains(provider, w) }); i >= 0 {
		return agent[i], true
	}
	return agent[0], slices.Contains(provider, sdk.WireChat)
}

// Exchange is what a call said, alike for every wire format.
type Exchange struct {
	// Header is the request's, without the token.
	Header http.Header
	// Tools are the names of the tools that the request offered. One in a
	// namespace is named namespace.name, here and in ToolCalls.
	Tools []string
	// System is the request's instructions, and LastUser its last user message.
	System, LastUser string
	// Results are all the tool results in the request, old ones too.
	Results []ToolResult

	Text, Reasoning string
	ToolCalls       []ToolCall
}

// ToolCall is the model's call of a tool.
type ToolCall struct {
	ID, Name string
	// Arguments is JSON, or a free-form tool's text.
	Arguments string
}

// ToolResult is what a tool answered.
type ToolResult struct{ CallID, Content string }
