package gateway

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

// A forwarder carries one call to the provider, and the answer back.
type forwarder struct {
	*Gateway
	Call
	w       http.ResponseWriter
	header  http.Header
	request *wire.Request
	// body is the request as the provider gets it, in the format to.
	to   sdk.Wire
	body []byte
	// streaming is set once the agent has part of an answer, after which there is no other try.
	streaming bool
	// last is the latest try that the agent did not break off.
	last  try
	relay *wire.Relay
}

func (g *Gateway) serveCall(ctx context.Context, w http.ResponseWriter, r *http.Request, format sdk.Wire) {
	body, ok := readBody(w, r, format)
	if !ok {
		return
	}
	f := &forwarder{Gateway: g, w: w, header: r.Header, Call: Call{Wire: format}}
	var err error
	if f.request, err = wire.Parse(format, body); err == nil {
		if err = f.prepare(); err != nil {
			f.refuseUntranslatable(err)
			return
		}
	}
	if err != nil {
		refuse(w, format, http.StatusBadRequest, err.Error())
		return
	}
	answeredBefore, refusal := g.admit(body)
	if refusal != "" {
		refuse(w, format, http.StatusPaymentRequired, refusal)
		return
	}

	ctx, span := f.startSpan(ctx)
	defer span.End()
	start := time.Now()
	f.run(ctx)
	f.Seconds = time.Since(start).Seconds()

	var rest []byte
	stream := f.streaming || f.last.stream
	if f.Translated {
		stream = f.request.Stream
	}
	if f.last.err == nil && !f.Abandoned {
		rest = f.relay.Finish(stream)
		if f.to == sdk.WireChat && !f.Translated {
			f.translator.Observe(f.relay)
		}
	}
	failed := f.report(answeredBefore)
	f.describe(span)
	if failed {
		// Before the agent hears of it, so that it does not end by itself as if it were at fault.
		g.end(ErrProvider)
		w.Header().Set("X-Should-Retry", "false")
	}
	switch {
	case f.Abandoned:
		f.sendError(&wire.Error{Status: http.StatusServiceUnavailable, Message: "assay gateway: the call was ended"},
			nil)
	case f.last.err != nil:
		f.sendError(f.last.err, f.last.body)
	case stream:
		f.send(rest)
	default:
		writeJSON(w, http.StatusOK, []byte(g.redact(string(rest))))
	}
}

func (f *forwarder) prepare() (err error) {
	f.to = f.router.route(f.Wire)
	f.Translated = f.to != f.Wire || f.pins.Lacks(f.request)
	if f.Translated {
		f.body, err = f.translator.Translate(f.request, f.to, f.pins)
	} else {
		f.body = f.translator.PassThrough(f.request, f.pins)
	}
	return err
}

// adapt reports whether the provider refused something that the request can do without, and now lacks.
func (f *forwarder) adapt() bool {
	before, refusal := f.body, *f.last.err
	refusal.Message = refusal.Words()
	learned := f.router.learn(f.to, &refusal) || f.translator.Learn(f.request, f.to, before, &refusal)
	return learned && f.prepare() == nil && !bytes.Equal(before, f.body)
}

func (f *forwarder) send(events []byte) {
	if !f.streaming {
		f.streaming = true
		f.w.Header().Set("Content-Type", "text/event-stream")
		f.w.Header().Set("Cache-Control", "no-cache")
	}
	// Again, since translation joins text that came in pieces.
	f.w.Write([]byte(f.redact(string(events)))) //nolint:errcheck // an agent that hung up cancels the context
	http.NewResponseController(f.w).Flush()     //nolint:errcheck // as above
}

// sendError passes on the provider's own reply if the agent can read it, and it did not hold the key.
func (f *forwarder) sendError(e *wire.Error, original []byte) {
	switch {
	// Codex knows an overflow only as an event.
	case f.streaming, f.Wire == sdk.WireResponses && f.request.Stream && e.Overflow():
		f.send(e.Event(f.Wire))
	case !f.Translated && !e.Overflow() && e.Status >= http.StatusBadRequest &&
		bytes.HasPrefix(original, []byte("{")) && !strings.Contains(e.Message, redacted):
		writeJSON(f.w, e.Status, original)
	default:
		status, body := e.Body(f.Wire)
		writeJSON(f.w, status, body)
	}
}

// report puts the call on record, and says whether the provider is given up on.
func (f *forwarder) report(answeredBefore int64) (failed bool) {
	answer := f.relay.Answer()
	u := answer.Usage
	// On Responses, Azure's answer names the deployment, and this header the model.
	f.ServedModel = f.redact(cmp.Or(f.last.header.Get("X-Ms-Served-Model"), answer.Model))
	f.Dropped = f.request.Dropped
	f.TokensInput, f.TokensOutput, f.TokensReasoning = u.Input, u.Output, u.Reasoning
	f.TokensCacheRead, f.TokensCacheWrite = u.CacheRead, u.CacheWrite
	f.CostUSD = u.CostUSD
	if f.CostUSD == nil {
		f.CostUSD = f.opts.Price.of(u)
	}
	if f.last.err != nil {
		f.Error = f.redact(f.last.String())
		// The agent never got these whole.
		answer.ToolCalls = nil
	} else if f.Abandoned {
		answer.ToolCalls = nil
	}
	if hide := f.opts.Hide; hide != nil {
		f.Error, f.ServedModel = hide(f.Error), hide(f.ServedModel)
		for i, name := range f.Dropped {
			f.Dropped[i] = hide(name)
		}
	}
	end := f.outcome(answeredBefore)
	conditions, violation := f.conditions(f.opts.Serving, f.to, answer.Host)

	f.reporting.Lock()
	defer f.reporting.Unlock()
	f.mu.Lock()
	f.ledger.add(f.Call, end)
	if problem := cmp.Or(f.budget.charge(f.Call, answer.ToolCalls), violation); problem != "" {
		f.ledger.giveUp(problem)
	}
	failed = f.ledger.givenUp
	f.mu.Unlock()
	if f.opts.OnCall != nil {
		f.opts.OnCall(f.Call, f.exchange(answer, conditions))
	}
	return failed
}

func (f *forwarder) exchange(answer wire.Answer, conditions Conditions) Exchange {
	said := f.request.Summary()
	e := Exchange{
		Conditions: conditions, Header: http.Header{}, System: f.redact(said.System), LastUser: f.redact(said.LastUser),
		Text: f.redact(answer.Text), Reasoning: f.redact(answer.Reasoning),
	}
	for name, values := range f.header {
		for _, value := range values {
			if name != "Authorization" && name != "X-Api-Key" {
				e.Header.Add(name, f.redact(value))
			}
		}
	}
	for _, name := range said.Tools {
		e.Tools = append(e.Tools, f.redact(name))
	}
	for _, r := range said.Results {
		e.Results = append(e.Results, ToolResult{f.redact(r.CallID), f.redact(r.Content)})
	}
	for _, c := range answer.ToolCalls {
		e.ToolCalls = append(e.ToolCalls, ToolCall{f.redact(c.ID), f.redact(c.Name), f.redact(c.Arguments)})
	}
	return e
}
