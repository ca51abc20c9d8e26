package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"assay/agentrun/gateway/wire"
	"assay/plugins/lazy"
)

// The gateway gives up when one request has failed this often, or this many have failed and not been repeated.
const (
	maxFailures       = 5
	maxFailedRequests = 20
)

// A callOutcome is what the ledger needs, beside the [Call], to tell who failed.
type callOutcome struct {
	request *wire.Request
	answer  wire.Answer
	// streamed is set if the agent got a part of the answer, and aside if its work does not depend on a failed request.
	streamed, aside bool
	// answeredBefore is the number of answers when the call began.
	answeredBefore int64
	// smallerContext is the context that an overflow names, if the agent was told of a larger one.
	smallerContext int64
}

func (f *forwarder) outcome(answeredBefore int64) callOutcome {
	e := callOutcome{
		request: f.request, answer: f.relay.Answer(), streamed: f.streaming, answeredBefore: answeredBefore,
	}
	if f.last.err == nil {
		return e
	}
	e.aside = f.aside()
	if size := f.last.err.ContextTokens(); f.last.cause == CauseOverflow && size < f.opts.Serving.ContextTokens {
		e.smallerContext = size
	}
	return e
}

func (f *forwarder) aside() bool {
	said := f.request.Summary()
	return f.opts.Aside != nil && f.opts.Aside(said.System, said.LastUser)
}

// refuseUntranslatable refuses a request that cannot be put to the provider. That is no fault of the agent's.
func (f *forwarder) refuseUntranslatable(why error) {
	c := Call{Error: "the gateway cannot pass a request on to it: " + f.hide(why.Error()), Cause: CauseRequest}
	e := callOutcome{request: f.request, aside: f.aside()}
	f.mu.Lock()
	f.ledger.blame(c, e)
	givenUp := f.ledger.givenUp
	f.mu.Unlock()
	if givenUp {
		f.end(ErrProvider)
	}
	refuse(f.w, f.Wire, http.StatusBadRequest, why.Error())
}

// A failedRequest is one that the provider failed, and that the agent has not yet repeated with success. While there
// is one, the trial has no verdict: whatever else was answered, nobody knows what the agent would have done with it.
type failedRequest struct {
	error    string
	cause    Cause
	failures int
	// onlyWaiting marks a side request that was only still waiting. It does no harm if the agent had finished.
	onlyWaiting bool

	tools            []string
	system, lastUser string
	// lastResult is the id of the last tool call that the request answered.
	lastResult *string
}

// repeatedBy does not ask for the same bytes: agents repeat a request rearranged, or with "go on" added.
func (s *failedRequest) repeatedBy(request *wire.Request, said wire.Summary) bool {
	sameAgent := said.System == s.system || len(s.tools) > 0 && slices.Equal(said.Tools, s.tools)
	asFar := s.lastResult == nil ||
		slices.ContainsFunc(said.Results, func(r wire.ToolResult) bool { return r.CallID == *s.lastResult })
	return sameAgent && (len(said.Tools) > 0) == (len(s.tools) > 0) && asFar && request.Said(s.lastUser)
}

// A blameState is the part of the ledger that says whether the provider failed the trial.
type blameState struct {
	failedRequests []*failedRequest
	// sawSilence is set if a call ended with no word from the provider, and sawReply once one was answered or judged.
	sawSilence, sawReply bool
	// promptOverflow is the overflow of a request that was mostly the agent's own instructions and tools.
	// It counts unless toolsWorked, which is set once a request with tools was answered.
	promptOverflow string
	toolsWorked    bool
	// unforeseenOverflow is the error of a context that was smaller than the agent was told. The next answer clears it,
	// but if unforeseenWithTools is set, only an answer to a request with tools.
	unforeseenOverflow  string
	unforeseenWithTools bool
	// malformedCalls has the ids of the model's tool calls that are not well formed.
	malformedCalls [][]byte
	// blank is set if its latest answer was empty, and blankWithTools if the latest to a request with tools was.
	blank, blankWithTools bool
}

func (l *ledger) blame(c Call, e callOutcome) {
	if l.givenUp {
		return
	}
	for _, s := range l.failedRequests {
		s.onlyWaiting = s.onlyWaiting && c.Abandoned
	}
	switch {
	case c.Error == "" && c.Abandoned && !e.streamed:
		l.sawSilence = true
	case c.Error == "", c.Cause.Judged():
		l.sawReply = true
		l.clearRepeated(e.request)
		l.toolsWorked = l.toolsWorked || c.Error == "" && e.request.HasTools()
		if c.Error == "" && !c.Abandoned {
			l.noteAnswer(e)
		} else if c.Cause == CauseOverflow {
			l.noteOverflow(c, e)
		}
	case e.aside && (c.Abandoned || c.Cause.Particular()):
	// The gateway cannot try these again, but the agent may.
	case c.Abandoned, c.Cause.Particular() && !c.Cause.transient(), e.streamed && c.Cause.transient():
		l.noteFailure(c, e)
	default:
		l.Failure, l.Cause, l.givenUp = c.Error, c.Cause, true
	}
}

