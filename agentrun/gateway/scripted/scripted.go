// Package scripted is a Chat Completions server whose answers a test writes.
// It stands in for the language model, and for nothing else.
package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// The usage that every answer reports.
const (
	TokensInput     = 1000
	TokensCached    = 900
	TokensOutput    = 50
	TokensReasoning = 10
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
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tools"`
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

// Answer is text, or one call of a tool.
type Answer struct {
	Text      string
	Tool      string
	Arguments any
}

// Model is an [http.Handler].
type Model struct {
	// Script goes by a request's content, since agents interleave side calls.
	Script func(Request) Answer

	mu       sync.Mutex
	requests []Request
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
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil || r.URL.Path != "/v1/chat/completions" {
		http.Error(w, fmt.Sprintf("%s: %v", r.URL.Path, err), http.StatusNotFound)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, req)
	id := fmt.Sprintf("call_%d", len(m.requests))
	m.mu.Unlock()

	answer := m.Script(req)
	message, finish := object{"role": "assistant", "content": answer.Text}, "stop"
	if answer.Tool != "" {
		finish = "tool_calls"
		message["tool_calls"] = []object{{"index": 0, "id": id, "type": "function", "function": object{"name": answer.Tool, "arguments": text(answer.Arguments)}}}
	}
	usage := object{
		"prompt_tokens": TokensInput, "completion_tokens": TokensOutput, "total_tokens": TokensInput + TokensOutput,
		"prompt_tokens_details": object{"cached_tokens": TokensCached}, "completion_tokens_details": object{"reasoning_tokens": TokensReasoning},
	}
	envelope := func(kind string, usage object, choices ...object) string {
		return text(object{"id": id, "object": kind, "created": 1, "model": ServedModel, "choices": append([]object{}, choices...), "usage": usage})
	}
	if !req.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, envelope("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": finish}))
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

func text(v any) string {
	data, _ := json.Marshal(v) // plain values
	return string(data)
}
