package gateway

import (
	"errors"
	"net/http"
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
	// DeployedModel, if known, is the model behind a Model that is only a deployment's name. Agents are told it,
	// since they choose their tools and prompts by the model.
	DeployedModel string
	// Dialect says whose rules the provider follows. Empty is a plain server of its Wires.
	Dialect Dialect
	// Wires are the formats that the provider speaks, best first. None means Chat Completions.
	Wires []sdk.Wire
	// Price, if known, gives the cost of a call whose provider reports none.
	Price *Price
	// Wrap, if set, stands between the gateway and the network.
	Wrap func(http.RoundTripper) http.RoundTripper
}

// Price is in US dollars per million tokens. A cache price that is not given is the input's.
type Price struct {
	Input      float64  `json:"input"`
	Output     float64  `json:"output"`
	CacheRead  *float64 `json:"cacheRead,omitempty"`
	CacheWrite *float64 `json:"cacheWrite,omitempty"`
}

// Budget limits a trial's calls together. Zero is no limit.
type Budget struct {
	// Tokens counts input and output.
	Tokens int64
	USD    float64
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
	Serving  Serving
	Budget   Budget
	Timeouts Timeouts
	// OnCall gets each call as it ends, one at a time, before the agent can act on the answer.
	OnCall func(Call, Exchange)
	// Pause stops the agent's clock until resume is called. Pauses do not overlap.
	Pause func() (resume func())
	// Refund gives the agent back the time that a failed try took.
	Refund func(time.Duration)
	// OnWait hears of each wait as it begins.
	OnWait func(Wait)
	// Aside, if set, knows a request that the agent's work does not depend on, such as one for a title.
	Aside func(system, lastUser string) bool
	// End asks for the agent to be ended, with [ErrBudget] or [ErrProvider]. It is
	// called at most once, and must not wait for [Gateway.Close].
	End func(cause error)
	// Hide, if set, takes the agent's own secrets out of a [Call], since a provider's error may quote the request.
	Hide func(string) string
}

// Exchange is what a call said, alike for every wire format.
type Exchange struct {
	Conditions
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
