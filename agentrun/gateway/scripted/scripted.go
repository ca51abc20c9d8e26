// Package scripted is a Chat Completions server whose answers a test writes.
// It stands in for the language model, and for nothing else.
package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// The usage that an answer reports, unless it has its own.
const (
	TokensInput     = 1000
	TokensCached    = 900
	TokensOutput    = 50
	TokensReasoning = 10

	PreflightInput  = 100
	PreflightOutput = 20
)

// ServedModel is the model that every answer names.
const ServedModel = "scripted-1"

// Request is what an agent sent.
type Request struct {
	Header  http.Header `json:"-"`
	Model   string      `json:"model"`
	Stream  bool        `json:"stream"`
	Options struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools"`
	// Body is the whole request.
	Body json.RawMessage `json:"-"`
}

// Message is one message of a request.
type Message struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
	// Text is the text in Content, whether that is a string or a list of parts.
	Text       string `json:"-"`
	Reasoning  string `json:"reasoning_content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (m Message) text() (text string) {
	var parts []struct{ Text string }
	if json.Unmarshal(m.Content, &text) == nil || json.Unmarshal(m.Content, &parts) != nil {
		return text
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, "\n")
}

// Tool is a tool that a request offers.
type Tool struct {
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// ToolNames lists the tools that the agent offered.
func (r Request) ToolNames() (names []string) {
	for _, t := range r.Tools {
		names = append(names, t.Function.Name)
	}
	return names
}

// ToolResults counts the tool calls that the agent has carried out so far.
func (r Request) ToolResults() (n int) {
	for _, m := range r.Messages {
		if m.Role == "tool" {
			n++
		}
	}
	return n
}

// Answer is text, calls of tools, or both.
type Answer struct {
	Text      string
	Reasoning string
	// Tool and Arguments are short for a first entry of Calls.
	Tool      string
	Arguments any
	Calls     []Call
	// Usage, if set, is reported in place of the usual.
	Usage *Usage
	// Status, if set, makes the answer an error whose message is Text. It counts no tokens.
	Status int
}

// Call is a call of a tool. Arguments are put into JSON.
type Call struct {
	Tool      string
	Arguments any
}

// Usage counts tokens. Input includes Cached, and Output includes Reasoning.
type Usage struct{ Input, Cached, Output, Reasoning int64 }

// Model is an [http.Handler].
type Model struct {
	// Script goes by a request's content, since agents interleave side calls.
	Script func(Request) Answer
	// Preflight answers the check before a run, which is kept out of Requests and Totals.
	// The default is [PassPreflight].
	Preflight func(Request) Answer

	mu         sync.Mutex
	requests   []Request
	preflights []Request
	totals     Usage
	calls      atomic.Int64
}

// Totals returns the sum of the usage of the answers so far.
func (m *Model) Totals() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.totals
}

// Respond records a request, and gives the script's answer with its Usage filled in.
func (m *Model) Respond(req Request) Answer {
	for i, message := range req.Messages {
		req.Messages[i].Text = cmp.Or(message.Text, message.text())
	}
	if req.IsPreflight() {
		return m.answerPreflight(req)
	}
	m.mu.Lock()
	m.requests = append(m.requests, req)
	m.mu.Unlock()

	answer := m.Script(req)
	if answer.Status != 0 {
		return answer
	}
	u := cmp.Or(answer.Usage, &Usage{TokensInput, TokensCached, TokensOutput, TokensReasoning})
	answer.Usage = u
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals = Usage{
		m.totals.Input + u.Input, m.totals.Cached + u.Cached, m.totals.Output + u.Output,
		m.totals.Reasoning + u.Reasoning,
	}
	return answer
}

func (u Usage) chat() object {
	return object{
		"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
		"prompt_tokens_details":     object{"cached_tokens": u.Cached},
		"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
}

// Requests returns the requests so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]Request(nil), m.requests...)
}

type object = map[string]any

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := Request{Header: r.Header}
	err := errors.Join(json.NewDecoder(r.Body).Decode(&req.Body), json.Unmarshal(req.Body, &req))
	if err != nil || r.URL.Path != "/v1/chat/completions" {
		http.Error(w, fmt.Sprintf("%s: %v", r.URL.Path, err), http.StatusNotFound)
		return
	}
	id := fmt.Sprintf("call_%d", m.calls.Add(1))
	answer := m.Respond(req)
	if answer.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.Status)
		fmt.Fprint(w, text(object{"error": object{"message": answer.Text}}))
		return
	}
	message, finish := answer.message(id)
	usage := answer.Usage.chat()
	envelope := func(kind string, usage object, choices ...object) string {
		return text(object{
			"id": id, "object": kind, "created": 1, "model": ServedModel, "choices": append([]object{}, choices...),
			"usage": usage,
		})
	}
	if !req.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w,
			envelope("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	const chunk = "chat.completion.chunk"
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", envelope(chunk, nil, object{"index": 0, "delta": message, "finish_reason": nil}))
	fmt.Fprintf(w, "data: %s\n\n", envelope(chunk, nil, object{"index": 0, "delta": object{}, "finish_reason": finish}))
	if req.Options.IncludeUsage {
		fmt.Fprintf(w, "data: %s\n\n", envelope(chunk, usage))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (a Answer) message(id string) (message object, finish string) {
	message = object{"role": "assistant", "content": a.Text}
	if a.Reasoning != "" {
		message["reasoning_content"] = a.Reasoning
	}
	if a.Tool != "" {
		a.Calls = append([]Call{{a.Tool, a.Arguments}}, a.Calls...)
	}
	if len(a.Calls) == 0 {
		return message, "stop"
	}
	calls := make([]object, len(a.Calls))
	for i, c := range a.Calls {
		calls[i] = object{
			"index": i, "id": fmt.Sprintf("%s_%d", id, i), "type": "function",
			"function": object{"name": c.Tool, "arguments": text(c.Arguments)},
		}
	}
	message["tool_calls"] = calls
	return message, "tool_calls"
}

func text(v any) string {
	data, _ := json.Marshal(v) // plain values
	return string(data)
}
