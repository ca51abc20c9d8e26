package agentrun

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/agentrun/gateway"
	"assay/agentrun/setup"
	"assay/plugins/sdk"
)

// Limits of the text that a transcript keeps: of one text, of all together, and of one text once that total is reached.
const (
	maxText         = 64 << 10
	maxAllText      = 24 << 20
	maxTextWhenFull = 200
)

// transcript reads what an agent does from its traffic with the model. That measures every agent the same way, and an
// agent cannot fake it by what it prints.
type transcript struct {
	signals sdk.Signals
	events  *eventLog
	secrets *Redactor
	// compaction and aside may be nil.
	compaction, aside *regexp.Regexp
	headers           map[string]*regexp.Regexp

	mu    sync.Mutex
	steps []*step
	// pending has the tool calls that have no result yet, by id.
	pending        map[string]*toolUse
	kept           int
	response       string
	compactions    int64
	offered        map[string]bool
	lsp, subagents bool
}

// ModelCall is the data of a model.call event.
type ModelCall struct {
	gateway.Call
	gateway.Conditions
}

// step is one answer of the model, and what came of it.
type step struct {
	time                 time.Time
	call                 gateway.Call
	text, reasoning      string
	tools                []*toolUse
	subagent, compaction bool
	hasTools             bool
	conditions           gateway.Conditions
}

type toolUse struct {
	gateway.ToolCall
	result   *string
	subagent bool
	// offered is false for a tool that the model made up.
	offered bool
}

func newTranscript(signals sdk.Signals, events *eventLog, secrets *Redactor) *transcript {
	// The catalog has checked the patterns.
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		return regexp.MustCompile(pattern)
	}
	t := &transcript{
		signals: signals, events: events, secrets: secrets, compaction: compile(signals.Compaction),
		aside:   compile(signals.Aside),
		headers: map[string]*regexp.Regexp{}, pending: map[string]*toolUse{}, offered: map[string]bool{},
	}
	for name, pattern := range signals.SubagentHeaders {
		t.headers[name] = regexp.MustCompile(pattern)
	}
	return t
}

func (t *transcript) add(call gateway.Call, x gateway.Exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recordResults(x.Results)
	t.events.add(sdk.EventModelCall, ModelCall{call, x.Conditions})
	for _, name := range x.Tools {
		t.offered[name] = true
	}
	matches := func(p *regexp.Regexp) bool { return p != nil && (p.MatchString(x.System) || p.MatchString(x.LastUser)) }
	s := &step{time: time.Now().UTC(), call: call, compaction: matches(t.compaction)}
	s.hasTools, s.conditions = len(x.Tools) > 0, x.Conditions
	for name, pattern := range t.headers {
		s.subagent = s.subagent || slices.ContainsFunc(x.Header.Values(name), pattern.MatchString)
	}
	t.subagents = t.subagents || s.subagent
	if matches(t.aside) || call.Error != "" || (call.Abandoned && x.Text == "" && len(x.ToolCalls) == 0) {
		return
	}

	s.text, s.reasoning = t.clip(x.Text), t.clip(x.Reasoning)
	t.steps = append(t.steps, s)
	if s.compaction {
		t.compactions++
		t.events.add(sdk.EventCompaction, map[string]any{"text": s.text, "subagent": s.subagent})
		return
	}
	if s.text != "" || s.reasoning != "" {
		t.events.add(sdk.EventMessage, map[string]any{"text": s.text, "reasoning": s.reasoning, "subagent": s.subagent})
	}
	if !s.subagent && strings.TrimSpace(x.Text) != "" {
		t.response = x.Text
	}
	for _, c := range x.ToolCalls {
		c.Arguments = t.clip(c.Arguments)
		use := &toolUse{ToolCall: c, subagent: s.subagent, offered: slices.Contains(x.Tools, c.Name)}
		use.ID, use.Name = t.secrets.Replace(c.ID), t.secrets.Replace(c.Name)
		s.tools, t.pending[c.ID] = append(s.tools, use), use
		t.events.add(sdk.EventToolCall, map[string]any{
			"id": c.ID, "name": c.Name, "arguments": c.Arguments, "subagent": s.subagent,
		})
		if use.offered && slices.Contains(t.signals.SubagentTools, c.Name) {
			// The call can fail before a sub-agent starts. So it counts only if the manifest names no header to go by.
			t.subagents = t.subagents || len(t.headers) == 0
			t.events.add(sdk.EventSubagent, map[string]any{"id": c.ID})
		}
	}
}

// recordResults goes by the last result of each id, since some servers use an id again.
func (t *transcript) recordResults(results []gateway.ToolResult) {
	last := map[string]int{}
	for i, r := range results {
		last[r.CallID] = i
	}
	for i, r := range results {
		if use := t.pending[r.CallID]; use != nil && last[r.CallID] == i {
			delete(t.pending, r.CallID)
			use.result = new(t.clip(r.Content))
			t.lsp = t.lsp || (use.offered && slices.Contains(t.signals.LSPTools, use.Name))
			t.events.add(sdk.EventToolResult, map[string]any{
				"id": r.CallID, "content": *use.result, "subagent": use.subagent,
			})
		}
	}
}

// clip redacts a text and cuts it to the limits. It copies the text, so that the whole request can be freed.
func (t *transcript) clip(text string) string {
	limit := maxText
	if t.kept > maxAllText {
		limit = maxTextWhenFull
	}
	if text = t.secrets.Replace(text); len(text) > limit {
		text = fmt.Sprintf("%s\n[assay: %d bytes cut here]", strings.ToValidUTF8(text[:limit], ""), len(text)-limit)
	}
	t.kept += len(text)
	return strings.Clone(text)
}

// evidence says what the traffic shows of sub-agents and of the language server.
func (t *transcript) evidence() setup.Evidence {
	withheld := func(tools []string) bool {
		return len(tools) > 0 && len(t.steps) > 0 &&
			!slices.ContainsFunc(tools, func(name string) bool { return t.offered[name] })
	}
	return setup.Evidence{
		setup.LanguageServer: {Used: t.lsp, Withheld: withheld(t.signals.LSPTools)},
		setup.Subagents:      {Used: t.subagents, Withheld: withheld(t.signals.SubagentTools)},
	}
}

// neverOffered reports whether the model was asked, and never had an MCP tool. Each agent puts a prefix of its own on
// the name.
func (t *transcript) neverOffered(tool string) bool {
	for name := range t.offered {
		// With the Responses format's tool_search, the model can load tools that no request lists.
		if strings.HasSuffix(name, tool) || name == "tool_search" {
			return false
		}
	}
	return len(t.steps) > 0
}

// isAside reports whether the agent's manifest says that a request is not about the task, such as one for a title.
func (t *transcript) isAside(system, lastUser string) bool {
	return t.aside != nil && (t.aside.MatchString(system) || t.aside.MatchString(lastUser))
}
