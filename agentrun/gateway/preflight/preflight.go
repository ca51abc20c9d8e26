// Package preflight tries a run's model before any trial is paid for. It plays
// the agent for a few hundred tokens, through a gateway like a trial's.
package preflight

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"
	"unicode"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/wire"
	"assay/artifacts/result"
	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

const (
	// maxWait bounds the waits for a busy provider, since somebody is waiting for the answer. Trials wait longer.
	maxWait = 10 * time.Second
	// maxEvents cuts off a model that does not stop. An event is about a token.
	maxEvents = 2000
)

// The causes that only this check finds.
const (
	// CauseNoCall is a model that is offered a tool, and does not call it.
	CauseNoCall gateway.Cause = "no_tool_call"
	// CauseEndless is a model that was cut off before it came to the call.
	CauseEndless gateway.Cause = "endless"
)

// Result is how a check went.
type Result struct {
	Usage result.Usage
	// Cause is empty if it passed. Words are the provider's, or the model's, without the key.
	Cause gateway.Cause
	Words string
	// DeployedModel is the model that answered for a deployment of Azure's.
	DeployedModel string
	// answered is true if the model answered at least once.
	answered bool
}

// Refused reports whether trials would fail too. A transient failure proves nothing.
func (r Result) Refused() bool {
	switch r.Cause {
	case "", gateway.CauseRateLimit, gateway.CauseOverloaded, gateway.CauseBroken, gateway.CauseFilter, CauseEndless:
		return false
	case gateway.CauseUnreachable:
		return !r.answered
	default:
		return true
	}
}

// Run has the model call a tool and take its result, or just answer if the agent needs no tools.
// Of the budget it asks only that the provider reports what is needed to keep it. The error is that of ctx.
func Run(ctx context.Context, opts gateway.Options, agent sdk.Agent) (Result, error) {
	c := &check{request: newRequest(opts, agent)}
	opts.Timeouts.TotalWait = maxWait
	if opts.Budget.Tokens > 0 {
		opts.Budget.Tokens = math.MaxInt64
	}
	if opts.Budget.USD > 0 {
		opts.Budget.USD = math.MaxFloat64
	}
	opts.OnCall = func(call gateway.Call, _ gateway.Exchange) { c.last = &call }
	c.gateway = gateway.New(ctx, opts)

	var r Result
	if agent.NeedsTools {
		r.Cause, r.Words = c.useTool(ctx)
	} else {
		r.Cause, r.Words = c.finish(ctx, c.request.user(plainPrompt))
	}
	account := c.gateway.Close()
	if account.Cause == gateway.CauseUnmetered {
		r.Cause, r.Words = account.Cause, account.Failure
	}
	r.Usage = account.Usage
	if account.Uncounted > 0 {
		r.Usage = result.Usage{ModelCalls: r.Usage.ModelCalls}
	}
	// A deployment that routes between models has no one of them.
	served := account.ServedModels
	if opts.Dialect == gateway.Azure && len(served) == 1 && modelID().MatchString(served[0]) {
		r.DeployedModel = served[0]
	}
	r.Words, r.answered = oneLine(r.Words), c.answered
	return r, ctx.Err()
}

// modelID is what may safely go into an agent's arguments and settings.
var modelID = lazy.Regexp(`^\w[\w.:/-]{0,199}$`)

type check struct {
	gateway *gateway.Gateway
	request request
	// last is the record of the call just made, if it got to the provider.
	last     *gateway.Call
	answered bool
}

// useTool never forces the call. Agents do not, and a server that cannot
// read its model's calls would still pass with a forced one.
func (c *check) useTool(ctx context.Context) (gateway.Cause, string) {
	var said string
	for _, prompt := range toolPrompts {
		asked := c.request.user(prompt)
		answer, cause, words := c.call(ctx, asked)
		switch {
		case cause == gateway.CauseOutput:
			said = words
		case cause != "":
			return cause, words
		case answer.malformed != "" || len(answer.results) == 0:
			said = fmt.Sprintf("%.200q", oneLine(cmp.Or(answer.malformed, answer.text)))
		default:
			return c.finish(ctx, append(append([]object{asked}, answer.turn...), answer.results...)...)
		}
	}
	return CauseNoCall, said
}

// finish asks only that the provider takes the messages. What the model makes of them is for trials to judge.
func (c *check) finish(ctx context.Context, messages ...object) (gateway.Cause, string) {
	_, cause, words := c.call(ctx, messages...)
	if cause == gateway.CauseOutput || cause == CauseEndless {
		return "", ""
	}
	return cause, words
}

func (c *check) call(ctx context.Context, messages ...object) (_ answer, _ gateway.Cause, words string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	req := c.request.http(ctx, messages)
	req.Header.Set("Authorization", "Bearer "+c.gateway.Token())
	w := &recorder{header: http.Header{}, cutOff: cancel}
	c.last = nil
	c.gateway.ServeHTTP(w, req)
	switch {
	case c.last == nil:
		return answer{}, gateway.CauseRequest, wire.ReadError(w.status, w.body.Bytes()).Message
	case w.events > maxEvents:
		return answer{}, CauseEndless, fmt.Sprintf("the model was still writing after about %d tokens", maxEvents)
	// A web page in place of the first answer is a wrong base URL, and no transient fault.
	case c.last.Status == http.StatusOK && !c.answered && webPage().MatchString(c.last.Error):
		return answer{}, gateway.CauseAddress, "it sent a web page"
	case c.last.Error != "":
		// The limit on waits that the gateway names would mislead, since trials have a far longer one.
		words, _, _ = strings.Cut(c.last.Error, " (the trial's waits")
		return answer{}, c.last.Cause, words
	}
	c.answered = true
	return c.request.read(&w.body), "", ""
}

var webPage = lazy.Regexp(`(?i)<!doctype html|<html`)

// A recorder takes the gateway's reply in memory.
type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
	events int
	cutOff func()
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

func (r *recorder) Write(p []byte) (int, error) {
	r.events++
	if r.events > maxEvents {
		r.cutOff()
	}
	return r.body.Write(p)
}

// oneLine keeps a provider's text from looking like more lines of a refusal.
func oneLine(text string) string {
	breaks := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(text, breaks), " ")
}