func (l *ledger) noteOverflow(c Call, e callOutcome) {
	if e.request.MostlyFixed() {
		l.promptOverflow = c.Error
	}
	if e.smallerContext > 0 && !e.aside {
		l.unforeseenOverflow = fmt.Sprintf(
			"%s (the agent was told of a larger context: start a run with --context-tokens %d)",
			c.Error, e.smallerContext)
		l.unforeseenWithTools = l.unforeseenWithTools || e.request.HasTools()
	}
}

// clearRepeated forgets the failed requests that an answered one repeats.
func (l *ledger) clearRepeated(request *wire.Request) {
	if len(l.failedRequests) > 0 {
		said := request.Summary()
		l.failedRequests = slices.DeleteFunc(l.failedRequests, func(s *failedRequest) bool {
			return s.repeatedBy(request, said)
		})
	}
}

func (l *ledger) noteFailure(c Call, e callOutcome) {
	said := e.request.Summary()
	i := slices.IndexFunc(l.failedRequests, func(s *failedRequest) bool { return s.repeatedBy(e.request, said) })
	if i < 0 {
		s := &failedRequest{tools: said.Tools, system: said.System, lastUser: said.LastUser}
		if n := len(said.Results); n > 0 {
			s.lastResult = &said.Results[n-1].CallID
		}
		s.onlyWaiting = c.Abandoned && len(said.Tools) == 0 && l.answered > e.answeredBefore
		i, l.failedRequests = len(l.failedRequests), append(l.failedRequests, s)
	}
	s := l.failedRequests[i]
	s.error, s.cause = c.Error, c.Cause
	if e.streamed && c.Cause.transient() {
		// Even a rate limit: it would have been waited out, had it come a moment sooner.
		s.cause = CauseBroken
	}
	if !c.Abandoned {
		s.failures++
	}
	if s.failures == maxFailures || len(l.failedRequests) == maxFailedRequests {
		l.Failure, l.Cause, l.givenUp = c.Error, c.Cause, true
	}
}

// giveUp is for an answer that does not keep to the run's budget or settings.
func (l *ledger) giveUp(failure string) {
	if !l.givenUp {
		l.Failure, l.Cause, l.givenUp = failure, CauseUnmetered, true
	}
}

// failure says how the provider failed the trial, if it ends here.
func (l *ledger) failure() (string, Cause) {
	if l.givenUp {
		return l.Failure, l.Cause
	}
	for _, s := range l.failedRequests {
		if !s.onlyWaiting {
			return s.error, s.cause
		}
	}
	if l.promptOverflow != "" && !l.toolsWorked {
		return l.promptOverflow +
			" (the model's context is too small for this agent's own instructions and tools)", CauseRequest
	}
	if l.unforeseenOverflow != "" {
		return l.unforeseenOverflow, CauseRequest
	}
	if l.sawSilence && !l.sawReply {
		return "it answered no request before the agent ended", CauseBroken
	}
	return "", ""
}

var (
	toolName         = lazy.Regexp(`^[\w.-]{1,128}$`)
	refusesMalformed = lazy.Regexp(`(?i)arguments|function\W{1,3}name|tool_use\.(input|name)|\]\.name` +
		`|unterminated string|expecting (value|property|',')`)
	refusesBlank = lazy.Regexp(`(?i)non-empty|(content|message)\W.{0,60}(not|cannot) be empty` +
		`|content.? or .?tool_calls`)
)

func (l *ledger) noteAnswer(e callOutcome) {
	a, tools := e.answer, e.request.HasTools()
	if tools || !l.unforeseenWithTools {
		l.unforeseenOverflow, l.unforeseenWithTools = "", false
	}
	l.blank = len(a.ToolCalls) == 0 && strings.TrimSpace(a.Text) == ""
	if tools {
		l.blankWithTools = l.blank
	}
	for _, c := range a.ToolCalls {
		// A free-form tool takes any text.
		broken := strings.HasPrefix(c.Arguments, "{") && !json.Valid([]byte(c.Arguments))
		if c.ID != "" && (broken || !toolName().MatchString(c.Name)) {
			l.malformedCalls = append(l.malformedCalls, []byte(c.ID))
		}
	}
}

// reclassify gives the cause of a failed try in the light of the trial so far.
func (f *forwarder) reclassify(t try) Cause {
	f.mu.Lock()
	defer f.mu.Unlock()
	l, a := &f.ledger, f.relay.Answer()
	sentBack := func(id []byte) bool { return bytes.Contains(f.body, id) }
	blank := l.blank
	if f.request.HasTools() {
		blank = l.blankWithTools
	}
	switch words := t.err.Words(); {
	// Some providers refuse to read what their own model wrote.
	case t.cause == CauseRequest && refusesMalformed().MatchString(words) &&
		slices.ContainsFunc(l.malformedCalls, sentBack),
		t.cause == CauseRequest && refusesBlank().MatchString(words) && blank,
		t.cause == CauseFilter && (a.Text != "" || a.Reasoning != "" || len(a.ToolCalls) > 0):
		return CauseOutput
	// The address and the access were good a moment ago, so a firewall may have disliked this request.
	case (t.cause == CauseAddress || t.cause == CauseAccess) && l.answered > 0:
		return CauseRequest
	}
	return t.cause
}

func (f *forwarder) everAnswered() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ledger.answered > 0
}
